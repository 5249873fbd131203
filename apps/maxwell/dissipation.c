/* The power that the upwind flux takes from the field. Let P be the operator without conduction,
 * and without the penalties of walls that absorb. Its curls conserve energy, so that power is
 * -(u, P u), which is the difference in energy between u - s P u and u + s P u, over 2 s. */
#include "apps/maxwell/solver.h"

#include <string.h>

/* P has its penalties times this, so that a faint loss shows in single precision. */
static const double GAIN = 256;

static void keep_flux_penalties(const maxwell_solver *solver, maxwell_update (*rows)[2]) {
  const maxwell_kinds *kinds = &solver->space.kinds;
  const kerf_mesh *mesh = solver->model->mesh;
  const int stride = kerf_mesh_face_stride(mesh);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    const int32_t kind = kinds->of_cell[side / stride];
    const double gain = maxwell_side_takes_energy(&solver->space.problem, side) ? 0 : GAIN;
    for (int field = MAXWELL_E; field <= MAXWELL_H; field++) {
      rows[kind][field].decay = 0;
      rows[kind][field].penalties[side % stride] =
          gain * kinds->rows[kind][field].penalties[side % stride];
    }
  }
}

static kerf_status make_table(maxwell_solver *solver, maxwell_table *table, kerf_error *error) {
  maxwell_space changed = solver->space;
  maxwell_kinds *kinds = &changed.kinds;
  KERF_TAKE(&solver->context.pool, kinds->rows, kinds->count, error);
  memcpy(kinds->rows, solver->space.kinds.rows, kinds->count * sizeof *kinds->rows);
  keep_flux_penalties(solver, kinds->rows);
  return maxwell_space_table(&changed, NULL, 0, table, error);
}

static kerf_status record(maxwell_solver *solver, kerf_error *error) {
  const maxwell_space *space = &solver->space;
  maxwell_table table;
  kerf_array steps;
  KERF_TRY(make_table(solver, &table, error));
  KERF_TRY(kerf_array_of(solver->context.device, space->real,
                         (const double[]){-solver->step, solver->step}, 2, &steps, error));
  if (!solver->vectors[2].memory) { /* a scheme's own is free between steps */
    const size_t before = kerf_device_allocated(solver->context.device);
    KERF_TRY(maxwell_space_vector(space, &solver->vectors[2], error));
    solver->run.device_bytes +=
        (size_t)kerf_comm_sum((double)(kerf_device_allocated(solver->context.device) - before));
  }
  KERF_TAKE(&solver->context.pool, solver->dissipation_graphs, 2, error);
  const kerf_array u = solver->vectors[0], out = solver->vectors[2];
  for (int sign = 0; sign < 2; sign++) {
    const maxwell_stage stage = {u, u, out, kerf_array_part(steps, sign, 1), .table = &table};
    KERF_TRY(maxwell_space_record_all(space, &solver->dissipation_graphs[sign], &stage, error));
    KERF_TRY(maxwell_record_energy(solver, &solver->dissipation_graphs[sign], out, out, error));
  }
  return KERF_OK;
}

kerf_status maxwell_watch_dissipation(maxwell_solver *solver, maxwell_results *results,
                                      const double joules[2], kerf_error *error) {
  const int64_t step = solver->run.steps;
  if (!maxwell_results_wants_dissipation(results, step))
    return KERF_OK;
  if (!solver->dissipation_graphs)
    KERF_TRY(record(solver, error));
  double back[2], on[2], now[2];
  KERF_TRY(maxwell_read_energy(solver, &solver->dissipation_graphs[0], back, error));
  KERF_TRY(maxwell_read_energy(solver, &solver->dissipation_graphs[1], on, error));
  KERF_TRY(maxwell_read_energy(solver, &solver->energy_graphs[0], now, error));
  const double lost = (back[0] - on[0] + back[1] - on[1]) / (2 * GAIN);
  const double share = now[0] + now[1] > 0 ? lost / (now[0] + now[1]) : 0;
  const maxwell_dissipation sample = {step, joules[0], joules[1],
                                      share * (joules[0] + joules[1]) / solver->run.step};
  return maxwell_results_dissipation(results, &sample, error);
}
