/* The reference tetrahedron: nodes, basis, quadrature and operator matrices.
 *
 * Its vertices are 0, e1, e2 and e3, so its volume is 1/6. Faces, corners and twists are numbered
 * as in kerf/mesh.h. Matrices are row-major, computed in extended precision and rounded once, with
 * the entries that are zero in exact arithmetic set to zero. */
#ifndef KERF_ELEMENT_H
#define KERF_ELEMENT_H

#include <kerf/pool.h>
#include <kerf/shape.h>

enum { KERF_ORDER_LIMIT = 8, KERF_NODE_LIMIT = 165, KERF_FACE_NODE_LIMIT = 45 };

typedef struct {
  kerf_pool pool;
  int order, node_count, face_node_count;

  /* The vertices, then the nodes inside each edge, inside each face, and inside the cell: a face's
   * nodes lie in few runs, so a neighbour reads few cache lines. */
  double (*nodes)[3];

  /* [face][twist][face_node_count]. Row [f][0] lists the nodes of face f: entry j has the same
   * barycentric weights on the corners of every face, and the corners come first, then the nodes
   * of each edge, then the rest. If a side meets face g of its neighbour under twist t, its entry
   * j coincides with the neighbour's node [g][t][j]. */
  int *face_nodes;

  double *derivatives;  /* [3][node_count][node_count]: d/dr_i at the nodes */
  double *mass;         /* [node_count][node_count] */
  double *inverse_mass; /* [node_count][node_count] */

  /* [face][node_count][face_node_count]: the inverse mass times the face's mass. Every face is
   * taken as the unit right triangle, of area 1/2. */
  double *lift;

  long double *inverse_vandermonde; /* [node][mode], for kerf_element_basis */
} kerf_element;

/* shape is a name such as "tet". Other shapes, and orders outside 1 to 8, are bad input. */
kerf_status kerf_element_create(const char *shape, int order, kerf_element **element,
                                kerf_error *error);

/* Accepts NULL. */
void kerf_element_destroy(kerf_element *element);

/* values[node_count]: each Lagrange polynomial at a reference point. */
void kerf_element_basis(const kerf_element *element, const double point[3], double *values);

typedef struct {
  int count;
  double (*points)[3];
  double *weights; /* positive; they sum to the cell's measure */
} kerf_quadrature;

/* A rule of n points along each axis, in memory of pool. Gauss's is exact to degree 2 n - 1, and
 * Lobatto's, which includes both ends, to 2 n - 3. */
kerf_status kerf_quadrature_create(kerf_pool *pool, kerf_shape shape, int n, bool lobatto,
                                   kerf_quadrature *rule, kerf_error *error);

/* A rule on the reference tetrahedron that is exact to a degree up to 47, in memory of pool. */
kerf_status kerf_quadrature_tet(kerf_pool *pool, int degree, kerf_quadrature *rule,
                                kerf_error *error);

#endif
