/* Silvester's form: each polynomial is a product of binomial coefficients, one for each barycentric
 * coordinate of a simplex, or two for each axis of a quadrilateral or hexahedron. */
#include "runtime/mesh/basis.h"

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

int kerf_basis(kerf_shape shape, int order, const double steps[3], double *values,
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
