/* Runs that excite two ports in turn, stopped in either excitation. */
#include "tests/restart/results.h"

#define PORTS_RUN "kerf run ports.lua -o out --target \"$TARGET\""

/* Each rank count adds up the cells and faces in an order of its own. */
static const double ROUNDING = 1e-12;

static void expect_same_key(const char *key) {
  ck_assert_str_eq(summary_text(key), test_json_text(test_read("expected/summary.json"), key));
}

static void expect_same_matrices(void) {
  const char *found = summary_text("results.ports.sweep");
  const char *expected = test_json_text(test_read("expected/summary.json"), "results.ports.sweep");
  for (int i = 0; i < 8 * test_json_count(expected, ""); i++) {
    const char *path =
        test_format("[%d].s[%d][%d].%s", i / 8, i / 4 % 2, i / 2 % 2, i % 2 ? "im" : "re");
    ck_assert_double_eq_tol(test_json_number(found, path), test_json_number(expected, path),
                            ROUNDING);
  }
  SHELL("test -s out/ports.s2p");
}

static void expect_uninterrupted_results(void) {
  static const char *const suffixes[] = {"", ".port2"};
  static const char *const columns[][2] = {{"ports", "time_s"}, {"ports", "V1"},
                                           {"ports", "I2"},     {"energy", "energy_j_per_m"},
                                           {"far", "e_phi_re"}, {"far", "total_efficiency"}};
  for (int i = 0; i < KERF_COUNT(suffixes); i++) {
    SHELL("cmp out/p%s.csv expected/p%s.csv", suffixes[i], suffixes[i]);
    for (int c = 0; c < KERF_COUNT(columns); c++)
      expect_same_column(test_format("%s%s.csv", columns[c][0], suffixes[i]), columns[c][1],
                         ROUNDING);
    expect_same_key(test_format("excitations[%d].steps", i));
    expect_same_key(test_format("excitations[%d].ended_by", i));
  }
  expect_same_key("status");
  expect_same_key("steps");
  expect_same_matrices();
}

static void expect_all_frames_and_pictures(void) {
  SHELL("for folder in out expected; do (cd $folder; grep -o 'timestep=\"[^\"]*' *.pvd; "
        "grep -o '|E| at [^<]*<' report.html) > $folder.txt || exit; done; diff out.txt "
        "expected.txt");
  SHELL("cd out && ls $(sed -n 's/.*file=\"\\([^\"]*\\).*/\\1/p' *.pvd)");
  expect_same_key("warnings");
}

static const struct {
  int signal, ranks, resumers;
  const char *after; /* a frame */
} stops[] = {{SIGTERM, 1, 1, "out/f_000001.*"},
             {SIGUSR1, 2, 1, "out/f.port2_000001.*"},
             {SIGKILL, 1, 2, "out/f.port2_000002.*"}};

START_TEST(a_run_that_is_stopped_in_either_excitation_resumes) {
  const bool killed = stops[_i].signal == SIGKILL;
  const int steps = test_is_long() ? 8000 : 3000; /* of each excitation, for a signal to find it */
  const char *run = test_format(PORTS_RUN " --set 'time={ steps = %d }' --set monitors[3].every=%g",
                                steps, steps * 5e-13);
  JOB_RUN(0, "%s -o expected", run);
  job_start("%s -n %d %s", run, stops[_i].ranks, killed ? "--set checkpoint.every_steps=500" : "");
  job_await_file(stops[_i].after);
  job_freeze();
  if (killed)
    job_signal_all(SIGKILL);
  else
    job_signal_rank(0, stops[_i].signal);
  job_signal_all(SIGCONT);
  ck_assert_int_eq(job_wait(), killed ? 128 + SIGKILL : 75);
  job_clear_temporary();
  const long done = step_of(CHECKPOINT) + (_i ? steps : 0);
  JOB_RUN(0, "%s -n %d --restart", run, stops[_i].resumers);
  ASSERT_CONTAINS(job_output(), _i ? "with port 2 excited\n" : "with port 1 excited\n");
  ck_assert_int_eq(summary_count("resumed_from_step"), done);
  expect_uninterrupted_results();
  expect_all_frames_and_pictures();
}

/* The previous checkpoint is of the first excitation's last step. */
START_TEST(a_checkpoint_alone_gives_the_tables_of_every_excitation) {
  JOB_RUN(0, PORTS_RUN " --set checkpoint.every_steps=1000000 -o expected");
  SHELL("mkdir out && cp expected/%s out/checkpoint.h5",
        _i ? "checkpoint.previous.h5" : "checkpoint.h5");
  JOB_RUN(0, PORTS_RUN " --restart");
  ck_assert_int_eq(summary_count("resumed_from_step"),
                   summary_count(_i ? "excitations[0].steps" : "steps"));
  ck_assert_str_eq(summary_text("ended_by"), "decay");
  expect_uninterrupted_results();
}

START_TEST(a_later_end_takes_every_excitation_further) {
  JOB_RUN(0, PORTS_RUN " --set 'time={ steps = 1200 }' -o expected");
  JOB_RUN(0, PORTS_RUN " --set 'time={ steps = 600 }' --set checkpoint.every_steps=500");
  JOB_RUN(0, PORTS_RUN " --set 'time={ steps = 1200 }' --restart");
  ASSERT_CONTAINS(summary_text("warnings"), "starts afresh: the excitation of port 1 ended sooner");
  expect_uninterrupted_results();
}

START_TEST(other_angles_or_excitations_are_refused) {
  JOB_RUN(0, PORTS_RUN " --set checkpoint.every_steps=500");
  JOB_RUN(2, PORTS_RUN " --set 'monitors[5].phi={ 0, 90 }' --restart");
  job_expect_message("monitors[5].phi");
  JOB_RUN(2, PORTS_RUN " --set ports[2].excite=false --restart");
  job_expect_message("is from another case");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("ports");
  TCase *tests = test_case(suite, "ports");
  tcase_add_checked_fixture(tests, jobs_set_up, jobs_tear_down);
  TEST_ADD_SAMPLE(tests, a_run_that_is_stopped_in_either_excitation_resumes, KERF_COUNT(stops), 1);
  TEST_ADD_SAMPLE(tests, a_checkpoint_alone_gives_the_tables_of_every_excitation, 2, 1);
  tcase_add_test(tests, a_later_end_takes_every_excitation_further);
  tcase_add_test(tests, other_angles_or_excitations_are_refused);
  return suite;
}
