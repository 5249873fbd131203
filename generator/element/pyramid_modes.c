#include "generator/element/pyramid_modes.h"

#include "generator/element/element.h"
#include "generator/element/polynomials.h"

#include <math.h>

enum { SIDE = KERF_ORDER_LIMIT + 1 };

typedef struct {
  int i, j, m, k;
} label;

static int list_modes(int order, label *labels) {
  int count = 0;
  for (int i = 0; i <= order; i++)
    for (int j = 0; j <= order; j++) {
      const int most = i > j ? i : j, m = most > 0 ? most - 1 : 0;
      for (int k = 0; m + k <= order; k++)
        labels[count++] = (label){i, j, m, k};
    }
  return count;
}

int kerf_pyramid_mode_count(int order) {
  label labels[KERF_NODE_LIMIT];
  return list_modes(order, labels);
}

/* (1 - x)^m Q_k(x), orthonormal on [0, 1] under the weight (1 - x)^alpha. */
static kerf_sloped factor(int alpha, int m, int k, long double x) {
  const kerf_sloped q = kerf_jacobi(2 * m + alpha, 0, k, 2 * x - 1, 1);
  const long double scale = sqrtl(2 * (m + k) + alpha + 1);
  kerf_sloped product = {scale * q.value, 2 * scale * q.slope};
  for (int i = 0; i < m; i++)
    product = (kerf_sloped){product.value * (1 - x), product.slope * (1 - x) - product.value};
  return product;
}

typedef struct {
  kerf_sloped a[SIDE], b[SIDE], z[SIDE][SIDE]; /* [i], [j] and [m][k] */
} factors;

static void tabulate(int order, long double a, long double b, long double z, factors *table) {
  for (int i = 0; i <= order; i++) {
    table->a[i] = factor(0, 0, i, a);
    table->b[i] = factor(0, 0, i, b);
    for (int k = 0; i + k <= order; k++)
      table->z[i][k] = factor(2, i, k, z);
  }
}

void kerf_pyramid_modes(int order, long double a, long double b, long double z,
                        long double *values) {
  label labels[KERF_NODE_LIMIT];
  factors table;
  tabulate(order, a, b, z, &table);
  const int count = list_modes(order, labels);
  for (const label *mode = labels; mode < labels + count; mode++)
    *values++ = table.a[mode->i].value * table.b[mode->j].value * table.z[mode->m][mode->k].value;
}

/* Near the apex, a point that rounding has put outside the cell would have any a and b. */
static long double fraction(long double x, long double room) {
  return room > 1e-12L ? fminl(fmaxl(x / room, 0), 1) : 0.5L;
}

void kerf_pyramid_modes_at(int order, const double point[3], long double *values) {
  const long double room = 1.0L - point[2];
  kerf_pyramid_modes(order, fraction(point[0], room), fraction(point[1], room), point[2], values);
}

/* Gauss's rule along all three axes, with the factors at its points. */
typedef struct {
  int count;
  long double points[SIDE + 1], weights[SIDE + 1];
  factors at[SIDE + 1];
} line_rule;

/* As d/dx = (d/da) / (1 - z), and d/dz at fixed x and y gains (a d/da + b d/db) / (1 - z), the
 * integral is made of integrals along one axis. The volume element is (1 - z)^2. */
static long double slope(const line_rule *rule, int axis, label u, label v) {
  long double across = 0, over_room = 0, upward = 0;
  for (int q = 0; q < rule->count; q++) {
    const factors *at = &rule->at[q];
    const long double x = rule->points[q], weight = rule->weights[q];
    const long double by_a = u.j == v.j ? at->a[u.i].value * at->a[v.i].slope : 0;
    const long double by_b = u.i == v.i ? at->b[u.j].value * at->b[v.j].slope : 0;
    const long double test = weight * (1 - x) * at->z[u.m][u.k].value;
    across += weight * (axis == 0 ? by_a : axis == 1 ? by_b : x * (by_a + by_b));
    over_room += test * at->z[v.m][v.k].value;
    upward += test * (1 - x) * at->z[v.m][v.k].slope;
  }
  return across * over_room + (axis == 2 && u.i == v.i && u.j == v.j ? upward : 0);
}

void kerf_pyramid_slopes(int order, int axis, int stride, long double *slopes) {
  label labels[KERF_NODE_LIMIT];
  line_rule rule = {.count = order + 2};
  kerf_gauss_rule(0, rule.count, rule.points, rule.weights);
  for (int q = 0; q < rule.count; q++)
    tabulate(order, rule.points[q], rule.points[q], rule.points[q], &rule.at[q]);
  const int count = list_modes(order, labels);
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++) {
      const label u = labels[i], v = labels[j];
      slopes[i * stride + j] = u.i == v.i || u.j == v.j ? slope(&rule, axis, u, v) : 0;
    }
}
