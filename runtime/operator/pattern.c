#include "runtime/operator/pattern.h"

#include "runtime/mesh/indices.h"

kerf_status kerf_incidence_create(const kerf_batch *batches, int count, kerf_index node_count,
                                  kerf_pool *pool, kerf_incidence *made, kerf_error *error) {
  *made = (kerf_incidence){batches, .node_count = node_count};
  KERF_TAKE(pool, made->starts, (size_t)node_count + 2, error);
  for (const kerf_batch *batch = batches; batch < batches + count; batch++) {
    const kerf_numbering *own = &batch->numbering;
    for (int64_t i = 0; batch->kernel && i < (int64_t)own->cell_count * own->cell_nodes; i++)
      made->starts[own->indices[i] + 2]++;
  }
  for (kerf_index node = 0; node < node_count; node++)
    made->starts[node + 2] += made->starts[node + 1];
  KERF_TAKE(pool, made->uses, made->starts[node_count + 1], error);
  for (kerf_use use = {0}; use.batch < count; use.batch++) {
    const kerf_numbering *own = &batches[use.batch].numbering;
    for (use.item = 0; batches[use.batch].kernel && use.item < own->cell_count; use.item++)
      for (use.node = 0; use.node < own->cell_nodes; use.node++)
        made->uses[made->starts[kerf_use_nodes(made, use)[use.node] + 1]++] = use;
  }
  return KERF_OK;
}

/* Lists the nodes that one is coupled to, by rising number. Returns their count. */
static int64_t list_neighbours(const kerf_incidence *incidence, const bool *fixed, kerf_index node,
                               kerf_index *found) {
  int64_t count = 0, kept = 0;
  for (int64_t i = incidence->starts[node]; i < incidence->starts[node + 1]; i++) {
    const kerf_use use = incidence->uses[i];
    const kerf_index *others = kerf_use_nodes(incidence, use);
    for (int k = 0; k < incidence->batches[use.batch].numbering.cell_nodes; k++)
      if (!fixed || !fixed[others[k]])
        found[count++] = others[k];
  }
  kerf_indices_sort(found, count);
  for (int64_t i = 0; i < count; i++)
    if (kept == 0 || found[i] != found[kept - 1])
      found[kept++] = found[i];
  return kept;
}

/* Gives rooms[node], the start of each node's list among those of all, as if none repeated. */
static void make_room(const kerf_incidence *incidence, int64_t *rooms) {
  for (kerf_index node = 0; node < incidence->node_count; node++) {
    rooms[node + 1] = rooms[node];
    for (int64_t i = incidence->starts[node]; i < incidence->starts[node + 1]; i++)
      rooms[node + 1] += incidence->batches[incidence->uses[i].batch].numbering.cell_nodes;
  }
}

static kerf_status create(const kerf_incidence *incidence, int each, const bool *fixed,
                          kerf_pool *pool, kerf_pool *scratch, kerf_matrix *matrix,
                          kerf_error *error) {
  int64_t *rooms = NULL, *starts = NULL;
  kerf_index *lists = NULL;
  KERF_TAKE(scratch, rooms, (size_t)incidence->node_count + 1, error);
  make_room(incidence, rooms);
  KERF_TAKE(scratch, lists, rooms[incidence->node_count], error);
  KERF_TAKE(pool, starts, matrix->row_count + 1, error);
#pragma omp parallel for schedule(dynamic, 1024)
  for (kerf_index node = 0; node < incidence->node_count; node++) {
    const int64_t count = fixed && fixed[node]
                              ? 1
                              : each * list_neighbours(incidence, fixed, node, lists + rooms[node]);
    for (int c = 1; c <= each; c++)
      starts[(int64_t)node * each + c] = count;
  }
  for (int64_t row = 0; row < matrix->row_count; row++)
    starts[row + 1] += starts[row];
  matrix->starts = starts;
  KERF_TAKE(pool, matrix->columns, starts[matrix->row_count], error);
#pragma omp parallel for schedule(static)
  for (int64_t row = 0; row < matrix->row_count; row++) {
    const kerf_index *list = lists + rooms[row / each];
    for (int64_t k = 0; k < starts[row + 1] - starts[row]; k++)
      matrix->columns[starts[row] + k] =
          (kerf_index)(fixed && fixed[row / each] ? row
                                                  : (int64_t)list[k / each] * each + k % each);
  }
  return KERF_OK;
}

kerf_status kerf_pattern_create(const kerf_incidence *incidence, int each, const bool *fixed,
                                kerf_pool *pool, kerf_matrix *matrix, kerf_error *error) {
  kerf_pool scratch = {0};
  *matrix = (kerf_matrix){.row_count = (int64_t)incidence->node_count * each};
  if (matrix->row_count > INT32_MAX)
    return KERF_REFUSE(error, "a matrix has under 2^31 rows on a rank; use more ranks");
  const kerf_status status = create(incidence, each, fixed, pool, &scratch, matrix, error);
  kerf_pool_release(&scratch);
  return status;
}

int64_t kerf_pattern_find(const kerf_matrix *matrix, int64_t row, kerf_index column) {
  const kerf_index *columns = matrix->columns + matrix->starts[row];
  int64_t low = 0;
  for (int64_t count = matrix->starts[row + 1] - matrix->starts[row]; count > 1; count -= count / 2)
    low += columns[low + count / 2] <= column ? count / 2 : 0;
  return low;
}
