/* The commands on a case: run, check and build. */
#include "apps/kerf/command.h"

#include "apps/kerf/binding.h"
#include "apps/kerf/scratch.h"
#include "apps/maxwell/results.h"
#include "apps/maxwell/solve.h"
#include "generator/build/hash.h"
#include "generator/build/recall.h"

#include <errno.h>
#include <inttypes.h>
#include <kerf/system.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* A case on its way to a solver. */
typedef struct {
  invocation *call;
  case_file *file;
  maxwell_case spec;
  case_binding binding; /* all that the solver needs to know of the case */
  const char *mesh;     /* the imported mesh, or NULL */
  const char *folder;   /* for results, or NULL */
  const char *solver;
} case_job;

typedef kerf_status case_action(case_job *job, kerf_error *error);

static kerf_status check_ranks(const cli_arguments *arguments, kerf_error *error) {
  long long ranks = 1;
  KERF_TRY(cli_number(arguments, "-n", 1, INT_MAX, &ranks, error));
  if (ranks > 1)
    return KERF_REFUSE(error,
                       "-n %lld: more than one rank is not supported yet; leave it out, and the "
                       "solver uses every core through OpenMP",
                       ranks);
  return program_check_alone(error);
}

/* The file is read once, so the solver gets this text even if the file changes meanwhile. */
static kerf_status read_case_text(case_job *job, kerf_error *error) {
  const char *path = job->binding.case_path;
  kerf_text text = {0};
  kerf_status status = kerf_file_read(path, &text, error);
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
  return maxwell_case_read(job->file, &job->spec, error);
}

static kerf_status import_mesh(case_job *job, kerf_error *error) {
  const case_mesh *mesh = &job->spec.mesh;
  if (!mesh->import.file || mesh->prepared)
    return KERF_OK;
  const char *notes = NULL; /* the prepared mesh holds them too, so the model will warn */
  const kerf_status status = step_import(job->call, &mesh->import, &job->mesh, &notes, error);
  if (status != KERF_OK)
    kerf_error_prefix(error, "%s: mesh.file", job->binding.case_path);
  return status;
}

/* Finds the rest of the case's faults, and which kernels it needs. The model is gone before the
 * solver makes its own. */
static kerf_status check_model(case_job *job, kerf_request *requests, int *count,
                               kerf_error *error) {
  maxwell_model model = {0};
  kerf_status status = maxwell_model_create(&job->spec, job->mesh, &model, error);
  if (status == KERF_OK) {
    program_warn(kerf_text_string(&model.warnings));
    status = maxwell_requests(&model, &job->call->pool, requests, count, error);
  }
  maxwell_model_release(&model);
  step_end_phase(job->call, "model");
  return status;
}

static kerf_status make_solver(case_job *job, kerf_error *error) {
  invocation *call = job->call;
  kerf_request requests[MAXWELL_REQUEST_LIMIT];
  int count = 0;
  step_end_phase(call, "case");
  KERF_TRY(import_mesh(job, error));
  KERF_TRY(check_model(job, requests, &count, error));
  KERF_TRY(binding_describe_kernels(&call->pool, requests, count, &job->binding.kernels, error));

  const char *cache = NULL;
  kerf_generated generated = {0};
  KERF_TRY(kerf_prefix_cache(&call->pool, &call->prefix, &cache, error));
  kerf_status status =
      kerf_recall_or_generate(cache, &call->target, requests, count, &generated, error);
  step_end_phase(call, "generate");
  if (status == KERF_BAD_INPUT)
    kerf_error_prefix(error, "%s", job->binding.case_path);
  if (status == KERF_OK)
    status = step_compile(call, &generated, "maxwell", &job->solver, error);
  kerf_pool_release(&generated.pool);
  if (status == KERF_OK)
    step_report_phases(call);
  return status;
}

static kerf_status launch_solver(case_job *job, kerf_error *error) {
  kerf_pool *pool = &job->call->pool;
  const case_binding *binding = &job->binding;
  const char *text = NULL, **argv;
  KERF_TRY(scratch_path(SCRATCH_CASE, &text, error));
  KERF_TRY(kerf_file_write(text, binding->case_text, strlen(binding->case_text), error));

  size_t setting_count = 0, count = 0;
  while (binding->settings[setting_count])
    setting_count++;
  KERF_TAKE(pool, argv, setting_count + 8, error);
  argv[count++] = job->solver;
  KERF_FORMAT(pool, argv[count++], error, "--case=%s", binding->case_path);
  KERF_FORMAT(pool, argv[count++], error, "--temporary-text=%s", text);
  if (job->mesh)
    KERF_FORMAT(pool, argv[count++], error, "--temporary-mesh=%s", job->mesh);
  for (size_t i = 0; i < setting_count; i++)
    KERF_FORMAT(pool, argv[count++], error, "--set=%s", binding->settings[i]);
  if (job->folder)
    KERF_FORMAT(pool, argv[count], error, "--output=%s", job->folder);
  else
    argv[count] = "--check";
  return step_launch(job->call, argv, error);
}

