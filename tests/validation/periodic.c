/* Periodic faces against closed forms, on one rank and across several. */
#include "tests/validation/harness.h"

#define PERIODIC(faces) "{ " faces ", type = 'periodic' },"
#define OTHERS(type) "{ on = 'rest', type = '" type "' }"
#define ALL_PERIODIC PERIODIC("on = 'rest'")
#define OBLIQUE_WAVE "forms.plane_wave({ 1, -1, 1 }, { 1, 3, 2 })"

/* The meshes have three or four cells to a wavelength, at order 3. A wall in place of a periodic
 * face gives an error near 1. */
static const double COARSE_ERROR = 2e-2, WALLED_ERROR = 0.3;

/* The same terms, summed in another order. */
static const double ROUNDING = 1e-12;

/* In that time light crosses the unit cube once. */
static scenario evolving(const char *mesh, const char *boundaries, const char *field) {
  return (scenario){.mesh = mesh,
                    .boundaries = boundaries,
                    .initial = field,
                    .exact = field,
                    .monitors = "{ type = 'probe', name = 'p', at = { 0.11, 0.1, 0.07 } }",
                    .time = "stop = 3.4e-9"};
}

static double error_of(outcome run) {
  return summary_number(run, "totals.relative_l2_error");
}

/* Several ranks, and messages in place of direct neighbours, must change nothing. */
static double error_on_any_ranks(scenario setup, int ranks) {
  const outcome expected = solve(setup);
  ck_assert_double_eq(summary_number(expected, "exchanged_faces"), 0);
  for (int way = 0; way < 3; way++) {
    if (way != 1 && !test_is_long())
      continue;
    setup.ranks = way ? ranks : 1;
    setup.more = way == 1 ? NULL : "parallel = { loopback = true }";
    const outcome run = solve(setup);
    ck_assert_double_gt(summary_number(run, "exchanged_faces"), 0);
    assert_same_probe(run, expected, "p");
    ck_assert_double_eq_tol(error_of(run) / error_of(expected), 1, ROUNDING);
  }
  return error_of(expected);
}

START_TEST(a_plane_wave_round_a_box_converges_at_order_p_and_a_half) {
  const double coarse = error_of(solve(evolving(mesh_cube(4), ALL_PERIODIC, OBLIQUE_WAVE)));
  const double fine = error_of(solve(evolving(mesh_cube(8), ALL_PERIODIC, OBLIQUE_WAVE)));
  expect_above(log2(coarse / fine), USUAL_ORDER + 0.5,
               "rate round a box, from %.2e on 4^3 bricks to %.2e on 8^3", coarse, fine);
}
END_TEST

START_TEST(every_method_carries_the_wave_round_on_any_ranks) {
  scenario setup = evolving(mesh_cube(6), ALL_PERIODIC, OBLIQUE_WAVE);
  setup.method = _i;
  expect_below(error_on_any_ranks(setup, 2 + _i), COARSE_ERROR, "wave round a box, %s",
               method_name(_i));
}
END_TEST

START_TEST(loopback_sends_every_periodic_face_in_each_mode_of_exchange) {
  static const char *const modes[] = {"overlap", "nonblocking", "blocking"};
  scenario setup = evolving(mesh_cube(2), ALL_PERIODIC, OBLIQUE_WAVE);
  setup.target = _i ? "emu:cuda" : NULL;
  setup.time = "steps = 3";
  const outcome expected = solve(setup);
  for (int mode = 0; mode < KERF_COUNT(modes); mode++) {
    setup.more = test_format("parallel = { loopback = true, exchange = '%s' }", modes[mode]);
    const outcome run = solve(setup);
    ck_assert_double_eq(summary_number(run, "exchanged_faces"), 3 * 2 * 2 * 2);
    assert_same_probe(run, expected, "p");
  }
}
END_TEST

/* A brick is then its own neighbour along y and z. */
START_TEST(a_box_may_be_one_brick_across) {
  const scenario setup = evolving("box = { cells = { 8, 1, 1 }, size = { 1, 0.125, 0.125 } }",
                                  ALL_PERIODIC, "forms.plane_wave({ 1, 0, 0 }, { 0, 1, 2 })");
  expect_below(error_on_any_ranks(setup, 3), COARSE_ERROR, "wave along a row of bricks");
}
END_TEST

