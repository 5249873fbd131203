/* The direct solver on one rank, with no launcher. */
#include "tests/runtime/solve/system.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <sys/resource.h>

/* The backward error is at most 1e-13, and the condition numbers are about 1e3 or less. */
static const double TOLERANCE = 1e-10;

static kerf_pool pool;
static kerf_error error;

static const box *make_box(kerf_shape shape, int bricks, int order) {
  const int counts[3] = {bricks, bricks, bricks};
  return box_create(box_mesh(shape, BOX_CURVED, counts), BOX_CURVED, order, 1);
}

static kerf_direct *analyze(const linear_system *system, const bool *fixed) {
  const kerf_direct_spec spec = system_spec(system, fixed);
  kerf_direct *direct = NULL;
  ASSERT_OK(kerf_direct_analyze(&pool, &spec, &direct, &error));
  return direct;
}

static const double *assert_solves(kerf_direct *direct, const linear_system *system,
                                   const bool *fixed, int seed, double tolerance) {
  const int64_t count = (int64_t)system->mesh->numbering.node_count * system->each;
  double *x = box_noise(count, seed, 1), *found = box_noise(count, seed + 1, 1);
  ASSERT_OK(kerf_direct_solve(direct, system_apply(system, fixed, x), found, &error));
  assert_close("the solution", found, x, count, tolerance);
  ck_assert_double_lt(kerf_direct_describe(direct)->residual, 1e-12);
  return found;
}

