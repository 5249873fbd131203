/* Lua seeds its string hashes and its sorting pivots afresh in every process. These replacements
 * make a case compute the same thing in the command, in the solver and on every rank. */
#include "apps/case/file.h"

static bool key_precedes(lua_State *lua, int a, int b) {
  const int type = lua_type(lua, a);
  if (type != lua_type(lua, b))
    return type < lua_type(lua, b);
  if (type == LUA_TNUMBER || type == LUA_TSTRING)
    return lua_compare(lua, a, b, LUA_OPLT);
  if (type == LUA_TBOOLEAN)
    return lua_toboolean(lua, a) < lua_toboolean(lua, b);
  return luaL_error(lua, "keys that are %ss have no repeatable order; use numbers or text",
                    lua_typename(lua, type));
}

typedef struct {
  lua_State *lua;
  int list, spare; /* stack positions */
  int comparison;  /* that of the case's function, or 0 */
  bool keys;
} sorting;

/* Whether the value on top of the stack goes before the one under it. */
static bool top_precedes(const sorting *sort) {
  lua_State *lua = sort->lua;
  if (sort->keys)
    return key_precedes(lua, -1, -2);
  if (!sort->comparison)
    return lua_compare(lua, -1, -2, LUA_OPLT);
  lua_pushvalue(lua, sort->comparison);
  lua_pushvalue(lua, -2);
  lua_pushvalue(lua, -4);
  lua_call(lua, 2, 1);
  const bool precedes = lua_toboolean(lua, -1);
  lua_pop(lua, 1);
  return precedes;
}

/* Merges the sorted runs [low, middle) and [middle, end) of the list. */
static void merge(const sorting *sort, lua_Integer low, lua_Integer middle, lua_Integer end) {
  lua_State *lua = sort->lua;
  for (lua_Integer i = low; i < middle; i++) {
    lua_geti(lua, sort->list, i);
    lua_rawseti(lua, sort->spare, i - low + 1);
  }
  for (lua_Integer left = low, right = middle, next = low; left < middle; next++) {
    lua_rawgeti(lua, sort->spare, left - low + 1);
    lua_geti(lua, sort->list, right < end ? right : low);
    const bool from_right = right < end && top_precedes(sort);
    lua_remove(lua, from_right ? -2 : -1);
    lua_seti(lua, sort->list, next);
    left += !from_right;
    right += from_right;
  }
}

static void merge_sort(sorting sort, lua_Integer count) {
  lua_newtable(sort.lua);
  sort.spare = lua_gettop(sort.lua);
  for (lua_Integer width = 1; width < count; width *= 2)
    for (lua_Integer low = 1; low + width <= count; low += 2 * width)
      merge(&sort, low, low + width, low + 2 * width <= count ? low + 2 * width : count + 1);
  lua_pop(sort.lua, 1);
}

int case_stable_sort(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const bool has_comparison = !lua_isnoneornil(lua, 2);
  if (has_comparison)
    luaL_checktype(lua, 2, LUA_TFUNCTION);
  merge_sort((sorting){.lua = lua, .list = 1, .comparison = has_comparison ? 2 : 0},
             luaL_len(lua, 1));
  return 0;
}

int case_push_keys(lua_State *lua, int table) {
  table = lua_absindex(lua, table);
  luaL_checkstack(lua, 10, NULL);
  lua_newtable(lua);
  const int list = lua_gettop(lua);
  int count = 0;
  lua_pushnil(lua);
  while (lua_next(lua, table)) {
    lua_copy(lua, -2, -1);
    lua_rawseti(lua, list, ++count);
  }
  merge_sort((sorting){.lua = lua, .list = list, .keys = true}, count);
  return count;
}

int case_ordered_next(lua_State *lua) {
  enum { TABLE = 1, PREVIOUS, BEST, KEY };
  luaL_checktype(lua, TABLE, LUA_TTABLE);
  lua_settop(lua, PREVIOUS);
  lua_settop(lua, KEY);
  while (lua_next(lua, TABLE)) {
    lua_pop(lua, 1);
    if ((lua_isnil(lua, PREVIOUS) || key_precedes(lua, PREVIOUS, KEY)) &&
        (lua_isnil(lua, BEST) || key_precedes(lua, KEY, BEST)))
      lua_copy(lua, KEY, BEST);
  }
  if (lua_isnil(lua, BEST))
    return 1;
  lua_pushvalue(lua, BEST);
  lua_rawget(lua, TABLE);
  return 2;
}

/* The upvalues are the table, its sorted keys and the number of them visited. */
static int visit_next_key(lua_State *lua) {
  lua_Integer visited = lua_tointeger(lua, lua_upvalueindex(3));
  while (lua_rawgeti(lua, lua_upvalueindex(2), ++visited) != LUA_TNIL) {
    lua_pushinteger(lua, visited);
    lua_replace(lua, lua_upvalueindex(3));
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL)
      return 2;
    lua_pop(lua, 2); /* the loop has removed this key */
  }
  return 1;
}

int case_ordered_pairs(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 1);
  if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 3);
    return 3;
  }
  case_push_keys(lua, 1);
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, visit_next_key, 3);
  return 1;
}
