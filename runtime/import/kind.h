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
  kerf_shape cell; /* the same shape in kerf/shape.h, or KERF_SHAPE_COUNT for a point */
} shape_facts;

extern const shape_facts shapes[SHAPE_COUNT];

enum { KIND_TYPE_LIMIT = 256 };

typedef struct {
  element_shape shape;
  int type;                 /* Gmsh's number for it */
  int order, node_count;    /* the corners come first */
  int point_count;          /* of a quadrature that is exact for the Jacobian's determinant */
  const double *references; /* [node_count][dimension], on Gmsh's reference element */
  const double *weights;    /* [point_count] */
  const double *gradients;  /* [point_count][node_count][3] */
  /* [the lattice of its order][node_count]; NULL above KERF_DEGREE_LIMIT. The nodes that a
   * serendipity element lacks are blended from its edges. */
  const double *completion;
} element_kind;

/* The kind lasts as long as the process, and pool must too. */
kerf_status kind_of_type(int type, kerf_pool *pool, const element_kind **kind, kerf_error *error);

/* The complete kind of a shape and an order. */
kerf_status kind_of_cell(kerf_shape shape, int order, kerf_pool *pool, const element_kind **kind,
                         kerf_error *error);

/* These relate any kind but a point to kerf/shape.h. */

static inline kerf_shape kind_shape(const element_kind *kind) {
  return shapes[kind->shape].cell;
}

/* Which of Gmsh's nodes a corner is. */
static inline int kind_corner(const element_kind *kind, int corner) {
  const bool in_order = kerf_shapes[kind_shape(kind)].simplex || kind->shape == SHAPE_PRISM;
  return in_order ? corner : corner ^ (corner >> 1 & 1);
}

/* Where one of Gmsh's nodes lies. */
void kind_reference(const element_kind *kind, int node, double reference[3]);

/* Which node of the lattice of its order that is. */
int kind_lattice_node(const element_kind *kind, int node);

/* Its basis on the lattice of a degree, as [lattice node][node_count], with exact zeros. Its order
 * is KERF_DEGREE_LIMIT at most. The weights last as long as the process, and pool must too. */
kerf_status kind_lattice_weights(const element_kind *kind, int degree, kerf_pool *pool,
                                 const double **weights, kerf_error *error);

/* The length, area or volume of the element with these nodes, whatever its orientation. */
double kind_measure(const element_kind *kind, const double (*positions)[3],
                    const kerf_index *nodes);

#endif
