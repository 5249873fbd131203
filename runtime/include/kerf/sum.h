/* The sum of an array on the device, by the kernel `fold`. The order of the additions is fixed. */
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

#endif
