/* Scattering at one frequency as a kind of problem. */
#include "apps/helmholtz/results.h"

PROBLEM_EMBED(helmholtz_starter, "apps/helmholtz/examples/mirror.lua");

static kerf_status read_case(case_file *file, void *spec, kerf_error *error) {
  return helmholtz_case_read(file, spec, error);
}

static kerf_status create(problem_model *made, const char *prepared, kerf_error *error) {
  helmholtz_model *model = made->own;
  KERF_TRY(helmholtz_model_create(made->spec, prepared, model, error));
  made->mesh = model->mesh;
  made->cells = model->cells;
  made->warnings = &model->warnings;
  return KERF_OK;
}

static void release(void *model) {
  helmholtz_model_release(model);
}

static kerf_status check_size(const problem_model *sketch, double cells, int ranks,
                              kerf_error *error) {
  return helmholtz_check_size(sketch->spec, sketch->mesh->shape, cells, ranks, ranks, error);
}

static kerf_status list_requests(const problem_model *model, kerf_pool *pool,
                                 kerf_request **requests, int *count, kerf_error *error) {
  return helmholtz_requests(model->own, pool, requests, count, error);
}

static kerf_status check_folder(const problem_case *posed, const char *folder, problem_start start,
                                kerf_error *error) {
  return record_check_folder(folder, helmholtz_is_result, posed->spec, start, error);
}

const problem_kind helmholtz_kind = {.name = "helmholtz",
                                     .starter = helmholtz_starter,
                                     .spec_bytes = sizeof(helmholtz_case),
                                     .model_bytes = sizeof(helmholtz_model),
                                     .mesh_offset = offsetof(helmholtz_case, mesh),
                                     .read = read_case,
                                     .create = create,
                                     .release = release,
                                     .check_size = check_size,
                                     .requests = list_requests,
                                     .weigh = problem_weigh_evenly,
                                     .check_folder = check_folder};
