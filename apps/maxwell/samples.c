/* What a Fourier monitor samples, as a sparse matrix. On a face that is the field which the
 * numerical flux takes from the two sides. It is more accurate than either side's own, and carries
 * the very power that the scheme passes through the face. */
#include "apps/maxwell/metrics.h"
#include "apps/maxwell/transforms.h"

typedef struct {
  const maxwell_space *space;
  const maxwell_transform *transform;
  maxwell_row_list list;
} matrix;

/* One side of a face, as a kernel sees it from `cell`: that cell's own, or what it is linked to. */
typedef struct {
  kerf_index cell, place;
  const int *nodes; /* NULL beyond a wall, where the field counts as zero */
  kerf_face_frame frame;
} face_view;

static face_view view_of(const maxwell_space *space, kerf_index side, bool across) {
  const kerf_index cell = kerf_mesh_side_cell(space->problem.mesh, side);
  const kerf_element *element = maxwell_element_of(&space->problem, cell);
  const int twists = element->twist_count;
  face_view view = {cell, .place = maxwell_space_place_of(space, cell)};
  int face = kerf_mesh_side_face(space->problem.mesh, side), twist = 0;
  if (across) {
    const int64_t link = maxwell_space_link(space, side);
    const int views = kerf_link_views(kerf_shapes[element->shape].face_count, twists);
    if (link % views == 0)
      return view;
    view.place = (kerf_index)(link / views);
    face = (int)(link % views - 1) / twists;
    twist = (int)(link % views - 1) % twists;
  }
  view.nodes = kerf_element_face(element, face, twist);
  view.frame = kerf_face_frame_of(element->shape, face, twist);
  return view;
}

/* Adds a field's component along an edge of the face, at its node j. */
static void add_trace(matrix *rows, const face_view *view, int j, int field, int edge,
                      double weight) {
  const maxwell_space *space = rows->space;
  const kerf_layout *layout = maxwell_space_block(space, view->cell)->layout;
  const int64_t shift = kerf_layout_offset(layout, view->place, 0, 0) -
                        kerf_layout_offset(layout, maxwell_space_place_of(space, view->cell), 0, 0);
  for (int i = 0; view->nodes && i < 3; i++)
    if (maxwell_space_holds(space, 3 * field + i))
      maxwell_rows_add(&rows->list,
                       shift +
                           maxwell_space_offset(space, view->cell, view->nodes[j], 3 * field + i),
                       weight * view->frame.edges[edge][i]);
}

/* X* = X + weight [X] - penalty n x [Y], with the numbers in the update of its partner Y. */
static void add_side(matrix *rows, kerf_index side) {
  const maxwell_space *space = rows->space;
  const maxwell_transform *transform = rows->transform;
  const face_view views[2] = {view_of(space, side, false), view_of(space, side, true)};
  const maxwell_update *updates = space->kinds.rows[space->kinds.of_cell[views[0].cell]];
  const int face = kerf_mesh_side_face(space->problem.mesh, side);
  const int nodes = maxwell_element_of(&space->problem, views[0].cell)->face_sizes[face];
  double metrics[KERF_FACE_NODE_LIMIT][3];
  maxwell_face_metrics(space, side, metrics);
  for (int i = 0; i < transform->nodes * transform->component_count; i++) {
    const int j = i / transform->component_count;
    const int c = transform->components[i % transform->component_count], X = c / 3, edge = c % 3;
    const double unit = maxwell_space_unit(space, 2 * edge);
    const double weight = unit * updates[1 - X].weights[face];
    const double penalty = unit * views[0].frame.turn * updates[1 - X].penalties[face];
    maxwell_rows_next(&rows->list);
    for (int beyond = 0; j < nodes && beyond < 2; beyond++) {
      const double turned = beyond ? penalty : -penalty;
      add_trace(rows, &views[beyond], j, X, edge, beyond ? weight : unit - weight);
      add_trace(rows, &views[beyond], j, 1 - X, 0, -turned * metrics[j][edge + 1]);
      add_trace(rows, &views[beyond], j, 1 - X, 1, turned * metrics[j][edge]);
    }
  }
}

