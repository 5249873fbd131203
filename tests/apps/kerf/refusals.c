/* Bad cases and meshes: exit status 2 with place, value and remedy, before anything is compiled,
 * and with earlier results as they were. */
#include "tests/apps/kerf/sample.h"

#include <stdlib.h>
#include <unistd.h>

static const char *output, *temporary, *results, *results_before;

static const char *list_results(void) {
  const char *listing = NULL;
  const int code = test_shell(&listing, "cd '%s' && ls -Ali --full-time && cksum *", results);
  ASSERT_STATUS(code, 0, listing);
  return listing;
}

static void make_earlier_results(void) {
  results = test_path("results");
  ASSERT_STATUS(TEST_KERF(&output, "run", sample_case(SAMPLE_BOX), "--target=cpu", "-o", results),
                0, output);
  results_before = list_results();
}

static void set_up(void) {
  temporary = sample_temporary_folder();
}

typedef const char *const expectation[3]; /* the place, the value and the remedy */

static void assert_refused(const char *path, const char *setting, expectation parts) {
  const int code = TEST_KERF(&output, "run", path, "--target=cpu", "-o", results, "--set", setting);
  ASSERT_STATUS(code, 2, output);
  const char *message = strstr(output, test_format("kerf: %s: ", path));
  ck_assert_msg(message != NULL, "the case is not named in: %s", output);
  for (int i = 0; i < 3; i++)
    ASSERT_CONTAINS(message, parts[i]);
  ck_assert_str_eq(list_results(), results_before);
  ck_assert_int_eq(test_count_files(temporary, "*"), 0);
}

static void assert_refused_before_compiling(const char *path, const char *setting,
                                            expectation parts) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  assert_refused(path, setting, parts);
  ck_assert_int_ne(access(test_path("cache"), F_OK), 0);
}

static const struct {
  const char *setting;
  expectation parts;
} bad_cases[] = {
    {"ordre=2", {"ordre", "unknown key", "did you mean order"}},
    {"boundaries[1].on=wal", {"boundaries[1].on", "\"wal\"", "2 \"wall\""}},
    {"boundaries[1].on=wall", {"boundaries", "5 ", "\"rest\""}},
    {"materials[1].on=air", {"materials", "1 ", "\"rest\""}},
    {"monitors[1].at={3,0,0}", {"monitors[1].at", "(3, 0, 0)", "outside"}},
    {"eps=0", {"materials[1].eps_r", "0", "positive"}},
    {"materials[1].mu_r=-2", {"materials[1].mu_r", "-2", "positive"}},
};

START_TEST(bad_case_is_refused) {
  /* The second cell is in no named group. */
  test_write("m.msh",
             sample_mesh(SAMPLE_NODES, "1 2 2 2 1 1 2 3\n2 4 2 1 1 1 2 3 4\n3 4 2 7 2 2 3 4 5\n"));
  assert_refused_before_compiling(sample_case(SAMPLE_FILE("m.msh")), bad_cases[_i].setting,
                                  bad_cases[_i].parts);
}
END_TEST

/* The limit is estimated with the kernels, so this one comes after compiling. */
START_TEST(unstable_step_is_refused) {
  assert_refused(sample_case(SAMPLE_BOX), "time.step=1e-6",
                 (expectation){"time.step", "1e-06", "stab"});
}
END_TEST

static void assert_mesh_refused(const char *text, const char *fault, const char *remedy) {
  if (text)
    test_write("m.msh", text);
  const char *place = test_format("mesh.file: %s", test_path("m.msh"));
  assert_refused_before_compiling(sample_case(SAMPLE_FILE("m.msh")), "order=1",
                                  (expectation){place, fault, remedy});
}

START_TEST(missing_mesh_is_refused) {
  assert_mesh_refused(NULL, "No such file", "check its path");
}
END_TEST

START_TEST(empty_mesh_is_refused) {
  assert_mesh_refused("", "empty", "again");
}
END_TEST

START_TEST(truncated_mesh_is_refused) {
  const char *whole = sample_mesh(SAMPLE_NODES, SAMPLE_ELEMENTS);
  assert_mesh_refused(test_format("%.*s", (int)strlen(whole) - 20, whole), "truncated", "again");
}
END_TEST

START_TEST(damaged_mesh_is_refused) {
  assert_mesh_refused(sample_mesh(SAMPLE_NODES, "1 4 2 1 1 1 2 3 99\n"), "99", "again");
}
END_TEST

START_TEST(unglued_cells_are_refused) {
  const char *nodes = SAMPLE_NODES "6 2 0 0\n7 0 2 0\n8 0 0 2\n";
  assert_mesh_refused(sample_mesh(nodes, "11 4 2 1 1 1 2 3 4\n12 4 2 1 2 6 7 8 5\n"), "near (",
                      "fragment");
}
END_TEST

START_TEST(degenerate_cell_is_refused) {
  const char *nodes = "1 0 0 0\n2 2 0 0\n3 0 2 0\n4 1 1 0\n";
  assert_mesh_refused(sample_mesh(nodes, "1 4 2 1 1 1 2 3 4\n"), "degenerate", "mesh again");
}
END_TEST

/* The middle of one edge is pulled through the opposite face. */
START_TEST(tangled_cell_is_refused) {
  const char *nodes = "1 0 0 0\n2 2 0 0\n3 0 2 0\n4 0 0 2\n5 1 1.5 1.5\n6 1 1 0\n7 0 1 0\n"
                      "8 0 0 1\n9 0 1 1\n10 1 0 1\n";
  assert_mesh_refused(sample_mesh(nodes, "7 11 2 1 1 1 2 3 4 5 6 7 8 9 10\n"), "cell 7 at (",
                      "tangled");
}
END_TEST

static const char *marking_script(void) {
  return test_format("System \"touch '%s'\";\n", test_path("mark"));
}

START_TEST(script_named_msh_is_not_run) {
  assert_mesh_refused(marking_script(), "$MeshFormat", ".geo");
  ck_assert_int_ne(access(test_path("mark"), F_OK), 0);
}
END_TEST

START_TEST(options_beside_a_mesh_are_not_run) {
  const char *mesh = test_write("m.msh", sample_mesh(SAMPLE_NODES, SAMPLE_ELEMENTS));
  test_write("m.msh.opt", marking_script());
  test_write("m.opt", marking_script());
  const char *path = sample_case(SAMPLE_FILE("m.msh"));
  ASSERT_STATUS(TEST_KERF(&output, "check", path, "--target=cpu"), 0, output);
  ASSERT_STATUS(TEST_KERF(&output, "mesh", "info", mesh), 0, output);
  ck_assert_int_ne(access(test_path("mark"), F_OK), 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("bad input");
  TCase *tests = test_case(suite, "refusals");
  tcase_add_unchecked_fixture(tests, make_earlier_results, NULL);
  tcase_add_checked_fixture(tests, set_up, NULL);
  tcase_add_loop_test(tests, bad_case_is_refused, 0, KERF_COUNT(bad_cases));
  tcase_add_test(tests, unstable_step_is_refused);
  tcase_add_test(tests, missing_mesh_is_refused);
  tcase_add_test(tests, empty_mesh_is_refused);
  tcase_add_test(tests, truncated_mesh_is_refused);
  tcase_add_test(tests, damaged_mesh_is_refused);
  tcase_add_test(tests, unglued_cells_are_refused);
  tcase_add_test(tests, degenerate_cell_is_refused);
  tcase_add_test(tests, tangled_cell_is_refused);
  tcase_add_test(tests, script_named_msh_is_not_run);
  tcase_add_test(tests, options_beside_a_mesh_are_not_run);
  return suite;
}
