/* Every shape, straight or curved: its order of accuracy, its step and its energy. */
#include "tests/validation/meshes.h"

/* Simplices with straight edges are affine, however they are moved. */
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
enum { FIRST = 4, ALL = KERF_COUNT(SPECIMENS) };

/* After about 0.6 periods, when E and H are both large. */
static double mode_error(specimen which, int level, int order) {
  scenario setup = on_cube(which, level);
  setup.order = order;
  setup.initial = setup.exact = test_format("forms.box_mode { %s }", mode_keys(which));
  setup.time = which.field ? "stop = 3e-9" : "stop = 2.5e-9";
  return summary_number(solve(setup), "totals.relative_l2_error");
}

static void expect_rate(specimen which, int order, int level) {
  const double coarse = mode_error(which, level, order), fine = mode_error(which, level + 1, order);
  expect_above(log2(coarse / fine), order + 0.5, "rate at order %d, %s, from %.2e to %.2e", order,
               specimen_name(which), coarse, fine);
}

START_TEST(field_error_falls_at_order_p_and_a_half) {
  expect_rate(SPECIMENS[_i], USUAL_ORDER, SPECIMENS[_i].field ? 3 : test_is_long() ? 2 : 1);
}
END_TEST

static const specimen AT_ALL_ORDERS[] = {{MIXED_2D, CURVED, "Hz"},
                                         {MIXED_2D, SKEWED, "Ez"},
                                         {MIXED, CURVED, NULL},
                                         {PYRAMIDS, SKEWED, NULL}};

START_TEST(field_error_falls_as_fast_at_other_orders) {
  static const int orders[] = {1, 2, 4};
  const specimen which = AT_ALL_ORDERS[_i / 3];
  expect_rate(which, orders[_i % 3], which.field ? 3 : _i % 3 == 2 ? 1 : 2);
}
END_TEST

static double split_error(const char *mesh) {
  const char *mode = "forms.box_mode { field = 'Hz', e = { 1, -1, 0 } }";
  const char *file = mesh_file("tests/validation/split.geo", "m");
  const scenario setup = {.mesh = test_format("%s, %s", file, mesh),
                          .initial = mode,
                          .exact = mode,
                          .time = "stop = 3e-9"};
  return summary_number(solve(setup), "totals.relative_l2_error");
}

/* Refined, they tend to parallelograms. Meshed afresh they never do, and covariant components then
 * hold only the polynomials of degree p - 1. */
START_TEST(unstructured_quadrilaterals_lose_an_order_unless_they_are_refined) {
  const double coarse = split_error("cell_size = 0.25");
  expect_above(log2(coarse / split_error("cell_size = 0.25, refine = 2")) / 2, USUAL_ORDER + 0.5,
               "rate on unstructured quadrilaterals, refined");
  expect_above(log2(coarse / split_error("cell_size = 0.0625")) / 2, USUAL_ORDER - 1,
               "rate on unstructured quadrilaterals, meshed afresh");
}
END_TEST

static scenario noisy(specimen which, int method_index) {
  scenario setup = on_cube(which, which.field ? 2 : 1);
  setup.method = method_index;
  setup.initial = noise_in(which);
  return setup;
}

/* The default method and centred leapfrog take every mesh, and the other two the first four. */
START_TEST(automatic_step_is_stable_and_a_quarter_more_is_not) {
  const int late = _i - 2 * ALL;
  const specimen which = SPECIMENS[late < 0 ? _i % ALL : late % FIRST];
  expect_tight_step(noisy(which, late < 0 ? _i / ALL : 2 + late / FIRST), 1000,
                    specimen_name(which));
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
  setup.initial = noise_in(rounds[_i]);
  setup.materials = "{ on = 'core', eps_r = 4, mu_r = 1.5 }, { on = 'shell' }";
  expect_below(energy_drift(setup, 50000), 1e-10, "drift of the energy over 50,000 steps, round %s",
               specimen_name(rounds[_i]));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("shapes");
  TEST_ADD_SAMPLE(test_case(suite, "space"), field_error_falls_at_order_p_and_a_half, ALL, 0, 3);
  add_sweep(test_case(suite, "orders"), field_error_falls_as_fast_at_other_orders, 0,
            3 * KERF_COUNT(AT_ALL_ORDERS));
  add_sweep(test_case(suite, "split"),
            unstructured_quadrilaterals_lose_an_order_unless_they_are_refined, 0, 1);
  add_sweep(test_case(suite, "step"), automatic_step_is_stable_and_a_quarter_more_is_not, 2,
            2 * (ALL + FIRST));
  TCase *energy = test_case(suite, "energy");
  TEST_ADD_SAMPLE(energy, centered_leapfrog_keeps_its_energy, ALL, 1);
  add_sweep(energy, centered_leapfrog_keeps_its_energy_in_a_round_cavity, 0, 2);
  return suite;
}
