/* Which cells share a face, and how its corners correspond. */
#include "runtime/mesh/assemble.h"

#include <inttypes.h>

const int kerf_face_corners[4][3] = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
const int kerf_twists[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

int kerf_twist_count(kerf_shape face) {
  return face == KERF_TRI ? KERF_COUNT(kerf_twists) : face == KERF_QUAD ? 8 : 2;
}

int kerf_twist_corner(kerf_shape face, int twist, int corner) {
  if (face == KERF_TRI)
    return kerf_twists[twist][corner];
  return (twist & 4 ? corner >> 1 | (corner & 1) << 1 : corner) ^ (twist & 3);
}

/* Tetrahedral meshes have the most sides, so they get constant strides here and below. */
static inline void tet_side_corners(const kerf_mesh *mesh, kerf_index side, kerf_index corners[3]) {
  const kerf_index *all = mesh->cells[side / 4];
  const int face = side % 4;
  corners[0] = all[face == 0];
  corners[1] = all[1 + (face <= 1)];
  corners[2] = all[2 + (face <= 2)];
}

int kerf_mesh_side_corners(const kerf_mesh *mesh, kerf_index side, kerf_index *corners) {
  const kerf_index cell = kerf_mesh_side_cell(mesh, side), *all = kerf_mesh_corners(mesh, cell);
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  const int face = kerf_mesh_side_face(mesh, side), *listed = kerf_shapes[shape].face_corners[face];
  const int count = face < kerf_shapes[shape].face_count
                        ? kerf_shapes[kerf_face_shape(shape, face)].corner_count
                        : 0;
  for (int i = 0; i < count; i++)
    corners[i] = all[listed[i]];
  return count;
}

/* An edge repeats its higher end, and a quadrilateral leaves out its highest corner. */
void kerf_face_key(const kerf_index *corners, int count, kerf_index key[3]) {
  key[0] = corners[0];
  key[1] = corners[1];
  key[2] = corners[count > 2 ? 2 : corners[1] > corners[0]];
  if (count < 4)
    return;
  int highest = key[1] > key[0];
  highest = key[2] > key[highest] ? 2 : highest;
  key[highest] = corners[3] < key[highest] ? corners[3] : key[highest];
}

static inline void side_key(const kerf_mesh *mesh, kerf_index side, kerf_index key[3]) {
  kerf_index corners[4] = {0};
  if (mesh->shape == KERF_TET)
    tet_side_corners(mesh, side, key);
  else
    kerf_face_key(corners, kerf_mesh_side_corners(mesh, side, corners), key);
}

static inline int twist_among(kerf_shape face, int count, const kerf_index *mine,
                              const kerf_index *theirs) {
  for (int t = 0; t < kerf_twist_count(face); t++) {
    int i = 0;
    while (i < count && mine[i] == theirs[kerf_twist_corner(face, t, i)])
      i++;
    if (i == count)
      return t;
  }
  return -1;
}

int kerf_mesh_twist(const kerf_mesh *mesh, kerf_index side, kerf_index other) {
  kerf_index mine[4] = {0}, theirs[4] = {0};
  if (mesh->shape == KERF_TET) {
    tet_side_corners(mesh, side, mine);
    tet_side_corners(mesh, other, theirs);
    return twist_among(KERF_TRI, 3, mine, theirs);
  }
  const int count = kerf_mesh_side_corners(mesh, side, mine);
  if (kerf_mesh_side_corners(mesh, other, theirs) != count)
    return -1;
  return twist_among(count == 4   ? KERF_QUAD
                     : count == 3 ? KERF_TRI
                                  : KERF_LINE,
                     count, mine, theirs);
}

bool kerf_face_turns_outward(kerf_shape shape, int face) {
  return kerf_shapes[shape].simplex || shape == KERF_PRISM ? face % 2 == 0
                                                           : (face / 2 + face) % 2 == 1;
}

/* The outward normals of two neighbours are opposite. */
bool kerf_faces_oppose(kerf_shape shape, int face, kerf_shape other_shape, int other, int twist) {
  const bool mirrors = kerf_face_shape(shape, face) == KERF_TRI
                           ? kerf_twist_mirrors(kerf_twists[twist])
                           : __builtin_parity(twist);
  return mirrors ==
         (kerf_face_turns_outward(shape, face) == kerf_face_turns_outward(other_shape, other));
}

bool kerf_mesh_is_folded(const kerf_mesh *mesh, kerf_index side) {
  const kerf_index other = mesh->side_across[side];
  return !kerf_faces_oppose(kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, side)),
                            kerf_mesh_side_face(mesh, side),
                            kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, other)),
                            kerf_mesh_side_face(mesh, other), mesh->side_twists[side]);
}

