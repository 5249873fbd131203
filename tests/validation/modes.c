/* The resonances of curved, singular and mixed cavities. Each list must be whole, with no more. */
#include "tests/validation/meshes.h"

#define SHARED(name) "../shared/data/meshes/" name ".msh"

/* Distinct modes here are at least 6e-3 apart, and no mesh moves one by a third of that. */
static const double SPURIOUS = 2e-3;

static scenario ringing(const char *mesh, const char *source, const char *listener, double low,
                        double high) {
  return (scenario){
      .mesh = mesh,
      .order = 4,
      .sources =
          test_format("{ type = 'dipole', %s, band = { %g, %g } }", source, low / 2, 1.3 * high),
      .monitors = test_format("{ type = 'resonances', name = 'modes', at = %s, band = { %g, %g } }",
                              listener, low, high)};
}

/* TM010, TE111, TM011, TE211 and TE112, from the zeros of Bessel functions. */
enum { CYLINDER_MODES = 5 };
static const double CYLINDER[CYLINDER_MODES] = {2903636072.33, 2922197191.01, 3468175212.98,
                                                4146881712.46, 4396663169.42};

static outcome ring_cylinder(const char *mesh, const char *loss) {
  scenario setup = ringing(mesh, "at = { 0.9, 0.6, 1.3 }, direction = { 1, 2, 2 }",
                           "{ -1.1, 0.8, 3.9 }", 1.5e9, 4.5e9);
  setup.materials = test_format("{ on = 'rest', eps_r = 2.08, %s }", loss);
  setup.time = "stop = 8e-9";
  return solve(setup);
}

START_TEST(hexahedral_cylinder_has_the_frequencies_that_palace_publishes) {
  static const double published[] = {2.9047696e9, 2.9228552e9, 3.4691242e9, 4.14818e9, 4.3971026e9};
  double errors[CYLINDER_MODES];
  match_modes(ring_cylinder(mesh_file(SHARED("palace_cylinder_hex"), "cm"), ""), CYLINDER_MODES,
              published, SPURIOUS, errors);
  for (int mode = 0; mode < 3; mode++)
    expect_below(errors[mode], 5e-5, "palace_cylinder_hex against %.8g Hz", published[mode]);
}
END_TEST

START_TEST(tetrahedral_cylinder_has_tm010_and_the_q_of_its_loss_tangent) {
  double errors[CYLINDER_MODES];
  const outcome run = ring_cylinder(mesh_file(SHARED("palace_cylinder_tet"), "cm"),
                                    "loss_tangent = 4e-4, at_frequency = 2.9036e9");
  match_modes(run, CYLINDER_MODES, CYLINDER, SPURIOUS, errors);
  expect_below(errors[0], 2e-4, "error of TM010 of palace_cylinder_tet");
  const double q = summary_number(run, "results.modes[0].q");
  const double scheme = summary_number(run, "results.modes[0].q_scheme");
  expect_below(fabs(q / 2500 - 1), 0.02, "error of its Q of %.1f, with %.3g from the scheme", q,
               scheme);
  ck_assert_double_eq_tol(1 / q - 1 / scheme, 4e-4, 4e-4 * 1e-3); /* f is 1e-4 off at_frequency */
  ASSERT_CONTAINS(test_read(test_format("%s/report.html", run.folder)), "scheme");
}
END_TEST

START_TEST(cubic_cylinder_from_gmsh_is_within_a_hundred_thousandth) {
  double errors[CYLINDER_MODES];
  const char *mesh = mesh_file("tests/validation/cylinder.geo", "cm");
  match_modes(ring_cylinder(mesh, ""), CYLINDER_MODES, CYLINDER, SPURIOUS, errors);
  for (int mode = 0; mode < 3; mode++)
    expect_below(errors[mode], 1e-5, "cylinder.geo against %.8g Hz", CYLINDER[mode]);
}
END_TEST

