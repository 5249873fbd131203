/* Meshing geometry in 2D, in hexahedra and quadrilaterals, and at higher orders. */
#include "tests/runtime/mesh/fixtures.h"

#define OCC "SetFactory(\"OpenCASCADE\");\n"
#define DISC OCC "Disk(1) = {0, 0, 0.3, 1};\n"
#define QUADS "Mesh.SubdivisionAlgorithm = 1;\n"
#define SECTOR                                                                                     \
  "Point(1) = {1, 0, 0};\nPoint(2) = {Sqrt(5), 0, 0};\nLine(1) = {1, 2};\n"                        \
  "s[] = Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Curve{1}; Layers{4}; Recombine; };\n"            \
  "Extrude {0, 0, 1} { Surface{s[1]}; Layers{2}; Recombine; }\n"
#define CYLINDER OCC "Cylinder(1) = {0, 0, 0, 0, 0, 1, 1};\n"
#define INCOMPLETE "Mesh.SecondOrderIncomplete = 1;\n"

static kerf_import request_for(const char *script, double cell_size, int degree) {
  return (kerf_import){
      .file = test_write("model.geo", script), .cell_size = cell_size, .degree = degree};
}

/* All have the measure pi. */
static const struct {
  const char *script;
  kerf_shape shape;
} rounds[] = {{DISC, KERF_TRI},
              {DISC QUADS, KERF_QUAD},
              {CYLINDER, KERF_TET},
              {SECTOR, KERF_HEX},
              {DISC INCOMPLETE, KERF_TRI},
              {DISC QUADS INCOMPLETE, KERF_QUAD},
              {CYLINDER INCOMPLETE, KERF_TET},
              {SECTOR INCOMPLETE, KERF_HEX}};

/* With 13 edges or more around, a polygon lacks up to 4%, and parabolas 1.2e-4. Cubics do no worse.
 */
START_TEST(geometry_is_meshed_at_the_degree_that_is_asked) {
  const double errors[3] = {0.04, 1.2e-4, 1.2e-4};
  for (int degree = 1 + (_i >= 4); degree <= 3; degree++) {
    const kerf_mesh *mesh = import_mesh(request_for(rounds[_i].script, 0.5, degree));
    const double error = mesh_volume(mesh) / M_PI - 1;
    assert_sound(mesh);
    ck_assert_int_eq(mesh->shape, rounds[_i].shape);
    ck_assert_int_eq(mesh->degree, degree);
    ck_assert_str_eq(mesh->notes, "");
    ck_assert_msg(fabs(error) < errors[degree - 1], "error %g at degree %d", error, degree);
  }
}
END_TEST

/* Gmsh places the nodes of a transfinite line to about 1e-11. */
START_TEST(transfinite_box_is_straight_and_cartesian_at_any_degree) {
  const char *script = test_format(
      OCC "%s\nTransfinite Curve{:} = 4;\nTransfinite Surface{:};\nRecombine Surface{:};\n%s",
      _i ? "Box(1) = {0, 0, 0, 1, 2, 3};" : "Rectangle(1) = {0, 0, 0, 2, 3};",
      _i ? "Transfinite Volume{1};\n" : "");
  const kerf_mesh *mesh = import_mesh(request_for(script, 0, 3));
  ck_assert_int_eq(mesh->degree, 1);
  ck_assert_int_eq(mesh->cell_count, _i ? 27 : 9);
  ck_assert_int_eq(mesh->group_count, _i ? 7 : 5);
  ASSERT_CLOSE(mesh_volume(mesh), 6);
  assert_cartesian(mesh, 1e-10);
}
END_TEST

START_TEST(groups_and_periodic_curves_of_a_2d_script_are_kept) {
  const kerf_mesh *mesh = import_mesh(request_for(
      OCC "Rectangle(1) = {0, 0, 0, 2, 1};\nDisk(2) = {5, 0, 0, 1};\n"
          "Periodic Curve{2} = {4} Translate{2, 0, 0};\n"
          "Physical Surface(\"plate\", 3) = {1};\nPhysical Curve(\"ends\", 8) = {2, 4};\n",
      0.4, 2));
  ASSERT_CLOSE(group_measure(mesh, 2, 3), 2);
  ASSERT_CLOSE(group_measure(mesh, 1, 8), 2);
  ASSERT_CONTAINS(mesh->notes, "surface 2 is in no Physical Surface");
  ck_assert_int_eq(mesh->map_count, 1);
  ASSERT_CLOSE(fabs(mesh->maps[0][0][3]), 2);
}
END_TEST

