/* Closed boxes, against their modes: frequencies, losses, energies and the strength of sources. */
#include "tests/validation/harness.h"

#include <stdio.h>
#include <stdlib.h>

static const char SHARED_CUBE[] = "../shared/data/meshes/dgtd_resonant_box_tet4.msh";

static void expect_cube_frequencies(const char *mesh, const char *name) {
  const outcome run = solve(
      (scenario){.mesh = mesh,
                 .order = 4,
                 .sources = "{ type = 'dipole', at = { 0.31, 0.23, 0.37 }, direction = { 1, 2, 3 },"
                            "  band = { 1e8, 4e8 } }",
                 .monitors = "{ type = 'resonances', name = 'modes', at = { 0.63, 0.79, 0.29 },"
                             "  band = { 1.5e8, 3.5e8 } }",
                 .time = "stop = 8e-8"});
  const char *summary = summary_of(run);
  const double half = LIGHT_SPEED / 2, exact[3] = {half * sqrt(2), half * sqrt(3), half * sqrt(5)};
  double errors[3];
  printf("  %s has %s DoFs, on %s\n", name, test_json_text(summary, "dofs"),
         test_json_text(summary, "device"));
  match_modes(run, 3, exact, 1e-3, errors);
  for (int mode = 0; mode < 3; mode++)
    expect_below(errors[mode], 1e-5, "error of frequency %d of %s", mode + 1, name);
}

START_TEST(shared_cube_has_its_three_lowest_frequencies) {
  const char *elsewhere = getenv("KERF_TEST_CUBE");
  expect_cube_frequencies(mesh_file(elsewhere ? elsewhere : SHARED_CUBE, "m"), "the shared cube");
}
END_TEST

START_TEST(built_in_cube_has_its_three_lowest_frequencies) {
  expect_cube_frequencies(mesh_cube(4), "the built-in cube");
}
END_TEST

/* The mean of |E|^2 in forms.cube_mode at t = 0. */
static const double CUBE_MODE_SQUARE = (1 + 4 + 9) / 8.0;

/* Order 3 on 3^3 bricks represents the cube's mode to a few parts in a thousand. */
static const double FIELD_ERROR = 1e-2;

/* The centred flux converges one order more slowly. */
static double allowance(int method_index) {
  return is_centered(method_index) ? 3 : 1;
}

/* Against an `exact` of three times the field, the error is twice the field. */
START_TEST(error_against_exact_is_the_l2_norm) {
  const outcome run = solve((scenario){.mesh = mesh_cube(3),
                                       .initial = "forms.cube_mode()",
                                       .exact = "forms.scaled(3, forms.cube_mode())",
                                       .time = "stop = 5e-10"});
  expect_below(fabs(summary_number(run, "totals.relative_l2_error") * 3 / 2 - 1), FIELD_ERROR,
               "error of relative_l2_error");
  expect_below(fabs(summary_number(run, "totals.l2_error") / (2 * sqrt(CUBE_MODE_SQUARE)) - 1),
               FIELD_ERROR, "error of l2_error");
}
END_TEST

START_TEST(magnetic_walls_hold_the_dual_mode) {
  const outcome run = solve((scenario){.mesh = mesh_cube(3),
                                       .boundaries = "{ on = 'rest', type = 'pmc' }",
                                       .initial = "forms.dual(forms.cube_mode())",
                                       .exact = "forms.dual(forms.cube_mode())",
                                       .time = "stop = 2.5e-9",
                                       .method = _i});
  expect_below(summary_number(run, "totals.relative_l2_error"), allowance(_i) * FIELD_ERROR,
               "field error between PMC walls, %s", method_name(_i));
}
END_TEST

static const double EPS_R = 2, MU_R = 1.5;

