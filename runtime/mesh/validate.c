/* The invariants of a mesh. Each step relies only on those before it. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/vector.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_listed_well(const kerf_shape_facts *facts, const kerf_index *corners) {
  for (int i = 1; i < facts->corner_count; i++)
    for (int j = 0; j < i; j++)
      if (corners[j] == corners[i] ||
          (facts->simplex && j < facts->corner_count - 2 && corners[j] > corners[i]))
        return false;
  return true;
}

static bool same_point(const double a[3], const double b[3]) {
  return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static kerf_status check_nodes(const kerf_mesh *mesh, kerf_index cell, kerf_error *error) {
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  double nodes[KERF_MAP_NODE_LIMIT][3];
  const int count = kerf_mesh_map_nodes(mesh, cell, nodes);
  for (int i = 0; mesh->nodes && i < kerf_shapes[shape].corner_count; i++)
    if (!same_point(nodes[kerf_lattice_corner(shape, mesh->degree, i)],
                    mesh->vertices[kerf_mesh_corners(mesh, cell)[i]]))
      return KERF_REFUSE(error, "the nodes of cell %d miss its corner %d", cell, i);
  for (int n = 0; kerf_mesh_dimension(mesh) == 2 && n < count; n++)
    if (nodes[n][2] != mesh->vertices[0][2])
      return KERF_REFUSE(error, "cell %d is not in the plane z = %g", cell, mesh->vertices[0][2]);
  return KERF_OK;
}

/* The importer has tested the Jacobian all over the cell. Any node that is not finite spoils it. */
static kerf_status check_cell(const kerf_mesh *mesh, kerf_index cell, kerf_error *error) {
  const kerf_shape_facts *facts = kerf_mesh_facts(mesh, cell);
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double columns[3][3];
  for (int i = 0; i < facts->corner_count; i++)
    if (corners[i] < 0 || corners[i] >= mesh->vertex_count)
      return KERF_REFUSE(error, "cell %d has vertex %d of %d", cell, corners[i],
                         mesh->vertex_count);
  if (!is_listed_well(facts, corners))
    return KERF_REFUSE(error, "the vertices of cell %d are out of order", cell);
  const double determinant = kerf_mesh_jacobian(mesh, cell, facts->centre, columns);
  if (!(determinant > 0) || !isfinite(determinant))
    return KERF_REFUSE(error, "cell %d has %s %g", cell, facts->dimension == 3 ? "volume" : "area",
                       determinant / (facts == &kerf_shapes[KERF_PYRAMID]
                                          ? 3
                                          : kerf_cells_in_brick(kerf_mesh_shape(mesh, cell))));
  return mesh->nodes || facts->dimension == 2 ? check_nodes(mesh, cell, error) : KERF_OK;
}

static kerf_status mark_used_vertices(const kerf_mesh *mesh, bool *used, kerf_error *error) {
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    KERF_TRY(check_cell(mesh, c, error));
    for (int i = 0; i < kerf_mesh_facts(mesh, c)->corner_count; i++)
      used[kerf_mesh_corners(mesh, c)[i]] = true;
  }
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    if (!used[v])
      return KERF_REFUSE(error, "vertex %d belongs to no cell", v);
  return KERF_OK;
}

static bool side_is_sound(const kerf_mesh *mesh, kerf_index side) {
  const kerf_index other = mesh->side_across[side];
  const int twist = mesh->side_twists[side];
  if (mesh->shapes && kerf_mesh_side_face(mesh, side) >=
                          kerf_mesh_facts(mesh, kerf_mesh_side_cell(mesh, side))->face_count)
    return other == KERF_NO_FACE && twist == 0;
  if (other == KERF_NO_SIDE)
    return twist == 0;
  if (other == KERF_SEAM)
    return twist < kerf_twist_count(kerf_mesh_side_shape(mesh, side));
  return other >= 0 && other < kerf_mesh_side_count(mesh) && mesh->side_across[other] == side &&
         twist == kerf_mesh_twist(mesh, side, other) && !kerf_mesh_is_folded(mesh, side);
}

