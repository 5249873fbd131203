#include <kerf/operator.h>

#include <stdio.h>

static kerf_status find_companion(const kerf_operator *op, const char *suffix,
                                  const kerf_kernel **kernel, kerf_error *error) {
  char name[128];
  snprintf(name, sizeof name, "%s%s", op->name, suffix);
  return kerf_context_kernel(op->context, name, kernel, error);
}

static kerf_index cell_at(const kerf_operator *op, kerf_index place) {
  return op->coloring.cells ? op->coloring.cells[place] : place;
}

static void fill_cell(const kerf_operator *op, const kerf_operator_spec *spec,
                      const kerf_array *mirror, kerf_index place) {
  const kerf_layout *layout = mirror->layout;
  const kerf_index cell = cell_at(op, place);
  const int64_t start = kerf_layout_offset(layout, place, 0, 0);
  for (int node = 0; node < layout->nodes; node++) {
    double values[3];
    if (mirror->scalar == KERF_I32)
      values[0] = spec->numbering->indices[(int64_t)cell * layout->nodes + node];
    else
      spec->position(spec->context, cell, node, values);
    for (int c = 0; c < (mirror->scalar == KERF_I32 ? 1 : 3); c++)
      kerf_array_set(mirror, start + layout->node_offsets[node] + layout->component_offsets[c],
                     values[c]);
  }
}

/* The indices, or the coordinates. */
static kerf_status upload_cells(const kerf_operator *op, const kerf_operator_spec *spec,
                                const kerf_slot *slot, kerf_array *array, kerf_error *error) {
  const kerf_index cells = spec->numbering->cell_count;
  kerf_pool scratch = {0};
  kerf_array mirror;
  KERF_TRY(kerf_array_for_slot(op->context->device, slot, cells, array, error));
  KERF_TRY(kerf_array_mirror(&scratch, *array, &mirror, error));
#pragma omp parallel for schedule(static)
  for (kerf_index place = 0; place < cells; place++)
    fill_cell(op, spec, &mirror, place);
  const kerf_status status = kerf_array_upload(op->context->device, *array, mirror, error);
  kerf_pool_release(&scratch);
  return status;
}

static kerf_status check_spec(const kerf_kernel *kernel, const kerf_operator_spec *spec,
                              kerf_error *error) {
  const kerf_slot *indices = kerf_kernel_slot(kernel, "indices");
  if (!indices || !kerf_kernel_slot(kernel, "u") || !kerf_kernel_slot(kernel, "out"))
    return KERF_REFUSE(error, "the kernel %s is no operator on continuous elements", spec->name);
  if (indices->layout->nodes != spec->numbering->cell_nodes)
    return KERF_REFUSE(
        error,
        "the kernel %s has %d nodes a cell, and the numbering has %d; use one order for both",
        spec->name, indices->layout->nodes, spec->numbering->cell_nodes);
  if (kernel->parameter_count != spec->parameter_count)
    return KERF_REFUSE(error, "the kernel %s takes %d parameters, and %d are given", spec->name,
                       kernel->parameter_count, spec->parameter_count);
  return KERF_OK;
}

kerf_status kerf_operator_create(kerf_context *context, const kerf_operator_spec *spec,
                                 kerf_operator *made, kerf_error *error) {
  const kerf_numbering *numbering = spec->numbering;
  const kerf_kernel *kernel = NULL, *mapping = NULL;
  KERF_TRY(kerf_context_kernel(context, spec->name, &kernel, error));
  KERF_TRY(check_spec(kernel, spec, error));
  *made = (kerf_operator){.context = context,
                          .name = kernel->name,
                          .kernel = mapping = kernel,
                          .components = kernel->components,
                          .size = (int64_t)numbering->node_count * kernel->components,
                          .surface_size = (int64_t)numbering->surface_count * kernel->components,
                          .coloring = {.count = 1, .starts = {0, numbering->cell_count}}};
  if (kernel->colored)
    KERF_TRY(kerf_color_cells(&context->pool, numbering, kernel->width, &made->coloring, error));
  if (!kerf_kernel_slot(kernel, "coordinates"))
    KERF_TRY(find_companion(made, "_factors", &mapping, error));
  const kerf_slot *coordinates = kerf_kernel_slot(mapping, "coordinates");
  KERF_TRY(upload_cells(made, spec, kerf_kernel_slot(kernel, "indices"), &made->indices, error));
  KERF_TRY(upload_cells(made, spec, coordinates, &made->coordinates, error));
  return kerf_array_of(context->device, coordinates->scalar, spec->parameters,
                       spec->parameter_count, &made->parameters, error);
}

