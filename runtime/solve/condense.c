#include "runtime/solve/condense.h"

#include "runtime/base/blas.h"
#include "runtime/mesh/indices.h"

#include <kerf/comm.h>
#include <math.h>
#include <omp.h>
#include <string.h>

/* LAPACK. */
typedef void gesv(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b,
                  const int *ldb, int *info);
gesv dgesv_, zgesv_;

/* A cell magnifies rounding errors by its condition number. Beyond this, refinement cannot be
 * trusted to remove them. */
static const double CONDITION_LIMIT = 1e11;

enum { CHUNK_LIMIT = 32, CHUNKS = 1024 };

kerf_condenser kerf_condenser_plan(kerf_reduced *system) {
  const kerf_numbering *numbering = system->spec.numbering;
  const kerf_index inside = numbering->node_count - numbering->surface_count;
  kerf_condenser self = {.system = system, .chunk = 1, .threads = kerf_blas_callers()};
  if (inside == 0)
    return self;
  self.cell_count = numbering->cell_count;
  self.inner = inside / numbering->cell_count * system->components;
  self.outer = numbering->cell_nodes * system->components - self.inner;
  self.chunk = self.cell_count / CHUNKS < CHUNK_LIMIT ? self.cell_count / CHUNKS + 1 : CHUNK_LIMIT;
  return self;
}

static int64_t block_scalars(const kerf_condenser *self) {
  return (int64_t)self->inner * (self->outer + self->inner) * self->system->width;
}

/* Room for two square matrices of a cell's size. */
static int64_t work_scalars(const kerf_condenser *self) {
  const int64_t size = self->outer + self->inner;
  return 2 * size * size * self->system->width;
}

static const kerf_index *rows_of(const kerf_condenser *self, int64_t cell) {
  return self->rows + cell * (self->outer + self->inner);
}

double kerf_condenser_bytes(const kerf_condenser *self) {
  const int64_t scalars = self->system->count * self->system->width +
                          self->cell_count * block_scalars(self) +
                          self->threads * work_scalars(self);
  return (double)scalars * sizeof(double) +
         (double)self->cell_count * (self->outer + self->inner + 1) * sizeof(kerf_index);
}

kerf_status kerf_condenser_prepare(kerf_pool *pool, kerf_condenser *self, kerf_error *error) {
  kerf_reduced *system = self->system;
  const kerf_numbering *numbering = system->spec.numbering;
  const int size = self->outer + self->inner, each = system->components;
  KERF_TAKE(pool, system->values, system->count * system->width, error);
  if (self->cell_count == 0)
    return KERF_OK;
  KERF_TAKE(pool, self->rows, (int64_t)self->cell_count * size, error);
  KERF_TAKE(pool, self->blocks, self->cell_count * block_scalars(self), error);
  KERF_TAKE(pool, self->work, self->threads * work_scalars(self), error);
  KERF_TAKE(pool, self->pivots, (int64_t)self->threads * self->inner, error);
#pragma omp parallel for
  for (int64_t cell = 0; cell < self->cell_count; cell++) {
    kerf_index *rows = self->rows + cell * size;
    for (int k = 0; k < size; k++)
      rows[k] = numbering->indices[cell * numbering->cell_nodes + k / each] * each + k % each;
    kerf_indices_sort(rows, size);
  }
  return kerf_color_cells(pool, numbering, self->chunk, &self->coloring, error);
}

/* Copies a row's values in the `wanted` columns, which rise, to every stride-th place of `to`. */
static void gather_row(const kerf_reduced *system, int64_t row, const kerf_index *wanted, int count,
                       double *to, int64_t stride) {
  const kerf_matrix *matrix = system->spec.matrix;
  const int width = system->width;
  const int64_t end = matrix->starts[row + 1];
  int64_t k = matrix->starts[row];
  for (int j = 0; j < count; j++, to += stride * width) {
    while (k < end && matrix->columns[k] < wanted[j])
      k++;
    const bool has =
        k < end && matrix->columns[k] == wanted[j] && !kerf_reduced_is_fixed(system, wanted[j]);
    for (int part = 0; part < width; part++)
      to[part] = has ? matrix->values[k * width + part] : 0;
  }
}

