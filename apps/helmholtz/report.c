/* A Helmholtz run's part of report.html. */
#include "apps/helmholtz/results.h"

#include <kerf/report.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS_SHOWN = 100, CURVES_SHOWN = 4 };

static void report_facts(const helmholtz_run *run, kerf_text *page) {
  const helmholtz_cost cost = helmholtz_total_cost(run);
  record_report_size(&run->record, &run->machine, run->model->mesh, run->model->cells,
                     run->solver.dofs, page);
  kerf_report_fact(page, "Method", "%s at order %d, with %.3g points a wavelength at least",
                   helmholtz_field_name(run->spec), run->spec->order,
                   run->model->points_a_wavelength);
  kerf_report_fact(page, "Set-up", "%.3g s", run->solver.set_up_seconds);
  kerf_report_fact(page, "Assembly", "%.3g s", cost.assembly);
  kerf_report_fact(page, "Solves", "%d in %.3g s", run->solved, helmholtz_run_seconds(run));
  kerf_report_fact(page, "Residual", "%.3g", cost.residual);
  kerf_report_facts_end(page);
}

static void report_pictures(const helmholtz_run *run, kerf_text *page) {
  const helmholtz_picture *own = &run->picture;
  const double unit = run->model->mesh->unit;
  kerf_picture picture = {.title = "The total field",
                          .axes = {{.label = "x", .unit = "m"}, {.label = "y", .unit = "m"}},
                          .value = {.label = run->spec->is_hz ? "|Hz|" : "|Ez|"},
                          .low = {own->low[0] * unit, own->low[1] * unit},
                          .high = {own->high[0] * unit, own->high[1] * unit},
                          .pixels = {own->pixels[0], own->pixels[1]},
                          .values = own->total,
                          .regions = own->regions};
  kerf_report_heading(page, "The field at %s", helmholtz_solve_name(run->model, 0).text);
  kerf_picture_draw(page, &picture);
  picture.title = "The scattered field";
  picture.values = own->scattered;
  kerf_picture_draw(page, &picture);
}

/* Curves against something that need not rise. */
typedef struct {
  const char *title;
  kerf_axis x, y;
  int curve_count, count;
  case_phrase names[CURVES_SHOWN];
  struct chart_row {
    double x, y[CURVES_SHOWN];
  } * rows;
} chart;

static int by_x(const void *left, const void *right) {
  const struct chart_row *a = left, *b = right;
  return (a->x > b->x) - (a->x < b->x);
}

static bool take_rows(chart *figure, kerf_text *page) {
  figure->rows = calloc(figure->count, sizeof *figure->rows);
  page->failed |= !figure->rows;
  return figure->rows != NULL;
}

/* It frees the rows. */
static void draw(chart *figure, kerf_text *page) {
  kerf_trace traces[CURVES_SHOWN] = {{0}};
  kerf_curve curves[CURVES_SHOWN];
  qsort(figure->rows, figure->count, sizeof *figure->rows, by_x);
  for (int c = 0; c < figure->curve_count; c++) {
    curves[c] = (kerf_curve){figure->names[c].text, &traces[c]};
    for (int i = 0; i < figure->count; i++)
      kerf_trace_add(&traces[c], figure->rows[i].x, figure->rows[i].y[c]);
  }
  kerf_plot_draw(page, &(kerf_plot){.title = figure->title,
                                    .x = figure->x,
                                    .y = figure->y,
                                    .curve_count = figure->curve_count,
                                    .curves = curves});
  free(figure->rows);
}

typedef enum { BY_TONE, BY_PERMITTIVITY, BY_ANGLE, AXIS_COUNT } sweep_axis;

static double coordinate(const helmholtz_run *run, sweep_axis axis, int solve) {
  const helmholtz_case *spec = run->spec;
  const helmholtz_setting setting = helmholtz_setting_of(run->model, solve);
  if (axis == BY_TONE)
    return spec->in_hertz ? setting.frequency : setting.wavelength * run->model->mesh->unit;
  if (axis == BY_ANGLE)
    return setting.angle;
  const double complex *eps = spec->materials[spec->swept].eps_r;
  return creal(eps[0]) == creal(eps[1]) ? cimag(eps[setting.step]) : creal(eps[setting.step]);
}

static kerf_axis axis_of(const helmholtz_case *spec, sweep_axis axis) {
  if (axis == BY_TONE)
    return (kerf_axis){.label = spec->in_hertz ? "frequency" : "wavelength",
                       .unit = spec->in_hertz ? "Hz" : "m"};
  if (axis == BY_ANGLE)
    return (kerf_axis){.label = "incident angle, degrees"};
  const double complex *eps = spec->materials[spec->swept].eps_r;
  return (kerf_axis){.label = creal(eps[0]) == creal(eps[1]) ? "Im eps_r" : "Re eps_r"};
}

