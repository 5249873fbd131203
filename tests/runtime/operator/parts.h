/* A test program that starts itself on several ranks, and a box that is split among them. */
#ifndef TESTS_PARTS_H
#define TESTS_PARTS_H

#include "tests/runtime/operator/box.h"

/* Runs this program on 1, 2, 3 and 5 ranks, where its one test must pass. */
void parts_launch(const char *argument);

/* That argument in such a run, and otherwise NULL. */
const char *parts_argument(void);

/* These open and close the test in each rank. Until the first, a box is numbered for one rank. */
void parts_start(void);
void parts_stop(void);

typedef struct {
  const box *whole, *own;
  kerf_index *nodes; /* [own node]: the same in the whole */
} part;

/* Runs of cells with a few stray cells, so that some parts meet only at an edge or a vertex. Of five ranks,
 * the first has no cells. */
part parts_split(const box *whole);

/* This rank's entries of a vector over the whole. */
double *parts_restrict(const part *mesh, const double *whole, int components);

/* Collective: every rank that has an entry must have the same bits. */
void parts_assert_agree(const char *what, const part *mesh, const double *values, int components);

#endif
