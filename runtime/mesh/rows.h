/* Reads the attributes and arrays of an HDF5 file that may be damaged. HDF5 converts from the
 * stored width, and turns what does not fit into the nearest limit. */
#ifndef RUNTIME_MESH_ROWS_H
#define RUNTIME_MESH_ROWS_H

#include "runtime/mesh/store.h"

#include <kerf/pool.h>
#include <stdbool.h>

typedef struct {
  hid_t file;
  kerf_error *error;
  hid_t set; /* the one array that is open, which keeps its last chunks */
  store_name name;
  size_t columns;
} kerf_store_reader;

/* If the file does not open, every read is refused. */
kerf_store_reader kerf_store_begin(const char *path, kerf_error *error);
void kerf_store_end(kerf_store_reader *in);

kerf_status kerf_store_unreadable(const kerf_store_reader *in, const char *name);

/* False also where damage hides the answer. */
bool kerf_store_lacks(const kerf_store_reader *in, const char *name);

kerf_status kerf_store_read_attribute(const kerf_store_reader *in, const char *name, hid_t type,
                                      void *value);

/* These open the array, and require that the file stores every value of it, so that no claimed size
 * outgrows the file. */
kerf_status kerf_store_count_rows(kerf_store_reader *in, const char *name, size_t columns,
                                  size_t *rows);
kerf_status kerf_store_open(kerf_store_reader *in, const char *name, size_t rows, size_t columns);

/* Reads rows of the open array. */
kerf_status kerf_store_read(const kerf_store_reader *in, hid_t type, size_t first, size_t rows,
                            void *values);

kerf_status kerf_store_read_all(kerf_store_reader *in, const char *name, hid_t type, size_t rows,
                                size_t columns, void *values);

/* Reads `count` strings that lie end to end, each with its NUL. */
kerf_status kerf_store_read_strings(kerf_store_reader *in, const char *name, size_t count,
                                    kerf_pool *pool, const char **first);

#endif
