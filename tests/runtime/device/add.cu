#include "add.h"

#include <cuda_runtime.h>

static __global__ void __launch_bounds__(64, 1)
    add(double *__restrict__ y, const double *__restrict__ x, int64_t begin, int64_t end) {
  const int64_t i = begin + int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < end)
    y[i] += __ldg(x + i);
}

int test_add(void *const *slots, int64_t begin, int64_t end, void *stream) {
  void *y = slots[0], *x = slots[1];
  void *arguments[] = {&y, &x, &begin, &end};
  return cudaLaunchKernel(add, dim3((end - begin + 63) / 64), dim3(64), arguments, 0,
                          static_cast<cudaStream_t>(stream));
}
