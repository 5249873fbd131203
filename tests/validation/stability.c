/* The automatic step, the conservation of energy, and the watchdog. */
#include "tests/validation/harness.h"

#include <stdlib.h>

enum { STRUCTURED, UNSTRUCTURED, GRADED, CONDUCTING, MESH_COUNT };
static const char *const MESH_NAMES[] = {"structured", "unstructured", "graded", "conducting"};

/* Starts from noise, so that the least stable mode is there from the first step. */
static scenario noisy(int mesh, int method_index, int order) {
  scenario setup = {
      .mesh = mesh_cube(2), .initial = "forms.noise", .method = method_index, .order = order};
  if (mesh == UNSTRUCTURED)
    setup.mesh = mesh_file("tests/validation/cube.geo", "m");
  if (mesh == GRADED) {
    setup.mesh = mesh_file("tests/validation/graded.geo", "m");
    setup.materials = "{ on = 'bulk', eps_r = 12 }, { on = 'film', eps_r = 1, mu_r = 2 }";
    setup.boundaries = "{ on = 'top', type = 'absorbing' }, { on = 'rest', type = 'pec' }";
  }
  if (mesh == CONDUCTING) /* E relaxes about as fast as the mesh's fastest wave turns */
    setup.materials = "{ on = 'rest', eps_r = 1, conductivity = 0.3 }";
  return setup;
}

static void expect_tight_on(int mesh, int method_index, int order) {
  expect_tight_step(noisy(mesh, method_index, order), 1000,
                    test_format("%s, order %d", MESH_NAMES[mesh], order));
}

START_TEST(automatic_step_is_stable_and_a_quarter_more_is_not) {
  expect_tight_on(_i % MESH_COUNT, _i / MESH_COUNT, USUAL_ORDER);
}
END_TEST

START_TEST(automatic_step_is_as_tight_at_other_orders) {
  static const int orders[] = {1, 2, 4, 6};
  expect_tight_on(_i % 3, _i / 12, orders[_i / 3 % 4]);
}
END_TEST

START_TEST(centered_leapfrog_keeps_its_energy) {
  scenario setup = noisy(_i == 0 ? STRUCTURED : GRADED, CENTERED_LEAPFROG, USUAL_ORDER);
  setup.boundaries = test_format("{ on = '%s', type = 'pmc' }, { on = 'rest', type = 'pec' }",
                                 _i == 0 ? "zmax" : "top");
  expect_below(energy_drift(setup, 10000), 1e-12, "drift of the energy over 10,000 steps, %s",
               MESH_NAMES[_i == 0 ? STRUCTURED : GRADED]);
}
END_TEST

static double automatic_step(scenario setup) {
  setup.time = "steps = 1";
  return summary_number(solve(setup), "time_step_s");
}

/* The film of slivers, beyond x = 1, is where a step that is too long fails first. */
START_TEST(watchdog_stops_growth_early_and_names_the_place) {
  scenario setup = noisy(GRADED, _i, USUAL_ORDER);
  const double step = 1.25 * automatic_step(setup);
  setup.time = test_format("steps = 100000, step = %.17g", step);
  const outcome refused = attempt(setup);
  ck_assert_int_eq(refused.status, KERF_BAD_INPUT);
  ASSERT_CONTAINS(refused.output, "time.step");

  setup.time = test_format("%s, check_step = false", setup.time);
  const outcome run = attempt(setup);
  expect_stopped(run, "is growing");
  const char *place = strstr(strstr(run.output, "is growing"), " at (");
  ck_assert_ptr_nonnull(place);
  expect_above(strtod(place + strlen(" at ("), NULL), 1, "x of the place named, %s",
               method_name(_i));
  expect_below(summary_number(run, "steps"), 200, "steps before the watchdog stopped it");
}
END_TEST

START_TEST(watchdog_stops_a_field_that_overflows) {
  scenario setup = noisy(STRUCTURED, _i, USUAL_ORDER);
  setup.time = "steps = 1000, step = 1e-3, check_step = false";
  expect_stopped(attempt(setup), "no longer finite");
}
END_TEST

/* A faint field, then a source that starts late and drives the lowest mode at resonance. */
START_TEST(watchdog_lets_a_source_raise_the_energy) {
  scenario setup = noisy(STRUCTURED, _i, USUAL_ORDER);
  setup.initial = "forms.scaled(1e-6, forms.noise)";
  setup.sources = "{ type = 'dipole', at = { 0.4, 0.45, 0.3 }, direction = { 0, 0, 1 },"
                  "  waveform = function(t) return t < 2e-8 and 0 or math.sin(1.332e9 * t) end }";
  setup.time = "stop = 8e-8";
  const test_series energy = series_of(solve(setup), "energy", "energy_j");
  expect_above(last_of(energy) / energy.values[0], 1e12, "rise of a driven energy, %s",
               method_name(_i));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("stability");
  TCase *step = test_case(suite, "step");
  TEST_ADD_SAMPLE(step, automatic_step_is_stable_and_a_quarter_more_is_not,
                  METHOD_COUNT * MESH_COUNT, 2, 5, 11, 12);
  if (test_is_long())
    tcase_add_loop_test(step, automatic_step_is_as_tight_at_other_orders, 0, 24);
  add_sweep(test_case(suite, "energy"), centered_leapfrog_keeps_its_energy, 1, 2);
  TCase *watchdog = test_case(suite, "watchdog");
  add_sweep(watchdog, watchdog_stops_growth_early_and_names_the_place, 2, METHOD_COUNT);
  add_sweep(watchdog, watchdog_stops_a_field_that_overflows, 2, METHOD_COUNT);
  add_sweep(watchdog, watchdog_lets_a_source_raise_the_energy, 2, METHOD_COUNT);
  return suite;
}
