/* Functions, substitution, derivatives and fingerprints. Each formula runs twice: on symbols, and
 * on numbers with Lua's own arithmetic. */
#include "tests/generator/script.h"

#include <math.h>
#include <stdlib.h>

static const char *const formulas[] = {
    "x * y - z / x + -y",
    "(x - y) / (y * z) - x * x * x",
    "f.sqrt(x * y + z)",
    "f.exp(x - y * z)",
    "f.expm1(x * y - z)",
    "f.log(x / y + z)",
    "f.log1p(x * y * z)",
    "f.sin(x * y) * z",
    "f.cos(x - z) / y",
    "f.tanh(x * z - y)",
    "f.when(x - 0.1, y * z) + f.when(0.1 - x, y / z)",
    "f.unless(x - 0.1, y * z) + f.unless(0.1 - x, y / z)",
    "f.unless(x - x, y) + f.when(x - x, z) + f.when(x - x + 2, x * z)",
    "x ^ 0 + x ^ 1 + (-y) ^ 2 + (-z) ^ 3 + (x - z) ^ 7",
    "x ^ -1 + (-y) ^ -3 + z ^ -2",
    "x ^ 0.5 + y ^ -0.5 + z ^ 2.5 + x ^ -1.5",
    "x ^ 0.3 + y ^ (-2 / 3) + 2 ^ z + x ^ y",
    "(-1 - x * y * z / 100) ^ 71",
    "f.sin(f.exp(x * y) + f.log(z)) ^ 2 / f.sqrt(1 + f.cos(x * z) ^ 2)",
};

static const char *const prelude =
    "local function s(name) return expr.symbol(name, true) end\n"
    "local symbols, point = { s 'x', s 'y', s 'z' }, { 0.7, 1.3, 0.4 }\n"
    "local plain = setmetatable({\n"
    "  log1p = function(x) return math.log(1 + x) end,\n"
    "  expm1 = function(x) return math.exp(x) - 1 end,\n"
    "  tanh = function(x) return 1 - 2 / (math.exp(2 * x) + 1) end,\n"
    "  when = function(c, x) return c > 0 and x or 0 end,\n"
    "  unless = function(c, x) return c > 0 and 0 or x end }, { __index = math })\n"
    "local traced = setmetatable({}, { __index = function(_, name)\n"
    "  return function(...) return expr.call(name, ...) end end })\n"
    "local function value(e) return expr.number(expr.substitute({ e }, symbols, point)[1]) end\n"
    "local function along(d, h)\n"
    "  return F(plain, point[1] + h * d[1], point[2] + h * d[2], point[3] + h * d[3]) end\n"
    "local function slope(d) local h = 1e-4\n"
    "  return (8 * (along(d, h) - along(d, -h)) - along(d, 2 * h) + along(d, -2 * h)) / (12 * h)\n"
    "end\n"
    "local x, y, z = table.unpack(symbols)\n"
    "local root, f = F(traced, x, y, z), traced\n";

static const char *result_of(const char *formula, const char *results) {
  return script_result(test_format("local function F(f, x, y, z) return %s end\n%sreturn %s",
                                   formula, prelude, results));
}

static void check_pair(const char *formula, const char *pair, double tolerance) {
  char *rest = NULL;
  const double found =
      strtod(result_of(formula, test_format("('%%.17g %%.17g'):format(%s)", pair)), &rest);
  const double expected = strtod(rest, NULL);
  ck_assert_msg(fabs(found - expected) <= tolerance * fmax(1, fabs(expected)),
                "%s: %.17g, not %.17g", formula, found, expected);
}

/* A power of 71 by squaring has some 70 roundings' error. */
START_TEST(substituted_numbers_give_the_value) {
  check_pair(formulas[_i], "value(root), along({ 0, 0, 0 }, 0)", 2e-14);
}
END_TEST

START_TEST(substitution_is_simultaneous) {
  check_pair(formulas[_i],
             "value(expr.substitute({ root }, { x, y }, { y * z, x })[1]),"
             "F(plain, point[2] * point[3], point[1], point[3])",
             2e-14);
}
END_TEST

/* The differences are of fourth order, and their rounding is about 2e-14 / h. */
static void check_forward(const char *formula) {
  check_pair(
      formula,
      "value(expr.forward({ root }, symbols, { 0.3, -0.8, 0.5 })[1]), slope({ 0.3, -0.8, 0.5 })",
      1e-9);
}

static void check_reverse(const char *formula) {
  static const char *const axes[] = {"1, 0, 0", "0, 1, 0", "0, 0, 1"};
  for (int d = 0; d < 3; d++)
    check_pair(formula,
               test_format("value(expr.reverse({ root, root, y }, symbols, { 3, -1, 5 })[%d]),"
                           "2 * slope({ %s }) + %d",
                           d + 1, axes[d], d == 1 ? 5 : 0),
               1e-9);
}

START_TEST(forward_derivative_matches_differences) {
  check_forward(formulas[_i]);
}
END_TEST

START_TEST(reverse_derivatives_match_differences) {
  check_reverse(formulas[_i]);
}
END_TEST

/* Twelve steps, each on two earlier values, so that many are shared. Every step is smooth, and
 * keeps its value near 1 in size. */
static const char *random_formula(unsigned seed) {
  static const char *const steps[] = {"(a + b) / 2",           "(a - b) / 2",
                                      "f.tanh(a * b)",         "a / (1 + b * b)",
                                      "f.sin(a) * f.cos(b)",   "f.sqrt(1 + a ^ 2) - b / 2",
                                      "f.exp(-a * a) * b",     "f.log1p(a * a) - f.expm1(-b ^ 2)",
                                      "(2 + f.sin(a)) ^ -1.5", "(1 + a * a) ^ f.cos(b) / 2"};
  const char *text = "(function() local v, a, b = { x, y, z }\n";
  for (int count = 3; count < 15; count++) {
    const int a = count - rand_r(&seed) % 2, b = 1 + rand_r(&seed) % count;
    text = test_format("%sa, b = v[%d], v[%d]; v[#v + 1] = %s\n", text, a, b,
                       steps[rand_r(&seed) % KERF_COUNT(steps)]);
  }
  return test_format("%sreturn v[#v] + v[#v - 1] end)()", text);
}

