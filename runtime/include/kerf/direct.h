/* A sparse direct solver on the host: static condensation of the nodes inside cells, and then
 * MUMPS. A program that uses it links dmumps, zmumps and LAPACK.
 *
 * If the numbering is spread, the three phases are collective, and a singular matrix or factors
 * that do not fit are the same failure on every rank. */
#ifndef KERF_DIRECT_H
#define KERF_DIRECT_H

#include <kerf/operator.h>

typedef struct {
  const kerf_numbering *numbering; /* its arrays are borrowed */
  /* This rank's cells' part, as from kerf_assembly_download. It is borrowed, and its pattern must
   * not change. A row is a component of a node, and one complex unknown if the matrix is complex.
   */
  const kerf_matrix *matrix;
  /* [node], or NULL: where the rows and columns are taken to be the identity's, so that the
   * solution is the right-hand side. Every rank that has the node agrees. Borrowed. */
  const bool *fixed;
  bool symmetric;      /* equal to its transpose, with no conjugate; it need not be definite */
  double memory_limit; /* bytes that the factors may take on a rank; 0 for all that is free */
  int factorizations;  /* about how many will follow, to choose the ordering by; 0 for one */
} kerf_direct_spec;

/* The same on every rank, but for the times. */
typedef struct {
  int64_t unknowns, condensed_unknowns; /* of all ranks: before condensation, and after */
  int64_t condensed_entries;            /* given to MUMPS */
  int64_t factor_entries;               /* predicted, until there are factors */
  double predicted_bytes, factor_bytes; /* of MUMPS and the condensation, summed over the ranks */
  double flops;                         /* of MUMPS's factorisation */
  double condition; /* an estimate, for the matrix with its rows and columns scaled */
  const char *ordering;
  int analyses, factorizations, solves;
  int retries; /* of a factorisation, with more workspace */
  double analyze_seconds, condense_seconds, factor_seconds, solve_seconds; /* of all calls */
  double residual; /* of the last solve: |b - A x| / |b| */
  int refinements; /* the steps of iterative refinement that it took */
  int breakdowns;  /* calls that failed on a singular matrix, or on values that are not finite */
} kerf_direct_facts;

typedef struct kerf_direct kerf_direct;

/* Orders the unknowns, from the pattern alone, and fails if the factors would not fit. It starts
 * MPI. The solver lies in memory of pool, which is released on all ranks together. */
kerf_status kerf_direct_analyze(kerf_pool *pool, const kerf_direct_spec *spec, kerf_direct **made,
                                kerf_error *error);

/* Factorises the values that the matrix has now, which must stay until the last solve with them. It
 * may be called again, after a failure too. */
kerf_status kerf_direct_factor(kerf_direct *self, kerf_error *error);

/* Solves A x = b, and fails unless the residual is small. In both vectors, which must differ, every
 * rank that has a node holds its whole value; a complex one is two scalars. */
kerf_status kerf_direct_solve(kerf_direct *self, const double *b, double *x, kerf_error *error);

const kerf_direct_facts *kerf_direct_describe(const kerf_direct *self);

#endif
