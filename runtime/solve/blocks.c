/* Block Jacobi, and block Gauss-Seidel from the last field to the first. */
#include <kerf/multigrid.h>

typedef struct {
  const kerf_operator *op;
  kerf_linear blocks[KERF_FIELD_LIMIT];
  kerf_array rest, signs; /* only if it is coupled */
} sweep;

static kerf_status record(const void *context, kerf_graph *graph, kerf_array u, kerf_array out,
                          kerf_error *error) {
  const sweep *self = context;
  const kerf_space *space = &self->op->space;
  const kerf_linear matrix = kerf_operator_linear(self->op);
  KERF_TRY(kerf_graph_add(space->context, graph, "clear", (const kerf_binding[]){{"out", out}, {0}},
                          out.count, error));
  for (int f = space->field_count - 1; f >= 0; f--) {
    kerf_array right = kerf_space_field(space, u, f);
    if (self->rest.memory && f + 1 < space->field_count) {
      const kerf_array rest = kerf_space_field(space, self->rest, f);
      const kerf_binding bindings[] = {{"u", right}, {"factors", self->signs}, {"out", rest}, {0}};
      KERF_TRY(matrix.record(matrix.self, graph, out, self->rest, error));
      KERF_TRY(kerf_graph_add(space->context, graph, "axpby", bindings, rest.count, error));
      right = rest;
    }
    KERF_TRY(self->blocks[f].record(self->blocks[f].self, graph, right,
                                    kerf_space_field(space, out, f), error));
  }
  return KERF_OK;
}

kerf_status kerf_blocks_create(const kerf_operator *op, const kerf_linear *blocks, bool coupled,
                               kerf_linear *made, kerf_error *error) {
  sweep *self = NULL;
  if (op->space.field_count == 0)
    return KERF_REFUSE(error, "%s has one field, and so no blocks", op->kernel->name);
  KERF_TAKE(&op->context->pool, self, 1, error);
  self->op = op;
  *made = (kerf_linear){record, self, .ownership = op->space.ownership};
  for (int f = 0; f < op->space.field_count; f++) {
    self->blocks[f] = blocks[f];
    made->costly |= blocks[f].costly;
  }
  if (!coupled)
    return KERF_OK;
  KERF_TRY(kerf_operator_vector(op, &self->rest, error));
  return kerf_array_of(op->context->device, self->rest.scalar, (const double[]){1, -1}, 2,
                       &self->signs, error);
}
