#include "add.h"

int test_add(void *const *slots, int64_t begin, int64_t end, void *stream) {
  (void)stream;
  double *y = slots[0];
  const double *x = slots[1];
#pragma omp parallel for schedule(static)
  for (int64_t i = begin; i < end; i++)
    y[i] += x[i];
  return 0;
}
