/* Preconditioners for a symmetric and positive definite operator: Chebyshev's iteration, hypre's
 * BoomerAMG, and a multigrid cycle made of both. They lie in the context's pool and on its device,
 * and must not move. Each leaves fixed values at zero. A program that uses them links hypre and
 * LAPACK. */
#ifndef KERF_MULTIGRID_H
#define KERF_MULTIGRID_H

#include <kerf/operator.h>

enum { KERF_CHEBYSHEV_LIMIT = 32 };

/* It uses CG's kernels, Jacobi's, smooth_first and smooth. */
typedef struct {
  kerf_linear matrix;
  kerf_jacobi jacobi;
  int degree;
  double largest; /* eigenvalue of the operator over its diagonal, as estimated */
  kerf_array steps, change, product;
  const kerf_space *space;
  kerf_array noise; /* the second that it was lent */
  kerf_cg *lanczos;
} kerf_chebyshev;

/* The diagonal has been inverted. It estimates the spectrum by a few iterations of CG, which
 * overwrite the two vectors that it is lent. */
kerf_status kerf_chebyshev_create(const kerf_space *space, kerf_linear matrix, kerf_jacobi jacobi,
                                  int degree, const kerf_array lent[2], kerf_chebyshev *made,
                                  kerf_error *error);

/* Estimates it again, in the same vectors, once the operator and its diagonal have changed. */
kerf_status kerf_chebyshev_update(kerf_chebyshev *self, kerf_error *error);

/* Records `degree` steps towards A x = b, from zero or from x. */
kerf_status kerf_chebyshev_record(const kerf_chebyshev *self, kerf_graph *graph, kerf_array b,
                                  kerf_array x, bool from_zero, kerf_error *error);

kerf_linear kerf_chebyshev_linear(const kerf_chebyshev *self);

/* Two cycles of BoomerAMG on the host, with the assembled operator. It starts MPI if need be.
 * free[entry] is 1 for an unknown and 0 for a fixed value. Its vectors are those of `space`, which
 * may differ from the operator's in precision. */
kerf_status kerf_amg_create(const kerf_operator *op, const double *free, const kerf_space *space,
                            kerf_linear *made, kerf_error *error);

/* Each has the next one's cells at a higher order; or both are of order 1, and its mesh is the next
 * one's, refined. */
typedef struct {
  const kerf_operator *op; /* borrowed, and with any factors stored */
  const double *free;      /* as for kerf_amg_create, and borrowed */
  const kerf_mesh *mesh;   /* needed where it is the finer of two */
  int smoothing;           /* Chebyshev's degree, before the coarser levels and after */
  bool deferred;           /* on the last level: BoomerAMG is unusable until its first update */
  /* [node], or NULL. On the last level of an elastic body in 3D, they tell BoomerAMG its rotations.
   */
  double (*positions)[3];
} kerf_level;

/* kerf_amg_create for a level, whose operator it borrows. */
kerf_status kerf_amg_create_on(const kerf_level *level, const kerf_space *space, kerf_linear *made,
                               kerf_error *error);

/* Collective. Assembles the operator again, and sets the cycles up for it. */
kerf_status kerf_amg_update(kerf_linear amg, kerf_error *error);

/* A V-cycle in the precision `scalar` of its levels, for vectors of that precision or of fp64.
 * BoomerAMG takes the last level, which may be more precise. It uses the kernels defect and
 * correct; narrow and widen between precisions; and prolong and restrict, for each higher order and
 * at order 2 for refinement. For N components it prefers prolong_N and restrict_N. */
kerf_status kerf_multigrid_create(const kerf_level *levels, int count, kerf_scalar scalar,
                                  kerf_linear *made, kerf_error *error);

/* Collective. Renews the smoothers once the levels' factors have changed, and with `coarsest`
 * BoomerAMG too. Tasks that were recorded stay valid. It fails on every rank if an operator is not
 * positive definite, and may then be called again. */
kerf_status kerf_multigrid_update(kerf_linear multigrid, bool coarsest, kerf_error *error);

/* A preconditioner for an operator on several fields, from one for each. They go last to first. If
 * it is `coupled`, each sees what the later ones' corrections leave of the residual, which takes
 * GMRES. It borrows op, and uses the kernels clear and axpby. */
kerf_status kerf_blocks_create(const kerf_operator *op, const kerf_linear *blocks, bool coupled,
                               kerf_linear *made, kerf_error *error);

#endif
