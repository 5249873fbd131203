/* Which kernels the Helmholtz solver is built from. */
#include "apps/helmholtz/model.h"

#include "apps/problem/listing.h"
#include "apps/problem/problem.h"

PROBLEM_EMBED(helmholtz_physics, "apps/helmholtz/physics.lua");

kerf_status helmholtz_requests(const helmholtz_model *model, kerf_pool *pool,
                               kerf_request **requests, int *count, kerf_error *error) {
  static const char *const own[] = {HELMHOLTZ_OPERATOR, HELMHOLTZ_OPERATOR "_boundary",
                                    HELMHOLTZ_OPERATOR "_matrix",
                                    HELMHOLTZ_OPERATOR "_boundary_matrix"};
  static const char *const plain[] = {"clear", "gather", "sparse", "collect_complex", NULL};
  problem_listing list = {pool, model->mesh->shape, .scatter = "auto"};
  kerf_request request = {
      .precision = "f64", .order = model->spec->order, .physics_path = HELMHOLTZ_OPERATOR ".lua"};
  const char *degree = NULL;
  KERF_FORMAT(pool, request.physics_text, error, "local round = %s\n%s",
              model->layer.round ? "true" : "false", helmholtz_physics);
  KERF_FORMAT(pool, degree, error, "degree=%d", model->mesh->degree);
  for (int i = 0; i < KERF_COUNT(own); i++) {
    request.kernel = own[i];
    KERF_TRY(problem_request(&list, request, i == 0 ? "geometry=nodes" : "", degree, error));
  }
  KERF_TRY(problem_request_vectors(&list, "f64", plain, error));
  *requests = list.items;
  *count = list.count;
  return KERF_OK;
}
