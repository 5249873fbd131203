#include "apps/tune/children.h"

#include <errno.h>
#include <kerf/system.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = 1 << 16, POLL_MICROSECONDS = 5000, GRACE_POLLS = 100, SIGNALLED = 128 };

int tune_child_execute(const void *argv) {
  char *const *words = argv;
  execv(words[0], words);
  printf("cannot run %s: %s\n", words[0], strerror(errno));
  return KERF_FAILURE;
}

/* Ninja's compilers are outside our process group, so it must get the time to stop them. */
static void stop_work(int number) {
  if (!kerf_process_signal(number))
    _exit(SIGNALLED + number);
}

static _Noreturn void be_child(const tune_child *child, pid_t parent) {
  setpgid(0, 0);
  for (int number = 1; number < NSIG; number++)
    signal(number, number == SIGTERM ? stop_work : SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent)
    _exit(KERF_FAILURE);
  dup2(child->file, STDOUT_FILENO);
  dup2(child->file, STDERR_FILENO);
  const int code = child->work(child->argument);
  fflush(stdout);
  _exit(code);
}

static kerf_status start(tune_child *child, kerf_error *error) {
  const pid_t parent = getpid();
  child->file = memfd_create("output", MFD_CLOEXEC);
  if (child->file < 0)
    return KERF_FAIL(error, "cannot make a file for a child's output: %s", strerror(errno));
  fflush(NULL);
  child->started = kerf_clock_seconds();
  child->process = fork();
  if (child->process == 0)
    be_child(child, parent);
  if (child->process < 0) {
    kerf_error_set(error, "cannot start a process: %s", strerror(errno));
    close(child->file);
    return KERF_FAILURE;
  }
  setpgid(child->process, child->process);
  child->state = CHILD_RUNNING;
  return KERF_OK;
}

/* It is not reaped, so its group's number stays its own. */
static bool has_ended(const tune_child *child) {
  siginfo_t ending = {0};
  return waitid(P_PID, child->process, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         ending.si_pid != 0;
}

/* Ends what is left of the child's group, and keeps the last of its output. */
static kerf_status finish(kerf_pool *pool, tune_child *child, child_state state,
                          kerf_error *error) {
  int ending = 0;
  child->state = state;
  child->seconds = kerf_clock_seconds() - child->started;
  kill(-child->process, SIGTERM);
  for (int i = 0; i < GRACE_POLLS && !has_ended(child); i++)
    usleep(POLL_MICROSECONDS);
  kill(-child->process, SIGKILL);
  while (waitpid(child->process, &ending, 0) < 0 && errno == EINTR)
    continue;
  child->code = WIFSIGNALED(ending) ? SIGNALLED + WTERMSIG(ending) : WEXITSTATUS(ending);

  const off_t size = lseek(child->file, 0, SEEK_END);
  const off_t kept = size < OUTPUT_LIMIT ? size : OUTPUT_LIMIT;
  char *output = kerf_pool_take(pool, kept + 1, 1, error);
  const bool read = output && pread(child->file, output, kept, size - kept) == kept;
  close(child->file);
  child->output = output;
  if (output && !read)
    kerf_error_set(error, "cannot read a child's output");
  return read ? KERF_OK : KERF_FAILURE;
}

static child_state state_of(const tune_child *child, double limit, double deadline) {
  const double now = kerf_clock_seconds();
  if (has_ended(child))
    return CHILD_ENDED;
  return now >= deadline ? CHILD_CUT : now - child->started > limit ? CHILD_OVERRAN : CHILD_RUNNING;
}

kerf_status tune_children_run(kerf_pool *pool, tune_child *children, int count, int jobs,
                              double limit, double deadline, kerf_error *error) {
  kerf_status status = KERF_OK;
  for (int next = 0, running = 0;; usleep(POLL_MICROSECONDS)) {
    for (tune_child *child = children; child < children + next; child++) {
      if (child->state != CHILD_RUNNING)
        continue;
      const child_state state = state_of(child, limit, status == KERF_OK ? deadline : 0);
      running -= state != CHILD_RUNNING;
      if (state != CHILD_RUNNING && finish(pool, child, state, error) != KERF_OK)
        status = KERF_FAILURE;
    }
    while (status == KERF_OK && next < count && running < jobs && kerf_clock_seconds() < deadline) {
      status = start(&children[next++], error);
      running += status == KERF_OK;
    }
    if (running == 0)
      return status;
  }
}
