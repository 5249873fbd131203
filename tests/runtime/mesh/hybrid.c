/* Importing prisms, pyramids and meshes that mix shapes, orders and kinds of element. */
#include "tests/runtime/mesh/fixtures.h"
#include "tests/support/outputs.h"

#include <stdlib.h>

#define OCC "SetFactory(\"OpenCASCADE\");\n"
#define DISC OCC "Disk(1) = {0, 0, 0, 1};\n"
#define SOME_QUADS "Mesh.RecombinationAlgorithm = 0;\nRecombine Surface{1};\n"
#define LAYERS(height) "a[] = Extrude {0, 0, " #height "} { Surface{1}; Layers{2}; Recombine; };\n"
#define ALL_SHAPES DISC SOME_QUADS LAYERS(0.5) "Extrude {0, 0, 0.5} { Surface{a[0]}; }\n"

enum { MSH_PRISM15 = 18, MSH_PYRAMID13 = 19 };

static const char *incomplete_if(bool incomplete) {
  return test_format("Mesh.SecondOrderIncomplete = %d;\n", incomplete);
}

static kerf_mesh *import_script(const char *script, double cell_size, int degree) {
  return import_mesh((kerf_import){
      .file = test_write("model.geo", script), .cell_size = cell_size, .degree = degree});
}

/* All have the measure pi. */
static const struct {
  const char *script;
  int mixture; /* in MIXED_SHAPES */
} rounds[] = {{ALL_SHAPES, 0}, {DISC SOME_QUADS, 1}, {DISC LAYERS(1), 2}};

/* With 13 edges or more around, a polygon lacks up to 4%, and parabolas 1.2e-4. */
START_TEST(recombined_geometry_is_meshed_at_each_degree_and_described_alike) {
  const int degree = 1 + _i / 3 % 3;
  const bool incomplete = _i / 3 > 2;
  const char *script = test_format("%s%s", incomplete_if(incomplete), rounds[_i % 3].script);
  const kerf_mesh *mesh = import_script(script, 0.5, incomplete ? degree + 1 : degree);
  const char *json = describe(test_path("prepared.h5"), true);
  assert_sound(mesh);
  ck_assert_uint_eq(kerf_mesh_shape_set(mesh), MIXED_SHAPES[rounds[_i % 3].mixture]);
  ck_assert_int_eq(mesh->degree, degree + incomplete);
  ck_assert_double_eq_tol(mesh_volume(mesh) / M_PI, 1, mesh->degree == 1 ? 0.04 : 1.2e-4);
  ASSERT_CLOSE(test_json_number(json, "measure"), mesh_volume(mesh));
  for (int g = 0; g < mesh->group_count; g++)
    ck_assert_int_gt(mesh->groups[g].count, 0);
}
END_TEST

/* A scale of -1 turns every cell inside out. */
static const char *const savings[] = {
    "Mesh.MshFileVersion = 2.2;\nMesh.Binary = 1;\n", "Mesh.ScalingFactor = -1;\n",
    "Mesh.PartitionCreateGhostCells = 1;\nPartitionMesh 3;\nMesh.Binary = 1;\n"};

static kerf_mesh *save_mixed(int order, bool incomplete, const char *options) {
  return import_script(test_format(ALL_SHAPES
                                   "Mesh.MeshSizeMax = 0.6;\nMesh.Algorithm3D = 1;\nMesh 3;\n"
                                   "%sSetOrder %d;\n%sSave \"saved.msh\";\n",
                                   incomplete_if(incomplete), order, options),
                       0, order);
}

START_TEST(curved_mixed_file_is_one_mesh_however_it_is_saved) {
  const int order = _i < 3 ? 3 : 2;
  const kerf_mesh *plain = save_mixed(order, order == 2, savings[_i % 3]);
  const kerf_mesh *saved = import_mesh((kerf_import){.file = test_path("saved.msh")});
  assert_sound(saved);
  ck_assert_int_eq(saved->cell_count, plain->cell_count);
  ck_assert_int_eq(saved->degree, order);
  ASSERT_CLOSE(mesh_volume(saved), mesh_volume(plain));
  ASSERT_CLOSE(test_json_number(describe(test_path("saved.msh"), true), "measure"),
               mesh_volume(plain));
}
END_TEST

START_TEST(pyramids_that_gmsh_cannot_read_back_are_refused_by_name) {
  const kerf_mesh *mesh = save_mixed(3, true, _i ? "Mesh.MshFileVersion = 2.2;\n" : "");
  ck_assert_double_eq_tol(mesh_volume(mesh) / M_PI, 1, 1.2e-4); /* a script may make them */
  ASSERT_CONTAINS(refusal((kerf_import){.file = test_path("saved.msh")}), "pyramids of 21 nodes");
}
END_TEST