START_TEST(a_uniform_field_stays_in_a_single_brick) {
  const scenario setup =
      evolving(mesh_cube(1), ALL_PERIODIC, "function() return 1, 2, 3, 0.004, -0.005, 0.006 end");
  expect_below(error_of(solve(setup)), ROUNDING, "uniform field in one brick");
}
END_TEST

static const char *const SPELLINGS[] = {
    PERIODIC("on = { 'xmin', 'ymin', 'zmin' }"),
    PERIODIC("on = 'xmax'") PERIODIC("on = { 'ymin', 'ymax' }") PERIODIC("on = 'zmin'"),
    PERIODIC("on = 'xmin', to = 'xmax'") PERIODIC("on = 'ymax', to = 'ymin'")
        PERIODIC("on = 'zmin', to = 'zmax'"),
    PERIODIC("on = { 'xmin', 'ymax', 'zmin' }, to = { 'zmax', 'xmax', 'ymin' }"),
    ALL_PERIODIC PERIODIC("on = 'xmin'") PERIODIC("on = 'ymin', to = 'ymax'"),
    PERIODIC("on = 'rest', to = { 'xmax', 'ymin', 'zmax' }"),
    PERIODIC("on = { 'xmin', 'ymin' }, to = 'rest'") PERIODIC("on = 'zmin'")};

static void assert_spellings_agree(scenario setup, int first, int stride) {
  setup.time = "steps = 5";
  const outcome expected = solve(setup);
  for (int i = first; i < KERF_COUNT(SPELLINGS); i += stride) {
    setup.boundaries = SPELLINGS[i];
    setup.ranks = i % 3 ? 1 : 2;
    assert_same_probe(solve(setup), expected, "p");
  }
}

static const char *cell_script(void) {
  return mesh_file("tests/validation/cell.geo", "m");
}

static const char *cell_saved_as(const char *version) {
  const char *saved = test_path("cell.msh"), *output = NULL;
  const char *script =
      test_format("%sMesh.Algorithm3D = 1;\nMesh 3;\nMesh.MshFileVersion = %s;\nSave \"%s\";\n",
                  test_read("tests/validation/cell.geo"), version, saved);
  const int status = TEST_KERF(&output, "mesh", "info", test_write("saving.geo", script));
  ck_assert_msg(status == 0, "%.2000s", output);
  ASSERT_CONTAINS(test_read(saved), "$Periodic");
  return mesh_file(saved, "m");
}

START_TEST(a_file_that_declares_its_periodicity_needs_no_to) {
  static const char *const kinds[] = {".geo", "4.1", "2.2"};
  scenario setup = evolving(_i ? cell_saved_as(kinds[_i]) : cell_script(), ALL_PERIODIC,
                            "forms.plane_wave({ 1, -1, 0 }, { 1, 1, 2 })");
  expect_below(test_is_long() ? error_on_any_ranks(setup, 3) : error_of(solve(setup)), COARSE_ERROR,
               "wave round a Gmsh cell, %s", kinds[_i]);
  assert_spellings_agree(setup, test_is_long() ? 0 : _i, test_is_long() ? 1 : 2);
}
END_TEST

START_TEST(a_wedge_stands_for_the_whole_cavity) {
  const char *mesh = test_format("%s%s", mesh_file("tests/validation/wedge.geo", "m"),
                                 test_is_long() ? "" : ", cell_size = 0.6");
  scenario setup = evolving(mesh, PERIODIC("on = 'first'") OTHERS("pec"), "forms.fourfold_modes()");
  const double coarse = error_on_any_ranks(setup, 3);
  expect_below(coarse, COARSE_ERROR, "modes of a wedge");
  setup.boundaries = OTHERS("pec");
  expect_above(error_of(solve(setup)), WALLED_ERROR, "the same with conducting cuts");
  setup.boundaries = PERIODIC("on = 'second', to = 'first'") OTHERS("pec");
  setup.mesh = test_format("%s, refine = 1", mesh);
  setup.ranks = 2;
  if (!test_is_long()) /* a wrong join shows at once, but a rate needs the whole time */
    setup.time = "stop = 3.4e-10";
  const double fine = error_of(solve(setup));
  expect_below(fine, coarse, "modes of a refined wedge");
  if (test_is_long())
    expect_above(log2(coarse / fine), USUAL_ORDER + 0.5, "rate in a wedge, from %.2e to %.2e",
                 coarse, fine);
}
END_TEST

