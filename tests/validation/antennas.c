/* Short dipoles that are fed by a port, beside two lossy blocks. What the blocks take is the flux
 * into their skin, so the balance of the powers rests on three separate measurements. */
#include "tests/validation/harness.h"

#include <complex.h>

static const double TOLERANCE = 0.01; /* what is asked of the directivity, and of the balance */

typedef struct {
  const char *geometry, *parameters, *angles, *watts;
  double length; /* in wavelengths */
  double resistance, conductivity, directivity;
  int order;
} dipole;

/* The dipole is a metre long. */
static outcome solve_dipole(const dipole *which) {
  const double f = which->length * LIGHT_SPEED;
  return solve((scenario){
      .mesh = test_format("%s, parameters = { %s }", mesh_file(which->geometry, "m"),
                          which->parameters),
      .order = which->order,
      .materials =
          test_format("{ on = 'arms', model = 'pec' }, { on = 'blocks', conductivity = %g }, "
                      "{ on = 'air' }, { on = 'layer', pml = true }",
                      which->conductivity),
      .boundaries = "{ on = 'rest', type = 'absorbing' }",
      .monitors = test_format(
          "{ type = 'far_field', name = 'far', on = 'around', frequencies = %.12g, %s }, "
          "{ type = 'power', name = 'skin', on = 'skin', frequencies = %.12g }",
          f, which->angles, f),
      .time = test_format("decay = 1e-8, stop = %g", 6 / f),
      .more = test_format(
          "frequencies = %.12g, ports = { { on = 'feed', type = 'lumped', resistance = %g, "
          "direction = { 0, %s }, band = { 0, %g } } }",
          f, which->resistance, strstr(which->angles, "theta") ? "0, 1" : "1", 4 * f)});
}

static double far(outcome run, const char *column) {
  return summary_number(run, test_format("results.far[0].%s", column));
}

static double ratio_of(double decibels) {
  return pow(10, decibels / 10);
}

/* The monitor's figures against the S-parameter, which comes from the same sums. */
static void expect_consistent(const dipole *which, outcome run) {
  const double complex s = CMPLX(summary_number(run, "results.ports.sweep[0].s[0][0].re"),
                                 summary_number(run, "results.ports.sweep[0].s[0][0].im"));
  const double complex Z = CMPLX(far(run, "input_resistance_ohm"), far(run, "input_reactance_ohm"));
  const double matched = 1 - pow(cabs(s), 2), efficiency = far(run, "radiation_efficiency");
  const double ratios[] = {
      ratio_of(far(run, "gain_dbi") - far(run, "directivity_dbi")) / efficiency,
      ratio_of(far(run, "realized_gain_dbi") - far(run, "gain_dbi")) / matched,
      far(run, "total_efficiency") / (efficiency * matched),
      far(run, test_format("accepted_%s", which->watts)) * 2 * which->resistance / matched};
  for (int i = 0; i < KERF_COUNT(ratios); i++)
    ck_assert_double_eq_tol(ratios[i], 1, 1e-9); /* rounding, over the small `matched` */
  ck_assert_double_lt(cabs((Z - which->resistance) / (Z + which->resistance) - s), 1e-12);
}

static void expect_balance(const dipole *which, const char *name) {
  const outcome run = solve_dipole(which);
  const double accepted = far(run, test_format("accepted_%s", which->watts));
  const double radiated = far(run, test_format("radiated_%s", which->watts));
  const double lost = -summary_number(run, test_format("results.skin[0].power_%s", which->watts));
  expect_below(fabs(ratio_of(far(run, "directivity_dbi")) / which->directivity - 1), TOLERANCE,
               "error of the directivity: %s", name);
  expect_below(fabs((radiated + lost) / accepted - 1), TOLERANCE, "power unaccounted for: %s",
               name);
  expect_above(radiated / accepted, 0.25, "share that is radiated: %s", name);
  expect_above(lost / accepted, 0.25, "share that is lost: %s", name);
  expect_consistent(which, run);
}

static const dipole FLAT = {
    "tests/validation/flat_dipole.geo", "", "phi = 0", "w_per_m", 0.05, 200, 2e-4, 2, USUAL_ORDER};

START_TEST(a_short_dipole_in_the_plane_has_a_directivity_of_2) {
  expect_balance(&FLAT, "a dipole in 2D");
}

START_TEST(a_short_dipole_has_a_directivity_of_1_5) {
  expect_balance(&(dipole){"tests/validation/dipole.geo", "", "theta = 90, phi = 45", "w", 0.1, 150,
                           6e-4, 1.5, 4},
                 "a dipole");
}

START_TEST(power_that_the_scheme_takes_from_a_lossless_antenna_is_warned_of) {
  dipole lossless = FLAT;
  lossless.conductivity = 0;
  ck_assert_ptr_null(strstr(solve_dipole(&lossless).output, "does not come out"));
  lossless.order = 1;
  ASSERT_CONTAINS(solve_dipole(&lossless).output, "of the port's power does not come out");
}

/* perf/patch.py gives openEMS's figure, of which 2% is asked. */
START_TEST(the_patch_is_matched_where_openems_finds) {
  outcome run = {.folder = test_path("patch.out")};
  run.status = TEST_KERF(&run.output, "run", "apps/maxwell/examples/patch.lua", "-o", run.folder,
                         "--target", target_of((scenario){0}));
  const char *summary = summary_of(succeeded(run));
  double least = 1, match = 0;
  ck_assert_str_eq(test_json_text(summary, "warnings"), "[]");
  for (int f = 0; f < test_json_count(summary, "results.ports.sweep"); f++) {
    const char *row = test_json_text(summary, test_format("results.ports.sweep[%d]", f));
    const double size =
        hypot(test_json_number(row, "s[0][0].re"), test_json_number(row, "s[0][0].im"));
    match = size < least ? test_json_number(row, "frequency_hz") : match;
    least = fmin(least, size);
  }
  expect_below(fabs(match / 5.654e9 - 1), 0.02, "the patch's match, from openEMS's");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("antennas");
  TCase *tests = test_case(suite, "plane");
  tcase_add_test(tests, a_short_dipole_in_the_plane_has_a_directivity_of_2);
  tcase_add_test(tests, power_that_the_scheme_takes_from_a_lossless_antenna_is_warned_of);
  if (test_is_long()) {
    tcase_add_test(test_case(suite, "dipole"), a_short_dipole_has_a_directivity_of_1_5);
    tcase_add_test(test_case(suite, "patch"), the_patch_is_matched_where_openems_finds);
  }
  return suite;
}
