/* The stepping loop. The ranks queue a burst of steps, take in its samples, and then agree on
 * whether to checkpoint or stop. What is written depends on the step alone, never on the bursts.
 * Each port that is excited has a solver of its own, which starts from rest at step 0. */
#include "apps/maxwell/advice.h"
#include "apps/maxwell/solver.h"
#include "apps/maxwell/stiffness.h"
#include "apps/maxwell/transforms.h"

#include <kerf/plot.h>
#include <kerf/progress.h>
#include <kerf/system.h>
#include <math.h>
#include <signal.h>

/* Warn when a few cells shorten the step by more than this. */
static const double COST_LIMIT = 10;

/* A burst lasts about so many seconds at most, so that a signal is soon answered. */
static const double BURST_SECONDS = 0.5;

_Static_assert((int)MAXWELL_BATCH == (int)MAXWELL_ENERGY_GAP, "a batch ends with its energy");

typedef struct {
  maxwell_solver solver;
  const problem_job *job;
  maxwell_results *results;
  double origin, saved; /* on the clock: where run.seconds counts from, and the last checkpoint */
  int64_t burst;        /* steps */
  int signal;           /* that any rank has had */
  bool stopped;         /* by that signal, and by no fault */
  bool overdue;         /* a checkpoint, by the clock */
  bool resumed;         /* in this excitation or an earlier one */
  kerf_text timeline;
} loop;

/* The port that is excited after this one, or -1. */
static int next_port(const maxwell_case *spec) {
  return maxwell_next_excited(spec, maxwell_case_excited(spec));
}

/* Names the excitation, in a case that has several. */
static kerf_quantity excitation_of(const maxwell_case *spec) {
  kerf_quantity phrase = {""};
  if (maxwell_next_excited(spec, maxwell_next_excited(spec, -1)) >= 0)
    snprintf(phrase.text, sizeof phrase.text, " with port %d excited",
             maxwell_case_excited(spec) + 1);
  return phrase;
}

static bool suspends(const loop *self) {
  return record_suspends(self->signal);
}

static void confer(loop *self, double step_seconds) {
  const double every = self->solver.spec->checkpoint.every_wall_seconds;
  double news[] = {record_caught_signal(), every > 0 && kerf_clock_seconds() >= self->saved + every,
                   step_seconds};
  kerf_comm_maxima(news, KERF_COUNT(news));
  self->signal = (int)news[0];
  self->overdue = news[1] > 0;
  self->burst = (int64_t)fmax(1, fmin(MAXWELL_BATCH, BURST_SECONDS / news[2]));
  self->solver.run.seconds = kerf_clock_seconds() - self->origin;
}

static bool needs_checkpoint(const loop *self) {
  const maxwell_run *run = &self->solver.run;
  const case_checkpoint *every = &self->solver.spec->checkpoint;
  if (run->steps == run->first_step)
    return suspends(self) && !run->resumed;
  if (run->steps == run->planned_steps) /* so that the run can be taken further */
    return every->every_steps || every->every_wall_seconds > 0 || self->resumed;
  return suspends(self) || self->overdue ||
         (every->every_steps && run->steps % every->every_steps == 0);
}

/* The checkpoint comes before this step's energy and frames. A resumed run makes those itself, and
 * so leaves out the ones that only the end of a shorter run called for. */
static kerf_status observe(loop *self, kerf_error *error) {
  maxwell_solver *solver = &self->solver;
  const int64_t step = solver->run.steps;
  const bool due = step % MAXWELL_BATCH == 0 || step == solver->run.planned_steps;
  double joules[2] = {0};
  maxwell_snapshot snapshot;
  if (due) {
    KERF_TRY(maxwell_watch_energy(solver, joules, error));
    if (maxwell_results_decayed(self->results, step, joules[0] + joules[1]))
      solver->run.planned_steps = step;
  }
  const bool shows = maxwell_results_next_snapshot(self->results, step) == step;
  const bool reports = due || shows, saves = needs_checkpoint(self);
  if (!due && (shows || saves || self->signal || step == solver->run.first_step))
    KERF_TRY(maxwell_watch_energy(solver, joules, error));
  if (step > solver->run.first_step) /* the end's files are no part of the loop's time */
    solver->run.seconds = kerf_clock_seconds() - self->origin;
  if (saves) {
    KERF_TRY(maxwell_state_save(solver, self->job->folder, error));
    self->saved = kerf_clock_seconds();
  }
  if (reports || self->signal)
    KERF_TRY(maxwell_results_energy(self->results, step, joules[0], joules[1], error));
  KERF_TRY(maxwell_watch_dissipation(solver, self->results, joules, error));
  if (!shows)
    return KERF_OK;
  KERF_TRY(maxwell_take_snapshot(solver, step, &snapshot, error));
  return maxwell_results_snapshot(self->results, step, &snapshot, error);
}

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t next_multiple(int64_t step, int64_t of) {
  return of > 0 ? (step / of + 1) * of : INT64_MAX;
}

