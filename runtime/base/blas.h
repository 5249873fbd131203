/* The host's BLAS. OpenBLAS starts threads of its own, which know nothing of OpenMP's or of ranks.
 */
#ifndef RUNTIME_BASE_BLAS_H
#define RUNTIME_BASE_BLAS_H

#include <stddef.h>

/* The trailing arguments are the lengths of Fortran's strings. */
typedef void kerf_dgemm(const char *transa, const char *transb, const int *m, const int *n,
                        const int *k, const double *alpha, const double *a, const int *lda,
                        const double *b, const int *ldb, const double *beta, double *c,
                        const int *ldc, size_t, size_t);
kerf_dgemm dgemm_, zgemm_;
void sgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
            const float *alpha, const float *a, const int *lda, const float *b, const int *ldb,
            const float *beta, float *c, const int *ldc, size_t, size_t);

/* What OpenBLAS maps for each thread that calls it. If it cannot, it tries again for ever. */
enum { KERF_BLAS_BUFFER_BYTES = 129 << 20 };

/* How many OpenMP threads may call it at once. */
int kerf_blas_callers(void);

/* Has each call use so many threads, and returns how many it used before. Another BLAS than
 * OpenBLAS is left as it is. */
int kerf_blas_use_threads(int count);

#endif
