/* The signals that stop a run in order, and the example of a batch script. */
#include "tests/restart/results.h"

#include <stdio.h>
#include <stdlib.h>

enum { SUSPENDED = 75, COMMAND = -1, EVERY_PROCESS = -2, EVERY_RANK = -3 };

static const struct {
  int signal, ranks;
  bool alone; /* the solver, without kerf */
  int whom;   /* a rank, or one of the above */
} stops[] = {{SIGTERM, 1, false, COMMAND},       {SIGUSR1, 1, false, COMMAND},
             {SIGTERM, 3, false, COMMAND},       {SIGUSR1, 2, false, COMMAND},
             {SIGTERM, 2, false, EVERY_PROCESS}, /* as a batch system does */
             {SIGTERM, 1, true, COMMAND},        {SIGUSR1, 2, true, COMMAND},
             {SIGTERM, 3, true, EVERY_RANK},     {SIGUSR1, 3, true, 2}};

static void expect_suspension(void) {
  job_expect(SUSPENDED);
  job_expect_message("with --restart");
  ck_assert_str_eq(summary_text("status"), "interrupted");
  ck_assert_int_eq(summary_count("steps"), step_of(CHECKPOINT));
  ck_assert_int_eq(test_csv_column("out/p.csv", "Ex").count, step_of(CHECKPOINT) + 1);
}

START_TEST(a_request_to_stop_leaves_a_checkpoint) {
  const int number = stops[_i].signal, ranks = stops[_i].ranks, whom = stops[_i].whom;
  if (stops[_i].alone)
    job_build("");
  const pid_t command = !stops[_i].alone ? job_start(KERF_RUN " -n %d", ranks)
                        : ranks > 1      ? job_start("mpirun -n %d " SOLVER, ranks)
                                         : job_start(SOLVER);
  job_await_file("out/f_000001.*");
  job_freeze(); /* so that each signal finds its process */
  if (whom == COMMAND)
    kill(command, number);
  if (whom == EVERY_PROCESS)
    job_signal_all(number);
  for (int rank = 0; rank < ranks; rank++)
    if (whom == EVERY_RANK || whom == rank)
      job_signal_rank(rank, number);
  job_signal_all(SIGCONT);
  expect_suspension();
  expect_exact_resumption("", _i == 0 ? 2 : 1);
}
END_TEST

/* Open MPI passes SIGTERM on, kills its ranks a second later, and has an exit status of its own. */
START_TEST(sigterm_to_mpirun_leaves_the_checkpoint_of_a_small_run) {
  job_build("");
  const pid_t command = job_start("mpirun -n 2 " SOLVER);
  job_await_file("out/f_000001.*");
  kill(command, SIGTERM);
  ck_assert_int_ne(job_wait(), 0);
  expect_exact_resumption("", 1);
}
END_TEST

static bool has_signal(pid_t process, const char *set, int number) {
  const char *mask = strstr(test_read(test_format("/proc/%d/status", (int)process)), set);
  return strtoull(mask + strlen(set), NULL, 16) >> (number - 1) & 1;
}

/* Rank 1 is held back, so the others wait for it in MPI's start. */
START_TEST(a_signal_during_the_start_gives_a_checkpoint_of_step_0) {
  static const char options[] =
      "--set time.scheme=leapfrog --set order=2 --set materials[1].conductivity=1e-4 "
      "--set 'initial=function(x, y, z) return y, z, x, z / 400, 0, 0 end'";
  job_build(options);
  job_start("mpirun -n 1 " SOLVER " : -n 1 sh -c 'until test -e go; do sleep 0.01; done; "
            "exec " SOLVER "'");
  while (!job_rank(0) || !has_signal(job_rank(0), "SigCgt:", SIGTERM))
    job_poll();
  job_signal_rank(0, SIGTERM);
  test_write("go", "");
  expect_suspension();
  ck_assert_int_eq(step_of(CHECKPOINT), 0);
  expect_exact_resumption(options, 3);
}
END_TEST

