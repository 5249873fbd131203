/* The stiffness matrix of one coarse cell, by Gauss's rule of two points along each axis. */
#include "runtime/prehandle/macro.h"

#include "runtime/mesh/vector.h"

#include <math.h>

typedef struct {
  const kerf_macro *macro;
  double (*corners)[3];
} macro_cell;

/* The derivative along an axis of a corner's multilinear function. */
static double slope(int dimension, int corner, int axis, const double point[3]) {
  double product = corner >> axis & 1 ? 1 : -1;
  for (int d = 0; d < (dimension == 3 ? 3 : 2); d++)
    product *= d == axis ? 1 : corner >> d & 1 ? point[d] : 1 - point[d];
  return product;
}

/* Adds the term of one point of the small cell at `at`. */
static void add_point(const macro_cell *cell, const int at[3], int point, double element[8][8]) {
  const int dimension = cell->macro->dimension, corners = 1 << dimension;
  const double side = 1 << cell->macro->depth;
  double inner[3], outer[3], columns[3][3] = {[2] = {0, 0, dimension == 2}}, normals[3][3];
  for (int d = 0; d < 3; d++) {
    inner[d] = 0.5 + (point >> d & 1 ? 0.5 : -0.5) / sqrt(3);
    outer[d] = (at[d] + inner[d]) / side;
  }
  for (int corner = 0; corner < corners; corner++)
    for (int axis = 0; axis < dimension; axis++)
      for (int d = 0; d < dimension; d++)
        columns[axis][d] += slope(dimension, corner, axis, outer) * cell->corners[corner][d] / side;
  for (int axis = 0; axis < 3; axis++)
    vector_cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3], normals[axis]);
  double gradients[8][3] = {{0}}; /* times the determinant */
  for (int corner = 0; corner < corners; corner++)
    for (int axis = 0; axis < dimension; axis++)
      for (int d = 0; d < 3; d++)
        gradients[corner][d] += slope(dimension, corner, axis, inner) * normals[axis][d];
  const double weight = 1 / (corners * fabs(vector_dot(columns[0], normals[0])));
  for (int i = 0; i < corners; i++)
    for (int j = 0; j < corners; j++)
      element[i][j] += weight * vector_dot(gradients[i], gradients[j]);
}

static void list_cells(const void *self, kerf_entries *entries) {
  const macro_cell *cell = self;
  const int depth = cell->macro->depth, corners = 1 << cell->macro->dimension, side = 1 << depth;
  for (int64_t small = 0; small < INT64_C(1) << depth * cell->macro->dimension; small++) {
    const int at[] = {(int)(small % side), (int)(small / side % side), (int)(small / side / side)};
    double element[8][8] = {{0}};
    int64_t nodes[8];
    for (int i = 0; i < corners; i++) {
      const kerf_site site = {depth, {at[0] + (i & 1), at[1] + (i >> 1 & 1), at[2] + (i >> 2)}};
      nodes[i] = kerf_macro_node(cell->macro, site);
      add_point(cell, at, i, element);
    }
    for (int i = 0; i < corners; i++)
      for (int j = 0; j < corners; j++)
        kerf_entries_add(entries, nodes[i], nodes[j], element[i][j]);
  }
}

kerf_status kerf_macro_stiffness(kerf_pool *pool, const kerf_macro *macro, double (*corners)[3],
                                 kerf_matrix *stiffness, kerf_error *error) {
  return kerf_matrix_build(pool, macro->nodes, list_cells, &(macro_cell){macro, corners}, stiffness,
                           error);
}
