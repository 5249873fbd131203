/* The time step, from the operator's spectral radius by power iteration. docs/method.md says why
 * that radius gives the limit of each scheme. The rate of a cell of level l counts 2^-l times. */
#include "apps/maxwell/solver.h"
#include "apps/maxwell/stiffness.h"

#include <kerf/system.h>
#include <math.h>

/* Applications of the operator. The five norms bring the cost to 40 evaluations. */
enum { ROUGH_ITERATIONS = 6, MIDWAY = 19, ITERATIONS = 35, NORMS = 5 };

/* The estimate keeps so many bits, so that the order of a sum does not show in the step. */
enum { RADIUS_BITS = 8 };

/* The automatic step over the estimated limit. The estimate is up to a few percent too long. */
static const double SAFETY = 0.88;

/* From a rate per mesh unit to a scaled one, for the step of level 0. */
static double per_step(const maxwell_space *space, kerf_index cell, double rate) {
  return ldexp(rate * space->length, -maxwell_level_of(&space->problem.levels, cell));
}

/* The fastest mode lives on the stiffest cells. With equal energy everywhere it would be one part
 * in millions of the start, and the iteration would end before it stood out. */
static void write_start(const maxwell_solver *solver, const kerf_array *mirror, kerf_index cell,
                        double share) {
  const maxwell_space *space = &solver->space;
  const maxwell_update *row = space->kinds.rows[space->kinds.of_cell[cell]];
  const maxwell_geometry geometry =
      maxwell_geometry_amid(space->problem.mesh, cell, KERF_WHOLE_CELL, space->length);
  const double volume = geometry.determinant;
  const double weight = fmax(1e-6, pow(share, 8));
  const double scales[2] = {weight / sqrt(volume * row[MAXWELL_E].capacity),
                            weight / sqrt(volume * row[MAXWELL_H].capacity)};
  double values[KERF_NODE_LIMIT][6];
  maxwell_space_noise(space, 0, cell, values);
  for (int node = 0; node < maxwell_element_of(&space->problem, cell)->node_count; node++) {
    for (int c = 0; c < 6; c++)
      values[node][c] *= scales[c / 3];
    maxwell_to_covariant(&geometry, values[node]);
  }
  maxwell_space_write(space, mirror, cell, values);
}

static kerf_status upload_start(maxwell_solver *solver, kerf_pool *scratch, double *stiffest,
                                kerf_error *error) {
  const kerf_index count = solver->model->mesh->cell_count;
  const maxwell_space *space = &solver->space;
  double *stiffnesses = NULL, most = 0;
  kerf_array mirror;
  KERF_TAKE(scratch, stiffnesses, count, error);
  KERF_TRY(kerf_array_mirror(scratch, solver->vectors[0], &mirror, error));
#pragma omp parallel for schedule(static) reduction(max : most)
  for (kerf_index i = 0; i < count; i++) {
    stiffnesses[i] = per_step(space, i, maxwell_stiffness(&space->problem, i));
    most = fmax(most, stiffnesses[i]);
  }
  *stiffest = kerf_comm_max(most);
#pragma omp parallel for schedule(static)
  for (kerf_index i = 0; i < count; i++)
    write_start(solver, &mirror, i, stiffnesses[i] / *stiffest);
  return kerf_array_upload(solver->context.device, solver->vectors[0], mirror, error);
}

/* Leapfrog is limited by the symmetric operator that has the curl of E with the other sign. Its
 * conduction is implicit and sets no limit. A decay of 1 drops the base. */
static void symmetrise(maxwell_update row[2], double step) {
  (void)step;
  row[MAXWELL_E].decay = row[MAXWELL_H].decay = 1;
  row[MAXWELL_H].scale = -row[MAXWELL_H].scale;
  for (int face = 0; face < KERF_FACE_LIMIT; face++)
    row[MAXWELL_H].penalties[face] = -row[MAXWELL_H].penalties[face];
}

/* Iterate k lies in vectors[k % 2]. */
typedef struct {
  maxwell_solver *solver;
  kerf_graph applications[2], norms[2];
  kerf_array step, step_mirror;
  int done;
} iteration;

static kerf_status record(iteration *power, kerf_error *error) {
  maxwell_solver *solver = power->solver;
  const maxwell_space *space = &solver->space;
  maxwell_table table = solver->table;
  if (solver->spec->leapfrog)
    KERF_TRY(maxwell_space_table(space, symmetrise, 0, &table, error));
  KERF_TRY(kerf_array_create(solver->context.device, space->real, maxwell_finest(space) + 1,
                             &power->step, error));
  KERF_TRY(kerf_array_mirror(&solver->context.pool, power->step, &power->step_mirror, error));
  for (int k = 0; k < 2; k++) {
    const kerf_array u = solver->vectors[k];
    const kerf_array base = solver->spec->leapfrog ? u : solver->vectors[2]; /* still zero */
    maxwell_round round = {0};
    for (int level = 0; level <= maxwell_finest(space); level++)
      round.stages[level] = (maxwell_stage){
          u, base, solver->vectors[1 - k], kerf_array_part(power->step, level, 1), .table = &table};
    KERF_TRY(space->parts == 1
                 ? maxwell_space_record_round(space, &power->applications[k], &round, MAXWELL_BOTH,
                                              error)
                 : maxwell_space_record_all(space, &power->applications[k], round.stages, error));
    KERF_TRY(maxwell_record_energy(solver, &power->norms[k], u, u, error));
  }
  return KERF_OK;
}

