/* Time stepping: Runge-Kutta of order 4 in Horner form, and leapfrog. */
#include "apps/maxwell/solver.h"
#include "apps/maxwell/transforms.h"

#include <math.h>

/* Of a level's step, counted from the start of a batch or of the run. */
static int64_t first_amplitude(const maxwell_solver *solver, int level, int64_t step) {
  const int64_t batch = (int64_t)MAXWELL_BATCH << level;
  return (batch - MAXWELL_BATCH + step % batch) * solver->spec->source_count * solver->stages;
}

/* Adds each source to MAXWELL_BOTH fields of a vector, or to one, in a level's step of the batch.
 */
static kerf_status record_sources(maxwell_solver *solver, int level, int step, int stage, int field,
                                  kerf_array vector, kerf_error *error) {
  const int sources = solver->spec->source_count;
  for (int i = 0; i < sources; i++) {
    const maxwell_drive *drive = &solver->drives[level * sources + i];
    const int64_t first = field == MAXWELL_H ? drive->counts[MAXWELL_E] : 0;
    const int64_t count = field == MAXWELL_BOTH
                              ? drive->counts[MAXWELL_E] + drive->counts[MAXWELL_H]
                              : drive->counts[field];
    const int64_t amplitude = first_amplitude(solver, level, step) + (i * solver->stages + stage);
    const kerf_binding bindings[] = {
        {"u", vector},
        {"offsets", kerf_array_part(drive->device_offsets, first, count)},
        {"weights", kerf_array_part(drive->device_weights, first, count)},
        {"amplitude", kerf_array_part(solver->amplitudes, amplitude, 1)},
        {0}};
    KERF_TRY(kerf_graph_add(&solver->context, &solver->steps[step >> level], "scatter", bindings,
                            count, error));
  }
  return KERF_OK;
}

static kerf_status upload_steps(maxwell_solver *solver, const double *fractions, int count,
                                kerf_array *steps, kerf_error *error) {
  double values[MAXWELL_LEVEL_LIMIT * MAXWELL_STAGE_LIMIT];
  for (int i = 0; i < count; i++)
    values[i] = fractions[i] * solver->step;
  return kerf_array_of(solver->context.device, solver->space.real, values, count, steps, error);
}

/* The vector that holds the state at a tick of the finest level, from 0 to `ticks`, in the step at
 * this place. In the middle of a step it is the one that neither end has, so every step of every
 * level has two different ones, and a third for its stages. */
static int vector_at(int place, int tick, int ticks) {
  int ends[2] = {place % 2, 1 - place % 2};
  for (; tick > 0 && tick < ticks; tick -= tick >= ticks ? ticks : 0) {
    ticks /= 2;
    ends[tick < ticks] = 3 - ends[0] - ends[1];
  }
  return ends[tick > 0];
}

/* Stage `index` of the steps that start at a tick. `steps` is by level and stage. */
static kerf_status record_round(maxwell_solver *solver, int place, int tick, int index,
                                kerf_array steps, kerf_error *error) {
  const int finest = maxwell_finest(&solver->space), ticks = 1 << finest;
  maxwell_round round = {.index = index};
  while (tick % (ticks >> round.coarsest) != 0)
    round.coarsest++;
  for (int level = round.coarsest; level <= finest; level++) {
    const int now = vector_at(place, tick, ticks);
    const int next = vector_at(place, tick + (ticks >> level), ticks);
    const int chain[] = {now, 3 - now - next, next, 3 - now - next, next};
    round.stages[level] = (maxwell_stage){
        solver->vectors[chain[index]], solver->vectors[now], solver->vectors[chain[index + 1]],
        kerf_array_part(steps, level * MAXWELL_STAGE_LIMIT + index, 1), .table = &solver->table};
    maxwell_wave_light(&solver->waves[level], (place * ticks + tick) >> (finest - level), index,
                       &round.stages[level]);
  }
  KERF_TRY(maxwell_space_record_round(&solver->space, &solver->steps[place], &round, MAXWELL_BOTH,
                                      error));
  for (int level = round.coarsest; level <= finest; level++)
    KERF_TRY(record_sources(solver, level, (place * ticks + tick) >> (finest - level), index,
                            MAXWELL_BOTH, round.stages[level].out, error));
  return KERF_OK;
}

