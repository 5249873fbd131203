/* VTU and PVD files. */
#include "tests/runtime/mesh/fixtures.h"

#include <kerf/vtk.h>

static kerf_error error;

typedef struct {
  const kerf_mesh *mesh;
  int order;
} polynomial;

/* The fields that check_vtu.py expects. */
static void evaluate(const void *context, int field, kerf_index cell, double *values) {
  const polynomial *own = context;
  double nodes[KERF_VTU_ANY_NODE_LIMIT][3];
  const int count = kerf_vtu_nodes_of(kerf_mesh_shape(own->mesh, cell), own->order, nodes);
  for (int n = 0; n < count; n++) {
    double point[3];
    kerf_mesh_position(own->mesh, cell, nodes[n], point);
    if (field == 0)
      memcpy(&values[3 * n], point, sizeof point);
    else if (field == 2)
      memcpy(&values[3 * n], nodes[n], sizeof point);
    else
      values[n] = pow(0.5 * point[0] - 0.3 * point[1] + 0.2 * point[2], own->order);
  }
}

static kerf_status write_mesh(const char *path, const kerf_mesh *mesh, int order) {
  static const kerf_vtu_field fields[] = {{"position", 3}, {"power", 1}, {"reference", 3}};
  int32_t labels[6 * 5 * 6 * 7];
  for (int cell = 0; cell < KERF_COUNT(labels); cell++)
    labels[cell] = cell;
  polynomial field = {.mesh = mesh, .order = order};
  const kerf_vtu grid = {mesh,   order,   order,           3, fields, evaluate,
                         &field, "label", .labels = labels};
  return kerf_vtu_write(path, &grid, &error);
}

/* At order 8 the 1260 cells fill the writer's buffer more than once. */
static kerf_status write_box(const char *path, int order) {
  kerf_mesh *mesh;
  ASSERT_OK(kerf_mesh_box((int[]){5, 6, 7}, (double[]){3, 2, 4}, 1e-3, &mesh, &error));
  const kerf_status status = write_mesh(path, mesh, order);
  kerf_mesh_destroy(mesh);
  return status;
}

START_TEST(nodes_cover_the_lattice_once) {
  static const kerf_shape shapes[] = {KERF_TET,  KERF_HEX,   KERF_TRI,
                                      KERF_QUAD, KERF_PRISM, KERF_PYRAMID};
  const int order = 1 + _i / 6;
  const kerf_shape shape = shapes[_i % 6];
  double nodes[KERF_VTU_ANY_NODE_LIMIT][3];
  bool seen[9][9][9] = {0};
  const int count = kerf_vtu_nodes_of(shape, order, nodes);
  ck_assert_int_eq(count, kerf_lattice_size(shape, order));
  for (int n = 0; n < count; n++) {
    const long i = lround(order * nodes[n][0]), j = lround(order * nodes[n][1]),
               k = lround(order * nodes[n][2]);
    ck_assert(i >= 0 && j >= 0 && k >= 0 && !seen[i][j][k]);
    ck_assert(!kerf_shapes[shape].simplex || i + j + k <= order);
    ck_assert(kerf_shapes[shape].dimension == 3 || k == 0);
    seen[i][j][k] = true;
  }
}
END_TEST

START_TEST(a_file_that_cannot_be_written_is_a_failure) {
  ck_assert_int_eq(write_box(test_path("missing/box.vtu"), 1), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "missing/box.vtu");
  kerf_pvd collection = {.path = test_path("missing/box.pvd")};
  ck_assert_int_eq(kerf_pvd_add(&collection, 0, "box.vtu", &error), KERF_FAILURE);
}
END_TEST

START_TEST(vtk_interpolates_polynomials_exactly_at_every_order) {
  kerf_pvd collection = {.path = test_path("box.pvd")};
  for (int order = 1; order <= KERF_VTU_ORDER_LIMIT; order++) {
    const char *name = test_format("a&b_%d.vtu", order);
    ASSERT_OK(write_box(test_path(name), order));
    ASSERT_OK(kerf_pvd_add(&collection, order, name, &error));
  }
  const char *const argv[] = {TEST_PYTHON, "tests/runtime/io/check_vtu.py", collection.path, NULL};
  const char *output;
  const int code = test_run(argv, &output);
  ck_assert_msg(code == 0, "%.2000s", output);
  for (int order = 1; order <= KERF_VTU_ORDER_LIMIT; order++)
    ASSERT_CONTAINS(output, test_format("order %d: 1260 cells", order));
}
END_TEST

START_TEST(vtk_follows_curved_cells_of_every_shape_at_every_order) {
  kerf_pvd collection = {.path = test_path("bent.pvd")};
  for (int kind = 0; kind < 4 * KERF_VTU_ORDER_LIMIT; kind++) {
    const int order = 1 + kind / 4;
    const char *name = test_format("%d.vtu", kind);
    ASSERT_OK(write_mesh(test_path(name), make_bent(kind % 4, order < 3 ? order : 3), order));
    ASSERT_OK(kerf_pvd_add(&collection, order, name, &error));
  }
  const char *const argv[] = {TEST_PYTHON, "tests/runtime/io/check_vtu.py", collection.path, "bent",
                              NULL};
  const char *output;
  const int code = test_run(argv, &output);
  ck_assert_msg(code == 0, "%.2000s", output);
  ASSERT_CONTAINS(output, "order 8: 72 cells of type 71\norder 8: 12 cells of type 72\n"
                          "order 8: 12 cells of type 69\norder 8: 6 cells of type 70\n");
}
END_TEST

/* The 72 pyramids of the last mixture are two tetrahedra each. */
START_TEST(vtk_follows_prisms_pyramids_and_mixed_meshes_at_every_order) {
  kerf_pvd collection = {.path = test_path("mixed.pvd")};
  for (int kind = 0; kind < MIXTURES * KERF_VTU_ORDER_LIMIT; kind++) {
    const int order = 1 + kind / MIXTURES;
    const char *name = test_format("%d.vtu", kind);
    const kerf_mesh *mesh = make_mixed(MIXED_SHAPES[kind % MIXTURES], order < 3 ? order : 3, kind);
    ASSERT_OK(write_mesh(test_path(name), mesh, order));
    ASSERT_OK(kerf_pvd_add(&collection, order, name, &error));
  }
  const char *const argv[] = {TEST_PYTHON, "tests/runtime/io/check_vtu.py", collection.path, "bent",
                              NULL};
  const char *output;
  const int code = test_run(argv, &output);
  ck_assert_msg(code == 0, "%.2000s", output);
  ASSERT_CONTAINS(output, " cells of type 71, 72, 73\n");
  ASSERT_CONTAINS(output, " cells of type 69, 70\norder 8: 24 cells of type 73\n"
                          "order 8: 144 cells of type 71\n");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("vtk");
  TCase *tests = test_case(suite, "vtk");
  tcase_add_loop_test(tests, nodes_cover_the_lattice_once, 0, 6 * KERF_VTU_ORDER_LIMIT);
  tcase_add_test(tests, a_file_that_cannot_be_written_is_a_failure);
  if (test_has_vtk("reading back with VTK")) {
    tcase_add_test(tests, vtk_interpolates_polynomials_exactly_at_every_order);
    tcase_add_test(tests, vtk_follows_curved_cells_of_every_shape_at_every_order);
    tcase_add_test(tests, vtk_follows_prisms_pyramids_and_mixed_meshes_at_every_order);
  }
  return suite;
}
