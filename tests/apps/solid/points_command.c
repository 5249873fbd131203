/* Material points across ranks, targets and restarts, and what is reported or refused. */
#include "tests/apps/solid/clouds.h"

#include <stdio.h>

/* Runs whose Newton's method ends at 1e-12 differ by a few times that, times the condition. */
#define TIGHT "solver.tolerance=1e-12"
static const double AGREEMENT = 1e-9;

/* A small sinker that moves by over a cell, while a wall takes the background sideways. */
static const char *small_sinker(void) {
  return variant(EXAMPLE("sinker"),
                 "case.order, case.mesh.box.cells = 1, { 2, 2, 8 } case.analysis.steps = 4 "
                 "case.boundaries[2].on = { 'xmin', 'ymin', 'ymax' } "
                 "case.boundaries[3] = { on = 'xmax', type = 'slip', name = 'ram', "
                 "  value = function(_, _, _, t) return -0.005 * t end }");
}

/* Each sum of the mass rounds once on each rank. */
static void assert_mass_is(double mass) {
  ASSERT_NEAR(number("totals.mass"), mass, 1e-15);
}

START_TEST(migration_keeps_every_point_and_ranks_agree) {
  const double cube = 0.025 * 0.025 * 0.0375, mass = 11000 * cube + 30 * (0.05 * 0.05 * 0.1 - cube);
  solve(small_sinker(), TIGHT);
  const cloud alone = read_points(NULL);
  const double empty = number("totals.empty_cells");
  ck_assert_int_eq(alone.count, 256);
  for (int i = 0; i < alone.count; i++)
    ck_assert(alone.points[i].id == i && alone.points[i].volume == alone.points[0].volume);
  assert_mass_is(mass);
  solve(small_sinker(), test_format(TIGHT " -n %d", _i));
  const cloud spread = read_points(NULL);
  printf("%d ranks end with %d to %d points: ", _i, spread.fewest, spread.most);
  ck_assert_int_gt(spread.most - spread.fewest, 8); /* they began within a cell of each other */
  assert_same_points(alone, spread, AGREEMENT);
  assert_mass_is(mass);
  ck_assert_double_eq(number("totals.empty_cells"), empty);
}
END_TEST

static void assert_same_series(test_series first, test_series second) {
  ck_assert_int_eq(first.count, second.count);
  for (int i = 0; i < first.count; i++)
    ck_assert_double_eq_tol(first.values[i], second.values[i],
                            AGREEMENT * fabs(first.values[first.count - 1]));
}

/* The case has four steps, and is stopped after two. */
static void assert_resumes(const char *file, const char *before, const char *after,
                           const char *const series[4][2]) {
  test_series whole[4];
  solve(file, TIGHT);
  const cloud uninterrupted = read_points(NULL);
  for (int i = 0; i < 4; i++)
    whole[i] = column_of(series[i][0], series[i][1]);
  solve(file, test_format(TIGHT " analysis.steps=2 analysis.stop=0.5 checkpoint.every_steps=1 %s",
                          before));
  solve(file, test_format(TIGHT " --restart %s", after));
  ASSERT_CONTAINS(output, "resuming from step 2 of 4");
  printf("from %s to %s, ", before, after);
  assert_same_points(uninterrupted, read_points(NULL), AGREEMENT);
  for (int i = 0; i < 4; i++)
    assert_same_series(whole[i], column_of(series[i][0], series[i][1]));
}

START_TEST(restart_on_other_ranks_gives_the_uninterrupted_result) {
  static const char *const ranks[][2] = {{"-n 2", "-n 1"}, {"-n 1", "-n 3"}, {"-n 3", "-n 2"}};
  static const char *const series[][2] = {
      {"forces", "ram_ux"}, {"forces", "ram_fx"}, {"energy", "strain_energy_j"}, {"centre", "uz1"}};
  assert_resumes(small_sinker(), ranks[_i][0], ranks[_i][1], series);
}
END_TEST

/* The load peaks before the stop, so only the points' history can give the damage afterwards. */
START_TEST(restart_keeps_the_damage) {
  static const char *const series[][2] = {{"top", "d1"},
                                          {"top", "uz1"},
                                          {"energy", "strain_energy_j"},
                                          {"energy", "fracture_energy_j"}};
  assert_resumes(variant(EXAMPLE("column"),
                         "case.mesh.box.cells[3], case.analysis.steps = 6, 4 "
                         "case.materials[1].damage = { toughness = 1e4, length = 20 } "
                         "case.gravity = function(_, _, _, t) return { 0, 0, t - 1.1 } end"),
                 "-n 1", "-n 2", series);
  ck_assert_double_gt(number("results.top[0].damage"), 1e-3);
}
END_TEST

