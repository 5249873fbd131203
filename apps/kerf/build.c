/* kerf build: a copy of the solver that is bound to one case. */
#include "apps/kerf/job.h"

#include "generator/build/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <kerf/system.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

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
  KERF_TRY(problem_read(job->file, &job->posed, error));
  return binding_describe_import(pool, job->posed.mesh, &binding->import, error);
}

static kerf_status build_case(case_job *job, kerf_error *error) {
  invocation *call = job->call;
  const char *path = cli_value(&call->arguments, "-o", NULL);
  char *folder;
  if (path)
    KERF_TRY(check_destination(&call->pool, path, error));
  KERF_TRY(job_read_ranks(job, "-n", error));
  KERF_TRY(step_target(call, false, error));
  KERF_TRY(job_make_solver(job, error));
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

kerf_status command_build(invocation *call, kerf_error *error) {
  return job_perform(call, build_case, error);
}
