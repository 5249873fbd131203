/* From a case file to a solver that has its kernels. */
#include "apps/kerf/job.h"

#include "apps/case/keys.h"

#include <kerf/system.h>
#include <string.h>

/* A box or a refined mesh of more cells than this is checked on a coarser one. */
enum { SKETCH_CELLS = 200000, SKETCH_BRICKS = 8 };

kerf_status job_read_ranks(case_job *job, const char *option, kerf_error *error) {
  long long ranks = 1;
  KERF_TRY(cli_number(&job->call->arguments, option, 1, JOB_RANK_LIMIT, &ranks, error));
  job->ranks = (int)ranks;
  return program_check_alone(error);
}

/* The file is read once, so the solver gets this text even if the file changes meanwhile. */
static kerf_status read_case_text(case_job *job, kerf_error *error) {
  const char *path = job->binding.case_path;
  kerf_text text = {0};
  kerf_status status = kerf_file_read_lua(path, &text, error);
  if (status != KERF_OK)
    status = KERF_REFUSE(error, "%s; name a case file, or make one with `kerf new maxwell`",
                         error->message);
  else if (strlen(kerf_text_string(&text)) != text.length)
    status =
        KERF_REFUSE(error, "%s: is binary or UTF-16; a case is Lua text, saved as UTF-8", path);
  else
    status = program_keep(&job->call->pool, &text, &job->binding.case_text, error);
  kerf_text_release(&text);
  return status;
}

static kerf_status read_case(case_job *job, kerf_error *error) {
  const cli_arguments *arguments = &job->call->arguments;
  case_binding *binding = &job->binding;
  KERF_TRY(cli_need_operand(arguments, error));
  *binding = (case_binding){
      .case_path = arguments->operand, .settings = cli_list(arguments, "--set"), .mesh_hash = ""};
  KERF_TRY(read_case_text(job, error));
  KERF_TRY(case_open(binding->case_path, binding->case_text, binding->settings, &job->file, error));
  return problem_read(job->file, &job->posed, error);
}

kerf_status job_import_mesh(case_job *job, kerf_error *error) {
  const case_mesh *mesh = job->posed.mesh;
  if (!mesh->import.file || mesh->prepared)
    return KERF_OK;
  const char *notes = NULL; /* the prepared mesh holds them too, so the model will warn */
  const kerf_status status = step_import(job->call, &mesh->import, &job->mesh, &notes, error);
  if (status != KERF_OK)
    kerf_error_prefix(error, "%s: mesh.file", job->binding.case_path);
  return status;
}

/* The ranks share this machine. */
static kerf_status check_fit(const case_job *job, double cells, const problem_model *sketch,
                             kerf_error *error) {
  const char *key = job->posed.mesh->refine ? "refine" : "box";
  const kerf_mesh *like = sketch->mesh;
  if (cells > (double)sketch->cells &&
      (kerf_mesh_check_size_of(like->shape, like->degree, like->name, cells / job->ranks, error) !=
           KERF_OK ||
       kerf_mesh_check_memory_of(like->shape, like->degree, like->name, cells, error) != KERF_OK))
    return CASE_REFUSE(case_find(case_root(job->file), "mesh"), key, error, "%s", error->message);
  return sketch->kind->check_size ? sketch->kind->check_size(sketch, cells, job->ranks, error)
                                  : KERF_OK;
}

/* Every fault of a case shows on the coarse mesh too, but some warnings depend on the cells' size.
 * Those of a small mesh are found here, before compiling, and the others by the solver. */
static kerf_status check_full_size(case_job *job, double cells, const problem_model *sketch,
                                   kerf_error *error) {
  if (job->runs_here)
    KERF_TRY(check_fit(job, cells, sketch, error));
  job->warned = cells == (double)sketch->cells || cells <= SKETCH_CELLS;
  problem_model full = {0};
  kerf_status status = KERF_OK;
  if (job->warned && cells > (double)sketch->cells)
    status = problem_model_create(&job->posed, job->posed.mesh, job->mesh, &full, error);
  if (job->warned && status == KERF_OK)
    program_warn(kerf_text_string(full.mesh ? full.warnings : sketch->warnings));
  problem_model_release(&full);
  return status;
}

/* The cells that the solver will have. */
static double count_refined(const case_job *job, const problem_model *sketch, double box_cells) {
  const case_mesh *spec = job->posed.mesh;
  return spec->import.file ? kerf_mesh_refined_count(sketch->mesh, spec->refine)
                           : box_cells * kerf_descendant_count(spec->shape, spec->refine);
}

/* Finds the rest of the case's faults and which kernels it needs, and partitions an imported mesh.
 * The model is gone before the solver makes its own. */
static kerf_status check_model(case_job *job, kerf_request **requests, int *count,
                               kerf_error *error) {
  invocation *call = job->call;
  case_mesh sketch = *job->posed.mesh;
  problem_model model = {0};
  int *bricks = sketch.cells;
  const double box_cells =
      (double)kerf_cells_in_brick(sketch.shape) * bricks[0] * bricks[1] * bricks[2];
  sketch.refine = 0;
  for (int d = 0; box_cells > SKETCH_CELLS && d < 3; d++)
    bricks[d] = bricks[d] < SKETCH_BRICKS ? bricks[d] : SKETCH_BRICKS;
  kerf_status status = problem_model_create(&job->posed, &sketch, job->mesh, &model, error);
  if (status == KERF_OK)
    status = check_full_size(job, count_refined(job, &model, box_cells), &model, error);
  if (status == KERF_OK)
    status = model.kind->requests(&model, &call->pool, requests, count, error);
  step_end_phase(call, "model");
  if (status == KERF_OK && job->mesh && job->ranks > 1)
    status =
        step_partition(call, &job->posed, &model, job->mesh, job->ranks, job->mesh, NULL, error);
  problem_model_release(&model);
  return status;
}

kerf_status job_make_solver(case_job *job, kerf_error *error) {
  invocation *call = job->call;
  kerf_request *requests = NULL;
  int count = 0;
  step_end_phase(call, "case");
  KERF_TRY(job_import_mesh(job, error));
  KERF_TRY(check_model(job, &requests, &count, error));
  /* Without tuned knobs: the solver compares this with what its case asks for. */
  KERF_TRY(binding_describe_kernels(&call->pool, requests, count, &job->binding.kernels, error));

  const char *cache = NULL;
  kerf_generated generated = {0};
  KERF_TRY(kerf_prefix_cache(&call->pool, &call->prefix, &cache, error));
  kerf_status status = step_generate(call, cache, requests, count, &generated, error);
  step_end_phase(call, "generate");
  if (status == KERF_BAD_INPUT)
    kerf_error_prefix(error, "%s", job->binding.case_path);
  if (status == KERF_OK)
    status = step_compile(call, &generated, job->posed.kind->name, &job->solver, error);
  kerf_pool_release(&generated.pool);
  if (status == KERF_OK)
    step_report_phases(call);
  return status;
}

kerf_status job_perform(invocation *call, case_action *action, kerf_error *error) {
  case_job job = {.call = call};
  kerf_status status = read_case(&job, error);
  if (status == KERF_OK)
    status = action(&job, error);
  case_close(job.file);
  return status;
}