static void add_cell(matrix *rows, kerf_index cell) {
  const maxwell_transform *transform = rows->transform;
  const int nodes = maxwell_element_of(&rows->space->problem, cell)->node_count;
  for (int node = 0; node < transform->nodes; node++)
    for (int i = 0; i < transform->component_count; i++) {
      const int c = transform->components[i];
      maxwell_rows_next(&rows->list);
      if (node < nodes)
        maxwell_rows_add(&rows->list, maxwell_space_offset(rows->space, cell, node, c),
                         maxwell_space_unit(rows->space, c));
    }
}

static void add_point(matrix *rows, const kerf_location *point) {
  const maxwell_space *space = rows->space;
  const kerf_element *element = maxwell_element_of(&space->problem, point->cell);
  const maxwell_geometry geometry =
      maxwell_geometry_at(space->problem.mesh, point->cell, point->reference, space->length);
  double basis[KERF_NODE_LIMIT];
  kerf_element_basis(element, point->reference, basis);
  for (int i = 0; i < rows->transform->component_count; i++) {
    const int first = rows->transform->components[i] / 3 * 3,
              x = rows->transform->components[i] % 3;
    maxwell_rows_next(&rows->list);
    for (int d = 0; d < 3; d++)
      for (int node = 0; maxwell_space_holds(space, first + d) && node < element->node_count;
           node++)
        maxwell_rows_add(&rows->list, maxwell_space_offset(space, point->cell, node, first + d),
                         basis[node] * geometry.duals[d][x]);
  }
}

static int most_face_nodes(const maxwell_space *space) {
  int most = 0;
  for (const maxwell_block *block = space->blocks; block < space->blocks + KERF_SHAPE_COUNT;
       block++)
    if (block->element && block->element->face_node_count > most)
      most = block->element->face_node_count;
  return most;
}

/* In 2D a face's second edge is z. */
static void measure(const maxwell_solver *solver, maxwell_transform *transform) {
  const maxwell_model *model = solver->model;
  const maxwell_monitor *monitor = &solver->spec->monitors[transform->monitor];
  for (int c = 0; c < 6; c++)
    if (monitor->on ? c % 3 < 2 && maxwell_space_holds(&solver->space, c + c % 3)
                    : maxwell_space_holds(&solver->space, c))
      transform->components[transform->component_count++] = c;
  if (monitor->on) {
    transform->count = model->surfaces[transform->monitor].count;
    transform->nodes = most_face_nodes(&solver->space);
  } else if (monitor->type == MAXWELL_FIELD_PHASORS) {
    transform->count = model->mesh->cell_count;
    transform->nodes = maxwell_most_nodes(solver);
  } else {
    transform->count = model->points[transform->monitor].cell != KERF_ELSEWHERE;
    transform->nodes = 1;
  }
}

/* Returns its id. */
static kerf_id add_member(matrix *rows, const maxwell_model *model, int monitor,
                          kerf_index member) {
  const kerf_mesh *mesh = model->mesh;
  if (model->spec->monitors[monitor].on) {
    const kerf_index side = model->surfaces[monitor].sides[member];
    add_side(rows, side);
    return maxwell_side_id(mesh, side);
  }
  if (model->spec->monitors[monitor].type == MAXWELL_FIELD_PHASORS) {
    add_cell(rows, member);
    return mesh->cell_ids[member];
  }
  add_point(rows, &model->points[monitor]);
  return mesh->cell_ids[model->points[monitor].cell];
}

kerf_status maxwell_samples_list(maxwell_solver *solver, maxwell_transform *transform,
                                 kerf_error *error) {
  matrix rows = {.space = &solver->space, .transform = transform};
  measure(solver, transform);
  KERF_TAKE(&solver->context.pool, transform->ids, transform->count, error);
  for (kerf_index member = 0; member < transform->count; member++)
    transform->ids[member] = add_member(&rows, solver->model, transform->monitor, member);
  return maxwell_rows_upload(&solver->space, &rows.list, &transform->rows, error);
}
