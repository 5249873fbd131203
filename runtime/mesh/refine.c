/* Uniform refinement. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/children.h"
#include "runtime/mesh/curve.h"
#include "runtime/mesh/middles.h"

#include <inttypes.h>

typedef struct {
  const kerf_mesh *coarse;
  kerf_mesh *fine;
  int id_factor;
  kerf_index *firsts; /* [parent + 1]: where its children start */
  kerf_middles middles;
  kerf_child children[KERF_SHAPE_COUNT][KERF_PAIRING_COUNT][KERF_CHILD_LIMIT];
  bool *placed; /* [fine vertex] */
} splitting;

static kerf_status plan_children(splitting *split, kerf_pool *scratch, kerf_error *error) {
  const kerf_mesh *coarse = split->coarse;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++) {
    const int count = kerf_mesh_shape_set(coarse) >> shape & 1 ? kerf_child_count(shape) : 0;
    split->id_factor = count > split->id_factor ? count : split->id_factor;
    for (int p = 0; p < (shape == KERF_TET ? KERF_PAIRING_COUNT : 1); p++)
      for (int k = 0; k < count; k++)
        split->children[shape][p][k] = kerf_child_of(shape, p, k);
  }
  KERF_TAKE(scratch, split->firsts, (size_t)coarse->cell_count + 1, error);
  for (kerf_index c = 0; c < coarse->cell_count; c++) {
    if (coarse->cell_ids[c] > (INT64_MAX - split->id_factor + 1) / split->id_factor)
      return KERF_REFUSE(error, "%s would have too many cells to number; use a coarser mesh",
                         coarse->name);
    split->firsts[c + 1] = split->firsts[c] + kerf_child_count(kerf_mesh_shape(coarse, c));
  }
  return KERF_OK;
}

static uint8_t *origins_of(const kerf_mesh *fine, kerf_index cell) {
  return fine->origins + (int64_t)kerf_shapes[fine->shape].corner_count * cell;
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
  const kerf_shape shape = kerf_mesh_shape(coarse, parent);
  kerf_mesh *fine = split->fine;
  kerf_index vertex_of[1 << KERF_CORNER_LIMIT]; /* [origin] */
  for (int n = 0; n < split->middles.of[shape].count; n++) {
    const unsigned origin = split->middles.of[shape].origins[n];
    const kerf_index vertex = vertex_of[origin] =
        kerf_middle_number(&split->middles, parent, origin);
    if (!split->placed[vertex])
      kerf_middle_place(coarse, parent, origin, fine, vertex);
    split->placed[vertex] = true;
  }
  const kerf_child *children =
      split->children[shape][shape == KERF_TET ? kerf_best_pairing(coarse, parent) : 0];
  const bool affine = kerf_mesh_is_affine(coarse, parent);
  for (int k = 0, count = kerf_child_count(shape); k < count; k++) {
    const kerf_shape_facts *facts = &kerf_shapes[children[k].shape];
    const kerf_index child = split->firsts[parent] + k;
    kerf_index *corners = kerf_mesh_corners(fine, child);
    uint8_t *origins = origins_of(fine, child);
    for (int i = 0; i < facts->corner_count; i++) {
      origins[i] = children[k].origins[i];
      corners[i] = vertex_of[origins[i]];
    }
    if (facts->simplex)
      sort_simplex(corners, origins, facts->corner_count);
    kerf_mesh_set_shape(fine, child, children[k].shape);
    if (fine->affine)
      fine->affine[child] = affine;
    fine->cell_tags[child] = coarse->cell_tags[parent];
    fine->cell_ids[child] = split->id_factor * coarse->cell_ids[parent] + k;
  }
}

/* The corners of a face, as bits; or with origins, the parent's corners that those lie between. */
static unsigned face_bits(kerf_shape shape, int face, const uint8_t *origins) {
  const int *listed = kerf_shapes[shape].face_corners[face];
  unsigned bits = 0;
  for (int i = 0; i < kerf_shapes[kerf_face_shape(shape, face)].corner_count; i++)
    bits |= origins ? origins[listed[i]] : 1U << listed[i];
  return bits;
}

/* Adds the sides of a child that lie in one of these sides of its parent. */
static void add_pieces(const splitting *split, kerf_index child, const kerf_index *sides, int count,
                       kerf_group *pieces) {
  const kerf_mesh *coarse = split->coarse, *fine = split->fine;
  const kerf_shape shape = kerf_mesh_shape(fine, child);
  const kerf_shape parent = kerf_mesh_shape(coarse, kerf_mesh_side_cell(coarse, sides[0]));
  for (int f = 0; f < kerf_shapes[shape].face_count; f++) {
    const unsigned used = face_bits(shape, f, origins_of(fine, child));
    for (int m = 0; m < count; m++)
      if ((used & ~face_bits(parent, kerf_mesh_side_face(coarse, sides[m]), NULL)) == 0)
        pieces->members[pieces->count++] = kerf_mesh_face_stride(fine) * child + f;
  }
}

