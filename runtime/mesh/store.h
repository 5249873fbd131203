/* What the writer and the reader of a prepared mesh agree on. docs/meshes.md is the reference. */
#ifndef RUNTIME_MESH_STORE_H
#define RUNTIME_MESH_STORE_H

#include <hdf5.h>

enum { STORE_VERSION = 1 };

/* Attributes of the root */
#define STORE_VERSION_NAME "kerf_mesh_version"
#define STORE_UNIT "unit"

/* Datasets */
#define STORE_NAME "name"
#define STORE_NOTES "notes"
#define STORE_VERTICES "vertices"
#define STORE_CORNERS "cells/tet4/vertices"
#define STORE_TAGS "cells/tet4/tags"
#define STORE_NEIGHBOURS "cells/tet4/neighbours"
#define STORE_NEIGHBOUR_FACES "cells/tet4/neighbour_faces"
#define STORE_TWISTS "cells/tet4/twists"
#define STORE_GROUPS "groups/table"
#define STORE_GROUP_NAMES "groups/names"
#define STORE_MEMBER_CELLS "groups/cells"
#define STORE_MEMBER_FACES "groups/faces"

/* Datasets that a file may lack */
#define STORE_IDS "cells/tet4/ids"
#define STORE_PARTS "parts"
#define STORE_MAPS "maps"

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
