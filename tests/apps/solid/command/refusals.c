/* What a solid's case and its material file may not hold. Each is refused by name, and before the
 * output folder is made. */
#include "tests/apps/solid/command/bodies.h"

#include <kerf/text.h>

#define TIP(keys) "{ on = \"xmax\", " keys " }"
#define PLATEN(keys) TIP("type = \"contact\", shape = \"platen\", centre = { 1, 0, 0 }, " keys)
#define MODEL(name, keys) "{ on = \"rest\", model = \"" name "\", " keys " }"
#define LOAD(body) "function(x, y, z, t) " body " end"

/* A key, its value, and a part of the message. */
typedef const char *const fault[3];

/* Only the long run takes every row of the longer tables. */
static int stride_of(int count) {
  return count > 15 && !test_is_long() ? 3 : 1;
}

static void expect_refusals(const fault *faults, int count) {
  for (int i = 0; i < count; i += stride_of(count))
    body_expect_refusal("bar.lua", body_set(faults[i][0], faults[i][1]), faults[i][2]);
}

START_TEST(a_bad_key_of_the_case_is_named) {
  static const fault faults[] = {
      {"order", "9", "order: is 9"},
      {"precision", "f32", "precision: \"f32\" is not supported"},
      {"analysys", "{}", "analysis"},
      {"analysis.type", "modal", "analysis.type: is \"modal\""},
      {"analysis.type", "static", "analysis.steps"},
      {"analysis.type", "dynamic", "analysis.stop: is missing"},
      {"analysis.steps", "0", "analysis.steps: is 0"},
      {"analysis.stop", "-1", "analysis.stop: is -1"},
      {"analysis.spectral_radius", "0.5", "analysis.spectral_radius"},
      {"analysis", "{ type = \"dynamic\", stop = 1, steps = 1, spectral_radius = 2 }", "0 to 1"},
      {"analysis", "{ type = \"dynamic\", stop = 1, steps = 1 }", "density: is missing"},
      {"gravity", "{ 0, 0, -9.81 }", "density: is missing, and gravity needs it"},
      {"gravity", "9.81", "gravity: is 9.81, but must be a list of 3"},
      {"body_force", "{ 0, 1 }", "body_force: "},
      {"initial_velocity", "{ 1, 0, 0 }", "needs analysis.type = \"dynamic\""},
      {"materials", "{}", "no material is assigned to 2 cells"},
      {"monitors[1].name", "forces", "is kept for one of kerf's own files"},
      {"monitors[1].at[1]", "{ 2, 0, 0 }", "is outside the mesh"},
      {"monitors[2].every", "0", "monitors[2].every: is 0"},
      {"solver.type", "sor", "solver.type: is \"sor\""},
      {"solver.tolerance", "1", "solver.tolerance: is 1"},
      {"solver.linear_tolerance", "0", "solver.linear_tolerance: is 0"},
      {"solver.max_iterations", "0", "solver.max_iterations: is 0"},
      {"solver.max_linear_iterations", "0.5", "solver.max_linear_iterations: is 0.5"},
      {"solver.max_cuts", "-1", "solver.max_cuts: is -1"},
      {"solver.smoothing", "0", "solver.smoothing: is 0"},
      {"solver.storage", "none", "solver.storage: is \"none\""},
      {"solver.scatter", "none", "solver.scatter: is \"none\""},
      {"mesh.box", "{ cells = { 2, 2 }, size = { 1, 1 } }", "has no quadrilaterals"},
      {"mesh.box.element", "prism", "has no prisms"},
      {"mesh.box.cells", "{ 1200, 1200, 1200 }", "mesh"}};
  expect_refusals(faults, KERF_COUNT(faults));
}

START_TEST(a_bad_key_of_a_boundary_is_named) {
  static const fault faults[] = {
      {"boundaries[1].type", "fixed", "boundaries[1].type: is \"fixed\""},
      {"boundaries[1].axes", "w", "boundaries[1].axes: is \"w\""},
      {"boundaries[1].name", "a,b", "must be 1 to 64 letters"},
      {"boundaries[2].name", "wall", "is taken by boundaries[1]"},
      {"boundaries[2].on", "xmin", "boundaries[2].on"},
      {"boundaries[2].value", "nil", "boundaries[2].value: is missing"},
      {"boundaries[2].type", "pressure", "must return one number"},
      {"boundaries[1].rotation", "{ axis = { 0, 0, 0 }, angle = 1 }", "axis: has no direction"},
      {"boundaries[1].rotation", "{ axis = { 1, 0, 0 } }", "rotation.angle: is missing"},
      {"boundaries[2]", TIP("type = \"slip\", value = { 1, 0, 0 }"), "must be a number"},
      {"boundaries[2]", TIP("type = \"contact\""), "shape: is missing"},
      {"boundaries[2]", PLATEN(""), "normal: is missing"},
      {"boundaries[2]", PLATEN("radius = 1"), "boundaries[2].radius"},
      {"boundaries[2]", PLATEN("normal = { 1, 0, 0 }, method = \"mortar\""), "method: is"},
      {"boundaries[2]", PLATEN("normal = { 1, 0, 0 }, penalty = 0"), "penalty: is 0"},
      {"boundaries[2]", PLATEN("normal = { 1, 0, 0 }, friction = -1"), "friction: is -1"},
      {"boundaries[2]",
       PLATEN("normal = { 1, 0, 0 }, friction = { type = \"threlfall\", coefficient = 1 }"),
       "friction.speed: is missing"},
      {"boundaries[2]",
       TIP("type = \"contact\", shape = \"sphere\", centre = { 2, 0, 0 }, radius = -1"),
       "radius: is -1"}};
  expect_refusals(faults, KERF_COUNT(faults));
}

