/* The cells are torn apart, each with nodes of its own. One application of the kernel then gives
 * the same column of every cell's matrix. */
#include "runtime/operator/batch.h"
#include "runtime/operator/pattern.h"

#include <string.h>

static void own_node(const void *context, kerf_index cell, int node, double *values) {
  values[0] = (double)cell * ((const kerf_numbering *)context)->cell_nodes + node;
}

/* Each thread takes some of the nodes, so the order of the additions is fixed. A node's rows have
 * the same columns. */
static void add_column(const kerf_incidence *nodes, int each, int column, const kerf_array *found,
                       const kerf_matrix *matrix) {
  const int64_t cell_nodes = nodes->batches->numbering.cell_nodes;
#pragma omp parallel for schedule(dynamic, 4096)
  for (int64_t used = 0; used < nodes->node_count; used++)
    for (int64_t i = nodes->starts[used]; i < nodes->starts[used + 1]; i++) {
      const kerf_use use = nodes->uses[i];
      const int64_t node = kerf_use_nodes(nodes, use)[use.node];
      const kerf_index wanted = kerf_use_nodes(nodes, use)[column / each] * each + column % each;
      const int64_t place = kerf_pattern_find(matrix, node * each, wanted);
      for (int c = 0; c < each; c++)
        matrix->values[matrix->starts[node * each + c] + place] +=
            kerf_array_get(found, (use.item * cell_nodes + use.node) * each + c);
    }
}

/* Leaves out the nodes that the batch lacks, so that a small part costs little in a large mesh. */
static kerf_status list_used_nodes(const kerf_batch *batch, kerf_pool *pool, kerf_pool *scratch,
                                   kerf_incidence *used, kerf_error *error) {
  kerf_incidence all;
  KERF_TRY(kerf_incidence_create(batch, 1, batch->numbering.node_count, scratch, &all, error));
  *used = (kerf_incidence){.batches = batch};
  for (kerf_index node = 0; node < all.node_count; node++)
    if (all.starts[node + 1] > all.starts[used->node_count])
      all.starts[++used->node_count] = all.starts[node + 1];
  const size_t count = all.starts[used->node_count];
  KERF_TAKE(pool, used->starts, (size_t)used->node_count + 1, error);
  KERF_TAKE(pool, used->uses, count, error);
  memcpy(used->starts, all.starts, ((size_t)used->node_count + 1) * sizeof *all.starts);
  memcpy(used->uses, all.uses, count * sizeof *all.uses);
  return KERF_OK;
}

typedef struct {
  kerf_incidence nodes; /* from list_used_nodes */
  kerf_graph graph;
  kerf_array u, out, unit, found; /* on the device, and their mirrors */
  int width;                      /* the unknowns of a cell; 0 for a batch that adds nothing */
} term;

struct kerf_assembler {
  const kerf_operator *op;
  const kerf_matrix *matrix;
  term *terms; /* [batch] */
};

static kerf_status create_term(const kerf_operator *op, const kerf_batch *batch, kerf_pool *pool,
                               term *own, kerf_error *error) {
  kerf_context *context = op->context;
  kerf_batch torn = *batch;
  kerf_visit visit = {.batch = &torn, .parameters = batch->parameters};
  KERF_TRY(kerf_batch_derivative(op, batch, &visit.kernel, error));
  if (!visit.kernel || batch->numbering.cell_count == 0)
    return KERF_OK;
  own->width = batch->numbering.cell_nodes * op->components;
  const int64_t count = (int64_t)batch->numbering.cell_count * own->width;
  kerf_pool scratch = {0};
  const kerf_status status = list_used_nodes(batch, pool, &scratch, &own->nodes, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  KERF_TRY(kerf_batch_upload(context, batch, kerf_kernel_slot(visit.kernel, "indices"), own_node,
                             &batch->numbering, &torn.indices, error));
  KERF_TRY(kerf_array_create(context->device, op->space.transport.scalar, count, &own->u, error));
  KERF_TRY(kerf_array_create(context->device, op->space.transport.scalar, count, &own->out, error));
  KERF_TRY(kerf_array_mirror(pool, own->u, &own->unit, error));
  KERF_TRY(kerf_array_mirror(pool, own->out, &own->found, error));
  visit.u = own->u;
  visit.out = own->out;
  KERF_TRY(kerf_graph_add(context, &own->graph, "clear",
                          (const kerf_binding[]){{"out", own->out}, {0}}, count, error));
  return kerf_visit_record(context, &own->graph, &visit, 0, batch->coloring.count, error);
}

static void set_column(const term *own, int column, double value) {
  for (int64_t i = column; i < own->unit.count; i += own->width)
    kerf_array_set(&own->unit, i, value);
}

static kerf_status add_term(const kerf_assembler *self, const term *own, kerf_error *error) {
  const kerf_context *context = self->op->context;
  for (int column = 0; column < own->width; column++) {
    set_column(own, column, 1);
    const kerf_status status = kerf_array_upload(context->device, own->u, own->unit, error);
    set_column(own, column, 0);
    KERF_TRY(status);
    KERF_TRY(kerf_graph_run(context, &own->graph, error));
    KERF_TRY(kerf_array_download(context->device, own->found, own->out, error));
    add_column(&own->nodes, self->op->components, column, &own->found, self->matrix);
  }
  return KERF_OK;
}

/* The matrix lies in `pool`, and all else in `own`. */
static kerf_status create(const kerf_operator *op, kerf_pool *pool, kerf_pool *own,
                          kerf_matrix *matrix, kerf_assembler **made, kerf_error *error) {
  const kerf_batch cells = {op->kernel, .numbering = op->space.numbering};
  kerf_incidence nodes;
  if (op->space.field_count > 0)
    return KERF_REFUSE(error, "%s has several fields; assemble each by itself", op->kernel->name);
  KERF_TRY(kerf_incidence_create(&cells, 1, cells.numbering.node_count, own, &nodes, error));
  KERF_TRY(kerf_pattern_create(&nodes, op->components, NULL, pool, matrix, error));
  KERF_TAKE(pool, matrix->values, matrix->starts[matrix->row_count], error);
  KERF_TAKE(own, *made, 1, error);
  **made = (kerf_assembler){op, .matrix = matrix};
  KERF_TAKE(own, (*made)->terms, op->batch_count, error);
  for (int i = 0; i < op->batch_count; i++)
    KERF_TRY(create_term(op, &op->batches[i], own, &(*made)->terms[i], error));
  return KERF_OK;
}

kerf_status kerf_assembler_create(const kerf_operator *op, kerf_pool *pool, kerf_matrix *matrix,
                                  kerf_assembler **made, kerf_error *error) {
  return create(op, pool, pool, matrix, made, error);
}

kerf_status kerf_assembler_fill(const kerf_assembler *self, kerf_error *error) {
  const kerf_matrix *matrix = self->matrix;
  memset(matrix->values, 0, matrix->starts[matrix->row_count] * sizeof *matrix->values);
  for (int i = 0; i < self->op->batch_count; i++)
    KERF_TRY(add_term(self, &self->terms[i], error));
  return KERF_OK;
}

kerf_status kerf_operator_assemble(const kerf_operator *op, kerf_pool *pool, kerf_matrix *matrix,
                                   kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_assembler *self = NULL;
  kerf_status status = create(op, pool, &scratch, matrix, &self, error);
  if (status == KERF_OK)
    status = kerf_assembler_fill(self, error);
  kerf_pool_release(&scratch);
  return status;
}
