/* The periodic maps that the importer finds. */
#include "tests/runtime/mesh/fixtures.h"

/* Its surfaces are xmin, xmax, ymin, ymax, zmin and zmax, and no group has an entity's tag. */
static const char BRICK[] = "SetFactory(\"OpenCASCADE\");\nBox(1) = {0, 0, 0, 2, 2, 3};\n"
                            "Physical Surface(21) = {1:6};\n"
                            "Physical Volume(20) = {1};\nMesh.MeshSizeMax = 1;\n";

static const struct {
  const char *script;
  int count;
  double maps[2][3][4], areas[2];
} cases[] = {
    {"Periodic Surface{2} = {1} Translate{2, 0, 0};\n"
     "Periodic Surface{6} = {5} Translate{0, 0, 3};\n",
     2,
     {{{1, 0, 0, 2}, {0, 1, 0, 0}, {0, 0, 1, 0}}, {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 3}}},
     {6, 4}},
    {"Periodic Surface{4} = {2} Rotate{{0, 0, 1}, {2, 2, 0}, -Pi / 2};\n",
     1,
     {{{0, 1, 0, 0}, {-1, 0, 0, 4}, {0, 0, 1, 0}}},
     {6}}};

static bool has_outer_face_at(const kerf_mesh *mesh, const double point[3], double tolerance) {
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    double centre[3];
    if (mesh->across[side / 4][side % 4] != KERF_NO_SIDE)
      continue;
    kerf_mesh_side_centre(mesh, side, centre);
    if (vector_distance_squared(centre, point) < tolerance * tolerance)
      return true;
  }
  return false;
}

/* Of the outer faces that the map takes to outer faces. */
static double matched_area(const kerf_mesh *mesh, int m, double tolerance) {
  double area = 0;
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    double centre[3], image[3], edges[2][3], normal[3];
    kerf_index corners[3];
    kerf_mesh_side_centre(mesh, side, centre);
    for (int d = 0; d < 3; d++)
      image[d] = vector_dot(mesh->maps[m][d], centre) + mesh->maps[m][d][3];
    if (mesh->across[side / 4][side % 4] != KERF_NO_SIDE ||
        !has_outer_face_at(mesh, image, tolerance))
      continue;
    kerf_mesh_side_corners(mesh, side, corners);
    for (int e = 0; e < 2; e++)
      vector_subtract(mesh->vertices[corners[e + 1]], mesh->vertices[corners[0]], edges[e]);
    vector_cross(edges[0], edges[1], normal);
    area += vector_length(normal) / 2;
  }
  return area;
}

/* Gmsh places the images of nodes to about 1e-12. */
static void assert_maps(const kerf_mesh *mesh, int which, double scale) {
  ck_assert_str_eq(mesh->notes, "");
  ck_assert_int_eq(mesh->map_count, cases[which].count);
  for (int m = 0; m < mesh->map_count; m++) {
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 4; j++)
        ck_assert_double_eq_tol(mesh->maps[m][i][j] / (j == 3 ? scale : 1),
                                cases[which].maps[m][i][j], 1e-9);
    ASSERT_CLOSE(matched_area(mesh, m, 1e-9 * scale), cases[which].areas[m] * scale * scale);
  }
}

START_TEST(maps_come_from_a_script_and_from_every_kind_of_file_at_any_scale) {
  const int which = _i % 2;
  const double scale = _i < 2 ? 1 : 1e-3;
  const char *script =
      test_format("%s%sMesh.ScalingFactor = %g;\nMesh 3;\n", BRICK, cases[which].script, scale);
  for (int kind = 0; kind < 4; kind++)
    script =
        test_format("%sMesh.MshFileVersion = %s;\nMesh.Binary = %d;\nSave \"%s\";\n", script,
                    kind / 2 ? "4.1" : "2.2", kind % 2, test_path(test_format("%d.msh", kind)));
  assert_maps(import_text("a.geo", script), which, scale);
  for (int kind = 0; kind < 4; kind++)
    assert_maps(import_mesh((kerf_import){.file = test_path(test_format("%d.msh", kind))}), which,
                scale);
}
END_TEST

