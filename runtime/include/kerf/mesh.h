/* A conforming mesh of cells, straight or curved, with its faces matched and its groups. It may mix
 * shapes of one dimension. A mesh of triangles or quadrilaterals lies in a plane of constant z. */
#ifndef KERF_MESH_H
#define KERF_MESH_H

#include <kerf/pool.h>
#include <kerf/shape.h>
#include <stdbool.h>
#include <stdint.h>

typedef int32_t kerf_index; /* a position in this process's arrays */
typedef int64_t kerf_id;    /* a number that holds across processes and files */

enum { KERF_DEGREE_LIMIT = 3, KERF_MAP_NODE_LIMIT = 64 };

/* The faces of a tetrahedron, as in kerf/shape.h. A side is a cell's view of one of its faces,
 * numbered kerf_mesh_face_stride * cell + face. */
extern const int kerf_face_corners[4][3];

/* Under twist t, corner i of a triangular side is corner kerf_twists[t][i] of the side across the
 * face. The rows are the permutations of (0, 1, 2) in lexicographic order. */
extern const int kerf_twists[6][3];

/* Whether a row of kerf_twists is an odd permutation. */
static inline bool kerf_twist_mirrors(const int twist[3]) {
  return twist[1] != (twist[0] + 1) % 3;
}

/* The same for a face of any shape. On a line or a quadrilateral, bit 2 of a twist swaps the axes,
 * and then bits 0 and 1 reverse them. */
int kerf_twist_count(kerf_shape face);
int kerf_twist_corner(kerf_shape face, int twist, int corner);

/* What lies across a face that has no neighbour in this mesh. No function here makes a seam: it is
 * for the caller to mark a face that it has joined to another rank, or periodically. */
enum { KERF_NO_SIDE = -1, KERF_SEAM = -2 };

/* In a mesh of several shapes, what lies across a side that is beyond its cell's last face. */
enum { KERF_NO_FACE = -3 };

typedef struct {
  int dimension, tag;
  const char *name; /* "" if it has none */
  kerf_index count;
  /* Rising. Cells in the mesh's dimension; sides in one less, with both of an interior face. */
  kerf_index *members;
} kerf_group;

/* Every vertex belongs to a cell. A simplex lists its vertices rising, except that the last two are
 * swapped where its orientation needs it. The arrays with rows of four are for tetrahedra.
 *
 * In a mixed mesh every cell has rows as long as those of `shape`, and uses the start of each. The
 * rest is 0, but for KERF_NO_FACE in side_across.
 *
 * A part of a mesh is a mesh, perhaps of no cells, whose cut faces are outer faces. However a mesh
 * is split, a cell and its descendants have the same id, tag, corners and order of corners. */
typedef struct {
  kerf_pool pool;
  const char *name; /* for messages: the user's file, or "the box" */
  double unit;      /* metres in one mesh unit */
  kerf_index vertex_count, cell_count;
  double (*vertices)[3]; /* in mesh units */
  union {                /* positively oriented, in order along a space-filling curve */
    kerf_index *corners; /* [cell][corner] */
    kerf_index (*cells)[4];
  };
  kerf_id *cell_tags; /* what the user's file calls each cell, or the cell it was split from */
  kerf_id *cell_ids;  /* unique and not negative, but neither dense nor rising */
  union {
    kerf_index *side_across; /* [side]: the side across it, KERF_NO_SIDE or KERF_SEAM */
    kerf_index (*across)[4];
  };
  union {
    uint8_t *side_twists; /* [side] */
    uint8_t (*twists)[4];
  };
  int group_count;
  kerf_group *groups; /* by falling dimension, then rising tag */
  const char *notes;  /* what the importer found that the user should know, in lines; or "" */
  int map_count;
  double (*maps)[3][4]; /* the distinct rigid maps x' = A x + b declared periodic, as rows [A b] */
  int part_count;       /* 0 if it is not partitioned */
  kerf_index *part_starts; /* [part_count + 1], from 0 to cell_count; or NULL */
  /* Of every cell. In a mixed mesh it is the roomiest of kerf_mesh_shape_set, which gives the
   * dimension and the length of each cell's rows; a part may have no cell of it. */
  kerf_shape shape;
  int degree; /* of the cells' maps: 1 if all are straight, and 3 at most */
  /* [cell][the lattice of that degree]; NULL for degree 1. A point that cells share has the same
   * bits in each, and in `vertices`. */
  double (*nodes)[3];
  /* The same in every part that has the vertex. Those of a refined mesh are hashes, so two distant
   * vertices may share one, though hardly ever. */
  kerf_id *vertex_ids;
  /* [cell][corner], from kerf_mesh_refine alone: the corner lies midway, in the parent's reference
   * cell, between those corners of the parent whose bits are set. */
  uint8_t *origins;
  uint8_t *shapes;       /* [cell]: its kerf_shape; NULL unless the mesh is mixed */
  unsigned other_shapes; /* kerf_mesh_shape_set without `shape`; 0 unless the mesh is mixed */
  bool *affine; /* [cell], or NULL: what kerf_mesh_is_affine inherited through refinement */
} kerf_mesh;

