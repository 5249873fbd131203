/* The Fourier monitors, against closed forms. */
#include "tests/validation/meshes.h"

#include <complex.h>

/* Sums are ordered differently, and the emulator's compiler fuses differently. */
static const double ROUNDING = 1e-11;

static const char ABSORBING[] = "{ on = 'rest', type = 'absorbing' }";
static const char LAYERED[] = "{ on = 'layer', pml = true }, { on = 'rest' }";

static double value_of(outcome run, const char *name, const char *column, int row) {
  const test_series series = test_csv_column(test_format("%s/%s.csv", run.folder, name), column);
  ck_assert_int_lt(row, series.count);
  return series.values[row];
}

static double complex phasor_of(outcome run, const char *name, const char *stem, int row) {
  return CMPLX(value_of(run, name, test_format("%s_re", stem), row),
               value_of(run, name, test_format("%s_im", stem), row));
}

static const double MOMENT = -2, PLACE[3] = {0.43, 0.56, 0.61};

typedef struct {
  bool flat;
  double direction[3], eps, mu;
} dipole;

static dipole dipole_for(const char *field, double eps, double mu) {
  return !field            ? (dipole){false, {2. / 7, -3. / 7, 6. / 7}, eps, mu}
         : field[0] == 'E' ? (dipole){true, {0, 0, 1}, eps, mu}
                           : (dipole){true, {0.6, -0.8}, eps, mu};
}

static scenario radiating(scenario setup, dipole source, const char *on) {
  const double *d = source.direction;
  setup.boundaries = ABSORBING;
  setup.sources =
      test_format("{ type = 'dipole', at = { %g, %g, %g }, direction = { %.17g, %.17g, %.17g },"
                  "  amplitude = %g, band = { 0, 3e8 } }",
                  PLACE[0], PLACE[1], PLACE[2], d[0], d[1], d[2], MOMENT);
  setup.monitors = test_format(
      "{ type = 'far_field', name = 'far', on = %s, frequencies = { 1e8, 1.5e8 }, theta = %s,"
      "  phi = { from = 0, to = 300, count = 6 } },"
      "{ type = 'power', name = 'power', on = %s, frequencies = { 1e8, 1.5e8 } }",
      on, source.flat ? "nil" : "{ 0, 50, 130 }", on);
  setup.time = "stop = 50e-9";
  return setup;
}

/* The largest error of E times r, or its root, over the field broadside on. */
static double far_field_error(outcome run, dipole source) {
  const test_series frequencies = series_of(run, "far", "frequency_hz");
  double worst = 0;
  ck_assert_int_eq(frequencies.count, source.flat ? 12 : 36);
  for (int row = 0; row < frequencies.count; row++) {
    const double theta =
        source.flat ? M_PI / 2 : value_of(run, "far", "theta_deg", row) * M_PI / 180;
    const double phi = value_of(run, "far", "phi_deg", row) * M_PI / 180;
    const double axes[3][3] = {{cos(theta) * cos(phi), cos(theta) * sin(phi), -sin(theta)},
                               {-sin(phi), cos(phi)},
                               {sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)}};
    const double w = 2 * M_PI * frequencies.values[row],
                 k = w * sqrt(source.eps * source.mu) / LIGHT_SPEED;
    const double way = axes[2][0] * PLACE[0] + axes[2][1] * PLACE[1] + axes[2][2] * PLACE[2];
    const double complex green = source.flat ? csqrt(2 * I / (M_PI * k)) / (4 * I) : 1 / (4 * M_PI);
    const double complex broadside = -I * w * MU0 * source.mu * MOMENT * green * cexp(I * k * way);
    for (int i = 0; i < 2; i++) {
      const double *d = source.direction,
                   share = axes[i][0] * d[0] + axes[i][1] * d[1] + axes[i][2] * d[2];
      worst = worse(worst,
                    cabs(phasor_of(run, "far", i ? "e_phi" : "e_theta", row) / broadside - share));
    }
  }
  return worst;
}

static const specimen CUBES[] = {{MIXED_2D, CURVED, "Hz"}, {MIXED_2D, CURVED, "Ez"},
                                 {MIXED, CURVED, NULL},    {TETS, CURVED, NULL},
                                 {HEXES, SKEWED, NULL},    {PRISMS, CURVED, NULL},
                                 {PYRAMIDS, AFFINE, NULL}, {QUADS, SKEWED, "Hz"}};

/* What the absorbing faces reflect has no source inside them, and so adds nothing to the far field.
 * The error is that of a wave's value at the dipole, in cells a third of a wavelength across. */
