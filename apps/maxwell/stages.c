/* The tasks of a stage with its exchange. */
#include "apps/maxwell/ghosts.h"
#include "apps/maxwell/ports/device.h"

#include <omp.h>

typedef struct {
  const maxwell_space *space;
  kerf_graph *graph;
  const maxwell_stage *stage;
  int field, level;
  kerf_shape shape;
  int geometry, memories;
} recording;

static int other_field(int field) {
  return field == MAXWELL_E ? MAXWELL_H : MAXWELL_E;
}

/* What a kernel that counts from this place takes of an array. */
static kerf_array from(kerf_index origin, kerf_array array) {
  const int64_t first = array.layout ? kerf_layout_size(array.layout, origin) : 0;
  return array.memory ? kerf_array_part(array, first, array.count - first) : array;
}

/* Cells before `interior` read no ghost of a seam. */
static kerf_status record_cells(const recording *with, kerf_launch launch, kerf_error *error) {
  const maxwell_space *space = with->space;
  const maxwell_stage *stage = with->stage;
  const maxwell_block *block = &space->blocks[with->shape];
  const maxwell_batch *batch = &block->batches[with->geometry];
  const maxwell_range *range = &batch->ranges[with->memories];
  const maxwell_tensors *tensors =
      &stage->table->of[with->shape].tensors[with->geometry][with->field % space->parts];
  const int64_t size = launch.end <= range->spans[with->level].interior
                           ? kerf_layout_size(block->layout, block->first_seam)
                           : block->size;
  const kerf_array u = kerf_array_part(
      maxwell_space_view(space, block, stage->u, other_field(with->field)), 0, size);
  const kerf_index origin = with->memories ? range->begin : 0;
  const kerf_binding bindings[] = {
      {"all", u},
      {"u", from(origin, u)},
      {"base",
       from(origin,
            kerf_array_part(maxwell_space_view(space, block, stage->base, with->field), 0, size))},
      {"out", from(origin, maxwell_space_view(space, block, stage->out, with->field))},
      {"step", stage->step},
      {"fluxes", stage->fluxes},
      {"coefficients", stage->table->of[with->shape].rows[with->field]},
      {with->geometry == MAXWELL_CURVED ? "face_metric" : "metric", from(origin, batch->metric)},
      {"media", from(origin, tensors->media)},
      {"losses", from(origin, tensors->losses)},
      {"curls", from(origin, batch->curls)},
      {"links", from(origin, block->links)},
      {"kinds", from(origin, block->kinds)},
      {"memory", maxwell_range_memory(range, stage->u)},
      {"memory_base", maxwell_range_memory(range, stage->base)},
      {"memory_out", maxwell_range_memory(range, stage->out)},
      {"poles", space->poles[with->memories & MAXWELL_LAYER]},
      {"profile", range->profile},
      {"jacobian", range->jacobian},
      {0}};
  launch.bindings = bindings;
  launch.begin -= origin;
  launch.end -= origin;
  const kerf_kernel *const kernels[] = {range->kernel, range->second};
  for (int i = 0; i < KERF_COUNT(kernels) && kernels[i] && launch.begin < launch.end; i++) {
    launch.kernel = kernels[i]->name;
    KERF_TRY(kerf_graph_launch(space->context, with->graph, launch, error));
  }
  return KERF_OK;
}

/* MPI moves a message only while both ends poll, which a processor does between kernels, and a long
 * message takes several turns. A slice lasts some 100 microseconds. */
static kerf_status record_interior(const recording *with, const maxwell_span *span,
                                   kerf_error *error) {
  enum { MOST_SLICES = 48, SLICE_VALUES = 24000 };
  const kerf_layout *layout = with->space->blocks[with->shape].layout;
  const int64_t width = layout->width, tiles = (span->interior - span->begin + width - 1) / width;
  const int64_t values = tiles * layout->tile_size / omp_get_max_threads();
  const int64_t wanted = with->space->kernel->threads ? 1 : values / SLICE_VALUES + 1;
  const int64_t slices = wanted < MOST_SLICES ? wanted : MOST_SLICES;
  for (int64_t i = 0; i < slices; i++) {
    const kerf_launch slice = {
        .begin = span->begin + tiles * i / slices * width,
        .end = i + 1 < slices ? span->begin + tiles * (i + 1) / slices * width : span->interior,
        .label = "interior"};
    KERF_TRY(record_cells(with, slice, error));
  }
  return KERF_OK;
}

