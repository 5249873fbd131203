/* Dense inverses by LAPACK, whose upper triangle is the lower one of a matrix stored by rows. */
#include "runtime/prehandle/macro.h"

#include "runtime/base/blas.h"

#include <omp.h>

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
void dpotri_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
void dtrtri_(const char *uplo, const char *diag, const int *n, double *a, const int *lda, int *info,
             size_t, size_t);

enum { TILE = 64 };

/* A pivot whose square is less than this part of its row's is a zero but for rounding. */
static const double LEAST_PIVOT = 1e-13;

static bool has_zero_pivot(const double *root, int64_t order) {
  for (int64_t i = 0; i < order; i++, root += order) {
    double square = 0;
    for (int64_t j = 0; j <= i; j++)
      square += root[j] * root[j];
    if (!(root[i] * root[i] > LEAST_PIVOT * square))
      return true;
  }
  return false;
}

static kerf_status invert(double *matrix, int64_t order, bool whole, const char *name,
                          kerf_error *error) {
  const int n = (int)order, stride = n > 0 ? n : 1;
  const int threads = kerf_blas_use_threads(omp_get_max_threads());
  int info = 0;
  dpotrf_("U", &n, matrix, &stride, &info, 1);
  info = info || has_zero_pivot(matrix, order);
  if (info == 0 && whole)
    dpotri_("U", &n, matrix, &stride, &info, 1);
  else if (info == 0)
    dtrtri_("U", "N", &n, matrix, &stride, &info, 1, 1);
  kerf_blas_use_threads(threads);
  if (info != 0)
    return KERF_FAIL(
        error,
        "%s is singular or not positive definite; fix some values on each piece of the "
        "mesh, and look for a flat cell",
        name);
#pragma omp parallel for schedule(dynamic)
  for (int64_t first = 0; first < order; first += TILE)
    for (int64_t j = first + 1; j < order; j++)
      for (int64_t i = first; i < first + TILE && i < j; i++)
        matrix[i * order + j] = whole ? matrix[j * order + i] : 0;
  return KERF_OK;
}

kerf_status kerf_symmetric_invert(double *matrix, int64_t order, const char *name,
                                  kerf_error *error) {
  return invert(matrix, order, true, name, error);
}

kerf_status kerf_leading_block(kerf_pool *pool, const kerf_matrix *matrix, int64_t order,
                               double **block, kerf_error *error) {
  KERF_TAKE(pool, *block, order * order, error);
  for (int64_t i = 0; i < order; i++)
    for (int64_t k = matrix->starts[i]; k < matrix->starts[i + 1] && matrix->columns[k] <= i; k++)
      (*block)[i * order + matrix->columns[k]] = matrix->values[k];
  return KERF_OK;
}

kerf_status kerf_coarse_invert_root(kerf_pool *pool, const kerf_matrix *matrix, int64_t order,
                                    double **root, kerf_error *error) {
  KERF_TRY(kerf_leading_block(pool, matrix, order, root, error));
  return invert(*root, order, false, "the coarse mesh's matrix", error);
}
