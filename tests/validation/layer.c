/* The matched layer: what it reflects, that it stays quiet, and what it refuses. */
#include "tests/validation/harness.h"

static const double SIXTY_DECIBELS = 1e-3, ROUNDING = 1e-12;

static const char DRUDE[] = "eps_r = 1.5, conductivity = 0.004, poles = { { type = "
                            "'drude', plasma_hz = 3e8, damping_hz = 4e7 } }";
static const char *const SUBSTRATES[] = {"eps_r = 1", "eps_r = 2.25", "eps_r = 1.2, mu_r = 2",
                                         DRUDE, "eps_r = { 1.5, 2, 2.5 }"};
enum { VACUUM, GLASS, MAGNETIC, PLASMA, CRYSTAL };

typedef struct {
  const char *field; /* NULL in 3D */
  int substrate;
  const char *parameters;
} layout;

static scenario layered(layout which, double size, double thickness) {
  const bool ez = which.field && strcmp(which.field, "Ez") == 0;
  return (scenario){
      .mesh = test_format("%s, cell_size = %g, parameters = { flat = %d, thickness = %g, %s }",
                          mesh_file("tests/validation/layered.geo", "m"), size, which.field != NULL,
                          thickness, which.parameters ? which.parameters : ""),
      .materials =
          test_format("{ on = 'air' }, { on = 'substrate', %s }, { on = 'layer', pml = true }",
                      SUBSTRATES[which.substrate]),
      .sources = test_format(
          "{ type = 'dipole', at = { 0.07, 0.11, 0 }, direction = %s, band = { 1e8, 3e8 } }",
          ez            ? "{ 0, 0, 1 }"
          : which.field ? "{ 1, 2, 0 }"
                        : "{ 1, 2, 3 }"),
      .more = which.field ? test_format("field = '%s',", which.field) : ""};
}

static const char *layout_name(layout which) {
  return test_format("%s, %s %s", which.field ? which.field : "3D", SUBSTRATES[which.substrate],
                     which.parameters ? which.parameters : "");
}

static const layout PLANES[] = {
    {"Hz", PLASMA, NULL},       {"Ez", MAGNETIC, NULL},     {"Hz", VACUUM, NULL},
    {"Ez", VACUUM, NULL},       {"Hz", GLASS, NULL},        {"Ez", GLASS, NULL},
    {"Hz", MAGNETIC, NULL},     {"Ez", PLASMA, NULL},       {"Hz", CRYSTAL, NULL},
    {"Hz", GLASS, "quads = 1"}, {"Ez", VACUUM, "round = 1"}};

/* Probe i of a lattice of 3 x 3, or 3 x 3 x 3, lies beside a side, an edge or a corner. */
static const char *probes_around(int count, double distance) {
  const char *probes = "";
  for (int i = 0; i < count; i++)
    probes = test_format("%s { type = 'probe', name = 'p%d', at = { %g, %g, %g } },", probes, i,
                         distance * (i % 3 - 1) + 0.003, distance * (i / 3 % 3 - 1) + 0.007,
                         count > 9 ? distance * (i / 9 % 3 - 1) + 0.005 : 0);
  return probes;
}

