/* What needs the whole field: frames for ParaView, and the error against the exact solution. */
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/results/state.h"

#include <math.h>
#include <unistd.h>

/* The solution at the same reference points of every cell of a shape. */
typedef struct {
  const kerf_mesh *mesh;
  const maxwell_snapshot *snapshot;
  struct {
    kerf_quadrature rule;
    int node_count;
    double *basis; /* [point][node] */
  } of[KERF_SHAPE_COUNT];
} sampler;

/* Gives the points for an element, in memory of pool. */
typedef kerf_status point_chooser(kerf_pool *pool, const maxwell_results *results, kerf_shape shape,
                                  kerf_quadrature *rule, kerf_error *error);

static kerf_status make_sampler(kerf_pool *pool, const maxwell_results *results,
                                const maxwell_snapshot *snapshot, point_chooser *choose,
                                sampler *made, kerf_error *error) {
  *made = (sampler){.mesh = results->model->mesh, .snapshot = snapshot};
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++) {
    const kerf_element *element = results->elements->of[shape];
    kerf_quadrature *rule = &made->of[shape].rule;
    if (!element)
      continue;
    KERF_TRY(choose(pool, results, shape, rule, error));
    made->of[shape].node_count = element->node_count;
    KERF_TAKE(pool, made->of[shape].basis, rule->count * element->node_count, error);
    for (int p = 0; p < rule->count; p++)
      kerf_element_basis(element, rule->points[p], &made->of[shape].basis[p * element->node_count]);
  }
  return KERF_OK;
}

/* Fills values[point] with Cartesian E and H. */
static void sample_cell(const sampler *from, kerf_index cell, double (*values)[6]) {
  const kerf_shape shape = kerf_mesh_shape(from->mesh, cell);
  const kerf_quadrature *rule = &from->of[shape].rule;
  const bool affine = kerf_mesh_is_affine(from->mesh, cell);
  double nodal[KERF_NODE_LIMIT][6];
  from->snapshot->read(from->snapshot->context, cell, nodal);
  maxwell_combine(rule->count, from->of[shape].node_count, from->of[shape].basis, nodal, values);
  maxwell_geometry geometry = maxwell_geometry_amid(from->mesh, cell, KERF_WHOLE_CELL, 1);
  for (int p = 0; p < rule->count; p++) {
    if (!affine)
      geometry = maxwell_geometry_at(from->mesh, cell, rule->points[p], 1);
    maxwell_to_cartesian(&geometry, values[p]);
  }
}

/* Fills values[point][3] with E (an even field) or H, from the sampler that is half the field's
 * number. */
static void sample_field(const void *context, int field, kerf_index cell, double *values) {
  const sampler *from = (const sampler *)context + field / 2;
  const int count = from->of[kerf_mesh_shape(from->mesh, cell)].rule.count;
  double both[count][6];
  sample_cell(from, cell, both);
  for (int i = 0; i < 3 * count; i++)
    values[i] = both[i / 3][field % 2 * 3 + i % 3];
}

/* It shows the cells as curved as they are. */
static int frame_order(const maxwell_results *results) {
  const int degree = results->model->mesh->degree;
  return results->spec->order > degree ? results->spec->order : degree;
}

static kerf_status frame_points(kerf_pool *pool, const maxwell_results *results, kerf_shape shape,
                                kerf_quadrature *rule, kerf_error *error) {
  KERF_TAKE(pool, rule->points, kerf_lattice_size(shape, frame_order(results)), error);
  rule->count = kerf_vtu_nodes_of(shape, frame_order(results), rule->points);
  return KERF_OK;
}

kerf_status maxwell_frame_list(maxwell_results *results, int monitor, int64_t step, int ranks,
                               kerf_error *error) {
  maxwell_recorder *recorder = &results->recorders[monitor];
  const char *stem = NULL, *name = NULL, *path = NULL;
  KERF_TRY(maxwell_files_frame(&results->pool, recorder, &stem, error));
  KERF_TRY(record_grid_name(&results->pool, stem, ranks, -1, &name, error));
  KERF_FORMAT(&results->pool, path, error, "%s/%s", results->record->folder, name);
  const double *frequencies = recorder->spec->frequencies;
  const double label =
      frequencies ? frequencies[recorder->count] : (double)step * results->run->step;
  if (results->replaying && access(path, F_OK) != 0)
    recorder->lost++;
  else
    KERF_TRY(kerf_pvd_add(&recorder->collection, label, name, error));
  recorder->count++;
  return maxwell_journal_add(results, monitor, step, &(double){ranks}, 1, error);
}

static kerf_status write_frame(maxwell_results *results, kerf_pool *scratch, int monitor,
                               int64_t step, const maxwell_snapshot *parts, int count,
                               kerf_error *error) {
  static const kerf_vtu_field fields[] = {{"E", 3}, {"H", 3}},
                              phasors[] = {{"E_re", 3}, {"H_re", 3}, {"E_im", 3}, {"H_im", 3}};
  const kerf_mesh *mesh = results->model->mesh;
  sampler at_nodes[2];
  KERF_TRY(make_sampler(scratch, results, parts, frame_points, at_nodes, error));
  at_nodes[1] = at_nodes[0];
  at_nodes[1].snapshot = parts + count - 1;
  int32_t *materials; /* counted from 1, as the case counts them */
  KERF_TAKE(scratch, materials, mesh->cell_count, error);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    materials[cell] = results->model->materials[cell] + 1;
  const kerf_vtu grid = {.mesh = mesh,
                         .order = frame_order(results),
                         .time = parts->time,
                         .field_count = 2 * count,
                         .fields = count == 1 ? fields : phasors,
                         .evaluate = sample_field,
                         .context = at_nodes,
                         .label_name = "material",
                         .labels = materials};
  const char *stem = NULL;
  maxwell_recorder *recorder = &results->recorders[monitor];
  kerf_comm_share(&recorder->count, sizeof recorder->count);
  KERF_TRY(maxwell_files_frame(scratch, recorder, &stem, error));
  KERF_TRY(record_write_grid(results->record, scratch, stem, &grid, error));
  return results->record->output ? maxwell_frame_list(results, monitor, step, kerf_ranks(), error)
                                 : KERF_OK;
}

