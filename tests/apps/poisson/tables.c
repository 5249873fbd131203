/* Prehandling against the figures of Ruda, Turek and Ribbrock (ENUMATH 2025), and of a prototype
 * that reproduced them. In each table the first rows are the sample. */
#include "tests/apps/poisson/runs.h"

#include <stdio.h>

/* Of an error in fp64; and what a remedy may leave, over that. */
static const double AGREEMENT = 1e-3, ALLOWANCE = 1.3;

static double solve(const char *words) {
  assert_kerf(0, "run", "perf/prehandled.lua", settings(words));
  printf("%s: %g iterations, L2 error %.4e\n", words, number("totals.iterations"),
         number("totals.l2_error"));
  return number("totals.l2_error");
}

static void assert_iterations(const char *key, int expected) {
  ck_assert_msg(fabs(number(key) - expected) <= 1, "%g iterations, not %d", number(key), expected);
}

static const struct {
  const char *mesh;
  double error;
  int iterations, rough, correction;
} errors[] = {{"fine=1024 coarse=32", 3.6135e-8, 24, 8, 13},
              {"dimension=3 fine=64 coarse=8", 1.8578e-6, 11, 7, 7},
              {"fine=1024 coarse=16", 3.6135e-8, 30, 10, 16},
              {"fine=2048 coarse=32", 9.0344e-9, 28, 9, 16},
              {"dimension=3 fine=128 coarse=16", 4.6443e-7, 18, 13, 11},
              {"dimension=3 fine=128 coarse=8", 4.6443e-7, 11, 7, 7}};

START_TEST(each_remedy_keeps_the_discretisation_error) {
  static const char *const modes[] = {"tf32", "tf32 solver.remedy=refine", "f32", "f16",
                                      "f16 solver.remedy=refine"};
  const double exact = solve(test_format("%s solver.precision=f64", errors[_i].mesh));
  ck_assert_double_eq_tol(exact / errors[_i].error, 1, AGREEMENT);
  assert_iterations("totals.iterations", errors[_i].iterations);
  for (int mode = 0; mode < (test_is_long() ? KERF_COUNT(modes) : 2); mode++) {
    ck_assert_double_lt(solve(test_format("%s solver.precision=%s", errors[_i].mesh, modes[mode])),
                        ALLOWANCE * exact);
    const bool refines = strstr(modes[mode], "refine");
    assert_iterations("prehandled.passes[0]", refines ? errors[_i].rough : errors[_i].iterations);
    if (refines)
      assert_iterations("prehandled.passes[1]", errors[_i].correction);
  }
}

/* In 3D the prototype breaks down instead, as its residual leaves the range of the rounded
 * operator. */
START_TEST(plain_tf32_loses_accuracy) {
  const char *words = test_format("%s solver.precision=tf32 solver.remedy=none", errors[_i].mesh);
  ck_assert_double_gt(solve(words), ALLOWANCE * errors[_i].error);
}

/* The references of perf/prehandled.py that no table has. */
START_TEST(the_benchmarks_have_the_right_errors) {
  static const char *const meshes[] = {"fine=1024 coarse=16 length=16",
                                       "dimension=3 fine=128 coarse=8 length=16",
                                       "dimension=3 fine=256 coarse=32"};
  static const double expected[] = {1.3836e-7, 1.8022e-6, 1.1611e-7};
  const double found =
      solve(test_format("%s solver.precision=f64 solver.tolerance=1e-9", meshes[_i]));
  ck_assert_double_eq_tol(found / expected[_i], 1, AGREEMENT);
}

