/* Prehandling of a whole system: any matrix A on the Q1 nodes of a hierarchy becomes S^T A S, where
 * the columns of S are hat functions of all levels. That is formed in fp64 and rounded once, and
 * its condition hardly grows with the levels. It is for one rank. docs/prehandled.md lists its
 * kernels. */
#ifndef KERF_MULTILEVEL_H
#define KERF_MULTILEVEL_H

#include <kerf/prehandled.h>

typedef enum {
  KERF_HIERARCHICAL, /* the functions of each level's new nodes */
  KERF_GENERATING, /* all functions of all levels, so that the system is singular but consistent */
  KERF_NODAL       /* the last level alone: no prehandling, for comparison */
} kerf_functions;

/* The last two sweep on the host. */
typedef enum { KERF_JACOBI, KERF_GAUSS_SEIDEL, KERF_SYMMETRIC_GAUSS_SEIDEL } kerf_splitting;

typedef struct {
  kerf_hierarchy hierarchy;
  const kerf_matrix *matrix; /* its fixed rows and columns are ignored */
  kerf_functions functions;
  kerf_splitting splitting; /* the preconditioner */
  /* Or else CG, for which the matrix and the splitting are symmetric. S is then scaled for a unit
   * diagonal, and in the hierarchical basis for the identity on level 0. */
  bool gmres;
  /* Of the system and its vectors. TF32 and fp16 both round to 11 bits, which is no faster than
   * fp32: they serve to study rounding. */
  kerf_precision precision;
} kerf_multilevel_spec;

/* It lies in the context's pool and on its device. */
typedef struct {
  struct kerf_whole_system *inner;
  int64_t unknowns, nonzeros; /* of the system */
  int iterations;             /* of the last solve */
  double *history;            /* as for CG */
} kerf_multilevel;

/* b and x are vectors of fp64 on the nodes. */
kerf_status kerf_multilevel_create(kerf_context *context, const kerf_multilevel_spec *spec,
                                   kerf_array b, kerf_array x, kerf_multilevel *solver,
                                   kerf_error *error);

/* As kerf_gmres_solve. Below fp64 the tolerance is on the recurrence's residual, not the true one.
 */
kerf_status kerf_multilevel_solve(kerf_multilevel *solver, double tolerance, int limit,
                                  kerf_error *error);

const kerf_graph *kerf_multilevel_iteration(const kerf_multilevel *solver);

#endif
