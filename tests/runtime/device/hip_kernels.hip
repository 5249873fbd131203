#include "hip_kernels.h"

#include <hip/hip_runtime.h>

/* C += A B, in two instructions. */
static __global__ void multiply(double *data) {
  const int i = threadIdx.x % 16, k = threadIdx.x / 16 % 4;
  double c[4];
  for (int r = 0; r < 4; r++)
    c[r] = data[MATRIX_C + 16 * (4 * r + k) + i];
  for (int j = k; j < 8; j += 4)
    kerf_emulate_mfma_f64_16x16x4(c, data[MATRIX_A + 8 * i + j], data[MATRIX_B + 16 * j + i]);
  for (int r = 0; r < 4; r++)
    data[MATRIX_C + 16 * (4 * r + k) + i] = c[r];
}

/* Wrong, unless a wave is 32 threads. */
static __global__ void multiply_in_part(double *data) {
  if (threadIdx.x < 32)
    kerf_emulate_mfma_f64_16x16x4(data, 1, 1);
}

/* Each thread writes the sum of the thread numbers in its wave, and the number of its lane 40. */
static __global__ void shuffle(double *data) {
  double sum = threadIdx.x;
  for (int flips = warpSize / 2; flips > 0; flips /= 2)
    sum += __shfl_xor(sum, flips);
  data[2 * threadIdx.x] = sum;
  data[2 * threadIdx.x + 1] = __shfl(threadIdx.x, 40);
}

hipError_t test_launch_hip(test_hip_kernel kernel, unsigned blocks, unsigned threads,
                           size_t shared_bytes, double *data) {
  static void (*const kernels[])(double *) = {multiply, multiply_in_part, shuffle};
  void *arguments[] = {&data};
  return hipLaunchKernel(kernels[kernel], dim3(blocks), dim3(threads), arguments, shared_bytes);
}
