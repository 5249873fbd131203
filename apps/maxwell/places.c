/* The order of the cells on the device. In each level of a range, those with no seam come first. */
#include "apps/maxwell/space.h"

/* Blocks start at multiples of so many scalars, which aligns them for any kernel. */
enum { ALIGNMENT = 64 };

static int64_t round_up(int64_t count, int64_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

bool maxwell_is_bridged(const maxwell_problem *problem, kerf_index side) {
  const kerf_mesh *mesh = problem->mesh;
  const kerf_index across = kerf_mesh_across(mesh, side);
  if (problem->lit && problem->lit[side])
    return across != KERF_SEAM;
  if (across < 0 || problem->walls[side])
    return false;
  const kerf_index cell = kerf_mesh_side_cell(mesh, side),
                   other = kerf_mesh_side_cell(mesh, across);
  return kerf_mesh_shape(mesh, other) != kerf_mesh_shape(mesh, cell) ||
         maxwell_level_of(&problem->levels, other) != maxwell_level_of(&problem->levels, cell);
}

static kerf_status list_bridges(maxwell_space *space, kerf_error *error) {
  const kerf_mesh *mesh = space->problem.mesh;
  kerf_seams *list = &space->bridges.sides;
  const kerf_index sides =
      mesh->shapes || space->problem.lit || maxwell_finest(space) ? kerf_mesh_side_count(mesh) : 0;
  kerf_index count = 0;
  for (kerf_index side = 0; side < sides; side++)
    count += maxwell_is_bridged(&space->problem, side);
  KERF_TAKE(&space->context->pool, list->items, count, error);
  for (kerf_index side = 0; side < sides; side++)
    if (maxwell_is_bridged(&space->problem, side))
      list->items[list->count++].side = side;
  return KERF_OK;
}

/* Cells are sorted by shape, geometry, memories, level, and whether they have a seam. */
enum {
  CLASSES = KERF_SHAPE_COUNT * MAXWELL_GEOMETRIES * MAXWELL_MEMORIES * MAXWELL_LEVEL_LIMIT * 2
};

static int class_of(kerf_shape shape, int geometry, int memories, int level) {
  const int range = ((int)shape * MAXWELL_GEOMETRIES + geometry) * MAXWELL_MEMORIES + memories;
  return (range * MAXWELL_LEVEL_LIMIT + level) * 2;
}

/* The kernel for curved cells is exact on straight ones, and serves where a program has no other.
 */
static int geometry_of(const maxwell_space *space, kerf_index cell, int memories) {
  const maxwell_batch *straight = &maxwell_space_block(space, cell)->batches[MAXWELL_STRAIGHT];
  return straight->ranges[memories].kernel && kerf_mesh_is_affine(space->problem.mesh, cell)
             ? MAXWELL_STRAIGHT
             : MAXWELL_CURVED;
}

static kerf_status classify(const maxwell_space *space, uint16_t *classes, int64_t counts[CLASSES],
                            kerf_error *error) {
  const kerf_mesh *mesh = space->problem.mesh;
#pragma omp parallel for schedule(static)
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const int memories = maxwell_memories_of(&space->problem, cell);
    classes[cell] = class_of(kerf_mesh_shape(mesh, cell), geometry_of(space, cell, memories),
                             memories, maxwell_level_of(&space->problem.levels, cell));
  }
  for (kerf_index i = 0; i < space->seams.sides.count; i++)
    classes[kerf_mesh_side_cell(mesh, space->seams.sides.items[i].side)] |= 1;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const int memories = classes[cell] / 2 / MAXWELL_LEVEL_LIMIT % MAXWELL_MEMORIES;
    if (counts[classes[cell]]++ == 0 && !maxwell_space_block(space, cell)
                                             ->batches[geometry_of(space, cell, memories)]
                                             .ranges[memories]
                                             .kernel)
      return KERF_REFUSE(error,
                         "%s: cell %lld is a %s %s, and there is no kernel %s for such cells here",
                         mesh->name, (long long)mesh->cell_tags[cell],
                         kerf_mesh_is_affine(mesh, cell) ? "straight" : "curved",
                         kerf_shapes[kerf_mesh_shape(mesh, cell)].name, space->kernel->name);
  }
  return KERF_OK;
}

/* Turns the counts of a level's two classes into their first places. Returns the next free tile's.
 */
