/* Uniform refinement. A tetrahedron becomes its four corners and an octahedron, which is cut in
 * four around its shortest diagonal: that choice keeps shapes from decaying over repeated splits.
 */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/curve.h"
#include "runtime/mesh/middles.h"
#include "runtime/mesh/vector.h"

/* A corner of a simplex's child is the middle of two of the parent's, or of one taken twice. Every
 * child here turns as its parent does. The diagonal runs from the middle of 01 to that of 23. */
static const int tet_children[8][4][2] = {
    {{0, 0}, {0, 1}, {0, 2}, {0, 3}}, {{0, 1}, {2, 3}, {0, 2}, {0, 3}},
    {{0, 1}, {2, 3}, {0, 3}, {1, 3}}, {{3, 3}, {0, 3}, {2, 3}, {1, 3}},
    {{1, 1}, {0, 1}, {1, 3}, {1, 2}}, {{0, 1}, {2, 3}, {1, 3}, {1, 2}},
    {{0, 1}, {2, 3}, {1, 2}, {0, 2}}, {{2, 2}, {0, 2}, {1, 2}, {2, 3}}};
static const int tri_children[4][4][2] = {{{0, 0}, {0, 1}, {0, 2}},
                                          {{0, 1}, {1, 1}, {1, 2}},
                                          {{0, 2}, {1, 2}, {2, 2}},
                                          {{1, 2}, {0, 2}, {0, 1}}};

/* The three ways to see a tetrahedron as two opposite edges. The second mirrors it. */
static const int pairings[3][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2}};

typedef struct {
  const kerf_mesh *coarse;
  kerf_mesh *fine;
  int child_count, corner_count;
  kerf_middles middles;
  uint8_t origins[3][8][KERF_CORNER_LIMIT]; /* [pairing][child][corner], positively oriented */
  bool *placed;                             /* [fine vertex] */
} splitting;

static uint8_t child_origin(kerf_shape shape, int pairing, int child, int corner) {
  if (!kerf_shapes[shape].simplex) {
    int point[3];
    for (int d = 0; d < 3; d++)
      point[d] = (child >> d & 1) + (corner >> d & 1);
    return kerf_origin_at(shape, point);
  }
  const int *seen = pairings[pairing];
  const int *ends = shape == KERF_TRI ? tri_children[child][corner]
                                      : tet_children[child][corner ^ (pairing == 1 && corner > 1)];
  return (uint8_t)(1 << seen[ends[0]] | 1 << seen[ends[1]]);
}

static void list_origins(splitting *split) {
  const kerf_shape shape = split->coarse->shape;
  for (int p = 0; p < (shape == KERF_TET ? KERF_COUNT(pairings) : 1); p++)
    for (int k = 0; k < split->child_count; k++)
      for (int i = 0; i < split->corner_count; i++)
        split->origins[p][k][i] = child_origin(shape, p, k, i);
}

/* The diagonal between the middles of two opposite edges is the shorter, the longer they are. Of
 * equal diagonals, the one between edges of more equal length has the better worst child. */
static int best_pairing(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_index *corners = mesh->cells[cell];
  int best = 0;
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
      best = p;
    }
  }
  return best;
}

/* Lists a positively oriented simplex as kerf_mesh requires, and keeps it so. */
static void sort_simplex(kerf_index *corners, uint8_t *origins, int count) {
  int ranks[KERF_CORNER_LIMIT] = {0}, swaps = 0;
  kerf_index vertices[KERF_CORNER_LIMIT];
  uint8_t sets[KERF_CORNER_LIMIT];
  for (int i = 0; i < count; i++) {
    vertices[i] = corners[i];
    sets[i] = origins[i];
    for (int j = 0; j < i; j++) {
      const bool falls = corners[j] > corners[i];
      ranks[i] += !falls;
      ranks[j] += falls;
      swaps += falls;
    }
  }
  for (int i = 0; i < count; i++) {
    const int to = swaps % 2 && ranks[i] >= count - 2 ? 2 * count - 3 - ranks[i] : ranks[i];
    corners[to] = vertices[i];
    origins[to] = sets[i];
  }
}

