/* The examples, and the case that opens the manual, are valid and earn no warning. Those on curved
 * cells give the figures that their comments state. */
#include "apps/maxwell/model.h"
#include "tests/apps/case/fixture.h"
#include "tests/support/outputs.h"

static case_file *file;
static maxwell_case spec;
static maxwell_model model;

static void release(void) {
  maxwell_model_release(&model);
  case_close(file);
  file = NULL;
}

static kerf_status build(const char *path, const char *const *settings, kerf_error *error) {
  kerf_text notes = {0};
  const char *prepared = test_path("mesh.h5");
  release();
  KERF_TRY(case_open(path, NULL, settings, &file, error));
  KERF_TRY(maxwell_case_read(file, &spec, error));
  if (spec.mesh.import.file && !spec.mesh.prepared)
    KERF_TRY(kerf_import_prepare("build/lib/kerf/kerf-import", &spec.mesh.import, prepared, &notes,
                                 error));
  kerf_text_release(&notes);
  return maxwell_model_create(&spec, prepared, &model, error);
}

static double volume_of_material(int material) {
  double volume = 0, edges[3][3];
  for (kerf_index cell = 0; cell < model.mesh->cell_count; cell++)
    if (model.materials[cell] == material)
      volume += kerf_mesh_edges(model.mesh, cell, edges) / 6;
  return volume;
}

START_TEST(the_cavity_follows_its_params) {
  kerf_error error;
  ASSERT_OK(build("apps/maxwell/examples/cavity.lua", SETTINGS("a=12"), &error));
  ck_assert_str_eq(kerf_text_string(&model.warnings), "");
  ck_assert_double_eq_tol(volume_of_material(0), 12 * 8 * 6, 1e-10); /* rounding */
}

START_TEST(a_param_reaches_the_geometry_and_a_prepared_mesh_keeps_its_unit) {
  static const char path[] = "apps/maxwell/examples/loaded_cavity.lua";
  kerf_error error;
  ASSERT_OK(build(path, SETTINGS("thickness=4"), &error));
  ck_assert_str_eq(kerf_text_string(&model.warnings), "");
  ck_assert_double_eq_tol(volume_of_material(0), 4 * 8 * 4, 1e-10); /* rounding */

  const char *prepared = test_format("mesh={ file = '%s' }", test_path("mesh.h5"));
  ASSERT_OK(build(path, SETTINGS(prepared), &error));
  ck_assert_double_eq(model.mesh->unit, 0.01);
  ck_assert_int_eq(build(path, SETTINGS(prepared, "mesh.unit=mm"), &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "was prepared with 0.01 m");
}

/* Gives the summary. */
static const char *solve(const char *path, const char *setting) {
  const char *output, *folder = test_path("out");
  const int code =
      TEST_KERF(&output, "run", path, "--target", "cpu", "--set", setting, "-o", folder);
  ck_assert_msg(code == 0, "%s", output);
  const char *summary = test_read(test_format("%s/summary.json", folder));
  ck_assert_int_eq(test_json_count(summary, "warnings"), 0);
  return summary;
}

START_TEST(the_pillbox_has_the_q_of_its_filling_and_walls) {
  const char *summary = solve("apps/maxwell/examples/pillbox.lua", "order=3");
  ck_assert_int_eq(test_json_count(summary, "results.modes"), 1);
  /* The curved faces miss the radius by 5e-5. */
  ck_assert_double_eq_tol(test_json_number(summary, "results.modes[0].frequency_hz") / 2.90364e9, 1,
                          2e-4);
  /* The walls cause a fifth of the loss, so this holds them to 5%. */
  ck_assert_double_eq_tol(test_json_number(summary, "results.modes[0].q_physical") / 1976, 1, 0.01);
}

START_TEST(the_coaxial_line_has_its_cut_offs) {
  static const char *const fields[] = {"field=Hz", "field=Ez"};
  static const double lowest[] = {19.40435e9, 75.06583e9};
  const char *summary = solve("apps/maxwell/examples/coax.lua", fields[_i]);
  /* Curved cells are off by under 1e-5, and straight ones by over 1e-3. */
  ck_assert_double_eq_tol(test_json_number(summary, "results.cutoffs[0].frequency_hz") / lowest[_i],
                          1, 5e-5);
}

START_TEST(a_point_in_the_inner_conductor_is_said_to_be_in_a_hole) {
  kerf_error error;
  ck_assert_int_eq(
      build("apps/maxwell/examples/coax.lua", SETTINGS("sources[1].at={ 0, 0 }"), &error),
      KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "(0, 0, 0) is outside the mesh, in a hole of");
}

START_TEST(the_case_in_the_manual_is_sound) {
  kerf_error error;
  const char *start = strstr(test_read("docs/cases.md"), "return {");
  ck_assert_ptr_nonnull(start);
  const char *text = test_format("%.*s", (int)strcspn(start, "`"), start);
  ASSERT_OK(build(test_write("manual.lua", text), NULL, &error));
  ck_assert_str_eq(kerf_text_string(&model.warnings), "");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("case examples");
  TCase *tests = test_case(suite, "examples");
  tcase_add_checked_fixture(tests, NULL, release);
  tcase_add_test(tests, the_cavity_follows_its_params);
  tcase_add_test(tests, a_param_reaches_the_geometry_and_a_prepared_mesh_keeps_its_unit);
  tcase_add_test(tests, the_pillbox_has_the_q_of_its_filling_and_walls);
  tcase_add_loop_test(tests, the_coaxial_line_has_its_cut_offs, 0, test_is_long() ? 2 : 1);
  tcase_add_test(tests, a_point_in_the_inner_conductor_is_said_to_be_in_a_hole);
  tcase_add_test(tests, the_case_in_the_manual_is_sound);
  return suite;
}
