/* A case on its mesh: three cubes in a row along x, of six cells each. */
#include "apps/maxwell/model.h"
#include "apps/case/groups.h"
#include "tests/apps/case/fixture.h"

/* Groups beyond the box's own: the cells or faces whose centres lie at x, give or take `reach`. */
static const struct {
  int dimension, tag;
  const char *name;
  double x, reach;
} extra_groups[] = {{3, 11, "left", 0.5, 0.5}, {3, 12, "middle", 1.5, 0.5},
                    {3, 13, "ends", 0.5, 0.5}, {3, 14, "ends", 2.5, 0.5},
                    {3, 15, "void", -1, 0},    {2, 11, "sheet", 1, 1e-9},
                    {2, 12, "", 2, 1e-9}};

static void add_groups(kerf_mesh *mesh) {
  kerf_error error;
  kerf_group *groups = kerf_pool_take(&mesh->pool, mesh->group_count + KERF_COUNT(extra_groups),
                                      sizeof *groups, &error);
  ck_assert_ptr_nonnull(groups);
  mesh->groups = memcpy(groups, mesh->groups, mesh->group_count * sizeof *groups);
  for (int g = 0; g < KERF_COUNT(extra_groups); g++) {
    const int dimension = extra_groups[g].dimension, total = case_member_count(mesh, dimension);
    kerf_group group = {dimension, extra_groups[g].tag, extra_groups[g].name, 0,
                        kerf_pool_take(&mesh->pool, total, sizeof(kerf_index), &error)};
    for (kerf_index member = 0; member < total; member++) {
      double centre[3];
      case_member_centre(mesh, dimension, member, centre);
      if (fabs(centre[0] - extra_groups[g].x) < extra_groups[g].reach)
        group.members[group.count++] = member;
    }
    groups[mesh->group_count++] = group;
  }
}

static maxwell_case spec;
static maxwell_model model;

static kerf_status build(const char *const *settings, kerf_error *error) {
  kerf_mesh *mesh = NULL;
  spec = fixture_case(settings);
  KERF_TRY(case_mesh_load(spec.file, &spec.mesh, NULL, &mesh, error));
  add_groups(mesh);
  return maxwell_model_adopt(&spec, mesh, &model, error);
}

static void release(void) {
  maxwell_model_release(&model);
}

static double centre_x(int dimension, kerf_index member) {
  double centre[3];
  case_member_centre(model.mesh, dimension, member, centre);
  return centre[0];
}

/* Asserts the walls on the planes x = 0, 1, 2 and 3, and on the other outer faces. */
static void assert_walls(const maxwell_wall planes[4], maxwell_wall others) {
  for (kerf_index side = 0; side < 4 * model.mesh->cell_count; side++) {
    const double x = centre_x(2, side);
    const bool outer = model.mesh->across[side / 4][side % 4] == KERF_NO_SIDE;
    const bool on_plane = fabs(x - round(x)) < 0.1; /* other centres are a third away */
    const maxwell_wall off_plane = outer ? others : MAXWELL_NO_WALL;
    ck_assert_int_eq(model.walls[side], on_plane ? planes[lround(x)] : off_plane);
  }
}

static void assert_location(kerf_location location, const double expected[3]) {
  double point[3];
  kerf_mesh_position(model.mesh, location.cell, location.reference, point);
  for (int axis = 0; axis < 3; axis++)
    ck_assert_double_eq_tol(point[axis], expected[axis], 1e-14); /* rounding */
}

static const char *const middle_selections[] = {
    "materials={ {on='ends'}, {on='middle'} }",   "materials={ {on='rest'}, {on=12} }",
    "materials={ {on={11, 14}}, {on='rest'} }",   "materials={ {on={'left', 'ends'}}, {on={12}} }",
    "materials={ {on={'rest'}}, {on={12, 15}} }",
};

START_TEST(names_numbers_lists_and_rest_select_cells) {
  kerf_error error;
  ASSERT_OK(build(SETTINGS(middle_selections[_i]), &error));
  ck_assert_int_eq(model.mesh->cell_count, 18);
  for (kerf_index cell = 0; cell < 18; cell++)
    ck_assert_int_eq(model.materials[cell], (int)centre_x(3, cell) == 1);
}

START_TEST(sheets_have_walls_on_both_sides_and_rest_is_outer) {
  kerf_error error;
  ASSERT_OK(build(SETTINGS("boundaries={ {on='rest', type='absorbing'}, {on={11, 2}, type='pec'},"
                           "{on=12, type='pmc'} }"),
                  &error));
  assert_walls((maxwell_wall[]){MAXWELL_ABSORBING, MAXWELL_PEC, MAXWELL_PMC, MAXWELL_PEC},
               MAXWELL_ABSORBING);
}

