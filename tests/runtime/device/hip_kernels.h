/* Small HIP kernels for the emulator's tests. hip_kernels.hip describes each. */
#ifndef TESTS_DEVICE_HIP_KERNELS_H
#define TESTS_DEVICE_HIP_KERNELS_H

#include <hip/hip_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { KERNEL_MULTIPLY, KERNEL_MULTIPLY_IN_PART, KERNEL_SHUFFLE } test_hip_kernel;

/* Where KERNEL_MULTIPLY finds A[16][8], B[8][16] and C[16][16], each by rows. */
enum { MATRIX_A = 0, MATRIX_B = 128, MATRIX_C = 256, MATRIX_END = 512 };

hipError_t test_launch_hip(test_hip_kernel kernel, unsigned blocks, unsigned threads,
                           size_t shared_bytes, double *data);

#ifdef __cplusplus
}
#endif

#endif
