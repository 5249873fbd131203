/* A linear system with the pattern of continuous elements, whose cells' matrices are noise. */
#ifndef TESTS_SYSTEM_H
#define TESTS_SYSTEM_H

#include "tests/runtime/operator/box.h"

#include <kerf/direct.h>

/* A cell's matrix is minus noise off its diagonal, and each row sums to `shift`. */
typedef struct {
  int components;
  bool is_complex, symmetric;
  double shift; /* 0 makes it singular unless nodes are fixed, and a negative one indefinite */
  int seed;
} recipe;

typedef struct {
  const box *mesh;
  recipe recipe;
  kerf_matrix matrix;
  int each; /* scalars of a node */
} linear_system;

/* It lasts until the test ends. A cell has the same matrix in any part of a mesh. */
linear_system *system_create(const box *mesh, recipe wanted);

/* Fills the values again, from system->recipe. */
void system_fill(const linear_system *system);

double *system_entry(const linear_system *system, int64_t row, kerf_index column);

/* A x over this rank's cells, from their own matrices, with the identity where fixed[node]. */
double *system_apply(const linear_system *system, const bool *fixed, const double *x);

kerf_direct_spec system_spec(const linear_system *system, const bool *fixed);

/* The nodes on the walls of the box. */
bool *system_walls(const box *mesh);

#endif
