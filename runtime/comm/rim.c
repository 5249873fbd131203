/* The rim of a set of faces. The copies of an edge meet on a rank that its vertices pick. */
#include <kerf/whole.h>

#include "runtime/mesh/assemble.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  int32_t rank;
  kerf_rim_role role;
  uint64_t key;
  double middle[3];
} edge;

static int list_edges(const kerf_mesh *mesh, kerf_index side, kerf_rim_role role, edge *edges) {
  /* In 2D the ends of a face stand for its edges. A quadrilateral has its corners in rows. */
  static const int ends[3][4][2] = {
      {{0, 0}, {1, 1}}, {{0, 1}, {1, 2}, {2, 0}}, {{0, 1}, {1, 3}, {3, 2}, {2, 0}}};
  kerf_index corners[4];
  const int count = kerf_mesh_side_corners(mesh, side, corners);
  for (int i = 0; i < count; i++) {
    const kerf_index a = corners[ends[count - 2][i][0]], b = corners[ends[count - 2][i][1]];
    const uint64_t key = kerf_scramble(mesh->vertex_ids[a]) + kerf_scramble(mesh->vertex_ids[b]);
    edges[i] = (edge){(int32_t)((key >> 8) % (uint64_t)kerf_ranks()), role, key, {0}};
    for (int d = 0; d < 3; d++)
      edges[i].middle[d] = (mesh->vertices[a][d] + mesh->vertices[b][d]) / 2;
  }
  return count;
}

static int by_key(const void *left, const void *right) {
  const edge *a = left, *b = right;
  return (a->key > b->key) - (a->key < b->key);
}

/* Of the edges of the rim, that of least key wins. */
static bool pick_edge(const edge *edges, int64_t count, double point[3]) {
  kerf_contender best = {0};
  for (int64_t first = 0, end = 0; first < count && best.score == 0; first = end) {
    bool odd = false, anchored = false;
    for (; end < count && edges[end].key == edges[first].key; end++) {
      odd ^= edges[end].role == KERF_RIM_FACE;
      anchored |= edges[end].role == KERF_RIM_ANCHOR;
    }
    best = (kerf_contender){odd && !anchored, (kerf_id)(edges[first].key >> 12)};
    for (int d = 0; d < 3; d++)
      point[d] = edges[first].middle[d];
  }
  kerf_whole_contest(&best, point, sizeof(double[3]));
  return best.score > 0;
}

static kerf_status find_rim(const kerf_mesh *mesh, const uint8_t *roles, kerf_pool *scratch,
                            kerf_rim *rim, kerf_error *error) {
  int64_t faces = 0, count = 0;
  edge *edges = NULL;
  kerf_parcel met;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    faces += roles[side] != KERF_RIM_NONE;
  KERF_TAKE(scratch, edges, 4 * faces, error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (roles[side] != KERF_RIM_NONE)
      count += list_edges(mesh, side, roles[side], edges + count);
  KERF_TRY(kerf_comm_route(scratch, (kerf_parcel){edges, count}, sizeof *edges, &met, error));
  qsort(met.items, met.count, sizeof *edges, by_key);
  rim->exists = pick_edge(met.items, met.count, rim->point);
  return KERF_OK;
}

kerf_status kerf_whole_rim(const kerf_mesh *mesh, const uint8_t *roles, kerf_rim *rim,
                           kerf_error *error) {
  kerf_pool scratch = {0};
  *rim = (kerf_rim){0};
  const kerf_status status = find_rim(mesh, roles, &scratch, rim, error);
  kerf_pool_release(&scratch);
  return status;
}
