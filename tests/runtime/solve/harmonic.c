/* Harmonic inversion of signals made from known modes. Frequencies are near 1. */
#include "tests/support/support.h"

#include <complex.h>
#include <kerf/harmonic.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  double frequency, decay, amplitude;
} tone;

typedef struct {
  const tone *tones;
  int count, channels;
  double length, step;
  double offset, noise; /* added to every sample: a constant, and the bound of uniform noise */
} recipe;

static kerf_pool pool;
static kerf_error error;

/* Each tone gets its own direction among the channels, and its own phases. */
static void add_tone(double *samples, const kerf_signal *signal, tone own) {
  double complex weights[6], phasor = 0;
  double size = 0;
  for (int c = 0; c < signal->channels; c++) {
    weights[c] = CMPLX(drand48() - 0.5, drand48() - 0.5);
    size = hypot(size, cabs(weights[c]));
  }
  const double complex pole = CMPLX(-own.decay, 2 * M_PI * own.frequency) * signal->step;
  const double complex turn = cexp(pole);
  for (int64_t n = 0; n < signal->count; n++) {
    phasor = n % 64 ? phasor * turn : own.amplitude / size * cexp(pole * (double)n);
    for (int c = 0; c < signal->channels; c++)
      samples[n * signal->channels + c] += creal(weights[c] * phasor);
  }
}

static kerf_signal synthesise(recipe made) {
  kerf_signal signal = {NULL, llround(made.length / made.step) + 1, made.channels, made.step};
  double *samples = kerf_pool_take(&pool, signal.count * made.channels, sizeof *samples, &error);
  ck_assert_ptr_nonnull(samples);
  srand48(1);
  for (int k = 0; k < made.count; k++)
    add_tone(samples, &signal, made.tones[k]);
  for (int64_t i = 0; i < signal.count * made.channels; i++)
    samples[i] += made.offset + made.noise * (2 * drand48() - 1);
  signal.samples = samples;
  return signal;
}

static kerf_modes invert(recipe made, double low, double high) {
  const kerf_signal signal = synthesise(made);
  kerf_modes found;
  ASSERT_OK(kerf_harmonic_invert(&pool, &signal, (double[]){low, high}, &found, &error));
  return found;
}

static double distance(const kerf_mode *mode, tone own) {
  return hypot(mode->frequency - own.frequency, (mode->decay - own.decay) / (2 * M_PI)) /
         own.frequency;
}

/* The modes are exactly the first `count` tones. An error of d in the pole turns the phase by
 * 2 pi d a period, so amplitudes get a thousand times the tolerance. */
static void assert_modes(kerf_modes found, const tone *tones, int count, double tolerance) {
  ck_assert_int_eq(found.count, count);
  for (int k = 0; k < count; k++) {
    ck_assert_double_le(distance(&found.modes[k], tones[k]), tolerance);
    ck_assert_double_eq_tol(found.modes[k].amplitude / tones[k].amplitude, 1, 1e3 * tolerance);
  }
}

static const tone three[] = {{1, 0, 1}, {1.22, 0.01, 0.5}, {1.58, 0, 0.01}};

START_TEST(ten_clean_periods_give_eleven_digits) {
  const int channels[] = {1, 3, 6};
  const kerf_modes found = invert((recipe){three, 3, channels[_i], 10, 0.01, 0, 0}, 0.7, 1.7);
  assert_modes(found, three, 3, 1e-11); /* rounding, magnified by the weakest mode's 1 / 100 */
  for (int k = 0; k < 3; k++) {
    ck_assert_double_le(distance(&found.modes[k], three[k]), found.modes[k].error);
    ck_assert_double_le(found.modes[k].error, 1e-9);
  }
  ck_assert_int_eq(found.doubtful_count, 0);
}
END_TEST

START_TEST(quality_is_given_only_where_decay_shows) {
  const kerf_modes found = invert((recipe){three, 3, 6, 20, 0.01, 0, 1e-7}, 0.7, 1.7);
  ck_assert_int_eq(found.count, 3);
  ck_assert(isnan(kerf_mode_quality(&found.modes[0])));
  ck_assert(isnan(kerf_mode_quality(&found.modes[2])));
  /* The pole is good to 1e-8, and the decay is 1e-3 of it. */
  ck_assert_double_eq_tol(kerf_mode_quality(&found.modes[1]) / (M_PI * 1.22 / 0.01), 1, 1e-5);
}
END_TEST

