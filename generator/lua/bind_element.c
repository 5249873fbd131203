/* The module `element`: a reference element as Lua tables. Lists count from 1, and the numbers of
 * nodes and vertices in them from 0, as in the code that is emitted. */
#include "generator/element/basis.h"
#include "generator/element/edges.h"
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

static void set_list(lua_State *L, const char *key, const double *values, int count) {
  push_list(L, values, count);
  lua_setfield(L, -2, key);
}

static void push_columns(lua_State *L, const double *entries, int rows, int columns, int stride) {
  lua_createtable(L, rows, 0);
  for (int i = 0; i < rows; i++) {
    push_list(L, entries + i * stride, columns);
    lua_rawseti(L, -2, i + 1);
  }
}

static void push_matrix(lua_State *L, const double *entries, int rows, int columns) {
  push_columns(L, entries, rows, columns, columns);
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

static void push_view(lua_State *L, const kerf_element *element, int face, int twist) {
  const int twists = kerf_twist_count(kerf_face_shape(element->shape, face));
  const kerf_face_frame frame =
      kerf_face_frame_of(element->shape, face, twist < twists ? twist : twists - 1);
  lua_newtable(L);
  push_integers(L, kerf_element_face(element, face, twist), element->face_sizes[face]);
  lua_setfield(L, -2, "nodes");
  lua_createtable(L, 2, 0);
  for (int edge = 0; edge < 2; edge++) {
    push_integers(L, frame.edges[edge], 3);
    lua_rawseti(L, -2, edge + 1);
  }
  lua_setfield(L, -2, "edges");
  lua_pushinteger(L, frame.turn);
  lua_setfield(L, -2, "turn");
}

static void set_faces(lua_State *L, const kerf_element *element) {
  const int faces = kerf_shapes[element->shape].face_count;
  lua_createtable(L, faces, 0);
  for (int face = 0; face < faces; face++) {
    lua_createtable(L, element->twist_count, 0);
    for (int twist = 0; twist < element->twist_count; twist++) {
      push_view(L, element, face, twist);
      lua_rawseti(L, -2, twist + 1);
    }
    lua_rawseti(L, -2, face + 1);
  }
  lua_setfield(L, -2, "faces");
  lua_pushinteger(L, kerf_link_views(faces, element->twist_count));
  lua_setfield(L, -2, "link_views");
}

static void set_matrices(lua_State *L, const kerf_element *element) {
  const kerf_shape_facts *facts = &kerf_shapes[element->shape];
  const int count = element->node_count, stride = element->face_node_count;
  push_matrices(L, element->derivatives, facts->dimension, count, count);
  lua_setfield(L, -2, "derivatives");
  push_matrix(L, element->mass, count, count);
  lua_setfield(L, -2, "mass");
  lua_newtable(L);
  for (int face = 0; face < (element->shape == KERF_LINE ? 2 : facts->face_count); face++) {
    push_columns(L, element->lift + face * count * stride, count, element->face_sizes[face],
                 stride);
    lua_rawseti(L, -2, face + 1);
  }
  lua_setfield(L, -2, "lifts");
  push_matrix(L, element->to_points, element->point_count, count);
  lua_setfield(L, -2, "to_points");
  push_matrix(L, element->from_points, count, element->point_count);
  lua_setfield(L, -2, "from_points");
  set_list(L, "weights", element->weights, element->point_count);
}

static void push_element(lua_State *L, const kerf_element *element) {
  lua_newtable(L);
  push_matrix(L, element->nodes[0], element->node_count, 3);
  lua_setfield(L, -2, "nodes");
  push_matrix(L, element->points[0], element->point_count, 3);
  lua_setfield(L, -2, "points");
  set_faces(L, element);
  set_matrices(L, element->line ? element->line : element);
  lua_pushboolean(L, element->line != NULL);
  lua_setfield(L, -2, "factored");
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

/* The matrix is the call's argument of that number. */
static double *read_matrix(lua_State *L, int argument, int rows, int columns) {
  double *entries = lua_newuserdatauv(L, sizeof(double) * rows * columns, 0);
  for (int i = 0; i < rows; i++) {
    luaL_argcheck(L, lua_rawgeti(L, argument, i + 1) == LUA_TTABLE && luaL_len(L, -1) == columns,
                  argument, "the sizes differ");
    for (int j = 0; j < columns; j++) {
      lua_rawgeti(L, -1, j + 1);
      entries[i * columns + j] = lua_tonumber(L, -1);
      lua_pop(L, 1);
    }
    lua_pop(L, 1);
  }
  return entries;
}

static int multiply(lua_State *L) {
  const int rows = (int)luaL_len(L, 1), inner = (int)luaL_len(L, 2);
  lua_rawgeti(L, 2, 1);
  const int columns = (int)luaL_len(L, -1);
  const double *a = read_matrix(L, 1, rows, inner), *b = read_matrix(L, 2, inner, columns);
  double *product = lua_newuserdatauv(L, sizeof(double) * rows * columns, 0);
  for (int entry = 0; entry < rows * columns; entry++) {
    long double sum = 0;
    for (int k = 0; k < inner; k++)
      sum += (long double)a[entry / columns * inner + k] * b[k * columns + entry % columns];
    product[entry] = (double)sum;
  }
  push_matrix(L, product, rows, columns);
  return 1;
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
  static const luaL_Reg functions[] = {{"create", create},     {"line", line},
                                       {"multiply", multiply}, {"rule", rule},
                                       {"tabulate", tabulate}, {NULL, NULL}};
  luaL_newlib(L, functions);
  push_shapes(L);
  lua_setfield(L, -2, "shapes");
  return 1;
}
