/* What makes a solver binary Poisson's: a run from its set-up to its last file. */
#include "apps/poisson/results.h"

#include <kerf/system.h>
#include <string.h>

/* The solution, the load, and CG's residual, direction and product. */
enum { LEAST_VECTORS = 5 };

static kerf_status check_device_memory(const poisson_run *run, kerf_error *error) {
  const poisson_case *spec = run->spec;
  const double dofs =
      poisson_least_dofs(run->model->meshes[0].mesh->shape, spec->order, (double)run->model->cells);
  const size_t scalar = strcmp(spec->precision, "f32") == 0 ? sizeof(float) : sizeof(double);
  const double needed =
      LEAST_VECTORS * dofs / (poisson_stands_alone(spec) ? 1 : kerf_ranks()) * (double)scalar;
  const int sharers = kerf_kernels[0]->threads ? 1 : kerf_local_ranks(); /* of the host's memory */
  const double available = (double)kerf_device_available(run->context.device) / sharers;
  kerf_comm_barrier(); /* before any rank takes its share */
  if (needed <= available)
    return KERF_OK;
  return KERF_REFUSE(error,
                     "%s: the vectors of %.3g DoFs need over %.3g GB a rank, and %s has %.3g GB "
                     "free for each; use more machines, a coarser mesh or a lower order",
                     case_path(spec->file), dofs, 1e-9 * needed, run->device, 1e-9 * available);
}

static kerf_status set_up(poisson_run *run, const poisson_model *model, kerf_error *error) {
  const case_parallel *parallel = &model->spec->parallel;
  run->spec = model->spec;
  run->model = model;
  run->target = kerf_kernels_target;
  run->context = (kerf_context){.kernels = kerf_kernels,
                                .executor = parallel->executor,
                                .seed = (uint64_t)parallel->seed << 32};
  KERF_TAKE(&run->context.pool, run->readings, run->spec->monitor_count, error);
  KERF_TRY(kerf_device_open(kerf_local_rank(), &run->context.device, error));
  run->device = kerf_device_name(run->context.device);
  const int64_t sides = poisson_sides_before(run->spec, kerf_rank() + 1) -
                        poisson_sides_before(run->spec, kerf_rank());
  KERF_TRY(check_device_memory(run, error));
  kerf_comm_stand_alone(poisson_stands_alone(run->spec));
  const kerf_status status = poisson_set_up(&run->context, model, sides, &run->solution, error);
  kerf_comm_stand_alone(false);
  KERF_TRY(status);
  run->device_bytes = (size_t)kerf_comm_sum((double)kerf_device_allocated(run->context.device));
  return KERF_OK;
}

static void release(poisson_run *run) {
  kerf_output_close(run->record.output);
  kerf_device_close(run->context.device);
  kerf_pool_release(&run->context.pool);
}

static kerf_status check(problem_model *model, kerf_text *digest, kerf_error *error) {
  poisson_run run = {0};
  const kerf_status status = set_up(&run, model->own, error);
  if (status == KERF_OK)
    poisson_describe_set_up(&run, digest);
  release(&run);
  return status;
}

/* Timed tasks are waited for, so these are further iterations, after all results have been read. */
static kerf_status write_timeline(poisson_run *run, kerf_error *error) {
  return record_time_graph(&run->record, &run->context, poisson_iteration(&run->solution),
                           run->spec->parallel.timeline_steps, error);
}

typedef struct {
  poisson_run run;
  const problem_job *job;
} attempt;

/* The first fault is the one to report. */
static void save_results(void *context, const char *cause) {
  attempt *self = context;
  kerf_error later;
  poisson_pages_write(&self->run, cause, self->job->digest, &later);
}

/* Prehandling keeps a right side on one rank. */
static kerf_status solve_one(poisson_run *run, kerf_error *error) {
  if (poisson_stands_alone(run->spec) && kerf_rank() > 0)
    return KERF_OK;
  kerf_comm_stand_alone(poisson_stands_alone(run->spec));
  kerf_status status = poisson_solve(&run->solution, NULL, error);
  if (status == KERF_OK)
    status = poisson_monitors_write(run, error);
  kerf_comm_stand_alone(false);
  return status;
}

static void advise_on_ranks(poisson_model *model) {
  const poisson_case *spec = model->spec;
  const case_value *root = case_root(spec->file);
  const int sides = spec->sides.count ? (int)spec->sides.count : 1;
  if (poisson_stands_alone(spec) && kerf_ranks() > sides)
    case_warn(spec->sides.count ? root : case_find(root, "solver"),
              spec->sides.count ? "right_sides" : "type", &model->warnings,
              "ranks share out the right sides, so only %d of the %d have work", sides,
              kerf_ranks());
}

static kerf_status run_to_end(attempt *self, poisson_model *model, kerf_error *error) {
  const problem_job *job = self->job;
  poisson_run *run = &self->run;
  run->record =
      (run_record){.file = model->spec->file, .warnings = &model->warnings, .folder = job->folder};
  if (kerf_rank() == 0)
    KERF_TRY(poisson_folder_check(model->spec, job->folder, job->start, error));
  kerf_comm_barrier();
  KERF_TRY(set_up(run, model, error)); /* whose last sum shows that every rank has passed */
  if (kerf_rank() == 0)
    KERF_TRY(poisson_folder_open(run, error));
  kerf_comm_on_failure(save_results, self);
  advise_on_ranks(model);
  job->ready(job->context);
  if (run->spec->parallel.graphviz)
    KERF_TRY(record_write_graph(&run->record, poisson_iteration(&run->solution), error));
  kerf_comm_barrier();
  KERF_TRY(run->spec->sides.count > 0 ? poisson_sides_solve(run, error) : solve_one(run, error));
  run->host_bytes = record_peak_host_bytes();
  return run->spec->parallel.timeline_steps ? write_timeline(run, error) : KERF_OK;
}

static kerf_status solve(problem_model *model, const problem_job *job, kerf_error *error) {
  attempt self = {.job = job};
  kerf_status status = kerf_comm_conclude(run_to_end(&self, model->own, error), error);
  kerf_comm_on_failure(NULL, NULL);
  if (status == KERF_OK)
    status = poisson_pages_write(&self.run, NULL, job->digest, error);
  else
    save_results(&self, error->message);
  release(&self.run);
  return status;
}

const problem_solver problem_linked = {.kind = &poisson_kind, .check = check, .solve = solve};
