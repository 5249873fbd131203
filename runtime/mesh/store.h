/* What the writer and the reader of a prepared mesh agree on. docs/meshes.md is the reference. */
#ifndef RUNTIME_MESH_STORE_H
#define RUNTIME_MESH_STORE_H

#include <hdf5.h>
#include <kerf/shape.h>
#include <stdio.h>

enum { STORE_VERSION = 3 };

/* The earliest version that holds such cells, which is the one that is written. */
static inline int store_version(unsigned shape_set, int degree) {
  const kerf_shape shape = kerf_roomiest_shape(shape_set);
  if (shape_set != 1U << shape || shape == KERF_PRISM || shape == KERF_PYRAMID)
    return 3;
  return shape == KERF_TET && degree == 1 ? 1 : 2;
}

/* Attributes of the root */
#define STORE_VERSION_NAME "kerf_mesh_version"
#define STORE_UNIT "unit"
#define STORE_SHAPE_SET "shape_set" /* from version 3 */

/* Datasets */
#define STORE_NAME "name"
#define STORE_NOTES "notes"
#define STORE_VERTICES "vertices"
#define STORE_GROUPS "groups/table"
#define STORE_GROUP_NAMES "groups/names"
#define STORE_MEMBER_CELLS "groups/cells"
#define STORE_MEMBER_FACES "groups/faces"

/* Datasets that a file may lack */
#define STORE_PARTS "parts"
#define STORE_MAPS "maps"

/* Datasets in the folder of a kind of cell. A file may lack the ids, and straight cells the nodes.
 */
#define STORE_CORNERS "/vertices"
#define STORE_TAGS "/tags"
#define STORE_IDS "/ids"
#define STORE_NEIGHBOURS "/neighbours"
#define STORE_NEIGHBOUR_FACES "/neighbour_faces"
#define STORE_TWISTS "/twists"
#define STORE_NODES "/nodes"
#define STORE_SHAPES "/shapes" /* only in a mixed mesh */

_Static_assert(KERF_TET == 0 && KERF_HEX == 1 && KERF_TRI == 2 && KERF_QUAD == 3 &&
                   KERF_PRISM == 5 && KERF_PYRAMID == 6,
               "files hold these numbers");

typedef struct {
  char text[48];
} store_name;

/* Such as cells/hex27/tags; with "" the folder itself. */
static inline store_name store_cell_name(kerf_shape shape, int degree, const char *dataset) {
  store_name name;
  snprintf(name.text, sizeof name.text, "cells/%s%d%s", kerf_shapes[shape].name,
           kerf_lattice_size(shape, degree), dataset);
  return name;
}

enum { STORE_MAP_COLUMNS = 12 };

/* The columns of STORE_GROUPS */
enum { STORE_GROUP_DIMENSION, STORE_GROUP_TAG, STORE_GROUP_COUNT, STORE_GROUP_COLUMNS };

/* Stops HDF5 from printing its error stack, and returns file access properties for the caller to
 * close. They take no lock: a prepared mesh never changes once it has its name. */
static inline hid_t store_access(void) {
  H5dont_atexit(); /* its own clean-up crashes on a file that failed to close */
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);
  return access;
}

#endif
