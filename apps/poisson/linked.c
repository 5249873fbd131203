/* What makes a solver binary Poisson's: a run from its set-up to its last file. */
#include "apps/poisson/results.h"

#include "apps/problem/run.h"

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
  const double available = problem_run_room(&run->context);
  if (needed <= available)
    return KERF_OK;
  return KERF_REFUSE(error,
                     "%s: the vectors of %.3g DoFs need over %.3g GB a rank, and %s has %.3g GB "
                     "free for each; use more machines, a coarser mesh or a lower order",
                     case_path(spec->file), dofs, 1e-9 * needed, run->machine.device,
                     1e-9 * available);
}

/* How many right sides this rank works on. Prehandling keeps a lone one on the first rank. */
static int64_t count_own_sides(const poisson_case *spec) {
  if (spec->sides.count == 0)
    return !poisson_stands_alone(spec) || kerf_rank() == 0;
  return poisson_sides_before(spec, kerf_rank() + 1) - poisson_sides_before(spec, kerf_rank());
}

static kerf_status set_up(poisson_run *run, const poisson_model *model, kerf_error *error) {
  run->spec = model->spec;
  run->model = model;
  KERF_TRY(problem_run_open(&model->spec->parallel, &run->context, &run->machine, error));
  KERF_TAKE(&run->context.pool, run->readings, run->spec->monitor_count, error);
  KERF_TRY(check_device_memory(run, error));
  const int64_t sides = count_own_sides(run->spec);
  kerf_comm_stand_alone(poisson_stands_alone(run->spec));
  const kerf_status status = poisson_set_up(&run->context, model, sides, &run->solution, error);
  kerf_comm_stand_alone(false);
  KERF_TRY(status);
  run->machine.device_bytes = problem_run_held(&run->context);
  return KERF_OK;
}

static kerf_status check(problem_model *model, kerf_text *digest, kerf_error *error) {
  poisson_run run = {0};
  const kerf_status status = set_up(&run, model->own, error);
  if (status == KERF_OK)
    poisson_describe_set_up(&run, digest);
  return problem_run_end(&(problem_ending){&run.record, .context = &run.context}, status, error);
}

/* Timed tasks are waited for, so these are further iterations, after all results have been read. A
 * rank with no right side has none to time, and has not factorised its matrix. */
static kerf_status write_timeline(poisson_run *run, kerf_error *error) {
  return problem_run_time(&run->record, &run->context, poisson_iteration(&run->solution),
                          count_own_sides(run->spec) > 0 ? run->spec->parallel.timeline_steps : 0,
                          error);
}

static kerf_status solve_one(poisson_run *run, kerf_error *error) {
  if (count_own_sides(run->spec) == 0)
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

static kerf_status run_to_end(problem_ending *ending, poisson_model *model, kerf_error *error) {
  const problem_job *job = ending->job;
  poisson_run *run = ending->run;
  run->record =
      (run_record){.file = model->spec->file, .warnings = &model->warnings, .folder = job->folder};
  if (kerf_rank() == 0)
    KERF_TRY(record_check_folder(job->folder, poisson_is_result, model->spec, job->start, error));
  kerf_comm_barrier();
  KERF_TRY(set_up(run, model, error)); /* whose last sum shows that every rank has passed */
  if (kerf_rank() == 0)
    KERF_TRY(record_open_folder(&run->record, poisson_is_result, run->spec, error));
  advise_on_ranks(model);
  problem_run_start(ending);
  if (run->spec->parallel.graphviz)
    KERF_TRY(record_write_graph(&run->record, poisson_iteration(&run->solution), error));
  kerf_comm_barrier();
  KERF_TRY(run->spec->sides.count > 0 ? poisson_sides_solve(run, error) : solve_one(run, error));
  run->machine.host_bytes = record_peak_host_bytes();
  return run->spec->parallel.timeline_steps ? write_timeline(run, error) : KERF_OK;
}

static kerf_status solve(problem_model *model, const problem_job *job, kerf_error *error) {
  poisson_run run = {0};
  problem_ending ending = {&run.record, &run.context, &run, .write_pages = poisson_pages_write,
                           .job = job};
  return problem_run_end(&ending, run_to_end(&ending, model->own, error), error);
}

const problem_solver problem_linked = {.kind = &poisson_kind, .check = check, .solve = solve};