/* Transforms sample the state at the start of a step, while it is whole and has its ghosts. */
static kerf_status record_runge_kutta(maxwell_solver *solver, kerf_error *error) {
  double fractions[MAXWELL_LEVEL_LIMIT * MAXWELL_STAGE_LIMIT];
  kerf_array steps;
  for (int i = 0; i < KERF_COUNT(fractions); i++)
    fractions[i] =
        ldexp(maxwell_stage_fraction(i % MAXWELL_STAGE_LIMIT), -(i / MAXWELL_STAGE_LIMIT));
  KERF_TRY(upload_steps(solver, fractions, KERF_COUNT(fractions), &steps, error));
  for (int place = 0; place < MAXWELL_BATCH; place++) {
    for (int i = 0; i < MAXWELL_STAGE_LIMIT << maxwell_finest(&solver->space); i++) {
      KERF_TRY(record_round(solver, place, i / MAXWELL_STAGE_LIMIT, i % MAXWELL_STAGE_LIMIT, steps,
                            error));
      if (i == 0)
        KERF_TRY(maxwell_transforms_record(solver, place, error));
    }
    KERF_TRY(maxwell_probes_record(solver, &solver->steps[place], place + 1, error));
  }
  return KERF_OK;
}

/* Conduction acts on the mean of E before and after the step, which is stable for any step. */
static void conduct_implicitly(maxwell_update row[2], double step) {
  const double half = row[MAXWELL_E].decay * step / 2;
  row[MAXWELL_E].scale /= 1 + half;
  row[MAXWELL_E].decay = 2 * half / (1 + half);
}

static kerf_status record_leapfrog(maxwell_solver *solver, kerf_error *error) {
  const maxwell_space *space = &solver->space;
  const kerf_array *v = solver->vectors;
  maxwell_table table;
  kerf_array steps;
  KERF_TRY(maxwell_space_table(space, conduct_implicitly, solver->step, &table, error));
  KERF_TRY(upload_steps(solver, (const double[]){1, -0.5}, 2, &steps, error));
  for (int place = 0; place < MAXWELL_BATCH; place++) {
    const kerf_array now = v[place % 2], next = v[1 - place % 2];
    /* In 2D a half step writes both fields, one of them unchanged. */
    const kerf_array middle = space->flat ? v[2] : next;
    const maxwell_stage halves[] = {
        {now, now, middle, steps, .table = &table},
        {middle, space->flat ? middle : now, next, steps, .table = &table}};
    for (int field = MAXWELL_E; field <= MAXWELL_H; field++) {
      KERF_TRY(maxwell_space_record(space, &solver->steps[place], &halves[field], field, error));
      KERF_TRY(record_sources(solver, 0, place, 0, field, halves[field].out, error));
    }
    KERF_TRY(maxwell_probes_record(solver, &solver->steps[place], place + 1, error));
  }
  /* The initial H goes half a step back, and from there a whole step on. A half step finds the
   * ghosts of its base as the one before left them, so the first needs those of E. */
  const maxwell_stage stagger[] = {
      {v[0], v[0], v[1], kerf_array_part(steps, 1, 1), .table = &table},
      {v[space->flat], v[1], v[0], steps, .table = &table}};
  kerf_graph start = {0};
  for (int i = 0; !solver->run.resumed && i < KERF_COUNT(stagger); i++) {
    KERF_TRY(maxwell_space_exchange(space, &start, stagger[i].base, MAXWELL_H, error));
    KERF_TRY(maxwell_space_record(space, &start, &stagger[i], MAXWELL_H, error));
  }
  KERF_TRY(maxwell_space_exchange(space, &start, v[solver->run.steps % 2], MAXWELL_E, error));
  return kerf_graph_run(&solver->context, &start, error);
}

kerf_status maxwell_scheme_start(maxwell_solver *solver, kerf_error *error) {
  kerf_device *device = solver->context.device;
  const kerf_scalar real = solver->space.real;
  const int levels = maxwell_finest(&solver->space) + 1;
  for (int i = 0; i < levels * solver->spec->source_count; i++) {
    maxwell_drive *drive = &solver->drives[i];
    const int64_t count = drive->counts[MAXWELL_E] + drive->counts[MAXWELL_H];
    for (int64_t entry = 0; entry < count; entry++)
      drive->weights[entry] /= solver->field_scale;
    drive->norm /= solver->field_scale;
    KERF_TRY(kerf_array_of(device, KERF_I64, drive->offsets, count, &drive->device_offsets, error));
    KERF_TRY(kerf_array_of(device, real, drive->weights, count, &drive->device_weights, error));
  }
  KERF_TRY(maxwell_wave_create(solver, error));
  solver->stages = solver->run.step_evaluations;
  KERF_TRY(kerf_array_create(device, real, first_amplitude(solver, levels, 0), &solver->amplitudes,
                             error));
  KERF_TRY(kerf_array_mirror(&solver->context.pool, solver->amplitudes, &solver->amplitude_mirror,
                             error));
  return solver->spec->leapfrog ? record_leapfrog(solver, error)
                                : record_runge_kutta(solver, error);
}

