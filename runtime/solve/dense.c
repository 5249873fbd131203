/* A split row holds its low part and then its high part, and a split block its high rows and then
 * its low ones. So one product adds the two small terms, and a second the large one.
 *
 * Tensor cores truncate each sum to the size of its largest term so far. Split terms are therefore
 * taken last to first, since those of coarse levels come first and are the largest. */
#include <kerf/dense.h>

#include <math.h>
#include <omp.h>
#include <string.h>

/* Tensor cores want rows aligned. The host rounds a strip of the matrix at a time. */
enum { ALIGNMENT = 32, STRIP_ENTRIES = 1 << 22 };

/* The largest entry of the matrix, and of each column of a block, becomes this in fp16. */
static const double F16_TOP = 0x1p14;

float kerf_round_tf32(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits + 0x1000) & 0xffffe000;
  memcpy(&value, &bits, sizeof bits);
  return value;
}

static int64_t aligned(int64_t count) {
  return (count + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static int parts_of(const kerf_dense_spec *spec) {
  return spec->split && spec->precision >= KERF_IN_TF32 ? 2 : 1;
}

static kerf_scalar stored(const kerf_dense_spec *spec) {
  return spec->precision == KERF_IN_F16 ? KERF_F16 : kerf_precision_scalar(spec->precision);
}

static int64_t stride_of(const kerf_dense_spec *spec) {
  return parts_of(spec) * aligned(spec->depth);
}

double kerf_dense_bytes(kerf_dense_spec spec) {
  return (double)spec.rows * (double)stride_of(&spec) * (double)kerf_scalar_size(stored(&spec));
}

/* The rounded block; and for fp16 its scales, and room to find them. */
int64_t kerf_dense_room_bytes(kerf_dense_spec spec, int64_t width) {
  const int64_t block = stride_of(&spec) * width * (int64_t)kerf_scalar_size(stored(&spec));
  const int64_t scales = (width + kerf_reduction_room(spec.depth, width)) * (int64_t)sizeof(float);
  return spec.precision < KERF_IN_TF32 ? 0 : block + (spec.precision == KERF_IN_F16 ? scales : 0);
}

/* Stores the nearest number of the precision, and gives what that loses. */
static double put(const kerf_array *strip, kerf_precision precision, int64_t at, double value) {
  const bool tiny = precision == KERF_IN_F16 && fabs(value) < 0x1p-14;
  const double rounded = precision < KERF_IN_TF32 ? value
                         : tiny                   ? rint(value * 0x1p24) * 0x1p-24
                                                  : kerf_round_tf32((float)value);
  if (precision == KERF_IN_F16) {
    const float size = (float)fabs(rounded);
    uint32_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    bits = tiny ? (uint32_t)(size * 0x1p24) : (bits >> 13) - (112 << 10);
    ((uint16_t *)strip->memory)[at] = (uint16_t)(bits | (rounded < 0) << 15);
  } else {
    kerf_array_set(strip, at, rounded);
  }
  return value - rounded;
}

/* `rows` has room for one for each thread. */
static double find_scale(const kerf_dense_spec *spec, double *rows) {
  double largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (int64_t row = 0; row < spec->rows; row++) {
    double *values = rows + omp_get_thread_num() * spec->depth;
    spec->fill(spec->self, row, values);
    for (int64_t k = 0; k < spec->depth; k++)
      largest = fabs(values[k]) > largest ? fabs(values[k]) : largest;
  }
  return largest > 0 ? ldexp(F16_TOP, -ilogb(largest)) : 1;
}

static kerf_status upload(kerf_dense *dense, const kerf_dense_spec *spec, kerf_pool *scratch,
                          kerf_error *error) {
  const int64_t stride = stride_of(spec), high = stride - aligned(spec->depth);
  const int64_t step =
      STRIP_ENTRIES / stride < spec->rows ? STRIP_ENTRIES / stride + 1 : spec->rows;
  double *rows = NULL;
  kerf_array strip;
  KERF_TAKE(scratch, rows, omp_get_max_threads() * spec->depth, error);
  KERF_TRY(
      kerf_array_mirror(scratch, kerf_array_part(dense->values, 0, step * stride), &strip, error));
  const double scale = spec->precision == KERF_IN_F16 ? find_scale(spec, rows) : 1;
  dense->factor = spec->precision == KERF_IN_F16 ? 1 / (scale * F16_TOP) : 1;
  for (int64_t first = 0; first < spec->rows; first += step) {
    const int64_t count = first + step < spec->rows ? step : spec->rows - first;
#pragma omp parallel for
    for (int64_t row = 0; row < count; row++) {
      double *values = rows + omp_get_thread_num() * spec->depth;
      spec->fill(spec->self, first + row, values);
      for (int64_t k = 0, at = row * stride; k < spec->depth; k++, at++) {
        const double lost = put(&strip, spec->precision, at + high,
                                scale * values[high > 0 ? spec->depth - 1 - k : k]);
        if (high > 0)
          put(&strip, spec->precision, at, lost);
      }
    }
    strip.count = count * stride;
    KERF_TRY(kerf_array_upload(dense->context->device,
                               kerf_array_part(dense->values, first * stride, strip.count), strip,
                               error));
  }
  return KERF_OK;
}

kerf_status kerf_dense_create(kerf_context *context, kerf_dense_spec spec, kerf_dense *dense,
                              kerf_error *error) {
  kerf_pool scratch = {0};
  *dense =
      (kerf_dense){context, .spec = {spec.precision, spec.split, spec.rows, .depth = spec.depth}};
  if (spec.rows < 1 || spec.depth < 1)
    return KERF_FAIL(error, "a dense matrix needs a row and a column");
  KERF_TRY(kerf_array_create(context->device, stored(&spec), spec.rows * stride_of(&spec),
                             &dense->values, error));
  const kerf_status status = upload(dense, &spec, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

typedef struct {
  const double *entries;
  int64_t depth, down, across; /* the steps from one row and column to the next */
} stored_matrix;

static void fill_stored(const void *self, int64_t row, double *values) {
  const stored_matrix *matrix = self;
  for (int64_t k = 0; k < matrix->depth; k++)
    values[k] = matrix->entries[row * matrix->down + k * matrix->across];
}

kerf_status kerf_dense_of(kerf_context *context, kerf_dense_spec spec, const double *entries,
                          bool transposes, kerf_dense *dense, kerf_error *error) {
  const stored_matrix matrix = {entries, spec.depth, transposes ? 1 : spec.depth,
                                transposes ? spec.rows : 1};
  spec.fill = fill_stored;
  spec.self = &matrix;
  return kerf_dense_create(context, spec, dense, error);
}

/* Records the rounding of u into `rounded`, and for fp16 its scales. */
static kerf_status record_split(const kerf_dense *dense, kerf_graph *graph, kerf_array u,
                                kerf_array rounded, kerf_array scales, kerf_error *error) {
  const kerf_dense_spec *spec = &dense->spec;
  const int64_t width = scales.count;
  const bool half = spec->precision == KERF_IN_F16;
  const kerf_reduction largest = {
      true, u, .out = scales,
      .room = kerf_array_part(scales, width, kerf_reduction_room(spec->depth, width))};
  if (half)
    KERF_TRY(kerf_block_reduce(dense->context, graph, largest, error));
  return kerf_block_launch(
      dense->context, graph, half ? "block_split_f16" : "block_split_tf32",
      (const kerf_binding[]){{"u", u}, {"scales", scales}, {"out", rounded}, {0}}, width,
      aligned(spec->depth), (const int64_t[]){spec->depth, parts_of(spec)}, error);
}

kerf_status kerf_dense_record(const kerf_dense *dense, kerf_graph *graph, kerf_array u,
                              kerf_array out, int64_t width, kerf_array room, kerf_error *error) {
  const kerf_dense_spec *spec = &dense->spec;
  const int64_t stride = stride_of(spec);
  if (u.count < spec->depth * width || out.count < spec->rows * width ||
      (int64_t)kerf_array_bytes(room) < kerf_dense_room_bytes(*spec, width))
    return KERF_FAIL(error, "the blocks of a dense product, or its room, are too small");
  kerf_product product = {.left = dense->values,
                          .right = kerf_block_rows(u, width, 0, spec->depth),
                          .out = kerf_block_rows(out, width, 0, spec->rows),
                          .rows = spec->rows,
                          .depth = spec->depth,
                          .columns = width,
                          .stride = stride,
                          .factor = dense->factor,
                          .tf32 = spec->precision == KERF_IN_TF32};
  if (spec->precision < KERF_IN_TF32)
    return kerf_graph_product(dense->context, graph, product, error);
  const kerf_array rounded = {room.memory, stored(spec), .count = stride * width};
  const kerf_array scales = {(char *)room.memory + kerf_array_bytes(rounded), KERF_F32,
                             .count = width};
  KERF_TRY(record_split(dense, graph, product.right, rounded, scales, error));
  product.right = rounded;
  product.depth = stride;
  KERF_TRY(kerf_graph_product(dense->context, graph, product, error));
  if (spec->split) {
    product.depth = stride / 2;
    product.left = kerf_array_part(product.left, product.depth, product.left.count - product.depth);
    product.adds = true;
    KERF_TRY(kerf_graph_product(dense->context, graph, product, error));
  }
  if (spec->precision == KERF_IN_TF32)
    return KERF_OK;
  return kerf_block_launch(dense->context, graph, "block_times",
                           (const kerf_binding[]){{"scales", scales}, {"out", product.out}, {0}},
                           width, spec->rows, NULL, error);
}