START_TEST(a_solid_conductor_leaves_pec_faces_behind) {
  kerf_error error;
  ASSERT_OK(build(SETTINGS("materials={ {on=11}, {on='middle', model='pec'}, {on=14} }",
                           "boundaries[1].type=absorbing"),
                  &error));
  ck_assert_int_eq(model.mesh->cell_count, 12);
  for (kerf_index cell = 0; cell < 12; cell++)
    ck_assert_int_eq(model.materials[cell], (int)centre_x(3, cell));
  assert_walls((maxwell_wall[]){MAXWELL_ABSORBING, MAXWELL_PEC, MAXWELL_PEC, MAXWELL_ABSORBING},
               MAXWELL_ABSORBING);
  assert_location(model.supports[0].point, spec.sources[0].at);
  assert_location(model.points[0], spec.monitors[0].at);
}

static const char *const walls_that_vanish[] = {
    "boundaries={ {on={2, 3, 4, 5, 6}, type='pmc'} }",
    "boundaries={ {on='rest', type='pmc'}, {on='xmin', type='absorbing'}, {on=1, type='pec'} }"};

START_TEST(faces_that_vanish_need_no_condition_and_may_have_any) {
  kerf_error error;
  ASSERT_OK(build(SETTINGS("materials[2]={on='left', model='pec'}", "sources[1].at[1]=1",
                           walls_that_vanish[_i]),
                  &error));
  assert_walls((maxwell_wall[]){MAXWELL_NO_WALL, MAXWELL_PEC, MAXWELL_NO_WALL, MAXWELL_PMC},
               MAXWELL_PMC);
}

#define CURRENT(type, on)                                                                          \
  "sources[1]={ type='" type "_current', on=" on ", direction={0, 1, 0}, band={5e7, 1e8} }"

static const struct {
  const char *source;
  int dimension, count;
  double x, reach;
} supports[] = {{CURRENT("volume", "14"), 3, 6, 2.5, 0.5},
                {CURRENT("volume", "'ends'"), 3, 6, 2.5, 0.5},
                {CURRENT("volume", "'rest'"), 3, 12, 2, 1},
                {CURRENT("surface", "12"), 2, 4, 2, 1e-9},
                {CURRENT("surface", "'xmax'"), 2, 2, 3, 1e-9}};

START_TEST(currents_are_placed_on_the_cells_that_remain) {
  kerf_error error;
  ASSERT_OK(build(SETTINGS("materials[2]={on='left', model='pec'}", "boundaries[1].type=absorbing",
                           supports[_i].source),
                  &error));
  ck_assert_int_eq(model.supports[0].count, supports[_i].count);
  for (kerf_index i = 0; i < supports[_i].count; i++)
    ck_assert_double_eq_tol(centre_x(supports[_i].dimension, model.supports[0].members[i]),
                            supports[_i].x, supports[_i].reach);
}

START_TEST(the_box_is_refined_and_a_sound_case_has_no_warning) {
  kerf_error error;
  spec = fixture_case(SETTINGS("mesh.refine=2"));
  ASSERT_OK(maxwell_model_create(&spec, NULL, &model, &error));
  ck_assert_int_eq(model.mesh->cell_count, 18 * 64);
  ck_assert_str_eq(kerf_text_string(&model.warnings), "");
}

