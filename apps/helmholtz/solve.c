/* One solve. The scattered field starts as minus the incident one on the walls that fix it, and the
 * factors give the rest from the weak form of that. */
#include "apps/helmholtz/solver.h"

#include <kerf/system.h>

void helmholtz_tune(helmholtz_solver *solver, int solve) {
  const helmholtz_model *model = solver->model;
  const helmholtz_setting setting = helmholtz_setting_of(model, solve);
  const helmholtz_medium background = helmholtz_medium_of(model, model->background, setting.step);
  const double squared = setting.vacuum_k * setting.vacuum_k;
  solver->setting = setting;
  solver->parameters =
      (helmholtz_parameters){.k = setting.k,
                             .direction = {setting.direction[0], setting.direction[1]},
                             .a0 = creal(background.a),
                             .b0 = creal(background.b) * squared};
  for (int i = 0; i < 4; i++) {
    solver->parameters.box[i / 2][i % 2] = model->layer.shape.box[i / 2][i % 2];
    solver->parameters.strength[i / 2][i % 2] = model->layer.strength[i / 2][i % 2] / setting.k;
  }
  for (int m = 0; m < model->spec->material_count; m++) {
    solver->media[m] = helmholtz_medium_of(model, m, setting.step);
    solver->media[m].b *= squared;
  }
}

static double since(double start) {
  return kerf_comm_max(kerf_clock_seconds() - start);
}

kerf_status helmholtz_assemble(const helmholtz_solver *solver, double *seconds, kerf_error *error) {
  KERF_TRY(kerf_device_wait(solver->context->device, error));
  const double start = kerf_clock_seconds();
  KERF_TRY(kerf_graph_run(solver->context, &solver->assembling, error));
  KERF_TRY(kerf_device_wait(solver->context->device, error));
  *seconds = since(start);
  return KERF_OK;
}

kerf_status helmholtz_fill(helmholtz_solver *solver, helmholtz_cost *cost, kerf_error *error) {
  const double start = kerf_clock_seconds();
  KERF_TRY(kerf_operator_reload(&solver->op, &solver->wanted, error));
  KERF_TRY(kerf_assembly_reload(&solver->assembly, &solver->wanted, error));
  KERF_TRY(helmholtz_assemble(solver, &cost->assembly, error));
  KERF_TRY(
      kerf_assembly_download(&solver->assembly, &solver->context->pool, &solver->matrix, error));
  cost->transfer = fmax(0, since(start) - cost->assembly);
  return KERF_OK;
}

kerf_status helmholtz_prepare(helmholtz_solver *solver, int solve, helmholtz_cost *cost,
                              kerf_error *error) {
  *cost = solve == 0 ? solver->first : (helmholtz_cost){0};
  helmholtz_tune(solver, solve);
  if (solve % solver->model->spec->angle_count > 0)
    return kerf_array_write(solver->context->device, solver->op.parameters,
                            solver->wanted.parameters, error);
  return solve == 0 ? KERF_OK : helmholtz_fill(solver, cost, error);
}

static kerf_status find_load(const helmholtz_solver *solver, kerf_error *error) {
  kerf_device *device = solver->context->device;
  for (const helmholtz_pin *pin = solver->pins; pin < solver->pins + solver->pin_count; pin++)
    solver->held[pin->node] = -helmholtz_incident(&solver->setting, pin->at);
  if (solver->pin_count > 0)
    KERF_TRY(kerf_array_write(device, solver->x, (const double *)solver->held, error));
  KERF_TRY(kerf_graph_run(solver->context, &solver->applying, error));
  KERF_TRY(kerf_array_read(device, (double *)solver->load, solver->r, error));
  for (kerf_index node = 0; node < solver->numbering.node_count; node++)
    solver->load[node] = solver->assembly.fixed[node] ? solver->held[node] : -solver->load[node];
  return KERF_OK;
}

/* Says which solve has failed. */
static kerf_status blame(const helmholtz_solver *solver, kerf_status status, kerf_error *error) {
  const helmholtz_case *spec = solver->model->spec;
  if (status == KERF_OK)
    return KERF_OK;
  if (spec->swept >= 0) {
    const double complex eps = spec->materials[spec->swept].eps_r[solver->setting.step];
    kerf_error_prefix(error, "with eps_r = %g%+gj", creal(eps), cimag(eps));
  }
  kerf_error_prefix(error, "%s: at %.10g Hz, a wavelength of %.10g", case_path(spec->file),
                    solver->setting.frequency, solver->setting.wavelength);
  return status;
}

kerf_status helmholtz_solve(helmholtz_solver *solver, int solve, helmholtz_cost *cost,
                            kerf_error *error) {
  double start = kerf_clock_seconds();
  if (solve % solver->model->spec->angle_count == 0) {
    KERF_TRY(blame(solver, kerf_direct_factor(solver->direct, error), error));
    cost->factor = since(start);
    start = kerf_clock_seconds();
  }
  KERF_TRY(find_load(solver, error));
  const kerf_status status =
      kerf_direct_solve(solver->direct, (const double *)solver->load, (double *)solver->u, error);
  KERF_TRY(blame(solver, status, error));
  cost->solve = since(start);
  cost->residual = kerf_direct_describe(solver->direct)->residual;
  return KERF_OK;
}
