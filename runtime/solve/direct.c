/* The three phases, and the checks of their results. Until a solve ends, x is 0 where it is fixed.
 */
#include <kerf/direct.h>

#include "runtime/solve/condense.h"
#include "runtime/solve/mumps.h"

#include <kerf/comm.h>
#include <kerf/system.h>
#include <math.h>

/* Rounding leaves a singular matrix with a condition number of 1e16 or so. */
static const double CONDITION_LIMIT = 1e14;

/* Backward errors: one that needs no refinement, and the largest that is accepted. */
static const double ERROR_GOAL = 1e-13, ERROR_LIMIT = 1e-10;

enum { REFINEMENT_LIMIT = 10 };

#define BREAK_DOWN(self, ...) ((self)->facts.breakdowns++, KERF_FAIL(__VA_ARGS__))

struct kerf_direct {
  kerf_reduced system;
  kerf_condenser condenser;
  kerf_mumps *mumps;
  kerf_direct_facts facts;
  bool factored;
  int64_t rows, scalars;   /* of a vector */
  double *row_sums;        /* [row]: of the magnitudes */
  double *residual, *step; /* vectors */
  double *own;             /* the reduced system's vector */
};

static kerf_status take_memory(kerf_pool *pool, kerf_direct *self, kerf_error *error) {
  KERF_TAKE(pool, self->row_sums, self->rows, error);
  KERF_TAKE(pool, self->residual, self->scalars, error);
  KERF_TAKE(pool, self->step, self->scalars, error);
  KERF_TAKE(pool, self->own, (size_t)self->system.own * self->system.width, error);
  return kerf_condenser_prepare(pool, &self->condenser, error);
}

kerf_status kerf_direct_analyze(kerf_pool *pool, const kerf_direct_spec *spec, kerf_direct **made,
                                kerf_error *error) {
  const double start = kerf_clock_seconds();
  kerf_direct *self = NULL;
  *made = NULL;
  KERF_TAKE(pool, self, 1, error);
  kerf_reduced *system = &self->system;
  KERF_TRY(kerf_reduced_create(pool, spec, system, error));
  self->rows = spec->matrix->row_count;
  self->scalars = self->rows * system->width;
  self->condenser = kerf_condenser_plan(system);
  self->facts = (kerf_direct_facts){
      .unknowns = kerf_numbering_total(spec->numbering) * system->components,
      .condensed_unknowns = system->size,
      .condensed_entries = (int64_t)kerf_reduced_total(system, (double)system->count),
      .analyses = 1};
  const double bytes = kerf_condenser_bytes(&self->condenser) +
                       (double)(self->rows + 3 * self->scalars) * sizeof(double);
  KERF_TRY(kerf_mumps_analyze(pool, system, bytes, &self->facts, &self->mumps, error));
  KERF_TRY(kerf_reduced_agree(system, take_memory(pool, self, error), error));
  self->facts.analyze_seconds = kerf_clock_seconds() - start;
  *made = self;
  return KERF_OK;
}

/* x = A^-1 b, as far as the factors are exact. */
static kerf_status substitute(const kerf_direct *self, const double *b, double *x,
                              kerf_error *error) {
  const kerf_reduced *system = &self->system;
  const int width = system->width;
  const int64_t first = system->foreign_rows * width, end = system->surface_rows * width;
  kerf_condense_vector(&self->condenser, b, x);
  KERF_TRY(kerf_reduced_sum(system, width, x, error));
  for (int64_t i = first, next = 0; i < end; i++)
    if (system->ids[i / width])
      self->own[next++] = x[i];
  KERF_TRY(kerf_mumps_solve(self->mumps, self->own, error));
  for (int64_t i = 0, next = 0; i < end; i++)
    x[i] = i >= first && system->ids[i / width] ? self->own[next++] : 0;
  KERF_TRY(kerf_reduced_sum(system, width, x, error));
  kerf_expand_vector(&self->condenser, x);
  return KERF_OK;
}

