/* VTU and PVD files. */
#include "tests/support/support.h"

#include <kerf/vtk.h>
#include <math.h>

#define PYTHON "/usr/bin/python3" /* the one that sees Debian's python3-vtk9 */

static kerf_error error;

typedef struct {
  const kerf_mesh *mesh;
  int order, count;
  double nodes[KERF_VTU_NODE_LIMIT][3];
} polynomial;

/* The fields that check_vtu.py expects. */
static void evaluate(const void *context, int field, kerf_index cell, double *values) {
  const polynomial *own = context;
  for (int n = 0; n < own->count; n++) {
    double point[3];
    kerf_mesh_position(own->mesh, cell, own->nodes[n], point);
    if (field == 0)
      memcpy(&values[3 * n], point, sizeof point);
    else
      values[n] = pow(0.5 * point[0] - 0.3 * point[1] + 0.2 * point[2], own->order);
  }
}

/* At order 8 the 1260 cells fill the writer's buffer more than once. */
static kerf_status write_box(const char *path, int order) {
  static const kerf_vtu_field fields[] = {{"position", 3}, {"power", 1}};
  kerf_mesh *mesh;
  int32_t labels[6 * 5 * 6 * 7];
  ASSERT_OK(kerf_mesh_box((int[]){5, 6, 7}, (double[]){3, 2, 4}, 1e-3, &mesh, &error));
  for (int cell = 0; cell < KERF_COUNT(labels); cell++)
    labels[cell] = cell;
  polynomial field = {.mesh = mesh, .order = order};
  field.count = kerf_vtu_nodes(order, field.nodes);
  const kerf_vtu grid = {mesh, order, order, 2, fields, evaluate, &field, "label", labels};
  const kerf_status status = kerf_vtu_write(path, &grid, &error);
  kerf_mesh_destroy(mesh);
  return status;
}

START_TEST(nodes_cover_the_lattice_once) {
  const int order = _i;
  double nodes[KERF_VTU_NODE_LIMIT][3];
  bool seen[9][9][9] = {0};
  const int count = kerf_vtu_nodes(order, nodes);
  ck_assert_int_eq(count, (order + 1) * (order + 2) * (order + 3) / 6);
  for (int n = 0; n < count; n++) {
    const long i = lround(order * nodes[n][0]), j = lround(order * nodes[n][1]),
               k = lround(order * nodes[n][2]);
    ck_assert(i >= 0 && j >= 0 && k >= 0 && i + j + k <= order && !seen[i][j][k]);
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
  const char *const argv[] = {PYTHON, "tests/runtime/io/check_vtu.py", collection.path, NULL};
  const char *output;
  const int code = test_run(argv, &output);
  ck_assert_msg(code == 0, "%.2000s", output);
  for (int order = 1; order <= KERF_VTU_ORDER_LIMIT; order++)
    ASSERT_CONTAINS(output, test_format("order %d: 1260 cells", order));
}
END_TEST

static bool has_vtk(void) {
  const char *const argv[] = {PYTHON, "-c", "import vtkmodules.vtkIOXML", NULL};
  kerf_text output = {0};
  int code = 0;
  const bool found = kerf_process_run(argv, &output, &code, &error) == KERF_OK && code == 0;
  kerf_text_release(&output);
  return found;
}

Suite *test_suite(void) {
  Suite *suite = suite_create("vtk");
  TCase *tests = test_case(suite, "vtk");
  tcase_add_loop_test(tests, nodes_cover_the_lattice_once, 1, KERF_VTU_ORDER_LIMIT + 1);
  tcase_add_test(tests, a_file_that_cannot_be_written_is_a_failure);
  if (test_available(has_vtk(), "vtk_interpolates_polynomials_exactly_at_every_order",
                     "python3-vtk9 is not installed"))
    tcase_add_test(tests, vtk_interpolates_polynomials_exactly_at_every_order);
  return suite;
}
