/* Finds cells that touch or overlap without sharing a face. Beyond a true outer face there is no
 * cell, so each one is moved slightly outward and intersected with the cells near it. That catches
 * doubled nodes, surfaces meshed twice, hanging nodes, and one volume inside another. */
#include "runtime/import/check.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <float.h>
#include <string.h>

/* A face is moved by GAP of its least altitude, and shrunk by MARGIN to keep it out of the cells
 * around a re-entrant edge. */
static const double GAP = 1e-6, MARGIN = 0.05;

enum { LEAF_CELLS = 8, NO_CELL = -1, MOST_CORNERS = 16 };

typedef struct {
  double low[3], high[3];
} bounds;

/* A binary tree over runs of cells, which their order along the curve makes compact. The children
 * of node n are 2 n and 2 n + 1, and the leaves start at leaf_count. */
typedef struct {
  const kerf_mesh *mesh;
  size_t leaf_count;
  bounds *nodes;
} cell_tree;

typedef struct {
  int count;
  double corners[MOST_CORNERS][3];
} polygon;

static const bounds NOWHERE = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void enclose_cell(const kerf_mesh *mesh, size_t cell, bounds *box) {
  for (int i = 0; i < 4; i++)
    vector_enclose(mesh->vertices[mesh->cells[cell][i]], box->low, box->high);
}

static bool meet(const bounds *a, const bounds *b) {
  for (int d = 0; d < 3; d++)
    if (a->low[d] > b->high[d] || b->low[d] > a->high[d])
      return false;
  return true;
}

static kerf_status build_tree(cell_tree *tree, kerf_pool *pool, kerf_error *error) {
  const size_t cell_count = tree->mesh->cell_count;
  for (tree->leaf_count = 1; tree->leaf_count * LEAF_CELLS < cell_count;)
    tree->leaf_count *= 2;
  KERF_TAKE(pool, tree->nodes, 2 * tree->leaf_count, error);
  for (size_t n = 1; n < 2 * tree->leaf_count; n++)
    tree->nodes[n] = NOWHERE;
  for (size_t c = 0; c < cell_count; c++)
    enclose_cell(tree->mesh, c, &tree->nodes[tree->leaf_count + c / LEAF_CELLS]);
  for (size_t n = 2 * tree->leaf_count - 1; n > 1; n--) {
    const bounds *child = &tree->nodes[n];
    bounds *parent = &tree->nodes[n / 2];
    if (child->low[0] <= child->high[0]) {
      vector_enclose(child->low, parent->low, parent->high);
      vector_enclose(child->high, parent->low, parent->high);
    }
  }
  return KERF_OK;
}

static polygon side_triangle(const kerf_mesh *mesh, kerf_index side) {
  polygon triangle;
  kerf_index corners[3];
  kerf_mesh_side_corners(mesh, side, corners);
  triangle.count = 3;
  for (int i = 0; i < 3; i++)
    memcpy(triangle.corners[i], mesh->vertices[corners[i]], sizeof triangle.corners[i]);
  return triangle;
}

/* Twice as long as the area. */
static void outward_normal(const polygon *triangle, kerf_index side, double normal[3]) {
  double edges[2][3];
  vector_subtract(triangle->corners[1], triangle->corners[0], edges[side % 2]);
  vector_subtract(triangle->corners[2], triangle->corners[0], edges[1 - side % 2]);
  vector_cross(edges[0], edges[1], normal);
}

static double longest_edge(const polygon *triangle) {
  double longest = 0;
  for (int i = 0; i < 3; i++)
    longest = fmax(longest,
                   vector_distance_squared(triangle->corners[i], triangle->corners[(i + 1) % 3]));
  return sqrt(longest);
}

/* direction is 1 to move the face outward, and negative to move it into its cell. */
static polygon make_probe(const kerf_mesh *mesh, kerf_index side, double direction) {
  polygon probe = side_triangle(mesh, side);
  double normal[3], centre[3];
  outward_normal(&probe, side, normal);
  kerf_mesh_side_centre(mesh, side, centre);
  const double length = vector_length(normal);
  const double gap = GAP * length / longest_edge(&probe) + 16 * DBL_EPSILON * vector_length(centre);
  for (int i = 0; i < 3; i++)
    for (int d = 0; d < 3; d++)
      probe.corners[i][d] +=
          MARGIN * (centre[d] - probe.corners[i][d]) + direction * gap * normal[d] / length;
  return probe;
}

