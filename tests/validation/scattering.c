/* The examples of scattering, as they stand, against Mie's series and the slab's formula. */
#include "tests/validation/harness.h"

#include <stdio.h>
#include <unistd.h>

static const char TABLES[] = "../shared/data/reference";

static outcome example(const char *name, const char *setting) {
  outcome run = {.folder = test_path("out")};
  run.status = TEST_KERF(&run.output, "run", test_format("apps/maxwell/examples/%s.lua", name),
                         "--target", target_of((scenario){0}), "--set", setting, "-o", run.folder);
  succeeded(run);
  ck_assert_msg(test_json_count(summary_of(run), "warnings") == 0, "%s", run.output);
  printf("%s: %.0f DoFs, %.0f steps, %.3g s\n", name, summary_number(run, "dofs"),
         summary_number(run, "steps"), summary_number(run, "seconds"));
  return run;
}

/* The tables open with comments. */
static test_series table(const char *name, const char *column) {
  const char *text = test_read(test_format("%s/%s.csv", TABLES, name));
  while (*text == '#')
    text = strchr(text, '\n') + 1;
  return test_csv_column(test_write("table.csv", text), column);
}

/* The largest of |found / (scale * exact) - 1|, for `count` rows. Those of `found` lie `stride`
 * apart. */
static double worst_ratio(const double *found, int stride, double scale, const double *exact,
                          int count) {
  double worst = 0;
  for (int i = 0; i < count; i++)
    worst = worse(worst, fabs(found[i * stride] / (scale * exact[i]) - 1));
  return worst;
}

/* At least the size of the error in decibels, whichever way it goes. */
static double decibels(double ratio_error) {
  return -10 * log10(1 - ratio_error);
}

/* No row is left out: the deepest null is at a quarter of pi a^2. */
START_TEST(metal_sphere_has_mies_radar_cross_section) {
  const outcome run = example("pec_sphere", "precision=f64");
  const test_series back = series_of(run, "back", "rcs_m2"),
                    exact = table("pec_sphere_monostatic", "rcs_over_pi_a2");
  ck_assert_int_eq(back.count, exact.count);
  expect_below(decibels(worst_ratio(back.values, 1, M_PI, exact.values, exact.count)), 0.1,
               "monostatic error, dB");
  const test_series pattern = series_of(run, "pattern", "rcs_m2"),
                    phi = series_of(run, "pattern", "phi_deg");
  const bool phi_is_fastest = phi.values[1] != phi.values[0];
  for (int plane = 0; plane < 2; plane++) {
    const test_series column =
        table("pec_sphere_bistatic", plane ? "rcs_Hplane_over_pi_a2" : "rcs_Eplane_over_pi_a2");
    ck_assert_int_eq(pattern.count, 2 * column.count);
    const double error = worst_ratio(pattern.values + plane * (phi_is_fastest ? 1 : column.count),
                                     1 + phi_is_fastest, M_PI, column.values, column.count);
    expect_below(decibels(error), 0.1, "bistatic error in the plane of %s, dB", plane ? "H" : "E");
  }
}

START_TEST(dielectric_sphere_has_mies_efficiency) {
  const outcome run = example("dielectric_sphere", "precision=f64");
  const test_series exact = table("dielectric_sphere", "Qsca");
  for (int i = 0; i < 2; i++) {
    const char *column = i ? "extinction_m2" : "scattering_m2";
    const test_series found = series_of(run, "q", column);
    ck_assert_int_eq(found.count, exact.count);
    expect_below(worst_ratio(found.values, 1, M_PI, exact.values, exact.count), 0.01, "error of %s",
                 column);
  }
}

