#include "tests/runtime/mesh/fixtures.h"

#include <kerf/comm.h>

kerf_mesh *make_cube(int bricks, double size) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_box((int[]){bricks, bricks, bricks}, (double[]){size, size, size}, 1, &mesh,
                          &error));
  return mesh;
}

kerf_mesh *make_refined(const kerf_mesh *coarse) {
  kerf_error error;
  kerf_mesh *fine = NULL;
  ASSERT_OK(kerf_mesh_refine(coarse, &fine, &error));
  return fine;
}

const double TURNED_SIZE[3] = {18, 12, 24};

/* A quarter turn of a hexahedron or quadrilateral, from axis a to axis b. */
static void turn_quarter(kerf_index *corners, int count, int a, int b) {
  kerf_index before[KERF_CORNER_LIMIT];
  memcpy(before, corners, count * sizeof *corners);
  for (int i = 0; i < count; i++)
    corners[i] = before[(i & ~(1 << a | 1 << b)) | (i >> a & 1) << b | (~i >> b & 1) << a];
}

kerf_mesh *make_turned(kerf_shape shape) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  kerf_error error;
  kerf_mesh *mesh = NULL;
  kerf_lookup faces;
  ASSERT_OK(kerf_mesh_box_of(shape, (int[]){3, 2, 2}, TURNED_SIZE, 1, 0, 1, &mesh, &error));
  mesh->group_count = 1;
  for (kerf_index c = 0; c < mesh->cell_count && (shape == KERF_HEX || shape == KERF_QUAD); c++)
    for (uint64_t bits = kerf_scramble(c + 1) >> 40; bits; bits /= 3) {
      const int axis = shape == KERF_HEX ? (int)(bits % 3) : 0;
      if (shape == KERF_HEX || bits % 3)
        turn_quarter(kerf_mesh_corners(mesh, c), facts->corner_count, axis, (axis + 1) % 3);
    }
  ASSERT_OK(kerf_mesh_match(mesh, &mesh->pool, &faces, &error));
  return mesh;
}

void bend(int dimension, int degree, const double from[3], double to[3]) {
  const double x = from[0], y = from[1], z = from[2];
  to[0] = x + 0.1 + 1.1 * pow((y + z) / 17, degree);
  to[1] = y - 0.3 + 2.3 * pow((x - z) / 19, degree);
  to[2] = dimension == 2 ? z : z + 1.7 * pow((x + y) / 23, degree);
}

static void bend_mesh(kerf_mesh *mesh, int degree) {
  const int size = kerf_lattice_size(mesh->shape, degree), dimension = kerf_mesh_dimension(mesh);
  kerf_error error;
  double(*nodes)[3] = kerf_pool_take(&mesh->pool, mesh->cell_count * size, sizeof *nodes, &error);
  for (int n = 0, at[3]; n < mesh->cell_count * size; n++) {
    const kerf_shape shape = kerf_mesh_shape(mesh, n / size);
    double x[3];
    if (n % size >= kerf_lattice_size(shape, degree))
      continue;
    kerf_lattice_point(shape, degree, n % size, at);
    kerf_mesh_position(mesh, n / size,
                       (double[]){1.0 * at[0] / degree, 1.0 * at[1] / degree, 1.0 * at[2] / degree},
                       x);
    for (int d = 0; d < 3; d++)
      x[d] = round(2 * x[d]) / 2 + 0.0;
    bend(dimension, degree, x, nodes[n]);
  }
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    bend(dimension, degree, mesh->vertices[v], mesh->vertices[v]);
  mesh->degree = degree;
  mesh->nodes = degree > 1 ? nodes : NULL;
}

kerf_mesh *make_bent(kerf_shape shape, int degree) {
  kerf_mesh *mesh = make_turned(shape);
  bend_mesh(mesh, degree);
  return mesh;
}

const unsigned MIXED_SHAPES[MIXTURES] = {
    1 << KERF_TET | 1 << KERF_HEX | 1 << KERF_PRISM | 1 << KERF_PYRAMID,
    1 << KERF_TRI | 1 << KERF_QUAD, 1 << KERF_PRISM, 1 << KERF_PYRAMID};

