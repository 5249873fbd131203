/* Products of 11 bits as Hopper's tensor cores sum them, for the emulator. An instruction takes 16
 * terms of fp16, or 8 of TF32. It cuts each of them, and the sum so far, to 25 bits below the top
 * of the largest, adds them, and cuts the result to fp32. That gives an H100's iterations and
 * errors. */
#include "product.h"

#include <stdlib.h>

enum { LANES = 8, MOST_TERMS = 16 };

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t words __attribute__((vector_size(4 * LANES)));

enum { EXPONENT = 0x7f800000, LEAST_EXPONENT = 26 << 23 };

static float entry(const void *matrix, kerf_scalar scalar, size_t at) {
  return scalar == KERF_F16 ? kerf_widen_f16(((const uint16_t *)matrix)[at])
                            : ((const float *)matrix)[at];
}

__attribute__((target_clones("avx2", "default"))) static void
sum_terms(const floats *a, const float *b, int depth, int step, floats *sum) {
  for (int first = 0; first < depth; first += step) {
    const int count = depth - first < step ? depth - first : step;
    floats terms[MOST_TERMS + 1];
    words top = (words){0} + LEAST_EXPONENT, total = {0};
    for (int k = 0; k <= count; k++) {
      terms[k] = k < count ? a[first + k] * b[first + k] : *sum;
      const words exponent = (words)terms[k] & EXPONENT, larger = exponent > top;
      top = (exponent & larger) | (top & ~larger);
    }
    const floats unit = (floats)(top - (25 << 23)), scale = 1 / unit;
    for (int k = 0; k <= count; k++)
      total += __builtin_convertvector(terms[k] * scale, words);
    const floats nearest = __builtin_convertvector(total, floats);
    const words excess = __builtin_convertvector(nearest, words) - total;
    *sum = (floats)((words)nearest + ((excess != 0) & ((excess ^ total) >= 0))) * unit;
  }
}

/* LANES rows of C at a time. */
static void multiply_rows(const kerf_gemm *g, int64_t first, const float *b, floats *a) {
  const int count = g->m - first < LANES ? (int)(g->m - first) : LANES;
  for (int k = 0; k < g->k; k++)
    for (int lane = 0; lane < LANES; lane++)
      a[k][lane] = lane < count ? entry(g->a, g->scalar, (size_t)k * g->m + first + lane) : 0;
  for (int j = 0; j < g->n; j++) {
    float *c = (float *)g->c + (size_t)j * g->m + first;
    floats sum = {0};
    sum_terms(a, b + (size_t)j * g->k, g->k, g->scalar == KERF_F16 ? MOST_TERMS : MOST_TERMS / 2,
              &sum);
    for (int lane = 0; lane < count; lane++)
      c[lane] = (float)g->alpha * sum[lane] + (g->beta != 0 ? (float)g->beta * c[lane] : 0);
  }
}

/* Queued work cannot fail, so with no memory it ends the program. */
static void *take(size_t bytes) {
  void *memory = aligned_alloc(sizeof(floats), (bytes / sizeof(floats) + 1) * sizeof(floats));
  if (!memory)
    abort();
  return memory;
}

void kerf_tensor_multiply(const void *task) {
  const kerf_gemm *g = task;
  float *b = take((size_t)g->n * g->k * sizeof *b);
#pragma omp parallel
  {
    floats *a = take(g->k * sizeof *a);
#pragma omp for
    for (int j = 0; j < g->n; j++)
      for (int k = 0; k < g->k; k++)
        b[(size_t)j * g->k + k] = entry(g->b, g->scalar, (size_t)j * g->b_stride + k);
#pragma omp for
    for (int64_t first = 0; first < g->m; first += LANES)
      multiply_rows(g, first, b, a);
    free(a);
  }
  free(b);
}
