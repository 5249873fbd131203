/* What compiled kernels and the emulator know of each other. cuda_runtime.h and
 * hip/hip_runtime.h give it each vendor's spelling. */
#ifndef KERF_EMULATOR_H
#define KERF_EMULATOR_H

#include "cuda_runtime_api.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KERF_EMULATOR_ARGUMENT_LIMIT = 64 };

typedef void (*kerf_emulator_kernel)(void);

typedef struct {
  kerf_emulator_kernel kernel;
  void (*call)(kerf_emulator_kernel kernel, const uint64_t *arguments);
  uint64_t arguments[KERF_EMULATOR_ARGUMENT_LIMIT]; /* each in the low bytes of a word */
  uint64_t pointers;                                /* a bit for each argument that is one */
  unsigned grid[3], block[3], wave_width;
  size_t shared_bytes;
} kerf_emulator_launch;

cudaError_t kerf_emulator_enqueue(const kerf_emulator_launch *launch, cudaStream_t stream);
cudaError_t kerf_emulator_enqueue_hip(const kerf_emulator_launch *launch, cudaStream_t stream);
cudaError_t kerf_emulator_allow_shared(kerf_emulator_kernel kernel, int bytes);
cudaError_t kerf_emulator_occupancy(int *blocks, kerf_emulator_kernel kernel, int threads,
                                    size_t shared_bytes);

/* Of the thread that is running. */
typedef struct {
  unsigned x;
} kerf_emulator_index;
extern __thread kerf_emulator_index threadIdx, blockIdx, blockDim, gridDim;
extern __thread unsigned char (*kerf_emulator_shared)[] __attribute__((aligned(16)));

/* Where a thread stops to meet others: the whole block for the first two, and else its wave. */
typedef enum {
  KERF_MEET_EXIT,
  KERF_MEET_BLOCK_BARRIER,
  KERF_MEET_WAVE_BARRIER,
  KERF_MEET_SHUFFLE,
  KERF_MEET_MMA_M8N8K4,
  KERF_MEET_MMA_M16N8K4,
  KERF_MEET_MFMA_16X16X4
} kerf_meeting;

typedef struct {
  uint64_t offered, received;
  unsigned source_lane;
} kerf_shuffle_operands;

typedef struct {
  double a[2], b, c[4];
} kerf_mma_operands;

/* Returns once all have come to the same line, with the results written into operands. */
void kerf_emulator_meet(kerf_meeting meeting, int line, void *operands);

/* Ends the kernel, for something that the running thread did. */
__attribute__((noreturn)) void kerf_emulator_trap(cudaError_t code, int line, const char *deed);

#ifdef __cplusplus
}
#endif

#endif