/* The cells of a brick, by its corners 0 to 7 and its centre 8. Their number tells the shape. */
static const char *brick_cells(unsigned shape_set, int brick) {
  static const char *const hex = "01234567", *const prisms = "013457 023467";
  static const char *const pyramids = "02468 13578 01458 23678 01238 45678";
  static const char *const under_prisms = "02468 13578 01458 23678 01238 4578 4678";
  static const char *const over_prisms = "02468 13578 01458 23678 45678 0138 0238";
  const char *const solid[12] = {hex, under_prisms, prisms,      pyramids, hex,      prisms,
                                 hex, prisms,       over_prisms, pyramids, pyramids, prisms};
  if (shape_set >> KERF_QUAD & 1)
    return brick % 4 < 2 ? "0123" : "013 023";
  return shape_set >> KERF_HEX & 1 ? solid[brick] : shape_set >> KERF_PRISM & 1 ? prisms : pyramids;
}

/* Lists the corners in another way, half of the time as a mirror image. */
static void shuffle_corners(kerf_shape shape, uint64_t bits, kerf_index *corners) {
  static const char *const symmetries[KERF_SHAPE_COUNT][2] = {
      [KERF_TET] = {"1023", "1230"},       [KERF_HEX] = {"10325476", "02461357"},
      [KERF_TRI] = {"102", "120"},         [KERF_QUAD] = {"1032", "0213"},
      [KERF_PRISM] = {"102435", "453120"}, [KERF_PYRAMID] = {"10324", "02134"}};
  for (; bits > 1; bits /= 2) {
    kerf_index before[KERF_CORNER_LIMIT];
    memcpy(before, corners, kerf_shapes[shape].corner_count * sizeof *corners);
    for (int i = 0; i < kerf_shapes[shape].corner_count; i++)
      corners[i] = before[symmetries[shape][bits % 2][i] - '0'];
  }
}

static kerf_index find_vertex(kerf_mesh *mesh, int brick, int corner) {
  const int first[3] = {brick % 3, brick / 3 % 2, brick / 6}, counts[3] = {3, 2, 2};
  double *point = mesh->vertices[mesh->vertex_count];
  kerf_index found = 0;
  for (int d = 0; d < 3; d++)
    point[d] = (first[d] + (corner == 8 ? 0.5 : corner >> d & 1)) * TURNED_SIZE[d] / counts[d];
  while (vector_distance_squared(mesh->vertices[found], point) > 0)
    found++;
  mesh->vertex_count += found == mesh->vertex_count;
  return found;
}

static void add_brick(kerf_mesh *mesh, int brick, int seed) {
  const unsigned shape_set = kerf_mesh_shape_set(mesh);
  for (const char *text = brick_cells(shape_set, brick); *text; text += *text == ' ') {
    const kerf_index cell = mesh->cell_count++;
    kerf_index *corners = kerf_mesh_corners(mesh, cell);
    kerf_shape shape = 0;
    int count = 0;
    while (*text > ' ')
      corners[count++] = find_vertex(mesh, brick, *text++ - '0');
    while (!(shape_set >> shape & 1) || kerf_shapes[shape].corner_count != count)
      shape++;
    kerf_mesh_set_shape(mesh, cell, shape);
    shuffle_corners(shape, kerf_scramble(100 * seed + cell + 1) >> (50 + cell % 2), corners);
    mesh->cell_tags[cell] = cell + 1;
  }
}

kerf_mesh *make_mixed(unsigned shape_set, int degree, int seed) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_create_mixed("the mixture", 1, shape_set, 1, 49, 72, 2, &mesh, &error));
  const int dimension = kerf_mesh_dimension(mesh);
  mesh->vertex_count = mesh->cell_count = 0;
  for (int brick = 0; brick < (dimension == 3 ? 12 : 6); brick++)
    add_brick(mesh, brick, seed);
  if (degree > 0)
    bend_mesh(mesh, degree);
  rebuild(mesh);
  for (; mesh->group_count < 2; mesh->group_count++) {
    const bool of_sides = mesh->group_count > 0;
    const kerf_index end = of_sides ? kerf_mesh_side_count(mesh) : mesh->cell_count;
    kerf_group *group = &mesh->groups[mesh->group_count];
    *group = (kerf_group){dimension - of_sides, 1, of_sides ? "walls" : "all", 0,
                          kerf_pool_take(&mesh->pool, end, sizeof(kerf_index), &error)};
    for (kerf_index m = 0; m < end; m++)
      if (!of_sides || mesh->side_across[m] == KERF_NO_SIDE)
        group->members[group->count++] = m;
  }
  return mesh;
}

