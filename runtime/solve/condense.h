/* Static condensation. With i for the rows inside a cell and s for those on its surface, the cell
 * takes A_si A_ii^-1 A_is from the reduced system. Nothing here is collective. */
#ifndef RUNTIME_SOLVE_CONDENSE_H
#define RUNTIME_SOLVE_CONDENSE_H

#include "runtime/solve/reduced.h"

typedef struct {
  kerf_reduced *system;
  kerf_index cell_count; /* 0 if the cells have no node inside */
  int inner, outer;      /* a cell's rows i and s */
  kerf_index *rows;      /* [cell][outer + inner], rising */
  double *blocks;        /* [cell]: A_ii^-1 (A_is I), by columns, with zeros for fixed ones */
  int chunk, threads;
  kerf_coloring coloring;
  double *work; /* [thread] */
  int *pivots;  /* [thread][inner] */
} kerf_condenser;

/* It borrows the system, and takes no memory yet. */
kerf_condenser kerf_condenser_plan(kerf_reduced *system);

/* What kerf_condenser_prepare takes from pool, for itself and for the system's values. */
double kerf_condenser_bytes(const kerf_condenser *self);
kerf_status kerf_condenser_prepare(kerf_pool *pool, kerf_condenser *self, kerf_error *error);

/* Fills the system's values from the matrix's. */
kerf_status kerf_condense(const kerf_condenser *self, kerf_error *error);

/* x_i = A_ii^-1 b_i, and x_s = b_s - A_si x_i, of which the ranks have parts to be summed. */
void kerf_condense_vector(const kerf_condenser *self, const double *b, double *x);

/* x_i -= A_ii^-1 A_is x_s. */
void kerf_expand_vector(const kerf_condenser *self, double *x);

#endif