static void split_sides(const splitting *split, const kerf_group *whole, kerf_group *pieces) {
  const kerf_mesh *coarse = split->coarse;
  for (kerf_index first = 0, end = 0; first < whole->count; first = end) {
    const kerf_index parent = kerf_mesh_side_cell(coarse, whole->members[first]);
    while (end < whole->count && kerf_mesh_side_cell(coarse, whole->members[end]) == parent)
      end++;
    for (kerf_index child = split->firsts[parent]; child < split->firsts[parent + 1]; child++)
      add_pieces(split, child, whole->members + first, end - first, pieces);
  }
}

static kerf_status split_groups(const splitting *split, kerf_error *error) {
  for (int g = 0; g < split->coarse->group_count; g++) {
    const kerf_group *whole = &split->coarse->groups[g];
    const bool of_cells = whole->dimension == kerf_mesh_dimension(split->coarse);
    const size_t most = of_cells ? split->id_factor : 1 << whole->dimension;
    kerf_group *pieces = &split->fine->groups[g];
    KERF_TAKE(&split->fine->pool, pieces->members, most * whole->count, error);
    if (!of_cells)
      split_sides(split, whole, pieces);
    for (kerf_index m = 0; of_cells && m < whole->count; m++) {
      const kerf_index *first = &split->firsts[whole->members[m]];
      for (kerf_index child = first[0]; child < first[1]; child++)
        pieces->members[pieces->count++] = child;
    }
  }
  return KERF_OK;
}

/* A test at the points of a lattice. For a straight pyramid or tetrahedron that is a proof. */
static bool is_untangled(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  const int order = 2 * mesh->degree - 1;
  double columns[3][3];
  for (int n = 0, at[3]; n < kerf_lattice_size(shape, order); n++) {
    kerf_lattice_point(shape, order, n, at);
    const double reference[3] = {1.0 * at[0] / order, 1.0 * at[1] / order, 1.0 * at[2] / order};
    if (!(kerf_mesh_jacobian(mesh, cell, reference, columns) > 0))
      return false;
  }
  return true;
}

/* The children that only interpolate their parent's map may be tangled though it is not. */
static kerf_status check_pyramids(const splitting *split, kerf_error *error) {
  const kerf_mesh *coarse = split->coarse;
  for (kerf_index c = 0; c < coarse->cell_count; c++) {
    if (kerf_mesh_shape(coarse, c) != KERF_PYRAMID || split->fine->affine[split->firsts[c]])
      continue;
    for (kerf_index child = split->firsts[c]; child < split->firsts[c + 1]; child++) {
      double at[3];
      if (is_untangled(split->fine, child))
        continue;
      kerf_mesh_cell_centre(coarse, c, at);
      return KERF_REFUSE(error,
                         "%s: cell %" PRId64
                         " at (%g, %g, %g) is a pyramid so warped that its children would be "
                         "tangled; mesh it more finely, in place of refining it",
                         coarse->name, coarse->cell_tags[c], at[0], at[1], at[2]);
    }
  }
  return KERF_OK;
}

static kerf_status create_fine(const splitting *split, kerf_mesh **fine, kerf_error *error) {
  const kerf_mesh *coarse = split->coarse;
  KERF_TRY(kerf_mesh_create_like(coarse, kerf_refined_shape_set(kerf_mesh_shape_set(coarse)),
                                 split->middles.count, split->firsts[coarse->cell_count], fine,
                                 error));
  kerf_mesh *made = *fine;
  const kerf_shape_facts *roomiest = &kerf_shapes[made->shape];
  KERF_TAKE(&made->pool, made->origins, (size_t)roomiest->corner_count * made->cell_count, error);
  if (made->nodes || !roomiest->simplex)
    KERF_TAKE(&made->pool, made->affine, made->cell_count, error);
  KERF_TRY(kerf_mesh_take_parts(made, coarse->part_count, error));
  for (int p = 1; p <= coarse->part_count; p++)
    made->part_starts[p] = split->firsts[coarse->part_starts[p]];
  return KERF_OK;
}

static kerf_status refine(const kerf_mesh *coarse, kerf_pool *scratch, kerf_mesh **fine,
                          kerf_error *error) {
  splitting split = {.coarse = coarse};
  kerf_lookup faces;
  KERF_TRY(kerf_mesh_check_size_of(coarse->shape, coarse->degree, coarse->name,
                                   kerf_mesh_refined_count(coarse, 1), error));
  KERF_TRY(plan_children(&split, scratch, error));
  KERF_TRY(kerf_middles_find(coarse, scratch, &split.middles, error));
  KERF_TRY(create_fine(&split, fine, error));
  split.fine = *fine;
  KERF_TAKE(scratch, split.placed, split.fine->vertex_count, error);
  for (kerf_index c = 0; c < coarse->cell_count; c++)
    split_cell(&split, c);
  if (coarse->nodes)
    KERF_TRY(kerf_curve_children(coarse, scratch, *fine, error));
  KERF_TRY(check_pyramids(&split, error));
  KERF_TRY(split_groups(&split, error));
  kerf_pool_release(scratch);
  return kerf_mesh_match(*fine, scratch, &faces, error);
}

kerf_status kerf_mesh_refine(const kerf_mesh *coarse, kerf_mesh **fine, kerf_error *error) {
  kerf_pool scratch = {0};
  *fine = NULL;
  return kerf_mesh_finish(refine(coarse, &scratch, fine, error), &scratch, fine);
}
