/* Mixed, curved and 2D meshes give one answer on any ranks and target, and through a checkpoint. */
#include "tests/validation/meshes.h"

/* Sums are ordered differently, and the emulator's compiler fuses differently. */
static const double ROUNDING = 1e-12;

static const struct {
  specimen which;
  bool round, tensors;
  int method;
} CASES[] = {{{MIXED_2D, CURVED, "Hz"}, true, false, UPWIND_RK4},
             {{MIXED, CURVED, NULL}, false, false, UPWIND_RK4},
             {{MIXED_2D, CURVED, "Ez"}, true, true, UPWIND_LEAPFROG},
             {{MIXED, CURVED, NULL}, true, false, UPWIND_RK4},
             {{MIXED, CURVED, NULL}, true, false, CENTERED_LEAPFROG},
             {{MIXED, AFFINE, NULL}, false, true, UPWIND_LEAPFROG},
             {{MIXED, CURVED, NULL}, false, true, UPWIND_RK4},
             {{HEXES, CURVED, NULL}, true, false, UPWIND_LEAPFROG},
             {{PYRAMIDS, SKEWED, NULL}, false, false, UPWIND_RK4},
             {{MIXED_2D, CURVED, "Hz"}, false, false, CENTERED_LEAPFROG},
             {{MIXED_2D, CURVED, "Ez"}, false, true, UPWIND_RK4}};
enum { EMULATED = 6, ALL = KERF_COUNT(CASES) };

static const char *materials_of(int index) {
  const char *medium = CASES[index].tensors
                           ? "eps_r = { { 2, 0.5, 0 }, { 0.5, 3, 0 }, { 0, 0, 4 } },"
                             "mu_r = { 1, 2, 3 }, conductivity = { 1e-3, 5e-4, 2e-3 }"
                           : "eps_r = 2, mu_r = 1.5";
  return test_format(
      CASES[index].round ? "{ on = 'core', %s }, { on = 'shell' }" : "{ on = 'box', %s }", medium);
}

/* Noise puts a jump on every face. The cube is periodic, which joins unlike shapes in a mixture. */
static scenario busy(int index) {
  const specimen which = CASES[index].which;
  const bool round = CASES[index].round;
  const char *direction = !which.field            ? "{ 1, 2, 3 }"
                          : which.field[0] == 'E' ? "{ 0, 0, 1 }"
                                                  : "{ 1, 2 }";
  const char *drive =
      test_format("direction = %s, waveform = function(t) return math.sin(2e9 * t) end", direction);
  scenario setup = round ? on_round(which, "") : on_cube(which, which.field ? 2 : 1);
  setup.method = CASES[index].method;
  setup.materials = materials_of(index);
  setup.boundaries = round ? "{ on = 'wall', type = 'impedance', resistance = 50 },"
                             "{ on = 'rest', type = 'pec' }"
                           : "{ on = 'xmin', type = 'periodic', to = 'xmax' },"
                             "{ on = 'ymin', type = 'pmc' }, { on = 'rest', type = 'pec' }";
  setup.sources = test_format("{ type = 'dipole', at = %s, amplitude = 1e-4, %s },"
                              "{ type = 'volume_current', on = '%s', amplitude = 1e-2, %s },"
                              "{ type = 'surface_current', on = '%s', amplitude = 1e-3, %s }",
                              point_in(which, 0.3, 0.4, 0.2), drive, round ? "core" : "box", drive,
                              round ? "ring" : "ymin", drive);
  setup.monitors =
      test_format("{ type = 'probe', name = 'p', at = %s }", point_in(which, 0.41, 0.63, 0.32));
  setup.initial = noise_in(which);
  setup.time = "steps = 40";
  return setup;
}

static double gap(outcome run, outcome expected) {
  const test_series energy = energy_of(expected, "energy");
  ck_assert_double_eq(summary_number(run, "time_step_s"), summary_number(expected, "time_step_s"));
  return worse(trace_distance(run, expected, 1),
               distance(energy_of(run, "energy"), energy, 1) / peak_of(energy));
}

static double gap_on(int ranks, const char *parallel, scenario setup, outcome expected) {
  setup.ranks = ranks;
  setup.more = test_format("%s parallel = { %s }", setup.more, parallel);
  const outcome run = solve(setup);
  ck_assert_double_eq(summary_number(run, "ranks"), ranks);
  return gap(run, expected);
}

