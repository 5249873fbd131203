/* Newton's method with a line search. Its first iteration moves the fixed entries, and takes the
 * others along by the derivative, so that no cell beside a clamp is crushed. */
#include "apps/solid/solver.h"

#include <float.h>
#include <string.h>

enum { SEARCH_LIMIT = 8 };

/* A step is taken if the force along it is no more than this share of what it was, the other way.
 */
static const double OVERSHOOT = 0.8;

/* The loosest tolerance of a linear system. It tightens with the residual, for the quadratic rate.
 */
static const double LOOSEST = 1e-3;

typedef struct {
  solid_solver *solver;
  solid_step step;
  kerf_error *cause, *error;
  double residual, scale; /* the norm of the free entries' forces, and what it is judged by */
  bool moves;             /* the fixed entries have yet to */
  int settled;            /* so many of the last changes were negligible */
  int breakdowns;         /* of the linear solver, before this attempt */
} attempt;

/* Leaves the free entries of the force in SOLID_RIGHT. */
static kerf_status take_norm(attempt *self) {
  KERF_TRY(solid_apply(self->solver, SOLID_RIGHT, SOLID_MASKED, SOLID_FORCE, self->error));
  KERF_TRY(solid_dot(self->solver, SOLID_RIGHT, SOLID_RIGHT, &self->residual, self->error));
  self->residual = sqrt(self->residual);
  return KERF_OK;
}

static kerf_status evaluate(attempt *self) {
  KERF_TRY(solid_apply(self->solver, SOLID_FORCE, SOLID_RESIDUAL, SOLID_U, self->error));
  if (solid_is_dynamic(self->solver->spec))
    KERF_TRY(solid_add_inertia(self->solver, self->step, self->error));
  return take_norm(self);
}

/* Adds to the cause where the force is not a number, or else the largest. */
static kerf_status give_up(attempt *self, const char *reason) {
  solid_solver *solver = self->solver;
  const kerf_error kept = *self->cause;
  case_phrase place = {""};
  KERF_TRY(evaluate(self));
  KERF_TRY(solid_read(solver, solver->work, SOLID_RIGHT, self->error));
  for (int64_t node = 0; node < solver->grid.numbering.node_count; node++) {
    const double *force = solver->work + 3 * node,
                 size = hypot(force[0], hypot(force[1], force[2]));
    /* Nodes inside cells come last, and show best which cell it is. */
    solver->work[node] =
        isfinite(size) ? size : DBL_MAX / (node < solver->grid.numbering.surface_count ? 2 : 1);
  }
  const bool found = problem_find_node(solver->model->mesh, &solver->grid.basis,
                                       &solver->grid.numbering, solver->work, &place);
  if (!isfinite(self->residual))
    kerf_error_set(self->cause,
                   "the cell at %s is inverted, or its material or load has no value there",
                   place.text);
  else
    kerf_error_set(self->cause, "%s%.*s%s%s", reason,
                   (int)strcspn(kept.message, ";"), /* a linear solver's advice is for others */
                   kept.message, found ? "; the largest force out of balance is at " : "",
                   place.text);
  return KERF_OK;
}

static int count_breakdowns(const solid_solver *solver) {
  return solver->context->breakdowns + solid_direct_breakdowns(solver);
}

/* Takes a failure of the linear solver, whose message is in `error`. A shorter step may cure a
 * breakdown. Any other failure may be this rank's alone, and ends the run. */
static kerf_status judge_failure(attempt *self, kerf_status status, const char *reason) {
  if (count_breakdowns(self->solver) == self->breakdowns)
    return status;
  *self->cause = *self->error;
  return give_up(self, reason);
}

static double linear_tolerance(const attempt *self) {
  const solid_method *method = &self->solver->spec->solver;
  const double enough = 0.01 * method->tolerance * self->scale / self->residual;
  if (method->linear_tolerance > 0)
    return method->linear_tolerance;
  if (solid_is_staggered(self->solver)) /* whose rate is linear anyway */
    return LOOSEST;
  return fmin(LOOSEST, fmax(fmax(enough, 1e-12),
                            self->solver->model->linear ? 0 : self->residual / self->scale));
}

/* SOLID_CHANGE is what to take away. `slope` is its product with the force, which has just been
 * solved for. */
static kerf_status search(attempt *self, double slope, double *length) {
  const double before = self->residual;
  double taken = 0;
  *length = 1;
  for (int i = 0;; i++) {
    double now = 0;
    KERF_TRY(solid_blend(self->solver, SOLID_U, taken - *length, SOLID_CHANGE, 1, self->error));
    KERF_TRY(evaluate(self));
    KERF_TRY(solid_dot(self->solver, SOLID_RIGHT, SOLID_CHANGE, &now, self->error));
    const bool is_good = self->residual <= before || !(slope > 0) || -now <= OVERSHOOT * slope;
    if (self->moves || i == SEARCH_LIMIT || (isfinite(self->residual) && is_good))
      return KERF_OK;
    taken = *length;
    *length *= isfinite(self->residual) ? fmax(0.25, slope / (slope - now)) : 0.5;
  }
}

