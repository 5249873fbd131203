/* Dispersive materials as a case gives them: poles, fitted losses, named fits, and their warnings.
 */
#include "apps/maxwell/model.h"
#include "apps/maxwell/poles.h"
#include "tests/apps/case/fixture.h"

static const double PLANCK = 4.135667696e-15; /* eV s, to the 10 digits that set the tolerances */

static const char *material_setting(const char *keys) {
  return test_format("materials[1]={ on='rest', %s }", keys);
}

static maxwell_material material_of(const char *keys) {
  return fixture_case(SETTINGS(material_setting(keys))).materials[0];
}

static void assert_permittivity(const char *pole, double frequency, double complex expected) {
  const maxwell_material m = material_of(test_format("eps_r=2, poles={ { %s } }", pole));
  const double complex found = maxwell_permittivity(&m, frequency) - 2;
  ck_assert_msg(cabs(found / expected - 1) < 1e-8, "%s adds %g%+gj", pole, creal(found),
                cimag(found));
}

START_TEST(each_pole_has_its_formula_in_any_unit) {
  assert_permittivity("type='drude', plasma_hz=6, damping_hz=1", 2, -36 / (4 - 2.0 * I));
  assert_permittivity("type='drude', plasma_ev=6, damping_ev=1", 2 / PLANCK, -36 / (4 - 2.0 * I));
  assert_permittivity("type='drude', plasma_hz=6", 2, -9);
  assert_permittivity("type='lorentz', delta_eps=4, resonance_hz=3, damping_hz=1", 2,
                      36 / (5 + 2.0 * I));
  assert_permittivity("type='lorentz', plasma_ev=6, resonance_ev=3, damping_ev=1", 2 / PLANCK,
                      36 / (5 + 2.0 * I));
  assert_permittivity("type='debye', delta_eps=4, relaxation_hz=4", 2, 4 / (1 + 0.5 * I));
  assert_permittivity("type='debye', delta_eps=4, relaxation_ev=4", 2 / PLANCK, 4 / (1 + 0.5 * I));
  assert_permittivity("type='debye', delta_eps=4, relaxation_time=3", 2, 4 / (1 + 12 * M_PI * I));
  ck_assert_int_eq(material_of("poles={ { type='drude', plasma_ev=0 } }").pole_count, 0);
}

START_TEST(a_layer_has_an_optional_reflection) {
  ck_assert(material_of("pml=true").pml && material_of("pml=true").reflection == 0);
  ck_assert_double_eq(material_of("pml=true, reflection=1e-8").reflection, 1e-8);
  ck_assert(!material_of("pml=false, eps_r=2").pml);
}

static const struct {
  double tangent, ratio;
  int poles;
} losses[] = {{1e-3, 1.015, 0}, {1e-3, 2, 2},  {0.02, 12, 2}, {1e-7, 100, 4},
              {0.02, 1e3, 6},   {0.5, 100, 4}, {5, 10, 2},    {0.02, 1e6, 10}};

START_TEST(a_loss_tangent_holds_over_the_band_with_few_passive_slow_poles) {
  const double low = 1e6, high = low * losses[_i].ratio, tangent = losses[_i].tangent;
  const maxwell_material m =
      material_of(test_format("eps_r=4.4, loss_tangent=%g, band={ %g, %g }", tangent, low, high));
  ck_assert_int_eq(m.pole_count, losses[_i].poles);
  ck_assert(m.eps_r > 0 && m.eps[1][1] == m.eps_r && m.conductivity > 0);
  for (int i = 0; i < m.pole_count; i++)
    ck_assert(m.poles[i].strength > 0 && m.poles[i].damping < 2.5 * 2 * M_PI * high);
  double worst = 0;
  for (int i = 0; i <= 999; i++) {
    const double complex eps = maxwell_permittivity(&m, low * pow(high / low, i / 999.0));
    worst = fmax(worst, fabs(-cimag(eps) / creal(eps) / tangent - 1));
  }
  ck_assert_double_le(worst, 0.01);
  ck_assert_double_eq_tol(worst, m.misfit, 1e-5); /* the two are sampled apart */
  ck_assert_double_eq_tol(creal(maxwell_permittivity(&m, sqrt(low * high))), 4.4, 1e-12);
}

