/* The built-in pulse, and calls to a case's own functions. */
#include "tests/apps/case/fixture.h"

#include <math.h>

static const double bands[][2] = {{0.99e9, 1.01e9}, {2e9, 4e9}, {3e7, 2e8}, {1e13, 4e14},
                                  {1, 45.6},        {1e6, 1e8}, {1e6, 3e8}, {0, 1e9}};

/* The pulse at eight times a period of its upper edge. It is smooth and vanishes at its ends, so
 * sums of these samples are its integrals to rounding. */
typedef struct {
  int count;
  double step, *values;
} samples;

static samples sample(const maxwell_pulse *pulse, const double band[2], kerf_pool *pool) {
  kerf_error error;
  samples series = {.step = 1 / (8 * band[1])};
  series.count = (int)(2 * pulse->centre / series.step) + 2;
  series.values = kerf_pool_take(pool, series.count, sizeof(double), &error);
  ck_assert_ptr_nonnull(series.values);
  for (int i = 0; i < series.count; i++)
    series.values[i] = maxwell_pulse_value(pulse, i * series.step);
  return series;
}

static double transform(samples series, double frequency) {
  double real = 0, imaginary = 0;
  for (int i = 0; i < series.count; i++) {
    const double phase = 2 * M_PI * frequency * i * series.step;
    real += series.values[i] * cos(phase);
    imaginary += series.values[i] * sin(phase);
  }
  return hypot(real, imaginary);
}

START_TEST(the_pulse_is_20_db_down_at_the_edges_and_has_no_dc) {
  enum { FREQUENCIES = 400 };
  kerf_pool pool = {0};
  const double *band = bands[_i];
  const maxwell_pulse pulse = maxwell_pulse_design(band);
  const samples series = sample(&pulse, band, &pool);
  double peak = 0;
  for (int i = 0; i <= FREQUENCIES; i++)
    peak = fmax(peak, transform(series, band[0] + (band[1] - band[0]) * i / FREQUENCIES));
  /* The scan misses the true peak by less than a part in a thousand. */
  ck_assert_double_eq_tol(transform(series, band[1]) / peak, 0.1, 1e-4);
  if (band[0] > 0)
    ck_assert_double_eq_tol(transform(series, band[0]) / peak, 0.1, 1e-4);
  ck_assert_double_lt(transform(series, 0) / peak, 1e-13); /* rounding, over the samples */
  kerf_pool_release(&pool);
}

START_TEST(the_pulse_peaks_at_one_and_starts_and_ends_at_rounding) {
  const maxwell_pulse pulse = maxwell_pulse_design(bands[_i]);
  double peak = 0;
  for (int i = 0; i < 4000; i++)
    peak = fmax(peak, maxwell_pulse_value(&pulse, pulse.centre + i / (2000 * bands[_i][1])));
  ck_assert_double_eq_tol(peak, 1, 2e-6); /* 1 - cos(pi / 2000), between two samples */
  ck_assert_double_lt(fabs(maxwell_pulse_value(&pulse, 1e-9 * pulse.centre)), 1e-15);
  ck_assert_double_lt(fabs(maxwell_pulse_value(&pulse, (2 - 1e-9) * pulse.centre)), 1e-15);
  ck_assert_double_eq(maxwell_pulse_value(&pulse, 2 * pulse.centre), 0);
}

START_TEST(a_current_is_amplitude_direction_profile_and_waveform) {
  kerf_error error;
  const maxwell_case spec = fixture_case(
      SETTINGS("sources[2]={ type='volume_current', on=1, direction={0, -2, 0}, amplitude=3, "
               "profile=function(x, y, z) return x + y * z end, "
               "waveform=function(t) return t * t end }"));
  double current[3], value = 0;
  ASSERT_OK(maxwell_source_current(&spec, &spec.sources[1], (double[]){1, 2, 3}, current, &error));
  ck_assert(current[0] == 0 && current[1] == -21 && current[2] == 0);
  ASSERT_OK(maxwell_source_waveform(&spec, &spec.sources[1], 4, &value, &error));
  ck_assert_double_eq(value, 16);
  ck_assert_double_nan(maxwell_source_end(&spec.sources[1]));

  const double end = maxwell_source_end(&spec.sources[0]);
  ASSERT_OK(maxwell_source_waveform(&spec, &spec.sources[0], 0.99 * end, &value, &error));
  ck_assert_double_ne(value, 0);
  ASSERT_OK(maxwell_source_waveform(&spec, &spec.sources[0], end, &value, &error));
  ck_assert_double_eq(value, 0);
}