/* Rounding in the stress moves a node by about that of the body's size. */
static kerf_status judge_change(attempt *self, double length) {
  solid_solver *solver = self->solver;
  double change = 0, whole = 0;
  KERF_TRY(solid_dot(solver, SOLID_CHANGE, SOLID_CHANGE, &change, self->error));
  KERF_TRY(solid_dot(solver, SOLID_U, SOLID_U, &whole, self->error));
  const double rounding =
      solver->model->linear ? 0 : 4 * DBL_EPSILON * solver->size * sqrt((double)solver->dofs);
  const double negligible =
      solver->spec->solver.tolerance * (solid_is_staggered(solver) ? 1e-2 : 1);
  self->settled = !self->moves && length == 1 && sqrt(change) <= negligible * sqrt(whole) + rounding
                      ? self->settled + 1
                      : 0;
  return KERF_OK;
}

static kerf_status iterate(attempt *self, solid_iterate *made) {
  solid_solver *solver = self->solver;
  const bool first = made == solver->iterates + 1;
  int count = 0;
  double slope = 0;
  solver->turn = solid_is_staggered(solver) && (made - solver->iterates) % 2 == 0;
  const kerf_status prepared = solid_linear_prepare(solver, first, self->error);
  if (prepared != KERF_OK)
    return judge_failure(
        self, prepared,
        "the stiffness is singular or negative, as when a body buckles, collapses or is loose: ");
  if (self->moves) {
    KERF_TRY(solid_apply(solver, SOLID_WORK, SOLID_JACOBIAN, SOLID_SHIFT, self->error));
    KERF_TRY(solid_blend(solver, SOLID_FORCE, 1, SOLID_WORK, 1, self->error));
    KERF_TRY(take_norm(self));
    solver->iterates->residual = self->residual;
    self->scale = fmax(self->scale, self->residual);
  }
  const kerf_status solved =
      solid_linear_solve(solver, linear_tolerance(self), &count, self->error);
  solver->progress.newton_iterations++;
  solver->progress.linear_iterations += count;
  solver->progress.most_linear_iterations = fmax(solver->progress.most_linear_iterations, count);
  if (solved != KERF_OK)
    return judge_failure(
        self, solved,
        "the linear system has no solution, as when a body buckles, collapses or is loose: ");
  KERF_TRY(solid_dot(solver, SOLID_FORCE, SOLID_CHANGE, &slope, self->error));
  if (self->moves)
    KERF_TRY(solid_blend(solver, SOLID_U, 1, SOLID_SHIFT, 1, self->error));
  KERF_TRY(search(self, slope, &made->length));
  KERF_TRY(judge_change(self, made->length));
  self->moves = false;
  made->residual = self->residual;
  made->linear_iterations = count;
  solver->iterate_count++;
  return KERF_OK;
}

kerf_status solid_newton(solid_solver *solver, solid_step step, kerf_error *cause,
                         kerf_error *error) {
  const solid_method *method = &solver->spec->solver;
  attempt self = {solver, step, cause, .error = error, .breakdowns = count_breakdowns(solver)};
  *cause->message = '\0';
  solver->iterate_count = 0;
  kerf_status loaded = solid_load_terms(solver, step, false, error);
  if (loaded == KERF_OK)
    loaded = solid_shift_fixed(solver, step, &self.moves, error);
  if (loaded == KERF_BAD_INPUT) { /* a load has no value at this time, and so the step fails */
    *cause = *error;
    return KERF_OK;
  }
  KERF_TRY(loaded);
  KERF_TRY(solid_blend(solver, SOLID_U, 1, SOLID_LAST, 0, error));
  KERF_TRY(evaluate(&self));
  self.scale = fmax(solver->progress.force, self.residual);
  solver->iterates[0] = (solid_iterate){.residual = self.residual};
  solver->iterate_count = 1;
  while (!*cause->message) {
    if (isfinite(self.residual) && !self.moves &&
        (self.settled > solid_is_staggered(solver) ||
         self.residual <= method->tolerance * self.scale))
      break;
    if (!isfinite(self.residual) || solver->iterate_count > method->max_iterations) {
      kerf_error_set(cause, "%.3g of the forces after %d iterations", self.residual / self.scale,
                     method->max_iterations);
      return give_up(&self, "Newton's residual is ");
    }
    KERF_TRY(iterate(&self, &solver->iterates[solver->iterate_count]));
  }
  return KERF_OK;
}