START_TEST(dipole_has_its_far_field) {
  const specimen which = CUBES[_i];
  const dipole source = dipole_for(which.field, 1.5, 1.2);
  scenario setup = radiating(on_cube(which, which.field ? 2 : 1), source, "'rest'");
  setup.materials = "{ on = 'rest', eps_r = 1.5, mu_r = 1.2 }";
  expect_below(far_field_error(solve(setup), source), which.field ? 1e-3 : 1e-2,
               "error of a far field: %s", specimen_name(which));
}
END_TEST

/* The surface is the layer's inner wall. The layer reflects about 1e-3 of the field. */
START_TEST(dipole_radiates_its_power) {
  const char *field = _i == 0 ? "Hz" : _i == 1 ? NULL : "Ez";
  const dipole source = dipole_for(field, 1, 1);
  scenario setup = {
      .mesh = mesh_file(field ? "tests/validation/rod.geo" : "tests/validation/padded.geo", "m"),
      .materials = LAYERED,
      .more = field ? test_format("field = '%s'", field) : NULL};
  setup = radiating(setup, source, "'frame'");
  setup.time = "stop = 70e-9";
  const outcome run = solve(setup);
  expect_below(far_field_error(run, source), 1e-2, "error of a far field within a layer");
  for (int row = 0; row < 2; row++) {
    const double k = 2 * M_PI * value_of(run, "power", "frequency_hz", row) / LIGHT_SPEED;
    const double exact = Z0 * MOMENT * MOMENT * (field ? k / (_i ? 8 : 16) : k * k / (12 * M_PI));
    expect_below(fabs(value_of(run, "power", field ? "power_w_per_m" : "power_w", row) / exact - 1),
                 1e-2, "error of a dipole's power");
  }
  const double forward =
      1 - pow(source.direction[field ? 0 : 2], 2); /* the first row's direction */
  const double directivity = forward * (!field ? 1.5 : _i ? 1 : 2);
  expect_below(fabs(value_of(run, "far", "directivity_dbi", 0) - 10 * log10(directivity)), 0.05,
               "error of the directivity in dB");
}
END_TEST

/* The wave enters by `middle`, and its wavelength is the rod's radius. */
static scenario rod(const char *material) {
  return (scenario){
      .mesh = mesh_file("tests/validation/rod.geo", "m"),
      .materials = test_format("{ on = 'rod', %s }, %s", material, LAYERED),
      .boundaries = ABSORBING,
      .sources = "{ type = 'plane_wave', on = 'middle', direction = { 1, 0 }, amplitude = 3, band "
                 "= { 1e8, 4e8 } }",
      .monitors =
          "{ type = 'far_field', name = 'far', on = 'far', wavelengths = 1, phi = { from = 0, to = "
          "180, count = 37 } },"
          "{ type = 'far_field', name = 'close', on = 'near', wavelengths = 1, phi = 0 },"
          "{ type = 'cross_sections', name = 'inside', on = 'near', wavelengths = { 1, 2 } },"
          "{ type = 'cross_sections', name = 'on', on = 'middle', wavelengths = { 1, 2 } },"
          "{ type = 'cross_sections', name = 'outside', on = 'far', wavelengths = { 1, 2 } },"
          "{ type = 'probe', name = 'p', at = { 1.1, 0.2 }, wavelengths = { 1, 2 } },"
          "{ type = 'fields', name = 'f', wavelengths = { 1, 2 } }",
      .time = "stop = 150e-9, decay = 1e-9"};
}

START_TEST(dielectric_rod_has_the_reference_width) {
  static const char path[] = "../shared/data/reference/cylinder2d_hz_width.csv";
  const char *table = test_write("width.csv", strstr(test_read(path), "\nphi_deg") + 1);
  const test_series widths = test_csv_column(table, "width");
  scenario setup = rod("eps_r = 3");
  setup.mesh = test_format("%s, parameters = { h = 0.2 }", setup.mesh);
  setup.time = "stop = 400e-9, decay = 1e-8";
  const outcome run = solve(setup);
  double worst = 0;
  ck_assert_int_eq(widths.count, 37);
  for (int row = 0; row < widths.count; row++)
    worst = worse(worst, fabs(value_of(run, "far", "width_m", row) / widths.values[row] - 1));
  expect_below(worst, 0.01, "error of the rod's width, at the worst angle");
  expect_below(fabs(value_of(run, "on", "scattering_m", 0) /
                        test_csv_column(table, "total_width").values[0] -
                    1),
               0.01, "error of its total width");
}
END_TEST

