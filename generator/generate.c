/* Hands requests to the Lua module `driver`, and copies out what it returns. */
#include "generator/generate.h"
#include "generator/lua/host.h"

typedef struct {
  const kerf_target *target;
  const kerf_request *requests;
  int count;
  kerf_generated *generated;
} generation;

typedef struct {
  kerf_pool *pool;
  const char **list;
} listing;

static void push_driver_function(lua_State *L, const char *name) {
  lua_getglobal(L, "require");
  lua_pushstring(L, "driver");
  lua_call(L, 1, 1);
  lua_getfield(L, -1, name);
}

static void set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

static void push_request(lua_State *L, const kerf_request *request) {
  lua_newtable(L);
  set_string(L, "kernel", request->kernel);
  set_string(L, "element", request->element);
  set_string(L, "precision", request->precision);
  set_string(L, "physics_path", request->physics_path);
  set_string(L, "physics_text", request->physics_text);
  lua_pushboolean(L, request->family);
  lua_setfield(L, -2, "family");
  lua_pushinteger(L, request->order);
  lua_setfield(L, -2, "order");
  lua_newtable(L);
  for (int i = 0; request->knobs && request->knobs[i]; i++) {
    lua_pushstring(L, request->knobs[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "knobs");
}

/* These pop the value on top of the stack. */
static const char *take_string(lua_State *L, kerf_pool *pool) {
  kerf_error error;
  const char *copy = kerf_pool_format(pool, &error, "%s", luaL_checkstring(L, -1));
  kerf_host_check(L, copy ? KERF_OK : KERF_FAILURE, &error);
  lua_pop(L, 1);
  return copy;
}

static const char *take_field(lua_State *L, const char *key, kerf_pool *pool) {
  lua_getfield(L, -1, key);
  return take_string(L, pool);
}

static kerf_source take_source(lua_State *L, kerf_pool *pool) {
  kerf_source source;
  source.name = take_field(L, "name", pool);
  source.text = take_field(L, "text", pool);
  lua_pop(L, 1);
  return source;
}

static void take_generated(lua_State *L, kerf_generated *generated) {
  kerf_pool *pool = &generated->pool;
  kerf_error error;
  generated->name = take_field(L, "name", pool);
  generated->flags = take_field(L, "flags", pool);
  lua_getfield(L, -1, "table");
  generated->table = take_source(L, pool);
  lua_getfield(L, -1, "sources");
  const int count = (int)luaL_len(L, -1);
  generated->sources = kerf_pool_take(pool, count, sizeof *generated->sources, &error);
  kerf_host_check(L, generated->sources ? KERF_OK : KERF_FAILURE, &error);
  while (generated->sources && generated->count < count) {
    lua_rawgeti(L, -1, generated->count + 1);
    generated->sources[generated->count++] = take_source(L, pool);
  }
}

static int generate(lua_State *L) {
  const generation *job = lua_touserdata(L, 1);
  push_driver_function(L, "generate");
  lua_newtable(L);
  set_string(L, "name", job->target->name);
  set_string(L, "family", job->target->family);
  set_string(L, "architecture", job->target->architecture);
  lua_newtable(L);
  for (int i = 0; i < job->count; i++) {
    push_request(L, &job->requests[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_call(L, 2, 1);
  take_generated(L, job->generated);
  return 0;
}

kerf_status kerf_generate(const kerf_target *target, const kerf_request *requests, int count,
                          kerf_generated *generated, kerf_error *error) {
  *generated = (kerf_generated){0};
  generation job = {target, requests, count, generated};
  return kerf_host_run(generate, &job, error);
}

static int list_kernels(lua_State *L) {
  const listing *job = lua_touserdata(L, 1);
  push_driver_function(L, "list");
  lua_call(L, 0, 1);
  *job->list = take_string(L, job->pool);
  return 0;
}

kerf_status kerf_generate_list(kerf_pool *pool, const char **list, kerf_error *error) {
  listing job = {pool, list};
  return kerf_host_run(list_kernels, &job, error);
}