static const char *name_of(int index) {
  return test_format("%s%s, %s", CASES[index].round ? "round " : "",
                     specimen_name(CASES[index].which), method_name(CASES[index].method));
}

START_TEST(ranks_agree) {
  static const struct {
    int ranks;
    const char *parallel;
  } spreads[] = {{3, "executor = 'random'"},
                 {7, "exchange = 'nonblocking', executor = 'streams'"},
                 {2, "exchange = 'blocking', executor = 'in_order'"},
                 {1, "loopback = true, executor = 'random', seed = 5"},
                 {7, ""}};
  const scenario setup = busy(_i);
  const outcome expected = solve(setup);
  double worst = 0;
  for (int i = 0; i < KERF_COUNT(spreads); i++)
    if (test_is_long() || i == _i)
      worst = worse(worst, gap_on(spreads[i].ranks, spreads[i].parallel, setup, expected));
  expect_below(worst, ROUNDING, "gap between ranks: %s", name_of(_i));
}
END_TEST

/* A refined pyramid brings tetrahedra, to ranks that had none. */
START_TEST(ranks_agree_on_prepared_and_refined_meshes) {
  scenario setup = busy(_i);
  const char *path = test_path("parts.h5"), *whole = setup.mesh, *output = NULL;
  const int status =
      TEST_KERF(&output, "mesh", "prepare", write_case(setup), "--parts", "4", "-o", path);
  ck_assert_msg(status == 0, "%.2000s", output);
  setup.time = "steps = 10";
  setup.mesh = test_format("%s, refine = 1", whole);
  const outcome expected = solve(setup);
  setup.mesh = test_format("%s, refine = 1", mesh_file(path, "m"));
  expect_below(gap_on(3, "", setup, expected), ROUNDING, "gap when prepared and refined: %s",
               name_of(_i));
}
END_TEST

START_TEST(emulated_gpus_agree_with_the_cpu) {
  scenario setup = busy(_i / 2);
  setup.time = "steps = 4";
  const outcome expected = solve(setup);
  setup.target = _i % 2 ? "emu:hip" : "emu:cuda";
  expect_below(gap_on(1 + (_i + _i / 2 + 1) % 2, "executor = 'random'", setup, expected), ROUNDING,
               "gap to %s: %s", setup.target, name_of(_i / 2));
}
END_TEST

START_TEST(checkpoint_resumes_on_other_ranks) {
  scenario setup = busy(_i);
  const outcome expected = solve(setup);
  setup.more = test_format("%s checkpoint = { every_steps = 10 }", setup.more);
  setup.time = "steps = 17";
  setup.ranks = 3;
  outcome run = solve(setup);
  setup.time = "steps = 40";
  run.status = TEST_KERF(&run.output, "run", write_case(setup), "-o", run.folder, "--target",
                         target_of(setup), "-n", "2", "--restart");
  ck_assert_double_eq(summary_number(succeeded(run), "resumed_from_step"), 17);
  const double energies =
      last_of(energy_of(run, "energy")) / last_of(energy_of(expected, "energy"));
  expect_below(worse(trace_distance(run, expected, 1), fabs(energies - 1)), ROUNDING,
               "gap after a restart: %s", name_of(_i));
}
END_TEST

/* Forty steps add up some tens of roundings of 6e-8. */
START_TEST(single_precision_follows_double) {
  scenario setup = busy(_i);
  setup.time = "steps = 40, step = 1e-12";
  const outcome expected = solve(setup);
  setup.more = test_format("%s precision = 'f32'", setup.more);
  expect_below(gap(solve(setup), expected), 2e-5, "gap to f32: %s", name_of(_i));
}
END_TEST

START_TEST(check_counts_each_shape_and_foresees_the_step) {
  const scenario setup = busy(_i);
  const outcome run = solve(setup);
  const char *output = NULL;
  ck_assert_int_eq(
      TEST_KERF(&output, "check", write_case(setup), "--target", target_of(setup), "-n", "2"), 0);
  ASSERT_CONTAINS(output,
                  _i ? "3 hexahedra (3 curved), 8 prisms (8 curved)" : "12 quadrilaterals (");
  ASSERT_CONTAINS(output, test_format("size       %.0f DoFs", summary_number(run, "dofs")));
  ASSERT_CONTAINS(output, test_format("time step  %.6g s", summary_number(run, "time_step_s")));
  ASSERT_CONTAINS(output, "The worst cells");
}
END_TEST

