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

typedef struct {
  kerf_pool *pool;
  const kerf_target *target;
  const kerf_request *request;
  kerf_knob_set *set;
} inquiry;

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

static void push_target(lua_State *L, const kerf_target *target) {
  lua_newtable(L);
  set_string(L, "name", target->name);
  set_string(L, "family", target->family);
  set_string(L, "architecture", target->architecture);
}

static void push_request(lua_State *L, const kerf_request *request) {
  lua_newtable(L);
  set_string(L, "kernel", request->kernel);
  set_string(L, "element", request->element);
  set_string(L, "precision", request->precision);
  set_string(L, "physics_path", request->physics_path);
  set_string(L, "physics_text", request->physics_text);
  lua_pushboolean(L, request->matrices);
  lua_setfield(L, -2, "matrices");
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

/* A field of the table on top of the stack: an integer, or 1 for true. */
static int read_integer(lua_State *L, const char *key) {
  const bool is_number = lua_getfield(L, -1, key) == LUA_TNUMBER;
  const int value = is_number ? (int)luaL_checkinteger(L, -1) : lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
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
  generated->threads = read_integer(L, "threads");
  generated->shared_bytes = read_integer(L, "shared_bytes");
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
  push_target(L, job->target);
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

static int ask_knobs(lua_State *L) {
  const inquiry *job = lua_touserdata(L, 1);
  kerf_knob_set *set = job->set;
  kerf_error error;
  push_driver_function(L, "knobs");
  push_target(L, job->target);
  push_request(L, job->request);
  lua_call(L, 2, 1);
  set->register_limit = read_integer(L, "register_limit");
  set->shared_limit = read_integer(L, "shared_limit");
  lua_getfield(L, -1, "knobs");
  const int count = (int)luaL_len(L, -1);
  set->knobs = kerf_pool_take(job->pool, count, sizeof *set->knobs, &error);
  kerf_host_check(L, set->knobs ? KERF_OK : KERF_FAILURE, &error);
  for (; set->knobs && set->count < count; lua_pop(L, 1)) {
    kerf_knob *knob = &set->knobs[set->count++];
    lua_rawgeti(L, -1, set->count);
    knob->name = take_field(L, "name", job->pool);
    knob->setting = take_field(L, "setting", job->pool);
    knob->trials = take_field(L, "trials", job->pool);
    knob->fixed = read_integer(L, "fixed");
    knob->given = read_integer(L, "given");
  }
  return 0;
}

kerf_status kerf_generate_knobs(kerf_pool *pool, const kerf_target *target,
                                const kerf_request *request, kerf_knob_set *set,
                                kerf_error *error) {
  *set = (kerf_knob_set){.fixed = "", .swept = ""};
  inquiry job = {pool, target, request, set};
  KERF_TRY(kerf_host_run(ask_knobs, &job, error));
  for (const kerf_knob *knob = set->knobs; knob < set->knobs + set->count; knob++) {
    const char **list = knob->fixed ? &set->fixed : &set->swept;
    KERF_FORMAT(pool, *list, error, "%s%s%s", *list, **list ? " " : "", knob->setting);
  }
  return KERF_OK;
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

typedef struct {
  kerf_pool *pool;
  const char *path, *text, **result;
} evaluation;

static int evaluate(lua_State *L) {
  const evaluation *job = lua_touserdata(L, 1);
  push_driver_function(L, "evaluate");
  lua_pushstring(L, job->path);
  lua_pushstring(L, job->text);
  lua_call(L, 2, 1);
  *job->result = take_string(L, job->pool);
  return 0;
}

kerf_status kerf_generate_evaluate(kerf_pool *pool, const char *path, const char *text,
                                   const char **result, kerf_error *error) {
  evaluation job = {pool, path, text, result};
  return kerf_host_run(evaluate, &job, error);
}
