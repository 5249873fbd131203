/* The module `expr`: Lua's operators build the expression graph. */
#include "generator/expr/expr.h"
#include "generator/lua/host.h"

#include <math.h>
#include <string.h>

#define EXPR "kerf.expr"

/* One for each Lua state, and the first upvalue of every function here. The texts live here so
 * that a Lua error cannot leak them. */
typedef struct {
  kerf_expr_graph graph;
  kerf_listing listing;
  kerf_text results;
} workspace;

static workspace *workspace_of(lua_State *L) {
  return lua_touserdata(L, lua_upvalueindex(1));
}

static void clear_texts(workspace *work) {
  kerf_text_release(&work->listing.fixed);
  kerf_text_release(&work->listing.varying);
  kerf_text_release(&work->results);
}

static int release(lua_State *L) {
  workspace *work = lua_touserdata(L, 1);
  clear_texts(work);
  kerf_pool_release(&work->graph.pool);
  return 0;
}

static kerf_expr checked(lua_State *L, kerf_expr expr) {
  if (expr == KERF_NO_EXPR)
    luaL_error(L, "out of memory for expressions");
  return expr;
}

static int push(lua_State *L, kerf_expr expr) {
  *(kerf_expr *)lua_newuserdatauv(L, sizeof expr, 0) = checked(L, expr);
  luaL_setmetatable(L, EXPR);
  return 1;
}

static kerf_expr to_expr(lua_State *L, int index) {
  if (lua_type(L, index) == LUA_TNUMBER)
    return checked(L, kerf_expr_constant(&workspace_of(L)->graph, lua_tonumber(L, index)));
  const kerf_expr *expr = luaL_testudata(L, index, EXPR);
  if (!expr)
    return luaL_error(L, "expected a number or an expression, not %s", luaL_typename(L, index));
  return *expr;
}

/* Lua asks the left operand first, and a right one such as a complex value has its own arithmetic.
 */
static bool defers(lua_State *L, const char *event) {
  if (lua_type(L, 2) != LUA_TTABLE || luaL_getmetafield(L, 2, event) == LUA_TNIL)
    return false;
  lua_insert(L, 1);
  lua_call(L, 2, 1);
  return true;
}

static int binary(lua_State *L, kerf_operation operation) {
  const kerf_expr left = to_expr(L, 1), right = to_expr(L, 2);
  return push(L, kerf_expr_binary(&workspace_of(L)->graph, operation, left, right));
}

static int add(lua_State *L) {
  return defers(L, "__add") ? 1 : binary(L, KERF_ADD);
}
static int subtract(lua_State *L) {
  return defers(L, "__sub") ? 1 : binary(L, KERF_SUBTRACT);
}
static int multiply(lua_State *L) {
  return defers(L, "__mul") ? 1 : binary(L, KERF_MULTIPLY);
}
static int divide(lua_State *L) {
  if (defers(L, "__div"))
    return 1;
  const kerf_expr divisor = to_expr(L, 2);
  if (divisor == kerf_expr_constant(&workspace_of(L)->graph, 0))
    return luaL_error(L, "division by zero");
  return binary(L, KERF_DIVIDE);
}

static int negate(lua_State *L) {
  return push(L, kerf_expr_negate(&workspace_of(L)->graph, to_expr(L, 1)));
}

static int call(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  for (int function = 0; function < KERF_FUNCTION_COUNT; function++)
    if (strcmp(name, kerf_function_names[function]) == 0) {
      const kerf_expr x = to_expr(L, 2), y = function >= KERF_WHEN ? to_expr(L, 3) : KERF_NO_EXPR;
      return push(L, kerf_expr_call(&workspace_of(L)->graph, (kerf_function)function, x, y));
    }
  return luaL_error(L, "there is no function %s", name);
}

static int power(lua_State *L) {
  kerf_expr_graph *graph = &workspace_of(L)->graph;
  const kerf_expr base = to_expr(L, 1), exponent = to_expr(L, 2);
  if (graph->nodes[base].operation == KERF_CONSTANT && graph->nodes[base].value <= 0 &&
      graph->nodes[exponent].operation != KERF_CONSTANT)
    return luaL_error(L, "a power that varies needs a positive base");
  return push(L, kerf_expr_power(graph, base, exponent));
}

static int number(lua_State *L) {
  const kerf_expr expr = to_expr(L, 1);
  const kerf_expr_node *node = &workspace_of(L)->graph.nodes[expr];
  if (node->operation == KERF_CONSTANT)
    lua_pushnumber(L, node->value);
  else
    lua_pushnil(L);
  return 1;
}

/* In memory that stays on the stack. */
static kerf_exprs to_list(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  const int count = (int)luaL_len(L, index);
  kerf_expr *items = lua_newuserdatauv(L, count * sizeof *items, 0);
  for (int i = 0; i < count; i++) {
    lua_geti(L, index, i + 1);
    items[i] = to_expr(L, -1);
    lua_pop(L, 1);
  }
  return (kerf_exprs){items, count};
}