/* The sample is of two steps. */
START_TEST(version_2_still_resumes) {
  const char *file = variant(EXAMPLE("column"), "case.analysis.steps = 4");
  const char *words = TIGHT " cells=4 young=1e5";
  solve(file, words);
  const cloud uninterrupted = read_points(NULL);
  const char *const copy[] = {"cp", "tests/apps/solid/points_version2.h5",
                              test_path("out/checkpoint.h5"), NULL};
  ck_assert_int_eq(test_run(copy, &output), 0);
  solve(file, test_format("%s --restart", words));
  ASSERT_CONTAINS(output, "resuming from step 2 of 4");
  assert_same_points(uninterrupted, read_points(NULL), AGREEMENT);
}
END_TEST

START_TEST(restart_refuses_other_seeds) {
  const char *file = variant(EXAMPLE("column"), "case.analysis.steps = 1");
  solve(file, "young=1e6 checkpoint.every_steps=1");
  assert_kerf(2, "run", file, settings("young=1e6 material_points.per_edge=3 --restart"));
  ASSERT_CONTAINS(output, "material points");
}
END_TEST

START_TEST(emulator_agrees) {
  const char *file = variant(EXAMPLE("sinker"), "case.analysis.steps, case.mesh.box.cells = 3, "
                                                "{ 2, 1, 4 }");
  const char *words = test_format(TIGHT " load=0.5 order=%d", 1 + _i / 2);
  solve(file, words);
  const cloud host = read_points(NULL);
  solve(file, test_format("%s --target %s", words, _i == 1 ? "emu:hip" : "emu:cuda"));
  ASSERT_CONTAINS(output, " s on emu");
  assert_same_points(host, read_points(NULL), AGREEMENT);
}
END_TEST

START_TEST(vtk_reads_the_points) {
  solve(small_sinker(), test_format("analysis.steps=1 analysis.stop=0.25 -n %d", _i));
  const cloud written = read_points(NULL);
  const char *const argv[] = {TEST_PYTHON, "tests/apps/solid/read_points.py",
                              test_path(_i == 1 ? "out/points.vtu" : "out/points.pvtu"), NULL};
  ck_assert_msg(test_run(argv, &output) == 0, "%.2000s", output);
  test_write("out/read.csv", output);
  const test_series ids = column_of("read", "id"), materials = column_of("read", "material"),
                    places = column_of("read", "z"), shifts = column_of("read", "uz"),
                    stresses = column_of("read", "szz");
  ck_assert_int_eq(ids.count, written.count);
  for (int i = 0; i < ids.count; i++) {
    const point *own = &written.points[(int)ids.values[i]];
    const double *at = own->origin;
    const bool cube = at[0] < 0.025 && at[1] < 0.025 && at[2] > 0.05 && at[2] < 0.0875;
    ck_assert_double_eq(materials.values[i], cube ? 1 : 2);
    ck_assert_double_eq(places.values[i], own->place[2]);
    ck_assert_double_eq(shifts.values[i], own->place[2] - at[2]);
    ck_assert_double_eq(stresses.values[i], own->stress[2]);
  }
}
END_TEST

/* The column in ten cells, where a condition on z says. */
static const char *part_of_column(const char *condition, const char *lines) {
  return variant(EXAMPLE("column"),
                 test_format("case.mesh.box.cells[3], case.monitors[1].at[1][3] = 10, 20 "
                             "case.materials[1].on = nil "
                             "case.materials[1].inside = function(_, _, z) return %s end %s",
                             condition, lines));
}

/* It is pulled upwards. With a weaker pull, it goes on from the checkpoint. */
START_TEST(point_that_would_leave_is_reported_and_the_last_state_kept) {
  const char *file =
      part_of_column("z < 45", "local pull = param('pull', 2) case.analysis.steps = 4 "
                               "case.gravity = function(_, _, _, t) return { 0, 0, pull * t } end");
  solve(file, "analysis.steps=1 analysis.stop=0.25");
  const cloud last = read_points(NULL);
  assert_kerf(1, "run", file, test_format("-n %d", _i));
  ASSERT_CONTAINS(output, "beyond t = 0.25 s, the material point ");
  ASSERT_CONTAINS(output, ", 43.75), would leave the background at ("); /* any of the top four */
  ASSERT_CONTAINS(test_read(test_path("out/summary.json")), "\"status\": \"failed\"");
  ck_assert_double_eq(number("totals.time"), 0.25);
  assert_mass_is(3600);
  assert_same_points(last, read_points(NULL), 1e-8); /* Newton's default tolerance is 1e-9 */
  solve(file, "pull=0.3 --restart");
  ASSERT_CONTAINS(output, "resuming from step 1 of 4");
  ASSERT_NEAR(number("totals.reactions[0].force[2]"), -0.3 * 3600, 1e-7);
}
END_TEST

