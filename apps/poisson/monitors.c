/* The solution at points, and whole for ParaView. */
#include "apps/poisson/results.h"

#include <kerf/csv.h>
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
  const char *name = NULL, *path = NULL;
  kerf_csv csv = {0};
  kerf_error later;
  KERF_FORMAT(&run->context.pool, name, error, "%s.csv", spec->name);
  KERF_TRY(kerf_output_claim(run->record.output, name, &path, error));
  kerf_status status =
      kerf_csv_open(&csv, path, dimension == 2 ? "x,y,value" : "x,y,z,value", error);
  for (int p = 0; p < spec->point_count && status == KERF_OK; p++) {
    double row[4];
    memcpy(row, spec->points[p].at, sizeof spec->points[p].at);
    row[dimension] = run->readings[monitor].values[p];
    status = kerf_csv_row(&csv, row, error);
  }
  const kerf_status closed = kerf_csv_close(&csv, status == KERF_OK ? error : &later);
  KERF_TRY(status);
  KERF_TRY(closed);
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
  const int order = run->spec->order > mesh->degree ? run->spec->order : mesh->degree;
  const char *name = run->spec->monitors[monitor].name;
  double nodes[KERF_VTU_ANY_NODE_LIMIT][3];
  sampler at_nodes = {&run->solution, kerf_vtu_nodes_of(mesh->shape, order, nodes), NULL};
  KERF_TRY(poisson_solution_weights(&run->solution, scratch, nodes, at_nodes.count,
                                    &at_nodes.weights, error));
  int32_t *materials = NULL; /* counted from 1, as the case counts them */
  KERF_TAKE(scratch, materials, mesh->cell_count, error);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    materials[cell] = finest->materials[cell] + 1;
  const kerf_vtu grid = {.mesh = mesh,
                         .order = order,
                         .field_count = 1,
                         .fields = &field,
                         .evaluate = sample_cell,
                         .context = &at_nodes,
                         .label_name = "material",
                         .labels = materials};
  KERF_TRY(record_write_grid(&run->record, scratch, name, &grid, error));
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
