/* The order of the cells on the device, and the tasks of a stage with its exchange.
 *
 * Cells with no seam come first, then those with one, and then a ghost cell for each seam. A ghost
 * holds the neighbour's field along two edges of the face, at the nodes of its own face 3. That is
 * all that the flux reads, so kernels see a ghost as they do any other neighbour. */
#include "apps/maxwell/space.h"

#include <omp.h>

static bool has_seam(const maxwell_space *space, kerf_index cell) {
  bool found = false;
  for (int face = 0; face < 4; face++)
    found = found || (space->problem.mesh->across[cell][face] == KERF_SEAM &&
                      !space->problem.walls[cell][face]);
  return found;
}

kerf_status maxwell_space_place(maxwell_space *space, kerf_error *error) {
  const kerf_index cells = space->problem.mesh->cell_count, width = space->kernel->width;
  space->interior = cells;
  space->first_ghost = (cells + width - 1) / width * width;
  if (space->problem.seams.count == 0)
    return KERF_OK;
  KERF_TAKE(&space->context->pool, space->places, cells, error);
  kerf_index next = 0;
  for (int wanted = 0; wanted < 2; wanted++) {
    space->interior = next / width * width;
    for (kerf_index cell = 0; cell < cells; cell++)
      if (has_seam(space, cell) == wanted)
        space->places[cell] = next++;
  }
  return KERF_OK;
}

static const int *face_nodes(const kerf_element *element, int face, int twist) {
  return element->face_nodes + (face * KERF_COUNT(kerf_twists) + twist) * element->face_node_count;
}

/* The twist as the other side has it. */
static int opposite_twist(int twist) {
  int other = 0;
  while (kerf_twists[other][kerf_twists[twist][0]] != 0 ||
         kerf_twists[other][kerf_twists[twist][1]] != 1)
    other++;
  return other;
}

/* A seam sends in the order of the receiver's nodes, so the two take the very difference that one
 * rank would. Vertex 0 has no component; a ghost's third, which stays zero, stands in for it. */
static void seam_offsets(const void *context, kerf_index seam, double *plus, double *minus,
                         double *ghost) {
  const maxwell_space *space = context;
  const kerf_layout *layout = space->layout;
  const kerf_element *element = space->problem.element;
  const kerf_index side = space->problem.seams.items[seam].side;
  const kerf_index place = maxwell_space_place_of(space, side / 4);
  const int twist = opposite_twist(space->problem.mesh->twists[side / 4][side % 4]);
  const int *nodes = face_nodes(element, side % 4, twist), *corners = nodes;
  const int *ghost_nodes = face_nodes(element, MAXWELL_GHOST_FACE, 0);
  const int64_t zero = kerf_layout_offset(layout, space->first_ghost, 0, 2);
  for (int j = 0, i = 0; j < element->face_node_count; j++)
    for (int edge = 1; edge <= 2; edge++)
      for (int first = 0; first < layout->components; first += 3, i++) {
        const int64_t sent[2] = {
            corners[edge] ? kerf_layout_offset(layout, place, nodes[j], first + corners[edge] - 1)
                          : zero,
            corners[0] ? kerf_layout_offset(layout, place, nodes[j], first + corners[0] - 1)
                       : zero};
        const int64_t received = kerf_layout_offset(layout, seam, ghost_nodes[j], first + edge - 1);
        plus[i] = (double)sent[0];
        minus[i] = (double)sent[1];
        ghost[i] = (double)received;
      }
}

kerf_status maxwell_space_connect(maxwell_space *space, kerf_exchange exchange,
                                  kerf_staging staging, kerf_error *error) {
  const kerf_halo_shape shape = {.seams = &space->problem.seams,
                                 .width = space->problem.element->face_node_count *
                                          space->layout->components / 3 * 2,
                                 .scalar = space->real,
                                 .exchange = exchange,
                                 .staging = staging,
                                 .offsets = seam_offsets,
                                 .context = space};
  return kerf_halo_create(space->context, &shape, &space->halo, error);
}

