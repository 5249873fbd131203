/* Products of rules along each axis. For a cell that tapers they are Stroud's: Gauss-Jacobi rules
 * on the cube that collapses to it. */
#include "generator/element/element.h"

#include "generator/element/polynomials.h"

/* How many of the lower axes shrink to nothing along each axis. */
static const int tapers[KERF_SHAPE_COUNT][3] = {
    [KERF_TET] = {0, 1, 2}, [KERF_TRI] = {0, 1}, [KERF_PRISM] = {0, 1}, [KERF_PYRAMID] = {0, 0, 2}};

kerf_status kerf_quadrature_create(kerf_pool *pool, kerf_shape shape, int n, bool lobatto,
                                   kerf_quadrature *rule, kerf_error *error) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  if (lobatto && (tapers[shape][1] || tapers[shape][2]))
    return KERF_REFUSE(error, "%s have no Lobatto rule; use Gauss's", facts->plural);
  if (n < 1 + lobatto || n > KERF_RULE_LIMIT)
    return KERF_REFUSE(error, "no rule of %d points along an edge; use %d to %d", n, 1 + lobatto,
                       KERF_RULE_LIMIT);
  long double points[3][KERF_RULE_LIMIT], weights[3][KERF_RULE_LIMIT];
  const int dimension = facts->dimension < 3 ? facts->dimension : 3;
  rule->count = 1;
  for (int axis = 0; axis < dimension; axis++, rule->count *= n)
    if (lobatto)
      kerf_lobatto_rule(n, points[axis], weights[axis]);
    else
      kerf_gauss_rule(tapers[shape][axis], n, points[axis], weights[axis]);

  KERF_TAKE(pool, rule->points, rule->count, error);
  KERF_TAKE(pool, rule->weights, rule->count, error);
  for (int q = 0; q < rule->count; q++) {
    const int along[3] = {q % n, q / n % n, q / (n * n)};
    long double room = 1, weight = 1;
    for (int axis = dimension; axis-- > 0;) {
      const long double fraction = points[axis][along[axis]];
      rule->points[q][axis] = (double)(room * fraction);
      room *= tapers[shape][axis] ? 1 - fraction : 1;
      weight *= weights[axis][along[axis]];
    }
    rule->weights[q] = (double)weight;
  }
  return KERF_OK;
}

/* A point of a compact rule, and its images. Three copies turn a triangle, and four exchange a
 * tetrahedron's vertices in pairs. */
typedef struct {
  int dimension, order, copies;
  double weight, point[3];
} orbit;

static const orbit orbits[] = {
#include "generator/element/rules.inc"
};

static void add_orbit(const orbit *own, kerf_quadrature *rule) {
  const double *x = own->point;
  const double weights[4] = {(double)(1.0L - x[0] - x[1] - x[2]), x[0], x[1], x[2]};
  for (int copy = 0; copy < own->copies; copy++, rule->count++) {
    for (int v = 1; v <= own->dimension; v++)
      rule->points[rule->count][v - 1] =
          weights[own->copies == 3 ? (v + copy) % 3 : (v ^ copy) & 3];
    rule->weights[rule->count] = own->weight;
  }
}

kerf_status kerf_quadrature_compact(kerf_pool *pool, kerf_shape shape, int order,
                                    kerf_quadrature *rule, kerf_error *error) {
  KERF_TRY(kerf_quadrature_create(pool, shape, order + 1, false, rule, error));
  kerf_quadrature compact = {0, rule->points, rule->weights}; /* it is the smaller */
  for (const orbit *own = orbits; own < orbits + KERF_COUNT(orbits); own++)
    if (kerf_shapes[shape].simplex && own->dimension == kerf_shapes[shape].dimension &&
        own->order == order)
      add_orbit(own, &compact);
  if (compact.count > 0)
    *rule = compact;
  return KERF_OK;
}
