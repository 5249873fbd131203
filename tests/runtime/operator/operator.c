/* Users' physics through kerf/operator.h, against plain loops. */
#include "tests/runtime/operator/library.h"
#include "tests/runtime/operator/reference.h"

#include <float.h>
#include <kerf/comm.h>
#include <math.h>
#include <omp.h>

static kerf_error error;

typedef struct {
  const reference_physics *physics;
  int order, degree;
  box_shape shape;
  bool single;
  const char *options;
} trial;

static const trial trials[] = {
    {&reference_transport, 3, 2, BOX_CURVED, false, ""},
    {&reference_solid, 2, 3, BOX_CURVED, false, "--knob scatter=colored"},
    {&reference_functions, 1, 1, BOX_CURVED, false, "--knob inside=add"},
    {&reference_swap, 2, 1, BOX_SHEARED, true, "--knob geometry=affine --knob scatter=atomic"},
    {&reference_copies, 2, 1, BOX_CARTESIAN, false, "--knob geometry=cartesian"},
    /* The rest are long. */
    {&reference_transport, 1, 1, BOX_SHEARED, false, "--knob geometry=affine"},
    {&reference_transport, 4, 3, BOX_CURVED, true, "--knob geometry=nodes"},
    {&reference_solid, 1, 1, BOX_CARTESIAN, true, "--knob geometry=cartesian"},
    {&reference_solid, 3, 1, BOX_SHEARED, false, "--knob geometry=affine --knob inside=add"},
    {&reference_functions, 2, 2, BOX_CURVED, true, ""},
    {&reference_swap, 3, 2, BOX_CURVED, false, ""},
    {&reference_copies, 4, 2, BOX_CURVED, false, "--knob geometry=nodes --knob scatter=colored"},
};

enum { SHORT_TRIALS = 5 };

static double *noise(int64_t count, uint64_t seed, double size) {
  double *values = library_zeros(count);
  for (int64_t i = 0; i < count; i++) /* exact in single precision too */
    values[i] = (float)(size * ((double)(kerf_scramble(seed << 32 | i) >> 11) * 0x1p-52 - 1));
  return values;
}

static void assert_close(const char *what, const double *found, const double *expected,
                         int64_t count, double tolerance) {
  double worst = 0, largest = 0;
  for (int64_t i = 0; i < count; i++) {
    const double miss = fabs(found[i] - expected[i]);
    worst = isnan(miss) ? INFINITY : fmax(worst, miss);
    largest = fmax(largest, fabs(expected[i]));
  }
  ck_assert_msg(worst <= tolerance * largest, "%s is off by %g in %g", what, worst, largest);
}

/* The results start as noise, so that an entry which is not cleared shows. */
typedef struct {
  double *form, *derivative, *diagonal;
} results;

