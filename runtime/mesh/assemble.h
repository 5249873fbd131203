/* The steps that make a mesh, shared by the box, refinement, the reader and the importer. */
#ifndef RUNTIME_MESH_ASSEMBLE_H
#define RUNTIME_MESH_ASSEMBLE_H

#include "runtime/mesh/lookup.h"

/* An empty mesh with room for its vertices, cells and group headers. */
kerf_status kerf_mesh_create(const char *name, double unit, kerf_shape shape, int degree,
                             int64_t vertex_count, int64_t cell_count, int group_count,
                             kerf_mesh **mesh, kerf_error *error);

/* The same for a set of shapes of one dimension, as bits 1 << shape; it may have just one. Give
 * each cell its shape with kerf_mesh_set_shape, fill kerf_mesh_corners and kerf_mesh_nodes as far
 * as that shape needs, and then order and match the mesh like any other. */
kerf_status kerf_mesh_create_mixed(const char *name, double unit, unsigned shape_set, int degree,
                                   int64_t vertex_count, int64_t cell_count, int group_count,
                                   kerf_mesh **mesh, kerf_error *error);

static inline void kerf_mesh_set_shape(kerf_mesh *mesh, kerf_index cell, kerf_shape shape) {
  if (mesh->shapes)
    mesh->shapes[cell] = (uint8_t)shape;
}

static inline const kerf_shape_facts *kerf_mesh_facts(const kerf_mesh *mesh, kerf_index cell) {
  return &kerf_shapes[kerf_mesh_shape(mesh, cell)];
}

/* kerf_mesh_create_mixed with the name, unit, degree, notes, maps and empty groups of model. */
kerf_status kerf_mesh_create_like(const kerf_mesh *model, unsigned shape_set, int64_t vertex_count,
                                  int64_t cell_count, kerf_mesh **mesh, kerf_error *error);

/* Gives the mesh a table of parts, all zero; or none if count is 0. */
kerf_status kerf_mesh_take_parts(kerf_mesh *mesh, int count, kerf_error *error);

/* Refuses a part that is not among 0 to parts - 1. */
kerf_status kerf_mesh_check_part(int part, int parts, kerf_error *error);

/* Refuses a table of parts that does not rise from 0 to cell_count. */
kerf_status kerf_mesh_check_starts(const kerf_index *starts, int part_count, kerf_index cell_count,
                                   kerf_error *error);

/* Refuses a cell whose shape is not in the set. shapes may be NULL. */
kerf_status kerf_mesh_check_shapes(const uint8_t *shapes, kerf_index count, unsigned shape_set,
                                   kerf_error *error);

/* Ends a constructor: releases scratch and, on failure, the mesh. Returns status. */
kerf_status kerf_mesh_finish(kerf_status status, kerf_pool *scratch, kerf_mesh **mesh);

/* Orients the cell and lists its vertices as kerf_mesh requires, with its nodes. The axes of a
 * hexahedron or quadrilateral come as near to x, y and z as they can. A prism or pyramid
 * starts at the lowest vertex that it can. */
void kerf_mesh_orient(kerf_mesh *mesh, kerf_index cell);

/* Where kerf_mesh_order put things, indexed by the old number. */
typedef struct {
  kerf_index *vertex, *cell;
} kerf_renumbering;

/* Sorts vertices, and cells with their shapes, tags and nodes, along a Hilbert curve, orients the
 * cells and makes positions the ids. The result depends on the geometry alone, not on the numbering
 * it came with. pool owns the renumbering. */
kerf_status kerf_mesh_order(kerf_mesh *mesh, kerf_pool *pool, kerf_renumbering *moved,
                            kerf_error *error);

/* Sorts only the cells, with their shapes, tags, ids and nodes. */
kerf_status kerf_mesh_order_cells(kerf_mesh *mesh, kerf_error *error);

/* Fills across, KERF_NO_FACE included, and twists, and refuses a face of three cells. faces, owned
 * by pool, then gives the lowest side of each face. */
kerf_status kerf_mesh_match(kerf_mesh *mesh, kerf_pool *pool, kerf_lookup *faces,
                            kerf_error *error);

/* The key of a face with these corners in that table. */
void kerf_face_key(const kerf_index *corners, int count, kerf_index key[3]);

/* The twist that takes the corners of side to those of other, or -1 if they differ. */
int kerf_mesh_twist(const kerf_mesh *mesh, kerf_index side, kerf_index other);

/* Whether the corners of a face turn about its outward normal; in 2D, run anticlockwise. */
bool kerf_face_turns_outward(kerf_shape shape, int face);

/* Whether two cells that meet in these faces, under a twist, lie on opposite sides of them. */
bool kerf_faces_oppose(kerf_shape shape, int face, kerf_shape other_shape, int other, int twist);

/* Whether an interior side and the one across it have their cells on the same side of the face. */
bool kerf_mesh_is_folded(const kerf_mesh *mesh, kerf_index side);

/* Whether the map only turns and shifts, to the digits that a text file may have. */
bool kerf_mesh_is_rigid(const double map[3][4]);

/* Refuses a mesh that breaks a promise of kerf/mesh.h. It trusts the counts and nothing else. */
kerf_status kerf_mesh_validate(const kerf_mesh *mesh, kerf_error *error);

/* Returns their number, which is 4 at most, and 0 beyond the cell's last face. */
int kerf_mesh_side_corners(const kerf_mesh *mesh, kerf_index side, kerf_index *corners);

/* The points that a cell's map interpolates: its nodes, or else its corners. Returns how many. */
int kerf_mesh_map_nodes(const kerf_mesh *mesh, kerf_index cell,
                        double nodes[KERF_MAP_NODE_LIMIT][3]);

void kerf_mesh_side_centre(const kerf_mesh *mesh, kerf_index side, double centre[3]);
void kerf_mesh_cell_centre(const kerf_mesh *mesh, kerf_index cell, double centre[3]);

/* Widens the box from low to high until it holds all of the cell. */
void kerf_mesh_enclose(const kerf_mesh *mesh, kerf_index cell, double low[3], double high[3]);

/* Fills location->reference for location->cell. Returns how far outside the cell the point is, in
 * heights of the cell: exactly 0 where rounding explains the distance, and infinity if it is far.
 */
double kerf_mesh_invert(const kerf_mesh *mesh, const double point[3], kerf_location *location);

#endif
