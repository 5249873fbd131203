/* Orders of accuracy in space and time, and agreement between targets. */
#include "tests/validation/harness.h"

/* After 0.65 periods, when E and H are both large. */
static double cube_mode_error(const char *mesh, int order) {
  const outcome run = solve((scenario){.mesh = mesh,
                                       .order = order,
                                       .initial = "forms.cube_mode()",
                                       .exact = "forms.cube_mode()",
                                       .time = "stop = 2.5e-9"});
  return summary_number(run, "totals.relative_l2_error");
}

START_TEST(field_error_falls_at_order_p_and_a_half) {
  static const int bricks[][2] = {{4, 8}, {3, 6}, {2, 4}, {2, 4}, {2, 4}, {2, 4}, {2, 3}, {2, 3}};
  const int order = _i + 1, few = bricks[_i][0], many = bricks[_i][1];
  const double coarse = cube_mode_error(mesh_cube(few), order);
  const double fine = cube_mode_error(mesh_cube(many), order);
  expect_above(log(coarse / fine) / log((double)many / few), order + 0.5,
               "rate at order %d, from %.2e on %d^3 bricks to %.2e on %d^3", order, coarse, few,
               fine, many);
}
END_TEST

/* Gmsh's hundred cells are too few: their error varies twofold with its choices, and so would the
 * rate. So both meshes are refinements of them. */
START_TEST(field_error_falls_as_fast_on_an_unstructured_mesh) {
  const char *mesh = mesh_file("tests/validation/cube.geo", "m");
  const int order = _i + 2;
  const double coarse = cube_mode_error(test_format("%s, refine = 1", mesh), order);
  const double fine = cube_mode_error(test_format("%s, refine = 2", mesh), order);
  expect_above(log2(coarse / fine), order + 0.5,
               "rate at order %d, unstructured, from %.2e to %.2e", order, coarse, fine);
}
END_TEST

/* On one mesh the error in space cancels, so three steps that halve give the order in time. */
static double order_in_time(scenario setup, double step, int steps) {
  outcome runs[3];
  setup.mesh = mesh_cube(2);
  setup.monitors = "{ type = 'probe', name = 'p', at = { 0.61, 0.33, 0.72 } }";
  for (int i = 0; i < 3; i++) {
    setup.time = test_format("step = %.17g, steps = %d", step / (1 << i), steps << i);
    runs[i] = solve(setup);
  }
  return log2(trace_distance(runs[0], runs[1], 2) / trace_distance(runs[1], runs[2], 2));
}

static const struct {
  const char *name, *lua;
} SOURCES[] = {
    {"a volume current",
     "{ type = 'volume_current', on = 'box', direction = { 1, 2, 3 },"
     "  profile = function(x, y, z) return math.sin(math.pi * x) * y * (1 - z) end,"
     "  waveform = function(t) return math.sin(1e9 * t) ^ 5 end }"},
    {"a dipole pulse",
     "{ type = 'dipole', at = { 0.3, 0.4, 0.2 }, direction = { 1, 2, 3 }, band = { 1e8, 7e8 } }"},
};

/* The next term of the error moves a measured order by up to a tenth at these steps. */
static const double ORDER_SLACK = 0.1;

START_TEST(rk4_is_fourth_order_with_a_source_on) {
  const double order = order_in_time((scenario){.sources = SOURCES[_i].lua}, 4e-11, 200);
  expect_above(order, 4 - ORDER_SLACK, "order in time of rk4 with %s", SOURCES[_i].name);
}
END_TEST

START_TEST(leapfrog_is_second_order_with_a_source_on) {
  const scenario setup = {.sources = SOURCES[_i].lua, .method = CENTERED_LEAPFROG};
  expect_above(order_in_time(setup, 2e-11, 400), 2 - ORDER_SLACK,
               "order in time of centered leapfrog with %s", SOURCES[_i].name);
}
END_TEST

/* The first half step of H, the time at which H is reported, and conduction could each cost an
 * order. */
