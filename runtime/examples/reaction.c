/* Solves reaction.lua in the unit cube by Newton's method, through libkerf, with u = 0 on the
 * walls. docs/operators.md says how to build it. Its argument is the number of cells along an edge.
 */
#include "kerf_reaction_hex_p4_f64.h"

#include <kerf/operator.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ORDER = kerf_reaction_hex_p4_f64_order, EDGE = ORDER + 1, NEWTON_LIMIT = 20 };

typedef struct {
  kerf_context context;
  int side;
  kerf_numbering numbering;
  kerf_operator op;
  kerf_array u, free;
  double *exact, *is_free; /* [node] */
} problem;

static void corner_position(const void *context, kerf_index cell, int corner, double point[3]) {
  const int side = ((const problem *)context)->side;
  for (int d = 0; d < 3; d++, cell /= side)
    point[d] = (cell % side + (corner >> d & 1)) * (1.0 / side);
}

static kerf_status make_mesh(problem *self, kerf_error *error) {
  const int side = self->side, count = side * side * side, row = side + 1;
  kerf_index(*cells)[8] = NULL;
  KERF_TAKE(&self->context.pool, cells, count, error);
  for (int cell = 0; cell < count; cell++)
    for (int i = 0; i < 8; i++)
      cells[cell][i] =
          ((cell / side / side + (i >> 2)) * row + cell / side % side + (i >> 1 & 1)) * row +
          cell % side + (i & 1);
  return kerf_number_hexahedra(&self->context.pool, cells, count, row * row * row, ORDER,
                               &self->numbering, error);
}

static void describe_node(problem *self, kerf_index cell, int node) {
  const kerf_index index = self->numbering.indices[cell * self->numbering.cell_nodes + node];
  double origin[3];
  corner_position(self, cell, 0, origin);
  self->exact[index] = self->is_free[index] = 1;
  for (int d = 0; d < 3; d++, node /= EDGE) {
    const double x = origin[d] + kerf_reaction_hex_p4_f64_edge_node(node % EDGE) / self->side;
    self->exact[index] *= sin(M_PI * x);
    self->is_free[index] *= x > 1e-9 && x < 1 - 1e-9;
  }
}

static kerf_status set_up(problem *self, kerf_error *error) {
  const kerf_operator_spec spec = {.name = "reaction",
                                   .numbering = &self->numbering,
                                   .position = corner_position,
                                   .context = self,
                                   .parameters = (const double[]){100},
                                   .parameter_count = 1};
  KERF_TRY(kerf_device_open(0, &self->context.device, error));
  KERF_TRY(make_mesh(self, error));
  KERF_TRY(kerf_operator_create(&self->context, &spec, &self->op, error));
  KERF_TAKE(&self->context.pool, self->exact, self->op.size, error);
  KERF_TAKE(&self->context.pool, self->is_free, self->op.size, error);
  for (kerf_index cell = 0; cell < self->numbering.cell_count; cell++)
    for (int node = 0; node < self->numbering.cell_nodes; node++)
      describe_node(self, cell, node);
  KERF_TRY(kerf_operator_vector(&self->op, &self->u, error));
  return kerf_array_of(self->context.device, KERF_F64, self->is_free, self->op.size, &self->free,
                       error);
}

/* Each step solves J change = F(u), and takes the change from u. */
static kerf_status solve(problem *self, kerf_error *error) {
  kerf_context *context = &self->context;
  kerf_operator *op = &self->op;
  kerf_jacobi jacobi = {.context = context};
  kerf_array residual, change, minus_one, size;
  kerf_graph linearize = {0}, update = {0};
  kerf_cg cg;
  kerf_dot dot;
  KERF_TRY(kerf_operator_vector(op, &residual, error));
  KERF_TRY(kerf_operator_vector(op, &change, error));
  KERF_TRY(kerf_operator_vector(op, &jacobi.diagonal, error));
  KERF_TRY(kerf_array_of(context->device, KERF_F64, (const double[]){-1}, 1, &minus_one, error));
  KERF_TRY(kerf_array_create(context->device, KERF_F64, 1, &size, error));
  KERF_TRY(kerf_operator_apply(op, &linearize, self->u, residual, error));
  KERF_TRY(kerf_operator_linearize(op, &linearize, self->u, error));
  KERF_TRY(kerf_operator_diagonal(op, &linearize, jacobi.diagonal, error));
  KERF_TRY(kerf_jacobi_invert(&jacobi, &linearize, self->free, error));
  KERF_TRY(kerf_cg_create(context, kerf_operator_linear(op), kerf_jacobi_linear(&jacobi), change,
                          residual, &cg, error));
  const kerf_binding bindings[] = {{"u", change}, {"step", minus_one}, {"out", self->u}, {0}};
  KERF_TRY(kerf_graph_add(context, &update, "add", bindings, op->size, error));
  KERF_TRY(kerf_dot_create(context, KERF_F64, op->size, &dot, error));
  KERF_TRY(kerf_dot_record(&dot, &update, change, change, size, error));

  for (int step = 1; step <= NEWTON_LIMIT; step++) {
    double squares = 0;
    KERF_TRY(kerf_graph_run(context, &linearize, error));
    KERF_TRY(kerf_cg_solve(&cg, 1e-8, 10000, error));
    KERF_TRY(kerf_graph_run(context, &update, error));
    KERF_TRY(kerf_device_download(context->device, &squares, size.memory, sizeof squares, error));
    const double mean = sqrt(squares / (double)op->size);
    printf("step %d: %d CG iterations, change %.2e\n", step, cg.iterations, mean);
    if (mean < 1e-10)
      return KERF_OK;
  }
  return KERF_FAIL(error, "Newton's method did not converge in %d steps", NEWTON_LIMIT);
}

static kerf_status run(problem *self, kerf_error *error) {
  kerf_array found;
  double worst = 0;
  if (self->side < 1 || self->side > 100)
    return KERF_REFUSE(error, "give 1 to 100 cells along an edge");
  KERF_TRY(set_up(self, error));
  KERF_TRY(solve(self, error));
  KERF_TRY(kerf_array_mirror(&self->context.pool, self->u, &found, error));
  KERF_TRY(kerf_array_download(self->context.device, found, self->u, error));
  for (int64_t i = 0; i < found.count; i++)
    worst = fmax(worst, fabs(kerf_array_get(&found, i) - self->exact[i]));
  printf("largest error at a node: %.3e\n", worst);
  return KERF_OK;
}

int main(int count, char **words) {
  problem self = {.context.kernels = kerf_kernels, .side = count > 1 ? atoi(words[1]) : 4};
  kerf_error error;
  const kerf_status status = run(&self, &error);
  if (status != KERF_OK)
    fprintf(stderr, "%s\n", error.message);
  kerf_device_close(self.context.device);
  kerf_pool_release(&self.context.pool);
  return (int)status;
}