START_TEST(script_that_meshes_quadrilaterals_itself_is_told_the_algorithm) {
  ASSERT_CONTAINS(refusal_of_text("own.geo", ALL_SHAPES "Mesh 3;\n"), "set Mesh.Algorithm3D = 1");
}
END_TEST

/* The straight mixture in MSH 2.2, with the nodes of an order as Gmsh numbers them. */
static char *mixture_of_order(int mixture, int order) {
  draft file = {0};
  draft_cells(&file, make_mixed(MIXED_SHAPES[mixture], 0, 1), (double[3]){0}, 1);
  test_write("first.msh", draft_text(&file));
  const char *script = test_format("Merge \"first.msh\";\nSetOrder %d;\n"
                                   "Mesh.MshFileVersion = 2.2;\nSave \"high.msh\";\n",
                                   order);
  describe(test_write("raise.geo", script), true);
  return (char *)test_read(test_path("high.msh"));
}

/* Cuts the list of a cubic element's nodes short, and returns its type: `level` is 1 to keep the
 * edges, but for a pyramid's, and 2 to keep the corners. */
static int reduce_element(long type, int level, char *nodes) {
  static const int kinds[][3][2] = {/* types, and their numbers of nodes */
                                    {{29, 20}, {137, 16}, {4, 4}}, {{92, 64}, {99, 32}, {5, 8}},
                                    {{90, 40}, {111, 24}, {6, 6}}, {{118, 30}, {118, 30}, {7, 5}},
                                    {{21, 10}, {20, 9}, {2, 3}},   {{36, 16}, {39, 12}, {3, 4}}};
  for (int k = 0; k < KERF_COUNT(kinds); k++)
    if (type == kinds[k][0][0]) {
      for (int i = 0; i < kinds[k][level][1]; i++)
        ck_assert_int_gt(strtol(nodes, &nodes, 10), 0);
      *nodes = '\0';
      return kinds[k][level][0];
    }
  return (int)type;
}

/* Takes the nodes of that text through `move`. The digits of `levels` reduce the cells in turn. */
static kerf_mesh *import_moved(char *text, void (*move)(double point[3]), const char *levels) {
  draft file = {0};
  char *at = strstr(text, "$Nodes") + strlen("$Nodes");
  for (long count = strtol(at, &at, 10); count > 0; count--) {
    double point[3];
    ck_assert_int_eq(strtol(at, &at, 10), file.node_count + 1);
    for (int d = 0; d < 3; d++)
      point[d] = strtod(at, &at);
    move(point);
    draft_node(&file, point[0], point[1], point[2]);
  }
  at = strstr(at, "$Elements") + strlen("$Elements");
  for (long count = strtol(at, &at, 10), head[5]; count > 0; count--) {
    for (int i = 0; i < 5; i++)
      head[i] = strtol(at, &at, 10);
    char *nodes = strsep(&at, "\n");
    draft_element(&file, reduce_element(head[1], levels[count % strlen(levels)] - '0', nodes), 1,
                  nodes);
  }
  return import_text("moved.msh", draft_text(&file));
}

/* Quadratic, but for the node at (2, 0, 0), which is on an edge of the first brick alone. */
static void bend_and_dent(double point[3]) {
  const bool dented = vector_distance_squared(point, (double[]){2, 0, 0}) < 1e-9;
  bend(2, 2, point, point);
  point[1] += dented ? 0.01 : 0;
}

/* How far the nodes beyond the first bricks are from those of the bent mixture. */
static double distance_from_bent(const kerf_mesh *mesh, int mixture) {
  const kerf_mesh *straight = make_mixed(MIXED_SHAPES[mixture], 0, 1);
  double farthest = 0, exact[3], found[3];
  for (kerf_index c = 0; c < straight->cell_count; c++) {
    kerf_location location;
    kerf_mesh_cell_centre(straight, c, exact);
    if (exact[0] < TURNED_SIZE[0] / 3)
      continue;
    bend_and_dent(exact);
    ck_assert(kerf_mesh_locate(mesh, exact, &location));
    kerf_mesh_cell_centre(mesh, location.cell, found);
    farthest = fmax(farthest, sqrt(vector_distance_squared(found, exact)));
  }
  return farthest;
}

/* Coordinates are about 20, so 1e-11 is rounding. */
START_TEST(cubic_elements_hold_a_quadratic_map_even_without_their_inner_nodes) {
  const kerf_mesh *mesh =
      import_moved(mixture_of_order(_i / 2, 3), bend_and_dent, _i % 2 ? "1" : "01");
  assert_sound(mesh);
  ck_assert_int_eq(mesh->degree, 3);
  ck_assert_double_lt(distance_from_bent(mesh, _i / 2), 1e-11);
}
END_TEST