static inline int kerf_mesh_dimension(const kerf_mesh *mesh) {
  return kerf_shapes[mesh->shape].dimension;
}

static inline kerf_shape kerf_mesh_shape(const kerf_mesh *mesh, kerf_index cell) {
  return mesh->shapes ? (kerf_shape)mesh->shapes[cell] : mesh->shape;
}

/* The shapes that the whole mesh may hold, as bits 1 << shape. It is the same in every part, and
 * kerf_mesh_select keeps it. The mesh is mixed if there are several. */
static inline unsigned kerf_mesh_shape_set(const kerf_mesh *mesh) {
  return 1U << mesh->shape | mesh->other_shapes;
}

/* The sides that each cell has room for. It is the same in every part of a mesh. */
static inline int kerf_mesh_face_stride(const kerf_mesh *mesh) {
  return kerf_shapes[mesh->shape].face_count;
}

static inline kerf_index *kerf_mesh_corners(const kerf_mesh *mesh, kerf_index cell) {
  return mesh->corners + (int64_t)cell * kerf_shapes[mesh->shape].corner_count;
}

/* Only above degree 1. */
static inline double (*kerf_mesh_nodes(const kerf_mesh *mesh, kerf_index cell))[3] {
  return mesh->nodes + (int64_t)cell * kerf_lattice_size(mesh->shape, mesh->degree);
}

static inline kerf_index kerf_mesh_side_count(const kerf_mesh *mesh) {
  return kerf_shapes[mesh->shape].face_count * mesh->cell_count;
}

/* A constant divisor is several times faster. */
static inline kerf_index kerf_mesh_side_cell(const kerf_mesh *mesh, kerf_index side) {
  const int faces = kerf_shapes[mesh->shape].face_count;
  return faces == 4 ? side / 4 : side / faces;
}

static inline int kerf_mesh_side_face(const kerf_mesh *mesh, kerf_index side) {
  return side - kerf_shapes[mesh->shape].face_count * kerf_mesh_side_cell(mesh, side);
}

/* Only for a side that is not KERF_NO_FACE. */
static inline kerf_shape kerf_mesh_side_shape(const kerf_mesh *mesh, kerf_index side) {
  return kerf_face_shape(kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, side)),
                         kerf_mesh_side_face(mesh, side));
}

static inline kerf_index kerf_mesh_across(const kerf_mesh *mesh, kerf_index side) {
  return mesh->side_across[side];
}

/* A point of a cell, in the reference cell of kerf/shape.h. In 2D, reference[2] is 0. */
typedef struct {
  kerf_index cell;
  double reference[3];
  /* Of the cells near a point, kerf_mesh_locate takes that of least distance, and of those that of
   * greatest preference. Both depend on the cell and the point alone. */
  double distance, preference;
} kerf_location;

/* Six tetrahedra a brick, filling [0, size]. The faces are groups 1 to 6, named xmin, xmax, ymin,
 * ymax, zmin and zmax, and the cells are group 1, named box. Its maps are the translations
 * by its size along x, y and z. */
kerf_status kerf_mesh_box(const int cells[3], const double size[3], double unit, kerf_mesh **mesh,
                          kerf_error *error);

/* Makes only one part of the box, with all seven groups. Parts differ by at most one brick. */
kerf_status kerf_mesh_box_part(const int cells[3], const double size[3], double unit, int part,
                               int parts, kerf_mesh **mesh, kerf_error *error);

/* The same in cells of any shape. A brick is six tetrahedra, two triangles, two prisms along z, six
 * pyramids about its centre, or one hexahedron or quadrilateral with its axes along x, y and z. In
 * 2D, cells and size have two entries, z is 0, and there are four groups of sides and two maps. */
kerf_status kerf_mesh_box_of(kerf_shape shape, const int *cells, const double *size, double unit,
                             int part, int parts, kerf_mesh **mesh, kerf_error *error);

int kerf_cells_in_brick(kerf_shape shape);

/* Reads a prepared mesh, and refuses one that is damaged or of a later version. */
kerf_status kerf_mesh_read(const char *path, kerf_mesh **mesh, kerf_error *error);

/* Reads and checks only one range of its cells. In a file of N parts the range starts at position
 * part * N / parts of their table, and a file with no table counts as one part. The result has the
 * table only if parts is 1. */
kerf_status kerf_mesh_read_part(const char *path, int part, int parts, kerf_mesh **mesh,
                                kerf_error *error);

/* Writes a prepared mesh, whole or not at all. docs/meshes.md describes the format. */
kerf_status kerf_mesh_write(const kerf_mesh *mesh, const char *path, kerf_error *error);

/* Refuses a mesh that is too large to index, or to build in the memory that is free. Whatever makes
 * a mesh checks this itself; ask first to refuse a series of refinements before it starts. */
