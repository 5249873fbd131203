#include "tests/apps/solid/command/bodies.h"

static void set_up(void) {
  SHELL("cd tests/apps/solid/command && cp *.lua *.geo *.py *.h5 ../../../../docs/solid*.md '%s'",
        test_path(""));
  SHELL("cp build/obj/tests/apps/solid/command/starved.so '%s'", test_path(""));
  jobs_set_up();
  if (!test_is_long()) /* plasticity's kernels take long to compile */
    SHELL("sed -i 's/plastic/yielding.lua/' rubbed.lua");
}

TCase *body_case(Suite *suite, const char *name) {
  TCase *tests = test_case(suite, name);
  tcase_add_checked_fixture(tests, set_up, jobs_tear_down);
  return tests;
}

const char *body_set(const char *key, const char *value) {
  return test_format(" --set '%s=%s' ", key, value);
}

double body_number(const char *key) {
  return test_json_number(test_read("out/summary.json"), key);
}

void body_expect_refusal(const char *file, const char *words, const char *part) {
  BODY_RUN(2, file, "%s -o refused", words);
  job_expect_message(part);
  ck_assert_msg(access("refused", F_OK) != 0, "%s made the folder", words);
}

void body_keep(void) {
  SHELL("rm -rf expected && mv out expected");
}

void body_expect_same(double tolerance) {
  static const char *const columns[][2] = {{"energy.csv", "strain_energy_j"},
                                           {"forces.csv", "wall_fz"},
                                           {"forces.csv", "tip_fz"},
                                           {"forces.csv", "tip_uz"},
                                           {"p.csv", "ux1"},
                                           {"p.csv", "uz1"},
                                           {"p.csv", "p1"}};
  expect_same_column("energy.csv", "time_s", 0);
  for (int i = 0; i < KERF_COUNT(columns); i++)
    expect_same_column(columns[i][0], columns[i][1], tolerance);
  if (strcmp(summary_text("case.analysis.type"), "dynamic") == 0)
    expect_same_column("energy.csv", "kinetic_energy_j", tolerance);
}

const char *body_fields(const char *files) {
  const char *output = NULL;
  const int status = test_shell(&output, TEST_PYTHON " read_fields.py %s", files);
  ck_assert_msg(status == 0, "%.2000s", output);
  return output;
}
