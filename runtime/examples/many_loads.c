/* Solves for sixteen modes of the unit square at once, by prehandling. docs/prehandled.md says how
 * to build it. */
#include <kerf/prehandled.h>
#include <math.h>
#include <stdio.h>

enum { COARSE = 8, REFINEMENTS = 4, WIDTH = 16 };

typedef struct {
  kerf_context context;
  kerf_mesh *meshes[REFINEMENTS + 1];
  kerf_numbering numbering;
  double (*places)[3]; /* [node] */
  bool *fixed;
} problem;

static kerf_status make_mesh(problem *self, kerf_error *error) {
  kerf_pool *pool = &self->context.pool;
  KERF_TRY(kerf_mesh_box_of(KERF_QUAD, (int[]){COARSE, COARSE}, (double[]){1, 1}, 1, 0, 1,
                            self->meshes, error));
  for (int level = 0; level < REFINEMENTS; level++)
    KERF_TRY(kerf_mesh_refine(self->meshes[level], &self->meshes[level + 1], error));
  const kerf_mesh *fine = self->meshes[REFINEMENTS];
  KERF_TRY(kerf_number_mesh(pool, fine, 1, &self->numbering, error));
  KERF_TAKE(pool, self->places, self->numbering.node_count, error);
  KERF_TAKE(pool, self->fixed, self->numbering.node_count, error);
  for (int entry = 0; entry < 4 * fine->cell_count; entry++)
    for (int d = 0, node = self->numbering.indices[entry]; d < 2; d++) {
      self->places[node][d] = fine->vertices[fine->corners[entry]][d];
      self->fixed[node] |= self->places[node][d] == 0 || self->places[node][d] == 1;
    }
  return KERF_OK;
}

/* Entry i of a block whose column c is sin((c + 1) pi x) sin(pi y); and what Q1 multiplies that by.
 */
static double mode(const problem *self, int64_t i, double *eigenvalue) {
  const double *at = self->places[i / WIDTH], waves = (double)(i % WIDTH + 1);
  const double a = cos(waves * M_PI / (COARSE << REFINEMENTS)),
               b = cos(M_PI / (COARSE << REFINEMENTS));
  *eigenvalue = 2 * ((1 - a) * (2 + b) + (2 + a) * (1 - b)) / 3;
  return sin(waves * M_PI * at[0]) * sin(M_PI * at[1]);
}

static kerf_status solve(problem *self, kerf_error *error) {
  kerf_prehandled solver;
  double *values = NULL, eigenvalue = 0, worst = 0;
  KERF_TRY(kerf_device_open(0, &self->context.device, error));
  KERF_TRY(make_mesh(self, error));
  const kerf_prehandled_spec spec = {
      .hierarchy = {self->meshes[0], REFINEMENTS, &self->numbering, self->fixed},
      .width = WIDTH,
      .precision = KERF_IN_F16};
  KERF_TRY(kerf_prehandled_create(&self->context, &spec, &solver, error));
  KERF_TAKE(&self->context.pool, values, solver.loads.count, error);
  for (int64_t i = 0; i < solver.loads.count; i++) {
    values[i] = mode(self, i, &eigenvalue);
    values[i] *= eigenvalue;
  }
  KERF_TRY(kerf_array_write(self->context.device, solver.loads, values, error));
  KERF_TRY(kerf_prehandled_solve(&solver, error));
  KERF_TRY(kerf_array_read(self->context.device, values, solver.solutions, error));
  for (int64_t i = 0; i < solver.solutions.count; i++)
    worst = fmax(worst, fabs(values[i] - mode(self, i, &eigenvalue)));
  printf("%d iterations; largest relative error: %.2g\n", solver.pass_iterations[0], worst);
  return KERF_OK;
}

int main(void) {
  problem self = {.context = {.kernels = kerf_kernels}};
  kerf_error error;
  const kerf_status status = solve(&self, &error);
  if (status != KERF_OK)
    fprintf(stderr, "%s\n", error.message);
  for (int level = 0; level <= REFINEMENTS; level++)
    kerf_mesh_destroy(self.meshes[level]);
  kerf_device_close(self.context.device);
  kerf_pool_release(&self.context.pool);
  return (int)status;
}
