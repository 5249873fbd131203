/* The kerf command on Poisson cases: its files, its refusals, bound solvers and ranks. The exact
 * solutions are polynomials of the elements' space, so only the solver's tolerance is left. */
#include "tests/apps/kerf/sample.h"
#include "tests/support/outputs.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* The residual falls by 1e-12, and the small meshes here are well conditioned. */
static const double TOLERANCE = 1e-9;

/* u = source x (2 - x) / 2 on [0, 2] x [0, 1], so it peaks at source / 2. */
static const char strip[] =
    "local k = param('k', 1)\n"
    "return { problem = 'poisson', order = 2, source = 2,\n"
    "  mesh = { box = { cells = { 4, 2 }, size = { 2, 1 } } },\n"
    "  exact = function(x) return k * x * (2 - x) end,\n"
    "  boundaries = { { on = { 'xmin', 'xmax' }, type = 'dirichlet' },\n"
    "                 { on = 'rest', type = 'neumann' } },\n"
    "  solver = { tolerance = 1e-12 },\n"
    "  monitors = { { type = 'points', name = 'p', at = { { 0.3, 0.2 }, { 1, 0.5 }, { 2, 1 } } },\n"
    "               { type = 'fields', name = 'f' } } }\n";

/* A flux of 3 through coefficients of 1 and 3 in a row: u rises to 3, and then to 4. */
static const char halves[] =
    "return { problem = 'poisson', order = 1, mesh = { file = 'halves.geo', unit = 'm' },\n"
    "  materials = { { on = 'left' }, { on = 'right', coefficient = 3 } },\n"
    "  boundaries = { { on = 'inlet', type = 'dirichlet' }, { on = 'rest', type = 'neumann' },\n"
    "                 { on = 'outlet', type = 'robin', alpha = 2, value = 11 } },\n"
    "  solver = { tolerance = 1e-12 },\n"
    "  monitors = { { type = 'points', name = 'p', at = { { 1.5, 0.4, 0.3 } } } } }\n";

static const char *output, *kerf;

/* Tests work in their own folder, as a user does. */
static void set_up(void) {
  char *path = realpath("build/bin/kerf", NULL);
  kerf = test_format("%s", path);
  free(path);
  test_write("strip.lua", strip);
  test_write("halves.lua", halves);
  test_write("halves.geo", test_read("tests/apps/poisson/halves.geo"));
  ck_assert_int_eq(chdir(test_path("")), 0);
}

static void assert_kerf(int expected, const char *arguments) {
  ASSERT_STATUS(test_shell(&output, "'%s' %s", kerf, arguments), expected, output);
}

static void assert_shell(int expected, const char *line) {
  ASSERT_STATUS(test_shell(&output, "%s", line), expected, output);
}

static const char *text(const char *key) {
  return test_json_text(test_read("out/summary.json"), key);
}

static double number(const char *key) {
  return test_json_number(test_read("out/summary.json"), key);
}

static void assert_strip_is_solved(void) {
  static const double values[] = {0.3 * 1.7, 1, 0};
  const test_series column = test_csv_column("out/p.csv", "value");
  ck_assert_str_eq(text("status"), "done");
  ck_assert_int_eq(column.count, KERF_COUNT(values));
  for (int p = 0; p < KERF_COUNT(values); p++) {
    ck_assert_double_eq_tol(column.values[p], values[p], TOLERANCE);
    ck_assert_double_eq(number(test_format("results.p[%d].value", p)), column.values[p]);
  }
  ck_assert_double_lt(number("totals.l2_error"), TOLERANCE);
  ck_assert_double_eq_tol(number("totals.max_value"), 1, TOLERANCE);
  ck_assert_double_eq_tol(number("totals.energy"), 4.0 / 3, TOLERANCE);
}

