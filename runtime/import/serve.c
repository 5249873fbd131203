#include "runtime/import/serve.h"

#include "runtime/import/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Gmsh, OpenCASCADE and the commands of a script all print. Returns the stream to the parent,
 * which none of them can reach. */
static FILE *silence_output(void) {
  FILE *parent = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  return parent;
}

int import_serve(int argc, char **argv, import_task *task) {
  if (argc < IMPORT_AT_PARAMETERS) {
    fprintf(stderr, "%s is run by kerf; try kerf mesh info FILE\n", program_invocation_short_name);
    return KERF_BAD_INPUT;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);            /* meshing must not outlive the command */
  setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* a damaged file may crash Gmsh */
  FILE *parent = silence_output();
  if (!parent || fputs(IMPORT_STARTED, parent) < 0 || fflush(parent) != 0)
    return KERF_FAILURE;
  kerf_text answer = {0};
  kerf_error error;
  const kerf_status status = task(argc, argv, &answer, &error);
  fputs(IMPORT_ANSWER, parent);
  fputs(status == KERF_OK ? kerf_text_string(&answer) : error.message, parent);
  fflush(parent);
  _exit(status); /* Gmsh would free its mesh element by element */
}
