/* The absolute strength of sources in round cavities, and what a round absorbing wall reflects. */
#include "tests/validation/meshes.h"

#include <complex.h>

static const double STRENGTH = 3, HEIGHT = 0.6, CORE = 0.5, DIPOLE_Y = 0.37, PROBE_Y = -0.19;
static const double TM01 = 2.4048255577, TE11 = 1.8411837813;

enum { DIPOLE, VOLUME, SURFACE, TYPES };
static const char *const TYPE_NAMES[] = {"dipole", "volume current", "surface current"};

static const struct {
  specimen which;
  int method;
  const char *more;
} CAVITIES[] = {{{MIXED_2D, CURVED, "Hz"}, UPWIND_RK4, ""},
                {{MIXED_2D, CURVED, "Ez"}, UPWIND_RK4, ""},
                {{HEXES, CURVED, NULL}, UPWIND_RK4, ""},
                {{PRISMS, CURVED, NULL}, UPWIND_RK4, ""},
                {{TETS, CURVED, NULL}, UPWIND_RK4, ""},
                {{MIXED, CURVED, NULL}, UPWIND_RK4, ""},
                {{HEXES, CURVED, NULL}, UPWIND_LEAPFROG, ""},
                {{MIXED_2D, CURVED, "Hz"}, UPWIND_LEAPFROG, ""},
                {{MIXED_2D, CURVED, "Ez"}, UPWIND_RK4, "precision = 'f32'"}};

/* TM01 is Ez = J0(k r). TE11 is the curl of z J1(k r) sin(phi) / k, which on the y axis is
 * Ex = J1'(k r). This is that component there. */
static double mode_at(bool te, double y) {
  return te ? (j0(TE11 * y) - jn(2, TE11 * y)) / 2 : j0(TM01 * y);
}

/* The integral of the mode's square, over the disc. */
static double mode_norm(bool te) {
  return te ? M_PI / 2 * (1 - 1 / (TE11 * TE11)) * pow(j1(TE11), 2) : M_PI * pow(j1(TM01), 2);
}

/* That of its product with a unit current along z, or for TE11 along x. */
static double mode_overlap(bool te, int type) {
  if (type == VOLUME)
    return te ? M_PI * CORE * j1(TE11 * CORE) / TE11 : 2 * M_PI * CORE * j1(TM01 * CORE) / TM01;
  return type == DIPOLE ? mode_at(te, DIPOLE_Y) : (te ? 1 : 2) * M_PI * CORE * mode_at(te, CORE);
}

/* The waveform is sin(omega s) exp(-(s / tau)^2), with s = t - 4 tau. */
static const char *burst(const char *place, bool te, double omega, double tau) {
  return test_format("{ %s, direction = { %d, 0, %d }, amplitude = %g,"
                     "  waveform = function(t) local s = t / %.17g - 4"
                     "    return math.sin(%.17g * s) * forms.gaussian(s) end }",
                     place, te, !te, STRENGTH, tau, omega * tau);
}

/* The burst misses every other mode, and leaves a = -(j / eps) (sqrt(pi) tau / 2) sin(omega s) in
 * this one, where j is the projection of the current. See cavity.c for leapfrog's frequency. */
