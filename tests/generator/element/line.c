/* The basis and the rules along an edge, against exact polynomials. */
#include "generator/element/line.h"
#include "tests/support/support.h"

#include <math.h>

enum { RULES = 2 * (KERF_LINE_POINT_LIMIT - 1) };

static kerf_line line_of(int order, int rule) {
  kerf_error error;
  kerf_line line;
  ASSERT_OK(kerf_line_create(order, 2 + rule / 2, rule % 2, &line, &error));
  return line;
}

/* Only one rule of each kind has that degree. A power of 23 multiplies a point's rounding. */
START_TEST(rule_integrates_to_its_degree) {
  const kerf_line line = line_of(1, _i);
  const int count = line.point_count, lobatto = _i % 2;
  for (int degree = 0; degree < 2 * (count - lobatto); degree++) {
    double sum = 0;
    for (int q = 0; q < count; q++)
      sum += line.weights[q] * pow(line.points[q], degree);
    ck_assert_double_eq_tol(sum, 1.0 / (degree + 1), 1e-15);
  }
  for (int q = 1; q < count; q++)
    ck_assert_double_gt(line.points[q], line.points[q - 1]);
  ck_assert_int_eq(line.points[0] == 0 && line.points[count - 1] == 1, lobatto);
}
END_TEST

/* A row of slopes adds up to 130 in size, at order 8. */
START_TEST(basis_reproduces_polynomials_and_their_slopes) {
  for (int rule = 0; rule < RULES; rule++) {
    const kerf_line line = line_of(_i, rule);
    for (int degree = 0; degree <= _i; degree++)
      for (int q = 0; q < line.point_count; q++) {
        double value = 0, slope = 0;
        for (int n = 0; n <= _i; n++) {
          value += line.values[q * (_i + 1) + n] * pow(line.nodes[n], degree);
          slope += line.slopes[q * (_i + 1) + n] * pow(line.nodes[n], degree);
        }
        ck_assert_double_eq_tol(value, pow(line.points[q], degree), 2e-15);
        ck_assert_double_eq_tol(slope, degree ? degree * pow(line.points[q], degree - 1) : 0,
                                130 * 4e-16);
      }
  }
}
END_TEST

/* Exactly, since the generator leaves out a product with the identity. */
START_TEST(basis_at_its_nodes_is_the_identity) {
  const kerf_line line = line_of(_i, 2 * (_i - 1) + 1);
  for (int q = 0; q <= _i; q++) {
    ck_assert_double_eq(line.points[q], line.nodes[q]);
    for (int n = 0; n <= _i; n++)
      ck_assert_double_eq(line.values[q * (_i + 1) + n], q == n);
  }
}
END_TEST

START_TEST(size_out_of_range_is_refused) {
  static const struct {
    int order, points;
    bool lobatto;
    const char *remedy;
  } sizes[] = {{0, 3, false, "use 1 to 8"},
               {KERF_ORDER_LIMIT + 1, 3, false, "use 1 to 8"},
               {2, 0, false, "use 1 to 12"},
               {2, 1, true, "use 2 to 12"},
               {2, KERF_LINE_POINT_LIMIT + 1, false, "use 1 to 12"}};
  kerf_error error;
  kerf_line line;
  ck_assert_int_eq(
      kerf_line_create(sizes[_i].order, sizes[_i].points, sizes[_i].lobatto, &line, &error),
      KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, sizes[_i].remedy);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("line");
  TCase *tests = test_case(suite, "line");
  tcase_add_loop_test(tests, rule_integrates_to_its_degree, 0, RULES);
  tcase_add_loop_test(tests, basis_reproduces_polynomials_and_their_slopes, 1,
                      KERF_ORDER_LIMIT + 1);
  tcase_add_loop_test(tests, basis_at_its_nodes_is_the_identity, 1, KERF_ORDER_LIMIT + 1);
  tcase_add_loop_test(tests, size_out_of_range_is_refused, 0, 5);
  return suite;
}
