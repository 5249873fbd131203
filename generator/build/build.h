/* From generated text to a linked program, through the cache.
 *
 *   CACHE/CONFIGURATION-TARGET-HASH/   the sources, their build.ninja and their objects
 *     PROGRAM-HASH/PROGRAM             those objects, linked with kerf's libraries
 *
 * The first hash covers the sources, the headers that they include, the commands and the compilers'
 * versions. The second covers the libraries, so a new libkerf relinks but compiles no kernel. */
#ifndef KERF_BUILD_H
#define KERF_BUILD_H

#include "generator/build/cache.h"
#include "generator/build/prefix.h"
#include "generator/generate.h"

/* Fill the first three, and report.announce if you wish; the rest starts as zeros. */
typedef struct {
  const kerf_prefix *prefix;
  const kerf_target *target;
  const char *cache;
  kerf_cache_report report;
  kerf_pool pool;
  const char *folder;  /* of the kernels, once they are compiled */
  const char *program; /* the path of the program, once it is linked */
} kerf_build;

/* Compiles the kernels, and links them with the target's device adapter and the main in the
 * prefix's lib/kerf/libmain_PROGRAM.a. Whatever the cache has already is not done again. */
kerf_status kerf_build_program(kerf_build *build, const kerf_generated *generated,
                               const char *program, kerf_error *error);

/* Call this whatever the status. The files stay. */
void kerf_build_release(kerf_build *build);

#endif
