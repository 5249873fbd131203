/* What is taken from each solve: the field at points and whole, its far field, and a picture. */
#include "apps/helmholtz/results.h"

enum { NODE_LIMIT = (KERF_ORDER_LIMIT + 1) * (KERF_ORDER_LIMIT + 1) };

kerf_status helmholtz_readings_create(helmholtz_run *run, kerf_error *error) {
  const size_t solves = helmholtz_solve_count(run->spec);
  kerf_pool *pool = &run->context.pool;
  KERF_TAKE(pool, run->costs, solves, error);
  KERF_TAKE(pool, run->readings, run->spec->monitor_count, error);
  for (int m = 0; m < run->spec->monitor_count; m++) {
    const helmholtz_monitor *monitor = &run->spec->monitors[m];
    if (monitor->type == HELMHOLTZ_POINTS)
      KERF_TAKE(pool, run->readings[m].values, solves * monitor->count, error);
    if (monitor->type != HELMHOLTZ_FAR_FIELD)
      continue;
    KERF_TAKE(pool, run->readings[m].widths, solves * monitor->count, error);
    KERF_TAKE(pool, run->readings[m].totals, solves, error);
  }
  return KERF_OK;
}

static kerf_status sample_points(const helmholtz_run *run, int monitor, kerf_pool *scratch,
                                 double complex *values, kerf_error *error) {
  const helmholtz_monitor *spec = &run->spec->monitors[monitor];
  const helmholtz_solver *solver = &run->solver;
  for (int p = 0; p < spec->count; p++) {
    const kerf_location *point = &run->model->points[monitor][p];
    helmholtz_table table;
    if (point->cell == KERF_ELSEWHERE)
      continue;
    KERF_TRY(helmholtz_tabulate(scratch, &solver->basis, 0, &point->reference, 1, &table, error));
    helmholtz_scattered_at(solver, &table, point->cell, &values[p]);
    values[p] += helmholtz_incident(&solver->setting, spec->points[p].at);
    values[p] *= run->spec->amplitude;
  }
  kerf_comm_sums((double *)values, 2 * spec->count); /* all terms but one are zero */
  return KERF_OK;
}

typedef struct {
  const helmholtz_solver *solver;
  helmholtz_table field, map;
} sampler;

/* The fields are the real and imaginary parts of the total one, and then of the scattered one. */
static void sample_cell(const void *context, int field, kerf_index cell, double *values) {
  const sampler *from = context;
  double complex u[NODE_LIMIT];
  double places[NODE_LIMIT][2];
  helmholtz_scattered_at(from->solver, &from->field, cell, u);
  if (field < 2)
    helmholtz_places_at(from->solver, &from->map, cell, places);
  for (int p = 0; p < from->field.point_count; p++) {
    const double complex wave =
        field < 2 ? helmholtz_incident(&from->solver->setting, places[p]) : 0;
    const double complex value = from->solver->model->spec->amplitude * (u[p] + wave);
    values[p] = field % 2 ? cimag(value) : creal(value);
  }
}

static kerf_status write_grid(const helmholtz_run *run, const char *stem, kerf_pool *scratch,
                              kerf_error *error) {
  const kerf_vtu_field fields[] = {{run->spec->is_hz ? "Hz_re" : "Ez_re", 1},
                                   {run->spec->is_hz ? "Hz_im" : "Ez_im", 1},
                                   {"scattered_re", 1},
                                   {"scattered_im", 1}};
  const kerf_mesh *mesh = run->model->mesh;
  const int order = record_grid_order(mesh, run->spec->order);
  double nodes[NODE_LIMIT][3];
  const int count = kerf_vtu_nodes_of(mesh->shape, order, nodes);
  sampler from = {.solver = &run->solver};
  KERF_TRY(helmholtz_tabulate(scratch, &run->solver.basis, 0, nodes, count, &from.field, error));
  KERF_TRY(helmholtz_tabulate(scratch, &run->solver.map, 0, nodes, count, &from.map, error));
  const kerf_vtu grid = {.mesh = mesh,
                         .order = order,
                         .time = run->solved + 1,
                         .field_count = KERF_COUNT(fields),
                         .fields = fields,
                         .evaluate = sample_cell,
                         .context = &from};
  return record_write_cells(&run->record, scratch, stem, grid, run->model->materials, error);
}

/* The solves of a sweep are the times of a collection. */
static kerf_status write_fields(helmholtz_run *run, int monitor, int solve, kerf_pool *scratch,
                                kerf_error *error) {
  const int solves = helmholtz_solve_count(run->spec);
  const char *name = run->spec->monitors[monitor].name, *file = NULL;
  const case_phrase stem = helmholtz_stem(name, solve, solves);
  helmholtz_reading *reading = &run->readings[monitor];
  KERF_TRY(write_grid(run, stem.text, scratch, error));
  if (solves == 1)
    return record_grid_name(&run->context.pool, name, kerf_ranks(), -1, &reading->file, error);
  if (!run->record.output)
    return KERF_OK;
  if (solve == 0) {
    KERF_FORMAT(&run->context.pool, reading->file, error, "%s.pvd", name);
    KERF_TRY(
        kerf_output_claim(run->record.output, reading->file, &reading->collection.path, error));
  }
  KERF_TRY(record_grid_name(scratch, stem.text, kerf_ranks(), -1, &file, error));
  return kerf_pvd_add(&reading->collection, solve + 1, file, error);
}

static kerf_status read_all(helmholtz_run *run, int solve, kerf_pool *scratch, kerf_error *error) {
  for (int m = 0; m < run->spec->monitor_count; m++) {
    const helmholtz_monitor *monitor = &run->spec->monitors[m];
    const helmholtz_reading *reading = &run->readings[m];
    const size_t first = (size_t)solve * monitor->count;
    if (monitor->type == HELMHOLTZ_POINTS)
      KERF_TRY(sample_points(run, m, scratch, reading->values + first, error));
    else if (monitor->type == HELMHOLTZ_FAR_FIELD)
      KERF_TRY(helmholtz_far_field(&run->solver, monitor, scratch, reading->widths + first,
                                   &reading->totals[solve], error));
    else
      KERF_TRY(write_fields(run, m, solve, scratch, error));
  }
  return solve == 0 ? helmholtz_picture_make(&run->solver, scratch, &run->picture, error) : KERF_OK;
}

kerf_status helmholtz_monitors_read(helmholtz_run *run, int solve, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = read_all(run, solve, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