/* The largest error of the cube mode's electric and magnetic energies, over their first sum. */
static double energy_error(outcome run, double omega, double decay) {
  const test_series times = series_of(run, "energy", "time_s");
  const test_series total = series_of(run, "energy", "energy_j");
  const test_series electric = series_of(run, "energy", "electric_j");
  const test_series magnetic = series_of(run, "energy", "magnetic_j");
  double worst = 0;
  for (int i = 0; i < times.count; i++) {
    const double t = times.values[i];
    const double envelope = EPS0 * EPS_R * CUBE_MODE_SQUARE / 2 * exp(-2 * decay * t);
    const double in_e = pow(cos(omega * t) - decay / omega * sin(omega * t), 2);
    const double in_h = pow(sin(omega * t), 2) * (1 + pow(decay / omega, 2));
    worst = worse(worst, fabs(electric.values[i] / envelope - in_e));
    worst = worse(worst, fabs(magnetic.values[i] / envelope - in_h));
    worst = worse(worst, fabs(total.values[i] / envelope - in_e - in_h));
  }
  return worst;
}

START_TEST(conduction_damps_a_mode_at_sigma_over_two_eps) {
  const double conductivity = 8e-4, decay = conductivity / (2 * EPS0 * EPS_R);
  const double omega = sqrt(3 * pow(M_PI * LIGHT_SPEED, 2) / (EPS_R * MU_R) - decay * decay);
  const char *mode = test_format("forms.cube_mode(%g, %g, %g)", EPS_R, MU_R, conductivity);
  const outcome run = solve((scenario){
      .mesh = mesh_cube(3),
      .materials = test_format("{ on = 'rest', eps_r = %g, mu_r = %g, conductivity = %g }", EPS_R,
                               MU_R, conductivity),
      .monitors = "{ type = 'resonances', name = 'modes', at = { 0.63, 0.79, 0.29 },"
                  "  band = { 1.35e8, 1.65e8 } }",
      .initial = mode,
      .exact = mode,
      .time = "stop = 4e-8, step = 2e-11",
      .method = _i});
  const char *name = method_name(_i);
  expect_below(summary_number(run, "totals.relative_l2_error"), allowance(_i) * FIELD_ERROR,
               "field error of a lossy magnetic dielectric, %s", name);
  expect_below(energy_error(run, omega, decay), FIELD_ERROR, "error of its energies in joules");
  /* Eigenvalues converge at twice the order of fields. */
  expect_below(fabs(summary_number(run, "results.modes[0].frequency_hz") * 2 * M_PI / omega - 1),
               pow(allowance(_i) * FIELD_ERROR, 2), "error of its frequency");
  /* The upwind flux adds a loss of its own, with a Q of some 10^4 here against 21. */
  expect_below(fabs(summary_number(run, "results.modes[0].q") * 2 * decay / omega - 1), 5e-3,
               "error of its Q");
}
END_TEST

/* Sources drive the mode Ez = sin(pi x / a) sin(pi y / b) of a filled box, with the waveform
 * sin(omega s) exp(-(s / tau)^2), s = t - 4 tau, whose spectrum misses every other mode. */
static const double BOX[3] = {1, 0.8, 0.5};
static const double DIPOLE[2] = {0.41, 0.33}, PROBE[2] = {0.58, 0.45};

static double mode_shape(const double at[2]) {
  return sin(M_PI * at[0] / BOX[0]) * sin(M_PI * at[1] / BOX[1]);
}

static const struct {
  const char *name, *unit, *precision;
  double metres;
  bool dipole;
  int method;
} DRIVES[] = {
    {"a dipole", "cm", "f64", 1e-2, true, UPWIND_RK4},
    {"a dipole, leapfrog", "cm", "f64", 1e-2, true, UPWIND_LEAPFROG},
    {"a dipole, nanometres in f32", "nm", "f32", 1e-9, true, UPWIND_RK4},
    {"a current with a profile", "cm", "f64", 1e-2, false, UPWIND_RK4},
    {"a current with a profile, leapfrog", "cm", "f64", 1e-2, false, CENTERED_LEAPFROG},
    {"a current with a profile, nanometres in f32", "nm", "f32", 1e-9, false, UPWIND_RK4},
};
static const double STRENGTH = 3; /* in A m, or A/m^2 */

