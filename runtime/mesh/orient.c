/* The order in which a cell lists its corners. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* Corner i becomes what corner from[i] was, which must be a symmetry of the reference cell. */
static void turn_cell(kerf_mesh *mesh, kerf_index cell, const int *from) {
  const int count = kerf_shapes[mesh->shape].corner_count;
  kerf_index *corners = kerf_mesh_corners(mesh, cell), before[KERF_CORNER_LIMIT];
  memcpy(before, corners, count * sizeof *corners);
  for (int i = 0; i < count; i++)
    corners[i] = before[from[i]];
  if (!mesh->nodes)
    return;
  const int size = kerf_lattice_size(mesh->shape, mesh->degree);
  double(*nodes)[3] = kerf_mesh_nodes(mesh, cell), old[KERF_MAP_NODE_LIMIT][3];
  int places[KERF_CORNER_LIMIT][3], point[3];
  memcpy(old, nodes, size * sizeof *nodes);
  for (int i = 0; i < count; i++)
    kerf_lattice_point(mesh->shape, 1, from[i], places[i]);
  for (int n = 0; n < size; n++) {
    kerf_lattice_embed(mesh->shape, mesh->degree, n, places, point);
    memcpy(nodes[n], old[kerf_lattice_node(mesh->shape, mesh->degree, point)], sizeof *nodes);
  }
}

static double central_jacobian(const kerf_mesh *mesh, kerf_index cell, double axes[3][3]) {
  const kerf_shape_facts *facts = &kerf_shapes[mesh->shape];
  const double middle = facts->simplex ? 1.0 / facts->corner_count : 0.5;
  return kerf_mesh_jacobian(mesh, cell, (const double[]){middle, middle, middle}, axes);
}

static void orient_simplex(kerf_mesh *mesh, kerf_index cell) {
  static const int swaps[2][4] = {{0, 2, 1}, {0, 1, 3, 2}};
  const int count = kerf_shapes[mesh->shape].corner_count;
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
    turn_cell(mesh, cell, swaps[mesh->shape == KERF_TET]);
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
  const int count = kerf_shapes[mesh->shape].corner_count;
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  int best[KERF_CORNER_LIMIT] = {0, 1, 2, 3, 4, 5, 6, 7}, from[KERF_CORNER_LIMIT];
  double axes[3][3], highest = -INFINITY;
  const bool mirrored = central_jacobian(mesh, cell, axes) < 0;
  const double lengths[3] = {vector_length(axes[0]), vector_length(axes[1]),
                             vector_length(axes[2])};
  for (int p = 0; p < KERF_COUNT(kerf_twists); p++)
    for (int flips = 0; flips < count; flips++) {
      const int *order = kerf_twists[p];
      if ((mesh->shape == KERF_QUAD && order[2] != 2) ||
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

void kerf_mesh_orient(kerf_mesh *mesh, kerf_index cell) {
  if (kerf_shapes[mesh->shape].simplex)
    orient_simplex(mesh, cell);
  else
    orient_product(mesh, cell);
}
