#include "generator/build/prefix.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

kerf_status kerf_path_of_program(kerf_pool *pool, char **path, kerf_error *error) {
  KERF_TAKE(pool, *path, PATH_MAX + 1, error);
  if (readlink("/proc/self/exe", *path, PATH_MAX) < 0)
    return KERF_FAIL(error, "cannot find this program's file from /proc/self/exe: %s; mount /proc",
                     strerror(errno));
  return KERF_OK;
}

kerf_status kerf_path_absolute(kerf_pool *pool, const char *path, const char **absolute,
                               kerf_error *error) {
  char folder[PATH_MAX] = "";
  if (path[0] != '/' && !getcwd(folder, sizeof folder))
    return KERF_FAIL(error, "cannot find the working folder: %s", strerror(errno));
  KERF_FORMAT(pool, *absolute, error, "%s%s%s", folder, *folder ? "/" : "", path);
  return KERF_OK;
}

kerf_status kerf_prefix_find(kerf_pool *pool, kerf_prefix *prefix, kerf_error *error) {
  char *program = NULL;
  KERF_TRY(kerf_path_of_program(pool, &program, error));
  prefix->root = dirname(dirname(program));
  KERF_FORMAT(pool, prefix->importer, error, "%s/lib/kerf/kerf-import", prefix->root);
  KERF_FORMAT(pool, prefix->partitioner, error, "%s/lib/kerf/kerf-partition", prefix->root);
  return KERF_OK;
}

/* *cache stays NULL unless the prefix is the build folder of a checkout that can be written. */
static kerf_status checkout_cache(kerf_pool *pool, const kerf_prefix *prefix, const char **cache,
                                  kerf_error *error) {
  char *root, *generated, *marker;
  KERF_FORMAT(pool, root, error, "%s", prefix->root);
  const char *checkout = dirname(root);
  KERF_FORMAT(pool, marker, error, "%s/generator/build/prefix.c", checkout);
  KERF_FORMAT(pool, generated, error, "%s/generated", checkout);
  const char *nearest = access(generated, F_OK) == 0 ? generated : checkout;
  if (access(marker, F_OK) == 0 && access(nearest, W_OK) == 0)
    *cache = generated;
  return KERF_OK;
}

kerf_status kerf_prefix_cache(kerf_pool *pool, const kerf_prefix *prefix, const char **cache,
                              kerf_error *error) {
  const char *chosen = getenv("KERF_CACHE");
  if (chosen && *chosen)
    return kerf_path_absolute(pool, chosen, cache, error);
  *cache = NULL;
  KERF_TRY(checkout_cache(pool, prefix, cache, error));
  if (*cache)
    return KERF_OK;

  const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  if (caches && caches[0] == '/')
    KERF_FORMAT(pool, *cache, error, "%s/kerf", caches);
  else if (home && home[0] == '/')
    KERF_FORMAT(pool, *cache, error, "%s/.cache/kerf", home);
  else
    return KERF_FAIL(error, "there is no folder for compiled kernels, as HOME is not set; name one "
                            "in KERF_CACHE");
  return KERF_OK;
}
