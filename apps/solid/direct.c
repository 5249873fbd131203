/* The factors of the assembled derivative, as a preconditioner. A fixed entry keeps only its
 * diagonal. */
#include "apps/solid/solver.h"

#include <kerf/direct.h>

struct solid_direct {
  const solid_solver *solver;
  kerf_matrix matrix;
  kerf_assembler *assembler;
  kerf_direct *factors;
  double *b, *x;
};

static kerf_status substitute(const void *context, kerf_array b, kerf_array x, kerf_error *error) {
  const struct solid_direct *self = context;
  const double *free = self->solver->grid.free;
  for (int64_t i = 0; i < b.count; i++)
    self->b[i] = free[i] * kerf_array_get(&b, i);
  KERF_TRY(kerf_direct_solve(self->factors, self->b, self->x, error));
  for (int64_t i = 0; i < x.count; i++)
    kerf_array_set(&x, i, free[i] * self->x[i]);
  return KERF_OK;
}

static kerf_status record(const void *context, kerf_graph *graph, kerf_array u, kerf_array out,
                          kerf_error *error) {
  const struct solid_direct *self = context;
  return kerf_graph_call(self->solver->context, graph,
                         (kerf_call){"substitution", substitute, self, u, out}, error);
}

kerf_status solid_direct_create(solid_solver *solver, kerf_error *error) {
  kerf_pool *pool = &solver->context->pool;
  KERF_TAKE(pool, solver->direct, 1, error);
  struct solid_direct *self = solver->direct;
  self->solver = solver;
  KERF_TAKE(pool, self->b, solver->op.size, error);
  KERF_TAKE(pool, self->x, solver->op.size, error);
  KERF_TRY(kerf_assembler_create(&solver->op, pool, &self->matrix, &self->assembler, error));
  solver->cycles->made = (kerf_linear){record, self, solver->op.space.ownership, true};
  const kerf_direct_spec spec = {&solver->grid.numbering, &self->matrix,
                                 .symmetric = solver->model->symmetric};
  const kerf_status status = kerf_direct_analyze(pool, &spec, &self->factors, error);
  if (status != KERF_OK)
    kerf_error_prefix(error, "%s: the direct solver", case_path(solver->spec->file));
  return status;
}

kerf_status solid_direct_factor(solid_solver *solver, kerf_error *error) {
  const kerf_matrix *matrix = &solver->direct->matrix;
  const double *free = solver->grid.free;
  KERF_TRY(kerf_assembler_fill(solver->direct->assembler, error));
#pragma omp parallel for
  for (int64_t row = 0; row < matrix->row_count; row++)
    for (int64_t k = matrix->starts[row]; k < matrix->starts[row + 1]; k++)
      matrix->values[k] *= matrix->columns[k] == row ? 1 : free[row] * free[matrix->columns[k]];
  return kerf_direct_factor(solver->direct->factors, error);
}
