/* The module `element`: a reference element as Lua tables. Lists count from 1, and the numbers of
 * nodes and vertices in them from 0, as in the code that is emitted. */
#include "generator/element/line.h"
#include "generator/lua/host.h"

#include <kerf/mesh.h>

static int release(lua_State *L) {
  kerf_element_destroy(*(kerf_element **)lua_touserdata(L, 1));
  return 0;
}

static void push_matrix(lua_State *L, const double *entries, int rows, int columns) {
  lua_createtable(L, rows, 0);
  for (int i = 0; i < rows; i++) {
    lua_createtable(L, columns, 0);
    for (int j = 0; j < columns; j++) {
      lua_pushnumber(L, entries[i * columns + j]);
      lua_rawseti(L, -2, j + 1);
    }
    lua_rawseti(L, -2, i + 1);
  }
}

static void push_matrices(lua_State *L, const double *entries, int count, int rows, int columns) {
  lua_createtable(L, count, 0);
  for (int m = 0; m < count; m++) {
    push_matrix(L, entries + m * rows * columns, rows, columns);
    lua_rawseti(L, -2, m + 1);
  }
}

static void push_integers(lua_State *L, const int *values, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushinteger(L, values[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

/* A view of a face under a twist. Its first three nodes are its corners, and nodes 0 to 3 are the
 * vertices. */
static void push_views(lua_State *L, const kerf_element *element, int face) {
  const int twists = KERF_COUNT(kerf_twists), count = element->face_node_count;
  lua_createtable(L, twists, 0);
  for (int twist = 0; twist < twists; twist++) {
    push_integers(L, element->face_nodes + (face * twists + twist) * count, count);
    lua_rawseti(L, -2, twist + 1);
  }
}

static void push_element(lua_State *L, const kerf_element *element) {
  const int count = element->node_count, faces = KERF_COUNT(kerf_face_corners);
  lua_newtable(L);
  push_matrix(L, element->nodes[0], count, 3);
  lua_setfield(L, -2, "nodes");
  push_matrices(L, element->derivatives, 3, count, count);
  lua_setfield(L, -2, "derivatives");
  push_matrix(L, element->mass, count, count);
  lua_setfield(L, -2, "mass");
  push_matrices(L, element->lift, faces, count, element->face_node_count);
  lua_setfield(L, -2, "lifts");
  lua_createtable(L, faces, 0);
  for (int face = 0; face < faces; face++) {
    push_views(L, element, face);
    lua_rawseti(L, -2, face + 1);
  }
  lua_setfield(L, -2, "face_nodes");
}

static int create(lua_State *L) {
  const char *shape = luaL_checkstring(L, 1);
  const int order = (int)luaL_checkinteger(L, 2);
  kerf_element **element = lua_newuserdatauv(L, sizeof *element, 0);
  *element = NULL;
  lua_newtable(L);
  lua_pushcfunction(L, release);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  kerf_error error;
  kerf_host_check(L, kerf_element_create(shape, order, element, &error), &error);
  push_element(L, *element);
  return 1;
}

static void set_list(lua_State *L, const char *key, const double *values, int count) {
  push_matrix(L, values, 1, count);
  lua_rawgeti(L, -1, 1);
  lua_setfield(L, -3, key);
  lua_pop(L, 1);
}

static int line(lua_State *L) {
  kerf_line made;
  kerf_error error;
  kerf_host_check(L,
                  kerf_line_create((int)luaL_checkinteger(L, 1), (int)luaL_checkinteger(L, 2),
                                   lua_toboolean(L, 3), &made, &error),
                  &error);
  lua_newtable(L);
  set_list(L, "nodes", made.nodes, made.node_count);
  set_list(L, "points", made.points, made.point_count);
  set_list(L, "weights", made.weights, made.point_count);
  push_matrix(L, made.values, made.point_count, made.node_count);
  lua_setfield(L, -2, "values");
  push_matrix(L, made.slopes, made.point_count, made.node_count);
  lua_setfield(L, -2, "slopes");
  return 1;
}

int kerf_host_open_element(lua_State *L) {
  lua_newtable(L);
  lua_pushcfunction(L, create);
  lua_setfield(L, -2, "create");
  lua_pushcfunction(L, line);
  lua_setfield(L, -2, "line");
  return 1;
}