static int64_t divide_span(maxwell_span *span, int64_t next, int width, int64_t own[2]) {
  span->begin = (kerf_index)next;
  span->end = (kerf_index)(next + own[0] + own[1]);
  span->interior = own[1] ? (kerf_index)(next + own[0]) / width * width : span->end;
  own[1] = next + own[0];
  own[0] = next;
  return round_up(span->end, width);
}

/* Turns the count of each class of a shape into its first place. */
static void divide_block(maxwell_block *block, kerf_shape shape, int64_t counts[CLASSES]) {
  const int width = block->layout->width;
  int64_t next = 0;
  for (int geometry = 0; geometry < MAXWELL_GEOMETRIES; geometry++) {
    maxwell_batch *batch = &block->batches[geometry];
    batch->begin = batch->end = (kerf_index)next;
    for (int memories = 0; memories < MAXWELL_MEMORIES; memories++) {
      maxwell_range *range = &batch->ranges[memories];
      range->begin = range->end = (kerf_index)next;
      for (int level = 0; level < MAXWELL_LEVEL_LIMIT; level++) {
        maxwell_span *span = &range->spans[level];
        next = divide_span(span, next, width, counts + class_of(shape, geometry, memories, level));
        batch->count += span->end - span->begin;
        if (span->end > span->begin)
          batch->end = range->end = span->end;
      }
    }
  }
  block->first_ghost = block->end = (kerf_index)next;
}

static kerf_status place_cells(maxwell_space *space, kerf_pool *scratch, kerf_error *error) {
  const kerf_index cells = space->problem.mesh->cell_count;
  int64_t counts[CLASSES] = {0};
  uint16_t *classes = NULL;
  KERF_TAKE(scratch, classes, cells, error);
  KERF_TRY(classify(space, classes, counts, error));
  const bool is_uniform = cells == 0 || counts[classes[0]] == cells;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    if (space->blocks[shape].element)
      divide_block(&space->blocks[shape], shape, counts);
  if (is_uniform)
    return KERF_OK;
  KERF_TAKE(&space->context->pool, space->places, cells, error);
  for (kerf_index cell = 0; cell < cells; cell++)
    space->places[cell] = (kerf_index)counts[classes[cell]]++;
  return KERF_OK;
}

static kerf_status place_ghosts(maxwell_space *space, maxwell_ghosts *ghosts, kerf_error *error) {
  const kerf_mesh *mesh = space->problem.mesh;
  KERF_TAKE(&space->context->pool, ghosts->places, ghosts->sides.count, error);
  for (kerf_index i = 0; i < ghosts->sides.count; i++)
    ghosts->places[i] =
        space->blocks[kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, ghosts->sides.items[i].side))]
            .end++;
  return KERF_OK;
}

/* A link keeps 5 or 6 of its 32 bits for the neighbour's face and twist. */
static kerf_status size_block(maxwell_space *space, maxwell_block *block, kerf_error *error) {
  const kerf_shape_facts *facts = &kerf_shapes[block->element->shape];
  const int64_t limit =
      ((int64_t)1 << 32) / kerf_link_views(facts->face_count, block->element->twist_count);
  if (block->end > limit)
    return KERF_REFUSE(
        error,
        "%s has %d %s on one rank, which takes about %lld at most; coarsen it, or use more ranks",
        space->problem.mesh->name, block->first_ghost, facts->plural, (long long)limit);
  block->offset = round_up(space->part_size, ALIGNMENT);
  block->size = kerf_layout_size(block->layout, block->end);
  space->part_size = round_up(block->offset + block->size, ALIGNMENT);
  if (block->end > block->first_seam && space->first_seam == 0)
    space->first_seam = block->offset + kerf_layout_size(block->layout, block->first_seam);
  return KERF_OK;
}

kerf_status maxwell_space_place(maxwell_space *space, kerf_error *error) {
  space->seams.sides = space->problem.seams;
  kerf_pool scratch = {0};
  const kerf_status status = place_cells(space, &scratch, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  KERF_TRY(list_bridges(space, error));
  KERF_TRY(place_ghosts(space, &space->bridges, error));
  for (maxwell_block *block = space->blocks; block < space->blocks + KERF_SHAPE_COUNT; block++)
    if (block->element)
      block->first_seam = block->end = (kerf_index)round_up(block->end, block->layout->width);
  KERF_TRY(place_ghosts(space, &space->seams, error));
  for (maxwell_block *block = space->blocks; block < space->blocks + KERF_SHAPE_COUNT; block++)
    if (block->element)
      KERF_TRY(size_block(space, block, error));
  return KERF_OK;
}
