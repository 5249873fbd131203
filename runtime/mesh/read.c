/* Reads a range of the cells of a prepared mesh, trusting nothing in it. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/rows.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { PAGE = 1 << 12 }; /* vertices are found and read in pages, so distant ones cost nothing */

typedef struct {
  kerf_store_reader store;
  kerf_pool scratch;
  const char *name;
  double unit;
  unsigned shape_set;
  kerf_shape shape; /* the roomiest */
  uint8_t *shapes;  /* of the wanted cells, if the mesh is mixed */
  int degree, corner_count, face_count;
  size_t vertices, cells, groups; /* in the file */
  int part_count;
  kerf_index *part_starts;
  kerf_index first, count; /* the cells that are wanted */
  kerf_index **pages;      /* NULL, or for each vertex its number in the part plus 1, or 0 */
  kerf_index vertex_count;
} reader;

static store_name cell_name(const reader *in, const char *dataset) {
  return store_cell_name(in->shape, in->degree, dataset);
}

/* Its shapes must have one dimension, and the roomiest must be that of the folder. */
static kerf_status read_shape_set(reader *in) {
  unsigned allowed = 0;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    allowed |= (unsigned)(kerf_shapes[shape].dimension == kerf_shapes[in->shape].dimension)
               << shape;
  KERF_TRY(kerf_store_read_attribute(&in->store, STORE_SHAPE_SET, H5T_NATIVE_UINT, &in->shape_set));
  if (in->shape_set & ~allowed || kerf_roomiest_shape(in->shape_set) != in->shape)
    return kerf_store_unreadable(&in->store, STORE_SHAPE_SET);
  return KERF_OK;
}

/* Version 1 has only straight tetrahedra, and later ones any one folder of cells. */
static kerf_status find_kind(reader *in, int version) {
  int found = 0;
  in->shape = KERF_TET;
  in->degree = 1;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT && version > 1; shape++)
    for (int degree = 1; degree <= KERF_DEGREE_LIMIT && shape != KERF_LINE; degree++)
      if (!kerf_store_lacks(&in->store, store_cell_name(shape, degree, "").text)) {
        in->shape = shape;
        in->degree = degree;
        found++;
      }
  in->corner_count = kerf_shapes[in->shape].corner_count;
  in->face_count = kerf_shapes[in->shape].face_count;
  in->shape_set = 1U << in->shape;
  if (version > 1 && found != 1)
    return kerf_store_unreadable(&in->store, "cells");
  return version >= 3 ? read_shape_set(in) : KERF_OK;
}

static kerf_status read_header(reader *in) {
  kerf_store_reader *store = &in->store;
  KERF_TRY(kerf_store_read_attribute(store, STORE_UNIT, H5T_NATIVE_DOUBLE, &in->unit));
  KERF_TRY(kerf_store_read_strings(store, STORE_NAME, 1, &in->scratch, &in->name));
  KERF_TRY(kerf_store_count_rows(store, STORE_VERTICES, 3, &in->vertices));
  KERF_TRY(kerf_store_count_rows(store, cell_name(in, STORE_CORNERS).text, in->corner_count,
                                 &in->cells));
  KERF_TRY(kerf_store_count_rows(store, STORE_GROUPS, STORE_GROUP_COLUMNS, &in->groups));
  if (in->cells == 0 || in->cells > (size_t)INT32_MAX / in->corner_count ||
      in->vertices > in->corner_count * in->cells || in->groups > INT_MAX)
    return KERF_REFUSE(store->error, "it has %zu cells, %zu vertices and %zu groups", in->cells,
                       in->vertices, in->groups);
  return KERF_OK;
}

