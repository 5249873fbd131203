/* A solid's part of report.html. */
#include "apps/solid/results.h"

#include <inttypes.h>
#include <kerf/report.h>

enum { POINTS_SHOWN = 100 };

static const char *const axis_names[] = {"x", "y", "z"};

static void report_facts(const solid_run *run, kerf_text *page) {
  const solid_solver *solver = &run->solver;
  const solid_progress *at = &solver->progress;
  record_report_size(&run->record, &run->machine, run->model->mesh, run->model->cells, solver->dofs,
                     page);
  kerf_report_fact(page, "Analysis", "%s, %.0f of %" PRId64 " steps",
                   solid_analysis_names[run->spec->analysis.type], at->done,
                   run->spec->analysis.steps);
  kerf_report_fact(page, "Method", "order %d, Newton, %s", run->spec->order,
                   solid_method_name(solver));
  kerf_report_fact(page, "Iterations", "%.0f of Newton's and %.0f linear, with %.0f cut steps",
                   at->newton_iterations, at->linear_iterations, at->cuts);
  kerf_report_fact(page, "Time", "%.3g s, after %.3g s of set-up", at->seconds,
                   solver->set_up_seconds);
  kerf_report_fact(page, "Strain energy", "%s",
                   kerf_quantity_format(run->row[SOLID_ROW_STRAIN], 7, "J").text);
  kerf_report_fact(page, "Largest displacement", "%s",
                   kerf_quantity_format(run->row[SOLID_ROW_SHIFT], 5, "m").text);
  kerf_report_fact(page, "Largest von Mises stress", "%s",
                   kerf_quantity_format(run->row[SOLID_ROW_MISES], 5, "Pa").text);
  if (run->spec->coupling == SOLID_DAMAGED)
    kerf_report_fact(page, "Fracture energy", "%s",
                     kerf_quantity_format(run->row[SOLID_ROW_FRACTURE], 5, "J").text);
  if (run->cloud)
    kerf_report_fact(page, "Material points", "%.0f, of %.10g kg; %.0f cells are empty",
                     run->row[SOLID_ROW_POINTS], run->row[SOLID_ROW_MASS],
                     run->row[SOLID_ROW_EMPTY]);
  kerf_report_facts_end(page);
}

static kerf_axis time_axis(const solid_run *run) {
  return run->spec->analysis.type == SOLID_STATIC ? (kerf_axis){.label = "load factor"}
                                                  : (kerf_axis){.label = "time", .unit = "s"};
}

/* The largest size of its x, and of its y. */
static kerf_point extent_of(const kerf_trace *trace) {
  kerf_point points[KERF_TRACE_POINT_LIMIT], extent = {0};
  for (int i = kerf_trace_points(trace, points); i-- > 0;)
    extent = (kerf_point){fmax(extent.x, fabs(points[i].x)), fmax(extent.y, fabs(points[i].y))};
  return extent;
}

/* Of three components, it leaves out those that are only rounding. */
static void draw_components(kerf_text *page, const kerf_trace traces[3], const char *title,
                            kerf_axis x, kerf_axis y) {
  kerf_curve curves[3];
  kerf_point extents[3], largest = {0};
  kerf_plot plot = {title, x, y, .curves = curves};
  for (int d = 0; d < 3; d++) {
    extents[d] = extent_of(&traces[d]);
    largest = (kerf_point){fmax(largest.x, extents[d].x), fmax(largest.y, extents[d].y)};
  }
  for (int d = 0; d < 3; d++)
    if (extents[d].x > 1e-6 * largest.x && extents[d].y > 1e-6 * largest.y)
      curves[plot.curve_count++] = (kerf_curve){axis_names[d], &traces[d]};
  kerf_error heading;
  kerf_error_set(&heading, "%s%s%s", title, plot.curve_count == 1 ? ", along " : "",
                 plot.curve_count == 1 ? curves->name : "");
  plot.title = heading.message;
  if (plot.curve_count > 0)
    kerf_plot_draw(page, &plot);
}

/* Not so where its faces' forces cancel, and leave only rounding. */
static bool bears_force(const solid_run *run, const kerf_trace forces[3]) {
  for (int d = 0; d < 3; d++)
    if (extent_of(&forces[d]).y > 1e-6 * run->solver.progress.force)
      return true;
  return false;
}

