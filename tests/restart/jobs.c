#include "tests/restart/jobs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { PROCESS_LIMIT = 256, HANG_SECONDS = 120, POLL_MICROSECONDS = 500 };

static const char temporary[] = "temporary files";
static pid_t command;
static const char *line;
static double started;

void jobs_set_up(void) {
  const char *target = getenv("KERF_TEST_TARGET");
  char *programs = realpath("build/bin", NULL);
  setenv("PATH", test_format("%s:%s", programs, getenv("PATH")), 1);
  free(programs);
  setenv("TARGET", target ? target : "cpu", 1);
  setenv("OTHER_TARGET", target && strstr(target, "cuda") ? "cpu" : "emu:cuda:sm_90", 1);
  SHELL("cp tests/restart/*.lua tests/restart/*.geo tests/restart/*.h5 "
        "build/obj/tests/restart/disk.so apps/maxwell/examples/cavity.slurm '%s'",
        test_path(""));
  ck_assert_int_eq(chdir(test_path("")), 0);
  job_clear_temporary();
  setenv("TMPDIR", test_path(temporary), 1);
  setenv("OMPI_MCA_btl_vader_backing_directory", test_path(temporary), 1);
  setenv("OMPI_MCA_mpi_yield_when_idle", "1", 1);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void jobs_tear_down(void) {
  SHELL("! find '%s' -mindepth 1 | grep .", temporary);
}

void job_clear_temporary(void) {
  kerf_error error;
  kerf_folder_remove(temporary);
  ASSERT_OK(kerf_folder_make(temporary, &error));
}

void job_build(const char *options) {
  static const char *const settings[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                            {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                            {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                            {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                            {"OMPI_MCA_orte_execute_quiet", "1"},
                                            {"EVENT_NOEPOLL", "1"},
                                            {"OMPI_MCA_plm", "isolated"},
                                            {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                            {"OMPI_MCA_pml", "ob1"},
                                            {"OMPI_MCA_btl", "self,vader"},
                                            {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"}};
  for (int i = 0; i < KERF_COUNT(settings); i++)
    setenv(settings[i][0], settings[i][1], 1);
  JOB_RUN(0, "kerf build case.lua --target \"$TARGET\" -o solver %s", options);
}

pid_t job_start(const char *format, ...) {
  char *words = NULL;
  va_list arguments;
  va_start(arguments, format);
  ck_assert_int_gt(vasprintf(&words, format, arguments), 0);
  va_end(arguments);
  line = test_format("exec %s", words);
  free(words);
  const int log = open("log", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  started = kerf_clock_seconds();
  command = fork();
  if (command == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL); /* a shell's background jobs ignore it */
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", line, NULL);
    _exit(EXIT_FAILURE);
  }
  close(log);
  ck_assert_int_gt(command, 0);
  return command;
}

const char *job_output(void) {
  return test_read("log");
}

typedef struct {
  pid_t id, parent;
  char state, name[16];
} process;

static bool read_process(pid_t id, process *found) {
  char text[256];
  snprintf(text, sizeof text, "/proc/%d/stat", (int)id);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  const ssize_t length = file < 0 ? 0 : read(file, text, sizeof text - 1);
  if (file >= 0)
    close(file);
  if (length <= 0)
    return false;
  text[length] = '\0';
  const char *name = strchr(text, '(') + 1, *end = strrchr(text, ')');
  *found = (process){id, (pid_t)strtol(end + 4, NULL, 10), end[2], ""};
  snprintf(found->name, sizeof found->name, "%.*s", (int)(end - name), name);
  return true;
}

static bool is_descendant(process each) {
  while (each.parent != getpid())
    if (each.parent <= 1 || !read_process(each.parent, &each))
      return false;
  return true;
}

static int list_processes(process list[PROCESS_LIMIT]) {
  int count = 0;
  DIR *all = opendir("/proc");
  for (const struct dirent *entry; all && count < PROCESS_LIMIT && (entry = readdir(all));) {
    const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
    count += id > 0 && read_process(id, &list[count]) && is_descendant(list[count]);
  }
  if (all)
    closedir(all);
  return count;
}

void job_signal_all(int number) {
  process list[PROCESS_LIMIT];
  for (int i = list_processes(list); i-- > 0;)
    kill(list[i].id, number);
}

void job_freeze(void) {
  process list[PROCESS_LIMIT];
  for (int running = 1; running;) {
    running = 0;
    for (int i = list_processes(list); i-- > 0;)
      running += !strchr("TZ", list[i].state) && kill(list[i].id, SIGSTOP) == 0;
  }
}

static void pause_or_give_up(void) {
  usleep(POLL_MICROSECONDS);
  if (kerf_clock_seconds() < started + HANG_SECONDS)
    return;
  job_signal_all(SIGKILL);
  ck_abort_msg("`%s` hangs: %.2000s", line, job_output());
}

void job_poll(void) {
  if (waitpid(command, NULL, WNOHANG) != 0)
    ck_abort_msg("`%s` has ended: %.2000s", line, job_output());
  pause_or_give_up();
}

int job_wait(void) {
  int status = -1, ending = 0;
  for (pid_t ended; (ended = waitpid(-1, &ending, WNOHANG)) >= 0 || errno != ECHILD;)
    if (ended == command)
      status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
    else if (ended == 0)
      pause_or_give_up();
  return status;
}

void job_expect(int status) {
  const int found = job_wait();
  ck_assert_msg(found == status, "`%s` gave %d, not %d: %.2000s", line, found, status,
                job_output());
}

static bool is_news(const char *text) {
  static const char *const starts[] = {
      "kerf: target ", "kerf: warning: ", "kerf: reading ", "kerf: meshing ", "kerf: exciting ",
      "kerf: compiling ", "kerf: linking ", "kerf: waiting ", "kerf: prepared ", "kerf: resuming ",
      /* Open MPI's own note of a failed write. */
      "mca_fbtl_posix_pwritev: "};
  for (int i = 0; i < KERF_COUNT(starts); i++)
    if (strncmp(text, starts[i], strlen(starts[i])) == 0)
      return true;
  return strncmp(text + strspn(text, " 0123456789"), "%  step ", 8) == 0;
}

void job_expect_message(const char *part) {
  const char *message = "";
  int count = 0;
  for (const char *rest = job_output(); *(rest += strspn(rest, "\n")); rest += strcspn(rest, "\n"))
    if (!is_news(rest)) {
      message = test_format("%.*s", (int)strcspn(rest, "\n"), rest);
      count++;
    }
  ck_assert_msg(count == 1 && strncmp(message, "kerf: ", 6) == 0 && strstr(message, part),
                "`%s` should say \"%s\" alone: %.2000s", line, part, job_output());
}

bool job_has_draft(void) {
  return test_count_files("out", "checkpoint.h5.*.part") > 0;
}

void job_await_file(const char *pattern) {
  glob_t found;
  while (glob(pattern, 0, NULL, &found) != 0)
    job_poll();
  globfree(&found);
}

/* -1 for a process that is no solver. */
static int rank_of(const process *each) {
  static const char key[] = "OMPI_COMM_WORLD_RANK=";
  char path[64];
  kerf_text variables = {0};
  kerf_error unheard;
  if (strcmp(each->name, "maxwell") != 0 && strcmp(each->name, "solver") != 0)
    return -1;
  snprintf(path, sizeof path, "/proc/%d/environ", (int)each->id);
  kerf_file_read(path, &variables, &unheard);
  const char *found = memmem(kerf_text_string(&variables), variables.length, key, strlen(key));
  const int rank = found ? (int)strtol(found + strlen(key), NULL, 10) : variables.length ? 0 : -1;
  kerf_text_release(&variables);
  return rank;
}

pid_t job_rank(int rank) {
  process list[PROCESS_LIMIT];
  for (int i = list_processes(list); i-- > 0;)
    if (rank_of(&list[i]) == rank)
      return list[i].id;
  return 0;
}

static pid_t await_rank(int rank) {
  pid_t found;
  while (!(found = job_rank(rank)))
    job_poll();
  return found;
}

void job_signal_rank(int rank, int number) {
  ck_assert_int_eq(kill(await_rank(rank), number), 0);
}

void job_limit_files(int rank, long bytes) {
  const struct rlimit limit = {bytes, bytes};
  ck_assert_int_eq(prlimit(await_rank(rank), RLIMIT_FSIZE, &limit, NULL), 0);
}
