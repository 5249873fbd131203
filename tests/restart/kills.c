/* A run that is killed at any moment resumes, on other ranks, as if nothing had happened. */
#include "tests/restart/results.h"

#include <stdlib.h>

#define OFTEN "--set checkpoint.every_steps=7"
#define BLOCK                                                                                      \
  "--set \"mesh={ file = 'block.geo', unit = 'm' }\" "                                             \
  "--set \"materials[2]={ on = 'block', model = 'pec' }\""

static const char *const variants[] = {
    "",
    "--set time.scheme=leapfrog --set order=2 --set materials[1].conductivity=1e-4 "
    "--set \"boundaries[2]={ on = 'ymin', type = 'periodic', to = 'ymax' }\"",
    "--set precision=f32 --set mesh.refine=1 --set mesh.box.cells={3,1,1}",
    BLOCK,
    BLOCK " --set mesh.refine=1 --set parallel.exchange=blocking",
    "--set time.scheme=leapfrog --set flux=centered --set precision=f32"};

typedef enum { COMMAND, ONE_RANK, ALL, VICTIM_COUNT } victim;

static int random_below(int limit) {
  static uint64_t state;
  state = (state ? state : (uint64_t)getpid()) * 6364136223846793005u + 1442695040888963407u;
  return (int)((state >> 33) % (uint64_t)limit);
}

static void kill_job(pid_t command, victim whom, int ranks) {
  if (whom == ALL)
    job_freeze(); /* or the command might outlive a rank, and report its death */
  if (whom == COMMAND)
    kill(command, SIGKILL);
  else if (whom == ONE_RANK)
    job_signal_rank(random_below(ranks), SIGKILL);
  else
    job_signal_all(SIGKILL);
  job_expect(whom == ONE_RANK ? 1 : 128 + SIGKILL);
  if (whom == ONE_RANK)
    job_expect_message(" was killed");
  job_clear_temporary();
}

START_TEST(a_run_killed_at_random_ends_as_if_it_never_was) {
  const char *options = test_format("%s " OFTEN, variants[_i]);
  JOB_RUN(0, "kerf check case.lua --target \"$TARGET\" %s", options);
  int ranks = 1 + _i % 3;
  double start_up = 0;
  for (int round = 0; round < (test_is_long() ? 30 : 4); round++, ranks = 1 + ranks % 4) {
    const long before = step_of(CHECKPOINT);
    const double start = kerf_clock_seconds();
    const pid_t command = job_start(KERF_RUN " %s -n %d --restart", options, ranks);
    if (round % 3 == 2) { /* while it starts, reads the checkpoint and rewrites its tables */
      usleep(random_below((int)(1.1e6 * start_up)));
    } else {
      await_checkpoint(before + random_below(60));
      start_up = kerf_clock_seconds() - start;
      usleep(random_below(10000));
    }
    kill_job(command, round % 3 == 2 ? COMMAND : (victim)((round + _i) % VICTIM_COUNT), ranks);
    ck_assert_int_ge(step_of(CHECKPOINT), before);
  }
  expect_exact_resumption(options, ranks);
}
END_TEST

/* The draft outlives the job, which proves that it died between the first byte and the rename. */
START_TEST(a_run_killed_within_a_checkpoint_keeps_the_last) {
  int ranks = 0;
  for (int round = 0; round < (test_is_long() ? 20 : 2); round++) {
    const long before = step_of(CHECKPOINT);
    ranks = 1 + (round + 1) % 3;
    job_start(KERF_RUN " " OFTEN " -n %d --restart", ranks);
    await_checkpoint(before + 100);
    for (job_freeze(); !job_has_draft(); job_freeze()) {
      job_signal_all(SIGCONT);
      job_poll();
      usleep(random_below(2000));
    }
    const char *last = fingerprint("out");
    kill_job(0, ALL, ranks);
    ck_assert(job_has_draft());
    ck_assert_str_eq(fingerprint("out"), last);
  }
  expect_exact_resumption(OFTEN, ranks + 1);
  ck_assert_int_gt(test_json_count(test_read("out/summary.json"), "results.modes"), 0);
}
END_TEST

/* As soon as the solver exists, it has not yet had time to look after itself. */
START_TEST(no_solver_outlives_a_command_killed_as_it_starts) {
  const pid_t command = job_start(KERF_RUN " -n %d", 1 + _i);
  job_signal_rank(_i, SIGSTOP);
  kill(command, SIGKILL);
  job_signal_all(SIGCONT);
  job_expect(128 + SIGKILL);
  job_clear_temporary();
}
END_TEST

START_TEST(a_killed_run_resumes_on_another_target) {
  const char *options = test_format("%s --set time.step=2e-11 " OFTEN, variants[_i]);
  for (int round = 0; round < 2; round++) {
    const long before = step_of(CHECKPOINT);
    job_start(KERF_RUN " %s -n %d --restart %s", options, 2 + round,
              round ? "--target $OTHER_TARGET" : "");
    await_checkpoint(before + (round ? 20 : 200));
    kill_job(0, ALL, 0);
  }
  const long steps = step_of(CHECKPOINT) + 200;
  JOB_RUN(0, KERF_RUN " %s --set time.steps=%ld --restart", options, steps);
  solve_expected(options, steps);
  expect_same_results(1e-12); /* targets add in other orders, for some tens of steps */
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("killed runs");
  TCase *tests = test_case(suite, "kills");
  tcase_add_checked_fixture(tests, jobs_set_up, jobs_tear_down);
  TEST_ADD_SAMPLE(tests, a_run_killed_at_random_ends_as_if_it_never_was, KERF_COUNT(variants), 1);
  tcase_add_test(tests, a_run_killed_within_a_checkpoint_keeps_the_last);
  tcase_add_loop_test(tests, no_solver_outlives_a_command_killed_as_it_starts, 0, 2);
  tcase_add_loop_test(tests, a_killed_run_resumes_on_another_target, 0, test_is_long() ? 2 : 1);
  return suite;
}
