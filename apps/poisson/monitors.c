/* The solution at points, and whole for ParaView. */
#include "apps/poisson/results.h"

#include <string.h>

kerf_status poisson_points_sample(const poisson_run *run, int monitor, double *values,
                                  kerf_error *error) {
  const int count = run->spec->monitors[monitor].point_count;
  for (int p = 0; p < count; p++) {
    const kerf_location *point = &run->model->points[monitor][p];
    kerf_pool scratch = {0};
    double *weights = NULL;
    values[p] = 0;
    if (point->cell == KERF_ELSEWHERE)
      continue;
    KERF_TRY(
        poisson_solution_weights(&run->solution, &scratch, &point->reference, 1, &weights, error));
    poisson_solution_at(&run->solution, point->cell, weights, 1, &values[p]);
    kerf_pool_release(&scratch);
  }
  kerf_comm_sums(values, count); /* which is exact, as all terms but one are zero */
  return KERF_OK;
}

static kerf_status write_points(poisson_run *run, int monitor, kerf_error *error) {
  const poisson_monitor *spec = &run->spec->monitors[monitor];
  const int dimension = kerf_mesh_dimension(run->model->meshes[0].mesh);
  const char *name = NULL;
  kerf_csv csv = {0};
  KERF_FORMAT(&run->context.pool, name, error, "%s.csv", spec->name);
  kerf_status status = record_open_table(&run->record, name,
                                         dimension == 2 ? "x,y,value" : "x,y,z,value", &csv, error);
  for (int p = 0; p < spec->point_count && status == KERF_OK; p++) {
    double row[4];
    memcpy(row, spec->points[p].at, sizeof spec->points[p].at);
    row[dimension] = run->readings[monitor].values[p];
    status = kerf_csv_row(&csv, row, error);
  }
  KERF_TRY(record_close_table(&csv, status, error));
  run->readings[monitor].file = name;
  return KERF_OK;
}

/* The solution at the same reference points of every cell. */
typedef struct {
  const poisson_solution *solution;
  int count;
  double *weights;
} sampler;

static void sample_cell(const void *context, int field, kerf_index cell, double *values) {
  const sampler *from = context;
  (void)field;
  poisson_solution_at(from->solution, cell, from->weights, from->count, values);
}

static kerf_status write_fields(poisson_run *run, int monitor, kerf_pool *scratch,
                                kerf_error *error) {
  static const kerf_vtu_field field = {"u", 1};
  const poisson_mesh *finest = poisson_model_finest(run->model);
  const kerf_mesh *mesh = finest->mesh;
  const int order = record_grid_order(mesh, run->spec->order);
  const char *name = run->spec->monitors[monitor].name;
  double nodes[KERF_VTU_ANY_NODE_LIMIT][3];
  sampler at_nodes = {&run->solution, kerf_vtu_nodes_of(mesh->shape, order, nodes), NULL};
  KERF_TRY(poisson_solution_weights(&run->solution, scratch, nodes, at_nodes.count,
                                    &at_nodes.weights, error));
  const kerf_vtu grid = {.mesh = mesh,
                         .order = order,
                         .field_count = 1,
                         .fields = &field,
                         .evaluate = sample_cell,
                         .context = &at_nodes};
  KERF_TRY(record_write_cells(&run->record, scratch, name, grid, finest->materials, error));
  return record_grid_name(&run->context.pool, name, kerf_ranks(), -1, &run->readings[monitor].file,
                          error);
}

static kerf_status write_monitor(poisson_run *run, int monitor, kerf_pool *scratch,
                                 kerf_error *error) {
  const poisson_monitor *spec = &run->spec->monitors[monitor];
  if (spec->type == POISSON_FIELDS)
    return write_fields(run, monitor, scratch, error);
  KERF_TAKE(&run->context.pool, run->readings[monitor].values, spec->point_count, error);
  KERF_TRY(poisson_points_sample(run, monitor, run->readings[monitor].values, error));
  return run->record.output ? write_points(run, monitor, error) : KERF_OK;
}

kerf_status poisson_monitors_write(poisson_run *run, kerf_error *error) {
  kerf_status status = KERF_OK;
  for (int m = 0; m < run->spec->monitor_count && status == KERF_OK; m++) {
    kerf_pool scratch = {0};
    status = write_monitor(run, m, &scratch, error);
    kerf_pool_release(&scratch);
  }
  return status;
}