static outcome drive_mode(int drive, double omega, double tau) {
  const char *place =
      DRIVES[drive].dipole
          ? test_format("type = 'dipole', at = { %g, %g, 0.21 }", DIPOLE[0], DIPOLE[1])
          : test_format("type = 'volume_current', on = 'box', profile = function(x, y) return "
                        "math.sin(math.pi * x / %g) * math.sin(math.pi * y / %g) end",
                        BOX[0], BOX[1]);
  return solve((scenario){
      .mesh = test_format("box = { cells = { 4, 3, 1 }, size = { %g, %g, %g }, element = 'tet' },"
                          "unit = '%s'",
                          BOX[0], BOX[1], BOX[2], DRIVES[drive].unit),
      .materials = test_format("{ on = 'rest', eps_r = %g, mu_r = %g }", EPS_R, MU_R),
      .sources = test_format("{ %s, direction = { 0, 0, 1 }, amplitude = %g,"
                             "  waveform = function(t) local s = t / %.17g - 4"
                             "    return math.sin(%.17g * s) * forms.gaussian(s) end }",
                             place, STRENGTH, tau, omega * tau),
      .monitors =
          test_format("{ type = 'probe', name = 'p', at = { %g, %g, 0.3 } }", PROBE[0], PROBE[1]),
      .time = test_format("stop = %.17g", 8.5 * tau),
      .more = test_format("precision = '%s'", DRIVES[drive].precision),
      .method = DRIVES[drive].method});
}

/* Leapfrog turns a mode too fast: sin(omega' dt / 2) = omega dt / 2. Over the fifty radians that
 * follow the pulse, that would outweigh the error being measured. */
static double stepped_frequency(outcome run, int method_index, double omega) {
  const double step = summary_number(run, "time_step_s");
  const bool leapfrog = strcmp(METHODS[method_index].scheme, "leapfrog") == 0;
  return leapfrog ? 2 / step * asin(omega * step / 2) : omega;
}

/* The mode's amplitude a obeys eps (a'' + omega^2 a) = -j', where j is the projection of the
 * current on the mode. The pulse leaves a = -(j / eps) (sqrt(pi) tau / 2) sin(omega s). */
START_TEST(source_leaves_the_right_field_in_a_mode) {
  const double metres = DRIVES[_i].metres, eps = EPS0 * EPS_R;
  const double omega = M_PI * hypot(1 / BOX[0], 1 / BOX[1]) / metres / sqrt(eps * MU0 * MU_R);
  const double tau = 11 / omega, norm = BOX[0] * BOX[1] * BOX[2] * pow(metres, 3) / 4;
  const double projection = DRIVES[_i].dipole ? STRENGTH * mode_shape(DIPOLE) / norm : STRENGTH;
  const double amplitude = projection / eps * sqrt(M_PI) * tau / 2;

  const outcome run = drive_mode(_i, omega, tau);
  const test_series times = series_of(run, "p", "time_s"), field = series_of(run, "p", "Ez");
  const double ringing = stepped_frequency(run, DRIVES[_i].method, omega);
  double worst = 0;
  for (int i = times.count - 1; times.values[i] > 7.5 * tau; i--) {
    const double expected = -mode_shape(PROBE) * sin(ringing * (times.values[i] - 4 * tau));
    worst = worse(worst, fabs(field.values[i] / amplitude - expected));
  }
  const double energy = last_of(series_of(run, "energy", "energy_j"));
  expect_below(worst, FIELD_ERROR, "error of the field left by %s", DRIVES[_i].name);
  expect_below(fabs(energy / (eps * norm * amplitude * amplitude / 2) - 1), FIELD_ERROR,
               "error of its energy");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("cavity");
  TCase *frequencies = test_case(suite, "frequencies");
  const bool shared = getenv("KERF_TEST_CUBE") ||
                      test_has_shared_data("shared_cube_has_its_three_lowest_frequencies");
  if (shared)
    tcase_add_test(frequencies, shared_cube_has_its_three_lowest_frequencies);
  if (!shared || test_is_long())
    tcase_add_test(frequencies, built_in_cube_has_its_three_lowest_frequencies);
  TCase *modes = test_case(suite, "modes");
  tcase_add_test(modes, error_against_exact_is_the_l2_norm);
  add_sweep(modes, magnetic_walls_hold_the_dual_mode, 2, METHOD_COUNT);
  add_sweep(modes, conduction_damps_a_mode_at_sigma_over_two_eps, 2, METHOD_COUNT);
  TEST_ADD_SAMPLE(test_case(suite, "sources"), source_leaves_the_right_field_in_a_mode,
                  KERF_COUNT(DRIVES), 1, 2, 3);
  return suite;
}