START_TEST(a_loss_tangent_takes_the_span_of_the_sources_and_scales_a_tensor) {
  const char *second =
      "sources[2]={ type='dipole', at={1,1,1}, direction={1,0,0}, band={3e8, 8e8} }";
  const maxwell_material m =
      fixture_case(SETTINGS(material_setting("eps_r={1,2,4}, loss_tangent=0.1"), second))
          .materials[0];
  ck_assert_double_eq_tol(creal(maxwell_permittivity(&m, sqrt(5e7 * 8e8))), 2, 1e-12);
  ck_assert_double_eq_tol(m.eps[2][2], 2 * m.eps_r, 1e-12);
  ck_assert(m.decays_evenly && m.sigma[2][2] == 4 * m.sigma[0][0]);
}

/* From refractiveindex.info: its tables of Rakic's two fits, to their 5 digits, which the rounding
 * of the wavelength adds to; for silicon the measurements of Green (2008) and Li (1980), which
 * are other samples; and fused silica's index at the helium d line. */
static const struct {
  const char *name;
  double micrometres, n, k, tolerance;
} indices[] = {{"gold_rakic", 0.30109, 1.5247, 1.6757, 2e-4},
               {"gold_rakic", 0.52184, 0.63316, 2.0945, 2e-4},
               {"gold_rakic", 1.5424, 0.57185, 9.6168, 2e-4},
               {"gold_rakic", 6.1992, 5.0974, 38.118, 2e-4},
               {"silver_rakic", 0.27358, 1.3888, 1.7832, 4e-4},
               {"silver_rakic", 0.40535, 0.15377, 1.8860, 2e-4},
               {"silver_rakic", 1.0013, 0.21994, 6.4341, 2e-4},
               {"silver_rakic", 12.398, 17.485, 76.626, 2e-4},
               {"silicon_salzberg", 1.4, 3.490, 0, 1e-3},
               {"silicon_salzberg", 1.55, 3.4757, 0, 1e-3},
               {"silicon_salzberg", 10, 3.4150, 0, 1e-3},
               {"silica_malitson", 0.5875618, 1.45846, 0, 1e-5}};

START_TEST(a_named_material_has_its_published_index) {
  const maxwell_material m =
      material_of(test_format("model='%s', band={ 1e11, 1e16 }", indices[_i].name));
  const double frequency = MAXWELL_LIGHT_SPEED / (1e-6 * indices[_i].micrometres);
  const double complex index = csqrt(maxwell_permittivity(&m, frequency));
  ck_assert_double_eq_tol(creal(index), indices[_i].n, indices[_i].tolerance * indices[_i].n);
  ck_assert_double_le(fabs(cimag(index) + indices[_i].k), indices[_i].tolerance * indices[_i].k);
  ck_assert(m.valid[0] <= frequency && frequency <= m.valid[1]);
}

static const struct {
  const char *name;
  double low, high;
  int poles;
  double fastest; /* a bound on the resonances that stay, in eV */
} reductions[] = {{"gold_rakic", 3.75e14, 7.5e14, 6, 14},
                  {"gold_rakic", 5e13, 1e14, 4, 5},
                  {"silicon_salzberg", 1.8e14, 2.1e14, 1, 5},
                  {"silica_malitson", 1.8e14, 2.1e14, 2, 11}};

START_TEST(poles_that_are_constant_over_the_band_join_eps_r) {
  const char *model = test_format("model='%s'", reductions[_i].name);
  const double low = reductions[_i].low, high = reductions[_i].high;
  const maxwell_material whole = material_of(test_format("%s, band={ 1e11, 1e16 }", model));
  const maxwell_material simple =
      fixture_case(
          SETTINGS(material_setting(model), test_format("sources[1].band={ %g, %g }", low, high)))
          .materials[0];
  ck_assert_int_eq(simple.pole_count, reductions[_i].poles);
  for (int i = 0; i < simple.pole_count; i++)
    ck_assert_double_lt(simple.poles[i].resonance / (2 * M_PI) * PLANCK, reductions[_i].fastest);
  ck_assert(whole.eps_r == 1 && simple.eps[0][0] == simple.eps_r);
  for (int i = 0; i <= 10; i++) {
    const double f = low + (high - low) * i / 10;
    ck_assert_double_le(
        cabs(maxwell_permittivity(&simple, f) / maxwell_permittivity(&whole, f) - 1), 2e-4);
  }
}

