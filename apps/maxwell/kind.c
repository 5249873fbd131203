/* Maxwell's equations as a kind of problem. */
#include "apps/maxwell/solve.h"

PROBLEM_EMBED(maxwell_starter, "apps/maxwell/examples/cavity.lua");

static kerf_status read_case(case_file *file, void *spec, kerf_error *error) {
  return maxwell_case_read(file, spec, error);
}

static kerf_status create(problem_model *made, const char *prepared, kerf_error *error) {
  maxwell_model *model = made->own;
  maxwell_case *spec = made->spec;
  if (made->sketched)
    spec->parallel.loopback = false;
  KERF_TRY(maxwell_model_create(spec, prepared, model, error));
  model->will_refine = made->sketched && made->sketched->refine > spec->mesh.refine;
  made->mesh = model->mesh;
  made->cells = model->cells;
  made->warnings = &model->warnings;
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
                                   .spec_bytes = sizeof(maxwell_case),
                                   .model_bytes = sizeof(maxwell_model),
                                   .mesh_offset = offsetof(maxwell_case, mesh),
                                   .read = read_case,
                                   .create = create,
                                   .release = release,
                                   .requests = list_requests,
                                   .weigh = weigh,
                                   .check_folder = check_folder};
