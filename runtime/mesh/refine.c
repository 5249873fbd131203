/* Uniform refinement. A cell becomes its four corners and an octahedron, which is cut in four
 * around its shortest diagonal: that choice keeps shapes from decaying over repeated splits. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <stdlib.h>

/* A fine vertex is the middle of two coarse ones, or of one taken twice. Each is written here as
 * the pair of the parent's corners. The diagonal runs from the middle of 01 to that of 23. */
static const int children[8][4][2] = {
    {{0, 0}, {0, 1}, {0, 2}, {0, 3}}, {{0, 1}, {2, 3}, {0, 2}, {0, 3}},
    {{0, 1}, {2, 3}, {0, 3}, {1, 3}}, {{3, 3}, {0, 3}, {1, 3}, {2, 3}},
    {{1, 1}, {0, 1}, {1, 2}, {1, 3}}, {{0, 1}, {2, 3}, {1, 3}, {1, 2}},
    {{0, 1}, {2, 3}, {1, 2}, {0, 2}}, {{2, 2}, {0, 2}, {1, 2}, {2, 3}}};

/* The three ways to see a cell as two opposite edges. */
static const int pairings[3][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2}};

typedef struct {
  kerf_lookup numbers;
  kerf_index count;
  kerf_index (*ends)[2]; /* the coarse vertices of each fine one, the lower first */
} middles;

/* The diagonal between the middles of two opposite edges is the shorter, the longer they are. Of
 * equal diagonals, the one between edges of more equal length has the better worst child. */
static const int *best_pairing(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_index *corners = mesh->cells[cell];
  const int *best = pairings[0];
  double highest = 0;
  for (int p = 0; p < 3; p++) {
    const int *pairing = pairings[p];
    double squares[2];
    for (int e = 0; e < 2; e++)
      squares[e] = vector_distance_squared(mesh->vertices[corners[pairing[2 * e]]],
                                           mesh->vertices[corners[pairing[2 * e + 1]]]);
    const double score = squares[0] + squares[1] + 1e-3 * fmin(squares[0], squares[1]);
    if (score > highest * (1 + 1e-6)) { /* rounding must not settle a tie */
      highest = score;
      best = pairing;
    }
  }
  return best;
}

static void edge_key(kerf_index a, kerf_index b, kerf_index key[3]) {
  key[0] = a;
  key[1] = b;
  key[2] = a > b ? a : b;
}

static kerf_status announce_middles(const kerf_mesh *coarse, kerf_pool *scratch,
                                    kerf_lookup *numbers, kerf_error *error) {
  kerf_index key[3];
  KERF_TRY(kerf_lookup_begin(numbers, coarse->vertex_count, scratch, error));
  for (kerf_index c = 0; c < coarse->cell_count; c++)
    for (int i = 0; i < 4; i++)
      for (int j = i; j < 4; j++) {
        edge_key(coarse->cells[c][i], coarse->cells[c][j], key);
        kerf_lookup_announce(numbers, key);
      }
  return kerf_lookup_allocate(numbers, scratch, error);
}

/* An edge that is new gets the next number. */
static kerf_index number_middle(middles *found, kerf_index a, kerf_index b) {
  kerf_index key[3];
  edge_key(a, b, key);
  const kerf_index number = kerf_lookup_insert(&found->numbers, key, found->count);
  if (number == found->count) {
    found->ends[number][0] = a < b ? a : b;
    found->ends[number][1] = key[2];
    found->count++;
  }
  return number;
}

