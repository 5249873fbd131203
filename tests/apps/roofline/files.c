/* The files of a study, from figures that are made up. */
#include "apps/roofline/study.h"
#include "tests/apps/roofline/table.h"
#include "tests/generator/build/tools.h"

#include <kerf/output.h>
#include <math.h>
#include <stdlib.h>

static kerf_error error;

/* Each of curl, flux and lift takes 1 ms for 2 GB, the update 0.5 ms, and the fused kernel 2 ms.
 * Those of an order share a place, which crowds their labels. */
static roofline_study make_study(void) {
  static const char *const kernels[] = {"curl", "flux", "lift", "update", "maxwell"};
  roofline_study study = {"maxwell",
                          "tet",
                          "f64",
                          "cuda:sm_90",
                          .split = true,
                          .plain_peak = 30e12,
                          .matrix_peak = 60e12,
                          .order_count = 6};
  study.triad =
      (roofline_row){"triad",       "stream",        "A \"<card>\", 80GB", .order = 1,
                     .dofs = 125e6, .seconds = 1e-3, .useful_flops = 25e7, .executed_flops = 25e7,
                     .bytes = 3e9,  .joules = 0.5,   .watts = 500,         .meter = "NVML"};
  for (int order = 1; order <= study.order_count; order++) {
    roofline_row *rows = study.rows[order - 1];
    for (int part = 0; part < ROOFLINE_PARTS; part++) {
      rows[part] = study.triad;
      rows[part].kernel = kernels[part];
      rows[part].order = order;
      rows[part].dofs = 62.5e6;
      rows[part].bytes = 2e9;
      rows[part].useful_flops = 1.25e9 * order * order;
      rows[part].executed_flops = 1.25 * rows[part].useful_flops;
    }
    rows[ROOFLINE_FUSED].seconds = 2e-3;
    rows[ROOFLINE_UPDATE] = roofline_update(&study.triad, &rows[ROOFLINE_FUSED]);
  }
  return study;
}

static const char *written(const char *name) {
  const roofline_study study = make_study();
  ASSERT_OK(roofline_write(&study, test_path("out"), &error));
  return test_read(test_format("%s/%s", test_path("out"), name));
}

START_TEST(table_follows_from_the_measurements) {
  static const struct {
    int row;
    const char *column;
    double value;
  } cells[] = {{0, "gdofs_per_s", 62.5},
               {0, "useful_gflops_per_s", 1250},
               {0, "executed_gflops_per_s", 1562.5},
               {0, "useful_flops_per_byte", 0.625},
               {0, "roofline_fraction", 2.0 / 3},
               {25, "roofline_fraction", 0.75},
               {3, "seconds", 5e-4},
               {3, "joules", 0.25},
               {3, "share_of_separate", 1.0 / 7},
               {4, "share_of_separate", 4.0 / 7},
               {4, "peak_gbytes_per_s", 3000},
               {4, "matrix_peak_gflops_per_s", 60e3}};
  const char *csv = written("roofline.csv");
  for (int i = 0; i < KERF_COUNT(cells); i++) /* to rounding */
    ck_assert_double_eq_tol(table_number(csv, cells[i].row, cells[i].column) / cells[i].value, 1,
                            1e-12);
  ck_assert_int_eq(count_of(csv, ",\"A \"\"<card>\"\", 80GB\","), 30);
}
END_TEST

static double number_after(const char *text, const char *start) {
  ASSERT_CONTAINS(text, start);
  return strtod(strstr(text, start) + strlen(start), NULL);
}

START_TEST(labels_keep_apart) {
  enum { LABELS = 24 };
  const char *svg = written("roofline.svg");
  double x[LABELS], y[LABELS];
  ck_assert_int_eq(count_of(svg, "class=\"label\""), LABELS);
  for (int i = 0; i < LABELS; i++) {
    svg = strstr(svg + 1, "class=\"label\"");
    x[i] = number_after(svg, " x=\"");
    y[i] = number_after(svg, " y=\"");
    for (int j = 0; j < i; j++)
      ck_assert_double_gt(hypot(x[i] - x[j], y[i] - y[j]), 11); /* the size of their font */
  }
}
END_TEST

