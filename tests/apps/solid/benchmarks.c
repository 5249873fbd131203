/* Solids against published figures, and the examples against what their comments state. */
#include "tests/apps/solid/solving.h"

#include <kerf/harmonic.h>
#include <stdlib.h>

/* libCEED's solids example has this mesh, order and quadrature, so only its solver's tolerance
 * stands between the energies. */
START_TEST(a_sheared_cube_stores_the_published_energy) {
  static const char *const models[] = {"'neo_hookean', mu = 1",
                                       "'mooney_rivlin', mu1 = 0.5, mu2 = 0.5"};
  static const double energies[] = {0.2124627916174, 0.2339138880207};
  solve_solid("mesh = { box = { cells = { 2, 2, 2 } } },"
              "materials = { { on = 'rest', lambda = 4, model = %s } },"
              "boundaries = { { on = 'xmin', type = 'clamp' },"
              "  { on = 'xmax', type = 'traction', value = { 0, 0, -0.5 } } }",
              models[_i]);
  expect_near(number("totals.strain_energy"), energies[_i], 1e-8, "the cube's energy");
}

/* From deal.II's code gallery. The bound is half of its last digit. */
START_TEST(cooks_membrane_rises_as_published) {
  static const int cells[] = {2, 4, 8, 32};
  static const double millimetres[] = {14.30, 14.65, 14.71, 14.74};
  solve_example("cook", test_format("cells=%d", cells[_i]));
  const double rise = 1e3 * number("results.tip[0].displacement[1]");
  expect_below(fabs(rise - millimetres[_i]), 0.005, "Cook's membrane, %d cells an edge: %.4f mm",
               cells[_i], rise);
}

/* scikit-fem's eigenvalue is for this mesh and order. The trapezoidal rule lowers a frequency to
 * atan(pi f dt) / (pi dt), here by 0.1%. With that undone, the five digits given must hold. */
START_TEST(the_frame_rings_at_its_lowest_frequency) {
  const double step = 5e-4, lowest = 35.657, band[] = {5, 100};
  kerf_pool pool = {0};
  kerf_modes found;
  kerf_error error;
  solve_solid("mesh = { %s },"
              "analysis = { type = 'dynamic', stop = 200 * %g, steps = 200, spectral_radius = 1 },"
              "materials = { { on = 'all', model = 'linear', young = 200e9, poisson = 0.3,"
              "  density = 8050 } },"
              "boundaries = { { on = 'fixed', type = 'clamp' } },"
              "initial_velocity = function(_, y) return { y * y, 0, y * y } end,"
              "monitors = { { type = 'points', name = 'tip', at = { { 0, 2.2, 1 } } } }",
              mesh_file("../shared/data/meshes/skfem_beams.msh", "m"), step);
  const test_series sway = column_of("tip", "ux1");
  ASSERT_OK(kerf_harmonic_invert(&pool, &(const kerf_signal){sway.values, sway.count, 1, step},
                                 band, &found, &error));
  ck_assert_int_gt(found.count, 0);
  const double frequency = found.modes[0].frequency;
  expect_near(frequency, lowest, 5e-3, "the frame's frequency");
  expect_near(tan(M_PI * frequency * step) / (M_PI * step), lowest, 2e-5, "without the step's lag");
  kerf_pool_release(&pool);
}

static double limit_pressure(double inner, double outer) {
  return 2 / sqrt(3) * 250e6 * log(outer / inner);
}

/* The pressure of the last converged state, in a run that must fail. */
static double collapse(const char *changes) {
  assert_kerf(1, "run", EXAMPLES "collapse.lua", settings(changes));
  ASSERT_CONTAINS(output, "no balance was found");
  return 80e6 * number("totals.time");
}

/* The closed form is for small strain, and so is this material. Its cells lock a little, so beyond
 * the limit it does not fail, but swells without measure. The pressure rises from 98% to 102% of
 * the limit, and the tube stands while its bore is within 5%. The bound is the benchmark's. */
START_TEST(a_tube_collapses_at_the_limit_pressure) {
  const double limit = limit_pressure(1, 1.3);
  const char *model = test_write("law.lua", test_read("tests/apps/solid/small_plastic.lua"));
  assert_kerf(
      0, "run", EXAMPLES "collapse.lua",
      test_format("--set 'mesh.parameters={ across = 2, around = 4 }' "
                  "--set 'materials[1].model=%s' --set solver.type=direct --set "
                  "'boundaries[1].value=function(_, _, _, t) return %.17g * (0.98 + 0.04 * t) "
                  "end'",
                  model, limit));
  const test_series time = column_of("radii", "time_s"), swelling = column_of("radii", "ux1");
  int last = 0;
  while (last + 1 < time.count && swelling.values[last + 1] < 0.05)
    last++;
  expect_near(limit * (0.98 + 0.04 * time.values[last]), limit, 0.01, "collapse at small strain");
}