kerf_status kerf_mesh_check_size(const char *name, double cell_count, kerf_error *error);

/* The memory alone, for the parts that several processes on this machine will hold. */
kerf_status kerf_mesh_check_memory(const char *name, double cell_count, kerf_error *error);

/* Those two are for straight tetrahedra, and these for any cells: give a mesh's `shape`. */
kerf_status kerf_mesh_check_size_of(kerf_shape shape, int degree, const char *name,
                                    double cell_count, kerf_error *error);
kerf_status kerf_mesh_check_memory_of(kerf_shape shape, int degree, const char *name,
                                      double cell_count, kerf_error *error);

/* Splits every cell into kerf_child_count children, which follow one another in the order of their
 * parents. Child k of id i has id n i + k, where n is 10 if the shape set has pyramids, and
 * otherwise 2^dimension. Child k of a hexahedron or quadrilateral lies at its corner k, and has its
 * axes. A pyramid becomes six pyramids and then four tetrahedra, so that its mesh is mixed; `shape`
 * and the strides never change. Seams become outer faces.
 *
 * The children follow the parent's map exactly, except in a pyramid that is not affine, whose map
 * is rational. There they interpolate it at their own nodes. They still fill the same region and
 * follow its faces exactly, but the faces between them lie slightly elsewhere. It refuses a
 * pyramid so warped that this tangles a child. */
kerf_status kerf_mesh_refine(const kerf_mesh *coarse, kerf_mesh **fine, kerf_error *error);

static inline int kerf_child_count(kerf_shape shape) {
  return shape == KERF_PYRAMID ? 10 : 1 << kerf_shapes[shape].dimension;
}

/* The shape set of a mesh after one refinement or more. */
static inline unsigned kerf_refined_shape_set(unsigned shape_set) {
  return shape_set | (shape_set >> KERF_PYRAMID & 1) << KERF_TET;
}

/* The cells that one cell, or a mesh, becomes in so many refinements. */
double kerf_descendant_count(kerf_shape shape, int refinements);
double kerf_mesh_refined_count(const kerf_mesh *mesh, int refinements);

/* The cells c with keep[c], in the same order. Faces towards the others become outer faces.
 * Seams stay, with their twists. */
kerf_status kerf_mesh_select(const kerf_mesh *whole, const bool *keep, kerf_mesh **part,
                             kerf_error *error);

/* The same cells and vertices, with the cells sorted by their part, from 0 to parts - 1, and
 * otherwise in the same order. */
kerf_status kerf_mesh_arrange(const kerf_mesh *whole, const int32_t *part_of_cell, int parts,
                              kerf_mesh **arranged, kerf_error *error);

/* Refuses any other mesh, as not supported yet by `user`, and says how to mesh it instead. */
kerf_status kerf_mesh_require_straight_tets(const kerf_mesh *mesh, const char *user,
                                            kerf_error *error);

/* Accepts NULL. */
void kerf_mesh_destroy(kerf_mesh *mesh);

/* False for a point outside the mesh by more than a millionth of a cell. Of cells that share the
 * point, it picks one that does not depend on the order of the cells. It visits every cell. In
 * 2D it ignores z. */
bool kerf_mesh_locate(const kerf_mesh *mesh, const double point[3], kerf_location *location);

/* The same for many points, in one visit. A point that is not found gets the cell -1, and ranks
 * behind any that is. */
void kerf_mesh_locate_all(const kerf_mesh *mesh, size_t count, const double (*points)[3],
                          kerf_location *locations);

/* The inverse of kerf_mesh_locate. A cell's map is the Lagrange interpolant of its nodes. That of a
 * pyramid is rational, in Bergot's space, and is a polynomial on each face. */
void kerf_mesh_position(const kerf_mesh *mesh, kerf_index cell, const double reference[3],
                        double point[3]);

/* columns[i] is the derivative of the position by reference[i]; in 2D the last is (0, 0, 1).
 * Returns the determinant. At a pyramid's apex it is the limit from the centre of the base. */
double kerf_mesh_jacobian(const kerf_mesh *mesh, kerf_index cell, const double reference[3],
                          double columns[3][3]);

/* Whether the cell's Jacobian is constant: its corners are within 1e-5 of an affine cell's, in the
 * reference coordinates, and its other nodes within 1e-5 of its diameter and 1e-3 in those
 * coordinates. A child of kerf_mesh_refine has its parent's answer, even if it is a straight
 * tetrahedron in a pyramid that is not affine. */
bool kerf_mesh_is_affine(const kerf_mesh *mesh, kerf_index cell);

/* The Jacobian in a mesh of straight tetrahedra: edges[i] = v[i + 1] - v0, and six times its
 * volume. */
double kerf_mesh_edges(const kerf_mesh *mesh, kerf_index cell, double edges[3][3]);

/* Of the vertices and nodes. With no cells, low is INFINITY and high is -INFINITY. */
void kerf_mesh_bounds(const kerf_mesh *mesh, double low[3], double high[3]);

#endif