/* Rounding errors depend on the order of every sum, so they match the prototype's only in size. */
START_TEST(prehandling_the_whole_system_delays_rounding) {
  static const char *const ways[] = {"f64", "f32 solver.basis=nodal solver.tolerance=1e-7", "f32",
                                     "f16 solver.remedy=none solver.basis=nodal",
                                     "f16 solver.remedy=none"};
  static const double rows[][6] = {{64, 9.2509e-6, 9.24e-6, 9.25e-6, 2.87e-5, 3.64e-5},
                                   {16, 1.4810e-4, 1.48e-4, 1.48e-4, 1.38e-4, 1.57e-4},
                                   {256, 5.7816e-7, 1.46e-6, 6.05e-7, 9.69e-5, 1.45e-5},
                                   {1024, 3.6135e-8, 2.81e-5, 5.45e-8, 3.93e-4, 2.37e-5}};
  for (int way = 0; way < KERF_COUNT(ways); way++) {
    const double found = solve(test_format(
        "coarse=4 fine=%g solver.variant=whole solver.max_iterations=5000 solver.precision=%s",
        rows[_i][0], ways[way]));
    ck_assert_double_lt(fabs(log(found / rows[_i][way + 1])), way == 0 ? AGREEMENT : log(3));
  }
}

START_TEST(the_direct_variant_needs_no_iterations) {
  static const char *const modes[] = {"f64", "tf32", "tf32 solver.remedy=none", "f32"};
  static const double rows[][4] = {{128, 8, 1680, 2.3127e-6}, {256, 16, 7200, 5.7816e-7}};
  const double *row = rows[_i];
  for (int mode = 0; mode < (test_is_long() ? KERF_COUNT(modes) : 3); mode++) {
    const double found =
        solve(test_format("fine=%g coarse=%g solver.variant=direct solver.precision=%s", row[0],
                          row[1], modes[mode]));
    ck_assert_double_eq_tol(found / row[3], 1, mode == 0 ? AGREEMENT : mode == 2 ? 0.3 : 0.02);
    ck_assert_double_eq(number("totals.iterations"), 0);
    ck_assert_double_eq(number("prehandled.unknowns"), row[2] + pow(row[1] - 1, 2));
  }
}

/* A mesh of 8 sectors in 3 rings if there are no breakpoints, and otherwise of boxes between them.
 */
static const char *write_mesh(const double *breaks, int count) {
  const int row = breaks ? count : 4, layers = breaks ? count : 1, across = breaks ? count : 8;
  const char *nodes = "", *cells = "";
  int cell_count = 0;
  for (int node = 0; node < row * across * layers; node++) {
    const int i = node % row, j = node / row % across, k = node / row / across, up = row * across;
    const int a = node + 1, b = breaks ? a + row : (node + row) % up + 1;
    nodes = breaks ? test_format("%s%d %g %g %g\n", nodes, a, breaks[i], breaks[j], breaks[k])
                   : test_format("%s%d %.17g %.17g 0\n", nodes, a, pow(1.5, i) * cos(j * M_PI / 4),
                                 pow(1.5, i) * sin(j * M_PI / 4));
    if (i + 1 == row || (breaks && (j + 1 == across || k + 1 == layers)))
      continue;
    cells = test_format(
        "%s%d %d 2 1 1 %d %d %d %d%s\n", cells, ++cell_count, breaks ? 5 : 3, a, a + 1, b + 1, b,
        breaks ? test_format(" %d %d %d %d", a + up, a + 1 + up, b + 1 + up, b + up) : "");
  }
  return test_write("mesh.msh",
                    test_format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n%s$EndNodes\n"
                                "$Elements\n%d\n%s$EndElements\n",
                                row * across * layers, nodes, cell_count, cells));
}