static kerf_status read_parts(reader *in) {
  kerf_store_reader *store = &in->store;
  size_t rows = 0;
  if (kerf_store_lacks(store, STORE_PARTS))
    return KERF_OK;
  KERF_TRY(kerf_store_count_rows(store, STORE_PARTS, 1, &rows));
  if (rows < 2 || rows > INT_MAX)
    return kerf_store_unreadable(store, STORE_PARTS);
  KERF_TAKE(&in->scratch, in->part_starts, rows, store->error);
  KERF_TRY(kerf_store_read_all(store, STORE_PARTS, H5T_NATIVE_INT32, rows, 1, in->part_starts));
  in->part_count = (int)rows - 1;
  return kerf_mesh_check_starts(in->part_starts, in->part_count, (kerf_index)in->cells,
                                store->error);
}

static kerf_index start_of(const reader *in, int64_t part, int parts) {
  if (in->part_count == 0)
    return (kerf_index)(part * (int64_t)in->cells / parts);
  const kerf_index *start = &in->part_starts[part * in->part_count / parts];
  const int64_t rest = part * in->part_count % parts;
  return start[0] + (rest ? (kerf_index)((start[1] - start[0]) * rest / parts) : 0);
}

static kerf_status read_cell_rows(reader *in, const char *name, hid_t type, size_t columns,
                                  void *values) {
  KERF_TRY(kerf_store_open(&in->store, cell_name(in, name).text, in->cells, columns));
  return kerf_store_read(&in->store, type, in->first, in->count, values);
}

static kerf_status read_shapes(reader *in) {
  if (in->shape_set == 1U << in->shape)
    return KERF_OK;
  KERF_TAKE(&in->scratch, in->shapes, in->count, in->store.error);
  KERF_TRY(read_cell_rows(in, STORE_SHAPES, H5T_NATIVE_UINT8, 1, in->shapes));
  return kerf_mesh_check_shapes(in->shapes, in->count, in->shape_set, in->store.error);
}

static kerf_shape shape_of(const reader *in, kerf_index cell) {
  return in->shapes ? (kerf_shape)in->shapes[cell] : in->shape;
}

static size_t page_count(const reader *in) {
  return (in->vertices + PAGE - 1) / PAGE;
}

static kerf_status number_vertices(reader *in, const kerf_index *corners) {
  kerf_error *error = in->store.error;
  KERF_TAKE(&in->scratch, in->pages, page_count(in), error);
  for (kerf_index c = 0; c < in->count; c++)
    for (int i = 0; i < kerf_shapes[shape_of(in, c)].corner_count; i++) {
      const kerf_index v = corners[in->corner_count * c + i];
      if (v < 0 || (size_t)v >= in->vertices)
        return KERF_REFUSE(error, "cell %d has vertex %d of %zu", in->first + c, v, in->vertices);
      if (!in->pages[v / PAGE])
        KERF_TAKE(&in->scratch, in->pages[v / PAGE], PAGE, error);
      in->pages[v / PAGE][v % PAGE] = 1;
    }
  for (size_t p = 0; p < page_count(in); p++)
    for (int v = 0; v < PAGE && in->pages[p]; v++)
      in->pages[p][v] = in->pages[p][v] ? ++in->vertex_count : 0;
  if ((size_t)in->count == in->cells && (size_t)in->vertex_count < in->vertices)
    return KERF_REFUSE(error, "%zu vertices belong to no cell", in->vertices - in->vertex_count);
  return KERF_OK;
}

static kerf_status read_vertices(reader *in, kerf_mesh *mesh) {
  double(*rows)[3] = NULL;
  KERF_TAKE(&in->scratch, rows, PAGE, in->store.error);
  KERF_TRY(kerf_store_open(&in->store, STORE_VERTICES, in->vertices, 3));
  for (size_t p = 0; p < page_count(in); p++) {
    const size_t left = in->vertices - p * PAGE, count = left < PAGE ? left : PAGE;
    if (!in->pages[p])
      continue;
    KERF_TRY(kerf_store_read(&in->store, H5T_NATIVE_DOUBLE, p * PAGE, count, rows));
    for (size_t v = 0; v < count; v++)
      if (in->pages[p][v]) {
        memcpy(mesh->vertices[in->pages[p][v] - 1], rows[v], sizeof *rows);
        mesh->vertex_ids[in->pages[p][v] - 1] = (kerf_id)(p * PAGE + v);
      }
  }
  return KERF_OK;
}

