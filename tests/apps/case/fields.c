/* Functions of position: what is traced gives the function's values when a physics file runs it,
 * and the rest is refused at its line. */
#include "apps/case/field.h"
#include "generator/lua/host.h"
#include "tests/apps/case/fixture.h"

static case_file *file;

static kerf_status read_source(const char *text, const char *const *settings, case_range range,
                               case_field *field, kerf_error *error) {
  case_close(file);
  KERF_TRY(case_open("cases/test.lua", text, settings, &file, error));
  return case_field_read(case_root(file), "source", range, 7, field, error);
}

/* The prelude is line 1, the function starts on line 2, and its body on line 3. */
static const char *case_of(const char *prelude, const char *body) {
  return test_format("%s\nreturn { source = function(x, y, z)\n%s\nend }", prelude, body);
}

static case_field traced(const char *prelude, const char *body) {
  kerf_error error;
  case_field field;
  ASSERT_OK(read_source(case_of(prelude, body), NULL, CASE_ANY, &field, &error));
  return field;
}

typedef struct {
  const char *text;
  const double *point;
  double value;
} evaluation;

/* Loads the text as a physics file, runs it on the generator's symbols, and then puts numbers in.
 */
static int evaluate_in_generator(lua_State *lua) {
  static const char script[] =
      "local text, x, y, z = ...\n"
      "local expr = require('expr')\n"
      "local at = { expr.symbol('x', true), expr.symbol('y', true), expr.symbol('z', true) }\n"
      "local result = require('sandbox').load('f.lua', 'return ' .. text)(table.unpack(at))\n"
      "return expr.number(expr.substitute({ result }, at, { x, y, z })[1])\n";
  evaluation *job = lua_touserdata(lua, 1);
  if (luaL_loadstring(lua, script) != LUA_OK)
    return lua_error(lua);
  lua_pushstring(lua, job->text);
  for (int axis = 0; axis < 3; axis++)
    lua_pushnumber(lua, job->point[axis]);
  lua_call(lua, 4, 1);
  job->value = luaL_checknumber(lua, -1);
  return 0;
}

static double value_of(case_field field, const double point[3]) {
  kerf_error error;
  evaluation job = {field.text, point, NAN};
  ck_assert_ptr_nonnull(field.text);
  ASSERT_OK(kerf_host_run(evaluate_in_generator, &job, &error));
  return job.value;
}

START_TEST(a_trace_has_the_values_of_its_function) {
  static const double points[][3] = {{0.3, 0.7, -0.2}, {1.9, 0.1, 0.6}};
  const double x = points[_i][0], y = points[_i][1], z = points[_i][2];
  const struct {
    const char *prelude, *body;
    double value;
  } rows[] = {
      {"", "return z", z},
      {"", "return -(x - 2 * y) / (1 + z) - -3", -(x - 2 * y) / (1 + z) + 3},
      {"local sin = math.sin", "return sin(math.pi * x) * math.cos(y)", sin(M_PI * x) * cos(y)},
      {"", "return math.sqrt(x) + math.exp(z) * math.log(y)", sqrt(x) + exp(z) * log(y)},
      {"", "return math.log1p(x) + math.tanh(z) + math.tan(y)", log1p(x) + tanh(z) + tan(y)},
      {"", "return math.sinh(z) + 3 * math.cosh(x)", sinh(z) + 3 * cosh(x)},
      {"", "return math.log(x, 10) + math.log(8, y)", log10(x) + log(8) / log(y)},
      {"", "return (y - 3)^3 + (-x)^-2 + z^0", pow(y - 3, 3) + pow(x, -2) + 1},
      {"", "return x^1.5 + x^0.3 + 2^z + x^y", pow(x, 1.5) + pow(x, 0.3) + exp2(z) + pow(x, y)},
      {"", "return math.abs(z) + math.abs(-2)", fabs(z) + 2},
      {"", "return math.max(0.4, 0.5, x, y) - math.min(x, y, z, 0.25)",
       fmax(0.5, fmax(x, y)) - fmin(fmin(x, y), fmin(z, 0.25))},
      {"", "return math.min(math.huge, x) + math.max(y, -math.huge)", x + y},
      {"", "return select(0.5 - x, y, z)", x < 0.5 ? y : z},
      {"", "return select(0.5, x, y) + select(-1, x, z) + select(2, y, 9)", x + z + y},
      {"", "return select(z, math.log(z), 0)", z > 0 ? log(z) : 0},
      {"local function sum(...) return select('#', ...) * ... end", "return sum(x, y)", 2 * x},
      {"local n = select(2, 5, 3)", "return n * x", 3 * x},
      {"local k = param('k', 3)",
       "local s = 0 for i = 1, k do s = s + (i == 2 and y or x) end return s", 2 * x + y},
      {"", "local s = 1 for _ = 1, 1000 do s = 1 + s * y end return s", 1 / (1 - y)},
  };
  for (int i = 0; i < KERF_COUNT(rows); i++) {
    const double value = value_of(traced(rows[i].prelude, rows[i].body), points[_i]);
    /* Powers, tangents and the like are rounded a few times more than libm's. */
    ck_assert_msg(fabs(value - rows[i].value) < 1e-13, "%s: %.17g, not %.17g", rows[i].body, value,
                  rows[i].value);
  }
}

