/* Meshing .geo and STEP files. Gmsh's versions mesh differently, so no count is pinned. */
#include "tests/runtime/mesh/fixtures.h"

#define OCC "SetFactory(\"OpenCASCADE\");\n"
#define CUBE OCC "Box(1) = {0, 0, 0, 1, 1, 1};\n"

static kerf_import with_parameter(const char *script, const char *name) {
  static kerf_parameter parameter = {.value = 2.5};
  parameter.name = name;
  return (kerf_import){test_write("model.geo", script), 1, 1, 1, &parameter, 0};
}

static const char *const declarations[] = {"DefineConstant[ L = 1 ];\n",
                                           "If (!Exists(L))\nL = 1;\nEndIf\n", ""};

START_TEST(parameter_reaches_the_script_and_what_it_includes) {
  test_write("part.geo", OCC "Box(1) = {0, 0, 0, L, 1, 1};\n");
  const char *script = test_format("%sInclude \"part.geo\";\n", declarations[_i]);
  ASSERT_CLOSE(mesh_volume(import_mesh(with_parameter(script, "L"))), 2.5);
}
END_TEST

static const struct {
  const char *name, *message;
} ignored[] = {{"W", "ignores the parameter W = 2.5, as it sets it to 2"},
               {"idle", "does not use the parameter \"idle\""},
               {"remark", "does not use"},
               {"air", "does not use"},
               {"W = 1; W", "does not use"},
               {"Box", "word of Gmsh's language"}};

START_TEST(parameter_that_the_script_ignores_is_refused) {
  const char *script = OCC "DefineConstant[ idle = 1 ]; // remark\nW = 2; /* remark */\n"
                           "Box(1) = {0, 0, 0, W, 1, 1};\nPhysical Volume(\"air\") = {1};\n";
  ASSERT_CONTAINS(refusal(with_parameter(script, ignored[_i].name)), ignored[_i].message);
}
END_TEST

static double mean_edge(const kerf_mesh *mesh) {
  double sum = 0, edges[3][3];
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    kerf_mesh_edges(mesh, c, edges);
    sum += vector_length(edges[c % 3]);
  }
  return sum / mesh->cell_count;
}

/* Gmsh aims at the size on surfaces, and makes edges inside about a third longer. */
START_TEST(cell_size_sets_the_edges_in_mesh_units_and_reproducibly) {
  const char *path = test_write("cube.geo", CUBE "Mesh.MeshSizeMax = 0.3;\n"
                                                 "Mesh.ScalingFactor = 10;\n");
  const double size = _i == 0 ? 1.2 : 5;
  const kerf_mesh *mesh = import_mesh((kerf_import){.file = path, .cell_size = size});
  ASSERT_CLOSE(mesh_volume(mesh), 1000);
  ck_assert_double_eq_tol(mean_edge(mesh) / size, 1.15, 0.35);
  if (_i == 0)
    assert_same_cells(mesh, import_mesh((kerf_import){.file = path, .cell_size = size}));
}
END_TEST

START_TEST(mesh_made_by_the_script_is_kept_but_may_not_override_cell_size) {
  const char *path =
      test_write("own.geo", CUBE "Mesh.MeshSizeMax = 0.5;\nMesh 3;\nRefineMesh;\nSetOrder 2;\n");
  ck_assert_int_eq(import_mesh((kerf_import){.file = path})->cell_count % 8, 0);
  ASSERT_CONTAINS(refusal((kerf_import){.file = path, .cell_size = 0.1}), "ignores cell_size");
}
END_TEST

START_TEST(last_line_needs_no_newline) {
  const kerf_mesh *mesh = import_text(
      "it's.geo", CUBE "Physical Volume(4) = {1}; Physical Surface(\"top\", 9) = {6}; // the end");
  ASSERT_CLOSE(group_measure(mesh, 2, 9), 1);
}
END_TEST