static void report_boundary(const solid_run *run, int boundary, kerf_text *page) {
  static const char *const headings[] = {
      "Fx (N)", "Fy (N)", "Fz (N)", "ux (m)", "uy (m)", "uz (m)", "Peak pressure (Pa)"};
  const solid_boundary *own = &run->spec->boundaries[boundary];
  const kerf_trace *curves = solid_boundary_curves(run, boundary);
  const kerf_axis force = {.label = "force", .unit = "N"};
  const int columns = SOLID_ON_PEAK + (own->type == SOLID_CONTACT);
  const bool moves = own->type > SOLID_SLIP || own->value.value;
  kerf_report_heading(page, "The %s \"%s\"", solid_condition_names[own->type], own->name);
  kerf_report_table_begin(page, headings, columns);
  record_report_numbers(page, solid_row_of_boundary(run, boundary), columns);
  kerf_report_table_end(page);
  if (!bears_force(run, curves))
    return;
  if (run->spec->analysis.steps > 1)
    draw_components(page, curves, "The force on the body", time_axis(run), force);
  if (moves)
    draw_components(page, curves + 3, "Force against displacement",
                    (kerf_axis){.label = "displacement", .unit = "m"}, force);
}

static void report_monitor(const solid_run *run, int monitor, kerf_text *page) {
  static const char *const headings[] = {
      "x", "y", "z", "ux (m)", "uy (m)", "uz (m)", "Pressure (Pa)", "von Mises (Pa)"};
  const solid_monitor *own = &run->spec->monitors[monitor];
  const char *file = run->recorders[monitor].file;
  kerf_report_heading(page, "%s \"%s\"", own->is_fields ? "Fields" : "Points", own->name);
  if (own->is_fields) {
    kerf_report_paragraph(page, KERF_REPORT_PLAIN,
                          file ? "Open %s in ParaView." : "The run failed before this was written.",
                          file);
    return;
  }
  kerf_report_table_begin(page, headings, KERF_COUNT(headings));
  for (int p = 0; p < own->point_count && p < POINTS_SHOWN; p++) {
    const double *at = own->points[p].at,
                 *row = run->row + run->recorders[monitor].first + SOLID_AT_WIDTH * p;
    const double numbers[] = {at[0],
                              at[1],
                              at[2],
                              row[0],
                              row[1],
                              row[2],
                              row[SOLID_AT_PRESSURE],
                              solid_von_mises(row + SOLID_AT_STRESS)};
    record_report_numbers(page, numbers, KERF_COUNT(numbers));
  }
  kerf_report_table_end(page);
  if (own->point_count > POINTS_SHOWN)
    kerf_report_paragraph(page, KERF_REPORT_PLAIN, "And %d more in %s.",
                          own->point_count - POINTS_SHOWN, file);
  if (run->spec->analysis.steps > 1)
    draw_components(page, solid_monitor_curves(run, monitor), "The first point", time_axis(run),
                    (kerf_axis){.label = "displacement", .unit = "m"});
}

void solid_print_report(const void *context, kerf_text *page) {
  const solid_run *run = context;
  const kerf_curve energies[] = {{"strain", &run->curves[SOLID_CURVE_STRAIN]},
                                 {"kinetic", &run->curves[SOLID_CURVE_KINETIC]}};
  const kerf_curve residual = {"residual", &run->curves[SOLID_CURVE_RESIDUAL]};
  report_facts(run, page);
  if (run->spec->analysis.steps > 1) {
    kerf_report_heading(page, "Energy");
    kerf_plot_draw(page, &(const kerf_plot){"Energy",
                                            time_axis(run),
                                            {.label = "energy", .unit = "J", .from_zero = true},
                                            1 + solid_is_dynamic(run->spec),
                                            .curves = energies});
  }
  for (int b = 0; b < run->spec->boundary_count; b++)
    report_boundary(run, b, page);
  for (int m = 0; m < run->spec->monitor_count; m++)
    report_monitor(run, m, page);
  kerf_report_heading(page, "Convergence");
  kerf_plot_draw(page, &(const kerf_plot){"Newton's residual, through all steps",
                                          {.label = "iteration"},
                                          {.label = "residual", .unit = "N", .logarithmic = true},
                                          1,
                                          .curves = &residual});
}
