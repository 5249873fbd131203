/* Closes the gaps between cells: those of rounding, and those between orders. Edges are settled
 * first and then faces, and a node that moves takes the nodes inside the cell along. Up to degree
 * 3, a node is known by the edge or face that it lies within and its nearest corner. */
#include "runtime/import/check.h"
#include "runtime/import/degree.h"
#include "runtime/import/lattice.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* In lengths of an edge: how far apart two elements of one order may put a node on it. */
static const double SAME_NODE = 1e-4;

typedef struct {
  double at[3];
  kerf_index cell; /* that put it there */
  bool placed;
} shared_node;

typedef struct {
  int count, numbers[KERF_MAP_NODE_LIMIT];
} node_list;

/* One round, for the nodes within edges, within triangles or within quadrilaterals. */
typedef struct {
  kerf_mesh *mesh;
  const cell_source *sources;
  int corner_count, each;             /* of such an edge or face, and its nodes */
  node_list listed[KERF_SHAPE_COUNT]; /* those of a cell */
  kerf_lookup firsts;                 /* from an edge or face to its shared nodes */
  kerf_index count;                   /* of the edges or faces */
  shared_node *shared;
  kerf_error *error;
} sealing;

/* One cell's view of a shared node. */
typedef struct {
  kerf_index cell, key[3];
  const lattice_node *node;
  int number, place; /* in the cell's lattice, and among the nodes of its edge or face */
} node_use;

typedef kerf_status node_step(sealing *seal, const node_use *use);

static kerf_status visit_nodes(sealing *seal, node_step *step) {
  const kerf_mesh *mesh = seal->mesh;
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const kerf_shape shape = kerf_mesh_shape(mesh, c);
    const lattice_node *lattice = lattice_of(shape, mesh->degree);
    for (int i = 0; i < seal->listed[shape].count; i++) {
      const int number = seal->listed[shape].numbers[i];
      node_use use = {.cell = c, .node = &lattice[number], .number = number};
      kerf_index vertices[4] = {0};
      for (int k = 0; k < seal->corner_count; k++)
        vertices[k] = kerf_mesh_corners(mesh, c)[use.node->corners[k]];
      for (int k = 0; k < seal->corner_count && use.node->nearest >= 0; k++)
        use.place += vertices[k] < vertices[use.node->nearest];
      kerf_face_key(vertices, seal->corner_count, use.key);
      KERF_TRY(step(seal, &use));
    }
  }
  return KERF_OK;
}

static kerf_status announce(sealing *seal, const node_use *use) {
  if (use->place == 0)
    kerf_lookup_announce(&seal->firsts, use->key);
  return KERF_OK;
}

static kerf_status enrol(sealing *seal, const node_use *use) {
  if (use->place == 0)
    seal->count += kerf_lookup_insert(&seal->firsts, use->key, seal->count) == seal->count;
  return KERF_OK;
}

static shared_node *shared_of(const sealing *seal, const node_use *use) {
  return &seal->shared[(size_t)seal->each * kerf_lookup_find(&seal->firsts, use->key) + use->place];
}

static double *own_node(const sealing *seal, const node_use *use) {
  return kerf_mesh_nodes(seal->mesh, use->cell)[use->number];
}

/* The first edge of what the node lies within. */
static void first_edge(const sealing *seal, const node_use *use, double edge[3]) {
  const kerf_index *corners = kerf_mesh_corners(seal->mesh, use->cell);
  vector_subtract(seal->mesh->vertices[corners[use->node->corners[1]]],
                  seal->mesh->vertices[corners[use->node->corners[0]]], edge);
}

static int precedence(cell_source source) {
  return 4 * source.order + 2 * !source.straight + source.complete;
}

static void place(const sealing *seal, const node_use *use, shared_node *shared) {
  const double *at = own_node(seal, use);
  *shared = (shared_node){{at[0], at[1], at[2]}, use->cell, true};
}

static kerf_status claim(sealing *seal, const node_use *use) {
  shared_node *shared = shared_of(seal, use);
  if (!shared->placed ||
      precedence(seal->sources[use->cell]) > precedence(seal->sources[shared->cell]))
    place(seal, use, shared);
  return KERF_OK;
}

