/* Silvester's form: each polynomial is a product of binomial coefficients, one for each barycentric
 * coordinate of a simplex, or two for each axis of a quadrilateral or hexahedron. */
#include "runtime/mesh/basis.h"

#include <math.h>
#include <string.h>

typedef struct {
  double value[KERF_DEGREE_LIMIT + 1], slope[KERF_DEGREE_LIMIT + 1];
} factors;

/* t choose i, for i up to order, and the derivatives by t. */
static factors binomials(double t, int order) {
  factors of = {.value = {1}};
  for (int i = 0; i < order; i++) {
    of.value[i + 1] = of.value[i] * (t - i) / (i + 1);
    of.slope[i + 1] = (of.slope[i] * (t - i) + of.value[i]) / (i + 1);
  }
  return of;
}

static factors line_basis(double t, int order) {
  const factors up = binomials(t, order), down = binomials(order - t, order);
  factors of = {0};
  for (int i = 0; i <= order; i++) {
    of.value[i] = up.value[i] * down.value[order - i];
    of.slope[i] = up.slope[i] * down.value[order - i] - up.value[i] * down.slope[order - i];
  }
  return of;
}

static int silvester_basis(kerf_shape shape, int order, const double steps[3], double *values,
                           double (*gradients)[3]) {
  const bool simplex = kerf_shapes[shape].simplex;
  const int dimension = kerf_shapes[shape].dimension;
  factors axes[3] = {{.value = {1}}, {.value = {1}}, {.value = {1}}};
  double left = order;
  for (int d = 0; d < dimension; d++) {
    axes[d] = simplex ? binomials(steps[d], order) : line_basis(steps[d], order);
    left -= steps[d];
  }
  const factors rest = binomials(left, simplex ? order : 0);
  int node = 0;
  for (int k = 0; k <= (dimension > 2 ? order : 0); k++)
    for (int j = 0; j <= (dimension > 1 ? order - simplex * k : 0); j++)
      for (int i = 0; i <= order - simplex * (j + k); i++, node++) {
        const int l = simplex ? order - i - j - k : 0;
        const double x = axes[0].value[i], y = axes[1].value[j], z = axes[2].value[k];
        const double slopes[3] = {axes[0].slope[i] * y * z, x * axes[1].slope[j] * z,
                                  x * y * axes[2].slope[k]};
        values[node] = x * y * z * rest.value[l];
        for (int d = 0; gradients && d < 3; d++)
          gradients[node][d] =
              d < dimension ? order * (slopes[d] * rest.value[l] - x * y * z * rest.slope[l]) : 0;
      }
  return node;
}

static int prism_basis(int order, const double steps[3], double *values, double (*gradients)[3]) {
  double flat[KERF_MAP_NODE_LIMIT], slopes[KERF_MAP_NODE_LIMIT][3];
  const int count = silvester_basis(KERF_TRI, order, steps, flat, slopes);
  const factors up = line_basis(steps[2], order);
  int node = 0;
  for (int k = 0; k <= order; k++)
    for (int n = 0; n < count; n++, node++) {
      values[node] = flat[n] * up.value[k];
      for (int d = 0; gradients && d < 3; d++)
        gradients[node][d] = d < 2 ? slopes[n][d] * up.value[k] : order * flat[n] * up.slope[k];
    }
  return node;
}

/* A pyramid is a stack of squares of width w = order - z, with the coordinates a = x / w and
 * b = y / w in each. Bergot's space is the sum over m of w^m times the polynomials of degree m in a
 * and in b. For each node of the layer w = m, a layer's entry is a value and three derivatives. */
typedef double layer[KERF_DEGREE_LIMIT + 1][KERF_DEGREE_LIMIT + 1][4];

static double power(double x, int n) {
  double product = 1;
  while (n-- > 0)
    product *= x;
  return product;
}

/* (w / m)^m l_i(a) l_j(b) (z choose order - m) is right on layer m, and 0 on the wider ones. */
static void start_layer(int order, int m, double a, double b, double z, layer of) {
  const factors height = binomials(z, order), u = line_basis(m * a, m), v = line_basis(m * b, m);
  const double w = order - z, h = height.value[order - m];
  const double scale = m > 0 ? power(w / m, m) : 1, rate = m > 0 ? power(w / m, m - 1) : 0;
  for (int j = 0; j <= m; j++)
    for (int i = 0; i <= m; i++) {
      const double f = u.value[i] * v.value[j];
      const double by_x = u.slope[i] * v.value[j], by_y = u.value[i] * v.slope[j];
      of[j][i][0] = scale * f * h;
      of[j][i][1] = rate * by_x * h;
      of[j][i][2] = rate * by_y * h;
      of[j][i][3] = scale * f * height.slope[order - m] - rate * (f - a * by_x - b * by_y) * h;
    }
}

