/* Operators on several fields, each of its own order. */
#include "runtime/operator/batch.h"

kerf_status kerf_fields_space(kerf_context *context, const kerf_operator_spec *spec,
                              const kerf_kernel *kernel, kerf_space *space, kerf_error *error) {
  const kerf_transport transport = {kerf_kernel_slot(kernel, "u")->scalar, spec->exchange,
                                    spec->staging};
  kerf_space *fields = NULL;
  if (kernel->field_count == 0)
    return kerf_space_create(context, spec->numbering, kernel->components, transport, space, error);
  KERF_TAKE(&context->pool, fields, kernel->field_count, error);
  for (int f = 0; f < kernel->field_count; f++) {
    const kerf_numbering *own = f == 0 ? spec->numbering : spec->fields[f - 1];
    if (!own || own->order != kernel->field_orders[f] ||
        own->cell_count != spec->numbering->cell_count)
      return KERF_REFUSE(
          error, "field %d of the kernel %s needs a numbering of order %d on the same cells", f + 1,
          kernel->name, kernel->field_orders[f]);
    KERF_TRY(
        kerf_space_create(context, own, kernel->field_components[f], transport, &fields[f], error));
  }
  kerf_space_join(fields, kernel->field_count, space);
  if (space->size > INT32_MAX)
    return KERF_REFUSE(error, "the fields of %s have over 2^31 entries on a rank; use more ranks",
                       kernel->name);
  return KERF_OK;
}

typedef struct {
  const kerf_space *space;
  kerf_numbering numberings[KERF_FIELD_LIMIT];       /* of the members */
  int nodes[KERF_FIELD_LIMIT][KERF_CELL_NODE_LIMIT]; /* each field's, by the first's; or -1 */
} lattices;

static void entries_of(const void *context, kerf_index item, int node, double *values) {
  const lattices *self = context;
  for (int f = 0; f < self->space->field_count; f++) {
    const kerf_numbering *own = &self->numberings[f];
    const int at = self->nodes[f][node];
    values[f] = at < 0 ? -1
                       : (double)self->space->field_starts[f] +
                             (double)own->indices[(int64_t)item * own->cell_nodes + at] *
                                 self->space->fields[f].components;
  }
}

static kerf_status list_nodes(lattices *self, const kerf_members *members, kerf_pool *scratch,
                              kerf_error *error) {
  for (int f = 0; f < self->space->field_count; f++) {
    kerf_numbering *own = &self->numberings[f];
    const kerf_operator_spec spec = {.numbering = &self->space->fields[f].numbering};
    kerf_members theirs = *members;
    theirs.spec = &spec;
    KERF_TRY(kerf_members_number(scratch, &theirs, own, error));
    for (int node = 0; node < KERF_CELL_NODE_LIMIT; node++)
      self->nodes[f][node] = -1;
    for (int node = 0; node < own->cell_nodes; node++) {
      int point[3];
      kerf_lattice_point(own->shape, own->order, node, point);
      self->nodes[f][kerf_lattice_node(own->shape, self->numberings->order, point)] = node;
    }
  }
  return KERF_OK;
}

kerf_status kerf_fields_index(const kerf_space *space, const kerf_members *members,
                              kerf_batch *batch, kerf_error *error) {
  kerf_pool scratch = {0};
  lattices self = {.space = space};
  kerf_status status = list_nodes(&self, members, &scratch, error);
  if (status == KERF_OK)
    status = kerf_batch_upload(space->context, batch, kerf_kernel_slot(batch->kernel, "indices"),
                               entries_of, &self, &batch->indices, error);
  kerf_pool_release(&scratch);
  return status;
}