START_TEST(leapfrog_is_second_order_from_an_initial_field_with_loss) {
  const scenario setup = {
      .materials = "{ on = 'rest', eps_r = 1, conductivity = 2e-3 }",
      .initial = "function(x, y, z) return forms.cube_mode(1, 1, 2e-3)(x, y, z, 5e-10) end",
      .method = CENTERED_LEAPFROG};
  expect_above(order_in_time(setup, 1e-11, 200), 2 - ORDER_SLACK,
               "order in time of centered leapfrog from a field, with loss");
}
END_TEST

/* Every kind of wall, material and source, on cells that fill no whole number of batches. */
static scenario everything(int method_index, int order) {
  return (scenario){
      .mesh = "box = { cells = { 3, 1, 1 }, size = { 1.5, 0.6, 0.5 }, element = 'tet' }",
      .materials = "{ on = 'rest', eps_r = 2, mu_r = 1.5, conductivity = 1e-3 }",
      .boundaries = "{ on = 'xmax', type = 'absorbing' }, { on = { 'zmin', 'xmin' }, type = 'pmc' "
                    "}, { on = 'rest', type = 'pec' }",
      .sources = "{ type = 'dipole', at = { 0.3, 0.4, 0.2 }, direction = { 1, 2, 3 },"
                 "  amplitude = 1e-4, waveform = function(t) return math.sin(2e9 * t) end },"
                 "{ type = 'volume_current', on = 'box', direction = { 1, 0, 1 },"
                 "  amplitude = 1e-2, waveform = function(t) return math.cos(3e9 * t) end },"
                 "{ type = 'surface_current', on = 'xmin', direction = { 0, 1, 0 },"
                 "  amplitude = 1e-3, waveform = function(t) return math.sin(1e9 * t) end }",
      .monitors = "{ type = 'probe', name = 'p', at = { 0.61, 0.33, 0.22 } }",
      .initial = "forms.noise",
      .exact = "forms.cube_mode()",
      .time = "step = 1e-11, steps = 20",
      .method = method_index,
      .order = order};
}

static const double ROUNDING = 1e-12; /* twenty steps, whose sums are ordered differently */

START_TEST(emulated_gpu_agrees_with_the_cpu) {
  const char *schedule = _i % 2 ? "thread" : "tensor";
  const int method_index = _i / 2;
  scenario setup = everything(method_index, USUAL_ORDER);
  const outcome expected = solve(setup);
  setup.target = "emu:cuda";
  setup.more = test_format("knobs = { schedule = '%s' }", schedule);
  const outcome run = solve(setup);
  ASSERT_CONTAINS(test_json_text(summary_of(run), "schedule"), schedule);

  const test_series energy = series_of(expected, "energy", "energy_j");
  double gap = distance(series_of(run, "energy", "energy_j"), energy, 1) / peak_of(energy);
  gap = worse(gap, trace_distance(run, expected, 1));
  gap = worse(gap, fabs(summary_number(run, "totals.l2_error") /
                            summary_number(expected, "totals.l2_error") -
                        1));
  expect_below(gap, ROUNDING, "gap to emu:cuda, %s schedule, %s", schedule,
               method_name(method_index));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("convergence");
  TCase *space = test_case(suite, "space");
  add_sweep(space, field_error_falls_at_order_p_and_a_half, 4, 8);
  add_sweep(space, field_error_falls_as_fast_on_an_unstructured_mesh, 1, 3);
  TCase *time = test_case(suite, "time");
  tcase_add_loop_test(time, rk4_is_fourth_order_with_a_source_on, 0, KERF_COUNT(SOURCES));
  tcase_add_loop_test(time, leapfrog_is_second_order_with_a_source_on, 0, KERF_COUNT(SOURCES));
  tcase_add_test(time, leapfrog_is_second_order_from_an_initial_field_with_loss);
  TEST_ADD_SAMPLE(test_case(suite, "emulator"), emulated_gpu_agrees_with_the_cpu, 2 * METHOD_COUNT,
                  0, 3);
  return suite;
}
