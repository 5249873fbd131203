/* The arrays follow the XML as raw bytes, each after its size in 64 bits. */
#include <kerf/vtk.h>

#include "runtime/io/markup.h"

#include <errno.h>
#include <inttypes.h>
#include <kerf/system.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 22 };

static const uint8_t lagrange_types[KERF_SHAPE_COUNT] = {
    [KERF_TRI] = 69, [KERF_QUAD] = 70, [KERF_TET] = 71, [KERF_HEX] = 72};

typedef enum { POINTS, CONNECTIVITY, OFFSETS, TYPES, LABELS, FIRST_FIELD } array_kind;

typedef struct {
  const char *name, *type;
  int components;
  size_t cell_bytes;
} array;

typedef struct {
  const kerf_vtu *grid;
  int node_count, array_count;
  double nodes[KERF_VTU_ANY_NODE_LIMIT][3];
  array *arrays; /* by array_kind; one with no name is left out */
  char *buffer;
  kerf_text xml;
} writer;

static kerf_status list_arrays(kerf_pool *pool, writer *out, kerf_error *error) {
  const kerf_vtu *grid = out->grid;
  const size_t nodes = out->node_count;
  out->array_count = FIRST_FIELD + grid->field_count;
  KERF_TAKE(pool, out->arrays, out->array_count, error);
  KERF_TAKE(pool, out->buffer, BUFFER_BYTES, error);
  out->arrays[POINTS] = (array){"Points", "Float64", 3, 3 * nodes * sizeof(double)};
  out->arrays[CONNECTIVITY] = (array){"connectivity", "Int64", 1, nodes * sizeof(int64_t)};
  out->arrays[OFFSETS] = (array){"offsets", "Int64", 1, sizeof(int64_t)};
  out->arrays[TYPES] = (array){"types", "UInt8", 1, sizeof(uint8_t)};
  out->arrays[LABELS] = (array){grid->label_name, "Int32", 1, sizeof(int32_t)};
  for (int f = 0; f < grid->field_count; f++) {
    const kerf_vtu_field *field = &grid->fields[f];
    out->arrays[FIRST_FIELD + f] = (array){field->name, "Float64", field->components,
                                           field->components * nodes * sizeof(double)};
  }
  return KERF_OK;
}

static uint64_t array_bytes(const writer *out, int kind) {
  return (uint64_t)out->arrays[kind].cell_bytes * (uint64_t)out->grid->mesh->cell_count;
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
  const int64_t cells = out->grid->mesh->cell_count;
  uint64_t offset = 0;
  kerf_text_print(&out->xml,
                  "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
                  "byte_order=\"%s\" header_type=\"UInt64\">\n<UnstructuredGrid>\n<FieldData>\n"
                  "<DataArray Name=\"TimeValue\" type=\"Float64\" NumberOfTuples=\"1\" "
                  "format=\"ascii\">%.17g</DataArray>\n</FieldData>\n"
                  "<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n",
                  __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian",
                  out->grid->time, cells * out->node_count, cells);
  describe_arrays(out, "Points", POINTS, CONNECTIVITY, &offset);
  describe_arrays(out, "Cells", CONNECTIVITY, LABELS, &offset);
  describe_arrays(out, "CellData", LABELS, FIRST_FIELD, &offset);
  describe_arrays(out, "PointData", FIRST_FIELD, out->array_count, &offset);
  kerf_text_print(&out->xml, "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_");
}

static void fill_cell(const writer *out, int kind, kerf_index cell, void *bytes) {
  const int64_t first_point = (int64_t)cell * out->node_count;
  switch (kind) {
  case POINTS:
    for (int n = 0; n < out->node_count; n++)
      kerf_mesh_position(out->grid->mesh, cell, out->nodes[n], (double *)bytes + 3 * n);
    break;
  case CONNECTIVITY:
    for (int n = 0; n < out->node_count; n++)
      ((int64_t *)bytes)[n] = first_point + n;
    break;
  case OFFSETS:
    *(int64_t *)bytes = first_point + out->node_count;
    break;
  case TYPES:
    *(uint8_t *)bytes = lagrange_types[out->grid->mesh->shape];
    break;
  case LABELS:
    *(int32_t *)bytes = out->grid->labels[cell];
    break;
  default:
    out->grid->evaluate(out->grid->context, kind - FIRST_FIELD, cell, bytes);
  }
}

static bool write_array(const writer *out, int kind, FILE *file) {
  const uint64_t bytes = array_bytes(out, kind);
  const size_t cell_bytes = out->arrays[kind].cell_bytes;
  const int64_t cells = out->grid->mesh->cell_count, batch = BUFFER_BYTES / cell_bytes;
  bool written = fwrite(&bytes, sizeof bytes, 1, file) == 1;
  for (int64_t first = 0; written && first < cells; first += batch) {
    const int64_t count = cells - first < batch ? cells - first : batch;
#pragma omp parallel for if (count * cell_bytes > BUFFER_BYTES / 4)
    for (int64_t i = 0; i < count; i++)
      fill_cell(out, kind, (kerf_index)(first + i), out->buffer + i * cell_bytes);
    written = fwrite(out->buffer, cell_bytes, count, file) == (size_t)count;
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
  out.node_count = kerf_vtu_nodes_of(grid->mesh->shape, grid->order, out.nodes);
  kerf_status status = list_arrays(&pool, &out, error);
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
