/* A tetrahedron becomes its four corners and an octahedron, which is cut in four around its
 * shortest diagonal: that choice keeps shapes from decaying over repeated splits. A prism is split
 * as a triangle times a line. A pyramid becomes its five corners, a pyramid that hangs from the top
 * one, and a tetrahedron behind each triangular face. */
#include "runtime/mesh/children.h"

#include "runtime/mesh/middles.h"
#include "runtime/mesh/vector.h"

/* A corner of a child is the middle of two of the parent's, or of one taken twice. Every
 * child here turns as its parent does. The diagonal runs from the middle of 01 to that of 23. */
static const int tet_children[8][4][2] = {
    {{0, 0}, {0, 1}, {0, 2}, {0, 3}}, {{0, 1}, {2, 3}, {0, 2}, {0, 3}},
    {{0, 1}, {2, 3}, {0, 3}, {1, 3}}, {{3, 3}, {0, 3}, {2, 3}, {1, 3}},
    {{1, 1}, {0, 1}, {1, 3}, {1, 2}}, {{0, 1}, {2, 3}, {1, 3}, {1, 2}},
    {{0, 1}, {2, 3}, {1, 2}, {0, 2}}, {{2, 2}, {0, 2}, {1, 2}, {2, 3}}};
static const int tri_children[4][4][2] = {{{0, 0}, {0, 1}, {0, 2}},
                                          {{0, 1}, {1, 1}, {1, 2}},
                                          {{0, 2}, {1, 2}, {2, 2}},
                                          {{1, 2}, {0, 2}, {0, 1}}};
static const int inner_pyramid_children[5][5][2] = {{{3, 4}, {1, 4}, {2, 4}, {0, 4}, {0, 3}},
                                                    {{0, 2}, {2, 4}, {0, 4}, {0, 3}},
                                                    {{1, 3}, {1, 4}, {3, 4}, {0, 3}},
                                                    {{0, 1}, {0, 4}, {1, 4}, {0, 3}},
                                                    {{2, 3}, {3, 4}, {2, 4}, {0, 3}}};

/* The three ways to see a tetrahedron as two opposite edges. The second mirrors it. */
static const int pairings[KERF_PAIRING_COUNT][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2}};

/* One of the two corners of the parent that corner i of child k lies between. */
static int end_of(kerf_shape parent, int pairing, int k, int i, int end) {
  if (parent == KERF_TET)
    return pairings[pairing][tet_children[k][i ^ (pairing == 1 && i > 1)][end]];
  if (parent == KERF_TRI || parent == KERF_PRISM)
    return tri_children[k % 4][i % 3][end] + 3 * (end ? i / 3 : k / 4);
  if (parent == KERF_PYRAMID && k > 4)
    return inner_pyramid_children[k - 5][i][end];
  return end ? i : k;
}

kerf_child kerf_child_of(kerf_shape parent, int pairing, int k) {
  kerf_child child = {.shape = parent == KERF_PYRAMID && k > 5 ? KERF_TET : parent};
  for (int i = 0, a[3], b[3]; i < kerf_shapes[child.shape].corner_count; i++) {
    kerf_lattice_point(parent, 1, end_of(parent, pairing, k, i, 0), a);
    kerf_lattice_point(parent, 1, end_of(parent, pairing, k, i, 1), b);
    child.origins[i] = kerf_origin_at(parent, (int[]){a[0] + b[0], a[1] + b[1], a[2] + b[2]});
  }
  return child;
}

/* The diagonal between the middles of two opposite edges is the shorter, the longer they are. Of
 * equal diagonals, the one between edges of more equal length has the better worst child. */
int kerf_best_pairing(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  int best = 0;
  double highest = 0;
  for (int p = 0; p < KERF_PAIRING_COUNT; p++) {
    const int *pairing = pairings[p];
    double squares[2];
    for (int e = 0; e < 2; e++)
      squares[e] = vector_distance_squared(mesh->vertices[corners[pairing[2 * e]]],
                                           mesh->vertices[corners[pairing[2 * e + 1]]]);
    const double score = squares[0] + squares[1] + 1e-3 * fmin(squares[0], squares[1]);
    if (score > highest * (1 + 1e-6)) { /* rounding must not settle a tie */
      highest = score;
      best = p;
    }
  }
  return best;
}

/* Each split makes 6 pyramids of a pyramid, and keeps the sum of 2 a pyramid and 1 a tetrahedron
 * growing eightfold. */
double kerf_descendant_count(kerf_shape shape, int refinements) {
  const double even = pow(1 << kerf_shapes[shape].dimension, refinements);
  return shape == KERF_PYRAMID && isfinite(even) ? 2 * even - pow(6, refinements) : even;
}

double kerf_mesh_refined_count(const kerf_mesh *mesh, int refinements) {
  kerf_index counts[KERF_SHAPE_COUNT] = {0};
  double sum = 0;
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    counts[kerf_mesh_shape(mesh, c)]++;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    sum += counts[shape] > 0 ? counts[shape] * kerf_descendant_count(shape, refinements) : 0;
  return sum;
}
