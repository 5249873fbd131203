#include "tests/validation/meshes.h"

#include "tests/runtime/mesh/fixtures.h"

static const kerf_shape SHAPES[FILLINGS] = {
    [TETS] = KERF_TET,         [HEXES] = KERF_HEX, [PRISMS] = KERF_PRISM,
    [PYRAMIDS] = KERF_PYRAMID, [TRIS] = KERF_TRI,  [QUADS] = KERF_QUAD};

static kerf_group wall_group(kerf_mesh *mesh, int wall) {
  static const char *const names[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  kerf_error error;
  const int dimension = kerf_mesh_dimension(mesh);
  kerf_group group = {
      dimension - 1, 1 + wall, names[wall], 0,
      kerf_pool_take(&mesh->pool, kerf_mesh_side_count(mesh), sizeof(kerf_index), &error)};
  for (kerf_index side = 0, corners[4]; side < kerf_mesh_side_count(mesh); side++) {
    bool inside = mesh->side_across[side] == KERF_NO_SIDE;
    for (int i = inside ? kerf_mesh_side_corners(mesh, side, corners) : 0; i-- > 0;)
      inside = inside && mesh->vertices[corners[i]][wall / 2] == wall % 2;
    if (inside)
      group.members[group.count++] = side;
  }
  return group;
}

static kerf_mesh *make_mixture(bool flat, int level) {
  kerf_error error;
  kerf_mesh *mesh = make_mixed(MIXED_SHAPES[flat], 0, 1);
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    for (int d = 0; d < 3; d++)
      mesh->vertices[v][d] /= TURNED_SIZE[d];
  kerf_group *groups = kerf_pool_take(&mesh->pool, 7, sizeof *groups, &error);
  groups[0] = mesh->groups[0];
  groups[0].name = "box";
  mesh->groups = groups;
  for (mesh->group_count = 1; mesh->group_count < (flat ? 5 : 7); mesh->group_count++)
    groups[mesh->group_count] = wall_group(mesh, mesh->group_count - 1);
  for (; level > 1; level--)
    mesh = make_refined(mesh);
  return mesh;
}

static kerf_mesh *make_straight(filling cells, int level) {
  if (cells == MIXED || cells == MIXED_2D)
    return make_mixture(cells == MIXED_2D, level);
  kerf_error error;
  kerf_mesh *mesh = NULL;
  const int bricks = 1 << level;
  ASSERT_OK(kerf_mesh_box_of(SHAPES[cells], (int[]){bricks, bricks, bricks}, (double[]){1, 1, 1}, 1,
                             0, 1, &mesh, &error));
  return mesh;
}

static void turn(double *a, double *b, double angle) {
  const double first = *a;
  *a = cos(angle) * first - sin(angle) * *b;
  *b = sin(angle) * first + cos(angle) * *b;
}

/* A cubic that slides each wall along itself, and both ends of x alike. A point is first put back
 * on its lattice, so that all its cells give it the same bits. */
static void warp(specimen which, double point[3]) {
  const double lattice = 9 << 10;
  for (int d = 0; d < 3; d++)
    point[d] = round(point[d] * lattice) / lattice;
  const double x = point[0], y = point[1], z = point[2];
  point[0] += 0.3 * x * (1 - x) * (2 * y - 1);
  point[1] += 0.25 * y * (1 - y) * (2 * z - 1);
  point[2] += 0.2 * z * (1 - z) * (1 - 2 * y);
  if (which.form == TURNED)
    turn(&point[0], &point[1], 0.7);
  if (which.form == TURNED && !which.field)
    turn(&point[1], &point[2], 0.4);
}

static void curve_cells(specimen which, kerf_mesh *mesh) {
  kerf_error error;
  const int size = kerf_lattice_size(mesh->shape, 3);
  double(*nodes)[3] = kerf_pool_take(&mesh->pool, mesh->cell_count * size, sizeof *nodes, &error);
  for (int n = 0, at[3]; n < mesh->cell_count * size; n++) {
    const kerf_shape shape = kerf_mesh_shape(mesh, n / size);
    if (n % size >= kerf_lattice_size(shape, 3))
      continue;
    kerf_lattice_point(shape, 3, n % size, at);
    kerf_mesh_position(mesh, n / size, (double[]){at[0] / 3.0, at[1] / 3.0, at[2] / 3.0}, nodes[n]);
    warp(which, nodes[n]);
  }
  mesh->degree = 3;
  mesh->nodes = nodes;
}

static const char *field_key(specimen which) {
  return which.field ? test_format("field = '%s',", which.field) : "";
}

scenario on_cube(specimen which, int level) {
  static int made;
  kerf_error error;
  kerf_mesh *mesh = make_straight(which.cells, level);
  if (which.form == CURVED || which.form == TURNED)
    curve_cells(which, mesh);
  for (kerf_index v = 0; which.form != AFFINE && v < mesh->vertex_count; v++)
    warp(which, mesh->vertices[v]);
  const char *path = test_path(test_format("cube%d.h5", ++made));
  ASSERT_OK(kerf_mesh_write(mesh, path, &error));
  kerf_mesh_destroy(mesh);
  return (scenario){.mesh = mesh_file(path, "m"), .more = field_key(which)};
}

scenario on_round(specimen which, const char *parameters) {
  return (scenario){.mesh = test_format("%s, parameters = { cells = %d, %s }",
                                        mesh_file("tests/validation/round.geo", "m"), which.cells,
                                        parameters),
                    .more = field_key(which)};
}

const char *specimen_name(specimen which) {
  static const char *const cells[] = {"mixed",   "tet",      "hex", "prism",
                                      "pyramid", "mixed 2D", "tri", "quad"};
  static const char *const forms[] = {"affine", "curved", "skewed", "turned"};
  return test_format("%s %s%s%s", forms[which.form], cells[which.cells], which.field ? " " : "",
                     which.field ? which.field : "");
}

const char *mode_keys(specimen which) {
  if (!which.field)
    return "e = { 1, 2, -3 }";
  return test_format("field = '%s', e = %s", which.field,
                     which.field[0] == 'E' ? "{ 0, 0, 1 }" : "{ 1, -1, 0 }");
}

const char *noise_in(specimen which) {
  return which.field ? test_format("forms.noise_in('%s')", which.field) : "forms.noise";
}

const char *point_in(specimen which, double x, double y, double z) {
  return which.field ? test_format("{ %g, %g }", x, y) : test_format("{ %g, %g, %g }", x, y, z);
}
