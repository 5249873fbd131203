#include "apps/bench/ceed_reference.h"

#include "runtime/mesh/vector.h"

/* A basis function at a point: its value, and its three derivatives in the reference cell. */
static void basis_at(const kerf_line *line, int point, int node, double function[4]) {
  for (int k = 0; k < 4; k++)
    function[k] = 1;
  for (int d = 0; d < 3; d++, point /= line->point_count, node /= line->node_count) {
    const int entry = point % line->point_count * line->node_count + node % line->node_count;
    for (int k = 0; k < 4; k++)
      function[k] *= k == d + 1 ? line->slopes[entry] : line->values[entry];
  }
}

static int cube(int count) {
  return count * count * count;
}

/* Fills the gradients of the reference coordinates, and gives the point's share of the volume. */
static double geometry_at(const kerf_line *map, double (*coordinates)[3], int point,
                          double gradients[3][3]) {
  double tangents[3][3] = {{0}}, function[4];
  for (int node = 0; node < cube(map->node_count); node++) {
    basis_at(map, point, node, function);
    for (int i = 0; i < 9; i++)
      tangents[i / 3][i % 3] +=
          function[1 + i / 3] * (coordinates[node][i % 3] - coordinates[0][i % 3]);
  }
  const double determinant = vector_triple(tangents[0], tangents[1], tangents[2]);
  double volume = determinant;
  for (int i = 0; i < 3; i++, point /= map->point_count) {
    vector_cross(tangents[(i + 1) % 3], tangents[(i + 2) % 3], gradients[i]);
    for (int x = 0; x < 3; x++)
      gradients[i][x] /= determinant;
    volume *= map->weights[point % map->point_count];
  }
  return volume;
}

void ceed_reference(const kerf_line *basis, const kerf_line *map, double (*coordinates)[3],
                    bool laplacian, int components, const double *u, double *out) {
  const int nodes = cube(basis->node_count);
  double shapes[nodes][3]; /* what the form multiplies: the gradient, or the value and zeros */
  for (int point = 0; point < cube(basis->point_count); point++) {
    double gradients[3][3], function[4];
    const double volume = geometry_at(map, coordinates, point, gradients);
    for (int node = 0; node < nodes; node++) {
      basis_at(basis, point, node, function);
      for (int x = 0; x < 3; x++)
        shapes[node][x] = !laplacian
                              ? (x == 0) * function[0]
                              : function[1] * gradients[0][x] + function[2] * gradients[1][x] +
                                    function[3] * gradients[2][x];
    }
    for (int c = 0; c < components; c++) {
      double field[3] = {0};
      for (int i = 0; i < 3 * nodes; i++)
        field[i % 3] += shapes[i / 3][i % 3] * u[i / 3 * components + c];
      for (int node = 0; node < nodes; node++)
        out[node * components + c] += volume * vector_dot(shapes[node], field);
    }
  }
}
