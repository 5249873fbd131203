/* The instructions that a wave executes together. */
#include "emulator.h"

#include <string.h>

typedef double two_columns __attribute__((vector_size(16), aligned(8), may_alias));

static cudaError_t shuffle(int line, void *const *operands, unsigned lanes) {
  for (unsigned lane = 0; lane < lanes; lane++) {
    kerf_shuffle_operands *own = operands[lane];
    if (own->source_lane >= lanes)
      return kerf_emulator_fail(cudaErrorLaunchFailure,
                                "the shuffle on line %d reads lane %u of a wave of %u threads",
                                line, own->source_lane, lanes);
    own->received = ((const kerf_shuffle_operands *)operands[own->source_lane])->offered;
  }
  return cudaSuccess;
}

static cudaError_t refuse_wave(int line, unsigned needed, unsigned lanes) {
  return kerf_emulator_fail(cudaErrorLaunchFailure,
                            "the matrix instruction on line %d needs a wave of %u threads, not %u",
                            line, needed, lanes);
}

/* C += A B for `halves` blocks of 8 rows. cuda_runtime.h tells which lane holds which entry. */
static cudaError_t multiply(int halves, int line, void *const *operands, unsigned lanes) {
  if (lanes != 32)
    return refuse_wave(line, 32, lanes);
  kerf_mma_operands *lane[32];
  memcpy(lane, operands, sizeof lane);
  two_columns b[4][4];
  for (int k = 0; k < 4; k++)
    for (int t = 0; t < 4; t++)
      b[k][t] = (two_columns){lane[8 * t + k]->b, lane[8 * t + 4 + k]->b};
  for (int half = 0; half < halves; half++)
    for (int g = 0; g < 8; g++) {
      kerf_mma_operands *const *row = lane + 4 * g;
      const double a[4] = {row[0]->a[half], row[1]->a[half], row[2]->a[half], row[3]->a[half]};
      for (int t = 0; t < 4; t++) {
        two_columns *c = (two_columns *)(row[t]->c + 2 * half);
        *c = *c + a[0] * b[0][t] + a[1] * b[1][t] + a[2] * b[2][t] + a[3] * b[3][t];
      }
    }
  return cudaSuccess;
}

/* C += A B for 16 rows and columns. hip/hip_runtime.h tells which lane holds which entry. */
static cudaError_t multiply_square(int line, void *const *operands, unsigned lanes) {
  if (lanes != 64)
    return refuse_wave(line, 64, lanes);
  kerf_mma_operands *lane[4][16];
  memcpy(lane, operands, sizeof lane);
  for (int row = 0; row < 16; row++)
    for (int column = 0; column < 16; column++) {
      double *c = &lane[row % 4][column]->c[row / 4];
      for (int k = 0; k < 4; k++)
        *c += lane[k][row]->a[0] * lane[k][column]->b;
    }
  return cudaSuccess;
}

cudaError_t kerf_wave_execute(kerf_meeting meeting, int line, void *const *operands,
                              unsigned lanes) {
  switch (meeting) {
  case KERF_MEET_SHUFFLE:
    return shuffle(line, operands, lanes);
  case KERF_MEET_MMA_M8N8K4:
    return multiply(1, line, operands, lanes);
  case KERF_MEET_MMA_M16N8K4:
    return multiply(2, line, operands, lanes);
  case KERF_MEET_MFMA_16X16X4:
    return multiply_square(line, operands, lanes);
  default:
    return cudaSuccess;
  }
}
