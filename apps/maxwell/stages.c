/* The tasks of a stage with its exchange. */
#include "apps/maxwell/space.h"

#include <omp.h>

typedef struct {
  const maxwell_space *space;
  kerf_graph *graph;
  const maxwell_stage *stage;
  int field;
} recording;

static int other_field(int field) {
  return field == MAXWELL_E ? MAXWELL_H : MAXWELL_E;
}

/* Cells before `interior` read no ghost of a seam. */
static kerf_status record_range(const recording *with, kerf_shape shape, int geometry,
                                kerf_launch launch, kerf_error *error) {
  const maxwell_space *space = with->space;
  const maxwell_stage *stage = with->stage;
  const maxwell_block *block = &space->blocks[shape];
  const maxwell_batch *batch = &block->batches[geometry];
  const maxwell_tensors *tensors =
      &stage->table->of[shape].tensors[geometry][with->field % space->parts];
  const int64_t size = launch.end <= batch->interior
                           ? kerf_layout_size(block->layout, block->first_seam)
                           : block->size;
  const kerf_binding bindings[] = {
      {"u", kerf_array_part(maxwell_space_view(space, block, stage->u, other_field(with->field)), 0,
                            size)},
      {"base",
       kerf_array_part(maxwell_space_view(space, block, stage->base, with->field), 0, size)},
      {"out", maxwell_space_view(space, block, stage->out, with->field)},
      {"step", stage->step},
      {"fluxes", stage->fluxes},
      {"coefficients", stage->table->of[shape].rows[with->field]},
      {geometry == MAXWELL_CURVED ? "face_metric" : "metric", batch->metric},
      {"media", tensors->media},
      {"losses", tensors->losses},
      {"curls", batch->curls},
      {"links", block->links},
      {"kinds", block->kinds},
      {0}};
  launch.bindings = bindings;
  const kerf_kernel *const kernels[] = {batch->kernel, batch->second};
  for (int i = 0; i < KERF_COUNT(kernels) && kernels[i] && launch.begin < launch.end; i++) {
    launch.kernel = kernels[i]->name;
    KERF_TRY(kerf_graph_launch(space->context, with->graph, launch, error));
  }
  return KERF_OK;
}

/* MPI moves a message only while both ends poll, which a processor does between kernels, and a long
 * message takes several turns. A slice lasts some 100 microseconds. */
static kerf_status record_interior(const recording *with, kerf_shape shape, int geometry,
                                   kerf_error *error) {
  enum { MOST_SLICES = 48, SLICE_VALUES = 24000 };
  const maxwell_block *block = &with->space->blocks[shape];
  const maxwell_batch *batch = &block->batches[geometry];
  const int64_t width = block->layout->width,
                tiles = (batch->interior - batch->begin + width - 1) / width;
  const int64_t values = tiles * block->layout->tile_size / omp_get_max_threads();
  const int64_t wanted = with->space->kernel->threads ? 1 : values / SLICE_VALUES + 1;
  const int64_t slices = wanted < MOST_SLICES ? wanted : MOST_SLICES;
  for (int64_t i = 0; i < slices; i++) {
    const kerf_launch slice = {
        .begin = batch->begin + tiles * i / slices * width,
        .end = i + 1 < slices ? batch->begin + tiles * (i + 1) / slices * width : batch->interior,
        .label = "interior"};
    KERF_TRY(record_range(with, shape, geometry, slice, error));
  }
  return KERF_OK;
}

typedef enum { INTERIOR, BOUNDARY, WHOLE } portion;

static kerf_status record_batches(const recording *with, portion which, kerf_error *error) {
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    for (int geometry = 0; geometry < MAXWELL_GEOMETRIES; geometry++) {
      const maxwell_batch *batch = &with->space->blocks[shape].batches[geometry];
      const kerf_launch rest = {.begin = which == WHOLE ? batch->begin : batch->interior,
                                .end = batch->end,
                                .label = which == WHOLE ? NULL : "boundary"};
      if (batch->begin < batch->end)
        KERF_TRY(which == INTERIOR ? record_interior(with, shape, geometry, error)
                                   : record_range(with, shape, geometry, rest, error));
    }
  return KERF_OK;
}

kerf_status maxwell_space_record(const maxwell_space *space, kerf_graph *graph,
                                 const maxwell_stage *stage, int field, kerf_error *error) {
  const recording with = {space, graph, stage, field};
  const kerf_array u = maxwell_space_part(space, stage->u, other_field(field));
  const bool overlaps = space->halo.piece_count > 0 && space->halo.exchange == KERF_OVERLAP;
  KERF_TRY(maxwell_space_send(space, graph, u, error));
  if (overlaps)
    KERF_TRY(record_batches(&with, INTERIOR, error));
  KERF_TRY(maxwell_space_receive(space, graph, u, error));
  return record_batches(&with, overlaps ? BOUNDARY : WHOLE, error);
}

kerf_status maxwell_space_record_all(const maxwell_space *space, kerf_graph *graph,
                                     const maxwell_stage *stage, kerf_error *error) {
  if (space->parts == 1)
    return maxwell_space_record(space, graph, stage, MAXWELL_BOTH, error);
  for (int field = MAXWELL_E; field <= MAXWELL_H; field++) {
    KERF_TRY(maxwell_space_exchange(space, graph, stage->base, field, error));
    KERF_TRY(maxwell_space_record(space, graph, stage, field, error));
  }
  return KERF_OK;
}
