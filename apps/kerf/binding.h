/* What ties a copy of a solver binary to one case. It is a trailer after the program's own bytes:
 *
 *   records   each a name and a value, both ending in NUL
 *   footer    32 characters: "kerf-case ", the version in 4 digits, a space, the length of the
 *             records in 16 digits, and a newline */
#ifndef KERF_BINDING_H
#define KERF_BINDING_H

#include "apps/case/case.h"
#include "generator/generate.h"

typedef struct {
  const char *case_path; /* absolute; NULL for a program that is not bound */
  const char *case_text;
  const char *const *settings; /* ending in NULL */
  const char *kernels;         /* from binding_describe_kernels */
  const char *import;          /* from binding_describe_import */
  const char *mesh_hash;       /* from binding_hash_mesh, or "" if no mesh was imported */
} case_binding;

/* All strings that these functions return lie in memory of pool. */

/* Writes the bound copy of `program` at path, whole or not at all. */
kerf_status binding_write(const case_binding *binding, const char *program, const char *path,
                          kerf_error *error);

kerf_status binding_read(kerf_pool *pool, const char *path, case_binding *binding,
                         kerf_error *error);

/* Whether the file is a bound solver, of any version. */
bool binding_is_present(const char *path);

/* Where the prepared mesh of the solver at path lies. */
kerf_status binding_mesh_path(kerf_pool *pool, const char *path, const char **mesh,
                              kerf_error *error);

kerf_status binding_hash_mesh(kerf_pool *pool, const char *mesh, const char **hash,
                              kerf_error *error);

/* Texts for the user that are equal only if the kernels, or the imported meshes, would be. The
 * first has a line a kernel, and the second is "" for a mesh that needs no importer. */
kerf_status binding_describe_kernels(kerf_pool *pool, const kerf_request *requests, int count,
                                     const char **description, kerf_error *error);
kerf_status binding_describe_import(kerf_pool *pool, const case_mesh *mesh,
                                    const char **description, kerf_error *error);

#endif
