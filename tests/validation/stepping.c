/* Local time stepping, on boxes that have one thin layer of cells. */
#include "tests/validation/meshes.h"

static const double ROUNDING = 1e-12;

static const specimen KINDS[] = {{TRIS, AFFINE, "Hz"},
                                 {TETS, AFFINE, NULL},
                                 {QUADS, AFFINE, "Ez"},
                                 {HEXES, AFFINE, NULL},
                                 {PRISMS, AFFINE, NULL}};

static scenario sliver(specimen which, const char *parameters) {
  return (scenario){.mesh = test_format("%s, parameters = { cells = %d, %s }",
                                        mesh_file("tests/validation/sliver.geo", "m"), which.cells,
                                        parameters),
                    .more = which.field ? test_format("field = '%s',", which.field) : ""};
}

static int levels_of(outcome run) {
  const char *summary = summary_of(run);
  return test_json_has(summary, "cells_by_level") ? test_json_count(summary, "cells_by_level") : 1;
}

/* One dipole is in the thin layer, one in a cell beside a junction, and one far from both. */
static scenario driven(specimen which) {
  static const double places[] = {0.501, 0.36, 0.93};
  scenario setup = sliver(which, "across = 2, ratio = 12");
  setup.sources = "";
  for (int i = 0; i < KERF_COUNT(places); i++)
    setup.sources = test_format("%s { type = 'dipole', at = %s, direction = %s, waveform = "
                                "function(t) return math.sin(%g * t)^7 end },",
                                setup.sources, point_in(which, places[i], 0.41, 0.37),
                                !which.field            ? "{ 1, 2, 3 }"
                                : which.field[0] == 'E' ? "{ 0, 0, 1 }"
                                                        : "{ 1, 2, 0 }",
                                7e8 + 1e8 * i);
  setup.monitors =
      test_format("{ type = 'probe', name = 'p', at = %s }", point_in(which, 0.62, 0.7, 0.6));
  setup.time = "steps = 70, stepping = 'local'";
  return setup;
}

START_TEST(error_is_that_of_global_stepping) {
  scenario setup = sliver(KINDS[_i], "n = 21, across = 8, ratio = 16");
  setup.exact = test_format("forms.box_mode{ %s }", mode_keys(KINDS[_i]));
  setup.initial = setup.exact;
  setup.time = "stop = 1e-9, stepping = 'local'";
  const outcome local = solve(setup);
  setup.time = "stop = 1e-9, stepping = 'global'";
  const outcome global = solve(setup);
  ck_assert_int_ge(levels_of(local), 3);
  ck_assert_int_eq(levels_of(global), 1);
  expect_above(summary_number(local, "time_step_s") / summary_number(global, "time_step_s"), 3,
               "the longest step over the global one, %s", specimen_name(KINDS[_i]));
  expect_below(
      fabs(summary_number(local, "totals.l2_error") / summary_number(global, "totals.l2_error") -
           1),
      0.02, "the change in the error");
}
END_TEST

/* The gaps between runs of one, two and four times as many steps fall by 2^4. */
static void expect_fourth_order(scenario setup, const char *name) {
  setup.time = "steps = 1, stepping = 'local'";
  const outcome first = solve(setup);
  const double step = summary_number(first, "time_step_s");
  const int steps = (int)ceil(6e-9 / step);
  outcome runs[3];
  ck_assert_int_ge(levels_of(first), 3);
  for (int i = 0; i < 3; i++) {
    setup.time =
        test_format("steps = %d, step = %.17g, stepping = 'local'", steps << i, ldexp(step, -i));
    runs[i] = solve(setup);
  }
  expect_above(log2(trace_distance(runs[0], runs[1], 2) / trace_distance(runs[1], runs[2], 2)), 3.8,
               "the order in time, %s", name);
  setup.time = test_format("steps = %d, step = %.17g", steps << 5, ldexp(step, -5));
  expect_below(trace_distance(runs[2], solve(setup), 8), 1e-5, "the gap to global stepping");
}

START_TEST(dipoles_keep_the_fourth_order) {
  expect_fourth_order(driven(KINDS[_i]), specimen_name(KINDS[_i]));
}
END_TEST

/* It enters along y, by faces of every level. */
static scenario lit(void) {
  scenario setup = driven(KINDS[0]);
  setup.boundaries =
      "{ on = { 'ymin', 'ymax' }, type = 'absorbing' }, { on = 'rest', type = 'pec' }";
  setup.sources = "{ type = 'plane_wave', on = 'ymin', direction = { 0, 1 }, polarization = { 1, 0 "
                  "}, waveform = function(t) return math.sin(9e8 * t)^7 end }";
  return setup;
}

