/* Fields for ParaView: VTU files of Lagrange cells, and PVD files that list them in time. */
#ifndef KERF_VTK_H
#define KERF_VTK_H

#include <kerf/mesh.h>

/* The nodes of a tetrahedron at that order, and of a hexahedron, which has the most. */
enum { KERF_VTU_ORDER_LIMIT = 8, KERF_VTU_NODE_LIMIT = 165, KERF_VTU_ANY_NODE_LIMIT = 729 };

/* Fills the reference coordinates of the equally spaced nodes of a Lagrange tetrahedron, in VTK's
 * order, and returns their number. */
int kerf_vtu_nodes(int order, double nodes[KERF_VTU_NODE_LIMIT][3]);

/* The same for a cell of any shape. nodes has room for kerf_lattice_size(shape, order). */
int kerf_vtu_nodes_of(kerf_shape shape, int order, double (*nodes)[3]);

typedef struct {
  const char *name;
  int components;
} kerf_vtu_field;

/* Cells share no points, so fields may jump between them. Coordinates are in mesh units. The
 * points lie on the cells' maps, which an order of at least the mesh's degree reproduces.
 * A pyramid is written as two tetrahedra that share its points, and both have its label. They
 * reproduce polynomials, and interpolate its rational terms. */
typedef struct {
  const kerf_mesh *mesh;
  int order;
  double time;
  int field_count;
  const kerf_vtu_field *fields;
  /* Fills values[node][components] of one field in one cell, at kerf_vtu_nodes_of its shape. It is
   * called from many threads. */
  void (*evaluate)(const void *context, int field, kerf_index cell, double *values);
  const void *context;
  const char *label_name; /* of an integer a cell; NULL for none */
  const int32_t *labels;
  /* With no mesh it is a cloud, and each of these points stands for a cell with one node. */
  kerf_index point_count;
  const double (*points)[3];
} kerf_vtu;

/* Needs a few megabytes, whatever the mesh. A failure leaves no file. */
kerf_status kerf_vtu_write(const char *path, const kerf_vtu *grid, kerf_error *error);

/* Lists grids like this one as the pieces of one. They are named relative to path. */
kerf_status kerf_pvtu_write(const char *path, const kerf_vtu *grid, const char *const *pieces,
                            int count, kerf_error *error);

/* An empty collection is {.path = ...}, which it borrows. */
typedef struct {
  const char *path;
  int64_t ending; /* where the closing tags start; 0 before the first entry */
} kerf_pvd;

/* Adds a file, named relative to the collection, which is complete after every call. */
kerf_status kerf_pvd_add(kerf_pvd *collection, double time, const char *file, kerf_error *error);

#endif
