/* Blocks: many vectors side by side on the device. Entry i of vector c is at i * width + c, so an
 * array of `rows` times `width` entries is a block, and its rows from any one on are another.
 * What these calls make lies in the context's pool and on its device. */
#ifndef KERF_BLOCK_H
#define KERF_BLOCK_H

#include <kerf/graph.h>
#include <kerf/sparse.h>

static inline kerf_array kerf_block_rows(kerf_array block, int64_t width, int64_t first,
                                         int64_t count) {
  return kerf_array_part(block, first * width, count * width);
}

/* A GPU loads four entries at a time where the width allows. So an array that holds blocks of
 * several widths must start each at a multiple of four entries, such as this rounds up to. */
static inline int64_t kerf_block_aligned(int64_t count) {
  return (count + 7) / 8 * 8;
}

/* Records a kernel `block_NAME` that writes `rows` rows. It adds the slot `size` to the bindings:
 * the width, the rows, and then `more`, which may be NULL. */
kerf_status kerf_block_launch(kerf_context *context, kerf_graph *graph, const char *kernel,
                              const kerf_binding *bindings, int64_t width, int64_t rows,
                              const int64_t more[2], kerf_error *error);

/* A sparse matrix on the device. */
typedef struct {
  kerf_context *context;
  kerf_array starts, columns, values;
} kerf_sparse;

kerf_status kerf_sparse_create(kerf_context *context, const kerf_matrix *matrix, kerf_scalar scalar,
                               kerf_sparse *sparse, kerf_error *error);

/* The same from kerf_matrix_build, which is not kept on the host. */
kerf_status kerf_sparse_build(kerf_context *context, int64_t rows, kerf_lister *list,
                              const void *self, kerf_scalar scalar, kerf_sparse *sparse,
                              kerf_error *error);

/* Its rows [first, first + count). */
kerf_sparse kerf_sparse_rows(kerf_sparse sparse, int64_t first, int64_t count);

/* Records the start of out = the matrix times u, by block_sparse. They may be parts of one array,
 * if no row is both read and written. */
kerf_status kerf_sparse_record(kerf_sparse sparse, kerf_graph *graph, kerf_array u, kerf_array out,
                               int64_t width, kerf_error *error);

/* The same by block_enter or block_leave, with their scale for each column. */
kerf_status kerf_sparse_record_scaled(kerf_sparse sparse, kerf_graph *graph, const char *kernel,
                                      kerf_array u, kerf_array scales, kerf_array out,
                                      kerf_error *error);

/* One number from each column. The order of the operations is fixed. */
typedef struct {
  bool largest; /* of the entries' sizes, by block_largest; or else their sum, by block_sum */
  kerf_array u; /* the block */
  /* Optional. For a sum, a block to multiply by, with block_dot. For the largest, an fp32 number
   * for each row, where 0 leaves it out, with block_largest_of. */
  kerf_array weights;
  kerf_array out;  /* its count is the width */
  kerf_array room; /* of kerf_reduction_room entries, or more */
} kerf_reduction;

int64_t kerf_reduction_room(int64_t rows, int64_t width);
kerf_status kerf_block_reduce(kerf_context *context, kerf_graph *graph, kerf_reduction reduction,
                              kerf_error *error);

#endif
