/* Lets a C++ compiler build HIP text for the emulator, with the waves and the LDS of CDNA. */
#ifndef KERF_EMULATOR_HIP_RUNTIME_H
#define KERF_EMULATOR_HIP_RUNTIME_H

#define KERF_EMULATED_WAVE_WIDTH 64

#include "../kerf_language.h"
#include "hip_runtime_api.h"

#ifdef __cplusplus

template <class T>
static inline T __shfl(T value, int source, int width = warpSize, int line = __builtin_LINE()) {
  return kerf_emulator::shuffle(value, kerf_emulator::lane_in_group(source, width), line);
}

template <class T>
static inline T __shfl_xor(T value, int flips, int width = warpSize, int line = __builtin_LINE()) {
  return kerf_emulator::shuffle(value, kerf_emulator::flipped_lane(flips, width), line);
}

/* C += A B, as __builtin_amdgcn_mfma_f64_16x16x4f64. With i = lane % 16 and k = lane / 16:
 * a = A[i][k], b = B[k][i] and c[r] = C[4 r + k][i]. */
static inline void kerf_emulate_mfma_f64_16x16x4(double c[4], double a, double b,
                                                 int line = __builtin_LINE()) {
  kerf_mma_operands operands = {{a, 0}, b, {c[0], c[1], c[2], c[3]}};
  kerf_emulator_meet(KERF_MEET_MFMA_16X16X4, line, &operands);
  memcpy(c, operands.c, 4 * sizeof *c);
}

/* HIP's own takes the kernel as a const void *, which would lose the types of its parameters. */
template <class... Parameters>
static hipError_t hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                  void **arguments, size_t shared_bytes = 0,
                                  hipStream_t stream = nullptr) {
  const kerf_emulator_launch launch =
      kerf_emulator::describe(kernel, grid, block, arguments, shared_bytes);
  return kerf_emulator_enqueue_hip(&launch, stream);
}

#endif
#endif
