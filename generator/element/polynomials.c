#include "generator/element/polynomials.h"

#include <float.h>
#include <math.h>

kerf_sloped kerf_jacobi(int a, int b, int n, long double u, long double w) {
  kerf_sloped older = {1, 0};
  if (n == 0)
    return older;
  kerf_sloped newer = {((a + b + 2) * u + (a - b) * w) / 2, (a + b + 2) / 2.0L};
  for (int m = 2; m <= n; m++) {
    const long double s = 2 * m + a + b;
    const long double divisor = 2 * m * (s - m) * (s - 2);
    const long double gain = (s - 1) * s * (s - 2);
    const long double ahead = gain * u + (s - 1) * (a * a - b * b) * w;
    const long double behind = 2 * (m + a - 1) * (m + b - 1) * s * w * w;
    const kerf_sloped next = {(ahead * newer.value - behind * older.value) / divisor,
                              (ahead * newer.slope + gain * newer.value - behind * older.slope) /
                                  divisor};
    older = newer;
    newer = next;
  }
  return newer;
}

/* The roots of P_n, rising. Newton's method converges monotonically from the left of a polynomial's
 * real roots, so each search starts at -1 with the earlier roots divided out. */
static void jacobi_roots(int a, int b, int n, long double *roots) {
  for (int i = 0; i < n; i++) {
    long double u = -1, advance = 1;
    while (advance > 4 * LDBL_EPSILON) {
      const kerf_sloped p = kerf_jacobi(a, b, n, u, 1);
      long double poles = 0;
      for (int j = 0; j < i; j++)
        poles += 1 / (u - roots[j]);
      advance = -p.value / (p.slope - poles * p.value);
      u += advance;
    }
    roots[i] = u;
  }
}

void kerf_gauss_rule(int alpha, int count, long double *points, long double *weights) {
  jacobi_roots(alpha, 0, count, points);
  for (int i = 0; i < count; i++) {
    const long double u = points[i], slope = kerf_jacobi(alpha, 0, count, u, 1).slope;
    weights[i] = 1 / ((1 - u) * (1 + u) * slope * slope);
    points[i] = (1 + u) / 2;
  }
}

void kerf_lobatto_points(int order, long double *points) {
  jacobi_roots(1, 1, order - 1, points + 1);
  points[0] = -1;
  points[order] = 1;
  for (int i = 0; i <= order; i++)
    points[i] = (1 + points[i]) / 2;
}

kerf_sloped kerf_lagrange(const long double *nodes, int count, int own, long double x) {
  kerf_sloped product = {1, 0};
  for (int other = 0; other < count; other++) {
    if (other == own)
      continue;
    const long double gap = nodes[own] - nodes[other];
    product.slope = (product.slope * (x - nodes[other]) + product.value) / gap;
    product.value *= (x - nodes[other]) / gap;
  }
  return product;
}

/* A weight is the integral of its point's Lagrange polynomial. */
void kerf_lobatto_rule(int count, long double *points, long double *weights) {
  long double exact[KERF_RULE_LIMIT], exact_weights[KERF_RULE_LIMIT];
  kerf_gauss_rule(0, count, exact, exact_weights);
  kerf_lobatto_points(count - 1, points);
  for (int i = 0; i < count; i++) {
    weights[i] = 0;
    for (int q = 0; q < count; q++)
      weights[i] += exact_weights[q] * kerf_lagrange(points, count, i, exact[q]).value;
  }
}

/* The Proriol-Koornwinder-Dubiner polynomial of these degrees: a Jacobi factor for each dimension.
 * Moving weight from vertex 0 to vertex 1 changes the first factor alone. */
static kerf_sloped simplex_mode(int dimension, const int degrees[3], const long double *weights) {
  kerf_sloped mode = {1, 1};
  long double below = weights[0], inverse_norm_squared = 1;
  int degree = 0;
  for (int d = 0; d < dimension && d < 3; d++) {
    const long double above = weights[d + 1];
    const kerf_sloped factor =
        kerf_jacobi(2 * degree + d, 0, degrees[d], above - below, above + below);
    mode.value *= factor.value;
    mode.slope *= d == 0 ? 2 * factor.slope : factor.value;
    below += above;
    degree += degrees[d];
    inverse_norm_squared *= 2 * degree + d + 1;
  }
  const long double scale = sqrtl(inverse_norm_squared);
  return (kerf_sloped){scale * mode.value, scale * mode.slope};
}

void kerf_simplex_modes(int dimension, int order, const long double *weights, long double *values,
                        long double *slopes) {
  int count = 0;
  for (int i = 0; i <= order; i++)
    for (int j = 0; j <= (dimension < 2 ? 0 : order - i); j++)
      for (int k = 0; k <= (dimension < 3 ? 0 : order - i - j); k++) {
        const kerf_sloped mode = simplex_mode(dimension, (const int[]){i, j, k}, weights);
        values[count] = mode.value;
        if (slopes)
          slopes[count] = mode.slope;
        count++;
      }
}