/* The cells of first order keep the edges that they alone have, which the bend moves by 0.5 at
 * most. */
START_TEST(first_order_cells_of_every_shape_bend_to_fit_cubic_ones) {
  const kerf_mesh *mesh =
      import_moved(mixture_of_order(_i / 2, 3), bend_and_dent, _i % 2 ? "21" : "012");
  assert_sound(mesh);
  ck_assert_int_ge(mesh->degree, 2);
  ck_assert_double_lt(distance_from_bent(mesh, _i / 2), 0.5);
}
END_TEST

/* Bends an edge of the first brick, and slides a node along one of the third. */
static void dent_and_slide(double point[3]) {
  point[1] += vector_distance_squared(point, (double[]){3, 0, 0}) < 1e-9 ? 0.1 : 0;
  point[0] += vector_distance_squared(point, (double[]){15, 0, 0}) < 1e-9 ? 0.3 : 0;
}

START_TEST(straight_cells_of_a_curved_file_are_affine_though_a_node_has_slid) {
  const kerf_mesh *mesh = import_moved(mixture_of_order(_i, 2), dent_and_slide, "0");
  int curved = 0;
  assert_sound(mesh);
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    double centre[3];
    kerf_mesh_cell_centre(mesh, c, centre);
    curved += !kerf_mesh_is_affine(mesh, c);
    ck_assert(kerf_mesh_is_affine(mesh, c) || centre[0] < TURNED_SIZE[0] / 3);
  }
  ck_assert_int_gt(curved, 0);
}
END_TEST

static int count_near_ball(const kerf_mesh *mesh, kerf_index cell) {
  int count = 0;
  for (int i = 0; i < 4; i++)
    count += fabs(vector_length(mesh->vertices[mesh->cells[cell][i]]) - 1) < 1e-9;
  return count;
}

/* At degree 3 a cell at a pole of the ball is tangled, and its neighbours have to give way. */
START_TEST(only_cells_with_an_edge_on_a_curved_surface_are_curved) {
  const kerf_mesh *mesh =
      import_script(OCC "Sphere(1) = {0, 0, 0, 1};\nBox(2) = {-2, -2, -2, 4, 4, 4};\n"
                        "BooleanFragments{ Volume{1, 2}; Delete; }{}\n",
                    0.7, _i);
  int curved = 0, needless = 0;
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    curved += !kerf_mesh_is_affine(mesh, c);
    needless += !kerf_mesh_is_affine(mesh, c) && count_near_ball(mesh, c) < 2;
  }
  ck_assert_int_gt(curved, 0);
  ck_assert_int_le(needless, _i == 2 ? 0 : curved / 6);
}
END_TEST

/* A serendipity prism or pyramid. Its edge that rises from the origin bulges a little, and has its
 * middle at the height z. */
static const char *cell_with_middle(bool pyramid, double z) {
  static const double corners[2][6][3] = {
      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
      {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}}};
  static const char *const edges[2] = {"010203121425343545", "0103041214232434"};
  const char *nodes = pyramid ? "1 2 3 4 5" : "1 2 3 4 5 6";
  draft file = {0};
  for (int i = 0; i < 6 - pyramid; i++)
    draft_node(&file, corners[pyramid][i][0], corners[pyramid][i][1], corners[pyramid][i][2]);
  for (const char *ends = edges[pyramid]; *ends; ends += 2) {
    const double *a = corners[pyramid][ends[0] - '0'], *b = corners[pyramid][ends[1] - '0'];
    if (file.node_count == 8 - pyramid)
      draft_node(&file, -0.001, 0, z);
    else
      draft_node(&file, (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2);
    nodes = test_format("%s %d", nodes, file.node_count);
  }
  file.element_count = 76;
  draft_element(&file, pyramid ? MSH_PYRAMID13 : MSH_PRISM15, 1, nodes);
  return replaced(draft_text(&file), "$Elements\n77", "$Elements\n1");
}

/* The middle must stay between the quarter points. Beyond the upper one, only the tip is folded. */
START_TEST(tangled_prism_or_pyramid_is_refused_by_id_and_position_and_a_near_miss_is_not) {
  const double sign = _i / 2 ? 1 : -1;
  ck_assert_int_eq(import_text("near.msh", cell_with_middle(_i % 2, 0.5 + sign * 0.24))->degree, 2);
  const char *message = refusal_of_text("bad.msh", cell_with_middle(_i % 2, 0.5 + sign * 0.26));
  ASSERT_CONTAINS(message, _i % 2 ? "cell 77 at (0.399" : "cell 77 at (0.333");
  ASSERT_CONTAINS(message, "is tangled");
}
END_TEST

