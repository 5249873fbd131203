/* The unit square or cube as a hierarchy, with its walls fixed and its nodes numbered by rows. All
 * of this lasts until the test ends. */
#ifndef TESTS_PREHANDLE_GRID_H
#define TESTS_PREHANDLE_GRID_H

#include "tests/runtime/operator/library.h"

#include <kerf/prehandled.h>

kerf_hierarchy grid_create(int dimension, int coarse, int fine);

/* For a fixture that runs once, and then for each test: a context with the kernels of prehandling.
 */
void grid_build_kernels(void);
kerf_context *grid_context(void);

/* dense.c */
void add_dense_tests(TCase *tests);

#endif
