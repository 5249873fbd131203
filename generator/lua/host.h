/* The Lua state that templates run in. */
#ifndef KERF_HOST_H
#define KERF_HOST_H

#include <kerf/error.h>
#include <lauxlib.h>
#include <lua.h>

/* A Lua file that is built into the program. */
typedef struct {
  const char *module, *path, *text;
} kerf_embedded;

/* Sorted by path, and ending in a NULL module. */
extern const kerf_embedded kerf_embedded_files[];

/* Calls job(context as a light userdata) in a fresh state, whose `require` finds the embedded
 * files and the modules below. An error raised by host.refuse is bad input. */
kerf_status kerf_host_run(lua_CFunction job, void *context, kerf_error *error);

/* Raises a failed status as a Lua error. */
void kerf_host_check(lua_State *L, kerf_status status, const kerf_error *error);

/* The modules `expr` and `element`, which meta/ describes. */
int kerf_host_open_expr(lua_State *L);
int kerf_host_open_element(lua_State *L);

#endif
