/* The cells are torn apart, each with nodes of its own. One application of the kernel then gives
 * the same column of every cell's matrix. */
#include "runtime/operator/batch.h"

#include <stdlib.h>
#include <string.h>

static int compare_indices(const void *a, const void *b) {
  return *(const kerf_index *)a - *(const kerf_index *)b;
}

typedef struct {
  const kerf_numbering *numbering;
  int64_t *starts;
  kerf_index *places; /* of each node, among the numbering's indices */
  kerf_index *seen;   /* [node]: 1 more than the last node that listed it */
} incidence;

static kerf_status find_places(kerf_pool *scratch, incidence *found, kerf_error *error) {
  const kerf_numbering *numbering = found->numbering;
  const int64_t count = (int64_t)numbering->cell_count * numbering->cell_nodes;
  KERF_TAKE(scratch, found->starts, (size_t)numbering->node_count + 2, error);
  KERF_TAKE(scratch, found->places, count, error);
  KERF_TAKE(scratch, found->seen, numbering->node_count, error);
  for (int64_t i = 0; i < count; i++)
    found->starts[numbering->indices[i] + 2]++;
  for (kerf_index node = 0; node < numbering->node_count; node++)
    found->starts[node + 2] += found->starts[node + 1];
  for (int64_t i = 0; i < count; i++)
    found->places[found->starts[numbering->indices[i] + 1]++] = (kerf_index)i;
  return KERF_OK;
}

/* Counts the columns of a node's rows, and lists them unless that is NULL. */
static int64_t list_columns(const incidence *found, kerf_index node, int each,
                            kerf_index *columns) {
  const kerf_numbering *numbering = found->numbering;
  int64_t count = 0;
  for (int64_t i = found->starts[node]; i < found->starts[node + 1]; i++)
    for (int k = 0; k < numbering->cell_nodes; k++) {
      const kerf_index other =
          numbering->indices[found->places[i] - found->places[i] % numbering->cell_nodes + k];
      for (int c = 0; c < each && found->seen[other] != node + 1; c++, count++)
        if (columns)
          columns[count] = other * each + c;
      found->seen[other] = node + 1;
    }
  return count;
}

static kerf_status make_pattern(const kerf_operator *op, kerf_pool *pool, kerf_pool *scratch,
                                kerf_matrix *matrix, kerf_error *error) {
  const int each = op->components;
  incidence found = {.numbering = &op->space.numbering};
  KERF_TRY(find_places(scratch, &found, error));
  KERF_TAKE(pool, matrix->starts, op->size + 1, error);
  int64_t *starts = matrix->starts;
  for (int64_t row = 0, count = 0; row < op->size; row++) {
    count = row % each ? count : list_columns(&found, (kerf_index)(row / each), each, NULL);
    starts[row + 1] = starts[row] + count;
  }
  KERF_TAKE(pool, matrix->columns, starts[op->size], error);
  KERF_TAKE(pool, matrix->values, starts[op->size], error);
  memset(found.seen, 0, found.numbering->node_count * sizeof *found.seen);
  for (int64_t row = 0; row < op->size; row++) {
    const int64_t count = starts[row + 1] - starts[row];
    kerf_index *columns = matrix->columns + starts[row];
    if (row % each)
      memcpy(columns, columns - count, count * sizeof *columns);
    else
      list_columns(&found, (kerf_index)(row / each), each, columns);
  }
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t row = 0; row < op->size; row++)
    qsort(matrix->columns + starts[row], starts[row + 1] - starts[row], sizeof(kerf_index),
          compare_indices);
  return KERF_OK;
}

static void own_node(const void *context, kerf_index cell, int node, double *values) {
  values[0] = (double)cell * ((const kerf_numbering *)context)->cell_nodes + node;
}

/* Each thread takes some of the rows, so the order of the additions is fixed. */
static void add_column(const incidence *nodes, int each, int column, const kerf_array *found,
                       const kerf_matrix *matrix) {
  const kerf_numbering *numbering = nodes->numbering;
#pragma omp parallel for schedule(dynamic, 4096)
  for (int64_t row = 0; row < matrix->row_count; row++)
    for (int64_t i = nodes->starts[row / each]; i < nodes->starts[row / each + 1]; i++) {
      const kerf_index place = nodes->places[i], first = place - place % numbering->cell_nodes;
      const kerf_index wanted = numbering->indices[first + column / each] * each + column % each;
      const kerf_index *entry =
          bsearch(&wanted, matrix->columns + matrix->starts[row],
                  matrix->starts[row + 1] - matrix->starts[row], sizeof wanted, compare_indices);
      matrix->values[entry - matrix->columns] +=
          kerf_array_get(found, (int64_t)place * each + row % each);
    }
}

static kerf_status add_term(const kerf_operator *op, const kerf_batch *batch, kerf_pool *scratch,
                            const kerf_matrix *matrix, kerf_error *error) {
  kerf_context *context = op->context;
  const int width = batch->numbering.cell_nodes * op->components;
  const int64_t count = (int64_t)batch->numbering.cell_count * width;
  kerf_batch torn = *batch;
  kerf_visit visit = {.batch = &torn, .parameters = op->parameters};
  kerf_graph graph = {0};
  kerf_array unit, found;
  incidence nodes = {.numbering = &batch->numbering};
  KERF_TRY(find_places(scratch, &nodes, error));
  KERF_TRY(kerf_batch_derivative(op, batch, &visit.kernel, error));
  KERF_TRY(kerf_batch_upload(context, batch, kerf_kernel_slot(visit.kernel, "indices"), own_node,
                             &batch->numbering, &torn.indices, error));
  KERF_TRY(kerf_array_create(context->device, op->space.transport.scalar, count, &visit.u, error));
  KERF_TRY(
      kerf_array_create(context->device, op->space.transport.scalar, count, &visit.out, error));
  KERF_TRY(kerf_array_mirror(scratch, visit.u, &unit, error));
  KERF_TRY(kerf_array_mirror(scratch, visit.out, &found, error));
  KERF_TRY(kerf_graph_add(context, &graph, "clear", (const kerf_binding[]){{"out", visit.out}, {0}},
                          count, error));
  KERF_TRY(kerf_visit_record(context, &graph, &visit, 0, batch->coloring.count, error));
  for (int column = 0; column < width; column++) {
    for (int64_t i = column; i < count; i += width) {
      kerf_array_set(&unit, i - (column > 0), 0);
      kerf_array_set(&unit, i, 1);
    }
    KERF_TRY(kerf_array_upload(context->device, visit.u, unit, error));
    KERF_TRY(kerf_graph_run(context, &graph, error));
    KERF_TRY(kerf_array_download(context->device, found, visit.out, error));
    add_column(&nodes, op->components, column, &found, matrix);
  }
  return KERF_OK;
}

kerf_status kerf_operator_assemble(const kerf_operator *op, kerf_pool *pool, kerf_matrix *matrix,
                                   kerf_error *error) {
  kerf_pool scratch = {0};
  *matrix = (kerf_matrix){.row_count = op->size};
  if (op->size > INT32_MAX)
    return KERF_REFUSE(error, "a matrix has under 2^31 rows on a rank; use more ranks");
  kerf_status status = make_pattern(op, pool, &scratch, matrix, error);
  if (status == KERF_OK)
    status = add_term(op, &op->cells, &scratch, matrix, error);
  if (status == KERF_OK && op->faces.kernel)
    status = add_term(op, &op->faces, &scratch, matrix, error);
  kerf_pool_release(&scratch);
  return status;
}
