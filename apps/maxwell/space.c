#include "apps/maxwell/space.h"

#include "runtime/mesh/vector.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A link keeps 5 of its 32 bits for the neighbour's face and twist. */
enum { VIEWS = 32, CELL_LIMIT = 1 << 27 };

maxwell_geometry maxwell_space_geometry(const maxwell_space *space, kerf_index cell) {
  return maxwell_geometry_of(space->problem.mesh, cell, space->length);
}

static double typical_length(const kerf_mesh *mesh, double cells) {
  double low[3], high[3];
  kerf_whole_bounds(mesh, low, high);
  const double diagonal = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
  return exp2(round(log2(diagonal / cbrt(cells))));
}

/* The rounded metric must stay positive definite, or the scheme is no longer stable. The product
 * of its trace and its inverse's bounds its condition number. */
static kerf_status check_shape(const maxwell_space *space, kerf_index cell,
                               const maxwell_geometry *g, kerf_error *error) {
  double edges = 0, faces = 0, centre[3];
  for (int i = 0; i < 3; i++) {
    edges += vector_dot(g->edges[i], g->edges[i]) / g->determinant;
    faces += g->areas[i + 1] * g->areas[i + 1] / g->determinant;
  }
  const bool single = space->real == KERF_F32;
  if (edges * faces * (single ? FLT_EPSILON : DBL_EPSILON) < 0.25)
    return KERF_OK;
  const kerf_mesh *mesh = space->problem.mesh;
  kerf_mesh_position(mesh, cell, (const double[]){0.25, 0.25, 0.25}, centre);
  return KERF_REFUSE(error,
                     "%s: cell %lld at (%g, %g, %g) is about %.0f times longer than it is thick, "
                     "too thin for this precision; improve the mesh there%s",
                     mesh->name, (long long)mesh->cell_tags[cell], centre[0], centre[1], centre[2],
                     sqrt(edges * faces), single ? ", or use precision = \"f64\"" : "");
}

/* Gives a slot's values for one cell. */
typedef kerf_status cell_values(const maxwell_space *space, kerf_index cell, double *values,
                                kerf_error *error);

static kerf_status metric_of(const maxwell_space *space, kerf_index cell, double *values,
                             kerf_error *error) {
  static const int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  const maxwell_geometry g = maxwell_space_geometry(space, cell);
  for (int i = 0; i < 6; i++)
    values[i] = vector_dot(g.edges[pairs[i][0]], g.edges[pairs[i][1]]) / g.determinant;
  for (int face = 0; face < 4; face++)
    values[6 + face] = g.determinant / g.areas[face];
  return check_shape(space, cell, &g, error);
}

static kerf_status links_of(const maxwell_space *space, kerf_index cell, double *values,
                            kerf_error *error) {
  (void)error;
  const kerf_mesh *mesh = space->problem.mesh;
  for (int face = 0; face < 4; face++) {
    const kerf_seams *seams = &space->problem.seams;
    const kerf_index side = mesh->across[cell][face];
    int64_t link = 0;
    if (!space->problem.walls[cell][face] && side == KERF_SEAM)
      link =
          (space->first_ghost + (kerf_seams_find(seams, 4 * cell + face) - seams->items)) * VIEWS +
          MAXWELL_GHOST_FACE * 6 + 1;
    else if (!space->problem.walls[cell][face])
      link = (int64_t)maxwell_space_place_of(space, side / 4) * VIEWS + side % 4 * 6 +
             mesh->twists[cell][face] + 1;
    values[face] = (double)link;
  }
  return KERF_OK;
}

static kerf_status kind_of(const maxwell_space *space, kerf_index cell, double *values,
                           kerf_error *error) {
  (void)error;
  values[0] = space->kinds.of_cell[cell];
  return KERF_OK;
}

static kerf_status fill_cells(const maxwell_space *space, cell_values *values_of,
                              const kerf_array *mirror, kerf_error *error) {
  for (kerf_index cell = 0; cell < space->problem.mesh->cell_count; cell++) {
    double values[10] = {0};
    KERF_TRY(values_of(space, cell, values, error));
    const int64_t start =
        kerf_layout_offset(mirror->layout, maxwell_space_place_of(space, cell), 0, 0);
    for (int i = 0; i < mirror->layout->components; i++)
      kerf_array_set(mirror, start + mirror->layout->component_offsets[i], values[i]);
  }
  return KERF_OK;
}

