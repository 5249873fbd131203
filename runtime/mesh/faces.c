/* Which cells share a face, and how its corners correspond. */
#include "runtime/mesh/assemble.h"

#include <inttypes.h>

const int kerf_face_corners[4][3] = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
const int kerf_twists[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

void kerf_mesh_side_corners(const kerf_mesh *mesh, kerf_index side, kerf_index corners[3]) {
  for (int i = 0; i < 3; i++)
    corners[i] = mesh->cells[side / 4][kerf_face_corners[side % 4][i]];
}

int kerf_mesh_twist(const kerf_mesh *mesh, kerf_index side, kerf_index other) {
  kerf_index mine[3], theirs[3];
  kerf_mesh_side_corners(mesh, side, mine);
  kerf_mesh_side_corners(mesh, other, theirs);
  for (int t = 0; t < 6; t++) {
    const int *twist = kerf_twists[t];
    if (mine[0] == theirs[twist[0]] && mine[1] == theirs[twist[1]] && mine[2] == theirs[twist[2]])
      return t;
  }
  return -1;
}

/* The corners of an even face turn about the outward normal, those of an odd face against it, and
 * the outward normals of two neighbours are opposite. */
bool kerf_mesh_is_folded(const kerf_mesh *mesh, kerf_index side) {
  const int *twist = kerf_twists[mesh->twists[side / 4][side % 4]];
  return kerf_twist_mirrors(twist) == (side % 2 != mesh->across[side / 4][side % 4] % 2);
}

static void point_across(kerf_mesh *mesh, kerf_index side, kerf_index other) {
  mesh->across[side / 4][side % 4] = other;
  mesh->twists[side / 4][side % 4] = (uint8_t)kerf_mesh_twist(mesh, side, other);
}

static kerf_status refuse_third_cell(const kerf_mesh *mesh, kerf_index first, kerf_index third,
                                     kerf_error *error) {
  const kerf_index second = mesh->across[first / 4][first % 4];
  double at[3];
  kerf_mesh_side_centre(mesh, first, at);
  return KERF_REFUSE(error,
                     "cells %" PRId64 ", %" PRId64 " and %" PRId64 " all share the face at "
                     "(%g, %g, %g), so they overlap; remove the volume that is meshed twice, or "
                     "fragment the volumes (BooleanFragments in Gmsh) and mesh again",
                     mesh->cell_tags[first / 4], mesh->cell_tags[second / 4],
                     mesh->cell_tags[third / 4], at[0], at[1], at[2]);
}

kerf_status kerf_mesh_match(kerf_mesh *mesh, kerf_pool *pool, kerf_lookup *faces,
                            kerf_error *error) {
  const kerf_index side_count = 4 * mesh->cell_count;
  kerf_index corners[3];
  KERF_TRY(kerf_lookup_begin(faces, mesh->vertex_count, pool, error));
  for (kerf_index side = 0; side < side_count; side++) {
    kerf_mesh_side_corners(mesh, side, corners);
    kerf_lookup_announce(faces, corners);
  }
  KERF_TRY(kerf_lookup_allocate(faces, pool, error));
  for (kerf_index side = 0; side < side_count; side++) {
    kerf_mesh_side_corners(mesh, side, corners);
    const kerf_index first = kerf_lookup_insert(faces, corners, side);
    if (first == side) {
      mesh->across[side / 4][side % 4] = KERF_NO_SIDE;
      mesh->twists[side / 4][side % 4] = 0;
      continue;
    }
    if (mesh->across[first / 4][first % 4] != KERF_NO_SIDE)
      return refuse_third_cell(mesh, first, side, error);
    point_across(mesh, side, first);
    point_across(mesh, first, side);
  }
  return KERF_OK;
}
