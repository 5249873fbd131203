#include "kernels.h"

#include <cuda_runtime.h>

extern __shared__ __align__(16) unsigned char kerf_shared[];

static const unsigned all_lanes = 0xffffffff;

static __device__ __forceinline__ unsigned global_thread() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ double *shared_doubles() {
  return reinterpret_cast<double *>(kerf_shared);
}

static __device__ void synchronize(int barrier) {
  if (barrier == WAVE_BARRIER)
    __syncwarp();
  if (barrier == BLOCK_BARRIER)
    __syncthreads();
}

/* Adds i to data[i] for each i below count, striding over the grid. */
static __global__ void number(double *data, int count) {
  for (int i = global_thread(); i < count; i += gridDim.x * blockDim.x)
    data[i] += i;
}

/* Each block writes its threads' numbers backwards. */
static __global__ void reverse(double *data, int barrier) {
  shared_doubles()[threadIdx.x] = global_thread();
  synchronize(barrier);
  data[global_thread()] = shared_doubles()[blockDim.x - 1 - threadIdx.x];
}

/* All write the 7 of thread 0. Threads taken in rising order would not need the barrier. */
static __global__ void broadcast(double *data, int barrier) {
  if (threadIdx.x == 0)
    shared_doubles()[0] = 7;
  synchronize(barrier);
  data[global_thread()] = shared_doubles()[0];
}

/* Each thread writes a pair: the sum of the thread numbers in its group of `width` lanes, and the
 * number of that group's lane 3. */
static __global__ void shuffle(double *data, int width) {
  double sum = threadIdx.x;
  for (int flips = width / 2; flips > 0; flips /= 2)
    sum += __shfl_xor_sync(all_lanes, sum, flips);
  const unsigned third = __shfl_sync(all_lanes, threadIdx.x, 3, width);
  __stcs(reinterpret_cast<double2 *>(data) + threadIdx.x, make_double2(sum, third));
}

/* C += A B over the first 8 rows or all 16, in two instructions. */
static __global__ void multiply(double *data, int rows) {
  const int g = threadIdx.x / 4 % 8, t = threadIdx.x % 4;
  double *out = data + MATRIX_C + 8 * g + 2 * t;
  double c[4] = {out[0], out[1], out[64], out[65]};
  for (int k = t; k < 8; k += 4) {
    const double *a = data + MATRIX_A + 8 * g + k, b = data[MATRIX_B + 8 * k + g];
    if (rows == 16)
      kerf_emulate_mma_m16n8k4(c, a[0], a[64], b);
    else
      kerf_emulate_mma_m8n8k4(c, a[0], b);
  }
  for (int i = 0; i < 4; i++)
    out[i / 2 * 64 + i % 2] = c[i];
}

static __global__ void diverge(double *data, int how) {
  const bool second_wave = threadIdx.x >= 32;
  if (how == SKIP_BARRIER && threadIdx.x != 5)
    __syncthreads();
  if ((how == SKIP_BARRIER_AS_WAVE || how == TWO_BARRIERS) && !second_wave)
    __syncthreads();
  if (how == TWO_BARRIERS && second_wave)
    __syncthreads();
  if (how == SKIP_MMA && threadIdx.x != 5)
    kerf_emulate_mma_m8n8k4(data, 1, 1);
  if (how == SKIP_SHUFFLE && threadIdx.x != 5)
    data[0] = __shfl_sync(all_lanes, 1.0, 0);
  if (how == PARTIAL_MASK)
    __syncwarp(0xffff);
}

static __global__ void store(double *data, int index) {
  data[index] = 1;
}

/* Writes 1 into shared memory, and what was there into the block's entry of data. */
static __global__ void swap_shared(double *data, int index) {
  data[blockIdx.x] = shared_doubles()[index];
  shared_doubles()[index] = 1;
}

static __global__ void copy_pair(double *data, int index) {
  *reinterpret_cast<double2 *>(data) = __ldg(reinterpret_cast<const double2 *>(data + index));
}

#if KERF_EMULATED_WAVE_WIDTH == 64
#define TEST_LAUNCH test_launch_64
#else
#define TEST_LAUNCH test_launch_32
#endif

cudaError_t TEST_LAUNCH(const test_launch *launch, double *data) {
  static void (*const kernels[])(double *, int) = {
      number, reverse, broadcast, shuffle, multiply, diverge, store, swap_shared, copy_pair};
  const auto kernel = kernels[launch->kernel];
  int option = launch->option;
  void *arguments[] = {&data, &option};
  if (launch->allowed_bytes) {
    const cudaError_t code = cudaFuncSetAttribute(
        kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, launch->allowed_bytes);
    if (code != cudaSuccess)
      return code;
  }
  return cudaLaunchKernel(kernel, dim3(launch->blocks), dim3(launch->threads), arguments,
                          launch->shared_bytes, launch->stream);
}