static inline bool is_face(const kerf_mesh *mesh, kerf_index side) {
  return !mesh->shapes || kerf_mesh_side_face(mesh, side) <
                              kerf_mesh_facts(mesh, kerf_mesh_side_cell(mesh, side))->face_count;
}

static kerf_id tag_of(const kerf_mesh *mesh, kerf_index side) {
  return mesh->cell_tags[kerf_mesh_side_cell(mesh, side)];
}

static kerf_status point_across(kerf_mesh *mesh, kerf_index side, kerf_index other,
                                kerf_error *error) {
  const int twist = kerf_mesh_twist(mesh, side, other);
  mesh->side_across[side] = other;
  mesh->side_twists[side] = (uint8_t)twist;
  if (twist >= 0)
    return KERF_OK;
  double at[3];
  kerf_mesh_side_centre(mesh, side, at);
  if (kerf_mesh_side_shape(mesh, side) != kerf_mesh_side_shape(mesh, other))
    return KERF_REFUSE(
        error,
        "cells %" PRId64 " and %" PRId64 " meet at (%g, %g, %g) with a triangle "
        "against a quadrilateral, so the mesh does not conform; put pyramids between "
        "them, or mesh it with tetrahedra alone (no Recombine in Gmsh)",
        tag_of(mesh, other), tag_of(mesh, side), at[0], at[1], at[2]);
  return KERF_REFUSE(error,
                     "cells %" PRId64 " and %" PRId64 " share three corners of the face at "
                     "(%g, %g, %g), but not its four edges; fragment the volumes "
                     "(BooleanFragments in Gmsh) and mesh again",
                     tag_of(mesh, other), tag_of(mesh, side), at[0], at[1], at[2]);
}

static kerf_status refuse_third_cell(const kerf_mesh *mesh, kerf_index first, kerf_index third,
                                     kerf_error *error) {
  const bool solid = kerf_mesh_dimension(mesh) == 3;
  const char *region = solid ? "volume" : "surface";
  double at[3];
  kerf_mesh_side_centre(mesh, first, at);
  return KERF_REFUSE(error,
                     "cells %" PRId64 ", %" PRId64 " and %" PRId64 " all share the %s at "
                     "(%g, %g, %g), so they overlap; remove the %s that is meshed twice, or "
                     "fragment the %ss (BooleanFragments in Gmsh) and mesh again",
                     tag_of(mesh, first), tag_of(mesh, mesh->side_across[first]),
                     tag_of(mesh, third), solid ? "face" : "edge", at[0], at[1], at[2], region,
                     region);
}

kerf_status kerf_mesh_match(kerf_mesh *mesh, kerf_pool *pool, kerf_lookup *faces,
                            kerf_error *error) {
  const kerf_index side_count = kerf_mesh_side_count(mesh);
  kerf_index key[3];
  KERF_TRY(kerf_lookup_begin(faces, mesh->vertex_count, pool, error));
  for (kerf_index side = 0; side < side_count; side++) {
    if (!is_face(mesh, side))
      continue;
    side_key(mesh, side, key);
    kerf_lookup_announce(faces, key);
  }
  KERF_TRY(kerf_lookup_allocate(faces, pool, error));
  for (kerf_index side = 0; side < side_count; side++) {
    mesh->side_across[side] = is_face(mesh, side) ? KERF_NO_SIDE : KERF_NO_FACE;
    mesh->side_twists[side] = 0;
    if (mesh->side_across[side] == KERF_NO_FACE)
      continue;
    side_key(mesh, side, key);
    const kerf_index first = kerf_lookup_insert(faces, key, side);
    if (first == side)
      continue;
    if (mesh->side_across[first] != KERF_NO_SIDE)
      return refuse_third_cell(mesh, first, side, error);
    KERF_TRY(point_across(mesh, side, first, error));
    KERF_TRY(point_across(mesh, first, side, error));
  }
  return KERF_OK;
}
