/* u starts as the fixed values, and the Krylov solver finds the rest. The device sees each field
 * divided by its largest entry, so that the squares of any units stay in range. */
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
  KERF_TAKE(pool, solver->load, solver->grid.numbering.node_count, error);
  KERF_TAKE(pool, solver->work, solver->grid.numbering.node_count, error);
  KERF_TRY(poisson_operator_create(solver, &solver->grid, POISSON_TERMS, is_single(solver),
                                   &solver->terms, error));
  KERF_TRY(kerf_operator_vector(&solver->terms, &solver->x, error));
  KERF_TRY(kerf_operator_vector(&solver->terms, &solver->r, error));
  return kerf_operator_apply(&solver->terms, &solver->integration, solver->x, solver->r, error);
}

kerf_status poisson_set_up(kerf_context *context, const poisson_model *model,
                           poisson_solution *solution, kerf_error *error) {
  const poisson_method *method = &model->spec->solver;
  const double start = kerf_clock_seconds();
  kerf_linear preconditioner;
  *solution = (poisson_solution){.set_up_seconds = NAN,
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
  KERF_TRY(discretise(solver, error));
  solution->dofs = kerf_numbering_total(&solver->grid.numbering);
  solution->geometry = solver->plan.geometry;
  KERF_TRY(poisson_examine(solver, error));
  KERF_TRY(poisson_operator_create(solver, &solver->grid, POISSON_OPERATOR, is_single(solver),
                                   &solver->op, error));
  KERF_TRY(kerf_operator_apply(&solver->op, &solver->application, solver->x, solver->r, error));
  KERF_TRY(poisson_preconditioner(solver, solution, &preconditioner, error));
  solution->factors = solver->direct ? kerf_direct_describe(solver->direct) : NULL;
  const kerf_linear matrix = kerf_operator_linear(&solver->op);
  KERF_TRY(method->gmres ? kerf_gmres_create(context, matrix, preconditioner, solver->x, solver->r,
                                             &solver->gmres, error)
                         : kerf_cg_create(context, matrix, preconditioner, solver->x, solver->r,
                                          &solver->cg, error));
  KERF_TRY(kerf_device_wait(context->device, error));
  solution->set_up_seconds = kerf_comm_max(kerf_clock_seconds() - start);
  return KERF_OK;
}

/* Writes values over *size, the largest of them, by way of solver->work. */
static kerf_status write_scaled(const poisson_solver *solver, const double *values, kerf_array to,
                                double *size, kerf_error *error) {
  double largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (int64_t i = 0; i < to.count; i++)
    largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
  largest = kerf_comm_max(largest);
  *size = largest > 0 ? ldexp(1, ilogb(largest)) : 1;
#pragma omp parallel for
  for (int64_t i = 0; i < to.count; i++)
    solver->work[i] = values[i] / *size;
  return kerf_array_write(solver->context->device, to, solver->work, error);
}

/* Leaves u over *size in solver->x, and its residual on the unknowns, over *scale, in solver->r. */
typedef struct {
  double size, scale, norm;
} residual;

static kerf_status find_residual(const poisson_solver *solver, residual *found, kerf_error *error) {
  const kerf_numbering *numbering = &solver->grid.numbering;
  double *work = solver->work, squares = 0;
  KERF_TRY(write_scaled(solver, solver->u, solver->x, &found->size, error));
  KERF_TRY(kerf_graph_run(solver->context, &solver->application, error));
  KERF_TRY(kerf_array_read(solver->context->device, work, solver->r, error));
#pragma omp parallel for
  for (kerf_index node = 0; node < numbering->node_count; node++)
    work[node] = solver->grid.free[node] * (solver->load[node] - found->size * work[node]);
  KERF_TRY(write_scaled(solver, work, solver->r, &found->scale, error));
  for (kerf_index node = numbering->foreign_count; node < numbering->node_count; node++)
    squares += work[node] * work[node];
  found->norm = found->scale * sqrt(kerf_comm_sum(squares));
  return KERF_OK;
}

static kerf_status iterate(poisson_solution *solution, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  const poisson_method *method = &solver->model->spec->solver;
  kerf_comm_barrier();
  const double start = kerf_clock_seconds();
  if (solver->direct && kerf_direct_factor(solver->direct, error) != KERF_OK)
    return KERF_FAIL(error, "%s: %s", case_path(solver->model->spec->file), error->message);
  KERF_TAKE(&solver->context->pool, solution->history, (size_t)method->max_iterations + 1, error);
  solver->cg.history = solver->gmres.history = solution->history;
  const kerf_status status =
      method->gmres
          ? kerf_gmres_solve(&solver->gmres, method->tolerance, method->max_iterations, error)
          : kerf_cg_solve(&solver->cg, method->tolerance, method->max_iterations, error);
  solution->seconds = kerf_clock_seconds() - start;
  solution->iterations = method->gmres ? solver->gmres.iterations : solver->cg.iterations;
  solution->reduction = solution->history[solution->iterations];
  if (status != KERF_OK)
    kerf_error_set(error, "%s: %s%s", case_path(solver->model->spec->file), error->message,
                   solution->iterations >= method->max_iterations ? " (solver.max_iterations)"
                   : method->type == POISSON_MULTIGRID && solver->plan.single_cycle &&
                           !is_single(solver)
                       ? "; a badly conditioned case may need solver.precision = \"f64\""
                       : "");
  return status;
}

static kerf_status measure(poisson_solution *solution, double size, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  const kerf_mesh *mesh = solver->grid.part->mesh;
  const double volume =
      pow(solver->parameters[POISSON_LENGTH] * mesh->unit, kerf_shapes[mesh->shape].dimension);
  double most = -INFINITY, least = INFINITY, total = 0;
#pragma omp parallel for reduction(max : most) reduction(min : least)
  for (int64_t i = 0; i < solver->x.count; i++) {
    most = solver->u[i] > most ? solver->u[i] : most;
    least = solver->u[i] < least ? solver->u[i] : least;
  }
  solution->max_value = kerf_comm_max(most);
  solution->min_value = -kerf_comm_max(-least);
  solver->parameters[POISSON_AMPLITUDE] = size;
  KERF_TRY(poisson_integrate(solver, POISSON_ENERGY, &total, error));
  solution->energy = total / 2 * size * size * volume / solver->parameters[POISSON_VOLUME];
  if (!solver->model->spec->has_exact)
    return KERF_OK;
  KERF_TRY(poisson_integrate(solver, POISSON_ERROR, &total, error));
  solution->l2_error = size * sqrt(fabs(total) * volume);
  if (!isfinite(total))
    return CASE_REFUSE(
        case_root(solver->model->spec->file), "exact", error,
        "is not finite everywhere; look for a division by zero, or a function outside its domain");
  return KERF_OK;
}

kerf_status poisson_solve(poisson_solution *solution, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  residual first, last;
  KERF_TRY(find_residual(solver, &first, error));
  KERF_TRY(iterate(solution, error));
  KERF_TRY(kerf_array_read(solver->context->device, solver->work, solver->x, error));
#pragma omp parallel for
  for (int64_t i = 0; i < solver->x.count; i++)
    solver->u[i] += first.scale * solver->work[i];
  KERF_TRY(find_residual(solver, &last, error));
  solution->residual = first.norm > 0 ? last.norm / first.norm : 0;
  return measure(solution, last.size, error);
}

const kerf_graph *poisson_iteration(const poisson_solution *solution) {
  const poisson_solver *solver = solution->solver;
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
