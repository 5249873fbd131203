/* Output folders of format 1, each with its case. They are never written again: a release must
 * take them over, and give every key and column that a script could have read from them. */
#include "tests/apps/kerf/sample.h"
#include "tests/support/outputs.h"

#include <glob.h>
#include <math.h>

static const struct {
  const char *problem, *answer;
} samples[] = {
    {"maxwell", "totals.energy_j"},
    {"poisson", "results.p[0].value"},
    {"helmholtz", "results.p[0].re"},
    {"solid", "totals.strain_energy"},
};

/* Far above the solvers' tolerances, and far below a change of units or of meaning. */
static const double TOLERANCE = 1e-6;

static const char *output;

static const char *stored(int sample, const char *name) {
  return test_format("tests/apps/kerf/results1/%s/%s", samples[sample].problem, name);
}

static void copy_sample(int sample) {
  ASSERT_STATUS(test_shell(&output, "cp -r %s '%s'", stored(sample, ""), test_path("out")), 0,
                output);
}

static int run_in_the_copy(void) {
  return TEST_KERF(&output, "run", test_path("out/case.lua"), "-o", test_path("out"), "--target",
                   "cpu");
}

static void expect_the_columns(int sample) {
  glob_t tables;
  ck_assert_int_eq(glob(stored(sample, "*.csv"), 0, NULL, &tables), 0);
  for (size_t i = 0; i < tables.gl_pathc; i++) {
    const char *name = strrchr(tables.gl_pathv[i], '/'), *earlier = test_read(tables.gl_pathv[i]);
    const char *now = test_read(test_path(test_format("out%s", name)));
    const size_t length = strcspn(earlier, "\n");
    ck_assert_msg(strncmp(now, earlier, length) == 0 && strchr(",\n", now[length]),
                  "%s began %.*s, and begins %.200s", name, (int)length, earlier, now);
  }
  globfree(&tables);
}

START_TEST(a_folder_of_format_1_is_taken_over_with_its_keys_and_columns) {
  const char *earlier = test_read(stored(_i, "summary.json"));
  copy_sample(_i);
  ASSERT_STATUS(run_in_the_copy(), 0, output);
  const char *now = test_read(test_path("out/summary.json"));
  ck_assert_str_ne(now, earlier);
  test_json_extends(now, earlier);
  const double answer = test_json_number(earlier, samples[_i].answer);
  ck_assert_double_eq_tol(test_json_number(now, samples[_i].answer), answer,
                          TOLERANCE * fabs(answer));
  expect_the_columns(_i);
  ck_assert_str_eq(test_read(test_path("out/case.lua")), test_read(stored(_i, "case.lua")));
}
END_TEST

START_TEST(a_folder_of_a_later_format_is_refused_and_kept) {
  copy_sample(_i);
  ASSERT_STATUS(
      test_shell(&output, "sed -i 's/format 1/format 2/' '%s'", test_path("out/.kerf-files")), 0,
      output);
  ASSERT_STATUS(run_in_the_copy(), 2, output);
  ASSERT_CONTAINS(output, "this version of kerf");
  ck_assert_str_eq(test_read(test_path("out/summary.json")), test_read(stored(_i, "summary.json")));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("stored results");
  TCase *tests = test_case(suite, "folders");
  tcase_add_loop_test(tests, a_folder_of_format_1_is_taken_over_with_its_keys_and_columns, 0,
                      KERF_COUNT(samples));
  tcase_add_loop_test(tests, a_folder_of_a_later_format_is_refused_and_kept, 0,
                      KERF_COUNT(samples));
  return suite;
}