START_TEST(numbers_are_printed_exactly_and_as_floats) {
  const case_field field = traced("", "return x * (1 / 3) + 4 * y");
  ASSERT_CONTAINS(field.text, "4.0");
  ck_assert_double_eq(value_of(field, (double[]){1, 0, 0}), 1.0 / 3);
}

START_TEST(equal_traces_give_equal_texts_whatever_came_before) {
  kerf_error error;
  case_field first, second;
  const char *alone = test_format("%s", traced("", "return 2 * y + math.sin(x)").text);
  ASSERT_OK(read_source("local sin = math.sin\n"
                        "return { source = function(x) return sin(x) * 5 end,\n"
                        "  mass = function(a, b) local c = 2 * b return c + sin(a) end }",
                        NULL, CASE_ANY, &first, &error));
  ASSERT_OK(case_field_read(case_root(file), "mass", CASE_ANY, 0, &second, &error));
  ck_assert_str_eq(second.text, alone);
  ck_assert_str_ne(first.text, alone);
}

START_TEST(a_constant_function_is_a_number) {
  kerf_error error;
  case_field field = traced("", "return 0 * x + math.sqrt(4) + (y - y)");
  ck_assert(!field.text && field.number == 2);
  ASSERT_OK(read_source("return {}", NULL, CASE_ANY, &field, &error));
  ck_assert(!field.text && field.number == 7 && field.value);
  ck_assert_int_eq(read_source(case_of("", "return -1"), NULL, CASE_POSITIVE, &field, &error),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "test.lua:2: source: returns -1 everywhere, but must give a");
}

static const char select_hint[] = "select(0.5 - x, a, b)";

