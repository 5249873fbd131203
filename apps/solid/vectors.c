/* The host's arithmetic on the device's vectors. */
#include "apps/solid/solver.h"

#include <string.h>

enum { ADDING = SOLID_INERTIAL + 1, COPYING, DOTTING, TASK_COUNT };

struct solid_tasks {
  kerf_graph graphs[TASK_COUNT][SOLID_VECTOR_COUNT][SOLID_VECTOR_COUNT];
  kerf_array factors, product;
  kerf_dot dot;
};

kerf_status solid_vectors_create(solid_solver *solver, kerf_error *error) {
  kerf_context *context = solver->context;
  for (int i = 0; i < (solid_is_dynamic(solver->spec) ? SOLID_VECTOR_COUNT : SOLID_VELOCITY); i++)
    KERF_TRY(kerf_operator_vector(&solver->op, &solver->vectors[i], error));
  KERF_TAKE(&context->pool, solver->tasks, 1, error);
  KERF_TRY(kerf_array_create(context->device, KERF_F64, 2, &solver->tasks->factors, error));
  KERF_TRY(kerf_array_create(context->device, KERF_F64, 1, &solver->tasks->product, error));
  KERF_TRY(kerf_dot_create(context, KERF_F64, solver->op.size, &solver->tasks->dot, error));
  solver->tasks->dot.ownership = solver->op.space.ownership;
  memset(solver->work, 0, solver->op.size * sizeof *solver->work);
  for (int64_t i = 0; i < solver->grid.size; i++)
    solver->work[i] = solver->grid.free[i];
  for (int64_t i = 0; i < solver->second.size; i++)
    solver->work[solver->second_start + i] = solver->second.free[i];
  return solid_write(solver, SOLID_FREE, solver->work, error);
}

static kerf_status record(solid_solver *solver, int task, kerf_array out, kerf_array u,
                          kerf_graph *graph, kerf_error *error) {
  const kerf_linear derivative = kerf_operator_linear(&solver->op);
  const kerf_binding bindings[] = {{"u", u},
                                   {"out", out},
                                   {"factors", solver->tasks->factors},
                                   {"weights", solver->vectors[SOLID_FREE]},
                                   {0}};
  if (task == SOLID_RESIDUAL || task == SOLID_INERTIAL)
    return kerf_operator_apply(task == SOLID_RESIDUAL ? &solver->op : &solver->mass, graph, u, out,
                               error);
  if (task == SOLID_JACOBIAN)
    return derivative.record(derivative.self, graph, u, out, error);
  if (task == DOTTING)
    return kerf_dot_record(&solver->tasks->dot, graph, u, out, solver->tasks->product, error);
  if (task == COPYING)
    KERF_TRY(kerf_graph_add(solver->context, graph, "clear", bindings, u.count, error));
  return kerf_graph_add(solver->context, graph, task == SOLID_MASKED ? "multiply" : "axpby",
                        bindings, u.count, error);
}

static kerf_status run(solid_solver *solver, int task, solid_vector out, solid_vector u,
                       kerf_error *error) {
  kerf_graph *graph = &solver->tasks->graphs[task][out][u];
  if (!graph->plan)
    KERF_TRY(record(solver, task, solver->vectors[out], solver->vectors[u], graph, error));
  return kerf_graph_run(solver->context, graph, error);
}

kerf_status solid_blend(solid_solver *solver, solid_vector out, double a, solid_vector u, double b,
                        kerf_error *error) {
  KERF_TRY(kerf_array_write(solver->context->device, solver->tasks->factors, (const double[]){a, b},
                            error));
  return run(solver, b == 0 ? COPYING : ADDING, out, u, error);
}

kerf_status solid_apply(solid_solver *solver, solid_vector out, solid_map map, solid_vector u,
                        kerf_error *error) {
  return run(solver, (int)map, out, u, error);
}

kerf_status solid_dot(solid_solver *solver, solid_vector u, solid_vector v, double *product,
                      kerf_error *error) {
  KERF_TRY(run(solver, DOTTING, u, v, error));
  return kerf_array_read(solver->context->device, product, solver->tasks->product, error);
}

kerf_status solid_read(const solid_solver *solver, double *values, solid_vector u,
                       kerf_error *error) {
  return kerf_array_read(solver->context->device, values, solver->vectors[u], error);
}

kerf_status solid_write(const solid_solver *solver, solid_vector u, const double *values,
                        kerf_error *error) {
  return kerf_array_write(solver->context->device, solver->vectors[u], values, error);
}