/* The timeline is of the last steps, when all is warm. */
static int64_t first_traced_step(const loop *self) {
  return self->solver.run.planned_steps - self->solver.spec->parallel.timeline_steps;
}

static kerf_status run_burst(loop *self, kerf_error *error) {
  maxwell_solver *solver = &self->solver;
  const int64_t first = solver->run.steps;
  int64_t last = least(first + self->burst, next_multiple(first, MAXWELL_BATCH));
  last = least(last, next_multiple(first, solver->spec->checkpoint.every_steps));
  last = least(last, maxwell_results_next_snapshot(self->results, first + 1));
  const bool traced = first >= first_traced_step(self);
  last = least(last, traced ? solver->run.planned_steps : first_traced_step(self));
  if (traced && solver->context.epoch == 0) {
    kerf_comm_barrier();
    solver->context.epoch = kerf_clock_seconds();
  }
  const double start = kerf_clock_seconds();
  solver->context.timeline = traced ? &self->timeline : NULL;
  const kerf_status status = maxwell_scheme_advance(solver, first, last, &solver->bound, error);
  solver->context.timeline = NULL;
  KERF_TRY(status);
  solver->run.steps = last;
  KERF_TRY(maxwell_probes_drain(solver, first + 1, last, self->results, error));
  confer(self, (kerf_clock_seconds() - start) / (double)(last - first));
  return observe(self, error);
}

static kerf_status report_stop(loop *self, kerf_error *error) {
  const maxwell_run *run = &self->solver.run;
  self->stopped = true;
  kerf_error_set(error, "stopped by a signal after %lld of %lld steps%s", (long long)run->steps,
                 (long long)run->planned_steps, excitation_of(self->solver.spec).text);
  if (!suspends(self))
    return KERF_FAILURE;
  kerf_error_set(error, "%s; resume from the checkpoint in %s with --restart", error->message,
                 self->job->folder);
  return KERF_SUSPENDED;
}

static kerf_status run_steps(loop *self, kerf_error *error) {
  maxwell_solver *solver = &self->solver;
  maxwell_run *run = &solver->run;
  const double earlier = run->seconds;
  if (!run->resumed)
    KERF_TRY(maxwell_probes_start(solver, self->results, error));
  self->origin = (self->saved = kerf_clock_seconds()) - earlier;
  confer(self, INFINITY);
  KERF_TRY(observe(self, error));

  kerf_progress progress = kerf_progress_start(
      "step", run->planned_steps, 1e-9 * (double)run->dofs * maxwell_step_work(run), "GDoF/s");
  progress.first = run->steps;
  kerf_comm_barrier();
  self->origin = kerf_clock_seconds() - earlier;
  kerf_status status = KERF_OK;
  while (status == KERF_OK && run->steps < run->planned_steps && !self->signal) {
    status = run_burst(self, error);
    if (kerf_rank() == 0)
      kerf_progress_update(&progress, run->steps);
  }
  kerf_progress_clear(&progress);
  KERF_TRY(status);

  KERF_TRY(maxwell_transforms_finish(solver, self->results, error));
  run->host_bytes = record_peak_host_bytes();
  if (run->steps == run->planned_steps && next_port(solver->spec) >= 0)
    return KERF_OK; /* the timeline is of the last excitation */
  if (solver->spec->parallel.timeline_steps && solver->context.epoch == 0 && !self->signal)
    kerf_text_print(&solver->model->warnings,
                    "the timeline is empty, since the run ended before the steps that it traces, "
                    "which are the last before time.stop; remove time.decay\n");
  if (solver->spec->parallel.timeline_steps)
    KERF_TRY(record_write_timeline(maxwell_results_record(self->results), &self->timeline, error));
  return run->steps < run->planned_steps ? report_stop(self, error) : KERF_OK;
}

static kerf_status advise(maxwell_solver *solver, kerf_error *error) {
  const maxwell_case *spec = solver->spec;
  kerf_text line = {0};
  double ratio = 0;
  if (spec->time.steps > 0 && spec->time.step == 0)
    maxwell_advise_duration(solver->model, (double)spec->time.steps * solver->run.step);
  const kerf_status status =
      maxwell_describe_worst_cells(&solver->space.problem, 1, &line, &ratio, error);
  if (status == KERF_OK && ratio > COST_LIMIT * solver->run.levels->gain)
    kerf_text_print(&solver->model->warnings, "the run is slow because %s",
                    kerf_text_string(&line));
  kerf_text_release(&line);
  maxwell_advise_walls(solver);
  return status;
}

