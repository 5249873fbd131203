/* The mixed form, on Cook's membrane of rubber.lua. */
#include "tests/apps/solid/coupled.h"

static const char *const models[] = {"neo_hookean", "linear", "ogden"};

/* Of the middle of the loaded edge, in mm. */
static double rise(int model, int cells, const char *words) {
  run_case(RUBBER, "model=%s cells=%d %s", models[model], cells, words);
  return 1e3 * last_of(column_of("tip", "uy1"));
}

/* The clamp's upper corner is singular, so the error falls only about as the cells' size: each
 * change is at most 0.6 of the one before. Then 16 cells are within 1.5 times the last change of
 * the limit. The coarsest mesh takes the most iterations, as its cells are the flattest. */
START_TEST(cooks_membrane_converges_in_bounded_iterations) {
  double found[3], iterations[3];
  for (int i = 0; i < 3; i++) {
    found[i] = rise(_i, 4 << i, "");
    iterations[i] = number("totals.most_linear_iterations");
    expect_below(iterations[i], i ? iterations[0] : 100, "%s: iterations for %.4f mm on %d cells",
                 models[_i], found[i], 4 << i);
    ck_assert_double_eq(number("totals.cuts"), 0);
  }
  expect_below(fabs((found[2] - found[1]) / (found[1] - found[0])), 0.6, "ratio of the changes");
  expect_close(found[1], found[2], 0.01, "8 cells and 16");
}

/* Locking would grow with the bulk modulus. The true change is of the order of 1 - 2 nu = 2e-4. */
START_TEST(a_far_greater_bulk_modulus_changes_nothing) {
  const double expected = rise(_i, 4, ""), iterations = number("totals.most_linear_iterations");
  expect_close(rise(_i, 4, "poisson=0.49999999"), expected, 1e-3, models[_i]);
  expect_below(number("totals.most_linear_iterations"), 1.1 * iterations, "iterations");
}

/* On 4 cells an edge, the mixed form misses by about as much as either does at nu = 0.3. */
START_TEST(the_plain_form_locks_on_the_same_mesh) {
  const double fine = rise(_i, 16, ""), plain = rise(_i, 4, "mixed=false solver.type=direct");
  expect_close(rise(_i, 4, ""), fine, 0.02, models[_i]);
  expect_above(1 - plain / fine, 0.1, "%s: the plain form's shortfall at %.4f mm", models[_i],
               plain);
}

/* They differ by less than the error of either, which on 8 cells is about 0.3%. */
START_TEST(both_forms_agree_on_a_compressible_material) {
  const double plain = rise(_i, 8, "poisson=0.3 mixed=false");
  const double energy = number("totals.strain_energy");
  expect_close(rise(_i, 8, "poisson=0.3"), plain, 3e-3, models[_i]);
  expect_close(number("totals.strain_energy"), energy, 3e-3, "energy");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("mixed");
  TCase *tests = test_case(suite, "mixed");
  add_sweep(tests, cooks_membrane_converges_in_bounded_iterations, 1, KERF_COUNT(models));
  add_sweep(tests, a_far_greater_bulk_modulus_changes_nothing, 1, KERF_COUNT(models));
  if (test_is_long()) {
    TCase *plain = test_case(suite, "plain");
    tcase_add_loop_test(plain, the_plain_form_locks_on_the_same_mesh, 0, KERF_COUNT(models));
    tcase_add_loop_test(plain, both_forms_agree_on_a_compressible_material, 0, KERF_COUNT(models));
  }
  return suite;
}