static bool is_wanted(const reader *in, kerf_index cell) {
  return cell >= in->first && cell - in->first < in->count;
}

/* per_cell * cell + face within the part, or a number that validation refuses. */
static kerf_index join(const reader *in, int per_cell, kerf_index cell, int face) {
  const bool exists = is_wanted(in, cell) && face >= 0 && face < per_cell;
  return exists ? per_cell * (cell - in->first) + face : INT32_MIN;
}

static kerf_status read_faces(reader *in, kerf_mesh *mesh) {
  const int count = in->face_count;
  int8_t *faces = NULL;
  KERF_TAKE(&in->scratch, faces, count * in->count, in->store.error);
  KERF_TRY(read_cell_rows(in, STORE_NEIGHBOURS, H5T_NATIVE_INT32, count, mesh->side_across));
  KERF_TRY(read_cell_rows(in, STORE_NEIGHBOUR_FACES, H5T_NATIVE_INT8, count, faces));
  KERF_TRY(read_cell_rows(in, STORE_TWISTS, H5T_NATIVE_UINT8, count, mesh->side_twists));
  for (kerf_index side = 0; side < count * in->count; side++) {
    const kerf_index other = mesh->side_across[side];
    const bool is_cut = other >= 0 && (size_t)other < in->cells && !is_wanted(in, other);
    mesh->side_across[side] =
        other == -1 || is_cut ? KERF_NO_SIDE : join(in, count, other, faces[side]);
    if (is_cut)
      mesh->side_twists[side] = 0;
    if (in->shapes && other == -1 &&
        side % count >= kerf_shapes[in->shapes[side / count]].face_count)
      mesh->side_across[side] = KERF_NO_FACE;
  }
  return KERF_OK;
}

static kerf_status read_cells(reader *in, const kerf_index *corners, kerf_mesh *mesh) {
  for (kerf_index c = 0; c < in->count; c++, corners += in->corner_count) {
    mesh->cell_ids[c] = in->first + c;
    kerf_mesh_set_shape(mesh, c, shape_of(in, c));
    for (int i = 0; i < kerf_shapes[shape_of(in, c)].corner_count; i++)
      kerf_mesh_corners(mesh, c)[i] = in->pages[corners[i] / PAGE][corners[i] % PAGE] - 1;
  }
  if (mesh->nodes)
    KERF_TRY(read_cell_rows(in, STORE_NODES, H5T_NATIVE_DOUBLE,
                            3 * kerf_lattice_size(in->shape, in->degree), mesh->nodes));
  if (!kerf_store_lacks(&in->store, cell_name(in, STORE_IDS).text))
    KERF_TRY(read_cell_rows(in, STORE_IDS, H5T_NATIVE_INT64, 1, mesh->cell_ids));
  KERF_TRY(read_cell_rows(in, STORE_TAGS, H5T_NATIVE_INT64, 1, mesh->cell_tags));
  return read_faces(in, mesh);
}

static kerf_status read_group_table(reader *in, kerf_mesh *mesh, size_t *member_count) {
  kerf_store_reader *store = &in->store;
  int64_t(*table)[STORE_GROUP_COLUMNS] = NULL;
  const char *name = NULL;
  KERF_TAKE(&in->scratch, table, in->groups, store->error);
  KERF_TRY(kerf_store_read_all(store, STORE_GROUPS, H5T_NATIVE_INT64, in->groups,
                               STORE_GROUP_COLUMNS, table));
  KERF_TRY(kerf_store_read_strings(store, STORE_GROUP_NAMES, in->groups, &mesh->pool, &name));
  for (int g = 0; g < mesh->group_count; g++) {
    for (int i = 0; i < STORE_GROUP_COLUMNS; i++)
      if (table[g][i] < 0 || table[g][i] > INT_MAX)
        return kerf_store_unreadable(store, STORE_GROUPS);
    mesh->groups[g] = (kerf_group){.dimension = (int)table[g][STORE_GROUP_DIMENSION],
                                   .tag = (int)table[g][STORE_GROUP_TAG],
                                   .count = (kerf_index)table[g][STORE_GROUP_COUNT],
                                   .name = name};
    name += strlen(name) + 1;
    *member_count += mesh->groups[g].count;
  }
  return KERF_OK;
}

