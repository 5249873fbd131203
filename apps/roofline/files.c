/* A study's folder, its table of figures, and its summary for the terminal. */
#include "apps/roofline/study.h"

#include <kerf/output.h>
#include <kerf/plot.h>
#include <kerf/system.h>
#include <math.h>
#include <string.h>

enum { PLOT, SPLIT, TABLE, PAGE, FILE_COUNT };
static const char *const names[FILE_COUNT] = {"roofline.svg", "split.svg", "roofline.csv",
                                              "roofline.html"};

static bool is_ours(const void *context, const char *name) {
  (void)context;
  for (int i = 0; i < FILE_COUNT; i++)
    if (strcmp(name, names[i]) == 0)
      return true;
  return false;
}

static bool is_other(const void *context, const char *name) {
  return !is_ours(context, name);
}

kerf_status roofline_check_folder(const char *folder, kerf_error *error) {
  return kerf_output_check(folder, is_ours, NULL, error);
}

static void print_quoted(kerf_text *csv, const char *string) {
  kerf_text_print(csv, ",\"");
  for (; *string; string++)
    kerf_text_print(csv, *string == '"' ? "\"%c" : "%c", *string);
  kerf_text_print(csv, "\"");
}

static const char heading[] =
    "kernel,element,precision,target,order,dofs,seconds,gdofs_per_s,gbytes_per_s,"
    "useful_gflops_per_s,executed_gflops_per_s,useful_flops_per_byte,executed_flops_per_byte,"
    "roofline_fraction,share_of_separate,joules,watts,error,peak_gbytes_per_s,"
    "plain_peak_gflops_per_s,matrix_peak_gflops_per_s,device,schedule\n";

static void print_row(const roofline_study *study, const roofline_row *row, double separate,
                      kerf_text *csv) {
  const double giga = 1e-9 / row->seconds;
  const double numbers[] = {row->order,
                            row->dofs,
                            row->seconds,
                            giga * row->dofs,
                            giga * row->bytes,
                            giga * row->useful_flops,
                            giga * row->executed_flops,
                            row->useful_flops / row->bytes,
                            row->executed_flops / row->bytes,
                            roofline_fraction(study, row),
                            row->seconds / separate,
                            row->joules,
                            row->watts,
                            row->deviation,
                            1e-9 * roofline_bandwidth(study),
                            1e-9 * study->plain_peak,
                            1e-9 * study->matrix_peak};
  kerf_text_print(csv, "%s,%s,%s,%s", row->kernel, study->element, study->precision, study->target);
  for (int i = 0; i < KERF_COUNT(numbers); i++) {
    kerf_text_print(csv, ",");
    if (isfinite(numbers[i]))
      kerf_text_number(csv, numbers[i]);
  }
  print_quoted(csv, row->device);
  print_quoted(csv, row->schedule);
  kerf_text_print(csv, "\n");
}

static void print_table(const roofline_study *study, kerf_text *csv) {
  kerf_text_print(csv, "%s", heading);
  for (int i = 0; i < study->order_count; i++)
    for (int part = 0; part < roofline_part_count(study); part++)
      print_row(study, &study->rows[i][part],
                study->split ? roofline_separate_seconds(study->rows[i]) : NAN, csv);
}

/* An empty text gives no file. */
static kerf_status write_files(const char *folder, const kerf_text texts[FILE_COUNT],
                               kerf_output **output, kerf_error *error) {
  for (int i = 0; i < FILE_COUNT; i++)
    KERF_TRY(kerf_text_check(&texts[i], error));
  KERF_TRY(roofline_check_folder(folder, error));
  KERF_TRY(kerf_output_resume(folder, is_other, NULL, output, error));
  for (int i = 0; i < FILE_COUNT; i++) {
    const char *path = NULL;
    if (texts[i].length == 0)
      continue;
    KERF_TRY(kerf_output_claim(*output, names[i], &path, error));
    KERF_TRY(kerf_file_write(path, texts[i].data, texts[i].length, error));
  }
  return KERF_OK;
}

kerf_status roofline_write(const roofline_study *study, const char *folder, kerf_error *error) {
  kerf_text texts[FILE_COUNT] = {0};
  kerf_output *output = NULL;
  roofline_draw(study, true, &texts[PLOT]);
  if (study->split)
    roofline_draw_split(study, true, &texts[SPLIT]);
  print_table(study, &texts[TABLE]);
  roofline_print_page(study, &texts[PAGE]);
  const kerf_status status = write_files(folder, texts, &output, error);
  kerf_output_close(output);
  for (int i = 0; i < FILE_COUNT; i++)
    kerf_text_release(&texts[i]);
  return status;
}

static void summarize_row(const roofline_study *study, const roofline_row *row, kerf_text *text) {
  const double giga = 1e-9 / row->seconds;
  kerf_text_print(text, "%-15s %5d %9.3g %8.4g %8.4g %9.5g %9.5g %7.0f%%", row->kernel, row->order,
                  1e3 * row->seconds, giga * row->dofs, giga * row->bytes, giga * row->useful_flops,
                  giga * row->executed_flops, 100 * roofline_fraction(study, row));
  if (row->meter)
    kerf_text_print(text, " %8.3g", row->joules);
  else if (study->triad.meter)
    kerf_text_print(text, " none: %s", row->no_energy);
  kerf_text_print(text, "\n");
}

void roofline_print_summary(const roofline_study *study, kerf_text *text) {
  kerf_text_print(text, "%s, %s: memory %s", study->triad.device, study->precision,
                  kerf_quantity_format(roofline_bandwidth(study), 4, "B/s").text);
  kerf_text_print(text, ", multiply-adds %s",
                  kerf_quantity_format(study->plain_peak, 4, "FLOP/s").text);
  if (!isnan(study->matrix_peak))
    kerf_text_print(text, ", matrix cores %s",
                    kerf_quantity_format(study->matrix_peak, 4, "FLOP/s").text);
  kerf_text_print(text, "\n\n%-15s %5s %9s %8s %8s %9s %9s %8s%s\n", "kernel", "order", "ms",
                  "GDoF/s", "GB/s", "GFLOP/s", "executed", "of roof",
                  study->triad.meter ? "   joules" : "");
  for (int i = 0; i < study->order_count; i++)
    for (int part = 0; part < roofline_part_count(study); part++)
      summarize_row(study, &study->rows[i][part], text);
  if (!study->triad.meter)
    kerf_text_print(text, "\nNo energy figures: %s.\n", study->triad.no_energy);
}
