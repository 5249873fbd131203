#include "runtime/import/library.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define GMSH_SINCE(minor) (GMSH_API_VERSION_MAJOR > 4 || GMSH_API_VERSION_MINOR >= (minor))

static int last_status;
static bool failed;

int *library_status(void) {
  failed |= last_status != 0;
  return &last_status;
}

void library_set(const char *option, double value) {
  gmshOptionSetNumber(option, value, library_status());
}

double library_get(const char *option) {
  double value = 0;
  gmshOptionGetNumber(option, &value, library_status());
  return value;
}

kerf_status library_start(kerf_error *error) {
  const int read_configuration = 0;
#if GMSH_SINCE(9)
  gmshInitialize(0, NULL, read_configuration, 0, library_status());
#else
  gmshInitialize(0, NULL, read_configuration, library_status());
#endif
  library_set("General.Terminal", 0);
  library_set("General.Verbosity", 1);
  /* Not by an exception, which inside its OpenMP loops would end the process. */
  library_set("General.AbortOnError", 1);
  library_set("General.NumThreads", 1); /* more would give another mesh on each run */
  library_set("General.ExpertMode", 1); /* asks no questions */
  gmshLoggerStart(library_status());
  return library_check("cannot start Gmsh", "install version 4.8 or later", error) == KERF_OK
             ? KERF_OK
             : KERF_FAILURE;
}

/* Gmsh 4.8 misses a table for prisms above order 2, which kerf never asks it to use. */
static bool is_error(const char *line, const char *marker) {
  return strncmp(line, marker, strlen(marker)) == 0 && !strstr(line, "FaceClosureFull not impl");
}

kerf_status library_check(const char *problem, const char *remedy, kerf_error *error) {
  static const char marker[] = "Error: ";
  char **lines = NULL;
  size_t count = 0;
  gmshLoggerGet(&lines, &count, library_status());
  for (size_t i = 0; i < count; i++)
    if (is_error(lines[i], marker) && !strstr(lines[i], "'/proc/self/fd/"))
      return KERF_REFUSE(error, "%s (Gmsh: %.1000s); %s", problem, lines[i] + strlen(marker),
                         remedy);
  for (size_t i = 0; i < count; i++)
    failed |= is_error(lines[i], marker);
  return failed ? KERF_REFUSE(error, "%s; %s", problem, remedy) : KERF_OK;
}

void library_forget(void) {
  gmshLoggerStop(library_status());
  gmshLoggerStart(library_status());
  failed = false;
}

kerf_status library_merge(const void *bytes, size_t length, kerf_error *error) {
  const int descriptor = memfd_create("kerf", MFD_CLOEXEC);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  kerf_status status = KERF_OK;
  if (file && fwrite(bytes, 1, length, file) == length && fflush(file) == 0) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    gmshMerge(path, library_status());
  } else {
    status = KERF_FAIL(error, "cannot hold a copy in memory: %s", strerror(errno));
  }
  if (file)
    fclose(file);
  return status;
}

kerf_status library_run(kerf_error *error, const char *format, ...) {
  char *script = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&script, format, arguments);
  va_end(arguments);
  if (length < 0)
    return KERF_FAIL(error, "out of memory");
  const kerf_status status = library_merge(script, (size_t)length, error);
  free(script);
  return status;
}

static library_entities list(void (*get)(int **, size_t *, int, int *), int dimension) {
  int *pairs = NULL;
  size_t length = 0;
  get(&pairs, &length, dimension, library_status());
  return (library_entities){(library_entity *)pairs, length / 2};
}

library_entities library_entities_of(int dimension) {
  return list(gmshModelGetEntities, dimension);
}

library_entities library_groups_of(int dimension) {
  return list(gmshModelGetPhysicalGroups, dimension);
}

bool library_is_a(library_entity entity, const char *prefix) {
  char *type = NULL;
  gmshModelGetType(entity.dimension, entity.tag, &type, library_status());
  const bool matches = type && strncmp(type, prefix, strlen(prefix)) == 0;
  gmshFree(type);
  return matches;
}

void library_add_group(int dimension, int tag, int *entities, size_t count) {
#if GMSH_SINCE(10)
  gmshModelAddPhysicalGroup(dimension, entities, count, tag, "", library_status());
#else
  gmshModelAddPhysicalGroup(dimension, entities, count, tag, library_status());
#endif
}
