/* Lets a C++ compiler build CUDA text for the emulator. */
#ifndef KERF_EMULATOR_CUDA_RUNTIME_H
#define KERF_EMULATOR_CUDA_RUNTIME_H

#ifndef KERF_EMULATED_WAVE_WIDTH
#define KERF_EMULATED_WAVE_WIDTH 32
#endif

#include "kerf_language.h"

#ifdef __cplusplus

namespace kerf_emulator {

static inline void require_full(unsigned mask, int line) {
  if (mask != ~0U)
    kerf_emulator_trap(cudaErrorLaunchFailure, line, "gives a partial mask, which is not emulated");
}

} // namespace kerf_emulator

#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
template <class T>
static inline void __stcs(T *address, std::common_type_t<T> value, int line = __builtin_LINE()) {
  *kerf_emulator::aligned(address, line) = value;
}

static inline void __syncwarp(unsigned mask = ~0U, int line = __builtin_LINE()) {
  kerf_emulator::require_full(mask, line);
  kerf_emulator_meet(KERF_MEET_WAVE_BARRIER, line, nullptr);
}

template <class T>
static inline T __shfl_sync(unsigned mask, T value, int source, int width = warpSize,
                            int line = __builtin_LINE()) {
  kerf_emulator::require_full(mask, line);
  return kerf_emulator::shuffle(value, kerf_emulator::lane_in_group(source, width), line);
}

template <class T>
static inline T __shfl_xor_sync(unsigned mask, T value, int flips, int width = warpSize,
                                int line = __builtin_LINE()) {
  kerf_emulator::require_full(mask, line);
  return kerf_emulator::shuffle(value, kerf_emulator::flipped_lane(flips, width), line);
}

/* C += A B, as mma.sync.row.col in fp64. With g = lane / 4 and t = lane % 4: a0 = A[g][t],
 * a1 = A[g + 8][t], b = B[t][g], c[0..1] = C[g][2t..2t + 1] and c[2..3] is the same of row g + 8.
 */
static inline void kerf_emulate_mma_m16n8k4(double c[4], double a0, double a1, double b,
                                            int line = __builtin_LINE()) {
  kerf_mma_operands operands = {{a0, a1}, b, {c[0], c[1], c[2], c[3]}};
  kerf_emulator_meet(KERF_MEET_MMA_M16N8K4, line, &operands);
  memcpy(c, operands.c, 4 * sizeof *c);
}

static inline void kerf_emulate_mma_m8n8k4(double c[2], double a, double b,
                                           int line = __builtin_LINE()) {
  kerf_mma_operands operands = {{a, 0}, b, {c[0], c[1], 0, 0}};
  kerf_emulator_meet(KERF_MEET_MMA_M8N8K4, line, &operands);
  memcpy(c, operands.c, 2 * sizeof *c);
}

template <class... Parameters>
static cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                    void **arguments, size_t shared_bytes = 0,
                                    cudaStream_t stream = nullptr) {
  const kerf_emulator_launch launch =
      kerf_emulator::describe(kernel, grid, block, arguments, shared_bytes);
  return kerf_emulator_enqueue(&launch, stream);
}

template <class Kernel>
static cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute, int bytes) {
  return kerf_emulator_allow_shared(reinterpret_cast<kerf_emulator_kernel>(kernel), bytes);
}

template <class Kernel>
static cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel *kernel,
                                                                 int threads, size_t shared_bytes) {
  return kerf_emulator_occupancy(blocks, reinterpret_cast<kerf_emulator_kernel>(kernel), threads,
                                 shared_bytes);
}

template <class T> static cudaError_t cudaMalloc(T **memory, size_t bytes) {
  return cudaMalloc(reinterpret_cast<void **>(memory), bytes);
}

#endif
#endif
