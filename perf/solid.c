/* Times the Jacobian of the physics `body` through libkerf, on a bent and strained cube.
 * perf/solid.py builds and runs it.
 *
 *   solid CELLS RESULT [CONSTANT]...
 *
 * The constants are the physics' last parameters, and its others are zero. The product goes to the
 * file RESULT as plain doubles, and the seconds and the counts of one product are printed. */
#include "perf/timing.h"

#include <kerf/operator.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  kerf_context context;
  kerf_mesh *mesh;
  kerf_numbering numbering;
  kerf_operator op;
  const kerf_kernel *jacobian;
  double *values; /* of a vector */
} trial;

static void position(const void *context, kerf_index cell, int node, double point[3]) {
  lattice_position(context, 1, cell, node, point);
  bend(point);
}

/* Strains of up to about 0.3, with no two principal ones alike. */
static double displacement(const double x[3], int c) {
  return 0.05 * sin((2 + c) * x[(c + 1) % 3] + x[c] + 2 * x[(c + 2) % 3]);
}

static double rough(const double x[3], int c) {
  return sin(1000 * (c + x[0] + x[1] * x[1] + x[2] * x[0]));
}

static kerf_status make_vector(trial *self, double (*field)(const double[3], int),
                               kerf_array *vector, kerf_error *error) {
  const kerf_numbering *numbering = &self->numbering;
  for (kerf_index cell = 0; cell < numbering->cell_count; cell++)
    for (int node = 0; node < numbering->cell_nodes; node++) {
      const int64_t index = numbering->indices[(int64_t)cell * numbering->cell_nodes + node];
      double x[3];
      lattice_position(self->mesh, numbering->order, cell, node, x);
      for (int c = 0; c < 3; c++)
        self->values[3 * index + c] = field(x, c);
    }
  return kerf_space_vector(&self->op.space, self->values, vector, error);
}

static kerf_status set_up(trial *self, int side, char **constants, int count, kerf_error *error) {
  kerf_context *context = &self->context;
  double *parameters = NULL;
  KERF_TRY(kerf_comm_start(false, error));
  KERF_TRY(kerf_device_open(0, &context->device, error));
  KERF_TRY(kerf_context_kernel(context, "body_jacobian", &self->jacobian, error));
  const int total = self->jacobian->parameter_count;
  if (kerf_ranks() > 1 || count > total)
    return KERF_REFUSE(error, "solid takes one rank, and %d constants at most", total);
  KERF_TAKE(&context->pool, parameters, total, error);
  for (int i = 0; i < count; i++)
    parameters[total - count + i] = atof(constants[i]);
  KERF_TRY(kerf_mesh_box_of(KERF_HEX, (int[]){side, side, side}, (double[]){1, 1, 1}, 1, 0, 1,
                            &self->mesh, error));
  KERF_TRY(
      kerf_number_mesh(&context->pool, self->mesh, self->jacobian->order, &self->numbering, error));
  const kerf_operator_spec spec = {"body",     &self->numbering, position,
                                   self->mesh, parameters,       .parameter_count = total};
  KERF_TRY(kerf_operator_create(context, &spec, &self->op, error));
  KERF_TAKE(&context->pool, self->values, self->op.size, error);
  return KERF_OK;
}

static kerf_status save(trial *self, kerf_array vector, const char *path, kerf_error *error) {
  KERF_TRY(kerf_array_read(self->context.device, self->values, vector, error));
  FILE *file = fopen(path, "wb");
  const size_t count = (size_t)self->op.size;
  const bool written = file && fwrite(self->values, sizeof *self->values, count, file) == count;
  return file && fclose(file) == 0 && written ? KERF_OK : KERF_FAIL(error, "cannot write %s", path);
}

static kerf_status run(trial *self, int count, char **words, kerf_error *error) {
  kerf_graph storing = {0}, product = {0};
  kerf_array state, u, out;
  double seconds = 0;
  if (count < 3 || atoi(words[1]) < 1)
    return KERF_REFUSE(error, "usage: solid CELLS RESULT [CONSTANT]...");
  KERF_TRY(set_up(self, atoi(words[1]), words + 3, count - 3, error));
  KERF_TRY(make_vector(self, displacement, &state, error));
  KERF_TRY(make_vector(self, rough, &u, error));
  KERF_TRY(kerf_operator_vector(&self->op, &out, error));
  KERF_TRY(kerf_operator_linearize(&self->op, &storing, state, error));
  KERF_TRY(kerf_graph_run(&self->context, &storing, error));
  KERF_TRY(kerf_operator_jacobian(&self->op, &product, u, out, error));
  KERF_TRY(median_seconds(&self->context, &product, &seconds, error));
  KERF_TRY(save(self, out, words[2], error));
  const double cells = self->numbering.cell_count;
  printf("{\"dofs\": %lld, \"seconds\": %.6g, \"flops\": %.0f, \"bytes\": %.0f, \"stored\": %d, "
         "\"device\": \"%s\"}\n",
         (long long)self->op.size, seconds, cells * self->jacobian->useful_flops,
         cells * self->jacobian->compulsory_bytes, self->op.batches->factors.layout->components,
         kerf_device_name(self->context.device));
  return KERF_OK;
}

int main(int count, char **words) {
  trial self = {.context.kernels = kerf_kernels};
  kerf_error error;
  const kerf_status status = run(&self, count, words, &error);
  return conclude(status, &self.context, self.mesh, &error);
}