START_TEST(drude_sphere_has_mies_efficiencies) {
  static const char *const columns[][2] = {
      {"scattering_m2", "Qsca"}, {"absorption_m2", "Qabs"}, {"extinction_m2", "Qext"}};
  const outcome run = example("drude_sphere", _i ? "precision=f32" : "precision=f64");
  for (int i = 0; i < KERF_COUNT(columns); i++) {
    const test_series found = series_of(run, "q", columns[i][0]),
                      exact = table("drude_sphere", columns[i][1]);
    ck_assert_int_eq(found.count, exact.count);
    expect_below(worst_ratio(found.values, 1, M_PI * 50e-9 * 50e-9, exact.values, exact.count),
                 0.01, "error of %s in %s", columns[i][0], _i ? "f32" : "f64");
  }
}
END_TEST

START_TEST(rod_has_the_width_of_its_series) {
  const outcome run = example("rod", "precision=f64");
  const test_series found = series_of(run, "width", "width_m"),
                    exact = table("cylinder2d_hz_width", "width");
  ck_assert_int_ge(found.count, exact.count);
  expect_below(worst_ratio(found.values, 1, 1, exact.values, exact.count), 0.01,
               "error of the width, at any angle");
  expect_below(fabs(summary_number(run, "results.total[0].scattering_m") / 5.00720275959 - 1), 0.01,
               "error of the total width");
}

/* Its only outer boundary is an absorbing sphere of ten times the radius. */
START_TEST(public_mesh_gives_the_radar_cross_section_as_it_is) {
  const double radius = 0.5, unit_ka = LIGHT_SPEED / (2 * M_PI * radius);
  const char *box = "on = { 3, 4, 5, 6, 7, 8 }";
  const outcome run = solve((scenario){
      .mesh = mesh_file("../shared/data/meshes/dgtd_rcs_sphere_box_tet10.msh", "m"),
      .materials = "{ on = 1, model = 'pec' }, { on = 'rest' }",
      .boundaries = "{ on = 9, type = 'absorbing' }",
      .sources = test_format("{ type = 'plane_wave', %s, direction = { 0, 0, 1 }, polarization = { "
                             "1, 0, 0 }, band = { %.17g, %.17g } }",
                             box, 0.5 * unit_ka, 2 * unit_ka),
      .monitors = test_format("{ type = 'far_field', name = 'back', %s, theta = { 180 }, phi = { 0 "
                              "}, frequencies = { from = %.17g, to = %.17g, count = 16 } }",
                              box, 0.5 * unit_ka, 2 * unit_ka),
      .time = "decay = 1e-6, stop = 1e-6"});
  const double error =
      worst_ratio(series_of(run, "back", "rcs_m2").values, 1, M_PI * radius * radius,
                  table("pec_sphere_monostatic", "rcs_over_pi_a2").values, 16);
  expect_below(decibels(error), 1, "monostatic error, dB");
}

START_TEST(slab_between_layers_reflects_as_its_formula_says) {
  const outcome run = example("slab", "precision=f64");
  const test_series R = series_of(run, "R", "reflectance"),
                    T = series_of(run, "T", "transmittance");
  ck_assert_double_eq_tol(series_of(run, "R", "wavelength_m").values[30], 1300e-9, 1e-15);
  expect_below(fabs(R.values[30] - 0.436840), 1e-3, "error of R at 1300 nm");
  double worst = 0;
  for (int i = 0; i < R.count; i++)
    worst = worse(worst, fabs(R.values[i] + T.values[i] - 1));
  expect_below(worst, 1e-4, "R + T - 1, over the band");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("scattering");
  tcase_add_test(test_case(suite, "slab"), slab_between_layers_reflects_as_its_formula_says);
  if (!test_is_long() ||
      !test_available(access(TABLES, R_OK) == 0, "Mie's series", "there is no ../shared/data"))
    return suite;
  tcase_add_test(test_case(suite, "rod"), rod_has_the_width_of_its_series);
  tcase_add_test(test_case(suite, "metal"), metal_sphere_has_mies_radar_cross_section);
  tcase_add_test(test_case(suite, "dielectric"), dielectric_sphere_has_mies_efficiency);
  tcase_add_loop_test(test_case(suite, "drude"), drude_sphere_has_mies_efficiencies, 0, 2);
  tcase_add_test(test_case(suite, "public"), public_mesh_gives_the_radar_cross_section_as_it_is);
  return suite;
}
