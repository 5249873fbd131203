/* A stack of equally long vectors in a file: NumPy's .npy, or a dataset of HDF5. The first axis
 * counts the vectors, unless it is the only one, and the others are flattened in C's order. No call
 * is collective. */
#ifndef KERF_STACK_H
#define KERF_STACK_H

#include <kerf/pool.h>
#include <stdbool.h>
#include <stdint.h>

enum { KERF_STACK_AXIS_LIMIT = 8 };

typedef struct kerf_stack {
  const char *path;
  int64_t count, length;
  bool is_hdf5;
  int axis_count;
  int64_t axes[KERF_STACK_AXIS_LIMIT];
  void *own;
} kerf_stack;

/* The contents tell the format. With no name it takes an HDF5 file's only dataset. Real numbers of
 * any usual type are accepted. It borrows the path, and stays open until the pool is released. */
kerf_status kerf_stack_open(kerf_pool *pool, const char *path, const char *dataset,
                            kerf_stack *stack, kerf_error *error);

kerf_status kerf_stack_read(const kerf_stack *stack, int64_t index, double *values,
                            kerf_error *error);

/* Makes a .npy file of doubles or, with a name, adds such a dataset to an HDF5 file, which it makes
 * if there is none. The numbers will lie from *offset on. */
kerf_status kerf_stack_reserve(const char *path, const char *dataset, int64_t count, int64_t length,
                               int64_t *offset, kerf_error *error);

/* Fills some of that room. Many processes may do so at once. */
kerf_status kerf_stack_write(const char *path, int64_t offset, const double *values, int64_t count,
                             kerf_error *error);

#endif
