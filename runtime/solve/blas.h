/* The threads of the BLAS. OpenBLAS starts its own, which know nothing of OpenMP's or of ranks. */
#ifndef RUNTIME_SOLVE_BLAS_H
#define RUNTIME_SOLVE_BLAS_H

/* What OpenBLAS maps for each thread that calls it. If it cannot, it tries again for ever. */
enum { KERF_BLAS_BUFFER_BYTES = 129 << 20 };

/* How many OpenMP threads may call it at once. */
int kerf_blas_callers(void);

/* Has each call use so many threads, and returns how many it used before. Another BLAS than
 * OpenBLAS is left as it is. */
int kerf_blas_use_threads(int count);

#endif