/* The arcs of the hole bulge through the thin cells around it. */
START_TEST(cells_that_curving_would_tangle_are_untangled) {
  const char *script =
      OCC "Rectangle(1) = {-1.2, -1.2, 0, 2.4, 2.4};\nDisk(2) = {0, 0, 0, 1};\n"
          "BooleanDifference(3) = { Surface{1}; Delete; }{ Surface{2}; Delete; };\n"
          "Transfinite Curve{:} = 8;\n";
  ASSERT_CONTAINS(refusal(request_for(test_format("%sMesh 2;\nSetOrder 2;\n", script), 0, 2)),
                  "is tangled");
  assert_sound(import_mesh(request_for(script, 0, 2)));
}
END_TEST

START_TEST(order_above_three_is_refused_unless_the_cells_are_straight) {
  ASSERT_CONTAINS(refusal(request_for(DISC "Mesh 2;\nSetOrder 4;\n", 0, 3)),
                  "has order 4 in a curved mesh");
  const char *square = OCC "Rectangle(1) = {0, 0, 0, 1, 1};\nMesh 2;\nSetOrder 4;\n";
  ck_assert_int_eq(import_mesh(request_for(square, 0, 3))->degree, 1);
  ASSERT_CONTAINS(refusal(request_for(DISC, 0, 4)), "cannot mesh at order 4");
}
END_TEST

/* The chords of the ring's inner circle would cut the disc, if the cells were straight. */
START_TEST(curved_pieces_are_refused_only_if_they_truly_touch) {
  const char *script =
      OCC "Disk(1) = {0, 0, 0, 2};\nDisk(2) = {0, 0, 0, 1};\n"
          "BooleanDifference(3) = { Surface{1}; Delete; }{ Surface{2}; Delete; };\n"
          "Disk(4) = {0, 0, 0, %g};\n"
          "Rotate {{0, 0, 1}, {0, 0, 0}, 0.2} { Surface{4}; }\n%s";
  const char *solid = _i ? "Extrude {0, 0, 0.5} { Surface{3, 4}; }\n" : "";
  ASSERT_CONTAINS(import_mesh(request_for(test_format(script, 0.995, solid), 0.5, 2))->notes,
                  "2 pieces");
  ASSERT_CONTAINS(refusal(request_for(test_format(script, 0.995, solid), 0.5, 1)), "not glued");
  ASSERT_CONTAINS(refusal(request_for(test_format(script, 1.0, solid), 0.5, 2)), "not glued");
}
END_TEST

START_TEST(step_file_is_meshed_curved_and_reproducibly) {
  import_mesh(request_for(OCC "Sphere(1) = {0, 0, 0, 1};\nSave \"ball.step\";\n", 1, 1));
  const kerf_import request = {
      .file = test_path("ball.step"), .unit = 1e-3, .cell_size = 0.5, .degree = 3};
  const kerf_mesh *mesh = import_mesh(request), *again = import_mesh(request);
  ck_assert_double_eq_tol(mesh_volume(mesh), 4 * M_PI / 3, 1e-3); /* flat cells lack 0.3 */
  assert_same_cells(mesh, again);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("curved");
  TCase *tests = test_case(suite, "curved");
  TEST_ADD_SAMPLE(tests, geometry_is_meshed_at_the_degree_that_is_asked, KERF_COUNT(rounds), 1, 2,
                  4, 7);
  TEST_ADD_SAMPLE(tests, transfinite_box_is_straight_and_cartesian_at_any_degree, 2, 1);
  tcase_add_test(tests, groups_and_periodic_curves_of_a_2d_script_are_kept);
  tcase_add_test(tests, cells_that_curving_would_tangle_are_untangled);
  tcase_add_test(tests, order_above_three_is_refused_unless_the_cells_are_straight);
  tcase_add_loop_test(tests, curved_pieces_are_refused_only_if_they_truly_touch, 0,
                      test_is_long() ? 2 : 1);
  tcase_add_test(tests, step_file_is_meshed_curved_and_reproducibly);
  return suite;
}
