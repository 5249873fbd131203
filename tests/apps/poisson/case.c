/* A Poisson case's keys, and the model that ties it to its meshes. */
#include "apps/case/groups.h"
#include "apps/poisson/model.h"
#include "tests/apps/case/fixture.h"
#include "tests/support/outputs.h"

#define HALVES "mesh={ file = 'halves.geo', unit = 'm', refine = 1 }"

static const char least[] = "return { problem = 'poisson', order = 2,\n"
                            "  mesh = { box = { cells = { 2, 1, 1 }, size = { 2, 1, 1 } } },\n"
                            "  boundaries = { { on = 'rest', type = 'dirichlet' } } }";

static case_file *file;
static poisson_case spec;
static poisson_model model;

static void release(void) {
  poisson_model_release(&model);
  case_close(file);
  file = NULL;
}

static kerf_status build(const char *text, const char *const *settings, kerf_error *error) {
  kerf_text notes = {0};
  const char *prepared = test_path("mesh.h5");
  release();
  KERF_TRY(case_open("tests/apps/poisson/test.lua", text, settings, &file, error));
  KERF_TRY(poisson_case_read(file, &spec, error));
  if (spec.mesh.import.file)
    KERF_TRY(kerf_import_prepare("build/lib/kerf/kerf-import", &spec.mesh.import, prepared, &notes,
                                 error));
  kerf_text_release(&notes);
  return poisson_model_create(&spec, prepared, &model, error);
}

START_TEST(defaults_are_filled_in_and_recorded) {
  kerf_error error;
  kerf_text json = {0};
  ASSERT_OK(build(least, NULL, &error));
  const poisson_material *only = &spec.materials[0];
  ck_assert(spec.material_count == 1 && !only->on && !spec.has_exact);
  ck_assert(only->coefficient.number == 1 && only->mass.number == 0 && only->source.number == 0);
  ck_assert(spec.solver.type == POISSON_MULTIGRID && !spec.solver.gmres &&
            spec.solver.smoothing == 0);
  case_to_json(file, &json);
  ck_assert_double_eq(test_json_number(json.data, "solver.tolerance"), 1e-8);
  ck_assert_double_eq(test_json_number(json.data, "solver.max_iterations"), 200);
  ck_assert_double_eq(test_json_number(json.data, "boundaries[0].value"), 0);
  ck_assert_str_eq(test_json_text(json.data, "solver.geometry"), "auto");
  kerf_text_release(&json);

  ASSERT_OK(build(least, SETTINGS("precision=f32", "solver.type=jacobi"), &error));
  ck_assert(spec.solver.tolerance == 1e-5 && spec.solver.max_iterations == 20000);
  ck_assert_str_eq(kerf_text_string(&model.warnings), "");
  ASSERT_OK(build(least, SETTINGS("solver={ type = 'jacobi', smoothing = 3 }"), &error));
  ASSERT_CONTAINS(kerf_text_string(&model.warnings), "solver.smoothing: has no effect");
  ASSERT_OK(build(least, SETTINGS(HALVES, "mesh.degree=1"), &error));
  ck_assert_int_eq(spec.mesh.import.degree, 1);
}

START_TEST(a_material_inherits_what_it_leaves_out) {
  kerf_error error;
  ASSERT_OK(build(least,
                  SETTINGS("source=function(x) return x end", "mass=3",
                           "materials={ { on = 'box', mass = 5 }, { on = 'rest', source = 2 } }"),
                  &error));
  const poisson_material *first = &spec.materials[0], *second = &spec.materials[1];
  ck_assert(first->source.text && first->mass.number == 5 && first->coefficient.number == 1);
  ck_assert(!second->source.text && second->source.number == 2 && second->mass.number == 3);
}

#define POINTS(at) "monitors={ { type = 'points', name = 'p', at = " at " } }"