kerf_status maxwell_frame_write(maxwell_results *results, int monitor,
                                const maxwell_snapshot *parts, int count, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status =
      write_frame(results, &scratch, monitor, results->run->steps, parts, count, error);
  kerf_pool_release(&scratch);
  return status;
}

/* Integrals of |E|^2 + Z0^2 |H|^2, over a volume in mesh units. */
typedef struct {
  sampler at_points;
  double difference, exact;
} comparison;

static kerf_status error_points(kerf_pool *pool, const maxwell_results *results, kerf_shape shape,
                                kerf_quadrature *rule, kerf_error *error) {
  return kerf_quadrature_create(pool, shape, results->spec->order + 2, false, rule, error);
}

static kerf_status compare_cell(const maxwell_results *results, comparison *sums, kerf_index cell,
                                kerf_error *error) {
  const kerf_mesh *mesh = results->model->mesh;
  const kerf_quadrature *rule = &sums->at_points.of[kerf_mesh_shape(mesh, cell)].rule;
  double columns[3][3], point[3], exact[MAXWELL_COMPONENTS], values[rule->count][6];
  sample_cell(&sums->at_points, cell, values);
  for (int p = 0; p < rule->count; p++) {
    const double jacobian = kerf_mesh_jacobian(mesh, cell, rule->points[p], columns);
    kerf_mesh_position(mesh, cell, rule->points[p], point);
    KERF_TRY(maxwell_case_field(results->spec, results->spec->exact, point,
                                sums->at_points.snapshot->time, exact, error));
    for (int c = 0; c < MAXWELL_COMPONENTS; c++) {
      const double weight =
          jacobian * rule->weights[p] * (c < 3 ? 1 : MAXWELL_IMPEDANCE * MAXWELL_IMPEDANCE);
      const double difference = values[p][c] - exact[c];
      sums->difference += weight * difference * difference;
      sums->exact += weight * exact[c] * exact[c];
    }
  }
  return KERF_OK;
}

static kerf_status measure_error(maxwell_results *results, kerf_pool *scratch,
                                 const maxwell_snapshot *snapshot, kerf_error *error) {
  const kerf_mesh *mesh = results->model->mesh;
  comparison sums = {0};
  KERF_TRY(make_sampler(scratch, results, snapshot, error_points, &sums.at_points, error));
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    KERF_TRY(compare_cell(results, &sums, cell, error));
  sums.difference = kerf_comm_sum(sums.difference);
  sums.exact = kerf_comm_sum(sums.exact);
  results->l2_error = sqrt(sums.difference) * pow(mesh->unit, kerf_mesh_dimension(mesh) / 2.0);
  results->relative_l2_error = sums.exact > 0 ? sqrt(sums.difference / sums.exact) : NAN;
  return KERF_OK;
}

/* A frame falls on the first step at or after each multiple of `every`, and on the last step. */
static int64_t next_frame(const maxwell_run *run, const maxwell_monitor *monitor, int64_t step) {
  const double slack = 1e-6; /* in steps: a multiple that is on a step, but for rounding */
  if (monitor->every == 0)
    return run->planned_steps;
  const double gap = fmax(1, monitor->every / run->step);
  const double frame = floor(((double)step - 1 + slack) / gap) + 1;
  const double due = fmax((double)step, ceil(frame * gap - slack));
  return due < (double)run->planned_steps ? (int64_t)due : run->planned_steps;
}

int64_t maxwell_results_next_snapshot(const maxwell_results *results, int64_t step) {
  if (step > results->run->planned_steps)
    return INT64_MAX;
  int64_t next = results->spec->exact ? results->run->planned_steps : INT64_MAX;
  for (int m = 0; m < results->spec->monitor_count; m++) {
    const maxwell_monitor *monitor = &results->spec->monitors[m];
    if (monitor->type == MAXWELL_FIELDS && next_frame(results->run, monitor, step) < next)
      next = next_frame(results->run, monitor, step);
  }
  return next;
}

kerf_status maxwell_results_snapshot(maxwell_results *results, int64_t step,
                                     const maxwell_snapshot *snapshot, kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_status status = KERF_OK;
  for (int m = 0; status == KERF_OK && m < results->spec->monitor_count; m++) {
    maxwell_recorder *recorder = &results->recorders[m];
    if (recorder->spec->type == MAXWELL_FIELDS &&
        next_frame(results->run, recorder->spec, step) == step)
      status = write_frame(results, &scratch, m, step, snapshot, 1, error);
    if (status == KERF_OK && recorder->spec->type == MAXWELL_FIELDS &&
        step == results->run->planned_steps)
      status = maxwell_slice_take(results, m, snapshot, 1, error);
  }
  if (status == KERF_OK && results->spec->exact && step == results->run->planned_steps)
    status = measure_error(results, &scratch, snapshot, error);
  kerf_pool_release(&scratch);
  return status;
}