/* The first fault is the one to report. */
static void save_results(void *context, const char *cause) {
  const loop *self = context;
  kerf_error later;
  maxwell_results_finish(self->results, self->stopped ? "interrupted" : "failed", cause,
                         self->job->digest, &later);
}

/* A checkpoint has the field of one excitation alone, so to take an earlier one further they all
 * begin again. */
static kerf_status create_solver(loop *self, maxwell_model *model, bool resumes,
                                 kerf_error *error) {
  maxwell_solver *solver = &self->solver;
  const char *folder = self->job->folder;
  int port = -1;
  KERF_TRY(maxwell_solver_create(model, resumes ? folder : NULL, solver, error));
  if (resumes && model->spec->port_count && kerf_rank() == 0)
    KERF_TRY(maxwell_results_fall_short(folder, model->spec, &solver->run, &port, error));
  kerf_comm_share(&port, sizeof port);
  if (port < 0)
    return KERF_OK;
  kerf_text_print(&model->warnings,
                  "the run starts afresh: the excitation of port %d ended sooner than time now "
                  "asks, and the checkpoint no longer has its field\n",
                  port + 1);
  maxwell_solver_release(solver);
  maxwell_case_excite(model->spec, maxwell_next_excited(model->spec, -1));
  return maxwell_solver_create(model, NULL, solver, error);
}

static kerf_status excite_next(loop *self, kerf_error *error) {
  maxwell_solver *solver = &self->solver;
  maxwell_model *model = solver->model;
  FILE *journal = solver->run.journal;
  KERF_TRY(maxwell_results_retire(self->results, error));
  kerf_text_release(&self->timeline);
  solver->run.journal = NULL;
  maxwell_solver_release(solver);
  maxwell_case_excite(model->spec, next_port(model->spec));
  if (kerf_rank() == 0)
    fprintf(stderr, "kerf: exciting port %d\n", maxwell_case_excited(model->spec) + 1);
  const kerf_status status = maxwell_solver_create(model, NULL, solver, error);
  solver->run.journal = journal;
  KERF_TRY(status);
  return maxwell_results_advance(&self->results, &solver->run, error);
}

static void announce(const maxwell_solver *solver) {
  kerf_text ports = {0};
  maxwell_ports_print(solver->model->ports, solver->spec->port_count, &ports);
  fputs(kerf_text_string(&ports), stderr);
  kerf_text_release(&ports);
  if (solver->run.resumed)
    fprintf(stderr, "kerf: resuming from step %lld of %lld%s\n", (long long)solver->run.steps,
            (long long)solver->run.planned_steps, excitation_of(solver->spec).text);
}

static kerf_status solve(loop *self, maxwell_model *model, kerf_error *error) {
  const problem_job *job = self->job;
  maxwell_solver *solver = &self->solver;
  bool resumes = false;
  if (kerf_rank() == 0)
    KERF_TRY(maxwell_results_check(job->folder, model->spec, job->start, &resumes, error));
  kerf_comm_share(&resumes, sizeof resumes);
  KERF_TRY(create_solver(self, model, resumes, error));
  self->resumed = solver->run.resumed;
  KERF_TRY(advise(solver, error));
  kerf_comm_barrier(); /* every rank has passed every check */
  record_catch_signal(SIGINT);
  record_catch_signal(SIGUSR2);
  KERF_TRY(maxwell_results_open(job->folder, model, &solver->elements, &solver->run, &self->results,
                                error));
  kerf_comm_on_failure(save_results, self);
  job->ready(job->context);
  if (kerf_rank() == 0)
    announce(solver);
  if (model->spec->parallel.graphviz)
    KERF_TRY(record_write_graph(maxwell_results_record(self->results), &solver->steps[0], error));
  KERF_TRY(run_steps(self, error));
  while (next_port(model->spec) >= 0) {
    KERF_TRY(excite_next(self, error));
    KERF_TRY(run_steps(self, error));
  }
  return KERF_OK;
}

kerf_status maxwell_solve(maxwell_model *model, const problem_job *job, kerf_error *error) {
  loop self = {.job = job};
  kerf_status status = kerf_comm_conclude(solve(&self, model, error), error);
  kerf_comm_on_failure(NULL, NULL);
  if (self.results && status == KERF_OK)
    status = maxwell_results_finish(self.results, "done", NULL, job->digest, error);
  else if (self.results)
    save_results(&self, error->message);
  maxwell_results_close(self.results);
  maxwell_solver_release(&self.solver);
  kerf_text_release(&self.timeline);
  return status;
}
