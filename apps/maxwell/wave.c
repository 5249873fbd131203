/* A plane wave on the device. Each stage adds its tangential field to the ghosts of its surface:
 * plus for a cell of total field, and minus for one of scattered field.
 *
 * An entry lags the waveform by a fixed number of steps, so it interpolates in a table of one value
 * a step. Each stage has its own table, of which the device holds the window that a batch reads. */
#include "apps/maxwell/solver.h"

#include "runtime/mesh/vector.h"

#include <string.h>

/* An entry that lags by m + fraction reads the steps from m + 2 before its own to m - 1 before. */
enum { TAPS = 4, TAPS_BEHIND = 2 };

typedef struct {
  int64_t count;
  double *offsets, *weights, *lags, *fractions;
} entry_list;

typedef struct {
  const maxwell_solver *solver;
  const maxwell_source *source;
  int level;
  double fields[2][3]; /* scaled E and H, for a waveform of 1 */
  entry_list lists[2]; /* of bridges, and of seams */
} listing;

static bool is_own(const listing *with, kerf_index side) {
  const maxwell_problem *problem = &with->solver->space.problem;
  return maxwell_level_of(&problem->levels, kerf_mesh_side_cell(problem->mesh, side)) ==
         with->level;
}

static void list_side(const listing *with, kerf_index side, entry_list *list) {
  const maxwell_space *space = &with->solver->space;
  const maxwell_incidence *incidence = &with->solver->model->incidence;
  const kerf_mesh *mesh = space->problem.mesh;
  const bool seam = kerf_mesh_across(mesh, side) == KERF_SEAM;
  const double sign = incidence->total[kerf_mesh_side_cell(mesh, side)] ? 1 : -1;
  maxwell_ghost_value values[MAXWELL_GHOST_LIMIT];
  const int count = maxwell_space_ghost(space, side, values);
  for (const maxwell_ghost_value *value = values; value < values + count; value++) {
    const double weight = sign * vector_dot(with->fields[value->field], value->edge);
    const double lag = (vector_dot(with->source->direction, value->point) - incidence->start) *
                       mesh->unit / incidence->speed / ldexp(with->solver->run.step, -with->level);
    if (weight == 0)
      continue;
    list->offsets[list->count] = (double)(value->offset - (seam ? space->first_seam : 0));
    list->weights[list->count] = weight;
    list->lags[list->count] = floor(lag);
    list->fractions[list->count++] = lag - floor(lag);
  }
}

static kerf_status list_entries(const listing *with, bool seams, kerf_pool *scratch,
                                entry_list *list, kerf_error *error) {
  const maxwell_model *model = with->solver->model;
  const maxwell_support *support = &model->supports[model->incidence.source];
  int64_t room = 0;
  for (kerf_index i = 0; i < support->count; i++) {
    const kerf_index side = support->members[i], cell = kerf_mesh_side_cell(model->mesh, side);
    if ((kerf_mesh_across(model->mesh, side) == KERF_SEAM) == seams && is_own(with, side))
      room += 4 * maxwell_element_of(&with->solver->space.problem, cell)->face_node_count;
  }
  KERF_TAKE(scratch, list->offsets, room, error);
  KERF_TAKE(scratch, list->weights, room, error);
  KERF_TAKE(scratch, list->lags, room, error);
  KERF_TAKE(scratch, list->fractions, room, error);
  for (kerf_index i = 0; i < support->count; i++)
    if ((kerf_mesh_across(model->mesh, support->members[i]) == KERF_SEAM) == seams &&
        is_own(with, support->members[i]))
      list_side(with, support->members[i], list);
  return KERF_OK;
}

static void scale_fields(listing *with) {
  const double size = with->source->amplitude / with->solver->field_scale;
  vector_cross(with->source->direction, with->source->polarization, with->fields[MAXWELL_H]);
  for (int x = 0; x < 3; x++) {
    with->fields[MAXWELL_E][x] = size * with->source->polarization[x];
    with->fields[MAXWELL_H][x] *=
        size * MAXWELL_IMPEDANCE / with->solver->model->incidence.impedance;
  }
}

/* A wave of waveform g brings at most the energy area (amplitude g)^2 step / Z in a step. */
static double norm_of(const listing *with) {
  const maxwell_solver *solver = with->solver;
  const kerf_mesh *mesh = solver->model->mesh;
  const maxwell_support *support = &solver->model->supports[solver->model->incidence.source];
  double area = 0;
  for (kerf_index i = 0; i < support->count; i++)
    area += is_own(with, support->members[i]) ? maxwell_side_area(mesh, support->members[i]) : 0;
  area = kerf_comm_sum(area) / pow(solver->space.length, kerf_mesh_dimension(mesh) - 1);
  return sqrt(2 * area * ldexp(solver->step, -with->level) *
              vector_length(with->fields[MAXWELL_E]) * vector_length(with->fields[MAXWELL_H]));
}

