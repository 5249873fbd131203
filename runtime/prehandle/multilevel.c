/* Solves a prehandled whole system on the device. The transforms to and from it are in fp64. */
#include "runtime/prehandle/system.h"

#include <kerf/krylov.h>

/* A coarse function's row is as long as the mesh is large, so threads take it in pieces. */
enum { PIECE = 128 };

typedef struct {
  kerf_sparse pieces, sums;
  kerf_array partials;
} long_rows;

typedef struct kerf_whole_system {
  kerf_context *context;
  kerf_multilevel_spec spec; /* its pointers last for the set-up */
  kerf_matrix matrix;        /* on the host, for a splitting that sweeps */
  long_rows product;
  double *diagonal, *swept;
  kerf_jacobi jacobi;
  kerf_array x, r;
  kerf_cg cg;
  kerf_gmres gmres;
  kerf_graph inward, outward;
} whole_system;

static int64_t count_pieces(const kerf_matrix *matrix, int64_t row) {
  return (matrix->starts[row + 1] - matrix->starts[row] + PIECE - 1) / PIECE;
}

static void list_pieces(const void *self, kerf_entries *entries) {
  const kerf_matrix *matrix = self;
  for (int64_t row = 0, piece = 0; row < matrix->row_count; row++)
    for (int64_t k = count_pieces(matrix, row); k > 0; k--)
      kerf_entries_add(entries, row, piece++, 1);
}

static kerf_status cut_rows(kerf_context *context, kerf_pool *scratch, const kerf_matrix *matrix,
                            kerf_scalar scalar, long_rows *made, kerf_error *error) {
  const int64_t total = matrix->starts[matrix->row_count];
  kerf_matrix cut = {.columns = matrix->columns, .values = matrix->values};
  KERF_TAKE(scratch, cut.starts, matrix->row_count + total / PIECE + 1, error);
  for (int64_t row = 0; row < matrix->row_count; row++)
    for (int64_t k = 0; k < count_pieces(matrix, row); k++)
      cut.starts[cut.row_count++] = matrix->starts[row] + k * PIECE;
  cut.starts[cut.row_count] = total;
  KERF_TRY(kerf_sparse_create(context, &cut, scalar, &made->pieces, error));
  KERF_TRY(kerf_array_create(context->device, scalar, cut.row_count, &made->partials, error));
  return kerf_sparse_build(context, matrix->row_count, list_pieces, matrix, scalar, &made->sums,
                           error);
}

static kerf_status record_rows(const long_rows *rows, kerf_graph *graph, kerf_array u,
                               kerf_array out, kerf_error *error) {
  KERF_TRY(kerf_sparse_record(rows->pieces, graph, u, rows->partials, 1, error));
  return kerf_sparse_record(rows->sums, graph, rows->partials, out, 1, error);
}

/* Rounds a vector in place, if the precision has 11 bits. */
static kerf_status record_rounding(const whole_system *self, kerf_graph *graph, kerf_array u,
                                   kerf_error *error) {
  if (self->spec.precision < KERF_IN_TF32)
    return KERF_OK;
  return kerf_block_launch(self->context, graph, "block_split_tf32",
                           (const kerf_binding[]){{"u", u}, {"out", u}, {0}}, 1, u.count,
                           (const int64_t[]){u.count, 1}, error);
}

static kerf_status record_product(const void *context, kerf_graph *graph, kerf_array u,
                                  kerf_array out, kerf_error *error) {
  const whole_system *self = context;
  KERF_TRY(record_rounding(self, graph, u, error));
  KERF_TRY(record_rows(&self->product, graph, u, out, error));
  return record_rounding(self, graph, out, error);
}