static kerf_status sum_rows(kerf_direct *self, kerf_error *error) {
  const kerf_reduced *system = &self->system;
  const kerf_matrix *matrix = system->spec.matrix;
  const int width = system->width;
  double empty = 0, infinite = 0;
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t row = 0; row < self->rows; row++) {
    double sum = 0;
    for (int64_t k = matrix->starts[row] * width; k < matrix->starts[row + 1] * width; k++)
      sum += fabs(matrix->values[k]);
    self->row_sums[row] = kerf_reduced_is_fixed(system, row) ? 1 : sum;
  }
  KERF_TRY(kerf_reduced_sum(system, 1, self->row_sums, error));
  for (int64_t row = system->foreign_rows; row < self->rows; row++) {
    empty += self->row_sums[row] == 0;
    infinite += !isfinite(self->row_sums[row]);
  }
  empty = kerf_reduced_total(system, empty);
  infinite = kerf_reduced_total(system, infinite);
  if (infinite > 0)
    return BREAK_DOWN(self, error, "the matrix is not finite in %.0f of its rows", infinite);
  if (empty > 0)
    return BREAK_DOWN(self, error, "the system is singular: it is zero in %.0f of its rows", empty);
  return KERF_OK;
}

/* Rounding hides a zero pivot, and a right-hand side in the range hides it from the residual. So
 * solve S y = z for noise z, where S is A over the roots of its row sums on both sides, and has a
 * norm near 1. Both |y| over the size of an entry of z and |y|^2 / |z . y| estimate that of S^-1.
 */
static kerf_status estimate_condition(kerf_direct *self, kerf_error *error) {
  const kerf_reduced *system = &self->system;
  const int width = system->width;
  double *b = self->residual, *x = self->step, squares = 0, products[2] = {0};
  for (int64_t i = 0; i < self->scalars; i++) {
    const uint64_t bits = kerf_scramble((uint64_t)i + ((uint64_t)system->first << 32));
    const double noise = ldexp((double)(bits >> 11), -52) - 1;
    b[i] =
        i % width || i / width < system->foreign_rows ? 0 : noise * sqrt(self->row_sums[i / width]);
  }
  KERF_TRY(kerf_reduced_sum(system, width, b, error));
  KERF_TRY(substitute(self, b, x, error));
  for (int64_t i = system->foreign_rows * width; i < self->scalars; i++) {
    const double y = x[i] * sqrt(self->row_sums[i / width]);
    squares += y * y;
    products[i % width] += b[i - i % width] * x[i];
  }
  squares = kerf_reduced_total(system, squares);
  const double product =
      hypot(kerf_reduced_total(system, products[0]), kerf_reduced_total(system, products[1]));
  self->facts.condition = isnan(squares) ? INFINITY : fmax(sqrt(3 * squares), squares / product);
  if (self->facts.condition < CONDITION_LIMIT)
    return KERF_OK;
  return BREAK_DOWN(self, error,
                    "the system is singular to working precision: its condition number is about "
                    "%.0e. " KERF_SINGULAR_ADVICE,
                    self->facts.condition);
}

kerf_status kerf_direct_factor(kerf_direct *self, kerf_error *error) {
  const double start = kerf_clock_seconds();
  self->factored = false;
  KERF_TRY(sum_rows(self, error));
  const kerf_status status =
      kerf_reduced_agree(&self->system, kerf_condense(&self->condenser, error), error);
  self->facts.breakdowns += status == KERF_FAILURE; /* which is a cell's singular block */
  KERF_TRY(status);
  const double condensed = kerf_clock_seconds();
  KERF_TRY(kerf_mumps_factor(self->mumps, error));
  KERF_TRY(estimate_condition(self, error));
  self->factored = true;
  self->facts.factorizations++;
  self->facts.condense_seconds += condensed - start;
  self->facts.factor_seconds += kerf_clock_seconds() - condensed;
  return KERF_OK;
}