START_TEST(impossible_constants_are_named) {
  static const fault faults[] = {
      {"materials[1].model", "rubber", "or name a material file"},
      {"materials[1].model", "absent.lua", "absent.lua"},
      {"materials[1].mu", "0", "materials[1].mu: is 0"},
      {"materials[1].mu", "nil", "has 1 of young"},
      {"materials[1].young", "1", "has 3 of young"},
      {"materials[1].lambda", "-1", "lambda and mu give"},
      {"materials[1].density", "0", "density: is 0"},
      {"materials[1].mu1", "1", "mu1"},
      {"materials[1]", MODEL("linear", "young = 1, poisson = 0.5"), "poisson: is 0.5"},
      {"materials[1]", MODEL("linear", "young = 1, poisson = -1"), "poisson: is -1"},
      {"materials[1]", MODEL("linear", "young = 3, mu = 1"), "young and mu give"},
      {"materials[1]", MODEL("linear", "young = 10, bulk = 1"), "young and bulk give"},
      {"materials[1]", MODEL("linear", "poisson = 0, lambda = 0"), "poisson and lambda give"},
      {"materials[1]", MODEL("mooney_rivlin", "lambda = 1, mu1 = 1, mu2 = -2"), "mu1 and mu2"},
      {"materials[1]", MODEL("ogden", "bulk = 1, mu = { 1 }, alpha = { -2 }"), "mu and alpha"},
      {"materials[1]", MODEL("ogden", "bulk = 1, mu = { 1, 1 }, alpha = { 2 }"), "alpha: "},
      {"materials[1]", MODEL("ogden", "bulk = 1, mu = { 1 }, alpha = { 0 }"), "alpha"},
      {"materials[1]",
       MODEL("fibre", "lambda = 1, mu = 1, k1 = 1, k2 = 1, direction = { 0, 0, 0 }"),
       "has no direction"},
      {"materials[1].model", "plastic", "yield_stress: is missing"},
      {"materials[1]", MODEL("plastic", "lambda = 1, mu = 1, yield_stress = 1, hardening = -1"),
       "hardening: is -1"},
      {"materials[1]",
       MODEL("viscoelastic", "lambda = 1, mu = 1, viscous_mu = 1, relaxation_time = 0"),
       "relaxation_time: is 0"}};
  expect_refusals(faults, KERF_COUNT(faults));
}

START_TEST(a_faulty_load_is_refused_with_its_own_fault) {
  static const fault faults[] = {
      {"boundaries[2].value", "function(t) return { 0, 0, t } end",
       "has t where it is given a coordinate"},
      {"boundaries[2].value", LOAD("return { 0, t }"), "returned a list of 2"},
      {"boundaries[2].value", LOAD("return { 0, y }"), "must return a list of 3"},
      {"boundaries[2].value", LOAD("assert(t ~= 0.75, \"no data\") return { 0, 0, t }"),
       "at t = 0.75: "},
      {"boundaries[1].value", LOAD("assert(t ~= 0.75, \"no data\") return { 0, 0, t }"),
       "at t = 0.75: "},
      {"boundaries[2].value", LOAD("return { 0, 0, math.sqrt(0.5 - t) }"), "must be finite"},
      {"boundaries[2].value", LOAD("return { 0, 0, y < 0.5 and 1 or 0 }"), "select("},
      {"boundaries[2].value", LOAD("return { 0, 0, x == 1 and 1 or 0 }"), "=="},
      {"body_force", LOAD("return { 0, 0, t < 0.3 and y or 0 }"), "t is traced too"},
      {"body_force", LOAD("return { 0, 0, math.random() }"), "may keep no state"},
      {"gravity", LOAD("return { 0, 0, x }"), "must be the same everywhere"},
      {"boundaries[2]", TIP("type = \"slip\", value = " LOAD("return y")), "the same everywhere"},
      {"boundaries[1].value", LOAD("return { 0, 0, 1 / y }"), "y = 0"}};
  expect_refusals(faults, KERF_COUNT(faults));
}

