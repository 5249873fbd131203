/* Sparse matrices on the host. What these calls make lies in memory of their pool. */
#ifndef KERF_SPARSE_H
#define KERF_SPARSE_H

#include <kerf/mesh.h>

/* By rows, whose columns rise. */
typedef struct {
  int64_t row_count, *starts;
  kerf_index *columns;
  double *values;
  bool is_complex; /* each value is a real part and an imaginary one */
} kerf_matrix;

/* The rest is for real ones. */

typedef struct kerf_entries kerf_entries;
void kerf_entries_add(kerf_entries *entries, int64_t row, int64_t column, double value);

/* Calls `list` twice, which must add the same entries each time, in any order. Those that share a
 * place are summed, and zeros are left out. */
typedef void kerf_lister(const void *self, kerf_entries *entries);
kerf_status kerf_matrix_build(kerf_pool *pool, int64_t rows, kerf_lister *list, const void *self,
                              kerf_matrix *matrix, kerf_error *error);

kerf_status kerf_matrix_transpose(kerf_pool *pool, const kerf_matrix *matrix, int64_t columns,
                                  kerf_matrix *transpose, kerf_error *error);

/* S^T A S, where S has so many columns. An entry is dropped if it is under 1e-12 of the root of its
 * two diagonal entries' product, since it is then a zero but for rounding. */
kerf_status kerf_matrix_project(kerf_pool *pool, const kerf_matrix *a, const kerf_matrix *s,
                                int64_t columns, kerf_matrix *projected, kerf_error *error);

/* Zero where it has no such entry. */
double kerf_matrix_at(const kerf_matrix *matrix, int64_t row, kerf_index column);

#endif
