/* Krylov solvers that stay on the device. All use the kernels clear, dot, fold and total. CG adds
 * cg_step and cg_turn; GMRES add, subtract and normalize; and Jacobi multiply and invert. What they
 * make lies in the context's pool and on its device. */
#ifndef KERF_KRYLOV_H
#define KERF_KRYLOV_H

#include <kerf/sum.h>

/* An operator or a preconditioner: it records out = A u, and borrows self. */
typedef struct {
  kerf_status (*record)(const void *self, kerf_graph *graph, kerf_array u, kerf_array out,
                        kerf_error *error);
  const void *self;
  kerf_ownership
      ownership; /* of an operator's vectors; if they are spread, solving is collective */
  bool costly;   /* so CG looks at every iteration before it starts the next */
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
  int batch_size, period; /* iterations in a graph, and before their scalars' places repeat */
  kerf_graph start, batches[2];
  kerf_array scalars, mirror;
  int iterations;   /* of the last solve */
  double reduction; /* of its residual, in the norm of the preconditioner */
  /* Either may be set to room for limit + 1 numbers: each reduction, from 1, and each step's
   * length. */
  double *history, *steps;
  /* Of a block, whose columns have scalars of their own. The numbers above are then those of the
   * slowest, but for the steps, which are the first's. */
  int width;
  struct kerf_cg_column *columns;
} kerf_cg;

/* Conjugate gradients for A x = r, where A and the preconditioner are symmetric and positive
 * definite. x and r come from kerf_vector_create. */
kerf_status kerf_cg_create(kerf_context *context, kerf_linear matrix, kerf_linear preconditioner,
                           kerf_array x, kerf_array r, kerf_cg *cg, kerf_error *error);

/* The same in four given vectors: x, r, and two that it may overwrite. */
kerf_status kerf_cg_create_in(kerf_context *context, kerf_linear matrix, kerf_linear preconditioner,
                              const kerf_array vectors[4], kerf_cg *cg, kerf_error *error);

/* The same for every column of two blocks at once, which need no spare zeros. It uses the kernels
 * clear, block_dot, block_sum, block_cg_step and block_cg_turn. The preconditioner may be {0}, for
 * none. The matrix may be singular, if each right side lies in its range. */
kerf_status kerf_cg_create_block(kerf_context *context, kerf_linear matrix,
                                 kerf_linear preconditioner, kerf_array x, kerf_array r, int width,
                                 kerf_cg *cg, kerf_error *error);

/* The iterations that one column of the last solve took. */
int kerf_cg_iterations(const kerf_cg *cg, int column);

/* Starts from x = 0, and turns r into the residual. It fails, with the cause, unless that falls by
 * `tolerance` within `limit` iterations. */
kerf_status kerf_cg_solve(kerf_cg *cg, double tolerance, int limit, kerf_error *error);

/* The same, but reaching the limit is no failure. The device finishes its batch, so x and r may
 * then be up to batch_size - 1 iterations beyond what is reported. */
kerf_status kerf_cg_iterate(kerf_cg *cg, double tolerance, int limit, kerf_error *error);

enum { KERF_GMRES_RESTART = 30, KERF_GMRES_LIMIT = 128 };

typedef struct {
  kerf_context *context;
  kerf_linear matrix, preconditioner;
  kerf_array x, b, product, scalars, mirror, basis[KERF_GMRES_LIMIT + 1];
  kerf_dot dot;
  kerf_graph clear, steps[KERF_GMRES_LIMIT + 1], updates[KERF_GMRES_LIMIT];
  int iterations;
  double reduction; /* of the preconditioner times the residual, in the plain norm */
  double *history;  /* as for CG */
  int restart;      /* KERF_GMRES_RESTART, unless it is set to another, up to KERF_GMRES_LIMIT */
  bool
      trusting; /* if set, it ends on its recurrence's residual, as CG does, and not the true one */
} kerf_gmres;

/* Restarted GMRES for any regular A x = b, preconditioned from the left. It takes a vector more for
 * each iteration, up to its restart, when it first needs it. */
kerf_status kerf_gmres_create(kerf_context *context, kerf_linear matrix, kerf_linear preconditioner,
                              kerf_array x, kerf_array b, kerf_gmres *gmres, kerf_error *error);

/* As kerf_cg_solve, but it leaves b as it is. */
kerf_status kerf_gmres_solve(kerf_gmres *gmres, double tolerance, int limit, kerf_error *error);

#endif
