/* Every shape, straight or curved: its order of accuracy, its step and its energy. */
#include "tests/validation/meshes.h"

/* The first four are the sample. Simplices with straight edges are affine, however they are moved.
 */
static const specimen SPECIMENS[] = {
    {MIXED, CURVED, NULL},    {MIXED_2D, CURVED, "Hz"}, {MIXED, AFFINE, NULL},
    {MIXED_2D, SKEWED, "Ez"}, {MIXED_2D, AFFINE, "Hz"}, {MIXED_2D, AFFINE, "Ez"},
    {MIXED_2D, CURVED, "Ez"}, {MIXED_2D, SKEWED, "Hz"}, {TETS, CURVED, NULL},
    {HEXES, AFFINE, NULL},    {HEXES, CURVED, NULL},    {HEXES, SKEWED, NULL},
    {PRISMS, AFFINE, NULL},   {PRISMS, CURVED, NULL},   {PRISMS, SKEWED, NULL},
    {PYRAMIDS, AFFINE, NULL}, {PYRAMIDS, CURVED, NULL}, {TRIS, AFFINE, "Hz"},
    {TRIS, AFFINE, "Ez"},     {TRIS, CURVED, "Hz"},     {TRIS, CURVED, "Ez"},
    {QUADS, AFFINE, "Hz"},    {QUADS, AFFINE, "Ez"},    {QUADS, CURVED, "Hz"},
    {QUADS, CURVED, "Ez"},    {QUADS, SKEWED, "Hz"},    {QUADS, SKEWED, "Ez"},
    {PYRAMIDS, SKEWED, NULL}, {MIXED, SKEWED, NULL}};
enum { SAMPLE = 4, ALL = KERF_COUNT(SPECIMENS) };

/* After about 0.6 periods, when E and H are both large. */
static double mode_error(specimen which, int level, int order) {
  scenario setup = on_cube(which, level);
  setup.order = order;
  setup.initial = setup.exact = test_format("forms.box_mode { %s }", mode_keys(which));
  setup.time = which.field ? "stop = 3e-9" : "stop = 2.5e-9";
  return summary_number(solve(setup), "totals.relative_l2_error");
}

START_TEST(field_error_falls_at_order_p_and_a_half) {
  static const int orders[] = {USUAL_ORDER, 1, 2, 4};
  const specimen which = SPECIMENS[_i % ALL];
  const int order = orders[_i / ALL];
  const int level = which.field ? 3 : test_is_long() ? 2 : 1;
  const double coarse = mode_error(which, level, order), fine = mode_error(which, level + 1, order);
  expect_above(log2(coarse / fine), order + 0.5, "rate at order %d, %s, from %.2e to %.2e", order,
               specimen_name(which), coarse, fine);
}
END_TEST

static scenario noisy(specimen which, int method_index) {
  scenario setup = on_cube(which, which.field ? 2 : 1);
  setup.method = method_index;
  setup.initial = "forms.noise";
  return setup;
}

START_TEST(automatic_step_is_stable_and_a_quarter_more_is_not) {
  const specimen which = SPECIMENS[_i % ALL];
  expect_tight_step(noisy(which, _i / ALL), 1000, specimen_name(which));
}
END_TEST

START_TEST(centered_leapfrog_keeps_its_energy) {
  scenario setup = noisy(SPECIMENS[_i], CENTERED_LEAPFROG);
  setup.boundaries = "{ on = 'xmax', type = 'pmc' }, { on = 'rest', type = 'pec' }";
  expect_below(energy_drift(setup, 50000), 1e-10, "drift of the energy over 50,000 steps, %s",
               specimen_name(SPECIMENS[_i]));
}
END_TEST

/* Straight and curved cells side by side, curved walls, and two materials. */
START_TEST(centered_leapfrog_keeps_its_energy_in_a_round_cavity) {
  static const specimen rounds[] = {{MIXED_2D, CURVED, "Ez"}, {MIXED, CURVED, NULL}};
  scenario setup = on_round(rounds[_i], "");
  setup.method = CENTERED_LEAPFROG;
  setup.initial = "forms.noise";
  setup.materials = "{ on = 'core', eps_r = 4, mu_r = 1.5 }, { on = 'shell' }";
  expect_below(energy_drift(setup, 50000), 1e-10, "drift of the energy over 50,000 steps, round %s",
               specimen_name(rounds[_i]));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("shapes");
  add_sweep(test_case(suite, "space"), field_error_falls_at_order_p_and_a_half, SAMPLE, ALL);
  if (test_is_long())
    tcase_add_loop_test(test_case(suite, "orders"), field_error_falls_at_order_p_and_a_half, ALL,
                        4 * ALL);
  add_sweep(test_case(suite, "step"), automatic_step_is_stable_and_a_quarter_more_is_not, SAMPLE,
            METHOD_COUNT * ALL);
  TCase *energy = test_case(suite, "energy");
  add_sweep(energy, centered_leapfrog_keeps_its_energy, 2, ALL);
  add_sweep(energy, centered_leapfrog_keeps_its_energy_in_a_round_cavity, 1, 2);
  return suite;
}
