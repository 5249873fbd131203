#include "apps/kerf/program.h"

#include <errno.h>
#include <kerf/comm.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

const cli_option option_output_folder = {
    .name = "-o", .alias = "--output", .value = "DIR", .help = "the output folder (./CASE.out)"};
const cli_option option_set = {.name = "--set",
                               .value = "KEY=VALUE",
                               .help = "change a key or a parameter of the case; may be repeated"};
const cli_option option_overwrite = {
    .name = "--overwrite", .help = "start afresh, even over the checkpoint of an unfinished run"};
const cli_option option_restart = {.name = "--restart",
                                   .help = "resume from the folder's checkpoint, if it has one"};

kerf_status program_keep(kerf_pool *pool, kerf_text *text, const char **string, kerf_error *error) {
  const kerf_status status = kerf_text_check(text, error);
  *string = status ? NULL : kerf_pool_format(pool, error, "%s", kerf_text_string(text));
  kerf_text_release(text);
  return *string ? KERF_OK : KERF_FAILURE;
}

void program_warn(const char *lines) {
  while (*(lines += strspn(lines, "\n"))) {
    const int length = (int)strcspn(lines, "\n");
    fprintf(stderr, "kerf: warning: %.*s\n", length, lines);
    lines += length;
  }
}

int program_finish(kerf_status status, kerf_text *out, kerf_error *error) {
  if (status == KERF_OK)
    status = kerf_text_check(out, error);
  const bool printed = fputs(kerf_text_string(out), stdout) >= 0 && fflush(stdout) == 0;
  if (status == KERF_OK && !printed)
    status = KERF_FAIL(error, "cannot write to standard output: %s", strerror(errno));
  if (status != KERF_OK)
    fprintf(stderr, "kerf: %s\n", error->message);
  kerf_text_release(out);
  return (int)status;
}

void program_follow_parent(int signal_number) {
  prctl(PR_SET_PDEATHSIG, signal_number);
}

kerf_status program_start(const cli_arguments *arguments, problem_start *start, kerf_error *error) {
  const bool restart = cli_has(arguments, "--restart"),
             overwrite = cli_has(arguments, "--overwrite");
  *start = restart ? PROBLEM_RESTART : overwrite ? PROBLEM_OVERWRITE : PROBLEM_FRESH;
  if (restart && overwrite)
    return KERF_REFUSE(error, "--restart resumes a run and --overwrite replaces it; give one");
  return KERF_OK;
}

kerf_status program_check_alone(kerf_error *error) {
  if (kerf_comm_launched() == 1)
    return KERF_OK;
  return KERF_REFUSE(error,
                     "started as one of %d ranks, which must not compile; use `kerf run -n %d`, or "
                     "`kerf build` and start the solver that it prints",
                     kerf_comm_launched(), kerf_comm_launched());
}

bool program_can_write_in(const char *folder) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/", folder); /* so that a plain file does not pass */
  char *nearest = path;
  while (access(nearest, W_OK | X_OK) != 0) {
    if (errno != ENOENT || strcmp(nearest, ".") == 0)
      return false;
    nearest = dirname(nearest);
  }
  return true;
}

kerf_status program_case_name(kerf_pool *pool, const char *case_path, const char **name,
                              kerf_error *error) {
  const char *slash = strrchr(case_path, '/'), *file = slash ? slash + 1 : case_path;
  const char *dot = strrchr(file, '.');
  const size_t length = dot && strcmp(dot, ".lua") == 0 ? (size_t)(dot - file) : strlen(file);
  KERF_FORMAT(pool, *name, error, "%.*s", (int)length, file);
  return KERF_OK;
}

kerf_status program_output_folder(kerf_pool *pool, const cli_arguments *arguments,
                                  const char *case_path, const char **folder, kerf_error *error) {
  const char *name = NULL;
  *folder = cli_value(arguments, "-o", NULL);
  if (*folder)
    return KERF_OK;
  KERF_TRY(program_case_name(pool, case_path, &name, error));
  KERF_FORMAT(pool, *folder, error, "%s.out", name);
  return KERF_OK;
}
