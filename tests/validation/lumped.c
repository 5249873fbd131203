/* Lumped and coaxial ports against transmission-line theory, and against Palace. */
#include "tests/validation/lines.h"

enum { POINTS = 5 };

static const double LENGTH = 20e-3; /* of tube.geo */

/* A field along a line is smooth, so the errors are of the order of 1e-4. */
static const double TOLERANCE = 1e-3;

#define SWEEP "frequencies = { 1e9, 9e9 }"
#define UNTIL_QUIET "decay = 1e-10, stop = 5e-9"

static double frequency_of(int i) {
  return 1e9 + 2e9 * i;
}

static double complex delay(double frequency, double length) {
  return cexp(-2 * M_PI * I * frequency * length / LIGHT_SPEED);
}

static void expect_mismatch(outcome run, double source, double line, double length,
                            const char *name) {
  const double reflection = (line - source) / (line + source);
  double errors[2] = {0};
  for (int i = 0; i < POINTS; i++) {
    const double f = frequency_of(i);
    errors[0] = worse(errors[0], cabs(scattering(run, 1, f, source, source) - reflection));
    errors[1] = worse(errors[1], cabs(scattering(run, 2, f, line, source) -
                                      sqrt(1 - reflection * reflection) * delay(f, length)));
  }
  expect_below(errors[0], TOLERANCE, "S11 less %.4f: %s", reflection, name);
  expect_below(errors[1], TOLERANCE, "error of S21, of size %.4f: %s",
               sqrt(1 - reflection * reflection), name);
}

/* Two plates of 50 ohm between magnetic walls. They are turned, so E lies along no axis. */
static scenario plates(int cells, const char *ports) {
  return (scenario){.mesh = mesh_tube(test_format("a = %.17g, b = 2, roll = 0.5, cells = %d",
                                                  2 * Z0 / 50, cells)),
                    .boundaries = "{ on = 'flanks', type = 'pmc' }, { on = 'rest', type = 'pec' }",
                    .time = UNTIL_QUIET,
                    .more = test_format("ports = { %s }, " SWEEP, ports)};
}

#define ACROSS "type = 'lumped', direction = { -math.sin(0.5), math.cos(0.5), 0 }"

START_TEST(a_50_ohm_line_reflects_a_third_at_a_port_of_100) {
  expect_mismatch(solve(plates(0, "{ on = 'in', resistance = 100, " ACROSS " }, "
                                  "{ on = 'out', resistance = 50, excite = false, " ACROSS " }")),
                  100, 50, LENGTH, "plates");
}

/* With Hz the plates are the walls, and with Ez they are a metre apart along z. */
START_TEST(so_does_one_in_2d) {
  const double line = _i ? Z0 / 5e-3 : Z0 * 5e-3;
  const char *port = test_format("type = 'lumped', direction = { 0, %d, %d }", !_i, _i);
  const scenario setup = {
      .mesh = "box = { cells = { 4, 1 }, size = { 20, 5 }, element = 'quad' }, unit = 'mm'",
      .boundaries = _i ? "{ on = 'rest', type = 'pmc' }" : NULL,
      .time = UNTIL_QUIET,
      .more = test_format("field = '%s', ports = { { on = 'xmin', resistance = %.17g, %s }, "
                          "{ on = 'xmax', resistance = %.17g, excite = false, %s } }, " SWEEP,
                          _i ? "Ez" : "Hz", 2 * line, port, line, port)};
  expect_mismatch(solve(setup), 2 * line, line, LENGTH, _i ? "Ez" : "Hz");
}

START_TEST(so_does_the_coaxial_example) {
  outcome run = {.folder = test_path("line.out")};
  run.status = TEST_KERF(&run.output, "run", "apps/maxwell/examples/line.lua", "-o", run.folder,
                         "--target", target_of((scenario){0}), "--set", "ports[2].excite=false");
  ck_assert_int_eq(test_json_count(summary_of(succeeded(run)), "warnings"), 0);
  expect_mismatch(run, 100, Z0 / (2 * M_PI) * log(3.5 / 1.52), 30e-3, "line.lua");
}

