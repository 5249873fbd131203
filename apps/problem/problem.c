#include "apps/problem/problem.h"

#include "apps/case/keys.h"

kerf_status problem_read_as(const problem_kind *kind, case_file *file, problem_case *posed,
                            kerf_error *error) {
  int index = 0;
  *posed = (problem_case){.kind = kind, .file = file};
  KERF_TRY(case_choice(case_root(file), "problem", kind->name, "", NULL, &index, error));
  return kind->read(posed, error);
}

kerf_status problem_model_create(const problem_case *posed, const case_mesh *sketch,
                                 const char *prepared, problem_model *model, kerf_error *error) {
  *model = (problem_model){.kind = posed->kind};
  return posed->kind->create(posed, sketch, prepared, model, error);
}

void problem_model_release(problem_model *model) {
  if (model->own)
    model->kind->release(model->own);
  *model = (problem_model){0};
}