/* The sum of the series for Hz about a conducting rod of radius 1. */
static double complex rod_forward_sum(double k) {
  double complex sum = 0;
  for (int n = -30; n <= 30; n++) {
    const double slope = jn(n - 1, k) - jn(n + 1, k);
    sum -= slope / (slope - I * (yn(n - 1, k) - yn(n + 1, k)));
  }
  return sum;
}

/* With about 10 nodes to a wavelength, these are good to 1e-3. */
START_TEST(conducting_rod_has_the_width_of_its_series_on_every_surface) {
  static const char *const names[] = {"inside", "on", "outside"};
  const outcome run = solve(rod("model = 'pec'"));
  const double k = 2 * M_PI, forward = 4 / k * pow(cabs(rod_forward_sum(k)), 2);
  for (int i = 0; i < 6; i++) {
    const double total = -4 * (1 + i % 2) / k * creal(rod_forward_sum(k / (1 + i % 2)));
    expect_below(fabs(value_of(run, names[i / 2], "scattering_m", i % 2) / total - 1), 3e-3,
                 "error of the scattering %s the source", names[i / 2]);
    expect_below(fabs(value_of(run, names[i / 2], "absorption_m", i % 2) / total), 3e-3,
                 "absorption");
  }
  expect_below(fabs(value_of(run, "far", "width_m", 0) / forward - 1), 3e-3,
               "error of the forward width");
  expect_below(fabs(value_of(run, "close", "width_m", 0) / forward - 1), 3e-3,
               "the same from inside");
  ck_assert_double_eq(summary_number(run, "results.far[36].width_m"),
                      value_of(run, "far", "width_m", 36));
}
END_TEST

/* The optical theorem: the extinction is what the forward field takes from the wave. */
START_TEST(lossy_rod_takes_what_its_forward_field_shows) {
  const outcome run = solve(rod("eps_r = 2, conductivity = 0.01"));
  const double k = 2 * M_PI, extinction = value_of(run, "on", "extinction_m", 0);
  const double complex sum = phasor_of(run, "far", "e_phi", 0) / 3 / csqrt(2 * I / (M_PI * k));
  expect_below(fabs(-4 / k * creal(sum) / extinction - 1), 3e-3, "gap in the optical theorem");
  expect_above(value_of(run, "on", "absorption_m", 0) / extinction, 0.3, "share absorbed");
}
END_TEST

static scenario slab(const char *materials, const char *on) {
  const char *monitors =
      "{ type = 'power', name = 'back_power', on = 'end', direction = { -1, 0 }, wavelengths = "
      "1300 },"
      "{ type = 'probe', name = 'p', at = { 700, 50 }, wavelengths = { 1300, 1550 } },"
      "{ type = 'fields', name = 'f', wavelengths = { 1300, 1550 } },";
  static const char *const planes[] = {"start", "plane", "front", "back", "end"};
  for (int i = 0; i < KERF_COUNT(planes); i++)
    monitors = test_format("%s { type = '%s', name = '%s', on = '%s', wavelengths = { from = 1300, "
                           "to = 1600, count = 4 } },",
                           monitors, i < 3 ? "reflectance" : "transmittance", planes[i], planes[i]);
  return (scenario){
      .mesh = mesh_file("tests/validation/slab.geo", "nm"),
      .materials = test_format("%s, { on = 'rest' }", materials),
      .boundaries = test_format("{ on = 'low', type = 'periodic', to = 'high' }, %s", ABSORBING),
      .sources = test_format("{ type = 'plane_wave', on = '%s', direction = { 1, 0 }, amplitude = "
                             "3, band = { 1.5e14, 3e14 } }",
                             on),
      .monitors = monitors,
      .time = "stop = 120e-15"};
}

static const char SILICON[] = "{ on = 'slab', eps_r = 12.25 }";

