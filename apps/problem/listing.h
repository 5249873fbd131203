/* The list of kernels that a problem on continuous elements asks for. */
#ifndef PROBLEM_LISTING_H
#define PROBLEM_LISTING_H

#include "generator/generate.h"

#include <kerf/shape.h>

/* Kernels for one shape. Fill the first three. */
typedef struct {
  kerf_pool *pool;
  kerf_shape shape;
  const char *scatter; /* "auto", or a value of that knob */
  kerf_request *items;
  int count, room;
} problem_listing;

/* Adds a request, unless its kernel is there at that order and precision. A knob may be "". */
kerf_status problem_request(problem_listing *list, kerf_request request, const char *knob,
                            const char *other, kerf_error *error);

/* The same for kernels over plain arrays, whose names end in NULL. */
kerf_status problem_request_vectors(problem_listing *list, const char *precision,
                                    const char *const *names, kerf_error *error);

/* The names that each part of a solver needs. */
extern const char *const problem_space_kernels[];
extern const char *const problem_cg_kernels[];
extern const char *const problem_gmres_kernels[];
extern const char *const problem_jacobi_kernels[];
extern const char *const problem_cycle_kernels[];

#endif
