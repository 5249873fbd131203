/* Some of a mesh's cells, or all in another order. Vertices keep their order, so faces keep their
 * numbers and twists. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/indices.h"

#include <string.h>

enum { DROPPED = -1 };

/* Turns marks into positions among the marked, or DROPPED. Returns how many are marked. */
static kerf_index number_marked(kerf_index *marks, kerf_index count) {
  kerf_index next = 0;
  for (kerf_index i = 0; i < count; i++)
    marks[i] = marks[i] ? next++ : DROPPED;
  return next;
}

static kerf_index moved_side(const kerf_mesh *whole, const kerf_renumbering *moved,
                             kerf_index side) {
  if (side < 0)
    return side;
  const kerf_index cell = moved->cell[kerf_mesh_side_cell(whole, side)];
  if (cell == DROPPED)
    return KERF_NO_SIDE;
  return kerf_mesh_face_stride(whole) * cell + kerf_mesh_side_face(whole, side);
}

static void copy_cell(const kerf_mesh *whole, const kerf_renumbering *moved, kerf_index cell,
                      kerf_mesh *part) {
  const kerf_shape shape = kerf_mesh_shape(whole, cell);
  const int stride = kerf_mesh_face_stride(whole);
  const kerf_index kept = moved->cell[cell];
  kerf_mesh_set_shape(part, kept, shape);
  if (whole->affine)
    part->affine[kept] = whole->affine[cell];
  part->cell_tags[kept] = whole->cell_tags[cell];
  part->cell_ids[kept] = whole->cell_ids[cell];
  for (int i = 0; i < kerf_shapes[shape].corner_count; i++)
    kerf_mesh_corners(part, kept)[i] = moved->vertex[kerf_mesh_corners(whole, cell)[i]];
  for (int f = 0; f < stride; f++) {
    const kerf_index from = stride * cell + f, to = stride * kept + f;
    part->side_across[to] = moved_side(whole, moved, whole->side_across[from]);
    part->side_twists[to] = part->side_across[to] == KERF_NO_SIDE ? 0 : whole->side_twists[from];
  }
  if (whole->nodes)
    memcpy(kerf_mesh_nodes(part, kept), kerf_mesh_nodes(whole, cell),
           kerf_lattice_size(shape, whole->degree) * sizeof *whole->nodes);
}

static kerf_status copy_kept(const kerf_mesh *whole, const kerf_renumbering *moved, kerf_mesh *part,
                             kerf_error *error) {
  if (whole->affine)
    KERF_TAKE(&part->pool, part->affine, part->cell_count, error);
  for (kerf_index v = 0; v < whole->vertex_count; v++)
    if (moved->vertex[v] != DROPPED) {
      memcpy(part->vertices[moved->vertex[v]], whole->vertices[v], sizeof *whole->vertices);
      part->vertex_ids[moved->vertex[v]] = whole->vertex_ids[v];
    }
  for (kerf_index c = 0; c < whole->cell_count; c++)
    if (moved->cell[c] != DROPPED)
      copy_cell(whole, moved, c, part);
  return KERF_OK;
}

static kerf_status copy_groups(const kerf_mesh *whole, const kerf_renumbering *moved,
                               kerf_mesh *part, kerf_error *error) {
  for (int g = 0; g < whole->group_count; g++) {
    const kerf_group *all = &whole->groups[g];
    kerf_group *kept = &part->groups[g];
    KERF_TAKE(&part->pool, kept->members, all->count, error);
    for (kerf_index m = 0; m < all->count; m++) {
      const kerf_index member = all->dimension == kerf_mesh_dimension(whole)
                                    ? moved->cell[all->members[m]]
                                    : moved_side(whole, moved, all->members[m]);
      if (member >= 0)
        kept->members[kept->count++] = member;
    }
  }
  return KERF_OK;
}

