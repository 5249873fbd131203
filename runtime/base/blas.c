#include "runtime/base/blas.h"

#include <dlfcn.h>
#include <omp.h>

enum { CALLER_LIMIT = 32 }; /* OpenBLAS has a fixed table of buffers, behind one lock */

int kerf_blas_callers(void) {
  return omp_get_max_threads() < CALLER_LIMIT ? omp_get_max_threads() : CALLER_LIMIT;
}

int kerf_blas_use_threads(int count) {
  int (*get)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "openblas_get_num_threads");
  void (*set)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
  if (!get || !set)
    return count;
  const int before = get(), own = omp_get_max_threads();
  set(count);
  omp_set_num_threads(own); /* which OpenBLAS's OpenMP build has just changed */
  return before;
}
