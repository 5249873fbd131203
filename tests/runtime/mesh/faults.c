/* Well-formed files that hold a mesh on which nothing can be solved, and their near misses. */
#include "tests/runtime/mesh/fixtures.h"
#include "tests/support/outputs.h"

static const double origin[3] = {0, 0, 0};

static const char *refusal_of(draft *file) {
  return refusal_of_text("bad.msh", draft_text(file));
}

/* Nodes 1 to 4 are the origin and the ends of the axes. */
static draft start_with_corner(void) {
  draft file = {0};
  for (int i = 0; i < 4; i++)
    draft_node(&file, i == 1, i == 2, i == 3);
  return file;
}

/* Beside the cube [0, scale]^3 of two bricks a side, another. */
static const struct {
  double scale, size, shift[3];
  int bricks;
  const char *message;
} neighbours[] = {{1, 1, {1, 0, 0}, 2, "faces coincide, but have separate nodes"},
                  {1e-9, 1, {1 + 1e-8, 0, 0}, 2, "faces coincide, but have separate nodes"},
                  {1e6, 1, {1, 0, 0}, 3, "faces do not conform"},
                  {1, 1, {1, 0.9, 0.9}, 1, "faces do not conform"},
                  {1, 1, {0.9, 0.9, 0.9}, 1, "overlap"},
                  {1, 0.01, {0.3, 0.2, 0.1}, 1, "overlap"}};

START_TEST(cells_that_touch_without_sharing_a_face_are_refused) {
  const double scale = neighbours[_i].scale, *shift = neighbours[_i].shift;
  draft file = {0};
  draft_cells(&file, make_cube(2, scale), origin, 1);
  draft_cells(&file, make_cube(neighbours[_i].bricks, scale * neighbours[_i].size),
              (double[]){scale * shift[0], scale * shift[1], scale * shift[2]}, 2);
  const char *message = refusal_of(&file);
  ASSERT_CONTAINS(message, "not glued");
  ASSERT_CONTAINS(message, neighbours[_i].message);
  ASSERT_CONTAINS(message, "BooleanFragments");
}
END_TEST

START_TEST(hanging_node_is_refused) {
  draft file = start_with_corner();
  draft_node(&file, 0, 0, -1);
  draft_node(&file, 0.5, 0.5, 0);
  draft_element(&file, MSH_TET, 1, "1 2 3 4");
  draft_element(&file, MSH_TET, 1, "1 2 6 5");
  draft_element(&file, MSH_TET, 1, "1 6 3 5");
  ASSERT_CONTAINS(refusal_of(&file), "faces do not conform");
}
END_TEST

START_TEST(pieces_across_a_thin_gap_or_along_an_edge_are_accepted_and_noted) {
  const kerf_mesh *cube = make_cube(2, 1);
  draft file = {0};
  draft_cells(&file, cube, (double[]){1e6, 0, 0}, 0);
  draft_cells(&file, cube, (double[]){1e6 + 1.00001, 0, 0}, 0);
  draft_cells(&file, cube, (double[]){1e6, 1, 1}, 0);
  const kerf_mesh *mesh = import_text("pieces.msh", draft_text(&file));
  ck_assert_int_eq(mesh->group_count, 0);
  ASSERT_CONTAINS(mesh->notes, "3 pieces");
  ASSERT_CONTAINS(mesh->notes, "one region");
}
END_TEST

START_TEST(imported_box_is_the_box_even_when_tiny_and_flat) {
  kerf_error error;
  kerf_mesh *box = NULL;
  draft file = {0};
  ASSERT_OK(kerf_mesh_box((int[]){3, 2, 2}, (double[]){1e-9, 1e-9, 1e-14}, 1, &box, &error));
  draft_cells(&file, box, origin, 1);
  rebuild(box);
  assert_same_cells(box, import_text("box.msh", draft_text(&file)));
}
END_TEST

START_TEST(face_of_three_cells_is_refused) {
  draft file = start_with_corner();
  draft_node(&file, 0, 0, -1);
  draft_node(&file, 0, 0, -2);
  for (int apex = 4; apex <= 6; apex++)
    draft_element(&file, MSH_TET, 1, test_format("1 2 3 %d", apex));
  ASSERT_CONTAINS(refusal_of(&file), "all share the face at (0.333333, 0.333333, 0)");
}
END_TEST

START_TEST(degenerate_cell_is_refused_by_id_and_position) {
  static const char *const cells[] = {"1 2 3 5", "1 2 3 3"};
  static const char *const places[] = {"cell 2 at (0.5, 0.5, -2.5e-14)",
                                       "cell 2 at (0.25, 0.5, 0)"};
  draft file = start_with_corner();
  draft_node(&file, 1, 1, -1e-13);
  draft_element(&file, MSH_TET, 1, "1 2 3 4");
  draft_element(&file, MSH_TET, 1, cells[_i]);
  ASSERT_CONTAINS(refusal_of(&file), test_format("%s is degenerate", places[_i]));
}
END_TEST

