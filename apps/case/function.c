/* Nothing here but the call itself is protected, so it uses only those parts of Lua's API that
 * neither allocate nor run metamethods. */
#include "apps/case/function.h"

#include "apps/case/file.h"

#include <string.h>

static bool take_number(lua_State *lua, int index, double *number) {
  *number = lua_tonumber(lua, index);
  return lua_type(lua, index) == LUA_TNUMBER;
}

static bool take_list(lua_State *lua, int index, int count, double *numbers) {
  bool good = lua_istable(lua, index) && lua_rawlen(lua, index) == (size_t)count;
  for (int i = 0; good && i < count; i++) {
    lua_rawgeti(lua, index, i + 1);
    good = take_number(lua, -1, &numbers[i]);
    lua_pop(lua, 1);
  }
  return good;
}

/* The part that the key at `index` names or numbers, or -1. */
static int part_of_key(lua_State *lua, int index, const char *parts) {
  if (lua_type(lua, index) != LUA_TSTRING) {
    const lua_Integer position = lua_tointeger(lua, index);
    return position >= 1 && position <= (lua_Integer)strlen(parts) ? (int)position - 1 : -1;
  }
  const char *part = strchr(parts, lua_tostring(lua, index)[0]);
  return lua_rawlen(lua, index) == 1 && part && *part ? (int)(part - parts) : -1;
}

static bool take_table_of_parts(lua_State *lua, const char *parts, int size, double *numbers) {
  memset(numbers, 0, strlen(parts) * size * sizeof *numbers);
  lua_pushnil(lua);
  while (lua_next(lua, 1)) {
    const int part = part_of_key(lua, 2, parts);
    if (part < 0 || !take_list(lua, 3, size, numbers + part * size))
      return false;
    lua_pop(lua, 1);
  }
  return true;
}

/* The stack holds the `returned` results and nothing else. */
static bool take_results(lua_State *lua, int returned, const case_signature *signature,
                         double *numbers) {
  bool good = true;
  if (signature->truth) {
    *numbers = returned == 1 && lua_toboolean(lua, 1);
    return returned == 1 && lua_isboolean(lua, 1);
  }
  if (returned == 1 && lua_istable(lua, 1) && take_list(lua, 1, signature->count, numbers))
    return true;
  if (returned == signature->count) {
    for (int i = 0; i < returned; i++)
      good = good && take_number(lua, i + 1, &numbers[i]);
    return good;
  }
  if (!signature->parts)
    return false;
  const int part_count = (int)strlen(signature->parts), size = signature->count / part_count;
  if (returned == 1 && lua_istable(lua, 1))
    return take_table_of_parts(lua, signature->parts, size, numbers);
  for (int i = 0; i < returned; i++)
    good = good && i < part_count && take_list(lua, i + 1, size, numbers + i * size);
  return good && returned == part_count;
}

static void describe_results(lua_State *lua, int returned, kerf_text *text) {
  enum { MOST_SHOWN = 12 };
  kerf_text_print(text, "returned %s", returned == 0 ? "nothing" : "");
  for (int i = 1; i <= returned && i <= MOST_SHOWN; i++) {
    kerf_text_print(text, "%s", i > 1 ? ", " : "");
    if (lua_type(lua, i) == LUA_TNUMBER)
      kerf_text_print(text, "%g", lua_tonumber(lua, i));
    else if (lua_istable(lua, i) && lua_rawlen(lua, i) > 0)
      kerf_text_print(text, "a list of %zu", (size_t)lua_rawlen(lua, i));
    else
      kerf_text_print(text, "%s%s", lua_isnil(lua, i) ? "" : "a ", luaL_typename(lua, i));
  }
}

static const case_value *find_function(const case_value *value, case_function function) {
  const case_value *found = value->function == function ? value : NULL;
  for (const case_value *inner = value->first; inner && !found; inner = inner->next)
    found = find_function(inner, function);
  return found;
}

/* Says why a call that ended with `code` is of no use. */
static void describe_fault(case_file *file, int code, const case_signature *signature,
                           double *results, kerf_text *text) {
  const int returned = lua_gettop(file->lua);
  if (code != LUA_OK) {
    kerf_error cause;
    const int line = case_sandbox_error(file, code, &cause);
    if (line > 0)
      kerf_text_print(text, "line %d: ", line);
    kerf_text_print(text, "%s", cause.message);
  } else if (take_results(file->lua, returned, signature, results)) {
    kerf_text_print(text, "returned");
    for (int i = 0; i < signature->count; i++)
      kerf_text_print(text, "%s %g", i > 0 ? "," : "", isnan(results[i]) ? NAN : results[i]);
    kerf_text_print(text, ", but every value must be finite");
  } else {
    describe_results(file->lua, returned, text);
    kerf_text_print(text, ", but must return %s", signature->wanted);
  }
}

kerf_status case_call(case_file *file, case_function function, const case_signature *signature,
                      const double *arguments, double *results, kerf_error *error) {
  lua_State *lua = file->lua;
  const int argument_count = (int)strlen(signature->arguments);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, function);
  for (int i = 0; i < argument_count; i++)
    if (signature->arguments[i] == '_')
      lua_pushlightuserdata(lua, NULL); /* nil would slip through `c and x or 0` */
    else
      lua_pushnumber(lua, arguments[i]);
  const int code = case_sandbox_call(file, argument_count), returned = lua_gettop(lua);
  bool good =
      code == LUA_OK && lua_checkstack(lua, 4) && take_results(lua, returned, signature, results);
  for (int i = 0; good && i < signature->count; i++)
    good = isfinite(results[i]);
  if (!good) {
    kerf_text fault = {0};
    for (int i = (int)strspn(signature->arguments, "_"); i < argument_count; i++)
      kerf_text_print(&fault, "%c = %.7g%s", signature->arguments[i], arguments[i],
                      i + 1 < argument_count ? ", " : ": ");
    lua_settop(lua, returned);
    describe_fault(file, code, signature, results, &fault);
    const case_value *value = find_function(file->root, function);
    case_blame(value ? value : file->root, NULL, error, "at %s", kerf_text_string(&fault));
    kerf_text_release(&fault);
  }
  lua_settop(lua, 0);
  return good ? KERF_OK : KERF_BAD_INPUT;
}

int case_parameter_place(case_file *file, case_function function, const char *name) {
  int place = 0;
  lua_rawgeti(file->lua, LUA_REGISTRYINDEX, function);
  for (int i = 1; lua_getlocal(file->lua, NULL, i); i++)
    place = strcmp(lua_getlocal(file->lua, NULL, i), name) == 0 ? i : place;
  lua_pop(file->lua, 1);
  return place;
}
