/* Newton's linear systems. Every level of the cycle is a projection of the finest, on its points,
 * so history and contact need no coarse copy. */
#include "apps/solid/solver.h"

/* The coarsest level is kept through a step until a solve is so much slower than its first. */
static const double STALE = 1.5;

static kerf_status make_cycle(solid_solver *solver, kerf_error *error) {
  const solid_case *spec = solver->spec;
  kerf_level levels[KERF_ORDER_LIMIT];
  const kerf_operator *op = &solver->cycle;
  solid_grid grid = solver->grid;
  for (int order = spec->order;;) {
    const int smoothing = order == 1               ? 0
                          : spec->solver.smoothing ? spec->solver.smoothing
                                                   : problem_smoothing(grid.numbering.shape, order);
    solver->levels[solver->level_count] =
        (solid_level){order, smoothing, 3 * kerf_numbering_total(&grid.numbering)};
    levels[solver->level_count++] =
        (kerf_level){op, grid.free, NULL, smoothing, .deferred = true, grid.positions};
    if (order == 1)
      break;
    kerf_operator *lower = NULL;
    KERF_TAKE(&solver->context->pool, lower, 1, error);
    KERF_TRY(solid_grid_create(solver, order = problem_coarser_order(order), &grid, error));
    KERF_TRY(kerf_operator_lower(op, &grid.numbering, lower, error));
    op = lower;
  }
  return kerf_multigrid_create(levels, solver->level_count, KERF_F64, &solver->preconditioner,
                               error);
}

/* Factors pay when they are small, and serve many steps. */
static bool is_direct(const solid_solver *solver) {
  const solid_case *spec = solver->spec;
  return spec->solver.type == SOLID_AUTO
             ? solver->model->linear && spec->analysis.steps >= 20 && solver->dofs <= 50000
             : spec->solver.type == SOLID_DIRECT;
}

/* It starts at rest, and with some inertia in case nothing holds the body. */
kerf_status solid_linear_create(solid_solver *solver, kerf_error *error) {
  const solid_analysis *analysis = &solver->spec->analysis;
  const kerf_array *vectors = solver->vectors;
  const double length = analysis->stop / (double)analysis->steps;
  const bool direct = is_direct(solver);
  const kerf_linear matrix = kerf_operator_linear(&solver->op);
  KERF_TRY(kerf_operator_linearize(&solver->op, &solver->linearizing, vectors[SOLID_U], error));
  if (!direct) {
    KERF_TRY(kerf_operator_vary(&solver->op, &solver->cycle, error));
    KERF_TRY(
        kerf_operator_linearize(&solver->cycle, &solver->linearizing, vectors[SOLID_U], error));
  }
  solver->inertia = solid_is_dynamic(solver->spec) / (length * length);
  KERF_TRY(solid_load_terms(solver, (solid_step){.length = length}, false, error));
  KERF_TRY(kerf_graph_run(solver->context, &solver->linearizing, error));
  KERF_TRY((direct ? solid_direct_create : make_cycle)(solver, error));
  if (solver->model->symmetric && !solver->direct)
    return kerf_cg_create(solver->context, matrix, solver->preconditioner, vectors[SOLID_CHANGE],
                          vectors[SOLID_RIGHT], &solver->cg, error);
  KERF_TRY(kerf_gmres_create(solver->context, matrix, solver->preconditioner, vectors[SOLID_CHANGE],
                             vectors[SOLID_RIGHT], &solver->gmres, error));
  solver->gmres.trusting = true; /* since Newton's residual is the judge */
  solver->gmres.restart = 2 * KERF_GMRES_RESTART;
  return KERF_OK;
}

kerf_status solid_linear_prepare(solid_solver *solver, bool first, kerf_error *error) {
  const bool coarsest = first || solver->pace > STALE * solver->fresh_pace;
  if (solver->model->linear && solver->inertia == solver->prepared_inertia)
    return KERF_OK;
  solver->prepared_inertia = NAN;
  KERF_TRY(kerf_graph_run(solver->context, &solver->linearizing, error));
  KERF_TRY(solver->direct ? solid_direct_factor(solver, error)
                          : kerf_multigrid_update(solver->preconditioner, coarsest, error));
  solver->fresh_pace = coarsest ? NAN : solver->fresh_pace;
  solver->prepared_inertia = solver->inertia;
  return KERF_OK;
}

kerf_status solid_linear_solve(solid_solver *solver, double tolerance, int *iterations,
                               kerf_error *error) {
  const int limit = solver->spec->solver.max_linear_iterations;
  const bool by_cg = solver->cg.context != NULL;
  const kerf_status status = by_cg ? kerf_cg_solve(&solver->cg, tolerance, limit, error)
                                   : kerf_gmres_solve(&solver->gmres, tolerance, limit, error);
  *iterations = by_cg ? solver->cg.iterations : solver->gmres.iterations;
  solver->pace = *iterations / -log10(by_cg ? solver->cg.reduction : solver->gmres.reduction);
  solver->fresh_pace = isnan(solver->fresh_pace) ? solver->pace : solver->fresh_pace;
  return status;
}

const kerf_graph *solid_linear_iteration(const solid_solver *solver) {
  return solver->cg.context ? &solver->cg.batches[0] : &solver->gmres.steps[1];
}

const char *solid_method_name(const solid_solver *solver) {
  return solver->direct       ? "direct factors"
         : solver->cg.context ? "CG with multigrid"
                              : "GMRES with multigrid";
}