/* mpirun drops a signal that comes before it has ranks. This one starts only after the signal. */
START_TEST(a_signal_that_mpirun_drops_is_sent_again) {
  test_replace_tool("mpirun", "touch ready; until test -e go; do sleep 0.01; done\n"
                              "PATH=${PATH#*:}; exec mpirun \"$@\"");
  const pid_t command = job_start(KERF_RUN " -n 2");
  job_await_file("ready");
  kill(command, SIGTERM);
  while (has_signal(command, "ShdPnd:", SIGTERM))
    job_poll();
  test_write("go", "");
  const int status = job_wait();
  ck_assert_msg(status == SUSPENDED || status == 128 + SIGTERM, "%d: %s", status, job_output());
}
END_TEST

START_TEST(ctrl_c_writes_the_results_and_no_checkpoint) {
  const pid_t command = job_start(KERF_RUN " -n %d", 1 + 2 * _i);
  job_await_file("out/f_000001.*");
  kill(-command, SIGINT);
  job_expect(1);
  job_expect_message("stopped by a signal");
  ck_assert_str_eq(summary_text("status"), "interrupted");
  ck_assert_int_eq(test_csv_column("out/p.csv", "Ex").count, summary_count("steps") + 1);
  ck_assert_int_eq(test_count_files("out", "checkpoint*"), 0);
}
END_TEST

START_TEST(a_second_ctrl_c_ends_a_job_that_is_stuck) {
  const pid_t command = job_start(KERF_RUN " -n 2");
  job_await_file("out/f_000001.*");
  job_signal_rank(1, SIGSTOP);
  kill(-command, SIGINT);
  while (has_signal(command, "ShdPnd:", SIGINT))
    job_poll();
  kill(-command, SIGINT);
  job_expect(128 + SIGINT);
  job_clear_temporary();
}
END_TEST

START_TEST(the_clock_brings_checkpoints) {
  job_start(KERF_RUN " -n 2 --set checkpoint.every_wall_seconds=0.02");
  await_checkpoint(0);
  await_checkpoint(step_of(CHECKPOINT));
  job_signal_all(SIGKILL);
  job_wait();
  job_clear_temporary();
  expect_exact_resumption("--set checkpoint.every_wall_seconds=1e6", 1);
  ck_assert_int_eq(step_of(PREVIOUS), summary_count("resumed_from_step"));
}
END_TEST

/* Stand-ins for Slurm start the solver, and note a request to run the script again. */
START_TEST(the_batch_script_requeues_until_the_run_is_done) {
  static const char script[] = "env SLURM_JOB_ID=7 SLURM_CPUS_PER_TASK=1 bash cavity.slurm";
  job_build("");
  test_replace_tool("srun", "while test \"$1\" != ./solver; do shift; done\n"
                            "exec mpirun -n 2 \"$@\" -o out $MORE");
  test_replace_tool("scontrol", "echo \"$*\" >> requests");
  job_start("%s", script);
  job_await_file("out/f_000001.*");
  job_signal_rank(0, SIGUSR1);
  expect_suspension();
  const long step = step_of(CHECKPOINT);
  JOB_RUN(2, "env MORE=--set=order=0 %s", script);
  JOB_RUN(0, "env MORE=--set=time.steps=%ld %s", step + 10, script);
  ck_assert_int_eq(summary_count("resumed_from_step"), step);
  ck_assert_str_eq(test_read("requests"), "requeue 7\n");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("signals");
  TCase *tests = test_case(suite, "signals");
  tcase_add_checked_fixture(tests, jobs_set_up, jobs_tear_down);
  TEST_ADD_SAMPLE(tests, a_request_to_stop_leaves_a_checkpoint, KERF_COUNT(stops), 0, 3, 4, 8);
  tcase_add_test(tests, sigterm_to_mpirun_leaves_the_checkpoint_of_a_small_run);
  tcase_add_test(tests, a_signal_during_the_start_gives_a_checkpoint_of_step_0);
  tcase_add_test(tests, a_signal_that_mpirun_drops_is_sent_again);
  tcase_add_loop_test(tests, ctrl_c_writes_the_results_and_no_checkpoint, 0, 2);
  tcase_add_test(tests, a_second_ctrl_c_ends_a_job_that_is_stuck);
  tcase_add_test(tests, the_clock_brings_checkpoints);
  tcase_add_test(tests, the_batch_script_requeues_until_the_run_is_done);
  return suite;
}