/* The cubic through the waveform at a step's Gauss points, in powers of the step's fraction. Its
 * mean is so exact that a pulse with no DC leaves no charge. */
static kerf_status fit_cubic(const maxwell_solver *solver, const maxwell_source *source, int level,
                             int64_t step, double cubic[4], kerf_error *error) {
  static const double points[4] = {0.069431844202973712, 0.33000947820757187, 0.66999052179242813,
                                   0.93056815579702629};
  for (int i = 0; i < 4; i++)
    KERF_TRY(maxwell_source_waveform(solver->spec, source,
                                     ((double)step + points[i]) * ldexp(solver->run.step, -level),
                                     &cubic[i], error));
  for (int gap = 1; gap < 4; gap++) /* divided differences */
    for (int i = 3; i >= gap; i--)
      cubic[i] = (cubic[i] - cubic[i - 1]) / (points[i] - points[i - gap]);
  for (int k = 2; k >= 0; k--) /* from Newton's form to powers */
    for (int i = k; i < 3; i++)
      cubic[i] -= points[k] * cubic[i + 1];
  return KERF_OK;
}

/* For fourth order the waveform goes through the field's own recurrence, with d/dt for L. What the
 * last stage gets is its mean over the step, which is also what leapfrog takes. */
kerf_status maxwell_stage_waveforms(const maxwell_solver *solver, const maxwell_source *source,
                                    int level, int64_t step, double values[MAXWELL_STAGE_LIMIT],
                                    kerf_error *error) {
  double cubic[4];
  KERF_TRY(fit_cubic(solver, source, level, step, cubic, error));
  double stage[4] = {cubic[0], cubic[1], cubic[2], cubic[3]};
  for (int s = 0; s < MAXWELL_STAGE_LIMIT; s++) {
    values[s] = stage[0];
    for (int i = 0; i < 3; i++)
      stage[i] = cubic[i] + maxwell_stage_fraction(s) * (i + 1) * stage[i + 1];
  }
  return KERF_OK;
}

static kerf_status set_amplitudes(maxwell_solver *solver, int level, int64_t step, double *input,
                                  kerf_error *error) {
  const int sources = solver->spec->source_count, stages = solver->stages;
  for (int i = 0; i < sources; i++) {
    double values[MAXWELL_STAGE_LIMIT], largest = 0;
    const double norm = solver->drives[level * sources + i].norm;
    if (norm == 0)
      continue;
    KERF_TRY(
        maxwell_stage_waveforms(solver, &solver->spec->sources[i], level, step, values, error));
    for (int s = 0; s < stages; s++) {
      const int index = MAXWELL_STAGE_LIMIT - stages + s;
      const double amplitude =
          ldexp(solver->step, -level) * (maxwell_stage_fraction(index) * values[index]);
      kerf_array_set(&solver->amplitude_mirror,
                     first_amplitude(solver, level, step) + (i * stages + s), amplitude);
      largest = fmax(largest, fabs(amplitude));
    }
    *input += largest * norm;
  }
  return KERF_OK;
}

kerf_status maxwell_scheme_advance(maxwell_solver *solver, int64_t first, int64_t last,
                                   double *input, kerf_error *error) {
  const kerf_context *context = &solver->context;
  for (int level = 0; level <= maxwell_finest(&solver->space); level++)
    for (int64_t step = first << level; step < last << level; step++)
      KERF_TRY(set_amplitudes(solver, level, step, input, error));
  KERF_TRY(maxwell_wave_advance(solver, first, last, input, error));
  KERF_TRY(kerf_array_upload(context->device, solver->amplitudes, solver->amplitude_mirror, error));
  KERF_TRY(maxwell_transforms_advance(solver, first, last, error));
  for (int64_t step = first; step < last; step++)
    KERF_TRY(kerf_graph_run(context, &solver->steps[step % MAXWELL_BATCH], error));
  return KERF_OK;
}
