/* The commands on a case: run, check, build and mesh prepare. */
#include "apps/kerf/command.h"

#include "apps/case/keys.h"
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
  maxwell_start start;
  int ranks;
  bool runs_here, warned;
} case_job;

typedef kerf_status case_action(case_job *job, kerf_error *error);

/* A box or a refined mesh of more cells than this is checked on a coarser one. */
enum { SKETCH_CELLS = 200000, SKETCH_BRICKS = 8, RANK_LIMIT = 1 << 24 };

static kerf_status read_ranks(case_job *job, const char *option, kerf_error *error) {
  long long ranks = 1;
  KERF_TRY(cli_number(&job->call->arguments, option, 1, RANK_LIMIT, &ranks, error));
  job->ranks = (int)ranks;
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

/* The case on its mesh before refinement, with nothing sent through MPI. */
static maxwell_case coarse_case(const case_job *job) {
  maxwell_case spec = job->spec;
  spec.mesh.refine = 0;
  spec.parallel.loopback = false;
  return spec;
}

/* Every fault of a case shows on the coarse mesh too, but some warnings depend on the cells' size.
 * Those of a small mesh are found here, before compiling, and the others by the solver. */
static kerf_status check_full_size(case_job *job, double cells, const maxwell_model *sketch,
                                   kerf_error *error) {
  const char *key = job->spec.mesh.refine ? "refine" : "box";
  if (cells > (double)sketch->cells && job->runs_here &&
      kerf_mesh_check_size(sketch->mesh->name, cells / job->ranks, error) != KERF_OK)
    return CASE_REFUSE(case_find(case_root(job->file), "mesh"), key, error, "%s", error->message);
  job->warned = cells == (double)sketch->cells || cells <= SKETCH_CELLS;
  maxwell_model full = {0};
  kerf_status status = KERF_OK;
  if (job->warned && cells > (double)sketch->cells)
    status = maxwell_model_create(&job->spec, job->mesh, &full, error);
  if (job->warned && status == KERF_OK)
    program_warn(kerf_text_string(full.mesh ? &full.warnings : &sketch->warnings));
  maxwell_model_release(&full);
  return status;
}

/* Finds the rest of the case's faults and which kernels it needs, and partitions an imported mesh.
 * The model is gone before the solver makes its own. */
static kerf_status check_model(case_job *job, kerf_request *requests, int *count,
                               kerf_error *error) {
  maxwell_case spec = coarse_case(job);
  maxwell_model model = {0};
  int *bricks = spec.mesh.cells;
  const double box_cells = 6.0 * bricks[0] * bricks[1] * bricks[2];
  for (int d = 0; box_cells > SKETCH_CELLS && d < 3; d++)
    bricks[d] = bricks[d] < SKETCH_BRICKS ? bricks[d] : SKETCH_BRICKS;
  kerf_status status = maxwell_model_create(&spec, job->mesh, &model, error);
  const double cells = spec.mesh.import.file ? (double)model.cells : box_cells;
  if (status == KERF_OK)
    status = check_full_size(job, ldexp(cells, 3 * job->spec.mesh.refine), &model, error);
  if (status == KERF_OK)
    maxwell_requests(&model, requests, count);
  step_end_phase(job->call, "model");
  if (status == KERF_OK && job->mesh && job->ranks > 1)
    status = step_partition(job->call, &model, job->mesh, job->ranks, job->mesh, NULL, error);
  maxwell_model_release(&model);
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
  KERF_TAKE(pool, argv, setting_count + 10, error);
  argv[count++] = job->solver;
  KERF_FORMAT(pool, argv[count++], error, "--case=%s", binding->case_path);
  KERF_FORMAT(pool, argv[count++], error, "--temporary-text=%s", text);
  if (job->mesh)
    KERF_FORMAT(pool, argv[count++], error, "--temporary-mesh=%s", job->mesh);
  for (size_t i = 0; i < setting_count; i++)
    KERF_FORMAT(pool, argv[count++], error, "--set=%s", binding->settings[i]);
  if (job->warned)
    argv[count++] = "--warned";
  if (job->folder && job->start != MAXWELL_FRESH)
    argv[count++] = job->start == MAXWELL_RESTART ? "--restart" : "--overwrite";
  if (job->folder)
    KERF_FORMAT(pool, argv[count], error, "--output=%s", job->folder);
  else
    argv[count] = "--check";
  return step_launch_ranks(job->call, job->ranks, argv, error);
}

static kerf_status check_case(case_job *job, kerf_error *error) {
  job->runs_here = true;
  KERF_TRY(read_ranks(job, "-n", error));
  KERF_TRY(step_target(job->call, true, error));
  KERF_TRY(make_solver(job, error));
  return launch_solver(job, error);
}

static kerf_status run_case(case_job *job, kerf_error *error) {
  invocation *call = job->call;
  KERF_TRY(program_output_folder(&call->pool, &call->arguments, job->binding.case_path,
                                 &job->folder, error));
  bool resumes = false;
  KERF_TRY(program_start(&call->arguments, &job->start, error));
  KERF_TRY(maxwell_results_check(job->folder, &job->spec, job->start, &resumes, error));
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
  KERF_TRY(read_ranks(job, "-n", error));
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

static kerf_status check_mesh_destination(const case_job *job, const char *path,
                                          kerf_error *error) {
  const char *extension = path ? strrchr(path, '.') : NULL;
  char *folder;
  if (!cli_has(&job->call->arguments, "--parts") || !extension || strcmp(extension, ".h5") != 0)
    return KERF_REFUSE(error, "kerf mesh prepare needs --parts N and -o FILE.h5, as in `%s`",
                       job->call->arguments.syntax->example);
  KERF_FORMAT(&job->call->pool, folder, error, "%s", path);
  folder = dirname(folder);
  if (!program_can_write_in(folder))
    return KERF_REFUSE(error, "-o: cannot write %s: %s; name another file", path, strerror(errno));
  struct stat found;
  kerf_mesh *earlier = NULL;
  const bool taken = stat(path, &found) == 0 && found.st_size > 0 &&
                     kerf_mesh_read_part(path, 0, RANK_LIMIT, &earlier, error) != KERF_OK;
  kerf_mesh_destroy(earlier);
  if (taken)
    return KERF_REFUSE(
        error,
        "-o: %s is not a prepared mesh that could be replaced; remove it, or name a new file",
        path);
  return kerf_folder_make(folder, error);
}

static kerf_status prepare_case(case_job *job, kerf_error *error) {
  invocation *call = job->call;
  const char *path = cli_value(&call->arguments, "-o", NULL);
  const maxwell_case spec = coarse_case(job);
  KERF_TRY(read_ranks(job, "--parts", error));
  KERF_TRY(check_mesh_destination(job, path, error));
  KERF_TRY(import_mesh(job, error));
  maxwell_model model = {0};
  kerf_status status = maxwell_model_create(&spec, job->mesh, &model, error);
  if (status == KERF_OK) {
    program_warn(job->spec.mesh.refine ? model.mesh->notes : kerf_text_string(&model.warnings));
    status = step_partition(call, &model, job->mesh, job->ranks, path, &call->out, error);
  }
  if (status == KERF_OK && job->spec.mesh.refine)
    kerf_text_print(
        &call->out,
        "It is not refined: keep mesh.refine = %d, which each rank applies to its part\n",
        job->spec.mesh.refine);
  maxwell_model_release(&model);
  return status;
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

kerf_status command_mesh_prepare(invocation *call, kerf_error *error) {
  return with_case(call, prepare_case, error);
}