START_TEST(update_lies_on_the_slope_of_the_roof) {
  const char *svg = written("roofline.svg");
  const char *roof = strstr(svg, "stroke-width=\"1.5\""), *update = strstr(svg, "fill=\"#c765a3\"");
  ck_assert(roof && update);
  roof = strstr(roof, "\"M");
  update = strstr(update, "\"M");
  const char *ridge = strchr(roof, 'L');
  const double slope = (number_after(ridge, " ") - number_after(roof, " ")) /
                       (number_after(ridge, "L") - number_after(roof, "M"));
  const double run = number_after(update, "M") - number_after(roof, "M");
  ck_assert_double_gt(run, 0);
  /* Places are written to a tenth of a pixel. */
  ck_assert_double_eq_tol(number_after(update, " "), number_after(roof, " ") + slope * run, 0.3);
}
END_TEST

START_TEST(plots_stand_alone_and_the_page_needs_no_other_file) {
  const char *page = written("roofline.html");
  ck_assert_int_eq(count_of(page, "<svg "), 2);
  ck_assert_int_eq(count_of(page, "src=") + count_of(page, "href=") + count_of(page, "<card>"), 0);
  ASSERT_CONTAINS(page, "matrix cores, 60 TFLOP/s");
  ASSERT_CONTAINS(page, "multiply-adds, 30 TFLOP/s");
  ASSERT_CONTAINS(page, "memory, 3 TB/s");
  const char *split = written("split.svg");
  ck_assert_int_eq(count_of(split, ">3.5 ms<"), 6);
  ck_assert_int_eq(count_of(split, ">2 ms<"), 6);
  ck_assert_int_eq(count_of(split, ">14%<"), 6);
  ASSERT_CONTAINS(split, "xmlns=");
  ASSERT_CONTAINS(split, "prefers-color-scheme: dark");
}
END_TEST

START_TEST(study_replaces_only_an_earlier_study) {
  kerf_output *run = NULL;
  const char *path = NULL;
  ASSERT_OK(kerf_output_open(test_path("out"), NULL, NULL, &run, &error));
  ASSERT_OK(kerf_output_claim(run, "summary.json", &path, &error));
  ASSERT_OK(kerf_file_write(path, "{}", 2, &error));
  kerf_output_close(run);
  written("split.svg");
  roofline_study study = make_study();
  study.split = false;
  ASSERT_OK(roofline_write(&study, test_path("out"), &error));
  ck_assert_int_eq(test_count_files(test_path("out"), "split.svg"), 0);
  ck_assert_str_eq(test_read(test_path("out/summary.json")), "{}");
}
END_TEST

START_TEST(record_gives_its_energy_and_must_be_whole) {
  static const char line[] =
      "{\"kernel\": \"curl\", \"device\": \"a \\\"dofs\\\": 1\", \"schedule\": \"tensor\", "
      "\"order\": 2, \"dofs\": 600, \"seconds\": 1e-3, \"useful_flops\": 7, \"executed_flops\": 8, "
      "\"compulsory_bytes\": 9, \"error\": 0, \"joules\": 0.5, \"watts\": 500, "
      "\"meter\": \"NVML\", \"no_energy_because\": null}";
  kerf_pool pool = {0};
  roofline_row row;
  ASSERT_OK(roofline_read_row(&pool, line, &row, &error));
  ck_assert(row.dofs == 600 && row.joules == 0.5 && !row.no_energy);
  ck_assert_str_eq(row.device, "a \"dofs\": 1");
  ck_assert_str_eq(row.meter, "NVML");
  ck_assert_int_eq(roofline_read_row(&pool, test_format("%.100s", line), &row, &error),
                   KERF_FAILURE);
  kerf_pool_release(&pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("the files of a roofline study");
  TCase *tests = test_case(suite, "files");
  tcase_add_test(tests, table_follows_from_the_measurements);
  tcase_add_test(tests, labels_keep_apart);
  tcase_add_test(tests, update_lies_on_the_slope_of_the_roof);
  tcase_add_test(tests, plots_stand_alone_and_the_page_needs_no_other_file);
  tcase_add_test(tests, study_replaces_only_an_earlier_study);
  tcase_add_test(tests, record_gives_its_energy_and_must_be_whole);
  return suite;
}