static const fixture_fault faults[] = {
    {{"order=9"}, "order: is 9, but must be a whole number from 1 to 8"},
    {{"coeficient=2"}, "did you mean coefficient?"},
    {{"coefficient=0"}, "coefficient: is 0, but must be a finite positive number"},
    {{"mass=-1"}, "mass: is -1, but must be a finite number, 0 or more"},
    {{"exact={}"}, "exact: is an empty table, but must be a finite number, or a function"},
    {{"materials={}"}, "materials: no material is assigned to 2 cells"},
    {{"materials={ { on = 'box', coefficient = -1 } }"}, "materials[1].coefficient: is -1"},
    {{"boundaries[1].on=xmin"}, "boundaries: no condition is assigned to 9 outer faces"},
    {{"boundaries[1].type=periodic"}, "\"periodic\" is not supported yet"},
    {{"boundaries[1].type=robin"}, "boundaries[1].alpha: is missing"},
    {{"boundaries[1].type=robin", "boundaries[1].alpha=-1"}, "alpha: is -1"},
    {{"boundaries[1].alpha=1"}, "boundaries[1].alpha: unknown key"},
    {{HALVES, "boundaries[2]={ on = 'sheet', type = 'neumann' }"},
     "only outer faces can be \"neumann\""},
    {{HALVES, "materials={ { on = 'left' } }"}, "in volume 2 \"right\""},
    {{"solver.type=prehandled"}, "order: is 2, and prehandling is for 1"},
    {{"solver.memory_gb=0"}, "solver.memory_gb: is 0, but must be a finite positive number"},
    {{"solver.tolerance=1"}, "solver.tolerance: is 1, but must lie between 0 and 1"},
    {{"solver.max_iterations=0"}, "solver.max_iterations: is 0"},
    {{"solver.smoothing=0"}, "solver.smoothing: is 0, but must be a whole number from 1 to 16"},
    {{"solver.precision=f16"}, "is \"f16\", which is for type = \"prehandled\""},
    {{"solver.scatter=fast"}, "must be \"auto\", \"atomic\" or \"colored\""},
    {{"monitors={ { type = 'fields', name = 'Convergence' } }"}, "is kept for one of kerf's own"},
    {{POINTS("nil")}, "monitors[1].at: is missing, but must be a list of points"},
    {{POINTS("{ 1, 0, 0 }")}, "monitors[1].at[1]: is 1, but must be a point in braces"},
    {{POINTS("{ { 1, 0 } }")}, "at[1]: has 2 coordinates, but the box is in 3D; give 3"},
    {{POINTS("{ { 1, 0, 0 }, { 3, 0, 0 } }")}, "at[2]: (3, 0, 0) is outside the mesh"},
    {{"mesh.box.cells={ 4096, 4096, 4096 }"}, "mesh.box: the box would have 6.872e+10 cells"},
    {{"mesh.box.element=pyramid"}, "mesh.box.element: \"poisson\" has no pyramids; use \"hex\""},
    {{"mesh={ file = 'mixed.geo', unit = 'm' }"},
     "mixed.geo has triangles and quadrilaterals, but continuous elements need triangles alone"},
    {{HALVES, "mesh.refine=9"}, "mesh.refine:"},
    {{"mesh.box.cells={ 170, 170, 170 }", "order=8"}, "have over 2.52e+09 DoFs a rank"},
};

START_TEST(a_fault_is_refused_with_its_place) {
  kerf_error error;
  ck_assert_int_eq(build(least, faults[_i].settings, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, faults[_i].message);
}

START_TEST(every_level_has_its_materials_and_conditions) {
  kerf_error error;
  ASSERT_OK(build(least,
                  SETTINGS(HALVES, "materials={ { on = 'left' }, { on = 'rest' } }",
                           "boundaries[2]={ on = 'sheet', type = 'dirichlet' }"),
                  &error));
  ck_assert_int_eq(model.mesh_count, 2);
  ck_assert_int_eq(model.cells, 8 * model.meshes[0].mesh->cell_count);
  for (const poisson_mesh *level = model.meshes; level < model.meshes + 2; level++) {
    double centre[3];
    for (kerf_index cell = 0; cell < level->mesh->cell_count; cell++) {
      case_member_centre(level->mesh, 3, cell, centre);
      ck_assert_int_eq(level->materials[cell], centre[0] > 1);
    }
    for (kerf_index side = 0; side < kerf_mesh_side_count(level->mesh); side++) {
      case_member_centre(level->mesh, 2, side, centre);
      const bool outer = kerf_mesh_across(level->mesh, side) == KERF_NO_SIDE;
      const bool on_sheet = fabs(centre[0] - 1) < 1e-9; /* the geometry's rounding */
      ck_assert_int_eq(level->conditions[side], outer ? 0 : on_sheet ? 1 : CASE_NO_OWNER);
    }
  }
}

/* A sum over the cells that tells two sets of them apart, whatever their order. The centres of a
 * box of whole size are multiples of 1/12. */
static uint64_t checksum_of_centres(const kerf_mesh *mesh) {
  uint64_t sum = 0;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    double centre[3];
    uint64_t bits = 0;
    case_member_centre(mesh, kerf_mesh_dimension(mesh), cell, centre);
    for (int d = 0; d < 3; d++)
      bits = kerf_scramble(bits ^ (uint64_t)llround(12 * centre[d]));
    sum += bits;
  }
  return sum;
}

