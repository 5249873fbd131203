#include "runtime/operator/batch.h"
#include "runtime/operator/workload.h"

static kerf_members members_of(const kerf_operator_spec *spec, const kerf_term *term) {
  return (kerf_members){spec, term->members, term->count,
                        .on_faces = term->kind != KERF_TERM_CELLS};
}

/* A fixed term's batch has its nodes alone. */
static kerf_status create_term(kerf_assembly *made, const kerf_operator_spec *spec, int index,
                               int64_t *size, kerf_error *error) {
  const kerf_operator *op = made->op;
  struct kerf_workload *own = &made->workloads[index];
  kerf_batch *batch = &made->batches[index];
  kerf_index *copy = NULL;
  if (own->term.kind > KERF_TERM_FIXED || own->term.count < 0)
    return KERF_REFUSE(error, "term %d of the assembly has no valid kind or count", index);
  KERF_TAKE(&op->context->pool, copy, own->term.count, error);
  for (kerf_index i = 0; i < own->term.count; i++)
    copy[i] = own->term.members ? own->term.members[i] : i;
  own->term.members = copy;
  own->offset = *size;
  kerf_members members = members_of(spec, &own->term);
  const kerf_kernel *kernel = NULL;
  kerf_numbering numbering;
  if (own->term.kind == KERF_TERM_FIXED || own->term.count == 0)
    return kerf_members_number(&op->context->pool, &members, &batch->numbering, error);
  KERF_TRY(kerf_batch_find(op->context, op->kernel->name,
                           members.on_faces ? "_boundary_matrix" : "_matrix", op->kernel->order,
                           op->space.transport.scalar, &kernel, error));
  const kerf_layout *layout = kerf_kernel_slot(kernel, "matrices")->layout;
  const int each = kernel->is_complex ? 1 : op->components;
  members.deep = members.on_faces && layout->nodes == each * spec->numbering->cell_nodes;
  KERF_TRY(kerf_members_number(&op->context->pool, &members, &numbering, error));
  KERF_TRY(kerf_members_batch(op->context, &members, kernel, &numbering, batch, error));
  const int rows = numbering.cell_nodes * each;
  if (layout->nodes != rows)
    return KERF_REFUSE(error,
                       "the kernel %s has %d rows a cell, and the numbering has %d; use one "
                       "element and order for both",
                       kernel->name, layout->nodes, rows);
  own->matrices = (kerf_array){NULL, op->space.transport.scalar,
                               kerf_layout_size(layout, own->term.count), layout};
  *size +=
      (own->matrices.count + KERF_ELEMENTS_GRAIN - 1) / KERF_ELEMENTS_GRAIN * KERF_ELEMENTS_GRAIN;
  return KERF_OK;
}

static kerf_status create_elements(kerf_assembly *made, int64_t size, kerf_error *error) {
  kerf_device *device = made->op->context->device;
  if (size > INT32_MAX)
    return KERF_REFUSE(
        error,
        "the element matrices have %.3g numbers on one rank, which takes under 2^31; "
        "use more ranks, a coarser mesh or a lower order",
        (double)size);
  KERF_TRY(
      kerf_array_create(device, made->op->space.transport.scalar, size, &made->elements, error));
  for (struct kerf_workload *own = made->workloads; own < made->workloads + made->term_count; own++)
    own->matrices.memory = kerf_array_part(made->elements, own->offset, own->matrices.count).memory;
  return kerf_array_write(device, kerf_array_part(made->elements, 0, 1), &(double){1}, error);
}

/* Gives a kind's nodes to its first term that has them. */
static void claim(const kerf_assembly *made, kerf_term_kind kind, int32_t *owners) {
  for (int term = made->term_count - 1; term >= 0; term--) {
    const kerf_numbering *own = &made->batches[term].numbering;
    for (int64_t i = 0;
         made->workloads[term].term.kind == kind && i < (int64_t)own->cell_count * own->cell_nodes;
         i++)
      owners[own->indices[i]] = term;
  }
}

static bool is_fixed_term(const kerf_assembly *made, int term) {
  return term < made->term_count && made->workloads[term].term.kind == KERF_TERM_FIXED;
}

/* A node may be fixed by a side on another rank. It then goes to the first fixed term. */
static kerf_status share_out(kerf_assembly *made, kerf_pool *scratch, kerf_error *error) {
  const kerf_numbering *numbering = &made->op->space.numbering;
  int32_t *owners = NULL, first_fixed = 0;
  double *marks = NULL;
  KERF_TAKE(scratch, owners, numbering->node_count, error);
  KERF_TAKE(scratch, marks, numbering->node_count, error);
  KERF_TAKE(&made->op->context->pool, made->fixed, numbering->node_count, error);
  for (kerf_index node = 0; node < numbering->node_count; node++)
    owners[node] = made->term_count;
  for (kerf_term_kind kind = KERF_TERM_CELLS; kind <= KERF_TERM_FIXED; kind++)
    claim(made, kind, owners);
  for (kerf_index node = 0; node < numbering->node_count; node++)
    marks[node] = is_fixed_term(made, owners[node]);
  KERF_TRY(kerf_numbering_sum(numbering, marks, error));
  while (first_fixed < made->term_count && !is_fixed_term(made, first_fixed))
    first_fixed++;
  for (kerf_index node = 0; node < numbering->node_count; node++) {
    made->fixed[node] = marks[node] > 0;
    if (made->fixed[node] && !is_fixed_term(made, owners[node]))
      owners[node] = first_fixed;
  }
  return kerf_assembly_route(made, owners, scratch, error);
}

