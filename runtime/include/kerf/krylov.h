/* Linear solvers that stay on the device, on one rank. They use the kernels clear, dot, fold,
 * total, multiply, invert, cg_step and cg_turn. What they make lies in the context's pool and on
 * its device.
 */
#ifndef KERF_KRYLOV_H
#define KERF_KRYLOV_H

#include <kerf/sum.h>

/* An operator or a preconditioner: it records out = A u, and borrows self. */
typedef struct {
  kerf_status (*record)(const void *self, kerf_graph *graph, kerf_array u, kerf_array out,
                        kerf_error *error);
  const void *self;
} kerf_linear;

typedef struct {
  kerf_context *context;
  kerf_array diagonal;
} kerf_jacobi;

/* Records the inversion of jacobi->diagonal in place. `free` is 1 for an unknown and 0 for a fixed
 * value, which a solver with this preconditioner then leaves at zero. */
kerf_status kerf_jacobi_invert(const kerf_jacobi *jacobi, kerf_graph *graph, kerf_array free,
                               kerf_error *error);

kerf_linear kerf_jacobi_linear(const kerf_jacobi *jacobi);

enum { KERF_CG_BATCH = 8 };

typedef struct {
  kerf_context *context;
  kerf_graph start, batch;
  kerf_array scalars, mirror;
  int iterations;   /* of the last solve */
  double reduction; /* of its residual, in the norm of the preconditioner */
} kerf_cg;

/* Conjugate gradients for A x = r, where A and the preconditioner are symmetric and positive
 * definite. x and r come from kerf_vector_create. */
kerf_status kerf_cg_create(kerf_context *context, kerf_linear matrix, kerf_linear preconditioner,
                           kerf_array x, kerf_array r, kerf_cg *cg, kerf_error *error);

/* Starts from x = 0, and turns r into the residual. It fails, with the cause, unless that falls by
 * `tolerance` within `limit` iterations. */
kerf_status kerf_cg_solve(kerf_cg *cg, double tolerance, int limit, kerf_error *error);

#endif
