/* A study's plots, and the page that holds them with its tables. */
#include "apps/roofline/study.h"

#include <kerf/report.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const parts[ROOFLINE_PARTS] = {"curl", "flux", "lift", "update", "fused"};
static const char *const digits[] = {"", "1", "2", "3", "4", "5", "6", "7", "8"};
_Static_assert(KERF_COUNT(digits) == KERF_ORDER_LIMIT + 1, "a label for each order");

static kerf_roofline_point point_of(const roofline_row *row, int series, const char *label) {
  return (kerf_roofline_point){label, series, row->useful_flops / row->seconds,
                               row->executed_flops / row->seconds, row->bytes / row->seconds};
}

/* Those that were measured, by rising rate. */
static int list_roofs(const roofline_study *study, kerf_roof roofs[2]) {
  const kerf_roof both[] = {{"multiply-adds", study->plain_peak},
                            {"matrix cores", study->matrix_peak}};
  const int lower = study->matrix_peak < study->plain_peak;
  int count = 0;
  for (int i = 0; i < 2; i++)
    if (!isnan(both[i ^ lower].flops))
      roofs[count++] = both[i ^ lower];
  return count;
}

void roofline_draw(const roofline_study *study, bool standalone, kerf_text *svg) {
  kerf_roofline_point points[KERF_ORDER_LIMIT * ROOFLINE_PARTS];
  kerf_roof roofs[2];
  char title[512];
  int count = 0;
  for (int part = roofline_part_count(study) - 1; part >= 0; part--)
    for (int i = 0; i < study->order_count; i++) {
      const roofline_row *row = &study->rows[i][part];
      if (part != ROOFLINE_UPDATE || i == 0) /* which is the same at every order */
        points[count++] = point_of(row, part, part == ROOFLINE_UPDATE ? "" : digits[row->order]);
    }
  snprintf(title, sizeof title, "%s by order, %s, on %s", study->kernel, study->precision,
           study->triad.device);
  kerf_roofline_draw(svg, &(kerf_roofline){.title = title,
                                           .standalone = standalone,
                                           .bandwidth = roofline_bandwidth(study),
                                           .roof_count = list_roofs(study, roofs),
                                           .roofs = roofs,
                                           .series_count = roofline_part_count(study),
                                           .series = study->split ? parts : &study->kernel,
                                           .point_count = count,
                                           .points = points});
}

void roofline_draw_split(const roofline_study *study, bool standalone, kerf_text *svg) {
  const char *orders[KERF_ORDER_LIMIT];
  double seconds[KERF_ORDER_LIMIT * ROOFLINE_PARTS];
  char title[512];
  for (int i = 0; i < study->order_count; i++) {
    orders[i] = digits[study->rows[i][0].order];
    for (int part = 0; part < ROOFLINE_PARTS; part++)
      seconds[i * ROOFLINE_PARTS + part] = study->rows[i][part].seconds;
  }
  snprintf(title, sizeof title, "A stage of about %s, %s, on %s",
           kerf_quantity_format(study->triad.dofs, 2, "DoF").text, study->precision,
           study->triad.device);
  kerf_bars_draw(svg, &(kerf_bars){.title = title,
                                   .standalone = standalone,
                                   .x = {.label = "Order"},
                                   .y = {.label = "Time", .unit = "s"},
                                   .group_count = study->order_count,
                                   .groups = orders,
                                   .series_count = ROOFLINE_PARTS,
                                   .series = parts,
                                   .values = seconds});
}

/* Three digits, or a whole number; and a dash for NAN. */
static void add_numbers(kerf_text *page, const char *name, const double *numbers, int count) {
  enum { COLUMN_LIMIT = 12 };
  char texts[COLUMN_LIMIT][32];
  const char *cells[COLUMN_LIMIT + 1] = {name};
  for (int i = 0; i < count; i++) {
    snprintf(texts[i], sizeof texts[i], numbers[i] >= 100 ? "%.0f" : "%.3g", numbers[i]);
    cells[i + 1] = isnan(numbers[i]) ? "-" : texts[i];
  }
  kerf_report_row(page, cells, count + 1);
}

