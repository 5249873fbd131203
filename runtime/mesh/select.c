/* A part of a mesh. Vertices and cells keep their order, so faces keep their numbers and twists. */
#include "runtime/mesh/assemble.h"

#include <string.h>

enum { DROPPED = -1 };

/* Turns marks into positions among the marked, or DROPPED. Returns how many are marked. */
static kerf_index number_marked(kerf_index *marks, kerf_index count) {
  kerf_index next = 0;
  for (kerf_index i = 0; i < count; i++)
    marks[i] = marks[i] ? next++ : DROPPED;
  return next;
}

static kerf_index moved_side(const kerf_renumbering *moved, kerf_index side) {
  if (side == KERF_NO_SIDE || moved->cell[side / 4] == DROPPED)
    return KERF_NO_SIDE;
  return 4 * moved->cell[side / 4] + side % 4;
}

static void copy_kept(const kerf_mesh *whole, const kerf_renumbering *moved, kerf_mesh *part) {
  for (kerf_index v = 0; v < whole->vertex_count; v++)
    if (moved->vertex[v] != DROPPED)
      memcpy(part->vertices[moved->vertex[v]], whole->vertices[v], sizeof *whole->vertices);
  for (kerf_index c = 0; c < whole->cell_count; c++) {
    const kerf_index kept = moved->cell[c];
    if (kept == DROPPED)
      continue;
    part->cell_tags[kept] = whole->cell_tags[c];
    for (int i = 0; i < 4; i++) {
      part->cells[kept][i] = moved->vertex[whole->cells[c][i]];
      part->across[kept][i] = moved_side(moved, whole->across[c][i]);
      part->twists[kept][i] = part->across[kept][i] == KERF_NO_SIDE ? 0 : whole->twists[c][i];
    }
  }
}

static kerf_status copy_groups(const kerf_mesh *whole, const kerf_renumbering *moved,
                               kerf_mesh *part, kerf_error *error) {
  for (int g = 0; g < whole->group_count; g++) {
    const kerf_group *all = &whole->groups[g];
    kerf_group *kept = &part->groups[g];
    KERF_TAKE(&part->pool, kept->members, all->count, error);
    for (kerf_index m = 0; m < all->count; m++) {
      const kerf_index member =
          all->dimension == 3 ? moved->cell[all->members[m]] : moved_side(moved, all->members[m]);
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
    for (int i = 0; i < 4; i++)
      moved.vertex[whole->cells[c][i]] |= keep[c];
  }
  const kerf_index vertex_count = number_marked(moved.vertex, whole->vertex_count);
  const kerf_index cell_count = number_marked(moved.cell, whole->cell_count);
  KERF_TRY(kerf_mesh_create_like(whole, vertex_count, cell_count, part, error));
  copy_kept(whole, &moved, *part);
  return copy_groups(whole, &moved, *part, error);
}

kerf_status kerf_mesh_select(const kerf_mesh *whole, const bool *keep, kerf_mesh **part,
                             kerf_error *error) {
  kerf_pool scratch = {0};
  *part = NULL;
  return kerf_mesh_finish(select_cells(whole, keep, &scratch, part, error), &scratch, part);
}
