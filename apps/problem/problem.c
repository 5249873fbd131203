#include "apps/problem/problem.h"

#include "apps/case/keys.h"

#include <string.h>

static case_mesh *mesh_of(const problem_kind *kind, void *spec) {
  return (case_mesh *)((char *)spec + kind->mesh_offset);
}

kerf_status problem_read_as(const problem_kind *kind, case_file *file, problem_case *posed,
                            kerf_error *error) {
  int index = 0;
  char *spec = NULL;
  KERF_TRY(case_choice(case_root(file), "problem", kind->name, "", NULL, &index, error));
  KERF_TAKE(case_pool(file), spec, kind->spec_bytes, error);
  *posed = (problem_case){kind, file, mesh_of(kind, spec), spec};
  return kind->read(file, spec, error);
}

kerf_status problem_model_create(const problem_case *posed, const case_mesh *sketch,
                                 const char *prepared, problem_model *model, kerf_error *error) {
  const problem_kind *kind = posed->kind;
  char *spec = NULL, *own = NULL;
  *model = (problem_model){0};
  KERF_TAKE(case_pool(posed->file), spec, kind->spec_bytes, error);
  KERF_TAKE(case_pool(posed->file), own, kind->model_bytes, error);
  memcpy(spec, posed->spec, kind->spec_bytes);
  if (sketch)
    *mesh_of(kind, spec) = *sketch;
  *model = (problem_model){kind, own, spec, .sketched = sketch ? posed->mesh : NULL};
  return kind->create(model, prepared, error);
}

void problem_model_release(problem_model *model) {
  if (model->own)
    model->kind->release(model->own);
  *model = (problem_model){0};
}

kerf_status problem_weigh_evenly(const problem_model *model, const kerf_mesh *whole,
                                 const kerf_cell_graph *graph, kerf_error *error) {
  (void)model;
  (void)error;
  for (kerf_index cell = 0; cell < whole->cell_count; cell++)
    graph->weights[cell] = 1;
  for (kerf_index side = 0; side < kerf_mesh_side_count(whole); side++) {
    const kerf_index across = kerf_mesh_across(whole, side);
    graph->neighbours[side] = across < 0 ? -1 : kerf_mesh_side_cell(whole, across);
  }
  return KERF_OK;
}
