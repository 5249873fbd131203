/* Plane pulses in guide.geo. Its plates are PEC and its other sides PMC, so that a wave of Ey and
 * Hz runs along it as through open space, and out through its absorbing ends.
 * Times here are the distances that light goes, in mesh units. */
#include "tests/validation/harness.h"

#include <complex.h>

static const double WIDTH = 0.25;    /* of the pulse exp(-(s / WIDTH)^2) */
static const double AREA = 1.0 / 64; /* of the guide's section */
static const double MILLIMETRE = 1e-3;

/* Order 3 with two bricks in WIDTH follows the pulse to a part in a thousand. */
static const double TRACE_ERROR = 3e-3;

/* Amplitudes are those of Ey. An admittance is Hz / Ey, and is negative for a wave going left. */
typedef struct {
  double amplitude, admittance, arrival;
} pulse;

static const char NEAR[] = "{ type = 'probe', name = 'near', at = { 1.52, 0.04, 0.07 } }";
static const char FAR[] = "{ type = 'probe', name = 'far', at = { 2.48, 0.08, 0.03 } }";
static const double REACH = 0.48; /* from the middle to each probe */

static scenario guide(const char *unit, double metres, const char *right, double stop) {
  return (scenario){.mesh = mesh_file("tests/validation/guide.geo", unit),
                    .materials =
                        test_format("{ on = 'left', eps_r = 1 }, { on = 'right', %s }", right),
                    .boundaries = "{ on = 'plates', type = 'pec' }, { on = 'rest', type = 'pmc' },"
                                  "{ on = { 'entry', 'exit' }, type = 'absorbing' }",
                    .monitors = test_format("%s, %s", NEAR, FAR),
                    .time = test_format("stop = %.17g", stop * metres / LIGHT_SPEED)};
}

/* The largest error of Ey and of Z0 Hz at a probe that two pulses pass. */
static double trace_error(outcome run, const char *probe, double metres, pulse a, pulse b) {
  const test_series times = series_of(run, probe, "time_s");
  const test_series ey = series_of(run, probe, "Ey"), hz = series_of(run, probe, "Hz");
  double worst = 0;
  for (int i = 0; i < times.count; i++) {
    const double s = times.values[i] * LIGHT_SPEED / metres;
    const double first = a.amplitude * exp(-pow((s - a.arrival) / WIDTH, 2));
    const double second = b.amplitude * exp(-pow((s - b.arrival) / WIDTH, 2));
    worst = worse(worst, fabs(ey.values[i] - first - second));
    worst = worse(worst, Z0 * fabs(hz.values[i] - a.admittance * first - b.admittance * second));
  }
  return worst;
}

static double energy_left(outcome run) {
  const test_series energy = series_of(run, "energy", "energy_j");
  return fabs(last_of(energy)) / peak_of(energy);
}

/* Starts a pulse of 1 V/m at x = 1, going right. */
static outcome launch(scenario setup) {
  setup.initial = test_format("function(x) local e = forms.gaussian((x - 1) / %g)"
                              "  return 0, e, 0, 0, 0, e / %.17g end",
                              WIDTH, Z0);
  return solve(setup);
}

static double reflection_error(outcome run, double metres, double reflection) {
  return trace_error(run, "near", metres, (pulse){1, 1 / Z0, 1 - REACH},
                     (pulse){reflection, -1 / Z0, 1 + REACH});
}

static const struct {
  double eps_r, mu_r;
  int method;
  bool tiny; /* nanometres in f32 */
} INTERFACES[] = {
    {4, 1, UPWIND_RK4, false},   {1, 4, CENTERED_LEAPFROG, false}, {4, 1, UPWIND_LEAPFROG, false},
    {1, 4, CENTERED_RK4, false}, {4, 1, UPWIND_RK4, true},         {1, 4, UPWIND_RK4, false},
    {2, 2, UPWIND_RK4, false},   {4, 1, CENTERED_LEAPFROG, false}, {1, 4, UPWIND_LEAPFROG, false},
    {4, 1, CENTERED_RK4, false}, {4, 1, CENTERED_LEAPFROG, true},
};