START_TEST(source_leaves_the_right_field_in_a_round_cavity) {
  const specimen which = CAVITIES[_i / TYPES].which;
  const int type = _i % TYPES;
  const bool te = which.field && which.field[0] == 'H';
  const double omega = (te ? TE11 : TM01) * LIGHT_SPEED, tau = 11 / omega;
  const double depth = which.field ? 1 : HEIGHT;
  const double projection =
      STRENGTH * mode_overlap(te, type) / mode_norm(te) / (type == DIPOLE ? depth : 1);
  const double amplitude = projection / EPS0 * sqrt(M_PI) * tau / 2;
  const char *const places[] = {
      test_format("type = 'dipole', at = %s", point_in(which, 0, DIPOLE_Y, 0.41)),
      "type = 'volume_current', on = 'core'", "type = 'surface_current', on = 'ring'"};

  scenario setup = on_round(which, "n = 2");
  setup.method = CAVITIES[_i / TYPES].method;
  setup.more = test_format("%s %s", setup.more, CAVITIES[_i / TYPES].more);
  setup.sources = burst(places[type], te, omega, tau);
  setup.monitors =
      test_format("{ type = 'probe', name = 'p', at = %s }", point_in(which, 0, PROBE_Y, 0.2));
  setup.time = test_format("stop = %.17g", 8.5 * tau);
  const outcome run = solve(setup);

  const test_series times = series_of(run, "p", "time_s");
  const test_series field = series_of(run, "p", te ? "Ex" : "Ez");
  const double step = summary_number(run, "time_step_s");
  const double ringing = setup.method == UPWIND_RK4 ? omega : 2 / step * asin(omega * step / 2);
  const double energy = EPS0 * mode_norm(te) * depth * amplitude * amplitude / 2;
  double worst = fabs(last_of(energy_of(run, "energy")) / energy - 1);
  for (int i = times.count - 1; times.values[i] > 7.5 * tau; i--)
    worst = worse(worst, fabs(field.values[i] / amplitude / mode_at(te, PROBE_Y) +
                              sin(ringing * (times.values[i] - 4 * tau))));
  expect_below(worst, 1e-2, "field and energy of a %s: %s, %s", TYPE_NAMES[type],
               specimen_name(which), method_name(setup.method));
}
END_TEST

static double complex spectrum(test_series times, test_series signal, double omega) {
  double complex sum = 0;
  for (int i = 0; i < times.count; i++)
    sum += signal.values[i] * cexp(-I * omega * times.values[i]);
  return sum * times.values[1];
}

/* A current I on the axis gives Ez = -(k Z I / 4) (H0(k r) + a J0(k r)), where the wall's Ez =
 * -Z H_phi sets a. At k = 2 that echo is a tenth of the wave. Between conducting ends a cylinder
 * has the same field, from the core's uniform current. */
START_TEST(round_absorbing_wall_reflects_what_its_condition_does) {
  static const specimen rounds[] = {
      {MIXED_2D, CURVED, "Ez"}, {TRIS, CURVED, "Ez"}, {HEXES, CURVED, NULL}, {MIXED, CURVED, NULL}};
  const specimen which = rounds[_i % 4];
  const double k = 2, omega = k * LIGHT_SPEED, tau = 3 / omega, r = 0.8;
  const double complex echo = -(j0(k) - I * y0(k) + I * (j1(k) - I * y1(k))) / (j0(k) + I * j1(k));
  const double current = STRENGTH * (which.field ? 1 : 2 * M_PI * CORE * j1(k * CORE) / k);
  const double complex pulse =
      -I * sqrt(M_PI) * tau / 2 * (1 - exp(-9)) * cexp(-4 * I * omega * tau);
  const double complex exact =
      -k * Z0 * current / 4 * (j0(k * r) - I * y0(k * r) + echo * j0(k * r)) * pulse;

  scenario setup = on_round(which, which.field ? "n = 6" : "n = 2");
  setup.method = _i < 4 ? UPWIND_RK4 : UPWIND_LEAPFROG;
  setup.boundaries = "{ on = 'wall', type = 'absorbing' }, { on = 'rest', type = 'pec' }";
  setup.sources =
      burst(which.field ? "type = 'dipole', at = { 0, 0 }" : "type = 'volume_current', on = 'core'",
            false, omega, tau);
  setup.monitors = test_format("{ type = 'probe', name = 'p', at = %s }",
                               point_in(which, 0.6 * r, 0.8 * r, 0.2));
  setup.time = "stop = 1e-7";
  const outcome run = solve(setup);
  const double complex found =
      spectrum(series_of(run, "p", "time_s"), series_of(run, "p", "Ez"), omega);
  expect_below(cabs(found / exact - 1), 5e-3, "error inside an absorbing circle: %s, %s",
               specimen_name(which), method_name(setup.method));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("sources");
  add_sweep(test_case(suite, "strength"), source_leaves_the_right_field_in_a_round_cavity,
            2 * TYPES, KERF_COUNT(CAVITIES) * TYPES);
  add_sweep(test_case(suite, "absorbing"), round_absorbing_wall_reflects_what_its_condition_does, 1,
            8);
  return suite;
}
