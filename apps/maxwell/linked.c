/* What makes a solver binary Maxwell's. */
#include "apps/maxwell/solve.h"
#include "apps/problem/record.h"

static kerf_status check(problem_model *model, kerf_text *digest, kerf_error *error) {
  return maxwell_check(model->own, digest, error);
}

static kerf_status solve(problem_model *model, const problem_job *job, kerf_error *error) {
  return maxwell_solve(model->own, job, error);
}

const problem_solver problem_linked = {&maxwell_kind, record_catch_suspension, check, solve};