/* Nodes 1 to 8 are the corners of the unit cube in Gmsh's order, but that 7 is higher by 0.2. */
static const struct {
  int types[3];
  const char *nodes[3], *message;
} faults[] = {
    {{MSH_HEX, MSH_TET, MSH_TET}, {"1 2 3 4 5 6 7 8", "5 6 7 9", "5 7 8 9"}, "a triangle against"},
    {{MSH_HEX, MSH_TET, MSH_TET}, {"1 2 3 4 5 6 7 8", "5 6 8 9", "6 7 8 9"}, "a triangle against"},
    {{MSH_PYRAMID, MSH_PYRAMID}, {"5 6 7 8 9", "5 6 7 1 8"}, "cell 2"},
    {{MSH_PYRAMID}, {"1 2 10 4 5"}, "cell 1 at (0.26, 0.26, 0.2) is tangled"},
    {{MSH_PYRAMID}, {"1 2 3 4 10"}, "cell 1 at (0.46, 0.46, 0) is degenerate"},
    {{MSH_PRISM}, {"1 2 4 5 8 6"}, "cell 1 at (0.333333, 0.333333, 0.5) is"},
    {{MSH_PRISM}, {"1 2 4 1 6 8"}, "one node at two corners"},
    {{MSH_PRISM, MSH_TRIANGLE}, {"1 2 4 5 6 8", "1 2 5"}, "element 2 of surface 1"},
    {{MSH_PYRAMID, MSH_HEX}, {"1 2 3 4 9", "1 2 3 4 5 6 7 8"}, "is folded over its neighbour"},
    {{MSH_PRISM, MSH_TET}, {"1 2 4 5 6 8", "10 3 2 7"}, "are not glued"}};

START_TEST(faults_of_a_mixed_mesh_are_refused_with_their_place) {
  draft file = {0};
  for (int i = 0; i < 8; i++)
    draft_node(&file, i % 4 == 1 || i % 4 == 2, i % 4 >= 2, (i >= 4) + 0.2 * (i == 6));
  draft_node(&file, 0.5, 0.5, 2);
  draft_node(&file, 0.3, 0.3, 0);
  for (int e = 0; e < 3 && faults[_i].nodes[e]; e++)
    draft_element(&file, faults[_i].types[e], 1, faults[_i].nodes[e]);
  ASSERT_CONTAINS(refusal_of_text("bad.msh", draft_text(&file)), faults[_i].message);
}
END_TEST

START_TEST(pieces_of_any_shapes_are_refused_if_they_touch_and_else_noted) {
  const kerf_mesh *piece = make_mixed(MIXED_SHAPES[_i / 2], 0, 1);
  draft file = {0};
  draft_cells(&file, piece, (double[3]){0}, 1);
  draft_cells(&file, piece, (double[]){TURNED_SIZE[0] + 0.001 * (_i % 2), 5, 0}, 2);
  if (_i % 2)
    ASSERT_CONTAINS(import_text("apart.msh", draft_text(&file))->notes, "2 pieces");
  else
    ASSERT_CONTAINS(refusal_of_text("bad.msh", draft_text(&file)), "do not conform");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("hybrid");
  TCase *tests = test_case(suite, "hybrid");
  TEST_ADD_SAMPLE(tests, recombined_geometry_is_meshed_at_each_degree_and_described_alike, 15, 0, 4,
                  8, 10);
  tcase_add_loop_test(tests, pyramids_that_gmsh_cannot_read_back_are_refused_by_name, 0, 2);
  TEST_ADD_SAMPLE(tests, curved_mixed_file_is_one_mesh_however_it_is_saved, 6, 0, 4);
  TEST_ADD_SAMPLE(tests, cubic_elements_hold_a_quadratic_map_even_without_their_inner_nodes, 4, 0,
                  3);
  TEST_ADD_SAMPLE(tests, first_order_cells_of_every_shape_bend_to_fit_cubic_ones, 4, 1, 2);
  TEST_ADD_SAMPLE(tests, straight_cells_of_a_curved_file_are_affine_though_a_node_has_slid,
                  MIXTURES, 0, 1);
  tcase_add_loop_test(tests, only_cells_with_an_edge_on_a_curved_surface_are_curved, 2, 4);
  tcase_add_loop_test(
      tests, tangled_prism_or_pyramid_is_refused_by_id_and_position_and_a_near_miss_is_not, 0, 4);
  tcase_add_loop_test(tests, faults_of_a_mixed_mesh_are_refused_with_their_place, 0,
                      KERF_COUNT(faults));
  TEST_ADD_SAMPLE(tests, pieces_of_any_shapes_are_refused_if_they_touch_and_else_noted,
                  2 * MIXTURES, 0, 3, 5, 6);
  tcase_add_test(tests, script_that_meshes_quadrilaterals_itself_is_told_the_algorithm);
  return suite;
}
