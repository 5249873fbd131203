/* What the problems on continuous elements share. */
#ifndef PROBLEM_NODES_H
#define PROBLEM_NODES_H

#include "apps/case/groups.h"
#include "generator/element/basis.h"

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

/* Members 0 to count - 1, sorted by the item that owns them. */
typedef struct {
  kerf_index *starts;  /* [item], and then the end */
  kerf_index *members; /* rising within an item */
  double *totals;      /* [item]: how many all ranks have */
} problem_shares;

/* Collective. owners[member] is under `items`, or negative for none. The result lies in pool. */
kerf_status problem_share_out(kerf_pool *pool, const int32_t *owners, kerf_index count, int items,
                              problem_shares *shares, kerf_error *error);

static inline kerf_index problem_share_size(const problem_shares *shares, int item) {
  return shares->starts[item + 1] - shares->starts[item];
}

#endif