START_TEST(each_free_motion_is_named) {
#define HELD(face, axes) "{ on = \"" face "\", type = \"clamp\", axes = \"" axes "\" }, "
  static const fault faults[] = {
      {"boundaries[1]", "{ on = \"xmin\", type = \"traction\", value = { 0, 0, 0.1 } }",
       "the body is unconstrained"},
      {"boundaries[1].axes", "yz", "moving along x"},
      {"boundaries[1].axes", "xz", "moving along y"},
      {"boundaries[1].axes", "xy", "moving along z"},
      {"boundaries", "{ " HELD("xmin", "x") HELD("ymin", "z") HELD("zmin", "y") "}",
       "turning about an axis along x"},
      {"boundaries", "{ " HELD("ymin", "y") HELD("xmin", "z") HELD("zmin", "x") "}",
       "turning about an axis along y"},
      {"boundaries", "{ " HELD("zmin", "z") HELD("xmin", "y") HELD("ymin", "x") "}",
       "turning about an axis along z"}};
  expect_refusals(faults, KERF_COUNT(faults));
}

static const char on_blocks[] = "--set 'mesh={ file = \"blocks.geo\", unit = \"m\" }' "
                                "--set 'boundaries[1].on=wall' --set 'boundaries[2].on=tip'";

START_TEST(a_loose_piece_is_named_by_a_point_of_its_own) {
  body_expect_refusal("bar.lua",
                      test_format("%s --set 'mesh.parameters={ loose = 1 }' -n %d", on_blocks, _i),
                      "the body is unconstrained");
  ck_assert(strstr(job_output(), "the point (7") || strstr(job_output(), "the point (8"));
}

/* Unit cubes at y = 0, 2, 4 and so on, with the faces of bar.lua. One lacks its xmin. */
static void write_cubes(int count, int loose) {
  kerf_text text = {0};
  kerf_text_print(&text,
                  "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n2 1 \"xmin\"\n"
                  "2 2 \"xmax\"\n$EndPhysicalNames\n$Nodes\n%d\n",
                  8 * count);
  for (int i = 0; i < 8 * count; i++)
    kerf_text_print(&text, "%d %d %d %d\n", i + 1, i & 1, i / 8 * 2 + (i >> 1 & 1), i >> 2 & 1);
  kerf_text_print(&text, "$EndNodes\n$Elements\n%d\n", 3 * count - 1);
  for (int cube = 0, id = 1, n = 1; cube < count; cube++, n += 8) {
    for (int x = cube == loose; x < 2; x++)
      kerf_text_print(&text, "%d 3 2 %d %d %d %d %d %d\n", id++, x + 1, x + 1, n + x, n + x + 2,
                      n + x + 6, n + x + 4);
    kerf_text_print(&text, "%d 5 2 3 3 %d %d %d %d %d %d %d %d\n", id++, n, n + 1, n + 3, n + 2,
                    n + 4, n + 5, n + 7, n + 6);
  }
  kerf_text_print(&text, "$EndElements\n");
  test_write("cubes.msh", kerf_text_string(&text));
  kerf_text_release(&text);
}

START_TEST(the_one_loose_piece_of_thousands_is_found) {
  write_cubes(4000, 3900);
  BODY_RUN(2, "bar.lua", "%s -n %d", body_set("mesh", "{ file = \"cubes.msh\", unit = \"m\" }"),
           _i);
  ASSERT_CONTAINS(job_output(), "has the point (0, 7800, 0) from moving along x");
}

/* Each rank has one end of the bar, and neither end holds it alone. */
START_TEST(ranks_hold_a_piece_together) {
  const char *ends = "{ " HELD("xmin", "xy") HELD("xmax", "z") "}";
  JOB_RUN(0, "kerf check bar.lua --target \"$TARGET\" -n 2 %s", body_set("boundaries", ends));
}

/* The other rank goes on to a sum, and releasing the factors is collective too. */
START_TEST(a_check_with_factors_ends_if_one_rank_alone_finds_a_fault) {
  JOB_RUN(
      2,
      "kerf check bar.lua --target \"$TARGET\" -n 2 --set order=1 --set solver.type=direct %s%s%s",
      body_set("analysis", "{ type = \"dynamic\", stop = 1, steps = 1 }"),
      body_set("materials[1]", MODEL("linear", "lambda = 4, mu = 1, density = 1")),
      body_set("initial_velocity",
               test_format(LOAD("assert(x ~= %d, \"no data\") return { 0, 0, 0 }"), _i)));
  job_expect_message("no data");
}

