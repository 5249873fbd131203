/* The numbers that describe a state, from the displacement and the outputs at the points. */
#include "apps/solid/cloud.h"

#include <string.h>

void dposv_(const char *uplo, const int *n, const int *sides, double *a, const int *lda, double *b,
            const int *ldb, int *info, size_t);

static void evaluate_modes(const solid_samples *samples, const double reference[3], double *modes) {
  modes[0] = 1;
  if (samples->mode_count > 1)
    kerf_basis_evaluate(&samples->basis, reference, 0, modes);
}

/* By least squares, which on a hexahedron interpolates. A tetrahedron's stress is an order lower.
 */
static kerf_status make_fit(solid_run *run, kerf_pool *scratch, kerf_error *error) {
  solid_samples *samples = &run->samples;
  const kerf_shape shape = run->model->mesh->shape;
  const int order = run->spec->order - (shape == KERF_TET);
  const int count = samples->mode_count = kerf_lattice_size(shape, order);
  kerf_quadrature rule;
  double *mass = NULL, *modes = NULL;
  int fault = 0;
  KERF_TRY(kerf_quadrature_create(scratch, shape, run->model->points, false, &rule, error));
  if (order > 0)
    KERF_TRY(kerf_basis_create(&run->context.pool, shape, order, &samples->basis, error));
  samples->point_count = rule.count;
  KERF_TAKE(&run->context.pool, samples->fit, (size_t)rule.count * count, error);
  KERF_TAKE(scratch, mass, (size_t)count * count, error);
  KERF_TAKE(scratch, modes, count, error);
  for (int q = 0; q < rule.count; q++) {
    evaluate_modes(samples, rule.points[q], modes);
    for (int i = 0; i < count; i++) {
      samples->fit[q * count + i] = rule.weights[q] * modes[i];
      for (int j = 0; j <= i; j++)
        mass[i * count + j] += rule.weights[q] * modes[i] * modes[j];
    }
  }
  dposv_("U", &count, &rule.count, mass, &count, samples->fit, &count, &fault, 1);
  return fault ? KERF_FAIL(error, "cannot fit a polynomial to the stress in a cell") : KERF_OK;
}

/* Material points keep their own outputs. */
static int first_sampled(const solid_run *run) {
  return run->cloud ? run->model->body_count : 0;
}

