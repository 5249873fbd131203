#include "apps/kerf/command.h"

#include "apps/kerf/scratch.h"

#include <kerf/system.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static void announce(const char *activity) {
  fprintf(stderr, "kerf: %s\n", activity);
}

/* A child may finish its work although it was told to stop. */
static kerf_status check_interruption(kerf_error *error) {
  return scratch_signal() ? KERF_FAIL(error, "interrupted") : KERF_OK;
}

kerf_status step_target(invocation *call, bool must_run_here, kerf_error *error) {
  kerf_target *target = &call->target;
  kerf_status status =
      kerf_target_resolve(cli_value(&call->arguments, "--target", "auto"), target, error);
  if (status == KERF_OK && must_run_here)
    status = kerf_target_check(target, error);
  if (status != KERF_OK)
    kerf_error_prefix(error, "--target");
  else if (*target->reason)
    fprintf(stderr, "kerf: target %s: %s\n", target->name, target->reason);
  return status;
}

kerf_status step_import(invocation *call, const kerf_import *import, const char **prepared,
                        const char **notes, kerf_error *error) {
  const char *extension = strrchr(import->file, '.');
  const bool is_mesh = extension && strcasecmp(extension, ".msh") == 0;
  KERF_TRY(scratch_path(SCRATCH_MESH, prepared, error));
  fprintf(stderr, "kerf: %s %s\n", is_mesh ? "reading" : "meshing", import->file);
  kerf_text lines = {0};
  const kerf_status status =
      kerf_import_prepare(call->prefix.importer, import, *prepared, &lines, error);
  const kerf_status kept = program_keep(&call->pool, &lines, notes, error);
  KERF_TRY(status);
  KERF_TRY(kept);
  step_end_phase(call, "import");
  return check_interruption(error);
}

kerf_status step_tuning(invocation *call, kerf_error *error) {
  if (call->tuning.pool)
    return KERF_OK;
  const char *warning = "";
  KERF_TRY(kerf_tuning_open(&call->pool, &call->prefix, &call->tuning, &warning, error));
  program_warn(warning);
  return KERF_OK;
}

kerf_status step_generate(invocation *call, const char *cache, const kerf_request *requests,
                          int count, kerf_generated *generated, kerf_error *error) {
  kerf_tuning_notes notes;
  KERF_TRY(step_tuning(call, error));
  KERF_TRY(kerf_tuning_generate(&call->tuning, cache, &call->target, requests, count, generated,
                                &notes, error));
  program_warn(notes.warnings);
  if (*notes.choice)
    announce(notes.choice);
  return KERF_OK;
}

kerf_status step_start_build(invocation *call, kerf_build *build, kerf_error *error) {
  *build =
      (kerf_build){.prefix = &call->prefix, .target = &call->target, .report.announce = announce};
  return kerf_prefix_cache(&call->pool, &call->prefix, &build->cache, error);
}

kerf_status step_compile(invocation *call, const kerf_generated *generated, const char *program,
                         const char **path, kerf_error *error) {
  kerf_build build;
  KERF_TRY(step_start_build(call, &build, error));
  call->program_ended = false; /* an earlier program does not answer for a signal that comes now */
  const kerf_status status = kerf_build_program(&build, generated, program, error);
  if (!scratch_signal())
    fputs(kerf_text_string(&build.report.log), stderr);
  *path = status ? NULL : kerf_pool_format(&call->pool, error, "%s", build.program);
  kerf_build_release(&build);
  KERF_TRY(status);
  step_end_phase(call, "compile");
  return *path ? check_interruption(error) : KERF_FAILURE;
}

/* Open MPI hangs if it cannot make its files of shared memory, which have just over 4 MiB. */
static kerf_status check_file_limit(kerf_error *error) {
  enum { NEEDED_KIB = 4200 };
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur / 1024 >= NEEDED_KIB)
    return KERF_OK;
  return KERF_FAIL(error,
                   "cannot write files over %d KiB, and mpirun needs %d; raise `ulimit -f`, or use "
                   "one rank",
                   (int)(limit.rlim_cur / 1024), NEEDED_KIB);
}

kerf_status step_launch(invocation *call, const char *const *argv, kerf_error *error) {
  enum { NOT_LOADED = 127, KILLED = 128 };
  const char *name = call->apart ? "a rank of the solver" : argv[0];
  int code = 0;
  call->program_ended = false;
  if (call->apart)
    KERF_TRY(check_file_limit(error));
  if (kerf_process_run_tied(argv, call->apart ? scratch_shield_launcher : NULL, &code, error))
    return KERF_FAIL(error, "%s%s", error->message,
                     call->apart ? "; install the package openmpi-bin" : "");
  if (code == NOT_LOADED)
    return KERF_FAIL(error, "%s did not start; check LD_LIBRARY_PATH with `ldd`", name);
  if (code == KILLED + SIGKILL)
    return KERF_FAIL(
        error, "%s was killed, perhaps for lack of memory; try fewer cells or a lower order", name);
  if (code > KILLED && code < KILLED + NSIG)
    return KERF_FAIL(error, "%s ended on signal %d (%s)", name, code - KILLED,
                     strsignal(code - KILLED));
  if (code > KERF_BAD_INPUT && code != KERF_SUSPENDED)
    return KERF_FAIL(error, "%s ended with status %d", argv[0], code);
  call->program_status = code;
  call->program_ended = true;
  return KERF_OK;
}

void step_end_phase(invocation *call, const char *name) {
  const double now = kerf_clock_seconds();
  kerf_text_print(&call->phases, "%s%s %.2f", call->phases.length ? ", " : "", name,
                  now - call->phase_start);
  call->phase_start = now;
}

void step_report_phases(invocation *call) {
  fprintf(stderr, "kerf: prepared in %.2f s (%s)\n", kerf_clock_seconds() - call->start,
          kerf_text_string(&call->phases));
}
