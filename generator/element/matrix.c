/* Everything is phrased as dot products of rows, because storing a long double is slow. */
#include "generator/element/matrix.h"

#include "generator/element/element.h"

#include <float.h>
#include <math.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the operator matrices need a long double wider than double");

/* Relative to the largest entry. Rounding leaves under 1e-17, and true entries are above 1e-12. */
static const long double ZERO_BELOW = 1e-15L;

long double kerf_matrix_dot(int n, const long double *a, const long double *b) {
  long double sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void kerf_matrix_multiply(int rows, int columns, int n, const long double *a, const long double *b,
                          long double *product) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      product[i * columns + j] =
          a == b && j < i ? product[j * columns + i] : kerf_matrix_dot(n, a + i * n, b + j * n);
}

void kerf_matrix_multiply_fast(int rows, int columns, int n, const long double *a,
                               const long double *b, long double *product) {
  enum { WIDTH = 16 };
  double panel[KERF_NODE_LIMIT][WIDTH];
  for (int first = 0; first < columns; first += WIDTH) {
    for (int j = 0; j < WIDTH; j++)
      for (int k = 0; k < n; k++)
        panel[k][j] = first + j < columns ? (double)b[(first + j) * n + k] : 0;
    for (int i = 0; i < rows; i++) {
      double sums[WIDTH] = {0};
      for (int k = 0; k < n; k++) {
        const double factor = (double)a[i * n + k];
#pragma GCC unroll 16
        for (int j = 0; j < WIDTH; j++)
          sums[j] += factor * panel[k][j];
      }
      for (int j = 0; j < WIDTH && first + j < columns; j++)
        product[i * columns + first + j] = sums[j];
    }
  }
}

static void swap_rows(int n, long double *a, long double *b) {
  long double kept[KERF_NODE_LIMIT];
  memcpy(kept, a, n * sizeof *a);
  memmove(a, b, n * sizeof *a);
  memcpy(b, kept, n * sizeof *a);
}

/* LU in place with partial pivoting, a column at a time. Row i came from row origins[i]. */
static void factorise(int n, long double *lu, int *origins) {
  for (int i = 0; i < n; i++)
    origins[i] = i;
  for (int j = 0; j < n; j++) {
    long double column[KERF_NODE_LIMIT];
    int pivot = j;
    for (int i = 0; i < n; i++) {
      lu[i * n + j] -= kerf_matrix_dot(i < j ? i : j, lu + i * n, column);
      column[i] = lu[i * n + j];
      if (i > j && fabsl(column[i]) > fabsl(column[pivot]))
        pivot = i;
    }
    swap_rows(n, lu + j * n, lu + pivot * n);
    const int origin = origins[pivot];
    origins[pivot] = origins[j];
    origins[j] = origin;
    for (int i = j + 1; i < n; i++)
      lu[i * n + j] /= lu[j * n + j];
  }
}

void kerf_matrix_invert(int n, const long double *matrix, long double *factors,
                        long double *inverse) {
  int origins[KERF_NODE_LIMIT];
  memcpy(factors, matrix, (size_t)n * n * sizeof *matrix);
  factorise(n, factors, origins);
  for (int unit = 0; unit < n; unit++) {
    long double *x = inverse + origins[unit] * n;
    for (int i = 0; i <= unit; i++)
      x[i] = i == unit;
    for (int i = unit + 1; i < n; i++)
      x[i] = -kerf_matrix_dot(i - unit, factors + i * n + unit, x + unit);
    for (int i = n - 1; i >= 0; i--) {
      const long double *diagonal = factors + i * n + i;
      x[i] = (x[i] - kerf_matrix_dot(n - i - 1, diagonal + 1, x + i + 1)) / *diagonal;
    }
  }
}

/* Clears a column below row `rank`, unless it holds only rounding error there. */
static bool eliminate(int rows, int width, int rank, int column, long double *matrix) {
  long double *top = matrix + rank * width, *pivot = top;
  for (long double *row = top; row < matrix + rows * width; row += width)
    if (fabsl(row[column]) > fabsl(pivot[column]))
      pivot = row;
  if (fabsl(pivot[column]) < 1e-9L)
    return false;
  swap_rows(width, top, pivot);
  for (long double *row = top + width; row < matrix + rows * width; row += width) {
    const long double factor = row[column] / top[column];
    for (int j = column; factor != 0 && j < width; j++)
      row[j] -= factor * top[j];
  }
  return true;
}

int kerf_matrix_reduce(int rows, int columns, int width, long double *matrix) {
  int rank = 0;
  for (int column = 0; column < columns && rank < rows; column++)
    rank += eliminate(rows, width, rank, column, matrix);
  return rank;
}

void kerf_matrix_round(int count, const long double *entries, double *rounded) {
  long double largest = 0;
  for (int i = 0; i < count; i++)
    if (fabsl(entries[i]) > largest)
      largest = fabsl(entries[i]);
  for (int i = 0; i < count; i++)
    rounded[i] = fabsl(entries[i]) < ZERO_BELOW * largest ? 0 : (double)entries[i];
}