/* Which of its cell's nodes those of a face are: [face][twist][node of the side across it]. */
typedef uint8_t face_nodes[KERF_FACE_LIMIT][8][(KERF_DEGREE_LIMIT + 1) * (KERF_DEGREE_LIMIT + 1)];

static void list_face_nodes(kerf_shape shape, int degree, face_nodes table) {
  for (int f = 0; f < kerf_shapes[shape].face_count; f++) {
    const kerf_shape face = kerf_face_shape(shape, f);
    for (int t = 0; t < kerf_twist_count(face); t++) {
      int corners[4][3], point[3];
      for (int i = 0; i < kerf_shapes[face].corner_count; i++)
        kerf_lattice_point(face, 1, kerf_twist_corner(face, t, i), corners[i]);
      for (int n = 0; n < kerf_lattice_size(face, degree); n++) {
        kerf_lattice_embed(face, degree, n, corners, point);
        table[f][t][n] =
            kerf_lattice_face_node(shape, degree, f, kerf_lattice_node(face, degree, point));
      }
    }
  }
}

static kerf_status check_watertight(const kerf_mesh *mesh, kerf_error *error) {
  const int faces = kerf_mesh_face_stride(mesh);
  face_nodes tables[KERF_SHAPE_COUNT] = {0};
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    if (kerf_mesh_shape_set(mesh) >> shape & 1)
      list_face_nodes(shape, mesh->degree, tables[shape]);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    const kerf_index other = mesh->side_across[side], a = side / faces, b = other / faces;
    if (other < side)
      continue;
    const uint8_t *in_a = tables[kerf_mesh_shape(mesh, a)][side % faces][0];
    const uint8_t *in_b = tables[kerf_mesh_shape(mesh, b)][other % faces][mesh->side_twists[side]];
    double(*mine)[3] = kerf_mesh_nodes(mesh, a), (*theirs)[3] = kerf_mesh_nodes(mesh, b);
    for (int n = kerf_lattice_size(kerf_mesh_side_shape(mesh, side), mesh->degree); n-- > 0;)
      if (!same_point(mine[in_a[n]], theirs[in_b[n]]))
        return KERF_REFUSE(error, "cells %d and %d have different nodes on their face", a, b);
  }
  return KERF_OK;
}

static bool holds(const kerf_group *group, kerf_index member) {
  kerf_index low = 0, high = group->count;
  while (low < high) {
    const kerf_index middle = low + (high - low) / 2;
    if (group->members[middle] < member)
      low = middle + 1;
    else
      high = middle;
  }
  return low < group->count && group->members[low] == member;
}

static bool group_is_sound(const kerf_mesh *mesh, const kerf_group *group) {
  const bool of_cells = group->dimension == kerf_mesh_dimension(mesh);
  if (!of_cells && group->dimension != kerf_mesh_dimension(mesh) - 1)
    return false;
  const kerf_index end = of_cells ? mesh->cell_count : kerf_mesh_side_count(mesh);
  for (kerf_index m = 0; m < group->count; m++) {
    const kerf_index member = group->members[m];
    if (member <= (m > 0 ? group->members[m - 1] : -1) || member >= end)
      return false;
    if (of_cells)
      continue;
    const kerf_index other = mesh->side_across[member];
    if (other == KERF_NO_FACE || (other >= 0 && !holds(group, other)))
      return false;
  }
  return true;
}

static bool precedes(const kerf_group *a, const kerf_group *b) {
  return a->dimension != b->dimension ? a->dimension > b->dimension : a->tag < b->tag;
}

static int compare_ids(const void *left, const void *right) {
  const kerf_id a = *(const kerf_id *)left, b = *(const kerf_id *)right;
  return (a > b) - (a < b);
}

