/* A hash table from an edge or a face to a number. Each vertex has a stretch of its own for the
 * keys whose lowest corner it is, so a walk through the mesh stays in the cache. */
#ifndef RUNTIME_MESH_LOOKUP_H
#define RUNTIME_MESH_LOOKUP_H

#include <kerf/mesh.h>

enum { KERF_LOOKUP_NONE = -1 };

typedef struct {
  kerf_index middle, highest, value;
} kerf_lookup_entry;

typedef struct {
  kerf_index vertex_count;
  size_t *starts; /* [vertex_count + 1] */
  kerf_lookup_entry *entries;
} kerf_lookup;

/* To make a table: begin, announce each key that will be stored (repeats do no harm), allocate.
 * A key is three vertices in any order; an edge repeats its higher end. */
kerf_status kerf_lookup_begin(kerf_lookup *lookup, kerf_index vertex_count, kerf_pool *pool,
                              kerf_error *error);
void kerf_lookup_announce(kerf_lookup *lookup, const kerf_index key[3]);
kerf_status kerf_lookup_allocate(kerf_lookup *lookup, kerf_pool *pool, kerf_error *error);

/* Returns the number stored for an announced key. If there is none, stores value and returns it. */
kerf_index kerf_lookup_insert(kerf_lookup *lookup, const kerf_index key[3], kerf_index value);

/* Changes the number stored for a key. */
void kerf_lookup_replace(kerf_lookup *lookup, const kerf_index key[3], kerf_index value);

/* The number stored for any key, or KERF_LOOKUP_NONE. */
kerf_index kerf_lookup_find(const kerf_lookup *lookup, const kerf_index key[3]);

#endif