static kerf_status sweep(const void *context, kerf_array r, kerf_array z, kerf_error *error) {
  const whole_system *self = context;
  const kerf_matrix *a = &self->matrix;
  (void)error;
  for (int64_t i = 0; i < r.count; i++) {
    double sum = kerf_array_get(&r, i);
    for (int64_t k = a->starts[i]; a->columns[k] < i; k++)
      sum -= a->values[k] * self->swept[a->columns[k]];
    self->swept[i] = sum / self->diagonal[i];
  }
  for (int64_t i = r.count - 1; i >= 0; i--) {
    double sum = 0;
    for (int64_t k = a->starts[i + 1] - 1;
         self->spec.splitting == KERF_SYMMETRIC_GAUSS_SEIDEL && a->columns[k] > i; k--)
      sum += a->values[k] * self->swept[a->columns[k]];
    self->swept[i] -= sum / self->diagonal[i];
    kerf_array_set(&z, i, self->swept[i]);
  }
  return KERF_OK;
}

/* CG calls it just after each change to the solution and the residual, so they are rounded here. */
static kerf_status record_splitting(const void *context, kerf_graph *graph, kerf_array r,
                                    kerf_array z, kerf_error *error) {
  const whole_system *self = context;
  const kerf_linear jacobi = kerf_jacobi_linear(&self->jacobi);
  KERF_TRY(record_rounding(self, graph, self->x, error));
  KERF_TRY(record_rounding(self, graph, r, error));
  return self->spec.splitting == KERF_JACOBI
             ? jacobi.record(jacobi.self, graph, r, z, error)
             : kerf_graph_call(self->context, graph, (kerf_call){"sweep", sweep, self, r, z},
                               error);
}

static kerf_status make_krylov(whole_system *self, kerf_error *error) {
  kerf_context *context = self->context;
  const int64_t count = self->matrix.row_count;
  const kerf_linear matrix = {record_product, .self = self};
  const kerf_linear splitting = {record_splitting, self, .costly = true};
  KERF_TAKE(&context->pool, self->diagonal, count, error);
  KERF_TAKE(&context->pool, self->swept, count, error);
  for (kerf_index i = 0; i < count; i++) {
    self->diagonal[i] = kerf_matrix_at(&self->matrix, i, i);
    self->swept[i] = 1 / self->diagonal[i];
  }
  self->jacobi.context = context;
  KERF_TRY(kerf_array_of(context->device, self->x.scalar, self->swept, count,
                         &self->jacobi.diagonal, error));
  if (!self->spec.gmres)
    return kerf_cg_create(context, matrix, splitting, self->x, self->r, &self->cg, error);
  KERF_TRY(kerf_gmres_create(context, matrix, splitting, self->x, self->r, &self->gmres, error));
  self->gmres.restart = KERF_GMRES_LIMIT;
  self->gmres.trusting = self->spec.precision != KERF_IN_F64;
  return KERF_OK;
}

static kerf_status record_transforms(whole_system *self, kerf_pool *scratch,
                                     const kerf_transformed *made, kerf_array b, kerf_array u,
                                     kerf_error *error) {
  kerf_context *context = self->context;
  const int64_t count = self->x.count;
  kerf_matrix transpose;
  kerf_sparse functions, scaling[2];
  long_rows testing;
  kerf_reduction largest = {.largest = true};
  KERF_TRY(kerf_array_create(context->device, KERF_F64, count, &largest.u, error));
  KERF_TRY(kerf_array_create(context->device, KERF_F64, 1, &largest.out, error));
  KERF_TRY(kerf_array_create(context->device, KERF_F64, kerf_reduction_room(count, 1),
                             &largest.room, error));
  KERF_TRY(kerf_sparse_create(context, &made->functions, KERF_F64, &functions, error));
  KERF_TRY(kerf_matrix_transpose(scratch, &made->functions, count, &transpose, error));
  KERF_TRY(cut_rows(context, scratch, &transpose, KERF_F64, &testing, error));
  KERF_TRY(kerf_sparse_create(context, &made->scaling, self->x.scalar, &scaling[0], error));
  KERF_TRY(kerf_matrix_transpose(scratch, &made->scaling, count, &transpose, error));
  KERF_TRY(kerf_sparse_create(context, &transpose, self->x.scalar, &scaling[1], error));

  KERF_TRY(record_rows(&testing, &self->inward, b, largest.u, error));
  KERF_TRY(kerf_block_reduce(context, &self->inward, largest, error));
  KERF_TRY(kerf_sparse_record_scaled(scaling[1], &self->inward, "block_enter", largest.u,
                                     largest.out, self->r, error));
  KERF_TRY(record_rounding(self, &self->inward, self->r, error));
  KERF_TRY(record_rounding(self, &self->outward, self->x, error));
  KERF_TRY(kerf_sparse_record_scaled(scaling[0], &self->outward, "block_leave", self->x,
                                     largest.out, largest.u, error));
  return kerf_sparse_record(functions, &self->outward, largest.u, u, 1, error);
}

