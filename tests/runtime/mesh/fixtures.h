/* Meshes and files for the tests of the mesh and the importer. */
#ifndef TESTS_RUNTIME_MESH_FIXTURES_H
#define TESTS_RUNTIME_MESH_FIXTURES_H

#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"
#include "tests/support/support.h"

#include <kerf/import.h>

#define IMPORTER "build/lib/kerf/kerf-import"
#define PARTITIONER "build/lib/kerf/kerf-partition"

/* Sums of a few thousand terms, each right to rounding. */
#define ASSERT_CLOSE(value, exact) ck_assert_double_eq_tol((value) / (exact), 1, 1e-11)

/* [0, size]^3 in `bricks` along each axis, in metres. */
kerf_mesh *make_cube(int bricks, double size);
kerf_mesh *make_refined(const kerf_mesh *coarse);

/* A box of 3 x 2 x 2 bricks, or 3 x 2, whose cells list their corners in all sorts of ways. It has
 * no groups of sides. Its lattice of degree 1, 2 or 3 has whole coordinates. */
kerf_mesh *make_turned(kerf_shape shape);
extern const double TURNED_SIZE[3];

/* A polynomial of this degree that bends that box a little, and leaves z alone in 2D. */
void bend(int dimension, int degree, const double from[3], double to[3]);

/* The same box, bent. */
kerf_mesh *make_bent(kerf_shape shape, int degree);

/* The sets of shapes that make_mixed takes: all of 3D, all of 2D, then prisms and pyramids alone.
 */
enum { MIXTURES = 4 };
extern const unsigned MIXED_SHAPES[MIXTURES];

/* That box in cells of several shapes, bent to a degree, or straight for degree 0. In 3D each shape
 * meets each other that it can. It is ordered as the importer does, from corners that are listed in
 * ways that depend on the seed. Its cells are group 1, and its outer sides are group 1. */
kerf_mesh *make_mixed(unsigned shape_set, int degree, int seed);

/* Orders and matches a mesh as the importer does. It loses its groups. */
void rebuild(kerf_mesh *mesh);

/* Fails the test if there is no such group. */
const kerf_group *find_group(const kerf_mesh *mesh, int dimension, int tag);

/* In 2D these are an area and a length. */
double mesh_volume(const kerf_mesh *mesh);
double outer_area(const kerf_mesh *mesh);

/* An interior face counts twice, once for each side. */
double group_measure(const kerf_mesh *mesh, int dimension, int tag);

/* Checks the promises of kerf/mesh.h. */
void assert_sound(const kerf_mesh *mesh);

/* Every cell is a brick with its axes along x, y and z. */
void assert_cartesian(const kerf_mesh *mesh, double tolerance);

/* The same vertices, cells and faces, in the same order. */
void assert_same_cells(const kerf_mesh *a, const kerf_mesh *b);

/* An MSH 2.2 file in the making. An empty one is {0}. */
typedef struct {
  const char *names; /* what goes between $PhysicalNames and its end, or NULL */
  kerf_text nodes, elements;
  int node_count, element_count;
} draft;

enum {
  MSH_TRIANGLE = 2,
  MSH_QUAD = 3,
  MSH_TET = 4,
  MSH_HEX = 5,
  MSH_PRISM = 6,
  MSH_PYRAMID = 7,
  MSH_TET10 = 11
};

/* Nodes and elements are tagged from 1. Every element is in elementary entity 1. */
void draft_node(draft *file, double x, double y, double z);
void draft_element(draft *file, int type, int group, const char *nodes);

/* Adds straight cells, with nodes of their own, moved by shift. */
void draft_cells(draft *file, const kerf_mesh *mesh, const double shift[3], int group);

/* Releases the draft. */
const char *draft_text(draft *file);

/* These prepare a file; a unit of 0 means metres. */
kerf_mesh *import_mesh(kerf_import request);
kerf_mesh *import_text(const char *name, const char *text);

/* The message with which the file is refused as bad input. It names the file, and the earlier
 * prepared mesh is untouched. */
const char *refusal(kerf_import request);
const char *refusal_of_text(const char *name, const char *text);

const char *describe(const char *path, bool json);

/* The text with its first `old` replaced. */
const char *replaced(const char *text, const char *old, const char *new);

#endif
