/* Waveguide ports against closed forms. Only the first port is excited, so what the second reflects
 * shows in S11. */
#include "tests/validation/lines.h"

enum { POINTS = 8 };

static const double MM = 1e-3, LENGTH = 20e-3; /* of tube.geo */

/* The cut-offs of WR-90 in rad/m. The last is the hypotenuse of the first two. */
#define WR90_10 (M_PI / 22.86e-3)
#define WR90_01 (M_PI / 10.16e-3)
#define WR90_11 338.3759767757

/* The first zeros of Bessel functions, and of their derivatives. */
#define J0_ZERO 2.404825558
#define J1_ZERO 3.831705970
#define J1_PEAK 1.841183781
#define J2_PEAK 3.054236928

typedef struct {
  const char *name, *parameters, *mode, *keys; /* the last are further ones of both ports */
  double wavenumber, eps_r;                    /* at cut-off; 0 stands for 1 */
  scenario base;
} guide;

#define TURNED "roll = 0.4, tilt = 1.1, turn = 2.3"
#define STRIP "box = { cells = { 4, 5 }, size = { 20, 22.86 }, element = '%s' }, unit = 'mm'"

static const guide GUIDES[] = {
    {"TE10, turned", TURNED, "TE10", "", .wavenumber = WR90_10},
    {"circular TE11, turned", "section = 1, a = 10, " TURNED, "TE11", "",
     .wavenumber = J1_PEAK / 10e-3},
    {"circular TM01", "section = 1, a = 10, h = 5", "TM01", "", .wavenumber = J0_ZERO / 10e-3},
    {"TM11", "h = 3.4", "TM11", "", .wavenumber = WR90_11},
    {"TE01 in a dielectric", "h = 3.4", "TE01", "", .wavenumber = WR90_01, 2.1},
    {"TE20 on hexahedra", "cells = 1, h = 3.5, " TURNED, "TE20", "", .wavenumber = 2 * WR90_10},
    {"TE10 on prisms", "cells = 2, " TURNED, "TE10", "", .wavenumber = WR90_10},
    {"TE10 on pyramids", "cells = 3", "TE10", "", .wavenumber = WR90_10},
    {"TE10 of a square", "b = 22.86, roll = 0.5", "TE10", "polarization = { 0.8776, 0.4794, 0 }",
     .wavenumber = WR90_10},
    {"circular TE01 on hexahedra", "section = 1, a = 10, cells = 1, h = 3", "TE01", "",
     .wavenumber = J1_ZERO / 10e-3},
    {"circular TE21 on prisms", "section = 1, a = 10, cells = 2, h = 3.5", "TE21",
     "polarization = { 1, 2, 0 }", .wavenumber = J2_PEAK / 10e-3},
    {"circular TM11 on prisms", "section = 1, a = 10, cells = 2, h = 3", "TM11", "",
     .wavenumber = J1_ZERO / 10e-3},
    {"TE10 in f32", "", "TE10", "", .wavenumber = WR90_10, .base.more = "precision = 'f32'"},
    {"TE10 with the centred flux", "h = 4", "TE10", "", .wavenumber = WR90_10,
     .base.method = CENTERED_RK4},
};

static double frequency_of(const guide *which, int i) {
  const double cutoff = which->wavenumber * LIGHT_SPEED / (2 * M_PI * sqrt(fmax(which->eps_r, 1)));
  return cutoff * (1.25 + 0.64 * i / (POINTS - 1));
}

static scenario through(const guide *which, const char *in, const char *out) {
  scenario setup = which->base;
  const char *port = test_format("type = 'waveguide', mode = '%s', %s", which->mode, which->keys);
  setup.mesh = setup.mesh ? setup.mesh : mesh_tube(which->parameters);
  setup.materials = test_format("{ on = 'rest', eps_r = %g }", fmax(which->eps_r, 1));
  setup.time = "decay = 1e-8, stop = 6e-9";
  setup.more = test_format("ports = { { on = '%s', %s }, { on = '%s', excite = false, %s } }, "
                           "frequencies = { %.17g, %.17g }, %s",
                           in, port, out, port, frequency_of(which, 0),
                           frequency_of(which, POINTS - 1), setup.more ? setup.more : "");
  return setup;
}

/* The bounds are the requirements: -50 dB, and 2e-3. */
static void expect_through(const guide *which, outcome run) {
  double reflection = 0, error = 0;
  for (int i = 0; i < POINTS; i++) {
    const double f = frequency_of(which, i), index = sqrt(fmax(which->eps_r, 1));
    const double k = 2 * M_PI * f * index / LIGHT_SPEED;
    const double beta = sqrt(k * k - which->wavenumber * which->wavenumber);
    const double z = Z0 / index * (which->mode[1] == 'M' ? beta / k : k / beta);
    reflection = worse(reflection, cabs(scattering(run, 1, f, z, z)));
    error = worse(error, cabs(scattering(run, 2, f, z, z) - cexp(-I * beta * LENGTH)));
  }
  expect_below(20 * log10(reflection), -50, "S11 in dB: %s", which->name);
  expect_below(error, 2e-3, "error of S21: %s", which->name);
}

START_TEST(an_empty_guide_only_delays_its_mode) {
  expect_through(&GUIDES[_i], solve(through(&GUIDES[_i], "in", "out")));
}

