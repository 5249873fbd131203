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
    {"cells = {3, 2}, element = 'prism'", "\"prism\" is a 3D shape"}};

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

/* One brick, refined twice. Pyramids then have tetrahedra between them, with a side to spare. */
START_TEST(rest_covers_only_the_faces_that_prisms_and_pyramids_have) {
  const char *box = test_format("cells = {1, 1, 1}, element = '%s'", _i ? "pyramid" : "prism");
  case_selection rest;
  int owned = 0;
  ASSERT_OK(read_mesh("maxwell", box, "a = 'rest'"));
  ASSERT_OK(case_mesh_load(file, &spec, NULL, &mesh, &error));
  ASSERT_OK(case_groups_read(case_root(file), "a", &rest, &error));
  case_assignment sides = {.mesh = mesh, .dimension = 2, .warnings = &warnings};
  ASSERT_OK(case_assign(&sides, &rest, 1, &mesh->pool, &error));
  ASSERT_OK(case_assignment_check(&sides, file, "boundaries", "condition", "one", &error));
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    owned += sides.owners[side] != CASE_NO_OWNER;
  ck_assert_int_eq(mesh->cell_count, _i ? 6 * (6 * 10 + 4 * 8) : 2 * 64);
  ck_assert_int_eq(owned, _i ? 6 * 16 : 4 * 16 + 2 * 32);
}
END_TEST

static const struct {
  const char *mesh, *message;
  int degree;
} degrees[] = {{"file = 'a.geo', unit = 'm'", NULL, 0},
               {"file = 'a.STEP', unit = 'm', degree = 1", NULL, 1},
               {"file = 'a.geo', unit = 'm', degree = 4", "is 4, but must be", 0},
               {"file = 'a.msh', unit = 'm', degree = 2", "applies only to .geo and STEP", 0},
               {"box = { cells = {1, 1} }, degree = 2", "applies only to .geo and STEP", 0}};

START_TEST(only_geometry_takes_a_degree) {
  const char *text = test_format("return { problem = 'maxwell', mesh = { %s } }", degrees[_i].mesh);
  ASSERT_OK(case_open("test.lua", text, (const char *const[]){NULL}, &file, &error));
  const kerf_status status = case_mesh_read(file, &spec, &error);
  ck_assert_int_eq(status, degrees[_i].message ? KERF_BAD_INPUT : KERF_OK);
  ck_assert_int_eq(spec.import.degree, degrees[_i].degree);
  if (degrees[_i].message)
    ASSERT_CONTAINS(error.message, test_format("mesh.degree: %s", degrees[_i].message));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("case shapes");
  TCase *tests = test_case(suite, "shapes");
  tcase_add_loop_test(tests, the_problem_and_the_counts_choose_the_shape, 0, KERF_COUNT(boxes));
  tcase_add_loop_test(tests, a_box_that_contradicts_itself_is_refused, 0, KERF_COUNT(faults));
  tcase_add_test(tests, curves_own_the_outer_edges_and_can_be_periodic);
  tcase_add_loop_test(tests, messages_about_a_2d_mesh_use_its_nouns, 0, KERF_COUNT(misfits));
  tcase_add_loop_test(tests, rest_covers_only_the_faces_that_prisms_and_pyramids_have, 0, 2);
  tcase_add_loop_test(tests, only_geometry_takes_a_degree, 0, KERF_COUNT(degrees));
  return suite;
}