/* At large strain the wall has thinned by then, so the closed form takes the radii of that moment.
 * It holds for the first radii if the tube is so stiff that they hardly change. */
START_TEST(a_tube_at_large_strain_collapses_at_the_limit_of_its_swollen_shape) {
  const double pressure = collapse("");
  expect_near(pressure,
              limit_pressure(1 + number("results.radii[0].displacement[0]"),
                             1.3 + number("results.radii[1].displacement[0]")),
              0.01, "collapse at large strain");
  expect_near(collapse("young=7e12 --overwrite"), limit_pressure(1, 1.3), 0.01,
              "100 times as stiff");
}

/* 3% is the benchmark's bound. Most of it goes to what Hertz leaves out, which is of the order of
 * the contact's radius over the sphere's: with a tenth of that ratio the bound is a third. */
START_TEST(a_sphere_dents_a_deep_block_as_hertz_found) {
  static const struct {
    const char *changes;
    double dent, bound;
  } cases[] = {{"method=nitsche", 0.02, 0.03}, {"method=penalty", 0.02, 0.03}, {"", 2e-4, 0.01}};
  const double dent = cases[_i].dent, modulus = 10 / (1 - 0.3 * 0.3), radius = 0.5;
  const char *changes = test_format("dent=%g %s", dent, cases[_i].changes);
  solve_example("hertz", changes);
  expect_near(-4 * number("totals.reactions[0].force[2]"),
              4.0 / 3 * modulus * sqrt(radius * pow(dent, 3)), cases[_i].bound,
              test_format("force, %s", changes));
  expect_near(number("totals.reactions[0].peak_pressure"), 2 / M_PI * modulus * sqrt(dent / radius),
              cases[_i].bound, "its peak pressure");
}

/* It starts more than half a cell deep, with a pressure of thousands of times the modulus. */
START_TEST(an_obstacle_that_jumps_into_the_body_needs_no_cut) {
  solve_example("hertz", "method=penalty 'boundaries[1].penalty=100' cells=3");
  ck_assert_double_eq(number("totals.cuts"), 0);
}

/* The front is smeared over about a cell, of the 80 that it crosses, so that is the error in the
 * duration. The force rings about its mean, and the scheme damps what the mesh cannot carry. */
START_TEST(a_bar_rebounds_when_its_wave_returns) {
  solve_example("impact", "");
  const test_series force = column_of("forces", "wall_fx");
  const double step = column_of("forces", "time_s").values[1];
  double impulse = 0, middle = 0;
  for (int i = 0; i < force.count; i++) {
    impulse += force.values[i] * step;
    middle += i >= 120 && i < 280 ? force.values[i] / 160 : 0;
  }
  expect_near(impulse / middle, 40e-6, 1.0 / 80, "the impact's duration, as impulse over force");
  expect_near(middle, 4000, 0.005, "its force from 15 to 35 us");
  const double left = number("totals.kinetic_energy") + number("totals.strain_energy");
  ck_assert_double_lt(left, 0.04);
  expect_near(left, 0.04, 0.02, "the energy after it");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("solid_benchmarks");
  TCase *tube = test_case(suite, "collapse"), *hertz = test_case(suite, "hertz");
  add_sweep(test_case(suite, "cube"), a_sheared_cube_stores_the_published_energy, 1, 2);
  add_sweep(test_case(suite, "cook"), cooks_membrane_rises_as_published, 3, 4);
  tcase_add_test(hertz, an_obstacle_that_jumps_into_the_body_needs_no_cut);
  if (!test_is_long())
    return suite;
  tcase_add_test(tube, a_tube_collapses_at_the_limit_pressure);
  tcase_add_test(tube, a_tube_at_large_strain_collapses_at_the_limit_of_its_swollen_shape);
  tcase_add_loop_test(hertz, a_sphere_dents_a_deep_block_as_hertz_found, 0, 3);
  tcase_add_test(test_case(suite, "impact"), a_bar_rebounds_when_its_wave_returns);
  if (test_has_shared_data("frame"))
    tcase_add_test(test_case(suite, "frame"), the_frame_rings_at_its_lowest_frequency);
  return suite;
}
