/* kerf tune as a user runs it, and the commands that use its winners. */
#include "generator/build/tuning.h"
#include "tests/apps/kerf/sample.h"
#include "tests/support/outputs.h"

#include <stdlib.h>
#include <unistd.h>

#define CURL "curl --order 3 --target avx2"
#define TUNE "build/bin/kerf tune " CURL " --budget 800 --knob form=blocked --knob prefetch=no"
#define WINNER "schedule=simd form=blocked prefetch=no rows=2"

static const char *output, *database;

static void isolate(void) {
  database = test_path("cache/tuning.txt");
  setenv("KERF_CACHE", test_path("cache"), 1);
  setenv("KERF_TUNING", database, 1);
}

/* Stands in for the whole build. Its bench program notes its knobs in $RUNS, and then does as
 * `cases`, of a shell's `case` on them, say. `rate` prints a result. */
static void replace_build(const char *building, const char *cases) {
  setenv("RUNS", test_write("runs", ""), 1);
  test_replace_tool(
      "ninja", test_format("cd \"$2\"\n"
                           "if [ ! -L prefix ]; then\n"
                           "  case $(grep -h Knobs: kerf_curl*.c) in %s esac\n"
                           "  for source in *.c; do echo object >\"${source%%.c}.o\"; done; exit\n"
                           "fi\n"
                           "knobs=$(sed -n 's/.*Knobs: //p' ../kerf_curl*.c)\n"
                           "printf '#!/bin/sh\\nknobs=\"%%s\"\\n' \"$knobs\" >bench\n"
                           "cat >>bench <<'END'\n"
                           "echo \"$knobs\" >>\"$RUNS\"\n"
                           "rate() { echo \"{\\\"gdofs_per_s\\\": $1}\"; }\n"
                           "case $knobs in %s *'no rows=2') rate 1.5;; *) rate 1;; esac\n"
                           "END\n"
                           "chmod +x bench",
                           building, cases));
}

static const char *tune_json(const char *command) {
  ASSERT_STATUS(test_shell(&output, "%s --json >%s", command, test_path("json")), 0, output);
  return test_read(test_path("json"));
}

/* Of the candidate whose knobs end so. */
static const char *field_of(const char *json, const char *ending, const char *field) {
  for (int i = 0; i < test_json_count(json, "candidates"); i++) {
    const char *knobs = test_json_text(json, test_format("candidates[%d].knobs", i));
    if (strcmp(knobs + strlen(knobs) - strlen(ending), ending) == 0)
      return test_json_text(json, test_format("candidates[%d].%s", i, field));
  }
  return "there is no such candidate";
}

static const char *generated_text(void) {
  ASSERT_STATUS(test_shell(&output, "build/bin/kerf gen " CURL " -o %s", test_path("gen")), 0,
                output);
  return test_read(test_path("gen/kerf_curl_tet_p3_f64.c"));
}

START_TEST(winner_is_stored_and_used_unless_told_not_to) {
  replace_build("", "");
  ASSERT_STATUS(test_shell(&output, TUNE), 0, output);
  ASSERT_CONTAINS(output, "winner " WINNER ": 1.5 GDoF/s against the default's 1 (+50.0%)");
  ck_assert_int_eq(test_count_files(test_path("cache/.tuning"), "*"), 0);
  ASSERT_CONTAINS(generated_text(), WINNER);
  ASSERT_CONTAINS(output, test_format("tuned knobs " WINNER ", from %s", database));
  unsetenv("KERF_TUNING");
  ASSERT_CONTAINS(generated_text(), WINNER);
  setenv("KERF_TUNING", "none", 1);
  ck_assert_ptr_null(strstr(generated_text(), WINNER));
}
END_TEST

START_TEST(equal_rates_store_nothing) {
  replace_build("", "*) rate 1;;");
  ck_assert_str_eq(test_json_text(tune_json(TUNE), "winner"), "null");
  ck_assert_int_ne(access(database, F_OK), 0);
}
END_TEST

