#include "generator/element/basis.h"

#include "generator/element/matrix.h"
#include "generator/element/nodes.h"
#include "generator/element/polynomials.h"

static kerf_status make_simplex(kerf_pool *pool, kerf_pool *scratch, kerf_basis *basis,
                                kerf_error *error) {
  const int n = basis->node_count, dimension = kerf_shapes[basis->shape].dimension;
  kerf_nodes *placed = NULL;
  long double *modes = NULL;
  KERF_TAKE(pool, basis->inverse_vandermonde, n * n, error);
  KERF_TAKE(scratch, placed, 1, error);
  KERF_TAKE(scratch, modes, 2 * n * n, error);
  kerf_nodes_place(dimension == 2 ? KERF_RISING_TRIANGLE : KERF_RISING_TETRAHEDRON, basis->order,
                   placed);
  for (int i = 0; i < placed->count; i++) {
    const int node = kerf_lattice_node(basis->shape, basis->order, placed->labels[i] + 1);
    for (int d = 0; d < 3; d++)
      basis->nodes[node][d] = (double)placed->weights[i][d + 1];
    kerf_simplex_modes(dimension, basis->order, placed->weights[i], modes + node * n, NULL);
  }
  kerf_matrix_invert(n, modes, modes + n * n, basis->inverse_vandermonde);
  return KERF_OK;
}

kerf_status kerf_basis_create(kerf_pool *pool, kerf_shape shape, int order, kerf_basis *basis,
                              kerf_error *error) {
  if (order < 1 || order > KERF_ORDER_LIMIT)
    return KERF_REFUSE(error, "order: %d is not supported; use 1 to %d", order, KERF_ORDER_LIMIT);
  if (shape == KERF_PRISM || shape == KERF_PYRAMID)
    return KERF_REFUSE(error, "%s have no continuous basis; use tetrahedra or hexahedra",
                       kerf_shapes[shape].plural);
  *basis = (kerf_basis){shape, order, .node_count = kerf_lattice_size(shape, order)};
  KERF_TAKE(pool, basis->nodes, basis->node_count, error);
  kerf_lobatto_points(order, basis->edge);
  for (int node = 0, point[3]; node < basis->node_count; node++) {
    kerf_lattice_point(shape, order, node, point);
    for (int d = 0; d < 3; d++)
      basis->nodes[node][d] = (double)basis->edge[point[d]];
  }
  kerf_pool scratch = {0};
  const kerf_status status =
      kerf_shapes[shape].simplex ? make_simplex(pool, &scratch, basis, error) : KERF_OK;
  kerf_pool_release(&scratch);
  return status;
}

static void evaluate_product(const kerf_basis *basis, const double point[3], int axis,
                             double *values) {
  const int count = basis->order + 1;
  long double factors[3][KERF_ORDER_LIMIT + 1] = {{1}, {1}, {1}};
  for (int d = 0; d < kerf_shapes[basis->shape].dimension; d++)
    for (int i = 0; i < count; i++) {
      const kerf_sloped own = kerf_lagrange(basis->edge, count, i, point[d]);
      factors[d][i] = axis == d + 1 ? own.slope : own.value;
    }
  for (int node = 0; node < basis->node_count; node++)
    values[node] = (double)(factors[0][node % count] * factors[1][node / count % count] *
                            factors[2][node / count / count]);
}

/* The modes give their slopes towards corner 1, so another axis trades places with the first. */
static void evaluate_simplex(const kerf_basis *basis, const double point[3], int axis,
                             double *values) {
  const int n = basis->node_count, dimension = kerf_shapes[basis->shape].dimension;
  const int other = axis > 1 ? axis - 1 : 0;
  long double weights[4] = {1}, modes[2][KERF_NODE_LIMIT];
  for (int d = 0; d < dimension; d++) {
    weights[d + 1] = point[d == 0 ? other : d == other ? 0 : d];
    weights[0] -= point[d];
  }
  kerf_simplex_modes(dimension, basis->order, weights, modes[0], modes[1]);
  for (int node = 0, at[3]; node < n; node++) {
    kerf_lattice_point(basis->shape, basis->order, node, at);
    const int first = at[0];
    at[0] = at[other];
    at[other] = first;
    const int mirror = kerf_lattice_node(basis->shape, basis->order, at);
    values[node] =
        (double)kerf_matrix_dot(n, basis->inverse_vandermonde + mirror * n, modes[axis > 0]);
  }
}

void kerf_basis_evaluate(const kerf_basis *basis, const double point[3], int axis, double *values) {
  (kerf_shapes[basis->shape].simplex ? evaluate_simplex : evaluate_product)(basis, point, axis,
                                                                            values);
}
