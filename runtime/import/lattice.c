#include "runtime/import/lattice.h"

#include "runtime/mesh/basis.h"

static lattice_node describe_node(kerf_shape shape, int degree, int number) {
  lattice_node node = {.nearest = -1};
  double weights[KERF_CORNER_LIMIT], reference[3];
  kerf_lattice_point(shape, degree, number, node.point);
  for (int d = 0; d < 3; d++)
    reference[d] = (double)node.point[d] / degree;
  const int count = kerf_basis(shape, 1, reference, weights, NULL);
  for (int i = 0; i < count; i++)
    if (weights[i] > 1e-9) {
      node.weights[node.corner_count] = weights[i];
      node.corners[node.corner_count++] = i;
    }
  for (int i = 0; i < node.corner_count; i++)
    if (node.weights[i] > 1.0 / node.corner_count + 1e-9)
      node.nearest = i;
  node.dimension = node.corner_count == count ? kerf_shapes[shape].dimension
                   : node.corner_count > 2    ? 2
                                              : node.corner_count - 1;
  return node;
}

const lattice_node *lattice_of(kerf_shape shape, int degree) {
  static lattice_node known[KERF_SHAPE_COUNT][KERF_DEGREE_LIMIT][KERF_MAP_NODE_LIMIT];
  lattice_node *nodes = known[shape][degree - 1];
  if (nodes[0].corner_count == 0)
    for (int n = 0; n < kerf_lattice_size(shape, degree); n++)
      nodes[n] = describe_node(shape, degree, n);
  return nodes;
}

/* In the simplex that some axes span. A quarter keeps a cubic triangle quadratic. */
static double simplex_share(int degree, int axes, const int *moved, const int *other) {
  int from[4] = {degree}, to[4] = {degree}; /* the barycentric coordinates */
  int same = 0, own = 0, common = 0, others = 0;
  for (int d = 0; d < axes; d++) {
    from[0] -= from[d + 1] = moved[d];
    to[0] -= to[d + 1] = other[d];
  }
  for (int i = 0; i <= axes; i++) {
    if (from[i] == degree)
      return (double)to[i] / degree;
    same += from[i] == to[i];
    own += from[i] > 0;
    others += to[i] > 0;
    common += from[i] > 0 && to[i] > 0;
  }
  return same > axes ? 1 : own == 2 && common == 2 && others == 3 ? 0.25 : 0;
}

/* Of a cell that is a simplex times lines. */
static double product_share(int degree, int simplex_axes, const int *moved, const int *other) {
  double share = simplex_share(degree, simplex_axes, moved, other);
  for (int d = simplex_axes; d < 3; d++)
    share *= simplex_share(degree, 1, moved + d, other + d);
  return share;
}

static bool lies_within(const lattice_node *part, const lattice_node *whole) {
  int common = 0;
  for (int i = 0; i < part->corner_count; i++)
    for (int j = 0; j < whole->corner_count; j++)
      common += part->corners[i] == whole->corners[j];
  return common == part->corner_count;
}

/* Only degree 3 has a node inside. It takes the value there of the lowest bubble of an edge, a
 * triangle or the base, divided by the sum of that bubble's values at its own nodes. */
static double pyramid_share(int degree, const lattice_node *moved, const lattice_node *other) {
  static const double inside[5] = {[2] = 1.0 / 8, [3] = 1.0 / 2, [4] = 9.0 / 64};
  if (other->dimension == 3)
    return inside[moved->corner_count];
  return other->corner_count == 3 ? 0.25 : product_share(degree, 1, moved->point, other->point);
}

double lattice_share(kerf_shape shape, int degree, const lattice_node *moved,
                     const lattice_node *other) {
  if (other->dimension <= moved->dimension || !lies_within(moved, other))
    return 0;
  if (shape == KERF_PYRAMID)
    return pyramid_share(degree, moved, other);
  const int simplex_axes = kerf_shapes[shape].simplex ? 3 : shape == KERF_PRISM ? 2 : 1;
  return product_share(degree, simplex_axes, moved->point, other->point);
}

bool lattice_has_edge(kerf_shape shape, int from, int to) {
  static unsigned ends[KERF_SHAPE_COUNT][KERF_CORNER_LIMIT]; /* a bit for each far end */
  if (ends[shape][0] == 0) {
    const lattice_node *nodes = lattice_of(shape, 2);
    for (const lattice_node *at = nodes; at < nodes + kerf_lattice_size(shape, 2); at++)
      for (int i = 0; i < 2 && at->dimension == 1; i++)
        ends[shape][at->corners[i]] |= 1U << at->corners[!i];
  }
  return ends[shape][from] >> to & 1;
}
