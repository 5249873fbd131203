/* Newton's linear systems. Every level of the cycle is a projection of the finest, on its points,
 * so history and contact need no coarse copy. */
#include "apps/solid/solver.h"

/* The coarsest level is kept through a step until a solve is so much slower than its first. */
static const double STALE = 1.5;

static kerf_status make_cycle(solid_solver *solver, int field, const kerf_operator *op,
                              kerf_error *error) {
  const solid_case *spec = solver->spec;
  kerf_level levels[KERF_ORDER_LIMIT];
  solid_grid grid = field == 0 ? solver->grid : solver->second;
  for (int order = grid.numbering.order, count = 0;;) {
    const int smoothing = order == 1               ? 0
                          : spec->solver.smoothing ? spec->solver.smoothing
                                                   : problem_smoothing(grid.numbering.shape, order);
    solver->levels[solver->level_count++] = (solid_level){
        field, order, smoothing, op->components * kerf_numbering_total(&grid.numbering)};
    levels[count++] = (kerf_level){op,        grid.free,        NULL,
                                   smoothing, .deferred = true, field == 0 ? grid.positions : NULL};
    if (order == 1)
      return kerf_multigrid_create(levels, count, KERF_F64, &solver->cycles[field].made, error);
    kerf_operator *lower = NULL;
    KERF_TAKE(&solver->context->pool, lower, 1, error);
    KERF_TRY(solid_grid_create(solver, field, order = problem_coarser_order(order), &grid, error));
    KERF_TRY(kerf_operator_lower(op, &grid.numbering, lower, error));
    op = lower;
  }
}

static kerf_status make_jacobi(solid_solver *solver, kerf_error *error) {
  solver->jacobi.context = solver->context;
  solver->cycles->made = kerf_jacobi_linear(&solver->jacobi);
  KERF_TRY(kerf_operator_vector(&solver->op, &solver->jacobi.diagonal, error));
  KERF_TRY(
      kerf_operator_diagonal(&solver->cycle, &solver->inverting, solver->jacobi.diagonal, error));
  return kerf_jacobi_invert(&solver->jacobi, &solver->inverting, solver->vectors[SOLID_FREE],
                            error);
}

/* It is for the whole of the vectors, or for one field. */
static kerf_status make_system(solid_solver *solver, const kerf_operator *op,
                               kerf_linear preconditioner, int field, bool symmetric,
                               kerf_error *error) {
  solid_krylov *own = &solver->systems[field > 0];
  kerf_array x = solver->vectors[SOLID_CHANGE], b = solver->vectors[SOLID_RIGHT];
  if (field >= 0) {
    x = kerf_space_field(&solver->op.space, x, field);
    b = kerf_space_field(&solver->op.space, b, field);
  }
  if (symmetric)
    return kerf_cg_create(solver->context, kerf_operator_linear(op), preconditioner, x, b, &own->cg,
                          error);
  KERF_TRY(kerf_gmres_create(solver->context, kerf_operator_linear(op), preconditioner, x, b,
                             &own->gmres, error));
  own->gmres.trusting = true; /* since Newton's residual is the judge */
  own->gmres.restart = 2 * KERF_GMRES_RESTART;
  return KERF_OK;
}

/* Damage and the displacement are solved in turn. A pressure is solved with the displacement, by
 * sweeping from it to that. */
static kerf_status make_coupled(solid_solver *solver, kerf_error *error) {
  kerf_operator(*blocks)[2] = NULL; /* of the cycle, and of the derivative */
  kerf_linear sweep;
  KERF_TAKE(&solver->context->pool, blocks, 2, error);
  for (int field = 0; field < 2; field++) {
    KERF_TRY(kerf_operator_field(&solver->cycle, field, &blocks[field][0], error));
    KERF_TRY(make_cycle(solver, field, &blocks[field][0], error));
    if (!solid_is_staggered(solver))
      continue;
    KERF_TRY(kerf_operator_field(&solver->op, field, &blocks[field][1], error));
    KERF_TRY(make_system(solver, &blocks[field][1], solver->cycles[field].made, field,
                         field == 1 || solver->model->symmetric, error));
  }
  if (solid_is_staggered(solver))
    return KERF_OK;
  const kerf_linear cycles[] = {solver->cycles[0].made, solver->cycles[1].made};
  KERF_TRY(kerf_blocks_create(&solver->op, cycles, true, &sweep, error));
  return make_system(solver, &solver->op, sweep, -1, false, error);
}

/* Factors pay when they are small, and serve many steps. */
static bool is_direct(const solid_solver *solver) {
  const solid_case *spec = solver->spec;
  return spec->solver.type == SOLID_AUTO ? solver->model->linear && spec->coupling == SOLID_ALONE &&
                                               spec->analysis.steps >= 20 && solver->dofs <= 50000
                                         : spec->solver.type == SOLID_DIRECT;
}

