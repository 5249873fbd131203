/* Other projects' meshes, as they were published. */
#include "tests/validation/meshes.h"

#include <glob.h>

#define SHARED(name) "../shared/data/meshes/" name ".msh"

enum { PUBLIC_MESHES = 23 };

/* Upwinding only takes energy away, and noise holds every mode. The sample is at order 1, where the
 * largest meshes are quick too. */
START_TEST(public_mesh_is_stable_at_the_automatic_step) {
  glob_t files;
  ck_assert_int_eq(glob(SHARED("*"), 0, NULL, &files), 0);
  ck_assert_uint_eq(files.gl_pathc, PUBLIC_MESHES);
  const char *path = files.gl_pathv[_i % PUBLIC_MESHES];
  const char *json = NULL;
  ck_assert_int_eq(TEST_KERF(&json, "mesh", "info", path, "--json"), 0);
  const bool flat = test_json_number(strchr(json, '{'), "dimension") == 2;
  const scenario setup = {.mesh = mesh_file(path, "m"),
                          .order = test_is_long() ? USUAL_ORDER : 1,
                          .method = _i / PUBLIC_MESHES,
                          .initial = flat ? "forms.noise_in('Hz')" : "forms.noise",
                          .time = "steps = 300"};
  const outcome run = solve(setup);
  const test_series energy = energy_of(run, "energy");
  expect_below(growth(run), 1.5, "growth on %s, %s", strrchr(path, '/') + 1,
               method_name(setup.method));
  ck_assert_double_gt(last_of(energy), 0);
  ck_assert_double_le(last_of(energy) / energy.values[0], 1 + 1e-12);
  globfree(&files);
}
END_TEST

/* The slope of J_m, or of Y_m. */
static double slope(double (*bessel)(int, double), int m, double x) {
  return bessel(m - 1, x) - bessel(m + 1, x);
}

/* The root within 0.2 of a guess, for a ring with radii 1 and 2. */
static double ring_frequency(int m, double guess) {
  double ends[2] = {guess - 0.2, guess + 0.2}, first = 0;
  for (int i = 0; i < 50; i++) {
    const double k = i ? (ends[0] + ends[1]) / 2 : ends[0];
    const double value =
        slope(jn, m, k) * slope(yn, m, 2 * k) - slope(jn, m, 2 * k) * slope(yn, m, k);
    first = i ? first : value;
    ends[value * first < 0] = k;
  }
  return ends[0] * LIGHT_SPEED / (2 * M_PI);
}

/* A sixth of the ring keeps the modes with m = 0 and 6. Walls would add those with m = 3. */
START_TEST(periodic_sector_of_a_ring_has_the_modes_of_the_whole) {
  const double exact[] = {ring_frequency(0, 3.2), ring_frequency(6, 3.7)};
  double errors[2];
  const outcome run = solve((scenario){
      .mesh = mesh_file(SHARED("mfem_periodic-annulus-sector"), "m"),
      .boundaries = "{ on = { 1, 2 }, type = 'pec' }, { on = 'rest', type = 'periodic' }",
      .sources =
          "{ type = 'dipole', at = { 1.6, 0.4 }, direction = { 1, 2 }, band = { 5e7, 3e8 } }",
      .monitors = "{ type = 'resonances', name = 'modes', at = { 1, 1 }, band = { 5e7, 2e8 } }",
      .time = "stop = 2e-7"});
  match_modes(run, 2, exact, 1e-3, errors);
  expect_below(worse(errors[0], errors[1]), 1e-4, "error of the modes of a periodic sector");
}
END_TEST

/* A gradient is static between magnetic walls. This one turns with the sector, and lies along its
 * ends, so that any fault in their match is a jump. A conductor at the ends must spoil it. */
START_TEST(periodic_sector_of_a_torus_keeps_a_static_field) {
  scenario setup = {.mesh = mesh_file(SHARED("mfem_periodic-torus-sector"), "m"),
                    .time = "stop = 5e-9"};
  setup.mesh = test_format("%s, refine = 1", setup.mesh); /* its own 36 cells leave 2.3e-3 */
  setup.initial = setup.exact = "function(x, y, z) return x, y, 1 - 2 * z, 0, 0, 0 end";
  setup.boundaries = "{ on = 3, type = 'pmc' }, { on = 'rest', type = 'periodic' }";
  expect_below(summary_number(solve(setup), "totals.relative_l2_error"), 2e-3,
               "change of a static field in a periodic sector of a torus");
  setup.boundaries = "{ on = 3, type = 'pmc' }, { on = 'rest', type = 'pec' }";
  expect_above(summary_number(solve(setup), "totals.relative_l2_error"), 0.1, "and with PEC ends");
}
END_TEST

START_TEST(square_off_the_plane_is_periodic_by_the_names_of_its_sides) {
  scenario setup = {.mesh = mesh_file(SHARED("pyfr_euler-vortex"), "m"), .time = "stop = 5e-8"};
  setup.boundaries = "{ on = 'periodic_0_l', type = 'periodic', to = 'periodic_0_r' },"
                     "{ on = 'periodic_1_l', type = 'periodic', to = 'periodic_1_r' }";
  setup.initial = setup.exact = "forms.plane_wave({ 0.1, 0.05, 0 }, { 1, -2, 0 })";
  expect_below(summary_number(solve(setup), "totals.relative_l2_error"), 1e-3,
               "error of a plane wave on pyfr_euler-vortex");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("public meshes");
  TCase *stable = test_case(suite, "stable"), *periodic = test_case(suite, "periodic");
  if (!test_has_shared_data("runs on other projects' meshes"))
    return suite;
  TEST_ADD_SAMPLE(stable, public_mesh_is_stable_at_the_automatic_step, 2 * PUBLIC_MESHES, 0, 1, 15,
                  20);
  tcase_add_test(periodic, periodic_sector_of_a_ring_has_the_modes_of_the_whole);
  add_sweep(periodic, periodic_sector_of_a_torus_keeps_a_static_field, 0, 1);
  add_sweep(periodic, square_off_the_plane_is_periodic_by_the_names_of_its_sides, 0, 1);
  return suite;
}
