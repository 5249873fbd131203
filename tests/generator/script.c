#include "tests/generator/script.h"

#include "generator/lua/host.h"

/* Lists the script among the embedded files, so that templates find their place in it. */
static const char *const prelude =
    "local text = ...\n"
    "expr, host, template = require('expr'), require('host'), require('template')\n"
    "table.insert(host.files, 1, { module = 'script', path = 'script.lua', text = text })\n"
    "return assert(load(text, '@script.lua'))()";

/* Replaces the script by its result. */
static int run(lua_State *L) {
  const char **text = lua_touserdata(L, 1);
  if (luaL_loadstring(L, prelude) != LUA_OK)
    return lua_error(L);
  lua_pushstring(L, *text);
  lua_call(L, 1, 1);
  *text = test_format("%s", luaL_tolstring(L, -1, NULL));
  return 0;
}

const char *script_result(const char *script) {
  kerf_error error;
  ASSERT_OK(kerf_host_run(run, (void *)&script, &error));
  return script;
}

const char *script_error(const char *script, kerf_status expected) {
  kerf_error error = {"no error"};
  const kerf_status status = kerf_host_run(run, (void *)&script, &error);
  ck_assert_msg(status == expected, "status %d: %.2000s", status, error.message);
  return test_format("%.*s", (int)strcspn(error.message, "\n"), error.message);
}
