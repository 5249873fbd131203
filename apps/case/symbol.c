/* Symbols in a case's Lua: its operators and `math` build the generator's expression graph. */
#include "apps/case/trace.h"

#include <lualib.h>

#define SYMBOL "position" /* as Lua's own messages call it */

enum { OPERATION_LIMIT = 100000 };

/* A symbol, or a number with no values. */
typedef struct {
  kerf_expr expr;
  const double *values;
  double number;
} operand;

static case_trace *trace_of(lua_State *lua) {
  return case_sandbox_owner(lua)->trace;
}

/* Raises an error at the nearest line of Lua, even from inside a function such as table.sort. */
static int refuse(lua_State *lua, const char *message) {
  lua_Debug frame;
  int level = 1;
  if (trace_of(lua))
    trace_of(lua)->refused = true;
  while (lua_getstack(lua, level, &frame) && lua_getinfo(lua, "l", &frame) && frame.currentline < 0)
    level++;
  luaL_where(lua, level);
  lua_pushstring(lua, message);
  lua_concat(lua, 2);
  return lua_error(lua);
}

const case_symbol *case_symbol_test(lua_State *lua, int index) {
  const case_symbol *symbol = luaL_testudata(lua, index, SYMBOL);
  return symbol && trace_of(lua) && symbol->trace == trace_of(lua)->number ? symbol : NULL;
}

static kerf_expr checked(lua_State *lua, kerf_expr expr) {
  if (expr == KERF_NO_EXPR)
    refuse(lua, "out of memory for expressions");
  return expr;
}

static operand to_operand(lua_State *lua, int index) {
  const case_symbol *symbol = case_symbol_test(lua, index);
  if (symbol)
    return (operand){.expr = symbol->expr, .values = symbol->values};
  if (!trace_of(lua) || luaL_testudata(lua, index, SYMBOL))
    refuse(lua, "uses a position that another call has kept; compute it afresh from x, y and z");
  if (!lua_isnumber(lua, index))
    refuse(lua, lua_pushfstring(lua, "attempt to perform arithmetic on a %s value",
                                luaL_typename(lua, index)));
  const double number = lua_tonumber(lua, index);
  return (operand){checked(lua, kerf_expr_constant(&trace_of(lua)->graph, number)), NULL, number};
}

static double value_at(operand of, int probe) {
  return of.values ? of.values[probe] : of.number;
}

/* Pushes a symbol, and gives its values to fill. */
static double *push(lua_State *lua, kerf_expr expr) {
  case_trace *trace = trace_of(lua);
  if (++trace->operations > OPERATION_LIMIT)
    refuse(lua, lua_pushfstring(lua, "has made over %d operations on positions; use fewer terms",
                                OPERATION_LIMIT));
  case_symbol *symbol =
      lua_newuserdatauv(lua, sizeof *symbol + trace->probe_count * sizeof(double), 0);
  *symbol = (case_symbol){.trace = trace->number, .expr = checked(lua, expr)};
  luaL_setmetatable(lua, SYMBOL);
  return symbol->values;
}

void case_symbol_push(lua_State *lua, int axis) {
  static const char *const names[] = {"x",    "y",    "z",    "a[1]", "a[2]", "a[3]",
                                      "a[4]", "a[5]", "a[6]", "a[7]", "a[8]"};
  case_trace *trace = trace_of(lua);
  double *values = push(lua, kerf_expr_symbol(&trace->graph, names[axis], true));
  for (int p = 0; p < trace->probe_count; p++)
    values[p] = trace->probes[p][axis];
}

/* Operators. The upvalue is a kerf_operation. */

static double compute(kerf_operation operation, double a, double b) {
  switch (operation) {
  case KERF_NEGATE:
    return -a;
  case KERF_ADD:
    return a + b;
  case KERF_SUBTRACT:
    return a - b;
  case KERF_MULTIPLY:
    return a * b;
  default:
    return a / b;
  }
}

static int arithmetic(lua_State *lua) {
  const kerf_operation operation = (kerf_operation)lua_tointeger(lua, lua_upvalueindex(1));
  const operand a = to_operand(lua, 1), b = to_operand(lua, 2);
  kerf_expr_graph *graph = &trace_of(lua)->graph;
  if (operation == KERF_DIVIDE && b.expr == kerf_expr_constant(graph, 0))
    return refuse(lua, "division by zero");
  double *values =
      push(lua, operation == KERF_NEGATE ? kerf_expr_negate(graph, a.expr)
                                         : kerf_expr_binary(graph, operation, a.expr, b.expr));
  for (int p = 0; p < trace_of(lua)->probe_count; p++)
    values[p] = compute(operation, value_at(a, p), value_at(b, p));
  return 1;
}

static int power(lua_State *lua) {
  const operand base = to_operand(lua, 1), exponent = to_operand(lua, 2);
  if (!base.values && base.number <= 0)
    return refuse(lua, "a power that varies needs a positive base; for (-1)^x, use math.cos");
  double *values = push(lua, kerf_expr_power(&trace_of(lua)->graph, base.expr, exponent.expr));
  for (int p = 0; p < trace_of(lua)->probe_count; p++) {
    const double a = value_at(base, p), b = value_at(exponent, p);
    values[p] = b == 2 ? a * a : pow(a, b); /* as Lua has it */
  }
  return 1;
}

