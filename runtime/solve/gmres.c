/* Arnoldi's process with modified Gram-Schmidt runs on the device, a graph for each column. The
 * host keeps the small least-squares problem, by Givens rotations. */
#include <kerf/krylov.h>

#include <float.h>
#include <math.h>

enum { LIMIT = KERF_GMRES_LIMIT, MINUS_ONE = LIMIT + 1, SCALARS };

static kerf_array scalar(const kerf_gmres *self, int place) {
  return kerf_array_part(self->scalars, place, 1);
}

/* Runs one of the kernels that change `out` by a vector and a scalar. */
static kerf_status record_change(const kerf_gmres *self, kerf_graph *graph, const char *kernel,
                                 kerf_array out, kerf_array u, int place, kerf_error *error) {
  const kerf_binding bindings[] = {
      {"out", out}, {"u", u}, {"step", scalar(self, place)}, {"square", scalar(self, place)}, {0}};
  return kerf_graph_add(self->context, graph, kernel, bindings, out.count, error);
}

/* Vector 0 comes from A x - b. The scalars get the products with the earlier vectors, and then the
 * square of what is left. */
static kerf_status record_step(kerf_gmres *self, int k, kerf_error *error) {
  kerf_graph *graph = &self->steps[k];
  KERF_TRY(
      kerf_vector_create(self->context, self->x.scalar, self->x.count, &self->basis[k], error));
  const kerf_array made = self->basis[k];
  KERF_TRY(self->matrix.record(self->matrix.self, graph, k ? self->basis[k - 1] : self->x,
                               self->product, error));
  if (k == 0)
    KERF_TRY(record_change(self, graph, "add", self->product, self->b, MINUS_ONE, error));
  KERF_TRY(
      self->preconditioner.record(self->preconditioner.self, graph, self->product, made, error));
  for (int i = 0; i <= k; i++) {
    KERF_TRY(kerf_dot_record(&self->dot, graph, made, self->basis[i], scalar(self, i), error));
    KERF_TRY(record_change(self, graph, i < k ? "subtract" : "normalize", made, self->basis[i], i,
                           error));
  }
  return KERF_OK;
}

kerf_status kerf_gmres_create(kerf_context *context, kerf_linear matrix, kerf_linear preconditioner,
                              kerf_array x, kerf_array b, kerf_gmres *gmres, kerf_error *error) {
  *gmres = (kerf_gmres){.context = context,
                        .matrix = matrix,
                        .preconditioner = preconditioner,
                        .x = x,
                        .b = b,
                        .restart = KERF_GMRES_RESTART};
  if (x.count != b.count || x.memory == b.memory)
    return KERF_FAIL(error,
                     "GMRES needs a solution and a right side of one size, apart from each other");
  KERF_TRY(kerf_vector_create(context, x.scalar, x.count, &gmres->product, error));
  KERF_TRY(kerf_dot_create(context, x.scalar, x.count, &gmres->dot, error));
  gmres->dot.ownership = matrix.ownership;
  KERF_TRY(kerf_array_of(context->device, x.scalar, (const double[SCALARS]){[MINUS_ONE] = -1},
                         SCALARS, &gmres->scalars, error));
  KERF_TRY(kerf_array_mirror(&context->pool, gmres->scalars, &gmres->mirror, error));
  KERF_TRY(record_change(gmres, &gmres->clear, "clear", x, x, 0, error));
  KERF_TRY(record_step(gmres, 0, error));
  return record_step(gmres, 1, error);
}

#define BREAK_DOWN(self, ...) ((self)->context->breakdowns++, KERF_FAIL(__VA_ARGS__))

/* Makes vector k, and gives its column of the Hessenberg matrix. */
static kerf_status take_step(kerf_gmres *self, int k, double *column, kerf_error *error) {
  if (!self->basis[k].memory)
    KERF_TRY(record_step(self, k, error));
  KERF_TRY(kerf_graph_run(self->context, &self->steps[k], error));
  KERF_TRY(kerf_array_download(self->context->device, self->mirror, self->scalars, error));
  for (int i = 0; i <= k; i++)
    column[i] = kerf_array_get(&self->mirror, i);
  column[k] = sqrt(column[k]);
  if (!isfinite(column[k]))
    return BREAK_DOWN(
        self, error,
        "GMRES: a value is not finite after %d iterations; look for a zero on the diagonal, a "
        "flat cell, a function outside its domain, or a value that overflows",
        self->iterations);
  return KERF_OK;
}

