/* Chebyshev's iteration on the bilinear Laplacian of a square, whose eigenvectors are sines. */
#include "tests/runtime/operator/library.h"

#include <float.h>
#include <kerf/multigrid.h>
#include <math.h>

enum { SIDE = 24, LIMIT = 500 };

static kerf_error error;

typedef struct {
  const box *mesh;
  kerf_operator op;
  kerf_jacobi jacobi;
  kerf_array lent[2];
  const double *is_free;
  double epsilon;
} square;

/* Of the operator over its diagonal, which is 8 / 3. Along an axis the stiffness has the
 * eigenvalue 2 - 2 c, and the mass (2 + c) / 3. */
static double eigenvalue(int m, int n) {
  const double a = cos(M_PI * m / SIDE), b = cos(M_PI * n / SIDE);
  return ((2 - 2 * a) * (2 + b) + (2 + a) * (2 - 2 * b)) / 8;
}

static double *eigenvector(const square *s, int m, int n, double size) {
  double *values = box_zeros(s->op.size), (*places)[3] = box_places(s->mesh);
  for (int64_t i = 0; i < s->op.size; i++)
    values[i] = size * s->is_free[i] * sin(M_PI * m * places[i][0]) * sin(M_PI * n * places[i][1]);
  return values;
}

static kerf_status create(const square *s, int degree, kerf_chebyshev *made) {
  return kerf_chebyshev_create(&s->op.space, kerf_operator_linear(&s->op), s->jacobi, degree,
                               s->lent, made, &error);
}

static double chebyshev(int degree, double t) {
  return fabs(t) <= 1 ? cos(degree * acos(t)) : cosh(degree * acosh(t));
}

/* What is left of an error. The range is read from the first step, 1 / centre, and the second. */
static double damping(const kerf_chebyshev *smoother, double value) {
  const double *steps = library_download(smoother->steps), centre = 1 / steps[1];
  if (smoother->degree == 1)
    return 1 - value / centre;
  const double radius = centre * sqrt(2 * steps[2] / (1 + steps[2]));
  return chebyshev(smoother->degree, (centre - value) / radius) /
         chebyshev(smoother->degree, centre / radius);
}

/* The solution is an eigenvector, and the start is zero or half of it. Over many steps the
 * recurrence loses some hundred roundings. */
static void check_mode(const square *s, const kerf_chebyshev *smoother, int m, int n) {
  const double value = eigenvalue(m, n), left = damping(smoother, value);
  const kerf_array b = library_upload(&s->op.space, eigenvector(s, m, n, value * 8 / 3));
  ck_assert_double_lt(fabs(left), 1);
  if (value > 0.7) /* the upper half, which the next coarser grid lacks */
    ck_assert_double_lt(fabs(left), smoother->degree == 1 ? 0.6 : 0.35);
  for (int from_zero = 0; from_zero < 2; from_zero++) {
    const kerf_array x = library_upload(&s->op.space, eigenvector(s, m, n, 0.5));
    const double size = 1 - (from_zero ? 1 : 0.5) * left;
    kerf_graph graph = {0};
    ASSERT_OK(kerf_chebyshev_record(smoother, &graph, b, x, from_zero, &error));
    ASSERT_OK(kerf_graph_run(s->op.context, &graph, &error));
    assert_close("the iterate", library_download(x), eigenvector(s, m, n, size), s->op.size,
                 1000 * s->epsilon);
  }
}

/* A Ritz value lies below the largest eigenvalue, and the margin on it is a tenth. */
static void check_polynomial(const square *s, int degree) {
  const double largest = eigenvalue(1, SIDE - 1);
  kerf_chebyshev smoother;
  ASSERT_OK(create(s, degree, &smoother));
  ck_assert_double_le(smoother.largest, largest * (1 + 100 * s->epsilon));
  ck_assert_double_gt(smoother.largest, 0.95 * largest);
  check_mode(s, &smoother, 1, SIDE - 1);
  check_mode(s, &smoother, 13, 7);
  check_mode(s, &smoother, 2, 1);
}

/* Returns CG's iterations. */
static int solve(const square *s, kerf_linear preconditioner) {
  const double tolerance = 100 * s->epsilon;
  const kerf_linear matrix = kerf_operator_linear(&s->op);
  double *exact = box_noise(s->op.size, 1, 1);
  for (int64_t i = 0; i < s->op.size; i++)
    exact[i] *= s->is_free[i];
  const kerf_array x = library_upload(&s->op.space, NULL),
                   r = library_upload(&s->op.space, library_apply(&s->op.space, matrix, exact));
  kerf_cg cg;
  ASSERT_OK(kerf_cg_create(s->op.context, matrix, preconditioner, x, r, &cg, &error));
  ASSERT_OK(kerf_cg_solve(&cg, tolerance, LIMIT, &error));
  const double condition = eigenvalue(1, SIDE - 1) / eigenvalue(1, 1);
  assert_close("the solution", library_download(x), exact, s->op.size, condition * tolerance);
  return cg.iterations;
}

START_TEST(estimates_the_spectrum_damps_by_its_polynomial_and_speeds_up_cg) {
  static const int degrees[] = {1, 2, 5, KERF_CHEBYSHEV_LIMIT};
  kerf_context *context = library_open(
      (library_spec){KERF_QUAD, 1, _i, "bp3", "", LIBRARY_CG "smooth_first smooth", false});
  square s = {.mesh = box_create(box_mesh(KERF_QUAD, BOX_CARTESIAN, (const int[3]){SIDE, SIDE}),
                                 BOX_CARTESIAN, 1, 1),
              .epsilon = _i ? FLT_EPSILON : DBL_EPSILON};
  kerf_chebyshev smoother;
  s.op = library_operator(context, "bp3", s.mesh, NULL, 0);
  s.is_free = box_inside(s.mesh);
  s.jacobi = library_jacobi(&s.op, s.is_free);
  for (int i = 0; i < KERF_COUNT(s.lent); i++)
    s.lent[i] = library_upload(&s.op.space, s.is_free);
  for (int i = 0; i < KERF_COUNT(degrees); i++)
    check_polynomial(&s, degrees[i]);

  /* At best an iteration does the work of four. */
  ASSERT_OK(create(&s, 4, &smoother));
  ck_assert_int_lt(5 * solve(&s, kerf_chebyshev_linear(&smoother)),
                   2 * solve(&s, kerf_jacobi_linear(&s.jacobi)));

  ck_assert_int_eq(create(&s, 0, &smoother), KERF_BAD_INPUT);
  ck_assert_int_eq(create(&s, KERF_CHEBYSHEV_LIMIT + 1, &smoother), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "use 1 to 32");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("chebyshev");
  tcase_add_loop_test(test_case(suite, "chebyshev"),
                      estimates_the_spectrum_damps_by_its_polynomial_and_speeds_up_cg, 0,
                      test_is_long() ? 2 : 1);
  return suite;
}
