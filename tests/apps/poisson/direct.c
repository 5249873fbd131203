/* Poisson's direct solver, through the kerf command. */
#include "tests/apps/poisson/runs.h"

/* Rounding, times condition numbers of up to 1e5. */
static const double TOLERANCE = 1e-10;

/* A cubic, with every kind of condition. */
static const char cubic[] =
    "local element, n = param('element', 'tri'), param('n', 3)\n"
    "local function u(x, y) return x * x * y + x + 1 end\n"
    "return { problem = 'poisson', order = 4, coefficient = 2, exact = u,\n"
    "  mesh = { box = { cells = { n, n, (element == 'hex' or element == 'tet') and n or nil },\n"
    "                   element = element } },\n"
    "  source = function(_, y) return -4 * y end,\n"
    "  boundaries = { { on = { 'xmin', 'ymax' }, type = 'dirichlet', value = u },\n"
    "    { on = 'xmax', type = 'robin', alpha = 3, value = function(_, y) return 7 * y + 8 end },\n"
    "    { on = 'ymin', type = 'neumann', value = function(x) return -2 * x * x end },\n"
    "    (element == 'hex' or element == 'tet') and { on = 'rest', type = 'neumann' } or nil },\n"
    "  solver = { type = 'direct' } }\n";

static void run_cubic(int expected, const char *words) {
  assert_kerf(expected, "run", test_write("cubic.lua", cubic), words);
}

/* The first four are the sample. With n = 1, a rank has no cell. */
static const char *const ways[] = {"",
                                   "-n 2 --set n=6",
                                   "-n 3 --set n=1",
                                   "--set element=hex --set order=2 -n 2",
                                   "--set element=quad",
                                   "--set element=tet -n 3",
                                   "--set element=hex --set order=8 --set n=1",
                                   "--set order=8 --set solver.krylov=gmres",
                                   "--set solver.geometry=stored --set solver.scatter=colored",
                                   "-n 3 --set parallel.executor=random",
                                   "--target emu:cuda -n 2",
                                   "--target emu:hip --set element=tet --set order=3"};

START_TEST(a_polynomial_is_found_in_one_iteration) {
  run_cubic(0, ways[_i]);
  ck_assert_double_lt(number("totals.l2_error"), TOLERANCE);
  ck_assert_double_lt(number("totals.residual"), TOLERANCE);
  ck_assert_double_eq(number("totals.iterations"), 1);
  ck_assert_double_eq(number("direct.unknowns"), number("dofs"));
  ck_assert_double_eq(number("direct.factorizations"), 1);
}
END_TEST

/* The 18 triangles have 16 vertices and 33 edges, of which 7 and 6 are fixed. */
START_TEST(sizes_are_predicted_and_reported) {
  assert_kerf(0, "check", test_write("cubic.lua", cubic), "");
  ASSERT_CONTAINS(output, "factors    90 unknowns after condensation");
  run_cubic(0, "--set solver.smoothing=2");
  ASSERT_CONTAINS(output, "Factors: 90 unknowns after condensation");
  ASSERT_CONTAINS(output, "it is for multigrid and the type is \"direct\"");
  ASSERT_CONTAINS(test_read(test_path("out/report.html")), "169, and 90 after condensation");
  ck_assert_double_eq(number("direct.condensed_unknowns"), 9 + 27 * 3);
}
END_TEST

START_TEST(a_rank_with_no_right_side_stays_out_of_the_timeline) {
  run_cubic(0, "-n 2 --set 'right_sides={ count = 1 }' --set parallel.timeline=2");
  ck_assert_double_lt(number("totals.l2_error"), TOLERANCE);
  ASSERT_CONTAINS(test_read(test_path("out/timeline.json")), "substitution");
}
END_TEST

START_TEST(factors_that_do_not_fit_end_the_run) {
  run_cubic(1, test_format("-n %d --set n=30 --set solver.memory_gb=0.001", _i));
  ASSERT_CONTAINS(output, "cubic.lua: the direct solver: too little memory for the factors");
  ASSERT_CONTAINS(output, "allows 0.001 GB");
}
END_TEST

/* With no flux, u = source / mass. A mass that rounding hides leaves the matrix singular. */
START_TEST(a_pure_neumann_problem_needs_a_mass) {
  static const char *const box = "tests/validation/box.lua";
  static const char *const words = "--set element=quad --set solver.type=direct "
                                   "--set 'boundaries[1].type=neumann'";
  assert_kerf(2, "run", box, words);
  ASSERT_CONTAINS(output, "the problem is singular");
  assert_kerf(1, "run", box, test_format("%s --set mass=1e-20", words));
  ASSERT_CONTAINS(output, "the system is singular");
  ASSERT_CONTAINS(test_read(test_path("out/summary.json")), "\"failed\"");
  assert_kerf(0, "run", box, test_format("%s --set mass=1e-3", words));
  ck_assert_double_eq_tol(number("totals.min_value") * 1e-3, 1, 1e-9); /* its condition is 1e6 */
}
END_TEST

/* Single precision's rounding, times a condition number of about 100. */
START_TEST(a_case_in_single_precision_is_solved) {
  run_cubic(0, "--set precision=f32 -n 2");
  ck_assert_double_lt(number("totals.l2_error"), 1e-5);
  ck_assert_double_le(number("totals.iterations"), 2);
}
END_TEST

/* Multigrid reduces the residual by 1e-13. */
START_TEST(curved_cells_give_what_multigrid_gives) {
  static const char *const elements[] = {"quad", "tri", "hex", "tet"};
  static const char *const bend = "tests/validation/bend.lua";
  const char *mesh =
      test_format("--set element=%s --set order=4 --set mesh.refine=%d", elements[_i], _i < 2);
  assert_kerf(0, "run", bend, mesh);
  const double error = number("totals.l2_error"), energy = number("totals.energy");
  assert_kerf(0, "run", bend, test_format("%s --set solver.type=direct -n %d", mesh, 1 + _i % 2));
  ck_assert_double_eq_tol(number("totals.l2_error"), error, TOLERANCE);
  ck_assert_double_eq_tol(number("totals.energy") / energy, 1, TOLERANCE);
  ck_assert_double_le(number("totals.iterations"), 2);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("Poisson's direct solver");
  const bool all = test_is_long();
  TCase *exact = test_case(suite, "exact"), *others = test_case(suite, "others");
  TCase *faults = test_case(suite, "faults");
  tcase_add_loop_test(exact, a_polynomial_is_found_in_one_iteration, 0, all ? KERF_COUNT(ways) : 4);
  tcase_add_test(exact, sizes_are_predicted_and_reported);
  tcase_add_test(exact, a_rank_with_no_right_side_stays_out_of_the_timeline);
  if (all)
    tcase_add_test(exact, a_case_in_single_precision_is_solved);
  tcase_add_loop_test(others, curved_cells_give_what_multigrid_gives, 0, all ? 4 : 1);
  tcase_add_loop_test(faults, factors_that_do_not_fit_end_the_run, 1, 3);
  tcase_add_test(faults, a_pure_neumann_problem_needs_a_mass);
  return suite;
}
