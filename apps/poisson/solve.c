/* Sets a solver up, and takes right sides through it a batch at a time. */
#include "apps/poisson/solver.h"

#include <kerf/system.h>
#include <string.h>

static bool is_single(const poisson_solver *solver) {
  return strcmp(solver->model->spec->precision, "f32") == 0;
}

static void place_mesh(poisson_solver *solver) {
  const poisson_case *spec = solver->model->spec;
  double low[3], high[3], length = 0;
  kerf_whole_bounds(solver->model->meshes[0].mesh, low, high);
  for (int d = 0; d < 3; d++) {
    solver->parameters[POISSON_ORIGIN + d] = (low[d] + high[d]) / 2;
    length = fmax(length, high[d] - low[d]);
  }
  solver->parameters[POISSON_LENGTH] = exp2(round(log2(length)));
  solver->parameters[POISSON_EXACT] = spec->has_exact && !spec->exact.text ? spec->exact.number : 0;
  solver->parameters[POISSON_AMPLITUDE] = 1;
  for (int d = 0; d < spec->velocity_count; d++)
    solver->parameters[POISSON_VELOCITY + d] =
        spec->velocity[d].text ? 0 : spec->velocity[d].number;
  if (spec->sides.count > 0)
    case_arguments_at(spec->file, 1, solver->parameters + POISSON_ARGUMENTS);
}

static kerf_status discretise(poisson_solver *solver, kerf_error *error) {
  const poisson_model *model = solver->model;
  const poisson_mesh *finest = &model->meshes[model->mesh_count - 1];
  kerf_pool *pool = &solver->context->pool;
  KERF_TRY(poisson_plan_make(model, &solver->plan, error));
  place_mesh(solver);
  KERF_TRY(kerf_basis_create(pool, finest->mesh->shape, model->spec->order, &solver->basis, error));
  KERF_TRY(kerf_basis_create(pool, finest->mesh->shape, finest->mesh->degree, &solver->map, error));
  KERF_TRY(poisson_grid_create(solver, finest, model->spec->order, &solver->grid, error));
  KERF_TAKE(pool, solver->u, solver->grid.numbering.node_count, error);
  KERF_TAKE(pool, solver->work, solver->grid.numbering.node_count, error);
  KERF_TRY(poisson_operator_create(solver, &solver->grid, POISSON_TERMS, is_single(solver),
                                   &solver->terms, error));
  KERF_TRY(kerf_operator_vector(&solver->terms, &solver->x, error));
  KERF_TRY(kerf_operator_vector(&solver->terms, &solver->r, error));
  return kerf_operator_apply(&solver->terms, &solver->integration, solver->x, solver->r, error);
}

static kerf_status make_krylov(poisson_solution *solution, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  kerf_linear preconditioner;
  KERF_TRY(poisson_preconditioner(solver, solution, &preconditioner, error));
  solution->factors = solver->direct ? kerf_direct_describe(solver->direct) : NULL;
  const kerf_linear matrix = kerf_operator_linear(&solver->op);
  return solver->model->spec->solver.gmres
             ? kerf_gmres_create(solver->context, matrix, preconditioner, solver->x, solver->r,
                                 &solver->gmres, error)
             : kerf_cg_create(solver->context, matrix, preconditioner, solver->x, solver->r,
                              &solver->cg, error);
}

static kerf_status check_file(const poisson_case *spec, int64_t dofs, kerf_error *error) {
  const kerf_stack *stack = &spec->sides.stack;
  if (!stack->path || stack->length == dofs)
    return KERF_OK;
  return CASE_REFUSE(
      case_find(case_root(spec->file), "right_sides"), "file", error,
      "%s has %lld right sides of %lld numbers, and the mesh has %lld nodes; let the "
      "first axis count the right sides, and give a number for each node, fixed or not",
      stack->path, (long long)stack->count, (long long)stack->length, (long long)dofs);
}

