/* The scripts that judge other things must be able to fail. */
#include "tests/support/support.h"

#include <sys/stat.h>

static const char *output;

static int shell(const char *command) {
  return test_run((const char *const[]){"bash", "-ec", command, "quickstart", NULL}, &output);
}

static void write_program(const char *name, const char *body) {
  ck_assert_int_eq(chmod(test_write(name, test_format("#!/bin/sh\n%s\n", body)), 0755), 0);
}

/* A 10 x 8 x 6 cm box has modes at 2.3995104, 2.9134590 and 3.1228381 GHz in this band. */
START_TEST(the_cavity_check_passes_the_exact_modes_and_no_others) {
  static const struct {
    const char *first_mode, *report;
    int status;
  } cases[] = {{"{\"frequency_hz\": 2.3995104e9},", "1 1 0         2.39951040      2.39951044", 0},
               {"{\"frequency_hz\": 2.4e9},", "1 of 3 modes are off", 1},
               {"", "1 of 3 modes are off", 1},
               {"{\"frequency_hz\": 2399510400}, {\"frequency_hz\": 2.6e9},", "is no mode", 1}};
  const char *summary =
      test_format("{\"case\": {\"mesh\": {\"box\": {\"size\": [\n10, 8, 6]}, \"unit\": \"cm\"},\n"
                  "\"sources\": [{\"band\": [2e9, 3.3e9]}]}, \"results\": {\"modes\": [%s\n"
                  "{\"frequency_hz\": 2.913459e+09}, {\"frequency_hz\": 3.1228381e+09}]}}\n",
                  cases[_i].first_mode);
  const int status = shell(test_format("LC_ALL=C awk -f apps/maxwell/examples/cavity.awk %s",
                                       test_write("summary.json", summary)));
  ASSERT_CONTAINS(output, cases[_i].report);
  ck_assert_int_eq(status, cases[_i].status);
}
END_TEST

/* With nothing on PATH but this test's folder. */
static int install(const char *needs) {
  return shell(test_format("source .ci/packages.sh; ln -sf \"$(command -v env)\" %s; PATH=%s; %s;"
                           " install_missing",
                           test_path(""), test_path(""), needs));
}

START_TEST(only_missing_packages_are_installed_and_they_are_named) {
  const char *log = test_write("log", "");
  write_program("sudo", "exec \"$@\"");
  write_program("apt-get", test_format("echo \"$*\" >> %s", log));
  ck_assert_int_eq(install("need present true"), 0);
  ck_assert_str_eq(test_read(log), "");
  ck_assert_int_eq(install("need one false; need present true; need two false"), 0);
  ck_assert_str_eq(output, "Installing one two\n");
  ck_assert_str_eq(test_read(log), "-qq update\n-qq install -y --no-install-recommends one two\n");
}
END_TEST

START_TEST(another_system_is_told_what_to_install) {
  ck_assert_int_eq(install("need one false"), 1);
  ASSERT_CONTAINS(output, "no apt-get");
  ASSERT_CONTAINS(output, "run this again: one");
}
END_TEST

/* A checkout whose test programs are the files of this test's folder that start with "t_". */
START_TEST(the_runner_sums_programs_and_counts_a_crash_as_a_failure) {
  write_program("t_good", "echo SKIPPED one: why; echo 3 passed, 0 failed, 1 skipped");
  write_program("t_bad", "echo 1 passed, 2 failed, 0 skipped; exit 1");
  write_program("t_crash", "kill -KILL $$");
  write_program("t_late", "echo 1 passed, 0 failed, 0 skipped; exit 3");
  ck_assert_int_eq(
      shell(test_format("root=$PWD; cd %s; mkdir -p tests build/tests;"
                        " cp \"$root/tests/run\" tests; cp t_* build/tests;"
                        " printf 'build %%s: phony\\n' all build/tests/* > build.ninja",
                        test_path(""))),
      0);
  ck_assert_int_eq(shell(test_path("tests/run")), 1);
  ASSERT_CONTAINS(output, "FAILED t_crash");
  ASSERT_CONTAINS(output, "\n5 passed, 4 failed, 1 skipped\n");
  ck_assert_int_eq(shell(test_path("tests/run t_good")), 0);
  ASSERT_CONTAINS(output, "SKIPPED one: why\n3 passed, 0 failed, 1 skipped\n");
  ck_assert_int_eq(shell(test_path("tests/run t_god")), 2);
  ck_assert_int_eq(shell(test_path("tests/run --without=t_bad '--without=t_[cl]*'")), 0);
  ASSERT_CONTAINS(output, "\n3 passed, 0 failed, 1 skipped\n");
  ck_assert_int_eq(shell(test_path("tests/run --without=t_god")), 2);
  ck_assert_int_eq(shell(test_path("tests/run '--without=t_*'")), 2);
}
END_TEST

/* Two files, each of which includes a third; and whether that is allowed. */
START_TEST(includes_must_run_one_way) {
  static const struct {
    const char *pairs;
    int status;
  } cases[] = {{"apps/a/x.h apps/b/y.h apps/b/y.h runtime/c/z.h", 0},
               {"apps/a/x.h apps/a/y.h apps/a/y.h apps/a/x.h", 1},
               {"apps/a/x.c apps/b/y.h apps/b/z.c apps/a/x.h", 1},
               {"apps/a/x.h apps/b/y.h runtime/c/z.c generator/w.h", 1}};
  const int status = shell(test_format(
      "check=$PWD/.ci/includes; cd %s; mkdir -p apps/{a,b} runtime/c generator; set -- %s; "
      "echo \"#include \\\"$2\\\"\" >$1; echo \"#include \\\"$4\\\"\" >$3; $check",
      test_path(""), cases[_i].pairs));
  ck_assert_int_eq(status, cases[_i].status);
  ck_assert_int_eq(strstr(output, "do not run one way") != NULL, cases[_i].status);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("scripts");
  TCase *tests = test_case(suite, "scripts");
  tcase_add_loop_test(tests, the_cavity_check_passes_the_exact_modes_and_no_others, 0, 4);
  tcase_add_test(tests, only_missing_packages_are_installed_and_they_are_named);
  tcase_add_test(tests, another_system_is_told_what_to_install);
  tcase_add_test(tests, the_runner_sums_programs_and_counts_a_crash_as_a_failure);
  tcase_add_loop_test(test_case(suite, "includes"), includes_must_run_one_way, 0, 4);
  return suite;
}
