/* Gmsh's types of element: their shapes, nodes and measures. */
#ifndef RUNTIME_IMPORT_KIND_H
#define RUNTIME_IMPORT_KIND_H

#include <kerf/mesh.h>

typedef enum {
  SHAPE_POINT,
  SHAPE_LINE,
  SHAPE_TRI,
  SHAPE_QUAD,
  SHAPE_TET,
  SHAPE_HEX,
  SHAPE_PRISM,
  SHAPE_PYRAMID,
  SHAPE_COUNT
} element_shape;

typedef struct {
  const char *name, *plural;
  int dimension, corner_count;
} shape_facts;

extern const shape_facts shapes[SHAPE_COUNT];

enum { GMSH_TRIANGLE = 2, GMSH_TETRAHEDRON = 4 }; /* the first-order types */

typedef struct {
  element_shape shape;
  int order, node_count;    /* the corners come first */
  int point_count;          /* of a quadrature that is exact for the Jacobian's determinant */
  const double *references; /* [node_count][dimension], on Gmsh's reference element */
  const double *weights;    /* [point_count] */
  const double *gradients;  /* [point_count][node_count][3] */
} element_kind;

/* The kind lasts as long as the process, and pool must too. */
kerf_status kind_of_type(int type, kerf_pool *pool, const element_kind **kind, kerf_error *error);

/* The length, area or volume of the element with these nodes, whatever its orientation. */
double kind_measure(const element_kind *kind, const double (*positions)[3],
                    const kerf_index *nodes);

#endif