START_TEST(faulty_candidates_are_survived) {
  replace_build("*'no rows=1') echo 'a.c:1: error: too hard'; exit 1;;",
                "*'no rows=3') kill -SEGV $$;; *'no rows=6') sleep 1000;; *'no rows=8') echo;;");
  const char *json = tune_json("ulimit -c 0; " TUNE);
  ASSERT_CONTAINS(field_of(json, "no rows=1", "reason"), "does not compile: error: too hard");
  ASSERT_CONTAINS(field_of(json, "no rows=3", "reason"), "its run ended on signal 11");
  ASSERT_CONTAINS(field_of(json, "no rows=6", "reason"), "its run was stopped after");
  ASSERT_CONTAINS(field_of(json, "no rows=8", "reason"), "no result");
  ck_assert_str_eq(test_json_text(json, "winner"), WINNER);
}
END_TEST

START_TEST(default_that_fails_is_an_error_and_is_tried_again) {
  replace_build("", "*) [ -e \"$RUNS.well\" ] || { echo 'kerf: no memory'; exit 1; }; rate 1;;");
  ASSERT_STATUS(test_shell(&output, TUNE), 1, output);
  ASSERT_CONTAINS(output, "do not work: no memory");
  test_write("runs.well", "");
  ASSERT_STATUS(test_shell(&output, TUNE), 0, output);
}
END_TEST

/* The candidate with rows=6 ends the tuner that times it, once. */
START_TEST(interrupted_search_repeats_nothing_that_was_finished) {
  replace_build("",
                test_format("*'no rows=6') mkdir \"$RUNS.once\" && kill -%s $PPID && exec sleep "
                            "1000; rate 1;; *'no rows=2') rate 1;;",
                            _i ? "KILL" : "TERM"));
  ck_assert_int_gt(test_shell(&output, TUNE), 128);
  const char *json = tune_json(TUNE);
  ck_assert_double_ge(test_json_number(json, "resumed"), 2);
  ck_assert_str_eq(test_json_text(json, "complete"), "true");
  test_shell(&output, "sort \"$RUNS\" | uniq -d");
  ck_assert_str_eq(output, "schedule=simd form=blocked prefetch=no rows=6\n");
}
END_TEST

START_TEST(damaged_database_is_reported_and_kept) {
  replace_build("", "");
  setenv("KERF_TUNING", test_write("damaged", "kerf-tuning 1\navx2 | AMD"), 1);
  ck_assert_ptr_null(strstr(generated_text(), WINNER));
  ASSERT_CONTAINS(output, "warning: the tuning database is ignored");
  ASSERT_STATUS(test_shell(&output, TUNE), 0, output);
  ASSERT_CONTAINS(output, test_format("is kept as %s", test_path("damaged.kept-1")));
  ASSERT_CONTAINS(generated_text(), WINNER);
}
END_TEST

START_TEST(database_that_cannot_be_written_is_refused_first) {
  setenv("KERF_TUNING", test_format("%s/tuning.txt", test_write("file", "")), 1);
  ASSERT_STATUS(test_shell(&output, TUNE), 2, output);
  ASSERT_CONTAINS(output, "name another database in KERF_TUNING");
  ck_assert_ptr_null(strstr(output, "compiling"));
}
END_TEST

/* With the real compiler and reference. One candidate is given a wrong sign. */
START_TEST(wrong_kernel_is_caught_by_the_reference) {
  test_replace_tool("gcc", "for word; do case $word in kerf_curl*.c)\n"
                           "  grep -q 'form=blocked' $word && sed -i 's/ + sums/ - sums/' $word;;\n"
                           "esac; done; real \"$@\"");
  const char *json = tune_json("build/bin/kerf tune curl --order 1 --target avx2 --dofs 2000 "
                               "--budget 800 --knob prefetch=yes --knob rows=4");
  ck_assert_str_eq(field_of(json, "unrolled prefetch=yes rows=4", "state"), "rated");
  ASSERT_CONTAINS(field_of(json, "blocked prefetch=yes rows=4", "reason"),
                  "differs from the reference");
}
END_TEST

