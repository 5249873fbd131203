/* What a run says of prehandling and of many right sides. */
#include "apps/poisson/results.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const variants[] = {"schur", "direct", "whole"};
static const char *const bases[] = {"hierarchical", "generating", "nodal"};

static const char *remedy_of(const poisson_run *run) {
  static const char *const names[] = {"auto", "split", "refine", "none"};
  return names[run->solution.condensed ? run->solution.condensed->size.remedy : KERF_REMEDY_NONE];
}

/* In millions of DoFs solved for a second. */
static double rate_of(const poisson_run *run) {
  return 1e-6 * (double)run->solution.dofs * (double)run->spec->sides.count / run->solution.seconds;
}

static void add_condensed(const kerf_prehandled *solver, kerf_json *json) {
  kerf_json_integer(json, "groups", solver->size.groups);
  kerf_json_integer(json, "interior", solver->size.interior);
  kerf_json_integer(json, "boundary", solver->size.boundary);
  kerf_json_integer(json, "unknowns", solver->skeleton);
  kerf_json_integer(json, "matrix_bytes", (int64_t)solver->size.matrix_bytes);
  kerf_json_array(json, "passes");
  for (int pass = 0; pass < solver->pass_count; pass++)
    kerf_json_integer(json, NULL, solver->pass_iterations[pass]);
  kerf_json_end(json);
}

void poisson_add_prehandling(const poisson_run *run, kerf_json *json) {
  const poisson_solution *solution = &run->solution;
  if (run->spec->solver.type == POISSON_PREHANDLED) {
    kerf_json_object(json, "prehandled");
    kerf_json_string(json, "variant", variants[run->spec->solver.variant]);
    kerf_json_string(json, "precision", poisson_precision_names[solution->precision]);
    kerf_json_string(json, "remedy", remedy_of(run));
    kerf_json_number(json, "tolerance", solution->tolerance);
    if (solution->condensed) {
      add_condensed(solution->condensed, json);
    } else {
      kerf_json_string(json, "basis", bases[solution->functions]);
      kerf_json_integer(json, "unknowns", solution->whole->unknowns);
      kerf_json_integer(json, "nonzeros", solution->whole->nonzeros);
    }
    kerf_json_end(json);
  }
  if (run->spec->sides.count > 0) {
    kerf_json_object(json, "right_sides");
    kerf_json_integer(json, "count", run->spec->sides.count);
    kerf_json_integer(json, "batch", solution->batch);
    kerf_json_string(json, "file",
                     run->sides_seconds > 0 ? poisson_solutions_name(run->spec) : NULL);
    kerf_json_number(json, "mdofs_per_s", run->sides_seconds > 0 ? rate_of(run) : NAN);
    kerf_json_number(json, "wall_seconds", run->sides_seconds > 0 ? run->sides_seconds : NAN);
    kerf_json_end(json);
  }
}

case_phrase poisson_prehandling_phrase(const poisson_run *run) {
  const poisson_solution *solution = &run->solution;
  const char *precision = poisson_precision_names[solution->precision];
  case_phrase phrase = {""};
  if (solution->condensed)
    snprintf(phrase.text, sizeof phrase.text,
             "%s, remedy %s; %d shape%s of cell with %" PRId64 " functions inside, and %" PRId64
             " unknowns between cells",
             precision, remedy_of(run), solution->condensed->size.groups,
             solution->condensed->size.groups == 1 ? "" : "s", solution->condensed->size.interior,
             solution->condensed->skeleton);
  if (solution->whole)
    snprintf(phrase.text, sizeof phrase.text,
             "%s; %" PRId64 " %s functions, with %.3g nonzeros each", precision,
             solution->whole->unknowns, bases[solution->functions],
             (double)solution->whole->nonzeros / fmax(1, (double)solution->whole->unknowns));
  return phrase;
}

case_phrase poisson_sides_phrase(const poisson_run *run) {
  case_phrase phrase = {""};
  if (run->sides_seconds > 0)
    snprintf(phrase.text, sizeof phrase.text,
             "%" PRId64
             ", %d at a time, solved at %.4g MDoF/s; %.3g s with their loads and results",
             run->spec->sides.count, run->solution.batch, rate_of(run), run->sides_seconds);
  else if (run->spec->sides.count > 0)
    snprintf(phrase.text, sizeof phrase.text, "%" PRId64 ", %d at a time", run->spec->sides.count,
             run->solution.batch);
  return phrase;
}
