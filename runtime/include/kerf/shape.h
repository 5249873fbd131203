/* The reference cells.
 *
 * A simplex has the corners 0, e1, e2 and so on, and face f lies opposite corner f. A line, a
 * quadrilateral or a hexahedron has corner i at (i & 1, i >> 1 & 1, i >> 2), and face 2 d + s where
 * coordinate d is s. A prism is a triangle times a line: faces 0 to 2 stand on the triangle's, and
 * 3 and 4 are its ends. A pyramid has a quadrilateral's corners and then e3: faces 0 to 3 stand on
 * the quadrilateral's, and 4 is its base. A face lists its corners rising, which makes it a
 * reference cell itself. */
#ifndef KERF_SHAPE_H
#define KERF_SHAPE_H

#include <stdbool.h>

typedef enum {
  KERF_TET,
  KERF_HEX,
  KERF_TRI,
  KERF_QUAD,
  KERF_LINE,
  KERF_PRISM,
  KERF_PYRAMID,
  KERF_SHAPE_COUNT
} kerf_shape;

enum { KERF_CORNER_LIMIT = 8, KERF_FACE_LIMIT = 6 };

typedef struct {
  const char *name, *plural; /* such as "tet" and "tetrahedra" */
  int dimension, corner_count, face_count;
  bool simplex;
  kerf_shape face; /* that of its face 0, and of all but a prism's or pyramid's; a line has none */
  int face_corners[KERF_FACE_LIMIT][4];
  double centre[3]; /* the mean of its corners */
} kerf_shape_facts;

extern const kerf_shape_facts kerf_shapes[KERF_SHAPE_COUNT];

static inline kerf_shape kerf_face_shape(kerf_shape shape, int face) {
  return shape == KERF_PRISM && face > 2     ? KERF_TRI
         : shape == KERF_PYRAMID && face > 3 ? KERF_QUAD
                                             : kerf_shapes[shape].face;
}

/* Of a set of shapes of one dimension, as bits 1 << shape, that which has the most corners. None of
 * the others has more faces or a larger lattice. */
kerf_shape kerf_roomiest_shape(unsigned shape_set);

/* False if no shape has this name. */
bool kerf_shape_named(const char *name, kerf_shape *shape);

enum { KERF_WHOLE_CELL = -1 };

/* The mean of the corners of a face, or of KERF_WHOLE_CELL. */
void kerf_shape_centre(kerf_shape shape, int face, double centre[3]);

/* The affine function that is 0 on a face, and 1 at the corners that are farthest from it. */
double kerf_face_depth(kerf_shape shape, int face, const double reference[3]);

/* The lattice of an order has the points (i, j, k) / order that lie in the cell, numbered with i
 * the fastest and k the slowest. That of order 1 is the corners. */
int kerf_lattice_size(kerf_shape shape, int order);
void kerf_lattice_point(kerf_shape shape, int order, int node, int point[3]);
int kerf_lattice_node(kerf_shape shape, int order, const int point[3]);

/* The cell's number for a node of a face's own lattice. */
int kerf_lattice_face_node(kerf_shape shape, int order, int face, int node);

#endif
