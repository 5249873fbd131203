/* Conjugate gradients on diffusion.lua: what they converge to, and how they fail. */
#include "runtime/device/adapter.h"
#include "tests/runtime/operator/library.h"
#include "tests/runtime/operator/reference.h"

#include <math.h>
#include <stdio.h>

static kerf_error error;

typedef struct {
  double k, mass, load;
  bool floats; /* no value is fixed */
  double tolerance;
  int limit;
} problem;

static double *free_nodes(const box *mesh, bool floats) {
  double *is_free = box_inside(mesh);
  for (kerf_index node = 0; floats && node < mesh->numbering.node_count; node++)
    is_free[node] = 1;
  return is_free;
}

static const box *make_cube(int side, int order, int degree) {
  return box_create(box_mesh(KERF_HEX, BOX_CURVED, (const int[3]){side, side, side}), BOX_CURVED,
                    order, degree);
}

/* The form of zero is minus the source, so the solution comes out negated. */
static kerf_status solve(kerf_context *context, const box *mesh, problem p, kerf_cg *cg,
                         double **negated) {
  kerf_operator op =
      library_operator(context, "diffusion", mesh, (const double[]){p.k, p.mass, p.load}, 3);
  const double *is_free = free_nodes(mesh, p.floats);
  const kerf_array x = library_upload(&op.space, is_free), r = library_upload(&op.space, is_free);
  const kerf_jacobi jacobi = library_jacobi(&op, is_free);
  kerf_graph set_up = {0};
  ASSERT_OK(kerf_operator_apply(&op, &set_up, library_upload(&op.space, NULL), r, &error));
  ASSERT_OK(kerf_graph_run(context, &set_up, &error));
  ASSERT_OK(kerf_cg_create(context, kerf_operator_linear(&op), kerf_jacobi_linear(&jacobi), x, r,
                           cg, &error));
  const kerf_status status = kerf_cg_solve(cg, p.tolerance, p.limit, &error);
  if (status == KERF_OK)
    *negated = library_download(x);
  return status;
}

static double negated_sines(const double x[3]) {
  return -sin(M_PI * x[0]) * sin(M_PI * x[1]) * sin(M_PI * x[2]);
}

/* Meshes this coarse are within a quarter of the limiting rate. */
START_TEST(solution_converges_at_order_plus_one_on_curved_cells) {
  const int order = 1 + (_i + 1) % KERF_ORDER_LIMIT;
  kerf_context *context = library_open(
      (library_spec){KERF_HEX, order, false, "diffusion", "degree=3", LIBRARY_CG, false});
  double distances[2], *u = NULL;
  kerf_cg cg;
  for (int fine = 0; fine < 2; fine++) {
    const box *mesh = make_cube(fine ? 8 : 5, order, 3);
    ASSERT_OK(solve(context, mesh, (problem){1, 2, 0, false, 1e-13, 2000}, &cg, &u));
    ck_assert_double_le(cg.reduction, 1e-13);
    distances[fine] = reference_distance(mesh, u, negated_sines);
  }
  const double rate = log(distances[0] / distances[1]) / log(8.0 / 5);
  printf("order %d: errors %.2e and %.2e, rate %.2f\n", order, distances[0], distances[1], rate);
  fflush(stdout);
  ck_assert_double_gt(rate, order + 0.75);
}
END_TEST

static const struct {
  problem given;
  const char *message;
} failures[] = {
    {{1, 0, 1, true, 1e-5, 5000}, "the operator is singular or not positive definite"},
    {{3, 0, -7, true, 1e-3, 5000}, "the operator is singular or not positive definite"},
    {{0.7, 0, 0, true, 1e-4, 5000}, "the operator is singular or not positive definite"},
    {{1, -80, 1, false, 1e-5, 5000}, "the operator is singular or not positive definite"},
    {{-1, 0, 1, false, 1e-5, 5000}, "the preconditioner is not positive definite"},
    {{0, 0, 1, false, 1e-5, 5000}, "the residual is not finite after 0 iterations"},
    {{1, 0, NAN, false, 1e-5, 5000}, "the residual is not finite after 0 iterations"},
    {{1, 0, 1, false, 1e-5, 3}, "after 3 iterations, and not 1e-05"},
    {{1, 0, 1, false, NAN, 5000}, "the tolerance is nan"},
};

/* A diagonal operator with a NaN, which its preconditioner does not show. */
static void check_poisoned_operator(kerf_context *context, const box *mesh) {
  const kerf_operator op =
      library_operator(context, "diffusion", mesh, (const double[]){1, 0, 0}, 3);
  double *ones = free_nodes(mesh, true);
  const kerf_array x = library_upload(&op.space, ones), r = library_upload(&op.space, ones);
  const kerf_jacobi identity = {context, library_upload(&op.space, ones)};
  ones[op.size - 1] = NAN;
  const kerf_jacobi poisoned = {context, library_upload(&op.space, ones)};
  kerf_cg cg;
  ASSERT_OK(kerf_cg_create(context, kerf_jacobi_linear(&poisoned), kerf_jacobi_linear(&identity), x,
                           r, &cg, &error));
  ck_assert_int_eq(kerf_cg_solve(&cg, 1e-5, 10, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "the operator's result is not finite in iteration 1");
}

START_TEST(each_failure_gives_its_cause) {
  kerf_context *context =
      library_open((library_spec){KERF_HEX, 2, _i, "diffusion", "", LIBRARY_CG, false});
  const box *mesh = make_cube(3, 2, 1);
  double *u = NULL;
  kerf_cg cg;
  for (int i = 0; i < KERF_COUNT(failures); i++) {
    ck_assert_msg(solve(context, mesh, failures[i].given, &cg, &u) != KERF_OK, "%d converged", i);
    ASSERT_CONTAINS(error.message, failures[i].message);
  }
  check_poisoned_operator(context, mesh);

  /* These are sound: a small mass alone fixes the constant, and the limit is just enough. */
  ASSERT_OK(solve(context, mesh, (problem){1, _i ? 1e-2 : 1e-9, 1, true, 1e-4, 5000}, &cg, &u));
  ASSERT_OK(solve(context, mesh, (problem){1, 0, 1, false, 1e-5, 5000}, &cg, &u));
  ASSERT_OK(solve(context, mesh, (problem){1, 0, 1, false, 1e-5, cg.iterations}, &cg, &u));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("krylov");
  TCase *tests = test_case(suite, "krylov");
  tcase_add_loop_test(tests, solution_converges_at_order_plus_one_on_curved_cells, 0,
                      test_is_long() ? KERF_ORDER_LIMIT : 1);
  TEST_ADD_SAMPLE(tests, each_failure_gives_its_cause, 2, !kerf_adapter_is_host);
  return suite;
}
