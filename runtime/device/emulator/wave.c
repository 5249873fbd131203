/* The instructions that a wave executes together. */
#include "emulator.h"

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

/* C += A B for `halves` blocks of 8 rows. cuda_runtime.h tells which lane holds which entry. */
static cudaError_t multiply(int halves, int line, void *const *operands, unsigned lanes) {
  if (lanes != 32)
    return kerf_emulator_fail(
        cudaErrorLaunchFailure,
        "the matrix instruction on line %d needs a wave of 32 threads, not %u", line, lanes);
  double a[16][4], b[4][8];
  for (int lane = 0; lane < 32; lane++) {
    const kerf_mma_operands *own = operands[lane];
    a[lane / 4][lane % 4] = own->a[0];
    a[lane / 4 + 8][lane % 4] = own->a[1];
    b[lane % 4][lane / 4] = own->b;
  }
  for (int row = 0; row < 8 * halves; row++)
    for (int t = 0; t < 4; t++) {
      double *c = ((kerf_mma_operands *)operands[row % 8 * 4 + t])->c + row / 8 * 2;
      for (int j = 0; j < 2; j++)
        c[j] = c[j] + a[row][0] * b[0][2 * t + j] + a[row][1] * b[1][2 * t + j] +
               a[row][2] * b[2][2 * t + j] + a[row][3] * b[3][2 * t + j];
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
  default:
    return cudaSuccess;
  }
}
