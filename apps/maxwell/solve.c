/* The stepping loop, with its watchdog. */
#include "apps/maxwell/solver.h"

#include <kerf/progress.h>
#include <kerf/system.h>
#include <math.h>
#include <signal.h>
#include <string.h>

/* No medium is active, so the field's norm is at most an earlier norm plus what the sources have
 * put in since. A stable scheme stays within a factor of 3 of that bound. */
static const double GROWTH_LIMIT = 10;

/* Scaled fields start near 1. Below this norm, their squares underflow in single precision. */
static const double NORM_FLOOR = 1e-12;

/* Warn when a few cells shorten the step by more than this. */
static const double COST_LIMIT = 10;

static volatile sig_atomic_t stop_signal;

static void note_signal(int number) {
  stop_signal = number;
}

typedef struct {
  maxwell_solver solver;
  maxwell_results *results;
  double bound; /* on the norm of the state */
} loop;

/* The cell with the largest E or Z0 H. A value that is not finite counts as the largest. */
static kerf_index find_peak(const maxwell_solver *solver, const maxwell_snapshot *snapshot) {
  kerf_index peak = 0;
  double largest = 0;
  for (kerf_index cell = 0; cell < solver->model->mesh->cell_count && isfinite(largest); cell++) {
    double values[KERF_NODE_LIMIT][6];
    snapshot->read(snapshot->context, cell, values);
    for (int i = 0; i < 6 * solver->element->node_count && isfinite(largest); i++) {
      const double size = fabs(values[i / 6][i % 6]) * (i % 6 < 3 ? 1 : MAXWELL_IMPEDANCE);
      if (!(size <= largest)) {
        largest = size;
        peak = cell;
      }
    }
  }
  return peak;
}

static kerf_status report_growth(maxwell_solver *solver, double norm, kerf_error *error) {
  const kerf_mesh *mesh = solver->model->mesh;
  const maxwell_run *run = &solver->run;
  maxwell_snapshot snapshot;
  double centre[3];
  KERF_TRY(maxwell_take_snapshot(solver, run->steps, &snapshot, error));
  const kerf_index cell = find_peak(solver, &snapshot);
  kerf_mesh_position(mesh, cell, (const double[]){0.25, 0.25, 0.25}, centre);
  return KERF_FAIL(error,
                   "the field %s by step %lld (t = %.4g s), most in cell %lld at (%g, %g, %g); the "
                   "time step is %.4g s and its estimated limit %.4g s, so lower time.step, or "
                   "improve the mesh there",
                   isfinite(norm) ? "is growing without a source" : "is no longer finite",
                   (long long)run->steps, snapshot.time, (long long)mesh->cell_tags[cell],
                   centre[0], centre[1], centre[2], run->step, run->step_limit);
}

/* Takes in the samples from step `first` on, and the energy of the present state. */
static kerf_status observe(loop *self, int64_t first, double input, kerf_error *error) {
  maxwell_solver *solver = &self->solver;
  const int64_t step = solver->run.steps;
  double energies[2];
  KERF_TRY(maxwell_read_energy(solver, &solver->energy_graphs[step % 2], energies, error));

  /* Leapfrog's magnetic part turns negative as it diverges, and the plain sum stays constant. */
  const double norm = sqrt(2 * (fabs(energies[MAXWELL_E]) + fabs(energies[MAXWELL_H])));
  const double bound = step == 0 ? norm : self->bound + input;
  if (!(isfinite(norm) && norm <= GROWTH_LIMIT * bound))
    return report_growth(solver, norm, error);
  self->bound = fmax(NORM_FLOOR, fmin(bound, norm));

  const double joules = pow(solver->field_scale, 2) * pow(solver->metres, 3) /
                        (MAXWELL_IMPEDANCE * MAXWELL_LIGHT_SPEED);
  KERF_TRY(maxwell_probes_drain(solver, first, step, self->results, error));
  return maxwell_results_energy(self->results, step, joules * energies[MAXWELL_E],
                                joules * energies[MAXWELL_H], error);
}