START_TEST(plane_wave_keeps_the_fourth_order) {
  expect_fourth_order(lit(), "a plane wave");
}
END_TEST

/* The wave is a solution, so all its power passes a plane that cuts every level. */
START_TEST(transforms_see_every_level_at_one_time) {
  scenario setup = lit();
  setup.mesh = sliver(KINDS[0], "across = 6, ratio = 12").mesh;
  setup.sources = "{ type = 'plane_wave', on = 'ymin', direction = { 0, 1 }, polarization = { 1, 0 "
                  "}, band = { 1e8, 3e8 } }";
  setup.monitors =
      "{ type = 'transmittance', name = 't', on = 'ymax', frequencies = { 1.5e8, 2e8 } }";
  setup.time = "stop = 1e-7, decay = 1e-12, stepping = 'local'";
  const outcome run = solve(setup);
  ck_assert_int_ge(levels_of(run), 3);
  expect_below(fabs(last_of(series_of(run, "t", "transmittance")) - 1), 1e-5, "1 - transmittance");
}
END_TEST

/* Noise holds every mode. No energy may be gained between any two rows, beyond rounding. */
START_TEST(noise_never_grows) {
  const specimen which = KINDS[_i];
  scenario setup = sliver(which, which.field ? "across = 2" : "n = 9, across = 1, ratio = 6");
  setup.initial = noise_in(which);
  setup.time = test_format("steps = %d, stepping = 'local'", test_is_long() ? 100000 : 10000);
  const outcome run = solve(setup);
  const test_series energy = energy_of(run, "energy");
  double gain = 0;
  for (int i = 1; i < energy.count; i++)
    gain = worse(gain, energy.values[i] / energy.values[i - 1] - 1);
  ck_assert_int_ge(levels_of(run), 2);
  expect_below(gain, 1e-11, "the most gained in 32 steps, %s", specimen_name(which));
}
END_TEST

/* The fastest modes of a thin layer are complex, which makes the power iteration swing. */
START_TEST(global_step_is_stable_on_a_thin_layer) {
  for (int ratio = 10; ratio <= 22; ratio += 3) {
    scenario setup =
        sliver(KINDS[_i ? 0 : 2], test_format("n = 21, across = 4, ratio = %d", ratio));
    setup.initial = noise_in(KINDS[_i ? 0 : 2]);
    setup.time = "steps = 500";
    expect_below(growth(solve(setup)), 1, "the growth with a ratio of %d", ratio);
  }
}
END_TEST

static const struct {
  int kind, ranks; /* a kind of -1 is lit by a plane wave */
  const char *target, *more;
} SPREADS[] = {
    {1, 3, NULL, "parallel = { executor = 'random' }"},
    {-1, 7, NULL, "parallel = { exchange = 'blocking' }"},
    {0, 2, "emu:cuda", ""},
    {1, 2, "emu:cuda", "parallel = { executor = 'streams' }"},
    {1, 1, "emu:hip", ""},
    {3, 7, NULL, "parallel = { exchange = 'nonblocking', executor = 'in_order' }"},
    {4, 2, "emu:cuda", "parallel = { executor = 'random' }"},
    {2, 3, NULL, ""},
};

START_TEST(ranks_and_targets_agree) {
  scenario setup = SPREADS[_i].kind < 0 ? lit() : driven(KINDS[SPREADS[_i].kind]);
  setup.time = SPREADS[_i].target ? "steps = 35, stepping = 'local'" : setup.time;
  const outcome expected = solve(setup);
  setup.ranks = SPREADS[_i].ranks;
  setup.target = SPREADS[_i].target;
  setup.more = test_format("%s %s", setup.more, SPREADS[_i].more);
  const outcome run = solve(setup);
  ck_assert_double_eq(summary_number(run, "time_step_s"), summary_number(expected, "time_step_s"));
  expect_below(trace_distance(run, expected, 1), ROUNDING, "the gap on %d ranks of %s, %s",
               setup.ranks, target_of(setup), setup.more);
}
END_TEST

START_TEST(single_precision_follows_double) {
  scenario setup = driven(KINDS[1]);
  setup.time = "steps = 70, step = 1e-11, stepping = 'local'";
  const outcome expected = solve(setup);
  setup.more = "precision = 'f32'";
  expect_below(trace_distance(solve(setup), expected, 1), 2e-5, "the gap in f32");
}
END_TEST