kerf_status kerf_operator_vector(const kerf_operator *op, kerf_array *vector, kerf_error *error) {
  return kerf_vector_create(op->context, op->coordinates.scalar, op->size, vector, error);
}

static kerf_status check_vector(const kerf_operator *op, const kerf_kernel *kernel,
                                const char *slot, kerf_array vector, kerf_error *error) {
  if (!kerf_kernel_slot(kernel, slot) || vector.count == op->size)
    return KERF_OK;
  return KERF_FAIL(error, "%s: %s has %lld entries, and needs %lld", kernel->name, slot,
                   (long long)vector.count, (long long)op->size);
}

static kerf_status record(const kerf_operator *op, kerf_graph *graph, const char *suffix,
                          kerf_array u, kerf_array out, kerf_error *error) {
  const kerf_kernel *kernel = NULL;
  const kerf_binding bindings[] = {{"u", u},
                                   {"out", out},
                                   {"indices", op->indices},
                                   {"coordinates", op->coordinates},
                                   {"factors", op->factors},
                                   {"parameters", op->parameters},
                                   {0}};
  KERF_TRY(find_companion(op, suffix, &kernel, error));
  KERF_TRY(check_vector(op, kernel, "u", u, error));
  KERF_TRY(check_vector(op, kernel, "out", out, error));
  if (kerf_kernel_slot(kernel, "factors") && !op->factors.memory)
    return KERF_FAIL(error, "%s needs its factors; call kerf_operator_linearize first",
                     kernel->name);
  if (out.memory && (out.memory == u.memory || (kernel->colored && !op->kernel->colored)))
    return KERF_FAIL(error, "%s needs a result apart from its input, and the scatter of %s",
                     kernel->name, op->name);
  if (out.memory)
    KERF_TRY(kerf_graph_add(op->context, graph, "clear", bindings,
                            kernel->stores_inside ? op->surface_size : op->size, error));
  for (int i = 0; i < op->coloring.count; i++) {
    const kerf_launch launch = {.kernel = kernel->name,
                                .bindings = bindings,
                                .begin = op->coloring.starts[i],
                                .end = op->coloring.starts[i + 1]};
    KERF_TRY(kerf_graph_launch(op->context, graph, launch, error));
  }
  return KERF_OK;
}

kerf_status kerf_operator_linearize(kerf_operator *op, kerf_graph *graph, kerf_array u,
                                    kerf_error *error) {
  const kerf_kernel *kernel = NULL;
  KERF_TRY(find_companion(op, "_factors", &kernel, error));
  if (!op->factors.memory)
    KERF_TRY(kerf_array_for_slot(op->context->device, kerf_kernel_slot(kernel, "factors"),
                                 op->coloring.starts[op->coloring.count], &op->factors, error));
  return record(op, graph, "_factors", u, (kerf_array){0}, error);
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

static kerf_status record_jacobian(const void *op, kerf_graph *graph, kerf_array u, kerf_array out,
                                   kerf_error *error) {
  return kerf_operator_jacobian(op, graph, u, out, error);
}

kerf_linear kerf_operator_linear(const kerf_operator *op) {
  return (kerf_linear){record_jacobian, op};
}