/* The first row from low to high of the open array that holds cell or a later one. The parts on
 * both sides of a cut find the same row, so even a misplaced member is read, and refused, by one.
 */
static kerf_status find_member(reader *in, size_t low, size_t high, kerf_index cell, size_t *row) {
  while (low < high && cell > 0 && (size_t)cell < in->cells) {
    const size_t middle = low + (high - low) / 2;
    kerf_index found = 0;
    KERF_TRY(kerf_store_read(&in->store, H5T_NATIVE_INT32, middle, 1, &found));
    if (found < cell)
      low = middle + 1;
    else
      high = middle;
  }
  *row = cell > 0 ? high : low;
  return KERF_OK;
}

/* Narrows each group to the part, and fills its members with their cells in the file. */
static kerf_status read_member_cells(reader *in, kerf_mesh *mesh, size_t *first_rows) {
  for (size_t g = 0, low = 0, end = 0; g < in->groups; g++) {
    kerf_group *group = &mesh->groups[g];
    const size_t high = low + group->count;
    KERF_TRY(find_member(in, low, high, in->first, &first_rows[g]));
    KERF_TRY(find_member(in, low, high, in->first + in->count, &end));
    group->count = (kerf_index)(end - first_rows[g]);
    KERF_TAKE(&mesh->pool, group->members, group->count, in->store.error);
    KERF_TRY(
        kerf_store_read(&in->store, H5T_NATIVE_INT32, first_rows[g], group->count, group->members));
    low = high;
  }
  return KERF_OK;
}

static kerf_status read_groups(reader *in, kerf_mesh *mesh) {
  size_t total = 0, *first_rows = NULL;
  KERF_TAKE(&in->scratch, first_rows, in->groups, in->store.error);
  KERF_TRY(read_group_table(in, mesh, &total));
  KERF_TRY(kerf_store_open(&in->store, STORE_MEMBER_CELLS, total, 1));
  KERF_TRY(read_member_cells(in, mesh, first_rows));
  KERF_TRY(kerf_store_open(&in->store, STORE_MEMBER_FACES, total, 1));
  for (int g = 0; g < mesh->group_count; g++) {
    const kerf_group *group = &mesh->groups[g];
    const int per_cell = group->dimension == kerf_mesh_dimension(mesh) ? 1 : in->face_count;
    int8_t *faces = NULL;
    KERF_TAKE(&in->scratch, faces, group->count, in->store.error);
    KERF_TRY(kerf_store_read(&in->store, H5T_NATIVE_INT8, first_rows[g], group->count, faces));
    for (kerf_index m = 0; m < group->count; m++)
      group->members[m] = join(in, per_cell, group->members[m], faces[m]);
  }
  return KERF_OK;
}

static kerf_status read_maps(kerf_store_reader *store, kerf_mesh *mesh) {
  size_t count = 0;
  if (kerf_store_lacks(store, STORE_MAPS))
    return KERF_OK;
  KERF_TRY(kerf_store_count_rows(store, STORE_MAPS, STORE_MAP_COLUMNS, &count));
  if (count > INT_MAX)
    return kerf_store_unreadable(store, STORE_MAPS);
  KERF_TAKE(&mesh->pool, mesh->maps, count, store->error);
  mesh->map_count = (int)count;
  return kerf_store_read_all(store, STORE_MAPS, H5T_NATIVE_DOUBLE, count, STORE_MAP_COLUMNS,
                             mesh->maps);
}

