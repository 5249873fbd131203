/* The arrays follow the XML as raw bytes, each after its size in 64 bits. */
#include <kerf/vtk.h>

#include "runtime/io/markup.h"

#include <errno.h>
#include <inttypes.h>
#include <kerf/system.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 22, BATCH_LIMIT = 1 << 14 };

/* What stands for the shape of a cloud's cells. */
#define VERTEX KERF_SHAPE_COUNT

/* VTK cannot interpolate in its Lagrange pyramid, so a pyramid is two Lagrange tetrahedra. */
static const uint8_t lagrange_types[VERTEX + 1] = {
    [VERTEX] = 1,    [KERF_TRI] = 69,   [KERF_QUAD] = 70,   [KERF_TET] = 71,
    [KERF_HEX] = 72, [KERF_PRISM] = 73, [KERF_PYRAMID] = 71};

typedef enum { POINTS, CONNECTIVITY, OFFSETS, TYPES, LABELS, FIRST_FIELD } array_kind;

/* What an array has an entry for: a point, a cell of VTK's, or such a cell's link to a point. */
typedef enum { POINT, PIECE, LINK, ITEM_COUNT } item;

typedef struct {
  int64_t of[ITEM_COUNT];
} tally;

typedef struct {
  const char *name, *type;
  int components;
  item each;
  size_t item_bytes;
} array;

/* How a cell of one shape is written. */
typedef struct {
  tally size;
  double nodes[KERF_VTU_ANY_NODE_LIMIT][3];
  int links[KERF_VTU_ANY_NODE_LIMIT];
} pattern;

typedef struct {
  const kerf_vtu *grid;
  int array_count;
  array *arrays;     /* by array_kind; one with no name is left out */
  pattern *patterns; /* by shape; filled for those that the mesh has */
  tally total;
  tally *before; /* [BATCH_LIMIT + 1]: all that comes before each cell of a batch */
  char *buffer;
  kerf_text xml;
} writer;

static kerf_status list_arrays(kerf_pool *pool, writer *out, kerf_error *error) {
  const kerf_vtu *grid = out->grid;
  out->array_count = FIRST_FIELD + grid->field_count;
  KERF_TAKE(pool, out->arrays, out->array_count, error);
  out->arrays[POINTS] = (array){"Points", "Float64", 3, POINT, 3 * sizeof(double)};
  out->arrays[CONNECTIVITY] = (array){"connectivity", "Int64", 1, LINK, sizeof(int64_t)};
  out->arrays[OFFSETS] = (array){"offsets", "Int64", 1, PIECE, sizeof(int64_t)};
  out->arrays[TYPES] = (array){"types", "UInt8", 1, PIECE, sizeof(uint8_t)};
  out->arrays[LABELS] = (array){grid->label_name, "Int32", 1, PIECE, sizeof(int32_t)};
  for (int f = 0; f < grid->field_count; f++) {
    const kerf_vtu_field *field = &grid->fields[f];
    out->arrays[FIRST_FIELD + f] = (array){field->name, "Float64", field->components, POINT,
                                           field->components * sizeof(double)};
  }
  return KERF_OK;
}

/* The halves on each side of the base's diagonal through corner 0 have the pyramid's lattice. */
static void link_halves(int order, pattern *pyramid) {
  double nodes[KERF_VTU_NODE_LIMIT][3];
  const int count = kerf_vtu_nodes(order, nodes);
  for (int n = 0; n < count; n++) {
    int at[3];
    for (int d = 0; d < 3; d++)
      at[d] = (int)lround(order * nodes[n][d]);
    const int halves[2][3] = {{at[0] + at[1], at[1], at[2]}, {at[0], at[0] + at[1], at[2]}};
    for (int half = 0; half < 2; half++)
      pyramid->links[half * count + n] = kerf_lattice_node(KERF_PYRAMID, order, halves[half]);
  }
  pyramid->size.of[PIECE] = 2;
  pyramid->size.of[LINK] = 2 * (int64_t)count;
}

static void make_pattern(kerf_shape shape, int order, pattern *made) {
  const int count = shape == VERTEX ? 1 : kerf_vtu_nodes_of(shape, order, made->nodes);
  made->size = (tally){{[POINT] = count, [PIECE] = 1, [LINK] = count}};
  for (int n = 0; n < count; n++)
    made->links[n] = n;
  if (shape == KERF_PYRAMID)
    link_halves(order, made);
}

static kerf_index count_cells(const kerf_vtu *grid) {
  return grid->mesh ? grid->mesh->cell_count : grid->point_count;
}

static kerf_shape shape_of(const kerf_vtu *grid, int64_t cell) {
  return grid->mesh ? kerf_mesh_shape(grid->mesh, (kerf_index)cell) : VERTEX;
}

