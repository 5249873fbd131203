/* Maxwell's equations as a kind of problem. */
#include "apps/maxwell/solve.h"

PROBLEM_EMBED(maxwell_starter, "apps/maxwell/examples/cavity.lua");

static kerf_status read_case(problem_case *posed, kerf_error *error) {
  maxwell_case *spec = NULL;
  KERF_TAKE(case_pool(posed->file), spec, 1, error);
  posed->spec = spec;
  posed->mesh = &spec->mesh;
  return maxwell_case_read(posed->file, spec, error);
}

static kerf_status create(const problem_case *posed, const case_mesh *sketch, const char *prepared,
                          problem_model *made, kerf_error *error) {
  maxwell_case *spec = NULL;
  maxwell_model *model = NULL;
  KERF_TAKE(case_pool(posed->file), spec, 1, error);
  KERF_TAKE(case_pool(posed->file), model, 1, error);
  *spec = *(const maxwell_case *)posed->spec;
  if (sketch) {
    spec->mesh = *sketch;
    spec->parallel.loopback = false;
  }
  made->own = model;
  KERF_TRY(maxwell_model_create(spec, prepared, model, error));
  model->will_refine = sketch && posed->mesh->refine > 0;
  *made = (problem_model){made->kind, model, model->mesh, model->cells, &model->warnings};
  return KERF_OK;
}

static void release(void *model) {
  maxwell_model_release(model);
}

static kerf_status list_requests(const problem_model *model, kerf_pool *pool,
                                 kerf_request **requests, int *count, kerf_error *error) {
  return maxwell_requests(model->own, pool, requests, count, error);
}

static kerf_status weigh(const problem_model *model, const kerf_mesh *whole,
                         const kerf_cell_graph *graph, kerf_error *error) {
  return maxwell_model_weigh(model->own, whole, graph, error);
}

static kerf_status check_folder(const problem_case *posed, const char *folder, problem_start start,
                                kerf_error *error) {
  bool resumes = false;
  return maxwell_results_check(folder, posed->spec, start, &resumes, error);
}

const problem_kind maxwell_kind = {.name = "maxwell",
                                   .starter = maxwell_starter,
                                   .read = read_case,
                                   .create = create,
                                   .release = release,
                                   .requests = list_requests,
                                   .weigh = weigh,
                                   .check_folder = check_folder};