START_TEST(a_run_writes_its_files_and_a_digest) {
  assert_kerf(0, "run strip.lua -o out --set 'parallel={ graphviz = true, timeline = 2 }'");
  assert_strip_is_solved();
  ASSERT_CONTAINS(output, "u(0.3, 0.2) = 0.51");
  ASSERT_CONTAINS(output,
                  "Results in out: report.html, summary.json, convergence.csv, p.csv, f.vtu");
  ck_assert_str_eq(text("problem"), "poisson");
  ck_assert_str_eq(text("geometry"), "cartesian");
  ck_assert_double_eq(number("dofs"), 9 * 5);
  ck_assert_double_eq(number("levels[0].dofs"), 9 * 5);
  ck_assert_double_eq_tol(number("gdofs_per_s") * number("seconds") * 1e9, 45 * number("steps"),
                          1e-9); /* rounding */
  const test_series history = test_csv_column("out/convergence.csv", "residual");
  ck_assert_double_eq(history.count, number("totals.iterations") + 1);
  ck_assert_double_eq(history.values[0], 1);
  ck_assert_double_eq(history.values[history.count - 1], number("totals.reduction"));
  ASSERT_CONTAINS(test_read("out/report.html"), "<svg");
  ASSERT_CONTAINS(test_read("out/f.vtu"), "NumberOfCells=\"8\"");
  ASSERT_CONTAINS(test_read("out/step.dot"), "digraph");
  ASSERT_CONTAINS(test_read("out/timeline.json"), "\"ph\": \"X\"");

  assert_kerf(0, "run strip.lua -o out --restart --set monitors=nil");
  ck_assert_int_eq(test_count_files("out", "[a-z]*"), 3);
}

START_TEST(the_starter_is_checked_and_then_solved) {
  assert_kerf(0, "new poisson > cube.lua");
  assert_kerf(0, "check cube.lua");
  ASSERT_CONTAINS(output, "512 hexahedra in 1 x 1 x 1 m");
  ASSERT_CONTAINS(output, "15625 DoFs at order 3");
  ASSERT_CONTAINS(output, "BoomerAMG");
  ck_assert_int_eq(test_count_files(".", "*.out"), 0);
  assert_kerf(0, "run cube.lua -o out");
  ck_assert_double_lt(number("totals.l2_error"), 1e-5); /* h^4 = 2.4e-4, times about 0.02 */
}

START_TEST(a_solve_that_fails_leaves_its_history_and_cause) {
  assert_kerf(1, test_format("run strip.lua -o out -n %d --set solver.max_iterations=2 "
                             "--set 'mesh.box.cells={ 16, 8 }'",
                             _i));
  ck_assert_str_eq(text("status"), "failed");
  ASSERT_CONTAINS(output, test_format("%.20s", text("cause")));
  ck_assert_int_eq(test_csv_column("out/convergence.csv", "residual").count, 3);
  ck_assert(isnan(number("results.p[0].value")));
  ASSERT_CONTAINS(test_read("out/report.html"), "Run failed: ");
}

START_TEST(bad_input_leaves_earlier_results_alone) {
  static const char *const faults[][2] = {
      {"--set 'source=function(x) return x < 1 and 1 or 0 end'", "select(0.5 - x, a, b)"},
      {"--set 'boundaries[1].type=neumann'", "singular"},
      {"--set 'mesh.box={ cells = { 170, 170, 170 } }' --set order=8 --set monitors=nil",
       "DoFs a rank"},
      {"--set 'monitors[1].at[1]={ 3, 0 }'", "is outside the mesh"},
      {"--set 'monitors[1].name=mine'", "mine.csv"}};
  assert_kerf(0, "run strip.lua -o out");
  test_write("out/mine.csv", "the user's own");
  for (int i = 0; i < KERF_COUNT(faults); i++) {
    assert_kerf(2, test_format("run strip.lua -o out %s", faults[i][0]));
    ASSERT_CONTAINS(output, faults[i][1]);
    assert_strip_is_solved();
  }
}

START_TEST(only_overwrite_replaces_another_problems_checkpoint) {
  assert_kerf(0, "run strip.lua -o out");
  assert_shell(0, "mv out/summary.json out/checkpoint.h5 && echo checkpoint.h5 >> out/.kerf-files");
  assert_kerf(2, "run strip.lua -o out --restart");
  ASSERT_CONTAINS(output, "replace it with --overwrite");
  assert_kerf(0, "run strip.lua -o out --overwrite");
  assert_strip_is_solved();
}

