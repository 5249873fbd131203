/* A mesh of the unit cube or square whose vertices are shuffled, and whose cells are turned. */
#ifndef TESTS_BOX_H
#define TESTS_BOX_H

#include "generator/element/basis.h"
#include "tests/support/support.h"

#include <kerf/numbering.h>

enum { BOX_SHAPES = KERF_LINE }; /* those before it are cells */

typedef enum { BOX_CURVED, BOX_SHEARED, BOX_CARTESIAN /* and not turned */ } box_form;

typedef struct {
  kerf_mesh *plain; /* before it is curved or sheared */
  box_form form;
  kerf_numbering numbering;
  kerf_basis basis, map;
  /* About a third of all. Inner ones are among them, since only those are curved. */
  kerf_index side_count, *sides;
} box;

/* All of this lasts until the test ends. */

void *box_take(int64_t count, size_t size);
double *box_zeros(int64_t count);

/* Up to `size` in magnitude, and exact in single precision too. */
double *box_noise(int64_t count, uint64_t seed, double size);

kerf_mesh *box_mesh(kerf_shape shape, box_form form, const int bricks[3]);

/* Collective, once the ranks have started. */
box *box_create(kerf_mesh *plain, box_form form, int order, int degree);

/* A box less its last cells. Their count is prime, so on every target the last tile is partial. */
kerf_mesh *box_ragged(kerf_shape shape, box_form form);

/* Where each node of the numbering lies in the plain mesh. */
double (*box_places(const box *mesh))[3];

/* For each node, 1 inside the box and 0 on its walls. */
double *box_inside(const box *mesh);

/* As kerf_operator_spec's. Curving leaves the walls in place, and there are two properties. They
 * and the sides are the same in any part of a mesh. */
void box_position(const void *mesh, kerf_index cell, int node, double point[3]);
void box_properties(const void *mesh, kerf_index cell, int face, double *values);

/* The tolerance is relative to the largest expected entry. */
void assert_close(const char *what, const double *found, const double *expected, int64_t count,
                  double tolerance);

#endif
