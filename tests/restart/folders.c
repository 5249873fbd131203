/* What --restart and --overwrite make of each state of the output folder. */
#include "tests/restart/results.h"
#include "tests/support/outputs.h"

#include <stdlib.h>

#define SAVING "--set checkpoint.every_steps=150 --set time.stop=6e-8"

/* Leaves the folder as a run that was killed after its last frame would. */
static void leave_unfinished(int ranks) {
  JOB_RUN(0, KERF_RUN " " SAVING " -o expected");
  JOB_RUN(0, KERF_RUN " " SAVING " -n %d", ranks);
  SHELL("mv " PREVIOUS " " CHECKPOINT " && rm out/summary.json out/report.html");
  ck_assert_int_eq(step_of(CHECKPOINT), 300);
}

static void expect_resumption(long step) {
  ASSERT_CONTAINS(job_output(), test_format("kerf: resuming from step %ld of", step));
  ck_assert_int_eq(summary_count("resumed_from_step"), step);
}

START_TEST(restart_with_no_checkpoint_starts_afresh) {
  solve_expected("", 100);
  for (int ranks = 2; ranks > 0; ranks--) {
    JOB_RUN(0, KERF_RUN " --set time.steps=100 -n %d --restart", ranks);
    ck_assert(!test_json_has(test_read("out/summary.json"), "resumed_from_step"));
    expect_same_results(0);
  }
}
END_TEST

START_TEST(an_unfinished_run_is_replaced_only_on_request) {
  leave_unfinished(1);
  job_build(SAVING);
  const char *before = fingerprint("out");
  static const char *const commands[] = {KERF_RUN " " SAVING, SOLVER, "mpirun -n 2 " SOLVER};
  for (int i = 0; i < KERF_COUNT(commands); i++) {
    JOB_RUN(2, "%s", commands[i]);
    job_expect_message("did not finish; resume it with --restart, replace it with --overwrite");
    ck_assert_str_eq(fingerprint("out"), before);
  }
  JOB_RUN(0, KERF_RUN " --set time.steps=100 -n 2 --overwrite");
  ck_assert_int_eq(test_count_files("out", "checkpoint*"), 0);
  solve_expected("", 100);
  expect_same_results(0);
}
END_TEST

START_TEST(a_finished_run_is_replaced_with_its_checkpoint) {
  JOB_RUN(0, KERF_RUN " " SAVING);
  JOB_RUN(0, KERF_RUN " --set time.steps=10 --set materials[1].eps_r=2");
  ck_assert_int_eq(test_count_files("out", "checkpoint*"), 0);
}
END_TEST

START_TEST(restart_of_a_finished_run_changes_no_result) {
  JOB_RUN(0, KERF_RUN " " SAVING " -o expected");
  JOB_RUN(0, KERF_RUN " " SAVING " -n 3");
  JOB_RUN(0, KERF_RUN " " SAVING " -n 2 --restart");
  expect_resumption(summary_count("steps"));
  expect_same_results(0);
}
END_TEST

/* The first run's last frame and energy row are not the longer run's, and must go. */
START_TEST(a_later_stop_takes_a_finished_run_further) {
  JOB_RUN(0, KERF_RUN " " SAVING " -n 2");
  const long steps = summary_count("steps");
  const char *step = summary_text("time_step_s");
  JOB_RUN(0, KERF_RUN " --set time.stop=1e-7 --restart");
  expect_resumption(steps);
  ck_assert_str_eq(summary_text("time_step_s"), step);
  ck_assert_int_eq(step_of(CHECKPOINT), summary_count("steps"));
  JOB_RUN(0, KERF_RUN " --set time.stop=1e-7 --set time.step=%s -o expected", step);
  expect_same_results(0);
  ck_assert_int_gt(test_json_count(test_read("out/summary.json"), "results.modes"), 0);
}
END_TEST

START_TEST(tables_come_back_whatever_became_of_them) {
  leave_unfinished(2);
  SHELL("rm out/p.csv out/f.pvd && echo 1,2 >> out/energy.csv && : > out/modes.csv && "
        "touch " CHECKPOINT ".1.part " CHECKPOINT ".1.part.locktest.0");
  JOB_RUN(0, KERF_RUN " " SAVING " --restart");
  expect_resumption(300);
  expect_same_results(0);
}
END_TEST

START_TEST(the_previous_checkpoint_serves_when_the_last_is_gone) {
  leave_unfinished(1);
  SHELL("mv " CHECKPOINT " " PREVIOUS);
  JOB_RUN(2, KERF_RUN " " SAVING);
  job_expect_message("checkpoint.previous.h5 is the checkpoint of a run that did not finish");
  JOB_RUN(0, KERF_RUN " " SAVING " -n 2 --restart");
  expect_resumption(300);
  expect_same_results(0);
  ck_assert_int_eq(step_of(PREVIOUS), 300);
}
END_TEST

static void expect_only_frames_that_exist(void) {
  ASSERT_CONTAINS(summary_text("warnings"), "from before the checkpoint are not in");
  SHELL("test $(grep -c vtu out/f.pvd) = %ld", summary_count("results.f.frames"));
  SHELL("cd out && ls $(sed -n 's/.*file=\"\\(.*\\)\".*/\\1/p' f.pvd) f.pvd && grep -q vtu f.pvd");
}