/* Along one axis of the sweep, with the others at their first values. */
static void plot_sweep(const helmholtz_run *run, int m, sweep_axis axis, kerf_text *page) {
  const helmholtz_case *spec = run->spec;
  const helmholtz_monitor *monitor = &spec->monitors[m];
  const helmholtz_reading *reading = &run->readings[m];
  const int counts[] = {spec->tone_count, spec->eps_count, spec->angle_count};
  const int stride = (int[]){spec->eps_count * spec->angle_count, spec->angle_count, 1}[axis];
  const bool far = monitor->type == HELMHOLTZ_FAR_FIELD;
  chart figure = {.title = far ? "Total widths" : "The total field at the first points",
                  .y = {.label = far ? "width" : "magnitude", .unit = far ? "m" : NULL},
                  .curve_count = far ? 2 : (int)fmin(monitor->count, CURVES_SHOWN),
                  .count = (int)fmin(counts[axis], ceil((double)run->solved / stride)),
                  .names = {{"scattering"}, {"absorption"}}};
  if (figure.count < 2 || !take_rows(&figure, page))
    return;
  figure.x = axis_of(spec, axis);
  for (int c = 0; c < figure.curve_count && !far; c++)
    snprintf(figure.names[c].text, sizeof figure.names[c].text, "(%g, %g)",
             monitor->points[c].at[0], monitor->points[c].at[1]);
  for (int i = 0, solve = 0; i < figure.count; i++, solve += stride) {
    figure.rows[i].x = coordinate(run, axis, solve);
    for (int c = 0; c < figure.curve_count; c++)
      figure.rows[i].y[c] = !far ? cabs(reading->values[(size_t)solve * monitor->count + c])
                            : c  ? reading->totals[solve].absorption
                                 : reading->totals[solve].scattering;
  }
  draw(&figure, page);
}

/* Of a few solves, from the first to the last. */
static void plot_widths(const helmholtz_run *run, int m, kerf_text *page) {
  const helmholtz_monitor *monitor = &run->spec->monitors[m];
  chart figure = {.title = "The bistatic scattering width",
                  .x = {.label = "phi, degrees"},
                  .y = {.label = "width", .unit = "m", .logarithmic = true},
                  .curve_count = (int)fmin(run->solved, CURVES_SHOWN),
                  .count = monitor->count};
  if (figure.count < 2 || !take_rows(&figure, page))
    return;
  for (int c = 0; c < figure.curve_count; c++) {
    const int solve = c == 0 ? 0 : c * (run->solved - 1) / (figure.curve_count - 1);
    figure.names[c] = helmholtz_solve_name(run->model, solve);
    for (int i = 0; i < figure.count; i++) {
      figure.rows[i].x = monitor->phi[i];
      figure.rows[i].y[c] = run->readings[m].widths[(size_t)solve * monitor->count + i];
    }
  }
  draw(&figure, page);
}

static void list_rows(const helmholtz_run *run, int m, kerf_text *page) {
  static const char *const of_points[] = {"Solve", "x", "y", "Real", "Imaginary"};
  static const char *const of_widths[] = {"Solve", "Scattering, m", "Absorption, m"};
  const helmholtz_monitor *monitor = &run->spec->monitors[m];
  const helmholtz_reading *reading = &run->readings[m];
  const bool far = monitor->type == HELMHOLTZ_FAR_FIELD;
  const int each = far ? 1 : monitor->count, columns = far ? 3 : 5;
  const int64_t rows = (int64_t)run->solved * each;
  kerf_report_table_begin(page, far ? of_widths : of_points, columns);
  for (int i = 0; i < rows && i < ROWS_SHOWN; i++) {
    const int solve = i / each;
    if (far)
      record_report_numbers(
          page, (double[]){solve + 1, reading->totals[i].scattering, reading->totals[i].absorption},
          columns);
    else
      record_report_numbers(page,
                            (double[]){solve + 1, monitor->points[i % each].at[0],
                                       monitor->points[i % each].at[1], creal(reading->values[i]),
                                       cimag(reading->values[i])},
                            columns);
  }
  kerf_report_table_end(page);
  if (rows > ROWS_SHOWN && reading->file)
    kerf_report_paragraph(page, KERF_REPORT_PLAIN, "The rest are in %s.", reading->file);
}

static void report_monitor(const helmholtz_run *run, int m, kerf_text *page) {
  static const char *const titles[] = {"Points", "Far field", "Fields"};
  const helmholtz_monitor *monitor = &run->spec->monitors[m];
  kerf_report_heading(page, "%s \"%s\"", titles[monitor->type], monitor->name);
  if (monitor->type == HELMHOLTZ_FIELDS) {
    kerf_report_paragraph(page, KERF_REPORT_PLAIN, "Open %s in ParaView.", run->readings[m].file);
    return;
  }
  if (monitor->type == HELMHOLTZ_FAR_FIELD)
    plot_widths(run, m, page);
  for (sweep_axis axis = 0; axis < AXIS_COUNT; axis++)
    plot_sweep(run, m, axis, page);
  list_rows(run, m, page);
}

void helmholtz_report_print(const void *context, kerf_text *page) {
  const helmholtz_run *run = context;
  report_facts(run, page);
  if (run->solved > 0)
    report_pictures(run, page);
  for (int m = 0; m < run->spec->monitor_count && run->solved > 0; m++)
    report_monitor(run, m, page);
  record_report_factors(kerf_direct_describe(run->solver.direct), page);
}
