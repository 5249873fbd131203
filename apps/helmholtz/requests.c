/* Which kernels the Helmholtz solver is built from. */
#include "apps/helmholtz/model.h"

#include "apps/problem/problem.h"

PROBLEM_EMBED(helmholtz_physics, "apps/helmholtz/physics.lua");

kerf_status helmholtz_requests(const helmholtz_model *model, kerf_pool *pool,
                               kerf_request **requests, int *count, kerf_error *error) {
  static const char *const own[] = {HELMHOLTZ_OPERATOR, HELMHOLTZ_OPERATOR "_boundary",
                                    HELMHOLTZ_OPERATOR "_matrix",
                                    HELMHOLTZ_OPERATOR "_boundary_matrix"};
  static const char *const plain[] = {"clear", "gather", "sparse", "collect_complex"};
  const char *element = kerf_shapes[model->mesh->shape].name, *physics = NULL, **knobs = NULL;
  KERF_FORMAT(pool, physics, error, "local round = %s\n%s", model->layer.round ? "true" : "false",
              helmholtz_physics);
  KERF_TAKE(pool, knobs, 3, error);
  knobs[0] = "geometry=nodes"; /* for the first alone */
  KERF_FORMAT(pool, knobs[1], error, "degree=%d", model->mesh->degree);
  KERF_TAKE(pool, *requests, KERF_COUNT(own) + KERF_COUNT(plain), error);
  *count = 0;
  for (int i = 0; i < KERF_COUNT(own); i++)
    (*requests)[(*count)++] = (kerf_request){.kernel = own[i],
                                             .element = element,
                                             .precision = "f64",
                                             .order = model->spec->order,
                                             .knobs = knobs + (i > 0),
                                             .physics_path = HELMHOLTZ_OPERATOR ".lua",
                                             .physics_text = physics};
  for (int i = 0; i < KERF_COUNT(plain); i++)
    (*requests)[(*count)++] =
        (kerf_request){.kernel = plain[i], .element = element, .precision = "f64", .order = 1};
  return KERF_OK;
}
