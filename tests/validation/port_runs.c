/* However a case with ports is run, its voltages and currents are the same. */
#include "tests/validation/lines.h"

/* The ports' integrals are sums over faces, whose order follows the parts, and other targets fuse
 * other products. */
static const double ROUNDING = 1e-11, SINGLE_ROUNDING = 1e-4;

#define MODE "type = 'waveguide', mode = 'TE10'"
#define WAVEFORM "waveform = function(t) return math.sin(1e11 * t)^5 end"

/* Two guides' ports and a sheet, on a mesh of few cells, so that parts cut through all three. The
 * plug is slow enough for a level of its own.
 * `excited` is 1 for a guide's port, and 3 for the sheet. */
static scenario three_ports(int excited, const char *time, const char *more) {
  return (scenario){
      .mesh = mesh_tube("h = 8, lead = 2, plug = 2, tail = 2, roll = 0.5"),
      .materials = "{ on = 'plug', eps_r = 9 }, { on = 'rest' }",
      .order = 2,
      .time = time,
      .more = test_format("frequencies = { 9e9, 12e9 }, ports = { { on = 'in', " MODE ", %s }, "
                          "{ on = 'out', " MODE ", excite = false }, { on = 'sheet', type = "
                          "'lumped', resistance = 300, direction = { -math.sin(0.5), "
                          "math.cos(0.5), 0 }, %s } }, %s",
                          excited == 1 ? WAVEFORM : "excite = false",
                          excited == 3 ? WAVEFORM : "excite = false", more)};
}

static void expect_same(outcome run, outcome expected, double bound, const char *name) {
  ck_assert_double_gt(peak_of(series_of(expected, "ports", "V1")), 1e-2);
  expect_below(port_distance(run, expected, 1), bound, "gap between the ports' series: %s", name);
}

static const char *const STEPPINGS[] = {"steps = 70", "steps = 40, stepping = 'local'"};

START_TEST(ranks_agree) {
  const int excited = _i % 2 ? 3 : 1;
  const char *time = STEPPINGS[(_i + _i / 2) % 2];
  const outcome expected = solve(three_ports(excited, time, ""));
  scenario setup = three_ports(excited, time, "parallel = { executor = 'random' }");
  setup.ranks = _i < 2 ? 3 : 5;
  expect_same(solve(setup), expected, ROUNDING, test_format("%d ranks, %s", setup.ranks, time));
}

/* The sheet's face is an outer one of the cells that are left, though they may be on another rank.
 */
START_TEST(so_they_do_on_the_face_of_a_solid_conductor) {
  scenario setup = {.mesh = mesh_tube("h = 8, lead = 2, plug = 2, tail = 2"),
                    .materials = "{ on = 'lead', model = 'pec' }, { on = 'rest' }",
                    .order = 2,
                    .time = "steps = 70",
                    .more = "frequencies = { 9e9, 12e9 }, ports = { { on = 'sheet', " MODE
                            ", " WAVEFORM " }, "
                            "{ on = 'out', " MODE ", excite = false } }"};
  const outcome expected = solve(setup);
  setup.ranks = 4;
  expect_same(solve(setup), expected, ROUNDING, "a conductor's face on 4 ranks");
}

START_TEST(the_emulated_gpus_agree) {
  scenario setup = three_ports(_i ? 3 : 1, "steps = 34", "");
  const outcome expected = solve(setup);
  setup.target = _i ? "emu:hip" : "emu:cuda";
  setup.ranks = 1 + _i;
  expect_same(solve(setup), expected, ROUNDING, setup.target);
}

START_TEST(single_precision_agrees) {
  expect_same(solve(three_ports(1, STEPPINGS[0], "precision = 'f32'")),
              solve(three_ports(1, STEPPINGS[0], "")), SINGLE_ROUNDING, "f32");
}

/* The global run takes the finest level's step. Their errors in time are of the fourth order. */
START_TEST(local_steps_agree_with_global_ones) {
  const outcome local = solve(three_ports(_i ? 3 : 1, STEPPINGS[1], ""));
  const int stride = 1 << (test_json_count(summary_of(local), "cells_by_level") - 1);
  const char *time = test_format("steps = %d, step = %.17g", 40 * stride,
                                 summary_number(local, "time_step_s") / stride);
  ck_assert_int_ge(stride, 2);
  expect_below(port_distance(local, solve(three_ports(_i ? 3 : 1, time, "")), stride), 1e-3,
               "gap between local and global steps, exciting %s", _i ? "the sheet" : "a guide");
}

static outcome resume(outcome run, scenario setup) {
  run.status = TEST_KERF(&run.output, "run", write_case(setup), "-o", run.folder, "--target",
                         target_of(setup), "-n", "2", "--restart");
  return run;
}

#define CHECKPOINT "checkpoint = { every_steps = 1000 }"

START_TEST(a_restart_on_other_ranks_keeps_the_guides_variables) {
  const outcome expected = solve(three_ports(1, "steps = 70", ""));
  const outcome first = solve(three_ports(1, "steps = 37", CHECKPOINT));
  const outcome changed = resume(first, three_ports(3, "steps = 70", CHECKPOINT));
  ck_assert_int_eq(changed.status, 2);
  ASSERT_CONTAINS(changed.output, "ports[1].excite");
  const outcome resumed = succeeded(resume(first, three_ports(1, "steps = 70", CHECKPOINT)));
  ASSERT_CONTAINS(resumed.output, "resuming from step 37");
  expect_same(resumed, expected, ROUNDING, "a restart");
}

START_TEST(check_and_run_print_each_mode_and_its_cut_off) {
  static const char line[] =
      "port 2     TE10 of a guide of 22.86 mm by 10.16 mm, cut-off 6.5571 GHz";
  const scenario setup = three_ports(1, "steps = 2", "");
  const char *output = NULL;
  ck_assert_int_eq(TEST_KERF(&output, "check", write_case(setup), "--target", target_of(setup)), 0);
  ASSERT_CONTAINS(output, line);
  ASSERT_CONTAINS(output, "port 3     lumped, 300 ohm, 10.16 mm long and 22.86 mm wide");
  const outcome run = solve(setup);
  ASSERT_CONTAINS(run.output, line);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("runs with ports");
  TCase *tests = test_case(suite, "runs");
  add_sweep(tests, ranks_agree, 2, 4);
  add_sweep(tests, so_they_do_on_the_face_of_a_solid_conductor, 0, 1);
  add_sweep(tests, the_emulated_gpus_agree, 1, 2);
  add_sweep(tests, single_precision_agrees, 0, 1);
  TEST_ADD_SAMPLE(tests, local_steps_agree_with_global_ones, 2, 0);
  tcase_add_test(tests, a_restart_on_other_ranks_keeps_the_guides_variables);
  tcase_add_test(tests, check_and_run_print_each_mode_and_its_cut_off);
  return suite;
}
