/* The displacement and stress, for ParaView. */
#include "apps/solid/cloud.h"

#include <string.h>

enum { DISPLACEMENT, STRESS, VON_MISES, ENERGY, FIXED_FIELDS };

/* The fields at the same reference points of every cell. After the fixed ones comes any velocity or
 * second field, and then the materials' history. */
typedef struct {
  const solid_run *run;
  int count, field_count;
  kerf_vtu_field *fields;
  double *of_nodes, *of_second, *of_points; /* weights, by point */
} sampler;

/* The output that has this history in a material, or -1. */
static int output_named(const solid_law *law, const char *name) {
  for (int i = 0; i < law->scalar_count; i++)
    if (strcmp(law->scalars[i], name) == 0)
      return SOLID_SCALARS + i;
  return -1;
}

static void sample_cell(const void *context, int field, kerf_index cell, double *values) {
  const sampler *from = context;
  const solid_run *run = from->run;
  const solid_solver *solver = &run->solver;
  const kerf_vtu_field *own = &from->fields[field];
  const int output =
      field == ENERGY
          ? SOLID_ENERGY
          : output_named(&run->spec->materials[run->model->materials[cell]].law, own->name);
  for (int p = 0; p < from->count; p++, values += own->components) {
    const double *weights = from->of_points + (size_t)p * run->samples.point_count;
    double stress[6];
    for (int k = 0; k < 6 && (field == STRESS || field == VON_MISES); k++)
      stress[k] = solid_sample(&run->samples, cell, SOLID_STRESS + k, weights);
    if (own->components == 3)
      solid_interpolate(&solver->grid, field == DISPLACEMENT ? solver->u : solver->work, cell,
                        from->of_nodes + (size_t)p * solver->grid.basis.node_count, values);
    else if (field == FIXED_FIELDS && run->spec->coupling != SOLID_ALONE)
      *values = solid_second_at(solver, cell,
                                from->of_second + (size_t)p * solver->second.basis.node_count);
    else if (field == STRESS)
      memcpy(values, stress, sizeof stress);
    else
      *values = field == VON_MISES ? solid_von_mises(stress)
                : output < 0       ? 0
                                   : solid_sample(&run->samples, cell, output, weights);
  }
}

/* After the fields of a mesh, material points have their first position and volume, and their
 * number. */
static void sample_point(const void *context, int field, kerf_index index, double *values) {
  const sampler *from = context;
  const solid_run *run = from->run;
  const double *point = solid_point(run->cloud, index), *outputs = point + SOLID_POINT_OUTPUTS;
  const solid_law *law = &run->spec->materials[(int)point[SOLID_POINT_MATERIAL]].law;
  const int later = field - from->field_count;
  const int output = field == ENERGY ? SOLID_ENERGY
                     : field == FIXED_FIELDS && run->spec->coupling != SOLID_ALONE
                         ? SOLID_SCALARS + law->scalar_count + SOLID_EXTRA_FIELD
                         : output_named(law, from->fields[field].name);
  for (int k = 0; k < from->fields[field].components; k++)
    values[k] = field == DISPLACEMENT
                    ? (point[SOLID_POINT_PLACE + k] - point[SOLID_POINT_ORIGIN + k]) *
                          run->model->mesh->unit
                : field == STRESS    ? outputs[SOLID_STRESS + k]
                : field == VON_MISES ? solid_von_mises(outputs + SOLID_STRESS)
                : later >= 0         ? point[later == 0   ? SOLID_POINT_ORIGIN + k
                                             : later == 1 ? SOLID_POINT_VOLUME
                                                          : SOLID_POINT_ID]
                : output < 0         ? 0
                                     : outputs[output];
}

static kerf_status write_points(sampler *self, const char *stem, kerf_pool *scratch,
                                kerf_error *error) {
  static const kerf_vtu_field later[] = {{"initial_position", 3}, {"initial_volume", 1}, {"id", 1}};
  const solid_cloud *cloud = self->run->cloud;
  double(*places)[3] = NULL;
  int32_t *materials = NULL;
  KERF_TAKE(scratch, places, cloud->points.count, error);
  KERF_TAKE(scratch, materials, cloud->points.count, error);
  for (int64_t i = 0; i < cloud->points.count; i++) {
    memcpy(places[i], solid_point(cloud, i) + SOLID_POINT_PLACE, sizeof *places);
    materials[i] = (int32_t)solid_point(cloud, i)[SOLID_POINT_MATERIAL] + 1;
  }
  memcpy(self->fields + self->field_count, later, sizeof later);
  const kerf_vtu grid = {NULL,
                         1,
                         solid_time(&self->run->solver),
                         self->field_count + KERF_COUNT(later),
                         self->fields,
                         sample_point,
                         self,
                         "material",
                         materials,
                         (kerf_index)cloud->points.count,
                         (const double(*)[3])places};
  return record_write_grid(&self->run->record, scratch, stem, &grid, error);
}

