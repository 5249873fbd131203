/* What makes a solver binary Helmholtz's: a run from its set-up to its last file. */
#include "apps/helmholtz/results.h"

#include "apps/problem/run.h"

#include <kerf/progress.h>
#include <stdlib.h>

static kerf_status set_up(helmholtz_run *run, const helmholtz_model *model, kerf_error *error) {
  run->spec = model->spec;
  run->model = model;
  run->replay_seconds = NAN;
  KERF_TRY(problem_run_open(&model->spec->parallel, &run->context, &run->machine, error));
  KERF_TRY(helmholtz_readings_create(run, error));
  KERF_TRY(helmholtz_set_up(&run->context, model, &run->solver, error));
  run->machine.device_bytes = problem_run_held(&run->context);
  return KERF_OK;
}

static kerf_status check(problem_model *model, kerf_text *digest, kerf_error *error) {
  helmholtz_run run = {0};
  const kerf_status status = set_up(&run, model->own, error);
  if (status == KERF_OK)
    helmholtz_describe_set_up(&run, digest);
  return problem_run_end(&(problem_ending){&run.record, .context = &run.context}, status, error);
}

static int rising(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

/* The set-up has run the graph once, so these find it instantiated and the device warm. */
static kerf_status time_replays(helmholtz_run *run, kerf_error *error) {
  const int count = run->spec->solver.replays;
  double *seconds = NULL;
  KERF_TAKE(&run->context.pool, seconds, count, error);
  for (int i = 0; i < count; i++)
    KERF_TRY(helmholtz_assemble(&run->solver, &seconds[i], error));
  qsort(seconds, count, sizeof *seconds, rising);
  run->replay_seconds = seconds[count / 2];
  return KERF_OK;
}

static kerf_status export_matrix(helmholtz_run *run, int matrix, kerf_error *error) {
  const case_phrase stem =
      helmholtz_stem(HELMHOLTZ_MATRIX, matrix, helmholtz_matrix_count(run->spec));
  const char *name = NULL, *path = NULL;
  KERF_FORMAT(&run->context.pool, name, error, "%s.mtx", stem.text);
  KERF_FORMAT(&run->context.pool, path, error, "%s/%s", run->record.folder, name);
  if (run->record.output)
    KERF_TRY(kerf_output_claim(run->record.output, name, &path, error));
  kerf_comm_barrier(); /* it is claimed before it is written */
  return kerf_assembly_export(&run->solver.assembly, path, error);
}

/* A matrix is exported before it is factorised, so that a singular one can be looked at. */
static kerf_status solve_next(helmholtz_run *run, kerf_error *error) {
  const int solve = run->solved, angles = run->spec->angle_count;
  KERF_TRY(helmholtz_prepare(&run->solver, solve, &run->costs[solve], error));
  if (run->spec->solver.exports && solve % angles == 0)
    KERF_TRY(export_matrix(run, solve / angles, error));
  KERF_TRY(helmholtz_solve(&run->solver, solve, &run->costs[solve], error));
  KERF_TRY(helmholtz_monitors_read(run, solve, error));
  run->solved++;
  return KERF_OK;
}

static kerf_status sweep(helmholtz_run *run, kerf_error *error) {
  const int count = helmholtz_solve_count(run->spec);
  kerf_progress progress = kerf_progress_start("solve", count, 1, "solves/s");
  kerf_status status = KERF_OK;
  while (status == KERF_OK && run->solved < count) {
    status = solve_next(run, error);
    if (kerf_rank() == 0 && run->solved < count)
      kerf_progress_update(&progress, run->solved);
  }
  kerf_progress_clear(&progress);
  return status;
}

static kerf_status run_to_end(problem_ending *ending, problem_model *model, kerf_error *error) {
  const helmholtz_model *own = model->own;
  const helmholtz_case *spec = own->spec;
  const problem_job *job = ending->job;
  helmholtz_run *run = ending->run;
  run->record =
      (run_record){.file = spec->file, .warnings = model->warnings, .folder = job->folder};
  if (kerf_rank() == 0)
    KERF_TRY(record_check_folder(job->folder, helmholtz_is_result, spec, job->start, error));
  kerf_comm_barrier();
  KERF_TRY(set_up(run, own, error)); /* whose last sum shows that every rank has passed */
  if (kerf_rank() == 0)
    KERF_TRY(record_open_folder(&run->record, helmholtz_is_result, run->spec, error));
  problem_run_start(ending);
  if (spec->parallel.graphviz)
    KERF_TRY(record_write_graph(&run->record, &run->solver.assembling, error));
  if (spec->solver.replays > 0)
    KERF_TRY(time_replays(run, error));
  kerf_comm_barrier();
  KERF_TRY(sweep(run, error));
  run->machine.host_bytes = record_peak_host_bytes();
  if (spec->parallel.timeline_steps == 0)
    return KERF_OK;
  return problem_run_time(&run->record, &run->context, &run->solver.assembling,
                          spec->parallel.timeline_steps, error);
}

static kerf_status solve(problem_model *model, const problem_job *job, kerf_error *error) {
  helmholtz_run run = {0};
  problem_ending ending = {&run.record, &run.context, &run, .write_pages = helmholtz_pages_write,
                           .job = job};
  return problem_run_end(&ending, run_to_end(&ending, model, error), error);
}

const problem_solver problem_linked = {.kind = &helmholtz_kind, .check = check, .solve = solve};
