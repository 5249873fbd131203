#include "apps/kerf/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <kerf/pool.h>
#include <kerf/system.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const names[SCRATCH_FILE_COUNT] = {"case.lua", "mesh.h5", "graph"};
static char folder[PATH_MAX], paths[SCRATCH_FILE_COUNT][PATH_MAX + 16];
static volatile sig_atomic_t folder_made, passed_on, has_launcher;

static int for_child(int number, bool from_terminal) {
  if (has_launcher)
    return number == SIGTERM || number == SIGUSR1 ? SIGUSR1 : number == SIGINT ? SIGUSR2 : SIGHUP;
  return from_terminal ? 0 : number; /* a terminal tells the child too */
}

static void remind_launcher(int number) {
  const int saved_errno = errno, message = for_child(passed_on, false);
  if (gettid() != getpid())
    tgkill(getpid(), getpid(), number);
  else if (message != SIGHUP && kerf_process_signal(message))
    alarm(1);
  errno = saved_errno;
}

void scratch_expect_launcher(void) {
  const struct sigaction action = {.sa_handler = remind_launcher, .sa_flags = SA_RESTART};
  sigaction(SIGALRM, &action, NULL);
  has_launcher = 1;
}

void scratch_shield_launcher(sigset_t *blocked) {
  setpgid(0, 0);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  signal(SIGTTOU, SIG_IGN); /* it writes to the terminal from outside the foreground */
  signal(SIGUSR1, SIG_IGN); /* before and after it has handlers of its own */
  signal(SIGUSR2, SIG_IGN);
  sigaddset(blocked, SIGTERM); /* which it unblocks for its ranks */
}

void scratch_raise(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static void on_signal(int number, siginfo_t *origin, void *context) {
  (void)context;
  const int saved_errno = errno;
  const bool from_terminal = origin->si_code == SI_KERNEL && number != SIGHUP;
  const bool insists = has_launcher && number == SIGINT && passed_on;
  if (gettid() != getpid()) {
    tgkill(getpid(), getpid(), number); /* only the main thread knows its child */
  } else if (kerf_process_signal(insists ? SIGKILL : for_child(number, from_terminal))) {
    passed_on = number;
    alarm(has_launcher);
  } else {
    for (int i = 0; folder_made && i < SCRATCH_FILE_COUNT; i++)
      unlink(paths[i]);
    if (folder_made)
      rmdir(folder);
    scratch_raise(number);
  }
  errno = saved_errno;
}

void scratch_catch_signals(void) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGUSR1};
  const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
  signal(SIGCHLD, SIG_DFL); /* if our parent ignores it, no child's status would reach us */
  for (int i = 0; i < KERF_COUNT(numbers); i++) {
    struct sigaction before;
    if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) /* as by nohup */
      sigaction(numbers[i], &action, NULL);
  }
}

int scratch_signal(void) {
  return passed_on;
}

kerf_status scratch_path(scratch_file file, const char **path, kerf_error *error) {
  *path = paths[file];
  if (folder_made)
    return KERF_OK;
  const char *parent = kerf_folder_temporary();
  snprintf(folder, sizeof folder, "%s/kerf-XXXXXX", parent);
  if (!mkdtemp(folder))
    return KERF_FAIL(error, "cannot make a temporary folder in %s: %s; name another in TMPDIR",
                     parent, strerror(errno));
  for (int i = 0; i < SCRATCH_FILE_COUNT; i++)
    snprintf(paths[i], sizeof paths[i], "%s/%s", folder, names[i]);
  folder_made = 1;
  return KERF_OK;
}

void scratch_remove(void) {
  if (folder_made)
    kerf_folder_remove(folder);
  folder_made = 0;
}
