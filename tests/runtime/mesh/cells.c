/* MSH files of each shape, straight and curved, and their faults. */
#include "tests/runtime/mesh/fixtures.h"
#include "tests/support/outputs.h"

#include <stdlib.h>

enum { MSH_LINE = 1, MSH_TRI6 = 9, MSH_QUAD9 = 10, MSH_QUAD8 = 16, MSH_HEX20 = 17, MSH_TRI10 = 21 };

static const double origin[3] = {0, 0, 0};

static const char *refusal_of(draft *file) {
  return refusal_of_text("bad.msh", draft_text(file));
}

static draft start_with(const double (*points)[2], int count, double z) {
  draft file = {0};
  for (int i = 0; i < count; i++)
    draft_node(&file, points[i][0], points[i][1], z);
  return file;
}

/* Mirroring the mesh in x turns every cell inside out. */
START_TEST(cells_in_any_orientation_give_the_box) {
  const kerf_shape shape = _i / 2;
  kerf_mesh *turned = make_turned(shape), *box = NULL;
  kerf_error error;
  draft file = {0};
  for (kerf_index v = 0; v < turned->vertex_count && _i % 2; v++)
    turned->vertices[v][0] = TURNED_SIZE[0] - turned->vertices[v][0];
  draft_cells(&file, turned, origin, 1);
  const kerf_mesh *mesh = import_text("box.msh", draft_text(&file));
  ASSERT_OK(kerf_mesh_box_of(shape, (int[]){3, 2, 2}, TURNED_SIZE, 1, 0, 1, &box, &error));
  assert_sound(mesh);
  ASSERT_CLOSE(group_measure(mesh, kerf_mesh_dimension(mesh), 1), mesh_volume(box));
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    ck_assert_int_eq(mesh->vertex_ids[v], v);
  if (!kerf_shapes[shape].simplex)
    assert_cartesian(mesh, 0);
}
END_TEST

/* Two unit squares side by side. Nodes 7 on are the second's middles: its left edge bulges by 0.1
 * into the first, and its right edge by 0.3 outward. */
static const double squares[][2] = {{0, 0},   {1, 0},     {2, 0},   {0, 1},     {1, 1},    {2, 1},
                                    {1.5, 0}, {2.3, 0.5}, {1.5, 1}, {0.9, 0.5}, {1.6, 0.5}};

/* A parabola adds two thirds of its height to the area. */
START_TEST(first_order_cell_takes_the_edge_of_its_curved_neighbour) {
  draft file = start_with(squares, KERF_COUNT(squares), -0.7);
  if (_i % 2)
    draft_element(&file, MSH_QUAD, 1, "1 2 5 4");
  draft_element(&file, _i < 2 ? MSH_QUAD9 : MSH_QUAD8, 1,
                _i < 2 ? "2 3 6 5 7 8 9 10 11" : "2 3 6 5 7 8 9 10");
  if (_i % 2 == 0)
    draft_element(&file, MSH_QUAD, 1, "1 2 5 4");
  const kerf_mesh *mesh = import_text("mixed.msh", draft_text(&file));
  const kerf_index left = mesh->cell_tags[0] == 2 - _i % 2 ? 0 : 1;
  double centre[3];
  assert_sound(mesh);
  ck_assert_int_eq(mesh->degree, 2);
  ASSERT_CLOSE(mesh_volume(mesh), 2.2);
  kerf_mesh_cell_centre(mesh, left, centre);
  ASSERT_CLOSE(centre[0], 0.45);
  ck_assert(centre[2] == -0.7);
}
END_TEST

