/* A solve is one pass, or with refinement several rough ones. */
#include "runtime/prehandle/prehandling.h"

#include <math.h>
#include <string.h>

/* Of a rough pass. Their product is the usual tolerance. */
static const double ROUGH = 1e-3, ROUGH_SOLID_CORRECTION = 1e-2;

static double *scales_of(const kerf_prehandling *self, int row) {
  return self->read_scales + (int64_t)row * self->spec.width;
}

/* The cells' weights were divided by the largest, which the solution must be too. */
static kerf_status pass_scales(const kerf_prehandling *self, kerf_error *error) {
  kerf_device *device = self->context->device;
  KERF_TRY(kerf_array_read(device, self->read_scales, self->scales, error));
  for (int column = 0; column < self->spec.width; column++) {
    const double largest = scales_of(self, KERF_SCALE_LOAD)[column];
    if (!isfinite(largest))
      return KERF_REFUSE(error, "a load in column %d is not finite", column);
    scales_of(self, KERF_SCALE_SOLUTION)[column] = largest / self->grouping.largest;
  }
  return kerf_array_write(device, self->scales, self->read_scales, error);
}

static kerf_status iterate(kerf_prehandled *solver, double tolerance, kerf_error *error) {
  kerf_prehandling *self = solver->inner;
  double *history = solver->history;
  for (int pass = 0; pass + 1 < solver->pass_count; pass++)
    history += solver->pass_iterations[pass];
  const double start = *history;
  self->cg.history = history;
  const kerf_status status = kerf_cg_solve(&self->cg, tolerance, self->spec.max_iterations, error);
  solver->pass_iterations[solver->pass_count - 1] = self->cg.iterations;
  for (int i = 0; i <= self->cg.iterations; i++)
    history[i] *= start;
  for (int column = 0; column < self->spec.width; column++)
    solver->iterations[column] += kerf_cg_iterations(&self->cg, column);
  if (status != KERF_OK && self->spec.precision != KERF_IN_F64 &&
      self->cg.iterations < self->spec.max_iterations)
    return KERF_FAIL(error,
                     "CG broke down after %d iterations, as rounding has left its operator "
                     "indefinite; use %s, or a larger tolerance",
                     self->cg.iterations,
                     self->spec.precision > KERF_IN_F32 && self->spec.remedy == KERF_REMEDY_NONE
                         ? "split products"
                     : self->spec.remedy == KERF_REMEDY_REFINE ? "f64"
                                                               : "refinement");
  return status;
}

static kerf_status run_pass(kerf_prehandled *solver, double tolerance, kerf_error *error) {
  const kerf_prehandling *self = solver->inner;
  const bool corrects = solver->pass_count++ > 0;
  KERF_TRY(kerf_graph_run(self->context, &self->condense[corrects], error));
  KERF_TRY(pass_scales(self, error));
  KERF_TRY(self->spec.direct ? kerf_graph_run(self->context, &self->direct, error)
                             : iterate(solver, tolerance, error));
  KERF_TRY(kerf_graph_run(self->context, &self->expand[corrects], error));
  return kerf_array_read(self->context->device, self->read_scales, self->scales, error);
}

/* Of the last correction, over its solution. */
static double largest_change(const kerf_prehandling *self) {
  double largest = 0;
  for (int column = 0; column < self->spec.width; column++) {
    const double size = scales_of(self, KERF_SCALE_SOLUTION)[column];
    const double change = size == 0 ? 0 : scales_of(self, KERF_SCALE_CHANGE)[column] / size;
    largest = isnan(change) ? INFINITY : fmax(largest, change);
  }
  return largest;
}

/* A pass is taken to cut the error by its tolerance, unless a correction shows that it did less. */
static kerf_status refine(kerf_prehandled *solver, kerf_error *error) {
  const kerf_prehandling *self = solver->inner;
  const double rough = self->tiling.macro.dimension == 3 ? ROUGH_SOLID_CORRECTION : ROUGH;
  double left = ROUGH, last = 1;
  KERF_TRY(run_pass(solver, ROUGH, error));
  while (solver->pass_count < KERF_PASS_LIMIT) {
    KERF_TRY(run_pass(solver, rough, error));
    const double change = largest_change(self);
    left = fmax(left, change) * fmax(rough, last > 0 ? change / last : 0);
    last = change;
    if (isfinite(change) &&
        (change <= self->spec.tolerance || left <= 1.001 * self->spec.tolerance))
      return KERF_OK;
  }
  return KERF_FAIL(error,
                   "refinement still changes a solution by %.2g in pass %d; use split products, a "
                   "higher precision or a larger tolerance",
                   last, KERF_PASS_LIMIT);
}

kerf_status kerf_prehandled_solve(kerf_prehandled *solver, kerf_error *error) {
  const kerf_prehandled_spec *spec = &solver->inner->spec;
  memset(solver->iterations, 0, spec->width * sizeof *solver->iterations);
  memset(solver->pass_iterations, 0, sizeof solver->pass_iterations);
  solver->pass_count = 0;
  solver->history[0] = 1;
  return spec->remedy == KERF_REMEDY_REFINE ? refine(solver, error)
                                            : run_pass(solver, spec->tolerance, error);
}

const kerf_graph *kerf_prehandled_iteration(const kerf_prehandled *solver) {
  return solver->inner->spec.direct ? &solver->inner->direct : &solver->inner->cg.batches[0];
}