/* The prototype has 7 groups of boxes, as it does not turn them. */
START_TEST(general_meshes_share_inverses) {
  static const struct {
    double breaks[4], length, largest;
    int break_count, refine, groups, iterations;
  } rows[] = {{{0}, 0, 0.65013634, 0, 4, 1, 22},       {{0, 1, 3, 4}, 0, 0.90353278, 4, 3, 3, 10},
              {{0}, 1, 0.07367490, 0, 4, 1, 26},       {{0}, 4, 0.12451947, 0, 4, 1, 37},
              {{0, 1, 3}, 0, 0.50700992, 3, 4, 3, 12}, {{0}, 64, 0.12500000, 0, 4, 1, 140}};
  const char *mesh =
      rows[_i].length > 0
          ? test_format("box = { cells = { 8, 8 }, size = { %g, 1 } }", rows[_i].length)
          : test_format(
                "file = '%s', unit = 'm'",
                write_mesh(rows[_i].break_count ? rows[_i].breaks : NULL, rows[_i].break_count));
  const char *text =
      test_format("return { problem = 'poisson', mesh = { %s, refine = %d }, order = 1,\n"
                  "  source = 1, boundaries = { { on = 'rest', type = 'dirichlet' } },\n"
                  "  solver = { type = 'prehandled', precision = 'f64' } }\n",
                  mesh, rows[_i].refine);
  assert_kerf(0, "run", test_write("general.lua", text), "");
  printf("mesh %d: %g groups, %g iterations, largest value %.8f\n", _i + 1,
         number("prehandled.groups"), number("totals.iterations"), number("totals.max_value"));
  ck_assert_double_eq(number("prehandled.groups"), rows[_i].groups);
  assert_iterations("totals.iterations", rows[_i].iterations);
  /* CG stops at 3e-8 in 2D, and 1e-5 in 3D. */
  ck_assert_double_eq_tol(number("totals.max_value"), rows[_i].largest,
                          rows[_i].break_count ? 1e-5 : 1e-7);
}

/* The sample has the run that is longer than GMRES's usual restart, and one of each sweep. */
START_TEST(gmres_iterations_do_not_grow_with_the_levels) {
  static const struct {
    const char *splitting;
    double eps;
    int iterations;
  } rows[] = {
      {"jacobi", 0.01, 33}, {"gauss_seidel", 0.1, 10},  {"symmetric_gauss_seidel", 1, 6},
      {"jacobi", 1, 19},    {"gauss_seidel", 1, 10},    {"symmetric_gauss_seidel", 0.1, 6},
      {"jacobi", 0.1, 20},  {"gauss_seidel", 0.01, 20}, {"symmetric_gauss_seidel", 0.01, 10}};
  const double found = solve(test_format("coarse=2 fine=512 eps=%g solver.preconditioner=%s",
                                         rows[_i].eps, rows[_i].splitting));
  assert_iterations("totals.iterations", rows[_i].iterations);
  ck_assert_double_eq_tol(number("prehandled.nonzeros") / (511 * 511), 87, 0.5);
  ck_assert_double_eq_tol(found / (5.7816e-7 / 4), 1, 0.05); /* as without the convection */
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Prehandling's tables");
  const bool all = test_is_long();
  TCase *precisions = test_case(suite, "precisions"), *variants = test_case(suite, "variants");
  TCase *meshes = test_case(suite, "meshes"), *convection = test_case(suite, "convection");
  tcase_add_loop_test(precisions, each_remedy_keeps_the_discretisation_error, !all,
                      all ? KERF_COUNT(errors) : 2);
  tcase_add_loop_test(precisions, plain_tf32_loses_accuracy, 1, all ? KERF_COUNT(errors) : 2);
  if (all) {
    tcase_add_loop_test(test_case(suite, "references"), the_benchmarks_have_the_right_errors, 0,
                        test_is_large() ? 3 : 2);
  }
  tcase_add_loop_test(variants, prehandling_the_whole_system_delays_rounding, 0, all ? 4 : 1);
  tcase_add_loop_test(variants, the_direct_variant_needs_no_iterations, 0, all ? 2 : 1);
  tcase_add_loop_test(meshes, general_meshes_share_inverses, 0, all ? 6 : 2);
  tcase_add_loop_test(convection, gmres_iterations_do_not_grow_with_the_levels, 0, all ? 9 : 1);
  return suite;
}
