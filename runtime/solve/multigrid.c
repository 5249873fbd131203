/* Every cell interpolates to each of its nodes, so a transfer's sums are weighted by one over the
 * count of cells at a fine node; and by zero at a fixed one. */
#include <kerf/multigrid.h>

#include "runtime/operator/batch.h"

typedef struct {
  const kerf_space *space;
  const double *free;
  kerf_array b, x, weights;
  kerf_chebyshev smoother;
  kerf_graph inversion; /* of its diagonal */
  kerf_batch up, down;  /* from the next coarser, and to it */
} grid;

typedef struct {
  int count;
  grid *grids;
  kerf_space last_space;
  kerf_linear last;
} cycle;

static kerf_status invert_diagonal(const grid *own, kerf_error *error) {
  KERF_TRY(kerf_array_write(own->space->context->device, own->x, own->free, error));
  return kerf_graph_run(own->space->context, &own->inversion, error);
}

static kerf_status make_smoother(const kerf_level *level, grid *own, kerf_error *error) {
  kerf_context *context = own->space->context;
  kerf_jacobi jacobi = {.context = context};
  own->free = level->free;
  KERF_TRY(kerf_space_vector(own->space, NULL, &own->weights, error));
  KERF_TRY(kerf_space_vector(own->space, NULL, &jacobi.diagonal, error));
  KERF_TRY(kerf_operator_diagonal(level->op, &own->inversion, jacobi.diagonal, error));
  KERF_TRY(kerf_jacobi_invert(&jacobi, &own->inversion, own->x, error));
  KERF_TRY(invert_diagonal(own, error));
  return kerf_chebyshev_create(own->space, kerf_operator_linear(level->op), jacobi,
                               level->smoothing, (const kerf_array[]){own->x, own->b},
                               &own->smoother, error);
}

static kerf_status write_weights(kerf_pool *scratch, const kerf_numbering *fine, const double *free,
                                 const grid *own, kerf_error *error) {
  const int each = own->space->components;
  double *counts = NULL, *weights = NULL;
  KERF_TAKE(scratch, counts, fine->node_count, error);
  KERF_TAKE(scratch, weights, own->space->size, error);
  for (int64_t i = 0; i < (int64_t)fine->cell_count * fine->cell_nodes; i++)
    counts[fine->indices[i]]++;
  KERF_TRY(kerf_numbering_sum(fine, counts, error));
#pragma omp parallel for
  for (int64_t i = 0; i < own->space->size; i++)
    weights[i] = free[i] / counts[i / each];
  return kerf_array_write(own->space->context->device, own->weights, weights, error);
}

static kerf_status find_transfer(const grid *own, const char *name, int order,
                                 const kerf_kernel **kernel, kerf_error *error) {
  const kerf_context *context = own->space->context;
  const char suffix[] = {'_', (char)('0' + own->space->components), '\0'};
  return kerf_batch_find(context, name, suffix, order, own->b.scalar, kernel, error) == KERF_OK
             ? KERF_OK
             : kerf_batch_find(context, name, "", order, own->b.scalar, kernel, error);
}

static kerf_status make_transfers(const kerf_level *level, grid *own, kerf_error *error) {
  kerf_context *context = own->space->context;
  const kerf_numbering *coarse = &own[1].space->numbering;
  kerf_numbering fine = own->space->numbering;
  const kerf_kernel *up = NULL, *down = NULL;
  if (fine.order == 1 && level->mesh)
    KERF_TRY(
        kerf_number_parents(&context->pool, level->mesh, &own->space->numbering, &fine, error));
  if (fine.cell_count != coarse->cell_count || fine.order <= coarse->order)
    return KERF_FAIL(
        error,
        "a level of multigrid is neither of a higher order than the next, nor refined from it");
  KERF_TRY(find_transfer(own, "prolong", fine.order, &up, error));
  KERF_TRY(find_transfer(own, "restrict", fine.order, &down, error));
  if (up->components != own->space->components || down->components != own->space->components)
    return KERF_FAIL(error, "prolong and restrict need the knob components=%d",
                     own->space->components);
  KERF_TRY(kerf_batch_create(context, up, coarse, &fine, &own->up, error));
  KERF_TRY(kerf_batch_create(context, down, &fine, coarse, &own->down, error));
  kerf_pool scratch = {0};
  const kerf_status status = write_weights(&scratch, &fine, level->free, own, error);
  kerf_pool_release(&scratch);
  return status;
}