/* On three ranks, one has no point at all. The filler above the body is free, and takes none of the
 * weight; that within it takes 1e-4. The strain of 2e-5 leaves linear theory as close. */
START_TEST(empty_cells_are_counted_and_change_nothing) {
  solve(part_of_column("z < 20", ""), test_format("young=1e9 analysis.steps=1 -n %d", _i));
  ck_assert_double_eq(number("totals.empty_cells"), 6);
  assert_mass_is(1600);
  ck_assert_int_eq(read_points(NULL).fewest, _i == 1 ? 32 : 0);
  ASSERT_NEAR(number("results.top[0].displacement[2]"), -800 * 20 * 20 / 2e9, 2e-4);
  ck_assert_ptr_null(strstr(output, "warning"));
}
END_TEST

/* Two heights come twice, and so share their point. Linear elements miss the parabola by an eighth
 * of a cell's height squared, which at the lowest of these is under 1e-3 of it. */
START_TEST(each_point_of_a_monitor_follows_its_own_material) {
  static const double heights[] = {50, 10, 25, 10, 37.3, 50};
  solve(variant(EXAMPLE("column"), "for i, z in ipairs { 50, 10, 25, 10, 37.3, 50 } do "
                                   "  case.monitors[1].at[i] = { 0.2, 0.9, z } end"),
        "young=1e9 analysis.steps=1 -n 2");
  for (int p = 0; p < KERF_COUNT(heights); p++)
    ASSERT_NEAR(number(test_format("results.top[%d].displacement[2]", p)),
                -800 * heights[p] * (50 - heights[p] / 2) / 1e9, 1e-3);
}
END_TEST

/* The soft one would fall out of the box too. */
START_TEST(unsupported_body_is_reported) {
  assert_kerf(1, "run", part_of_column("z > 15", ""), settings(_i ? "young=1e12" : ""));
  ASSERT_CONTAINS(output, "the points are unconstrained");
  ck_assert_double_eq(number("totals.max_displacement"), 0);
  assert_mass_is(2800);
}
END_TEST

START_TEST(wall_may_approach_a_resting_body_through_empty_cells) {
  solve(part_of_column("z < 20", "case.boundaries[3] = { on = 'zmax', type = 'slip', "
                                 "  value = function(_, _, _, t) return -20 * t end }"),
        "young=1e6 analysis.steps=4");
  ck_assert_ptr_null(strstr(output, "warning"));
  /* Each step presses the filler, of 100 Pa, by a third at most: 0.4% of the mean stress. The
   * strain of up to 1.6% takes about as much from linear theory. */
  ASSERT_NEAR(number("results.top[0].displacement[2]"), -800 * 20 * 20 / 2e6, 0.01);
}
END_TEST

START_TEST(stiff_filler_earns_one_warning) {
  solve(variant(EXAMPLE("column"), ""), "young=1e6 analysis.steps=3 material_points.filler=0.2");
  ASSERT_CONTAINS(output, "lower material_points.filler");
  ck_assert_int_eq(test_json_count(test_read(test_path("out/summary.json")), "warnings"), 1);
}
END_TEST

START_TEST(check_counts_the_points) {
  assert_kerf(0, "check", EXAMPLE("column"), "");
  ASSERT_CONTAINS(output, "points     256\n");
  ASSERT_CONTAINS(output, "CG with multigrid");
}
END_TEST

START_TEST(example_runs_as_it_stands) {
  solve(_i ? EXAMPLE("press") : EXAMPLE("sinker"), "");
  ck_assert_ptr_null(strstr(output, "warning"));
  ck_assert_double_eq(number("totals.points"), _i ? 5832 : 3456);
  ck_assert_double_gt(number("totals.max_displacement"), _i ? 1.4e-4 : 0.02);
}
END_TEST