kerf_status poisson_set_up(kerf_context *context, const poisson_model *model, int64_t sides,
                           poisson_solution *solution, kerf_error *error) {
  const poisson_method *method = &model->spec->solver;
  const double start = kerf_clock_seconds();
  *solution = (poisson_solution){.batch = 1,
                                 .tolerance = method->tolerance,
                                 .set_up_seconds = NAN,
                                 .seconds = NAN,
                                 .reduction = NAN,
                                 .residual = NAN,
                                 .l2_error = NAN,
                                 .max_value = NAN,
                                 .min_value = NAN,
                                 .energy = NAN};
  KERF_TAKE(&context->pool, solution->solver, 1, error);
  poisson_solver *solver = solution->solver;
  solver->context = context;
  solver->model = model;
  if (poisson_is_condensed(method))
    KERF_TRY(poisson_prehandled_plan(solution, sides > 0 ? sides : 1, error));
  KERF_TRY(discretise(solver, error));
  solution->dofs = kerf_numbering_total(&solver->grid.numbering);
  solution->geometry = solver->plan.geometry;
  solution->values = solver->u;
  KERF_TRY(check_file(model->spec, solution->dofs, error));
  KERF_TRY(poisson_examine(solver, error));
  KERF_TRY(poisson_fixed_create(solver, error));
  KERF_TRY(poisson_operator_create(solver, &solver->grid, POISSON_OPERATOR, is_single(solver),
                                   &solver->op, error));
  KERF_TRY(poisson_state_create(solver, error));
  KERF_TRY(method->type == POISSON_PREHANDLED ? poisson_prehandled_create(solution, error)
                                              : make_krylov(solution, error));
  KERF_TRY(kerf_device_wait(context->device, error));
  solution->set_up_seconds = kerf_comm_max(kerf_clock_seconds() - start);
  return KERF_OK;
}

static kerf_status run_condensed(poisson_solution *solution, kerf_error *error) {
  kerf_prehandled *condensed = &solution->solver->condensed;
  const kerf_status status = kerf_prehandled_solve(condensed, error);
  solution->history = condensed->history;
  solution->iterations = 0;
  for (int pass = 0; pass < condensed->pass_count; pass++)
    solution->iterations += condensed->pass_iterations[pass];
  return status;
}

static kerf_status run_krylov(poisson_solution *solution, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  const poisson_method *method = &solver->model->spec->solver;
  const int limit = method->max_iterations;
  if (!solution->history && solver->direct)
    KERF_TRY(kerf_direct_factor(solver->direct, error));
  if (!solution->history)
    KERF_TAKE(&solver->context->pool, solution->history, (size_t)limit + 1, error);
  solver->cg.history = solver->gmres.history = solver->whole.history = solution->history;
  const kerf_status status =
      solution->whole ? kerf_multilevel_solve(&solver->whole, solution->tolerance, limit, error)
      : method->gmres ? kerf_gmres_solve(&solver->gmres, solution->tolerance, limit, error)
                      : kerf_cg_solve(&solver->cg, solution->tolerance, limit, error);
  solution->iterations = solution->whole ? solver->whole.iterations
                         : method->gmres ? solver->gmres.iterations
                                         : solver->cg.iterations;
  KERF_TRY(status);
  return kerf_device_wait(solver->context->device, error);
}

static kerf_status iterate(poisson_solution *solution, kerf_error *error) {
  const poisson_solver *solver = solution->solver;
  const poisson_method *method = &solver->model->spec->solver;
  KERF_TRY(kerf_device_wait(solver->context->device, error));
  kerf_comm_barrier();
  const double start = kerf_clock_seconds();
  const kerf_status status =
      solution->condensed ? run_condensed(solution, error) : run_krylov(solution, error);
  solution->seconds += kerf_clock_seconds() - start;
  solution->history_length = solution->history ? solution->iterations + 1 : 0;
  solution->reduction = solution->history ? solution->history[solution->iterations] : NAN;
  if (status != KERF_OK)
    kerf_error_set(error, "%s: %s%s", case_path(solver->model->spec->file), error->message,
                   solution->iterations >= method->max_iterations ? " (solver.max_iterations)"
                   : method->type == POISSON_MULTIGRID && solver->plan.single_cycle &&
                           !is_single(solver)
                       ? "; a badly conditioned case may need solver.precision = \"f64\""
                       : "");
  return status;
}