/* The window is the same on all ranks, and so is the bound that the watchdog takes from it. */
static void size_window(const listing *with, maxwell_wave *wave) {
  double ends[2] = {-INFINITY, 0};
  for (const entry_list *list = with->lists; list < with->lists + 2; list++)
    for (int64_t i = 0; i < list->count; i++) {
      ends[0] = fmax(ends[0], -list->lags[i]);
      ends[1] = fmax(ends[1], list->lags[i]);
    }
  kerf_comm_maxima(ends, 2);
  wave->behind = (int64_t)ends[1] + TAPS_BEHIND;
  wave->reach = (int64_t)(ends[1] + fmax(ends[0], -ends[1])) + TAPS;
  wave->width = wave->reach + (MAXWELL_BATCH << with->level) - 1;
}

static kerf_status create(maxwell_solver *solver, int level, kerf_pool *scratch,
                          kerf_error *error) {
  kerf_device *device = solver->context.device;
  const kerf_scalar real = solver->space.real;
  maxwell_wave *wave = &solver->waves[level];
  listing with = {solver, &solver->spec->sources[solver->model->incidence.source], .level = level};
  scale_fields(&with);
  for (int seam = 0; seam < 2; seam++)
    KERF_TRY(list_entries(&with, seam, scratch, &with.lists[seam], error));
  wave->norm = norm_of(&with);
  if (kerf_comm_max((double)(with.lists[0].count + with.lists[1].count)) == 0)
    return KERF_OK;
  size_window(&with, wave);
  for (int seam = 0; seam < 2; seam++) {
    entry_list *list = &with.lists[seam];
    maxwell_injection *made = &wave->injections[seam];
    for (int64_t i = 0; i < list->count; i++)
      list->lags[i] = (double)(wave->behind - TAPS_BEHIND) - list->lags[i];
    KERF_TRY(kerf_array_of(device, KERF_I64, list->offsets, list->count, &made->offsets, error));
    KERF_TRY(kerf_array_of(device, KERF_I64, list->lags, list->count, &made->rows, error));
    KERF_TRY(kerf_array_of(device, real, list->weights, list->count, &made->weights, error));
    KERF_TRY(kerf_array_of(device, real, list->fractions, list->count, &made->fractions, error));
  }
  KERF_TAKE(&solver->context.pool, wave->values, wave->width, error);
  KERF_TRY(
      kerf_array_create(device, real, MAXWELL_STAGE_LIMIT * wave->width, &wave->tables, error));
  return kerf_array_mirror(&solver->context.pool, wave->tables, &wave->mirror, error);
}

kerf_status maxwell_wave_create(maxwell_solver *solver, kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_status status = KERF_OK;
  const int levels = solver->model->incidence.source < 0 ? 0 : maxwell_finest(&solver->space) + 1;
  for (int level = 0; status == KERF_OK && level < levels; level++)
    status = create(solver, level, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

void maxwell_wave_light(const maxwell_wave *wave, int place, int index, maxwell_stage *stage) {
  if (wave->width == 0)
    return;
  stage->injections = wave->injections;
  stage->waveform = kerf_array_part(wave->tables, index * wave->width + place, wave->reach);
}

/* The steps are the level's own. */
static kerf_status advance(maxwell_solver *solver, int level, int64_t first, int64_t last,
                           double *input, kerf_error *error) {
  maxwell_wave *wave = &solver->waves[level];
  if (wave->width == 0 || first == last)
    return KERF_OK;
  const maxwell_source *source = &solver->spec->sources[solver->model->incidence.source];
  const int64_t batch = first - first % (MAXWELL_BATCH << level), shift = batch - wave->batch;
  wave->known = wave->known > shift ? wave->known - shift : 0;
  if (wave->known > 0)
    memmove(wave->values, wave->values + shift, wave->known * sizeof *wave->values);
  wave->batch = batch;
  for (; wave->known < last - 1 - batch + wave->reach; wave->known++) {
    const int64_t step = batch - wave->behind + wave->known;
    memset(wave->values[wave->known], 0, sizeof *wave->values);
    if (step >= 0)
      KERF_TRY(
          maxwell_stage_waveforms(solver, source, level, step, wave->values[wave->known], error));
  }
  double largest = 0;
  for (int64_t i = 0; i < wave->known; i++)
    for (int s = 0; s < MAXWELL_STAGE_LIMIT; s++) {
      kerf_array_set(&wave->mirror, s * wave->width + i, wave->values[i][s]);
      largest = fmax(largest, fabs(wave->values[i][s]));
    }
  *input += (double)(last - first) * largest * wave->norm;
  return kerf_array_upload(solver->context.device, wave->tables, wave->mirror, error);
}

kerf_status maxwell_wave_advance(maxwell_solver *solver, int64_t first, int64_t last, double *input,
                                 kerf_error *error) {
  for (int level = 0; level <= maxwell_finest(&solver->space); level++)
    KERF_TRY(advance(solver, level, first << level, last << level, input, error));
  return KERF_OK;
}