START_TEST(derivatives_of_random_formulas_match_differences) {
  check_forward(random_formula(_i));
  check_reverse(random_formula(_i));
}
END_TEST

START_TEST(mixed_derivatives_have_one_fingerprint) {
  const char *same =
      result_of(formulas[_i], "(function() local a, b = { s 'a' }, { s 'b' }\n"
                              "local marks = expr.fingerprints({\n"
                              "  expr.forward(expr.reverse({ root }, { x }, a), { z }, b)[1],\n"
                              "  expr.forward(expr.reverse({ root }, { z }, a), { x }, b)[1] })\n"
                              "return marks[1] == marks[2] end)()");
  ck_assert_str_eq(same, "true");
}
END_TEST

static const struct {
  const char *first, *second, *relation;
} pairs[] = {
    {"(x + y) * (x - y)", "x * x - y * y", "equal"},
    {"x / y / z * 0.375", "3 * x / (8 * z * y)", "equal"},
    {"f.exp((x + y) + z)", "f.exp(x + (y + z))", "equal"},
    {"f.when(x, y + z)", "f.when(x, y) + f.when(x, z)", "equal"},
    {"x * 2 ^ 70 * 2 ^ -200", "x * 2 ^ -130", "equal"},
    {"(x + y) - y - x", "0", "equal"},
    {"x * (y - z)", "x * z - x * y", "opposite"},
    {"x + 1e-30 * y", "x", "different"},
    {"x * f.tanh(1000 + y * y)", "x", "different"},
    {"f.sqrt(x * x)", "x", "different"},
    {"f.when(x, y)", "f.unless(x, y)", "different"},
    {"f.sin(x)", "f.cos(x)", "different"},
    {"x / ((x + y) - y - x)", "0", "different"},
};

START_TEST(fingerprints_follow_exact_algebra) {
  const char *relation = result_of(
      "x", test_format("(function() local a, b = table.unpack(expr.fingerprints({ %s, %s }))\n"
                       "return a == b and 'equal' or a == -b and 'opposite' or 'different' end)()",
                       pairs[_i].first, pairs[_i].second));
  ck_assert_str_eq(relation, pairs[_i].relation);
}
END_TEST

/* Each side is one of the same few operations. */
START_TEST(frozen_value_has_no_derivative_in_either_mode) {
  const char *product = "expr.call('frozen', root) * y";
  check_pair(
      formulas[_i],
      test_format("value(expr.forward({ %s }, symbols, { 3, 2, 5 })[1]), 2 * value(root)", product),
      2e-14);
  check_pair(formulas[_i],
             test_format("value(expr.reverse({ %s }, { y }, { 1 })[1]), value(root)", product),
             2e-14);
}
END_TEST

START_TEST(thawed_expression_is_the_one_that_was_frozen) {
  ck_assert_str_eq(result_of(formulas[_i], "expr.thaw({ f.frozen(F(f, f.frozen(x), y, "
                                           "f.frozen(f.frozen(z)))) })[1] == root"),
                   "true");
}
END_TEST

/* So a rule's Taylor series costs nothing once it has been differentiated. */
START_TEST(difference_from_a_frozen_value_is_zero_with_a_derivative) {
  const char *change = "{ (root - f.frozen(root)) * y }";
  ck_assert_str_eq(result_of("x * z", test_format("expr.number(expr.thaw(%s)[1]) == 0", change)),
                   "true");
  ck_assert_str_eq(
      result_of("x * z",
                test_format("expr.thaw(expr.forward(%s, { x }, { 1 }))[1] == z * y", change)),
      "true");
}
END_TEST

START_TEST(deep_expression_is_differentiated) {
  check_pair("(function() for _ = 1, 50000 do x = x + y * 1e-5 end return x end)()",
             "value(expr.reverse({ root }, { y }, { 1 })[1]), 0.5", 50000 * 1.2e-16);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("calculus");
  TCase *tests = test_case(suite, "calculus");
  tcase_add_loop_test(tests, substituted_numbers_give_the_value, 0, KERF_COUNT(formulas));
  tcase_add_loop_test(tests, substitution_is_simultaneous, 0, KERF_COUNT(formulas));
  tcase_add_loop_test(tests, forward_derivative_matches_differences, 0, KERF_COUNT(formulas));
  tcase_add_loop_test(tests, reverse_derivatives_match_differences, 0, KERF_COUNT(formulas));
  tcase_add_loop_test(tests, derivatives_of_random_formulas_match_differences, 0,
                      test_is_long() ? 2000 : 40);
  tcase_add_loop_test(tests, mixed_derivatives_have_one_fingerprint, 0, KERF_COUNT(formulas));
  tcase_add_loop_test(tests, fingerprints_follow_exact_algebra, 0, KERF_COUNT(pairs));
  tcase_add_loop_test(tests, frozen_value_has_no_derivative_in_either_mode, 0,
                      KERF_COUNT(formulas));
  tcase_add_loop_test(tests, thawed_expression_is_the_one_that_was_frozen, 0, KERF_COUNT(formulas));
  tcase_add_test(tests, difference_from_a_frozen_value_is_zero_with_a_derivative);
  tcase_add_test(tests, deep_expression_is_differentiated);
  return suite;
}
