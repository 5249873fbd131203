/* Stops a field that grows with no source, and says where. */
#include "apps/maxwell/solver.h"

#include <math.h>

/* No medium is active, so the field's norm is at most an earlier norm plus what the sources have
 * put in since. A stable scheme stays within a factor of 3 of that bound. */
static const double GROWTH_LIMIT = 10;

/* Scaled fields start near 1. Below this norm, their squares underflow in single precision. */
static const double NORM_FLOOR = 1e-12;

typedef struct {
  long long tag;
  double centre[3];
} peak_cell;

/* The cell with the largest E or Z0 H. A value that is not finite counts as the largest. */
static peak_cell find_peak(const maxwell_solver *solver, const maxwell_snapshot *snapshot) {
  const kerf_mesh *mesh = solver->model->mesh;
  kerf_index peak = -1;
  double largest = -1;
  for (kerf_index cell = 0; cell < mesh->cell_count && isfinite(largest); cell++) {
    double values[KERF_NODE_LIMIT][6];
    snapshot->read(snapshot->context, cell, values);
    const maxwell_geometry geometry = maxwell_geometry_amid(mesh, cell, KERF_WHOLE_CELL, 1);
    for (int i = 0;
         i < 6 * maxwell_element_of(&solver->space.problem, cell)->node_count && isfinite(largest);
         i++) {
      if (i % 6 == 0)
        maxwell_to_cartesian(&geometry, values[i / 6]);
      const double size = fabs(values[i / 6][i % 6]) * (i % 6 < 3 ? 1 : MAXWELL_IMPEDANCE);
      if (!(size <= largest)) {
        largest = isnan(size) ? INFINITY : size;
        peak = cell;
      }
    }
  }
  peak_cell found = {.tag = peak < 0 ? 0 : mesh->cell_tags[peak]};
  if (peak >= 0)
    maxwell_cell_centre(mesh, peak, found.centre);
  kerf_comm_best(largest, &found, sizeof found);
  return found;
}

static kerf_status report_growth(maxwell_solver *solver, double norm, kerf_error *error) {
  const maxwell_run *run = &solver->run;
  maxwell_snapshot snapshot;
  KERF_TRY(maxwell_take_snapshot(solver, run->steps, &snapshot, error));
  const peak_cell peak = find_peak(solver, &snapshot);
  return KERF_FAIL(error,
                   "the field %s by step %lld (t = %.4g s), most in cell %lld at (%g, %g, %g); the "
                   "time step is %.4g s and its estimated limit %.4g s, so lower time.step, or "
                   "improve the mesh there",
                   isfinite(norm) ? "is growing without a source" : "is no longer finite",
                   (long long)run->steps, snapshot.time, peak.tag, peak.centre[0], peak.centre[1],
                   peak.centre[2], run->step, run->step_limit);
}

kerf_status maxwell_watch_energy(maxwell_solver *solver, double joules[2], kerf_error *error) {
  const int64_t step = solver->run.steps;
  double energies[2];
  KERF_TRY(maxwell_read_energy(solver, &solver->energy_graphs[step % 2], energies, error));

  /* Leapfrog's magnetic part turns negative as it diverges, and the plain sum stays constant. */
  const double norm = sqrt(2 * (fabs(energies[MAXWELL_E]) + fabs(energies[MAXWELL_H])));
  const double bound = step == solver->run.first_step ? norm : solver->bound;
  if (!(isfinite(norm) && norm <= GROWTH_LIMIT * bound))
    return report_growth(solver, norm, error);
  /* Poles, layers and ports hold energy that they may give back. */
  const bool remembers =
      solver->model->in_layer || solver->space.problem.pairs[0] > 0 || solver->ports;
  solver->bound = fmax(NORM_FLOOR, remembers ? bound : fmin(bound, norm));

  const double unit = pow(solver->field_scale, 2) *
                      pow(solver->metres, kerf_mesh_dimension(solver->model->mesh)) /
                      (MAXWELL_IMPEDANCE * MAXWELL_LIGHT_SPEED);
  for (int field = MAXWELL_E; field <= MAXWELL_H; field++)
    joules[field] = unit * energies[field];
  return KERF_OK;
}