/* The wave enters by a plane, or by the end, and then once more in single precision. */
START_TEST(slab_reflects_and_transmits_as_its_formula_says) {
  scenario setup = slab(SILICON, _i == 1 ? "start" : "plane");
  setup.more = _i == 2 ? "precision = 'f32'" : NULL;
  const outcome run = solve(setup);
  ck_assert_int_eq(test_json_count(summary_of(run), "warnings"), 0);
  for (int i = 0; i < 3; i++) {
    const char *name = (const char *const[]){"start", "plane", "front"}[i];
    const double R = value_of(run, name, "reflectance", 0);
    expect_below(fabs(R - 0.436840), 1e-4, "error of R on %s", name);
    expect_below(fabs(R + value_of(run, i ? "end" : "back", "transmittance", 0) - 1), 1e-4,
                 "R + T - 1");
  }
  const double k = 2 * M_PI / 1300, phase = 3.5 * k * 220, watts = 9 / (2 * Z0) * 150e-9;
  const double complex E =
      3 * cexp(-I * k * (700 - 220)) / (cos(phase) + I * (3.5 + 1 / 3.5) / 2 * sin(phase));
  expect_below(cabs(phasor_of(run, "p", "Ey", 0) / E - 1), 1e-3, "error of a probe's E");
  expect_below(cabs(phasor_of(run, "p", "Hz", 0) * Z0 / E - 1), 1e-3, "error of its H");
  expect_below(fabs(value_of(run, "back_power", "power_w_per_m", 0) / watts + 1 - 0.436840), 1e-4,
               "error of the power");
}
END_TEST

/* Fresnel's R is 1/9, and the planes behind the interface lie in the substrate. */
START_TEST(substrate_takes_what_it_does_not_reflect) {
  scenario setup = slab("{ on = { 'slab', 'behind' }, eps_r = 4 }", "plane");
  setup.monitors =
      test_format("%s { type = 'reflectance', name = 'deep', on = 'back', wavelengths = 1300 },"
                  "{ type = 'transmittance', name = 'early', on = 'start', wavelengths = 1300 }",
                  setup.monitors);
  setup.more = "field = 'Ez'";
  setup.method = _i ? CENTERED_RK4 : UPWIND_RK4;
  const outcome run = solve(setup);
  const double errors[] = {value_of(run, "start", "reflectance", 3) - 1. / 9,
                           value_of(run, "deep", "reflectance", 0) - 1. / 9,
                           value_of(run, "early", "transmittance", 0) - 8. / 9,
                           value_of(run, "end", "transmittance", 3) - 8. / 9};
  expect_below(peak_of((test_series){KERF_COUNT(errors), errors}), 1e-4,
               "error of Fresnel's R and T");
}
END_TEST

/* A wall of three times the wave's impedance reflects a quarter. The waveform is the case's own. */
START_TEST(guide_loses_its_power_to_a_resistive_end) {
  scenario setup = on_cube(CUBES[2 + _i], 1);
  setup.boundaries =
      test_format("{ on = 'xmin', type = 'absorbing' }, { on = 'xmax', type = 'impedance', "
                  "resistance = %.17g },"
                  "{ on = { 'ymin', 'ymax' }, type = 'pec' }, { on = 'rest', type = 'pmc' }",
                  3 * Z0);
  setup.sources =
      "{ type = 'plane_wave', on = 'xmin', direction = { 1, 0, 0 }, polarization = { 0, 1, 0 },"
      "  waveform = function(t) return math.exp(-(4e8 * t - 4)^2) end }";
  setup.monitors = "{ type = 'reflectance', name = 'R', on = 'xmin', frequencies = 1e8 },"
                   "{ type = 'transmittance', name = 'T', on = 'xmax', frequencies = 1e8 }";
  setup.time = "stop = 28e-9";
  const outcome run = solve(setup);
  expect_below(worse(fabs(value_of(run, "R", "reflectance", 0) - 0.25),
                     fabs(value_of(run, "T", "transmittance", 0) - 0.75)),
               1e-4, "error of R and T: %s", specimen_name(CUBES[2 + _i]));
}
END_TEST

/* Every point of the frame at 1550 nm, of a wave in vacuum. */
START_TEST(frames_hold_the_phasors) {
  static const char script[] =
      "import cmath, math, sys, vtk\n"
      "reader = vtk.vtkXMLPUnstructuredGridReader()\n"
      "reader.SetFileName(sys.argv[1])\n"
      "reader.Update()\n"
      "grid = reader.GetOutput()\n"
      "def at(name, p, c): return complex(*(grid.GetPointData().GetArray(name + "
      "part).GetComponent(p, c) for part in ('_re', '_im')))\n"
      "waves = [3 * cmath.exp(-2j * math.pi * grid.GetPoint(p)[0] / 1550) for p in "
      "range(grid.GetNumberOfPoints())]\n"
      "print(max(abs(at('E', p, 1) - w) + abs(at('H', p, 2) * 376.7303 - w) for p, w in "
      "enumerate(waves)))\n";
  scenario setup = slab("{ on = 'slab' }", "start");
  setup.ranks = 2;
  const outcome run = solve(setup);
  const char *output = NULL, *frame = test_format("%s/f_000001.pvtu", run.folder);
  ck_assert_msg(test_run((const char *const[]){TEST_PYTHON, "-c", script, frame, NULL}, &output) ==
                    0,
                "%.2000s", output);
  expect_below(test_json_number(output, ""), 1e-3, "error of a frame");
  ck_assert_double_eq_tol(summary_number(run, "results.f.frequencies_hz[1]"), LIGHT_SPEED / 1550e-9,
                          1);
}
END_TEST

