/* A matrix-free operator on continuous hexahedra, on one rank: the generated kernels of one
 * physics, with their data on the device. It uses the kernel `clear`, and those of NAME,
 * NAME_factors, NAME_jacobian and NAME_diagonal that are called for. A vector is a plain array with
 * each node's components side by side. */
#ifndef KERF_OPERATOR_H
#define KERF_OPERATOR_H

#include <kerf/krylov.h>
#include <kerf/numbering.h>

typedef struct {
  const char *name; /* of the kernel, such as "bp3" */
  const kerf_numbering *numbering;
  /* Gives the place of a node of a cell's own map. Those are numbered [z][y][x], and lie at the
   * Gauss-Lobatto points of the kernel's `degree`. It is called from many threads. */
  void (*position)(const void *context, kerf_index cell, int node, double point[3]);
  const void *context;
  const double *parameters; /* in the order of the physics file */
  int parameter_count;
} kerf_operator_spec;

/* It lies in the context's pool and on its device. */
typedef struct {
  kerf_context *context;
  const char *name;
  const kerf_kernel *kernel;
  int components;
  int64_t size, surface_size; /* of a vector; of its start, which several cells may share */
  kerf_coloring coloring;
  kerf_array indices, coordinates, factors, parameters;
} kerf_operator;

kerf_status kerf_operator_create(kerf_context *context, const kerf_operator_spec *spec,
                                 kerf_operator *made, kerf_error *error);

/* As kerf_vector_create. */
kerf_status kerf_operator_vector(const kerf_operator *op, kerf_array *vector, kerf_error *error);

/* The rest record tasks. */

/* Stores the derivative at the state u, which a linear physics does not read. It must have run
 * before the next two, and before an operator with stored factors is applied. */
kerf_status kerf_operator_linearize(kerf_operator *op, kerf_graph *graph, kerf_array u,
                                    kerf_error *error);

/* out = the derivative times u. */
kerf_status kerf_operator_jacobian(const kerf_operator *op, kerf_graph *graph, kerf_array u,
                                   kerf_array out, kerf_error *error);

kerf_status kerf_operator_diagonal(const kerf_operator *op, kerf_graph *graph, kerf_array out,
                                   kerf_error *error);

/* out = the weak form of u, tested with each basis function. */
kerf_status kerf_operator_apply(const kerf_operator *op, kerf_graph *graph, kerf_array u,
                                kerf_array out, kerf_error *error);

/* Its derivative, for a solver. It borrows op. */
kerf_linear kerf_operator_linear(const kerf_operator *op);

#endif
