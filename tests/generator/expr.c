/* The expression graph, as templates use it through Lua's operators. */
#include "generator/expr/expr.h"
#include "tests/generator/script.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* x, y and z vary in the loop; a and b are fixed. */
#define SYMBOLS                                                                                    \
  "local s = expr.symbol; local x, y, z = s('x', true), s('y', true), s('z', true); "              \
  "local a, b = s('a', false), s('b', false)\n"

/* Reads "FIXED | VARYING | RESULTS | FIXED_FLOPS VARYING_FLOPS". */
static const char *listing(const char *roots) {
  return script_result(test_format(
      SYMBOLS "local l, join = expr.print({ %s }, 'T', false), table.concat\n"
              "return join({ join(l.fixed, ' '), join(l.varying, ' '), join(l.results, ', '),\n"
              "              l.fixed_flops .. ' ' .. l.varying_flops }, ' | ')",
      roots));
}

static const struct {
  const char *written, *printed;
  int flops;
} simplifications[] = {
    {"x + 0", "x", 0},
    {"0 - x", "-x", 0},
    {"1 * x / 1", "x", 0},
    {"x * 0 + 0 / y", "0.0", 0},
    {"x * y - y * x", "0.0", 0},
    {"-(-x)", "x", 0},
    {"x * -1", "-x", 0},
    {"((x - x) + 3) * 2 / 4 - 1", "0.5", 0},
    {"x + -y", "x - y", 1},
    {"x - -2", "x + 2.0", 1},
    {"-x + y", "y - x", 1},
    {"-x - y", "-(x + y)", 1},
    {"-x * -y", "x * y", 1},
    {"z + x / -y", "z - x / y", 2},
    /* These would round differently if they were simplified, or lost their brackets. */
    {"x + 1 + 2", "x + 1.0 + 2.0", 2},
    {"x / 3", "x / 3.0", 1},
    {"x - (y - z)", "x - (y - z)", 2},
    {"x + (y + z)", "x + (y + z)", 2},
    {"x / (y * z)", "x / (y * z)", 2},
    {"(x + y) - y", "x + y - y", 2},
};

START_TEST(only_exact_simplifications_are_made) {
  ck_assert_str_eq(
      listing(simplifications[_i].written),
      test_format(" |  | %s | 0 %d", simplifications[_i].printed, simplifications[_i].flops));
}
END_TEST

START_TEST(equal_expressions_are_one_node) {
  ck_assert_str_eq(script_result(SYMBOLS "return (x + y) * z == z * (y + s('x', true))"), "true");
  ck_assert_str_eq(script_result(SYMBOLS "return x - y == y - x or x / y == y / x"), "false");
  ck_assert_str_eq(script_result(SYMBOLS "return x == s('x', false)"), "false");
}
END_TEST

START_TEST(shared_work_is_printed_and_counted_once) {
  ck_assert_str_eq(listing("x * y + z, z + -y * x"),
                   " | const T t1 = x * y; | z + t1, z - t1 | 0 3");
}
END_TEST

START_TEST(fixed_work_leaves_the_loop) {
  ck_assert_str_eq(listing("(a * b + 1) * x"), "const T t1 = a * b + 1.0; |  | x * t1 | 2 1");
}
END_TEST

START_TEST(unused_work_is_neither_printed_nor_counted) {
  ck_assert_str_eq(listing("select(2, a * b * x * math.huge, x + y)"), " |  | x + y | 0 1");
}
END_TEST

START_TEST(nodes_stay_shared_as_the_graph_grows) {
  enum { TERMS = 20000 };
  kerf_expr_graph graph = {0};
  kerf_expr sums[2];
  for (int pass = 0; pass < 2; pass++) {
    sums[pass] = kerf_expr_symbol(&graph, "x", true);
    for (int i = 1; i <= TERMS; i++)
      sums[pass] = kerf_expr_binary(&graph, KERF_ADD, sums[pass], kerf_expr_constant(&graph, i));
    ck_assert_int_eq(graph.count, 1 + 2 * TERMS);
  }
  ck_assert_int_eq(sums[0], sums[1]);
  kerf_pool_release(&graph.pool);
}
END_TEST

