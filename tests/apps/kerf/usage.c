/* The command line, and the commands that compile nothing. */
#include "tests/apps/kerf/sample.h"
#include "tests/support/outputs.h"

#include <stdlib.h>

static const char *output;

static const char *const commands[] = {"run",   "check",     "build",  "new",  "gen",
                                       "bench", "mesh info", "doctor", "tune", "roofline"};

START_TEST(every_command_has_help_with_an_example_and_is_in_the_manual) {
  const char *command = commands[_i];
  ASSERT_STATUS(TEST_KERF(&output, "--help"), 0, output);
  ASSERT_CONTAINS(output, test_format("\n  %s ", command));
  ASSERT_STATUS(test_shell(&output, "build/bin/kerf %s --help 2>/dev/null", command), 0, output);
  ASSERT_CONTAINS(output, test_format("Usage: kerf %s", command));
  ASSERT_CONTAINS(output, test_format("Example:\n  kerf %s", command));

  const char *manual = test_read("docs/commands.md");
  ASSERT_CONTAINS(manual, test_format("kerf %s", command));
  for (const char *line = output; (line = strstr(line, "\n  -")); line++)
    ASSERT_CONTAINS(manual, test_format("`%.*s", (int)strcspn(line + 3, ", "), line + 3));
}
END_TEST

START_TEST(version_is_one_line) {
  ASSERT_STATUS(TEST_KERF(&output, "--version"), 0, output);
  ck_assert_int_eq(strncmp(output, "kerf ", 5), 0);
  ck_assert_int_eq(5 + strspn(output + 5, "0123456789."), strlen(output) - 1);
}
END_TEST

/* $CASE is a valid case. */
static const char *const mistakes[][2] = {
    {"", "kerf --help"},
    {"rnu $CASE", "no command \"rnu\"; did you mean run?"},
    {"frobnicate", "use run, check"},
    {"mesh", "kerf mesh info FILE"},
    {"run", "needs a CASE.lua"},
    {"run $CASE other.lua", "takes one CASE.lua"},
    {"run absent.lua", "cannot read absent.lua"},
    {"run -- --help", "cannot read --help"},
    {"run $CASE --tagret cpu", "no option \"--tagret\"; did you mean --target?"},
    {"run $CASE --target", "--target needs a value"},
    {"run $CASE --target=", "--target needs a value"},
    {"run $CASE -o --overwrite", "-o needs a value"},
    {"run $CASE --overwrite=yes", "takes no value"},
    {"run $CASE --target=arm", "--target: no target \"arm\"; use auto"},
    {"run $CASE --target hip:gfx1100", "give gfx90a"},
    {"run $CASE -n 1.5", "-n"},
    {"run $CASE -n 0", "-n: \"0\" is not a whole number from 1"},
    {"run $CASE --restart --overwrite", "give one"},
    {"run $CASE -o $CASE", "name another folder with -o"},
    {"build $CASE -o $CASE", "not a solver; name a new file"},
    {"build $CASE -o $CASE/a/solver", "Not a directory"},
    {"mesh prepare $CASE --parts 2", "needs --parts N and -o FILE.h5"},
    {"tune curl", "needs --order"},
    {"tune curl --order 1 --budget 0", "--budget: \"0\" is not a whole number from 1"},
    {"tune dot --order 1", "no benchmark for a kernel \"dot\""},
    {"tune curl --order 1 --target cpu --knob waves=2", "has no knob \"waves\""},
    {"roofline curl", "needs -o DIR"},
    {"new maxwel", "no problem \"maxwel\"; use maxwell"},
    {"doctor now", "takes only options"},
    {"gen curl -o $CASE.d", "needs --order"},
    {"gen curl --order 1", "needs -o DIR"},
    {"gen curl --order 1 -o $CASE", "name another folder"},
    {"gen curl --order 9 -o $CASE.d", "--order: \"9\" is not an order from 1 to 8"},
    {"gen crul --order 1 -o $CASE.d", "crul"},
    {"gen curl --order 1 --element cube -o $CASE.d", "cube"},
    {"gen curl --order 1 --precision f16 -o $CASE.d", "f16"},
    {"gen curl --order 1 --knob colour=red -o $CASE.d", "colour"},
    {"bench curl --order 3-2", "--order: \"3-2\""},
    {"bench curl --order 1,", "--order: \"1,\""},
    {"bench curl --order 1 --dofs 1.5", "--dofs: \"1.5\" is not a whole number"},
    {"bench curl --order 1 --dofs nan", "--dofs: \"nan\""},
    {"bench curl --order 1 --dofs 3MB", "--dofs: \"3MB\""},
    {"bench curl --order 1 --repeats -1", "--repeats: \"-1\""},
    {"bench curl --order 1 --mesh absent.msh", "absent.msh"},
    {"mesh info absent.msh", "absent.msh"},
};

