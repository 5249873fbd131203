/* The Lagrange basis on the Gauss-Lobatto nodes of [0, 1], at the points of a quadrature rule.
 * A hexahedron's basis is the product of three. */
#ifndef KERF_ELEMENT_LINE_H
#define KERF_ELEMENT_LINE_H

#include "generator/element/element.h"

#include <stdbool.h>

enum { KERF_LINE_POINT_LIMIT = 12 };

/* The matrices are [point][node], with no padding. */
typedef struct {
  int node_count, point_count;
  double nodes[KERF_ORDER_LIMIT + 1];
  double points[KERF_LINE_POINT_LIMIT], weights[KERF_LINE_POINT_LIMIT];
  double values[KERF_LINE_POINT_LIMIT * (KERF_ORDER_LIMIT + 1)];
  double slopes[KERF_LINE_POINT_LIMIT * (KERF_ORDER_LIMIT + 1)];
} kerf_line;

/* The rule is Gauss's, or with `lobatto` the one that includes both ends. */
kerf_status kerf_line_create(int order, int point_count, bool lobatto, kerf_line *line,
                             kerf_error *error);

#endif
