/* The cells are torn apart, each with nodes of its own. One application of the kernel then gives
 * the same column of every cell's matrix. */
#include "runtime/operator/batch.h"
#include "runtime/operator/pattern.h"

static void own_node(const void *context, kerf_index cell, int node, double *values) {
  values[0] = (double)cell * ((const kerf_numbering *)context)->cell_nodes + node;
}

/* Each thread takes some of the rows, so the order of the additions is fixed. */
static void add_column(const kerf_incidence *nodes, int each, int column, const kerf_array *found,
                       const kerf_matrix *matrix) {
  const int64_t cell_nodes = nodes->batches->numbering.cell_nodes;
#pragma omp parallel for schedule(dynamic, 4096)
  for (int64_t row = 0; row < matrix->row_count; row++)
    for (int64_t i = nodes->starts[row / each]; i < nodes->starts[row / each + 1]; i++) {
      const kerf_use use = nodes->uses[i];
      const kerf_index wanted = kerf_use_nodes(nodes, use)[column / each] * each + column % each;
      matrix->values[matrix->starts[row] + kerf_pattern_find(matrix, row, wanted)] +=
          kerf_array_get(found, (use.item * cell_nodes + use.node) * each + row % each);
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
  kerf_incidence nodes;
  KERF_TRY(kerf_incidence_create(batch, 1, batch->numbering.node_count, scratch, &nodes, error));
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

static kerf_status make_pattern(const kerf_operator *op, kerf_pool *pool, kerf_pool *scratch,
                                kerf_matrix *matrix, kerf_error *error) {
  kerf_incidence nodes;
  KERF_TRY(
      kerf_incidence_create(&op->cells, 1, op->space.numbering.node_count, scratch, &nodes, error));
  KERF_TRY(kerf_pattern_create(&nodes, op->components, NULL, pool, matrix, error));
  KERF_TAKE(pool, matrix->values, matrix->starts[matrix->row_count], error);
  return KERF_OK;
}

kerf_status kerf_operator_assemble(const kerf_operator *op, kerf_pool *pool, kerf_matrix *matrix,
                                   kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_status status = make_pattern(op, pool, &scratch, matrix, error);
  if (status == KERF_OK)
    status = add_term(op, &op->cells, &scratch, matrix, error);
  if (status == KERF_OK && op->faces.kernel)
    status = add_term(op, &op->faces, &scratch, matrix, error);
  kerf_pool_release(&scratch);
  return status;
}
