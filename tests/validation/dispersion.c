/* Dispersive fillings of a rectangular cavity, against the roots of w^2 eps(w) = (c k)^2, and runs
 * that end when their energy has decayed. */
#include "tests/validation/harness.h"

#include <complex.h>
#include <string.h>

static const double WIDTH = 1, HEIGHT = 0.7;

/* Order 3 on these cells has its lowest eigenvalues to about 1e-6. */
static scenario cavity(const char *material, const char *time) {
  return (scenario){
      .mesh = "box = { cells = { 8, 6 }, size = { 1, 0.7 }, element = 'tri' }",
      .materials = test_format("{ on = 'rest', %s }", material),
      .sources =
          "{ type = 'dipole', at = { 0.31, 0.23 }, direction = { 0, 0, 1 }, band = { 1e8, 4e8 } }",
      .monitors =
          "{ type = 'resonances', name = 'modes', at = { 0.73, 0.41 }, band = { 1e8, 4e8 } }",
      .time = time,
      .more = "field = 'Ez'"};
}

static double empty_frequency(int m, int n) {
  return LIGHT_SPEED / 2 * hypot(m / WIDTH, n / HEIGHT);
}

/* These take complex frequencies in Hz. */
static double complex drude(double complex f) {
  return 2 - 2e8 * 2e8 / (f * f - I * f * 1e7);
}

static double complex lorentz(double complex f) {
  return 1.5 + 0.8 * 6e8 * 6e8 / (6e8 * 6e8 - f * f + I * f * 8e7);
}

static double complex debye(double complex f) {
  return 2 + 0.2 / (1 + I * f * 2 * M_PI * 1e-9);
}

static const char DRUDE[] =
    "eps_r = 2, poles = { { type = 'drude', plasma_hz = 2e8, damping_hz = 1e7 } }";

static const struct {
  const char *name, *keys;
  double complex (*eps)(double complex);
  const char *more;
} fillings[] = {
    {"Drude", DRUDE, drude, "field = 'Ez'"},
    {"Lorentz",
     "eps_r = 1.5, poles = { { type = 'lorentz', delta_eps = 0.8, resonance_hz = 6e8, damping_hz = "
     "8e7 } }",
     lorentz, "field = 'Ez'"},
    {"Debye", "eps_r = 2, poles = { { type = 'debye', delta_eps = 0.2, relaxation_time = 1e-9 } }",
     debye, "field = 'Ez'"},
    {"Drude, f32", DRUDE, drude, "field = 'Ez', precision = 'f32'"}};

static double complex root(double complex (*eps)(double complex), double empty) {
  double complex f = empty;
  for (int i = 0; i < 200; i++)
    f = (f + empty / csqrt(eps(f))) / 2;
  ck_assert_double_lt(cabs(f * f * eps(f) / (empty * empty) - 1), 1e-12);
  return f;
}

/* A key of the mode that is nearest to a frequency. */
static double of_mode(outcome run, double frequency, const char *key) {
  const char *summary = summary_of(run);
  double value = NAN, least = INFINITY;
  for (int i = 0; i < test_json_count(summary, "results.modes"); i++) {
    const double gap = fabs(
        test_json_number(summary, test_format("results.modes[%d].frequency_hz", i)) - frequency);
    if (gap < least) {
      least = gap;
      value = test_json_number(summary, test_format("results.modes[%d].%s", i, key));
    }
  }
  return value;
}

/* An error of 1e-5 in the complex frequency is one of 2e-5 Q in Q, which is about 50. */
START_TEST(a_pole_gives_the_complex_resonance_of_its_formula) {
  scenario setup = cavity(fillings[_i].keys, "stop = 1.5e-7");
  setup.more = fillings[_i].more;
  const outcome run = solve(setup);
  const double complex f = root(fillings[_i].eps, empty_frequency(1, 1));
  expect_below(fabs(of_mode(run, creal(f), "frequency_hz") / creal(f) - 1), 1e-5,
               "error of the frequency, %s", fillings[_i].name);
  expect_below(fabs(of_mode(run, creal(f), "q") * 2 * cimag(f) / creal(f) - 1), 1e-3,
               "error of Q, %s", fillings[_i].name);
}
END_TEST

