/* Lists of indices, which are not negative. */
#ifndef RUNTIME_MESH_INDICES_H
#define RUNTIME_MESH_INDICES_H

#include <kerf/mesh.h>
#include <stdlib.h>

/* For qsort and bsearch. */
static inline int kerf_indices_compare(const void *a, const void *b) {
  return *(const kerf_index *)a - *(const kerf_index *)b;
}

static inline void kerf_indices_sort(kerf_index *indices, size_t count) {
  qsort(indices, count, sizeof *indices, kerf_indices_compare);
}

#endif