static results run(kerf_operator *op, const double *state, const double *direction) {
  const kerf_array u = library_upload(op, state), v = library_upload(op, direction);
  const kerf_array form = library_upload(op, direction), derivative = library_upload(op, state),
                   diagonal = library_upload(op, direction);
  kerf_graph graph = {0};
  ASSERT_OK(kerf_operator_linearize(op, &graph, u, &error));
  ASSERT_OK(kerf_operator_apply(op, &graph, u, form, &error));
  ASSERT_OK(kerf_operator_jacobian(op, &graph, v, derivative, &error));
  ASSERT_OK(kerf_operator_diagonal(op, &graph, diagonal, &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
  return (results){library_download(op, form), library_download(op, derivative),
                   library_download(op, diagonal)};
}

/* Central differences: the step's square, and rounding over the step, are both near 1e-10. */
static void check_differences(kerf_operator *op, const double *u, const double *v,
                              const double *derivative) {
  const double step = 1e-5;
  double *slopes = library_zeros(op->size), *moved = library_zeros(op->size);
  for (int sign = -1; sign <= 1; sign += 2) {
    for (int64_t i = 0; i < op->size; i++)
      moved[i] = u[i] + sign * step * v[i];
    const double *form = run(op, moved, v).form;
    for (int64_t i = 0; i < op->size; i++)
      slopes[i] += sign * form[i] / (2 * step);
  }
  assert_close("the derivative by differences", derivative, slopes, op->size, 1e-7);
}

/* 18 cells end in a partial tile on every target. The state is small enough for a positive J. */
static void check(const trial *t, bool wide) {
  const reference_physics *physics = t->physics;
  const box *mesh = box_create(t->shape, (const int[3]){3, 2, 3}, t->order, t->degree);
  const char *options = test_format("--precision f%d --knob degree=%d %s", t->single ? 32 : 64,
                                    t->degree, t->options);
  kerf_operator op =
      library_operator(library_open(physics->name, t->order, options, wide ? LIBRARY_WIDE : 0),
                       physics->name, mesh, reference_parameters, physics->parameter_count);
  ck_assert_int_eq(op.size, (int64_t)mesh->numbering.node_count * physics->components);
  const double size = 0.03 / (t->order * t->order);
  const double *u = noise(op.size, 1, size), *v = noise(op.size, 2, size);
  const results found = run(&op, u, v),
                plain = {library_zeros(op.size), library_zeros(op.size), library_zeros(op.size)};
  reference_apply(physics, mesh, u, v, plain.form, plain.derivative, plain.diagonal);
  const double rounding = 1000 * (t->single ? FLT_EPSILON : DBL_EPSILON); /* as in `kerf bench` */
  assert_close("the form", found.form, plain.form, op.size, rounding);
  assert_close("the derivative", found.derivative, plain.derivative, op.size, rounding);
  assert_close("the diagonal", found.diagonal, plain.diagonal, op.size, rounding);
  if (!t->single && physics != &reference_functions) /* which has kinks */
    check_differences(&op, u, v, found.derivative);
}

START_TEST(four_kernels_match_plain_loops) {
  check(&trials[_i], _i % 2 == 0);
}
END_TEST

START_TEST(high_orders_match_plain_loops) {
  const trial t = {
      _i % 2 ? &reference_solid : &reference_transport, 5 + _i / 2, 2, BOX_CURVED, false, ""};
  check(&t, _i / 2 % 2);
}
END_TEST

static void check_misuse(kerf_context *context, const box *mesh) {
  kerf_operator op = library_operator(context, "transport", mesh, reference_parameters, 2), other;
  const kerf_array u = library_upload(&op, library_zeros(op.size)),
                   out = library_upload(&op, library_zeros(op.size));
  kerf_graph graph = {0};
  ck_assert_int_ne(kerf_operator_apply(&op, &graph, u, out, &error), KERF_OK);
  ASSERT_CONTAINS(error.message, "call kerf_operator_linearize first");
  ASSERT_OK(kerf_operator_linearize(&op, &graph, u, &error));
  ck_assert_int_ne(kerf_operator_apply(&op, &graph, u, u, &error), KERF_OK);
  ASSERT_CONTAINS(error.message, "a result apart from its input");
  ck_assert_int_ne(kerf_operator_apply(&op, &graph, kerf_array_part(u, 0, 5), out, &error),
                   KERF_OK);
  ASSERT_CONTAINS(error.message, "u has 5 entries");

  const kerf_numbering *low = &box_create(BOX_CURVED, (const int[3]){1, 1, 1}, 1, 1)->numbering;
  const struct {
    kerf_operator_spec spec;
    const char *message;
  } faults[] = {
      {{"transport", low, box_position, mesh, reference_parameters, .parameter_count = 2},
       "use one order for both"},
      {{"transport", &mesh->numbering, box_position, mesh, NULL, .parameter_count = 0},
       "takes 2 parameters"},
      {{"dot", &mesh->numbering, box_position, mesh, NULL, .parameter_count = 0}, "is no operator"},
      {{"absent", &mesh->numbering, box_position, mesh, NULL, .parameter_count = 0}, "absent"},
  };
  for (int i = 0; i < KERF_COUNT(faults); i++) {
    ck_assert_int_ne(kerf_operator_create(context, &faults[i].spec, &other, &error), KERF_OK);
    ASSERT_CONTAINS(error.message, faults[i].message);
  }
}

/* On a CPU these cells make four chunks, in a row, so two run at once. */
START_TEST(colors_give_the_same_bits_on_any_threads_and_misuse_is_refused) {
  kerf_context *context = library_open("transport", 2, "--knob scatter=colored", 0);
  const kerf_kernel *kernel = NULL;
  ASSERT_OK(kerf_context_kernel(context, "transport", &kernel, &error));
  const box *mesh = box_create(BOX_CURVED, (const int[3]){2, 2, kernel->width + 20}, 2, 1);
  kerf_operator op = library_operator(context, "transport", mesh, reference_parameters, 2);
  const double *u = noise(op.size, 1, 1), *v = noise(op.size, 2, 1);
  ck_assert_int_gt(op.cells.coloring.starts[1], kernel->width);
  omp_set_num_threads(1);
  const results first = run(&op, u, v);
  omp_set_num_threads(2);
  const results second = run(&op, u, v);
  assert_close("the form", second.form, first.form, op.size, 0);
  assert_close("the derivative", second.derivative, first.derivative, op.size, 0);
  assert_close("the diagonal", second.diagonal, first.diagonal, op.size, 0);
  check_misuse(context, mesh);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("operators");
  TCase *tests = test_case(suite, "operators");
  tcase_add_loop_test(tests, four_kernels_match_plain_loops, 0,
                      test_is_long() ? KERF_COUNT(trials) : SHORT_TRIALS);
  tcase_add_test(tests, colors_give_the_same_bits_on_any_threads_and_misuse_is_refused);
  if (test_is_long())
    tcase_add_loop_test(tests, high_orders_match_plain_loops, 0, 8);
  return suite;
}
