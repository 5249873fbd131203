/* A fault on some ranks ends the whole job with one message. The jobs would otherwise be endless.
 */
#include "tests/restart/results.h"

#include <sched.h>
#include <sys/mount.h>

#define OFTEN "--set checkpoint.every_steps=20"

/* Of four ranks, each holds one brick: corner 0 is rank 0's, 4 is rank 3's, and 3 is on 2 and 3. */
static const struct {
  const char *phase, *corners, *exchange;
} faults[] = {{"set_up", "0", "overlap"},         {"set_up", "4", "blocking"},
              {"stepping", "0", "blocking"},      {"stepping", "4", "overlap"},
              {"stepping", "2,3", "nonblocking"}, {"the_end", "0", "overlap"},
              {"the_end", "3", "overlap"},        {"stepping", "0,2,4", "overlap"},
              {"set_up", "0", "blocking"},        {"set_up", "2,4", "overlap"},
              {"stepping", "0", "overlap"},       {"stepping", "4", "blocking"},
              {"stepping", "0,4", "blocking"},    {"the_end", "4", "blocking"}};

START_TEST(an_error_on_some_ranks_ends_the_job_with_one_message) {
  const char *options = test_format("--set phase=%s --set corners={%s} --set parallel.exchange=%s",
                                    faults[_i].phase, faults[_i].corners, faults[_i].exchange);
  SHELL("cp faulty.lua case.lua");
  JOB_RUN(2, KERF_RUN " -n 4 %s", options);
  job_expect_message(test_format("a fault in %s", faults[_i].phase));
  if (strcmp(faults[_i].phase, "set_up") == 0) {
    ck_assert_int_ne(access("out", F_OK), 0);
    return;
  }
  if (strcmp(faults[_i].phase, "stepping") == 0 && faults[_i].corners[0] != '0' &&
      strcmp(faults[_i].exchange, "blocking") == 0)
    return; /* rank 0 may be stuck in a swap, and then writes no summary */
  ck_assert_str_eq(summary_text("status"), "failed");
  ASSERT_CONTAINS(summary_text("cause"), "a fault in");
  ck_assert_int_eq(test_csv_column("out/p.csv", "Ex").count, summary_count("steps") + 1);
}
END_TEST

/* Rank 0 is stuck in a blocking swap, and mpirun by itself takes seconds to end a job: time for
 * each of the three other ranks to lose patience. */
START_TEST(one_rank_speaks_when_rank_0_cannot) {
  SHELL("cp faulty.lua case.lua");
  job_build("--set phase=stepping --set corners={2,3} --set parallel.exchange=blocking");
  JOB_RUN(2, "mpirun -n 4 " SOLVER);
  job_expect_message("a fault in stepping");
}
END_TEST

START_TEST(a_rank_that_dies_ends_the_job_with_one_message) {
  job_start(KERF_RUN " -n 3");
  job_await_file("out/f_000001.*");
  job_signal_rank(2 * _i, _i ? SIGKILL : SIGALRM);
  job_expect(1);
  job_expect_message(_i ? "a rank of the solver was killed" : "ended on signal 14");
}
END_TEST

static void expect_intact_checkpoint(const char *options, const char *message) {
  job_expect(1);
  job_expect_message(message);
  ck_assert_int_eq(test_count_files("out", "*.part*"), 0);
  expect_exact_resumption(options, 2);
}

/* Above what the log needs, and below a checkpoint's rows or a frame's piece. */
enum { FILE_LIMIT = 4096 };

static const struct {
  int ranks, limited;
  const char *options, *message;
} limits[] = {{1, 0, OFTEN, "File too large"},
              {3, 0, OFTEN, "File too large"},
              {3, 2, OFTEN " --set monitors[3].every=1e-4", "the last one is intact"},
              {3, 1, "--set checkpoint.every_steps=500", "cannot write"}};

START_TEST(a_limit_on_one_ranks_files_spares_the_last_checkpoint) {
  job_start(KERF_RUN " %s -n %d", limits[_i].options, limits[_i].ranks);
  await_checkpoint(0);
  job_limit_files(limits[_i].limited, FILE_LIMIT);
  expect_intact_checkpoint(limits[_i].options, limits[_i].message);
}
END_TEST

START_TEST(a_limit_that_would_hang_mpirun_is_an_error) {
  JOB_RUN(0, KERF_RUN " --set time.steps=1");
  JOB_RUN(1, "prlimit --fsize=%d " KERF_RUN " --set time.steps=1 -n 2", 4200 * 1024 - 1);
  job_expect_message("raise `ulimit -f`");
  JOB_RUN(0, "prlimit --fsize=%d " KERF_RUN " --set time.steps=1 -n 2", 4200 * 1024);
}
END_TEST