#define POLE(keys) "materials[1].poles={ { " keys " } }"
#define ONE_POLE "{ type='drude', plasma_hz=1 },"
#define FOUR_POLES ONE_POLE ONE_POLE ONE_POLE ONE_POLE
#define LAYER "materials[1]={ on=1, pml=true }"
#define OWN_WAVEFORM "sources[1].waveform=function() return 0 end"

static const fixture_fault faults[] = {
    {{POLE("type='drude', plasma_ev=9, damping_ev=-1")},
     "poles[1].damping_ev: is -1, which makes an active"},
    {{POLE("type='lorentz', delta_eps=-2, resonance_hz=1")},
     "delta_eps: is -2, which makes an active"},
    {{POLE("type='debye', delta_eps=-2, relaxation_hz=1")},
     "delta_eps: is -2, which makes an active"},
    {{POLE("type='debye', delta_eps=2, relaxation_time=0")}, "relaxation_time: is 0, but"},
    {{POLE("type='debye', delta_eps=2")}, "needs relaxation_time, relaxation_ev or relaxation_hz"},
    {{POLE("type='drude'")}, "poles[1]: needs plasma_ev or plasma_hz"},
    {{POLE("type='drude', plasma_ev=1, plasma_hz=1")}, "has both plasma_ev and plasma_hz"},
    {{POLE("type='drude', plasma_ev=2e15")}, "plasma_ev: is 2e+15, which is beyond any material"},
    {{POLE("type='lorentz', delta_eps=1, plasma_ev=1, resonance_ev=1")},
     "has both delta_eps and plasma_ev"},
    {{POLE("type='drude', plasma_ev=1, resonance_ev=1")}, "resonance_ev: unknown key"},
    {{"materials[1].poles={" FOUR_POLES FOUR_POLES FOUR_POLES FOUR_POLES ONE_POLE "}"},
     "poles: gives the material more than 16 poles"},
    {{"materials[1].eps_r={ re=2, im=0.1 }"}, "has im = 0.1, which with exp(+jwt) is an active"},
    {{"materials[1].eps_r={ re=2, im=-0.1 }"}, "give eps_r = 2 and loss_tangent = 0.05"},
    {{"materials[1].eps_r={ re=-9, im=-1 }"}, "for a metal use Drude's model"},
    {{"materials[1].loss_tangent=-0.1"}, "a negative value makes an active medium"},
    {{"materials[1].loss_tangent=0.1", OWN_WAVEFORM}, "no source has one; add band = {"},
    {{"materials[1].loss_tangent=0.1", "materials[1].band={0, 1}"}, "band[1]: is 0, but"},
    {{"materials[1].loss_tangent=0.1", "materials[1].band={2, 1}"}, "but must rise"},
    {{"materials[1].loss_tangent=0.1", "materials[1].band={1, 1e13}"}, "which no fit can span"},
    {{"materials[1].band={1, 2}"}, "band: serves only a named model, or a loss_tangent"},
    {{"materials[1]={ on=1, model='gold' }"}, "\"gold_rakic\""},
    {{"materials[1]={ on=1, model='gold_rakic', eps_r=2 }"}, "eps_r: has no meaning with a named"},
    {{LAYER, "materials[1].eps_r=2"}, "eps_r: has no meaning with pml = true"},
    {{LAYER, "materials[1].reflection=1"}, "reflection: is 1, but must be an amplitude below 1"},
    {{"materials[1].reflection=0.1"}, "reflection: has no meaning without pml = true"},
    {{LAYER, "flux=centered"}, "flux: is \"centered\", which cannot be used with the matched"},
    {{LAYER, "time.scheme=leapfrog"}, "cannot step the matched layer of materials[1]"},
    {{POLE("type='drude', plasma_ev=1"), "time.scheme=leapfrog"}, "cannot step the poles of"},
    {{"materials[1].loss_tangent=0.1", "time.scheme=leapfrog"}, "give its loss_tangent an at_freq"},
    {{"time.decay=1e6"}, "time.decay: is 1e+06, but must be between 0 and 1"},
    {{"time={ decay=1e-6 }"}, "time: needs stop or steps beside decay"},
};

START_TEST(a_bad_medium_is_refused_with_its_remedy) {
  fixture_refuses(fixture_text(""), faults[_i].settings, faults[_i].message);
}