/* A port of 80 ohm sees lines of 25 and 50 ohm in parallel, as it has eps_r = 4 behind it. */
static void expect_shunt(outcome run, double line, const char *name) {
  const double load = line / 3, reflection = (load - 80) / (load + 80);
  double errors[2] = {0};
  for (int i = 0; i < POINTS; i++) {
    const double f = frequency_of(i);
    errors[0] = worse(errors[0], cabs(scattering(run, 1, f, 80, 80) - reflection));
    errors[1] = worse(errors[1], cabs(scattering(run, 2, f, line, 80) -
                                      (1 + reflection) * sqrt(80 / line) * delay(f, 15e-3)));
  }
  expect_below(errors[0], TOLERANCE, "error of a sheet's S11: %s", name);
  expect_below(errors[1], TOLERANCE, "error of a sheet's S21: %s", name);
}

#define DENSE_LEAD "{ on = 'lead', eps_r = 4 }, { on = 'rest' }"

START_TEST(a_sheet_feeds_the_lines_on_both_sides) {
  static const struct {
    const char *name;
    int cells, method;
  } meshes[] = {{"tetrahedra", 0, UPWIND_RK4},
                {"hexahedra", 1, UPWIND_RK4},
                {"pyramids", 3, UPWIND_RK4},
                {"the centred flux", 1, CENTERED_RK4}};
  scenario setup =
      plates(meshes[_i].cells, "{ on = 'sheet', resistance = 80, " ACROSS " }, "
                               "{ on = 'out', excite = false, " ACROSS " }, "
                               "{ on = 'in', resistance = 25, excite = false, " ACROSS " }");
  setup.materials = DENSE_LEAD;
  setup.method = meshes[_i].method;
  expect_shunt(solve(setup), 50, meshes[_i].name);
}

START_TEST(so_does_a_radial_one_on_curved_cells) {
  const scenario setup = {
      .mesh = mesh_tube("section = 2, a = 3, b = 1.5, cells = 2, h = 2"),
      .materials = DENSE_LEAD,
      .time = UNTIL_QUIET,
      .more = "ports = { { on = 'sheet', type = 'lumped', direction = 'radial', resistance = 80 }, "
              "{ on = 'out', type = 'coax', excite = false }, "
              "{ on = 'in', type = 'coax', excite = false } }, " SWEEP};
  expect_shunt(solve(setup), Z0 / (2 * M_PI) * log(2), "an annulus");
}

/* A matched load takes the whole of a plane wave that runs between the plates, 2 mm apart. */
START_TEST(a_port_receives_a_plane_wave) {
  scenario setup = plates(0, "{ on = 'out', excite = false, " ACROSS " }");
  setup.boundaries = "{ on = 'flanks', type = 'pmc' }, { on = 'in', type = 'absorbing' }, { on = "
                     "'rest', type = 'pec' }";
  setup.sources = "{ type = 'plane_wave', on = 'sheet', direction = { 0, 0, 1 }, amplitude = 500, "
                  "polarization = { -math.sin(0.5), math.cos(0.5), 0 }, band = { 1e9, 9e9 } }";
  const outcome run = solve(setup);
  expect_below(fabs(peak_of(series_of(run, "ports", "V1")) - 1), TOLERANCE,
               "received volts less 1");
  expect_below(fabs(50 * peak_of(series_of(run, "ports", "I1")) - 1), TOLERANCE,
               "received current times 50 ohm, less 1");
}

/* Palace's pulse. Its centre is 4.5 widths from the start, and its tables are for sqrt(50) V. */
static double palace_pulse(double t) {
  const double s = t - 0.225e-9;
  return sin(2 * M_PI * 10e9 * s) * exp(-s * s / (2 * 0.05e-9 * 0.05e-9));
}

static outcome run_palace(bool open) {
  return solve((scenario){
      .mesh = mesh_file("../shared/data/meshes/palace_coaxial.msh", "mm"),
      .materials = "{ on = 1, eps_r = 2.08, conductivity = 4.629e-2 }",
      .boundaries = open ? "{ on = 2, type = 'pec' }, { on = 4, type = 'pmc' }" : NULL,
      .time = "stop = 1e-9",
      .more = test_format(
          "ports = { { on = 3, type = 'lumped', resistance = 50, direction = 'radial', waveform = "
          "function(t) local s = t - 0.225e-9 return math.sin(2e10 * math.pi * s) * "
          "math.exp(-s * s / 5e-21) end }, %s }",
          open ? "" : "{ on = 4, type = 'coax', resistance = 50, excite = false }")});
}