/* The quota runs out for one rank after the room was found, at each of its writes in turn. */
START_TEST(a_fault_within_a_checkpoint_spares_the_last) {
  const int ranks = _i ? 2 : 1, rank = _i / 2;
  JOB_RUN(0, KERF_RUN " " OFTEN " --set time.steps=40");
  int write = 1;
  for (;; write++) {
    job_start("env FAILING_RANK=%d FAILING_WRITE=%d LD_PRELOAD=./disk.so " KERF_RUN " " OFTEN
              " --set time.steps=60 -n %d --restart",
              rank, write, ranks);
    const int status = job_wait();
    if (status == 0)
      break;
    job_expect_message("; the last one is intact");
    ck_assert_int_eq(status, 1);
    ck_assert(step_of(CHECKPOINT) == 40 && !job_has_draft());
  }
  ck_assert_int_gt(write, 1);
  expect_exact_resumption(OFTEN, 1);
}
END_TEST

/* In a mount namespace of this test's own, which goes with it. */
static bool mounts_small_disk(const char *folder) {
  return unshare(CLONE_NEWNS) == 0 && mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
         mount("none", folder, "tmpfs", 0, "size=1m") == 0;
}

static bool can_mount(void) {
  const char *const argv[] = {"unshare", "-m", "mount", "-t", "tmpfs", "none", "build", NULL};
  kerf_text said = {0};
  kerf_error error;
  int code = 0;
  const bool mounted = kerf_process_run(argv, &said, &code, &error) == KERF_OK && code == 0;
  kerf_text_release(&said);
  return mounted;
}

/* The run fills the disk by itself, with whichever file comes next. */
START_TEST(a_full_disk_spares_the_last_checkpoint) {
  const char *options = _i == 1 ? "--set checkpoint.every_steps=300 --set monitors[3].every=2e-9"
                                : "--set checkpoint.every_steps=200 --set monitors[3].every=1e-4";
  SHELL("mkdir out");
  ck_assert(mounts_small_disk("out"));
  if (_i == 1)
    ck_assert_int_eq(mount("none", "out", "tmpfs", MS_REMOUNT, "size=2m"), 0);
  job_start(KERF_RUN " %s -n %d", options, 1 + _i);
  job_expect(1);
  job_expect_message("No space left on device");
  ck_assert_int_eq(test_count_files("out", "*.part*"), 0);
  ck_assert_int_eq(mount("none", "out", "tmpfs", MS_REMOUNT, "size=16m"), 0);
  expect_exact_resumption(options, 3 - _i);
}
END_TEST

/* Exit status 75 and "interrupted" promise a checkpoint. */
START_TEST(a_stop_that_cannot_be_saved_is_a_failure) {
  const pid_t command = job_start(KERF_RUN " -n 2 --set monitors[3]=nil");
  job_await_file("out/p.csv");
  SHELL("mkdir " CHECKPOINT ".%d.part", (int)job_rank(0));
  kill(command, SIGTERM);
  job_expect(1);
  job_expect_message("cannot write the checkpoint");
  ck_assert_str_eq(summary_text("status"), "failed");
}
END_TEST

START_TEST(a_missing_mpirun_is_named_with_its_package) {
  job_build("");
  SHELL("mkdir few && for tool in kerf sh as ld gcc g++ nvcc ninja pkg-config; do "
        "ln -s \"$(command -v $tool || echo none)\" few/$tool; done");
  JOB_RUN(1, "env PATH=\"$PWD/few\" " KERF_RUN " -n 2");
  job_expect_message("openmpi-bin");
  JOB_RUN(0, "env PATH=\"$PWD/few\" kerf doctor >&2");
  ASSERT_CONTAINS(job_output(), "openmpi-bin");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("failures");
  TCase *tests = test_case(suite, "failures");
  tcase_add_checked_fixture(tests, jobs_set_up, jobs_tear_down);
  TEST_ADD_SAMPLE(tests, an_error_on_some_ranks_ends_the_job_with_one_message, KERF_COUNT(faults),
                  1, 3, 4, 5);
  tcase_add_test(tests, one_rank_speaks_when_rank_0_cannot);
  tcase_add_loop_test(tests, a_rank_that_dies_ends_the_job_with_one_message, 0, 2);
  TEST_ADD_SAMPLE(tests, a_limit_on_one_ranks_files_spares_the_last_checkpoint, KERF_COUNT(limits),
                  0, 2, 3);
  tcase_add_test(tests, a_limit_that_would_hang_mpirun_is_an_error);
  TEST_ADD_SAMPLE(tests, a_fault_within_a_checkpoint_spares_the_last, 3, 2);
  if (test_available(can_mount(), "a_full_disk_spares_the_last_checkpoint", "cannot mount a tmpfs"))
    TEST_ADD_SAMPLE(tests, a_full_disk_spares_the_last_checkpoint, 3, 1);
  tcase_add_test(tests, a_stop_that_cannot_be_saved_is_a_failure);
  tcase_add_test(tests, a_missing_mpirun_is_named_with_its_package);
  return suite;
}
