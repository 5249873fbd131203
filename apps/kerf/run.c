/* kerf run and kerf check. */
#include "apps/kerf/job.h"

#include "apps/kerf/scratch.h"

#include <kerf/system.h>
#include <string.h>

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
  if (job->folder && job->start != PROBLEM_FRESH)
    argv[count++] = job->start == PROBLEM_RESTART ? "--restart" : "--overwrite";
  if (job->folder)
    KERF_FORMAT(pool, argv[count], error, "--output=%s", job->folder);
  else
    argv[count] = "--check";
  return step_launch_ranks(job->call, job->ranks, argv, error);
}

static kerf_status check_case(case_job *job, kerf_error *error) {
  job->runs_here = true;
  KERF_TRY(job_read_ranks(job, "-n", error));
  KERF_TRY(step_target(job->call, true, error));
  KERF_TRY(job_make_solver(job, error));
  return launch_solver(job, error);
}

static kerf_status run_case(case_job *job, kerf_error *error) {
  invocation *call = job->call;
  KERF_TRY(program_output_folder(&call->pool, &call->arguments, job->binding.case_path,
                                 &job->folder, error));
  KERF_TRY(program_start(&call->arguments, &job->start, error));
  KERF_TRY(job->posed.kind->check_folder(&job->posed, job->folder, job->start, error));
  return check_case(job, error);
}

kerf_status command_run(invocation *call, kerf_error *error) {
  return job_perform(call, run_case, error);
}

kerf_status command_check(invocation *call, kerf_error *error) {
  return job_perform(call, check_case, error);
}
