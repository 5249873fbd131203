/* Writes a prepared mesh. The same mesh always gives the same bytes. */
#include "runtime/mesh/store.h"

#include <errno.h>
#include <kerf/mesh.h>
#include <kerf/text.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Rows of nodes are long, so a chunk has fewer of them. */
enum { CHUNK_ROWS = 1 << 14, CHUNK_VALUES = 1 << 17 };

/* After the first failure every call does nothing. */
typedef struct {
  hid_t file;
  bool failed;
} writer;

static hid_t timeless(hid_t kind) {
  const hid_t properties = H5Pcreate(kind);
  H5Pset_obj_track_times(properties, false);
  return properties;
}

static void write_attribute(writer *out, const char *name, hid_t type, const void *value) {
  const hid_t space = H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Acreate2(out->file, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
  out->failed |= H5Awrite(attribute, type, value) < 0;
  out->failed |= H5Aclose(attribute) < 0;
  H5Sclose(space);
}

static void write_folder(writer *out, const char *name) {
  const hid_t properties = timeless(H5P_GROUP_CREATE);
  out->failed |= H5Gclose(H5Gcreate2(out->file, name, H5P_DEFAULT, properties, H5P_DEFAULT)) < 0;
  H5Pclose(properties);
}

/* Each chunk has a checksum of its own, so a range of rows can be read and verified alone. */
static void write_array(writer *out, const char *name, hid_t type, size_t rows, size_t columns,
                        const void *values) {
  if (out->failed)
    return;
  const int rank = columns > 1 ? 2 : 1;
  const hsize_t shape[2] = {rows, columns};
  const hid_t space = H5Screate_simple(rank, shape, NULL);
  const hid_t properties = timeless(H5P_DATASET_CREATE);
  if (rows > 0) {
    const size_t most = columns * CHUNK_ROWS > CHUNK_VALUES ? CHUNK_VALUES / columns : CHUNK_ROWS;
    H5Pset_chunk(properties, rank, (const hsize_t[]){rows < most ? rows : most, columns});
    H5Pset_fletcher32(properties);
  }
  const hid_t set = H5Dcreate2(out->file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
  out->failed |= rows > 0 && H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0;
  out->failed |= H5Dclose(set) < 0;
  H5Pclose(properties);
  H5Sclose(space);
}

static void write_text(writer *out, const char *name, const char *text) {
  write_array(out, name, H5T_NATIVE_UINT8, strlen(text) + 1, 1, text);
}

static void write_cell_rows(writer *out, const kerf_mesh *mesh, const char *dataset, hid_t type,
                            size_t columns, const void *values) {
  write_array(out, store_cell_name(mesh->shape, mesh->degree, dataset).text, type, mesh->cell_count,
              columns, values);
}

static kerf_status write_cells(writer *out, const kerf_mesh *mesh, kerf_pool *scratch,
                               kerf_error *error) {
  const kerf_shape_facts *facts = &kerf_shapes[mesh->shape];
  const kerf_index sides = kerf_mesh_side_count(mesh);
  kerf_index *neighbours = NULL;
  uint8_t *faces = NULL, *twists = NULL;
  KERF_TAKE(scratch, twists, sides, error);
  KERF_TAKE(scratch, neighbours, sides, error);
  KERF_TAKE(scratch, faces, sides, error);
  for (kerf_index side = 0; side < sides; side++) {
    const kerf_index other = mesh->side_across[side];
    neighbours[side] = other < 0 ? -1 : kerf_mesh_side_cell(mesh, other);
    faces[side] = other < 0 ? 0 : kerf_mesh_side_face(mesh, other);
    twists[side] = other == KERF_SEAM ? 0 : mesh->side_twists[side];
  }
  write_folder(out, "cells");
  write_folder(out, store_cell_name(mesh->shape, mesh->degree, "").text);
  write_cell_rows(out, mesh, STORE_CORNERS, H5T_NATIVE_INT32, facts->corner_count, mesh->corners);
  write_cell_rows(out, mesh, STORE_TAGS, H5T_NATIVE_INT64, 1, mesh->cell_tags);
  write_cell_rows(out, mesh, STORE_IDS, H5T_NATIVE_INT64, 1, mesh->cell_ids);
  write_cell_rows(out, mesh, STORE_NEIGHBOURS, H5T_NATIVE_INT32, facts->face_count, neighbours);
  write_cell_rows(out, mesh, STORE_NEIGHBOUR_FACES, H5T_NATIVE_UINT8, facts->face_count, faces);
  write_cell_rows(out, mesh, STORE_TWISTS, H5T_NATIVE_UINT8, facts->face_count, twists);
  if (mesh->shapes)
    write_cell_rows(out, mesh, STORE_SHAPES, H5T_NATIVE_UINT8, 1, mesh->shapes);
  if (mesh->nodes)
    write_cell_rows(out, mesh, STORE_NODES, H5T_NATIVE_DOUBLE,
                    3 * kerf_lattice_size(mesh->shape, mesh->degree), mesh->nodes);
  return KERF_OK;
}

static kerf_status write_members(writer *out, const kerf_mesh *mesh, kerf_pool *scratch,
                                 kerf_error *error) {
  size_t count = 0, next = 0;
  kerf_index *cells = NULL;
  uint8_t *faces = NULL;
  for (int g = 0; g < mesh->group_count; g++)
    count += mesh->groups[g].count;
  KERF_TAKE(scratch, cells, count, error);
  KERF_TAKE(scratch, faces, count, error);
  for (int g = 0; g < mesh->group_count; g++) {
    const kerf_group *group = &mesh->groups[g];
    const int per_cell =
        group->dimension == kerf_mesh_dimension(mesh) ? 1 : kerf_shapes[mesh->shape].face_count;
    for (kerf_index m = 0; m < group->count; m++, next++) {
      cells[next] = group->members[m] / per_cell;
      faces[next] = group->members[m] % per_cell;
    }
  }
  write_array(out, STORE_MEMBER_CELLS, H5T_NATIVE_INT32, count, 1, cells);
  write_array(out, STORE_MEMBER_FACES, H5T_NATIVE_UINT8, count, 1, faces);
  return KERF_OK;
}

static kerf_status write_groups(writer *out, const kerf_mesh *mesh, kerf_pool *scratch,
                                kerf_error *error) {
  int64_t(*table)[STORE_GROUP_COLUMNS] = NULL;
  kerf_text names = {0};
  KERF_TAKE(scratch, table, mesh->group_count, error);
  for (int g = 0; g < mesh->group_count; g++) {
    const kerf_group *group = &mesh->groups[g];
    table[g][STORE_GROUP_DIMENSION] = group->dimension;
    table[g][STORE_GROUP_TAG] = group->tag;
    table[g][STORE_GROUP_COUNT] = group->count;
    kerf_text_append(&names, group->name, strlen(group->name) + 1);
  }
  write_folder(out, "groups");
  write_array(out, STORE_GROUPS, H5T_NATIVE_INT64, mesh->group_count, STORE_GROUP_COLUMNS, table);
  write_array(out, STORE_GROUP_NAMES, H5T_NATIVE_UINT8, names.length, 1, names.data);
  const kerf_status status = kerf_text_check(&names, error);
  kerf_text_release(&names);
  return status == KERF_OK ? write_members(out, mesh, scratch, error) : status;
}

static kerf_status write_contents(writer *out, const kerf_mesh *mesh, kerf_pool *scratch,
                                  kerf_error *error) {
  const unsigned shape_set = kerf_mesh_shape_set(mesh);
  const int version = store_version(shape_set, mesh->degree);
  write_attribute(out, STORE_VERSION_NAME, H5T_NATIVE_INT, &version);
  write_attribute(out, STORE_UNIT, H5T_NATIVE_DOUBLE, &mesh->unit);
  if (version >= 3)
    write_attribute(out, STORE_SHAPE_SET, H5T_NATIVE_UINT, &shape_set);
  write_text(out, STORE_NAME, mesh->name);
  write_text(out, STORE_NOTES, mesh->notes);
  write_array(out, STORE_VERTICES, H5T_NATIVE_DOUBLE, mesh->vertex_count, 3, mesh->vertices);
  if (mesh->part_count > 0)
    write_array(out, STORE_PARTS, H5T_NATIVE_INT32, (size_t)mesh->part_count + 1, 1,
                mesh->part_starts);
  if (mesh->map_count > 0)
    write_array(out, STORE_MAPS, H5T_NATIVE_DOUBLE, mesh->map_count, STORE_MAP_COLUMNS, mesh->maps);
  KERF_TRY(write_cells(out, mesh, scratch, error));
  return write_groups(out, mesh, scratch, error);
}

/* The layout of HDF5 1.10 is the first to have checksums on all of a file's structure. */
static writer create_file(const char *path) {
  const hid_t access = store_access(), creation = timeless(H5P_FILE_CREATE);
  H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
  const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
  H5Pclose(creation);
  H5Pclose(access);
  return (writer){.file = file, .failed = file < 0};
}

static kerf_status write_and_rename(const kerf_mesh *mesh, const char *path, kerf_pool *scratch,
                                    kerf_error *error) {
  char *draft = NULL;
  KERF_FORMAT(scratch, draft, error, "%s.%d.part", path, (int)getpid());
  writer out = create_file(draft);
  kerf_status status = out.failed ? KERF_OK : write_contents(&out, mesh, scratch, error);
  out.failed |= out.file >= 0 && H5Fclose(out.file) < 0;
  if (status == KERF_OK && (out.failed || rename(draft, path) != 0))
    status = KERF_FAIL(error, "cannot write %s: %s", path, strerror(errno));
  if (status != KERF_OK)
    unlink(draft);
  return status;
}

kerf_status kerf_mesh_write(const kerf_mesh *mesh, const char *path, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = write_and_rename(mesh, path, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
