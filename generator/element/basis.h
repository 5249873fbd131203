/* The Lagrange basis of a simplex, or of a product of lines. Its nodes are numbered as the lattice
 * of kerf/shape.h, and lie at the Gauss-Lobatto points along every edge. */
#ifndef KERF_ELEMENT_BASIS_H
#define KERF_ELEMENT_BASIS_H

#include "generator/element/element.h"

typedef struct {
  kerf_shape shape;
  int order, node_count;
  double (*nodes)[3];
  long double edge[KERF_ORDER_LIMIT + 1];
  long double *inverse_vandermonde; /* [node][mode], of a simplex */
} kerf_basis;

/* It lies in memory of pool. */
kerf_status kerf_basis_create(kerf_pool *pool, kerf_shape shape, int order, kerf_basis *basis,
                              kerf_error *error);

/* values[node_count] at a reference point: each polynomial for axis 0, and for axis 1 to the
 * dimension its derivative along that one. */
void kerf_basis_evaluate(const kerf_basis *basis, const double point[3], int axis, double *values);

#endif
