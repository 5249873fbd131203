#include "apps/bench/ceed_reference.h"

#include "runtime/mesh/vector.h"

static kerf_status tabulate(kerf_pool *pool, const kerf_basis *basis, const kerf_quadrature *rule,
                            double **table, kerf_error *error) {
  KERF_TAKE(pool, *table, (size_t)rule->count * 4 * basis->node_count, error);
#pragma omp parallel for
  for (int point = 0; point < rule->count; point++)
    for (int axis = 0; axis <= kerf_shapes[basis->shape].dimension; axis++)
      kerf_basis_evaluate(basis, rule->points[point], axis,
                          *table + (point * 4 + axis) * basis->node_count);
  return KERF_OK;
}

kerf_status ceed_reference_create(kerf_pool *pool, int number, kerf_shape shape, int order,
                                  int degree, ceed_reference *made, kerf_error *error) {
  const bool collocated = number > 4;
  made->laplacian = number > 2;
  KERF_TRY(kerf_basis_create(pool, shape, order, &made->basis, error));
  KERF_TRY(kerf_basis_create(pool, shape, degree, &made->map, error));
  KERF_TRY(kerf_quadrature_create(pool, shape, order + 2 - collocated - kerf_shapes[shape].simplex,
                                  collocated, &made->rule, error));
  KERF_TRY(tabulate(pool, &made->basis, &made->rule, &made->functions, error));
  return tabulate(pool, &made->map, &made->rule, &made->map_functions, error);
}

/* Fills the gradients of the reference coordinates, and gives the point's share of the volume. */
static double geometry_at(const ceed_reference *self, double (*coordinates)[3], int point,
                          double gradients[3][3]) {
  const int nodes = self->map.node_count;
  double tangents[3][3] = {[2][2] = kerf_shapes[self->map.shape].dimension == 2};
  for (int node = 0; node < nodes; node++)
    for (int i = 0; i < 9; i++)
      tangents[i / 3][i % 3] += self->map_functions[(point * 4 + 1 + i / 3) * nodes + node] *
                                (coordinates[node][i % 3] - coordinates[0][i % 3]);
  const double determinant = vector_triple(tangents[0], tangents[1], tangents[2]);
  for (int i = 0; i < 3; i++) {
    vector_cross(tangents[(i + 1) % 3], tangents[(i + 2) % 3], gradients[i]);
    for (int x = 0; x < 3; x++)
      gradients[i][x] /= determinant;
  }
  return determinant * self->rule.weights[point];
}

void ceed_reference_add(const ceed_reference *self, double (*coordinates)[3], int components,
                        const double *u, double *out) {
  const int nodes = self->basis.node_count;
  double shapes[nodes][3]; /* what the form multiplies: the gradient, or the value and zeros */
  for (int point = 0; point < self->rule.count; point++) {
    double gradients[3][3];
    const double volume = geometry_at(self, coordinates, point, gradients);
    for (int node = 0; node < nodes; node++) {
      const double *function = self->functions + point * 4 * nodes + node;
      for (int x = 0; x < 3; x++)
        shapes[node][x] = !self->laplacian ? (x == 0) * function[0]
                                           : function[nodes] * gradients[0][x] +
                                                 function[2 * nodes] * gradients[1][x] +
                                                 function[3 * nodes] * gradients[2][x];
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
