/* Poromechanics, on the column of terzaghi.lua. */
#include "tests/apps/solid/coupled.h"

static const double LAMBDA = 2, MU = 3, BIOT = 0.6, STORATIVITY = 0.0625, HEIGHT = 10;

/* For fields that the elements hold exactly. Newton ends at 1e-9 of the forces, and the column's
 * condition costs up to three digits. */
static const double SOLVED = 1e-6;

#define SEALED "'boundaries[3]=nil' analysis.steps=2 "

/* One step, so long that the flow is steady to 1e-9. A third point is half way up. */
#define STEADY                                                                                     \
  "load=0 analysis.stop=1e10 analysis.steps=1 'monitors[2]=nil' 'monitors[1].at[3]={0,0,5}' "      \
  "'boundaries[4]={on=\"zmin\",type=\"drained\",value=6}' "

/* The series solution at t = 1, 2 and 5, to the 1% that is asked of it. */
static void expect_terzaghi(double load, const char *name) {
  static const double times[] = {1, 2, 5}, pressures[] = {0.616239, 0.445585, 0.158836},
                      settlements[] = {0.947276, 1.036865, 1.174161};
  const test_series time = column_of("ends", "time_s");
  for (int i = 0; i < KERF_COUNT(times); i++) {
    const long row = lround(times[i] / 5 * (time.count - 1));
    ck_assert_double_eq_tol(time.values[row], times[i], 1e-12);
    expect_close(column_of("ends", "p1").values[row] / load, pressures[i], 0.01,
                 test_format("%s: base pressure at %g s", name, times[i]));
    expect_close(-column_of("ends", "uz2").values[row] / load, settlements[i], 0.01,
                 test_format("%s: settlement at %g s", name, times[i]));
  }
}

START_TEST(a_column_consolidates_as_in_terzaghis_series) {
  const char *element = _i ? "tet" : "hex";
  run_case(TERZAGHI, "element=%s", element);
  expect_terzaghi(1, element);
}

/* The strain is about 1e-4. */
START_TEST(a_neo_hookean_skeleton_tends_to_terzaghi_at_small_load) {
  run_case(TERZAGHI, "skeleton=neo_hookean load=1e-3");
  expect_terzaghi(1e-3, "neo_hookean");
}

/* The skeleton's stress along the column, which is stretched by J and held at its sides. */
static double skeleton_stress(bool large, double J) {
  return large ? MU * (J - 1 / J) + LAMBDA * log(J) / J : (LAMBDA + 2 * MU) * (J - 1);
}

START_TEST(a_sealed_column_keeps_its_fluid) {
  run_case(TERZAGHI, SEALED "load=4 skeleton=%s", _i ? "neo_hookean" : "linear");
  const double J = 1 + last_of(column_of("ends", "uz2")) / HEIGHT;
  const double pressure = last_of(column_of("ends", "p1"));
  ck_assert_double_lt(J, 0.8);
  expect_close(STORATIVITY * pressure, BIOT * (1 - J), SOLVED, "sealed: stored fluid");
  expect_close(BIOT * pressure - skeleton_stress(_i, J), 4, SOLVED, "sealed: total stress");
}

/* With no storativity the content is the volume. The weight drives fluid up, past the middle. */
START_TEST(fluid_that_moves_within_a_sealed_column_keeps_its_volume) {
  run_case(TERZAGHI, SEALED
           "load=0 skeleton=neo_hookean 'materials[1].storativity=0' 'body_force={0,0,-0.5}' "
           "'monitors[1].at[3]={0,0,5}'");
  const double middle = -last_of(column_of("ends", "uz3"));
  ck_assert_double_gt(middle, 0.05 * HEIGHT);
  expect_below(fabs(last_of(column_of("ends", "uz2"))) / middle, SOLVED,
               "sealed: change of height");
}

/* The top's value is a function of place and time, which is 2 there and then. */
START_TEST(steady_pressure_is_linear_between_drained_values) {
  run_case(TERZAGHI, STEADY "'boundaries[3].value=function(_,_,z,t)return(z*t/5e10)end'");
  expect_close(last_of(column_of("ends", "p1")), 6, SOLVED, "drained: base");
  expect_close(last_of(column_of("ends", "p2")), 2, SOLVED, "drained: top");
  expect_close(last_of(column_of("ends", "p3")), 4, SOLVED, "drained: middle");
  expect_close(last_of(column_of("ends", "uz2")), BIOT * 4 * HEIGHT / (LAMBDA + 2 * MU), SOLVED,
               "drained: swelling");
}

/* The integral of dp / J from no pressure on, where the skeleton alone bears the pressure. */
static double flow_potential(double pressure) {
  const double step = 1e-6;
  double sum = 0;
  for (int i = 0; skeleton_stress(true, 1 + i * step) < BIOT * pressure; i++) {
    const double J = 1 + i * step;
    sum += (skeleton_stress(true, J + step) - skeleton_stress(true, J)) / (BIOT * J);
  }
  return sum;
}

/* The flux is the slope of that potential, so half way up it has half its value. Darcy's law in the
 * undeformed body would miss by 12%. Linear pressures in 20 cells leave about 1 / 20^2 of that. */
START_TEST(darcys_law_holds_in_the_deformed_body) {
  run_case(TERZAGHI, STEADY "skeleton=neo_hookean");
  expect_close(flow_potential(last_of(column_of("ends", "p3"))), flow_potential(6) / 2, 1e-3,
               "potential of a swollen column");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("pores");
  TCase *tests = test_case(suite, "pores");
  add_sweep(tests, a_column_consolidates_as_in_terzaghis_series, 1, 2);
  add_sweep(tests, a_sealed_column_keeps_its_fluid, 1, 2);
  tcase_add_test(tests, steady_pressure_is_linear_between_drained_values);
  if (test_is_long()) {
    tcase_add_test(tests, a_neo_hookean_skeleton_tends_to_terzaghi_at_small_load);
    tcase_add_test(tests, fluid_that_moves_within_a_sealed_column_keeps_its_volume);
    tcase_add_test(tests, darcys_law_holds_in_the_deformed_body);
  }
  return suite;
}
