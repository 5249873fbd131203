#include "apps/problem/listing.h"

#include <string.h>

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