static kerf_status iterate(iteration *power, int until, double *energy, kerf_error *error) {
  maxwell_solver *solver = power->solver;
  const double start = kerf_clock_seconds();
  const int count = until - power->done;
  double energies[2];
  for (; power->done < until; power->done++)
    KERF_TRY(kerf_graph_run(&solver->context, &power->applications[power->done % 2], error));
  KERF_TRY(kerf_device_wait(solver->context.device, error));
  if (count > ROUGH_ITERATIONS)
    solver->evaluation_seconds = (kerf_clock_seconds() - start) / count;
  KERF_TRY(maxwell_read_energy(solver, &power->norms[until % 2], energies, error));
  *energy = energies[0] + energies[1];
  return KERF_OK;
}

/* Iterates with the operator over *radius, so that nothing overflows, and improves *radius by the
 * growth of the last two iterations. A thin layer of cells has complex eigenvalues, under which
 * that swings by a quarter, so the mean growth since the iteration `since` counts if it is more. */
static kerf_status improve(iteration *power, int since, int until, double *radius,
                           kerf_error *error) {
  double early = 0, before = 0, after = 0;
  for (int level = 0; level < power->step.count; level++)
    kerf_array_set(&power->step_mirror, level, ldexp(1 / *radius, -level));
  KERF_TRY(
      kerf_array_upload(power->solver->context.device, power->step, power->step_mirror, error));
  KERF_TRY(iterate(power, since, &early, error));
  before = early;
  if (since < until - 2)
    KERF_TRY(iterate(power, until - 2, &before, error));
  KERF_TRY(iterate(power, until, &after, error));
  *radius *= fmax(pow(after / before, 0.25), pow(after / early, 0.5 / (until - since)));
  if (!(isfinite(*radius) && *radius > 0))
    return KERF_FAIL(error, "cannot estimate the stable time step: the iteration broke down; "
                            "look for extreme materials or cells, or use precision = \"f64\"");
  return KERF_OK;
}

static kerf_status estimate_radius(maxwell_solver *solver, double *radius, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = upload_start(solver, &scratch, radius, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  iteration power = {.solver = solver};
  KERF_TRY(record(&power, error));
  KERF_TRY(improve(&power, ROUGH_ITERATIONS - 2, ROUGH_ITERATIONS, radius, error));
  solver->run.estimate_evaluations = ITERATIONS + NORMS;
  return improve(&power, MIDWAY, ITERATIONS, radius, error);
}

/* Where the scheme's region of stability ends, on the axis of the largest eigenvalues. */
static double reach_of(const maxwell_case *spec) {
  return spec->leapfrog ? 2 : spec->centered ? sqrt(8) : 2.785;
}

static kerf_status plan_steps(maxwell_solver *solver, kerf_error *error) {
  const maxwell_case *spec = solver->spec;
  maxwell_run *run = &solver->run;
  const double automatic = SAFETY * run->step_limit;
  if (spec->time.check_step && spec->time.step > run->step_limit)
    return KERF_REFUSE(error,
                       "%s: time.step: %g s is unstable, as the limit for this mesh and order is "
                       "about %.3g s; use %.3g s or less, or leave it out for the automatic step",
                       case_path(spec->file), spec->time.step, run->step_limit, automatic);
  if (!run->resumed)
    run->step = spec->time.step > 0 ? spec->time.step : automatic;
  const double steps = spec->time.steps ? (double)spec->time.steps
                                        : fmax(1, ceil(spec->time.stop / run->step * (1 - 1e-12)));
  if (steps > 1e12)
    return KERF_REFUSE(error,
                       "%s: time: the run would take %.3g steps of %.3g s; check time.stop and "
                       "mesh.unit",
                       case_path(spec->file), steps, run->step);
  run->planned_steps = (int64_t)steps;
  if (run->planned_steps < run->steps)
    return KERF_REFUSE(error,
                       "%s: time: the run would end at step %.0f, and its checkpoint is at step "
                       "%lld (%.6g s); end later, or start afresh with --overwrite",
                       case_path(spec->file), steps, (long long)run->steps,
                       (double)run->steps * run->step);
  if (spec->time.stop > 0 && spec->time.step == 0 && !run->resumed)
    run->step = spec->time.stop / steps;
  solver->step = run->step / solver->seconds;
  return KERF_OK;
}

/* A few cells with a stiff pole might not stand out in the iteration. */
static double fastest_memory(const maxwell_space *space) {
  double fastest = 0;
  for (kerf_index cell = 0; cell < space->problem.mesh->cell_count; cell++)
    fastest = fmax(fastest, per_step(space, cell, maxwell_pole_rate(&space->problem, cell)));
  return kerf_comm_max(fastest);
}

kerf_status maxwell_choose_step(maxwell_solver *solver, kerf_error *error) {
  double radius = 0;
  if (solver->run.resumed)
    return plan_steps(solver, error);
  KERF_TRY(estimate_radius(solver, &radius, error));
  radius = fmax(radius, fastest_memory(&solver->space));
  const double grain = exp2(logb(radius) - RADIUS_BITS);
  radius = ceil(radius / grain) * grain;
  radius /= maxwell_finest(&solver->space) ? MAXWELL_LOCAL_REACH : 1;
  solver->run.step_limit = reach_of(solver->spec) / radius * solver->seconds;
  return plan_steps(solver, error);
}
