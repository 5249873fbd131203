/* The values that clamps, slip and drains give to the entries that they fix. */
#include "apps/solid/solver.h"

#include "runtime/mesh/vector.h"

/* By Rodrigues' formula. */
static void add_rotation(const solid_boundary *own, double radians, const double position[3],
                         double unit, double shift[3]) {
  double arm[3], once[3], twice[3];
  for (int d = 0; d < 3; d++)
    arm[d] = (position[d] - own->centre[d]) * unit;
  vector_cross(own->axis, arm, once);
  vector_cross(own->axis, once, twice);
  for (int d = 0; d < 3; d++)
    shift[d] += sin(radians) * once[d] + 2 * pow(sin(radians / 2), 2) * twice[d];
}

typedef struct {
  int boundary;
  int64_t node;
  double value[3], angle[3];
} sample;

/* `known` is the last sample, which serves again at its node, and for a load that is uniform. */
static kerf_status prescribe(const solid_solver *solver, solid_step step, int64_t entry,
                             sample *known, double *value, kerf_error *error) {
  const solid_boundary *own = &solver->spec->boundaries[solver->grid.owners[entry]];
  const double *position = solver->grid.positions[entry / 3];
  const bool is_new = known->boundary != solver->grid.owners[entry];
  const bool has_moved = known->node != entry / 3;
  known->boundary = solver->grid.owners[entry];
  known->node = entry / 3;
  if (is_new || (has_moved && !own->value.uniform))
    KERF_TRY(solid_load_at(&own->value, position, step.time, known->value, error));
  if (is_new || (has_moved && !own->angle.uniform))
    KERF_TRY(solid_load_at(&own->angle, position, step.time, known->angle, error));
  double shift[3] = {0};
  add_rotation(own, step.factor * known->angle[0] * M_PI / 180, position, solver->model->mesh->unit,
               shift);
  *value = shift[entry % 3] + step.factor * (own->type == SOLID_SLIP
                                                 ? solver->grid.signs[entry] * known->value[0]
                                                 : known->value[entry % 3]);
  return KERF_OK;
}

/* Any entry of a vector, which keeps its value if it is free. Material points' background starts
 * each step at rest. */
static kerf_status find_value(const solid_solver *solver, solid_step step, int64_t entry,
                              sample known[2], double *value, kerf_error *error) {
  const int64_t node = entry - solver->second_start;
  double values[3] = {0};
  if (entry < solver->grid.size && solver->grid.owners[entry] >= 0) {
    if (solver->before.factor > 0)
      KERF_TRY(prescribe(solver, solver->before, entry, &known[1], values, error));
    KERF_TRY(prescribe(solver, step, entry, known, value, error));
    *value -= *values;
  } else if (node >= 0 && node < solver->second.size && solver->second.owners[node] >= 0) {
    KERF_TRY(solid_load_at(&solver->spec->drains[solver->second.owners[node]].value,
                           solver->second.positions[node], step.time, values, error));
    *value = step.factor * *values / solver->model->scale;
  }
  return KERF_OK;
}

kerf_status solid_shift_fixed(solid_solver *solver, solid_step step, bool *moves,
                              kerf_error *error) {
  sample known[2] = {{.boundary = -1}, {.boundary = -1}};
  double largest = 0;
  bool fails = false;
  for (int64_t i = 0; i < solver->op.size && !fails; i++) {
    double value = solver->u[i];
    fails = find_value(solver, step, i, known, &value, error) != KERF_OK;
    solver->work[i] = value - solver->u[i];
    if (fabs(solver->work[i]) > 1e-15 * fabs(value))
      largest = 1;
  }
  largest = kerf_comm_max(fails ? 2 : largest);
  if (largest == 2) {
    kerf_comm_best(fails, error, sizeof *error);
    return KERF_BAD_INPUT;
  }
  *moves = largest > 0;
  return solid_write(solver, SOLID_SHIFT, solver->work, error);
}
