/* Steps in time, cut where they fail. Inertia is by Chung and Hulbert's generalised alpha method,
 * with the forces averaged over a step and not the displacements, so that history is needed only at
 * its ends. */
#include "apps/solid/solver.h"

/* After so few iterations the stride doubles. */
enum { EASY_ITERATIONS = 8 };

typedef struct {
  double of_mass, of_force; /* the weights of the step's start */
  double beta, gamma;
} scheme;

static scheme scheme_of(const solid_solver *solver) {
  const double rho = solver->spec->analysis.spectral_radius;
  const double of_mass = (2 * rho - 1) / (rho + 1), of_force = rho / (rho + 1);
  return (scheme){of_mass, of_force, pow(1 - of_mass + of_force, 2) / 4, 0.5 - of_mass + of_force};
}

/* SOLID_MOTION = factor times the acceleration at SOLID_U, plus `earlier` times the last. */
static kerf_status find_motion(solid_solver *solver, double length, double factor, double earlier,
                               kerf_error *error) {
  const double beta = scheme_of(solver).beta, scale = factor / (beta * length * length);
  KERF_TRY(solid_blend(solver, SOLID_MOTION, 1, SOLID_U, 0, error));
  KERF_TRY(solid_blend(solver, SOLID_MOTION, -1, SOLID_LAST, 1, error));
  KERF_TRY(solid_blend(solver, SOLID_MOTION, -scale * length, SOLID_VELOCITY, scale, error));
  return solid_blend(solver, SOLID_MOTION, earlier - factor * (0.5 - beta) / beta,
                     SOLID_ACCELERATION, 1, error);
}

static kerf_status add_mass_times(solid_solver *solver, solid_vector u, kerf_error *error) {
  KERF_TRY(solid_apply(solver, SOLID_WORK, SOLID_INERTIAL, u, error));
  return solid_blend(solver, SOLID_FORCE, 1, SOLID_WORK, 1, error);
}

kerf_status solid_add_inertia(solid_solver *solver, solid_step step, kerf_error *error) {
  const scheme own = scheme_of(solver);
  const double rest = 1 - own.of_force;
  KERF_TRY(find_motion(solver, step.length, (1 - own.of_mass) / rest, own.of_mass / rest, error));
  KERF_TRY(add_mass_times(solver, SOLID_MOTION, error));
  return solid_blend(solver, SOLID_FORCE, own.of_force / rest, SOLID_EARLIER, 1, error);
}

static kerf_status carry_motion(solid_solver *solver, solid_step step, kerf_error *error) {
  const double gamma = scheme_of(solver).gamma;
  KERF_TRY(find_motion(solver, step.length, 1, 0, error));
  KERF_TRY(
      solid_blend(solver, SOLID_VELOCITY, step.length * (1 - gamma), SOLID_ACCELERATION, 1, error));
  KERF_TRY(solid_blend(solver, SOLID_VELOCITY, step.length * gamma, SOLID_MOTION, 1, error));
  KERF_TRY(solid_blend(solver, SOLID_ACCELERATION, 1, SOLID_MOTION, 0, error));
  KERF_TRY(solid_apply(solver, SOLID_EARLIER, SOLID_RESIDUAL, SOLID_U, error));
  KERF_TRY(solid_blend(solver, SOLID_FORCE, 1, SOLID_EARLIER, 0, error));
  return add_mass_times(solver, SOLID_ACCELERATION, error);
}

static kerf_status find_outputs(solid_solver *solver, solid_step step, bool commit,
                                kerf_error *error) {
  KERF_TRY(solid_load_terms(solver, step, commit, error));
  return kerf_graph_run(solver->context, &solver->advancing, error);
}

static kerf_status accept(solid_solver *solver, solid_step step, kerf_error *error) {
  double force = 0;
  if (solid_is_dynamic(solver->spec))
    KERF_TRY(carry_motion(solver, step, error));
  KERF_TRY(solid_dot(solver, SOLID_FORCE, SOLID_FORCE, &force, error));
  solver->progress.force = fmax(solver->progress.force, sqrt(force));
  KERF_TRY(find_outputs(solver, step, true, error));
  KERF_TRY(solid_blend(solver, SOLID_LAST, 1, SOLID_U, 0, error));
  return solid_read(solver, solver->u, SOLID_U, error);
}