START_TEST(a_checkpoint_alone_resumes_in_a_new_folder) {
  leave_unfinished(2);
  SHELL("mv out old && mkdir out && cp old/checkpoint.h5 out && echo mine > out/notes.txt");
  JOB_RUN(0, KERF_RUN " " SAVING " -n 3 --restart");
  expect_resumption(300);
  expect_same_tables(0);
  expect_only_frames_that_exist();
  JOB_RUN(0, KERF_RUN " --set time.steps=1");
  ck_assert_int_eq(test_count_files("out", "checkpoint*"), 0);
  ck_assert_str_eq(test_read("out/notes.txt"), "mine\n");
}
END_TEST

START_TEST(what_shapes_no_result_may_change) {
  static const char changes[] =
      "--set monitors[2].band={2e8,4e8} --set parallel.exchange=blocking --set "
      "time.check_step=false "
      "--set 'exact=function() return 1, 0, 0, 0, 0, 0 end' --set checkpoint.every_steps=40";
  JOB_RUN(0, KERF_RUN " --set time.steps=300 --set checkpoint.every_steps=1000");
  SHELL("echo '-- a remark' >> case.lua");
  expect_exact_resumption(changes, 2);
}
END_TEST

START_TEST(probes_may_pass_the_soft_limit_on_open_files_but_not_the_hard) {
  SHELL("sed -i 's/^return/local case =/' case.lua && echo 'for i = 1, 200 do "
        "case.monitors[i] = { type = \"probe\", name = \"p\" .. i, at = listener } end "
        "case.time.steps = 4 return case' >> case.lua");
  JOB_RUN(0, "sh -c 'ulimit -Sn 128 && " KERF_RUN "'");
  ck_assert_int_eq(test_csv_column("out/p200.csv", "Ez").count, 5);
  const char *before = fingerprint("out");
  JOB_RUN(2, "sh -c 'ulimit -n 128 && " KERF_RUN "'");
  job_expect_message("monitors: 200 of them keep a table open");
  ck_assert_str_eq(fingerprint("out"), before);
}
END_TEST

START_TEST(version_1_still_resumes) {
  SHELL("mkdir out && cp version1.h5 " CHECKPOINT " && cp version1.lua case.lua");
  JOB_RUN(0, KERF_RUN " --set time.steps=60 -n %d --restart", 1 + 2 * _i);
  expect_resumption(20);
  solve_expected("", 60);
  expect_same_tables(1e-12); /* the kernels of another release or target round differently */
  expect_only_frames_that_exist();
}
END_TEST

/* Its sums are of sides, of cells and of a point. */
START_TEST(version_2_still_resumes) {
  static const char *const columns[][2] = {
      {"far.csv", "e_theta_re"}, {"power.csv", "power_w"}, {"point.csv", "Hy_im"}};
  SHELL("mkdir out && cp version2.h5 " CHECKPOINT " && cp version2.lua case.lua");
  JOB_RUN(0, KERF_RUN " --set time.steps=90 -n 3 --restart");
  expect_resumption(45);
  solve_expected("", 90);
  for (int i = 0; i < KERF_COUNT(columns); i++) {
    const test_series found = test_csv_column(test_format("out/%s", columns[i][0]), columns[i][1]);
    const test_series wanted =
        test_csv_column(test_format("expected/%s", columns[i][0]), columns[i][1]);
    ck_assert(found.count == 2 && wanted.count == 2);
    for (int row = 0; row < 2; row++) /* to the rounding of another release's kernels */
      ck_assert_double_eq_tol(found.values[row] / wanted.values[row], 1, 1e-9);
  }
}
END_TEST

START_TEST(version_2_still_resumes_with_a_port_a_layer_poles_and_levels) {
  SHELL("mkdir out && cp version2_full.h5 " CHECKPOINT " && cp version2_full.lua case.lua");
  JOB_RUN(0, KERF_RUN " --set time.steps=200 --restart");
  expect_resumption(21);
  solve_expected("", 200);
  ck_assert_int_gt(test_json_count(test_read("out/summary.json"), "cells_by_level"), 1);
  expect_same_column("p.csv", "Ez", 1e-11);
  expect_same_column("ports.csv", "V1", 1e-11);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("restart and overwrite");
  TCase *tests = test_case(suite, "folders");
  tcase_add_checked_fixture(tests, jobs_set_up, jobs_tear_down);
  tcase_add_test(tests, restart_with_no_checkpoint_starts_afresh);
  tcase_add_test(tests, an_unfinished_run_is_replaced_only_on_request);
  tcase_add_test(tests, a_finished_run_is_replaced_with_its_checkpoint);
  tcase_add_test(tests, restart_of_a_finished_run_changes_no_result);
  tcase_add_test(tests, a_later_stop_takes_a_finished_run_further);
  tcase_add_test(tests, tables_come_back_whatever_became_of_them);
  tcase_add_test(tests, the_previous_checkpoint_serves_when_the_last_is_gone);
  tcase_add_test(tests, a_checkpoint_alone_resumes_in_a_new_folder);
  tcase_add_test(tests, what_shapes_no_result_may_change);
  tcase_add_test(tests, probes_may_pass_the_soft_limit_on_open_files_but_not_the_hard);
  TEST_ADD_SAMPLE(tests, version_1_still_resumes, 2, 1);
  tcase_add_test(tests, version_2_still_resumes);
  tcase_add_test(tests, version_2_still_resumes_with_a_port_a_layer_poles_and_levels);
  return suite;
}
