/* Solid mechanics as a kind of problem. */
#include "apps/solid/results.h"

PROBLEM_EMBED(solid_starter, "apps/solid/examples/beam.lua");

static kerf_status read_case(problem_case *posed, kerf_error *error) {
  solid_case *spec = NULL;
  KERF_TAKE(case_pool(posed->file), spec, 1, error);
  posed->spec = spec;
  posed->mesh = &spec->mesh;
  return solid_case_read(posed->file, spec, error);
}

static kerf_status create(const problem_case *posed, const case_mesh *sketch, const char *prepared,
                          problem_model *made, kerf_error *error) {
  solid_case *spec = NULL;
  solid_model *model = NULL;
  KERF_TAKE(case_pool(posed->file), spec, 1, error);
  KERF_TAKE(case_pool(posed->file), model, 1, error);
  *spec = *(const solid_case *)posed->spec;
  if (sketch)
    spec->mesh = *sketch;
  made->own = model;
  KERF_TRY(solid_model_create(spec, prepared, model, error));
  made->mesh = model->mesh;
  made->cells = model->cells;
  made->warnings = &model->warnings;
  return KERF_OK;
}

static void release(void *model) {
  solid_model_release(model);
}

static kerf_status check_size(const problem_model *sketch, double cells, int ranks,
                              kerf_error *error) {
  return solid_check_size(((const solid_model *)sketch->own)->spec, sketch->mesh->shape, cells,
                          ranks, ranks, error);
}

static kerf_status list_requests(const problem_model *model, kerf_pool *pool,
                                 kerf_request **requests, int *count, kerf_error *error) {
  return solid_requests(model->own, pool, requests, count, error);
}

static kerf_status check_folder(const problem_case *posed, const char *folder, problem_start start,
                                kerf_error *error) {
  bool resumes = false;
  return record_check_resumable(folder, solid_is_result, posed->spec, start, &resumes, error);
}

const problem_kind solid_kind = {.name = "solid",
                                 .starter = solid_starter,
                                 .read = read_case,
                                 .create = create,
                                 .release = release,
                                 .check_size = check_size,
                                 .requests = list_requests,
                                 .weigh = problem_weigh_evenly,
                                 .check_folder = check_folder};