/* Calls an `exact` with this body at x, y, z, t = 1, 2, 3, 4. */
static kerf_status call_exact(const char *body, double field[6], kerf_error *error) {
  const maxwell_case spec =
      fixture_case(SETTINGS(test_format("exact=function(x, y, z, t) %s end", body)));
  return maxwell_case_field(&spec, spec.exact, (double[]){1, 2, 3}, 4, field, error);
}

static const struct {
  const char *body;
  double field[6];
} forms[] = {{"return x, y, z, t, 5, 6", {1, 2, 3, 4, 5, 6}},
             {"return { x, y, z, t, 5, 6 }", {1, 2, 3, 4, 5, 6}},
             {"return { x, y, z }, { t, 5, 6 }", {1, 2, 3, 4, 5, 6}},
             {"return { { x, y, z }, { t, 5, 6 } }", {1, 2, 3, 4, 5, 6}},
             {"return { E = { x, y, z }, H = { t, 5, 6 } }", {1, 2, 3, 4, 5, 6}},
             {"return { E = { x, y, z } }", {1, 2, 3, 0, 0, 0}},
             {"return { H = { t, 5, 6 } }", {0, 0, 0, 4, 5, 6}}};

START_TEST(a_field_may_be_returned_in_any_form) {
  kerf_error error;
  double field[6] = {9, 9, 9, 9, 9, 9};
  ASSERT_OK(call_exact(forms[_i].body, field, &error));
  for (int i = 0; i < 6; i++)
    ck_assert_double_eq(field[i], forms[_i].field[i]);
}

static const char *const bad_bodies[][2] = {
    {"", "test.lua: exact: at x = 1, y = 2, z = 3, t = 4: returned nothing, but must return six"},
    {"return x, y, z", "returned 1, 2, 3, but must"},
    {"return 1, 2, 3, 4, 5, 6, 7", "returned 1, 2, 3, 4, 5, 6, 7, but must"},
    {"return 1, 2, nil, 4, 5, '6'", "returned 1, 2, nil, 4, 5, a string, but must"},
    {"return { x, y, z }", "returned a list of 3, but must"},
    {"return { x, y, z }, { t }", "returned a list of 3, a list of 1, but must"},
    {"return { Ez = 1 }", "returned a table, but must"},
    {"return { E = { x, y, z }, B = { x, y, z } }", "returned a table, but must"},
    {"return 0, 0, 0 / 0, 0, 0, 0", "returned 0, 0, nan, 0, 0, 0, but every value must be finite"},
    {"return { H = { 0, 0, 1 / 0 } }", "0, inf, but every value must be finite"},
    {"return sin(x)", "sin is not defined; did you mean math.sin?"},
    {"while true do end", "still running after"},
};

START_TEST(a_bad_field_is_refused_with_its_arguments) {
  kerf_error error;
  double field[6];
  ck_assert_int_eq(call_exact(bad_bodies[_i][0], field, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, bad_bodies[_i][1]);
}

/* Together, these calls pass both the limit on instructions and the limit on memory. */
START_TEST(the_limits_apply_to_each_call_alone) {
  kerf_error error;
  const maxwell_case spec = fixture_case(
      SETTINGS("initial=function(x) local s = ('x'):rep(1000):rep(600) for _ = 1, 220000 do end "
               "return { E = { x, #s, 0 } } end"));
  for (int i = 0; i < 1000; i++) {
    double field[6];
    ASSERT_OK(maxwell_case_field(&spec, spec.initial, (double[]){i, 0, 0}, 0, field, &error));
    ck_assert_double_eq(field[0], i);
  }
}

Suite *test_suite(void) {
  Suite *suite = suite_create("case sources");
  TCase *tests = test_case(suite, "pulse");
  tcase_add_loop_test(tests, the_pulse_is_20_db_down_at_the_edges_and_has_no_dc, 0,
                      KERF_COUNT(bands));
  tcase_add_loop_test(tests, the_pulse_peaks_at_one_and_starts_and_ends_at_rounding, 0,
                      KERF_COUNT(bands));
  tests = test_case(suite, "functions");
  tcase_add_test(tests, a_current_is_amplitude_direction_profile_and_waveform);
  tcase_add_loop_test(tests, a_field_may_be_returned_in_any_form, 0, KERF_COUNT(forms));
  tcase_add_loop_test(tests, a_bad_field_is_refused_with_its_arguments, 0, KERF_COUNT(bad_bodies));
  tcase_add_test(tests, the_limits_apply_to_each_call_alone);
  return suite;
}