/* Linear, as the run has hundreds of steps a period. */
static double value_at(test_series times, test_series values, double time) {
  const double place = time / times.values[1];
  const int i = (int)fmin(place, times.count - 2);
  return values.values[i] + (place - i) * (values.values[i + 1] - values.values[i]);
}

/* The exact voltage at the source, by a sum over frequencies. The load's conductance is given. */
static double lossy_line(double time, double conductance) {
  static const double STEP = 50e6, LOG_RATIO = 1.2039728043259361; /* of the radii, 10 / 3 */
  double sum = 0;
  for (int i = 1; i < 800; i++) {
    const double w = 2 * M_PI * STEP * i, width = 0.05e-9, carrier = 2 * M_PI * 10e9;
    const double complex pulse =
        width * sqrt(2 * M_PI) / (2 * I) * cexp(-I * w * 0.225e-9) *
        (exp(-pow((w - carrier) * width, 2) / 2) - exp(-pow((w + carrier) * width, 2) / 2));
    const double complex series = I * w * MU0, shunt = 4.629e-2 + I * w * 2.08 * EPS0;
    const double complex line = csqrt(series / shunt) * LOG_RATIO / (2 * M_PI);
    const double complex tangent = ctanh(csqrt(series * shunt) * 40e-3);
    const double complex input =
        line * (1 + line * conductance * tangent) / (line * conductance + tangent);
    sum += 2 * STEP * creal(2 * pulse * input / (input + 50) * cexp(I * w * time));
  }
  return sum;
}

static void expect_lossy_line(outcome run, double conductance, const char *name) {
  const test_series times = series_of(run, "ports", "time_s"),
                    volts = series_of(run, "ports", "V1");
  double gap = 0;
  for (int i = 0; i <= 200; i++)
    gap = worse(gap, fabs(value_at(times, volts, i * 5e-12) - lossy_line(i * 5e-12, conductance)));
  expect_below(gap / peak_of(volts), 0.01, "gap to the lossy line over the peak: %s", name);
}

static test_series published_column(int column) {
  const char *text = test_read("../shared/data/meshes/published/palace_coaxial_matched_port_V.csv");
  char *plain = (char *)test_format("0,1,2,3%s", strchr(text, '\n'));
  size_t length = 0;
  for (const char *c = plain; *c; c++)
    if (*c != ' ')
      plain[length++] = *c;
  plain[length] = 0;
  return test_csv_column(test_write("palace.csv", plain), test_format("%d", column));
}

START_TEST(the_matched_line_gives_palaces_voltage) {
  const outcome run = run_palace(false);
  const test_series times = series_of(run, "ports", "time_s"),
                    volts = series_of(run, "ports", "V1");
  const test_series at = published_column(0), incident = published_column(1),
                    published = published_column(2);
  double gap = 0;
  for (int i = 0; i < at.count; i++) {
    ck_assert_double_eq_tol(incident.values[i] / sqrt(50), palace_pulse(1e-9 * at.values[i]), 1e-9);
    gap = worse(gap,
                fabs(sqrt(50) * value_at(times, volts, 1e-9 * at.values[i]) - published.values[i]));
  }
  expect_below(gap / peak_of(published), 0.01, "gap to Palace's matched voltage over the peak");
  expect_lossy_line(run, 1.0 / 50, "matched");
}

START_TEST(the_open_line_gives_the_closed_form) {
  expect_lossy_line(run_palace(true), 0, "open");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("lumped ports");
  TCase *tests = test_case(suite, "lines");
  add_sweep(tests, a_50_ohm_line_reflects_a_third_at_a_port_of_100, 0, 1);
  tcase_add_loop_test(tests, so_does_one_in_2d, 0, 2);
  add_sweep(tests, so_does_the_coaxial_example, 0, 1);
  add_sweep(tests, a_sheet_feeds_the_lines_on_both_sides, 1, 4);
  add_sweep(tests, so_does_a_radial_one_on_curved_cells, 0, 1);
  add_sweep(tests, a_port_receives_a_plane_wave, 0, 1);
  if (test_has_shared_data("Palace's coaxial line")) {
    TCase *palace = test_case(suite, "palace");
    tcase_add_test(palace, the_matched_line_gives_palaces_voltage);
    add_sweep(palace, the_open_line_gives_the_closed_form, 0, 1);
  }
  return suite;
}