/* The fit is good to 1%, and the fall of eps with frequency changes Q by tan(delta) / pi. A plain
 * conductivity would give these modes Qs that differ by a factor of 2. */
START_TEST(a_loss_tangent_gives_every_mode_the_same_q) {
  static const int modes[][2] = {{1, 1}, {2, 1}, {1, 2}, {3, 1}, {2, 2}};
  const outcome run = solve(cavity("eps_r = 2.2, loss_tangent = 0.01", "stop = 2e-7"));
  for (int i = 0; i < KERF_COUNT(modes); i++) {
    const double f = empty_frequency(modes[i][0], modes[i][1]) / sqrt(2.2);
    expect_below(fabs(of_mode(run, f, "frequency_hz") / f - 1), 3e-3, "shift of mode %d", i + 1);
    expect_below(fabs(of_mode(run, f, "q") * 0.01 - 1), 0.015, "error of its Q");
  }
}
END_TEST

/* A loss tangent scales a tensor as a whole, and a mode along z sees only its last entry. */
START_TEST(a_loss_tangent_holds_for_a_tensor_in_three_dimensions) {
  const outcome run = solve((scenario){
      .mesh = "box = { cells = { 4, 3, 1 }, size = { 1, 0.7, 0.2 }, element = 'hex' }",
      .materials =
          "{ on = 'rest', eps_r = { 1.2, 1.5, 3 }, loss_tangent = 0.02, band = { 1e8, 2.3e8 } }",
      .monitors =
          "{ type = 'resonances', name = 'modes', at = { 0.7, 0.4, 0.1 }, band = { 1e8, 2e8 } }",
      .initial = "function(x, y) return 0, 0, math.sin(math.pi * x) * math.sin(math.pi * y / 0.7), "
                 "0, 0, 0 end",
      .time = "stop = 1.5e-7"});
  const double f = empty_frequency(1, 1) / sqrt(3); /* at the band's centre, to 0.5% */
  expect_below(fabs(of_mode(run, f, "frequency_hz") / f - 1), 3e-4, "error of the frequency");
  expect_below(fabs(of_mode(run, f, "q") * 0.02 - 1), 0.015, "error of Q");
}
END_TEST

/* Fused silica has the index 1.45846 at 0.5875618 um, and this cavity's (1, 1) mode is there. */
START_TEST(a_cavity_of_silica_rings_at_its_published_index) {
  const double side = 0.5875618 / 1.45846 / sqrt(2), f = LIGHT_SPEED / 0.5875618e-6;
  const outcome run = solve((scenario){
      .mesh = test_format(
          "unit = 'um', box = { cells = { 6, 6 }, size = { %.12g, %.12g }, element = 'quad' }",
          side, side),
      .materials = "{ on = 'rest', model = 'silica_malitson' }",
      .sources =
          "{ type = 'dipole', at = { 0.06, 0.08 }, direction = { 1, 2 }, band = { 4e14, 6e14 } }",
      .monitors =
          "{ type = 'resonances', name = 'modes', at = { 0.2, 0.23 }, band = { 4e14, 6e14 } }",
      .time = "stop = 1e-13"});
  expect_below(fabs(of_mode(run, f, "frequency_hz") / f - 1), 1e-5, "error of the frequency");
}
END_TEST

/* Each is over 100 times as fast as the mesh. */
static const char *const stiff_poles[] = {
    "{ type = 'drude', plasma_hz = 3e12 }",
    "{ type = 'drude', plasma_hz = 3e12, damping_hz = 3e12 }",
    "{ type = 'lorentz', delta_eps = 3, resonance_hz = 3e12, damping_hz = 1e9 }",
    "{ type = 'debye', delta_eps = 50, relaxation_hz = 1e11 }",
    "{ type = 'debye', delta_eps = 0.01, relaxation_hz = 3e12 }"};

/* With the poles at rest to begin with, the field can never have more than its first energy. */
START_TEST(a_stiff_pole_keeps_the_automatic_step_stable) {
  scenario setup = cavity(test_format("poles = { %s }", stiff_poles[_i]), "steps = 3000");
  setup.sources = setup.monitors = NULL;
  setup.initial = "function(x, y) return 0, 0, math.sin(40 * x * y), 0, 0, 0 end";
  const test_series energy = series_of(solve(setup), "energy", "energy_j_per_m");
  expect_below(peak_of(energy) / energy.values[0] - 1, 1e-9, "growth with %s", stiff_poles[_i]);
}
END_TEST

