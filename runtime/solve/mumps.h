/* MUMPS on a reduced system. All calls are collective, and fail on every rank or on none. */
#ifndef RUNTIME_SOLVE_MUMPS_H
#define RUNTIME_SOLVE_MUMPS_H

#include "runtime/solve/reduced.h"

#define KERF_SINGULAR_ADVICE                                                                       \
  "Look for a piece of the mesh that no condition holds, or a resonance with no loss"

typedef struct kerf_mumps kerf_mumps;

/* Borrows the system, which needs no values yet, and facts, where it keeps those of the factors.
 * It fails unless they fit in memory together with `other_bytes` on this rank. */
kerf_status kerf_mumps_analyze(kerf_pool *pool, const kerf_reduced *system, double other_bytes,
                               kerf_direct_facts *facts, kerf_mumps **made, kerf_error *error);

kerf_status kerf_mumps_factor(kerf_mumps *self, kerf_error *error);

/* `own` has the right-hand side for this rank's own unknowns, and gets the solution. */
kerf_status kerf_mumps_solve(kerf_mumps *self, double *own, kerf_error *error);

#endif
