/* Reads a prepared mesh, trusting nothing in it. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/store.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  hid_t file;
  kerf_pool scratch;
  kerf_error *error;
} reader;

static kerf_status unreadable(const reader *in, const char *name) {
  return KERF_REFUSE(in->error, "\"%s\" is missing, misshapen or fails its checksum", name);
}

static kerf_status read_attribute(const reader *in, const char *name, hid_t type, void *value) {
  const hid_t attribute = H5Aopen(in->file, name, H5P_DEFAULT), space = H5Aget_space(attribute);
  const bool read =
      H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
  H5Sclose(space);
  H5Aclose(attribute);
  return read ? KERF_OK : unreadable(in, name);
}

/* Also requires that the file stores every value, so no claimed size outgrows the file. */
static kerf_status count_rows(const reader *in, const char *name, size_t columns, size_t *rows) {
  const hid_t set = H5Dopen2(in->file, name, H5P_DEFAULT), space = H5Dget_space(set);
  hsize_t shape[2] = {0, 1};
  const bool sound = H5Sget_simple_extent_ndims(space) == (columns > 1 ? 2 : 1) &&
                     H5Sget_simple_extent_dims(space, shape, NULL) >= 0 && shape[1] == columns &&
                     shape[0] <= H5Dget_storage_size(set) / columns;
  H5Sclose(space);
  H5Dclose(set);
  *rows = shape[0];
  return sound ? KERF_OK : unreadable(in, name);
}

/* HDF5 converts from the stored width, and turns what does not fit into the nearest limit. */
static kerf_status read_array(const reader *in, const char *name, hid_t type, size_t rows,
                              size_t columns, void *values) {
  size_t stored = 0;
  KERF_TRY(count_rows(in, name, columns, &stored));
  const hid_t set = H5Dopen2(in->file, name, H5P_DEFAULT);
  const bool read =
      stored == rows && H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
  H5Dclose(set);
  return read ? KERF_OK : unreadable(in, name);
}

/* Reads `count` strings that lie end to end, each with its NUL. */
static kerf_status read_strings(const reader *in, const char *name, size_t count, kerf_pool *pool,
                                const char **first) {
  size_t length = 0, ends = 0;
  char *bytes = NULL;
  KERF_TRY(count_rows(in, name, 1, &length));
  KERF_TAKE(pool, bytes, length, in->error);
  KERF_TRY(read_array(in, name, H5T_NATIVE_UINT8, length, 1, bytes));
  for (size_t i = 0; i < length; i++)
    ends += bytes[i] == '\0';
  *first = bytes;
  return ends == count ? KERF_OK : unreadable(in, name);
}

/* per_cell * cell + face, or a number that validation refuses. */
static kerf_index join(const kerf_mesh *mesh, int per_cell, kerf_index cell, int face) {
  const bool exists = cell >= 0 && cell < mesh->cell_count && face >= 0 && face < per_cell;
  return exists ? per_cell * cell + face : INT32_MIN;
}

static kerf_status read_cells(reader *in, kerf_mesh *mesh) {
  const size_t count = mesh->cell_count;
  int8_t(*faces)[4] = NULL;
  KERF_TAKE(&in->scratch, faces, count, in->error);
  KERF_TRY(read_array(in, STORE_CORNERS, H5T_NATIVE_INT32, count, 4, mesh->cells));
  KERF_TRY(read_array(in, STORE_TAGS, H5T_NATIVE_INT64, count, 1, mesh->cell_tags));
  KERF_TRY(read_array(in, STORE_NEIGHBOURS, H5T_NATIVE_INT32, count, 4, mesh->across));
  KERF_TRY(read_array(in, STORE_NEIGHBOUR_FACES, H5T_NATIVE_INT8, count, 4, faces));
  KERF_TRY(read_array(in, STORE_TWISTS, H5T_NATIVE_UINT8, count, 4, mesh->twists));
  for (size_t c = 0; c < count; c++)
    for (int f = 0; f < 4; f++) {
      const kerf_index neighbour = mesh->across[c][f];
      mesh->across[c][f] = neighbour == -1 ? KERF_NO_SIDE : join(mesh, 4, neighbour, faces[c][f]);
    }
  return KERF_OK;
}

static kerf_status read_group_table(reader *in, kerf_mesh *mesh, size_t *member_count) {
  int64_t(*table)[STORE_GROUP_COLUMNS] = NULL;
  const char *name = NULL;
  KERF_TAKE(&in->scratch, table, mesh->group_count, in->error);
  KERF_TRY(read_array(in, STORE_GROUPS, H5T_NATIVE_INT64, mesh->group_count, STORE_GROUP_COLUMNS,
                      table));
  KERF_TRY(read_strings(in, STORE_GROUP_NAMES, mesh->group_count, &mesh->pool, &name));
  for (int g = 0; g < mesh->group_count; g++) {
    for (int i = 0; i < STORE_GROUP_COLUMNS; i++)
      if (table[g][i] < 0 || table[g][i] > INT_MAX)
        return unreadable(in, STORE_GROUPS);
    mesh->groups[g] = (kerf_group){.dimension = (int)table[g][STORE_GROUP_DIMENSION],
                                   .tag = (int)table[g][STORE_GROUP_TAG],
                                   .count = (kerf_index)table[g][STORE_GROUP_COUNT],
                                   .name = name};
    name += strlen(name) + 1;
    *member_count += mesh->groups[g].count;
  }
  return KERF_OK;
}

