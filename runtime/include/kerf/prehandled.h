/* Many solves of -div(k grad u) = f on one refined mesh of Q1 cells, mostly by dense products in
 * low precision: the prehandled Schur-complement method of Ruda, Turek and Ribbrock. A rank solves
 * its own right sides, on the whole mesh. docs/prehandled.md has the method, and `kerf gen
 * prehandled` its kernels.
 */
#ifndef KERF_PREHANDLED_H
#define KERF_PREHANDLED_H

#include <kerf/dense.h>
#include <kerf/numbering.h>

/* A mesh of quadrilaterals or hexahedra, and what kerf_mesh_refine makes of it. It is borrowed
 * during the calls that take it. */
typedef struct {
  const kerf_mesh *coarse;
  int refinements;
  const kerf_numbering *numbering; /* of order 1, on the last mesh */
  const bool
      *fixed; /* [node]: u is 0 there. They make up whole faces, edges or corners of `coarse`. */
} kerf_hierarchy;

/* Refuses a coarse mesh of other cells, or refinements out of range. */
kerf_status kerf_hierarchy_check(const kerf_hierarchy *hierarchy, kerf_error *error);

/* What restores the digits that products of 11 bits lose. */
typedef enum {
  KERF_REMEDY_AUTO,   /* the second, or the third where fp32 itself would lose the accuracy of the
                         mesh */
  KERF_REMEDY_SPLIT,  /* three products of rounded parts; in f32 and f64 it is no remedy at all */
  KERF_REMEDY_REFINE, /* rough solves for the residual, which is formed in fp64 */
  KERF_REMEDY_NONE
} kerf_remedy;

typedef struct {
  kerf_hierarchy hierarchy;   /* its cells are straight */
  const double *coefficients; /* k on each coarse cell, with lengths in mesh units; or NULL for 1 */
  int width;                  /* right sides that are solved at once */
  kerf_precision precision;
  kerf_remedy remedy;
  bool direct;         /* in 2D: a dense inverse takes the place of CG */
  double tolerance;    /* 0 for the usual one */
  int max_iterations;  /* of each run of CG; 0 for 1000 */
  double memory_limit; /* in bytes, on the device; 0 for all that is free */
} kerf_prehandled_spec;

typedef struct {
  kerf_remedy remedy; /* as it will be used, as is the next */
  double tolerance;
  int groups;                 /* of similar coarse cells, each with its own inverse */
  int64_t interior, boundary; /* functions of a coarse cell */
  /* Estimates: on the device, for the matrices and for each right side; and on the host meanwhile.
   */
  double matrix_bytes, column_bytes, host_bytes;
} kerf_prehandled_size;

/* It is quick, and needs no numbering. It refuses what kerf_prehandled_create would for the mesh's
 * shape, or because one right side does not fit. */
kerf_status kerf_prehandled_measure(const kerf_device *device, const kerf_prehandled_spec *spec,
                                    kerf_prehandled_size *size, kerf_error *error);

enum { KERF_PASS_LIMIT = 8 };

/* It lies in the context's pool and on its device. */
typedef struct {
  struct kerf_prehandling *inner;
  /* Blocks of fp64, with a row for each node. Loads at fixed nodes are ignored. */
  kerf_array loads, solutions;
  kerf_prehandled_size size;
  int64_t skeleton; /* unknowns of the Schur complement */
  /* Of the last solve. */
  int *iterations;                                  /* [column], in all passes */
  int pass_count, pass_iterations[KERF_PASS_LIMIT]; /* of the slowest; several with refinement */
  double *history; /* [1 + their sum]: its residual over the first, where a pass goes on from the
                      last */
} kerf_prehandled;

kerf_status kerf_prehandled_create(kerf_context *context, const kerf_prehandled_spec *spec,
                                   kerf_prehandled *solver, kerf_error *error);

/* Fills the solutions, and waits for them. The loads stay. It fails if a load is not finite, or if
 * CG breaks down or reaches its limit in any column. */
kerf_status kerf_prehandled_solve(kerf_prehandled *solver, kerf_error *error);

/* The tasks of one iteration, or of the direct variant's products. */
const kerf_graph *kerf_prehandled_iteration(const kerf_prehandled *solver);

#endif