static const fixture_fault faults[] = {
    {{"boundaries[1].on=xmn"},
     "cases/test.lua: boundaries[1].on: no surface \"xmn\" in the box; it has 1 \"xmin\", "
     "2 \"xmax\", 3 \"ymin\", 4 \"ymax\", 5 \"zmin\", 6 \"zmax\", 11 \"sheet\", 12 "},
    {{"boundaries[1].on={1, 7}"}, "boundaries[1].on[2]: no surface 7 in the box"},
    {{"materials[1].on=sheet"}, "(\"sheet\" is a surface)"},
    {{"materials=nil"}, "materials: no material is assigned to 18 cells of the box"},
    {{"materials[1].on=ends"},
     "to 6 cells of the box, in volume 1 \"box\", 12 \"middle\"; one is "
     "at (1."},
    {{"boundaries[1].on={1, 3, 4, 5, 6}"},
     "boundaries: no condition is assigned to 2 outer faces of the box, in surface 2 \"xmax\"; one "
     "is at (3, "},
    {{"materials={ {on='left'}, {on='ends'} }"},
     "materials[2].on: volume 13 \"ends\" conflicts with materials[1].on, as both have the cell "
     "at (0."},
    {{"boundaries={ {on=1, type='pec'}, {on='xmin', type='pmc'} }"},
     "conflicts with boundaries[1]"},
    {{"materials[2].on=rest"}, "materials[2].on: \"rest\" conflicts with materials[1].on"},
    {{"materials[1].model=pec"}, "materials: every cell of the box is \"pec\""},
    {{"boundaries[2]={on='sheet', type='absorbing'}"}, "only outer faces can be \"absorbing\""},
    {{"materials[2]={on=12, model='pec'}", "boundaries[2]={on='sheet', type='pmc'}"},
     "boundaries[2].on: conflicts with materials[2].on, as the face at (1, "},
    {{"monitors[1].at={27, 2, 3}"},
     "monitors[1].at: (27, 2, 3) is outside the mesh, as the cells "
     "of the box lie between (0, 0, 0) and (3, 1, 1)"},
    {{"sources[1].at[3]=-0.01"}, "sources[1].at: (0.4, 0.5, -0.01) is outside the mesh"},
    {{"materials[2]={on=14, model='pec'}"},
     "monitors[1].at: (2.7, 0.2, 0.3) is inside the solid conductor of materials[2].on"},
    {{CURRENT("volume", "'void'")}, "sources[1].on: is empty"},
    {{CURRENT("volume", "'rest'"), "materials[1].on=box"}, "sources[1].on: \"rest\" is empty"},
    {{CURRENT("volume", "12"), "materials[2]={on=12, model='pec'}"}, "lies within a solid"},
    {{CURRENT("surface", "'xmin'")}, "is a perfect conductor, which shorts a current"},
    {{CURRENT("surface", "'sheet'"), "materials[2]={on=12, model='pec'}"},
     "is a perfect conductor"},
    {{CURRENT("surface", "'sheet'"), "sources[1].direction={-2, 0, 0}"},
     "sources[1].direction: (-1, 0, 0) is normal to the surface"},
    {{CURRENT("surface", "'sheet'"), "sources[1].profile=function() return 1, 2 end"},
     "returned 1, 2, but must return one number"},
    {{"sources[1].waveform=function(t) return 1 / t end"}, "waveform: at t = 0: returned inf"},
    {{"initial=function() error('no field') end"}, "initial: at x = "},
    {{"exact=function() return 0 end"}, "exact: at x = "},
    {{"mesh.refine=9"}, "mesh.refine: "},
    {{"mesh.box.cells={5000, 5000, 5000}"}, "mesh.box: "},
    {{"mesh={ file='none.h5' }"}, "mesh.file: "},
    {{"mesh={ file='a.msh', unit='m' }"}, "cases/a.msh has not been prepared"},
};