typedef enum { INTERIOR, BOUNDARY, WHOLE } portion;

static kerf_status record_ranges(recording with, portion which, kerf_error *error) {
  for (with.shape = 0; with.shape < KERF_SHAPE_COUNT; with.shape++)
    for (with.geometry = 0; with.geometry < MAXWELL_GEOMETRIES; with.geometry++)
      for (with.memories = 0; with.memories < MAXWELL_MEMORIES; with.memories++) {
        const maxwell_span *span = &with.space->blocks[with.shape]
                                        .batches[with.geometry]
                                        .ranges[with.memories]
                                        .spans[with.level];
        const kerf_launch rest = {.begin = which == WHOLE ? span->begin : span->interior,
                                  .end = span->end,
                                  .label = which == WHOLE ? NULL : "boundary"};
        if (span->begin < span->end)
          KERF_TRY(which == INTERIOR ? record_interior(&with, span, error)
                                     : record_cells(&with, rest, error));
      }
  return KERF_OK;
}

/* Adds a plane wave to the ghosts of the bridges, or to those of the seams. */
static kerf_status record_injection(const recording *with, kerf_array u, bool seams,
                                    kerf_error *error) {
  const maxwell_stage *stage = with->stage;
  if (!stage->injections)
    return KERF_OK;
  const maxwell_injection *injection = &stage->injections[seams];
  const int64_t first = seams ? with->space->first_seam : 0, rows = stage->waveform.count - 3;
  const kerf_binding bindings[] = {{"u", kerf_array_part(u, first, u.count - first)},
                                   {"offsets", injection->offsets},
                                   {"weights", injection->weights},
                                   {"rows", injection->rows},
                                   {"fractions", injection->fractions},
                                   {"tap0", kerf_array_part(stage->waveform, 0, rows)},
                                   {"tap1", kerf_array_part(stage->waveform, 1, rows)},
                                   {"tap2", kerf_array_part(stage->waveform, 2, rows)},
                                   {"tap3", kerf_array_part(stage->waveform, 3, rows)},
                                   {0}};
  return kerf_graph_add(with->space->context, with->graph, "inject", bindings,
                        injection->offsets.count, error);
}

typedef enum { SEND, LIGHT_BRIDGES, WORK_INSIDE, RECEIVE, LIGHT_SEAMS, WORK_ON, PHASES } phase;

static kerf_status record_phase(const recording *with, phase which, kerf_error *error) {
  const maxwell_space *space = with->space;
  const kerf_array u = maxwell_space_part(space, with->stage->u, other_field(with->field));
  const bool overlaps = space->seams.sides.count > 0 && space->halos->exchange == KERF_OVERLAP;
  switch (which) {
  case SEND:
    return maxwell_space_send(space, with->graph, with->level, u, error);
  case WORK_INSIDE:
    return overlaps ? record_ranges(*with, INTERIOR, error) : KERF_OK;
  case RECEIVE:
    return maxwell_space_receive(space, with->graph, with->level, u, error);
  case WORK_ON:
    return record_ranges(*with, overlaps ? BOUNDARY : WHOLE, error);
  default:
    KERF_TRY(record_injection(with, u, which == LIGHT_SEAMS, error));
    return maxwell_coupling_record(space, with->graph, with->level, with->stage,
                                   which == LIGHT_SEAMS, error);
  }
}

kerf_status maxwell_space_record_round(const maxwell_space *space, kerf_graph *graph,
                                       const maxwell_round *round, int field, kerf_error *error) {
  for (phase which = SEND; which < PHASES; which++) {
    for (int level = round->coarsest; level <= maxwell_finest(space); level++)
      KERF_TRY(record_phase(
          &(recording){space, graph, &round->stages[level], field, .level = level}, which, error));
    if (which == SEND)
      KERF_TRY(maxwell_junctions_send(space, graph, round, error));
    if (which == RECEIVE)
      KERF_TRY(maxwell_junctions_receive(space, graph, round, error));
  }
  return KERF_OK;
}

kerf_status maxwell_space_record(const maxwell_space *space, kerf_graph *graph,
                                 const maxwell_stage *stage, int field, kerf_error *error) {
  maxwell_round round = {0};
  for (int level = 0; level <= maxwell_finest(space); level++)
    round.stages[level] = *stage;
  return maxwell_space_record_round(space, graph, &round, field, error);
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
