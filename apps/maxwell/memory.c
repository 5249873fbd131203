/* The variables of poles and of the matched layer: where they lie, and the poles' coefficients. */
#include "apps/maxwell/space.h"

#include <math.h>

/* As in templates/physics/dispersion.lua. */
typedef struct {
  double drive_a, aa, ab, drive_b, ba, bb, share, matched;
} pair;

enum { PAIR_COLUMNS = sizeof(pair) / sizeof(double) };

const maxwell_range *maxwell_space_range(const maxwell_space *space, kerf_index cell) {
  const int geometry = maxwell_space_is_curved(space, cell) ? MAXWELL_CURVED : MAXWELL_STRAIGHT;
  return &maxwell_space_block(space, cell)
              ->batches[geometry]
              .ranges[maxwell_memories_of(&space->problem, cell)];
}

kerf_array maxwell_range_memory(const maxwell_range *range, kerf_array vector) {
  kerf_array memory = kerf_array_part(vector, range->memory_offset, range->memory.count);
  memory.layout = range->memory.layout;
  return memory;
}

/* A pole of second order keeps its rate over its own frequency, so that both variables are of one
 * size.
 * Along an edge of the layer, a negative permittivity at frequencies below sigma would make the
 * upwind flux give energy, so a pole that resonates there is not matched exactly. */
static void fill_pairs(const maxwell_space *space, kerf_index cell, pair *pairs) {
  maxwell_pole poles[MAXWELL_CELL_POLE_LIMIT];
  const int count = maxwell_list_poles(&space->problem, space->length, cell, poles);
  const double peak = maxwell_layer_peak(&space->problem.layer) * space->length;
  pair *half_full = NULL;
  for (const maxwell_pole *pole = poles; pole < poles + count; pole++) {
    const double square = pole->resonance * pole->resonance,
                 frequency = sqrt(square + pole->strength);
    if (!pole->first_order) {
      *pairs++ = frequency == 0 ? (pair){0}
                                : (pair){.ab = frequency,
                                         .drive_b = pole->strength / frequency,
                                         .ba = -square / frequency,
                                         .bb = -pole->damping,
                                         .matched = pole->resonance > peak};
    } else if (half_full) {
      *half_full = (pair){half_full->drive_a,   half_full->aa, .drive_b = pole->strength,
                          .bb = -pole->damping, .share = 1,    .matched = 1};
      half_full = NULL;
    } else {
      *(half_full = pairs++) =
          (pair){.drive_a = pole->strength, .aa = -pole->damping, .matched = 1};
    }
  }
}

static kerf_status upload_poles(maxwell_space *space, bool in_layer, kerf_pool *scratch,
                                kerf_error *error) {
  const int columns = 2 + PAIR_COLUMNS * space->problem.pairs[in_layer];
  double *rows = NULL;
  KERF_TAKE(scratch, rows, (int64_t)columns * space->kinds.count, error);
  for (int32_t kind = 0; kind < space->kinds.count; kind++) {
    const kerf_index cell = space->kinds.cells[kind];
    double *row = rows + (int64_t)kind * columns;
    row[space->flat ? space->problem.in_plane : 0] = 1;
    if (maxwell_is_in_layer(&space->problem, cell) == in_layer)
      fill_pairs(space, cell, (pair *)(row + 2));
  }
  return kerf_array_of(space->context->device, space->real, rows,
                       (int64_t)columns * space->kinds.count, &space->poles[in_layer], error);
}

/* Each starts on a cache line, as the parts end on one. */
static void place_memory(maxwell_space *space, maxwell_range *range) {
  const kerf_slot *slot =
      range->begin < range->end
          ? kerf_kernel_slot(range->second ? range->second : range->kernel, "memory")
          : NULL;
  if (!slot)
    return;
  range->memory = (kerf_array){
      NULL, space->real, kerf_layout_size(slot->layout, range->end - range->begin), slot->layout};
  range->memory_offset = space->size;
  space->size += (range->memory.count + 63) / 64 * 64;
}

kerf_status maxwell_space_remember(maxwell_space *space, kerf_error *error) {
  space->size = space->parts * space->part_size;
  for (maxwell_block *block = space->blocks; block < space->blocks + KERF_SHAPE_COUNT; block++)
    for (int i = 0; i < MAXWELL_GEOMETRIES * MAXWELL_MEMORIES; i++)
      place_memory(space, &block->batches[i / MAXWELL_MEMORIES].ranges[i % MAXWELL_MEMORIES]);
  kerf_pool scratch = {0};
  kerf_status status = KERF_OK;
  for (int in_layer = 0; in_layer < 2 && status == KERF_OK; in_layer++)
    if (space->problem.pairs[in_layer] > 0)
      status = upload_poles(space, in_layer, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