static kerf_status read_groups(reader *in, kerf_mesh *mesh) {
  size_t count = 0, stored = 0;
  kerf_index *cells = NULL;
  int8_t *faces = NULL;
  KERF_TRY(read_group_table(in, mesh, &count));
  KERF_TRY(count_rows(in, STORE_MEMBER_CELLS, 1, &stored));
  KERF_TAKE(&mesh->pool, cells, stored, in->error);
  KERF_TAKE(&in->scratch, faces, stored, in->error);
  KERF_TRY(read_array(in, STORE_MEMBER_CELLS, H5T_NATIVE_INT32, count, 1, cells));
  KERF_TRY(read_array(in, STORE_MEMBER_FACES, H5T_NATIVE_INT8, count, 1, faces));
  for (int g = 0; g < mesh->group_count; g++) {
    kerf_group *group = &mesh->groups[g];
    group->members = cells;
    for (kerf_index m = 0; m < group->count; m++, cells++, faces++)
      *cells = join(mesh, group->dimension == 3 ? 1 : 4, *cells, *faces);
  }
  return KERF_OK;
}

typedef struct {
  size_t vertices, cells, groups;
  double unit;
  const char *name;
} header;

static kerf_status read_header(reader *in, header *found) {
  KERF_TRY(read_attribute(in, STORE_UNIT, H5T_NATIVE_DOUBLE, &found->unit));
  KERF_TRY(read_strings(in, STORE_NAME, 1, &in->scratch, &found->name));
  KERF_TRY(count_rows(in, STORE_VERTICES, 3, &found->vertices));
  KERF_TRY(count_rows(in, STORE_CORNERS, 4, &found->cells));
  KERF_TRY(count_rows(in, STORE_GROUPS, STORE_GROUP_COLUMNS, &found->groups));
  if (found->cells == 0 || found->vertices > 4 * found->cells || found->groups > INT_MAX)
    return KERF_REFUSE(in->error, "it has %zu cells, %zu vertices and %zu groups", found->cells,
                       found->vertices, found->groups);
  return KERF_OK;
}

static kerf_status read_body(reader *in, kerf_mesh *mesh) {
  KERF_TRY(read_strings(in, STORE_NOTES, 1, &mesh->pool, &mesh->notes));
  KERF_TRY(
      read_array(in, STORE_VERTICES, H5T_NATIVE_DOUBLE, mesh->vertex_count, 3, mesh->vertices));
  KERF_TRY(read_cells(in, mesh));
  KERF_TRY(read_groups(in, mesh));
  return kerf_mesh_validate(mesh, in->error);
}

static kerf_status as_damage(kerf_status status, const char *path, kerf_error *error) {
  if (status != KERF_BAD_INPUT)
    return status;
  return KERF_REFUSE(error, "%s is damaged: %s; prepare it again from the original mesh", path,
                     error->message);
}

static kerf_status read_file(reader *in, const char *path, kerf_mesh **mesh) {
  kerf_error *error = in->error;
  int version = 0;
  header found;
  if (read_attribute(in, STORE_VERSION_NAME, H5T_NATIVE_INT, &version) != KERF_OK || version < 1)
    return KERF_REFUSE(error,
                       "%s is not a prepared kerf mesh, or is truncated or damaged; prepare it "
                       "again, or use the .msh, .geo or .step file",
                       path);
  if (version > STORE_VERSION)
    return KERF_REFUSE(error,
                       "%s is a prepared mesh of version %d, and this kerf reads up to version %d; "
                       "use a newer kerf, or prepare the mesh again with this one",
                       path, version, STORE_VERSION);
  KERF_TRY(as_damage(read_header(in, &found), path, error));
  KERF_TRY(kerf_mesh_create(found.name, found.unit, (int64_t)found.vertices, (int64_t)found.cells,
                            (int)found.groups, mesh, error));
  return as_damage(read_body(in, *mesh), path, error);
}

kerf_status kerf_mesh_read(const char *path, kerf_mesh **mesh, kerf_error *error) {
  *mesh = NULL;
  if (access(path, R_OK) != 0)
    return KERF_REFUSE(error, "cannot read the prepared mesh %s: %s", path, strerror(errno));
  const hid_t properties = store_access();
  reader in = {.file = H5Fopen(path, H5F_ACC_RDONLY, properties), .error = error};
  const kerf_status status = read_file(&in, path, mesh);
  H5Fclose(in.file);
  H5Pclose(properties);
  return kerf_mesh_finish(status, &in.scratch, mesh);
}
