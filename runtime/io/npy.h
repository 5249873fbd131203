/* NumPy's format, for kerf/stack.h. */
#ifndef RUNTIME_IO_NPY_H
#define RUNTIME_IO_NPY_H

#include <kerf/stack.h>

/* Whether a file that starts with these eight bytes is of it. */
bool kerf_npy_is_start(const unsigned char bytes[8]);

/* Fills the axes and `own`, by mapping the file until the pool is released. It may be closed. */
kerf_status kerf_npy_open(kerf_pool *pool, int file, kerf_stack *stack, kerf_error *error);
void kerf_npy_read(const kerf_stack *stack, int64_t index, double *values);

/* What precedes a matrix of doubles. */
enum { KERF_NPY_HEADER_BYTES = 128 };
void kerf_npy_header(int64_t rows, int64_t columns, char header[KERF_NPY_HEADER_BYTES]);

#endif