static kerf_status check_case(case_job *job, kerf_error *error) {
  KERF_TRY(check_ranks(&job->call->arguments, error));
  KERF_TRY(step_target(job->call, true, error));
  KERF_TRY(make_solver(job, error));
  return launch_solver(job, error);
}

static kerf_status run_case(case_job *job, kerf_error *error) {
  invocation *call = job->call;
  KERF_TRY(program_output_folder(&call->pool, &call->arguments, job->binding.case_path,
                                 &job->folder, error));
  KERF_TRY(maxwell_results_check(job->folder, &job->spec, error));
  return check_case(job, error);
}

/* The folder need not exist yet. Only an earlier solver, or an empty file such as mktemp makes, may
 * be replaced. */
static kerf_status check_destination(kerf_pool *pool, const char *path, kerf_error *error) {
  struct stat found;
  const bool taken = stat(path, &found) == 0 && !(S_ISREG(found.st_mode) && found.st_size == 0);
  if (path[strlen(path) - 1] == '/' || (taken && !binding_is_present(path)))
    return KERF_REFUSE(error, "-o: %s is a folder, or a file that is not a solver; name a new file",
                       path);
  char *folder;
  KERF_FORMAT(pool, folder, error, "%s", path);
  if (!program_can_write_in(dirname(folder)))
    return KERF_REFUSE(error, "-o: cannot write %s: %s; name another file", path, strerror(errno));
  return KERF_OK;
}

/* Beside the solver in the cache, under a name that other cases and settings do not share. */
static kerf_status default_destination(const case_job *job, const char **path, kerf_error *error) {
  kerf_pool *pool = &job->call->pool;
  const char *name = NULL;
  uint64_t hash = KERF_HASH_START;
  kerf_hash_string(&hash, job->binding.case_path);
  kerf_hash_string(&hash, job->binding.case_text);
  for (const char *const *setting = job->binding.settings; *setting; setting++)
    kerf_hash_string(&hash, *setting);
  KERF_TRY(program_case_name(pool, job->binding.case_path, &name, error));
  KERF_FORMAT(pool, *path, error, "%s-%s-%08" PRIx64, job->solver, name, hash >> 32);
  return KERF_OK;
}

static kerf_status copy_mesh(case_job *job, const char *solver, kerf_error *error) {
  kerf_pool *pool = &job->call->pool;
  const char *path = NULL;
  KERF_TRY(binding_mesh_path(pool, solver, &path, error));
  KERF_TRY(binding_hash_mesh(pool, job->mesh, &job->binding.mesh_hash, error));
  kerf_text bytes = {0};
  kerf_status status = kerf_file_read(job->mesh, &bytes, error);
  if (status == KERF_OK)
    status = kerf_file_write(path, bytes.data, bytes.length, error);
  kerf_text_release(&bytes);
  return status;
}

/* The solver may start in any folder, so the case is read again as it will be there. */
static kerf_status anchor_case(case_job *job, kerf_error *error) {
  kerf_pool *pool = &job->call->pool;
  case_binding *binding = &job->binding;
  KERF_TRY(kerf_path_absolute(pool, binding->case_path, &binding->case_path, error));
  case_close(job->file);
  job->file = NULL;
  KERF_TRY(case_open(binding->case_path, binding->case_text, binding->settings, &job->file, error));
  KERF_TRY(maxwell_case_read(job->file, &job->spec, error));
  return binding_describe_import(pool, &job->spec.mesh, &binding->import, error);
}

static kerf_status build_case(case_job *job, kerf_error *error) {
  invocation *call = job->call;
  const char *path = cli_value(&call->arguments, "-o", NULL);
  char *folder;
  if (path)
    KERF_TRY(check_destination(&call->pool, path, error));
  KERF_TRY(step_target(call, false, error));
  KERF_TRY(make_solver(job, error));
  KERF_TRY(anchor_case(job, error));
  if (!path)
    KERF_TRY(default_destination(job, &path, error));
  KERF_TRY(kerf_path_absolute(&call->pool, path, &path, error));
  KERF_FORMAT(&call->pool, folder, error, "%s", path);
  KERF_TRY(kerf_folder_make(dirname(folder), error));
  if (job->mesh)
    KERF_TRY(copy_mesh(job, path, error));
  KERF_TRY(binding_write(&job->binding, job->solver, path, error));
  kerf_text_print(&call->out, "%s\n", path);
  return KERF_OK;
}

static kerf_status with_case(invocation *call, case_action *action, kerf_error *error) {
  case_job job = {.call = call};
  kerf_status status = read_case(&job, error);
  if (status == KERF_OK)
    status = action(&job, error);
  case_close(job.file);
  return status;
}

kerf_status command_run(invocation *call, kerf_error *error) {
  return with_case(call, run_case, error);
}

kerf_status command_check(invocation *call, kerf_error *error) {
  return with_case(call, check_case, error);
}

kerf_status command_build(invocation *call, kerf_error *error) {
  return with_case(call, build_case, error);
}