static void add_facts(const roofline_study *study, kerf_text *page) {
  kerf_roof roofs[2];
  const int roof_count = list_roofs(study, roofs);
  kerf_report_facts_begin(page);
  kerf_report_fact(page, "device", "%s", study->triad.device);
  kerf_report_fact(page, "target", "%s", study->target);
  kerf_report_fact(page, "kernels", "%s, %s", study->element, study->precision);
  kerf_report_fact(page, "energy meter", "%s", study->triad.meter ? study->triad.meter : "none");
  kerf_report_fact(page, "memory", "%s",
                   kerf_quantity_format(roofline_bandwidth(study), 4, "B/s").text);
  for (int i = 0; i < roof_count; i++)
    kerf_report_fact(page, roofs[i].name, "%s",
                     kerf_quantity_format(roofs[i].flops, 4, "FLOP/s").text);
  kerf_report_facts_end(page);
  if (strncmp(study->target, "emu:", 4) == 0)
    kerf_report_paragraph(page, KERF_REPORT_WARNING,
                          "The target is emulated, so these rates say nothing of the hardware.");
  if (!study->triad.meter)
    kerf_report_paragraph(page, KERF_REPORT_PLAIN, "No energy figures: %s.",
                          study->triad.no_energy);
}

static void add_split(const roofline_study *study, kerf_text *page) {
  static const char *const headings[] = {"Order",  "curl",     "flux",  "lift",
                                         "update", "Together", "Fused", "Ratio"};
  kerf_report_heading(page, "Separate and fused");
  roofline_draw_split(study, false, page);
  kerf_report_paragraph(page, KERF_REPORT_PLAIN,
                        "Milliseconds for a stage. The update is the triad, which is timed once "
                        "and scaled to each order's size.");
  kerf_report_table_begin(page, headings, KERF_COUNT(headings));
  for (int i = 0; i < study->order_count; i++) {
    const roofline_row *rows = study->rows[i];
    const double together = 1e3 * roofline_separate_seconds(rows);
    const double fused = 1e3 * rows[ROOFLINE_FUSED].seconds;
    double numbers[] = {[ROOFLINE_FUSED] = together, fused, together / fused};
    for (int part = 0; part < ROOFLINE_FUSED; part++)
      numbers[part] = 1e3 * rows[part].seconds;
    add_numbers(page, digits[rows->order], numbers, KERF_COUNT(numbers));
  }
  kerf_report_table_end(page);
}

static void add_kernel(const roofline_study *study, int part, kerf_text *page) {
  static const char *const headings[] = {"Order",     "MDoF",           "GDoF/s",
                                         "GB/s",      "Useful GFLOP/s", "Executed GFLOP/s",
                                         "% of roof", "Joules"};
  kerf_text schedules = {0};
  kerf_report_heading(page, "%s", study->rows[0][part].kernel);
  kerf_report_table_begin(page, headings, KERF_COUNT(headings));
  for (int i = 0; i < study->order_count; i++) {
    const roofline_row *row = &study->rows[i][part];
    const double giga = 1e-9 / row->seconds;
    const double numbers[] = {1e-6 * row->dofs,
                              giga * row->dofs,
                              giga * row->bytes,
                              giga * row->useful_flops,
                              giga * row->executed_flops,
                              100 * roofline_fraction(study, row),
                              row->joules};
    add_numbers(page, digits[row->order], numbers, KERF_COUNT(numbers));
    kerf_text_print(&schedules, "order %d: %s; error %.1e\n", row->order, row->schedule,
                    row->deviation);
  }
  kerf_report_table_end(page);
  kerf_report_listing(page, "Schedules, and errors against the reference",
                      kerf_text_string(&schedules));
  page->failed |= schedules.failed;
  kerf_text_release(&schedules);
}

void roofline_print_page(const roofline_study *study, kerf_text *page) {
  char title[128];
  snprintf(title, sizeof title, "Roofline of %s", study->kernel);
  kerf_report_begin(page, title);
  add_facts(study, page);
  roofline_draw(study, false, page);
  kerf_report_paragraph(page, KERF_REPORT_PLAIN,
                        "The digits are orders. Useful flops count dense matrices with no padding; "
                        "executed flops add the padding and leave out dropped zeros. Compulsory "
                        "bytes move each value of a kernel's buffers once.");
  if (study->split)
    add_split(study, page);
  for (int part = roofline_part_count(study) - 1; part >= 0; part--)
    add_kernel(study, part, page);
  kerf_report_end(page);
}