void rebuild(kerf_mesh *mesh) {
  kerf_error error;
  kerf_renumbering moved;
  kerf_lookup faces;
  mesh->group_count = 0;
  ASSERT_OK(kerf_mesh_order(mesh, &mesh->pool, &moved, &error));
  ASSERT_OK(kerf_mesh_match(mesh, &mesh->pool, &faces, &error));
}

const kerf_group *find_group(const kerf_mesh *mesh, int dimension, int tag) {
  int g = 0;
  while (g < mesh->group_count &&
         (mesh->groups[g].dimension != dimension || mesh->groups[g].tag != tag))
    g++;
  ck_assert_msg(g < mesh->group_count, "no group %d of dimension %d", tag, dimension);
  return &mesh->groups[g];
}

/* Gauss's rule of five points on [0, 1], collapsed where the shape narrows. Returns the weight. */
static double rule_point(kerf_shape shape, int number, double point[3]) {
  static const double nodes[5] = {0.046910077030668004, 0.23076534494715845, 0.5,
                                  0.76923465505284155, 0.953089922969332};
  static const double weights[5] = {0.11846344252809454, 0.23931433524968324, 0.28444444444444444,
                                    0.23931433524968324, 0.11846344252809454};
  double weight = 1, left = 1;
  point[0] = point[1] = point[2] = 0;
  if (shape == KERF_PRISM || shape == KERF_PYRAMID) {
    const double z = nodes[number / 25], width = shape == KERF_PRISM ? 1 : 1 - z;
    weight = rule_point(shape == KERF_PRISM ? KERF_TRI : KERF_QUAD, number % 25, point);
    memcpy(point, (double[]){width * point[0], width * point[1], z}, sizeof(double[3]));
    return weight * width * width * weights[number / 25];
  }
  for (int d = 0; d < kerf_shapes[shape].dimension; d++, number /= 5) {
    point[d] = left * nodes[number % 5];
    weight *= left * weights[number % 5];
    left -= kerf_shapes[shape].simplex ? point[d] : 0;
  }
  return weight;
}

static double cell_volume(const kerf_mesh *mesh, kerf_index cell) {
  double columns[3][3], point[3], sum = 0;
  if (mesh->shape == KERF_TET && mesh->degree == 1)
    return kerf_mesh_edges(mesh, cell, columns) / 6;
  for (int p = 0; p < (kerf_mesh_dimension(mesh) == 3 ? 125 : 25); p++) {
    const double weight = rule_point(kerf_mesh_shape(mesh, cell), p, point);
    sum += weight * kerf_mesh_jacobian(mesh, cell, point, columns);
  }
  return sum;
}

/* Of the flat face between its corners. A triangle is a quadrilateral with a corner twice. */
static double side_area(const kerf_mesh *mesh, kerf_index side) {
  kerf_index corners[4];
  double diagonals[2][3], normal[3];
  const int count = kerf_mesh_side_corners(mesh, side, corners);
  vector_subtract(mesh->vertices[corners[count - 1]], mesh->vertices[corners[0]], diagonals[0]);
  if (count == 2)
    return vector_length(diagonals[0]);
  vector_subtract(mesh->vertices[corners[2]], mesh->vertices[corners[1]], diagonals[1]);
  vector_cross(diagonals[0], diagonals[1], normal);
  return vector_length(normal) / 2;
}

double mesh_volume(const kerf_mesh *mesh) {
  double sum = 0;
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    sum += cell_volume(mesh, c);
  return sum;
}

double outer_area(const kerf_mesh *mesh) {
  double sum = 0;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    sum += mesh->side_across[side] == KERF_NO_SIDE ? side_area(mesh, side) : 0;
  return sum;
}

double group_measure(const kerf_mesh *mesh, int dimension, int tag) {
  const kerf_group *group = find_group(mesh, dimension, tag);
  double sum = 0;
  for (kerf_index m = 0; m < group->count; m++)
    sum +=
        (dimension == kerf_mesh_dimension(mesh) ? cell_volume : side_area)(mesh, group->members[m]);
  return sum;
}

