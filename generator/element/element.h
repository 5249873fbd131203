/* The discontinuous element on each reference cell: nodes, basis, quadrature and operator matrices.
 *
 * Cells, faces, corners and twists are as in kerf/shape.h and kerf/mesh.h. Matrices are row-major,
 * computed in extended precision and rounded once, with the entries that are zero in exact
 * arithmetic set to zero (pyramid.c has an exception). Every element sums by parts: mass *
 * derivatives[d] plus its transpose is the sum of the faces' masses, each times component d of its
 * outward normal, which is as long as the cross product of the face's first two edges. */
#ifndef KERF_ELEMENT_H
#define KERF_ELEMENT_H

#include <kerf/pool.h>
#include <kerf/shape.h>

enum { KERF_ORDER_LIMIT = 8, KERF_NODE_LIMIT = 729, KERF_FACE_NODE_LIMIT = 81 };

typedef struct kerf_element {
  kerf_pool pool;
  kerf_shape shape;
  int order, node_count;
  int face_node_count, twist_count; /* the most that a face has */
  int face_sizes[KERF_FACE_LIMIT];  /* the nodes of each */

  /* Those of a quadrilateral or hexahedron are Gauss-Lobatto points, with x the fastest. A
   * tetrahedron has the vertices, then the nodes inside each edge, inside each face, and inside the
   * cell. A triangle has those around its boundary first, and a prism its two ends and then its
   * walls. So a face's nodes lie in few runs, and a neighbour reads few cache lines.
   * Each face of a pyramid has a run of nodes to itself, so places on its edges repeat, and a
   * triangle's nodes hold the projection of the trace: see pyramid.c. */
  double (*nodes)[3];

  /* [face][twist_count][face_node_count]. Row [f][0] lists the nodes of face f: entry j has the
   * same place on every face of that shape, whatever the cell. Lines and quadrilaterals list them
   * as their lattice does. If a side meets face g of its neighbour under twist t, its entry j
   * coincides with the neighbour's node [g][t][j]. Spare entries, and spare twists, repeat the
   * last. */
  int *face_nodes;

  double *derivatives;  /* [dimension][node_count][node_count]: d/dr_i at the nodes */
  double *mass;         /* [node_count][node_count] */
  double *inverse_mass; /* [node_count][node_count] */

  /* Each face is taken as its own reference cell. Spare rows and columns are zero. */
  double *face_mass; /* [face][face_node_count][face_node_count] */
  double *lift;      /* [face][node_count][face_node_count]: the inverse mass times that */

  /* Where a curved cell's metric is taken: a rule with positive weights W that gives the mass
   * exactly, as to_points' W to_points. A simplex has kerf_quadrature_compact's, a prism the
   * triangle's times the line's, and the others Gauss's, with x the fastest. A pyramid's samples
   * come first and are a rule by themselves. Its other 4 order + 4 points lie at the centroid, and
   * see only what is in the nodal values and not in the field. */
  int point_count;
  double (*points)[3], *weights;
  double *to_points;   /* [point][node] */
  double *from_points; /* [node][point]: the inverse mass times to_points' W */

  /* A function's nodal values are from_samples[node][sample] times its values at the samples. Where
   * those are the nodes, from_samples is NULL. */
  int sample_count;
  double (*samples)[3], *from_samples;

  /* Of a quadrilateral or hexahedron, the line that it is a product of, whose two faces are its
   * ends with one node each. Otherwise NULL. */
  const struct kerf_element *line;

  long double *inverse_vandermonde; /* [node][mode], for kerf_element_basis if there is no line */
} kerf_element;

static inline const int *kerf_element_face(const kerf_element *element, int face, int twist) {
  return element->face_nodes + (face * element->twist_count + twist) * element->face_node_count;
}

/* shape is a name such as "tet". Other names, and orders outside 1 to 8, are bad input. */
kerf_status kerf_element_create(const char *shape, int order, kerf_element **element,
                                kerf_error *error);

/* Accepts NULL. */
void kerf_element_destroy(kerf_element *element);

/* values[node_count]: each node's share of the field at a reference point. */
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

/* The smallest rule at hand that is exact to degree 2 order, with its points inside the cell. For a
 * triangle or tetrahedron up to order 8 it is from a table, and otherwise it is Gauss's. */
kerf_status kerf_quadrature_compact(kerf_pool *pool, kerf_shape shape, int order,
                                    kerf_quadrature *rule, kerf_error *error);

#endif
