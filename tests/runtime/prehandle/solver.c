/* The prehandled solver's interface, against the stencil of a uniform grid. */
#include "tests/runtime/prehandle/grid.h"

#include <kerf/multilevel.h>
#include <math.h>

/* Q1 on cubes of side h: the sum over the axes of a second difference, times means along the
 * others. */
static double apply_stencil(int dimension, int fine, const double *u, int64_t node, int width) {
  double sum = 0;
  for (int neighbour = 0; neighbour < pow(3, dimension); neighbour++) {
    double mass = pow(fine, 2 - dimension), ratio = 0;
    int64_t other = node, stride = 1;
    for (int d = 0, rest = neighbour; d < dimension; d++, rest /= 3, stride *= fine + 1) {
      other += (rest % 3 - 1) * stride;
      mass *= rest % 3 == 1 ? 4.0 / 6 : 1.0 / 6;
      ratio += rest % 3 == 1 ? 3 : -6;
    }
    sum += mass * ratio * u[other * width];
  }
  return sum;
}

/* The bounds are ten times CG's tolerance, or fp32's rounding times a condition number of 100. */
static const struct {
  int dimension, width;
  kerf_precision precision;
  kerf_remedy remedy;
  bool direct;
  double tolerance, bound;
} ways[] = {{2, 4, KERF_IN_F64, KERF_REMEDY_NONE, false, 1e-13, 1e-12},
            {3, 5, KERF_IN_F64, KERF_REMEDY_NONE, false, 1e-13, 1e-12},
            {2, 8, KERF_IN_TF32, KERF_REMEDY_SPLIT, false, 0, 6e-6},
            {3, 4, KERF_IN_F16, KERF_REMEDY_SPLIT, false, 0, 1e-4},
            {2, 3, KERF_IN_F16, KERF_REMEDY_REFINE, false, 1e-11, 1e-10},
            {3, 1, KERF_IN_TF32, KERF_REMEDY_REFINE, false, 1e-11, 1e-10},
            {2, 4, KERF_IN_F16, KERF_REMEDY_SPLIT, true, 0, 6e-6},
            {2, 1, KERF_IN_F64, KERF_REMEDY_NONE, true, 0, 1e-13}};

static double size_of(int column) {
  return column == 1 ? 0 : pow(10, 40 * column - 150);
}

/* The solutions are noise, of sizes far outside fp32's range, and the loads at fixed nodes are NaN.
 */
START_TEST(each_column_gets_its_own_solution) {
  const int dimension = ways[_i].dimension, width = ways[_i].width, fine = dimension == 2 ? 24 : 12;
  const kerf_prehandled_spec spec = {grid_create(dimension, 3, fine),
                                     NULL,
                                     width,
                                     ways[_i].precision,
                                     ways[_i].remedy,
                                     ways[_i].direct,
                                     .tolerance = ways[_i].tolerance};
  const int64_t count = (int64_t)spec.hierarchy.numbering->node_count * width;
  double *exact = box_noise(count, 1, 1), *loads = box_zeros(count), *found = box_zeros(count);
  for (int64_t i = 0; i < count; i++)
    exact[i] *= spec.hierarchy.fixed[i / width] ? 0 : size_of((int)(i % width));
  for (int64_t i = 0; i < count; i++)
    loads[i] = spec.hierarchy.fixed[i / width]
                   ? NAN
                   : apply_stencil(dimension, fine, exact + i % width, i / width, width);
  kerf_context *context = grid_context();
  kerf_prehandled solver;
  kerf_error error;
  context->executor = _i % 2 ? KERF_SHUFFLED : KERF_REPLAY;
  ASSERT_OK(kerf_prehandled_create(context, &spec, &solver, &error));
  ASSERT_OK(kerf_array_write(context->device, solver.loads, loads, &error));
  for (int run = 0; run < 2; run++)
    ASSERT_OK(kerf_prehandled_solve(&solver, &error));
  ASSERT_OK(kerf_array_read(context->device, found, solver.solutions, &error));
  for (int64_t i = 0; i < count; i++)
    if (!(fabs(found[i] - exact[i]) <= ways[_i].bound * size_of((int)(i % width))))
      ck_abort_msg("entry %ld is %.17g, not %.17g", i, found[i], exact[i]);
  ck_assert(width == 1 || solver.iterations[1] == 0);
  ck_assert(spec.direct == (solver.iterations[0] == 0));
}