/* Takes a row of a cell's product from the system. False if the pattern lacks one of its places. */
static bool subtract_row(const kerf_reduced *system, int64_t row, const kerf_index *columns,
                         int count, const double *product) {
  const kerf_matrix *matrix = system->spec.matrix;
  const int width = system->width;
  const int64_t end = matrix->starts[row + 1];
  int64_t k = matrix->starts[row], place = system->starts[row];
  for (int j = 0; j < count; j++) {
    if (!kerf_reduced_keeps(system, row, columns[j]))
      continue;
    for (; k < end && matrix->columns[k] < columns[j]; k++)
      place += kerf_reduced_keeps(system, row, matrix->columns[k]);
    if (k == end || matrix->columns[k] != columns[j])
      return false;
    for (int part = 0; part < width; part++)
      system->values[place * width + part] -= product[j * width + part];
  }
  return true;
}

/* Adds to sums[i] the magnitudes in row i of a matrix by columns, each times its column's weight.
 */
static void add_magnitudes(const kerf_condenser *self, const double *matrix, int columns,
                           const double *weights, double *sums) {
  const int width = self->system->width;
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < self->inner; i++)
      for (int part = 0; part < width; part++)
        sums[i] += fabs(*matrix++) * (weights ? weights[j] : 1);
}

/* Fills a cell's block, and gives the norm of |A_ii^-1| |(A_is A_ii)|: Skeel's condition number,
 * with the whole rows, so that a block that is small beside them shows too. */
static double invert_inside(const kerf_condenser *self, int64_t cell, double *work, int *pivots) {
  const int inner = self->inner, size = self->outer + inner, width = self->system->width;
  const kerf_index *rows = rows_of(self, cell);
  double *block = self->blocks + cell * block_scalars(self);
  double *square = block + (int64_t)self->outer * inner * width;
  double row_sums[inner], growths[inner], condition = 0;
  const size_t bytes = sizeof(double) * inner * inner * width;
  int info = 0;
  for (int i = 0; i < inner; i++) {
    gather_row(self->system, rows[self->outer + i], rows, size, block + i * width, inner);
    row_sums[i] = growths[i] = 0;
  }
  add_magnitudes(self, block, size, NULL, row_sums);
  memcpy(work, square, bytes);
  memset(square, 0, bytes);
  for (int i = 0; i < inner; i++)
    square[(int64_t)i * (inner + 1) * width] = 1;
  (width == 2 ? zgesv_ : dgesv_)(&inner, &size, work, &inner, pivots, block, &inner, &info);
  add_magnitudes(self, square, inner, row_sums, growths);
  for (int i = 0; i < inner; i++)
    condition = info != 0 || isnan(growths[i]) ? INFINITY : fmax(condition, growths[i]);
  return condition;
}

/* The product is made transposed, so that its rows lie together. */
static bool subtract_cell(const kerf_condenser *self, int64_t cell, double *work) {
  static const double one[2] = {1, 0}, zero[2] = {0, 0};
  const int inner = self->inner, outer = self->outer;
  const int64_t width = self->system->width;
  const kerf_index *rows = rows_of(self, cell);
  double *product = work + work_scalars(self) / 2;
  bool fits = true;
  for (int i = 0; i < outer; i++)
    gather_row(self->system, rows[i], rows + outer, inner, work + i * width * inner, 1);
  (width == 2 ? zgemm_ : dgemm_)("T", "N", &outer, &outer, &inner, one,
                                 self->blocks + cell * block_scalars(self), &inner, work, &inner,
                                 zero, product, &outer, 1, 1);
  for (int i = 0; i < outer; i++)
    fits &= subtract_row(self->system, rows[i], rows, outer, product + i * width * outer);
  return fits;
}

