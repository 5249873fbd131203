/* Small kernels for the emulator's tests, some wrong on purpose. kernels.cu describes each. */
#ifndef TESTS_DEVICE_KERNELS_H
#define TESTS_DEVICE_KERNELS_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  KERNEL_NUMBER,
  KERNEL_REVERSE,
  KERNEL_BROADCAST,
  KERNEL_SHUFFLE,
  KERNEL_MULTIPLY,
  KERNEL_DIVERGE,
  KERNEL_STORE,
  KERNEL_SWAP_SHARED,
  KERNEL_COPY_PAIR
} test_kernel;

/* The options of KERNEL_REVERSE and KERNEL_BROADCAST. */
enum { NO_BARRIER, WAVE_BARRIER, BLOCK_BARRIER };

/* The options of KERNEL_DIVERGE. */
enum { SKIP_BARRIER, SKIP_BARRIER_AS_WAVE, TWO_BARRIERS, SKIP_MMA, SKIP_SHUFFLE, PARTIAL_MASK };

/* Where KERNEL_MULTIPLY finds A[16][8], B[8][8] and C[16][8], each by rows. */
enum { MATRIX_A = 0, MATRIX_B = 128, MATRIX_C = 192, MATRIX_END = 320 };

typedef struct {
  test_kernel kernel;
  int option;
  unsigned blocks, threads;
  int shared_bytes;
  int allowed_bytes; /* if not 0, the kernel's attribute is first set to this */
  cudaStream_t stream;
} test_launch;

/* The same text, compiled for waves of 32 and of 64 threads. */
cudaError_t test_launch_32(const test_launch *launch, double *data);
cudaError_t test_launch_64(const test_launch *launch, double *data);

#ifdef __cplusplus
}
#endif

#endif