typedef struct {
  double columns[LIMIT][LIMIT + 1], right[LIMIT + 1], cosines[LIMIT], sines[LIMIT];
  double largest; /* on the diagonal */
} triangle;

static kerf_status rotate(const kerf_gmres *self, triangle *small, int k, kerf_error *error) {
  double *column = small->columns[k];
  for (int i = 0; i < k; i++) {
    const double upper = small->cosines[i] * column[i] + small->sines[i] * column[i + 1];
    column[i + 1] = small->cosines[i] * column[i + 1] - small->sines[i] * column[i];
    column[i] = upper;
  }
  const double length = hypot(column[k], column[k + 1]);
  small->largest = fmax(small->largest, length);
  if (length <= 4 * (self->x.scalar == KERF_F32 ? FLT_EPSILON : DBL_EPSILON) * small->largest)
    return BREAK_DOWN(self, error,
                      "GMRES: the operator is singular, as iteration %d shows; fix some values",
                      self->iterations + 1);
  small->cosines[k] = column[k] / length;
  small->sines[k] = column[k + 1] / length;
  column[k] = length;
  small->right[k + 1] = -small->sines[k] * small->right[k];
  small->right[k] *= small->cosines[k];
  return KERF_OK;
}

static kerf_status update(kerf_gmres *self, triangle *small, int count, kerf_error *error) {
  for (int k = count - 1; k >= 0; k--) {
    const double weight = small->right[k] / small->columns[k][k];
    for (int i = 0; i < k; i++)
      small->right[i] -= weight * small->columns[k][i];
    kerf_array_set(&self->mirror, k, weight);
  }
  KERF_TRY(kerf_array_upload(self->context->device, self->scalars, self->mirror, error));
  for (int k = 0; k < count; k++) {
    if (!self->updates[k].plan)
      KERF_TRY(
          record_change(self, &self->updates[k], "subtract", self->x, self->basis[k], k, error));
    KERF_TRY(kerf_graph_run(self->context, &self->updates[k], error));
  }
  return KERF_OK;
}

static void note(kerf_gmres *self, double reduction) {
  self->reduction = reduction;
  if (self->history)
    self->history[self->iterations] = reduction;
}

/* Unless it is trusting, it ends only on a residual that was computed from x, since the rotations'
 * one may drift. */
kerf_status kerf_gmres_solve(kerf_gmres *self, double tolerance, int limit, kerf_error *error) {
  self->iterations = 0;
  if (!(tolerance > 0))
    return KERF_REFUSE(error, "GMRES: the tolerance is %g; use a positive one", tolerance);
  if (self->restart < 1 || self->restart > LIMIT)
    return KERF_REFUSE(error, "GMRES: the restart is %d; use 1 to %d", self->restart, LIMIT);
  KERF_TRY(kerf_graph_run(self->context, &self->clear, error));
  for (double first = 0;;) {
    triangle small = {0};
    KERF_TRY(take_step(self, 0, small.right, error));
    first = self->iterations == 0 ? small.right[0] : first;
    note(self, first > 0 ? small.right[0] / first : 0);
    if (self->reduction <= tolerance)
      return KERF_OK;
    if (self->iterations >= limit)
      return BREAK_DOWN(
          self, error,
          "GMRES: the residual is %.3g of its start after %d iterations, and not %.3g; allow "
          "more, or check that the problem is not singular",
          self->reduction, self->iterations, tolerance);
    int count = 0;
    for (; count < self->restart && self->iterations < limit && self->reduction > tolerance;
         count++) {
      KERF_TRY(take_step(self, count + 1, small.columns[count], error));
      KERF_TRY(rotate(self, &small, count, error));
      self->iterations++;
      note(self, fabs(small.right[count + 1]) / first);
    }
    KERF_TRY(update(self, &small, count, error));
    if (self->trusting && self->reduction <= tolerance)
      return KERF_OK;
  }
}