/* The upper layer is one plate of a guide, and its image below y = 0 is the other. */
START_TEST(a_conductor_acts_through_a_periodic_face) {
  scenario setup =
      evolving(cell_script(), ALL_PERIODIC, "forms.plane_wave({ 1, 0, 1 }, { 0, 1, 0 })");
  setup.materials = "{ on = 'upper', model = 'pec' }, { on = 'lower' }";
  expect_below(error_on_any_ranks(setup, 3), COARSE_ERROR,
               "wave between a conductor and its image");
  assert_spellings_agree(setup, test_is_long() ? 0 : 1, test_is_long() ? 1 : 2);
}
END_TEST

/* guide.geo declares nothing, but its two ends have the same triangles. */
static scenario guide(const char *boundaries) {
  return evolving(mesh_file("tests/validation/guide.geo", "m"), boundaries,
                  "forms.plane_wave({ 1, 0, 0 }, { 0, 1, 0 })");
}

START_TEST(two_groups_are_joined_by_the_translation_between_them) {
  const scenario setup =
      guide(PERIODIC("on = 'exit', to = 'entry'") "{ on = 'plates', type = 'pec' }," OTHERS("pmc"));
  expect_below(error_on_any_ranks(setup, 2), COARSE_ERROR, "wave round a guide, by translation");
}
END_TEST

enum { BOX, GUIDE, WEDGE, CELL };

static const struct {
  int mesh;
  const char *boundaries, *sources, *place, *cause;
} REFUSALS[] = {
    {BOX, PERIODIC("on = 'xmin', to = 'ymax'") OTHERS("pec"), NULL, "boundaries[1].",
     "has no partner under the translation"},
    {BOX, PERIODIC("on = 'xmin', to = { 'xmax', 'ymax' }") OTHERS("pec"), NULL, "boundaries[1].to",
     "has no partner under the translation"},
    {BOX, PERIODIC("on = 'xmin'") "{ on = 'xmax', type = 'pmc' }," OTHERS("pec"), NULL,
     "boundaries[1].on", "maps it to no outer face that is free"},
    {BOX, "{ on = 'xmax', type = 'pmc' }," PERIODIC("on = 'xmin', to = 'xmax'") OTHERS("pec"), NULL,
     "boundaries[2].to", "is also named by an `on`"},
    {BOX, PERIODIC("on = 'xmin', to = 'xmin'") OTHERS("pec"), NULL, "boundaries[1].to",
     "is also named by an `on`"},
    {BOX, PERIODIC("on = 'xmin'") "{ on = 'xmin', type = 'pec' }", NULL, "boundaries[2].on",
     "conflicts with boundaries[1].on"},
    {BOX, PERIODIC("on = 'xmin'") PERIODIC("on = 'ymin', to = 'xmax'") OTHERS("pec"), NULL,
     "boundaries[2].to", "is periodic already"},
    {BOX, PERIODIC("on = 'xmin', to = 'top'") OTHERS("pec"), NULL, "boundaries[1].to",
     "no surface \"top\""},
    {BOX, PERIODIC("on = 'xmin'"), NULL, "boundaries",
     "no condition is assigned to 32 outer faces"},
    {BOX, "{ on = 'xmin', to = 'xmax', type = 'pec' }", NULL, "boundaries[1].to", "unknown key"},
    {BOX, PERIODIC("on = 'xmin'") OTHERS("pmc"),
     "{ type = 'surface_current', on = 'xmax', direction = { 0, 1, 0 }, band = { 1e8, 2e8 } }",
     "sources[1].on", "is periodic, and cannot carry a current"},
    {GUIDE, PERIODIC("on = 'entry'") OTHERS("pec"), NULL, "boundaries[1].on",
     "declares no periodic surfaces; name the other with `to`"},
    {GUIDE, PERIODIC("on = 'entry', to = 'middle'") OTHERS("pec"), NULL, "boundaries[1].to",
     "is inside"},
    {CELL, PERIODIC("on = 'middle'") OTHERS("pec"), NULL, "boundaries[1].on", "is inside"},
    {WEDGE, ALL_PERIODIC, NULL, "boundaries[1].on", "maps it to no outer face that is free"}};