START_TEST(units_do_not_matter) {
  const tone optical[] = {{5e14, 1e12, 1e-20}, {6e14, 0, 3e-20}};
  assert_modes(invert((recipe){optical, 2, 6, 3e-14, 2e-17, 0, 0}, 4e14, 8e14), optical, 2, 1e-11);
}
END_TEST

START_TEST(four_samples_a_period_are_enough) {
  assert_modes(invert((recipe){three, 3, 6, 15, 0.16, 0, 0}, 0.5, 100), three, 3, 1e-10);
}
END_TEST

START_TEST(offsets_and_strong_modes_outside_the_band_do_no_harm) {
  const tone tones[] = {{1, 0, 1}, {1.22, 0.01, 0.5}, {0.4, 0, 1e4}, {1.8, 0, 1e4}, {37, 0, 1e5}};
  /* The rounding of the strong modes is 1e-10 of the weak ones. */
  assert_modes(invert((recipe){tones, 5, 6, 20, 0.01, 1e5, 0}, 0.7, 1.7), tones, 2, 1e-9);
}
END_TEST

START_TEST(a_split_triple_is_one_mode_whose_error_covers_the_split) {
  const double split = 1e-7 * pow(10, _i % 4), noise = _i < 4 ? 0 : 1e-7;
  const tone tones[] = {
      {1 - 0.4 * split, 0, 1}, {1, 0, 0.7}, {1 + 0.6 * split, 0, 0.4}, {1.2, 0, 1}};
  const kerf_modes found = invert((recipe){tones, 4, 6, 20, 0.01, 0, noise}, 0.7, 1.7);
  ck_assert_int_eq(found.count, 2);
  ck_assert_double_eq_tol(found.modes[0].frequency, 1, split);
  ck_assert_double_ge(found.modes[0].error, split / 10);
  ck_assert_double_le(found.modes[0].error, 2 * split + 10 * noise);
  ck_assert(isnan(kerf_mode_quality(&found.modes[0])));
  ck_assert_double_le(distance(&found.modes[1], tones[3]), 1e-8); /* a tenth of the noise */
}
END_TEST

START_TEST(modes_a_fiftieth_of_the_fourier_resolution_apart_are_told_apart) {
  const tone tones[] = {{1, 0, 1}, {1.001, 0, 0.7}};
  assert_modes(invert((recipe){tones, 2, 6, 20, 0.01, 0, 0}, 0.7, 1.7), tones, 2, 1e-10);
}
END_TEST

START_TEST(noise_adds_no_modes_and_the_error_follows_it) {
  const double noise = 1e-9 * pow(100, _i);
  const kerf_modes found = invert((recipe){three, 2, 6, 20, 0.01, 0, noise}, 0.5, 3);
  assert_modes(found, three, 2, noise / 10); /* the fit averages over 12,000 numbers */
  for (int k = 0; k < 2; k++) {
    ck_assert_double_le(distance(&found.modes[k], three[k]), found.modes[k].error);
    ck_assert_double_le(found.modes[k].error, noise);
  }
}
END_TEST

START_TEST(noise_constants_and_zeros_have_no_modes) {
  ck_assert_int_eq(invert((recipe){NULL, 0, 6, 200, 0.1, 0, 1}, 0.5, 3).count, 0);
  ck_assert_int_eq(invert((recipe){NULL, 0, 6, 20, 0.01, 1, 0}, 0, 3).count, 0);
  ck_assert_int_eq(invert((recipe){NULL, 0, 6, 20, 0.01, 0, 0}, 0.5, 3).count, 0);
  ck_assert_int_eq(invert((recipe){three, 3, 6, 20, 0.01, 0, 0}, 2, 40).count, 0);
}
END_TEST

START_TEST(modes_that_die_early_in_a_long_record_are_found_once) {
  const tone tones[] = {{0.8, 0.02, 1}, {1, 0, 1}, {1.2, 0.3, 1}, {1.5, 1, 1}};
  /* The last, of Q = 5, gives the fit only a few dozen samples above the noise. */
  assert_modes(invert((recipe){tones, 4, 6, 1000, 0.05, 0, 1e-9}, 0.5, 2), tones, 4, 1e-7);
}
END_TEST

START_TEST(hundreds_of_modes_in_single_precision_are_each_found_once) {
  tone tones[300];
  for (int k = 0; k < KERF_COUNT(tones); k++)
    tones[k] = (tone){1.005 + 0.01 * k + 0.004 * sin(k * k), 1e-3 * (k % 3), 1 + 0.9 * cos(k)};
  const recipe made = {tones, KERF_COUNT(tones), 6, 800, 0.05, 0, 1e-6};
  assert_modes(invert(made, 1, 4), tones, made.count, 1e-8); /* a hundredth of the noise */
}
END_TEST

