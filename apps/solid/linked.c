/* What makes a solver binary a solid's: a run from its set-up to its last file. */
#include "apps/solid/cloud.h"

#include "apps/problem/run.h"

#include <kerf/checkpoint.h>
#include <kerf/progress.h>
#include <kerf/system.h>
#include <signal.h>

typedef struct {
  solid_run run;
  problem_ending ending;
  double saved;     /* on the clock */
  int signal;       /* that any rank has had */
  bool overdue;     /* a checkpoint, by the clock */
  bool stranded;    /* a step converged, but material points could not take it */
  kerf_error cause; /* why the steps cannot go on, or empty */
} loop;

static kerf_status set_up(solid_run *run, solid_model *model, kerf_error *error) {
  run->spec = model->spec;
  run->model = model;
  KERF_TRY(problem_run_open(&model->spec->parallel, &run->context, &run->machine, error));
  KERF_TRY(solid_has_points(run->spec) ? solid_cloud_create(run, error)
                                       : solid_set_up(&run->context, model, &run->solver, error));
  KERF_TRY(solid_samples_create(run, error));
  KERF_TRY(solid_try_loads(&run->solver, error));
  run->machine.device_bytes = problem_run_held(run->solver.context);
  return KERF_OK;
}

static void release(void *context) {
  solid_run *run = context;
  if (run->journal)
    fclose(run->journal);
  solid_cloud_release(run->cloud);
}

static kerf_status check(problem_model *model, kerf_text *digest, kerf_error *error) {
  solid_run run = {0};
  const kerf_status status = set_up(&run, model->own, error);
  if (status == KERF_OK)
    solid_describe_set_up(&run, digest);
  problem_ending ending = {&run.record, &run.context, &run, .release = release};
  return problem_run_end(&ending, status, error);
}

static void confer(loop *self) {
  const double every = self->run.spec->checkpoint.every_wall_seconds;
  double news[] = {record_caught_signal(),
                   every > 0 && kerf_clock_seconds() >= self->saved + every};
  kerf_comm_maxima(news, KERF_COUNT(news));
  self->signal = (int)news[0];
  self->overdue = news[1] > 0;
}

static kerf_status save(loop *self, kerf_error *error) {
  if (self->run.solver.progress.fraction > 0)
    KERF_TRY(solid_journal_row(&self->run, error));
  KERF_TRY(solid_state_move(&self->run, false, error));
  self->saved = kerf_clock_seconds();
  return KERF_OK;
}

static kerf_status take_stride(loop *self, kerf_error *error) {
  solid_run *run = &self->run;
  solid_progress *at = &run->solver.progress;
  const int64_t every = run->spec->checkpoint.every_steps;
  const double start = kerf_clock_seconds();
  solid_step step;
  bool moved = false;
  const solid_progress before = *at;
  KERF_TRY(solid_advance(&run->solver, &step, &moved, &self->cause, error));
  if (moved && run->cloud)
    KERF_TRY(solid_cloud_move(run, &self->cause, error));
  if (moved && *self->cause.message) { /* the points are where they were */
    moved = false;
    self->stranded = true;
    at->done = before.done;
    at->fraction = before.fraction;
    at->stride = before.stride;
    at->force = before.force;
  }
  at->seconds += kerf_comm_max(kerf_clock_seconds() - start);
  KERF_TRY(solid_report_iterates(run, step, error));
  if (moved)
    KERF_TRY(solid_measure(run, error));
  if (moved && run->cloud)
    KERF_TRY(solid_cloud_reset(run, error));
  const bool whole = moved && at->fraction == 0;
  if (whole) {
    KERF_TRY(solid_report_row(run, error));
    KERF_TRY(solid_fields_write(run, false, error));
  }
  confer(self);
  const bool due = self->overdue || (whole && every > 0 && (int64_t)at->done % every == 0);
  return due && at->done < (double)run->spec->analysis.steps ? save(self, error) : KERF_OK;
}

static kerf_status report_stop(loop *self, kerf_error *error) {
  const solid_run *run = &self->run;
  const solid_progress *at = &run->solver.progress;
  kerf_error reached;
  kerf_error_set(&reached,
                 run->spec->analysis.type == SOLID_STATIC ? "%.6g of the load" : "t = %.6g s",
                 solid_time(&run->solver));
  if (self->stranded)
    return KERF_FAIL(error, "%s: beyond %s, %s. The last converged state is in %s",
                     case_path(run->spec->file), reached.message, self->cause.message,
                     run->record.folder);
  if (*self->cause.message)
    return KERF_FAIL(error,
                     "%s: no balance was found beyond %s, even with %.3g of a step: %s. The last "
                     "converged state is in %s",
                     case_path(run->spec->file), reached.message, at->stride, self->cause.message,
                     run->record.folder);
  self->run.interrupted = true;
  kerf_error_set(error,
                 "stopped by a signal at %s; resume from the checkpoint in %s with --restart",
                 reached.message, run->record.folder);
  return record_suspends(self->signal) ? KERF_SUSPENDED : KERF_FAILURE;
}