static int compare_ends(const void *left, const void *right) {
  const kerf_index *a = left, *b = right;
  return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

/* Sorting by the ends orders two fine vertices alike in every part that has both. */
static void sort_middles(middles *found) {
  kerf_index key[3];
  qsort(found->ends, found->count, sizeof *found->ends, compare_ends);
  for (kerf_index v = 0; v < found->count; v++) {
    edge_key(found->ends[v][0], found->ends[v][1], key);
    kerf_lookup_replace(&found->numbers, key, v);
  }
}

static kerf_status find_middles(const kerf_mesh *coarse, kerf_pool *scratch, middles *found,
                                kerf_error *error) {
  KERF_TRY(announce_middles(coarse, scratch, &found->numbers, error));
  KERF_TAKE(scratch, found->ends, coarse->vertex_count + 6 * (size_t)coarse->cell_count, error);
  for (kerf_index c = 0; c < coarse->cell_count; c++)
    for (int i = 0; i < 4; i++)
      for (int j = i; j < 4; j++)
        number_middle(found, coarse->cells[c][i], coarse->cells[c][j]);
  sort_middles(found);
  return KERF_OK;
}

static void split_cell(const kerf_mesh *coarse, kerf_index parent, middles *found,
                       kerf_mesh *fine) {
  const kerf_index *corners = coarse->cells[parent];
  const int *pairing = best_pairing(coarse, parent);
  for (int k = 0; k < 8; k++) {
    const kerf_index child = 8 * parent + k;
    for (int i = 0; i < 4; i++) {
      const int *ends = children[k][i];
      fine->cells[child][i] =
          number_middle(found, corners[pairing[ends[0]]], corners[pairing[ends[1]]]);
    }
    fine->cell_tags[child] = coarse->cell_tags[parent];
    fine->cell_ids[child] = 8 * coarse->cell_ids[parent] + k;
    kerf_mesh_orient(fine, child);
  }
}

/* Whether a coarse vertex has a share in any corner of a fine side. */
static bool leans_on(const kerf_mesh *fine, const middles *found, kerf_index side,
                     kerf_index vertex) {
  kerf_index corners[3];
  kerf_mesh_side_corners(fine, side, corners);
  for (int i = 0; i < 3; i++)
    if (found->ends[corners[i]][0] == vertex || found->ends[corners[i]][1] == vertex)
      return true;
  return false;
}

static void split_sides(const kerf_mesh *coarse, const kerf_group *whole, const middles *found,
                        const kerf_mesh *fine, kerf_group *split) {
  for (kerf_index first = 0, end = 0; first < whole->count; first = end) {
    const kerf_index parent = whole->members[first] / 4;
    while (end < whole->count && whole->members[end] / 4 == parent)
      end++;
    for (kerf_index side = 32 * parent; side < 32 * (parent + 1); side++)
      for (kerf_index m = first; m < end; m++)
        if (!leans_on(fine, found, side, coarse->cells[parent][whole->members[m] % 4]))
          split->members[split->count++] = side;
  }
}

static kerf_status split_groups(const kerf_mesh *coarse, const middles *found, kerf_mesh *fine,
                                kerf_error *error) {
  for (int g = 0; g < coarse->group_count; g++) {
    const kerf_group *whole = &coarse->groups[g];
    kerf_group *split = &fine->groups[g];
    const kerf_index count = (whole->dimension == 3 ? 8 : 4) * whole->count;
    KERF_TAKE(&fine->pool, split->members, count, error);
    if (whole->dimension == 2)
      split_sides(coarse, whole, found, fine, split);
    else
      for (; split->count < count; split->count++)
        split->members[split->count] = 8 * whole->members[split->count / 8] + split->count % 8;
  }
  return KERF_OK;
}

static kerf_status check_ids(const kerf_mesh *coarse, kerf_error *error) {
  for (kerf_index c = 0; c < coarse->cell_count; c++)
    if (coarse->cell_ids[c] > INT64_MAX / 8)
      return KERF_REFUSE(error, "%s would have too many cells to number; use a coarser mesh",
                         coarse->name);
  return KERF_OK;
}

static kerf_status refine(const kerf_mesh *coarse, kerf_pool *scratch, kerf_mesh **fine,
                          kerf_error *error) {
  middles found = {0};
  kerf_lookup faces;
  KERF_TRY(kerf_mesh_check_size(coarse->name, 8.0 * coarse->cell_count, error));
  KERF_TRY(check_ids(coarse, error));
  KERF_TRY(find_middles(coarse, scratch, &found, error));
  KERF_TRY(kerf_mesh_create_like(coarse, found.count, 8 * coarse->cell_count, fine, error));
  KERF_TRY(kerf_mesh_take_parts(*fine, coarse->part_count, error));
  for (int p = 1; p <= coarse->part_count; p++)
    (*fine)->part_starts[p] = 8 * coarse->part_starts[p];
  for (kerf_index v = 0; v < found.count; v++)
    for (int d = 0; d < 3; d++)
      (*fine)->vertices[v][d] =
          (coarse->vertices[found.ends[v][0]][d] + coarse->vertices[found.ends[v][1]][d]) / 2;
  for (kerf_index c = 0; c < coarse->cell_count; c++)
    split_cell(coarse, c, &found, *fine);
  KERF_TRY(split_groups(coarse, &found, *fine, error));
  kerf_pool_release(scratch);
  return kerf_mesh_match(*fine, scratch, &faces, error);
}

kerf_status kerf_mesh_refine(const kerf_mesh *coarse, kerf_mesh **fine, kerf_error *error) {
  kerf_pool scratch = {0};
  *fine = NULL;
  return kerf_mesh_finish(refine(coarse, &scratch, fine, error), &scratch, fine);
}