START_TEST(curved_and_mixed_cells_step_locally) {
  const specimen which = {MIXED, CURVED, NULL};
  scenario setup = on_cube(which, 2);
  setup.order = 2;
  setup.exact = setup.initial = test_format("forms.box_mode{ %s }", mode_keys(which));
  setup.time = "stop = 3e-10, stepping = 'global'";
  const double expected = summary_number(solve(setup), "totals.l2_error");
  setup.time = "stop = 3e-10, stepping = 'local'";
  setup.ranks = 3;
  const outcome run = solve(setup);
  ck_assert_int_ge(levels_of(run), 2);
  expect_below(fabs(summary_number(run, "totals.l2_error") / expected - 1), 0.02,
               "the change in the error");
}
END_TEST

/* The checkpoint's levels hold, whatever the case now asks for. */
START_TEST(checkpoint_keeps_its_levels) {
  const char *const first = _i ? "global" : "local", *const then = _i ? "local" : "global";
  scenario setup = driven(KINDS[0]);
  setup.time = test_format("steps = 150, stepping = '%s'", first);
  const outcome expected = solve(setup);
  setup.more = test_format("%s checkpoint = { every_steps = 50 }", setup.more);
  setup.time = test_format("steps = 71, stepping = '%s'", first);
  setup.ranks = 2;
  outcome run = solve(setup);
  setup.time = test_format("steps = 150, stepping = '%s'", then);
  run.status = TEST_KERF(&run.output, "run", write_case(setup), "-o", run.folder, "--target",
                         target_of(setup), "-n", "3", "--restart");
  ck_assert_double_eq(summary_number(succeeded(run), "resumed_from_step"), 71);
  ck_assert_int_eq(levels_of(run), levels_of(expected));
  expect_below(trace_distance(run, expected, 1), ROUNDING, "the gap after a restart");
}
END_TEST

static const struct {
  const char *setting, *message;
  int status;
} CHECKS[] = {
    {"time.stepping=auto", "Local stepping has a predicted gain of", 0},
    {"time.stepping=auto", "   8 to 16  ", 0},
    {"mesh.parameters.ratio=1", "since local stepping would gain too little", 0},
    {"time={ steps = 10 }", "since the case gives time.step or time.steps", 0},
    {"time.stepping=global", "since time.stepping is \"global\"", 0},
    {"time={ stop = 1e-9, scheme = 'leapfrog', stepping = 'local' }", "needs scheme = \"rk4\"", 2},
    {"time.stepping=locale", "time.stepping", 2}};

START_TEST(check_tells_how_cells_will_step) {
  scenario setup = sliver(KINDS[0], "n = 41, across = 40, ratio = 16");
  const char *output = NULL;
  setup.initial = noise_in(KINDS[0]);
  setup.time = "stop = 1e-9";
  const int status = TEST_KERF(&output, "check", write_case(setup), "--target", "cpu", "--set",
                               CHECKS[_i].setting);
  ASSERT_CONTAINS(output, CHECKS[_i].message);
  ck_assert_int_eq(status, CHECKS[_i].status);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("local stepping");
  TCase *accuracy = test_case(suite, "accuracy"), *others = test_case(suite, "others");
  add_sweep(accuracy, error_is_that_of_global_stepping, 1, KERF_COUNT(KINDS));
  add_sweep(accuracy, dipoles_keep_the_fourth_order, 1, KERF_COUNT(KINDS));
  add_sweep(accuracy, plane_wave_keeps_the_fourth_order, 0, 1);
  tcase_add_test(accuracy, transforms_see_every_level_at_one_time);
  add_sweep(test_case(suite, "noise"), noise_never_grows, 1, KERF_COUNT(KINDS));
  add_sweep(others, global_step_is_stable_on_a_thin_layer, 1, 2);
  TEST_ADD_SAMPLE(others, ranks_and_targets_agree, KERF_COUNT(SPREADS), 1, 2);
  tcase_add_loop_test(others, checkpoint_keeps_its_levels, 0, 2);
  tcase_add_loop_test(others, check_tells_how_cells_will_step, 0, KERF_COUNT(CHECKS));
  if (!test_is_long())
    return suite;
  tcase_add_test(others, single_precision_follows_double);
  tcase_add_test(accuracy, curved_and_mixed_cells_step_locally);
  return suite;
}