/* The first id that is negative or no greater than the one before it, or NULL. */
static const kerf_id *first_unsorted(const kerf_id *ids, kerf_index count) {
  for (kerf_index c = 0; c < count; c++)
    if (ids[c] <= (c > 0 ? ids[c - 1] : -1))
      return &ids[c];
  return NULL;
}

static kerf_status check_ids(const kerf_mesh *mesh, kerf_pool *scratch, kerf_error *error) {
  kerf_id *ids = NULL;
  if (!first_unsorted(mesh->cell_ids, mesh->cell_count))
    return KERF_OK;
  KERF_TAKE(scratch, ids, mesh->cell_count, error);
  memcpy(ids, mesh->cell_ids, mesh->cell_count * sizeof *ids);
  qsort(ids, mesh->cell_count, sizeof *ids, compare_ids);
  const kerf_id *fault = first_unsorted(ids, mesh->cell_count);
  return fault ? KERF_REFUSE(error, "the id %" PRId64 " is negative or repeated", *fault) : KERF_OK;
}

bool kerf_mesh_is_rigid(const double map[3][4]) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      if (!(fabs(vector_dot(map[i], map[j]) - (i == j)) < 1e-5) || !isfinite(map[i][3]))
        return false;
  return vector_triple(map[0], map[1], map[2]) > 0;
}

kerf_status kerf_mesh_check_starts(const kerf_index *starts, int part_count, kerf_index cell_count,
                                   kerf_error *error) {
  for (int p = 0; p < part_count; p++)
    if (starts[p] > starts[p + 1] || starts[0] != 0 || starts[part_count] != cell_count)
      return KERF_REFUSE(error, "its parts do not cover its cells in order");
  return KERF_OK;
}

kerf_status kerf_mesh_check_shapes(const uint8_t *shapes, kerf_index count, unsigned shape_set,
                                   kerf_error *error) {
  for (kerf_index c = 0; shapes && c < count; c++)
    if (shapes[c] >= KERF_SHAPE_COUNT || !(shape_set >> shapes[c] & 1))
      return KERF_REFUSE(error, "cell %d has shape %d, which is not among the mesh's", c,
                         shapes[c]);
  return KERF_OK;
}

kerf_status kerf_mesh_validate(const kerf_mesh *mesh, kerf_error *error) {
  if (!(mesh->unit > 0) || !isfinite(mesh->unit))
    return KERF_REFUSE(error, "its unit is %g m", mesh->unit);
  KERF_TRY(
      kerf_mesh_check_shapes(mesh->shapes, mesh->cell_count, kerf_mesh_shape_set(mesh), error));
  kerf_pool scratch = {0};
  bool *used = NULL;
  KERF_TAKE(&scratch, used, mesh->vertex_count, error);
  kerf_status status = mark_used_vertices(mesh, used, error);
  if (status == KERF_OK)
    status = check_ids(mesh, &scratch, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (!side_is_sound(mesh, side))
      return KERF_REFUSE(error, "face %d of cell %d does not match its neighbour",
                         kerf_mesh_side_face(mesh, side), kerf_mesh_side_cell(mesh, side));
  if (mesh->nodes)
    KERF_TRY(check_watertight(mesh, error));
  for (int g = 0; g < mesh->group_count; g++) {
    const kerf_group *group = &mesh->groups[g];
    if (!group_is_sound(mesh, group) || (g > 0 && !precedes(group - 1, group)))
      return KERF_REFUSE(error, "group %d of dimension %d is malformed", group->tag,
                         group->dimension);
  }
  for (int m = 0; m < mesh->map_count; m++)
    if (!kerf_mesh_is_rigid(mesh->maps[m]))
      return KERF_REFUSE(error, "periodic map %d is not rigid", m);
  return kerf_mesh_check_starts(mesh->part_starts, mesh->part_count, mesh->cell_count, error);
}