static void assert_factor_fails(kerf_direct *direct, const char *message) {
  const int before = kerf_direct_describe(direct)->breakdowns;
  ck_assert_int_eq(kerf_direct_factor(direct, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, message);
  ck_assert_int_eq(kerf_direct_describe(direct)->breakdowns, before + 1);
}

/* Refinement would hide a small mistake in the condensation, so none may be needed. */
START_TEST(every_kind_of_matrix_gives_its_solution_back) {
  for (int order = 1; order <= (test_is_long() ? 6 : 4); order++)
    for (int kind = 0; kind < 8; kind++) {
      const box *mesh = make_box(_i, kerf_shapes[_i].dimension == 3 ? 2 : 3, order);
      const bool *fixed = kind & 4 ? system_walls(mesh) : NULL;
      const linear_system *system =
          system_create(mesh, (recipe){1 + (order % 3 == 0), kind & 1, kind & 2, fixed ? 0 : 1, 0});
      kerf_direct *direct = analyze(system, fixed);
      ASSERT_OK(kerf_direct_factor(direct, &error));
      assert_solves(direct, system, fixed, 0, TOLERANCE);
      ck_assert_int_eq(kerf_direct_describe(direct)->refinements, 0);
      kerf_pool_release(&pool);
    }
}
END_TEST

/* 3 by 3 quadrilaterals have 4 free vertices and 12 free edges, and one has none. */
START_TEST(only_free_nodes_on_surfaces_remain) {
  const box *mesh = make_box(KERF_QUAD, _i ? 3 : 1, 4);
  const bool *fixed = system_walls(mesh);
  const linear_system *system = system_create(mesh, (recipe){2, true, true, 0, 0});
  kerf_direct *direct = analyze(system, fixed);
  const kerf_direct_facts *facts = kerf_direct_describe(direct);
  ck_assert_int_eq(facts->unknowns, _i ? 2 * 13 * 13 : 2 * 5 * 5);
  ck_assert_int_eq(facts->condensed_unknowns, _i ? 2 * (4 + 12 * 3) : 0);
  ASSERT_OK(kerf_direct_factor(direct, &error));
  assert_solves(direct, system, fixed, 0, TOLERANCE);
  ck_assert_double_gt(facts->factor_bytes, 0);
  ck_assert_double_le(facts->factor_bytes, facts->predicted_bytes);
}
END_TEST

START_TEST(one_analysis_serves_many_matrices_and_one_factorisation_many_solves) {
  linear_system *system = system_create(make_box(KERF_TRI, 6, 5), (recipe){1, true, true, 0, 0});
  kerf_direct *direct = analyze(system, NULL);
  const kerf_direct_facts *facts = kerf_direct_describe(direct);
  assert_factor_fails(direct, "singular");
  for (int i = 0; i < 3; i++) {
    system->recipe = (recipe){1, true, true, 1 - 2 * i, i};
    system_fill(system);
    ASSERT_OK(kerf_direct_factor(direct, &error));
    for (int seed = 0; seed < 2; seed++)
      assert_solves(direct, system, NULL, seed, TOLERANCE);
  }
  ck_assert_int_eq(facts->analyses, 1);
  ck_assert_int_eq(facts->factorizations, 3);
  ck_assert_int_eq(facts->solves, 6);
}
END_TEST

START_TEST(threads_leave_the_solution_as_it_is) {
  const linear_system *system =
      system_create(make_box(KERF_TRI, 8, 4), (recipe){1, true, true, 1, 0});
  const double *found[2];
  for (int i = 0; i < 2; i++) {
    test_use_all_cores();
    omp_set_num_threads(1 + 2 * i);
    kerf_direct *direct = analyze(system, NULL);
    ASSERT_OK(kerf_direct_factor(direct, &error));
    found[i] = assert_solves(direct, system, NULL, 0, TOLERANCE);
    ck_assert_int_eq(omp_get_max_threads(), 1 + 2 * i);
  }
  assert_close("the solution", found[1], found[0], 2 * system->matrix.row_count, 0);
}
END_TEST

/* Constants are in the null space, but rounding leaves no pivot at zero. */
START_TEST(a_singular_matrix_is_found_and_a_nearly_singular_one_is_solved) {
  for (int kind = 0; kind < 4; kind++) {
    linear_system *system = system_create(make_box(_i, kerf_shapes[_i].dimension == 3 ? 2 : 12, 3),
                                          (recipe){1, kind & 1, kind & 2, 0, 0});
    kerf_direct *direct = analyze(system, NULL);
    double *x = box_zeros(2 * system->matrix.row_count);
    assert_factor_fails(direct, "the system is singular");
    ck_assert_int_eq(kerf_direct_solve(direct, x, x, &error), KERF_BAD_INPUT);
    system->recipe.shift = 1e-9;
    system_fill(system);
    ASSERT_OK(kerf_direct_factor(direct, &error));
    /* The least eigenvalue is about the shift, and a row's sum is 20 to 200 for each cell. */
    ck_assert_double_gt(kerf_direct_describe(direct)->condition, 1e9);
    ck_assert_double_lt(kerf_direct_describe(direct)->condition, 1e13);
    assert_solves(direct, system, NULL, 0, 1e-3); /* rounding times that */
  }
}
END_TEST

/* A triangle of order 3 has one node inside. The whole matrix is regular. */
START_TEST(a_singular_block_names_its_cell) {
  const box *mesh = make_box(KERF_TRI, 3, 3);
  const linear_system *system = system_create(mesh, (recipe){1, false, true, 1, 0});
  const kerf_index node = mesh->numbering.surface_count + 7;
  kerf_direct *direct = analyze(system, NULL);
  *system_entry(system, node, node) = _i ? 1e-13 : 0;
  assert_factor_fails(direct, "inside cell 7 of rank 0 is singular");
}
END_TEST

START_TEST(refinement_mends_an_ill_conditioned_block) {
  const box *mesh = make_box(KERF_TRI, 3, 3);
  const linear_system *system = system_create(mesh, (recipe){1, false, true, 1, 0});
  const kerf_index node = mesh->numbering.surface_count + 7, count = mesh->numbering.node_count;
  double *x = box_noise(count, 0, 1), *b = system_apply(system, NULL, x), *found = box_zeros(count);
  kerf_direct *direct = analyze(system, NULL);
  b[node] += (1e-8 - *system_entry(system, node, node)) * x[node];
  *system_entry(system, node, node) = 1e-8;
  ASSERT_OK(kerf_direct_factor(direct, &error));
  ASSERT_OK(kerf_direct_solve(direct, b, found, &error));
  ck_assert_int_gt(kerf_direct_describe(direct)->refinements, 0);
  assert_close("the solution", found, x, count, TOLERANCE);
}
END_TEST

START_TEST(bad_values_are_reported) {
  linear_system *system = system_create(make_box(KERF_QUAD, 3, 2), (recipe){1, false, true, 1, 0});
  const kerf_matrix *matrix = &system->matrix;
  double *b = box_noise(matrix->row_count, 0, 1), *x = box_zeros(matrix->row_count);
  kerf_direct *direct = analyze(system, NULL);
  matrix->values[0] = NAN;
  assert_factor_fails(direct, "not finite in 1 of its rows");
  memset(matrix->values, 0, matrix->starts[1] * sizeof *matrix->values);
  assert_factor_fails(direct, "singular: it is zero in 1 of its rows");
  system->recipe = (recipe){1, false, false, 1e-3, 0};
  system_fill(system);
  ASSERT_OK(kerf_direct_factor(direct, &error));
  ck_assert_int_eq(kerf_direct_solve(direct, b, x, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "or not symmetric");
  b[3] = NAN;
  ck_assert_int_eq(kerf_direct_solve(direct, b, x, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "the right-hand side is not finite");
  system->matrix.row_count--;
  const kerf_direct_spec spec = system_spec(system, NULL);
  ck_assert_int_eq(kerf_direct_analyze(&pool, &spec, &direct, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "48 rows does not fit a numbering of 49 nodes");
}
END_TEST

START_TEST(factors_that_would_not_fit_are_refused_by_the_analysis) {
  const linear_system *system =
      system_create(make_box(KERF_QUAD, 20, 3), (recipe){1, false, true, 1, 0});
  const double needed = kerf_direct_describe(analyze(system, NULL))->predicted_bytes;
  kerf_direct_spec spec = system_spec(system, NULL);
  kerf_direct *direct = NULL;
  spec.memory_limit = 0.99 * needed;
  ck_assert_int_eq(kerf_direct_analyze(&pool, &spec, &direct, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "too little memory for the factors");
  ASSERT_CONTAINS(error.message, "the memory limit allows");
  spec.memory_limit = 1.01 * needed;
  ASSERT_OK(kerf_direct_analyze(&pool, &spec, &direct, &error));

  struct rlimit limit;
  const double mapped = 4096 * strtod(test_read("/proc/self/statm"), NULL);
  ck_assert_int_eq(getrlimit(RLIMIT_AS, &limit), 0);
  limit.rlim_cur = (rlim_t)(mapped + 50e6); /* enough to analyse, but not for the BLAS */
  ck_assert_int_eq(setrlimit(RLIMIT_AS, &limit), 0);
  ck_assert_int_eq(kerf_direct_analyze(&pool, &spec, &direct, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "ulimit allows");
}
END_TEST

/* Whether a node of a square lattice follows another on a diagonal walk that walls reflect. The
 * bits of a component are its directions. */
static bool follows(double (*places)[3], int bricks, int64_t row, int64_t column) {
  bool is_next = true;
  for (int d = 0; d < 2; d++) {
    const long from = lround(places[row / 4][d] * bricks), step = row >> d & 1 ? 1 : -1;
    const bool turns = from + step < 0 || from + step > bricks;
    is_next = is_next && lround(places[column / 4][d] * bricks) == (turns ? from : from + step) &&
              ((row ^ column) >> d & 1) == turns;
  }
  return is_next;
}

/* The matrix is nearly a permutation with long cycles. Each walk that leaves a part of the mesh
 * delays a pivot, so the fronts outgrow the analysis. */
START_TEST(a_factorisation_that_outgrows_its_workspace_is_tried_again) {
  enum { BRICKS = 24 };
  const box *mesh = make_box(KERF_QUAD, BRICKS, 1);
  const linear_system *system = system_create(mesh, (recipe){4, false, false, 1, 0});
  const kerf_matrix *matrix = &system->matrix;
  double *x = box_noise(matrix->row_count, 0, 1), *b = box_zeros(matrix->row_count);
  double *found = box_zeros(matrix->row_count), (*places)[3] = box_places(mesh);
  kerf_direct *direct = analyze(system, NULL);
  for (int64_t row = 0; row < matrix->row_count; row++)
    for (int64_t k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
      matrix->values[k] =
          follows(places, BRICKS, row, matrix->columns[k]) + 1e-8 * matrix->values[k];
      b[row] += matrix->values[k] * x[matrix->columns[k]];
    }
  ASSERT_OK(kerf_direct_factor(direct, &error));
  ck_assert_int_gt(kerf_direct_describe(direct)->retries, 0);
  ASSERT_OK(kerf_direct_solve(direct, b, found, &error));
  assert_close("the solution", found, x, matrix->row_count, TOLERANCE);
}
END_TEST

static const struct {
  int side, factorizations;
  double memory; /* the limit, over what one factorisation is predicted to take without it */
  const char *ordering;
} orderings[] = {
    {4, 100000, 0, "AMF"}, {20, 0, 0, "AMF"},  {20, 10, 0, "PORD"},
    {20, 0, 0.99, "PORD"}, {32, 0, 0, "PORD"},
};

START_TEST(dissection_is_chosen_where_it_repays_its_time_or_memory_is_short) {
  const linear_system *system =
      system_create(make_box(KERF_HEX, orderings[_i].side, 1), (recipe){1, false, true, 1, 0});
  kerf_direct *direct = analyze(system, NULL);
  kerf_direct_spec spec = system_spec(system, NULL);
  spec.factorizations = orderings[_i].factorizations;
  spec.memory_limit = orderings[_i].memory * kerf_direct_describe(direct)->predicted_bytes;
  ASSERT_OK(kerf_direct_analyze(&pool, &spec, &direct, &error));
  ck_assert_str_eq(kerf_direct_describe(direct)->ordering, orderings[_i].ordering);
  ASSERT_OK(kerf_direct_factor(direct, &error));
  assert_solves(direct, system, NULL, 0, TOLERANCE);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("direct solver");
  TCase *solutions = test_case(suite, "solutions"), *faults = test_case(suite, "faults");
  tcase_add_loop_test(solutions, every_kind_of_matrix_gives_its_solution_back, 0, BOX_SHAPES);
  tcase_add_loop_test(solutions, only_free_nodes_on_surfaces_remain, 0, 2);
  tcase_add_test(solutions, one_analysis_serves_many_matrices_and_one_factorisation_many_solves);
  tcase_add_test(solutions, threads_leave_the_solution_as_it_is);
  tcase_add_test(solutions, refinement_mends_an_ill_conditioned_block);
  tcase_add_test(solutions, a_factorisation_that_outgrows_its_workspace_is_tried_again);
  tcase_add_loop_test(solutions, dissection_is_chosen_where_it_repays_its_time_or_memory_is_short,
                      0, KERF_COUNT(orderings));
  tcase_add_loop_test(faults, a_singular_matrix_is_found_and_a_nearly_singular_one_is_solved, 0,
                      BOX_SHAPES);
  tcase_add_loop_test(faults, a_singular_block_names_its_cell, 0, 2);
  tcase_add_test(faults, bad_values_are_reported);
  tcase_add_test(faults, factors_that_would_not_fit_are_refused_by_the_analysis);
  return suite;
}
