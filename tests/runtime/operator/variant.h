/* A physics file of this folder with some keys changed, and its operator at given points. */
#ifndef TESTS_VARIANT_H
#define TESTS_VARIANT_H

#include "tests/runtime/operator/library.h"
#include "tests/runtime/operator/reference.h"

#include <kerf/packets.h>

typedef struct {
  const char *file; /* without .lua */
  const char *keys; /* they follow the file's own, and so replace them; nil removes one */
  int order;
  const char *knobs; /* a list of words */
} variant;

/* For the whole family, whose kernels are named after `name`. */
kerf_request variant_request(variant physics, const char *name, kerf_shape shape);

/* Adds the kernels over plain arrays that `vectors` lists, and returns as library_compile. */
const char *variant_build(const kerf_request *requests, int count, const char *vectors);

/* The same, loaded. */
kerf_context *variant_open(const kerf_request *requests, int count, const char *vectors);

/* So many Gauss points along each edge of every cell. The points of a cell are not neighbours. */
reference_cloud variant_gauss_points(const box *mesh, int count);

/* The spec's operator, with its volume term at those points. */
kerf_operator variant_operator(kerf_context *context, kerf_operator_spec spec,
                               const reference_cloud *cloud);

/* Linearizes at u, and gives all that reference_apply does but the matrix. */
reference_results variant_results(kerf_operator *op, const double *u, const double *v);

void variant_assert_close(reference_results found, reference_results expected, int64_t count,
                          double tolerance);

/* Leaves out the HIP emulator, unless the run is long. */
bool variant_device_is_due(void);

#endif
