#include "generator/lua/host.h"

#include "runtime/base/watch.h"

#include <lualib.h>
#include <string.h>

/* Bad input is raised as { message }, and any other fault as a string. */
static int refuse(lua_State *L) {
  luaL_checkstring(L, 1);
  lua_createtable(L, 1, 0);
  lua_pushvalue(L, 1);
  lua_rawseti(L, -2, 1);
  return lua_error(L);
}

void kerf_host_check(lua_State *L, kerf_status status, const kerf_error *error) {
  if (status == KERF_OK)
    return;
  if (status != KERF_BAD_INPUT)
    luaL_error(L, "%s", error->message);
  lua_settop(L, 0);
  lua_pushstring(L, error->message);
  refuse(L);
}

/* The line that a level of the call stack is at, if that is in the named file. */
static int line_in(lua_State *L) {
  lua_Debug frame;
  const char *name = luaL_checkstring(L, 1);
  if (!lua_getstack(L, (int)luaL_checkinteger(L, 2), &frame) || !lua_getinfo(L, "Sl", &frame) ||
      frame.source[0] != '@' || strcmp(frame.source + 1, name) != 0)
    return 0;
  lua_pushinteger(L, frame.currentline);
  return 1;
}

enum { TICK = 100000, TICK_LIMIT = 2000, MEMORY_LIMIT_MB = 1024 };

static int *ticks_of(lua_State *L) {
  return lua_getextraspace(L);
}

static void count_instructions(lua_State *L, lua_Debug *where) {
  (void)where;
  if (++*ticks_of(L) > TICK_LIMIT || lua_gc(L, LUA_GCCOUNT) > MEMORY_LIMIT_MB << 10) {
    lua_sethook(L, NULL, 0, 0);
    luaL_error(L,
               "it takes over %d million instructions or %d MB; look for a loop that does not end",
               TICK_LIMIT / (1000000 / TICK), MEMORY_LIMIT_MB);
  }
}

/* Starts the limits on the user's file of this name, or with none ends them. */
static int limit(lua_State *L) {
  const char *name = luaL_optstring(L, 1, NULL);
  *ticks_of(L) = 0;
  kerf_watch_file(name);
  lua_sethook(L, count_instructions, name ? LUA_MASKCOUNT : 0, TICK);
  return 0;
}

static int open_host(lua_State *L) {
  lua_newtable(L);
  lua_pushcfunction(L, refuse);
  lua_setfield(L, -2, "refuse");
  lua_pushcfunction(L, line_in);
  lua_setfield(L, -2, "line_in");
  lua_pushcfunction(L, limit);
  lua_setfield(L, -2, "limit");
  lua_newtable(L);
  for (int i = 0; kerf_embedded_files[i].module; i++) {
    lua_newtable(L);
    lua_pushstring(L, kerf_embedded_files[i].module);
    lua_setfield(L, -2, "module");
    lua_pushstring(L, kerf_embedded_files[i].path);
    lua_setfield(L, -2, "path");
    lua_pushstring(L, kerf_embedded_files[i].text);
    lua_setfield(L, -2, "text");
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "files");
  return 1;
}

static int find_embedded(lua_State *L) {
  const char *module = luaL_checkstring(L, 1);
  for (const kerf_embedded *file = kerf_embedded_files; file->module; file++) {
    if (strcmp(file->module, module) != 0)
      continue;
    const char *name = lua_pushfstring(L, "@%s", file->path);
    if (luaL_loadbufferx(L, file->text, strlen(file->text), name, "t") != LUA_OK)
      return lua_error(L);
    return 1;
  }
  lua_pushfstring(L, "no embedded file is named %s", module);
  return 1;
}

static int open_libraries(lua_State *L) {
  static const luaL_Reg standard[] = {
      {LUA_GNAME, luaopen_base},       {LUA_LOADLIBNAME, luaopen_package},
      {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
      {LUA_MATHLIBNAME, luaopen_math}, {NULL, NULL}};
  for (const luaL_Reg *library = standard; library->name; library++)
    luaL_requiref(L, library->name, library->func, 1);
  luaL_requiref(L, "host", open_host, 0);
  luaL_requiref(L, "expr", kerf_host_open_expr, 0);
  luaL_requiref(L, "element", kerf_host_open_element, 0);

  /* Nothing comes from the disk, so the output depends on the request alone. */
  lua_getglobal(L, LUA_LOADLIBNAME);
  lua_createtable(L, 1, 0);
  lua_pushcfunction(L, find_embedded);
  lua_rawseti(L, -2, 1);
  lua_setfield(L, -2, "searchers");
  return 0;
}

static int add_traceback(lua_State *L) {
  if (lua_isstring(L, 1))
    luaL_traceback(L, L, lua_tostring(L, 1), 1);
  return 1;
}

static kerf_status call(lua_State *L, lua_CFunction job, void *context, kerf_error *error) {
  lua_settop(L, 0);
  lua_pushcfunction(L, add_traceback);
  lua_pushcfunction(L, job);
  lua_pushlightuserdata(L, context);
  if (lua_pcall(L, 1, 0, 1) == LUA_OK)
    return KERF_OK;
  if (!lua_istable(L, -1))
    return KERF_FAIL(error, "%s", lua_tostring(L, -1));
  lua_rawgeti(L, -1, 1);
  return KERF_REFUSE(error, "%s", lua_tostring(L, -1));
}

kerf_status kerf_host_run(lua_CFunction job, void *context, kerf_error *error) {
  lua_State *L = luaL_newstate();
  if (!L)
    return KERF_FAIL(error, "out of memory: cannot start Lua");
  kerf_status status = call(L, open_libraries, NULL, error);
  if (status == KERF_OK)
    status = call(L, job, context, error);
  lua_close(L);
  return status;
}