/* It ends while the pulse is still passing. */
static scenario brief(int steps) {
  scenario setup = rod("model = 'pec'");
  setup.time = test_format("steps = %d, step = 4e-11", steps);
  return setup;
}

static const char *pictures_of(outcome run) {
  const char *start =
      strstr(test_read(test_format("%s/report.html", run.folder)), "data:image/png;base64,");
  ck_assert_ptr_nonnull(start);
  return test_format("%.*s", (int)strcspn(start, "\""), start);
}

static void expect_same(outcome run, outcome expected, const char *name) {
  static const char *const columns[][2] = {{"far", "e_phi_re"},         {"far", "e_phi_im"},
                                           {"inside", "absorption_m"},  {"on", "scattering_m"},
                                           {"outside", "scattering_m"}, {"p", "Ey_im"}};
  double worst = 0;
  for (int i = 0; i < KERF_COUNT(columns); i++) {
    const test_series wanted = series_of(expected, columns[i][0], columns[i][1]);
    worst = worse(worst, distance(wanted, series_of(run, columns[i][0], columns[i][1]), 1) /
                             peak_of(wanted));
  }
  expect_below(worst, ROUNDING, "gap %s", name);
  ck_assert(strcmp(pictures_of(run), pictures_of(expected)) == 0);
}

START_TEST(ranks_and_the_emulated_gpu_agree) {
  scenario setup = brief(_i ? 150 : 700);
  const outcome expected = solve(setup);
  setup.ranks = _i ? 1 : 5;
  setup.target = _i ? "emu:cuda" : NULL;
  setup.more = "parallel = { executor = 'random' }";
  expect_same(solve(setup), expected, _i ? "to emu:cuda" : "on 5 ranks");
}
END_TEST

/* The first run ends between two samples. */
START_TEST(sums_resume_on_other_ranks_to_a_later_stop) {
  const outcome expected = solve(brief(700));
  scenario setup = brief(501);
  setup.more = "checkpoint = { every_steps = 300 }";
  setup.ranks = 2;
  outcome run = solve(setup);
  const char *path = write_case(brief(700));
  for (int i = 0; i < 2; i++) {
    run.status =
        TEST_KERF(&run.output, "run", path, "-o", run.folder, "--target", target_of(setup),
                  "--restart", "--set", i ? "monitors[2].wavelengths=1.1" : "monitors[2].on=far");
    ck_assert_int_eq(run.status, 2);
    ASSERT_CONTAINS(run.output, "is from another case");
  }
  run.status = TEST_KERF(&run.output, "run", path, "-o", run.folder, "--target", target_of(setup),
                         "-n", "3", "--restart");
  ck_assert_double_eq(summary_number(succeeded(run), "resumed_from_step"), 501);
  expect_same(run, expected, "after a restart");
}
END_TEST

START_TEST(run_that_ends_before_its_source_begins_leaves_empty_tables) {
  const outcome run = solve(brief(1));
  ck_assert_int_eq(test_json_count(summary_of(run), "results.far"), 0);
  ASSERT_CONTAINS(summary_of(run), "is empty, as the run ended before its source began");
}
END_TEST

#define DIPOLE                                                                                     \
  "sources[1]={ type = 'dipole', at = { 0, 0 }, direction = { 1, 0 }, band = { 1e8, 4e8 } }"
#define FIRST(keys) "monitors={ { name = 'm', frequencies = 2e8, " keys " } }"

typedef enum { ROD, SLAB, CUBE } ground;

