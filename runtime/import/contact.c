/* Finds cells that touch or overlap without sharing a face. Beyond a true outer face there is no
 * cell, so each one is moved slightly outward and intersected with the cells near it. That catches
 * doubled nodes, surfaces meshed twice, hanging nodes, and one volume inside another.
 *
 * Where all faces are flat, the intersection is exact. Otherwise points of the face stand for it.
 */
#include "runtime/import/check.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <float.h>
#include <string.h>

/* A face is moved by GAP of its least altitude, and shrunk by MARGIN to keep it out of the cells
 * around a re-entrant edge. */
static const double GAP = 1e-6, MARGIN = 0.05;

enum { LEAF_CELLS = 8, NO_CELL = -1, MOST_CORNERS = 25, PROBE_ORDER = 4 };

typedef struct {
  double low[3], high[3];
} bounds;

/* A binary tree over runs of cells, which their order along the curve makes compact. The children
 * of node n are 2 n and 2 n + 1, and the leaves start at leaf_count. */
typedef struct {
  const kerf_mesh *mesh;
  size_t leaf_count;
  bounds *nodes;
  bounds *cells; /* only of curved ones, whose bounds take long to find */
} cell_tree;

/* The corners of a convex polygon or a segment; or points of a face that may not be flat. */
typedef struct {
  int count;
  double corners[MOST_CORNERS][3];
} polygon;

static const bounds NOWHERE = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static bool has_flat_faces(const kerf_mesh *mesh) {
  return mesh->degree == 1 && (mesh->shape == KERF_TET || kerf_mesh_dimension(mesh) == 2);
}

static bounds cell_bounds(const kerf_mesh *mesh, kerf_index cell) {
  bounds box = NOWHERE;
  kerf_mesh_enclose(mesh, cell, box.low, box.high);
  return box;
}

static void enclose_bounds(const bounds *inner, bounds *outer) {
  if (inner->low[0] <= inner->high[0]) {
    vector_enclose(inner->low, outer->low, outer->high);
    vector_enclose(inner->high, outer->low, outer->high);
  }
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
  if (tree->mesh->nodes)
    KERF_TAKE(pool, tree->cells, cell_count, error);
  for (size_t c = 0; c < cell_count; c++) {
    const bounds box = cell_bounds(tree->mesh, (kerf_index)c);
    enclose_bounds(&box, &tree->nodes[tree->leaf_count + c / LEAF_CELLS]);
    if (tree->cells)
      tree->cells[c] = box;
  }
  for (size_t n = 2 * tree->leaf_count - 1; n > 1; n--)
    enclose_bounds(&tree->nodes[n], &tree->nodes[n / 2]);
  return KERF_OK;
}

static polygon side_polygon(const kerf_mesh *mesh, kerf_index side) {
  polygon face;
  kerf_index corners[4];
  face.count = kerf_mesh_side_corners(mesh, side, corners);
  for (int i = 0; i < face.count; i++)
    memcpy(face.corners[i], mesh->vertices[corners[i]], sizeof face.corners[i]);
  return face;
}

/* As long as a segment, or as the parallelogram on the first three corners is large. */
static void outward_normal(const kerf_mesh *mesh, const polygon *face, kerf_index side,
                           double normal[3]) {
  const bool outward = kerf_face_turns_outward(
      kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, side)), kerf_mesh_side_face(mesh, side));
  double edges[2][3] = {{0}, {0, 0, 1}};
  for (int i = 1; i < kerf_mesh_dimension(mesh); i++)
    vector_subtract(face->corners[i], face->corners[0], edges[i - 1]);
  vector_cross(edges[!outward], edges[outward], normal);
}

static double diameter(const polygon *face) {
  double longest = 0;
  for (int i = 0; i < face->count; i++)
    for (int j = 0; j < i; j++)
      longest = fmax(longest, vector_distance_squared(face->corners[i], face->corners[j]));
  return sqrt(longest);
}

/* A node of the face's lattice, drawn towards its centre, and the outward unit normal there. */
static void probe_point(const kerf_mesh *mesh, kerf_index side, int order, int node,
                        double point[3], double normal[3]) {
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  const int face = kerf_mesh_side_face(mesh, side);
  double reference[3], columns[3][3], gradient[3];
  int at[3];
  kerf_lattice_point(shape, order, kerf_lattice_face_node(shape, order, face, node), at);
  kerf_shape_centre(shape, face, reference);
  for (int d = 0; d < 3; d++)
    reference[d] = MARGIN * reference[d] + (1 - MARGIN) * at[d] / order;
  kerf_mesh_position(mesh, cell, reference, point);
  kerf_mesh_jacobian(mesh, cell, reference, columns);
  normal[0] = normal[1] = normal[2] = 0;
  for (int i = 0; i < kerf_mesh_dimension(mesh); i++) {
    const double sign = kerf_face_depth(shape, face, (double[3]){0}) -
                        kerf_face_depth(shape, face, (double[]){i == 0, i == 1, i == 2});
    vector_cross(columns[(i + 1) % 3], columns[(i + 2) % 3], gradient);
    for (int d = 0; d < 3; d++)
      normal[d] += sign * gradient[d];
  }
  const double length = vector_length(normal);
  for (int d = 0; d < 3; d++)
    normal[d] /= length;
}

