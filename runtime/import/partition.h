/* Cuts the graph of a mesh's cells into parts, with METIS. */
#ifndef RUNTIME_IMPORT_PARTITION_H
#define RUNTIME_IMPORT_PARTITION_H

#include <kerf/pool.h>

/* Replaces the graph in the file by its parts, as protocol.h describes. */
kerf_status partition_file(const char *path, kerf_pool *pool, kerf_error *error);

#endif