/* A prelude, a body, and two parts of the message. */
static const char *const faults[][4] = {
    {"", "\nif x < 0.5 then return 1 end return 2", ":4: source: a position cannot be",
     select_hint},
    {"", "return 0.5 >= x and 1 or 2", ":3: source: a position cannot be compared with <=", ""},
    {"function f(a) return a > 0 end", "return f(x)", "cases/test.lua:1: source:", select_hint},
    {"", "local t = { x, y } table.sort(t) return t[1]", ":3: source: a position", select_hint},
    {"", "return x % 1", ":3: source: % cannot take a position", "math.sin"},
    {"", "return x // 1", ":3: source: // cannot", select_hint},
    {"", "return math.floor(x)", ":3: source: bad argument #1 to 'floor'", select_hint},
    {"", "return math.atan(y, x)", ":3: source: bad argument #1 to 'atan'", "tanh, abs, min"},
    {"", "return #string.format('%g', x)", ":3: source: bad argument", "traced once"},
    {"", "return #('a' .. x)", ":3: source: a position cannot be made into text", ""},
    {"", "for _ = 1, x do end return 1", ":3: source:", "traced once"},
    {"local t = { 4, 5 }", "return 2 * t[x]", ":3: source: attempt to perform", "traced once"},
    {"local t = { 4, 5 }", "return t[x]", ":2: source: returns a nil value", "traced once"},
    {"local t = { 4, 5 }", "return t[x] or 0", ":2: source: gives 4 at (1, 0, 0), but 0", "index"},
    {"", "return x == y and 1 or 0", ":3: source: a position cannot be compared with ==", ""},
    {"", "local a = 1\nif x == 0 then\nreturn 1\nend\nreturn a == 1 and x",
     ":4: source: gives 1 at (0, 0, 0), but 0 once", select_hint},
    {"", "\nreturn y ~= -0.37 and x or 9", ":4: source: gives 9 at (-0.37,", "== or ~="},
    {"local half = 7 / 3", "return z == half and 1 or 0", ":3: source: gives 1 at (2.33", ""},
    {"", "local r = math.sqrt(x * x + y * y)\nif r == 0 then return 1 end\nreturn math.sin(r) / r",
     ":4: source: gives 1 at (0, 0, 0)", ""},
    {"", "return x + math.random()", ":2: source: gives", "not on math.random"},
    {"local n = 0", "n = n + 1 return n * x", ":2: source: gives", "a variable that it changes"},
    {"", "return pcall(function() return x < 0 end) and 1 or 0", ":2: source: gives 1", ""},
    {"", "return x, y", ":2: source: returns a list of several", "one number"},
    {"", "", ":2: source: returns a nil value", "one number"},
    {"", "return x / 0", ":3: source: division by zero", ""},
    {"", "return x + math.huge", ":2: source: computes with inf", "finite"},
    {"", "return (-2)^x", ":3: source: a power that varies needs a positive base", ""},
    {"", "return math.log(x, 1)", ":3: source: the base of math.log", ""},
    {"", "return select(x, 1)", ":3: source: select takes three values", ""},
    {"", "return sin(x)", ":3: source: sin is not defined; did you mean math.sin?", ""},
    {"", "for i = 1, 3000 do x = math.sin(x) + i end return x", ":2: source: takes 6000", "5000"},
    {"", "while true do x = x + y end", ":3: source: has made over 100000 operations", ""},
};

START_TEST(what_cannot_be_traced_is_refused_at_its_line) {
  kerf_error error;
  case_field field;
  ck_assert_int_eq(
      read_source(case_of(faults[_i][0], faults[_i][1]), NULL, CASE_ANY, &field, &error),
      KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, faults[_i][2]);
  ASSERT_CONTAINS(error.message, faults[_i][3]);
}

START_TEST(a_position_kept_from_another_function_is_refused) {
  kerf_error error;
  case_field field;
  ASSERT_OK(read_source("local kept\n"
                        "return { source = function(x) kept = kept or x return x end,\n"
                        "  mass = function(x) return kept + x end }",
                        NULL, CASE_ANY, &field, &error));
  ck_assert_int_eq(case_field_read(case_root(file), "mass", CASE_ANY, 0, &field, &error),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "test.lua:3: mass: uses a position that another call has kept");
}

START_TEST(a_setting_may_give_a_function_or_its_param) {
  kerf_error error;
  case_field field;
  const char *text = case_of("local k = param('k', 1)", "return k * x");
  ASSERT_OK(read_source(text, SETTINGS("k=5"), CASE_ANY, &field, &error));
  ck_assert_double_eq(value_of(field, (double[]){2, 0, 0}), 10);
  ck_assert_int_eq(
      read_source(text, SETTINGS("source=function(x) return x % 2 end"), CASE_ANY, &field, &error),
      KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "test.lua: source: % cannot take a position");
  ASSERT_CONTAINS(error.message, "(from --set source=function");
  ck_assert_int_eq(read_source(text, SETTINGS("source=hot"), CASE_ANY, &field, &error),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "is \"hot\", but must be a finite number, or a function(x, y, z)");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("case fields");
  TCase *tests = test_case(suite, "fields");
  tcase_add_loop_test(tests, a_trace_has_the_values_of_its_function, 0, 2);
  tcase_add_test(tests, numbers_are_printed_exactly_and_as_floats);
  tcase_add_test(tests, equal_traces_give_equal_texts_whatever_came_before);
  tcase_add_test(tests, a_constant_function_is_a_number);
  tcase_add_loop_test(tests, what_cannot_be_traced_is_refused_at_its_line, 0, KERF_COUNT(faults));
  tcase_add_test(tests, a_position_kept_from_another_function_is_refused);
  tcase_add_test(tests, a_setting_may_give_a_function_or_its_param);
  return suite;
}