/* The run lasts until an echo from either end would have passed a probe. */
START_TEST(interface_reflects_as_fresnel_says_and_the_ends_absorb) {
  const double eps_r = INTERFACES[_i].eps_r, mu_r = INTERFACES[_i].mu_r;
  const bool tiny = INTERFACES[_i].tiny;
  const double metres = tiny ? 1e-9 : MILLIMETRE, impedance = Z0 * sqrt(mu_r / eps_r);
  const char *material = test_format("eps_r = %g, mu_r = %g", eps_r, mu_r);
  scenario setup = guide(tiny ? "nm" : "mm", metres, material, 4.7);
  setup.method = INTERFACES[_i].method;
  setup.more = tiny ? "precision = 'f32'" : NULL;
  const outcome run = launch(setup);

  const double reflection = (impedance - Z0) / (impedance + Z0);
  const pulse transmitted = {1 + reflection, 1 / impedance, 1 + REACH * sqrt(eps_r * mu_r)};
  expect_below(reflection_error(run, metres, reflection), TRACE_ERROR,
               "error of the echo from %s, %s%s", material, method_name(setup.method),
               tiny ? ", nm in f32" : "");
  expect_below(trace_error(run, "far", metres, transmitted, (pulse){0}), TRACE_ERROR,
               "error of the transmitted pulse");
  const double joules = EPS0 * AREA * WIDTH * sqrt(M_PI / 2) * pow(metres, 3);
  expect_below(fabs(series_of(run, "energy", "energy_j").values[0] / joules - 1), TRACE_ERROR,
               "error of the first energy");
  /* The centred flux damps nothing, so it keeps the slow spurious waves that the mesh scatters. */
  expect_below(energy_left(run), is_centered(setup.method) ? 1e-4 : 1e-8,
               "share of the energy left behind");
}
END_TEST

START_TEST(conducting_sheet_reflects_all_and_passes_nothing) {
  scenario setup = guide("mm", MILLIMETRE, "eps_r = 4", 2.3);
  setup.boundaries = test_format("%s, { on = 'middle', type = 'pec' }", setup.boundaries);
  setup.method = _i;
  const outcome run = launch(setup);
  expect_below(reflection_error(run, MILLIMETRE, -1), TRACE_ERROR,
               "error of the echo from a PEC sheet, %s", method_name(_i));
  /* The pulse's tail starts behind the sheet, at exp(-16). */
  expect_below(peak_of(series_of(run, "far", "Ey")), 2 * exp(-16), "field behind it");
}
END_TEST

START_TEST(solid_conductor_reflects_all) {
  scenario setup = guide("mm", MILLIMETRE, "model = 'pec'", 2.3);
  setup.boundaries = "{ on = 'plates', type = 'pec' }, { on = 'entry', type = 'absorbing' },"
                     "{ on = 'rest', type = 'pmc' }";
  setup.monitors = NEAR;
  setup.method = _i;
  expect_below(reflection_error(launch(setup), MILLIMETRE, -1), TRACE_ERROR,
               "error of the echo from a solid conductor, %s", method_name(_i));
}
END_TEST

/* A current along y. Its waveform is Lua in s, which is (time - 1) / WIDTH. */
static const char *current(const char *place, double amplitude, const char *waveform) {
  return test_format("{ %s, direction = { 0, 1, 0 }, amplitude = %.17g, waveform = function(t)"
                     "  local s = (t * %.17g - 1) / %g return %s end }",
                     place, amplitude, LIGHT_SPEED / MILLIMETRE, WIDTH, waveform);
}

static const char SHEET[] = "type = 'surface_current', on = 'middle'";

/* A sheet drives its two sides in parallel: E = -J Z1 Z2 / (Z1 + Z2), or -Z J / 2 in one medium. */
START_TEST(current_sheet_radiates_both_ways) {
  static const struct {
    double index;
    int method;
  } sheets[] = {{1, UPWIND_RK4},        {2, UPWIND_RK4},      {2, CENTERED_LEAPFROG},
                {1, CENTERED_LEAPFROG}, {2, UPWIND_LEAPFROG}, {2, CENTERED_RK4}};
  const double index = sheets[_i].index;
  scenario setup = guide("mm", MILLIMETRE, test_format("eps_r = %g", index * index), 2.7);
  setup.sources = current(SHEET, (1 + index) / Z0, "forms.gaussian(s)");
  setup.method = sheets[_i].method;
  const outcome run = solve(setup);
  const pulse left = {-1, -1 / Z0, 1 + REACH}, right = {-1, index / Z0, 1 + index * REACH};
  expect_below(worse(trace_error(run, "near", MILLIMETRE, left, (pulse){0}),
                     trace_error(run, "far", MILLIMETRE, right, (pulse){0})),
               TRACE_ERROR, "error of a current sheet's waves, index %g on the right, %s", index,
               method_name(setup.method));
}
END_TEST

