/* One right side on the device, before and after a solve. u starts as the fixed values, and the
 * solver finds the rest. It sees the residual over its largest entry, so that the squares of any
 * units stay in range. */
#include "apps/poisson/solver.h"

#include <kerf/block.h>
#include <string.h>

/* The numbers on the device. The pairs are the factors of an axpby. */
enum { DIFFERENCE, GIVEN = 2, SCALING = 4, RESULT = 6, NUMBER_COUNT };

static kerf_array number(const poisson_state *state, int place, int count) {
  return kerf_array_part(state->numbers, place, count);
}

static kerf_status record_axpby(poisson_solver *solver, kerf_graph *graph, int place, kerf_array u,
                                kerf_array out, kerf_error *error) {
  const kerf_binding bindings[] = {
      {"u", u}, {"factors", number(&solver->state, place, 2)}, {"out", out}, {0}};
  return kerf_graph_add(solver->context, graph, "axpby", bindings, out.count, error);
}

static kerf_status record_fixing(poisson_solver *solver, kerf_graph *graph, kerf_array values,
                                 kerf_array u, kerf_error *error) {
  const kerf_binding bindings[] = {
      {"u", u}, {"offsets", solver->fixed.offsets}, {"values", values}, {0}};
  return kerf_graph_add(solver->context, graph, "unpack", bindings, values.count, error);
}

/* Over the nodes that this rank owns. */
static kerf_status record_reduction(poisson_solver *solver, kerf_graph *graph, bool largest,
                                    kerf_array u, kerf_error *error) {
  const int64_t first = solver->grid.numbering.foreign_count;
  const kerf_reduction reduction = {largest, kerf_array_part(u, first, u.count - first),
                                    .out = number(&solver->state, RESULT, 1),
                                    .room = solver->state.room};
  return kerf_block_reduce(solver->context, graph, reduction, error);
}

static kerf_status record_residual(poisson_solver *solver, kerf_error *error) {
  poisson_state *state = &solver->state;
  kerf_dot dot;
  KERF_TRY(record_fixing(solver, &state->residual, solver->fixed.values, solver->x, error));
  KERF_TRY(kerf_operator_apply(&solver->op, &state->residual, solver->x, solver->r, error));
  KERF_TRY(record_axpby(solver, &state->residual, DIFFERENCE, state->load, solver->r, error));
  KERF_TRY(record_fixing(solver, &state->residual, solver->fixed.zeros, solver->r, error));
  KERF_TRY(record_reduction(solver, &state->residual, true, solver->r, error));
  KERF_TRY(kerf_dot_create(solver->context, solver->r.scalar, solver->r.count, &dot, error));
  dot.ownership = solver->op.space.ownership;
  KERF_TRY(record_axpby(solver, &state->norm, SCALING, solver->r, solver->r, error));
  return kerf_dot_record(&dot, &state->norm, solver->r, solver->r, number(state, RESULT, 1), error);
}

kerf_status poisson_state_create(poisson_solver *solver, kerf_error *error) {
  poisson_state *state = &solver->state;
  kerf_context *context = solver->context;
  const kerf_array x = solver->x, r = solver->r;
  const double metres = solver->parameters[POISSON_LENGTH] * solver->grid.part->mesh->unit;
  const double given = solver->parameters[POISSON_VOLUME] /
                       pow(metres, kerf_mesh_dimension(solver->grid.part->mesh));
  const double numbers[NUMBER_COUNT] = {[DIFFERENCE] = 1, -1, [GIVEN] = given, 1};
  KERF_TRY(kerf_array_of(context->device, x.scalar, numbers, NUMBER_COUNT, &state->numbers, error));
  KERF_TRY(kerf_array_create(context->device, x.scalar, kerf_reduction_room(x.count, 1),
                             &state->room, error));
  KERF_TRY(kerf_operator_vector(&solver->terms, &state->load, error));
  KERF_TRY(kerf_operator_apply(&solver->terms, &state->loading, r, state->load, error));
  KERF_TRY(record_axpby(solver, &state->adding, GIVEN, r, state->load, error));
  KERF_TRY(kerf_graph_add(context, &state->clearing, "clear",
                          (const kerf_binding[]){{"out", x}, {0}}, x.count, error));
  KERF_TRY(record_axpby(solver, &state->scaling, SCALING, x, x, error));
  KERF_TRY(kerf_operator_apply(&solver->terms, &state->measuring, x, r, error));
  KERF_TRY(record_reduction(solver, &state->measuring, false, r, error));
  return record_residual(solver, error);
}

static kerf_status run_scaled(const poisson_solver *solver, const kerf_graph *graph, double factor,
                              kerf_error *error) {
  KERF_TRY(kerf_array_write(solver->context->device, number(&solver->state, SCALING, 2),
                            (const double[]){0, factor}, error));
  return kerf_graph_run(solver->context, graph, error);
}

static kerf_status read_result(const poisson_solver *solver, double *result, kerf_error *error) {
  return kerf_array_read(solver->context->device, result, number(&solver->state, RESULT, 1), error);
}