static kerf_array ghosts_of(const maxwell_space *space, kerf_array part) {
  const int64_t own = kerf_layout_size(space->layout, space->first_ghost);
  return kerf_array_part(part, own, part.count - own);
}

kerf_status maxwell_space_exchange(const maxwell_space *space, kerf_graph *graph, kerf_array vector,
                                   int field, kerf_error *error) {
  const kerf_array part = maxwell_space_part(space, vector, field);
  KERF_TRY(kerf_halo_begin(space->context, graph, &space->halo, part, error));
  return kerf_halo_finish(space->context, graph, &space->halo, ghosts_of(space, part), error);
}

/* Cells before `interior` read no ghost. */
static kerf_status record_range(const maxwell_space *space, kerf_graph *graph,
                                const maxwell_stage *stage, int part, kerf_launch launch,
                                kerf_error *error) {
  const int64_t size = launch.end <= space->interior
                           ? kerf_layout_size(space->layout, space->first_ghost)
                           : space->part_size;
  const kerf_binding bindings[] = {
      {"u", kerf_array_part(maxwell_space_part(space, stage->u, 1 - part), 0, size)},
      {"base", kerf_array_part(maxwell_space_part(space, stage->base, part), 0, size)},
      {"out", maxwell_space_part(space, stage->out, part)},
      {"step", stage->step},
      {"coefficients", stage->table->parts[part]},
      {"metric", space->metric},
      {"links", space->links},
      {"kinds", space->cell_kinds},
      {0}};
  launch.kernel = space->kernel->name;
  launch.bindings = bindings;
  return kerf_graph_launch(space->context, graph, launch, error);
}

/* MPI moves a message only while both ends poll, which a processor does between kernels, and a long
 * message takes several turns. A slice lasts some 100 microseconds. */
static kerf_status record_interior(const maxwell_space *space, kerf_graph *graph,
                                   const maxwell_stage *stage, int part, kerf_error *error) {
  enum { MOST_SLICES = 48, SLICE_VALUES = 24000 };
  const int64_t width = space->kernel->width, tiles = space->interior / width;
  const int64_t values = kerf_layout_size(space->layout, space->interior) / omp_get_max_threads();
  const int64_t wanted = space->kernel->threads ? 1 : values / SLICE_VALUES + 1;
  const int64_t slices = wanted < MOST_SLICES ? wanted : MOST_SLICES;
  for (int64_t i = 0; i < slices; i++) {
    const kerf_launch slice = {.begin = tiles * i / slices * width,
                               .end = tiles * (i + 1) / slices * width,
                               .label = "interior"};
    KERF_TRY(record_range(space, graph, stage, part, slice, error));
  }
  return KERF_OK;
}

kerf_status maxwell_space_record(const maxwell_space *space, kerf_graph *graph,
                                 const maxwell_stage *stage, int part, kerf_error *error) {
  const kerf_array u = maxwell_space_part(space, stage->u, 1 - part);
  const bool overlaps = space->halo.piece_count > 0 && space->halo.exchange == KERF_OVERLAP;
  const kerf_launch rest = {.begin = overlaps ? space->interior : 0,
                            .end = space->problem.mesh->cell_count,
                            .label = overlaps ? "boundary" : NULL};
  KERF_TRY(kerf_halo_begin(space->context, graph, &space->halo, u, error));
  if (overlaps)
    KERF_TRY(record_interior(space, graph, stage, part, error));
  KERF_TRY(kerf_halo_finish(space->context, graph, &space->halo, ghosts_of(space, u), error));
  return record_range(space, graph, stage, part, rest, error);
}

kerf_status maxwell_space_record_all(const maxwell_space *space, kerf_graph *graph,
                                     const maxwell_stage *stage, kerf_error *error) {
  for (int part = 0; part < space->parts; part++) {
    if (space->parts > 1)
      KERF_TRY(maxwell_space_exchange(space, graph, stage->base, part, error));
    KERF_TRY(maxwell_space_record(space, graph, stage, part, error));
  }
  return KERF_OK;
}