static pattern *pattern_of(const writer *out, int64_t cell) {
  return &out->patterns[shape_of(out->grid, cell)];
}

static tally add_tallies(tally a, tally b) {
  for (int i = 0; i < ITEM_COUNT; i++)
    a.of[i] += b.of[i];
  return a;
}

static kerf_status count_items(kerf_pool *pool, writer *out, kerf_error *error) {
  KERF_TAKE(pool, out->patterns, VERTEX + 1, error);
  KERF_TAKE(pool, out->before, BATCH_LIMIT + 1, error);
  KERF_TAKE(pool, out->buffer, BUFFER_BYTES, error);
  for (kerf_index cell = 0; cell < count_cells(out->grid); cell++) {
    pattern *own = pattern_of(out, cell);
    if (own->size.of[POINT] == 0)
      make_pattern(shape_of(out->grid, cell), out->grid->order, own);
    out->total = add_tallies(out->total, own->size);
  }
  return KERF_OK;
}

static uint64_t array_bytes(const writer *out, int kind) {
  return out->arrays[kind].item_bytes * (uint64_t)out->total.of[out->arrays[kind].each];
}

/* Describes arrays first to end - 1 inside a tag, and moves *offset past their data. */
static void describe_arrays(writer *out, const char *tag, int first, int end, uint64_t *offset) {
  kerf_text_print(&out->xml, "<%s>\n", tag);
  for (int kind = first; kind < end; kind++) {
    const array *own = &out->arrays[kind];
    if (!own->name)
      continue;
    kerf_markup_wrap(&out->xml, "<DataArray Name=\"", own->name, "\"");
    if (own->components > 1)
      kerf_text_print(&out->xml, " NumberOfComponents=\"%d\"", own->components);
    kerf_text_print(&out->xml, " type=\"%s\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n",
                    own->type, *offset);
    *offset += sizeof(uint64_t) + array_bytes(out, kind);
  }
  kerf_text_print(&out->xml, "</%s>\n", tag);
}

static void describe_grid(writer *out) {
  uint64_t offset = 0;
  kerf_text_print(&out->xml,
                  "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
                  "byte_order=\"%s\" header_type=\"UInt64\">\n<UnstructuredGrid>\n<FieldData>\n"
                  "<DataArray Name=\"TimeValue\" type=\"Float64\" NumberOfTuples=\"1\" "
                  "format=\"ascii\">%.17g</DataArray>\n</FieldData>\n"
                  "<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n",
                  __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian",
                  out->grid->time, out->total.of[POINT], out->total.of[PIECE]);
  describe_arrays(out, "Points", POINTS, CONNECTIVITY, &offset);
  describe_arrays(out, "Cells", CONNECTIVITY, LABELS, &offset);
  describe_arrays(out, "CellData", LABELS, FIRST_FIELD, &offset);
  describe_arrays(out, "PointData", FIRST_FIELD, out->array_count, &offset);
  kerf_text_print(&out->xml, "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_");
}

static void fill_cell(const writer *out, int kind, kerf_index cell, const tally *before,
                      void *bytes) {
  const kerf_vtu *grid = out->grid;
  const pattern *own = pattern_of(out, cell);
  const int64_t count = own->size.of[out->arrays[kind].each];
  if (kind >= FIRST_FIELD)
    grid->evaluate(grid->context, kind - FIRST_FIELD, cell, bytes);
  for (int64_t i = 0; kind < FIRST_FIELD && i < count; i++)
    if (kind == POINTS && !grid->mesh)
      memcpy(bytes, grid->points[cell], sizeof *grid->points);
    else if (kind == POINTS)
      kerf_mesh_position(grid->mesh, cell, own->nodes[i], (double *)bytes + 3 * i);
    else if (kind == CONNECTIVITY)
      ((int64_t *)bytes)[i] = before->of[POINT] + own->links[i];
    else if (kind == OFFSETS)
      ((int64_t *)bytes)[i] = before->of[LINK] + (i + 1) * own->size.of[LINK] / count;
    else if (kind == TYPES)
      ((uint8_t *)bytes)[i] = lagrange_types[shape_of(grid, cell)];
    else
      ((int32_t *)bytes)[i] = grid->labels[cell];
}

/* Where cell i of the batch starts in the buffer. */
static size_t batch_offset(const writer *out, int kind, int64_t i) {
  const array *own = &out->arrays[kind];
  return own->item_bytes * (out->before[i].of[own->each] - out->before[0].of[own->each]);
}