static int push_list(lua_State *L, const kerf_expr *items, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    push(L, items[i]);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

typedef kerf_status transformation(kerf_expr_graph *graph, kerf_exprs roots, kerf_exprs symbols,
                                   const kerf_expr *given, kerf_expr *results, kerf_error *error);

static int transform(lua_State *L, transformation *apply) {
  const kerf_exprs roots = to_list(L, 1), symbols = to_list(L, 2), given = to_list(L, 3);
  const bool backwards = apply == kerf_expr_reverse;
  const int count = backwards ? symbols.count : roots.count;
  luaL_argcheck(L, given.count == (backwards ? roots.count : symbols.count), 3,
                "has the wrong length");
  kerf_expr *results = lua_newuserdatauv(L, count * sizeof *results, 0);
  kerf_error error;
  kerf_host_check(L, apply(&workspace_of(L)->graph, roots, symbols, given.items, results, &error),
                  &error);
  return push_list(L, results, count);
}

static int thaw(lua_State *L) {
  const kerf_exprs roots = to_list(L, 1);
  kerf_expr *results = lua_newuserdatauv(L, roots.count * sizeof *results, 0);
  kerf_error error;
  kerf_host_check(L, kerf_expr_thaw(&workspace_of(L)->graph, roots, results, &error), &error);
  return push_list(L, results, roots.count);
}

static int parts(lua_State *L) {
  static const char *const names[] = {"constant", "symbol", "negate", "+", "-", "*", "/"};
  const kerf_expr expr = to_expr(L, 1);
  const kerf_expr_node node = workspace_of(L)->graph.nodes[expr];
  lua_pushinteger(L, expr);
  lua_pushstring(L, node.operation == KERF_CALL ? kerf_function_names[node.function]
                                                : names[node.operation]);
  const int count = (node.left != KERF_NO_EXPR) + (node.right != KERF_NO_EXPR);
  for (int i = 0; i < count; i++)
    push(L, i ? node.right : node.left);
  return 2 + count;
}

static int substitute(lua_State *L) {
  return transform(L, kerf_expr_substitute);
}
static int forward(lua_State *L) {
  return transform(L, kerf_expr_forward);
}
static int reverse(lua_State *L) {
  return transform(L, kerf_expr_reverse);
}

static int fingerprints(lua_State *L) {
  const kerf_exprs roots = to_list(L, 1);
  int64_t *results = lua_newuserdatauv(L, roots.count * sizeof *results, 0);
  kerf_error error;
  kerf_host_check(L, kerf_expr_fingerprints(&workspace_of(L)->graph, roots, results, &error),
                  &error);
  lua_createtable(L, roots.count, 0);
  for (int i = 0; i < roots.count; i++) {
    lua_pushinteger(L, results[i]);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int same(lua_State *L) {
  lua_pushboolean(L, to_expr(L, 1) == to_expr(L, 2));
  return 1;
}

static int compare(lua_State *L) {
  return luaL_error(L, "an expression cannot be compared: it has no value until the kernel runs; "
                       "use select(a - b, if_greater, otherwise)");
}

static int symbol(lua_State *L) {
  return push(
      L, kerf_expr_symbol(&workspace_of(L)->graph, luaL_checkstring(L, 1), lua_toboolean(L, 2)));
}

static int literal(lua_State *L) {
  workspace *work = workspace_of(L);
  const double value = luaL_checknumber(L, 1);
  const bool single = lua_toboolean(L, 2);
  if (!isfinite(single ? (float)value : value))
    return luaL_error(L, "no %s literal is %f", single ? "float" : "double", value);
  kerf_error error;
  clear_texts(work);
  kerf_expr_literal(&work->results, value, single);
  kerf_host_check(L, kerf_text_check(&work->results, &error), &error);
  lua_pushstring(L, kerf_text_string(&work->results));
  return 1;
}

static void set_lines(lua_State *L, const char *key, const kerf_text *text) {
  lua_newtable(L);
  lua_Integer count = 0;
  for (const char *line = kerf_text_string(text); *line;) {
    const size_t length = strcspn(line, "\n");
    lua_pushlstring(L, line, length);
    lua_rawseti(L, -2, ++count);
    line += length + 1;
  }
  lua_setfield(L, -2, key);
}

static int print(lua_State *L) {
  workspace *work = workspace_of(L);
  clear_texts(work);
  work->listing = (kerf_listing){.type = luaL_checkstring(L, 2), .single = lua_toboolean(L, 3)};
  const kerf_exprs roots = to_list(L, 1);
  kerf_error error;
  kerf_host_check(L,
                  kerf_expr_print(&work->graph, roots.items, roots.count, &work->listing,
                                  &work->results, &error),
                  &error);
  lua_newtable(L);
  set_lines(L, "fixed", &work->listing.fixed);
  set_lines(L, "varying", &work->listing.varying);
  set_lines(L, "results", &work->results);
  lua_pushinteger(L, work->listing.fixed_flops);
  lua_setfield(L, -2, "fixed_flops");
  lua_pushinteger(L, work->listing.varying_flops);
  lua_setfield(L, -2, "varying_flops");
  return 1;
}

int kerf_host_open_expr(lua_State *L) {
  static const luaL_Reg operators[] = {{"__add", add},    {"__sub", subtract}, {"__mul", multiply},
                                       {"__div", divide}, {"__unm", negate},   {"__eq", same},
                                       {"__lt", compare}, {"__le", compare},   {"__pow", power},
                                       {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"symbol", symbol},   {"literal", literal}, {"print", print},
      {"call", call},       {"number", number},   {"substitute", substitute},
      {"forward", forward}, {"reverse", reverse}, {"fingerprints", fingerprints},
      {"thaw", thaw},       {"parts", parts},     {NULL, NULL}};
  *(workspace *)lua_newuserdatauv(L, sizeof(workspace), 0) = (workspace){0};
  const int work = lua_gettop(L);
  lua_newtable(L);
  lua_pushcfunction(L, release);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, work);

  luaL_newmetatable(L, EXPR);
  lua_pushvalue(L, work);
  luaL_setfuncs(L, operators, 1);
  lua_newtable(L);
  lua_pushvalue(L, work);
  luaL_setfuncs(L, functions, 1);
  return 1;
}
