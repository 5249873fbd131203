/* The `mesh` key and groups, for boxes of every shape. */
#include "apps/case/file.h"
#include "apps/case/periodic.h"
#include "tests/support/support.h"

static kerf_error error;
static case_file *file;
static case_mesh spec;

static kerf_status read_mesh(const char *problem, const char *box, const char *more) {
  const char *text = test_format(
      "return { problem = '%s', mesh = { refine = 2, box = { %s } }, %s }", problem, box, more);
  KERF_TRY(case_open("test.lua", text, (const char *const[]){NULL}, &file, &error));
  return case_mesh_read(file, &spec, &error);
}

static const struct {
  const char *problem, *box;
  kerf_shape shape;
  int cells;
} boxes[] = {{"maxwell", "cells = {3, 2, 1}", KERF_TET, 36},
             {"maxwell", "cells = {3, 2}", KERF_TRI, 12},
             {"poisson", "cells = {3, 2, 1}", KERF_HEX, 6},
             {"poisson", "cells = {3, 2}, size = {4, 5}", KERF_QUAD, 6},
             {"poisson", "cells = {3, 2}, element = 'tri'", KERF_TRI, 12},
             {"poisson", "cells = {3, 2, 1}, element = 'tet'", KERF_TET, 36}};

START_TEST(the_problem_and_the_counts_choose_the_shape) {
  kerf_mesh *mesh = NULL;
  ASSERT_OK(read_mesh(boxes[_i].problem, boxes[_i].box, ""));
  ck_assert(spec.shape == boxes[_i].shape && spec.import.degree == 0);
  ASSERT_OK(case_mesh_load(file, &spec, NULL, &mesh, &error));
  ck_assert(mesh->shape == boxes[_i].shape && mesh->origins != NULL);
  ck_assert_int_eq(mesh->cell_count, boxes[_i].cells << 2 * kerf_mesh_dimension(mesh));
  kerf_mesh_destroy(mesh);
}
END_TEST

static const struct {
  const char *box, *message;
} faults[] = {
    {"cells = {3, 2}, element = 'hex'", "element: \"hex\" is a 3D shape, but mesh.box.cells has 2"},
    {"cells = {3, 2, 1}, element = 'quad'", "give 2, or use \"tet\" or \"hex\""},
    {"cells = {3, 2}, size = {1, 1, 1}", "mesh.box.size"},
    {"cells = {3, 2, 1}, element = 'prism'", "\"prism\" is not supported yet"}};

START_TEST(a_box_that_contradicts_itself_is_refused) {
  ck_assert_int_eq(read_mesh("poisson", faults[_i].box, ""), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, faults[_i].message);
}
END_TEST

static kerf_mesh *mesh;
static kerf_text warnings;
static case_selection named[2];

/* Shares out the members of a square of 4 x 4 quadrilaterals between the keys a and b. */
static kerf_status assign(int dimension, const char *keys, case_assignment *members) {
  KERF_TRY(read_mesh("poisson", "cells = {1, 1}", keys));
  KERF_TRY(case_mesh_load(file, &spec, NULL, &mesh, &error));
  KERF_TRY(case_groups_read(case_root(file), "a", &named[0], &error));
  KERF_TRY(case_groups_read(case_root(file), "b", &named[1], &error));
  *members = (case_assignment){.mesh = mesh, .dimension = dimension, .warnings = &warnings};
  KERF_TRY(case_assign(members, named, 2, &mesh->pool, &error));
  return case_assignment_check(members, file, "boundaries", "condition", "one", &error);
}

START_TEST(curves_own_the_outer_edges_and_can_be_periodic) {
  case_assignment sides;
  int32_t labels[16] = {0};
  ASSERT_OK(assign(1, "a = 'xmin', b = 'rest'", &sides));
  for (kerf_index side = 0; side < case_member_count(mesh, 1); side++) {
    double at[3];
    case_member_centre(mesh, 1, side, at);
    const bool outer = at[0] == 1 || at[1] == 0 || at[1] == 1;
    ck_assert_int_eq(sides.owners[side], at[0] == 0 ? 0 : outer ? 1 : CASE_NO_OWNER);
  }
  kerf_joining joining = {.mesh = mesh, .labels = labels, .pool = &mesh->pool};
  ASSERT_OK(case_join_periodic(&sides, 0, named[0], NULL, &joining, &error));
  int open = 0;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    open += kerf_mesh_across(mesh, side) == KERF_NO_SIDE;
  ck_assert_int_eq(open, 8);
}
END_TEST

static const struct {
  int dimension;
  const char *keys, *message;
} misfits[] = {
    {1, "a = 'zmin', b = 'rest'", "no curve \"zmin\" in the box; it has 1 \"xmin\""},
    {1, "a = 'box', b = 'rest'", "(\"box\" is a surface)"},
    {1, "a = 'xmin', b = 1", "as both have the edge at (0, 0.125, 0)"},
    {1, "a = {1, 2}, b = 3", "4 outer edges of the box, in curve 4 \"ymax\""},
    {2, "a = 'box', b = 1", "surface 1 \"box\" conflicts with a, as both have the cell"}};

START_TEST(messages_about_a_2d_mesh_use_its_nouns) {
  case_assignment members;
  ck_assert_int_eq(assign(misfits[_i].dimension, misfits[_i].keys, &members), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, misfits[_i].message);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("case shapes");
  TCase *tests = test_case(suite, "shapes");
  tcase_add_loop_test(tests, the_problem_and_the_counts_choose_the_shape, 0, KERF_COUNT(boxes));
  tcase_add_loop_test(tests, a_box_that_contradicts_itself_is_refused, 0, KERF_COUNT(faults));
  tcase_add_test(tests, curves_own_the_outer_edges_and_can_be_periodic);
  tcase_add_loop_test(tests, messages_about_a_2d_mesh_use_its_nouns, 0, KERF_COUNT(misfits));
  return suite;
}
