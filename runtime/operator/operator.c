#include "runtime/operator/batch.h"

static kerf_status find_companion(const kerf_operator *op, const kerf_batch *batch,
                                  const char *suffix, const kerf_kernel **kernel,
                                  kerf_error *error) {
  return kerf_batch_find(op->context, batch->kernel->name, suffix, batch->kernel->order,
                         op->space.transport.scalar, kernel, error);
}

static kerf_members cells_of(const kerf_operator_spec *spec) {
  return (kerf_members){spec, NULL, spec->numbering->cell_count, false};
}

static kerf_members faces_of(const kerf_operator_spec *spec) {
  return (kerf_members){spec, spec->sides, spec->side_count, true};
}

static kerf_status create_faces(kerf_operator *op, const kerf_operator_spec *spec,
                                kerf_error *error) {
  const kerf_members members = faces_of(spec);
  const kerf_kernel *kernel = NULL;
  kerf_numbering faces;
  KERF_TRY(find_companion(op, &op->cells, "_boundary", &kernel, error));
  KERF_TRY(kerf_members_number(&op->context->pool, &members, &faces, error));
  return kerf_members_batch(op->context, &members, kernel, &faces, &op->faces, error);
}

kerf_status kerf_operator_create(kerf_context *context, const kerf_operator_spec *spec,
                                 kerf_operator *made, kerf_error *error) {
  const kerf_kernel *kernel = NULL;
  KERF_TRY(kerf_batch_find(context, spec->name, "", spec->numbering->order,
                           spec->single ? KERF_F32 : KERF_F64, &kernel, error));
  const kerf_slot *u = kerf_kernel_slot(kernel, "u");
  if (!u || !kerf_kernel_slot(kernel, "out") || kerf_kernel_slot(kernel, "targets"))
    return KERF_REFUSE(error, "the kernel %s is no operator on continuous elements", spec->name);
  if (kernel->parameter_count != spec->parameter_count)
    return KERF_REFUSE(error, "the kernel %s takes %d parameters, and %d are given", spec->name,
                       kernel->parameter_count, spec->parameter_count);
  *made = (kerf_operator){context, kernel, kernel->components,
                          .size = (int64_t)spec->numbering->node_count * kernel->components};
  KERF_TRY(kerf_space_create(context, spec->numbering, kernel->components,
                             (kerf_transport){u->scalar, spec->exchange, spec->staging},
                             &made->space, error));
  const kerf_members cells = cells_of(spec);
  KERF_TRY(kerf_members_batch(context, &cells, kernel, spec->numbering, &made->cells, error));
  if (spec->side_count > 0)
    KERF_TRY(create_faces(made, spec, error));
  return kerf_array_of(context->device, u->scalar, spec->parameters, spec->parameter_count,
                       &made->parameters, error);
}

kerf_status kerf_operator_reload(const kerf_operator *op, const kerf_operator_spec *spec,
                                 kerf_error *error) {
  const kerf_members cells = cells_of(spec), faces = faces_of(spec);
  if (spec->parameter_count != op->kernel->parameter_count ||
      cells.count != op->cells.numbering.cell_count ||
      faces.count != op->faces.numbering.cell_count)
    return KERF_REFUSE(error,
                       "the operator %s was made with other counts of parameters, cells or sides",
                       op->kernel->name);
  KERF_TRY(kerf_members_reload(op->context, &cells, &op->cells, error));
  KERF_TRY(kerf_members_reload(op->context, &faces, &op->faces, error));
  return kerf_array_write(op->context->device, op->parameters, spec->parameters, error);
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

/* Finds the kernel of a visit, if its batch has one. No suffix means that of the derivative. */
static kerf_status prepare(const kerf_operator *op, const char *suffix, kerf_visit *visit,
                           kerf_error *error) {
  if (!visit->batch->kernel)
    return KERF_OK;
  KERF_TRY(suffix ? find_companion(op, visit->batch, suffix, &visit->kernel, error)
                  : kerf_batch_derivative(op, visit->batch, &visit->kernel, error));
  KERF_TRY(check_vector(op, visit->kernel, "u", visit->u, error));
  return check_vector(op, visit->kernel, "out", visit->out, error);
}

static kerf_status record(const kerf_operator *op, kerf_graph *graph, const char *suffix,
                          kerf_array u, kerf_array out, kerf_error *error) {
  kerf_visit cells = {&op->cells, NULL, u, out, op->parameters}, faces = cells;
  faces.batch = &op->faces;
  KERF_TRY(prepare(op, suffix, &cells, error));
  KERF_TRY(prepare(op, suffix, &faces, error));
  return kerf_visit_all(&op->space, graph, &cells, &faces, error);
}

kerf_status kerf_operator_linearize(kerf_operator *op, kerf_graph *graph, kerf_array u,
                                    kerf_error *error) {
  kerf_batch *const batches[] = {&op->cells, &op->faces};
  for (int i = 0; i < KERF_COUNT(batches) && batches[i]->kernel; i++) {
    kerf_batch *batch = batches[i];
    kerf_visit visit = {.batch = batch, .u = u, .parameters = op->parameters};
    KERF_TRY(prepare(op, "_factors", &visit, error));
    if (!batch->factors.memory)
      KERF_TRY(kerf_array_for_slot(op->context->device, kerf_kernel_slot(visit.kernel, "factors"),
                                   batch->numbering.cell_count, &batch->factors, error));
    KERF_TRY(kerf_visit_record(op->context, graph, &visit, 0, batch->coloring.count, error));
  }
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