/* The checkpoint comes before what only the end calls for, which a resumed run then leaves out. */
static kerf_status finish(loop *self, kerf_error *error) {
  solid_run *run = &self->run;
  const case_checkpoint *every = &run->spec->checkpoint;
  const bool stopped = run->solver.progress.done < (double)run->spec->analysis.steps;
  if (stopped || every->every_steps || every->every_wall_seconds > 0 || run->resumed)
    KERF_TRY(save(self, error));
  if (run->solver.progress.fraction > 0)
    KERF_TRY(solid_report_row(run, error));
  KERF_TRY(solid_fields_write(run, true, error));
  run->machine.host_bytes = record_peak_host_bytes();
  if (stopped)
    return report_stop(self, error);
  if (!run->spec->parallel.timeline_steps)
    return KERF_OK;
  KERF_TRY(solid_linear_prepare(&run->solver, true, error));
  return problem_run_time(&run->record, run->solver.context, solid_linear_iteration(&run->solver),
                          run->spec->parallel.timeline_steps, error);
}

static kerf_status run_steps(loop *self, kerf_error *error) {
  solid_run *run = &self->run;
  const solid_progress *at = &run->solver.progress;
  kerf_progress progress = kerf_progress_start("step", run->spec->analysis.steps, 1, "steps/s");
  kerf_status status = KERF_OK;
  progress.first = (int64_t)at->done;
  self->saved = kerf_clock_seconds();
  confer(self);
  while (status == KERF_OK && at->done < (double)run->spec->analysis.steps && !self->signal &&
         !*self->cause.message) {
    status = take_stride(self, error);
    if (kerf_rank() == 0)
      kerf_progress_update(&progress, (int64_t)at->done);
  }
  kerf_progress_clear(&progress);
  return status == KERF_OK ? finish(self, error) : status;
}

static kerf_status resume(solid_run *run, kerf_error *error) {
  solid_progress *at = &run->solver.progress;
  const double steps = (double)run->spec->analysis.steps;
  if (kerf_rank() == 0)
    KERF_TRY(kerf_journal_open(run->record.folder, &run->journal, error));
  KERF_TRY(solid_state_move(run, true, error));
  if (at->done + at->fraction > steps)
    return CASE_REFUSE(case_root(run->spec->file), "analysis", error,
                       "has %.0f steps, but the checkpoint in %s is after %.6g; ask for more, or "
                       "start afresh with --overwrite",
                       steps, run->record.folder, at->done + at->fraction);
  KERF_TRY(run->cloud ? solid_cloud_reset(run, error) : solid_resume(&run->solver, error));
  return solid_samples_fetch(run, error);
}

static kerf_status run_to_end(loop *self, solid_model *model, kerf_error *error) {
  const problem_job *job = self->ending.job;
  solid_run *run = &self->run;
  run->record =
      (run_record){.file = model->spec->file, .warnings = &model->warnings, .folder = job->folder};
  if (kerf_rank() == 0)
    KERF_TRY(record_check_resumable(job->folder, solid_is_result, model->spec, job->start,
                                    &run->resumed, error));
  kerf_comm_share(&run->resumed, sizeof run->resumed);
  KERF_TRY(set_up(run, model, error));
  KERF_TRY(run->resumed ? resume(run, error) : solid_start(&run->solver, error));
  if (!run->resumed)
    KERF_TRY(solid_measure(run, error));
  kerf_comm_barrier(); /* every rank has passed every check */
  record_catch_signal(SIGINT);
  record_catch_signal(SIGUSR2);
  if (kerf_rank() == 0)
    KERF_TRY(solid_folder_open(run, error));
  for (solid_recorder *own = run->recorders; own < run->recorders + run->spec->monitor_count;
       own++) {
    kerf_comm_share(&own->frame_count, sizeof own->frame_count);
    kerf_comm_share(&own->shown, sizeof own->shown);
  }
  problem_run_start(&self->ending);
  if (run->resumed && kerf_rank() == 0)
    fprintf(stderr, "kerf: resuming from step %.0f of %lld\n", run->solver.progress.done,
            (long long)run->spec->analysis.steps);
  if (run->spec->parallel.graphviz)
    KERF_TRY(record_write_graph(&run->record, solid_linear_iteration(&run->solver), error));
  if (!run->resumed) {
    KERF_TRY(solid_report_row(run, error));
    KERF_TRY(solid_fields_write(run, false, error));
  }
  return run_steps(self, error);
}

static kerf_status solve(problem_model *model, const problem_job *job, kerf_error *error) {
  loop self = {0};
  self.ending = (problem_ending){&self.run.record, &self.run.context, &self.run,
                                 release,          solid_pages_write, job};
  return problem_run_end(&self.ending, run_to_end(&self, model->own, error), error);
}

const problem_solver problem_linked = {&solid_kind, record_catch_suspension, check, solve};
