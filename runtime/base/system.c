#include <kerf/system.h>

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Returns 0 at the end of the file, or errno. */
static int read_all(int file, size_t limit, kerf_text *text) {
  char chunk[1 << 16];
  for (const size_t start = text->length; !text->failed;) {
    if (text->length - start > limit)
      return EFBIG;
    const ssize_t length = read(file, chunk, sizeof chunk);
    if (length == 0)
      return 0;
    if (length > 0)
      kerf_text_append(text, chunk, (size_t)length);
    else if (errno != EINTR)
      return errno;
  }
  return ENOMEM;
}

static kerf_status read_within(const char *path, size_t limit, kerf_text *text, kerf_error *error) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  const int cause = file < 0 ? errno : read_all(file, limit, text);
  if (file >= 0)
    close(file);
  if (cause == EFBIG)
    return KERF_FAIL(error, "%s is over %zu MB, the limit for a file of Lua", path, limit >> 20);
  return cause ? KERF_FAIL(error, "cannot read %s: %s", path, strerror(cause)) : KERF_OK;
}

kerf_status kerf_file_read(const char *path, kerf_text *text, kerf_error *error) {
  return read_within(path, SIZE_MAX, text, error);
}

kerf_status kerf_file_read_lua(const char *path, kerf_text *text, kerf_error *error) {
  return read_within(path, 64 << 20, text, error);
}

kerf_status kerf_file_write(const char *path, const void *bytes, size_t length, kerf_error *error) {
  char draft[PATH_MAX + 32];
  snprintf(draft, sizeof draft, "%s.%d.part", path, (int)getpid());
  FILE *file = fopen(draft, "wbe");
  if (!file)
    return KERF_FAIL(error, "cannot write %s: %s", path, strerror(errno));
  const bool written = length == 0 || fwrite(bytes, 1, length, file) == length;
  if (fclose(file) == 0 && written && rename(draft, path) == 0)
    return KERF_OK;
  kerf_error_set(error, "cannot write %s: %s", path, strerror(errno));
  unlink(draft);
  return KERF_FAILURE;
}

const char *kerf_folder_temporary(void) {
  const char *chosen = getenv("TMPDIR");
  return chosen && *chosen ? chosen : "/tmp";
}

kerf_status kerf_folder_make(const char *path, kerf_error *error) {
  char parent[PATH_MAX];
  const size_t length = strlen(path);
  if (length == 0 || length >= sizeof parent)
    return KERF_FAIL(error, "cannot make the folder \"%.200s\": its name is empty or too long",
                     path);
  for (size_t end = 1; end <= length; end++) {
    if (path[end] != '/' && path[end] != '\0')
      continue;
    snprintf(parent, end + 1, "%s", path);
    struct stat found;
    if (mkdir(parent, 0777) == 0)
      continue;
    const int cause = errno == EEXIST ? ENOTDIR : errno;
    if (stat(parent, &found) != 0 || !S_ISDIR(found.st_mode))
      return KERF_FAIL(error, "cannot make the folder %s: %s", parent, strerror(cause));
  }
  return KERF_OK;
}

static int remove_entry(const char *path, const struct stat *found, int kind, struct FTW *walk) {
  (void)found, (void)kind, (void)walk;
  remove(path);
  return 0;
}

void kerf_folder_remove(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Returns 0 or errno. With output >= 0 the child writes there, and reads nothing. */
static int spawn(const char *const *argv, int output, pid_t *started) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output >= 0) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  }
  const int cause = posix_spawnp(started, argv[0], &actions, NULL, (char *const *)argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  return cause;
}

/* The child being waited for. posix_spawn stores it before a signal can be handled. */
static _Thread_local pid_t child;

bool kerf_process_signal(int number) {
  return child > 0 && kill(child, number) == 0;
}

static kerf_status wait_for_child(const char *name, int *code, kerf_error *error) {
  int ending = 0;
  const bool ended = TEMP_FAILURE_RETRY(waitpid(child, &ending, 0)) >= 0;
  child = 0;
  if (!ended)
    return KERF_FAIL(error, "cannot wait for %s: %s", name, strerror(errno));
  *code = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
  return KERF_OK;
}

kerf_status kerf_process_run(const char *const *argv, kerf_text *output, int *code,
                             kerf_error *error) {
  int ends[2] = {-1, -1};
  if (output && pipe2(ends, O_CLOEXEC) != 0)
    return KERF_FAIL(error, "cannot run %s: %s", argv[0], strerror(errno));
  const int cause = spawn(argv, ends[1], &child);
  if (output) {
    close(ends[1]);
    read_all(ends[0], SIZE_MAX, output);
    close(ends[0]);
  }
  if (cause)
    return KERF_FAIL(error, "cannot run %s: %s", argv[0], strerror(cause));
  return wait_for_child(argv[0], code, error);
}

/* Reports to `faults` why the program did not start. */
static _Noreturn void become(const char *const *argv, pid_t parent, const sigset_t *mask,
                             int faults) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    raise(SIGKILL);
  sigprocmask(SIG_SETMASK, mask, NULL);
  execvp(argv[0], (char *const *)argv);
  const int cause = errno;
  _exit(write(faults, &cause, sizeof cause) > 0);
}

kerf_status kerf_process_run_tied(const char *const *argv, void (*prepare)(sigset_t *blocked),
                                  int *code, kerf_error *error) {
  const pid_t parent = getpid();
  int ends[2], cause = 0;
  sigset_t all, mask;
  if (pipe2(ends, O_CLOEXEC) != 0)
    return KERF_FAIL(error, "cannot run %s: %s", argv[0], strerror(errno));
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &mask); /* until the child is known */
  child = fork();
  if (child == 0 && prepare)
    prepare(&mask);
  if (child == 0)
    become(argv, parent, &mask, ends[1]);
  cause = child < 0 ? errno : 0;
  sigprocmask(SIG_SETMASK, &mask, NULL);
  close(ends[1]);
  const bool started = TEMP_FAILURE_RETRY(read(ends[0], &cause, sizeof cause)) == 0 && !cause;
  close(ends[0]);
  if (child > 0)
    KERF_TRY(wait_for_child(argv[0], code, error));
  return started ? KERF_OK : KERF_FAIL(error, "cannot run %s: %s", argv[0], strerror(cause));
}

double kerf_clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
