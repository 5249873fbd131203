/* The method's own numbers: against those of Ruda, Turek and Ribbrock (ENUMATH 2025), and of a
 * prototype that reproduced them. In each table the first rows are the sample, and the last need
 * KERF_TEST_LARGE, 20 GB and minutes each. */
#include "runtime/prehandle/prehandling.h"
#include "tests/runtime/prehandle/grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void dsterf_(const int *n, double *diagonal, double *beside, int *info);

typedef struct {
  int64_t order;
  const kerf_matrix *sparse; /* whose leading block is meant, scaled to a unit diagonal; or NULL */
  const double *dense;
} symmetric;

static void multiply(symmetric a, const double *scales, const double *u, double *out) {
  for (int64_t i = 0; i < a.order; i++) {
    double sum = 0;
    for (int64_t j = 0; a.dense && j < a.order; j++)
      sum += a.dense[i * a.order + j] * u[j];
    for (int64_t k = a.sparse ? a.sparse->starts[i] : 0; a.sparse && k < a.sparse->starts[i + 1];
         k++)
      if (a.sparse->columns[k] < a.order)
        sum += scales[i] * a.sparse->values[k] * scales[a.sparse->columns[k]] *
               u[a.sparse->columns[k]];
    out[i] = sum;
  }
}

/* By Lanczos's process, whose extreme values converge with no reorthogonalisation. */
static double condition_of(symmetric a) {
  enum { STEPS = 300 };
  double diagonal[STEPS] = {0}, beside[STEPS + 1] = {0}, *scales = box_zeros(a.order);
  double *next = box_noise(a.order, 3, 1), *u = box_zeros(a.order), *last = box_zeros(a.order);
  int info = 0;
  for (kerf_index i = 0; a.sparse && i < a.order; i++)
    scales[i] = 1 / sqrt(kerf_matrix_at(a.sparse, i, i));
  for (int step = 0; step < STEPS; step++) {
    for (int64_t i = 0; i < a.order; i++)
      beside[step] += next[i] * next[i];
    beside[step] = sqrt(beside[step]);
    for (int64_t i = 0; i < a.order; i++) {
      last[i] = u[i];
      u[i] = next[i] / beside[step];
    }
    multiply(a, scales, u, next);
    for (int64_t i = 0; i < a.order; i++)
      diagonal[step] += u[i] * (next[i] -= beside[step] * last[i]);
    for (int64_t i = 0; i < a.order; i++)
      next[i] -= diagonal[step] * u[i];
  }
  dsterf_(&(int){STEPS}, diagonal, beside + 1, &info);
  ck_assert_int_eq(info, 0);
  return diagonal[STEPS - 1] / diagonal[0];
}

/* The stiffness matrix of a cube on its interior basis, and then on all other functions of all
 * levels. */
static kerf_matrix project_cell(const kerf_macro *macro, int64_t **sites, int64_t *interior) {
  static kerf_pool pool;
  const int64_t total = macro->firsts[macro->depth + 1];
  double corners[8][3];
  kerf_matrix stiffness, functions, blocks;
  kerf_error error;
  for (int i = 0; i < 24; i++)
    corners[i / 3][i % 3] = i / 3 >> i % 3 & 1;
  *sites = box_take(total, sizeof **sites);
  *interior = kerf_macro_select(macro, KERF_SITES_INTERIOR, *sites);
  for (int64_t site = 0, used = 0, count = *interior; site < total; site++)
    if (used < *interior && (*sites)[used] == site)
      used++;
    else
      (*sites)[count++] = site;
  ASSERT_OK(kerf_macro_stiffness(&pool, macro, corners, &stiffness, &error));
  ASSERT_OK(kerf_macro_functions(&pool, macro, *sites, total, &functions, &error));
  ASSERT_OK(kerf_matrix_project(&pool, &stiffness, &functions, total, &blocks, &error));
  return blocks;
}