kerf_status solid_samples_create(solid_run *run, kerf_error *error) {
  solid_samples *samples = &run->samples;
  kerf_pool *pool = &run->context.pool, scratch = {0};
  KERF_TAKE(pool, samples->outputs, run->model->term_count, error);
  KERF_TAKE(pool, samples->terms, run->model->mesh->cell_count, error);
  KERF_TAKE(pool, samples->places, run->model->mesh->cell_count, error);
  for (int t = first_sampled(run); t < run->model->term_count; t++) {
    const kerf_batch *batch = &run->solver.op.batches[t];
    KERF_TRY(kerf_array_mirror(pool, batch->outputs, &samples->outputs[t], error));
    for (kerf_index place = 0; t < run->model->body_count && place < batch->part.count; place++) {
      samples->terms[batch->part.members[batch->coloring.cells[place]]] = t;
      samples->places[batch->part.members[batch->coloring.cells[place]]] = place;
    }
  }
  run->width = SOLID_ROW_HEAD + SOLID_ON_WIDTH * run->spec->boundary_count;
  KERF_TAKE(pool, run->recorders, run->spec->monitor_count, error);
  for (int m = 0; m < run->spec->monitor_count; m++) {
    run->recorders[m].first = run->width;
    run->width += SOLID_AT_WIDTH * run->spec->monitors[m].point_count;
  }
  KERF_TAKE(pool, run->row, run->width, error);
  const kerf_status status = make_fit(run, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status solid_samples_fetch(solid_run *run, kerf_error *error) {
  for (int t = first_sampled(run); t < run->model->term_count; t++)
    KERF_TRY(kerf_array_download(run->solver.context->device, run->samples.outputs[t],
                                 run->solver.op.batches[t].outputs, error));
  return KERF_OK;
}

static double output_at(const kerf_array *outputs, kerf_index place, int q, int output) {
  return ((const double *)outputs->memory)[kerf_layout_offset(outputs->layout, place, q, output)];
}

void solid_sample_weights(const solid_samples *samples, const double reference[3],
                          double *weights) {
  double modes[KERF_VTU_ANY_NODE_LIMIT];
  evaluate_modes(samples, reference, modes);
  for (int q = 0; q < samples->point_count; q++) {
    weights[q] = 0;
    for (int i = 0; i < samples->mode_count; i++)
      weights[q] += modes[i] * samples->fit[q * samples->mode_count + i];
  }
}

double solid_sample(const solid_samples *samples, kerf_index cell, int output,
                    const double *weights) {
  double sum = 0;
  for (int q = 0; q < samples->point_count; q++)
    sum += weights[q] *
           output_at(&samples->outputs[samples->terms[cell]], samples->places[cell], q, output);
  return sum;
}

void solid_interpolate(const solid_grid *grid, const double *values, kerf_index cell,
                       const double *weights, double vector[3]) {
  const kerf_index *nodes = grid->numbering.indices + (int64_t)cell * grid->numbering.cell_nodes;
  vector[0] = vector[1] = vector[2] = 0;
  for (int i = 0; i < 3 * grid->numbering.cell_nodes; i++)
    vector[i % 3] += weights[i / 3] * values[3L * nodes[i / 3] + i % 3];
}

double solid_second_at(const solid_solver *solver, kerf_index cell, const double *weights) {
  const kerf_numbering *numbering = &solver->second.numbering;
  double sum = 0;
  for (int i = 0; i < numbering->cell_nodes; i++)
    sum += weights[i] * solver->u[solver->second_start +
                                  numbering->indices[(int64_t)cell * numbering->cell_nodes + i]];
  return solver->model->scale * sum;
}

double solid_von_mises(const double stress[6]) {
  double sum = 0;
  for (int d = 0; d < 3; d++)
    sum += pow(stress[d] - stress[(d + 1) % 3], 2) / 2 + 3 * stress[3 + d] * stress[3 + d];
  return sqrt(sum);
}

static void add_cells(const solid_run *run, int term, double *mises) {
  const kerf_array *outputs = &run->samples.outputs[term];
  const solid_material *material = &run->spec->materials[run->model->terms[term].material];
  const int crack = SOLID_SCALARS + material->law.scalar_count + SOLID_FRACTURE;
  long double energy = 0;
  for (kerf_index place = 0; place < run->model->terms[term].part.count; place++)
    for (int q = 0; q < outputs->layout->nodes; q++) {
      double stress[6];
      for (int k = 0; k < 6; k++)
        stress[k] = output_at(outputs, place, q, SOLID_STRESS + k);
      *mises = fmax(*mises, solid_von_mises(stress));
      const double volume = output_at(outputs, place, q, outputs->layout->components - 1);
      energy += volume * output_at(outputs, place, q, SOLID_ENERGY);
      if (material->coupling == SOLID_DAMAGED)
        run->row[SOLID_ROW_FRACTURE] += volume * output_at(outputs, place, q, crack);
    }
  run->row[SOLID_ROW_STRAIN] += (double)energy;
}

/* The area stands in the place of the peak until the ranks have been summed. */
static void add_sides(const solid_run *run, int term, double *peak) {
  const kerf_array *outputs = &run->samples.outputs[term];
  double *sums = solid_row_of_boundary(run, run->model->terms[term].boundary);
  for (kerf_index place = 0; place < run->model->terms[term].part.count; place++)
    for (int q = 0; q < outputs->layout->nodes; q++) {
      const double area = output_at(outputs, place, q, SOLID_SIDE_AREA);
      for (int k = 0; k < SOLID_ON_PEAK; k++)
        sums[k] += area * output_at(outputs, place, q, k);
      sums[SOLID_ON_PEAK] += area;
      *peak = fmax(*peak, output_at(outputs, place, q, SOLID_SIDE_PRESSURE));
    }
}

static kerf_status add_nodes(const solid_run *run, double *largest, kerf_error *error) {
  const solid_solver *solver = &run->solver;
  KERF_TRY(solid_read(solver, solver->work, SOLID_FORCE, error));
  for (int64_t i = solver->op.space.ownership.first; i < solver->grid.size; i++) {
    const double *u = solver->u + i;
    if (solver->grid.owners[i] >= 0)
      solid_row_of_boundary(run, solver->grid.owners[i])[SOLID_ON_FORCE + i % 3] += solver->work[i];
    if (i % 3 == 0 && !run->cloud)
      *largest = fmax(*largest, sqrt(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]));
  }
  return KERF_OK;
}

static void sample_point(const solid_run *run, const kerf_location *at, double *values) {
  double weights[KERF_VTU_ANY_NODE_LIMIT];
  kerf_basis_evaluate(&run->solver.grid.basis, at->reference, 0, weights);
  solid_interpolate(&run->solver.grid, run->solver.u, at->cell, weights, values + SOLID_AT_SHIFT);
  solid_sample_weights(&run->samples, at->reference, weights);
  for (int k = 0; k < 6; k++) {
    values[SOLID_AT_STRESS + k] = solid_sample(&run->samples, at->cell, SOLID_STRESS + k, weights);
    values[SOLID_AT_PRESSURE] -= k < 3 ? values[SOLID_AT_STRESS + k] / 3 : 0;
  }
  const solid_coupling coupling = run->spec->materials[run->model->materials[at->cell]].coupling;
  if (coupling != SOLID_POROUS && coupling != SOLID_DAMAGED)
    return;
  kerf_basis_evaluate(&run->solver.second.basis, at->reference, 0, weights);
  values[coupling == SOLID_POROUS ? SOLID_AT_PRESSURE : SOLID_AT_DAMAGE] =
      solid_second_at(&run->solver, at->cell, weights);
}

/* A contact's displacement is its obstacle's. */
static void finish_boundaries(const solid_run *run, const double *peaks) {
  for (int b = 0; b < run->spec->boundary_count; b++) {
    double *own = solid_row_of_boundary(run, b);
    for (int d = 0; d < 3 && own[SOLID_ON_PEAK] > 0; d++)
      own[SOLID_ON_SHIFT + d] /= own[SOLID_ON_PEAK];
    own[SOLID_ON_PEAK] = peaks[b];
  }
  for (int t = run->model->body_count; t < run->model->term_count; t++) {
    const int b = run->model->terms[t].boundary;
    if (run->spec->boundaries[b].type == SOLID_CONTACT)
      memcpy(solid_row_of_boundary(run, b) + SOLID_ON_SHIFT,
             run->solver.parameters[t] + SOLID_VALUE, 3 * sizeof(double));
  }
}

kerf_status solid_measure(solid_run *run, kerf_error *error) {
  solid_solver *solver = &run->solver;
  const int count = run->spec->boundary_count;
  double *row = run->row, maxima[count + 2];
  double earlier[3 * count + 1];
  for (int k = 0; k < 3 * count; k++)
    earlier[k] = solid_row_of_boundary(run, k / 3)[SOLID_ON_SHIFT + k % 3];
  memset(row, 0, run->width * sizeof *row);
  memset(maxima, 0, sizeof maxima);
  KERF_TRY(solid_samples_fetch(run, error));
  if (run->cloud)
    solid_cloud_measure(run, &maxima[count], &maxima[count + 1]);
  for (int t = first_sampled(run); t < run->model->term_count; t++) {
    const int boundary = run->model->terms[t].boundary;
    (boundary < 0 ? add_cells : add_sides)(run, t, &maxima[boundary < 0 ? count : boundary]);
  }
  KERF_TRY(add_nodes(run, &maxima[count + 1], error));
  for (int m = 0; m < run->spec->monitor_count; m++)
    for (int p = 0; p < run->spec->monitors[m].point_count; p++)
      if (!run->cloud && run->model->locations[m][p].cell != KERF_ELSEWHERE)
        sample_point(run, &run->model->locations[m][p],
                     row + run->recorders[m].first + SOLID_AT_WIDTH * p);
  kerf_comm_sums(row, run->width);
  kerf_comm_maxima(maxima, count + 2);
  finish_boundaries(run, maxima);
  for (int k = 0; run->cloud && k < 3 * count; k++) /* as the background starts each step at rest */
    solid_row_of_boundary(run, k / 3)[SOLID_ON_SHIFT + k % 3] += earlier[k];
  row[SOLID_ROW_TIME] = solid_time(solver);
  row[SOLID_ROW_MISES] = maxima[count];
  row[SOLID_ROW_SHIFT] = maxima[count + 1];
  if (!solid_is_dynamic(run->spec))
    return KERF_OK;
  KERF_TRY(solid_apply(solver, SOLID_WORK, SOLID_INERTIAL, SOLID_VELOCITY, error));
  KERF_TRY(solid_dot(solver, SOLID_WORK, SOLID_VELOCITY, &row[SOLID_ROW_KINETIC], error));
  row[SOLID_ROW_KINETIC] /= 2;
  return KERF_OK;
}
