/* The order in which a cell lists its corners. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* Corner i becomes what corner from[i] was, which must be a symmetry of the reference cell. */
static void turn_cell(kerf_mesh *mesh, kerf_index cell, const int *from) {
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  const int count = kerf_shapes[shape].corner_count;
  kerf_index *corners = kerf_mesh_corners(mesh, cell), before[KERF_CORNER_LIMIT];
  memcpy(before, corners, count * sizeof *corners);
  for (int i = 0; i < count; i++)
    corners[i] = before[from[i]];
  if (!mesh->nodes)
    return;
  const int size = kerf_lattice_size(shape, mesh->degree);
  double(*nodes)[3] = kerf_mesh_nodes(mesh, cell), old[KERF_MAP_NODE_LIMIT][3];
  int places[KERF_CORNER_LIMIT][3], point[3];
  memcpy(old, nodes, size * sizeof *nodes);
  for (int i = 0; i < count; i++)
    kerf_lattice_point(shape, 1, from[i], places[i]);
  for (int n = 0; n < size; n++) {
    kerf_lattice_embed(shape, mesh->degree, n, places, point);
    memcpy(nodes[n], old[kerf_lattice_node(shape, mesh->degree, point)], sizeof *nodes);
  }
}

static double central_jacobian(const kerf_mesh *mesh, kerf_index cell, double axes[3][3]) {
  return kerf_mesh_jacobian(mesh, cell, kerf_mesh_facts(mesh, cell)->centre, axes);
}

static void orient_simplex(kerf_mesh *mesh, kerf_index cell) {
  static const int swaps[2][4] = {{0, 2, 1}, {0, 1, 3, 2}};
  const int count = kerf_mesh_facts(mesh, cell)->corner_count;
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  int from[KERF_CORNER_LIMIT] = {0};
  double axes[3][3];
  for (int i = 0; i < count; i++) {
    int rank = 0;
    for (int j = 0; j < count; j++)
      rank += corners[j] < corners[i] + (j < i);
    from[rank] = i;
  }
  turn_cell(mesh, cell, from);
  if (central_jacobian(mesh, cell, axes) < 0)
    turn_cell(mesh, cell, swaps[count == 4]);
}

/* The symmetry whose axis d is the old axes[d], reversed if bit d of flips is set. */
static void list_symmetry(const int axes[3], int flips, int count, int *from) {
  for (int i = 0; i < count; i++) {
    from[i] = 0;
    for (int d = 0; d < 3; d++)
      from[i] |= ((i ^ flips) >> d & 1) << axes[d];
  }
}

static bool lists_lower(const kerf_index *corners, int count, const int *a, const int *b) {
  for (int i = 0; i < count; i++)
    if (a[i] != b[i])
      return corners[a[i]] < corners[b[i]];
  return false;
}

/* Of the symmetries that leave the Jacobian positive, it takes that with the greatest sum of
 * cosines between the cell's axes and x, y and z. The vertices' numbers settle a tie. */
static void orient_product(kerf_mesh *mesh, kerf_index cell) {
  const double tie = 1e-6;
  const int count = kerf_mesh_facts(mesh, cell)->corner_count;
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  int best[KERF_CORNER_LIMIT] = {0, 1, 2, 3, 4, 5, 6, 7}, from[KERF_CORNER_LIMIT];
  double axes[3][3], highest = -INFINITY;
  const bool mirrored = central_jacobian(mesh, cell, axes) < 0;
  const double lengths[3] = {vector_length(axes[0]), vector_length(axes[1]),
                             vector_length(axes[2])};
  for (int p = 0; p < KERF_COUNT(kerf_twists); p++)
    for (int flips = 0; flips < count; flips++) {
      const int *order = kerf_twists[p];
      if ((count == 4 && order[2] != 2) ||
          (kerf_twist_mirrors(order) != __builtin_parity(flips)) != mirrored)
        continue;
      double score = 0;
      for (int d = 0; d < 3; d++)
        score += (flips >> d & 1 ? -1 : 1) * axes[order[d]][d] / lengths[order[d]];
      if (!(score > highest - tie))
        continue;
      list_symmetry(order, flips, count, from);
      if (score > highest + tie || lists_lower(corners, count, from, best))
        memcpy(best, from, count * sizeof *from);
      highest = fmax(highest, score);
    }
  turn_cell(mesh, cell, best);
}

/* Exactly one rotation brings any corner of a prism, or of a pyramid's base, to the front. */
static void orient_by_lowest(kerf_mesh *mesh, kerf_index cell) {
  static const int mirrors[2][KERF_CORNER_LIMIT] = {{0, 2, 1, 3, 4}, {0, 2, 1, 3, 5, 4}};
  static const int rotations[2][6][KERF_CORNER_LIMIT] = {
      {{0, 1, 2, 3, 4}, {1, 3, 0, 2, 4}, {2, 0, 3, 1, 4}, {3, 2, 1, 0, 4}},
      {{0, 1, 2, 3, 4, 5},
       {1, 2, 0, 4, 5, 3},
       {2, 0, 1, 5, 3, 4},
       {3, 5, 4, 0, 2, 1},
       {4, 3, 5, 1, 0, 2},
       {5, 4, 3, 2, 1, 0}}};
  const bool prism = kerf_mesh_shape(mesh, cell) == KERF_PRISM;
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double axes[3][3];
  int lowest = 0;
  if (central_jacobian(mesh, cell, axes) < 0)
    turn_cell(mesh, cell, mirrors[prism]);
  for (int i = 1; i < (prism ? 6 : 4); i++)
    lowest = corners[i] < corners[lowest] ? i : lowest;
  turn_cell(mesh, cell, rotations[prism][lowest]);
}

void kerf_mesh_orient(kerf_mesh *mesh, kerf_index cell) {
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  if (kerf_shapes[shape].simplex)
    orient_simplex(mesh, cell);
  else if (shape == KERF_PRISM || shape == KERF_PYRAMID)
    orient_by_lowest(mesh, cell);
  else
    orient_product(mesh, cell);
}