static void expect_refusal(outcome run, int index) {
  const char *cause = REFUSALS[index].cause;
  ck_assert_msg(run.status == 2, "status %d: %.2000s", run.status, run.output);
  ASSERT_CONTAINS(run.output, REFUSALS[index].place);
  ASSERT_CONTAINS(run.output, cause);
  ck_assert_ptr_null(strstr(strstr(run.output, cause) + 1, cause));
}

/* The command finds the fault on one rank. A solver that runs alone must find it on several, which
 * a short run tries for the first three. */
START_TEST(faces_that_cannot_be_joined_are_refused) {
  static const char *const files[] = {[GUIDE] = "guide", [WEDGE] = "wedge", [CELL] = "cell"};
  const char *solver = test_path("solver"), *output = NULL, *file = files[REFUSALS[_i].mesh];
  scenario setup = {.mesh = file ? mesh_file(test_format("tests/validation/%s.geo", file), "m")
                                 : mesh_cube(2),
                    .boundaries = REFUSALS[_i].boundaries,
                    .sources = REFUSALS[_i].sources,
                    .initial = "forms.noise",
                    .time = "steps = 1"};
  expect_refusal(attempt(setup), _i);
  if (_i >= 3 && !test_is_long())
    return;
  setup.boundaries = OTHERS("pmc");
  const int built =
      TEST_KERF(&output, "build", write_case(setup), "-o", solver, "--target", target_of(setup));
  ck_assert_msg(built == 0, "%.2000s", output);
  const char *setting = test_format("boundaries={ %s }", REFUSALS[_i].boundaries);
  expect_refusal(attempt_alone(solver, 3, setting), _i);
}
END_TEST

START_TEST(an_empty_periodic_group_gets_one_warning) {
  static const char mesh[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                             "$PhysicalNames\n1\n2 7 \"none\"\n$EndPhysicalNames\n"
                             "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n"
                             "$Elements\n1\n1 4 2 1 1 1 2 3 4\n$EndElements\n";
  const outcome run = solve(evolving(mesh_file(test_write("empty.msh", mesh), "m"),
                                     PERIODIC("on = 'none'") OTHERS("pec"), OBLIQUE_WAVE));
  ASSERT_CONTAINS(run.output, "is empty");
  ck_assert_ptr_null(strstr(strstr(run.output, "is empty") + 1, "is empty"));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("periodic");
  TCase *box = test_case(suite, "box");
  tcase_add_test(box, a_plane_wave_round_a_box_converges_at_order_p_and_a_half);
  add_sweep(box, every_method_carries_the_wave_round_on_any_ranks, 0, METHOD_COUNT);
  add_sweep(box, loopback_sends_every_periodic_face_in_each_mode_of_exchange, 1, 2);
  tcase_add_test(box, a_box_may_be_one_brick_across);
  tcase_add_test(box, a_uniform_field_stays_in_a_single_brick);
  TCase *files = test_case(suite, "files");
  add_sweep(files, a_file_that_declares_its_periodicity_needs_no_to, 1, 3);
  tcase_add_test(files, a_wedge_stands_for_the_whole_cavity);
  tcase_add_test(files, a_conductor_acts_through_a_periodic_face);
  tcase_add_test(files, two_groups_are_joined_by_the_translation_between_them);
  TCase *faults = test_case(suite, "faults");
  tcase_add_loop_test(faults, faces_that_cannot_be_joined_are_refused, 0, KERF_COUNT(REFUSALS));
  tcase_add_test(faults, an_empty_periodic_group_gets_one_warning);
  return suite;
}
