/* Rounded dense products against plain loops. */
#include "tests/runtime/prehandle/grid.h"

#include "runtime/device/product.h"

#include <math.h>

enum { ROWS = 37, DEPTH = 150 };

/* The worst error over the sum of the terms' sizes must lie between the two bounds. The lower shows
 * that 11 bits are all that was kept. */
static const struct {
  kerf_precision precision;
  bool split;
  double least, most;
} modes[] = {{KERF_IN_F64, false, 0, 1e-15},    {KERF_IN_F32, false, 1e-9, 3e-7},
             {KERF_IN_TF32, false, 2e-5, 3e-4}, {KERF_IN_TF32, true, 1e-9, 3e-7},
             {KERF_IN_F16, false, 2e-5, 3e-4},  {KERF_IN_F16, true, 1e-9, 3e-7}};

static double worst_error(const double *matrix, const double *block, const double *found,
                          int width) {
  double worst = 0;
  for (int i = 0; i < ROWS * width; i++) {
    long double sum = 0, size = 0;
    for (int k = 0; k < DEPTH; k++) {
      const long double term =
          (long double)matrix[i / width * DEPTH + k] * block[k * width + i % width];
      sum += term;
      size += fabsl(term);
    }
    ck_assert(size > 0 ? isfinite(found[i]) : found[i] == 0);
    worst = size > 0 ? fmax(worst, (double)(fabsl(found[i] - sum) / size)) : worst;
  }
  return worst;
}

/* The columns differ in size by far more than fp16's range, and one is zero. The matrix's rows
 * differ by enough that the low parts of some are subnormal there. */
START_TEST(a_product_has_the_accuracy_of_its_precision) {
  const int mode = _i / 2, width = _i % 2 ? 12 : 7;
  const kerf_scalar real = kerf_precision_scalar(modes[mode].precision);
  const kerf_dense_spec spec = {modes[mode].precision, modes[mode].split, ROWS, .depth = DEPTH};
  kerf_context *context = grid_context();
  double *matrix = box_zeros(ROWS * DEPTH), *block = box_zeros(DEPTH * width),
         *found = box_zeros(ROWS * width);
  for (int i = 0; i < ROWS * DEPTH; i++)
    matrix[i] = ldexp(sin(i * 1.7), 20 - i / DEPTH % 16);
  for (int i = 0; i < DEPTH * width; i++)
    block[i] = i % width == 2 ? 0 : ldexp(cos(i * 0.9), 12 * (i % width) - 70);
  kerf_error error;
  kerf_dense dense;
  kerf_graph graph = {0};
  kerf_array u, out, room;
  ASSERT_OK(kerf_dense_of(context, spec, matrix, false, &dense, &error));
  ASSERT_OK(kerf_array_of(context->device, real, block, DEPTH * width, &u, &error));
  ASSERT_OK(kerf_array_create(context->device, real, ROWS * width, &out, &error));
  ASSERT_OK(kerf_array_create(context->device, KERF_F32, kerf_dense_room_bytes(spec, width) / 4,
                              &room, &error));
  ASSERT_OK(kerf_dense_record(&dense, &graph, u, out, width, room, &error));
  for (int run = 0; run < 2; run++)
    ASSERT_OK(kerf_graph_run(context, &graph, &error));
  ASSERT_OK(kerf_array_read(context->device, found, out, &error));
  ck_assert_double_ge(worst_error(matrix, block, found, width), modes[mode].least);
  ck_assert_double_le(worst_error(matrix, block, found, width), modes[mode].most);
}

START_TEST(a_product_that_does_not_fit_is_refused) {
  kerf_context *context = grid_context();
  kerf_error error;
  kerf_graph graph = {0};
  kerf_product product = {.rows = 2, .depth = 2, .columns = 3, .stride = 2, .factor = 1};
  ASSERT_OK(kerf_array_create(context->device, KERF_F32, 4, &product.left, &error));
  ASSERT_OK(kerf_array_create(context->device, KERF_F32, 4, &product.out, &error));
  product.right = product.left;
  ck_assert_int_eq(kerf_graph_product(context, &graph, product, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "do not fit its sizes");
  product.columns = 2;
  ASSERT_OK(kerf_graph_product(context, &graph, product, &error));
  kerf_graph_widen(&graph);
  ck_assert_int_eq(kerf_graph_run(context, &graph, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "a wide graph cannot hold a product");
}

START_TEST(a_half_widens_exactly_and_an_overflow_stays_one) {
  ck_assert_float_eq(kerf_widen_f16(0x0001), 0x1p-24F);
  ck_assert_float_eq(kerf_widen_f16(0x7bff), 65504);
  ck_assert_float_eq(kerf_widen_f16(0xfc00), -INFINITY);
  ck_assert_float_nan(kerf_widen_f16(0x7e00));
}

void add_dense_tests(TCase *tests) {
  tcase_add_test(tests, a_half_widens_exactly_and_an_overflow_stays_one);
  tcase_add_loop_test(tests, a_product_has_the_accuracy_of_its_precision, 0, 2 * KERF_COUNT(modes));
  tcase_add_test(tests, a_product_that_does_not_fit_is_refused);
}
