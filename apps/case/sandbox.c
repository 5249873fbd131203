/* The Lua state that a case runs in: it can compute, within limits, and reach nothing outside. */
#include "apps/case/trace.h"
#include "runtime/base/watch.h"

#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  MEMORY_LIMIT_MB = 512,
  TICK_INSTRUCTIONS = 10000,
  TICK_LIMIT = 20000, /* for the file, and again for each call of one of its functions */
};

/* Names from standard Lua that a case may test for, and find to be nil. */
static const char withheld[] =
    "os io require dofile loadfile package debug coroutine collectgarbage warn unpack";

case_file *case_sandbox_owner(lua_State *lua) {
  return *(case_file **)lua_getextraspace(lua);
}

static void *allocate(void *owner, void *block, size_t old_size, size_t size) {
  case_file *file = owner;
  const size_t others = file->bytes - (block ? old_size : 0);
  if (size > ((size_t)MEMORY_LIMIT_MB << 20) - others)
    return NULL;
  void *resized = NULL;
  if (size == 0)
    free(block);
  else if (!(resized = realloc(block, size)))
    return NULL;
  file->bytes = others + size;
  return resized;
}

static void note_line(lua_State *lua, lua_Debug *where, case_lines *path) {
  if (path->count < CASE_LINE_LIMIT && lua_getinfo(lua, "S", where) &&
      strcmp(where->short_src, CASE_CHUNK) == 0)
    path->lines[path->count++] = where->currentline;
}

static void count_instructions(lua_State *lua, lua_Debug *where) {
  case_file *file = case_sandbox_owner(lua);
  if (where->event == LUA_HOOKLINE) {
    note_line(lua, where, file->trace->path);
    return;
  }
  if (++file->ticks <= TICK_LIMIT)
    return;
  /* From now on every instruction fails, so that pcall cannot keep the loop going. */
  lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
  lua_getinfo(lua, "Sl", where);
  lua_pushfstring(lua, "%s:%d: still running after %d million instructions; is this loop endless?",
                  where->short_src, where->currentline, TICK_LIMIT * TICK_INSTRUCTIONS / 1000000);
  lua_error(lua);
}

void case_sandbox_watch(case_file *file, case_trace *trace) {
  file->trace = trace;
  lua_sethook(file->lua, count_instructions, LUA_MASKCOUNT | (trace ? LUA_MASKLINE : 0),
              TICK_INSTRUCTIONS);
}

int case_sandbox_call(case_file *file, int argument_count) {
  if (file->ticks > TICK_LIMIT)
    case_sandbox_watch(file, file->trace);
  file->ticks = 0;
  kerf_watch_file(file->path);
  const int code = lua_pcall(file->lua, argument_count, LUA_MULTRET, 0);
  kerf_watch_file(NULL);
  return code;
}

static bool names_withheld_global(const char *message) {
  case_phrase name;
  const char *mention = strstr(message, "(global '");
  return mention && sscanf(mention, "(global '%100[a-z]", name.text) == 1 &&
         case_word_index(withheld, name.text) >= 0;
}

int case_sandbox_error(case_file *file, int code, kerf_error *error) {
  static const char prefix[] = CASE_CHUNK ":";
  const bool is_text = lua_type(file->lua, -1) == LUA_TSTRING;
  const char *message = is_text ? lua_tostring(file->lua, -1) : "error() was given no message";
  int line = 0;
  if (strncmp(message, prefix, strlen(prefix)) == 0) {
    char *end = NULL;
    line = (int)strtol(message + strlen(prefix), &end, 10);
    message = end + strspn(end, ": ");
  }
  if (code == LUA_ERRMEM)
    kerf_error_set(error, "out of memory: a case may use %d MB; is a loop endless?",
                   MEMORY_LIMIT_MB);
  else if (names_withheld_global(message))
    kerf_error_set(error, "%s; a case has only the math, string, table and utf8 libraries",
                   message);
  else
    kerf_error_set(error, "%s", message);
  lua_pop(file->lua, 1);
  return line;
}

/* Standard output belongs to the command. */
static int print_to_standard_error(lua_State *lua) {
  const case_trace *trace = case_sandbox_owner(lua)->trace;
  const int count = lua_gettop(lua);
  if (trace && trace->probing) /* it has printed once already */
    return 0;
  for (int i = 1; i <= count; i++) {
    fprintf(stderr, "%s%s", i > 1 ? "\t" : "", luaL_tolstring(lua, i, NULL));
    lua_pop(lua, 1);
  }
  fputc('\n', stderr);
  return 0;
}

