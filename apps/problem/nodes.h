/* What the problems on continuous elements share. */
#ifndef PROBLEM_NODES_H
#define PROBLEM_NODES_H

#include "apps/case/groups.h"
#include "generator/element/basis.h"
#include "generator/generate.h"

#include <kerf/numbering.h>

/* Collective. Whether any values[node] is not zero. If so, *place is that of a largest one. */
bool problem_find_node(const kerf_mesh *mesh, const kerf_basis *basis,
                       const kerf_numbering *numbering, const double *values, case_phrase *place);

/* The order of multigrid's level below one of a higher order than 1. */
static inline int problem_coarser_order(int order) {
  return order / 2;
}

/* Chebyshev's degree on a level. */
int problem_smoothing(kerf_shape shape, int order);

/* Kernels for one shape. Fill the first three. */
typedef struct {
  kerf_pool *pool;
  kerf_shape shape;
  const char *scatter; /* "auto", or a value of that knob */
  kerf_request *items;
  int count, room;
} problem_listing;

/* Adds a request, unless its kernel is there at that order and precision. Empty knobs are left out.
 */
kerf_status problem_request(problem_listing *list, kerf_request request, const char *knob,
                            const char *other, kerf_error *error);

/* The same for kernels over plain arrays, whose names end in NULL. */
kerf_status problem_request_vectors(problem_listing *list, const char *precision,
                                    const char *const *names, kerf_error *error);

extern const char *const problem_space_kernels[],
    *const problem_cg_kernels[], *const problem_gmres_kernels[], *const problem_jacobi_kernels[],
                                                                     *const problem_cycle_kernels[];

#endif
