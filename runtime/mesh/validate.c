/* The invariants of a mesh. Each step relies only on those before it. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static kerf_status check_cell(const kerf_mesh *mesh, kerf_index cell, kerf_error *error) {
  const kerf_index *corners = mesh->cells[cell];
  double edges[3][3];
  for (int i = 0; i < 4; i++)
    if (corners[i] < 0 || corners[i] >= mesh->vertex_count)
      return KERF_REFUSE(error, "cell %d has vertex %d of %d", cell, corners[i],
                         mesh->vertex_count);
  if (corners[0] >= corners[1] || corners[1] >= corners[2] || corners[1] >= corners[3] ||
      corners[2] == corners[3])
    return KERF_REFUSE(error, "the vertices of cell %d are out of order", cell);
  const double determinant = kerf_mesh_edges(mesh, cell, edges);
  if (!(determinant > 0) || !isfinite(determinant))
    return KERF_REFUSE(error, "cell %d has volume %g", cell, determinant / 6);
  return KERF_OK;
}

static kerf_status mark_used_vertices(const kerf_mesh *mesh, bool *used, kerf_error *error) {
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    KERF_TRY(check_cell(mesh, c, error));
    for (int i = 0; i < 4; i++)
      used[mesh->cells[c][i]] = true;
  }
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    if (!used[v])
      return KERF_REFUSE(error, "vertex %d belongs to no cell", v);
  return KERF_OK;
}

static bool side_is_sound(const kerf_mesh *mesh, kerf_index side) {
  const kerf_index other = mesh->across[side / 4][side % 4];
  const int twist = mesh->twists[side / 4][side % 4];
  if (other == KERF_NO_SIDE)
    return twist == 0;
  if (other == KERF_SEAM)
    return twist < 6;
  return other >= 0 && other / 4 < mesh->cell_count && mesh->across[other / 4][other % 4] == side &&
         twist == kerf_mesh_twist(mesh, side, other) && !kerf_mesh_is_folded(mesh, side);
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
  if (group->dimension != 2 && group->dimension != 3)
    return false;
  const kerf_index end = (group->dimension == 3 ? 1 : 4) * mesh->cell_count;
  for (kerf_index m = 0; m < group->count; m++) {
    const kerf_index member = group->members[m];
    if (member <= (m > 0 ? group->members[m - 1] : -1) || member >= end)
      return false;
    if (group->dimension == 3)
      continue;
    const kerf_index other = mesh->across[member / 4][member % 4];
    if (other >= 0 && !holds(group, other))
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

kerf_status kerf_mesh_validate(const kerf_mesh *mesh, kerf_error *error) {
  if (!(mesh->unit > 0) || !isfinite(mesh->unit))
    return KERF_REFUSE(error, "its unit is %g m", mesh->unit);
  kerf_pool scratch = {0};
  bool *used = NULL;
  KERF_TAKE(&scratch, used, mesh->vertex_count, error);
  kerf_status status = mark_used_vertices(mesh, used, error);
  if (status == KERF_OK)
    status = check_ids(mesh, &scratch, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++)
    if (!side_is_sound(mesh, side))
      return KERF_REFUSE(error, "face %d of cell %d does not match its neighbour", side % 4,
                         side / 4);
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
