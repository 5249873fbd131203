/* JSON, plots, the report and the progress display. */
#include "runtime/io/scale.h"
#include "tests/support/support.h"

#include <complex.h>
#include <fcntl.h>
#include <float.h>
#include <kerf/json.h>
#include <kerf/progress.h>
#include <kerf/report.h>
#include <math.h>
#include <unistd.h>

static kerf_text text;
static kerf_trace trace;

START_TEST(json_is_compact_or_indented) {
  kerf_json json = {.text = &text, .indented = _i == 1};
  kerf_json_object(&json, NULL);
  kerf_json_array(&json, "a");
  kerf_json_number(&json, NULL, 0.1);
  kerf_json_number(&json, NULL, -INFINITY);
  kerf_json_integer(&json, NULL, INT64_MAX);
  kerf_json_end(&json);
  kerf_json_splice(&json, "b", " {\"k:\\\"]\" :[ ],\n\"m\":{\"n\":-1e3}}");
  kerf_json_boolean(&json, "c", true);
  kerf_json_end(&json);
  const char *const expected[] = {
      "{\"a\": [0.1, null, 9223372036854775807], \"b\": {\"k:\\\"]\": [], \"m\": {\"n\": -1e3}}, "
      "\"c\": true}",
      "{\n  \"a\": [\n    0.1,\n    null,\n    9223372036854775807\n  ],\n  \"b\": {\n"
      "    \"k:\\\"]\": [],\n    \"m\": {\n      \"n\": -1e3\n    }\n  },\n  \"c\": true\n}"};
  ck_assert_str_eq(kerf_text_string(&text), expected[_i]);
}
END_TEST

#define REPLACED "\xef\xbf\xbd"

START_TEST(json_strings_are_escaped_utf8) {
  const char *const pairs[][2] = {
      {"\"\\\n\t\x01", "\\\"\\\\\\n\\t\\u0001"},
      {"\xc2\xb5\xe2\x82\xac\xf0\x9f\x98\x80", "\xc2\xb5\xe2\x82\xac\xf0\x9f\x98\x80"},
      {"\xb5m", REPLACED "m"},                                   /* Latin-1 */
      {"\xe2\x82", REPLACED REPLACED},                           /* cut short */
      {"\xc0\xaf", REPLACED REPLACED},                           /* overlong */
      {"\xed\xa0\x80", REPLACED REPLACED REPLACED},              /* a surrogate */
      {"\xf4\x90\x80\x80", REPLACED REPLACED REPLACED REPLACED}, /* past U+10FFFF */
  };
  for (int i = 0; i < KERF_COUNT(pairs); i++) {
    kerf_json_string(&(kerf_json){.text = &text}, NULL, pairs[i][0]);
    ck_assert_str_eq(kerf_text_string(&text), test_format("\"%s\"", pairs[i][1]));
    kerf_text_release(&text);
  }
}
END_TEST

START_TEST(quantities_take_prefixes) {
  ck_assert_str_eq(kerf_quantity_format(211985280, 6, "Hz").text, "211.985 MHz");
  ck_assert_str_eq(kerf_quantity_format(-2.5e-6, 3, "s").text, "-2.5 \xc2\xb5s");
  ck_assert_str_eq(kerf_quantity_format(999.97e-12, 3, "s").text, "1 ns");
  ck_assert_str_eq(kerf_quantity_format(0, 3, "J").text, "0 J");
  ck_assert_str_eq(kerf_quantity_format(3e-40, 3, "J").text, "3e-40 J");
}
END_TEST

static const char *tick_labels(kerf_axis axis, double low, double high) {
  const kerf_scale scale = kerf_scale_make(&axis, low, high, 5, true);
  const char *labels = test_format("%s", scale.unit);
  for (const kerf_tick *tick = scale.ticks; tick < scale.ticks + scale.tick_count; tick++)
    labels =
        test_format("%s %s%s%s", labels, tick->label, *tick->exponent ? "^" : "", tick->exponent);
  return labels;
}

START_TEST(ticks_are_round_numbers) {
  ck_assert_str_eq(tick_labels((kerf_axis){.unit = "s"}, 0, 2e-8), "ns 0 5 10 15 20");
  ck_assert_str_eq(tick_labels((kerf_axis){.unit = "V"}, -0.9, 1.3), "V -1.0 -0.5 0.0 0.5 1.0 1.5");
  ck_assert_str_eq(tick_labels((kerf_axis){.unit = "J"}, 0, 4e-30), "1e-30 J 0 1 2 3 4");
  ck_assert_str_eq(tick_labels((kerf_axis){.unit = "J", .logarithmic = true}, 0.02, 7),
                   "J 10^-2 10^-1 10^0 10^1");
}
END_TEST

START_TEST(a_thinned_trace_keeps_its_ends_and_extremes_in_order) {
  for (int n = 0; n < 1000003; n++)
    kerf_trace_add(&trace, n, n == 123457 ? 9 : sin(n));
  kerf_point points[KERF_TRACE_POINT_LIMIT];
  const int count = kerf_trace_points(&trace, points);
  ck_assert_int_ge(count, KERF_TRACE_BUCKETS);
  int spikes = 0;
  for (int i = 1; i < count; i++) {
    ck_assert(points[i].x > points[i - 1].x);
    spikes += points[i].x == 123457 && points[i].y == 9;
  }
  ck_assert_int_eq(spikes, 1);
  ck_assert(points[0].x == 0 && points[count - 1].x == 1000002);
}
END_TEST