static const struct {
  const char *box;
  int levels;
} boxes[] = {{"cells = { 16, 16, 16 }, size = { 16, 16, 16 }, element = 'hex'", 3},
             {"cells = { 16, 16, 16 }, size = { 16, 16, 16 }, element = 'tet'", 3},
             {"cells = { 32, 16, 12 }, size = { 32, 80, 12 }, element = 'tet'", 3},
             {"cells = { 16, 16, 15 }, size = { 16, 16, 15 }, element = 'hex'", 1},
             {"cells = { 64, 32 }, size = { 64, 32 }, element = 'quad'", 3},
             {"cells = { 36, 64 }, size = { 36, 64 }, element = 'tri'", 3}};

START_TEST(a_box_gets_coarser_levels_and_keeps_its_cells) {
  kerf_error error;
  kerf_mesh *direct = NULL;
  ASSERT_OK(build(least, SETTINGS(test_format("mesh.box={ %s }", boxes[_i].box)), &error));
  ck_assert_int_eq(model.mesh_count, boxes[_i].levels);
  ASSERT_OK(case_mesh_load(file, &spec.mesh, NULL, &direct, &error));
  ck_assert_int_eq(model.cells, direct->cell_count);
  ck_assert(checksum_of_centres(poisson_model_finest(&model)->mesh) == checksum_of_centres(direct));
  kerf_mesh_destroy(direct);
}

START_TEST(points_are_found_in_the_finest_mesh) {
  kerf_error error;
  ASSERT_OK(build(least,
                  SETTINGS("mesh={ box = { cells = { 3, 2 } }, refine = 2 }",
                           POINTS("{ { 0.3, 0.9 }, { 1, 1 } }")),
                  &error));
  for (int p = 0; p < 2; p++) {
    const kerf_location *location = &model.points[0][p];
    double point[3];
    kerf_mesh_position(model.meshes[2].mesh, location->cell, location->reference, point);
    for (int d = 0; d < 3; d++)
      ck_assert_double_eq_tol(point[d], spec.monitors[0].points[p].at[d], 1e-14); /* rounding */
  }
}

START_TEST(geometry_is_curved_to_suit_the_order) {
  kerf_error error;
  const char *disk =
      test_write("disk.geo", "SetFactory(\"OpenCASCADE\");\nDisk(1) = {0, 0, 0, 1};\n");
  const char *mesh = test_format("mesh={ file = '%s', unit = 'm', cell_size = 0.5 }", disk);
  ASSERT_OK(build(least, SETTINGS(mesh, test_format("order=%d", _i)), &error));
  ck_assert_int_eq(model.meshes[0].mesh->degree, _i < 3 ? 2 : 3);
}

START_TEST(the_starter_and_the_case_in_the_manual_are_sound) {
  kerf_error error;
  ASSERT_OK(build(test_read("apps/poisson/examples/cube.lua"), NULL, &error));
  ck_assert(spec.exact.text && spec.materials[0].source.text);
  ck_assert_str_eq(kerf_text_string(&model.warnings), "");

  const char *start = strstr(test_read("docs/poisson.md"), "local sin");
  ck_assert_ptr_nonnull(start);
  ASSERT_OK(build(test_format("%.*s", (int)strcspn(start, "`"), start), NULL, &error));
  ck_assert_str_eq(kerf_text_string(&model.warnings), "");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Poisson cases");
  TCase *tests = test_case(suite, "cases");
  tcase_add_checked_fixture(tests, NULL, release);
  tcase_add_test(tests, defaults_are_filled_in_and_recorded);
  tcase_add_test(tests, a_material_inherits_what_it_leaves_out);
  tcase_add_loop_test(tests, a_fault_is_refused_with_its_place, 0, KERF_COUNT(faults));
  tcase_add_test(tests, every_level_has_its_materials_and_conditions);
  tcase_add_loop_test(tests, a_box_gets_coarser_levels_and_keeps_its_cells, 0, KERF_COUNT(boxes));
  tcase_add_test(tests, points_are_found_in_the_finest_mesh);
  tcase_add_loop_test(tests, geometry_is_curved_to_suit_the_order, 1, 5);
  tcase_add_test(tests, the_starter_and_the_case_in_the_manual_are_sound);
  return suite;
}