static double final_energy(const char *command) {
  const char *folder = test_path("out");
  ASSERT_STATUS(test_shell(&output, "%s -o %s", command, folder), 0, output);
  const test_series energy = test_csv_column(test_format("%s/energy.csv", folder), "energy_j");
  return energy.values[energy.count - 1];
}

/* The winner's tiles are narrower than the default's, so an energy kernel that missed it would read
 * the fields wrongly. The two runs differ only by rounding. */
START_TEST(tuned_solver_is_bound_and_gives_the_same_energy) {
  const kerf_request request = {"maxwell", "tet", "f32", .order = 1};
  const char *path = sample_case(SAMPLE_BOX), *solver = test_path("solver"), *kept = NULL;
  kerf_pool pool = {0};
  kerf_error error;
  kerf_target target;
  kerf_winner winner;
  ASSERT_OK(kerf_target_resolve("emu:cuda", &target, &error));
  ASSERT_OK(kerf_tuning_key(&pool, &target, &request, &winner, &error));
  winner.fixed = "";
  winner.knobs = "schedule=thread form=blocked rows=2 width=8";
  winner.speed_up = 2;
  ASSERT_OK(kerf_winners_store(&pool, database, &winner, &kept, &error));
  ASSERT_STATUS(
      TEST_KERF(&output, "build", path, "--target=emu:cuda", "--set=precision=f32", "-o", solver),
      0, output);
  ASSERT_CONTAINS(output, "tuned knobs schedule=thread");
  setenv("KERF_TUNING", "none", 1);
  const double tuned = final_energy(solver);
  const double plain = final_energy(test_format("build/bin/kerf run %s --target avx2", path));
  ck_assert_double_eq_tol(tuned / plain, 1, 1e-4);
}
END_TEST

START_TEST(without_the_device_the_compiler_ranks_and_nothing_is_stored) {
  const char *json = tune_json("CUDA_VISIBLE_DEVICES= build/bin/kerf tune bp1 --order 1 --target "
                               "cuda:sm_90 --budget 800 --knob prefetch=no --knob cells=14 "
                               "--knob registers=64");
  ASSERT_CONTAINS(output, "ranked by the compiler's resource report, and nothing is timed");
  ck_assert_str_eq(test_json_text(json, "timed"), "false");
  ck_assert_str_eq(test_json_text(json, "winner"), "null");
  ck_assert_double_gt(test_json_number(json, "candidates[0].registers"), 8);
  ck_assert_double_gt(test_json_number(json, "candidates[0].shared_bytes"), 0);
  ck_assert_int_ne(access(database, F_OK), 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("tune_command");
  TCase *tests = test_case(suite, "scripted");
  tcase_add_checked_fixture(tests, isolate, NULL);
  tcase_add_test(tests, winner_is_stored_and_used_unless_told_not_to);
  tcase_add_test(tests, equal_rates_store_nothing);
  tcase_add_test(tests, faulty_candidates_are_survived);
  tcase_add_test(tests, default_that_fails_is_an_error_and_is_tried_again);
  tcase_add_loop_test(tests, interrupted_search_repeats_nothing_that_was_finished, 0, 2);
  tcase_add_test(tests, damaged_database_is_reported_and_kept);
  tcase_add_test(tests, database_that_cannot_be_written_is_refused_first);
  tests = test_case(suite, "compiled");
  tcase_add_checked_fixture(tests, isolate, NULL);
  tcase_add_test(tests, wrong_kernel_is_caught_by_the_reference);
  tcase_add_test(tests, tuned_solver_is_bound_and_gives_the_same_energy);
  if (test_has_nvcc("ranking without the device"))
    tcase_add_test(tests, without_the_device_the_compiler_ranks_and_nothing_is_stored);
  return suite;
}
