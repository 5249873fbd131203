/* How a cell is split. */
#ifndef RUNTIME_MESH_CHILDREN_H
#define RUNTIME_MESH_CHILDREN_H

#include <kerf/mesh.h>

enum { KERF_CHILD_LIMIT = 10, KERF_PAIRING_COUNT = 3 };

typedef struct {
  kerf_shape shape;
  uint8_t origins[KERF_CORNER_LIMIT]; /* as in kerf_mesh, and positively oriented */
} kerf_child;

/* Child k of a cell. Only a tetrahedron has other pairings than 0. */
kerf_child kerf_child_of(kerf_shape parent, int pairing, int k);

/* That which gives a tetrahedron its best children. */
int kerf_best_pairing(const kerf_mesh *mesh, kerf_index cell);

#endif
