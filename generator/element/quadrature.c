/* Stroud's conical product: Gauss-Jacobi rules on the cube that collapses to the tetrahedron. */
#include "generator/element/element.h"
#include "generator/element/polynomials.h"

enum { AXIS_LIMIT = 24, DEGREE_LIMIT = 2 * AXIS_LIMIT - 1 };

kerf_status kerf_quadrature_tet(kerf_pool *pool, int degree, kerf_quadrature *rule,
                                kerf_error *error) {
  if (degree < 0 || degree > DEGREE_LIMIT)
    return KERF_REFUSE(error, "quadrature: no rule of degree %d; use 0 to %d", degree,
                       DEGREE_LIMIT);
  const int n = degree / 2 + 1;
  long double points[3][AXIS_LIMIT], weights[3][AXIS_LIMIT];
  for (int axis = 0; axis < 3; axis++)
    kerf_gauss_rule(axis, n, points[axis], weights[axis]);

  rule->count = n * n * n;
  KERF_TAKE(pool, rule->points, rule->count, error);
  KERF_TAKE(pool, rule->weights, rule->count, error);
  for (int q = 0; q < rule->count; q++) {
    const int along[3] = {q % n, q / n % n, q / (n * n)};
    long double room = 1, weight = 1;
    for (int axis = 2; axis >= 0; axis--) {
      const long double fraction = points[axis][along[axis]];
      rule->points[q][axis] = (double)(room * fraction);
      room *= 1 - fraction;
      weight *= weights[axis][along[axis]];
    }
    rule->weights[q] = (double)weight;
  }
  return KERF_OK;
}
