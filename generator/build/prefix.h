/* Where kerf's own files are. The build folder of a checkout is laid out like an installed prefix:
 * bin/, include/kerf/, lib/libkerf.a and lib/kerf/. */
#ifndef KERF_PREFIX_H
#define KERF_PREFIX_H

#include <kerf/pool.h>

/* Absolute paths. */
typedef struct {
  const char *root;        /* the folder above that of the running program */
  const char *importer;    /* the kerf-import program */
  const char *partitioner; /* and kerf-partition */
} kerf_prefix;

/* The strings lie in memory of pool, here and below. */
kerf_status kerf_prefix_find(kerf_pool *pool, kerf_prefix *prefix, kerf_error *error);

/* The folder of the build cache, which need not exist yet: $KERF_CACHE; else generated/, in a
 * checkout that can be written; else kerf/ in $XDG_CACHE_HOME or ~/.cache. */
kerf_status kerf_prefix_cache(kerf_pool *pool, const kerf_prefix *prefix, const char **cache,
                              kerf_error *error);

/* The file of the running program. */
kerf_status kerf_path_of_program(kerf_pool *pool, char **path, kerf_error *error);

/* Puts the working folder before a relative path. The file need not exist. */
kerf_status kerf_path_absolute(kerf_pool *pool, const char *path, const char **absolute,
                               kerf_error *error);

#endif