START_TEST(script_without_groups_gets_one_for_each_entity) {
  const kerf_mesh *mesh = import_text(
      "tiny.geo", "Point(1) = {0, 0, 0};\nExtrude {1e-7, 0, 0} { Point{1}; }\n"
                  "Extrude {0, 2e-7, 0} { Curve{1}; }\nExtrude {0, 0, 1e-7} { Surface{5}; }\n");
  ck_assert_int_eq(mesh->group_count, 7);
  ASSERT_CLOSE(group_measure(mesh, 3, 1), 2e-21);
  ASSERT_CLOSE(group_measure(mesh, 2, 5), 2e-14);
}
END_TEST

START_TEST(volume_outside_the_groups_is_left_out_and_cells_are_straight) {
  const kerf_mesh *mesh =
      import_text("hole.geo", CUBE "Sphere(2) = {0.5, 0.5, 0.5, 0.3};\n"
                                   "BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; };\n"
                                   "Physical Volume(1) = {3};\nMesh.ElementOrder = 2;\n");
  ck_assert_double_eq_tol(mesh_volume(mesh), 1 - 0.036 * M_PI, 0.02); /* the facets cut corners */
  ASSERT_CONTAINS(mesh->notes, "volume 2 is in no Physical Volume");
  ASSERT_CONTAINS(mesh->notes, "flat triangles");
}
END_TEST

START_TEST(embedded_sheet_is_an_interior_surface) {
  const kerf_mesh *mesh =
      import_text("sheet.geo", CUBE "Rectangle(20) = {0.2, 0.2, 0.5, 0.5, 0.4};\n"
                                    "BooleanFragments{ Volume{1}; Surface{20}; Delete; }{}\n"
                                    "Physical Surface(\"patch\", 1) = {20};\n");
  ASSERT_CLOSE(group_measure(mesh, 2, 1), 2 * 0.2);
  ASSERT_CLOSE(outer_area(mesh), 6);
}
END_TEST

static const struct {
  const char *script, *message;
} bad_scripts[] = {
    {CUBE "Box(2) = {0, 0, oops};\n", "line 3"},
    {CUBE "Box(2) = {0, 0", "syntax error"},
    {CUBE "Merge \"absent.step\";\n", "absent.step"},
    {CUBE "Exit;\n", "remove any Exit"},
    {"// nothing\n", "no geometry"},
    {OCC "Sphere(1) = {0, 0, 0, 1};\nDelete { Volume{1}; }\n", "constant z"},
    {OCC "Disk(1) = {0, 0, 0, 1};\nMesh.MeshSizeMax = 1e-6;\n", "use a coarser mesh"},
    {CUBE "Mesh.MeshSizeMax = 1e-4;\n", "use a coarser mesh"},
    {CUBE "Box(2) = {1, 0, 0, 1, 1, 1};\n", "not glued"}};

START_TEST(bad_script_is_refused_with_the_reason) {
  ASSERT_CONTAINS(refusal_of_text("bad.geo", bad_scripts[_i].script), bad_scripts[_i].message);
}
END_TEST

/* In millimetres: a block, another against its face, a third inside it, and a sheet in it. */
static const char *make_assembly(void) {
  test_write("parts.geo", OCC "Box(1) = {0, 0, 0, 10, 10, 10};\nBox(2) = {10, 2, 2, 5, 5, 5};\n"
                              "Box(3) = {4, 4, 4, 2, 2, 2};\nRectangle(100) = {1, 1, 2, 3, 3};\n"
                              "Save \"parts.step\";\n");
  refusal((kerf_import){.file = test_path("parts.geo")}); /* a script's solids are not glued */
  return test_path("parts.step");
}

