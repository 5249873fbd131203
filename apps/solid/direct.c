/* The factors of the assembled derivative, as a preconditioner. A fixed entry keeps only its
 * diagonal. */
#include "apps/solid/solver.h"

#include "apps/problem/substitution.h"

struct solid_direct {
  kerf_matrix matrix;
  kerf_assembler *assembler;
  kerf_direct *factors;
};

enum { USUAL_NEWTON_STEPS = 20 }; /* in a whole run */

kerf_status solid_direct_create(solid_solver *solver, kerf_error *error) {
  kerf_pool *pool = &solver->context->pool;
  KERF_TAKE(pool, solver->direct, 1, error);
  struct solid_direct *self = solver->direct;
  KERF_TRY(kerf_assembler_create(&solver->op, pool, &self->matrix, &self->assembler, error));
  const kerf_direct_spec spec = {&solver->grid.numbering, &self->matrix,
                                 .symmetric = solver->model->symmetric,
                                 .factorizations = USUAL_NEWTON_STEPS};
  return problem_substitution_create(solver->spec->file, &solver->op, &spec, solver->grid.free,
                                     &self->factors, &solver->cycles->made, error);
}

int solid_direct_breakdowns(const solid_solver *solver) {
  return solver->direct ? kerf_direct_describe(solver->direct->factors)->breakdowns : 0;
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
