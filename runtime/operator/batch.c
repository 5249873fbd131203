#include "runtime/operator/batch.h"

#include <string.h>

static kerf_scalar real_of(const kerf_kernel *kernel) {
  return kernel->slots[kernel->slot_count - 1].scalar;
}

kerf_status kerf_batch_find(const kerf_context *context, const char *name, const char *suffix,
                            int order, kerf_scalar scalar, const kerf_kernel **kernel,
                            kerf_error *error) {
  const size_t length = strlen(name);
  const kerf_kernel *namesake = NULL;
  *kernel = NULL;
  for (const kerf_kernel *const *each = context->kernels; *each; each++) {
    if (strncmp((*each)->name, name, length) != 0 || strcmp((*each)->name + length, suffix) != 0)
      continue;
    namesake = *each;
    if (namesake->order == order && (!*kernel || real_of(namesake) == scalar))
      *kernel = namesake;
  }
  if (*kernel)
    return KERF_OK;
  if (!namesake)
    return KERF_FAIL(error, "this program was built without the kernel %s%s", name, suffix);
  if (namesake->order == 0)
    return KERF_REFUSE(error, "the kernel %s is no operator on continuous elements", name);
  return KERF_REFUSE(error,
                     "the kernel %s%s has order %d, and the numbering %d; use one order for both",
                     name, suffix, namesake->order, order);
}

kerf_status kerf_batch_derivative(const kerf_operator *op, const kerf_batch *batch,
                                  const kerf_kernel **kernel, kerf_error *error) {
  const bool is_own = batch->kernel->linear && !batch->borrows;
  *kernel = NULL;
  return batch->part.load
             ? KERF_OK
             : kerf_batch_find(op->context, batch->part.name, is_own ? "" : "_jacobian",
                               batch->kernel->order, op->space.transport.scalar, kernel, error);
}

kerf_status kerf_batch_upload(const kerf_context *context, const kerf_batch *batch,
                              const kerf_slot *slot, kerf_batch_values *values, const void *self,
                              kerf_array *array, kerf_error *error) {
  KERF_TRY(kerf_array_for_slot(context->device, slot, batch->numbering.cell_count, array, error));
  return kerf_batch_refill(context, batch, values, self, *array, error);
}

kerf_status kerf_batch_refill(const kerf_context *context, const kerf_batch *batch,
                              kerf_batch_values *values, const void *self, kerf_array array,
                              kerf_error *error) {
  const kerf_layout *layout = array.layout;
  kerf_pool scratch = {0};
  kerf_array mirror;
  KERF_TRY(kerf_array_mirror(&scratch, array, &mirror, error));
#pragma omp parallel for schedule(static)
  for (kerf_index place = 0; place < batch->numbering.cell_count; place++) {
    const int64_t start = kerf_layout_offset(layout, place, 0, 0);
    double own[layout->components + 3];
    for (int node = 0; node < layout->nodes; node++) {
      values(self, batch->coloring.cells[place], node, own);
      for (int c = 0; c < layout->components; c++)
        kerf_array_set(&mirror, start + layout->node_offsets[node] + layout->component_offsets[c],
                       own[c]);
    }
  }
  const kerf_status status = kerf_array_upload(context->device, array, mirror, error);
  kerf_pool_release(&scratch);
  return status;
}

static void number_of(const void *context, kerf_index cell, int node, double *values) {
  const kerf_numbering *numbering = context;
  values[0] = numbering->indices[(int64_t)cell * numbering->cell_nodes + node];
}

static kerf_status upload_nodes(const kerf_context *context, const kerf_batch *batch,
                                const char *name, const kerf_numbering *numbering,
                                kerf_array *array, kerf_error *error) {
  const kerf_slot *slot = kerf_kernel_slot(batch->kernel, name);
  if (slot && slot->layout->nodes != numbering->cell_nodes)
    return KERF_REFUSE(error,
                       "the kernel %s has %d nodes a cell, and the numbering has %d; use one "
                       "element and order for both",
                       batch->kernel->name, slot->layout->nodes, numbering->cell_nodes);
  return slot && slot->layout->components == 1
             ? kerf_batch_upload(context, batch, slot, number_of, numbering, array, error)
             : KERF_OK;
}