/* It starts at rest, and with some inertia in case nothing holds the body. */
kerf_status solid_linear_create(solid_solver *solver, kerf_error *error) {
  const solid_analysis *analysis = &solver->spec->analysis;
  const kerf_array *vectors = solver->vectors;
  const double length = analysis->stop / (double)analysis->steps;
  const bool direct = is_direct(solver);

  KERF_TRY(kerf_operator_linearize(&solver->op, &solver->linearizing, vectors[SOLID_U], error));
  if (!direct) {
    KERF_TRY(kerf_operator_vary(&solver->op, &solver->cycle, error));
    KERF_TRY(
        kerf_operator_linearize(&solver->cycle, &solver->linearizing, vectors[SOLID_U], error));
  }
  solver->inertia = solid_is_dynamic(solver->spec) / (length * length);
  KERF_TRY(solid_load_terms(solver, (solid_step){.length = length}, false, error));
  KERF_TRY(kerf_graph_run(solver->context, &solver->linearizing, error));
  if (solver->spec->coupling != SOLID_ALONE)
    return make_coupled(solver, error);
  KERF_TRY(direct ? solid_direct_create(solver, error)
           : solver->spec->solver.type == SOLID_JACOBI
               ? make_jacobi(solver, error)
               : make_cycle(solver, 0, &solver->cycle, error));
  return make_system(solver, &solver->op, solver->cycles->made, -1,
                     solver->model->symmetric && !direct, error);
}

static bool is_in_turn(const solid_solver *solver, int field) {
  return solid_is_staggered(solver) ? field == solver->turn
                                    : field == 0 || solver->spec->coupling != SOLID_ALONE;
}

static kerf_status renew(solid_solver *solver, solid_cycle *cycle, kerf_error *error) {
  const bool coarsest = cycle->stale || cycle->pace > STALE * cycle->fresh_pace;
  KERF_TRY(solver->direct           ? solid_direct_factor(solver, error)
           : solver->jacobi.context ? kerf_graph_run(solver->context, &solver->inverting, error)
                                    : kerf_multigrid_update(cycle->made, coarsest, error));
  cycle->fresh_pace = coarsest ? NAN : cycle->fresh_pace;
  cycle->stale = false;
  return KERF_OK;
}

kerf_status solid_linear_prepare(solid_solver *solver, bool first, kerf_error *error) {
  if (solver->model->linear && solver->inertia == solver->prepared_inertia)
    return KERF_OK;
  solver->prepared_inertia = NAN;
  KERF_TRY(kerf_graph_run(solver->context, &solver->linearizing, error));
  for (int field = 0; field < 2; field++) {
    solver->cycles[field].stale |= first;
    if (is_in_turn(solver, field))
      KERF_TRY(renew(solver, &solver->cycles[field], error));
  }
  solver->prepared_inertia = solver->inertia;
  return KERF_OK;
}

kerf_status solid_linear_solve(solid_solver *solver, double tolerance, int *iterations,
                               kerf_error *error) {
  const int limit = solver->spec->solver.max_linear_iterations;
  solid_krylov *own = &solver->systems[solver->turn];
  const bool by_cg = own->cg.context != NULL;
  if (solid_is_staggered(solver)) /* so that the other field does not change */
    KERF_TRY(solid_blend(solver, SOLID_CHANGE, 0, SOLID_FREE, 0, error));
  const kerf_status status = by_cg ? kerf_cg_solve(&own->cg, tolerance, limit, error)
                                   : kerf_gmres_solve(&own->gmres, tolerance, limit, error);
  *iterations = by_cg ? own->cg.iterations : own->gmres.iterations;
  for (int field = 0; field < 2 && *iterations > 0; field++) {
    solid_cycle *cycle = &solver->cycles[field];
    if (!is_in_turn(solver, field))
      continue;
    cycle->pace = *iterations / -log10(by_cg ? own->cg.reduction : own->gmres.reduction);
    cycle->fresh_pace = isnan(cycle->fresh_pace) ? cycle->pace : cycle->fresh_pace;
  }
  return status;
}

const kerf_graph *solid_linear_iteration(const solid_solver *solver) {
  const solid_krylov *own = solver->systems;
  return own->cg.context ? &own->cg.batches[0] : &own->gmres.steps[1];
}

const char *solid_method_name(const solid_solver *solver) {
  static const char *const names[][2] = {{"GMRES with multigrid", "CG with multigrid"},
                                         {"GMRES with Jacobi", "CG with Jacobi"}};
  return solver->direct
             ? "direct factors"
             : names[solver->jacobi.context != NULL][solver->systems->cg.context != NULL];
}