/* The node of a face's lattice that a twist takes this one to. */
static int twisted_node(kerf_shape face, int degree, int twist, int node) {
  int own[3], ends[3][3] = {{0}}, point[3];
  kerf_lattice_point(face, degree, node, own);
  for (int i = 0; i <= kerf_shapes[face].dimension; i++)
    kerf_lattice_point(face, 1, kerf_twist_corner(face, twist, i), ends[i]);
  for (int d = 0; d < 3; d++)
    point[d] = degree * ends[0][d] + own[0] * (ends[1][d] - ends[0][d]) +
               own[1] * (ends[2][d] - ends[0][d]);
  return kerf_lattice_node(face, degree, point);
}

static int count_gaps(const kerf_mesh *mesh, kerf_index side, kerf_index other) {
  const kerf_shape face = kerf_mesh_side_shape(mesh, side);
  const int faces = kerf_shapes[mesh->shape].face_count, degree = mesh->degree;
  double mine[KERF_MAP_NODE_LIMIT][3], theirs[KERF_MAP_NODE_LIMIT][3];
  int gaps = 0;
  kerf_mesh_map_nodes(mesh, side / faces, mine);
  kerf_mesh_map_nodes(mesh, other / faces, theirs);
  for (int n = 0; n < kerf_lattice_size(face, degree); n++) {
    const int across = twisted_node(face, degree, mesh->side_twists[side], n);
    gaps +=
        vector_distance_squared(mine[kerf_lattice_face_node(kerf_mesh_shape(mesh, side / faces),
                                                            degree, side % faces, n)],
                                theirs[kerf_lattice_face_node(kerf_mesh_shape(mesh, other / faces),
                                                              degree, other % faces, across)]) != 0;
  }
  return gaps;
}

void assert_sound(const kerf_mesh *mesh) {
  kerf_error error;
  int gaps = 0;
  ASSERT_OK(kerf_mesh_validate(mesh, &error));
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (kerf_mesh_across(mesh, side) >= 0)
      gaps += count_gaps(mesh, side, kerf_mesh_across(mesh, side));
  ck_assert_int_eq(gaps, 0);
}

void assert_cartesian(const kerf_mesh *mesh, double tolerance) {
  const int last = kerf_shapes[mesh->shape].corner_count - 1;
  int faults = 0;
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const kerf_index *corners = kerf_mesh_corners(mesh, c);
    const double *low = mesh->vertices[corners[0]], *high = mesh->vertices[corners[last]];
    for (int i = 0; i <= last; i++)
      for (int d = 0; d < kerf_mesh_dimension(mesh); d++)
        faults += low[d] >= high[d] ||
                  fabs(mesh->vertices[corners[i]][d] - (i >> d & 1 ? high : low)[d]) > tolerance;
  }
  ck_assert_int_eq(faults, 0);
}

void assert_same_cells(const kerf_mesh *a, const kerf_mesh *b) {
  const size_t sides = kerf_mesh_side_count(a);
  ck_assert_int_eq(a->shape, b->shape);
  ck_assert_uint_eq(kerf_mesh_shape_set(a), kerf_mesh_shape_set(b));
  ck_assert_int_eq(a->degree, b->degree);
  ck_assert_int_eq(a->vertex_count, b->vertex_count);
  ck_assert_int_eq(a->cell_count, b->cell_count);
  ck_assert_mem_eq(a->corners, b->corners,
                   a->cell_count * sizeof *a->corners * kerf_shapes[a->shape].corner_count);
  ck_assert_mem_eq(a->side_across, b->side_across, sides * sizeof *a->side_across);
  ck_assert_mem_eq(a->side_twists, b->side_twists, sides * sizeof *a->side_twists);
  if (a->shapes)
    ck_assert_mem_eq(a->shapes, b->shapes, a->cell_count);
  if (a->nodes)
    ck_assert_mem_eq(a->nodes, b->nodes,
                     a->cell_count * sizeof *a->nodes * kerf_lattice_size(a->shape, a->degree));
  for (kerf_index v = 0; v < a->vertex_count; v++) /* a text file keeps 16 digits */
    ck_assert(vector_distance_squared(a->vertices[v], b->vertices[v]) <=
              1e-30 * vector_dot(a->vertices[v], a->vertices[v]));
}