/* A power of two near it, whose inverse is in range too. */
static double scale_of(const poisson_solver *solver, double largest) {
  const double least = solver->x.scalar == KERF_F32 ? 0x1p-120 : 0x1p-1000;
  return largest > 0 ? ldexp(1, ilogb(fmax(largest, least))) : 1;
}

static kerf_status load(poisson_solver *solver, const poisson_side *side, kerf_error *error) {
  const poisson_state *state = &solver->state;
  const bool sources = side->values && solver->model->spec->sides.holds_sources;
  memcpy(solver->parameters + POISSON_ARGUMENTS, side->arguments, sizeof side->arguments);
  if (solver->plan.fixed_values_vary)
    KERF_TRY(poisson_fixed_update(solver, error));
  if (side->values)
    KERF_TRY(kerf_array_write(solver->context->device, solver->r, side->values, error));
  KERF_TRY(
      poisson_choose_integrand(solver, sources ? POISSON_LOAD_AND_FIELD : POISSON_LOAD, error));
  KERF_TRY(kerf_graph_run(solver->context, &state->loading, error));
  return side->values && !sources ? kerf_graph_run(solver->context, &state->adding, error)
                                  : KERF_OK;
}

/* Puts the fixed values into solver->x, and its residual over the scale into solver->r. */
static kerf_status find_residual(poisson_solver *solver, const poisson_side *side,
                                 poisson_residual *found, kerf_error *error) {
  double largest = 0, square = 0;
  KERF_TRY(load(solver, side, error));
  KERF_TRY(kerf_graph_run(solver->context, &solver->state.residual, error));
  KERF_TRY(read_result(solver, &largest, error));
  largest = kerf_comm_max(isfinite(largest) ? largest : INFINITY);
  if (!isfinite(largest))
    return CASE_REFUSE(case_root(solver->model->spec->file), NULL, error,
                       "the residual is not finite; look for such a number among the loads, a "
                       "division by zero, or a function outside its domain");
  found->scale = scale_of(solver, largest);
  KERF_TRY(run_scaled(solver, &solver->state.norm, 1 / found->scale, error));
  KERF_TRY(read_result(solver, &square, error));
  found->norm = found->scale * sqrt(square);
  return KERF_OK;
}

kerf_status poisson_pose(poisson_solver *solver, const poisson_side *side, poisson_residual *first,
                         kerf_error *error) {
  KERF_TRY(kerf_graph_run(solver->context, &solver->state.clearing, error));
  return find_residual(solver, side, first, error);
}

static kerf_status measure(poisson_solver *solver, poisson_integrand integrand, double *total,
                           kerf_error *error) {
  KERF_TRY(poisson_choose_integrand(solver, integrand, error));
  KERF_TRY(kerf_graph_run(solver->context, &solver->state.measuring, error));
  KERF_TRY(read_result(solver, total, error));
  *total = kerf_comm_sum(*total);
  return KERF_OK;
}

static kerf_status read_solution(poisson_solution *solution, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  double most = -INFINITY, least = INFINITY;
  KERF_TRY(kerf_array_read(solver->context->device, solver->u, solver->x, error));
#pragma omp parallel for reduction(max : most) reduction(min : least)
  for (int64_t i = 0; i < solver->x.count; i++) {
    most = solver->u[i] > most ? solver->u[i] : most;
    least = solver->u[i] < least ? solver->u[i] : least;
  }
  solution->max_value = kerf_comm_max(most);
  solution->min_value = -kerf_comm_max(-least);
  return KERF_OK;
}

kerf_status poisson_conclude(poisson_solution *solution, const poisson_side *side,
                             poisson_residual first, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  const kerf_mesh *mesh = solver->grid.part->mesh;
  const double volume =
      pow(solver->parameters[POISSON_LENGTH] * mesh->unit, kerf_mesh_dimension(mesh));
  poisson_residual last;
  double total = 0;
  KERF_TRY(run_scaled(solver, &solver->state.scaling, first.scale, error));
  KERF_TRY(find_residual(solver, side, &last, error));
  solution->residual = first.norm > 0 ? last.norm / first.norm : 0;
  KERF_TRY(read_solution(solution, error));
  const double size = scale_of(solver, fmax(solution->max_value, -solution->min_value));
  solver->parameters[POISSON_AMPLITUDE] = size;
  KERF_TRY(run_scaled(solver, &solver->state.scaling, 1 / size, error));
  KERF_TRY(measure(solver, POISSON_ENERGY, &total, error));
  solution->energy = total / 2 * size * size * volume / solver->parameters[POISSON_VOLUME];
  if (!solver->model->spec->has_exact)
    return KERF_OK;
  KERF_TRY(measure(solver, POISSON_ERROR, &total, error));
  solution->l2_error = size * sqrt(fabs(total) * volume);
  if (!isfinite(total))
    return CASE_REFUSE(
        case_root(solver->model->spec->file), "exact", error,
        "is not finite everywhere; look for a division by zero, or a function outside its domain");
  return KERF_OK;
}