/* The wave crosses the periodic faces, which lie between unlike shapes. Order 3 represents it to a
 * few parts in a thousand. */
START_TEST(wave_passes_between_periodic_faces_of_unlike_shapes) {
  static const specimen cubes[] = {
      {MIXED_2D, CURVED, "Hz"}, {MIXED, CURVED, NULL}, {MIXED, AFFINE, NULL}};
  scenario setup = on_cube(cubes[_i], 2);
  setup.boundaries = test_format("{ on = 'xmin', type = 'periodic', to = 'xmax' }, %s"
                                 "{ on = 'rest', type = 'pec' }",
                                 _i ? "{ on = { 'zmin', 'zmax' }, type = 'pmc' }," : "");
  setup.initial = setup.exact = "forms.plane_wave({ 1, 0, 0 }, { 0, 1, 0 })";
  setup.time = "stop = 2e-9";
  expect_below(summary_number(solve(setup), "totals.relative_l2_error"), 2e-3,
               "error of a periodic wave, %s", specimen_name(cubes[_i]));
}
END_TEST

/* Each component has a slope of its own. On curved cells the field is only nearly represented. */
START_TEST(frame_holds_the_cartesian_field_at_its_points) {
  static const char *const components[] = {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"};
  const char *field = CASES[_i].which.field, *output = NULL;
  scenario setup = busy(_i);
  setup.initial =
      test_format("function(x, y, z) local f = { %s(0.1, 0.2, 0.3) } for c = 1, 6 do"
                  "  f[c] = f[c] == 0 and 0 or (c + x - y / c + z) / (c > 3 and 400 or 1)"
                  "end return f end",
                  noise_in(CASES[_i].which));
  setup.monitors = "{ type = 'fields', name = 'f', every = 1 }";
  setup.time = "steps = 1, step = 1e-16";
  setup.ranks = 1 + _i % 2;
  const char *frame = test_format("%s/f_000000.%svtu", solve(setup).folder, _i % 2 ? "p" : "");
  const char *const argv[] = {TEST_PYTHON, "tests/validation/read_field.py", frame, NULL};
  ck_assert_msg(test_run(argv, &output) == 0, "%.2000s", output);
  const char *table = test_write("frame.csv", output);
  const test_series x = test_csv_column(table, "x"), y = test_csv_column(table, "y");
  const test_series z = test_csv_column(table, "z");
  double worst = 0;
  ck_assert_int_gt(x.count, 100);
  for (int c = 0; c < 6; c++) {
    const bool held = !field || (c % 3 == 2) == (components[c][0] == field[0]);
    const test_series found = test_csv_column(table, components[c]);
    for (int i = 0; i < x.count; i++) {
      const double exact = held * (c + 1 + x.values[i] - y.values[i] / (c + 1) + z.values[i]);
      worst = worse(worst, fabs(found.values[i] * (c < 3 ? 1 : 400) - exact) / 6);
    }
  }
  expect_below(worst, 5e-3, "error of a frame: %s", name_of(_i));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("spread");
  TCase *ranks = test_case(suite, "ranks");
  add_sweep(ranks, ranks_agree, 2, ALL);
  TEST_ADD_SAMPLE(ranks, ranks_agree_on_prepared_and_refined_meshes, ALL, 1);
  add_sweep(ranks, checkpoint_resumes_on_other_ranks, 1, ALL);
  add_sweep(test_case(suite, "emulator"), emulated_gpus_agree_with_the_cpu, 1, 2 * EMULATED);
  add_sweep(test_case(suite, "single"), single_precision_follows_double, 0, ALL);
  TCase *others = test_case(suite, "others");
  tcase_add_loop_test(others, check_counts_each_shape_and_foresees_the_step, 0, 2);
  add_sweep(others, wave_passes_between_periodic_faces_of_unlike_shapes, 1, 3);
  if (test_has_vtk("frame_holds_the_cartesian_field_at_its_points"))
    add_sweep(others, frame_holds_the_cartesian_field_at_its_points, 1, ALL);
  return suite;
}
