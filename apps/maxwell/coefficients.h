/* The numbers through which materials, walls and the choice of flux reach the kernels. Cells with
 * the same material, neighbours and walls are of one kind, and share a row of them. */
#ifndef MAXWELL_COEFFICIENTS_H
#define MAXWELL_COEFFICIENTS_H

#include "apps/maxwell/problem.h"

/* For a field Y whose partner is X, in the order that the kernels read:
 *
 *   dY/dt = scale (curl X + lift(weights n x [X] + penalties [Y])) - decay Y,
 *
 * and its energy density is capacity |Y|^2 / 2. For H, scale and penalties are negative. An
 * anisotropic medium has its mean here, and its tensors in metrics.h. */
typedef struct {
  double scale, decay, capacity, weights[KERF_FACE_LIMIT], penalties[KERF_FACE_LIMIT];
} maxwell_update;

typedef struct {
  int32_t count;
  maxwell_update (*rows)[2]; /* [kind][MAXWELL_E or MAXWELL_H] */
  int32_t *of_cell;
  kerf_index *cells; /* [kind]: one that is of it */
} maxwell_kinds;

/* Decay is for times in multiples of `length`. The arrays are in memory of pool. */
kerf_status maxwell_kinds_create(const maxwell_problem *problem, double length, kerf_pool *pool,
                                 maxwell_kinds *kinds, kerf_error *error);

#endif