static int compare_keys(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Of A1 and B on the unit cube of 128 cells a side, for each unknown. Only pairs of functions on
 * the cells' boundaries can come from two cells. */
static void count_nonzeros(const kerf_macro *macro, const kerf_matrix *blocks, const int64_t *sites,
                           int64_t interior, double counts[2]) {
  const kerf_hierarchy hierarchy = grid_create(3, 128 >> macro->depth, 128);
  const int64_t total = blocks->row_count;
  int64_t *pairs = box_take(1 << 27, sizeof *pairs), pair_count = 0;
  bool *inside = box_take(total, sizeof *inside);
  kerf_pool pool = {0};
  kerf_error error;
  kerf_tiling tiling;
  kerf_unknowns all;
  int64_t *rising = box_take(total, sizeof *rising);
  kerf_macro_select(macro, KERF_SITES_ALL, rising);
  ASSERT_OK(kerf_tiling_create(&pool, &hierarchy, NULL, &tiling, &error));
  ASSERT_OK(kerf_tiling_unknowns(&pool, &tiling, rising, total, false, &all, &error));
  for (int64_t f = 0; f < total; f++)
    inside[f] = kerf_site_is_inside(macro, kerf_macro_site(macro, sites[f]));
  for (kerf_index cell = 0; cell < hierarchy.coarse->cell_count; cell++)
    for (int64_t f = interior; f < total; f++)
      for (int64_t k = blocks->starts[f]; k < blocks->starts[f + 1]; k++) {
        const int64_t g = blocks->columns[k], i = all.numbers[cell * total + sites[f]];
        const int64_t j = all.numbers[cell * total + sites[g]];
        if (i >= 0 && j >= 0 && !inside[f] && !inside[g])
          pairs[pair_count++] = i << 32 | j;
        else
          counts[g < interior] += i >= 0 && j >= 0;
      }
  qsort(pairs, pair_count, sizeof *pairs, compare_keys);
  for (int64_t k = 0; k < pair_count; k++)
    counts[0] += k == 0 || pairs[k] != pairs[k - 1];
  for (int i = 0; i < 2; i++)
    counts[i] /= pow(127, 3);
  kerf_pool_release(&pool);
}

START_TEST(the_interior_basis_is_well_conditioned) {
  static const double rows[][5] = {{2, 5, 16.895},           {2, 6, 23.913},
                                   {3, 3, 8.67, 37.1, 15.3}, {3, 4, 22.53, 22.1, 16.6},
                                   {2, 7, 32.208},           {3, 5, 53.95, 11.3, 15.4}};
  const double *row = rows[_i];
  const kerf_macro macro = kerf_macro_of((int)row[0], (int)row[1]);
  int64_t *sites = NULL, interior = 0;
  double counts[2] = {0};
  const kerf_matrix blocks = project_cell(&macro, &sites, &interior);
  const double condition = condition_of((symmetric){interior, .sparse = &blocks});
  printf("%gD, m = %d: cond(C) = %.3f\n", row[0], 1 << macro.depth, condition);
  ck_assert_double_eq_tol(condition, row[2], row[0] == 2 ? 1e-3 : 1e-2); /* the digits given */
  if (row[0] == 2 || !test_is_long())
    return;
  count_nonzeros(&macro, &blocks, sites, interior, counts);
  printf("  nonzeros of A1 and B for each unknown: %.2f, %.2f\n", counts[0], counts[1]);
  for (int i = 0; i < 2; i++)
    ck_assert_double_eq_tol(counts[i], row[3 + i], 0.1);
}

/* For u = the product of x (1 - x), whose integral against a hat is h (x (1 - x) - h^2 / 6). */
static double *make_loads(int dimension, int fine, int64_t count) {
  double *loads = box_zeros(count), h = 1.0 / fine;
  for (int64_t node = 0; node < count; node++)
    for (int axis = 0; axis < dimension; axis++) {
      double term = 2 * pow(h, dimension);
      for (int64_t d = 0, rest = node; d < dimension; d++, rest /= fine + 1) {
        const double x = h * (double)(rest % (fine + 1));
        term *= d == axis ? 1 : x * (1 - x) - h * h / 6;
      }
      loads[node] += term;
    }
  return loads;
}

/* The solver divides the loads by their largest, and the matrix by the largest weight. */
static double norm_of_right_side(const kerf_prehandling *inner) {
  kerf_error error;
  double *g = box_zeros(inner->g.count), scales[KERF_SCALE_ROWS], square = 0;
  ASSERT_OK(kerf_graph_run(inner->context, &inner->condense[0], &error));
  ASSERT_OK(kerf_array_read(inner->context->device, g, inner->g, &error));
  ASSERT_OK(kerf_array_read(inner->context->device, scales, inner->scales, &error));
  for (int64_t i = 0; i < inner->g.count; i++)
    square += g[i] * g[i];
  return scales[KERF_SCALE_LOAD] * sqrt(square / inner->grouping.largest);
}

START_TEST(iterations_hardly_grow_with_the_refinements) {
  static const struct {
    int dimension, fine, coarse, iterations, length;
    double norm;
  } rows[] = {{2, 1024, 32, 24, 62465, 1.491824e-1},  {3, 128, 16, 18, 811980, 8.552152e-3},
              {2, 1024, 16, 30, 30465, 1.495169e-1},  {2, 2048, 32, 28, 125953, 1.491850e-1},
              {2, 2048, 64, 23, 253953, 1.490993e-1}, {3, 128, 8, 11, 413987, 1.671219e-2},
              {2, 4096, 64, 26, 512001, 1.490999e-1}, {3, 256, 16, 18, 3569355, 8.628233e-3},
              {3, 256, 32, 34, 6752668, 4.322075e-3}, {2, 4096, 32, 32, 252929, 1.491863e-1},
              {3, 128, 4, 8, 185598, 3.021863e-2},    {3, 256, 8, 11, 1742370, 1.678803e-2}};
  /* An inverse of order 29791 is kept in fp32, to fit. */
  const bool single = _i >= 10;
  const kerf_prehandled_spec spec = {
      grid_create(rows[_i].dimension, rows[_i].coarse, rows[_i].fine), .width = 1,
      .precision = single ? KERF_IN_F32 : KERF_IN_F64,
      .tolerance = rows[_i].dimension == 2 ? 3e-8 : 1e-5};
  kerf_context *context = grid_context();
  kerf_prehandled solver;
  kerf_error error;
  ASSERT_OK(kerf_prehandled_create(context, &spec, &solver, &error));
  ASSERT_OK(kerf_array_write(context->device, solver.loads,
                             make_loads(rows[_i].dimension, rows[_i].fine, solver.loads.count),
                             &error));
  const double norm = norm_of_right_side(solver.inner);
  ASSERT_OK(kerf_prehandled_solve(&solver, &error));
  printf("%dD, %d from %d: %d iterations, %ld unknowns, |g| = %.6e\n", rows[_i].dimension,
         rows[_i].fine, rows[_i].coarse, solver.iterations[0], solver.skeleton, norm);
  ck_assert_int_eq(solver.skeleton, rows[_i].length);
  ck_assert_int_le(abs(solver.iterations[0] - rows[_i].iterations), 1);
  ck_assert_double_eq_tol(norm / rows[_i].norm, 1, 1e-6); /* the digits given */
}

/* The inverse has the same condition number. */
START_TEST(the_direct_variant_inverts_a_well_conditioned_matrix) {
  static const double rows[][3] = {{8, 1680, 14.28}, {16, 7200, 14.54}};
  const int coarse = (int)rows[_i][0], order = (int)rows[_i][1];
  const kerf_prehandled_spec spec = {grid_create(2, coarse, 16 * coarse), .width = 1,
                                     .direct = true};
  kerf_context *context = grid_context();
  kerf_prehandled solver;
  kerf_error error;
  ASSERT_OK(kerf_prehandled_create(context, &spec, &solver, &error));
  const kerf_dense *inverse = &solver.inner->inverse;
  ck_assert_int_eq(inverse->spec.rows, order);
  double *entries = box_zeros((int64_t)order * order);
  for (int64_t i = 0; i < order; i++)
    ASSERT_OK(kerf_array_read(
        context->device, entries + i * order,
        kerf_array_part(inverse->values, i * (inverse->values.count / order), order), &error));
  const double condition = condition_of((symmetric){order, .dense = entries});
  printf("%d from %d: cond(Lambda) = %.3f\n", 16 * coarse, coarse, condition);
  ck_assert_double_eq_tol(condition, rows[_i][2], 0.01);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Prehandling's numbers");
  const bool all = test_is_long();
  TCase *cells = test_case(suite, "cells"), *solves = test_case(suite, "solves");
  tcase_add_loop_test(cells, the_interior_basis_is_well_conditioned, 0, all ? 6 : 4);
  tcase_add_unchecked_fixture(solves, grid_build_kernels, NULL);
  tcase_add_loop_test(solves, iterations_hardly_grow_with_the_refinements, 0, all ? 6 : 2);
  tcase_add_loop_test(solves, the_direct_variant_inverts_a_well_conditioned_matrix, 0, all ? 2 : 1);
  if (test_is_large()) {
    TCase *large = test_case(suite, "large");
    tcase_set_timeout(large, 7200);
    tcase_add_unchecked_fixture(large, grid_build_kernels, NULL);
    tcase_add_loop_test(large, iterations_hardly_grow_with_the_refinements, 6, 12);
  }
  return suite;
}