/* Each random formula is built from numbers and from symbols. The printed C is also valid Lua. */
START_TEST(printed_text_computes_the_same_bits_as_the_formula) {
  static const char *const script = SYMBOLS
      "local at = { x = 0.7310585786, y = -1.618033989, z = 3.141592654, a = 0.1, b = -27.18 }\n"
      "local steps = { function(p, q) return p + q end, function(p, q) return p - q end,\n"
      "  function(p, q) return p * q end, function(p, q) return p / q end,\n"
      "  function(p) return -p end }\n"
      "math.randomseed(1)\n"
      "local compared = 0\n"
      "for _ = 1, 200 do\n"
      "  local values = { at.x, at.y, at.z, at.a, at.b, 0.0, 1.0, -1.0, -2.5 }\n"
      "  local nodes = { x, y, z, a, b, 0.0, 1.0, -1.0, -2.5 }\n"
      "  while #nodes < 30 do\n"
      "    local step, i, j = steps[math.random(5)], math.random(#nodes), math.random(#nodes)\n"
      "    local value = step(values[i], values[j])\n"
      "    if math.abs(value) < 1e100 then\n"
      "      values[#values + 1], nodes[#nodes + 1] = value, step(nodes[i], nodes[j])\n"
      "    end\n"
      "  end\n"
      "  local l = expr.print(table.move(nodes, 21, 30, 1, {}), 'T', false)\n"
      "  local text = table.concat(l.fixed) .. table.concat(l.varying)\n"
      "  text = text:gsub('const T', 'local') .. 'return ' .. table.concat(l.results, ', ')\n"
      "  for i, found in ipairs({ load(text, 'printed', 't', at)() }) do\n"
      "    assert(found == values[20 + i], text)\n"
      "    compared = compared + 1\n"
      "  end\n"
      "end\n"
      "return compared";
  ck_assert_str_eq(script_result(script), "2000");
}
END_TEST

START_TEST(literals_read_back_exactly_and_have_their_type) {
  static const double values[] = {0, 1, -3, 0.1, 1.0 / 3, M_PI * 1e-20, 1e22, 1 + DBL_EPSILON};
  for (int i = 0; i < KERF_COUNT(values); i++)
    for (int single = 0; single < 2; single++) {
      kerf_text text = {0};
      char *end = NULL;
      kerf_expr_literal(&text, values[i], single);
      const char *literal = kerf_text_string(&text);
      const double found = single ? strtof(literal, &end) : strtod(literal, &end);
      ck_assert_double_eq(found, single ? (float)values[i] : values[i]);
      ck_assert_str_eq(end, single ? "f" : "");
      ck_assert_msg(strpbrk(literal, ".e"), "%s is an integer in C", literal);
      kerf_text_release(&text);
    }
}
END_TEST

static const struct {
  const char *statement, *message;
} mistakes[] = {
    {"local _ = x < y", "an expression cannot be compared"},
    {"local _ = x >= 0", "an expression cannot be compared"},
    {"local _ = 1 > a", "an expression cannot be compared"},
    {"local _ = x + nil", "expected a number or an expression, not nil"},
    {"local _ = x * {}", "expected a number or an expression, not table"},
    {"return x + 1 / (y - y)", "division by zero"},
    {"return (-2) ^ x", "a power that varies needs a positive base"},
    {"expr.call('tan', x)", "there is no function tan"},
    {"expr.forward({ x }, { x + y }, { 1 })", "variable 1 is a number or a computed value"},
    {"expr.print({ x + math.huge }, 'T', false)", "an expression holds the constant inf"},
    {"expr.print({ x * 1e39 }, 'T', true)", "an expression holds the constant 1e+39"},
    {"expr.literal(1e39, true)", "no float literal is 1e+39"},
    {"expr.literal(math.huge, false)", "no double literal is inf"},
};

START_TEST(mistake_is_an_error_at_its_line) {
  const char *message =
      script_error(test_format(SYMBOLS "%s", mistakes[_i].statement), KERF_FAILURE);
  ASSERT_CONTAINS(message, test_format("script.lua:2: %s", mistakes[_i].message));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("expressions");
  TCase *tests = test_case(suite, "expr");
  tcase_add_loop_test(tests, only_exact_simplifications_are_made, 0, KERF_COUNT(simplifications));
  tcase_add_test(tests, equal_expressions_are_one_node);
  tcase_add_test(tests, shared_work_is_printed_and_counted_once);
  tcase_add_test(tests, fixed_work_leaves_the_loop);
  tcase_add_test(tests, unused_work_is_neither_printed_nor_counted);
  tcase_add_test(tests, nodes_stay_shared_as_the_graph_grows);
  tcase_add_test(tests, printed_text_computes_the_same_bits_as_the_formula);
  tcase_add_test(tests, literals_read_back_exactly_and_have_their_type);
  tcase_add_loop_test(tests, mistake_is_an_error_at_its_line, 0, KERF_COUNT(mistakes));
  return suite;
}