START_TEST(a_bound_solver_takes_new_numbers_but_no_new_functions) {
  assert_kerf(0, "build strip.lua -o solver");
  assert_shell(0, "./solver -o out --set source=6 --set 'mesh.box.cells={ 32, 16 }'");
  ck_assert_double_eq_tol(number("totals.max_value"), 3, TOLERANCE);
  assert_shell(2, "./solver -o out --set k=3");
  ASSERT_CONTAINS(output, "the case now needs other kernels");
  assert_shell(2, "./solver -o out --set problem=maxwell");
  ASSERT_CONTAINS(output, "but must be \"poisson\"");
}

START_TEST(ranks_give_the_same_results_even_if_one_has_no_cells) {
  assert_kerf(0, test_format("run strip.lua -o out -n 3 --set 'mesh.box.cells={ %s }'",
                             _i ? "2, 1" : "48, 16"));
  assert_strip_is_solved();
  ck_assert_str_eq(text("results.f.file"), "f.pvtu");
  ASSERT_CONTAINS(test_read("out/f.pvtu"), "f.2.vtu");
  ck_assert_int_eq(test_count_files("out", "f.?.vtu"), 3);
}

START_TEST(an_imported_mesh_is_solved_whole_and_in_parts) {
  static const char *const runs[] = {"", "-n 2 --set mesh.refine=1",
                                     "-n 2 --set 'mesh={ file = \"parts.h5\" }'"};
  assert_kerf(0, "mesh prepare halves.lua --parts 2 -o parts.h5");
  ASSERT_CONTAINS(output, "in 2 parts");
  for (int i = 0; i < KERF_COUNT(runs); i++) {
    assert_kerf(0, test_format("run halves.lua -o out %s", runs[i]));
    ck_assert_double_eq_tol(number("results.p[0].value"), 3.5, TOLERANCE);
    ck_assert_double_eq_tol(number("totals.max_value"), 4, TOLERANCE);
  }
}

/* The strip's diagonal is 75,000 times its thinner cell, and once that is refined 150,000 times. */
START_TEST(refinement_counts_towards_the_precision_of_the_cycle) {
  test_write("graded.msh",
             "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
             "$PhysicalNames\n2\n1 1 \"xmin\"\n1 2 \"xmax\"\n$EndPhysicalNames\n"
             "$Nodes\n6\n1 0 0 0\n2 3e-5 0 0\n3 2 0 0\n4 0 1 0\n5 3e-5 1 0\n6 2 1 0\n$EndNodes\n"
             "$Elements\n4\n1 1 2 1 1 1 4\n2 1 2 2 2 3 6\n3 3 2 3 3 1 2 5 4\n4 3 2 3 3 2 3 6 "
             "5\n$EndElements\n");
  assert_kerf(
      0, "run strip.lua -o out --set 'mesh={ file = \"graded.msh\", unit = \"m\", refine = 1 }'");
  ck_assert_str_eq(text("cycle_precision"), "f64");
  assert_strip_is_solved();
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Poisson runs");
  TCase *tests = test_case(suite, "runs");
  tcase_add_checked_fixture(tests, set_up, NULL);
  tcase_add_test(tests, a_run_writes_its_files_and_a_digest);
  tcase_add_test(tests, the_starter_is_checked_and_then_solved);
  tcase_add_loop_test(tests, a_solve_that_fails_leaves_its_history_and_cause, 1, 3);
  tcase_add_test(tests, bad_input_leaves_earlier_results_alone);
  tcase_add_test(tests, only_overwrite_replaces_another_problems_checkpoint);
  tcase_add_test(tests, a_bound_solver_takes_new_numbers_but_no_new_functions);
  tcase_add_loop_test(tests, ranks_give_the_same_results_even_if_one_has_no_cells, 0, 2);
  tcase_add_test(tests, an_imported_mesh_is_solved_whole_and_in_parts);
  tcase_add_test(tests, refinement_counts_towards_the_precision_of_the_cycle);
  return suite;
}
