/* Sums on the device, by the kernels `fold`, `dot` and `total`. The order of the additions is
 * fixed. */
#ifndef KERF_SUM_H
#define KERF_SUM_H

#include <kerf/graph.h>

typedef struct {
  kerf_array terms; /* for a kernel to write */
  kerf_graph folds;
  kerf_array rest, mirror; /* what the folds leave for the host to add */
} kerf_sum;

/* The terms have the slot's type and layout, for so many cells. */
kerf_status kerf_sum_create(kerf_context *context, const kerf_slot *slot, int64_t cells,
                            kerf_sum *sum, kerf_error *error);

/* Waits for all queued work. The total is of this rank's terms alone. */
kerf_status kerf_sum_read(const kerf_context *context, const kerf_sum *sum, double *total,
                          kerf_error *error);

/* A zero array with the spare zeros after it that a dot product reads. */
kerf_status kerf_vector_create(kerf_context *context, kerf_scalar scalar, int64_t count,
                               kerf_array *vector, kerf_error *error);

/* How the ranks hold a vector. Zeros mean that each has its own. */
typedef struct {
  bool spread;   /* each has a part */
  int64_t first; /* the entries before this one are copies of other ranks' */
  /* If there are any, a vector of several fields owns these entries, and each run of them has spare
   * zeros after it. */
  int run_count;
  int64_t runs[KERF_FIELD_LIMIT][2]; /* the first of each, and its count */
} kerf_ownership;

/* Room for the partial sums of dot products, which any number may share. */
typedef struct {
  kerf_context *context;
  int64_t size;
  int level_count;
  kerf_array levels[8];
  kerf_ownership ownership; /* set it once the rest is made */
} kerf_dot;

kerf_status kerf_dot_create(kerf_context *context, kerf_scalar scalar, int64_t size, kerf_dot *dot,
                            kerf_error *error);

/* Records result[0] = u . v, for two from kerf_vector_create. Unless they are spread, it stays on
 * the device. */
kerf_status kerf_dot_record(const kerf_dot *dot, kerf_graph *graph, kerf_array u, kerf_array v,
                            kerf_array result, kerf_error *error);

#endif