START_TEST(a_load_that_is_not_finite_is_refused_and_leaves_no_trace) {
  const kerf_prehandled_spec spec = {grid_create(2, 2, 4), .width = 2, .precision = KERF_IN_F16};
  kerf_context *context = grid_context();
  kerf_prehandled solver;
  kerf_error error;
  double loads[25][2] = {[6] = {1, _i ? NAN : -INFINITY}};
  ASSERT_OK(kerf_prehandled_create(context, &spec, &solver, &error));
  ASSERT_OK(kerf_array_write(context->device, solver.loads, loads[0], &error));
  ck_assert_int_eq(kerf_prehandled_solve(&solver, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "a load in column 1 is not finite");
  loads[6][1] = 2;
  ASSERT_OK(kerf_array_write(context->device, solver.loads, loads[0], &error));
  ASSERT_OK(kerf_prehandled_solve(&solver, &error));
  ASSERT_OK(kerf_array_read(context->device, loads[0], solver.solutions, &error));
  ck_assert_double_eq_tol(apply_stencil(2, 4, &loads[0][1], 6, 2), 2, 1e-5);
}

START_TEST(a_faulty_hierarchy_is_refused) {
  static const char *const messages[] = {"whole faces", "whole faces", "needs the numbering",
                                         "singular", "must be positive"};
  kerf_prehandled_spec spec = {grid_create(2, 2, 8), .width = 1};
  bool *fixed = (bool *)spec.hierarchy.fixed;
  kerf_prehandled solver;
  kerf_error error;
  fixed[10] = _i == 0;
  fixed[2] = _i != 1;
  spec.hierarchy.refinements += _i == 2;
  memset(fixed, 0, _i == 3 ? 81 : 0);
  spec.coefficients = _i == 4 ? (const double[]){1, 1, 0, 1} : NULL;
  ck_assert_int_ne(kerf_prehandled_create(grid_context(), &spec, &solver, &error), KERF_OK);
  ASSERT_CONTAINS(error.message, messages[_i]);
}

START_TEST(the_whole_system_refuses_unfit_vectors) {
  const kerf_multilevel_spec spec = {grid_create(2, 2, 8),
                                     .matrix = &(const kerf_matrix){.row_count = 81}};
  kerf_context *context = grid_context();
  kerf_array vectors[2];
  kerf_multilevel solver;
  kerf_error error;
  for (int i = 0; i < 2; i++)
    ASSERT_OK(kerf_array_create(context->device, _i == i ? KERF_F32 : KERF_F64,
                                _i == 2 + i ? 80 : 81, &vectors[i], &error));
  ck_assert_int_eq(kerf_multilevel_create(context, &spec, vectors[0], vectors[1], &solver, &error),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "an entry for each row");
}

/* In 3D nothing is factorised that would show it, so CG must. */
START_TEST(a_singular_problem_is_a_failure) {
  kerf_prehandled_spec spec = {grid_create(3, 2, 4), .width = 1,
                               .precision = _i ? KERF_IN_F32 : KERF_IN_F64};
  kerf_context *context = grid_context();
  kerf_prehandled solver;
  kerf_error error;
  spec.hierarchy.fixed = box_take(125, sizeof(bool));
  ASSERT_OK(kerf_prehandled_create(context, &spec, &solver, &error));
  ASSERT_OK(kerf_array_write(context->device, solver.loads, (const double[125]){[31] = 1}, &error));
  ck_assert_int_eq(kerf_prehandled_solve(&solver, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "CG");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("The prehandled solver");
  TCase *tests = test_case(suite, "solver");
  tcase_add_unchecked_fixture(tests, grid_build_kernels, NULL);
  add_dense_tests(tests);
  tcase_add_loop_test(tests, each_column_gets_its_own_solution, 0, KERF_COUNT(ways));
  tcase_add_loop_test(tests, a_load_that_is_not_finite_is_refused_and_leaves_no_trace, 0, 2);
  tcase_add_loop_test(tests, a_faulty_hierarchy_is_refused, 0, 5);
  tcase_add_loop_test(tests, the_whole_system_refuses_unfit_vectors, 0, 4);
  tcase_add_loop_test(tests, a_singular_problem_is_a_failure, 0, 2);
  return suite;
}
