/* Closes the gaps between cells: those of rounding, and those between orders. Edges are settled
 * first and then faces, and a node that moves takes the nodes inside the cell along, by Gordon and
 * Hall's blending. */
#include "runtime/import/check.h"
#include "runtime/import/degree.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* In lengths of an edge: how far apart two elements of one kind may put a node on it. */
static const double SAME_NODE = 1e-4;

/* Up to degree 3, a node is known by the edge or face that it lies within and its nearest corner.
 */
typedef struct {
  int point[3];
  int dimension; /* of what it lies within */
  int corner_count, corners[KERF_CORNER_LIMIT];
  int nearest; /* a position in corners; -1 for a node in the middle */
} lattice_node;

typedef struct {
  double at[3];
  kerf_index cell;
  uint8_t node_count; /* of that cell's element; 0 until one has placed it */
} shared_node;

typedef struct {
  kerf_mesh *mesh;
  const uint8_t *node_counts;
  int size, dimension; /* of the lattice, and of what is being sealed */
  lattice_node lattice[KERF_MAP_NODE_LIMIT];
  int listed_count, listed[KERF_MAP_NODE_LIMIT]; /* the nodes of that dimension */
  kerf_lookup firsts;                            /* from an edge or face to its shared nodes */
  shared_node *shared;
} sealing;

static lattice_node describe_node(const kerf_mesh *mesh, int number) {
  lattice_node node = {.nearest = -1};
  double weights[KERF_CORNER_LIMIT], reference[3];
  kerf_lattice_point(mesh->shape, mesh->degree, number, node.point);
  for (int d = 0; d < 3; d++)
    reference[d] = (double)node.point[d] / mesh->degree;
  const int count = kerf_basis(mesh->shape, 1, reference, weights, NULL);
  for (int i = 0; i < count; i++)
    if (weights[i] > 1e-9)
      node.corners[node.corner_count++] = i;
  for (int i = 0; i < node.corner_count; i++)
    if (weights[node.corners[i]] > 1.0 / node.corner_count + 1e-9)
      node.nearest = i;
  node.dimension =
      kerf_shapes[mesh->shape].simplex ? node.corner_count - 1 : __builtin_ctz(node.corner_count);
  return node;
}

/* Returns the node's place among those of its edge or face. */
static int node_key(const sealing *seal, kerf_index cell, int number, kerf_index key[3]) {
  const lattice_node *node = &seal->lattice[number];
  kerf_index vertices[KERF_CORNER_LIMIT] = {0};
  int place = 0;
  for (int i = 0; i < node->corner_count; i++)
    vertices[i] = kerf_mesh_corners(seal->mesh, cell)[node->corners[i]];
  for (int i = 0; i < node->corner_count && node->nearest >= 0; i++)
    place += vertices[i] < vertices[node->nearest];
  kerf_face_key(vertices, node->corner_count, key);
  return place;
}

static shared_node *shared_of(const sealing *seal, kerf_index cell, int number) {
  const lattice_node *node = &seal->lattice[number];
  kerf_index key[3];
  const int place = node_key(seal, cell, number, key);
  const size_t each = node->nearest < 0 ? 1 : node->corner_count;
  return &seal->shared[each * kerf_lookup_find(&seal->firsts, key) + place];
}

static kerf_status number_shared(sealing *seal, kerf_pool *pool, kerf_error *error) {
  const kerf_mesh *mesh = seal->mesh;
  const lattice_node *sample = &seal->lattice[seal->listed[0]];
  kerf_index key[3], count = 0;
  KERF_TRY(kerf_lookup_begin(&seal->firsts, mesh->vertex_count, pool, error));
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    for (int i = 0; i < seal->listed_count; i++)
      if (node_key(seal, c, seal->listed[i], key) == 0)
        kerf_lookup_announce(&seal->firsts, key);
  KERF_TRY(kerf_lookup_allocate(&seal->firsts, pool, error));
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    for (int i = 0; i < seal->listed_count; i++)
      if (node_key(seal, c, seal->listed[i], key) == 0)
        count += kerf_lookup_insert(&seal->firsts, key, count) == count;
  KERF_TAKE(pool, seal->shared, (size_t)count * (sample->nearest < 0 ? 1 : sample->corner_count),
            error);
  return KERF_OK;
}

