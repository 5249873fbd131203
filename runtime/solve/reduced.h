/* The system that is left for the sparse factorisation: the unknowns on the surfaces of cells that
 * are not fixed. Each rank has its own cells' part. */
#ifndef RUNTIME_SOLVE_REDUCED_H
#define RUNTIME_SOLVE_REDUCED_H

#include <kerf/direct.h>

typedef struct {
  kerf_direct_spec spec;
  int components, width; /* rows of a node; scalars of a value */
  /* Rows before the first are other ranks', and those from the second on are inside cells. */
  int64_t foreign_rows, surface_rows;
  int *ids;             /* [surface row]: its unknown, from 1; or 0 if it is fixed */
  int first, own, size; /* the unknowns of lower ranks, of this one, and of all */
  /* The entries that kerf_reduced_keeps, in the matrix's order. */
  int64_t *starts, count; /* [surface row] */
  int *rows, *columns;
  double *values;
  double *shared; /* [shared node]: room for kerf_reduced_sum */
} kerf_reduced;

/* Of a symmetric matrix one triangle is kept. */
static inline bool kerf_reduced_keeps(const kerf_reduced *system, int64_t row, int64_t column) {
  return column < system->surface_rows && system->ids[row] && system->ids[column] &&
         (!system->spec.symmetric || column <= row);
}

static inline bool kerf_reduced_is_fixed(const kerf_reduced *system, int64_t row) {
  return row < system->surface_rows && !system->ids[row];
}

/* sum += factor a b, for values of `width` scalars. */
static inline void kerf_add_product(int width, double factor, const double *a, const double *b,
                                    double *sum) {
  sum[0] += factor * (width == 1 ? a[0] * b[0] : a[0] * b[0] - a[1] * b[1]);
  if (width == 2)
    sum[1] += factor * (a[0] * b[1] + a[1] * b[0]);
}

/* The rest are collective if the numbering is spread. */

/* Numbers the unknowns and lists the entries, in memory of pool. It leaves `values` NULL. */
kerf_status kerf_reduced_create(kerf_pool *pool, const kerf_direct_spec *spec, kerf_reduced *system,
                                kerf_error *error);

/* As kerf_numbering_sum, for `each` scalars a row. */
kerf_status kerf_reduced_sum(const kerf_reduced *system, int each, double *values,
                             kerf_error *error);

double kerf_reduced_total(const kerf_reduced *system, double value);
double kerf_reduced_largest(const kerf_reduced *system, double value);

/* Gives every rank the failure of the lowest that has one. */
kerf_status kerf_reduced_agree(const kerf_reduced *system, kerf_status status, kerf_error *error);

#endif
