/* GMRES on transport.lua and on diagonal matrices: what it converges to, and how it fails. */
#include "runtime/device/adapter.h"
#include "tests/runtime/operator/library.h"
#include "tests/runtime/operator/reference.h"

#include <math.h>

enum { ORDER = 3, LIMIT = 400 };

static kerf_error error;

static kerf_gmres create(const kerf_space *space, kerf_linear matrix, const kerf_jacobi *jacobi,
                         const double *b) {
  kerf_gmres gmres;
  ASSERT_OK(kerf_gmres_create(space->context, matrix, kerf_jacobi_linear(jacobi),
                              library_upload(space, b), library_upload(space, b), &gmres, &error));
  return gmres;
}

static double weighted_norm(const double *weights, const double *u, int64_t size) {
  double squares = 0;
  for (int64_t i = 0; i < size; i++)
    squares += pow(weights[i] * u[i], 2);
  return sqrt(squares);
}

/* The right side and the residual come from the plain loops. */
static void check_transport(kerf_operator *op, const box *mesh, double tolerance) {
  const double *is_free = box_inside(mesh);
  double *exact = box_noise(op->size, 1, 1), history[LIMIT + 1];
  for (int64_t i = 0; i < op->size; i++)
    exact[i] = (1 + exact[i]) * is_free[i];
  const double *b = reference_apply(&reference_transport, mesh, exact, exact, false).form;
  const kerf_jacobi jacobi = library_jacobi(op, is_free);
  kerf_gmres gmres = create(&op->space, kerf_operator_linear(op), &jacobi, b);
  const double *given = library_download(gmres.b), *weights = library_download(jacobi.diagonal);

  ck_assert_int_eq(kerf_gmres_solve(&gmres, tolerance, 7, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, test_format("after 7 iterations, and not %.3g", tolerance));

  gmres.history = history;
  ASSERT_OK(kerf_gmres_solve(&gmres, tolerance, LIMIT, &error));
  ck_assert_int_gt(gmres.iterations, KERF_GMRES_RESTART);
  ck_assert_double_le(gmres.reduction, tolerance);
  ck_assert_double_eq(history[0], 1);
  ck_assert_double_eq(history[gmres.iterations], gmres.reduction);
  for (int i = 0; i < gmres.iterations; i++) /* a restart computes it afresh, with rounding */
    ck_assert_double_le(history[i + 1], history[i] + tolerance / 4);
  assert_close("the right side", library_download(gmres.b), given, op->size, 0);

  const double *x = library_download(gmres.x);
  double *residual = reference_apply(&reference_transport, mesh, x, x, false).form;
  for (int64_t i = 0; i < op->size; i++)
    residual[i] -= b[i];
  const double reduction =
      weighted_norm(weights, residual, op->size) / weighted_norm(weights, b, op->size);
  ck_assert_double_eq_tol(reduction, gmres.reduction, tolerance / 4);
  assert_close("the solution", x, exact, op->size, 200 * tolerance); /* the condition number */
}

/* A diagonal matrix that repeats four values, with no preconditioner and `right` in each row. */
static kerf_status solve_diagonal(const kerf_space *space, const double values[4], double right,
                                  double tolerance, int *iterations) {
  double *diagonal = box_zeros(space->size), *ones = box_zeros(space->size);
  double *b = box_zeros(space->size);
  for (int64_t i = 0; i < space->size; i++) {
    diagonal[i] = values[i % 4];
    ones[i] = 1;
    b[i] = right;
  }
  const kerf_jacobi matrix = {space->context, library_upload(space, diagonal)},
                    identity = {space->context, library_upload(space, ones)};
  kerf_gmres gmres = create(space, kerf_jacobi_linear(&matrix), &identity, b);
  KERF_TRY(kerf_gmres_solve(&gmres, tolerance, LIMIT, &error));
  *iterations = gmres.iterations;
  for (int64_t i = 0; i < space->size; i++)
    b[i] /= diagonal[i];
  assert_close("the solution", library_download(gmres.x), b, space->size, 10 * tolerance);
  return KERF_OK;
}

static void check_diagonals(const kerf_space *space, double tolerance) {
  static const struct {
    double values[4], right;
    int iterations; /* one for each distinct value */
    const char *message;
  } cases[] = {
      {{1, -2, 3, 0.5}, 1, 4, NULL},
      {{2, 2, 2, 2}, 1, 1, NULL},
      {{1, -1, 1, -1}, 1, 2, NULL},
      {{1, 2, 3, 4}, 0, 0, NULL},
      {{1, 2, 0, 3}, 1, 0, "the operator is singular"},
      {{0, 0, 0, 0}, 1, 0, "the operator is singular, as iteration 1 shows"},
      {{1, 2, NAN, 3}, 1, 0, "a value is not finite after 0 iterations"},
      {{1, 2, 3, 4}, INFINITY, 0, "a value is not finite after 0 iterations"},
  };
  int iterations = 0;
  for (int i = 0; i < KERF_COUNT(cases); i++) {
    const kerf_status status =
        solve_diagonal(space, cases[i].values, cases[i].right, tolerance, &iterations);
    ck_assert_msg((status == KERF_OK) == !cases[i].message, "case %d: %s", i, error.message);
    if (cases[i].message)
      ASSERT_CONTAINS(error.message, cases[i].message);
    else
      ck_assert_int_eq(iterations, cases[i].iterations);
  }
  ck_assert_int_eq(solve_diagonal(space, cases[0].values, 1, NAN, &iterations), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "the tolerance is nan");
}

/* A Laplacian with nothing fixed, and a load whose sum is not zero. It may break down or stall, and
 * either message must name the cause. */
static void check_floating(kerf_context *context, const box *mesh, double tolerance) {
  kerf_operator op = library_operator(context, "bp3", mesh, NULL, 0);
  double *ones = box_zeros(op.size);
  for (int64_t i = 0; i < op.size; i++)
    ones[i] = 1;
  const kerf_jacobi jacobi = library_jacobi(&op, ones);
  kerf_gmres gmres = create(&op.space, kerf_operator_linear(&op), &jacobi, ones);
  ck_assert_int_eq(kerf_gmres_solve(&gmres, tolerance, 100, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "singular");
}

START_TEST(solves_through_a_restart_and_each_failure_gives_its_cause) {
  const double tolerance = _i ? 1e-5 : 1e-11; /* well above what rounding allows */
  kerf_context *context =
      library_open((library_spec){KERF_TRI, ORDER, _i, "transport bp3", "",
                                  LIBRARY_DOT "multiply invert add subtract normalize", false});
  const box *mesh =
      box_create(box_mesh(KERF_TRI, BOX_CURVED, (const int[3]){7, 6}), BOX_CURVED, ORDER, 1);
  kerf_operator op = library_operator(context, "transport", mesh, reference_parameters, 2);
  check_transport(&op, mesh, tolerance);
  check_diagonals(&op.space, tolerance);
  check_floating(context, mesh, tolerance);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("gmres");
  TEST_ADD_SAMPLE(test_case(suite, "gmres"),
                  solves_through_a_restart_and_each_failure_gives_its_cause, 2,
                  !kerf_adapter_is_host);
  return suite;
}
