/* Poisson's equation as a kind of problem. */
#include "apps/poisson/results.h"

PROBLEM_EMBED(poisson_starter, "apps/poisson/examples/cube.lua");

static kerf_status read_case(case_file *file, void *spec, kerf_error *error) {
  return poisson_case_read(file, spec, error);
}

static kerf_status create(problem_model *made, const char *prepared, kerf_error *error) {
  poisson_model *model = made->own;
  KERF_TRY(poisson_model_create(made->spec, prepared, model, error));
  made->mesh = poisson_model_finest(model)->mesh;
  made->cells = model->cells;
  made->warnings = &model->warnings;
  return KERF_OK;
}

static void release(void *model) {
  poisson_model_release(model);
}

static kerf_status check_size(const problem_model *sketch, double cells, int ranks,
                              kerf_error *error) {
  return poisson_check_size(sketch->spec, sketch->mesh->shape, cells,
                            poisson_stands_alone(sketch->spec) ? 1 : ranks, ranks, error);
}

static kerf_status list_requests(const problem_model *model, kerf_pool *pool,
                                 kerf_request **requests, int *count, kerf_error *error) {
  return poisson_requests(model->own, pool, requests, count, error);
}

static kerf_status check_folder(const problem_case *posed, const char *folder, problem_start start,
                                kerf_error *error) {
  return record_check_folder(folder, poisson_is_result, posed->spec, start, error);
}

const problem_kind poisson_kind = {.name = "poisson",
                                   .starter = poisson_starter,
                                   .spec_bytes = sizeof(poisson_case),
                                   .model_bytes = sizeof(poisson_model),
                                   .mesh_offset = offsetof(poisson_case, mesh),
                                   .read = read_case,
                                   .create = create,
                                   .release = release,
                                   .check_size = check_size,
                                   .requests = list_requests,
                                   .weigh = problem_weigh_evenly,
                                   .check_folder = check_folder};