#define PHASORS(list)                                                                              \
  "monitors={ { type='probe', name='p', at={1, 0.5, 0.5}, frequencies={" list "} } }"
#define HALVES(keys) "materials={ { on='left', " keys " }, { on='rest' } }"

/* The fixture's pulse is from 50 to 100 MHz, and its nodes are 0.25 m apart. NULL is no warning. */
static const fixture_fault warnings[] = {
    {{PHASORS("5e7, 1e8")}, NULL},
    {{PHASORS("5e7, 2e8, 1e7")},
     "frequencies: 2e+08 Hz is outside every source's band (2 of the 3"},
    {{PHASORS("2e8"), OWN_WAVEFORM}, NULL},
    {{PHASORS("4e8"), OWN_WAVEFORM}, "frequencies: reaches 4e+08 Hz, but at order 4 the cell at"},
    {{PHASORS("6e7, 2e8"), OWN_WAVEFORM, POLE("type='lorentz', delta_eps=5, resonance_hz=6.2e7")},
     "frequencies: reaches 6e+07 Hz, but"},
    {{PHASORS("1e8"), HALVES("poles={ { type='drude', plasma_hz=2e8 } }")}, NULL},
    {{PHASORS("1e8"), HALVES("poles={ { type='drude', plasma_hz=1e9 } }")},
     "at 1e+08 Hz the skin depth is 0.048 m"},
    {{PHASORS("1e8"), HALVES("conductivity=1e3")}, "the skin depth is 0.00159 m"},
    {{HALVES("model='gold_rakic'")}, "\"gold_rakic\" is valid from 4.836e+13 to 1.209e+15 Hz"},
    {{HALVES("model='gold_rakic'"), "mesh.unit=nm", "mesh.box.size={60, 20, 20}",
      "sources[1].band={4e14, 8e14}"},
     NULL},
    {{HALVES("loss_tangent=0.1, band={1, 1e12}")}, "loss_tangent: is met only to 1.5%"},
};

/* Gives the first cube's cells a group. */
static void name_left(kerf_mesh *mesh) {
  static kerf_index cells[18];
  static kerf_group groups[16];
  kerf_group left = {3, 11, "left", 0, cells};
  double point[3], far = 0;
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    far = fmax(far, mesh->vertices[v][0]);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    kerf_mesh_position(mesh, cell, (const double[]){0.25, 0.25, 0.25}, point);
    if (point[0] < far / 3)
      cells[left.count++] = cell;
  }
  mesh->groups = memcpy(groups, mesh->groups, mesh->group_count * sizeof *groups);
  groups[mesh->group_count++] = left;
}

START_TEST(doubtful_frequencies_and_fits_draw_a_warning) {
  const maxwell_case spec = fixture_case(warnings[_i].settings);
  kerf_mesh *mesh = NULL;
  maxwell_model model;
  kerf_error error;
  ck_assert_int_eq(case_mesh_load(spec.file, &spec.mesh, NULL, &mesh, &error), KERF_OK);
  name_left(mesh);
  ck_assert_msg(maxwell_model_adopt(&spec, mesh, &model, &error) == KERF_OK, "%s", error.message);
  const char *said = kerf_text_string(&model.warnings), *wanted = warnings[_i].message;
  ck_assert_msg(wanted ? strstr(said, wanted) != NULL : !*said, "it warns: %s", said);
  maxwell_model_release(&model);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("case media");
  TCase *tests = test_case(suite, "media");
  tcase_add_test(tests, each_pole_has_its_formula_in_any_unit);
  tcase_add_test(tests, a_layer_has_an_optional_reflection);
  tcase_add_loop_test(tests, a_loss_tangent_holds_over_the_band_with_few_passive_slow_poles, 0,
                      KERF_COUNT(losses));
  tcase_add_test(tests, a_loss_tangent_takes_the_span_of_the_sources_and_scales_a_tensor);
  tcase_add_loop_test(tests, a_named_material_has_its_published_index, 0, KERF_COUNT(indices));
  tcase_add_loop_test(tests, poles_that_are_constant_over_the_band_join_eps_r, 0,
                      KERF_COUNT(reductions));
  tcase_add_loop_test(tests, a_bad_medium_is_refused_with_its_remedy, 0, KERF_COUNT(faults));
  tcase_add_loop_test(tests, doubtful_frequencies_and_fits_draw_a_warning, 0, KERF_COUNT(warnings));
  return suite;
}