START_TEST(step_assembly_is_glued_grouped_and_converted) {
  const char *path = make_assembly();
  const double units[] = {1, 1e-2, 1e-9};
  for (int u = 0; u < KERF_COUNT(units); u++) {
    const double mm = 1e-3 / units[u], mm3 = mm * mm * mm;
    const kerf_mesh *mesh =
        import_mesh((kerf_import){.file = path, .unit = units[u], .cell_size = 4 * mm});
    int sheets = 0;
    ck_assert(mesh->unit == units[u]);
    ASSERT_CLOSE(group_measure(mesh, 3, 1), 992 * mm3);
    ASSERT_CLOSE(group_measure(mesh, 3, 2), 125 * mm3);
    ASSERT_CLOSE(group_measure(mesh, 3, 3), 8 * mm3);
    ASSERT_CLOSE(outer_area(mesh), 700 * mm * mm);
    ASSERT_CONTAINS(mesh->notes, "solids 1 and 3 overlap");
    ASSERT_CONTAINS(test_read(path), test_format("PRODUCT('%s'", find_group(mesh, 3, 2)->name));
    for (int g = 3; g < mesh->group_count; g++)
      sheets += fabs(group_measure(mesh, 2, mesh->groups[g].tag) / (mm * mm) - 2 * 9) < 1e-9;
    ck_assert_int_eq(sheets, 1);
  }
}
END_TEST

START_TEST(step_file_keeps_its_own_unit_and_is_refused_when_damaged) {
  const char *text = test_read(make_assembly()), *in_metres = text;
  while (strstr(in_metres, "SI_UNIT(.MILLI.,"))
    in_metres = replaced(in_metres, "SI_UNIT(.MILLI.,", "SI_UNIT($,");
  ASSERT_CLOSE(mesh_volume(import_text("metres.stp", in_metres)), 1125);
  ASSERT_CONTAINS(refusal_of_text("bad.step", test_format("%.5000s", text)), "truncated");
  ASSERT_CONTAINS(refusal_of_text("bad.step", CUBE), "not a STEP file");
  ASSERT_CONTAINS(refusal_of_text("bad.step", replaced(text, "CLOSED_SHELL", "SHOE")), "damaged");
}
END_TEST

/* Each run has other addresses, and the length of the name changes what the heap holds. */
START_TEST(a_script_gives_the_same_mesh_in_every_run) {
  const char *script = "SetFactory(\"OpenCASCADE\");\nBox(1) = {0, 0, 0, 1, 1, 1};\n"
                       "Sphere(2) = {0.45, 0.5, 0.55, 0.3};\nMesh.MeshSizeMax = 0.25;\n"
                       "BooleanFragments{Volume{1, 2}; Delete;}{}\n";
  const kerf_mesh *first = import_text("a.geo", script);
  for (int run = 1; run <= 4; run++) {
    const kerf_mesh *again = import_text(test_format("%0*d.geo", 20 * run, run), script);
    assert_same_cells(again, first);
    ck_assert_mem_eq(again->cell_tags, first->cell_tags, first->cell_count * sizeof(kerf_id));
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("geometry");
  TCase *tests = test_case(suite, "geometry");
  tcase_add_loop_test(tests, parameter_reaches_the_script_and_what_it_includes, 0,
                      KERF_COUNT(declarations));
  tcase_add_loop_test(tests, parameter_that_the_script_ignores_is_refused, 0, KERF_COUNT(ignored));
  tcase_add_loop_test(tests, cell_size_sets_the_edges_in_mesh_units_and_reproducibly, 0, 2);
  tcase_add_test(tests, mesh_made_by_the_script_is_kept_but_may_not_override_cell_size);
  tcase_add_test(tests, last_line_needs_no_newline);
  tcase_add_test(tests, script_without_groups_gets_one_for_each_entity);
  tcase_add_test(tests, volume_outside_the_groups_is_left_out_and_cells_are_straight);
  tcase_add_test(tests, embedded_sheet_is_an_interior_surface);
  tcase_add_loop_test(tests, bad_script_is_refused_with_the_reason, 0, KERF_COUNT(bad_scripts));
  tcase_add_test(tests, step_assembly_is_glued_grouped_and_converted);
  tcase_add_test(tests, step_file_keeps_its_own_unit_and_is_refused_when_damaged);
  tcase_add_test(test_case(suite, "repeatability"), a_script_gives_the_same_mesh_in_every_run);
  return suite;
}
