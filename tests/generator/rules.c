/* Spectral functions and roots, whose derivatives follow rules of their own. rules.lua measures. */
#include "tests/generator/script.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const char *measure(const char *call) {
  return script_result(test_format("return dofile('tests/generator/rules.lua').%s", call));
}

static void check_misses(const char *call, const double tolerances[3]) {
  const char *misses = measure(call);
  char *rest = (char *)misses;
  for (int order = 0; order < 3; order++)
    ck_assert_msg(strtod(rest, &rest) <= tolerances[order], "%s misses by %s", call, misses);
}

static const char *const functions[] = {"inverse", "power", "logarithm"};

/* At its threshold a first difference has a rounding of 2e-16 / 1e-5, and a second that over 3e-4.
 * An entry is a sum of some ten of them. */
START_TEST(spectral_function_has_two_derivatives_where_eigenvalues_meet) {
  check_misses(test_format("spectral('%s')", functions[_i]), (const double[]){1e-14, 1e-9, 2e-6});
}
END_TEST

/* Each of the rotations rounds. */
START_TEST(rotations_reach_rounding) {
  const char *miss = measure(test_format("rebuilt(%d)", test_is_long() ? 1000000 : 6000));
  ck_assert_double_le(strtod(miss, NULL), 20 * DBL_EPSILON);
}
END_TEST

static const char *const equations[] = {"square", "guess", "nested"};

/* All is rounding, of values up to 20. */
START_TEST(root_has_the_implicit_functions_two_derivatives) {
  check_misses(test_format("root('%s')", equations[_i]), (const double[]){1e-14, 1e-13, 1e-13});
}
END_TEST

START_TEST(root_that_is_not_found_is_not_a_number) {
  ck_assert(isinf(strtod(measure(_i ? "root('flat')" : "root('none')"), NULL)));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("rules");
  TCase *tests = test_case(suite, "rules");
  tcase_add_loop_test(tests, spectral_function_has_two_derivatives_where_eigenvalues_meet, 0,
                      KERF_COUNT(functions));
  tcase_add_test(tests, rotations_reach_rounding);
  tcase_add_loop_test(tests, root_has_the_implicit_functions_two_derivatives, 0,
                      KERF_COUNT(equations));
  tcase_add_loop_test(tests, root_that_is_not_found_is_not_a_number, 0, 2);
  return suite;
}