kerf_status kerf_assembly_create(const kerf_operator *op, const kerf_operator_spec *spec,
                                 const kerf_term *terms, int term_count, kerf_assembly *made,
                                 kerf_error *error) {
  int64_t size = KERF_ELEMENTS_GRAIN;
  *made = (kerf_assembly){.op = op, .term_count = term_count};
  if (spec->part_count > 0)
    return KERF_REFUSE(error, "an assembly has one physics, and the operator is a sum of parts; "
                              "use kerf_operator_assemble");
  KERF_TAKE(&op->context->pool, made->workloads, term_count, error);
  KERF_TAKE(&op->context->pool, made->batches, term_count, error);
  for (int term = 0; term < term_count; term++) {
    made->workloads[term].term = terms[term];
    KERF_TRY(create_term(made, spec, term, &size, error));
  }
  KERF_TRY(create_elements(made, size, error));
  kerf_pool scratch = {0};
  const kerf_status status = share_out(made, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

static kerf_status record_matrices(const kerf_assembly *assembly, int term, kerf_graph *graph,
                                   kerf_array u, kerf_error *error) {
  const kerf_batch *batch = &assembly->batches[term];
  const struct kerf_workload *own = &assembly->workloads[term];
  if (kerf_kernel_slot(batch->kernel, "u") && u.count != assembly->op->size)
    return KERF_FAIL(error, "%s needs a state of %lld entries, and has %lld", batch->kernel->name,
                     (long long)assembly->op->size, (long long)u.count);
  const kerf_binding bindings[] = {{"u", u},
                                   {"indices", batch->indices},
                                   {"coordinates", batch->coordinates},
                                   {"parameters", assembly->op->parameters},
                                   {"properties", batch->properties},
                                   {"matrices", own->matrices},
                                   {0}};
  const kerf_launch launch = {batch->kernel->name, bindings, 0, own->term.count,
                              .label = own->term.label};
  return kerf_graph_launch(assembly->op->context, graph, launch, error);
}

/* How far an imaginary part lies after the real one, which is the same in every term. */
static int imaginary_stride(const kerf_assembly *assembly) {
  for (int term = 0; assembly->pattern.is_complex && term < assembly->term_count; term++)
    if (assembly->batches[term].kernel)
      return assembly->workloads[term].matrices.layout->component_offsets[1];
  return 1;
}

kerf_status kerf_assembly_record(const kerf_assembly *assembly, kerf_graph *graph, kerf_array u,
                                 kerf_error *error) {
  const int stride = imaginary_stride(assembly);
  kerf_graph_widen(graph);
  for (int term = 0; term < assembly->term_count; term++)
    if (assembly->batches[term].kernel)
      KERF_TRY(record_matrices(assembly, term, graph, u, error));
  for (int term = 0; term < assembly->term_count; term++) {
    const struct kerf_workload *own = &assembly->workloads[term];
    const kerf_binding bindings[] = {
        {"u", own->read},
        {"imaginary", kerf_array_part(own->read, stride, own->read.count - stride)},
        {"starts", own->starts},
        {"sources", own->sources},
        {"out", own->rows},
        {0}};
    if (own->rows.count > 0)
      KERF_TRY(kerf_graph_add(assembly->op->context, graph,
                              assembly->pattern.is_complex ? "collect_complex" : "collect",
                              bindings, own->starts.count - 1, error));
  }
  return KERF_OK;
}

kerf_status kerf_assembly_reload(const kerf_assembly *assembly, const kerf_operator_spec *spec,
                                 kerf_error *error) {
  for (int term = 0; term < assembly->term_count; term++) {
    const kerf_members members = members_of(spec, &assembly->workloads[term].term);
    KERF_TRY(kerf_members_reload(assembly->op->context, &members, &assembly->batches[term], error));
  }
  return KERF_OK;
}

static kerf_status download(const kerf_assembly *assembly, kerf_pool *scratch, double *values,
                            kerf_error *error) {
  const kerf_matrix *pattern = &assembly->pattern;
  const int width = pattern->is_complex ? 2 : 1;
  kerf_array mirror;
  KERF_TRY(kerf_array_mirror(scratch, assembly->values, &mirror, error));
  KERF_TRY(kerf_array_download(assembly->op->context->device, mirror, assembly->values, error));
#pragma omp parallel for schedule(static)
  for (int64_t row = 0; row < pattern->row_count; row++)
    for (int64_t k = 0; k < width * (pattern->starts[row + 1] - pattern->starts[row]); k++)
      values[width * pattern->starts[row] + k] =
          kerf_array_get(&mirror, width * assembly->places[row] + k);
  return KERF_OK;
}

kerf_status kerf_assembly_download(const kerf_assembly *assembly, kerf_pool *pool,
                                   kerf_matrix *matrix, kerf_error *error) {
  kerf_pool scratch = {0};
  if (!matrix->values) {
    *matrix = assembly->pattern;
    KERF_TAKE(pool, matrix->values, assembly->values.count, error);
  }
  const kerf_status status = download(assembly, &scratch, matrix->values, error);
  kerf_pool_release(&scratch);
  return status;
}