START_TEST(a_million_samples_keep_their_digits) {
  const tone tones[] = {{1, 0, 1}, {1.22, 1e-4, 0.5}};
  assert_modes(invert((recipe){tones, 2, 6, 2000, 0.002, 0, 1e-7}, 0.5, 2), tones, 2, 1e-11);
}
END_TEST

START_TEST(a_crowd_that_the_record_cannot_resolve_is_counted_as_doubtful) {
  tone tones[200];
  for (int k = 0; k < KERF_COUNT(tones); k++)
    tones[k] = (tone){1 + 0.01 * k + 0.004 * sin(k * k), 0, 1};
  const kerf_modes found = invert((recipe){tones, KERF_COUNT(tones), 6, 10, 0.01, 0, 0}, 1.2, 2.8);
  ck_assert_int_eq(found.count, 0);
  ck_assert_int_gt(found.doubtful_count, 0);
}
END_TEST

START_TEST(strong_modes_in_a_crowd_are_listed_with_their_larger_errors) {
  tone tones[8] = {{1, 0, 1}};
  for (int k = 1; k < KERF_COUNT(tones); k++)
    tones[k] = (tone){1.5 + 0.04 * k, 0, 1};
  const kerf_modes found = invert((recipe){tones, 8, 6, 20, 0.01, 0, 5e-4}, 0.7, 2);
  ck_assert_int_eq(found.count, KERF_COUNT(tones));
  double largest = 0;
  for (int k = 0; k < found.count; k++) {
    ck_assert_double_le(distance(&found.modes[k], tones[k]), found.modes[k].error);
    largest = fmax(largest, found.modes[k].error * tones[k].frequency * 20);
  }
  ck_assert_double_gt(largest, 0.02); /* in Fourier resolutions: past the limit for weak modes */
}
END_TEST

START_TEST(a_signal_that_is_not_finite_is_a_failure) {
  const double samples[32] = {[7] = NAN};
  const kerf_signal signal = {samples, 32, 1, 0.1};
  kerf_modes found;
  ck_assert_int_eq(kerf_harmonic_invert(&pool, &signal, (double[]){1, 2}, &found, &error),
                   KERF_FAILURE);
}
END_TEST

START_TEST(a_smooth_spectrum_peaks_at_the_amplitude) {
  const kerf_signal signal = synthesise((recipe){three, 1, 1, 40, 0.01, 0, 0});
  kerf_spectrum spectrum;
  ASSERT_OK(kerf_signal_spectrum(&pool, &signal, KERF_SPECTRUM_SMOOTH, 0.5, 2, &spectrum, &error));
  const int64_t peak = llround(1 / spectrum.spacing) - spectrum.first;
  /* The nearest bin is within 1/32 of the resolution, where the Hann window has lost 6e-4. */
  ck_assert_double_eq_tol(cabs(spectrum.bins[peak]), 1, 1e-3);
  ck_assert_double_le(cabs(spectrum.bins[0]), 1e-4); /* its skirt, 20 resolutions away */
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("harmonic");
  TCase *tests = test_case(suite, "inversion");
  tcase_add_loop_test(tests, ten_clean_periods_give_eleven_digits, 0, 3);
  tcase_add_test(tests, quality_is_given_only_where_decay_shows);
  tcase_add_test(tests, units_do_not_matter);
  tcase_add_test(tests, four_samples_a_period_are_enough);
  tcase_add_test(tests, offsets_and_strong_modes_outside_the_band_do_no_harm);
  tcase_add_loop_test(tests, a_split_triple_is_one_mode_whose_error_covers_the_split, 0, 8);
  tcase_add_test(tests, modes_a_fiftieth_of_the_fourier_resolution_apart_are_told_apart);
  tcase_add_loop_test(tests, noise_adds_no_modes_and_the_error_follows_it, 0, 4);
  tcase_add_test(tests, noise_constants_and_zeros_have_no_modes);
  tcase_add_test(tests, modes_that_die_early_in_a_long_record_are_found_once);
  tcase_add_test(tests, hundreds_of_modes_in_single_precision_are_each_found_once);
  tcase_add_test(tests, a_million_samples_keep_their_digits);
  tcase_add_test(tests, a_crowd_that_the_record_cannot_resolve_is_counted_as_doubtful);
  tcase_add_test(tests, strong_modes_in_a_crowd_are_listed_with_their_larger_errors);
  tcase_add_test(tests, a_signal_that_is_not_finite_is_a_failure);
  tcase_add_test(tests, a_smooth_spectrum_peaks_at_the_amplitude);
  return suite;
}
