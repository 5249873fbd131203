#include "runtime/mesh/rows.h"

kerf_store_reader kerf_store_begin(const char *path, kerf_error *error) {
  const hid_t properties = store_access(), file = H5Fopen(path, H5F_ACC_RDONLY, properties);
  H5Pclose(properties);
  return (kerf_store_reader){.file = file, .error = error, .set = H5I_INVALID_HID};
}

void kerf_store_end(kerf_store_reader *in) {
  H5Dclose(in->set);
  H5Fclose(in->file);
}

kerf_status kerf_store_unreadable(const kerf_store_reader *in, const char *name) {
  return KERF_REFUSE(in->error, "\"%s\" is missing, misshapen or fails its checksum", name);
}

bool kerf_store_lacks(const kerf_store_reader *in, const char *name) {
  return H5Lexists(in->file, name, H5P_DEFAULT) == 0;
}

kerf_status kerf_store_read_attribute(const kerf_store_reader *in, const char *name, hid_t type,
                                      void *value) {
  const hid_t attribute = H5Aopen(in->file, name, H5P_DEFAULT), space = H5Aget_space(attribute);
  const bool read =
      H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
  H5Sclose(space);
  H5Aclose(attribute);
  return read ? KERF_OK : kerf_store_unreadable(in, name);
}

kerf_status kerf_store_count_rows(kerf_store_reader *in, const char *name, size_t columns,
                                  size_t *rows) {
  H5Dclose(in->set);
  in->set = H5Dopen2(in->file, name, H5P_DEFAULT);
  snprintf(in->name.text, sizeof in->name.text, "%s", name);
  in->columns = columns;
  const hid_t space = H5Dget_space(in->set);
  hsize_t shape[2] = {0, 1};
  const bool sound = H5Sget_simple_extent_ndims(space) == (columns > 1 ? 2 : 1) &&
                     H5Sget_simple_extent_dims(space, shape, NULL) >= 0 && shape[1] == columns &&
                     shape[0] <= H5Dget_storage_size(in->set) / columns;
  H5Sclose(space);
  *rows = shape[0];
  return sound ? KERF_OK : kerf_store_unreadable(in, name);
}

kerf_status kerf_store_open(kerf_store_reader *in, const char *name, size_t rows, size_t columns) {
  size_t stored = 0;
  KERF_TRY(kerf_store_count_rows(in, name, columns, &stored));
  return stored == rows ? KERF_OK : kerf_store_unreadable(in, name);
}

kerf_status kerf_store_read(const kerf_store_reader *in, hid_t type, size_t first, size_t rows,
                            void *values) {
  if (rows == 0)
    return KERF_OK;
  const hsize_t start[2] = {first, 0}, shape[2] = {rows, in->columns};
  const hid_t stored = H5Dget_space(in->set);
  const hid_t wanted = H5Screate_simple(in->columns > 1 ? 2 : 1, shape, NULL);
  const bool read = H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, shape, NULL) >= 0 &&
                    H5Dread(in->set, type, wanted, stored, H5P_DEFAULT, values) >= 0;
  H5Sclose(wanted);
  H5Sclose(stored);
  return read ? KERF_OK : kerf_store_unreadable(in, in->name.text);
}

kerf_status kerf_store_read_all(kerf_store_reader *in, const char *name, hid_t type, size_t rows,
                                size_t columns, void *values) {
  KERF_TRY(kerf_store_open(in, name, rows, columns));
  return kerf_store_read(in, type, 0, rows, values);
}

kerf_status kerf_store_read_strings(kerf_store_reader *in, const char *name, size_t count,
                                    kerf_pool *pool, const char **first) {
  size_t length = 0, ends = 0;
  char *bytes = NULL;
  KERF_TRY(kerf_store_count_rows(in, name, 1, &length));
  KERF_TAKE(pool, bytes, length, in->error);
  KERF_TRY(kerf_store_read(in, H5T_NATIVE_UINT8, 0, length, bytes));
  for (size_t i = 0; i < length; i++)
    ends += bytes[i] == '\0';
  *first = bytes;
  return ends == count ? KERF_OK : kerf_store_unreadable(in, name);
}