void draft_node(draft *file, double x, double y, double z) {
  kerf_text_print(&file->nodes, "%d %.17g %.17g %.17g\n", ++file->node_count, x, y, z);
}

void draft_element(draft *file, int type, int group, const char *nodes) {
  kerf_text_print(&file->elements, "%d %d 2 %d 1 %s\n", ++file->element_count, type, group, nodes);
}

void draft_cells(draft *file, const kerf_mesh *mesh, const double shift[3], int group) {
  static const int types[] = {MSH_TET,    MSH_HEX, MSH_TRIANGLE, MSH_QUAD, [KERF_PRISM] = MSH_PRISM,
                              MSH_PYRAMID};
  static const int around[] = {0, 1, 3, 2, 4, 5, 7, 6};
  const int first = file->node_count + 1;
  for (kerf_index v = 0; v < mesh->vertex_count; v++) {
    const double *x = mesh->vertices[v];
    draft_node(file, x[0] + shift[0], x[1] + shift[1], x[2] + shift[2]);
  }
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const kerf_shape shape = kerf_mesh_shape(mesh, c);
    const bool in_order = kerf_shapes[shape].simplex || shape == KERF_PRISM;
    const char *nodes = "";
    for (int i = 0; i < kerf_shapes[shape].corner_count; i++)
      nodes =
          test_format("%s %d", nodes, first + kerf_mesh_corners(mesh, c)[in_order ? i : around[i]]);
    draft_element(file, types[shape], group, nodes);
  }
}

const char *draft_text(draft *file) {
  const char *names =
      file->names ? test_format("$PhysicalNames\n%s$EndPhysicalNames\n", file->names) : "";
  const char *text = test_format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n%s$Nodes\n%d\n%s$EndNodes\n"
                                 "$Elements\n%d\n%s$EndElements\n",
                                 names, file->node_count, kerf_text_string(&file->nodes),
                                 file->element_count, kerf_text_string(&file->elements));
  kerf_text_release(&file->nodes);
  kerf_text_release(&file->elements);
  return text;
}

static kerf_status prepare(kerf_import request, kerf_text *notes, kerf_error *error) {
  request.unit = request.unit > 0 ? request.unit : 1;
  return kerf_import_prepare(IMPORTER, &request, test_path("prepared.h5"), notes, error);
}

kerf_mesh *import_mesh(kerf_import request) {
  kerf_error error;
  kerf_text notes = {0};
  kerf_mesh *mesh = NULL;
  ASSERT_OK(prepare(request, &notes, &error));
  ASSERT_OK(kerf_mesh_read(test_path("prepared.h5"), &mesh, &error));
  ck_assert_str_eq(mesh->name, request.file);
  ck_assert_str_eq(mesh->notes, kerf_text_string(&notes));
  kerf_text_release(&notes);
  return mesh;
}

kerf_mesh *import_text(const char *name, const char *text) {
  return import_mesh((kerf_import){.file = test_write(name, text)});
}

const char *refusal(kerf_import request) {
  kerf_error error = {{0}};
  kerf_text notes = {0};
  const char *earlier = test_write("prepared.h5", "earlier");
  const kerf_status status = prepare(request, &notes, &error);
  ck_assert_msg(status == KERF_BAD_INPUT, "status %d: %.2000s", status, error.message);
  ASSERT_CONTAINS(error.message, request.file);
  ck_assert_str_eq(test_read(earlier), "earlier");
  return test_format("%s", error.message);
}

const char *refusal_of_text(const char *name, const char *text) {
  return refusal((kerf_import){.file = test_write(name, text)});
}

const char *describe(const char *path, bool json) {
  kerf_error error;
  kerf_text out = {0};
  ASSERT_OK(kerf_import_describe(IMPORTER, &(kerf_import){.file = path}, json, &out, &error));
  const char *text = test_format("%s", kerf_text_string(&out));
  kerf_text_release(&out);
  return text;
}

const char *replaced(const char *text, const char *old, const char *new) {
  ASSERT_CONTAINS(text, old);
  const char *at = strstr(text, old);
  return test_format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}
