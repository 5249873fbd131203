/* Users' physics through kerf/operator.h, against plain loops. */
#include "runtime/device/adapter.h"
#include "tests/runtime/operator/library.h"
#include "tests/runtime/operator/reference.h"

#include <float.h>
#include <math.h>
#include <omp.h>

static kerf_error error;

typedef struct {
  kerf_shape shape;
  const reference_physics *physics;
  int order, degree;
  box_form form;
  bool single;
  const char *knobs;
} trial;

static const trial trials[] = {
    {KERF_HEX, &reference_transport, 3, 2, BOX_CURVED, false, ""},
    {KERF_HEX, &reference_solid, 2, 3, BOX_CURVED, false, "scatter=colored"},
    {KERF_HEX, &reference_functions, 1, 1, BOX_CURVED, false, "inside=add"},
    {KERF_HEX, &reference_swap, 2, 1, BOX_SHEARED, true, "geometry=affine scatter=atomic"},
    {KERF_HEX, &reference_copies, 2, 1, BOX_CARTESIAN, false, "geometry=cartesian"},
    {KERF_QUAD, &reference_radiation, 3, 3, BOX_CURVED, false, "scatter=atomic"},
    {KERF_QUAD, &reference_copies, 2, 1, BOX_SHEARED, true, "geometry=affine scatter=colored"},
    {KERF_QUAD, &reference_transport, 4, 1, BOX_CARTESIAN, false, "geometry=cartesian"},
    {KERF_TET, &reference_radiation, 3, 2, BOX_CURVED, false, "scatter=colored"},
    {KERF_TET, &reference_copies, 2, 1, BOX_CURVED, false, "geometry=affine scatter=atomic"},
    {KERF_TET, &reference_transport, 4, 3, BOX_CURVED, true, ""},
    {KERF_TRI, &reference_solid, 3, 3, BOX_CURVED, false, "scatter=atomic"},
    {KERF_TRI, &reference_radiation, 1, 1, BOX_CURVED, true, "geometry=affine scatter=colored"},
    {KERF_TRI, &reference_copies, 4, 2, BOX_CURVED, false, ""},
    {KERF_HEX, &reference_transport, 1, 1, BOX_SHEARED, false, "geometry=affine"},
    {KERF_HEX, &reference_transport, 4, 3, BOX_CURVED, true, "geometry=nodes"},
    {KERF_HEX, &reference_solid, 1, 1, BOX_CARTESIAN, true, "geometry=cartesian"},
    {KERF_HEX, &reference_solid, 3, 1, BOX_SHEARED, false, "geometry=affine inside=add"},
    {KERF_HEX, &reference_functions, 2, 2, BOX_CURVED, true, ""},
    {KERF_HEX, &reference_swap, 3, 2, BOX_CURVED, false, ""},
    {KERF_HEX, &reference_copies, 4, 2, BOX_CURVED, false, "geometry=nodes scatter=colored"},
    {KERF_QUAD, &reference_functions, 2, 2, BOX_CURVED, false, "inside=add"},
    {KERF_QUAD, &reference_solid, 2, 1, BOX_CARTESIAN, true, "geometry=cartesian"},
    {KERF_QUAD, &reference_swap, 3, 1, BOX_SHEARED, false, "geometry=affine"},
    {KERF_QUAD, &reference_copies, 3, 1, BOX_CARTESIAN, false, "geometry=cartesian"},
    {KERF_QUAD, &reference_copies, 5, 3, BOX_CURVED, false, "geometry=stored"},
    {KERF_TET, &reference_solid, 2, 3, BOX_CURVED, true, ""},
    {KERF_TET, &reference_solid, 1, 1, BOX_CURVED, false, "geometry=affine"},
    {KERF_TET, &reference_swap, 3, 1, BOX_SHEARED, false, "geometry=nodes"},
    {KERF_TET, &reference_copies, 3, 2, BOX_CURVED, false, "geometry=stored"},
    {KERF_TRI, &reference_swap, 2, 2, BOX_CURVED, false, ""},
    {KERF_TRI, &reference_copies, 3, 1, BOX_CURVED, true, "geometry=affine"},
    {KERF_TRI, &reference_transport, 5, 3, BOX_CURVED, false, "geometry=nodes"},
};

