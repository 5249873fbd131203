/* What is computed from a case's functions before solving, and what they may not be. */
#include "apps/poisson/solver.h"

kerf_status poisson_choose_integrand(poisson_solver *solver, poisson_integrand integrand,
                                     kerf_error *error) {
  solver->parameters[POISSON_INTEGRAND] = integrand;
  return kerf_array_write(solver->context->device, solver->terms.parameters, solver->parameters,
                          error);
}

kerf_status poisson_integrate(poisson_solver *solver, poisson_integrand integrand, double *total,
                              kerf_error *error) {
  const kerf_numbering *numbering = &solver->grid.numbering;
  kerf_context *context = solver->context;
  long double sum = 0;
  KERF_TRY(poisson_choose_integrand(solver, integrand, error));
  KERF_TRY(kerf_graph_run(context, &solver->integration, error));
  KERF_TRY(kerf_array_read(context->device, solver->work, solver->r, error));
  for (kerf_index node = numbering->foreign_count; node < numbering->node_count; node++)
    sum += solver->work[node];
  *total = kerf_comm_sum((double)sum);
  return KERF_OK;
}

static bool find_node(const poisson_solver *solver, const double *values, case_phrase *place) {
  return problem_find_node(solver->grid.part->mesh, &solver->basis, &solver->grid.numbering, values,
                           place);
}

static kerf_status check_sign(poisson_solver *solver, poisson_integrand integrand, const char *key,
                              const char *fault, kerf_error *error) {
  case_phrase place;
  double total = 0;
  KERF_TRY(poisson_integrate(solver, integrand, &total, error));
  if (!find_node(solver, solver->work, &place))
    return KERF_OK;
  return CASE_REFUSE(case_root(solver->model->spec->file), key, error,
                     "%s near %s, or has no value there; change the function", fault, place.text);
}

kerf_status poisson_check_finite(const poisson_solver *solver, const double *values,
                                 const char *what, kerf_error *error) {
  case_phrase place;
#pragma omp parallel for
  for (kerf_index node = 0; node < solver->grid.numbering.node_count; node++)
    solver->work[node] = !isfinite(values[node]);
  if (!find_node(solver, solver->work, &place))
    return KERF_OK;
  return CASE_REFUSE(
      case_root(solver->model->spec->file), NULL, error,
      "%s is not finite near %s; look for a division by zero, or a function outside its domain",
      what, place.text);
}

/* With no fixed value and nothing that absorbs, any constant could be added on a piece of the mesh.
 */
static kerf_status check_regular(poisson_solver *solver, kerf_error *error) {
  const kerf_numbering *numbering = &solver->grid.numbering;
  const bool absorbs = solver->plan.has_mass || solver->plan.has_robin;
  double *marks = solver->work, total = 0;
  case_phrase place;
  if (absorbs)
    KERF_TRY(poisson_integrate(solver, POISSON_ABSORBING, &total, error));
#pragma omp parallel for
  for (kerf_index node = 0; node < numbering->node_count; node++)
    marks[node] = !solver->grid.free[node] || (absorbs && marks[node] != 0);
  KERF_TRY(kerf_numbering_flood(numbering, marks, error));
#pragma omp parallel for
  for (kerf_index node = 0; node < numbering->node_count; node++)
    marks[node] = 1 - marks[node];
  if (!find_node(solver, marks, &place))
    return KERF_OK;
  return CASE_REFUSE(
      case_root(solver->model->spec->file), "boundaries", error,
      "the problem is singular: nothing fixes u on the piece of %s that has the point %s, so any "
      "constant could be added; make one of its faces \"dirichlet\", or give it a positive alpha "
      "or mass",
      solver->grid.part->mesh->name, place.text);
}

static kerf_status check_functions(poisson_solver *solver, double *typical, kerf_error *error) {
  const poisson_case *spec = solver->model->spec;
  double volume = 0, integral = 0;
  for (int i = 0; i < spec->material_count; i++)
    *typical = fmax(
        *typical, spec->materials[i].coefficient.text ? 0 : spec->materials[i].coefficient.number);
  if (solver->plan.has_robin)
    KERF_TRY(check_sign(solver, POISSON_BAD_ALPHA, "boundaries", "an alpha is negative", error));
  if (!solver->plan.varies)
    return KERF_OK;
  KERF_TRY(check_sign(solver, POISSON_BAD_COEFFICIENT, "coefficient", "is not positive", error));
  KERF_TRY(check_sign(solver, POISSON_BAD_MASS, "mass", "is negative", error));
  KERF_TRY(poisson_integrate(solver, POISSON_ONE, &volume, error));
  KERF_TRY(poisson_integrate(solver, POISSON_COEFFICIENT, &integral, error));
  *typical = integral / volume;
  return poisson_check_finite(solver, solver->work, "the coefficient", error);
}

kerf_status poisson_examine(poisson_solver *solver, kerf_error *error) {
  const double metres = solver->parameters[POISSON_LENGTH] * solver->grid.part->mesh->unit;
  double typical = 0, total = 0;
  KERF_TRY(check_functions(solver, &typical, error));
  KERF_TRY(check_regular(solver, error));
  solver->parameters[POISSON_STIFFNESS] = 1 / typical;
  solver->parameters[POISSON_SURFACE] = metres / typical;
  solver->parameters[POISSON_VOLUME] = metres * metres / typical;
  KERF_TRY(poisson_integrate(solver, POISSON_LOAD, &total, error));
  return isfinite(total) ? KERF_OK
                         : poisson_check_finite(solver, solver->work,
                                                "the source, or a boundary's value,", error);
}