/* Beyond an absorbing wall half the current's field is lost, and a magnetic wall returns it. */
START_TEST(current_on_a_wall_radiates_inward) {
  const char *wall = _i % 2 ? "absorbing" : "pmc";
  scenario setup = guide("mm", MILLIMETRE, "eps_r = 4", 3.2);
  setup.boundaries = test_format("{ on = 'plates', type = 'pec' }, { on = 'rest', type = 'pmc' },"
                                 "{ on = 'exit', type = '%s' }",
                                 wall);
  setup.sources =
      current("type = 'surface_current', on = 'exit'", (_i % 2 ? 4 : 2) / Z0, "forms.gaussian(s)");
  setup.method = _i / 2;
  const pulse inward = {-1, -2 / Z0, 1 + 2 * (1 - REACH)};
  const pulse echo = {-1.0 / 3, 2 / Z0, 3 + 2 * REACH};
  expect_below(trace_error(solve(setup), "far", MILLIMETRE, inward, echo), TRACE_ERROR,
               "error of the wave from a current on a wall, %s, %s", wall,
               method_name(setup.method));
}
END_TEST

/* Summing sheets over a slab integrates the waveform, which leaves a pulse from each face. */
START_TEST(current_slab_radiates_from_its_faces) {
  scenario setup = guide("mm", MILLIMETRE, "eps_r = 1", 3.2);
  setup.sources = current("type = 'volume_current', on = 'right'", 2 / (Z0 * WIDTH * MILLIMETRE),
                          "-2 * s * forms.gaussian(s)");
  setup.method = _i;
  const pulse front = {-1, -1 / Z0, 1 + REACH}, back = {1, -1 / Z0, 2 + REACH};
  expect_below(trace_error(solve(setup), "near", MILLIMETRE, front, back), TRACE_ERROR,
               "error of a current slab's wave, %s", method_name(_i));
}
END_TEST

static const double BAND[2] = {1e11, 5e11};
static const double PULSE_PASSED = 8;

static double spectrum(test_series times, test_series field, double frequency) {
  double complex sum = 0;
  for (int i = 0; i < times.count; i++)
    sum += field.values[i] * cexp(2 * M_PI * I * frequency * times.values[i]);
  return cabs(sum);
}

START_TEST(built_in_pulse_peaks_at_one_and_fills_its_band) {
  scenario setup = guide("mm", MILLIMETRE, "eps_r = 1", PULSE_PASSED);
  setup.sources =
      test_format("{ %s, direction = { 0, 1, 0 }, band = { %g, %g } }", SHEET, BAND[0], BAND[1]);
  const outcome run = solve(setup);
  const test_series times = series_of(run, "far", "time_s"), field = series_of(run, "far", "Ey");
  double peak = 0;
  for (int i = 0; i <= 200; i++)
    peak = worse(peak, spectrum(times, field, BAND[0] + (BAND[1] - BAND[0]) * i / 200));
  expect_below(fabs(peak_of(field) / (Z0 / 2) - 1), TRACE_ERROR, "error of the pulse's peak");
  for (int edge = 0; edge < 2; edge++)
    expect_below(fabs(20 * log10(spectrum(times, field, BAND[edge]) / peak) + 20), 0.1,
                 "decibels between band edge %d and -20", edge + 1);
}
END_TEST

/* Charge left at the dipole would keep its near field, which is most of the peak energy. */
START_TEST(dipole_pulse_leaves_no_static_field) {
  const int method_index = _i == 0 ? UPWIND_RK4 : UPWIND_LEAPFROG;
  scenario setup = guide("mm", MILLIMETRE, "eps_r = 1", PULSE_PASSED + 2);
  setup.sources = test_format("{ type = 'dipole', at = { 1.51, 0.05, 0.06 },"
                              "  direction = { 1, 2, 3 }, band = { %g, %g } }",
                              BAND[0], BAND[1]);
  setup.method = method_index;
  expect_below(energy_left(solve(setup)), 1e-14, "share of the energy left by a dipole, %s",
               method_name(method_index));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("guide");
  TCase *walls = test_case(suite, "walls");
  add_sweep(walls, interface_reflects_as_fresnel_says_and_the_ends_absorb, 3,
            KERF_COUNT(INTERFACES));
  add_sweep(walls, conducting_sheet_reflects_all_and_passes_nothing, 2, METHOD_COUNT);
  add_sweep(walls, solid_conductor_reflects_all, 1, METHOD_COUNT);
  TCase *sources = test_case(suite, "sources");
  add_sweep(sources, current_sheet_radiates_both_ways, 3, 6);
  add_sweep(sources, current_on_a_wall_radiates_inward, 2, 2 * METHOD_COUNT);
  add_sweep(sources, current_slab_radiates_from_its_faces, 1, METHOD_COUNT);
  tcase_add_test(sources, built_in_pulse_peaks_at_one_and_fills_its_band);
  add_sweep(sources, dipole_pulse_leaves_no_static_field, 1, 2);
  return suite;
}