/* The samples of a GPU and of the host. Each has every shape and geometry, and both precisions. */
static bool is_chosen(int index) {
  static const int samples[2][6] = {{0, 3, 5, 7, 9, 11}, {2, 4, 6, 8, 10, 11}};
  bool chosen = test_is_long();
  for (int i = 0; i < KERF_COUNT(*samples); i++)
    chosen |= samples[kerf_adapter_is_host][i] == index;
  return chosen;
}

/* Assembly takes a launch for each entry of a cell, and the plain loops their square. */
enum { MATRIX_ENTRY_LIMIT = 125 };

/* The results start as noise, so that an entry which is not cleared shows. */
static reference_results run(kerf_operator *op, const double *state, const double *direction) {
  const kerf_space *space = &op->space;
  const kerf_array u = library_upload(space, state), v = library_upload(space, direction);
  const kerf_array form = library_upload(space, direction),
                   derivative = library_upload(space, state),
                   diagonal = library_upload(space, direction);
  kerf_graph graph = {0};
  ASSERT_OK(kerf_operator_linearize(op, &graph, u, &error));
  ASSERT_OK(kerf_operator_apply(op, &graph, u, form, &error));
  ASSERT_OK(kerf_operator_jacobian(op, &graph, v, derivative, &error));
  ASSERT_OK(kerf_operator_diagonal(op, &graph, diagonal, &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
  return (reference_results){library_download(form), library_download(derivative),
                             library_download(diagonal), NULL};
}

/* Central differences: the step's square, and rounding over the step, are both near 1e-9. */
static void check_differences(kerf_operator *op, const double *u, const double *v,
                              const double *derivative) {
  const double step = 1e-4;
  double *slopes = box_zeros(op->size), *moved = box_zeros(op->size);
  for (int sign = -1; sign <= 1; sign += 2) {
    for (int64_t i = 0; i < op->size; i++)
      moved[i] = u[i] + sign * step * v[i];
    const double *form = run(op, moved, v).form;
    for (int64_t i = 0; i < op->size; i++)
      slopes[i] += sign * form[i] / (2 * step);
  }
  assert_close("the derivative by differences", derivative, slopes, op->size, 1e-7);
}

static kerf_array array_of(const kerf_operator *op, const double *values, int64_t count) {
  kerf_array array;
  ASSERT_OK(kerf_array_of(op->context->device, op->space.transport.scalar, values, count, &array,
                          &error));
  return array;
}

static kerf_array integers_of(const kerf_operator *op, kerf_array mirror) {
  kerf_array array;
  ASSERT_OK(kerf_array_create(op->context->device, mirror.scalar, mirror.count, &array, &error));
  ASSERT_OK(kerf_array_upload(op->context->device, array, mirror, &error));
  return array;
}

static void launch(const kerf_operator *op, const char *kernel, const kerf_binding *bindings,
                   int64_t count) {
  kerf_graph graph = {0};
  ASSERT_OK(kerf_graph_add(op->context, &graph, kernel, bindings, count, &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
}

static void check_matrix(const kerf_operator *op, const double *v, const reference_results *plain,
                         double rounding) {
  const int64_t size = op->size;
  double *dense = box_zeros(size * size);
  kerf_matrix matrix;
  int disordered = 0;
  ASSERT_OK(kerf_operator_assemble(op, &op->context->pool, &matrix, &error));
  ck_assert_int_eq(matrix.row_count, size);
  for (int64_t row = 0; row < size; row++)
    for (int64_t i = matrix.starts[row]; i < matrix.starts[row + 1]; i++) {
      disordered += i > matrix.starts[row] && matrix.columns[i] <= matrix.columns[i - 1];
      dense[row * size + matrix.columns[i]] = matrix.values[i];
    }
  ck_assert_int_eq(disordered, 0);
  assert_close("the matrix", dense, plain->matrix, size * size, rounding);

  const int64_t count = matrix.starts[size];
  const kerf_binding bindings[] = {
      {"out", library_upload(&op->space, v)},
      {"u", library_upload(&op->space, v)},
      {"starts", integers_of(op, (kerf_array){matrix.starts, KERF_I64, size + 1, NULL})},
      {"columns", integers_of(op, (kerf_array){matrix.columns, KERF_I32, count, NULL})},
      {"values", array_of(op, matrix.values, count)},
      {0}};
  launch(op, "sparse", bindings, size);
  assert_close("the sparse product", library_download(bindings[0].array), plain->derivative, size,
               rounding);
}

static void check_prescribed(const kerf_operator *op, const trial *t, double rounding) {
  enum { COUNT = 37 };
  const int dimension = kerf_shapes[t->shape].dimension, size = COUNT * op->components;
  const double *positions = box_noise(COUNT * dimension, 3, 1);
  const double *properties = box_noise(COUNT * 2, 4, 1);
  double *expected = box_zeros(size);
  const kerf_binding bindings[] = {{"out", array_of(op, expected, size)},
                                   {"positions", array_of(op, positions, COUNT * dimension)},
                                   {"properties", array_of(op, properties, COUNT * 2)},
                                   {"parameters", op->parameters},
                                   {0}};
  launch(op, test_format("%s_prescribed", t->physics->name), bindings, COUNT);
  for (int i = 0; i < COUNT; i++) {
    reference_point at = {.properties = {properties[2 * i], properties[2 * i + 1]}};
    memcpy(at.x, positions + i * dimension, dimension * sizeof *positions);
    t->physics->prescribed(&at, expected + i * op->components);
  }
  assert_close("the prescribed value", library_download(bindings[0].array), expected, size,
               rounding);
}

/* The state is small enough for a positive J. */
static void check(const trial *t, bool wide) {
  const reference_physics *physics = t->physics;
  const box *mesh = box_create(box_ragged(t->shape, t->form), t->form, t->order, t->degree);
  kerf_context *context = library_open(
      (library_spec){t->shape, t->order, t->single, physics->name,
                     test_format("degree=%d %s", t->degree, t->knobs), "clear sparse", wide});
  kerf_operator op = library_operator(context, physics->name, mesh, reference_parameters,
                                      physics->parameter_count);
  ck_assert_int_eq(op.size, (int64_t)mesh->numbering.node_count * physics->components);
  const double size = (t->shape == KERF_HEX ? 0.03 : 0.01) / (t->order * t->order);
  const double *u = box_noise(op.size, 1, size), *v = box_noise(op.size, 2, size);
  const bool with_matrix = mesh->numbering.cell_nodes * op.components <= MATRIX_ENTRY_LIMIT;
  const reference_results found = run(&op, u, v),
                          plain = reference_apply(physics, mesh, u, v, with_matrix);
  const double rounding = 1000 * (t->single ? FLT_EPSILON : DBL_EPSILON); /* as in `kerf bench` */
  assert_close("the form", found.form, plain.form, op.size, rounding);
  assert_close("the derivative", found.derivative, plain.derivative, op.size, rounding);
  assert_close("the diagonal", found.diagonal, plain.diagonal, op.size, rounding);
  assert_close("the solvers' operator", library_apply(&op.space, kerf_operator_linear(&op), v),
               plain.derivative, op.size, rounding);
  if (with_matrix)
    check_matrix(&op, v, &plain, rounding);
  if (physics->prescribed)
    check_prescribed(&op, t, rounding);
  if (!t->single && physics != &reference_functions) /* which has kinks */
    check_differences(&op, u, v, found.derivative);
}

START_TEST(kernels_and_matrix_match_plain_loops) {
  check(&trials[_i], _i % 2 == 0);
}
END_TEST

START_TEST(every_order_matches_plain_loops) {
  static const reference_physics *const physics[] = {&reference_transport, &reference_radiation,
                                                     &reference_solid};
  const int order = 1 + _i % KERF_ORDER_LIMIT, shape = _i / KERF_ORDER_LIMIT % BOX_SHAPES;
  const int round = _i / KERF_ORDER_LIMIT / BOX_SHAPES;
  const trial t = {shape,      physics[round ? 1 + (order + shape) % 2 : 0],
                   order,      1 + (_i + round) % 3,
                   BOX_CURVED, false,
                   ""};
  check(&t, _i / 2 % 2);
}
END_TEST

static void check_bad_vectors(kerf_context *context, const box *mesh) {
  kerf_operator op = library_operator(context, "copies", mesh, reference_parameters, 2);
  const kerf_array u = library_upload(&op.space, NULL), out = library_upload(&op.space, NULL);
  kerf_graph graph = {0};
  ck_assert_int_ne(kerf_operator_apply(&op, &graph, u, out, &error), KERF_OK);
  ASSERT_CONTAINS(error.message, "call kerf_operator_linearize first");
  ASSERT_OK(kerf_operator_linearize(&op, &graph, u, &error));
  ck_assert_int_ne(kerf_operator_apply(&op, &graph, u, u, &error), KERF_OK);
  ASSERT_CONTAINS(error.message, "a result apart from its input");
  ck_assert_int_ne(kerf_operator_apply(&op, &graph, kerf_array_part(u, 0, 5), out, &error),
                   KERF_OK);
  ASSERT_CONTAINS(error.message, "u has 5 entries");
}

/* Refuses the spec with one member changed. */
#define ASSERT_REFUSED(member, value, part)                                                        \
  do {                                                                                             \
    kerf_operator_spec spec = library_describe("copies", mesh, reference_parameters, 2);           \
    spec.member = (value);                                                                         \
    ck_assert_int_ne(kerf_operator_create(context, &spec, &(kerf_operator){0}, &error), KERF_OK);  \
    ASSERT_CONTAINS(error.message, part);                                                          \
  } while (0)

static const kerf_numbering *numbering_of(kerf_shape shape, int order) {
  return &box_create(box_ragged(shape, BOX_CURVED), BOX_CURVED, order, 1)->numbering;
}

static void check_bad_specs(kerf_context *context, const box *mesh) {
  kerf_index *outside = box_take(mesh->side_count, sizeof *outside);
  outside[1] = kerf_mesh_side_count(mesh->plain);
  ASSERT_REFUSED(numbering, numbering_of(mesh->plain->shape, 2), "use one order for both");
  ASSERT_REFUSED(numbering, numbering_of((mesh->plain->shape + 1) % BOX_SHAPES, 1),
                 "the kernel copies");
  ASSERT_REFUSED(parameter_count, 0, "takes 2 parameters");
  ASSERT_REFUSED(properties, NULL, "has properties, and none are given");
  ASSERT_REFUSED(sides, outside, test_format("there is no side %d", outside[1]));
  ASSERT_REFUSED(name, "clear", "is no operator");
  ASSERT_REFUSED(name, "absent", "absent");
}

/* The cells lie in a row, and make enough chunks that two run at once. */
START_TEST(colors_give_the_same_bits_on_any_threads_and_misuse_is_refused) {
  kerf_context *context =
      library_open((library_spec){_i, 1, false, "copies", "scatter=colored", "clear", false});
  const kerf_kernel *kernel = NULL;
  ASSERT_OK(kerf_context_kernel(context, "copies", &kernel, &error));
  const int bricks[3] = {4 * kernel->width + 20, 2, 1};
  const box *mesh = box_create(box_mesh(_i, BOX_SHEARED, bricks), BOX_SHEARED, 1, 1);
  kerf_operator op = library_operator(context, "copies", mesh, reference_parameters, 2);
  const double *u = box_noise(op.size, 1, 1), *v = box_noise(op.size, 2, 1);
  ck_assert_int_gt(op.batches->coloring.starts[1], kernel->width);
  omp_set_num_threads(1);
  const reference_results first = run(&op, u, v);
  test_use_all_cores();
  omp_set_num_threads(2);
  const reference_results second = run(&op, u, v);
  assert_close("the form", second.form, first.form, op.size, 0);
  assert_close("the derivative", second.derivative, first.derivative, op.size, 0);
  assert_close("the diagonal", second.diagonal, first.diagonal, op.size, 0);
  check_bad_vectors(context, mesh);
  check_bad_specs(context, mesh);
}
END_TEST

/* A case for each shape, so that a GPU can take them side by side. */
Suite *test_suite(void) {
  Suite *suite = suite_create("operators");
  for (int shape = 0; shape < BOX_SHAPES; shape++) {
    TCase *tests = test_case(suite, kerf_shapes[shape].name);
    for (int i = 0; i < KERF_COUNT(trials); i++)
      if (trials[i].shape == (kerf_shape)shape && is_chosen(i))
        tcase_add_loop_test(tests, kernels_and_matrix_match_plain_loops, i, i + 1);
    if (test_is_long() || shape == (kerf_adapter_is_host ? KERF_HEX : KERF_TRI))
      tcase_add_loop_test(tests, colors_give_the_same_bits_on_any_threads_and_misuse_is_refused,
                          shape, shape + 1);
    for (int round = 0; test_is_long() && round < 2; round++) {
      const int first = (round * BOX_SHAPES + shape) * KERF_ORDER_LIMIT;
      tcase_add_loop_test(tests, every_order_matches_plain_loops, first, first + KERF_ORDER_LIMIT);
    }
  }
  return suite;
}
