#include "apps/problem/nodes.h"

#include <kerf/comm.h>
#include <string.h>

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

static kerf_status make_room(problem_listing *list, kerf_error *error) {
  const kerf_request *earlier = list->items;
  if (list->count < list->room)
    return KERF_OK;
  list->room = 2 * list->room + 64;
  KERF_TAKE(list->pool, list->items, list->room, error);
  for (int i = 0; i < list->count; i++)
    list->items[i] = earlier[i];
  return KERF_OK;
}

kerf_status problem_request(problem_listing *list, kerf_request request, const char *knob,
                            const char *other, kerf_error *error) {
  const bool scatters = request.physics_text ? !strstr(request.kernel, "_prescribed") &&
                                                   !strstr(request.kernel, "_matrix")
                                             : *knob != '\0';
  const char **knobs = NULL;
  for (int i = 0; i < list->count; i++)
    if (strcmp(list->items[i].kernel, request.kernel) == 0 &&
        list->items[i].order == request.order &&
        strcmp(list->items[i].precision, request.precision) == 0)
      return KERF_OK;
  KERF_TRY(make_room(list, error));
  KERF_TAKE(list->pool, knobs, 4, error);
  request.knobs = knobs;
  if (*knob)
    *knobs++ = knob;
  if (*other)
    *knobs++ = other;
  if (scatters && strcmp(list->scatter, "auto") != 0)
    KERF_FORMAT(list->pool, *knobs, error, "scatter=%s", list->scatter);
  request.element = kerf_shapes[list->shape].name;
  list->items[list->count++] = request;
  return KERF_OK;
}

kerf_status problem_request_vectors(problem_listing *list, const char *precision,
                                    const char *const *names, kerf_error *error) {
  for (; *names; names++)
    KERF_TRY(problem_request(list, (kerf_request){*names, .precision = precision, .order = 1}, "",
                             "", error));
  return KERF_OK;
}

const char *const problem_space_kernels[] = {"clear", "gather", "sparse", "dot",
                                             "fold",  "total",  NULL};
const char *const problem_cg_kernels[] = {"cg_step", "cg_turn", NULL};
const char *const problem_gmres_kernels[] = {"add", "subtract", "normalize", NULL};
const char *const problem_jacobi_kernels[] = {"multiply", "invert", NULL};
const char *const problem_cycle_kernels[] = {"smooth_first", "smooth", "defect", "correct", NULL};