static const struct {
  const char *lines, *message;
} refusals[] = {
    {"case.material_points = true", "material_points"},
    {"case.material_points.per_cell = 8", "per_cell"},
    {"case.material_points.per_edge = 0", "material_points.per_edge"},
    {"case.material_points.filler = 0", "material_points.filler"},
    {"case.mesh.box.element = 'tet'", "must be a box with element = \"hex\""},
    {"case.mesh = { file = 'case.lua', unit = 'm' }", "must be a box"},
    {"case.mesh.box = { cells = { 2, 2 } }", "has no quadrilaterals"},
    {"case.mesh.box.cells, case.material_points.per_edge = { 200, 200, 200 }, 32", "GB"},
    {"case.materials = {}", "there are no points"},
    {"own.on = 'box'", "can only be \"rest\""},
    {"own.inside = function() return true end", "has no meaning with `inside`"},
    {"own.on, own.inside = nil, true", "materials[1].inside"},
    {"own.on, own.inside, case.material_points = nil, function() return true end, nil",
     "is for material points"},
    {"own.on, own.inside = nil, function(x) return x end", "true or false"},
    {"own.on, own.inside = nil, function() error('no grain here') end", "no grain here"},
    {"own.on, own.inside = nil, function(_, _, z) return z > 50 end", "gets no point"},
    {"own.on, own.inside = nil, function(_, _, z) return z < 25 end",
     "is in no material; the nearest point is 25.4 away"},
    {"case.analysis = { type = 'dynamic', stop = 1, steps = 1 }", "cannot go with a dynamic"},
    {"case.order, own.poisson, own.mixed = 2, 0.4, true", "cannot go with mixed"},
    {"case.order, own.model, own.mobility = 2, 'poroelastic', 1", "cannot go with \"poroelastic\""},
    {"case.boundaries[3] = { on = 'zmax', type = 'traction', value = { 0, 0, 1 } }", "take only"},
    {"case.boundaries[3] = { on = 'zmax', type = 'pressure', value = 1 }", "take only"},
    {"case.boundaries[3] = { on = 'zmax', type = 'contact', shape = 'platen', "
     "normal = { 0, 0, -1 }, centre = { 0, 0, 50 } }",
     "take only"},
    {"case.boundaries[3] = { on = 'zmax', type = 'clamp', "
     "rotation = { axis = { 0, 0, 1 }, centre = { 0, 0, 0 }, angle = 5 } }",
     "take only"},
    {"case.boundaries = {}", "from moving along x; add a \"clamp\" or \"slip\"\n"},
};

START_TEST(bad_case_is_refused) {
  assert_kerf(2, "check",
              variant(EXAMPLE("column"),
                      test_format("local own = case.materials[1] %s", refusals[_i].lines)),
              "");
  ASSERT_CONTAINS(output, refusals[_i].message);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("solid points' command");
  const bool is_long = test_is_long();
  setlinebuf(stdout); /* so that a test that fails shows its figures */
  TCase *ranks = test_case(suite, "ranks"), *restart = test_case(suite, "restart");
  TCase *reports = test_case(suite, "reports"), *refused = test_case(suite, "refusals");
  tcase_add_loop_test(ranks, migration_keeps_every_point_and_ranks_agree, is_long ? 2 : 3, 4);
  tcase_add_loop_test(restart, restart_on_other_ranks_gives_the_uninterrupted_result, 0,
                      is_long ? 3 : 1);
  tcase_add_test(restart, version_2_still_resumes);
  tcase_add_test(restart, restart_refuses_other_seeds);
  if (test_has_vtk("vtk_reads_the_points"))
    tcase_add_loop_test(test_case(suite, "vtk"), vtk_reads_the_points, 1, is_long ? 3 : 2);
  tcase_add_test(reports, each_point_of_a_monitor_follows_its_own_material);
  tcase_add_loop_test(reports, point_that_would_leave_is_reported_and_the_last_state_kept, 1,
                      is_long ? 3 : 2);
  tcase_add_loop_test(reports, empty_cells_are_counted_and_change_nothing, 1, 2);
  tcase_add_loop_test(reports, unsupported_body_is_reported, 0, 2);
  tcase_add_test(reports, wall_may_approach_a_resting_body_through_empty_cells);
  tcase_add_test(reports, stiff_filler_earns_one_warning);
  tcase_add_test(reports, check_counts_the_points);
  tcase_add_loop_test(refused, bad_case_is_refused, 0, KERF_COUNT(refusals));
  if (!is_long)
    return suite;
  tcase_add_loop_test(reports, empty_cells_are_counted_and_change_nothing, 3, 4);
  tcase_add_test(test_case(suite, "damage"), restart_keeps_the_damage);
  tcase_add_loop_test(test_case(suite, "emulator"), emulator_agrees, 0, 3);
  tcase_add_loop_test(test_case(suite, "examples"), example_runs_as_it_stands, 0, 2);
  return suite;
}
