/* The operators of a quadrilateral, hexahedron or prism: Kronecker products of its factors'. */
#include "generator/element/operators.h"

/* The rows or columns of a product: each is a pair of the base's and the line's. */
typedef struct {
  int count, base_count, line_count;
  int base[KERF_NODE_LIMIT], line[KERF_NODE_LIMIT];
} pairing;

static pairing pair_up(int base_count, int line_count, bool ends_first) {
  pairing pairs = {base_count * line_count, base_count, line_count, {0}, {0}};
  for (int i = 0; i < pairs.count; i++) {
    const int inner = ends_first ? i - 2 * base_count : -1;
    pairs.base[i] = inner < 0 ? i % base_count : inner / (line_count - 2);
    pairs.line[i] = inner < 0 ? i / base_count * (ends_first ? line_count - 1 : 1)
                              : 1 + inner % (line_count - 2);
  }
  return pairs;
}

/* NULL stands for the identity. */
static long double entry(const long double *matrix, int width, int row, int column) {
  return matrix ? matrix[row * width + column] : row == column;
}

static void multiply(const pairing *rows, const pairing *columns, const long double *base,
                     const long double *line, long double *product) {
  for (int i = 0; i < rows->count; i++)
    for (int j = 0; j < columns->count; j++)
      *product++ = entry(base, columns->base_count, rows->base[i], columns->base[j]) *
                   entry(line, columns->line_count, rows->line[i], columns->line[j]);
}

static void place(const kerf_operators *base, const kerf_operators *line, const pairing *nodes,
                  const pairing *points, kerf_operators *made) {
  for (int i = 0; i < nodes->count; i++)
    for (int d = 0; d < made->dimension; d++)
      made->nodes[i][d] =
          d < base->dimension ? base->nodes[nodes->base[i]][d] : line->nodes[nodes->line[i]][0];
  for (int q = 0; q < points->count; q++) {
    for (int d = 0; d < made->dimension; d++)
      made->points[q][d] =
          d < base->dimension ? base->points[points->base[q]][d] : line->points[points->line[q]][0];
    made->weights[q] = base->weights[points->base[q]] * line->weights[points->line[q]];
  }
}

kerf_status kerf_product_create(kerf_pool *pool, const kerf_operators *base,
                                const kerf_operators *line, bool ends_first, kerf_operators *made,
                                kerf_error *error) {
  const pairing nodes = pair_up(base->node_count, line->node_count, ends_first);
  const pairing modes = pair_up(base->node_count, line->node_count, false);
  const pairing points = pair_up(base->point_count, line->point_count, false);
  *made = (kerf_operators){base->dimension + 1, nodes.count, .point_count = points.count};
  KERF_TRY(kerf_operators_take(pool, made, error));
  place(base, line, &nodes, &points, made);
  for (int d = 0; d < made->dimension; d++) {
    const bool across = d < base->dimension;
    multiply(&nodes, &nodes,
             across ? base->derivatives + d * base->node_count * base->node_count : NULL,
             across ? NULL : line->derivatives, made->derivatives + d * nodes.count * nodes.count);
  }
  multiply(&nodes, &nodes, base->mass, line->mass, made->mass);
  multiply(&nodes, &nodes, base->inverse_mass, line->inverse_mass, made->inverse_mass);
  multiply(&nodes, &modes, base->inverse_vandermonde, line->inverse_vandermonde,
           made->inverse_vandermonde);
  multiply(&points, &nodes, base->to_points, line->to_points, made->to_points);
  multiply(&nodes, &points, base->from_points, line->from_points, made->from_points);
  return KERF_OK;
}