static double probe_gap(outcome run, outcome expected, const char *name) {
  static const char *const columns[] = {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"};
  double gap = 0, peak = 0;
  for (int c = 0; c < 6; c++) {
    const test_series exact = series_of(expected, name, columns[c]);
    gap = worse(gap, (c < 3 ? 1 : Z0) * distance(series_of(run, name, columns[c]), exact, 1));
    peak = worse(peak, (c < 3 ? 1 : Z0) * peak_of(exact));
  }
  return gap / peak;
}

/* Against the same inner cells in a layer twice as thick. Conductors back both. */
static double reflection_of(layout which, double half, int order) {
  const int count = which.field ? 9 : 27;
  const int steps = which.field && which.parameters ? 6000 : 1500 * (order - 2);
  outcome runs[2];
  for (int i = 0; i < 2; i++) {
    scenario setup = layered(which, 0.25, i ? 1.5 : 0.75);
    setup.order = order;
    setup.monitors = probes_around(count, 0.85 * half);
    setup.time = test_format("steps = %d, step = 6e-8 / %d", steps, steps);
    runs[i] = solve(setup);
  }
  double worst = 0;
  for (int i = 0; i < count; i++)
    if (i != count / 2) /* which is at the source */
      worst = worse(worst, probe_gap(runs[0], runs[1], test_format("p%d", i)));
  return worst;
}

START_TEST(layer_reflects_under_sixty_decibels) {
  /* For stability, the layer's edges leave a Drude pole out of the component along them. */
  const bool is_matched = PLANES[_i].substrate != PLASMA || strcmp(PLANES[_i].field, "Ez") != 0;
  expect_below(reflection_of(PLANES[_i], 1, 4), (is_matched ? 1 : 5) * SIXTY_DECIBELS,
               "reflection, %s", layout_name(PLANES[_i]));
}
END_TEST

/* These tetrahedra resolve the field itself to about 1e-3 at order 4, and the layer no better. */
START_TEST(reflection_over_a_substrate_in_space_falls_under_sixty_decibels) {
  const layout which = {NULL, _i, "half = 0.5, thinner = 0.75"};
  double bound = 5 * SIXTY_DECIBELS;
  for (int order = 4; order <= 6; order++) {
    const double reflection = reflection_of(which, 0.5, order);
    expect_below(reflection, order < 6 ? bound : fmin(bound, SIXTY_DECIBELS),
                 "reflection at order %d, %s", order, layout_name(which));
    bound = reflection / 2;
  }
}
END_TEST

/* E = grad f x a, where f is the spherical wave that starts at rest as exp(-r^2 / WIDTH^2). */
static const double WIDTH = 0.28, AXIS[3] = {1, 2, 3};

static double spherical_slope(double r, double t) {
  double slope = 0;
  for (int sign = -1; sign <= 1; sign += 2) {
    const double x = r + sign * t, g = exp(-x * x / (WIDTH * WIDTH));
    slope += g * (1 - 2 * x * x / (WIDTH * WIDTH) - x / r) / (2 * r);
  }
  return slope;
}

START_TEST(pulse_leaves_a_cube_by_every_side_edge_and_corner) {
  scenario setup = layered((layout){0}, 0.25, 0.75);
  setup.order = 6;
  setup.sources = NULL;
  setup.monitors = "";
  setup.time = "stop = 22e-9";
  setup.initial =
      test_format("function(x, y, z) local s = -2 / %g^2 * math.exp(-(x^2 + y^2 + z^2) / %g^2) "
                  "return s * (3 * y - 2 * z), s * (z - 3 * x), s * (2 * x - y), 0, 0, 0 end",
                  WIDTH, WIDTH);
  double points[27][3], worst = 0;
  for (int i = 0; i < 27; i++) {
    for (int x = 0, rest = i; x < 3; x++, rest /= 3)
      points[i][x] = 0.85 * (rest % 3 - 1) + 0.01 * (2 - x);
    setup.monitors =
        test_format("%s { type = 'probe', name = 'p%d', at = { %.17g, %.17g, %.17g } },",
                    setup.monitors, i, points[i][0], points[i][1], points[i][2]);
  }
  const outcome run = solve(setup);
  for (int i = 0; i < 27; i++) {
    const double *p = points[i], r = hypot(hypot(p[0], p[1]), p[2]);
    const test_series times = series_of(run, test_format("p%d", i), "time_s");
    double gap = 0, peak = 0;
    for (int x = 0; i != 13 && x < 3; x++) {
      const test_series found = series_of(run, test_format("p%d", i), test_format("E%c", "xyz"[x]));
      for (int n = 0; n < times.count; n++) {
        const double exact =
            spherical_slope(r, LIGHT_SPEED * times.values[n]) *
            (p[(x + 1) % 3] * AXIS[(x + 2) % 3] - p[(x + 2) % 3] * AXIS[(x + 1) % 3]) / r;
        gap = worse(gap, fabs(found.values[n] - exact));
        peak = fmax(peak, fabs(exact));
      }
    }
    worst = i == 13 ? worst : worse(worst, gap / peak);
  }
  expect_below(worst, SIXTY_DECIBELS, "reflection and error together");
}
END_TEST

/* A mode that grew would show above what the pulse leaves, which is at the level of rounding. */
static void expect_quiet(scenario setup, layout which) {
  const bool is_graded = which.parameters && strstr(which.parameters, "fine");
  setup.time = is_graded ? "steps = 100000, stepping = 'local'" : "steps = 100000";
  const test_series energy = energy_of(solve(setup), "energy");
  const int quarter = energy.count / 4;
  const double earlier = peak_of((test_series){quarter, energy.values + quarter}),
               last = peak_of((test_series){quarter, energy.values + energy.count - quarter});
  expect_below(last / peak_of(energy), 1e-8, "energy left, %s", layout_name(which));
  expect_below(last / fmax(earlier, 1e-26 * peak_of(energy)), 1.01,
               "its growth from the second quarter to the last");
}

START_TEST(layer_stays_quiet_in_the_plane) {
  scenario setup = layered(PLANES[_i], 0.5, 0.75);
  setup.order = 4;
  expect_quiet(setup, PLANES[_i]);
}
END_TEST

START_TEST(layer_stays_quiet_in_space) {
  const layout which = {NULL, _i, "half = 0.5"};
  expect_quiet(layered(which, 0.5, 0.6), which);
}
END_TEST

START_TEST(layer_stays_quiet_across_levels_of_steps) {
  const layout which = {PLANES[_i].field, PLANES[_i].substrate, "half = 0.5, fine = 0.03"};
  scenario setup = layered(which, 0.5, 0.75);
  setup.order = 4;
  expect_quiet(setup, which);
}
END_TEST

/* It has cells of every kind: plain, with poles, and in the layer and its edges with and without.
 */
static scenario brief(bool flat) {
  scenario setup =
      layered((layout){flat ? "Hz" : NULL, PLASMA, "half = 0.4"}, flat ? 0.4 : 0.8, 0.5);
  setup.order = flat ? 4 : 1;
  setup.sources = "{ type = 'dipole', at = { 0.07, 0.11, 0 }, direction = { 1, 2, 0 }, waveform = "
                  "function(t) return math.sin(1e9 * t)^3 end }";
  setup.monitors = "{ type = 'probe', name = 'p', at = { 0.33, -0.31, 0 } }";
  setup.time = "steps = 160";
  return setup;
}

START_TEST(layer_and_poles_resume_on_other_ranks) {
  scenario setup = brief(_i == 0);
  const outcome expected = solve(setup);
  setup.more = test_format(
      "%s checkpoint = { every_steps = 50 }, parallel = { executor = 'random' }", setup.more);
  setup.time = "steps = 99";
  setup.ranks = 2;
  outcome run = solve(setup);
  setup.time = "steps = 160";
  run.status = TEST_KERF(&run.output, "run", write_case(setup), "-o", run.folder, "--target",
                         target_of(setup), "-n", "3", "--restart");
  ck_assert_double_eq(summary_number(succeeded(run), "resumed_from_step"), 99);
  expect_below(trace_distance(run, expected, 1), ROUNDING, "gap after a restart");
}
END_TEST

static const struct {
  bool flat;
  const char *target, *more;
} DEVICES[] = {{false, "emu:cuda", ""},
               {true, "emu:cuda", ""},
               {false, "emu:hip", ""},
               {false, "emu:cuda", "knobs = { schedule = 'thread' }"}};

START_TEST(emulated_gpus_agree_with_the_cpu) {
  scenario setup = brief(DEVICES[_i].flat);
  setup.time = "steps = 60";
  const outcome expected = solve(setup);
  setup.target = DEVICES[_i].target;
  setup.more = test_format("%s %s", setup.more, DEVICES[_i].more);
  expect_below(trace_distance(solve(setup), expected, 1), ROUNDING, "gap to %s", setup.target);
}
END_TEST

static const struct {
  const char *setting, *message;
} FAULTS[] = {
    {"sources[1].at={ 0.6, 0.1 }", "inside the matched layer"},
    {"sources={ { type = 'volume_current', on = 'layer', direction = { 1, 0 }, band = { 1e8, 2e8 } "
     "} }",
     "inside the matched layer"},
    {"materials={ { on = 'rest', pml = true } }", "every cell"},
    {"materials={ { on = 'layer' }, { on = 'rest', pml = true } }", "must lie around a box"},
    {"materials[2].eps_r={ { 2, 0.5, 0 }, { 0.5, 2, 0 }, { 0, 0, 2 } }",
     "runs into the matched layer"}};

START_TEST(fault_is_named) {
  const char *output = NULL;
  const int status = TEST_KERF(&output, "check", write_case(brief(true)), "--target", "cpu",
                               "--set", FAULTS[_i].setting);
  ASSERT_CONTAINS(output, FAULTS[_i].message);
  ck_assert_int_eq(status, 2);
}
END_TEST

START_TEST(thin_layers_and_cut_interfaces_draw_warnings) {
  scenario setup = layered((layout){"Hz", GLASS, "round = 1"}, 0.5, 0.1);
  setup.order = 4;
  setup.time = "steps = 1";
  const outcome run = solve(setup);
  ASSERT_CONTAINS(run.output, "node spacings across it");
  ASSERT_CONTAINS(run.output, "lies across an interface");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("matched layer");
  TCase *reflection = test_case(suite, "reflection"), *others = test_case(suite, "others");
  add_sweep(reflection, layer_reflects_under_sixty_decibels, 1, KERF_COUNT(PLANES));
  add_sweep(others, layer_and_poles_resume_on_other_ranks, 1, 2);
  add_sweep(others, emulated_gpus_agree_with_the_cpu, 1, KERF_COUNT(DEVICES));
  tcase_add_loop_test(others, fault_is_named, 0, KERF_COUNT(FAULTS));
  if (!test_is_long())
    return suite;
  tcase_add_test(others, thin_layers_and_cut_interfaces_draw_warnings);
  tcase_add_test(test_case(suite, "cube"), pulse_leaves_a_cube_by_every_side_edge_and_corner);
  if (test_available(test_is_large(), "a substrate in space",
                     "it takes hours on a core; set KERF_TEST_LARGE"))
    tcase_add_loop_test(test_case(suite, "substrate"),
                        reflection_over_a_substrate_in_space_falls_under_sixty_decibels, GLASS,
                        MAGNETIC + 1);
  tcase_add_loop_test(test_case(suite, "plane"), layer_stays_quiet_in_the_plane, 0,
                      KERF_COUNT(PLANES));
  tcase_add_loop_test(test_case(suite, "levels"), layer_stays_quiet_across_levels_of_steps, 0, 3);
  tcase_add_loop_test(test_case(suite, "space"), layer_stays_quiet_in_space, 0,
                      KERF_COUNT(SUBSTRATES));
  return suite;
}