START_TEST(mistake_is_refused_and_changes_nothing) {
  const char *path = sample_case(SAMPLE_BOX), *text = test_read(path);
  setenv("CASE", path, 1);
  setenv("KERF_CACHE", test_path("cache"), 1);
  const int code = test_shell(&output, "kerf=$PWD/build/bin/kerf; cd '%s'; \"$kerf\" %s >/dev/null",
                              test_path(""), mistakes[_i][0]);
  ASSERT_STATUS(code, 2, output);
  ASSERT_CONTAINS(output, mistakes[_i][1]);
  ck_assert_str_eq(test_read(path), text);
  ck_assert_int_eq(test_count_files(test_path(""), "*"), 1);
}
END_TEST

START_TEST(new_prints_the_example) {
  ASSERT_STATUS(TEST_KERF(&output, "new", "maxwell"), 0, output);
  ck_assert(strcmp(output, test_read("apps/maxwell/examples/cavity.lua")) == 0);
  ASSERT_STATUS(test_shell(&output, "build/bin/kerf new maxwell >/dev/full"), 1, output);
  ASSERT_CONTAINS(output, "cannot write to standard output");
}
END_TEST

START_TEST(mesh_info_counts_and_measures) {
  const char *mesh = test_write("two cells.msh", sample_mesh(SAMPLE_NODES, SAMPLE_ELEMENTS));
  ASSERT_STATUS(TEST_KERF(&output, "mesh", "info", mesh, "--json"), 0, output);
  ck_assert_int_eq((int)test_json_number(output, "cells.tet"), 2);
  ck_assert_double_eq_tol(test_json_number(output, "measure"), 4.0 / 3 + 8.0 / 3,
                          1e-12); /* rounding */
  ck_assert_int_eq(test_json_count(output, "groups"), 2);
  ASSERT_STATUS(TEST_KERF(&output, "mesh", "info", mesh), 0, output);
  ASSERT_CONTAINS(output, "wall");
}
END_TEST

START_TEST(doctor_says_what_it_finds_and_what_to_install) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  setenv("MOCK_CUDA_CAPABILITY", "90", 1);
  setenv("MOCK_AMD_ARCHITECTURE", "gfx942", 1);
  const int code = test_shell(
      &output,
      "LD_LIBRARY_PATH=build/obj/tests/generator/build:$LD_LIBRARY_PATH build/bin/kerf doctor");
  ASSERT_STATUS(code, 0, output);
  ASSERT_CONTAINS(output, "Mock GPU 0 (sm_90, 80 GB)");
  ASSERT_CONTAINS(output, "Mock Instinct (gfx942)");
  ASSERT_CONTAINS(output, test_path("cache"));
  ASSERT_CONTAINS(output, "kerf-import");
  ASSERT_CONTAINS(output, "kerf-partition");

  setenv("PATH", test_path("nothing"), 1);
  ASSERT_STATUS(TEST_KERF(&output, "doctor"), 1, output);
  ASSERT_CONTAINS(output, "install the package ninja-build");
  ASSERT_CONTAINS(output, "install the CUDA Toolkit");
  ASSERT_CONTAINS(output, "install the package hipcc");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("command line");
  TCase *tests = test_case(suite, "usage");
  tcase_add_loop_test(tests, every_command_has_help_with_an_example_and_is_in_the_manual, 0,
                      KERF_COUNT(commands));
  tcase_add_test(tests, version_is_one_line);
  tcase_add_loop_test(tests, mistake_is_refused_and_changes_nothing, 0, KERF_COUNT(mistakes));
  tcase_add_test(tests, new_prints_the_example);
  tcase_add_test(tests, mesh_info_counts_and_measures);
  tcase_add_test(tests, doctor_says_what_it_finds_and_what_to_install);
  return suite;
}