START_TEST(a_case_that_does_not_fit_its_mesh_is_refused) {
  kerf_error error;
  ck_assert_int_eq(build(faults[_i].settings, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, faults[_i].message);
}

START_TEST(an_error_in_a_function_gives_its_line) {
  kerf_error error;
  const char *text = test_format("local case = (function() %s end)()\n"
                                 "case.initial = function() error('no field') end return case",
                                 fixture_text(""));
  ASSERT_OK(fixture_read(text, NULL, &spec, &error));
  ck_assert_int_eq(maxwell_model_create(&spec, NULL, &model, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "t = 0: line 13: no field");
}

#define RESONANCES(band) "monitors[2]={type='resonances', name='r', at={1, 1, 1}, band=" band "}"

/* A NULL message stands for no warning. */
static const fixture_fault warnings[] = {
    {{"sources=nil"}, "cases/test.lua: nothing excites the field"},
    {{"sources[1].amplitude=0"}, "nothing excites the field"},
    {{"sources=nil", "initial=function() return {} end"}, NULL},
    {{"time.stop=1e-7"}, "time: the run ends at 1e-07 s, before the pulse of sources[1] does at"},
    {{"time={ steps=10, step=1e-9 }"}, "the run ends at 1e-08 s"},
    {{"time.steps=10"}, NULL},
    {{RESONANCES("{2e8, 3e8}")}, "monitors[2].band: 2e+08 to 3e+08 Hz is outside every source's"},
    {{RESONANCES("{9e7, 2e8}")}, NULL},
    {{"order=1"}, "sources[1].band: reaches 1e+08 Hz, but at order 1 the cell at"},
    {{"materials[2]={on=12, eps_r=4, mu_r=4}"}, "resolves only about 7.49e+07 Hz"},
    {{"mesh.unit=mm"}, "mesh.unit: the box is 0.003 m across, which is 0.001 wavelengths"},
    {{"sources[1].band={5e10, 1e11}"}, "which is 1e+03 wavelengths"},
    {{"materials[2].on=void"}, "materials[2].on: volume \"void\" of the box is empty"},
    {{CURRENT("surface", "'sheet'"), "sources[1].direction={1, 1, 0}"}, "up to 45 degrees out"},
    {{CURRENT("volume", "'box'"), "materials[2]={on=12, model='pec'}"}, "lies partly within"},
};

START_TEST(a_doubtful_case_earns_one_warning) {
  kerf_error error;
  ASSERT_OK(build(warnings[_i].settings, &error));
  const char *text = kerf_text_string(&model.warnings);
  if (!warnings[_i].message) {
    ck_assert_str_eq(text, "");
    return;
  }
  ASSERT_CONTAINS(text, warnings[_i].message);
  ck_assert_str_eq(strchr(text, '\n'), "\n");
}

START_TEST(a_group_named_rest_is_not_passed_over_in_silence) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  spec = fixture_case(SETTINGS("boundaries[2]={on=2, type='pmc'}"));
  ASSERT_OK(case_mesh_load(spec.file, &spec.mesh, NULL, &mesh, &error));
  mesh->groups[1].name = "rest";
  ASSERT_OK(maxwell_model_adopt(&spec, mesh, &model, &error));
  ASSERT_CONTAINS(kerf_text_string(&model.warnings), "for the surface of that name, write 1");
}

START_TEST(unassigned_faces_in_no_group_are_counted) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  spec = fixture_case(SETTINGS("boundaries[1].on={3, 4, 5, 6}"));
  ASSERT_OK(case_mesh_load(spec.file, &spec.mesh, NULL, &mesh, &error));
  mesh->groups[1].count = 0;
  ck_assert_int_eq(maxwell_model_adopt(&spec, mesh, &model, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(
      error.message,
      "4 outer faces of the box, in surface 2 \"xmax\" and, for 2 of them, in no group;");
}

/* Like the grains of a polycrystal, but all empty, so each earns a warning that has its place. */
START_TEST(each_of_very_many_materials_finds_its_group) {
  enum { COUNT = 200000 };
  kerf_error error;
  kerf_mesh *mesh = NULL;
  const char *text = test_format(
      "local case = (function() %s end)()\n"
      "for i = 2, %d do case.materials[i] = { on = i %% 2 == 0 and 'g' .. i or i } end return case",
      fixture_text(""), COUNT);
  ASSERT_OK(fixture_read(text, SETTINGS("sources=nil"), &spec, &error));
  ASSERT_OK(case_mesh_load(spec.file, &spec.mesh, NULL, &mesh, &error));
  kerf_group *groups =
      kerf_pool_take(&mesh->pool, mesh->group_count + COUNT, sizeof *groups, &error);
  ck_assert_ptr_nonnull(groups);
  mesh->groups = memcpy(groups, mesh->groups, mesh->group_count * sizeof *groups);
  for (int tag = 2; tag <= COUNT; tag++)
    groups[mesh->group_count++] =
        (kerf_group){3, tag, .name = kerf_pool_format(&mesh->pool, &error, "g%d", tag)};
  ASSERT_OK(maxwell_model_adopt(&spec, mesh, &model, &error));
  const char *found = kerf_text_string(&model.warnings);
  ASSERT_CONTAINS(found, "materials[199999].on: volume 199999 of the box is empty");
  ASSERT_CONTAINS(found, "materials[200000].on: volume \"g200000\" of the box is empty");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("case model");
  TCase *tests = test_case(suite, "model");
  tcase_add_checked_fixture(tests, NULL, release);
  tcase_add_loop_test(tests, names_numbers_lists_and_rest_select_cells, 0,
                      KERF_COUNT(middle_selections));
  tcase_add_test(tests, sheets_have_walls_on_both_sides_and_rest_is_outer);
  tcase_add_test(tests, a_solid_conductor_leaves_pec_faces_behind);
  tcase_add_loop_test(tests, faces_that_vanish_need_no_condition_and_may_have_any, 0,
                      KERF_COUNT(walls_that_vanish));
  tcase_add_loop_test(tests, currents_are_placed_on_the_cells_that_remain, 0, KERF_COUNT(supports));
  tcase_add_test(tests, the_box_is_refined_and_a_sound_case_has_no_warning);
  tcase_add_loop_test(tests, a_case_that_does_not_fit_its_mesh_is_refused, 0, KERF_COUNT(faults));
  tcase_add_test(tests, an_error_in_a_function_gives_its_line);
  tcase_add_loop_test(tests, a_doubtful_case_earns_one_warning, 0, KERF_COUNT(warnings));
  tcase_add_test(tests, a_group_named_rest_is_not_passed_over_in_silence);
  tcase_add_test(tests, unassigned_faces_in_no_group_are_counted);
  tests = test_case(suite, "long lists");
  tcase_add_checked_fixture(tests, NULL, release);
  tcase_set_timeout(tests, FIXTURE_LINEAR_SECONDS);
  tcase_add_test(tests, each_of_very_many_materials_finds_its_group);
  return suite;
}