static kerf_status select_cells(const kerf_mesh *whole, const bool *keep, kerf_pool *scratch,
                                kerf_mesh **part, kerf_error *error) {
  kerf_renumbering moved;
  KERF_TAKE(scratch, moved.vertex, whole->vertex_count, error);
  KERF_TAKE(scratch, moved.cell, whole->cell_count, error);
  for (kerf_index c = 0; c < whole->cell_count; c++) {
    moved.cell[c] = keep[c];
    for (int i = 0; i < kerf_mesh_facts(whole, c)->corner_count; i++)
      moved.vertex[kerf_mesh_corners(whole, c)[i]] |= keep[c];
  }
  const kerf_index vertex_count = number_marked(moved.vertex, whole->vertex_count);
  const kerf_index cell_count = number_marked(moved.cell, whole->cell_count);
  KERF_TRY(kerf_mesh_create_like(whole, kerf_mesh_shape_set(whole), vertex_count, cell_count, part,
                                 error));
  KERF_TRY(copy_kept(whole, &moved, *part, error));
  KERF_TRY(kerf_mesh_take_parts(*part, whole->part_count, error));
  for (int p = 0; p < whole->part_count; p++) {
    (*part)->part_starts[p + 1] = (*part)->part_starts[p];
    for (kerf_index c = whole->part_starts[p]; c < whole->part_starts[p + 1]; c++)
      (*part)->part_starts[p + 1] += keep[c];
  }
  return copy_groups(whole, &moved, *part, error);
}

kerf_status kerf_mesh_select(const kerf_mesh *whole, const bool *keep, kerf_mesh **part,
                             kerf_error *error) {
  kerf_pool scratch = {0};
  *part = NULL;
  return kerf_mesh_finish(select_cells(whole, keep, &scratch, part, error), &scratch, part);
}

static kerf_status place_cells(const int32_t *part_of_cell, kerf_mesh *mesh, kerf_index *moved,
                               kerf_error *error) {
  kerf_index *starts = mesh->part_starts;
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    KERF_TRY(kerf_mesh_check_part(part_of_cell[c], mesh->part_count, error));
    moved[c] = starts[part_of_cell[c] + 1]++;
  }
  for (int p = 0; p < mesh->part_count; p++)
    starts[p + 1] += starts[p];
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    moved[c] += starts[part_of_cell[c]];
  return KERF_OK;
}

static kerf_status arrange(const kerf_mesh *whole, const int32_t *part_of_cell, int parts,
                           kerf_pool *scratch, kerf_mesh **arranged, kerf_error *error) {
  kerf_renumbering moved;
  KERF_TRY(kerf_mesh_check_part(0, parts, error));
  KERF_TAKE(scratch, moved.vertex, whole->vertex_count, error);
  KERF_TAKE(scratch, moved.cell, whole->cell_count, error);
  KERF_TRY(kerf_mesh_create_like(whole, kerf_mesh_shape_set(whole), whole->vertex_count,
                                 whole->cell_count, arranged, error));
  kerf_mesh *mesh = *arranged;
  KERF_TRY(kerf_mesh_take_parts(mesh, parts, error));
  KERF_TRY(place_cells(part_of_cell, mesh, moved.cell, error));
  for (kerf_index v = 0; v < whole->vertex_count; v++)
    moved.vertex[v] = v;
  KERF_TRY(copy_kept(whole, &moved, mesh, error));
  KERF_TRY(copy_groups(whole, &moved, mesh, error));
  for (int g = 0; g < mesh->group_count; g++)
    kerf_indices_sort(mesh->groups[g].members, mesh->groups[g].count);
  return KERF_OK;
}

kerf_status kerf_mesh_arrange(const kerf_mesh *whole, const int32_t *part_of_cell, int parts,
                              kerf_mesh **arranged, kerf_error *error) {
  kerf_pool scratch = {0};
  *arranged = NULL;
  const kerf_status status = arrange(whole, part_of_cell, parts, &scratch, arranged, error);
  return kerf_mesh_finish(status, &scratch, arranged);
}
