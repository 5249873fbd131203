#include "apps/problem/nodes.h"

#include <kerf/comm.h>

bool problem_find_node(const kerf_mesh *mesh, const kerf_basis *basis,
                       const kerf_numbering *numbering, const double *values, case_phrase *place) {
  double largest = 0, point[3] = {0};
  kerf_index found = 0;
  for (kerf_index node = 0; node < numbering->node_count; node++)
    if (fabs(values[node]) > largest) {
      largest = fabs(values[node]);
      found = node;
    }
  if (kerf_comm_max(largest) == 0)
    return false;
  int64_t entry = 0;
  while (largest > 0 && numbering->indices[entry] != found)
    entry++;
  if (largest > 0)
    kerf_mesh_position(mesh, (kerf_index)(entry / numbering->cell_nodes),
                       basis->nodes[entry % numbering->cell_nodes], point);
  kerf_comm_best(largest, point, sizeof point);
  *place = case_point(point);
  return true;
}

/* Jacobi's method smooths the nodes of a simplex less and less as the order rises. */
int problem_smoothing(kerf_shape shape, int order) {
  static const int degrees[KERF_SHAPE_COUNT][KERF_ORDER_LIMIT] = {
      [KERF_TET] = {3, 3, 4, 4, 7, 8, 13, 14},
      [KERF_TRI] = {3, 3, 3, 3, 4, 4, 6, 6},
      [KERF_HEX] = {3, 3, 3, 3, 3, 3, 3, 3},
      [KERF_QUAD] = {3, 3, 3, 3, 3, 3, 3, 3}};
  return degrees[shape][order - 1];
}

kerf_status problem_share_out(kerf_pool *pool, const int32_t *owners, kerf_index count, int items,
                              problem_shares *shares, kerf_error *error) {
  KERF_TAKE(pool, shares->starts, (size_t)items + 1, error);
  KERF_TAKE(pool, shares->totals, items, error);
  kerf_index *ends = shares->starts + 1, total = 0;
  for (kerf_index member = 0; member < count; member++)
    if (owners[member] >= 0)
      shares->totals[owners[member]]++;
  for (int item = 0; item < items; item++) {
    ends[item] = total;
    total += (kerf_index)shares->totals[item];
  }
  KERF_TAKE(pool, shares->members, total, error);
  for (kerf_index member = 0; member < count; member++)
    if (owners[member] >= 0)
      shares->members[ends[owners[member]]++] = member;
  kerf_comm_sums(shares->totals, items);
  return KERF_OK;
}