/* The mass times the acceleration balances the force at rest. */
static kerf_status accelerate(solid_solver *solver, kerf_error *error) {
  const kerf_array *vectors = solver->vectors;
  kerf_jacobi *jacobi = NULL;
  kerf_graph inversion = {0};
  kerf_cg *cg = NULL;
  KERF_TAKE(&solver->context->pool, jacobi, 1, error);
  KERF_TAKE(&solver->context->pool, cg, 1, error);
  *jacobi = (kerf_jacobi){solver->context, vectors[SOLID_SHIFT]};
  KERF_TRY(kerf_operator_diagonal(&solver->mass, &inversion, jacobi->diagonal, error));
  KERF_TRY(kerf_jacobi_invert(jacobi, &inversion, vectors[SOLID_FREE], error));
  KERF_TRY(kerf_graph_run(solver->context, &inversion, error));
  KERF_TRY(solid_apply(solver, SOLID_EARLIER, SOLID_RESIDUAL, SOLID_U, error));
  KERF_TRY(solid_blend(solver, SOLID_RIGHT, -1, SOLID_EARLIER, 0, error));
  const kerf_array lent[] = {vectors[SOLID_ACCELERATION], vectors[SOLID_RIGHT],
                             vectors[SOLID_CHANGE], vectors[SOLID_WORK]};
  KERF_TRY(kerf_cg_create_in(solver->context, kerf_operator_linear(&solver->mass),
                             kerf_jacobi_linear(jacobi), lent, cg, error));
  if (kerf_cg_solve(cg, 1e-12, 10000, error) != KERF_OK)
    return KERF_FAIL(error, "the acceleration at t = 0: %s", error->message);
  KERF_TRY(solid_blend(solver, SOLID_FORCE, 1, SOLID_EARLIER, 0, error));
  return add_mass_times(solver, SOLID_ACCELERATION, error);
}

static double step_length(const solid_solver *solver) {
  return solver->spec->analysis.stop / (double)solver->spec->analysis.steps;
}

/* Into `work`. */
static kerf_status find_velocity(solid_solver *solver, kerf_error *error) {
  for (int64_t node = 0; node < solver->grid.numbering.node_count; node++)
    KERF_TRY(solid_load_at(&solver->spec->velocity, solver->grid.positions[node], 0,
                           solver->work + 3 * node, error));
  return KERF_OK;
}

kerf_status solid_try_loads(solid_solver *solver, kerf_error *error) {
  const double length = step_length(solver), times[] = {length, solver->spec->analysis.stop};
  bool moves = false;
  for (int i = 0; i < KERF_COUNT(times); i++) {
    KERF_TRY(solid_load_terms(solver, (solid_step){times[i], length, 1}, false, error));
    KERF_TRY(solid_shift_fixed(solver, (solid_step){times[i], length, 1}, &moves, error));
  }
  return find_velocity(solver, error);
}

kerf_status solid_start(solid_solver *solver, kerf_error *error) {
  const bool dynamic = solid_is_dynamic(solver->spec);
  KERF_TRY(find_outputs(solver, (solid_step){0, step_length(solver), dynamic}, false, error));
  if (!dynamic)
    return KERF_OK;
  KERF_TRY(find_velocity(solver, error));
  KERF_TRY(solid_write(solver, SOLID_WORK, solver->work, error));
  KERF_TRY(solid_apply(solver, SOLID_VELOCITY, SOLID_MASKED, SOLID_WORK, error));
  return accelerate(solver, error);
}

/* With no time passing, a material stays as it is. */
kerf_status solid_resume(solid_solver *solver, kerf_error *error) {
  KERF_TRY(solid_blend(solver, SOLID_U, 1, SOLID_LAST, 0, error));
  KERF_TRY(solid_read(solver, solver->u, SOLID_U, error));
  return find_outputs(solver, (solid_step){.time = solid_time(solver)}, false, error);
}

/* A constant load is all there from the start, so a cut first step takes only its share of the
 * loads. A static analysis has those of its end. */
static solid_step plan_step(const solid_solver *solver) {
  const solid_analysis *analysis = &solver->spec->analysis;
  const solid_progress *at = &solver->progress;
  const double end = at->done + at->fraction + at->stride;
  return (solid_step){
      analysis->stop * (analysis->type == SOLID_STATIC ? 1 : end / (double)analysis->steps),
      at->stride * step_length(solver), analysis->type == SOLID_DYNAMIC ? 1 : fmin(1, end)};
}

kerf_status solid_advance(solid_solver *solver, solid_step *step, bool *moved, kerf_error *cause,
                          kerf_error *error) {
  const scheme own = scheme_of(solver);
  solid_progress *at = &solver->progress;
  *step = plan_step(solver);
  if (solid_is_dynamic(solver->spec))
    solver->inertia =
        (1 - own.of_mass) / ((1 - own.of_force) * own.beta * step->length * step->length);
  KERF_TRY(solid_newton(solver, *step, cause, error));
  *moved = !*cause->message;
  if (!*moved && at->stride > ldexp(1, -solver->spec->solver.max_cuts) && !solver->model->linear) {
    *cause->message = '\0';
    at->stride /= 2;
    at->cuts++;
  }
  if (!*moved)
    return KERF_OK;
  KERF_TRY(accept(solver, *step, error));
  at->fraction += at->stride;
  at->done += floor(at->fraction);
  at->fraction -= floor(at->fraction);
  if ((solver->iterate_count <= EASY_ITERATIONS + 1 || solid_is_staggered(solver)) &&
      at->stride < 1 && fmod(at->fraction, 2 * at->stride) == 0)
    at->stride *= 2;
  return KERF_OK;
}