START_TEST(plots_of_awkward_data_hold_only_finite_numbers) {
  const double values[][2] = {{NAN, NAN},  {0, 0},           {5, 5},        {-DBL_MAX, DBL_MAX},
                              {0, 5e-324}, {1, 1 + 2.3e-16}, {1, INFINITY}, {DBL_MAX, DBL_MAX}};
  for (int n = 0; n < 2; n++)
    kerf_trace_add(&trace, n, values[_i / 2][n]);
  const kerf_plot plot = {.title = "",
                          .x = {"x"},
                          .y = {"y", "V", .logarithmic = _i % 2},
                          .curve_count = 1,
                          .curves = &(kerf_curve){"", &trace}};
  kerf_plot_draw(&text, &plot);
  ASSERT_CONTAINS(text.data, "</svg>");
  ck_assert_msg(!strstr(text.data, "nan") && !strstr(text.data, "inf"), "%.2000s", text.data);
}
END_TEST

/* The centre is at (450, 275), and the radius is 200. */
START_TEST(a_smith_chart_has_a_short_on_the_left_and_inductance_on_top) {
  const double complex values[] = {-1, NAN, I, 0, 50};
  kerf_smith_draw(
      &text, &(kerf_smith){
                 "a<b", 1, KERF_COUNT(values), (const char *[]){"S11"}, {"low", "high"}, values});
  ASSERT_CONTAINS(kerf_text_string(&text),
                  "points=\"250.0,275.0 450.0,75.0 450.0,275.0 670.0,275.0 \"");
  ASSERT_CONTAINS(kerf_text_string(&text), "a&lt;b");
  ck_assert_ptr_null(strstr(kerf_text_string(&text), "nan"));
}
END_TEST

START_TEST(the_report_escapes_every_string) {
  const char *name = "<q>&\"";
  kerf_report_begin(&text, name);
  kerf_report_heading(&text, "%s", name);
  kerf_report_paragraph(&text, KERF_REPORT_WARNING, "%s", name);
  kerf_report_fact(&text, name, "%s", name);
  kerf_report_table_begin(&text, &name, 1);
  kerf_report_row(&text, &name, 1);
  kerf_report_listing(&text, name, name);
  const kerf_curve curves[] = {{name, &trace}, {name, &trace}};
  const kerf_axis axis = {.label = name, .unit = name};
  kerf_plot_draw(&text, &(kerf_plot){name, axis, axis, 2, 1, curves, &(kerf_mark){0, name}});
  kerf_report_end(&text);
  ASSERT_CONTAINS(text.data, "<h1>&lt;q&gt;&amp;&quot;</h1>");
  ck_assert_ptr_null(strstr(text.data, "<q>"));
}
END_TEST

/* What the display prints for a quarter of the work after 50 minutes, as a terminal's or a log's.
 */
static const char *show_progress(bool terminal) {
  const char *path = test_write("stderr", "");
  const int usual = dup(STDERR_FILENO), file = open(path, O_WRONLY);
  dup2(file, STDERR_FILENO);
  kerf_progress progress = kerf_progress_start("step", 1000, 0, "GDoF/s");
  progress.terminal = terminal;
  progress.started -= 3000;
  progress.due = 0;
  kerf_progress_update(&progress, 250);
  progress.due = INFINITY;
  kerf_progress_update(&progress, 251);
  kerf_progress_clear(&progress);
  dup2(usual, STDERR_FILENO);
  close(file);
  close(usual);
  return test_read(path);
}

START_TEST(progress_is_a_line_in_a_log_and_a_bar_on_a_terminal) {
  ck_assert_str_eq(show_progress(false), " 25%  step 250 of 1000, 0 GDoF/s, 2 h 30 min left\n");
  ck_assert_str_eq(show_progress(true), "\r[####............]  25%  step 250 of 1000, 0 GDoF/s, "
                                        "2 h 30 min left\033[K\r\033[K");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("pages");
  TCase *tests = test_case(suite, "pages");
  tcase_add_loop_test(tests, json_is_compact_or_indented, 0, 2);
  tcase_add_test(tests, json_strings_are_escaped_utf8);
  tcase_add_test(tests, quantities_take_prefixes);
  tcase_add_test(tests, ticks_are_round_numbers);
  tcase_add_test(tests, a_thinned_trace_keeps_its_ends_and_extremes_in_order);
  tcase_add_loop_test(tests, plots_of_awkward_data_hold_only_finite_numbers, 0, 16);
  tcase_add_test(tests, a_smith_chart_has_a_short_on_the_left_and_inductance_on_top);
  tcase_add_test(tests, the_report_escapes_every_string);
  tcase_add_test(tests, progress_is_a_line_in_a_log_and_a_bar_on_a_terminal);
  return suite;
}
