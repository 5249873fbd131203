/* Which entries the cells or faces of some batches give a matrix. */
#ifndef RUNTIME_OPERATOR_PATTERN_H
#define RUNTIME_OPERATOR_PATTERN_H

#include <kerf/operator.h>

/* A node of a batch's cell or face. */
typedef struct {
  int32_t batch, node;
  kerf_index item;
} kerf_use;

typedef struct {
  const kerf_batch *batches;
  kerf_index node_count;
  int64_t *starts; /* [node + 1] */
  kerf_use *uses;  /* of each node, by batch and item */
} kerf_incidence;

/* It borrows the batches, and passes over those with no kernel. */
kerf_status kerf_incidence_create(const kerf_batch *batches, int count, kerf_index node_count,
                                  kerf_pool *pool, kerf_incidence *made, kerf_error *error);

static inline const kerf_index *kerf_use_nodes(const kerf_incidence *incidence, kerf_use use) {
  const kerf_numbering *numbering = &incidence->batches[use.batch].numbering;
  return numbering->indices + (int64_t)use.item * numbering->cell_nodes;
}

/* Fills all but the values, for `each` unknowns a node. A node that is fixed[node], unless that is
 * NULL, has its diagonal entries alone. */
kerf_status kerf_pattern_create(const kerf_incidence *incidence, int each, const bool *fixed,
                                kerf_pool *pool, kerf_matrix *matrix, kerf_error *error);

/* The place of a column among those of a row, which has it. */
int64_t kerf_pattern_find(const kerf_matrix *matrix, int64_t row, kerf_index column);

#endif