/* Two unit cubes, whose shared top edge rises by 0.3. That lifts each top by 0.1 on average. */
START_TEST(first_order_hexahedron_bends_to_fit_a_serendipity_one) {
  static const int halves[24][3] = {
      {0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {0, 2, 0}, {0, 0, 2}, {2, 0, 2}, {2, 2, 2}, {0, 2, 2},
      {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {2, 1, 0}, {2, 0, 1}, {1, 2, 0}, {2, 2, 1}, {0, 2, 1},
      {1, 0, 2}, {0, 1, 2}, {2, 1, 2}, {1, 2, 2}, {4, 0, 0}, {4, 2, 0}, {4, 0, 2}, {4, 2, 2}};
  draft file = {0};
  for (int n = 0; n < KERF_COUNT(halves); n++)
    draft_node(&file, halves[n][0] / 2.0, halves[n][1] / 2.0, halves[n][2] / 2.0 + 0.3 * (n == 18));
  draft_element(&file, MSH_HEX, 1, "2 21 22 3 6 23 24 7");
  draft_element(&file, MSH_HEX20, 1, "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20");
  const kerf_mesh *mesh = import_text("mixed.msh", draft_text(&file));
  assert_sound(mesh);
  ASSERT_CLOSE(mesh_volume(mesh), 2.2);
  for (kerf_index c = 0; c < 2; c++) {
    double centre[3];
    kerf_mesh_cell_centre(mesh, c, centre);
    ASSERT_CLOSE(centre[2], 0.5 + 0.3 / 4);
  }
}
END_TEST

/* The cubic one has its lower edge at y = -0.1 and -0.2. The other's centre follows a quarter. */
START_TEST(first_order_triangle_bends_to_fit_a_cubic_one) {
  static const double points[][2] = {{0, 0}, {3, 0}, {0, 3}, {1, -0.1}, {2, -0.2}, {2, 1},
                                     {1, 2}, {0, 2}, {0, 1}, {1, 1},    {0, -3}};
  draft file = start_with(points, KERF_COUNT(points), 0);
  draft_element(&file, MSH_TRIANGLE, 1, "1 2 11");
  draft_element(&file, MSH_TRI10, 1, "1 2 3 4 5 6 7 8 9 10");
  const kerf_mesh *mesh = import_text("mixed.msh", draft_text(&file));
  double centre[3];
  assert_sound(mesh);
  ASSERT_CLOSE(mesh_volume(mesh), 9);
  kerf_mesh_cell_centre(mesh, mesh->cell_tags[1] == 1, centre);
  ASSERT_CLOSE(centre[1], -1 - 0.3 / 4);
}
END_TEST

/* Gmsh lists only one order of an entity at a time. */
START_TEST(every_order_in_one_entity_is_read) {
  static const int types[] = {MSH_TRIANGLE, MSH_TRI6, MSH_TRI10};
  static const int orders[] = {1, 1, 3, 1, 2, 3, 1, 2};
  static const int sixths[3][10][2] = {
      {{0, 0}, {6, 0}, {0, 6}},
      {{0, 0}, {6, 0}, {0, 6}, {3, 0}, {3, 3}, {0, 3}},
      {{0, 0}, {6, 0}, {0, 6}, {2, 0}, {4, 0}, {4, 2}, {2, 4}, {0, 4}, {0, 2}, {2, 2}}};
  draft file = {0};
  for (int e = 0; e < KERF_COUNT(orders); e++) {
    const char *nodes = "";
    for (int n = 0; n < kerf_lattice_size(KERF_TRI, orders[e]); n++) {
      draft_node(&file, 10 * e + sixths[orders[e] - 1][n][0], sixths[orders[e] - 1][n][1], 0);
      nodes = test_format("%s %d", nodes, file.node_count);
    }
    draft_element(&file, types[orders[e] - 1], 1, nodes);
  }
  ASSERT_CLOSE(group_measure(import_text("orders.msh", draft_text(&file)), 2, 1), 8 * 18);
}
END_TEST

/* The cell (x, y) -> (x, y + a x (1 - x) + b x^2 (1 - x)), with its first edge node slid along. */
static const struct {
  double a, b, slide;
  int degree;
} cubics[] = {{0, 0, 0.02, 1}, {-0.3, 0, 0, 2}, {-0.3, 1e-6, 0, 3}};

START_TEST(the_degree_is_the_lowest_that_represents_the_cells) {
  static const int thirds[10][2] = {{0, 0}, {3, 0}, {0, 3}, {1, 0}, {2, 0},
                                    {2, 1}, {1, 2}, {0, 2}, {0, 1}, {1, 1}};
  draft file = {0};
  for (int n = 0; n < 10; n++) {
    const double x = thirds[n][0] / 3.0, y = thirds[n][1] / 3.0;
    draft_node(&file, x + (n == 3) * cubics[_i].slide,
               y + (cubics[_i].a + cubics[_i].b * x) * x * (1 - x), 0);
  }
  draft_element(&file, MSH_TRI10, 1, "1 2 3 4 5 6 7 8 9 10");
  const kerf_mesh *mesh = import_text("cubic.msh", draft_text(&file));
  double point[3];
  ck_assert_int_eq(mesh->degree, cubics[_i].degree);
  ASSERT_CLOSE(mesh_volume(mesh), 0.5); /* the map only shears */
  kerf_mesh_cell_centre(mesh, 0, point);
  ASSERT_CLOSE(point[1], 1.0 / 3 + (cubics[_i].a + cubics[_i].b / 3) * 2 / 9);
}
END_TEST

/* A unit square whose lower edge rises to (0.5, h) and slides by s, over a centre that follows
 * halfway. */
static const char *dented_square(double h, double s) {
  const double points[][2] = {{0, 0},       {1, 0},   {1, 1},   {0, 1},
                              {0.5 + s, h}, {1, 0.5}, {0.5, 1}, {0, 0.5}};
  draft file = start_with(points, 8, 0);
  draft_element(&file, MSH_QUAD8, 1, "1 2 3 4 5 6 7 8");
  return draft_text(&file);
}

/* The edge must stay below the top, and its middle between the quarter points. */
START_TEST(tangled_cell_is_refused_by_id_and_position_and_a_near_miss_is_not) {
  ASSERT_CLOSE(mesh_volume(import_text("near.msh", dented_square(0.99, 0))), 0.34);
  ASSERT_CONTAINS(refusal_of_text("bad.msh", dented_square(1.01, 0)),
                  "cell 1 at (0.5, 1.005, 0) is tangled");
  ck_assert_int_eq(import_text("near.msh", dented_square(0.01, 0.24))->degree, 2);
  ASSERT_CONTAINS(refusal_of_text("bad.msh", dented_square(0.01, 0.26)), "is tangled");
}
END_TEST

START_TEST(cell_with_a_reflex_corner_is_tangled) {
  kerf_mesh *mesh = make_turned(_i ? KERF_HEX : KERF_QUAD);
  draft file = {0};
  for (int d = 0; d < kerf_mesh_dimension(mesh); d++)
    mesh->vertices[0][d] = 4;
  draft_cells(&file, mesh, origin, 1);
  ASSERT_CONTAINS(refusal_of(&file), "so that every corner is convex");
}
END_TEST

START_TEST(edge_with_two_shapes_is_refused) {
  const double points[][2] = {{0, 0},     {1, 0},   {0, 1},    {0, -1},     {0.5, 0.1},
                              {0.5, 0.5}, {0, 0.5}, {0, -0.5}, {0.5, -0.5}, {0.5, -0.1}};
  draft file = start_with(points, KERF_COUNT(points), 0);
  draft_element(&file, MSH_TRI6, 1, "1 2 3 5 6 7");
  draft_element(&file, MSH_TRI6, 1, "1 4 2 8 9 10");
  ASSERT_CONTAINS(refusal_of(&file), "their nodes on it are 0.2 apart");
}
END_TEST

/* Elements on the six corners of the squares. */
static const struct {
  int types[3];
  const char *nodes[3], *message;
} faults[] = {{{MSH_QUAD, MSH_TRIANGLE}, {"1 2 5 4", "2 5 1"}, "is folded over its neighbour"},
              {{MSH_QUAD, MSH_LINE},
               {"1 2 5 4", "1 5"},
               "element 2 of curve 1, at (0.5, 0.5, 0), belongs to"},
              {{MSH_TRIANGLE, MSH_TRIANGLE}, {"1 2 4", "1 2 5"}, "is folded over its neighbour"},
              {{MSH_QUAD, MSH_QUAD}, {"1 2 5 4", "1 3 6 4"}, "is folded over its neighbour"},
              {{MSH_TRIANGLE, MSH_TRIANGLE, MSH_TRIANGLE},
               {"2 5 1", "2 5 3", "2 5 6"},
               "all share the edge at (1, 0.5, 0)"},
              {{MSH_TRIANGLE}, {"1 2 3"}, "cell 1 at (1, 0, 0) is degenerate: its area is 0"},
              {{MSH_QUAD}, {"1 2 5 5"}, "has one node at two corners"},
              {{MSH_LINE}, {"1 2"}, "it has only 1 lines"}};

START_TEST(faults_of_a_2d_mesh_are_refused_in_its_own_words) {
  draft file = start_with(squares, 6, 0);
  for (int e = 0; e < 3 && faults[_i].nodes[e]; e++)
    draft_element(&file, faults[_i].types[e], 1, faults[_i].nodes[e]);
  ASSERT_CONTAINS(refusal_of(&file), faults[_i].message);
}
END_TEST

START_TEST(surface_out_of_a_plane_is_refused) {
  draft file = start_with(squares, 2, 5);
  draft_node(&file, 0, 1, 5.001);
  draft_element(&file, MSH_TRIANGLE, 1, "1 2 3");
  ASSERT_CONTAINS(refusal_of(&file), "rises from z = 5 to 5.001, in cell 1");
}
END_TEST

START_TEST(quadrilateral_with_only_three_corners_on_a_cell_is_refused) {
  for (int corner = 0; corner < 4; corner++) {
    int nodes[4] = {1, 2, 6, 5};
    draft file = {0};
    draft_cells(&file, make_turned(KERF_HEX), origin, 1);
    nodes[corner] = 36;
    draft_element(&file, MSH_QUAD, 7,
                  test_format("%d %d %d %d", nodes[0], nodes[1], nodes[2], nodes[3]));
    ASSERT_CONTAINS(refusal_of(&file), "belongs to no cell");
  }
}
END_TEST

static const struct {
  double shift[3];
  const char *message; /* NULL if the pieces are apart */
} neighbours[] = {{{18, 0, 0}, "coincide, but have separate nodes"},
                  {{18, 11, 0}, "do not conform"},
                  {{17, 11, 0}, "overlap"},
                  {{18.001, 3, 0}, NULL},
                  {{18, 12, 0}, NULL}};

START_TEST(pieces_are_refused_if_they_touch_and_else_noted) {
  const kerf_mesh *box = make_turned(KERF_HEX + _i % 3);
  const char *noun = kerf_mesh_dimension(box) == 3 ? "face" : "edge";
  draft file = {0};
  draft_cells(&file, box, origin, 1);
  draft_cells(&file, box, neighbours[_i / 3].shift, 2);
  if (neighbours[_i / 3].message)
    ASSERT_CONTAINS(refusal_of(&file), neighbours[_i / 3].message);
  else
    ASSERT_CONTAINS(import_text("apart.msh", draft_text(&file))->notes,
                    test_format("2 pieces that share no %s", noun));
}
END_TEST

/* `groups` has dimension:tag:name:elements:measure for each. */
static void assert_groups_kept(const kerf_mesh *mesh, const char *json, char *groups) {
  int kept = 0;
  for (char *group, *field[5]; (group = strsep(&groups, ";")) && *group;) {
    for (int i = 0; i < 5; i++)
      field[i] = strsep(&group, ":");
    const double dimension = strtod(field[0], NULL);
    if (dimension < kerf_mesh_dimension(mesh) - 1 || strstr(mesh->name, "piece_of_cake"))
      continue; /* that file has a cut between partitions in a group */
    ck_assert_str_eq(test_json_text(json, test_format("groups[%d].tag", kept)), field[1]);
    ck_assert_str_eq(test_json_text(json, test_format("groups[%d].elements", kept++)), field[3]);
    if (dimension == kerf_mesh_dimension(mesh)) /* it has ten digits */
      ck_assert_double_eq_tol(group_measure(mesh, (int)dimension, (int)strtol(field[1], NULL, 10)) /
                                  strtod(field[4], NULL),
                              1, 1e-9);
  }
}

START_TEST(public_meshes_have_the_measures_of_their_manifest) {
  enum { SHORT_CELL_LIMIT = 100 };
  enum { NAME, ORDER = 13, CELLS = 16, GROUPS = 20, MEASURE, COLUMNS };
  char *rest = (char *)test_read("../shared/data/meshes/manifest.tsv");
  int count = 0;
  strsep(&rest, "\n");
  for (char *line, *row[COLUMNS]; (line = strsep(&rest, "\n")) && *line;) {
    for (int i = 0; i < COLUMNS; i++)
      row[i] = strsep(&line, "\t");
    count++;
    if (!test_is_long() && strtol(row[CELLS], NULL, 10) > SHORT_CELL_LIMIT)
      continue;
    const kerf_import request = {.file = test_format("../shared/data/meshes/%s", row[NAME])};
    const kerf_mesh *mesh = import_mesh(request);
    const char *json = describe(test_path("prepared.h5"), true);
    assert_sound(mesh);
    ck_assert_int_eq(mesh->cell_count, strtol(row[CELLS], NULL, 10));
    ck_assert_int_eq(mesh->degree, strstr(row[NAME], "cube_q3") ? 1 : strtol(row[ORDER], NULL, 10));
    ASSERT_CLOSE(mesh_volume(mesh), strtod(row[MEASURE], NULL)); /* 12 digits */
    ASSERT_CLOSE(test_json_number(json, "measure"), strtod(row[MEASURE], NULL));
    assert_groups_kept(mesh, json, row[GROUPS]);
  }
  ck_assert_int_ge(count, 23);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("cells");
  TCase *tests = test_case(suite, "cells");
  TEST_ADD_SAMPLE(tests, cells_in_any_orientation_give_the_box, 8, 1, 3, 5, 7);
  TEST_ADD_SAMPLE(tests, first_order_cell_takes_the_edge_of_its_curved_neighbour, 4, 0, 3);
  tcase_add_loop_test(tests, the_degree_is_the_lowest_that_represents_the_cells, 0,
                      KERF_COUNT(cubics));
  tcase_add_test(tests, first_order_hexahedron_bends_to_fit_a_serendipity_one);
  tcase_add_test(tests, first_order_triangle_bends_to_fit_a_cubic_one);
  tcase_add_test(tests, every_order_in_one_entity_is_read);
  tcase_add_test(tests, tangled_cell_is_refused_by_id_and_position_and_a_near_miss_is_not);
  tcase_add_loop_test(tests, cell_with_a_reflex_corner_is_tangled, 0, 2);
  tcase_add_test(tests, edge_with_two_shapes_is_refused);
  tcase_add_loop_test(tests, faults_of_a_2d_mesh_are_refused_in_its_own_words, 0,
                      KERF_COUNT(faults));
  tcase_add_test(tests, surface_out_of_a_plane_is_refused);
  tcase_add_test(tests, quadrilateral_with_only_three_corners_on_a_cell_is_refused);
  TEST_ADD_SAMPLE(tests, pieces_are_refused_if_they_touch_and_else_noted,
                  3 * KERF_COUNT(neighbours), 0, 4, 8, 9, 13);
  if (test_has_shared_data("public meshes"))
    tcase_add_test(tests, public_meshes_have_the_measures_of_their_manifest);
  return suite;
}