kerf_status kerf_batch_index(const kerf_context *context, const kerf_numbering *from,
                             kerf_batch *batch, kerf_error *error) {
  KERF_TRY(upload_nodes(context, batch, "indices", from, &batch->indices, error));
  return upload_nodes(context, batch, "targets", &batch->numbering, &batch->targets, error);
}

kerf_status kerf_batch_create(kerf_context *context, const kerf_kernel *kernel,
                              const kerf_numbering *from, const kerf_numbering *to,
                              kerf_batch *batch, kerf_error *error) {
  *batch = (kerf_batch){.kernel = kernel, .numbering = *to};
  KERF_TRY((kernel->colored ? kerf_color_cells : kerf_order_cells)(
      &context->pool, to, kernel->width, &batch->coloring, error));
  return kerf_batch_index(context, from, batch, error);
}

kerf_status kerf_visit_record(kerf_context *context, kerf_graph *graph, const kerf_visit *visit,
                              int first, int end, kerf_error *error) {
  const kerf_batch *batch = visit->batch;
  const kerf_kernel *kernel = visit->kernel;
  const kerf_binding bindings[] = {{"u", visit->u},
                                   {"out", visit->out},
                                   {"parameters", visit->parameters},
                                   {"indices", batch->indices},
                                   {"targets", batch->targets},
                                   {"coordinates", batch->coordinates},
                                   {"properties", batch->properties},
                                   {"factors", batch->factors},
                                   {"history", batch->history},
                                   {"outputs", batch->outputs},
                                   {"places", batch->places},
                                   {0}};
  if (kerf_kernel_slot(kernel, "factors") && !batch->factors.memory)
    return KERF_FAIL(error, "%s needs its factors; call kerf_operator_linearize first",
                     kernel->name);
  if (visit->out.memory &&
      (visit->out.memory == visit->u.memory || (kernel->colored && !batch->kernel->colored)))
    return KERF_FAIL(error, "%s needs a result apart from its input, and the scatter of %s",
                     kernel->name, batch->kernel->name);
  for (int i = first; i < end; i++) {
    const kerf_launch launch = {.kernel = kernel->name,
                                .bindings = bindings,
                                .begin = batch->coloring.starts[i],
                                .end = batch->coloring.starts[i + 1]};
    KERF_TRY(kerf_graph_launch(context, graph, launch, error));
  }
  return KERF_OK;
}

/* Sides go first, and so before any cell overwrites the nodes inside it. */
static kerf_status record_stage(const kerf_space *space, kerf_graph *graph, const kerf_visit *visit,
                                int stage, kerf_error *error) {
  if (!visit->kernel || visit->batch->part.on_sides != (stage == 0))
    return KERF_OK;
  const kerf_coloring *coloring = &visit->batch->coloring;
  const int early = space->transport.exchange == KERF_OVERLAP ? coloring->early : coloring->count;
  return kerf_visit_record(space->context, graph, visit, stage == 2 ? early : 0,
                           stage == 1 ? early : coloring->count, error);
}

kerf_status kerf_visit_all(const kerf_space *space, kerf_graph *graph, const kerf_visit *visits,
                           int count, kerf_error *error) {
  const kerf_array out = visits->out;
  int64_t zeros = (int64_t)space->numbering.surface_count * space->components;
  for (const kerf_visit *own = visits; own < visits + count; own++)
    if (!own->batch->part.on_sides && !(own->kernel && own->kernel->stores_inside))
      zeros = space->size;
  KERF_TRY(kerf_graph_add(space->context, graph, "clear", (const kerf_binding[]){{"out", out}, {0}},
                          zeros, error));
  for (int stage = 0; stage < 3; stage++) {
    if (stage == 2)
      KERF_TRY(kerf_space_send(space, graph, out, error));
    for (int i = 0; i < count; i++)
      KERF_TRY(record_stage(space, graph, &visits[i], stage, error));
  }
  return kerf_space_collect(space, graph, out, error);
}