static bool warns(outcome run, const char *part) {
  return strstr(test_json_text(summary_of(run), "warnings"), part) != NULL;
}

/* The lowest mode's energy falls as exp(-sigma t / eps), but for a ripple of 1 / Q, which is worth
 * less than a radian of time. The energy is looked at every 32 steps. */
START_TEST(a_run_ends_when_the_energy_has_fallen_by_the_factor) {
  scenario setup = cavity("conductivity = 1e-3", "decay = 1e-4, stop = 1e-5");
  setup.sources = NULL;
  setup.monitors =
      "{ type = 'fields', name = 'f' }, { type = 'probe', name = 'p', at = { 0.5, 0.3 } }";
  setup.initial = "function(x, y) return 0, 0, math.sin(math.pi * x) * math.sin(math.pi * y / "
                  "0.7), 0, 0, 0 end";
  setup.exact = "function() return 0, 0, 0, 0, 0, 0 end";
  const outcome run = solve(setup);
  const double step = summary_number(run, "time_step_s"), steps = summary_number(run, "steps");
  expect_below(fabs(steps * step - log(1e4) * EPS0 / 1e-3),
               32 * step + 1 / (2 * M_PI * empty_frequency(1, 1)), "error of the ending time");
  ck_assert_str_eq(test_json_text(summary_of(run), "ended_by"), "decay");
  ck_assert_double_le(summary_number(run, "energy_left"), 1e-4);
  ck_assert(summary_number(run, "results.f.frames") == 1 &&
            summary_number(run, "results.p.samples") == steps + 1);
  /* Against a zero field the error is the field's norm, by a slightly different quadrature. */
  ck_assert_double_eq_tol(EPS0 / 2 * pow(summary_number(run, "totals.l2_error"), 2) /
                              summary_number(run, "totals.energy_j_per_m"),
                          1, 1e-6);
  ck_assert(!warns(run, "cut short"));
}
END_TEST

/* A uniform Ez between magnetic walls swings at the plasma frequency, and its energy is
 * exp(-2 pi damping t) cos^2, which passes through zero twice a period. */
START_TEST(the_swing_of_a_plasma_does_not_end_a_run) {
  scenario setup = cavity("poles = { { type = 'drude', plasma_hz = 2e8, damping_hz = 5e6 } }",
                          "decay = 1e-2, stop = 1e-5");
  setup.sources = NULL;
  setup.boundaries = "{ on = 'rest', type = 'pmc' }";
  setup.initial = "function() return 0, 0, 1, 0, 0, 0 end";
  const outcome run = solve(setup);
  const double end = summary_number(run, "steps") * summary_number(run, "time_step_s");
  expect_below(fabs(end * 2 * M_PI * 5e6 / log(1e2) - 1), 0.1, "error of the ending time");
}
END_TEST

START_TEST(a_run_waits_for_a_late_pulse) {
  scenario setup = cavity("conductivity = 1e-2", "decay = 1e-4, stop = 1e-6");
  setup.monitors = NULL;
  setup.sources =
      "{ type = 'dipole', at = { 0.31, 0.23 }, direction = { 0, 0, 1 }, waveform = function(t)"
      "  local function pulse(s) return s * math.exp(-s * s) end"
      "  return pulse(t / 1e-9 - 5) + pulse(t / 1e-9 - 100) end }";
  const outcome run = solve(setup);
  const double end = summary_number(run, "steps") * summary_number(run, "time_step_s");
  ck_assert_msg(end > 1.03e-7 && end < 2e-7, "it ends at %g s", end);
}
END_TEST