/* A straight cell is not bent by the rounding in a curved neighbour. */
static kerf_status keep_straight(sealing *seal, const node_use *use) {
  if (!seal->sources[use->cell].straight)
    return KERF_OK;
  shared_node *shared = shared_of(seal, use);
  double edge[3];
  first_edge(seal, use, edge);
  if (!seal->sources[shared->cell].straight &&
      vector_distance_squared(shared->at, own_node(seal, use)) <=
          STRAIGHT * STRAIGHT * vector_dot(edge, edge))
    place(seal, use, shared);
  return KERF_OK;
}

/* In a straight cell the file's node may have slid along the edge, which makes no other shape. */
static kerf_status check_move(const sealing *seal, const node_use *use, const shared_node *target,
                              const double move[3]) {
  const cell_source own = seal->sources[use->cell];
  double edge[3], across[3];
  if (use->node->dimension > 1 || own.order != seal->sources[target->cell].order)
    return KERF_OK;
  first_edge(seal, use, edge);
  vector_cross(move, edge, across);
  const double length = vector_length(edge);
  const double distance = own.straight ? vector_length(across) / length : vector_length(move);
  if (distance <= SAME_NODE * length)
    return KERF_OK;
  return KERF_REFUSE(seal->error,
                     "cells %" PRId64 " and %" PRId64 " share the ends of the edge at "
                     "(%g, %g, %g), but their nodes on it are %.3g apart; mesh it more finely "
                     "there, or " FRAGMENT,
                     seal->mesh->cell_tags[target->cell], seal->mesh->cell_tags[use->cell],
                     target->at[0], target->at[1], target->at[2], distance);
}

static kerf_status move_node(sealing *seal, const node_use *use) {
  const kerf_mesh *mesh = seal->mesh;
  const kerf_shape shape = kerf_mesh_shape(mesh, use->cell);
  const shared_node *target = shared_of(seal, use);
  double(*nodes)[3] = kerf_mesh_nodes(mesh, use->cell), move[3];
  vector_subtract(target->at, nodes[use->number], move);
  memcpy(nodes[use->number], target->at, sizeof target->at);
  if (vector_dot(move, move) == 0)
    return KERF_OK;
  KERF_TRY(check_move(seal, use, target, move));
  const lattice_node *lattice = lattice_of(shape, mesh->degree);
  for (int n = 0, size = kerf_lattice_size(shape, mesh->degree); n < size; n++) {
    const double share = lattice_share(shape, mesh->degree, use->node, &lattice[n]);
    for (int d = 0; d < 3; d++)
      nodes[n][d] += share * move[d];
  }
  return KERF_OK;
}

static void list_nodes(sealing *seal) {
  const int degree = seal->mesh->degree;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++) {
    const lattice_node *lattice = lattice_of(shape, degree);
    node_list *list = &seal->listed[shape];
    for (int n = 0; n < kerf_lattice_size(shape, degree); n++)
      if (lattice[n].corner_count == seal->corner_count &&
          lattice[n].dimension < kerf_shapes[shape].dimension) {
        list->numbers[list->count++] = n;
        seal->each = lattice[n].nearest < 0 ? 1 : seal->corner_count;
      }
  }
}

static kerf_status seal_round(sealing *seal, kerf_pool *scratch) {
  list_nodes(seal);
  KERF_TRY(kerf_lookup_begin(&seal->firsts, seal->mesh->vertex_count, scratch, seal->error));
  KERF_TRY(visit_nodes(seal, announce));
  KERF_TRY(kerf_lookup_allocate(&seal->firsts, scratch, seal->error));
  KERF_TRY(visit_nodes(seal, enrol));
  KERF_TAKE(scratch, seal->shared, (size_t)seal->count * seal->each, seal->error);
  KERF_TRY(visit_nodes(seal, claim));
  KERF_TRY(visit_nodes(seal, keep_straight));
  return visit_nodes(seal, move_node);
}

kerf_status seal_cells(kerf_mesh *mesh, const cell_source *sources, kerf_error *error) {
  for (int corner_count = 2; corner_count <= 4; corner_count++) {
    sealing seal = {.mesh = mesh, .sources = sources, .corner_count = corner_count, .error = error};
    kerf_pool scratch = {0};
    const kerf_status status = seal_round(&seal, &scratch);
    kerf_pool_release(&scratch);
    KERF_TRY(status);
  }
  return KERF_OK;
}