static kerf_status find_residual(const kerf_direct *self, const double *b, const double *x,
                                 kerf_error *error) {
  const kerf_reduced *system = &self->system;
  const kerf_matrix *matrix = system->spec.matrix;
  const int width = system->width;
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t row = 0; row < self->rows; row++) {
    double sum[2] = {0};
    for (int64_t k = matrix->starts[row]; k < matrix->starts[row + 1]; k++)
      kerf_add_product(width, -1, matrix->values + k * width,
                       x + (int64_t)matrix->columns[k] * width, sum);
    for (int64_t part = 0, i = row * width; part < width; part++, i++)
      self->residual[i] = kerf_reduced_is_fixed(system, row)
                              ? 0
                              : sum[part != 0] + (row < system->foreign_rows ? 0 : b[i]);
  }
  return kerf_reduced_sum(system, width, self->residual, error);
}

/* The largest magnitude in a vector, each over its row's divisor if there are any. NaN counts as
 * infinite. */
static double largest_of(const kerf_direct *self, const double *vector, const double *divisors) {
  const int width = self->system.width;
  double largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (int64_t row = 0; row < self->rows; row++)
    for (int part = 0; part < width; part++) {
      const double size = fabs(vector[row * width + part]) / (divisors ? divisors[row] : 1);
      largest = isnan(size) ? INFINITY : size > largest ? size : largest;
    }
  return kerf_reduced_largest(&self->system, largest);
}

/* In units of `scale`, so that the squares stay in range. */
static double norm_of(const kerf_direct *self, const double *vector, double scale) {
  double squares = 0;
  for (int64_t i = self->system.foreign_rows * self->system.width; i < self->scalars; i++)
    squares += (vector[i] / scale) * (vector[i] / scale);
  return sqrt(kerf_reduced_total(&self->system, squares));
}

/* The backward error is the least change of each row, as a part of its sum, that makes x exact. */
static kerf_status refine(kerf_direct *self, const double *b, double *x, kerf_error *error) {
  double backward = INFINITY;
  for (self->facts.refinements = 0;; self->facts.refinements++) {
    const double before = backward;
    KERF_TRY(find_residual(self, b, x, error));
    const double misfit = largest_of(self, self->residual, self->row_sums);
    backward = misfit == 0 ? 0 : misfit / largest_of(self, x, NULL);
    if (backward <= ERROR_GOAL || !(backward < before / 2) ||
        self->facts.refinements == REFINEMENT_LIMIT)
      break;
    KERF_TRY(substitute(self, self->residual, self->step, error));
#pragma omp parallel for
    for (int64_t i = 0; i < self->scalars; i++)
      x[i] += self->step[i];
  }
  if (backward <= ERROR_LIMIT)
    return KERF_OK;
  return BREAK_DOWN(self, error,
                    "the direct solution does not satisfy the system: its backward error is %.1e "
                    "after %d steps of refinement. The matrix is nearly singular%s, or has changed "
                    "since it was factorised",
                    backward, self->facts.refinements,
                    self->system.spec.symmetric ? ", or not symmetric" : "");
}

kerf_status kerf_direct_solve(kerf_direct *self, const double *b, double *x, kerf_error *error) {
  const kerf_reduced *system = &self->system;
  const double start = kerf_clock_seconds();
  if (!self->factored)
    return KERF_REFUSE(error, "the matrix must be factorised before a solve");
  const double size = largest_of(self, b, NULL);
  if (!isfinite(size))
    return BREAK_DOWN(self, error, "the right-hand side is not finite");
  KERF_TRY(substitute(self, b, x, error));
  KERF_TRY(refine(self, b, x, error));
  for (int64_t i = 0; i < system->surface_rows * system->width; i++)
    x[i] = system->ids[i / system->width] ? x[i] : b[i];
  self->facts.residual =
      size > 0 ? norm_of(self, self->residual, size) / norm_of(self, b, size) : 0;
  self->facts.solves++;
  self->facts.solve_seconds += kerf_clock_seconds() - start;
  return KERF_OK;
}

const kerf_direct_facts *kerf_direct_describe(const kerf_direct *self) {
  return &self->facts;
}