static kerf_status write_snapshot(loop *self, kerf_error *error) {
  const int64_t step = self->solver.run.steps;
  maxwell_snapshot snapshot;
  if (maxwell_results_next_snapshot(self->results, step) != step)
    return KERF_OK;
  KERF_TRY(maxwell_take_snapshot(&self->solver, step, &snapshot, error));
  return maxwell_results_snapshot(self->results, step, &snapshot, error);
}

static kerf_status run_batch(loop *self, kerf_error *error) {
  maxwell_run *run = &self->solver.run;
  const int64_t first = run->steps;
  const int64_t snapshot = maxwell_results_next_snapshot(self->results, first + 1);
  int64_t last = (first / MAXWELL_BATCH + 1) * MAXWELL_BATCH;
  last = last < run->planned_steps ? last : run->planned_steps;
  last = last < snapshot ? last : snapshot;
  double input = 0;
  KERF_TRY(maxwell_scheme_advance(&self->solver, first, last, &input, error));
  run->steps = last;
  KERF_TRY(observe(self, first + 1, input, error));
  return last < run->planned_steps ? write_snapshot(self, error) : KERF_OK;
}

static kerf_status run_steps(loop *self, kerf_error *error) {
  maxwell_solver *solver = &self->solver;
  maxwell_run *run = &solver->run;
  KERF_TRY(kerf_graph_run(&solver->context, &solver->probes.gathers[0], error));
  KERF_TRY(observe(self, 0, 0, error));
  KERF_TRY(write_snapshot(self, error));

  kerf_progress progress = kerf_progress_start(
      "step", run->planned_steps, 1e-9 * (double)run->dofs * run->step_evaluations, "GDoF/s");
  const double start = kerf_clock_seconds();
  kerf_status status = KERF_OK;
  while (status == KERF_OK && run->steps < run->planned_steps && !stop_signal) {
    status = run_batch(self, error);
    kerf_progress_update(&progress, run->steps);
  }
  run->seconds = kerf_clock_seconds() - start;
  kerf_progress_clear(&progress);
  KERF_TRY(status);
  if (run->steps < run->planned_steps)
    return KERF_FAIL(error, "stopped by a signal (%s) after %lld of %lld steps",
                     strsignal(stop_signal), (long long)run->steps, (long long)run->planned_steps);
  return write_snapshot(self, error);
}

static kerf_status warn_of_costly_cells(maxwell_solver *solver, kerf_error *error) {
  kerf_text line = {0};
  double ratio = 0;
  const kerf_status status = maxwell_describe_worst_cells(solver, 1, &line, &ratio, error);
  if (status == KERF_OK && ratio > COST_LIMIT)
    kerf_text_print(&solver->model->warnings, "the run is slow because %s",
                    kerf_text_string(&line));
  kerf_text_release(&line);
  return status;
}

static void catch_signals(void) {
  const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

static kerf_status solve(loop *self, maxwell_model *model, const char *folder, kerf_text *digest,
                         kerf_error *error) {
  maxwell_solver *solver = &self->solver;
  KERF_TRY(maxwell_results_check(folder, model->spec, error));
  KERF_TRY(maxwell_solver_create(model, solver, error));
  KERF_TRY(warn_of_costly_cells(solver, error));
  catch_signals();
  KERF_TRY(
      maxwell_results_open(folder, model, solver->element, &solver->run, &self->results, error));
  const kerf_status status = run_steps(self, error);
  if (status == KERF_OK)
    return maxwell_results_finish(self->results, "done", NULL, digest, error);

  /* The first fault is the one to report. */
  kerf_error later;
  maxwell_results_finish(self->results, stop_signal ? "interrupted" : "failed", error->message,
                         digest, &later);
  return status;
}

kerf_status maxwell_solve(maxwell_model *model, const char *folder, kerf_text *digest,
                          kerf_error *error) {
  loop self = {0};
  const kerf_status status = solve(&self, model, folder, digest, error);
  maxwell_results_close(self.results);
  maxwell_solver_release(&self.solver);
  return status;
}