static int refuse_operator(lua_State *lua) {
  return refuse(lua, lua_tostring(lua, lua_upvalueindex(1)));
}

static void make_metatable(lua_State *lua) {
  static const char *const operators[] = {[KERF_NEGATE] = "__unm",
                                          [KERF_ADD] = "__add",
                                          [KERF_SUBTRACT] = "__sub",
                                          [KERF_MULTIPLY] = "__mul",
                                          [KERF_DIVIDE] = "__div"};
  static const char *const refusals[][2] = {
      {"__lt", "a position cannot be compared with < or >; " CASE_USE_SELECT},
      {"__le", "a position cannot be compared with <= or >=; " CASE_USE_SELECT},
      {"__eq", "a position cannot be compared with == or ~=; " CASE_USE_SELECT},
      {"__mod", "% cannot take a position; for a pattern that repeats, use math.sin, as in "
                "select(math.sin(k * x), a, b)"},
      {"__idiv", "// cannot take a position; for a step, " CASE_USE_SELECT},
      {"__concat", "a position cannot be made into text, as it has no one value; use arithmetic"},
      {"__tostring", "a position cannot be printed, as it has no one value; use a monitor"}};
  luaL_newmetatable(lua, SYMBOL);
  for (int operation = KERF_NEGATE; operation <= KERF_DIVIDE; operation++) {
    lua_pushinteger(lua, operation);
    lua_pushcclosure(lua, arithmetic, 1);
    lua_setfield(lua, -2, operators[operation]);
  }
  for (int i = 0; i < KERF_COUNT(refusals); i++) {
    lua_pushstring(lua, refusals[i][1]);
    lua_pushcclosure(lua, refuse_operator, 1);
    lua_setfield(lua, -2, refusals[i][0]);
  }
  lua_pushcfunction(lua, power);
  lua_setfield(lua, -2, "__pow");
  lua_pushboolean(lua, false);
  lua_setfield(lua, -2, "__metatable");
  lua_pop(lua, 1);
}

/* Functions. The upvalues are Lua's own function or nil, and a row of the table below. */

typedef struct math_function math_function;

struct math_function {
  const char *name;
  int (*trace)(lua_State *lua, const math_function *function);
  double (*of_one)(double x);
  kerf_expr (*build)(kerf_expr_graph *graph, kerf_expr x, int sign); /* or NULL, for `call` */
  kerf_function call;
  int sign;
};

static kerf_expr call(kerf_expr_graph *graph, kerf_function function, kerf_expr x) {
  return kerf_expr_call(graph, function, x, KERF_NO_EXPR);
}

static kerf_expr choose(kerf_expr_graph *graph, kerf_expr condition, kerf_expr a, kerf_expr b) {
  const kerf_expr when = kerf_expr_call(graph, KERF_WHEN, condition, a);
  return kerf_expr_binary(graph, KERF_ADD, when, kerf_expr_call(graph, KERF_UNLESS, condition, b));
}

static kerf_expr build_abs(kerf_expr_graph *graph, kerf_expr x, int sign) {
  (void)sign;
  return choose(graph, x, x, kerf_expr_negate(graph, x));
}

static kerf_expr build_tan(kerf_expr_graph *graph, kerf_expr x, int sign) {
  (void)sign;
  const kerf_expr sine = call(graph, KERF_SIN, x);
  return kerf_expr_binary(graph, KERF_DIVIDE, sine, call(graph, KERF_COS, x));
}

/* cosh, and from it sinh = cosh tanh, which keeps its digits near 0. */
static kerf_expr build_hyperbolic(kerf_expr_graph *graph, kerf_expr x, int sign) {
  const kerf_expr rising = call(graph, KERF_EXP, x);
  const kerf_expr falling = call(graph, KERF_EXP, kerf_expr_negate(graph, x));
  const kerf_expr sum = kerf_expr_binary(graph, KERF_ADD, rising, falling);
  const kerf_expr mean = kerf_expr_binary(graph, KERF_MULTIPLY, sum, kerf_expr_constant(graph, .5));
  return sign > 0 ? mean : kerf_expr_binary(graph, KERF_MULTIPLY, mean, call(graph, KERF_TANH, x));
}

static int trace_one(lua_State *lua, const math_function *function) {
  const operand x = to_operand(lua, 1);
  kerf_expr_graph *graph = &trace_of(lua)->graph;
  double *values = push(lua, function->build ? function->build(graph, x.expr, function->sign)
                                             : call(graph, function->call, x.expr));
  for (int p = 0; p < trace_of(lua)->probe_count; p++)
    values[p] = function->of_one(value_at(x, p));
  return 1;
}