/* Four cells around a node that has left the tetrahedron they should fill. */
START_TEST(folded_cell_is_refused_by_id_and_position) {
  static const char *const cells[] = {"2 3 4 5", "1 3 4 5", "1 2 3 5", "1 2 4 5"};
  draft file = start_with_corner();
  draft_node(&file, 0.2, 0.2, -0.1);
  for (int c = 0; c < 4; c++)
    draft_element(&file, MSH_TET, 1, cells[c]);
  ASSERT_CONTAINS(refusal_of(&file), "cell 3 at (0.3, 0.3, -0.025) is folded");
}
END_TEST

START_TEST(tagged_face_of_no_cell_is_refused) {
  draft file = start_with_corner();
  file.names = "1\n2 7 \"port\"\n";
  draft_node(&file, 0, 0, -3);
  draft_element(&file, MSH_TET, 1, "1 2 3 4");
  if (_i == 1)
    draft_element(&file, MSH_TET, 1, "1 2 3 5"); /* so that each corner of the face is a vertex */
  draft_element(&file, MSH_TRIANGLE, 7, "2 4 5");
  ASSERT_CONTAINS(refusal_of(&file), "of surface 7 \"port\", at (0.333333, 0, -0.666667), belongs "
                                     "to no cell");
}
END_TEST

/* Nodes 1 to 8 are the corners of the unit cube, in Gmsh's order. */
static const struct {
  int type;
  const char *nodes, *key;
  double measure;
} others[] = {{MSH_PRISM, "1 2 4 5 6 8", "cells.prism", 0.5},
              {MSH_PYRAMID, "1 2 3 4 5", "cells.pyramid", 1.0 / 3}};

START_TEST(prism_and_pyramid_are_described_and_imported) {
  draft file = {0};
  for (int i = 0; i < 8; i++)
    draft_node(&file, i % 4 == 1 || i % 4 == 2, i % 4 >= 2, i >= 4);
  draft_element(&file, others[_i].type, 1, others[_i].nodes);
  ASSERT_CLOSE(mesh_volume(import_text("one.msh", draft_text(&file))), others[_i].measure);
  const char *json = describe(test_path("one.msh"), true);
  ck_assert(test_json_number(json, others[_i].key) == 1);
  ASSERT_CLOSE(test_json_number(json, "measure"), others[_i].measure);
}
END_TEST

/* A second-order cell whose node on the x axis is moved to (x, 0, z). */
static const char *second_order_cell(double x, double z) {
  static const double middles[5][3] = {
      {0.5, 0.5, 0}, {0, 0.5, 0}, {0, 0, 0.5}, {0, 0.5, 0.5}, {0.5, 0, 0.5}};
  draft file = start_with_corner();
  draft_node(&file, x, 0, z);
  for (int i = 0; i < 5; i++)
    draft_node(&file, middles[i][0], middles[i][1], middles[i][2]);
  draft_element(&file, MSH_TET10, 1, "1 2 3 4 5 6 7 8 9 10");
  return draft_text(&file);
}

START_TEST(higher_order_cell_is_straight_unless_a_node_leaves_its_face) {
  const kerf_mesh *mesh = import_text("straight.msh", second_order_cell(0.45, 1e-7));
  ck_assert_int_eq(mesh->vertex_count, 4);
  ck_assert_int_eq(mesh->degree, 1);
  mesh = import_text("curved.msh", second_order_cell(0.5, -0.01));
  ck_assert_int_eq(mesh->degree, 2);
  /* The node's shape function has a mean of 1/3 on the face z = 0, of area 1/2. */
  ASSERT_CLOSE(test_json_number(describe(test_path("curved.msh"), true), "measure"), 1.01 / 6);
  ASSERT_CLOSE(mesh_volume(mesh), 1.01 / 6);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("mesh faults");
  TCase *tests = test_case(suite, "faults");
  tcase_add_loop_test(tests, cells_that_touch_without_sharing_a_face_are_refused, 0,
                      KERF_COUNT(neighbours));
  tcase_add_test(tests, hanging_node_is_refused);
  tcase_add_test(tests, pieces_across_a_thin_gap_or_along_an_edge_are_accepted_and_noted);
  tcase_add_test(tests, imported_box_is_the_box_even_when_tiny_and_flat);
  tcase_add_test(tests, face_of_three_cells_is_refused);
  tcase_add_loop_test(tests, degenerate_cell_is_refused_by_id_and_position, 0, 2);
  tcase_add_test(tests, folded_cell_is_refused_by_id_and_position);
  tcase_add_loop_test(tests, tagged_face_of_no_cell_is_refused, 0, 2);
  tcase_add_loop_test(tests, prism_and_pyramid_are_described_and_imported, 0, KERF_COUNT(others));
  tcase_add_test(tests, higher_order_cell_is_straight_unless_a_node_leaves_its_face);
  return suite;
}