static void split_cell(splitting *split, kerf_index parent) {
  const kerf_mesh *coarse = split->coarse;
  kerf_mesh *fine = split->fine;
  kerf_index vertex_of[1 << KERF_CORNER_LIMIT]; /* [origin] */
  for (int n = 0; n < split->middles.origin_count; n++) {
    const unsigned origin = split->middles.origins[n];
    const kerf_index vertex = vertex_of[origin] =
        kerf_middle_number(&split->middles, parent, origin);
    if (!split->placed[vertex])
      kerf_middle_place(coarse, parent, origin, fine, vertex);
    split->placed[vertex] = true;
  }
  const int pairing = coarse->shape == KERF_TET ? best_pairing(coarse, parent) : 0;
  for (int k = 0; k < split->child_count; k++) {
    const kerf_index child = split->child_count * parent + k;
    kerf_index *corners = kerf_mesh_corners(fine, child);
    uint8_t *origins = fine->origins + (int64_t)split->corner_count * child;
    for (int i = 0; i < split->corner_count; i++) {
      origins[i] = split->origins[pairing][k][i];
      corners[i] = vertex_of[origins[i]];
    }
    if (kerf_shapes[fine->shape].simplex)
      sort_simplex(corners, origins, split->corner_count);
    fine->cell_tags[child] = coarse->cell_tags[parent];
    fine->cell_ids[child] = split->child_count * coarse->cell_ids[parent] + k;
  }
}

/* Whether a fine side lies in a face of its parent. */
static bool lies_in(const kerf_mesh *fine, kerf_index side, int face) {
  const kerf_shape_facts *facts = &kerf_shapes[fine->shape];
  const uint8_t *origins =
      fine->origins + (int64_t)facts->corner_count * kerf_mesh_side_cell(fine, side);
  unsigned used = 0, allowed = 0;
  for (int i = 0; i < kerf_shapes[facts->face].corner_count; i++) {
    used |= origins[facts->face_corners[kerf_mesh_side_face(fine, side)][i]];
    allowed |= 1U << facts->face_corners[face][i];
  }
  return (used & ~allowed) == 0;
}

static void split_sides(const splitting *split, const kerf_group *whole, kerf_group *pieces) {
  const kerf_mesh *coarse = split->coarse;
  const int sides = split->child_count * kerf_shapes[coarse->shape].face_count;
  for (kerf_index first = 0, end = 0; first < whole->count; first = end) {
    const kerf_index parent = kerf_mesh_side_cell(coarse, whole->members[first]);
    while (end < whole->count && kerf_mesh_side_cell(coarse, whole->members[end]) == parent)
      end++;
    for (kerf_index side = sides * parent; side < sides * (parent + 1); side++)
      for (kerf_index m = first; m < end; m++)
        if (lies_in(split->fine, side, kerf_mesh_side_face(coarse, whole->members[m])))
          pieces->members[pieces->count++] = side;
  }
}

static kerf_status split_groups(const splitting *split, kerf_error *error) {
  const int n = split->child_count;
  for (int g = 0; g < split->coarse->group_count; g++) {
    const kerf_group *whole = &split->coarse->groups[g];
    kerf_group *pieces = &split->fine->groups[g];
    KERF_TAKE(&split->fine->pool, pieces->members, (size_t)whole->count << whole->dimension, error);
    if (whole->dimension < kerf_mesh_dimension(split->coarse))
      split_sides(split, whole, pieces);
    else
      for (kerf_index m = 0; m < whole->count; m++)
        for (int k = 0; k < n; k++)
          pieces->members[pieces->count++] = n * whole->members[m] + k;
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
  const int n = 1 << kerf_mesh_dimension(coarse);
  splitting split = {
      .coarse = coarse, .child_count = n, .corner_count = kerf_shapes[coarse->shape].corner_count};
  kerf_lookup faces;
  KERF_TRY(kerf_mesh_check_size_of(coarse->shape, coarse->degree, coarse->name,
                                   (double)n * coarse->cell_count, error));
  KERF_TRY(check_ids(coarse, error));
  KERF_TRY(kerf_middles_find(coarse, scratch, &split.middles, error));
  KERF_TRY(kerf_mesh_create_like(coarse, kerf_refined_shape_set(kerf_mesh_shape_set(coarse)),
                                 split.middles.count, n * coarse->cell_count, fine, error));
  kerf_mesh *made = split.fine = *fine;
  KERF_TAKE(&made->pool, made->origins, (size_t)split.corner_count * made->cell_count, error);
  KERF_TAKE(scratch, split.placed, made->vertex_count, error);
  KERF_TRY(kerf_mesh_take_parts(made, coarse->part_count, error));
  for (int p = 1; p <= coarse->part_count; p++)
    made->part_starts[p] = n * coarse->part_starts[p];
  list_origins(&split);
  for (kerf_index c = 0; c < coarse->cell_count; c++)
    split_cell(&split, c);
  if (coarse->nodes)
    KERF_TRY(kerf_curve_children(coarse, scratch, made, error));
  KERF_TRY(split_groups(&split, error));
  kerf_pool_release(scratch);
  return kerf_mesh_match(*fine, scratch, &faces, error);
}

kerf_status kerf_mesh_refine(const kerf_mesh *coarse, kerf_mesh **fine, kerf_error *error) {
  kerf_pool scratch = {0};
  *fine = NULL;
  return kerf_mesh_finish(refine(coarse, &scratch, fine, error), &scratch, fine);
}