static kerf_status set_up(kerf_multilevel *solver, kerf_pool *scratch, kerf_array b, kerf_array x,
                          kerf_error *error) {
  whole_system *self = solver->inner;
  kerf_context *context = self->context;
  const kerf_scalar real = kerf_precision_scalar(self->spec.precision);
  kerf_transformed made;
  KERF_TRY(kerf_multilevel_transform(self->spec.splitting == KERF_JACOBI ? scratch : &context->pool,
                                     scratch, &self->spec, &made, error));
  self->matrix = made.matrix;
  solver->unknowns = made.matrix.row_count;
  solver->nonzeros = made.matrix.starts[solver->unknowns];
  KERF_TRY(kerf_vector_create(context, real, solver->unknowns, &self->x, error));
  KERF_TRY(kerf_vector_create(context, real, solver->unknowns, &self->r, error));
  KERF_TRY(cut_rows(context, scratch, &made.matrix, real, &self->product, error));
  KERF_TRY(record_transforms(self, scratch, &made, b, x, error));
  return make_krylov(self, error);
}

kerf_status kerf_multilevel_create(kerf_context *context, const kerf_multilevel_spec *spec,
                                   kerf_array b, kerf_array x, kerf_multilevel *solver,
                                   kerf_error *error) {
  kerf_pool scratch = {0};
  *solver = (kerf_multilevel){0};
  if (!spec->gmres && spec->splitting == KERF_GAUSS_SEIDEL)
    return KERF_REFUSE(error, "Gauss-Seidel is not symmetric, so it needs GMRES");
  if (b.scalar != KERF_F64 || x.scalar != KERF_F64 || b.count < spec->matrix->row_count ||
      x.count < spec->matrix->row_count)
    return KERF_REFUSE(error, "b and x must be of fp64, with an entry for each row of the matrix");
  KERF_TAKE(&context->pool, solver->inner, 1, error);
  solver->inner->context = context;
  solver->inner->spec = *spec;
  const kerf_status status = set_up(solver, &scratch, b, x, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status kerf_multilevel_solve(kerf_multilevel *solver, double tolerance, int limit,
                                  kerf_error *error) {
  whole_system *self = solver->inner;
  self->cg.history = self->gmres.history = solver->history;
  KERF_TRY(kerf_graph_run(self->context, &self->inward, error));
  const kerf_status status = self->spec.gmres
                                 ? kerf_gmres_solve(&self->gmres, tolerance, limit, error)
                                 : kerf_cg_solve(&self->cg, tolerance, limit, error);
  solver->iterations = self->spec.gmres ? self->gmres.iterations : self->cg.iterations;
  KERF_TRY(status);
  return kerf_graph_run(self->context, &self->outward, error);
}

const kerf_graph *kerf_multilevel_iteration(const kerf_multilevel *solver) {
  const whole_system *self = solver->inner;
  return self->spec.gmres ? &self->gmres.steps[1] : &self->cg.batches[0];
}