/* direction is 1 to move the face outward, and negative to move it into its cell. */
static polygon make_probe(const kerf_mesh *mesh, kerf_index side, double direction) {
  const int order = has_flat_faces(mesh) ? 1 : PROBE_ORDER;
  polygon probe = side_polygon(mesh, side);
  double normal[3];
  outward_normal(mesh, &probe, side, normal);
  const double altitude = vector_length(normal) / (probe.count > 2 ? diameter(&probe) : 1);
  probe.count = kerf_lattice_size(kerf_mesh_side_shape(mesh, side), order);
  for (int i = 0; i < probe.count; i++) {
    probe_point(mesh, side, order, i, probe.corners[i], normal);
    const double gap = GAP * altitude + 16 * DBL_EPSILON * vector_length(probe.corners[i]);
    for (int d = 0; d < 3; d++)
      probe.corners[i][d] += direction * gap * normal[d];
  }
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

static bool holds_a_point(const kerf_mesh *mesh, const polygon *probe, kerf_index cell,
                          const bounds *box) {
  for (int i = 0; i < probe->count; i++) {
    const double *x = probe->corners[i];
    if (meet(box, &(bounds){{x[0], x[1], x[2]}, {x[0], x[1], x[2]}}) &&
        kerf_mesh_invert(mesh, x, &(kerf_location){.cell = cell}) == 0)
      return true;
  }
  return false;
}

static bool enters_cell(const kerf_mesh *mesh, const polygon *probe, kerf_index cell,
                        const bounds *box) {
  if (!has_flat_faces(mesh))
    return holds_a_point(mesh, probe, cell, box);
  const kerf_index first = kerf_mesh_face_stride(mesh) * cell;
  polygon parts[2] = {0};
  for (int f = 0; f < kerf_mesh_facts(mesh, cell)->face_count && probe->count > 0; f++) {
    const polygon face = side_polygon(mesh, first + f);
    double normal[3];
    outward_normal(mesh, &face, first + f, normal);
    clip(probe, face.corners[0], normal, &parts[f % 2]);
    probe = &parts[f % 2];
  }
  return probe->count > 0;
}

/* A cell below node, other than `own`, that the probe enters; or NO_CELL. */
static kerf_index search(const cell_tree *tree, size_t node, kerf_index own, const polygon *probe,
                         const bounds *reach) {
  if (!meet(&tree->nodes[node], reach))
    return NO_CELL;
  if (node < tree->leaf_count) {
    const kerf_index found = search(tree, 2 * node, own, probe, reach);
    return found != NO_CELL ? found : search(tree, 2 * node + 1, own, probe, reach);
  }
  const kerf_index first = (kerf_index)(node - tree->leaf_count) * LEAF_CELLS;
  for (kerf_index c = first; c < first + LEAF_CELLS && c < tree->mesh->cell_count; c++) {
    const bounds box = tree->cells ? tree->cells[c] : cell_bounds(tree->mesh, c);
    if (c != own && meet(&box, reach) && enters_cell(tree->mesh, probe, c, &box))
      return c;
  }
  return NO_CELL;
}

/* Whether the cell has a vertex at each corner of the side. */
static bool has_same_face(const kerf_mesh *mesh, kerf_index side, kerf_index cell) {
  const polygon face = side_polygon(mesh, side);
  const double near = 1e-4 * diameter(&face);
  int matches = 0;
  for (int i = 0; i < face.count; i++)
    for (int j = 0; j < kerf_mesh_facts(mesh, cell)->corner_count; j++)
      matches +=
          vector_distance_squared(face.corners[i],
                                  mesh->vertices[kerf_mesh_corners(mesh, cell)[j]]) < near * near;
  return matches >= face.count;
}

static kerf_status refuse_contact(const kerf_mesh *mesh, kerf_index side, kerf_index other,
                                  kerf_error *error) {
  const polygon inside = make_probe(mesh, side, -100);
  const bounds box = cell_bounds(mesh, other);
  const bool doubled = has_same_face(mesh, side, other);
  const kerf_id tag = mesh->cell_tags[kerf_mesh_side_cell(mesh, side)];
  double at[3];
  kerf_mesh_side_centre(mesh, side, at);
  if (doubled)
    kerf_error_set(error,
                   ": their %ss coincide, but have separate nodes; merge the nodes (Coherence Mesh "
                   "in Gmsh), or ",
                   side_noun(mesh));
  else if (enters_cell(mesh, &inside, other, &box))
    kerf_error_set(error, ", and overlap; ");
  else
    kerf_error_set(error, ": they touch, but their %ss do not conform; ", side_noun(mesh));
  return KERF_REFUSE(error,
                     "cells %" PRId64 " and %" PRId64 " near (%g, %g, %g) are not glued%s" FRAGMENT,
                     tag, mesh->cell_tags[other], at[0], at[1], at[2], error->message);
}

kerf_status check_contact(const kerf_mesh *mesh, kerf_pool *pool, kerf_error *error) {
  cell_tree tree = {.mesh = mesh};
  KERF_TRY(build_tree(&tree, pool, error));
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    if (mesh->side_across[side] != KERF_NO_SIDE)
      continue;
    const polygon probe = make_probe(mesh, side, 1);
    bounds reach = NOWHERE;
    for (int i = 0; i < probe.count; i++)
      vector_enclose(probe.corners[i], reach.low, reach.high);
    const kerf_index other = search(&tree, 1, kerf_mesh_side_cell(mesh, side), &probe, &reach);
    if (other != NO_CELL)
      return refuse_contact(mesh, side, other, error);
  }
  return KERF_OK;
}
