#include "generator/element/line.h"

#include "generator/element/matrix.h"
#include "generator/element/polynomials.h"

kerf_status kerf_line_create(int order, int point_count, bool lobatto, kerf_line *line,
                             kerf_error *error) {
  if (order < 1 || order > KERF_ORDER_LIMIT)
    return KERF_REFUSE(error, "order: %d is not supported; use 1 to %d", order, KERF_ORDER_LIMIT);
  if (point_count < 1 + lobatto || point_count > KERF_LINE_POINT_LIMIT)
    return KERF_REFUSE(error, "no rule of %d points along an edge; use %d to %d", point_count,
                       1 + lobatto, KERF_LINE_POINT_LIMIT);
  const int count = order + 1;
  long double nodes[KERF_ORDER_LIMIT + 1], points[KERF_LINE_POINT_LIMIT],
      weights[KERF_LINE_POINT_LIMIT], values[KERF_COUNT(line->values)] = {0},
                                      slopes[KERF_COUNT(line->slopes)] = {0};
  kerf_lobatto_points(order, nodes);
  if (lobatto)
    kerf_lobatto_rule(point_count, points, weights);
  else
    kerf_gauss_rule(0, point_count, points, weights);
  for (int i = 0; i < point_count * count; i++) {
    const kerf_sloped basis = kerf_lagrange(nodes, count, i % count, points[i / count]);
    values[i] = basis.value;
    slopes[i] = basis.slope;
  }
  *line = (kerf_line){.node_count = count, .point_count = point_count};
  kerf_matrix_round(count, nodes, line->nodes);
  kerf_matrix_round(point_count, points, line->points);
  kerf_matrix_round(point_count, weights, line->weights);
  kerf_matrix_round(point_count * count, values, line->values);
  kerf_matrix_round(point_count * count, slopes, line->slopes);
  return KERF_OK;
}
