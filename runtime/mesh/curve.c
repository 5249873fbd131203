/* The children's nodes are the parent's lattice of twice the degree. Two cells that share a point
 * of it have the same exact weights for it, on the same nodes, and add them in the order of the
 * nodes' coordinates. So they round alike, however they are turned. */
#include "runtime/mesh/curve.h"

#include "runtime/mesh/basis.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  double at[3];
  int node;
} map_node;

typedef struct {
  kerf_shape shape;
  int size, doubled_size;
  double (*weights)[KERF_MAP_NODE_LIMIT]; /* [point of the doubled lattice][node] */
  double (*points)[3];                    /* that lattice, in the parent at hand */
} doubling;

static int by_position(const void *left, const void *right) {
  const double *a = ((const map_node *)left)->at, *b = ((const map_node *)right)->at;
  const int d = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
  return (a[d] > b[d]) - (a[d] < b[d]);
}

/* Offsets from the first node keep a constant coordinate exact. */
static void interpolate(const map_node *nodes, int count, const double *weights, double point[3]) {
  const map_node *first = nodes;
  double offset[3] = {0};
  while (weights[first->node] == 0)
    first++;
  for (const map_node *each = first + 1; each < nodes + count; each++)
    for (int d = 0; d < 3 && weights[each->node] != 0; d++)
      offset[d] += weights[each->node] * (each->at[d] - first->at[d]);
  for (int d = 0; d < 3; d++)
    point[d] = first->at[d] + offset[d];
}

static void double_lattice(const kerf_mesh *coarse, kerf_index parent, const doubling *lattice) {
  map_node sorted[KERF_MAP_NODE_LIMIT] = {0};
  double(*nodes)[3] = kerf_mesh_nodes(coarse, parent);
  for (int n = 0; n < lattice->size; n++)
    sorted[n] = (map_node){{nodes[n][0], nodes[n][1], nodes[n][2]}, n};
  qsort(sorted, lattice->size, sizeof *sorted, by_position);
  for (int p = 0; p < lattice->doubled_size; p++)
    interpolate(sorted, lattice->size, lattice->weights[p], lattice->points[p]);
}

/* Twice the reference coordinates of an origin. */
static void locate_origin(kerf_shape shape, unsigned origin, int point[3]) {
  int first[3], last[3];
  kerf_lattice_point(shape, 1, __builtin_ctz(origin), first);
  kerf_lattice_point(shape, 1, 31 - __builtin_clz(origin), last);
  for (int d = 0; d < 3; d++)
    point[d] = first[d] + last[d];
}

static void curve_child(const doubling *lattice, kerf_mesh *fine, kerf_index child) {
  const kerf_shape shape = kerf_mesh_shape(fine, child);
  const int count = kerf_shapes[shape].corner_count, size = kerf_lattice_size(shape, fine->degree);
  const uint8_t *origins = fine->origins + (int64_t)kerf_shapes[fine->shape].corner_count * child;
  double(*nodes)[3] = kerf_mesh_nodes(fine, child);
  int corners[KERF_CORNER_LIMIT][3], point[3];
  for (int i = 0; i < count; i++)
    locate_origin(lattice->shape, origins[i], corners[i]);
  for (int n = 0; n < size; n++) {
    kerf_lattice_embed(shape, fine->degree, n, corners, point);
    memcpy(nodes[n], lattice->points[kerf_lattice_node(lattice->shape, 2 * fine->degree, point)],
           sizeof *nodes);
  }
  for (int i = 0; i < count; i++)
    memcpy(fine->vertices[kerf_mesh_corners(fine, child)[i]],
           nodes[kerf_lattice_corner(shape, fine->degree, i)], sizeof *nodes);
}

static kerf_status find_weights(kerf_shape shape, int degree, kerf_pool *scratch, doubling *lattice,
                                kerf_error *error) {
  *lattice = (doubling){.shape = shape,
                        .size = kerf_lattice_size(shape, degree),
                        .doubled_size = kerf_lattice_size(shape, 2 * degree)};
  KERF_TAKE(scratch, lattice->weights, lattice->doubled_size, error);
  KERF_TAKE(scratch, lattice->points, lattice->doubled_size, error);
  for (int p = 0, at[3]; p < lattice->doubled_size; p++) {
    kerf_lattice_point(shape, 2 * degree, p, at);
    kerf_basis(shape, degree, (double[]){at[0] / 2.0, at[1] / 2.0, at[2] / 2.0},
               lattice->weights[p], NULL);
  }
  return KERF_OK;
}

kerf_status kerf_curve_children(const kerf_mesh *coarse, kerf_pool *scratch, kerf_mesh *fine,
                                kerf_error *error) {
  doubling lattices[KERF_SHAPE_COUNT] = {0};
  for (kerf_index parent = 0, child = 0; parent < coarse->cell_count; parent++) {
    const kerf_shape shape = kerf_mesh_shape(coarse, parent);
    if (!lattices[shape].points)
      KERF_TRY(find_weights(shape, coarse->degree, scratch, &lattices[shape], error));
    double_lattice(coarse, parent, &lattices[shape]);
    for (int k = 0; k < kerf_child_count(shape); k++)
      curve_child(&lattices[shape], fine, child++);
  }
  return KERF_OK;
}