static kerf_status find_range(reader *in, int version, int part, int parts) {
  KERF_TRY(find_kind(in, version));
  KERF_TRY(read_header(in));
  KERF_TRY(read_parts(in));
  in->first = start_of(in, part, parts);
  in->count = start_of(in, part + 1, parts) - in->first;
  return KERF_OK;
}

static kerf_status read_range(reader *in, bool with_parts, kerf_mesh **result) {
  kerf_error *error = in->store.error;
  kerf_index *corners = NULL;
  KERF_TAKE(&in->scratch, corners, in->corner_count * in->count, error);
  KERF_TRY(read_cell_rows(in, STORE_CORNERS, H5T_NATIVE_INT32, in->corner_count, corners));
  KERF_TRY(read_shapes(in));
  KERF_TRY(number_vertices(in, corners));
  KERF_TRY(kerf_mesh_create_mixed(in->name, in->unit, in->shape_set, in->degree, in->vertex_count,
                                  in->count, (int)in->groups, result, error));
  kerf_mesh *mesh = *result;
  KERF_TRY(kerf_mesh_take_parts(mesh, with_parts ? in->part_count : 0, error));
  for (int p = 1; p <= mesh->part_count; p++)
    mesh->part_starts[p] = in->part_starts[p];
  KERF_TRY(kerf_store_read_strings(&in->store, STORE_NOTES, 1, &mesh->pool, &mesh->notes));
  KERF_TRY(read_maps(&in->store, mesh));
  KERF_TRY(read_vertices(in, mesh));
  KERF_TRY(read_cells(in, corners, mesh));
  KERF_TRY(read_groups(in, mesh));
  return kerf_mesh_validate(mesh, error);
}

static kerf_status as_damage(kerf_status status, const char *path, kerf_error *error) {
  if (status != KERF_BAD_INPUT)
    return status;
  return KERF_REFUSE(error, "%s is damaged: %s; prepare it again from the original mesh", path,
                     error->message);
}

static kerf_status read_file(reader *in, const char *path, int part, int parts, kerf_mesh **mesh) {
  kerf_error *error = in->store.error;
  int version = 0;
  if (kerf_store_read_attribute(&in->store, STORE_VERSION_NAME, H5T_NATIVE_INT, &version) !=
          KERF_OK ||
      version < 1)
    return KERF_REFUSE(error,
                       "%s is not a prepared kerf mesh, or is truncated or damaged; prepare it "
                       "again, or use the .msh, .geo or .step file",
                       path);
  if (version > STORE_VERSION)
    return KERF_REFUSE(error,
                       "%s is a prepared mesh of version %d, and this kerf reads up to version %d; "
                       "use a newer kerf, or prepare the mesh again with this one",
                       path, version, STORE_VERSION);
  KERF_TRY(as_damage(find_range(in, version, part, parts), path, error));
  KERF_TRY(kerf_mesh_check_size_of(in->shape, in->degree, in->name, in->count, error));
  return as_damage(read_range(in, parts == 1, mesh), path, error);
}

kerf_status kerf_mesh_read_part(const char *path, int part, int parts, kerf_mesh **mesh,
                                kerf_error *error) {
  *mesh = NULL;
  KERF_TRY(kerf_mesh_check_part(part, parts, error));
  if (access(path, R_OK) != 0)
    return KERF_REFUSE(error, "cannot read the prepared mesh %s: %s", path, strerror(errno));
  reader in = {.store = kerf_store_begin(path, error)};
  const kerf_status status = read_file(&in, path, part, parts, mesh);
  kerf_store_end(&in.store);
  return kerf_mesh_finish(status, &in.scratch, mesh);
}

kerf_status kerf_mesh_read(const char *path, kerf_mesh **mesh, kerf_error *error) {
  return kerf_mesh_read_part(path, 0, 1, mesh, error);
}