static int trace_log(lua_State *lua, const math_function *function) {
  if (lua_isnoneornil(lua, 2))
    return trace_one(lua, function);
  const operand x = to_operand(lua, 1), base = to_operand(lua, 2);
  kerf_expr_graph *graph = &trace_of(lua)->graph;
  if (!base.values && (base.number <= 0 || base.number == 1))
    return refuse(lua, "the base of math.log must be positive, and not 1");
  const kerf_expr above = call(graph, KERF_LOG, x.expr), below = call(graph, KERF_LOG, base.expr);
  double *values = push(lua, kerf_expr_binary(graph, KERF_DIVIDE, above, below));
  for (int p = 0; p < trace_of(lua)->probe_count; p++) {
    const double a = value_at(x, p), b = value_at(base, p);
    values[p] = b == 2 ? log2(a) : b == 10 ? log10(a) : log(a) / log(b); /* as Lua has it */
  }
  return 1;
}

/* A search often starts from math.huge, which no kernel can hold and which never wins. */
static int trace_extreme(lua_State *lua, const math_function *function) {
  const int count = lua_gettop(lua), sign = function->sign;
  lua_pushvalue(lua, 1);
  for (int i = 2; i <= count; i++) {
    const operand best = to_operand(lua, -1), next = to_operand(lua, i);
    kerf_expr_graph *graph = &trace_of(lua)->graph;
    kerf_expr expr = sign * best.number == -INFINITY ? next.expr : best.expr;
    if (sign * best.number != -INFINITY && sign * next.number != -INFINITY) {
      const kerf_expr lead = kerf_expr_binary(graph, KERF_SUBTRACT, next.expr, best.expr);
      expr = choose(graph, sign > 0 ? lead : kerf_expr_negate(graph, lead), next.expr, best.expr);
    }
    double *values = push(lua, expr);
    for (int p = 0; p < trace_of(lua)->probe_count; p++)
      values[p] = value_at(sign * value_at(next, p) > sign * value_at(best, p) ? next : best, p);
    lua_remove(lua, -2);
  }
  return 1;
}

static const math_function functions[] = {
    {"sqrt", trace_one, sqrt, .call = KERF_SQRT},
    {"exp", trace_one, exp, .call = KERF_EXP},
    {"log", trace_log, log, .call = KERF_LOG},
    {"log1p", trace_one, log1p, .call = KERF_LOG1P},
    {"sin", trace_one, sin, .call = KERF_SIN},
    {"cos", trace_one, cos, .call = KERF_COS},
    {"tan", trace_one, tan, .build = build_tan},
    {"sinh", trace_one, sinh, .build = build_hyperbolic, .sign = -1},
    {"cosh", trace_one, cosh, .build = build_hyperbolic, .sign = 1},
    {"tanh", trace_one, tanh, .call = KERF_TANH},
    {"abs", trace_one, fabs, .build = build_abs},
    {"min", trace_extreme, .sign = -1},
    {"max", trace_extreme, .sign = 1}};

/* Lua's functions are called in this frame, so that their errors keep their names and lines. */
static int apply(lua_State *lua) {
  const math_function *function = lua_touserdata(lua, lua_upvalueindex(2));
  const lua_CFunction original = lua_tocfunction(lua, lua_upvalueindex(1));
  for (int i = lua_gettop(lua); i > 0; i--)
    if (lua_type(lua, i) == LUA_TUSERDATA)
      return function->trace(lua, function);
  if (original)
    return original(lua);
  lua_pushnumber(lua, function->of_one(luaL_checknumber(lua, 1)));
  return 1;
}

static int select_branch(lua_State *lua) {
  const bool plain = lua_type(lua, 1) != LUA_TUSERDATA;
  const bool is_load = case_sandbox_owner(lua)->arguments.timed; /* which may be called plainly */
  if (plain &&
      (!(trace_of(lua) || is_load) || lua_gettop(lua) != 3 || lua_type(lua, 1) != LUA_TNUMBER))
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
  if (lua_gettop(lua) != 3)
    return refuse(lua, "select takes three values here; " CASE_USE_SELECT);
  if (plain) {
    lua_pushvalue(lua, lua_tonumber(lua, 1) > 0 ? 2 : 3);
    return 1;
  }
  const operand condition = to_operand(lua, 1), a = to_operand(lua, 2), b = to_operand(lua, 3);
  double *values = push(lua, choose(&trace_of(lua)->graph, condition.expr, a.expr, b.expr));
  for (int p = 0; p < trace_of(lua)->probe_count; p++)
    values[p] = value_at(value_at(condition, p) > 0 ? a : b, p);
  return 1;
}

void case_symbols_open(lua_State *lua) {
  make_metatable(lua);
  lua_getglobal(lua, LUA_MATHLIBNAME);
  for (int i = 0; i < KERF_COUNT(functions); i++) {
    lua_getfield(lua, -1, functions[i].name);
    lua_pushlightuserdata(lua, (void *)&functions[i]);
    lua_pushcclosure(lua, apply, 2);
    lua_setfield(lua, -2, functions[i].name);
  }
  lua_pop(lua, 1);
  lua_getglobal(lua, "select");
  lua_pushcclosure(lua, select_branch, 1);
  lua_setglobal(lua, "select");
}
