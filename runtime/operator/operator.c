/* The tasks of an operator. */
#include "runtime/operator/batch.h"

#include <string.h>

static kerf_status find_companion(const kerf_operator *op, const kerf_batch *batch,
                                  const char *suffix, const kerf_kernel **kernel,
                                  kerf_error *error) {
  return kerf_batch_find(op->context, batch->part.name, suffix, batch->kernel->order,
                         op->space.transport.scalar, kernel, error);
}

kerf_status kerf_operator_vector(const kerf_operator *op, kerf_array *vector, kerf_error *error) {
  return kerf_space_vector(&op->space, NULL, vector, error);
}

static kerf_status check_vector(const kerf_operator *op, const kerf_kernel *kernel,
                                const char *slot, kerf_array vector, kerf_error *error) {
  if (!kerf_kernel_slot(kernel, slot) || vector.count == op->size)
    return KERF_OK;
  return KERF_FAIL(error, "%s: %s has %lld entries, and needs %lld", kernel->name, slot,
                   (long long)vector.count, (long long)op->size);
}

/* Finds the kernel of a visit, if it has one. No suffix means that of the derivative. */
static kerf_status prepare(const kerf_operator *op, const char *suffix, kerf_visit *visit,
                           kerf_error *error) {
  const kerf_batch *batch = visit->batch;
  const bool is_of_derivative = !suffix || (*suffix && strcmp(suffix, "_advance") != 0);
  visit->parameters = batch->parameters;
  if (is_of_derivative && batch->part.load)
    return KERF_OK;
  KERF_TRY(suffix ? find_companion(op, batch, suffix, &visit->kernel, error)
                  : kerf_batch_derivative(op, batch, &visit->kernel, error));
  KERF_TRY(check_vector(op, visit->kernel, "u", visit->u, error));
  return check_vector(op, visit->kernel, "out", visit->out, error);
}

static kerf_status record(const kerf_operator *op, kerf_graph *graph, const char *suffix,
                          kerf_array u, kerf_array out, kerf_error *error) {
  kerf_visit visits[op->batch_count];
  for (int i = 0; i < op->batch_count; i++) {
    visits[i] = (kerf_visit){&op->batches[i], .u = u, .out = out};
    KERF_TRY(prepare(op, suffix, &visits[i], error));
  }
  return kerf_visit_all(&op->space, graph, visits, op->batch_count, error);
}

/* Records a kernel that fills an array of the batch, which is made when it is first needed. */
static kerf_status record_store(const kerf_operator *op, kerf_graph *graph, kerf_batch *batch,
                                bool factors, kerf_array u, kerf_error *error) {
  kerf_array *array = factors ? &batch->factors : &batch->outputs;
  kerf_visit visit = {.batch = batch, .u = u};
  KERF_TRY(prepare(op, factors ? "_factors" : "_advance", &visit, error));
  if (!visit.kernel)
    return KERF_OK;
  if (!array->memory)
    KERF_TRY(kerf_array_for_slot(op->context->device,
                                 kerf_kernel_slot(visit.kernel, factors ? "factors" : "outputs"),
                                 batch->numbering.cell_count, array, error));
  return kerf_visit_record(op->context, graph, &visit, 0, batch->coloring.count, error);
}

kerf_status kerf_operator_linearize(kerf_operator *op, kerf_graph *graph, kerf_array u,
                                    kerf_error *error) {
  for (int i = 0; i < op->batch_count; i++)
    if (!op->batches[i].borrows)
      KERF_TRY(record_store(op, graph, &op->batches[i], true, u, error));
  return KERF_OK;
}

kerf_status kerf_operator_advance(kerf_operator *op, kerf_graph *graph, kerf_array u,
                                  kerf_error *error) {
  for (int i = 0; i < op->batch_count; i++)
    KERF_TRY(record_store(op, graph, &op->batches[i], false, u, error));
  return KERF_OK;
}

kerf_status kerf_operator_jacobian(const kerf_operator *op, kerf_graph *graph, kerf_array u,
                                   kerf_array out, kerf_error *error) {
  return record(op, graph, "_jacobian", u, out, error);
}

kerf_status kerf_operator_diagonal(const kerf_operator *op, kerf_graph *graph, kerf_array out,
                                   kerf_error *error) {
  return record(op, graph, "_diagonal", (kerf_array){0}, out, error);
}

kerf_status kerf_operator_apply(const kerf_operator *op, kerf_graph *graph, kerf_array u,
                                kerf_array out, kerf_error *error) {
  return record(op, graph, "", u, out, error);
}

static kerf_status record_derivative(const void *op, kerf_graph *graph, kerf_array u,
                                     kerf_array out, kerf_error *error) {
  return record(op, graph, NULL, u, out, error);
}

kerf_linear kerf_operator_linear(const kerf_operator *op) {
  return (kerf_linear){record_derivative, op, .ownership = op->space.ownership};
}
