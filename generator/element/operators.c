#include "generator/element/operators.h"

#include "generator/element/matrix.h"

kerf_status kerf_operators_take(kerf_pool *pool, kerf_operators *made, kerf_error *error) {
  const int n = made->node_count, count = made->point_count;
  KERF_TAKE(pool, made->nodes, n, error);
  KERF_TAKE(pool, made->inverse_vandermonde, n * n, error);
  KERF_TAKE(pool, made->derivatives, made->dimension * n * n, error);
  KERF_TAKE(pool, made->mass, n * n, error);
  KERF_TAKE(pool, made->inverse_mass, n * n, error);
  KERF_TAKE(pool, made->points, count, error);
  KERF_TAKE(pool, made->weights, count, error);
  KERF_TAKE(pool, made->to_points, count * n, error);
  KERF_TAKE(pool, made->from_points, n * count, error);
  return KERF_OK;
}

kerf_status kerf_operators_from_modes(kerf_pool *pool, const long double *at_nodes,
                                      const long double *at_points, bool fast, kerf_operators *made,
                                      kerf_error *error) {
  const int n = made->node_count, count = made->point_count;
  long double *lagrange = made->inverse_vandermonde, *scratch = NULL;
  __typeof__(kerf_matrix_multiply) *multiply =
      fast ? kerf_matrix_multiply_fast : kerf_matrix_multiply;
  KERF_TAKE(pool, scratch, n * n, error);
  kerf_matrix_invert(n, at_nodes, scratch, lagrange);
  kerf_matrix_multiply(n, n, n, lagrange, lagrange, made->mass);
  kerf_matrix_multiply(n, n, n, at_nodes, at_nodes, made->inverse_mass);
  multiply(count, n, n, at_points, lagrange, made->to_points);
  multiply(n, count, n, at_nodes, at_points, made->from_points);
  for (int i = 0; i < n * count; i++)
    made->from_points[i] *= made->weights[i % count];
  return KERF_OK;
}
