/* A dense matrix on the device, rounded once, which multiplies blocks of vectors.
 *
 * In TF32 it uses the kernel block_split_tf32, and in fp16 block_split_f16, block_largest and
 * block_times, all for f32. A device without such products gives the same sums in fp32. */
#ifndef KERF_DENSE_H
#define KERF_DENSE_H

#include <kerf/block.h>

typedef enum { KERF_IN_F64, KERF_IN_F32, KERF_IN_TF32, KERF_IN_F16 } kerf_precision;

/* Of the blocks: fp32 for all but the first. */
static inline kerf_scalar kerf_precision_scalar(kerf_precision precision) {
  return precision == KERF_IN_F64 ? KERF_F64 : KERF_F32;
}

/* Keeps 11 significant bits, as TF32 and fp16 do. */
float kerf_round_tf32(float value);

typedef struct {
  kerf_precision precision;
  bool split; /* for 11 bits: each factor is the sum of two such parts, and three products are made
               */
  int64_t rows, depth;
  /* Fills values[depth]. It is called from many threads, and perhaps twice for a row. */
  void (*fill)(const void *self, int64_t row, double *values);
  const void *self;
} kerf_dense_spec;

typedef struct {
  kerf_context *context;
  kerf_dense_spec spec; /* without its callback */
  kerf_array values;
  double factor; /* by which products must be multiplied */
} kerf_dense;

/* What the matrix takes on the device, and what a product with a block of that width needs. */
double kerf_dense_bytes(kerf_dense_spec spec);
int64_t kerf_dense_room_bytes(kerf_dense_spec spec, int64_t width);

kerf_status kerf_dense_create(kerf_context *context, kerf_dense_spec spec, kerf_dense *dense,
                              kerf_error *error);

/* The same from all entries by rows, or from those of its transpose. The spec needs no callback. */
kerf_status kerf_dense_of(kerf_context *context, kerf_dense_spec spec, const double *entries,
                          bool transposes, kerf_dense *dense, kerf_error *error);

/* Records out = the matrix times u. It overwrites `room`, an allocation of any type. */
kerf_status kerf_dense_record(const kerf_dense *dense, kerf_graph *graph, kerf_array u,
                              kerf_array out, int64_t width, kerf_array room, kerf_error *error);

#endif