/* Left as nil, a misspelt variable would quietly select the default of the key it is given to. */
static int refuse_undefined_global(lua_State *lua) {
  const char *name = luaL_tolstring(lua, 2, NULL);
  if (case_word_index(withheld, name) >= 0)
    return 0;
  lua_getglobal(lua, LUA_MATHLIBNAME);
  if (lua_istable(lua, -1) && lua_getfield(lua, -1, name) != LUA_TNIL)
    return luaL_error(lua, "%s is not defined; did you mean math.%s?", name, name);
  return luaL_error(lua, "%s is not defined; give it a value first, or write \"%s\" for text", name,
                    name);
}

/* Passes the arguments on to the standard function that the running one replaces. */
static int call_original(lua_State *lua) {
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
  return lua_gettop(lua);
}

static int load_text_only(lua_State *lua) {
  enum { MODE = 3 };
  if (lua_gettop(lua) < MODE)
    lua_settop(lua, MODE);
  lua_pushliteral(lua, "t");
  lua_replace(lua, MODE);
  return call_original(lua);
}

/* Finalisers run at times that the case does not choose, and outside the instruction limit. */
static int set_metatable_without_finaliser(lua_State *lua) {
  const int count = lua_gettop(lua);
  if (lua_istable(lua, 2) && lua_getfield(lua, 2, "__gc") != LUA_TNIL)
    return luaL_error(lua, "a case cannot use __gc");
  lua_settop(lua, count);
  return call_original(lua);
}

static int seed_without_clock(lua_State *lua) {
  if (lua_gettop(lua) == 0)
    lua_pushinteger(lua, 0);
  return call_original(lua);
}

static const struct {
  const char *library, *name;
  lua_CFunction replacement; /* NULL to remove it */
} changes[] = {
    {LUA_GNAME, "collectgarbage", NULL},
    {LUA_GNAME, "dofile", NULL},
    {LUA_GNAME, "loadfile", NULL},
    {LUA_GNAME, "warn", NULL},
    {LUA_GNAME, "load", load_text_only},
    {LUA_GNAME, "next", case_ordered_next},
    {LUA_GNAME, "pairs", case_ordered_pairs},
    {LUA_GNAME, "print", print_to_standard_error},
    {LUA_GNAME, "setmetatable", set_metatable_without_finaliser},
    {LUA_MATHLIBNAME, "randomseed", seed_without_clock},
    {LUA_STRLIBNAME, "dump", NULL},
    {LUA_TABLIBNAME, "sort", case_stable_sort},
};

static int open_libraries(lua_State *lua) {
  static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                       {LUA_MATHLIBNAME, luaopen_math},
                                       {LUA_STRLIBNAME, luaopen_string},
                                       {LUA_TABLIBNAME, luaopen_table},
                                       {LUA_UTF8LIBNAME, luaopen_utf8}};
  for (int i = 0; i < KERF_COUNT(libraries); i++)
    luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
  for (int i = 0; i < KERF_COUNT(changes); i++) {
    lua_settop(lua, 0);
    lua_getglobal(lua, changes[i].library);
    lua_getfield(lua, 1, changes[i].name);
    if (changes[i].replacement)
      lua_pushcclosure(lua, changes[i].replacement, 1);
    else
      lua_pushnil(lua);
    lua_setfield(lua, 1, changes[i].name);
  }
  lua_getglobal(lua, LUA_MATHLIBNAME);
  lua_getfield(lua, -1, "randomseed");
  lua_call(lua, 0, 0);
  case_symbols_open(lua);

  lua_pushglobaltable(lua);
  lua_newtable(lua);
  lua_pushcfunction(lua, refuse_undefined_global);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  return 0;
}

kerf_status case_sandbox_create(case_file *file, kerf_error *error) {
  file->lua = lua_newstate(allocate, file);
  if (file->lua) {
    *(case_file **)lua_getextraspace(file->lua) = file;
    case_sandbox_watch(file, NULL);
    lua_pushcfunction(file->lua, open_libraries);
  }
  if (!file->lua || case_sandbox_call(file, 0) != LUA_OK)
    return KERF_FAIL(error, "out of memory: cannot start Lua");
  return KERF_OK;
}