START_TEST(a_mesh_that_no_solid_can_have_is_refused) {
  static const char *const meshes[][2] = {
      {"Rectangle(1) = {0, 0, 0, 1, 1};\n", "for plane strain extrude it"},
      {"Rectangle(1) = {0, 0, 0, 1, 1};\nRectangle(2) = {2, 0, 0, 1, 1};\n"
       "Transfinite Curve{:} = 2;\nTransfinite Surface{:};\nRecombine Surface{1};\n"
       "Extrude{0, 0, 1}{Surface{:}; Layers{1}; Recombine;}\n",
       "prisms"}};
  for (int i = 0; i < KERF_COUNT(meshes); i++) {
    test_write("mesh.geo", test_format("SetFactory(\"OpenCASCADE\");\n%s", meshes[i][0]));
    body_expect_refusal("bar.lua", body_set("mesh", "{ file = \"mesh.geo\", unit = \"m\" }"),
                        meshes[i][1]);
  }
  body_expect_refusal("bar.lua", test_format("%s --set 'boundaries[2].on=sheet'", on_blocks),
                      "only outer faces can be \"traction\"");
}

START_TEST(a_mistake_in_a_material_file_is_reported_there) {
#define ENERGY(body) "energy = function(H, p)\r\n" body " end"
#define UPDATE(keys) "update = function(H, p) return { " keys " } end"
  static const char *const faults[][2] = {
      {"energy = = 1", "my gel.lua:2: "},
      {ENERGY("return p.nu * 2"), "my gel.lua:3: attempt to perform arithmetic"},
      {ENERGY("return math.floor(p.mu)"), "my gel.lua:3: there is no math.floor"},
      {ENERGY("if trace(H) > 0 then return 1 end"), "my gel.lua:3: an expression cannot be"},
      {ENERGY("return H"), "the energy that the material returns must be one value"},
      {ENERGY("return p.mu * trace(H) ^ 2"), "no positive and finite stiffness"},
      {"", "either energy"},
      {"enrgy = 1, " ENERGY(""), "unknown key \"enrgy\""},
      {"history = { 'a' }, " ENERGY(""), "needs update"},
      {"positive = { 'a' }, " ENERGY(""), "positive[1] must be the name of a constant"},
      {"defaults = { a = 1 }, " ENERGY(""), "defaults must give numbers"},
      {"small_strain = 0, " ENERGY(""), "small_strain must be true or false"},
      {"lists = { 'mu' }, " ENERGY(""), "lists[1] must be a new name"},
      {"lists = { 'on' }, " ENERGY(""), "lists[1] is \"on\", which kerf uses"},
      {"parameters = { 'model' }, " ENERGY(""), "parameters[1] is \"model\""},
      {"history = { 'von_mises' }, " UPDATE(""), "history[1] is \"von_mises\""},
      {"tensors = { 'stress' }, " UPDATE(""), "tensors[1] is \"stress\""},
      {"tensors = { 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h' }, " UPDATE(""), "up to 7 tensors"},
      {"history = { 'a' }, " UPDATE("stress = H, energy = 0"), "the a that the material returns"},
      {UPDATE("energy = 0"), "the stress that the material returns must be a tensor"}};
  for (int i = 0; i < KERF_COUNT(faults); i += stride_of(KERF_COUNT(faults))) {
    test_write("my gel.lua", test_format("\xEF\xBB\xBF"
                                         "return { parameters = { 'lambda', 'mu' },\r\n%s }\r\n",
                                         faults[i][0]));
    body_expect_refusal("bar.lua", body_set("materials[1].model", "my gel.lua"), faults[i][1]);
  }
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Solids that are refused");
  TCase *tests = body_case(suite, "refusals");
  tcase_add_test(tests, a_bad_key_of_the_case_is_named);
  tcase_add_test(tests, a_bad_key_of_a_boundary_is_named);
  tcase_add_test(tests, impossible_constants_are_named);
  tcase_add_test(tests, a_faulty_load_is_refused_with_its_own_fault);
  tcase_add_test(tests, each_free_motion_is_named);
  tcase_add_loop_test(tests, a_loose_piece_is_named_by_a_point_of_its_own, 1,
                      test_is_long() ? 4 : 2);
  tcase_add_loop_test(tests, the_one_loose_piece_of_thousands_is_found, test_is_long() ? 1 : 2, 3);
  tcase_add_test(tests, ranks_hold_a_piece_together);
  tcase_add_loop_test(tests, a_check_with_factors_ends_if_one_rank_alone_finds_a_fault, 0, 2);
  tcase_add_test(tests, a_mistake_in_a_material_file_is_reported_there);
  if (test_is_long())
    tcase_add_test(tests, a_mesh_that_no_solid_can_have_is_refused);
  return suite;
}