static kerf_status list_fields(sampler *self, kerf_pool *scratch, kerf_error *error) {
  static const kerf_vtu_field fixed[] = {
      {"displacement", 3}, {"stress", 6}, {"von_mises", 1}, {"energy_density", 1}, {"velocity", 3}};
  static const char *const seconds[] = {"", "pressure", "pore_pressure", "damage"};
  const solid_case *spec = self->run->spec;
  KERF_TAKE(scratch, self->fields,
            2 * KERF_COUNT(fixed) + SOLID_SCALAR_LIMIT * spec->material_count, error);
  memcpy(self->fields, fixed, sizeof fixed);
  self->field_count = FIXED_FIELDS + solid_is_dynamic(spec);
  if (spec->coupling != SOLID_ALONE)
    self->fields[self->field_count++] = (kerf_vtu_field){seconds[spec->coupling], 1};
  for (const solid_material *own = spec->materials; own < spec->materials + spec->material_count;
       own++)
    for (int i = 0, known = 0; i < own->law.scalar_count; i++, known = 0) {
      while (known < self->field_count &&
             strcmp(self->fields[known].name, own->law.scalars[i]) != 0)
        known++;
      if (known == self->field_count)
        self->fields[self->field_count++] = (kerf_vtu_field){own->law.scalars[i], 1};
    }
  return KERF_OK;
}

static kerf_status write_grid(solid_run *run, const char *stem, kerf_pool *scratch,
                              kerf_error *error) {
  const solid_solver *solver = &run->solver;
  const kerf_mesh *mesh = run->model->mesh;
  const int order = record_grid_order(mesh, run->spec->order);
  double nodes[KERF_VTU_ANY_NODE_LIMIT][3];
  sampler self = {run, .count = kerf_vtu_nodes_of(mesh->shape, order, nodes)};
  KERF_TRY(list_fields(&self, scratch, error));
  if (run->cloud)
    return write_points(&self, stem, scratch, error);
  KERF_TAKE(scratch, self.of_nodes, (size_t)self.count * solver->grid.basis.node_count, error);
  KERF_TAKE(scratch, self.of_second, (size_t)self.count * solver->second.basis.node_count, error);
  KERF_TAKE(scratch, self.of_points, (size_t)self.count * run->samples.point_count, error);
  for (size_t p = 0; p < (size_t)self.count; p++) {
    kerf_basis_evaluate(&solver->grid.basis, nodes[p], 0,
                        self.of_nodes + p * solver->grid.basis.node_count);
    if (run->spec->coupling != SOLID_ALONE)
      kerf_basis_evaluate(&solver->second.basis, nodes[p], 0,
                          self.of_second + p * solver->second.basis.node_count);
    solid_sample_weights(&run->samples, nodes[p], self.of_points + p * run->samples.point_count);
  }
  if (solid_is_dynamic(run->spec))
    KERF_TRY(solid_read(solver, solver->work, SOLID_VELOCITY, error));
  const kerf_vtu grid = {.mesh = mesh,
                         .order = order,
                         .time = solid_time(solver),
                         .field_count = self.field_count,
                         .fields = self.fields,
                         .evaluate = sample_cell,
                         .context = &self};
  return record_write_cells(&run->record, scratch, stem, grid, run->model->materials, error);
}

/* A frame is due when the time has passed a multiple of `every`. */
static kerf_status write_monitor(solid_run *run, int monitor, bool ending, kerf_pool *scratch,
                                 kerf_error *error) {
  const solid_monitor *spec = &run->spec->monitors[monitor];
  solid_recorder *recorder = &run->recorders[monitor];
  const double time = solid_time(&run->solver), slack = 1 + 1e-12;
  const char *stem = NULL;
  if (spec->every == 0 && ending) {
    KERF_TRY(write_grid(run, spec->name, scratch, error));
    return record_grid_name(&run->context.pool, spec->name, kerf_ranks(), -1, &recorder->file,
                            error);
  }
  if (spec->every == 0 ||
      (recorder->frame_count > 0 && (ending ? time * (2 - slack) <= recorder->shown
                                            : floor(time * slack / spec->every) <=
                                                  floor(recorder->shown * slack / spec->every))))
    return KERF_OK;
  KERF_TRY(solid_frame_stem(scratch, run, monitor, &stem, error));
  KERF_TRY(write_grid(run, stem, scratch, error));
  return solid_report_frame(run, monitor, error);
}

kerf_status solid_fields_write(solid_run *run, bool ending, kerf_error *error) {
  kerf_status status = KERF_OK;
  for (int m = 0; m < run->spec->monitor_count && status == KERF_OK; m++) {
    kerf_pool scratch = {0};
    status =
        run->spec->monitors[m].is_fields ? write_monitor(run, m, ending, &scratch, error) : KERF_OK;
    kerf_pool_release(&scratch);
  }
  return status;
}
