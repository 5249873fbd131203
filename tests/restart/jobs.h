/* Starts, watches and signals kerf's processes. A test has one job at a time, and adopts its
 * orphans, so every process that it can signal is a descendant of its own. */
#ifndef TESTS_RESTART_JOBS_H
#define TESTS_RESTART_JOBS_H

#include "tests/generator/build/tools.h"
#include "tests/support/outputs.h"

#include <signal.h>
#include <unistd.h>

/* Lines of shell. KERF_RUN solves case.lua into out, and SOLVER does so once job_build has run. */
#define KERF_RUN "kerf run case.lua -o out --target \"$TARGET\""
#define SOLVER "./solver -o out"

/* Moves to the test's own folder, with a copy of tests/restart, kerf on PATH, and an empty TMPDIR.
 * TARGET is KERF_TEST_TARGET or cpu, and OTHER_TARGET has other kernels and another layout. */
void jobs_set_up(void);

/* Fails if a temporary file is left. */
void jobs_tear_down(void);

/* Empties TMPDIR, as processes that were killed cannot. */
void job_clear_temporary(void);

/* Builds ./solver, and gives mpirun the settings of a small machine. */
void job_build(const char *options);

/* Runs a command in a process group of its own. */
pid_t job_start(const char *format, ...) KERF_PRINTF(1);

/* Waits until none of its processes is left. Gives its exit status, or 128 plus its signal. */
int job_wait(void);
void job_expect(int status);

/* Starts it, and expects that status. */
#define JOB_RUN(status, ...) (job_start(__VA_ARGS__), job_expect(status))

/* Its standard error. */
const char *job_output(void);

/* Fails unless its output has one line other than news and warnings, and that line has this part.
 */
void job_expect_message(const char *part);

/* Fails if it has ended, or has been waited for so long that it must hang. For loops that poll. */
void job_poll(void);

/* Whether a checkpoint is being written, or was when the job died. */
bool job_has_draft(void);

void job_await_file(const char *pattern);

/* The solver of that rank, or 0 if there is none yet. */
pid_t job_rank(int rank);

void job_signal_rank(int rank, int number);
void job_signal_all(int number);

/* Returns once no process of the job runs. SIGCONT to all undoes it. */
void job_freeze(void);

/* From now on, the files that the rank writes end at so many bytes. */
void job_limit_files(int rank, long bytes);

#define SHELL(...)                                                                                 \
  do {                                                                                             \
    const char *test_said = NULL;                                                                  \
    const int test_code = test_shell(&test_said, __VA_ARGS__);                                     \
    ck_assert_msg(test_code == 0, "status %d: %.2000s", test_code, test_said);                     \
  } while (0)

#endif
