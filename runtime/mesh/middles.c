#include "runtime/mesh/middles.h"

#include "runtime/mesh/basis.h"

#include <kerf/comm.h>
#include <stdlib.h>
#include <string.h>

uint8_t kerf_origin_at(kerf_shape shape, const int point[3]) {
  double weights[KERF_CORNER_LIMIT];
  const int count = kerf_basis(shape, 1, (double[]){point[0] / 2.0, point[1] / 2.0, point[2] / 2.0},
                               weights, NULL);
  unsigned origin = 0;
  for (int i = 0; i < count; i++)
    origin |= (unsigned)(weights[i] > 0) << i;
  return (uint8_t)origin;
}

/* Vertices i and count - 1 - i of the list lie opposite each other. */
static int list_parents(const kerf_mesh *coarse, kerf_index cell, unsigned origin,
                        kerf_index parents[KERF_CORNER_LIMIT]) {
  const kerf_index *corners = kerf_mesh_corners(coarse, cell);
  int count = 0;
  do
    parents[count++] = corners[__builtin_ctz(origin)];
  while (origin &= origin - 1);
  return count;
}

/* The lowest parent, the one opposite, and a third that tells the kinds of middle apart. */
static void middle_key(const kerf_mesh *coarse, kerf_index cell, unsigned origin,
                       kerf_index key[3]) {
  kerf_index parents[KERF_CORNER_LIMIT];
  const int count = list_parents(coarse, cell, origin, parents);
  int low = 0;
  for (int i = 1; i < count; i++)
    low = parents[i] < parents[low] ? i : low;
  key[0] = parents[low];
  key[1] = key[2] = parents[count - 1 - low];
  if (count == 4)
    key[2] = parents[low ^ 1] < parents[low ^ 2] ? parents[low ^ 1] : parents[low ^ 2];
  if (count == 8)
    key[2] = key[0];
}

static int compare_keys(const void *left, const void *right) {
  const kerf_index *a = left, *b = right;
  return a[0] != b[0] ? a[0] - b[0] : a[1] != b[1] ? a[1] - b[1] : a[2] - b[2];
}

static kerf_status announce_middles(kerf_middles *found, kerf_pool *pool, kerf_error *error) {
  const kerf_mesh *coarse = found->coarse;
  kerf_index key[3];
  KERF_TRY(kerf_lookup_begin(&found->numbers, coarse->vertex_count, pool, error));
  for (kerf_index c = 0; c < coarse->cell_count; c++) {
    const kerf_origins *cell = &found->of[kerf_mesh_shape(coarse, c)];
    for (int n = 0; n < cell->count; n++) {
      middle_key(coarse, c, cell->origins[n], key);
      kerf_lookup_announce(&found->numbers, key);
    }
  }
  return kerf_lookup_allocate(&found->numbers, pool, error);
}

kerf_status kerf_middles_find(const kerf_mesh *coarse, kerf_pool *pool, kerf_middles *found,
                              kerf_error *error) {
  *found = (kerf_middles){.coarse = coarse};
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++) {
    found->of[shape].count = kerf_lattice_size(shape, 2);
    for (int n = 0, point[3]; n < found->of[shape].count; n++) {
      kerf_lattice_point(shape, 2, n, point);
      found->of[shape].origins[n] = kerf_origin_at(shape, point);
    }
  }
  KERF_TRY(announce_middles(found, pool, error));
  const size_t new_in_cell =
      found->of[coarse->shape].count - kerf_shapes[coarse->shape].corner_count;
  kerf_index(*keys)[3] = NULL, key[3];
  KERF_TAKE(pool, keys, coarse->vertex_count + new_in_cell * coarse->cell_count, error);
  for (kerf_index c = 0; c < coarse->cell_count; c++) {
    const kerf_origins *cell = &found->of[kerf_mesh_shape(coarse, c)];
    for (int n = 0; n < cell->count; n++) {
      middle_key(coarse, c, cell->origins[n], key);
      if (kerf_lookup_insert(&found->numbers, key, found->count) == found->count)
        memcpy(keys[found->count++], key, sizeof key);
    }
  }
  qsort(keys, found->count, sizeof *keys, compare_keys);
  for (kerf_index v = 0; v < found->count; v++)
    kerf_lookup_replace(&found->numbers, keys[v], v);
  return KERF_OK;
}

kerf_index kerf_middle_number(const kerf_middles *found, kerf_index cell, unsigned origin) {
  kerf_index key[3];
  middle_key(found->coarse, cell, origin, key);
  return kerf_lookup_find(&found->numbers, key);
}

/* Opposite corners are averaged first: a sum of two does not depend on their order. */
void kerf_middle_place(const kerf_mesh *coarse, kerf_index cell, unsigned origin, kerf_mesh *fine,
                       kerf_index vertex) {
  kerf_index parents[KERF_CORNER_LIMIT];
  double points[KERF_CORNER_LIMIT][3];
  const int count = list_parents(coarse, cell, origin, parents);
  uint64_t sum = 0;
  for (int i = 0; i < count; i++) {
    sum += kerf_scramble(coarse->vertex_ids[parents[i]]);
    memcpy(points[i], coarse->vertices[parents[i]], sizeof *points);
  }
  for (int left = count; left > 1; left /= 2)
    for (int i = 0; i < left / 2; i++)
      for (int d = 0; d < 3; d++)
        points[i][d] = (points[i][d] + points[left - 1 - i][d]) / 2;
  memcpy(fine->vertices[vertex], points[0], sizeof *points);
  fine->vertex_ids[vertex] =
      count == 1 ? coarse->vertex_ids[parents[0]] : (kerf_id)(kerf_scramble(sum) >> 1);
}