START_TEST(so_does_one_between_two_plates) {
  const guide plates = {_i ? "TM10 in 2D" : "TE10 in 2D",
                        NULL,
                        _i ? "TM10" : "TE10",
                        "",
                        .wavenumber = WR90_10,
                        .base = {.mesh = test_format(STRIP, _i ? "quad" : "tri"),
                                 .more = _i ? "field = 'Hz'" : "field = 'Ez'"}};
  expect_through(&plates, solve(through(&plates, "xmin", "xmax")));
}

/* The flux takes the impedance at infinite frequency, which here is not the port's. */
START_TEST(a_filling_with_a_pole_is_matched) {
  const guide filled = {"TE10 in a Lorentz medium",
                        NULL,
                        "TE10",
                        "",
                        .wavenumber = WR90_10,
                        2.5,
                        .base = {.mesh = test_format(STRIP, "tri"), .more = "field = 'Ez'"}};
  scenario setup = through(&filled, "xmin", "xmax");
  setup.materials =
      "{ on = 'rest', poles = { { type = 'lorentz', delta_eps = 1.5, resonance_hz = 1e12 } } }";
  expect_through(&filled, solve(setup));
}

static outcome run_plug(const char *setting) {
  outcome run = {.folder = test_path("plug.out")};
  run.status =
      TEST_KERF(&run.output, "run", "apps/maxwell/examples/plug.lua", "-o", run.folder, "--target",
                target_of((scenario){0}), "--set", "ports[2].excite=false", "--set", setting);
  ck_assert_int_eq(test_json_count(summary_of(succeeded(run)), "warnings"), 0);
  return run;
}

/* At the plug's faces, which lie 5 mm from the ports. */
static double complex plug_scattering(outcome run, int port, double frequency) {
  const double k = 2 * M_PI * frequency / LIGHT_SPEED, beta = sqrt(k * k - pow(WR90_10, 2));
  return scattering(run, port, frequency, Z0 * k / beta, Z0 * k / beta) * cexp(I * beta * 10 * MM);
}

/* The table has exp(-iwt). */
START_TEST(the_plug_matches_the_reference) {
  const char *text = strstr(test_read("../shared/data/reference/waveguide_plug.csv"), "f_GHz");
  const char *table = test_write("plug.csv", text);
  const test_series frequencies = test_csv_column(table, "f_GHz");
  const outcome run = run_plug("eps_r=2.1");
  ck_assert_int_eq(frequencies.count, 43);
  for (int port = 1; port <= 2; port++) {
    const test_series re = test_csv_column(table, test_format("S%d1_re", port));
    const test_series im = test_csv_column(table, test_format("S%d1_im", port));
    double error = 0;
    for (int i = 0; i < frequencies.count; i++)
      error = worse(error, cabs(plug_scattering(run, port, 1e9 * frequencies.values[i]) -
                                CMPLX(re.values[i], -im.values[i])));
    expect_below(error, 2e-3, "error of the plug's S%d1", port);
  }
}

START_TEST(the_empty_wr90_reflects_under_50_db) {
  const outcome run = run_plug("eps_r=1");
  double most = 0;
  for (int i = 0; i < 43; i++)
    most = worse(most, cabs(plug_scattering(run, 1, 8.2e9 + i * 0.1e9)));
  expect_below(20 * log10(most), -50, "S11 of the empty WR-90 in dB");
}

/* The port is for the fifth mode, so the lower ones ring at it below its cut-off. A wall that was
 * active there would feed them, and the centred flux would not damp them. */
START_TEST(a_port_gives_no_energy_at_any_frequency) {
  const scenario setup = {
      .mesh = test_format(STRIP, "tri"),
      .materials = "{ on = 'rest', eps_r = 1 }",
      .initial = _i ? "function(x, y) return 0, 0, 0, 0, 0, math.sin(x * x + 3 * y) + 1 end"
                    : "function(x, y) return 0, 0, math.sin(x * x + 3 * y) + 1, 0, 0, 0 end",
      .time = "steps = 20000",
      .method = CENTERED_RK4,
      .more = test_format("field = '%s', frequencies = { 40e9, 60e9 }, ports = { { on = 'xmin', "
                          "type = 'waveguide', mode = '%s', excite = false } }",
                          _i ? "Hz" : "Ez", _i ? "TM50" : "TE50")};
  const test_series energy = energy_of(solve(setup), "energy");
  expect_below(peak_of(energy) / energy.values[0], 1, "greatest energy over the first, %s",
               _i ? "TM" : "TE");
  ck_assert_double_le(last_of(energy), energy.values[energy.count / 2]);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("waveguide ports");
  TCase *tests = test_case(suite, "guides"), *plug = test_case(suite, "plug");
  TEST_ADD_SAMPLE(tests, an_empty_guide_only_delays_its_mode, KERF_COUNT(GUIDES), 1);
  tcase_add_loop_test(tests, so_does_one_between_two_plates, 0, 2);
  add_sweep(tests, a_filling_with_a_pole_is_matched, 0, 1);
  add_sweep(tests, a_port_gives_no_energy_at_any_frequency, 1, 2);
  add_sweep(plug, the_empty_wr90_reflects_under_50_db, 0, 1);
  if (test_has_shared_data("the plug's table"))
    tcase_add_test(plug, the_plug_matches_the_reference);
  return suite;
}
