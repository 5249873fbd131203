/* The columns of a Hankel matrix of the samples are combinations of the vectors (1, z, z^2, ...),
 * one for each ratio z. Shifting a basis of that space by one row therefore multiplies it by a
 * matrix whose eigenvalues are the ratios. Matrices here are column-major. */
#include "runtime/solve/pencil.h"

#include <math.h>
#include <stdbool.h>

/* LAPACK. The trailing arguments are the lengths of Fortran's strings. */
void zgesvd_(const char *left, const char *right, const int *rows, const int *columns,
             double complex *a, const int *lda, double *values, double complex *u, const int *ldu,
             double complex *vt, const int *ldvt, double complex *work, const int *work_size,
             double *real_work, int *info, size_t, size_t);
void zgels_(const char *transpose, const int *rows, const int *columns, const int *sides,
            double complex *a, const int *lda, double complex *b, const int *ldb,
            double complex *work, const int *work_size, int *info, size_t);
void zgeev_(const char *left, const char *right, const int *size, double complex *a, const int *lda,
            double complex *values, double complex *vl, const int *ldvl, double complex *vr,
            const int *ldvr, double complex *work, const int *work_size, double *real_work,
            int *info, size_t, size_t);

typedef struct {
  kerf_pool *pool;
  const kerf_series *series;
  int rows, work_size;
  double complex *basis; /* [rank][rows] */
  double complex *work;
  double *real_work;
} fitting;

static const int one = 1;

static kerf_status check_lapack(const char *routine, int info, kerf_error *error) {
  if (info != 0)
    return KERF_FAIL(error, "harmonic inversion: LAPACK's %s failed with code %d", routine, info);
  return KERF_OK;
}

/* Each channel adds columns, so with several of them the matrix can be taller and hold more terms.
 */
static int choose_rows(const kerf_series *series, double noise) {
  int live = 0;
  for (int c = 0; c < series->channels; c++) {
    int m = 0;
    while (m < series->count && cabs(series->samples[m * series->channels + c]) <= noise)
      m++;
    live += m < series->count;
  }
  return live > 1 ? 2 * series->count / 3 : series->count / 2;
}

static kerf_status find_basis(fitting *job, double noise, int *rank, kerf_error *error) {
  const kerf_series *series = job->series;
  const int rows = job->rows, columns = (series->count - rows + 1) * series->channels;
  double *values;
  /* OpenBLAS's zgemv reads one element past a row that it is given, so leave a spare column. */
  KERF_TAKE(job->pool, job->basis, rows * (columns + 1), error);
  KERF_TAKE(job->pool, values, rows, error);
  for (int column = 0; column < columns; column++)
    for (int row = 0; row < rows; row++)
      job->basis[column * rows + row] = series->samples[row * series->channels + column];
  int info = 0;
  zgesvd_("O", "N", &rows, &columns, job->basis, &rows, values, NULL, &one, NULL, &one, job->work,
          &job->work_size, job->real_work, &info, 1, 1);
  *rank = 0;
  while (*rank < rows - 2 && values[*rank] > noise * sqrt(rows * columns))
    ++*rank;
  return check_lapack("zgesvd", info, error);
}

/* Overwrites the first `columns` rows of b with the least-squares solution of a x = b. */
static kerf_status solve(fitting *job, int rows, int columns, int sides, double complex *a,
                         double complex *b, kerf_error *error) {
  int info = 0;
  zgels_("N", &rows, &columns, &sides, a, &rows, b, &rows, job->work, &job->work_size, &info, 1);
  return check_lapack("zgels", info, error);
}

static kerf_status find_ratios(fitting *job, kerf_pencil *fit, kerf_error *error) {
  const int rows = job->rows - 1, rank = fit->count;
  double complex *upper, *lower;
  KERF_TAKE(job->pool, upper, rows * rank, error);
  KERF_TAKE(job->pool, lower, rows * rank, error);
  KERF_TAKE(job->pool, fit->ratios, rank, error);
  for (int k = 0; k < rank; k++)
    for (int row = 0; row < rows; row++) {
      upper[k * rows + row] = job->basis[k * job->rows + row];
      lower[k * rows + row] = job->basis[k * job->rows + row + 1];
    }
  KERF_TRY(solve(job, rows, rank, rank, upper, lower, error));
  int info = 0;
  zgeev_("N", "N", &rank, lower, &rows, fit->ratios, NULL, &one, NULL, &one, job->work,
         &job->work_size, job->real_work, &info, 1, 1);
  return check_lapack("zgeev", info, error);
}

/* The powers of ratio, scaled so that the largest has size 1. */
static void fill_powers(double complex ratio, int count, double complex *powers) {
  const bool growing = cabs(ratio) > 1;
  const double complex factor = growing ? 1 / ratio : ratio;
  double complex power = 1;
  for (int m = 0; m < count; m++, power *= factor)
    powers[growing ? count - 1 - m : m] = power;
}

static kerf_status find_weights(fitting *job, kerf_pencil *fit, kerf_error *error) {
  const int count = job->series->count, channels = job->series->channels;
  double complex *powers, *sides, *starts;
  KERF_TAKE(job->pool, powers, count * fit->count, error);
  KERF_TAKE(job->pool, sides, count * channels, error);
  KERF_TAKE(job->pool, starts, fit->count, error);
  KERF_TAKE(job->pool, fit->weights, fit->count * channels, error);
  for (int k = 0; k < fit->count; k++) {
    fill_powers(fit->ratios[k], count, &powers[k * count]);
    starts[k] = powers[k * count];
  }
  for (int c = 0; c < channels; c++)
    for (int m = 0; m < count; m++)
      sides[c * count + m] = job->series->samples[m * channels + c];
  KERF_TRY(solve(job, count, fit->count, channels, powers, sides, error));
  for (int k = 0; k < fit->count; k++)
    for (int c = 0; c < channels; c++)
      fit->weights[k * channels + c] = starts[k] * sides[c * count + k];
  return KERF_OK;
}

kerf_status kerf_pencil_fit(kerf_pool *pool, const kerf_series *series, double noise,
                            kerf_pencil *fit, kerf_error *error) {
  fitting job = {.pool = pool, .series = series, .rows = choose_rows(series, noise)};
  job.work_size = series->count * (2 * series->count + 64 * series->channels);
  KERF_TAKE(pool, job.work, job.work_size, error);
  KERF_TAKE(pool, job.real_work, 5 * series->count, error);
  *fit = (kerf_pencil){0};
  KERF_TRY(find_basis(&job, noise, &fit->count, error));
  if (fit->count == 0)
    return KERF_OK;
  KERF_TRY(find_ratios(&job, fit, error));
  return find_weights(&job, fit, error);
}
