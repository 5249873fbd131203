/* kerf mesh prepare. */
#include "apps/kerf/job.h"

#include <errno.h>
#include <kerf/system.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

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
                     kerf_mesh_read_part(path, 0, JOB_RANK_LIMIT, &earlier, error) != KERF_OK;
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
  case_mesh coarse = *job->posed.mesh;
  const int refine = coarse.refine;
  coarse.refine = 0;
  KERF_TRY(job_read_ranks(job, "--parts", error));
  KERF_TRY(check_mesh_destination(job, path, error));
  KERF_TRY(job_import_mesh(job, error));
  problem_model model = {0};
  kerf_status status = problem_model_create(&job->posed, &coarse, job->mesh, &model, error);
  if (status == KERF_OK) {
    program_warn(refine ? model.mesh->notes : kerf_text_string(model.warnings));
    status =
        step_partition(call, &job->posed, &model, job->mesh, job->ranks, path, &call->out, error);
  }
  if (status == KERF_OK && refine)
    kerf_text_print(
        &call->out,
        "It is not refined: keep mesh.refine = %d, which each rank applies to its part\n", refine);
  problem_model_release(&model);
  return status;
}

kerf_status command_mesh_prepare(invocation *call, kerf_error *error) {
  return job_perform(call, prepare_case, error);
}
