/* The unit cube, square, cylinder and disc, in cells of any shape. */
#ifndef TESTS_VALIDATION_MESHES_H
#define TESTS_VALIDATION_MESHES_H

#include "tests/validation/harness.h"

/* In a mixture each shape meets each other that it can. */
typedef enum { MIXED, TETS, HEXES, PRISMS, PYRAMIDS, MIXED_2D, TRIS, QUADS, FILLINGS } filling;

typedef enum {
  AFFINE,
  CURVED, /* cubic cells, between flat walls */
  SKEWED, /* straight edges, but quadrilaterals are not parallelograms */
  TURNED, /* curved, and then rotated as by forms.turned */
} form;

typedef struct {
  filling cells;
  form form;
  const char *field; /* the polarisation in 2D, and else NULL */
} specimen;

/* A case on the unit cube or square, in 2^level bricks a side; a mixture has 3 x 2 x 2 at level 1.
 * It has the groups of the box, and `xmin` and `xmax` have the same faces. `field` is in `more`. */
scenario on_cube(specimen which, int level);

/* A case on round.geo, with more of its parameters such as "n = 2". */
scenario on_round(specimen which, const char *parameters);

const char *specimen_name(specimen which);

/* The keys that forms.box_mode needs for the lowest mode in which every component moves. */
const char *mode_keys(specimen which);

const char *noise_in(specimen which);

/* A Lua point, in the mesh's dimension. */
const char *point_in(specimen which, double x, double y, double z);

#endif
