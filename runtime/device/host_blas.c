/* Products on the processor, and on the emulator. OpenMP's threads each give OpenBLAS a piece,
 * since its own threads would compete with those that wait for the next kernel. */
#include "product.h"

#include "runtime/base/blas.h"

#include <string.h>

/* Halves are widened a tile at a time, on the stack. */
enum { TILE = 128 };

float kerf_widen_f16(uint16_t half) {
  const uint32_t size = half & 0x7fffU, bias = size >= 0x7c00 ? 224U /* not finite */ : 112U;
  const uint32_t bits = (size << 13) + (bias << 23);
  float value = (float)size * 0x1p-24F;
  if (size >= 0x400)
    memcpy(&value, &bits, sizeof value);
  return half >> 15 ? -value : value;
}

static void widen_tile(const uint16_t *from, size_t stride, int rows, int columns, float *to) {
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      to[j * TILE + i] = kerf_widen_f16(from[j * stride + i]);
}

static int at_most(int count, int limit) {
  return count < limit ? count : limit;
}

/* Rows from i and columns from j. */
static void multiply_piece(const kerf_gemm *g, int i, int m, int j, int n) {
  const size_t a = i, b = (size_t)j * g->b_stride, c = (size_t)j * g->m + i;
  const float alpha = (float)g->alpha, beta = (float)g->beta, one = 1;
  if (g->scalar == KERF_F64)
    dgemm_("N", "N", &m, &n, &g->k, &g->alpha, (const double *)g->a + a, &g->m,
           (const double *)g->b + b, &g->b_stride, &g->beta, (double *)g->c + c, &g->m, 1, 1);
  if (g->scalar == KERF_F32)
    sgemm_("N", "N", &m, &n, &g->k, &alpha, (const float *)g->a + a, &g->m, (const float *)g->b + b,
           &g->b_stride, &beta, (float *)g->c + c, &g->m, 1, 1);
  for (int k = 0; g->scalar == KERF_F16 && k < g->k; k += TILE) {
    float left[TILE * TILE], right[TILE * TILE];
    const int depth = at_most(g->k - k, TILE), stride = TILE;
    widen_tile((const uint16_t *)g->a + a + (size_t)k * g->m, g->m, m, depth, left);
    widen_tile((const uint16_t *)g->b + b + k, g->b_stride, depth, n, right);
    sgemm_("N", "N", &m, &n, &depth, &alpha, left, &stride, right, &stride, k ? &one : &beta,
           (float *)g->c + c, &g->m, 1, 1);
  }
}

void kerf_host_multiply(const void *task) {
  const kerf_gemm *g = task;
  const int callers = (double)g->m * g->n * g->k < 1e6 ? 1 : kerf_blas_callers();
  const int across = g->m > g->n ? callers : 1, down = callers / across;
  const int m = g->scalar == KERF_F16 ? TILE : (g->m + across - 1) / across;
  const int n = g->scalar == KERF_F16 ? TILE : (g->n + down - 1) / down;
  const int threads = kerf_blas_use_threads(1);
#pragma omp parallel for collapse(2) num_threads(callers)
  for (int64_t j = 0; j < g->n; j += n)
    for (int64_t i = 0; i < g->m; i += m)
      multiply_piece(g, (int)i, at_most(g->m - (int)i, m), (int)j, at_most(g->n - (int)j, n));
  kerf_blas_use_threads(threads);
}
