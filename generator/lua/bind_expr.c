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

static int binary(lua_State *L, kerf_operation operation) {
  const kerf_expr left = to_expr(L, 1), right = to_expr(L, 2);
  return push(L, kerf_expr_binary(&workspace_of(L)->graph, operation, left, right));
}

static int add(lua_State *L) {
  return binary(L, KERF_ADD);
}
static int subtract(lua_State *L) {
  return binary(L, KERF_SUBTRACT);
}
static int multiply(lua_State *L) {
  return binary(L, KERF_MULTIPLY);
}
static int divide(lua_State *L) {
  return binary(L, KERF_DIVIDE);
}

static int negate(lua_State *L) {
  return push(L, kerf_expr_negate(&workspace_of(L)->graph, to_expr(L, 1)));
}

static int same(lua_State *L) {
  lua_pushboolean(L, to_expr(L, 1) == to_expr(L, 2));
  return 1;
}

static int compare(lua_State *L) {
  return luaL_error(L, "an expression cannot be compared: it has no value until the kernel runs");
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
  luaL_checktype(L, 1, LUA_TTABLE);
  clear_texts(work);
  work->listing = (kerf_listing){.type = luaL_checkstring(L, 2), .single = lua_toboolean(L, 3)};
  const int count = (int)luaL_len(L, 1);
  kerf_expr *roots = lua_newuserdatauv(L, count * sizeof *roots, 0);
  for (int i = 0; i < count; i++) {
    lua_geti(L, 1, i + 1);
    roots[i] = to_expr(L, -1);
    lua_pop(L, 1);
  }
  kerf_error error;
  kerf_host_check(
      L, kerf_expr_print(&work->graph, roots, count, &work->listing, &work->results, &error),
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
                                       {"__lt", compare}, {"__le", compare},   {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"symbol", symbol}, {"literal", literal}, {"print", print}, {NULL, NULL}};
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