static kerf_status upload_cells(const maxwell_space *space, const char *name,
                                cell_values *values_of, kerf_array *array, kerf_error *error) {
  const kerf_slot *slot = kerf_kernel_slot(space->kernel, name);
  if (!slot)
    return KERF_OK;
  kerf_device *device = space->context->device;
  kerf_pool scratch = {0};
  kerf_array mirror;
  KERF_TRY(kerf_array_for_slot(device, slot, space->problem.mesh->cell_count, array, error));
  KERF_TRY(kerf_array_mirror(&scratch, *array, &mirror, error));
  kerf_status status = fill_cells(space, values_of, &mirror, error);
  if (status == KERF_OK)
    status = kerf_array_upload(device, *array, mirror, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status maxwell_space_create(kerf_context *context, const maxwell_problem *problem,
                                 const char *kernel, maxwell_space *space, kerf_error *error) {
  const kerf_mesh *mesh = problem->mesh;
  const double cells = kerf_comm_sum(mesh->cell_count);
  *space = (maxwell_space){
      .context = context, .problem = *problem, .length = typical_length(mesh, cells)};
  KERF_TRY(kerf_context_kernel(context, kernel, &space->kernel, error));
  const kerf_slot *field = kerf_kernel_slot(space->kernel, "u");
  field = field ? field : kerf_kernel_slot(space->kernel, "out");
  space->real = field->scalar;
  space->layout = field->layout;
  space->parts = 6 / field->layout->components;
  KERF_TRY(maxwell_space_place(space, error));
  if (space->first_ghost + (int64_t)problem->seams.count > CELL_LIMIT)
    return KERF_REFUSE(
        error,
        "%s has %d cells on one rank, which takes about %d at most; coarsen it, or use more ranks",
        mesh->name, mesh->cell_count, CELL_LIMIT);
  space->part_size = kerf_layout_size(field->layout, space->first_ghost + problem->seams.count);
  space->dofs = 6 * (int64_t)problem->element->node_count * (int64_t)cells;
  KERF_TRY(maxwell_kinds_create(problem, space->length, &context->pool, &space->kinds, error));
  KERF_TRY(upload_cells(space, "metric", metric_of, &space->metric, error));
  KERF_TRY(upload_cells(space, "links", links_of, &space->links, error));
  return upload_cells(space, "kinds", kind_of, &space->cell_kinds, error);
}

kerf_status maxwell_space_vector(const maxwell_space *space, kerf_array *vector,
                                 kerf_error *error) {
  const int64_t count = space->parts * space->part_size;
  KERF_TRY(kerf_array_create(space->context->device, space->real, count, vector, error));
  vector->layout = space->layout;
  return KERF_OK;
}

kerf_array maxwell_space_part(const maxwell_space *space, kerf_array vector, int field) {
  return kerf_array_part(vector, field % space->parts * space->part_size, space->part_size);
}

int64_t maxwell_space_offset(const maxwell_space *space, kerf_index cell, int node, int component) {
  const int each = space->layout->components;
  return component / each * space->part_size +
         kerf_layout_offset(space->layout, maxwell_space_place_of(space, cell), node,
                            component % each);
}

static void first_node_offsets(const maxwell_space *space, kerf_index cell, int64_t offsets[6]) {
  for (int c = 0; c < 6; c++)
    offsets[c] = maxwell_space_offset(space, cell, 0, c) - space->layout->node_offsets[0];
}

void maxwell_space_read(const maxwell_space *space, const kerf_array *mirror, kerf_index cell,
                        double (*values)[6]) {
  const maxwell_geometry geometry = maxwell_space_geometry(space, cell);
  int64_t offsets[6];
  first_node_offsets(space, cell, offsets);
  for (int node = 0; node < space->layout->nodes; node++) {
    for (int c = 0; c < 6; c++)
      values[node][c] = kerf_array_get(mirror, offsets[c] + space->layout->node_offsets[node]);
    maxwell_to_cartesian(&geometry, values[node]);
  }
}

void maxwell_space_write(const maxwell_space *space, const kerf_array *mirror, kerf_index cell,
                         double (*values)[6]) {
  const maxwell_geometry geometry = maxwell_space_geometry(space, cell);
  int64_t offsets[6];
  first_node_offsets(space, cell, offsets);
  for (int node = 0; node < space->layout->nodes; node++) {
    double field[6];
    memcpy(field, values[node], sizeof field);
    maxwell_to_covariant(&geometry, field);
    for (int c = 0; c < 6; c++)
      kerf_array_set(mirror, offsets[c] + space->layout->node_offsets[node], field[c]);
  }
}

void maxwell_space_noise(const maxwell_space *space, uint64_t seed, kerf_index cell,
                         double (*values)[6]) {
  const uint64_t start = kerf_scramble(seed << 56 ^ space->problem.mesh->cell_ids[cell]);
  for (int node = 0; node < space->layout->nodes; node++)
    for (int c = 0; c < 6; c++) {
      const uint64_t bits = kerf_scramble(start + 6 * node + c);
      values[node][c] = (double)(bits >> 11) * 0x1p-52 - 1;
    }
}

/* A row of a part holds the updates of the fields that the part holds. */
static kerf_status upload_table(const maxwell_space *space, maxwell_update (*rows)[2],
                                kerf_pool *scratch, maxwell_table *table, kerf_error *error) {
  const int fields = 2 / space->parts;
  const int64_t count = (int64_t)space->kinds.count * fields * (sizeof **rows / sizeof(double));
  double *values = NULL;
  KERF_TAKE(scratch, values, count, error);
  for (int part = 0; part < space->parts; part++) {
    const size_t bytes = fields * sizeof **rows;
    for (int32_t kind = 0; kind < space->kinds.count; kind++)
      memcpy((char *)values + kind * bytes, &rows[kind][part], bytes);
    KERF_TRY(kerf_array_of(space->context->device, space->real, values, count, &table->parts[part],
                           error));
  }
  return KERF_OK;
}

kerf_status maxwell_space_table(const maxwell_space *space, maxwell_adjustment *adjust, double step,
                                maxwell_table *table, kerf_error *error) {
  kerf_pool scratch = {0};
  maxwell_update(*rows)[2] = NULL;
  KERF_TAKE(&scratch, rows, space->kinds.count, error);
  memcpy(rows, space->kinds.rows, space->kinds.count * sizeof *rows);
  for (int32_t kind = 0; adjust && kind < space->kinds.count; kind++)
    adjust(rows[kind], step);
  const kerf_status status = upload_table(space, rows, &scratch, table, error);
  kerf_pool_release(&scratch);
  return status;
}