static const struct {
  ground on;
  const char *settings[2], *message;
} FAULTS[] = {
    {ROD, {"monitors[1].on=skin"}, "which differs from the plane wave's medium"},
    {ROD, {"monitors[1].on=skin", DIPOLE}, "which differs from materials["},
    {ROD, {"materials[3].conductivity=1", DIPOLE}, "is lossy, dispersive or anisotropic"},
    {ROD, {"monitors[1].on=rest", "boundaries[1].type=pec"}, "is inside the matched layer"},
    {ROD, {"monitors[1].theta={ 90 }"}, "theta: is an angle from z, but the mesh is 2D"},
    {ROD, {"monitors[1].phi=nil"}, "phi: is missing"},
    {ROD, {"monitors[1].phi={}"}, "must be a list of numbers, or { from"},
    {ROD, {"monitors[1].phi.count=1"}, "phi.count: is 1"},
    {ROD, {"monitors[1].wavelengths={ 1, -2 }"}, "wavelengths[2]: is -2"},
    {ROD, {"monitors[1].wavelengths=nil"}, "frequencies"},
    {ROD, {"monitors[1].wavelengths={ from = 1, to = 2, count = 1e5 }"}, "make 3700000 rows"},
    {ROD, {"monitors[7].every=1e-9"}, "make two monitors"},
    {ROD, {DIPOLE}, "\"cross_sections\" is relative to a plane wave"},
    {ROD, {"sources={}"}, "the case has no source"},
    {ROD, {FIRST("type = 'reflectance', on = 'near'")}, "is closed; use a plane that spans"},
    {ROD,
     {FIRST("type = 'power', on = 'near', direction = { 1, 0 }")},
     "is closed and faces outwards"},
    {ROD,
     {FIRST("type = 'power', on = 'near'"), "sources[1]={ type = 'surface_current', on = 'near', "
                                            "direction = { 1, 0 }, band = { 1e8, 4e8 } }"},
     "carries the current of sources[1]"},
    {SLAB, {FIRST("type = 'far_field', on = 'plane', phi = 0")}, "is not closed"},
    {SLAB, {FIRST("type = 'cross_sections', on = 'plane'")}, "is not closed"},
    {SLAB, {FIRST("type = 'power', on = 'plane'"), DIPOLE}, "give the `direction` that it faces"},
    {CUBE, {"monitors[1].theta=nil"}, "theta: is missing"},
    {CUBE, {"time.scheme=leapfrog"}, "use time.scheme = \"rk4\""}};

START_TEST(fault_is_named) {
  const char *const *settings = FAULTS[_i].settings, *output = NULL;
  const scenario setup = FAULTS[_i].on == ROD    ? rod("eps_r = 3")
                         : FAULTS[_i].on == SLAB ? slab(SILICON, "plane")
                                                 : radiating((scenario){.mesh = mesh_cube(1)},
                                                             dipole_for(NULL, 1, 1), "'rest'");
  const int status = TEST_KERF(&output, "check", write_case(setup), "--target", "cpu", "--set",
                               settings[0], "--set", settings[1] ? settings[1] : "flux=upwind");
  ASSERT_CONTAINS(output, FAULTS[_i].message);
  ck_assert_msg(status == 2, "status %d: %.2000s", status, output);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("spectra");
  TCase *dipoles = test_case(suite, "dipoles"), *rods = test_case(suite, "rods");
  TCase *slabs = test_case(suite, "slabs"), *spread = test_case(suite, "spread");
  TEST_ADD_SAMPLE(dipoles, dipole_has_its_far_field, KERF_COUNT(CUBES), 1, 2);
  add_sweep(dipoles, dipole_radiates_its_power, 1, 3);
  if (test_is_long() && test_has_shared_data("the dielectric rod"))
    tcase_add_test(rods, dielectric_rod_has_the_reference_width);
  tcase_add_test(rods, conducting_rod_has_the_width_of_its_series_on_every_surface);
  tcase_add_test(rods, lossy_rod_takes_what_its_forward_field_shows);
  add_sweep(slabs, slab_reflects_and_transmits_as_its_formula_says, 1, 3);
  add_sweep(slabs, substrate_takes_what_it_does_not_reflect, 1, 2);
  add_sweep(slabs, guide_loses_its_power_to_a_resistive_end, 0, 5);
  if (test_has_vtk("frames of phasors"))
    tcase_add_test(slabs, frames_hold_the_phasors);
  TEST_ADD_SAMPLE(spread, ranks_and_the_emulated_gpu_agree, 2, 1);
  tcase_add_test(spread, sums_resume_on_other_ranks_to_a_later_stop);
  tcase_add_test(spread, run_that_ends_before_its_source_begins_leaves_empty_tables);
  tcase_add_loop_test(test_case(suite, "faults"), fault_is_named, 0, KERF_COUNT(FAULTS));
  return suite;
}