static kerf_status record_transfer(const kerf_batch *batch, const kerf_space *to, kerf_graph *graph,
                                   kerf_array u, kerf_array out, kerf_error *error) {
  const kerf_visit visit = {.batch = batch, .kernel = batch->kernel, .u = u, .out = out};
  return kerf_visit_all(to, graph, &visit, 1, error);
}

static kerf_status record_cycle(const cycle *self, int level, kerf_graph *graph, kerf_array b,
                                kerf_array x, kerf_error *error) {
  if (level + 1 == self->count)
    return self->last.record(self->last.self, graph, b, x, error);
  const grid *own = &self->grids[level], *next = own + 1;
  const kerf_chebyshev *smoother = &own->smoother;
  const kerf_array work = smoother->product;
  const kerf_binding bindings[] = {{"b", b},    {"x", x},      {"weights", own->weights},
                                   {"u", work}, {"out", work}, {0}};
  KERF_TRY(kerf_chebyshev_record(smoother, graph, b, x, true, error));
  KERF_TRY(smoother->matrix.record(smoother->matrix.self, graph, x, work, error));
  KERF_TRY(kerf_graph_add(own->space->context, graph, "defect", bindings, x.count, error));
  KERF_TRY(record_transfer(&own->down, next->space, graph, work, next->b, error));
  KERF_TRY(record_cycle(self, level + 1, graph, next->b, next->x, error));
  KERF_TRY(record_transfer(&own->up, own->space, graph, next->x, work, error));
  KERF_TRY(kerf_graph_add(own->space->context, graph, "correct", bindings, x.count, error));
  return kerf_chebyshev_record(smoother, graph, b, x, false, error);
}

static kerf_status record(const void *context, kerf_graph *graph, kerf_array u, kerf_array out,
                          kerf_error *error) {
  const cycle *self = context;
  const grid *top = self->grids;
  if (u.count != top->b.count || out.count != top->b.count)
    return KERF_FAIL(error, "the cycle and the vector differ in size");
  if (u.scalar == top->b.scalar)
    return record_cycle(self, 0, graph, u, out, error);
  const kerf_binding inward[] = {{"u", u}, {"out", top->b}, {0}},
                     outward[] = {{"u", top->x}, {"out", out}, {0}};
  KERF_TRY(kerf_graph_add(top->space->context, graph, "narrow", inward, u.count, error));
  KERF_TRY(record_cycle(self, 0, graph, top->b, top->x, error));
  return kerf_graph_add(top->space->context, graph, "widen", outward, u.count, error);
}

kerf_status kerf_multigrid_create(const kerf_level *levels, int count, kerf_scalar scalar,
                                  kerf_linear *made, kerf_error *error) {
  if (count < 1)
    return KERF_REFUSE(error, "multigrid needs a level at least");
  kerf_context *context = levels->op->context;
  const kerf_level *last = &levels[count - 1];
  const kerf_transport transport = {scalar, last->op->space.transport.exchange,
                                    last->op->space.transport.staging};
  cycle *self = NULL;
  KERF_TAKE(&context->pool, self, 1, error);
  KERF_TAKE(&context->pool, self->grids, count, error);
  self->count = count;
  KERF_TRY(kerf_space_create(context, &last->op->space.numbering, last->op->components, transport,
                             &self->last_space, error));
  for (int i = 0; i < count; i++) {
    grid *own = &self->grids[i];
    own->space = i + 1 < count ? &levels[i].op->space : &self->last_space;
    KERF_TRY(kerf_space_vector(own->space, NULL, &own->b, error));
    KERF_TRY(kerf_space_vector(own->space, NULL, &own->x, error));
  }
  for (int i = 0; i + 1 < count; i++) {
    KERF_TRY(make_smoother(&levels[i], &self->grids[i], error));
    KERF_TRY(make_transfers(&levels[i], &self->grids[i], error));
  }
  *made = (kerf_linear){record, self, levels->op->space.ownership, true};
  return kerf_amg_create_on(last, &self->last_space, &self->last, error);
}

kerf_status kerf_multigrid_update(kerf_linear multigrid, bool coarsest, kerf_error *error) {
  const cycle *self = multigrid.self;
  for (int i = 0; i + 1 < self->count; i++) {
    KERF_TRY(invert_diagonal(&self->grids[i], error));
    KERF_TRY(kerf_chebyshev_update(&self->grids[i].smoother, error));
  }
  return coarsest ? kerf_amg_update(self->last, error) : KERF_OK;
}