/* The energy has halved by 5 ns, when the pulse leaves the box. */
START_TEST(a_run_waits_for_a_plane_wave_to_cross_the_mesh) {
  const outcome run = solve(
      (scenario){.mesh = mesh_file("tests/validation/boxed.geo", "m"),
                 .boundaries = "{ on = 'rest', type = 'absorbing' }",
                 .sources = "{ type = 'plane_wave', on = { 'lid', 'tray' }, direction = { 1, 0 },"
                            "  waveform = function(t) return math.exp(-(2e9 * t - 4.5)^2) end }",
                 .time = "decay = 0.5, stop = 2e-8, step = 4e-12",
                 .more = "field = 'Ez'"});
  const double crossed = (4.5 + sqrt(log(2) / 2)) / 2e9 + 1 / LIGHT_SPEED;
  const double late = summary_number(run, "steps") - crossed / 4e-12;
  ck_assert_msg(late >= 0 && late <= 33, "it ends %g steps after the crossing", late);
}
END_TEST

START_TEST(the_ending_step_survives_ranks_and_a_run_cut_short) {
  scenario setup = cavity("poles = { { type = 'debye', delta_eps = 1, relaxation_hz = 2e8 } }",
                          "decay = 1e-5, steps = 100000");
  setup.monitors = NULL;
  setup.more = "field = 'Ez', checkpoint = { every_steps = 333 }";
  const outcome whole = solve(setup);
  const int steps = (int)summary_number(whole, "steps");
  ck_assert_str_eq(test_json_text(summary_of(whole), "ended_by"), "decay");

  setup.time = test_format("decay = 1e-5, steps = %d", steps - 101);
  outcome run = solve(setup);
  ck_assert_str_eq(test_json_text(summary_of(run), "ended_by"), "steps");
  ck_assert(warns(
      run, test_format("with %.2g of the peak energy left", summary_number(run, "energy_left"))));
  ck_assert(warns(run, "cut short") && summary_number(run, "energy_left") > 1e-5);

  setup.time = "decay = 1e-5, steps = 200000";
  for (int ranks = 2; ranks > 0; ranks--) { /* the second has nothing left to do */
    run.status = TEST_KERF(&run.output, "run", write_case(setup), "-o", run.folder, "--restart",
                           "--target", target_of(setup), "-n", test_format("%d", ranks));
    ck_assert_int_eq((int)summary_number(succeeded(run), "steps"), steps);
    ck_assert_int_eq((int)summary_number(run, "resumed_from_step"),
                     ranks == 2 ? steps - 101 : steps);
    ck_assert_double_eq(summary_number(run, "energy_left"), summary_number(whole, "energy_left"));
    ck_assert(!warns(run, "cut short"));
  }
}
END_TEST

START_TEST(a_spectrum_with_energy_left_draws_a_warning) {
  scenario setup = cavity(_i ? "conductivity = 1e-2" : "eps_r = 1", "stop = 6e-8");
  setup.monitors = "{ type = 'probe', name = 'p', at = { 0.5, 0.3 }, frequencies = { 2e8 } }";
  ck_assert_int_eq(warns(solve(setup), "miss the rest of the response"), !_i);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("dispersion");
  TCase *tests = test_case(suite, "poles");
  tcase_add_loop_test(tests, a_pole_gives_the_complex_resonance_of_its_formula, 0,
                      KERF_COUNT(fillings));
  tcase_add_test(tests, a_loss_tangent_gives_every_mode_the_same_q);
  tcase_add_loop_test(tests, a_stiff_pole_keeps_the_automatic_step_stable, 0,
                      KERF_COUNT(stiff_poles));
  if (test_is_long()) {
    tcase_add_test(tests, a_loss_tangent_holds_for_a_tensor_in_three_dimensions);
    tcase_add_test(tests, a_cavity_of_silica_rings_at_its_published_index);
  }
  tests = test_case(suite, "decay");
  tcase_add_test(tests, a_run_ends_when_the_energy_has_fallen_by_the_factor);
  tcase_add_test(tests, the_swing_of_a_plasma_does_not_end_a_run);
  tcase_add_test(tests, a_run_waits_for_a_late_pulse);
  tcase_add_test(tests, a_run_waits_for_a_plane_wave_to_cross_the_mesh);
  tcase_add_test(tests, the_ending_step_survives_ranks_and_a_run_cut_short);
  tcase_add_loop_test(tests, a_spectrum_with_energy_left_draws_a_warning, 0, 2);
  return suite;
}
