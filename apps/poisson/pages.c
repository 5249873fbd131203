/* A Poisson run's part of summary.json and report.html, and convergence.csv. */
#include "apps/poisson/results.h"

#include <kerf/report.h>

enum { POINTS_SHOWN = 100 };

static void add_levels(kerf_json *json, const poisson_solution *solution) {
  kerf_json_array(json, "levels");
  for (int i = 0; i < solution->level_count; i++) {
    const poisson_level_facts *level = &solution->levels[i];
    kerf_json_object(json, NULL);
    kerf_json_integer(json, "order", level->order);
    kerf_json_integer(json, "cells", level->cells);
    kerf_json_integer(json, "dofs", level->dofs);
    kerf_json_integer(json, "smoothing", level->smoothing);
    kerf_json_end(json);
  }
  kerf_json_end(json);
}

static void add_facts(const void *context, kerf_json *json) {
  const poisson_run *run = context;
  const poisson_solution *solution = &run->solution;
  record_add_size(&run->machine, run->model->meshes[0].mesh, run->model->cells, solution->dofs,
                  json);
  kerf_json_string(json, "geometry", solution->geometry);
  kerf_json_string(json, "cycle_precision", solution->cycle_precision);
  add_levels(json, solution);
  if (solution->factors)
    record_add_factors(solution->factors, json);
  poisson_add_prehandling(run, json);
  kerf_json_integer(json, "steps", solution->iterations);
  kerf_json_number(json, "set_up_seconds", solution->set_up_seconds);
  kerf_json_number(json, "seconds", solution->seconds);
  kerf_json_number(json, "gdofs_per_s", poisson_run_rate(run));
}

static void add_totals(const void *context, kerf_json *json) {
  const poisson_run *run = context;
  const poisson_solution *solution = &run->solution;
  kerf_json_integer(json, "iterations", solution->iterations);
  if (run->spec->has_exact)
    kerf_json_number(json, "l2_error", solution->l2_error);
  kerf_json_number(json, "max_value", solution->max_value);
  kerf_json_number(json, "min_value", solution->min_value);
  kerf_json_number(json, "energy", solution->energy);
  kerf_json_number(json, "reduction", solution->reduction);
  kerf_json_number(json, "residual", solution->residual);
}

static void add_monitors(const void *context, kerf_json *json) {
  const poisson_run *run = context;
  for (int m = 0; m < run->spec->monitor_count; m++) {
    const poisson_monitor *monitor = &run->spec->monitors[m];
    const poisson_reading *reading = &run->readings[m];
    if (monitor->type == POISSON_FIELDS) {
      kerf_json_object(json, monitor->name);
      kerf_json_string(json, "file", reading->file);
    } else {
      kerf_json_array(json, monitor->name);
    }
    for (int p = 0; p < monitor->point_count; p++) {
      kerf_json_object(json, NULL);
      kerf_json_number(json, "value", reading->file ? reading->values[p] : NAN);
      kerf_json_end(json);
    }
    kerf_json_end(json);
  }
}

static void report_facts(const poisson_run *run, kerf_text *page) {
  const poisson_solution *solution = &run->solution;
  record_report_size(&run->record, &run->machine, run->model->meshes[0].mesh, run->model->cells,
                     solution->dofs, page);
  kerf_report_fact(page, "Method", "order %d, %s, %s", run->spec->order,
                   poisson_method_name(&run->spec->solver), run->spec->precision);
  if (run->spec->solver.type == POISSON_PREHANDLED)
    kerf_report_fact(page, "Prehandling", "%s", poisson_prehandling_phrase(run).text);
  if (run->spec->sides.count > 0)
    kerf_report_fact(page, "Right sides",
                     "%s. The totals are their extremes, and the monitors are of the first.",
                     poisson_sides_phrase(run).text);
  kerf_report_fact(page, "Geometry", "%s", solution->geometry);
  kerf_report_fact(page, "Iterations", "%d", solution->iterations);
  kerf_report_fact(page, "Set-up", "%.3g s", solution->set_up_seconds);
  kerf_report_fact(page, "Speed", "%.3g GDoF/s for %.3g s", poisson_run_rate(run),
                   solution->seconds);
  if (isfinite(solution->residual))
    kerf_report_fact(page, "Residual", "%.3g", solution->residual);
  if (isfinite(solution->max_value))
    kerf_report_fact(page, "Values", "%.6g to %.6g", solution->min_value, solution->max_value);
  if (isfinite(solution->energy))
    kerf_report_fact(page, "Energy", "%.6g", solution->energy);
  if (isfinite(solution->l2_error))
    kerf_report_fact(page, "L2 error", "%.4e", solution->l2_error);
  kerf_report_facts_end(page);
}