/* Makes the functions of layer m vanish on the narrower layer n, whose own are finished. */
static void clear_layer(int order, int m, int n, layer finished, layer of) {
  const double scale = power((double)n / m, m) * binomials(order - n, order).value[order - m];
  factors at[KERF_DEGREE_LIMIT + 1];
  for (int i = 0; i <= n; i++)
    at[i] = line_basis((double)m * i / n, m);
  for (int node = 0; node < (n + 1) * (n + 1); node++) {
    const int p = node % (n + 1), q = node / (n + 1);
    for (int j = 0; j <= m; j++)
      for (int i = 0; i <= m; i++)
        for (int d = 0; d < 4; d++)
          of[j][i][d] -= scale * at[p].value[i] * at[q].value[j] * finished[q][p][d];
  }
}

/* On a face, the face's own basis gives the same values without rounding. */
static void take_trace(int order, const double steps[3], double *values) {
  const double x = steps[0], y = steps[1], z = steps[2];
  const bool lies_on[] = {x == 0, x + z == order, y == 0, y + z == order, z == 0};
  const double within[][3] = {{y, z}, {y, z}, {x, z}, {x, z}, {x, y}};
  for (int face = 0; face < KERF_COUNT(lies_on); face++) {
    double own[KERF_MAP_NODE_LIMIT];
    if (!lies_on[face])
      continue;
    const int count =
        silvester_basis(kerf_face_shape(KERF_PYRAMID, face), order, within[face], own, NULL);
    memset(values, 0, kerf_lattice_size(KERF_PYRAMID, order) * sizeof *values);
    for (int n = 0; n < count; n++)
      values[kerf_lattice_face_node(KERF_PYRAMID, order, face, n)] = own[n];
    return;
  }
}

static int pyramid_basis(int order, const double steps[3], double *values, double (*gradients)[3]) {
  const double w = order - steps[2];
  double square[2], beyond[2];
  bool outside = w < 0;
  for (int d = 0; d < 2; d++) {
    square[d] = w > 0 ? fmin(fmax(steps[d] / w, 0), 1) : 0.5;
    beyond[d] = steps[d] - w * square[d];
    outside = outside || steps[d] < 0 || steps[d] + steps[2] > order;
  }
  layer layers[KERF_DEGREE_LIMIT + 1];
  for (int m = 0; m <= order; m++) {
    start_layer(order, m, square[0], square[1], steps[2], layers[m]);
    for (int n = 1; n < m; n++)
      clear_layer(order, m, n, layers[n], layers[m]);
  }
  int node = 0;
  for (int m = order; m >= 0; m--)
    for (int j = 0; j <= m; j++)
      for (int i = 0; i <= m; i++, node++) {
        const double *of = layers[m][j][i];
        values[node] = of[0] + of[1] * beyond[0] + of[2] * beyond[1];
        for (int d = 0; gradients && d < 3; d++)
          gradients[node][d] = order * of[1 + d];
      }
  if (!outside)
    take_trace(order, steps, values);
  return node;
}

int kerf_basis(kerf_shape shape, int order, const double steps[3], double *values,
               double (*gradients)[3]) {
  return shape == KERF_PRISM     ? prism_basis(order, steps, values, gradients)
         : shape == KERF_PYRAMID ? pyramid_basis(order, steps, values, gradients)
                                 : silvester_basis(shape, order, steps, values, gradients);
}

void kerf_lattice_embed(kerf_shape shape, int order, int node, const int (*corners)[3],
                        int point[3]) {
  int own[3];
  kerf_lattice_point(shape, order, node, own);
  for (int d = 0; d < 3; d++) {
    point[d] = order * corners[0][d];
    for (int axis = 0; axis < kerf_shapes[shape].dimension; axis++)
      point[d] += own[axis] * (corners[kerf_axis_corner(shape, axis)][d] - corners[0][d]);
  }
}

int kerf_lattice_corner(kerf_shape shape, int order, int corner) {
  int point[3];
  kerf_lattice_point(shape, 1, corner, point);
  for (int d = 0; d < 3; d++)
    point[d] *= order;
  return kerf_lattice_node(shape, order, point);
}