static void copy_surface(const kerf_reduced *system) {
  const kerf_matrix *matrix = system->spec.matrix;
  const int width = system->width;
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t row = 0; row < system->surface_rows; row++) {
    double *next = system->values + system->starts[row] * width;
    for (int64_t k = matrix->starts[row]; k < matrix->starts[row + 1]; k++)
      for (int part = 0; part < width && kerf_reduced_keeps(system, row, matrix->columns[k]);
           part++)
        *next++ = matrix->values[k * width + part];
  }
}

/* No two chunks of a colour share a row, so the result does not depend on the threads. */
static kerf_status condense_color(const kerf_condenser *self, int color, kerf_error *error) {
  const kerf_index *starts = self->coloring.starts;
  kerf_index singular = self->cell_count;
  bool fits = true;
#pragma omp parallel for num_threads(self->threads) schedule(dynamic, self->chunk)                 \
    reduction(min : singular) reduction(&& : fits)
  for (kerf_index place = starts[color]; place < starts[color + 1]; place++) {
    const kerf_index cell = self->coloring.cells[place];
    const int64_t thread = omp_get_thread_num();
    double *work = self->work + thread * work_scalars(self);
    if (invert_inside(self, cell, work, self->pivots + thread * self->inner) < CONDITION_LIMIT)
      fits = subtract_cell(self, cell, work) && fits;
    else if (cell < singular)
      singular = cell;
  }
  if (!fits)
    return KERF_REFUSE(error, "the matrix's pattern must join every two free nodes of a cell");
  if (singular == self->cell_count)
    return KERF_OK;
  return KERF_FAIL(error,
                   "the block of the nodes inside cell %d of rank %d is singular, or nearly: its "
                   "condition number is %.1e. That cell resonates by itself or has no stiffness; "
                   "use smaller cells, or check its material",
                   singular, kerf_rank(), invert_inside(self, singular, self->work, self->pivots));
}

kerf_status kerf_condense(const kerf_condenser *self, kerf_error *error) {
  const int before = kerf_blas_use_threads(1);
  kerf_status status = KERF_OK;
  copy_surface(self->system);
  for (int color = 0; color < self->coloring.count && status == KERF_OK; color++)
    status = condense_color(self, color, error);
  kerf_blas_use_threads(before);
  return status;
}

/* x_i += factor times `count` columns of a cell's block, from the `first`, times those rows of u.
 */
static void apply_block(const kerf_condenser *self, int64_t cell, int first, int count,
                        double factor, const double *u, double *x) {
  const int width = self->system->width;
  const kerf_index *rows = rows_of(self, cell);
  const double *entry =
      self->blocks + cell * block_scalars(self) + (int64_t)first * self->inner * width;
  double *inside = x + (int64_t)rows[self->outer] * width;
  for (int j = first; j < first + count; j++)
    for (int i = 0; i < self->inner; i++, entry += width)
      kerf_add_product(width, factor, entry, u + (int64_t)rows[j] * width, inside + i * width);
}

void kerf_condense_vector(const kerf_condenser *self, const double *b, double *x) {
  const kerf_reduced *system = self->system;
  const kerf_matrix *matrix = system->spec.matrix;
  const int width = system->width;
#pragma omp parallel for
  for (int64_t i = 0; i < matrix->row_count * width; i++)
    x[i] = i >= system->foreign_rows * width && i < system->surface_rows * width ? b[i] : 0;
#pragma omp parallel for
  for (int64_t cell = 0; cell < self->cell_count; cell++)
    apply_block(self, cell, self->outer, self->inner, 1, b, x);
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t row = 0; row < system->surface_rows; row++)
    for (int64_t k = matrix->starts[row + 1] - 1;
         k >= matrix->starts[row] && matrix->columns[k] >= system->surface_rows; k--)
      kerf_add_product(width, -1, matrix->values + k * width,
                       x + (int64_t)matrix->columns[k] * width, x + row * width);
}

void kerf_expand_vector(const kerf_condenser *self, double *x) {
#pragma omp parallel for
  for (int64_t cell = 0; cell < self->cell_count; cell++)
    apply_block(self, cell, 0, self->outer, -1, x, x);
}
