/* Poisson's equation as a kind of problem. */
#include "apps/poisson/results.h"

PROBLEM_EMBED(poisson_starter, "apps/poisson/examples/cube.lua");

static kerf_status read_case(problem_case *posed, kerf_error *error) {
  poisson_case *spec = NULL;
  KERF_TAKE(case_pool(posed->file), spec, 1, error);
  posed->spec = spec;
  posed->mesh = &spec->mesh;
  return poisson_case_read(posed->file, spec, error);
}

static kerf_status create(const problem_case *posed, const case_mesh *sketch, const char *prepared,
                          problem_model *made, kerf_error *error) {
  poisson_case *spec = NULL;
  poisson_model *model = NULL;
  KERF_TAKE(case_pool(posed->file), spec, 1, error);
  KERF_TAKE(case_pool(posed->file), model, 1, error);
  *spec = *(const poisson_case *)posed->spec;
  if (sketch)
    spec->mesh = *sketch;
  made->own = model;
  KERF_TRY(poisson_model_create(spec, prepared, model, error));
  *made = (problem_model){made->kind, model, poisson_model_finest(model)->mesh, model->cells,
                          &model->warnings};
  return KERF_OK;
}

static void release(void *model) {
  poisson_model_release(model);
}

static kerf_status check_size(const problem_model *sketch, double cells, int ranks,
                              kerf_error *error) {
  const poisson_model *model = sketch->own;
  return poisson_check_size(model->spec, sketch->mesh->shape, cells,
                            poisson_stands_alone(model->spec) ? 1 : ranks, ranks, error);
}

static kerf_status list_requests(const problem_model *model, kerf_pool *pool,
                                 kerf_request **requests, int *count, kerf_error *error) {
  return poisson_requests(model->own, pool, requests, count, error);
}

static kerf_status check_folder(const problem_case *posed, const char *folder, problem_start start,
                                kerf_error *error) {
  return poisson_folder_check(posed->spec, folder, start, error);
}

const problem_kind poisson_kind = {.name = "poisson",
                                   .starter = poisson_starter,
                                   .read = read_case,
                                   .create = create,
                                   .release = release,
                                   .check_size = check_size,
                                   .requests = list_requests,
                                   .weigh = problem_weigh_evenly,
                                   .check_folder = check_folder};
