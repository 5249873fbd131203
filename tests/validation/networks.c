/* Whole S-matrices of lines against closed forms, with their reference planes moved. */
#include "tests/validation/harness.h"

#include <complex.h>

static const double TOLERANCE = 2e-3; /* what is asked of the waveguide ports */

static double complex complex_at(outcome run, const char *path) {
  return CMPLX(summary_number(run, test_format("results.ports.%s.re", path)),
               summary_number(run, test_format("results.ports.%s.im", path)));
}

/* A length of line, of this impedance and of this angle gamma l, between the ports' references. */
static double line_error(outcome run, int f, double complex line, double complex angle) {
  const char *at = test_format("results.ports.sweep[%d].reference_ohm", f);
  const double first = summary_number(run, test_format("%s[0]", at));
  const double second = summary_number(run, test_format("%s[1]", at));
  const double complex A = ccosh(angle), B = line * csinh(angle), C = csinh(angle) / line;
  const double complex below = A * (first + second) + B + C * first * second;
  const double complex through = 2 * sqrt(first * second) / below;
  const double complex s[2][2] = {
      {(A * (second - first) + B - C * first * second) / below, through},
      {through, (A * (first - second) + B - C * first * second) / below}};
  double error = 0;
  for (int i = 0; i < 4; i++)
    error = worse(error, cabs(complex_at(run, test_format("sweep[%d].s[%d][%d]", f, i / 2, i % 2)) -
                              s[i / 2][i % 2]));
  return error;
}

static double frequency_of(outcome run, int f) {
  return summary_number(run, test_format("results.ports.sweep[%d].frequency_hz", f));
}

/* 20 mm of a guide between two plates, less 7 mm and plus 2 mm. */
static outcome solve_guide(bool tm, double sigma) {
  const char *port = test_format("type = 'waveguide', mode = '%s'", tm ? "TM10" : "TE10");
  return solve((scenario){
      .mesh = "box = { cells = { 5, 6 }, size = { 20, 22.86 } }, unit = 'mm'",
      .materials = test_format("{ on = 'rest', conductivity = %g }", sigma),
      .time = "decay = 1e-10, stop = 2e-8",
      .more =
          test_format("field = '%s', frequencies = { from = 8.2e9, to = 12.4e9, count = 4 }, "
                      "ports = { { on = 'xmin', shift = 7, %s }, { on = 'xmax', shift = -2, %s } }",
                      tm ? "Hz" : "Ez", port, port)});
}

START_TEST(a_shift_takes_off_a_length_of_lossy_guide) {
  const double sigma = 0.02, cutoff = M_PI / 22.86e-3;
  const outcome run = solve_guide(_i, sigma);
  double error = 0;
  for (int f = 0; f < 4; f++) {
    const double w = 2 * M_PI * frequency_of(run, f);
    const double complex series = I * w * MU0, shunt = sigma + I * w * EPS0;
    const double complex gamma = csqrt(cutoff * cutoff + series * shunt);
    error = worse(error, line_error(run, f, _i ? gamma / shunt : series / gamma, gamma * 15e-3));
  }
  expect_below(error, TOLERANCE, "error of S: a lossy guide with shifts, %s", _i ? "TM" : "TE");
  expect_below(summary_number(run, "results.ports.reciprocity"), TOLERANCE, "its reciprocity");
  expect_below(summary_number(run, "results.ports.passivity"), 1, "its passivity");
  const char *file = test_read(test_format("%s/ports.s2p", run.folder));
  ASSERT_CONTAINS(file, "normalised to its mode");
  ASSERT_CONTAINS(file, "reference plane is 0.007 m inward");
  ASSERT_CONTAINS(file, "\n# Hz S RI R 1\n");
}

START_TEST(scikit_rf_reads_a_guides_file) {
  const char *const argv[] = {TEST_RF_PYTHON, "tests/apps/maxwell/read_touchstone.py",
                              solve_guide(false, 0).folder, NULL};
  const char *output = NULL;
  ck_assert_msg(test_run(argv, &output) == 0, "%.2000s", output);
}

/* The line keeps its own 50 ohm up to the plane, and only there meets the reference of 100. */
START_TEST(a_shift_takes_off_coaxial_line_whatever_the_reference) {
  const double line = Z0 / (2 * M_PI) * log(3.5 / 1.52);
  const outcome run =
      solve((scenario){.mesh = test_format("%s, cell_size = 1.6, parameters = { length = 10 }",
                                           mesh_file("apps/maxwell/examples/line.geo", "mm")),
                       .time = "decay = 1e-10, stop = 5e-9",
                       .more = "frequencies = { from = 2e9, to = 14e9, count = 4 }, ports = { "
                               "{ on = 'in', type = 'coax', resistance = 100, shift = 4 }, "
                               "{ on = 'out', type = 'coax', resistance = 30, shift = 1 } }"});
  double error = 0;
  for (int f = 0; f < 4; f++)
    error = worse(
        error, line_error(run, f, line, I * 2 * M_PI * frequency_of(run, f) * 5e-3 / LIGHT_SPEED));
  expect_below(error, TOLERANCE, "error of S: a coaxial line between 100 and 30 ohm, with shifts");
  expect_below(fabs(summary_number(run, "results.ports.passivity") - 1), TOLERANCE,
               "its passivity, from 1");
  ASSERT_CONTAINS(test_read(test_format("%s/ports.s2p", run.folder)), "\n[Reference] 100 30\n");
}

/* The plates are 10 mm apart, and the matched port is 40 mm from the wave's origin. */
START_TEST(a_port_that_only_listens_gives_its_phasors) {
  const outcome run = solve((scenario){
      .mesh = "box = { cells = { 8, 2 }, size = { 40, 10 } }, unit = 'mm'",
      .boundaries = "{ on = 'xmin', type = 'absorbing' }, { on = 'rest', type = 'pec' }",
      .sources = "{ type = 'plane_wave', on = 'xmin', direction = { 1, 0 }, amplitude = 3, "
                 "band = { 1e9, 6e9 } }",
      .time = "decay = 1e-10, stop = 2e-8",
      .more = test_format("frequencies = 4e9, ports = { { on = 'xmax', type = 'lumped', "
                          "resistance = %.12g, direction = { 0, 1 }, excite = false } }",
                          Z0 * 0.01)});
  const double complex V = 0.03 * cexp(-2 * M_PI * I * 4e9 * 0.04 / LIGHT_SPEED);
  expect_below(cabs(complex_at(run, "sweep[0].voltage_v[0]") / V - 1), TOLERANCE,
               "error of a received voltage");
  expect_below(cabs(complex_at(run, "sweep[0].current_a[0]") * Z0 * 0.01 / V + 1), TOLERANCE,
               "and of its current");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("networks");
  TCase *tests = test_case(suite, "networks");
  tcase_add_loop_test(tests, a_shift_takes_off_a_length_of_lossy_guide, 0, 2);
  tcase_add_test(tests, a_shift_takes_off_coaxial_line_whatever_the_reference);
  tcase_add_test(tests, a_port_that_only_listens_gives_its_phasors);
  if (test_has_scikit_rf("scikit_rf_reads_a_guides_file"))
    tcase_add_test(tests, scikit_rf_reads_a_guides_file);
  return suite;
}