/* How much of one node's move another follows. A quarter keeps a cubic triangle quadratic. */
static double share_of_move(const kerf_mesh *mesh, const lattice_node *moved,
                            const lattice_node *other) {
  if (other->dimension <= moved->dimension)
    return 0;
  if (kerf_shapes[mesh->shape].simplex) {
    int common = 0;
    for (int i = 0; i < other->corner_count; i++)
      common += other->corners[i] == moved->corners[0] || other->corners[i] == moved->corners[1];
    return common == 2 ? 0.25 : 0;
  }
  double share = 1;
  for (int d = 0; d < 3; d++) {
    const double apart = fabs((double)moved->point[d] - other->point[d]) / mesh->degree;
    share *= moved->point[d] % mesh->degree == 0 ? 1 - apart : apart == 0;
  }
  return share;
}

static kerf_status move_node(const sealing *seal, kerf_index cell, int number, kerf_error *error) {
  const kerf_mesh *mesh = seal->mesh;
  const lattice_node *node = &seal->lattice[number];
  const shared_node *target = shared_of(seal, cell, number);
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double(*nodes)[3] = kerf_mesh_nodes(mesh, cell), move[3];
  vector_subtract(target->at, nodes[number], move);
  const double distance = vector_length(move);
  const double length = sqrt(vector_distance_squared(mesh->vertices[corners[node->corners[0]]],
                                                     mesh->vertices[corners[node->corners[1]]]));
  if (node->dimension == 1 && target->node_count == seal->node_counts[cell] &&
      distance > SAME_NODE * length)
    return KERF_REFUSE(error,
                       "cells %" PRId64 " and %" PRId64 " share the ends of the edge at "
                       "(%g, %g, %g), but their nodes on it are %.3g apart; mesh it more finely "
                       "there, or " FRAGMENT,
                       mesh->cell_tags[target->cell], mesh->cell_tags[cell], target->at[0],
                       target->at[1], target->at[2], distance);
  memcpy(nodes[number], target->at, sizeof target->at);
  for (int n = 0; n < seal->size && distance > 0; n++) {
    const double share = share_of_move(mesh, node, &seal->lattice[n]);
    for (int d = 0; d < 3; d++)
      nodes[n][d] += share * move[d];
  }
  return KERF_OK;
}

static kerf_status seal_dimension(sealing *seal, kerf_pool *scratch, kerf_error *error) {
  const kerf_mesh *mesh = seal->mesh;
  seal->listed_count = 0;
  for (int n = 0; n < seal->size; n++)
    if (seal->lattice[n].dimension == seal->dimension)
      seal->listed[seal->listed_count++] = n;
  if (seal->listed_count == 0)
    return KERF_OK;
  KERF_TRY(number_shared(seal, scratch, error));
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    for (int i = 0; i < seal->listed_count; i++) {
      shared_node *shared = shared_of(seal, c, seal->listed[i]);
      const double *at = kerf_mesh_nodes(mesh, c)[seal->listed[i]];
      if (seal->node_counts[c] > shared->node_count)
        *shared = (shared_node){{at[0], at[1], at[2]}, c, seal->node_counts[c]};
    }
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    for (int i = 0; i < seal->listed_count; i++)
      KERF_TRY(move_node(seal, c, seal->listed[i], error));
  return KERF_OK;
}

kerf_status seal_cells(kerf_mesh *mesh, const uint8_t *node_counts, kerf_error *error) {
  sealing seal = {.mesh = mesh,
                  .node_counts = node_counts,
                  .size = kerf_lattice_size(mesh->shape, mesh->degree)};
  for (int n = 0; n < seal.size; n++)
    seal.lattice[n] = describe_node(mesh, n);
  for (seal.dimension = 1; seal.dimension < kerf_mesh_dimension(mesh); seal.dimension++) {
    kerf_pool scratch = {0};
    const kerf_status status = seal_dimension(&seal, &scratch, error);
    kerf_pool_release(&scratch);
    KERF_TRY(status);
  }
  return KERF_OK;
}