/* Takes as many cells from `first` on as fit the buffer, and returns their number. */
static int64_t plan_batch(const writer *out, int kind, int64_t first) {
  int64_t count = 0;
  for (; count < BATCH_LIMIT && first + count < count_cells(out->grid); count++) {
    out->before[count + 1] = add_tallies(out->before[count], pattern_of(out, first + count)->size);
    if (batch_offset(out, kind, count + 1) > BUFFER_BYTES)
      break;
  }
  return count;
}

static bool write_array(const writer *out, int kind, FILE *file) {
  const uint64_t bytes = array_bytes(out, kind);
  bool written = fwrite(&bytes, sizeof bytes, 1, file) == 1;
  out->before[0] = (tally){0};
  for (int64_t first = 0; written && first < count_cells(out->grid);) {
    const int64_t count = plan_batch(out, kind, first);
    const size_t length = batch_offset(out, kind, count);
#pragma omp parallel for if (length > BUFFER_BYTES / 4)
    for (int64_t i = 0; i < count; i++)
      fill_cell(out, kind, (kerf_index)(first + i), &out->before[i],
                out->buffer + batch_offset(out, kind, i));
    written = count > 0 && fwrite(out->buffer, 1, length, file) == length;
    out->before[0] = out->before[count];
    first += count;
  }
  return written;
}

static kerf_status write_file(const writer *out, const char *path, kerf_error *error) {
  FILE *file = fopen(path, "wbe");
  if (!file)
    return KERF_FAIL(error, "cannot write %s: %s", path, strerror(errno));
  bool written = fputs(kerf_text_string(&out->xml), file) != EOF;
  for (int kind = 0; written && kind < out->array_count; kind++)
    written = !out->arrays[kind].name || write_array(out, kind, file);
  written = written && fputs("\n</AppendedData>\n</VTKFile>\n", file) != EOF;
  if (fclose(file) == 0 && written)
    return KERF_OK;
  kerf_error_set(error, "cannot write %s: %s", path, strerror(errno));
  unlink(path);
  return KERF_FAILURE;
}

kerf_status kerf_vtu_write(const char *path, const kerf_vtu *grid, kerf_error *error) {
  if (grid->order < 1 || grid->order > KERF_VTU_ORDER_LIMIT)
    return KERF_REFUSE(error, "%s: cannot write cells of order %d; the orders are 1 to %d", path,
                       grid->order, KERF_VTU_ORDER_LIMIT);
  kerf_pool pool = {0};
  writer out = {.grid = grid};
  kerf_status status = list_arrays(&pool, &out, error);
  if (status == KERF_OK)
    status = count_items(&pool, &out, error);
  if (status == KERF_OK) {
    describe_grid(&out);
    status = kerf_text_check(&out.xml, error);
  }
  if (status == KERF_OK)
    status = write_file(&out, path, error);
  kerf_text_release(&out.xml);
  kerf_pool_release(&pool);
  return status;
}

static void list_arrays_in(writer *out, const char *tag, int first, int end) {
  kerf_text_print(&out->xml, "<%s>\n", tag);
  for (const array *own = out->arrays + first; own < out->arrays + end; own++)
    if (own->name) {
      kerf_markup_wrap(&out->xml, "<PDataArray Name=\"", own->name, "\"");
      kerf_text_print(&out->xml, " NumberOfComponents=\"%d\" type=\"%s\"/>\n", own->components,
                      own->type);
    }
  kerf_text_print(&out->xml, "</%s>\n", tag);
}

kerf_status kerf_pvtu_write(const char *path, const kerf_vtu *grid, const char *const *pieces,
                            int count, kerf_error *error) {
  kerf_pool pool = {0};
  writer out = {.grid = grid};
  kerf_status status = list_arrays(&pool, &out, error);
  if (status == KERF_OK) {
    kerf_text_print(&out.xml, "<?xml version=\"1.0\"?>\n<VTKFile type=\"PUnstructuredGrid\" "
                              "version=\"1.0\">\n<PUnstructuredGrid GhostLevel=\"0\">\n");
    list_arrays_in(&out, "PPoints", POINTS, CONNECTIVITY);
    list_arrays_in(&out, "PCellData", LABELS, FIRST_FIELD);
    list_arrays_in(&out, "PPointData", FIRST_FIELD, out.array_count);
    for (int i = 0; i < count; i++)
      kerf_markup_wrap(&out.xml, "<Piece Source=\"", pieces[i], "\"/>\n");
    kerf_text_print(&out.xml, "</PUnstructuredGrid>\n</VTKFile>\n");
    status = kerf_text_check(&out.xml, error);
  }
  if (status == KERF_OK)
    status = kerf_file_write(path, out.xml.data, out.xml.length, error);
  kerf_text_release(&out.xml);
  kerf_pool_release(&pool);
  return status;
}