/* Keeps the part of a convex polygon that is behind a plane. */
static void clip(const polygon *whole, const double origin[3], const double normal[3],
                 polygon *part) {
  double heights[MOST_CORNERS] = {0}, offset[3];
  for (int i = 0; i < whole->count; i++) {
    vector_subtract(whole->corners[i], origin, offset);
    heights[i] = vector_dot(offset, normal);
  }
  part->count = 0;
  for (int i = 0; i < whole->count && part->count + 2 <= MOST_CORNERS; i++) {
    const int j = (i + 1) % whole->count;
    const double *from = whole->corners[i], *to = whole->corners[j];
    if (heights[i] < 0)
      memcpy(part->corners[part->count++], from, sizeof *part->corners);
    if ((heights[i] < 0) == (heights[j] < 0))
      continue;
    double *crossing = part->corners[part->count++];
    for (int d = 0; d < 3; d++)
      crossing[d] = from[d] + heights[i] / (heights[i] - heights[j]) * (to[d] - from[d]);
  }
}

static bool enters_cell(const kerf_mesh *mesh, const polygon *probe, kerf_index cell) {
  polygon parts[2] = {0};
  for (int f = 0; f < 4 && probe->count > 0; f++) {
    const polygon face = side_triangle(mesh, 4 * cell + f);
    double normal[3];
    outward_normal(&face, f, normal);
    clip(probe, face.corners[0], normal, &parts[f % 2]);
    probe = &parts[f % 2];
  }
  return probe->count > 0;
}

/* A cell below node that the probe enters, or NO_CELL. */
static kerf_index search(const cell_tree *tree, size_t node, const polygon *probe,
                         const bounds *reach) {
  if (!meet(&tree->nodes[node], reach))
    return NO_CELL;
  if (node < tree->leaf_count) {
    const kerf_index found = search(tree, 2 * node, probe, reach);
    return found != NO_CELL ? found : search(tree, 2 * node + 1, probe, reach);
  }
  const kerf_index first = (kerf_index)(node - tree->leaf_count) * LEAF_CELLS;
  for (kerf_index c = first; c < first + LEAF_CELLS && c < tree->mesh->cell_count; c++) {
    bounds box = NOWHERE;
    enclose_cell(tree->mesh, c, &box);
    if (meet(&box, reach) && enters_cell(tree->mesh, probe, c))
      return c;
  }
  return NO_CELL;
}

/* Whether the cell has a vertex at each corner of the side. */
static bool has_same_face(const kerf_mesh *mesh, kerf_index side, kerf_index cell) {
  const polygon face = side_triangle(mesh, side);
  const double near = 1e-4 * longest_edge(&face);
  int matches = 0;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++)
      matches += vector_distance_squared(face.corners[i], mesh->vertices[mesh->cells[cell][j]]) <
                 near * near;
  return matches >= 3;
}

static kerf_status refuse_contact(const kerf_mesh *mesh, kerf_index side, kerf_index other,
                                  kerf_error *error) {
  const polygon inside = make_probe(mesh, side, -100);
  const char *fault = "are not glued: they touch, but their faces do not conform";
  const char *remedy = FRAGMENT;
  double at[3];
  if (has_same_face(mesh, side, other)) {
    fault = "are not glued: their faces coincide, but have separate nodes";
    remedy = "merge the nodes (Coherence Mesh in Gmsh), or " FRAGMENT;
  } else if (enters_cell(mesh, &inside, other)) {
    fault = "are not glued, and overlap";
  }
  kerf_mesh_side_centre(mesh, side, at);
  return KERF_REFUSE(error, "cells %" PRId64 " and %" PRId64 " near (%g, %g, %g) %s; %s",
                     mesh->cell_tags[side / 4], mesh->cell_tags[other], at[0], at[1], at[2], fault,
                     remedy);
}

kerf_status check_contact(const kerf_mesh *mesh, kerf_pool *pool, kerf_error *error) {
  cell_tree tree = {.mesh = mesh};
  KERF_TRY(build_tree(&tree, pool, error));
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    if (mesh->across[side / 4][side % 4] != KERF_NO_SIDE)
      continue;
    const polygon probe = make_probe(mesh, side, 1);
    bounds reach = NOWHERE;
    for (int i = 0; i < 3; i++)
      vector_enclose(probe.corners[i], reach.low, reach.high);
    const kerf_index other = search(&tree, 1, &probe, &reach);
    if (other != NO_CELL)
      return refuse_contact(mesh, side, other, error);
  }
  return KERF_OK;
}
