/* A mesh of the unit cube whose vertices are shuffled, and whose cells are turned. */
#ifndef TESTS_BOX_H
#define TESTS_BOX_H

#include "generator/element/line.h"
#include "tests/support/support.h"

#include <kerf/numbering.h>

typedef enum { BOX_CURVED, BOX_SHEARED, BOX_CARTESIAN /* and not turned */ } box_shape;

typedef struct {
  kerf_pool pool;
  box_shape shape;
  int bricks[3];
  kerf_index cell_count, vertex_count, (*cells)[8];
  int (*lattice)[8][3]; /* of each corner of each cell */
  kerf_numbering numbering;
  kerf_line map; /* only its nodes count */
} box;

/* It lasts until the test ends. */
box *box_create(box_shape shape, const int bricks[3], int order, int degree);

/* Where a node of a cell lies in the unit cube, before that is curved or sheared. */
void box_plain(const box *mesh, kerf_index cell, const kerf_line *line, int node, double point[3]);

/* As kerf_operator_spec's position. Curving leaves the walls in place. */
void box_position(const void *mesh, kerf_index cell, int node, double point[3]);

#endif