static void report_convergence(const poisson_run *run, kerf_text *page) {
  const poisson_solution *solution = &run->solution;
  kerf_trace history = {0}, goal = {0};
  for (int i = 0; i < solution->history_length; i++)
    kerf_trace_add(&history, i, solution->history[i]);
  kerf_trace_add(&goal, 0, solution->tolerance);
  kerf_trace_add(&goal, fmax(1, solution->iterations), solution->tolerance);
  const kerf_curve curves[] = {{"residual", &history}, {"tolerance", &goal}};
  const kerf_plot plot = {.title = "The residual, over its first value",
                          .x = {.label = "iteration"},
                          .y = {.label = "residual", .logarithmic = true},
                          .curve_count = KERF_COUNT(curves),
                          .curves = curves};
  kerf_report_heading(page, "Convergence");
  kerf_plot_draw(page, &plot);
}

static void report_levels(const poisson_solution *solution, kerf_text *page) {
  static const char *const headings[] = {"Order", "Cells", "DoFs", "Smoothing"};
  kerf_report_heading(page, "Levels of the cycle, in %s", solution->cycle_precision);
  kerf_report_table_begin(page, headings, KERF_COUNT(headings));
  for (int i = 0; i < solution->level_count; i++) {
    const poisson_level_facts *level = &solution->levels[i];
    const double row[] = {level->order, (double)level->cells, (double)level->dofs,
                          level->smoothing};
    record_report_numbers(page, row, KERF_COUNT(row));
  }
  kerf_report_table_end(page);
}

static void report_monitor(const poisson_monitor *monitor, const poisson_reading *reading,
                           kerf_text *page) {
  static const char *const headings[] = {"u", "x", "y", "z"};
  kerf_report_heading(page, "%s \"%s\"", monitor->type == POISSON_FIELDS ? "Fields" : "Points",
                      monitor->name);
  if (!reading->file) {
    kerf_report_paragraph(page, KERF_REPORT_PLAIN, "The run failed before this was written.");
  } else if (monitor->type == POISSON_FIELDS) {
    kerf_report_paragraph(page, KERF_REPORT_PLAIN, "Open %s in ParaView.", reading->file);
  } else {
    const int columns = 1 + monitor->points[0].value->item_count;
    kerf_report_table_begin(page, headings, columns);
    for (int p = 0; p < monitor->point_count && p < POINTS_SHOWN; p++) {
      const double *at = monitor->points[p].at;
      record_report_numbers(page, (double[]){reading->values[p], at[0], at[1], at[2]}, columns);
    }
    kerf_report_table_end(page);
    if (monitor->point_count > POINTS_SHOWN)
      kerf_report_paragraph(page, KERF_REPORT_PLAIN, "And %d more in %s.",
                            monitor->point_count - POINTS_SHOWN, reading->file);
  }
}

static void print_report(const void *context, kerf_text *page) {
  const poisson_run *run = context;
  report_facts(run, page);
  report_convergence(run, page);
  if (run->solution.level_count > 0)
    report_levels(&run->solution, page);
  if (run->solution.factors)
    record_report_factors(run->solution.factors, page);
  for (int m = 0; m < run->spec->monitor_count; m++)
    report_monitor(&run->spec->monitors[m], &run->readings[m], page);
}

static kerf_status write_history(const poisson_run *run, kerf_csv *csv, kerf_error *error) {
  KERF_TRY(record_open_table(&run->record, POISSON_CONVERGENCE, "iteration,residual", csv, error));
  for (int i = 0; i < run->solution.history_length; i++)
    KERF_TRY(kerf_csv_row(csv, (double[]){i, run->solution.history[i]}, error));
  return KERF_OK;
}

kerf_status poisson_pages_write(void *context, const char *cause, kerf_text *digest,
                                kerf_error *error) {
  poisson_run *run = context;
  const record_pages pages = {run, add_facts, add_totals, add_monitors, print_report};
  record_end end;
  kerf_csv csv = {0};
  record_end_begin(&end, &run->record, cause ? "failed" : "done", cause);
  record_end_note(&end, write_history(run, &csv, &end.latest));
  record_end_note(&end, kerf_csv_close(&csv, &end.latest));
  KERF_TRY(record_end_finish(&end, &pages, error));
  poisson_describe_outcome(run, digest);
  return KERF_OK;
}
