/* The mass operator and the Laplacian on one cell, by plain loops over every point and node. */
#ifndef BENCH_CEED_REFERENCE_H
#define BENCH_CEED_REFERENCE_H

#include "generator/element/basis.h"

typedef struct {
  kerf_basis basis, map;
  kerf_quadrature rule;
  bool laplacian;
  double *functions, *map_functions; /* [point][value, and 3 derivatives][node] */
} ceed_reference;

/* For bp1 to bp6, by number. It lies in memory of pool. */
kerf_status ceed_reference_create(kerf_pool *pool, int number, kerf_shape shape, int order,
                                  int degree, ceed_reference *made, kerf_error *error);

/* Adds the cell's matrix times u to out; both are [node][components]. `coordinates` are those of
 * the nodes of its map. */
void ceed_reference_add(const ceed_reference *self, double (*coordinates)[3], int components,
                        const double *u, double *out);

#endif
