/* The module `element`: a reference element as Lua tables. Lists count from 1, and the numbers of
 * nodes and vertices in them from 0, as in the code that is emitted. */
#include "generator/element/basis.h"
#include "generator/element/line.h"
#include "generator/lua/host.h"

#include <kerf/mesh.h>

static int release(lua_State *L) {
  kerf_element_destroy(*(kerf_element **)lua_touserdata(L, 1));
  return 0;
}

static void set_finaliser(lua_State *L, lua_CFunction finaliser) {
  lua_newtable(L);
  lua_pushcfunction(L, finaliser);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
}

static void push_list(lua_State *L, const double *values, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushnumber(L, values[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

static void push_matrix(lua_State *L, const double *entries, int rows, int columns) {
  lua_createtable(L, rows, 0);
  for (int i = 0; i < rows; i++) {
    push_list(L, entries + i * columns, columns);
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
  set_finaliser(L, release);
  kerf_error error;
  kerf_host_check(L, kerf_element_create(shape, order, element, &error), &error);
  push_element(L, *element);
  return 1;
}

static void set_list(lua_State *L, const char *key, const double *values, int count) {
  push_list(L, values, count);
  lua_setfield(L, -2, key);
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

static int release_pool(lua_State *L) {
  kerf_pool_release(lua_touserdata(L, 1));
  return 0;
}

/* It lies on the stack, so that an error frees it too. */
static kerf_pool *push_pool(lua_State *L) {
  kerf_pool *pool = lua_newuserdatauv(L, sizeof *pool, 0);
  *pool = (kerf_pool){0};
  set_finaliser(L, release_pool);
  return pool;
}

static kerf_shape check_shape(lua_State *L) {
  kerf_shape shape = KERF_TET;
  luaL_argcheck(L, kerf_shape_named(luaL_checkstring(L, 1), &shape), 1, "no such shape");
  return shape;
}

static int rule(lua_State *L) {
  kerf_quadrature made;
  kerf_error error;
  const kerf_shape shape = check_shape(L);
  const int count = (int)luaL_checkinteger(L, 2), lobatto = lua_toboolean(L, 3);
  kerf_host_check(L, kerf_quadrature_create(push_pool(L), shape, count, lobatto, &made, &error),
                  &error);
  push_matrix(L, made.points[0], made.count, 3);
  push_list(L, made.weights, made.count);
  return 2;
}

/* The points are the call's third argument. */
static void push_table(lua_State *L, const kerf_basis *basis, int axis) {
  double point[3], values[basis->node_count];
  lua_newtable(L);
  for (int q = 1; lua_rawgeti(L, 3, q) == LUA_TTABLE; q++) {
    for (int d = 0; d < 3; d++) {
      lua_rawgeti(L, -1 - d, d + 1);
      point[d] = lua_tonumber(L, -1);
    }
    lua_pop(L, 4);
    kerf_basis_evaluate(basis, point, axis, values);
    push_list(L, values, basis->node_count);
    lua_rawseti(L, -2, q);
  }
  lua_pop(L, 1);
}

static int tabulate(lua_State *L) {
  kerf_basis basis;
  kerf_error error;
  const kerf_shape shape = check_shape(L);
  const int order = (int)luaL_checkinteger(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  kerf_host_check(L, kerf_basis_create(push_pool(L), shape, order, &basis, &error), &error);
  lua_newtable(L);
  for (int axis = 0; axis <= kerf_shapes[shape].dimension; axis++) {
    push_table(L, &basis, axis);
    lua_rawseti(L, -2, axis + 1);
  }
  push_matrix(L, basis.nodes[0], basis.node_count, 3);
  return 2;
}

static void push_shapes(lua_State *L) {
  lua_newtable(L);
  for (const kerf_shape_facts *facts = kerf_shapes; facts < kerf_shapes + KERF_SHAPE_COUNT;
       facts++) {
    lua_newtable(L);
    lua_pushstring(L, facts->name);
    lua_setfield(L, -2, "name");
    lua_pushstring(L, kerf_shapes[facts->face].name);
    lua_setfield(L, -2, "face");
    lua_pushinteger(L, facts->dimension);
    lua_setfield(L, -2, "dimension");
    lua_pushboolean(L, facts->simplex);
    lua_setfield(L, -2, "simplex");
    lua_setfield(L, -2, facts->name);
  }
}

int kerf_host_open_element(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"create", create}, {"line", line}, {"rule", rule}, {"tabulate", tabulate}, {NULL, NULL}};
  luaL_newlib(L, functions);
  push_shapes(L);
  lua_setfield(L, -2, "shapes");
  return 1;
}
