/* A cell is 27 pieces: 8 vertices, 12 edges, 6 faces and its inside. The nodes of a piece are
 * consecutive, counted from its lowest vertex and first towards the lower neighbour of that, so
 * every cell that has the piece counts them alike. */
#include <kerf/numbering.h>

#include "runtime/mesh/lookup.h"

enum { PIECES = 27, INSIDE = 13 };

/* Its nodes are origin + i steps[0] + j steps[1] + k steps[2] of the cell's, from 1 to order - 1.
 */
typedef struct {
  int dimension, origin, steps[3];
  kerf_index key[3];
} piece;

/* Along each axis, a digit of `number` in base 3 says: at the start, along it, or at the end. */
static piece piece_of(const kerf_index corners[8], int number, int order) {
  const int strides[3] = {1, order + 1, (order + 1) * (order + 1)};
  piece found = {0};
  int fixed = 0, free = 0, axes[3] = {0};
  for (int d = 0; d < 3; d++, number /= 3) {
    fixed |= (number % 3 == 2) << d;
    free |= (number % 3 == 1) << d;
    if (number % 3 == 1)
      axes[found.dimension++] = d;
  }
  int lowest = fixed;
  for (int corner = 0; found.dimension < 3 && corner < 8; corner++)
    if ((corner & ~free) == fixed && corners[corner] < corners[lowest])
      lowest = corner;
  if (found.dimension == 2 && corners[lowest ^ 1 << axes[1]] < corners[lowest ^ 1 << axes[0]]) {
    const int first = axes[0];
    axes[0] = axes[1];
    axes[1] = first;
  }
  found.key[0] = corners[lowest];
  for (int i = 0; i < 3; i++) {
    found.origin += (lowest >> i & 1) * order * strides[i];
    if (i < found.dimension)
      found.steps[i] = lowest >> axes[i] & 1 ? -strides[axes[i]] : strides[axes[i]];
    if (i < 2)
      found.key[i + 1] = i < found.dimension ? corners[lowest ^ 1 << axes[i]] : found.key[i];
  }
  return found;
}

/* Returns how many nodes it has. */
static int number_piece(const piece *own, int order, kerf_index first, kerf_index *indices) {
  const int side = order - 1;
  int count = 1;
  for (int d = 0; d < own->dimension; d++)
    count *= side;
  for (int node = 0; node < count; node++) {
    int place = own->origin;
    for (int d = 0, rest = node; d < own->dimension; d++, rest /= side)
      place += (1 + rest % side) * own->steps[d];
    indices[place] = first + node;
  }
  return count;
}

static bool is_shared(int number, int order) {
  return number != INSIDE &&
         (order > 1 || (number % 3 != 1 && number / 3 % 3 != 1 && number / 9 != 1));
}

static kerf_status number_all(kerf_pool *scratch, kerf_index (*cells)[8], kerf_index vertex_count,
                              kerf_numbering *made, kerf_error *error) {
  kerf_lookup firsts;
  KERF_TRY(kerf_lookup_begin(&firsts, vertex_count, scratch, error));
  for (int64_t i = 0; i < (int64_t)made->cell_count * PIECES; i++)
    if (is_shared((int)(i % PIECES), made->order))
      kerf_lookup_announce(&firsts,
                           piece_of(cells[i / PIECES], (int)(i % PIECES), made->order).key);
  KERF_TRY(kerf_lookup_allocate(&firsts, scratch, error));
  for (int64_t i = 0; i < (int64_t)made->cell_count * PIECES; i++) {
    if (!is_shared((int)(i % PIECES), made->order))
      continue;
    const piece own = piece_of(cells[i / PIECES], (int)(i % PIECES), made->order);
    const kerf_index first = kerf_lookup_insert(&firsts, own.key, made->node_count);
    const int count =
        number_piece(&own, made->order, first, made->indices + i / PIECES * made->cell_nodes);
    made->node_count += first == made->node_count ? count : 0;
  }
  made->surface_count = made->node_count;
  for (int64_t cell = 0; cell < made->cell_count; cell++) {
    const piece own = piece_of(cells[cell], INSIDE, made->order);
    made->node_count +=
        number_piece(&own, made->order, made->node_count, made->indices + cell * made->cell_nodes);
  }
  return KERF_OK;
}

static kerf_status check_corners(kerf_index (*cells)[8], kerf_index cell_count,
                                 kerf_index vertex_count, kerf_error *error) {
  for (kerf_index cell = 0; cell < cell_count; cell++)
    for (int i = 0; i < 8; i++) {
      bool sound = cells[cell][i] >= 0 && cells[cell][i] < vertex_count;
      for (int j = 0; j < i; j++)
        sound = sound && cells[cell][j] != cells[cell][i];
      if (!sound)
        return KERF_REFUSE(error, "cell %d has vertex %d; give it 8 distinct vertices from 0 to %d",
                           cell, cells[cell][i], vertex_count - 1);
    }
  return KERF_OK;
}

kerf_status kerf_number_hexahedra(kerf_pool *pool, kerf_index (*cells)[8], kerf_index cell_count,
                                  kerf_index vertex_count, int order, kerf_numbering *numbering,
                                  kerf_error *error) {
  const double entries = (double)cell_count * (order + 1.0) * (order + 1.0) * (order + 1.0);
  if (order < 1 || cell_count < 0 || entries > INT32_MAX)
    return KERF_REFUSE(error,
                       "cannot number %d cells of order %d; the order is 1 or more, and "
                       "their nodes must be under 2^31",
                       cell_count, order);
  KERF_TRY(check_corners(cells, cell_count, vertex_count, error));
  *numbering = (kerf_numbering){.order = order,
                                .cell_nodes = (order + 1) * (order + 1) * (order + 1),
                                .cell_count = cell_count};
  KERF_TAKE(pool, numbering->indices, (size_t)entries, error);
  kerf_pool scratch = {0};
  const kerf_status status = number_all(&scratch, cells, vertex_count, numbering, error);
  kerf_pool_release(&scratch);
  return status;
}
