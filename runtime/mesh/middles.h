/* The vertices of a refined mesh. Each is the middle of a vertex, edge, quadrilateral or hexahedron
 * of the coarse one, which a cell names by its origin: the set of those corners, as bits. */
#ifndef RUNTIME_MESH_MIDDLES_H
#define RUNTIME_MESH_MIDDLES_H

#include "runtime/mesh/lookup.h"

enum { KERF_ORIGIN_LIMIT = 27 };

/* Those of one cell. */
typedef struct {
  int count;
  uint8_t origins[KERF_ORIGIN_LIMIT];
} kerf_origins;

typedef struct {
  const kerf_mesh *coarse;
  kerf_origins of[KERF_SHAPE_COUNT];
  kerf_lookup numbers;
  kerf_index count;
} kerf_middles;

/* The origin of a point of the lattice of order 2. */
uint8_t kerf_origin_at(kerf_shape shape, const int point[3]);

/* Numbers them, so that two are in the same order in every part that has both. */
kerf_status kerf_middles_find(const kerf_mesh *coarse, kerf_pool *pool, kerf_middles *found,
                              kerf_error *error);

kerf_index kerf_middle_number(const kerf_middles *found, kerf_index cell, unsigned origin);

/* Gives a fine vertex its id, and its position on a straight cell. Neither depends, in any bit, on
 * which of the cells around the vertex is asked. */
void kerf_middle_place(const kerf_mesh *coarse, kerf_index cell, unsigned origin, kerf_mesh *fine,
                       kerf_index vertex);

#endif