/* The cube [0, 2]^3 as MSH 2.2. Node 1 + i + 2 j + 4 k is at 2 (i, j, k). */
static const char *cube_with(const char *links) {
  draft file = {0};
  draft_cells(&file, make_cube(1, 2), (double[3]){0}, 1);
  return test_format("%s$Periodic\n%s$EndPeriodic\n", draft_text(&file), links);
}

START_TEST(pairs_alone_give_a_translation_and_repeats_count_once) {
  const kerf_mesh *mesh =
      import_text("a.msh", cube_with("4\n2 12 11\n2\n2 1\n4 3\n2 14 13\n2\n6 5\n8 7\n"
                                     "2 15 16\n1\n1 2\n1 22 21\n1\n3 1\n"));
  ck_assert_str_eq(mesh->notes, "");
  ck_assert_int_eq(mesh->map_count, 1);
  ck_assert_mem_eq(mesh->maps[0], cases[0].maps[0], sizeof *mesh->maps);
}
END_TEST

START_TEST(pairs_alone_give_a_translation_in_version_4) {
  const kerf_mesh *mesh = import_text(
      "a.msh", "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Entities\n0 0 2 1\n1 0 0 0 2 2 2 0 0\n"
               "2 0 0 0 2 2 2 0 0\n1 0 0 0 2 2 2 1 1 0\n$EndEntities\n$Nodes\n1 4 1 4\n3 1 0 4\n"
               "1\n2\n3\n4\n0 0 0\n2 0 0\n0 2 0\n0 0 2\n$EndNodes\n$Elements\n1 1 1 1\n3 1 4 1\n"
               "1 1 2 3 4\n$EndElements\n$Periodic\n1\n2 2 1\n0\n1\n2 1\n$EndPeriodic\n");
  ck_assert_int_eq(mesh->map_count, 1);
  ck_assert_mem_eq(mesh->maps[0], cases[0].maps[0], sizeof *mesh->maps);
}
END_TEST

START_TEST(other_maps_are_left_out_with_a_note) {
  static const char *const links[] = {"2\n2 1\n8 5\n", "0\n",
                                      "Affine -1 0 0 2 0 1 0 0 0 0 1 0 0 0 0 1\n1\n2 1\n",
                                      "Affine 1 0 0 2 0 3 0 0 0 0 1 0 0 0 0 1\n1\n2 1\n"};
  const kerf_mesh *mesh = import_text("a.msh", cube_with(test_format("1\n2 12 11\n%s", links[_i])));
  ck_assert_int_eq(mesh->map_count, 0);
  ASSERT_CONTAINS(mesh->notes, "periodicity of elementary surface 12 is left out");
}
END_TEST

START_TEST(damaged_section_is_refused) {
  static const char *const links[] = {"2\n2 12 11\n1\n2 1\n", "1\n2 12 11\n99999999999\n2 1\n",
                                      "1\n2 12 11\nAffine 1 0 0\n1\n2 1\n", "1\n2 12 11\n1\n2 x\n"};
  ASSERT_CONTAINS(refusal_of_text("a.msh", cube_with(links[_i])), "damaged: $Periodic");
}
END_TEST

START_TEST(public_periodic_cube_maps_one_wall_to_another) {
  const kerf_mesh *mesh =
      import_mesh((kerf_import){.file = "../shared/data/meshes/petsc_gmsh-3d-binary-64.msh"});
  ck_assert_int_eq(mesh->map_count, 1); /* the file links one pair of surfaces */
  ASSERT_CLOSE(matched_area(mesh, 0, 1e-9), 1);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("periodic");
  TCase *tests = test_case(suite, "periodic");
  tcase_add_loop_test(tests, maps_come_from_a_script_and_from_every_kind_of_file_at_any_scale, 0,
                      4);
  tcase_add_test(tests, pairs_alone_give_a_translation_and_repeats_count_once);
  tcase_add_test(tests, pairs_alone_give_a_translation_in_version_4);
  tcase_add_loop_test(tests, other_maps_are_left_out_with_a_note, 0, 4);
  tcase_add_loop_test(tests, damaged_section_is_refused, 0, 4);
  if (test_has_shared_data("a public periodic mesh"))
    tcase_add_test(tests, public_periodic_cube_maps_one_wall_to_another);
  return suite;
}