START_TEST(sphere_has_its_lowest_frequencies) {
  static const double exact[] = {261.82349e6, 369.324882e6, 428.792149e6};
  double errors[3];
  scenario setup = ringing(mesh_file(SHARED("skfem_quadratic_sphere_tet"), "m"),
                           "at = { 0.17, 0.11, 0.13 }, direction = { 1, -2, 2 }",
                           "{ -0.12, 0.21, 0.08 }", 1e8, 4.5e8);
  setup.time = "stop = 5e-8";
  match_modes(solve(setup), 3, exact, SPURIOUS, errors);
  for (int mode = 0; mode < 3; mode++)
    expect_below(errors[mode], 3e-4, "skfem_quadratic_sphere_tet against %.8g Hz", exact[mode]);
}
END_TEST

/* The eigenvalues are those of Dauge's benchmark. The first field goes as r^(-1/3). */
START_TEST(l_shape_has_its_singular_mode) {
  static const double squares[] = {1.47562182408, 3.53403136678, M_PI * M_PI, 11.3894793979};
  double exact[4], errors[4];
  for (int mode = 0; mode < 4; mode++)
    exact[mode] = LIGHT_SPEED * sqrt(squares[mode]) / (2 * M_PI);
  const char *mesh = mesh_file("tests/validation/lshape.geo", "m");
  scenario setup =
      ringing(test_format("%s, parameters = { quads = %d }", mesh, _i),
              "at = { 0.63, 0.41 }, direction = { 1, 2 }", "{ -0.37, -0.71 }", 2e7, 1.66e8);
  setup.time = "stop = 2e-7";
  match_modes(solve(setup), 4, exact, SPURIOUS, errors);
  for (int mode = 0; mode < 4; mode++)
    expect_below(pow(1 + errors[mode], 2) - 1, 1e-3, "L-shape of %s against k^2 = %.8g",
                 _i ? "quads" : "triangles", squares[mode]);
}
END_TEST

static void expect_cube_modes(const char *mesh, const char *name) {
  const double half = LIGHT_SPEED / 2;
  const double exact[] = {half * sqrt(2), half * sqrt(3), half * sqrt(5), half * sqrt(6)};
  double errors[4];
  scenario setup = ringing(mesh, "at = { 0.31, 0.23, 0.37 }, direction = { 1, 2, 3 }",
                           "{ 0.63, 0.79, 0.29 }", 5e7, 3.9e8);
  setup.order = USUAL_ORDER;
  setup.time = "stop = 8e-8";
  match_modes(solve(setup), 4, exact, SPURIOUS, errors);
  expect_below(errors[0], 1e-4, "error of the cube's lowest frequency, %s", name);
}

START_TEST(cube_of_any_shapes_has_its_modes_and_no_others) {
  static const specimen cubes[] = {{MIXED, CURVED, NULL},    {MIXED, SKEWED, NULL},
                                   {PYRAMIDS, AFFINE, NULL}, {PYRAMIDS, CURVED, NULL},
                                   {PYRAMIDS, SKEWED, NULL}, {PRISMS, SKEWED, NULL}};
  expect_cube_modes(on_cube(cubes[_i], 1).mesh, specimen_name(cubes[_i]));
}
END_TEST

START_TEST(shared_cube_of_pyramids_has_its_modes_and_no_others) {
  expect_cube_modes(mesh_file(SHARED("petsc_pyr_tet"), "m"), "petsc_pyr_tet");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("modes");
  if (test_has_shared_data("the modes of other projects' meshes")) {
    TCase *shared = test_case(suite, "shared");
    tcase_add_test(shared, hexahedral_cylinder_has_the_frequencies_that_palace_publishes);
    add_sweep(shared, tetrahedral_cylinder_has_tm010_and_the_q_of_its_loss_tangent, 0, 1);
    add_sweep(shared, sphere_has_its_lowest_frequencies, 0, 1);
    add_sweep(shared, shared_cube_of_pyramids_has_its_modes_and_no_others, 0, 1);
  }
  TCase *own = test_case(suite, "own");
  add_sweep(own, cubic_cylinder_from_gmsh_is_within_a_hundred_thousandth, 0, 1);
  add_sweep(own, l_shape_has_its_singular_mode, 0, 2);
  add_sweep(own, cube_of_any_shapes_has_its_modes_and_no_others, 0, 6);
  return suite;
}
