/* A Poisson run, for the terminal. */
#include "apps/poisson/results.h"

#include <inttypes.h>

enum { POINTS_SHOWN = 10 };

const char *poisson_method_name(const poisson_method *method) {
  static const char *const names[2][4] = {{"CG with multigrid", "CG with Jacobi",
                                           "CG with direct factors", "CG on the prehandled system"},
                                          {"GMRES with multigrid", "GMRES with Jacobi",
                                           "GMRES with direct factors",
                                           "GMRES on the prehandled system"}};
  if (poisson_is_condensed(method))
    return method->variant == POISSON_SCHUR ? "CG on the prehandled Schur complement"
                                            : "the inverse of the prehandled Schur complement";
  return names[method->gmres][method->type];
}

static void describe(kerf_text *text, const char *label, case_phrase phrase) {
  if (phrase.text[0])
    kerf_text_print(text, "%s%s\n", label, phrase.text);
}

double poisson_run_rate(const poisson_run *run) {
  const poisson_solution *solution = &run->solution;
  const double work = (double)solution->dofs * (double)solution->total_iterations;
  return solution->seconds > 0 ? work / solution->seconds / 1e9 : 0;
}

static void describe_levels(const poisson_solution *solution, kerf_text *text) {
  kerf_text_print(text, "\nThe levels of the cycle, in %s:\n%7s%14s%14s  %s\n",
                  solution->cycle_precision, "order", "cells", "DoFs", "smoothing");
  for (int i = 0; i < solution->level_count; i++) {
    const poisson_level_facts *level = &solution->levels[i];
    kerf_text_print(text, "%7d%14" PRId64 "%14" PRId64, level->order, level->cells, level->dofs);
    if (level->smoothing > 0)
      kerf_text_print(text, "  degree %d\n", level->smoothing);
    else
      kerf_text_print(text, "  BoomerAMG\n");
  }
}

void poisson_describe_set_up(const poisson_run *run, kerf_text *text) {
  const poisson_solution *solution = &run->solution;
  const kerf_mesh *mesh = poisson_model_finest(run->model)->mesh;
  const double bytes = (double)run->machine.device_bytes;
  double low[3], high[3];
  kerf_whole_bounds(mesh, low, high);
  kerf_text_print(text, "mesh       %s: %" PRId64 " %s in ", mesh->name, run->model->cells,
                  kerf_shapes[mesh->shape].plural);
  for (int d = 0; d < kerf_mesh_dimension(mesh); d++)
    kerf_text_print(text, "%s%.4g", d > 0 ? " x " : "", (high[d] - low[d]) * mesh->unit);
  kerf_text_print(text, " m\nsize       %" PRId64 " DoFs at order %d, in %s\n", solution->dofs,
                  run->spec->order, run->spec->precision);
  kerf_text_print(text, "geometry   %s, of degree %d\n", solution->geometry, mesh->degree);
  kerf_text_print(text, "memory     %.4g MB on %s, %.1f bytes a DoF\n", 1e-6 * bytes,
                  run->machine.device, bytes / (double)solution->dofs);
  if (kerf_ranks() > 1)
    kerf_text_print(text, "ranks      %d\n", kerf_ranks());
  kerf_text_print(text, "solver     %s, to %g in at most %d iterations\nset-up     %.3g s\n",
                  poisson_method_name(&run->spec->solver), solution->tolerance,
                  run->spec->solver.max_iterations, solution->set_up_seconds);
  describe(text, "prehandled ", poisson_prehandling_phrase(run));
  describe(text, "sides      ", poisson_sides_phrase(run));
  if (solution->factors)
    record_describe_factors(solution->factors, text);
  if (solution->level_count > 0)
    describe_levels(solution, text);
}

static void describe_points(const poisson_monitor *monitor, const poisson_reading *reading,
                            kerf_text *text) {
  kerf_text_print(text, "Points \"%s\":\n", monitor->name);
  for (int p = 0; p < monitor->point_count && p < POINTS_SHOWN; p++) {
    const case_position *point = &monitor->points[p];
    for (int d = 0; d < point->value->item_count; d++)
      kerf_text_print(text, "%s%.7g", d > 0 ? ", " : "  u(", point->at[d]);
    kerf_text_print(text, ") = %.10g\n", reading->values[p]);
  }
  if (monitor->point_count > POINTS_SHOWN)
    kerf_text_print(text, "  and %d more in %s\n", monitor->point_count - POINTS_SHOWN,
                    reading->file);
}

void poisson_describe_outcome(const poisson_run *run, kerf_text *text) {
  const poisson_solution *solution = &run->solution;
  for (int m = 0; m < run->spec->monitor_count; m++)
    if (run->spec->monitors[m].type == POISSON_POINTS && run->readings[m].file)
      describe_points(&run->spec->monitors[m], &run->readings[m], text);
  if (isfinite(solution->max_value))
    kerf_text_print(text, "Values: %.6g to %.6g\nEnergy: %.6g\n", solution->min_value,
                    solution->max_value, solution->energy);
  if (isfinite(solution->l2_error))
    kerf_text_print(text, "L2 error: %.4e\n", solution->l2_error);
  if (solution->factors && solution->factors->factorizations > 0)
    record_describe_factors(solution->factors, text);
  describe(text, "Right sides: ", poisson_sides_phrase(run));
  kerf_text_print(text,
                  "Run %s: %d iterations of %" PRId64 " DoFs in %.3g s, %.3g GDoF/s on %s, after "
                  "%.3g s of set-up\n",
                  run->record.status, solution->iterations, solution->dofs, solution->seconds,
                  poisson_run_rate(run), run->machine.target, solution->set_up_seconds);
  kerf_text_print(text, "Results in %s: report.html, summary.json, " POISSON_CONVERGENCE,
                  run->record.folder);
  for (int m = 0; m < run->spec->monitor_count; m++)
    if (run->readings[m].file)
      kerf_text_print(text, ", %s", run->readings[m].file);
  if (run->sides_seconds > 0)
    kerf_text_print(text, ", " POISSON_SIDES);
  if (run->sides_seconds > 0 && poisson_solutions_name(run->spec))
    kerf_text_print(text, ", %s", poisson_solutions_name(run->spec));
  kerf_text_print(text, "\n");
}