/* Poses right side i, or with `solved` concludes it. */
static kerf_status take_side(poisson_solution *solution, const poisson_feed *feed, int64_t i,
                             bool solved, poisson_residual *first, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  const int column = (int)(i % solution->batch);
  poisson_side side = {0};
  if (feed)
    KERF_TRY(feed->get(feed->self, i, &side, error));
  if (!solved) {
    KERF_TRY(poisson_pose(solver, &side, first, error));
    return solution->condensed
               ? kerf_graph_run(solver->context, &solver->columns[column].put, error)
               : KERF_OK;
  }
  if (solution->condensed) {
    KERF_TRY(kerf_graph_run(solver->context, &solver->columns[column].take, error));
    solution->iterations = solution->condensed->iterations[column];
  }
  solution->total_iterations += solution->iterations;
  KERF_TRY(poisson_conclude(solution, &side, *first, error));
  return feed ? feed->done(feed->self, i, error) : KERF_OK;
}

/* Adds to the message which of the right sides [first, end) failed. */
static kerf_status blame(const poisson_feed *feed, int64_t first, int64_t end, kerf_status status,
                         kerf_error *error) {
  if (status != KERF_OK && feed)
    kerf_error_set(error,
                   end > first + 1 ? "%s (right sides %lld to %lld)" : "%s (right side %lld)",
                   error->message, (long long)feed->first_index + first,
                   (long long)feed->first_index + end - 1);
  return status;
}

kerf_status poisson_solve(poisson_solution *solution, const poisson_feed *feed, kerf_error *error) {
  const int64_t count = feed ? feed->count : 1;
  poisson_residual firsts[solution->batch];
  solution->seconds = 0;
  for (int64_t start = 0; start < count; start += solution->batch) {
    const int64_t end = start + solution->batch < count ? start + solution->batch : count;
    for (int64_t i = start; i < end; i++)
      KERF_TRY(blame(feed, i, i + 1, take_side(solution, feed, i, false, &firsts[i - start], error),
                     error));
    KERF_TRY(blame(feed, start, end, iterate(solution, error), error));
    for (int64_t i = start; i < end; i++)
      KERF_TRY(blame(feed, i, i + 1, take_side(solution, feed, i, true, &firsts[i - start], error),
                     error));
  }
  return KERF_OK;
}

const kerf_graph *poisson_iteration(const poisson_solution *solution) {
  const poisson_solver *solver = solution->solver;
  if (solution->condensed)
    return kerf_prehandled_iteration(solution->condensed);
  if (solution->whole)
    return kerf_multilevel_iteration(solution->whole);
  return solver->model->spec->solver.gmres ? &solver->gmres.steps[1] : &solver->cg.batches[0];
}

kerf_status poisson_solution_weights(const poisson_solution *solution, kerf_pool *pool,
                                     const double (*references)[3], int count, double **weights,
                                     kerf_error *error) {
  const kerf_basis *basis = &solution->solver->basis;
  KERF_TAKE(pool, *weights, (size_t)count * basis->node_count, error);
  for (int i = 0; i < count; i++)
    kerf_basis_evaluate(basis, references[i], 0, *weights + (size_t)i * basis->node_count);
  return KERF_OK;
}

void poisson_solution_at(const poisson_solution *solution, kerf_index cell, const double *weights,
                         int count, double *values) {
  const poisson_solver *solver = solution->solver;
  const int size = solver->basis.node_count;
  double own[size];
  for (int node = 0; node < size; node++)
    own[node] = solver->u[solver->grid.numbering.indices[(int64_t)cell * size + node]];
  for (int i = 0; i < count; i++, weights += size) {
    values[i] = 0;
    for (int node = 0; node < size; node++)
      values[i] += weights[node] * own[node];
  }
}
