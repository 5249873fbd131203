/* Ports as a case gives them, and as the model finds them on a mesh. */
#include "apps/maxwell/model.h"
#include "tests/apps/case/fixture.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static case_file *file;
static maxwell_case spec;
static maxwell_model model;

static void release(void) {
  maxwell_model_release(&model);
  case_close(file);
  file = NULL;
}

/* A box of WR-90 along z. */
static const char GUIDE[] =
    "return { problem = 'maxwell', order = 3,\n"
    "  mesh = { box = { cells = { 3, 2, 2 }, size = { 22.86, 10.16, 20 } }, unit = 'mm' },\n"
    "  materials = { { on = 'rest' } }, boundaries = { { on = 'rest', type = 'pec' } },\n"
    "  ports = { { on = 'zmin', type = 'waveguide', mode = 'TE10' },\n"
    "            { on = 'zmax', type = 'waveguide', mode = 'TE10' } },\n"
    "  frequencies = { 8.2e9, 12.4e9 }, time = { stop = 1e-8 } }\n";

static const char *mesh_setting(const char *path, const char *keys) {
  char whole[PATH_MAX];
  ck_assert_ptr_nonnull(realpath(path, whole));
  return test_format("mesh={ file = [[%s]], %s }", whole, keys);
}

/* With parameters the mesh is tube.geo, whose ends take the two ports. */
static kerf_status build(const char *parameters, const char *const *settings, kerf_error *error) {
  const char *all[3 + FIXTURE_SETTING_LIMIT + 1] = {NULL, "ports[1].on=in", "ports[2].on=out"};
  const char *prepared = test_path("mesh.h5");
  kerf_text notes = {0};
  if (parameters)
    all[0] = mesh_setting("tests/validation/tube.geo",
                          test_format("unit = 'mm', parameters = { %s }", parameters));
  for (int i = 0; settings && settings[i]; i++)
    all[3 + i] = settings[i];
  release();
  KERF_TRY(case_open("guide.lua", GUIDE, parameters ? all : all + 3, &file, error));
  KERF_TRY(maxwell_case_read(file, &spec, error));
  if (spec.mesh.import.file)
    KERF_TRY(kerf_import_prepare("build/lib/kerf/kerf-import", &spec.mesh.import, prepared, &notes,
                                 error));
  kerf_text_release(&notes);
  return maxwell_model_create(&spec, prepared, &model, error);
}

#define COAX "ports[1]={ on='in', type='coax' }"
#define LUMPED(keys) "ports[1]={ on='zmin', type='lumped', " keys " }"
#define FLAT "mesh.box={ cells={ 3, 2 }, size={ 20, 22.86 }, element='tri' }"
#define DIPOLE                                                                                     \
  "sources={ { type='dipole', at={ 1, 1, 1 }, direction={ 0, 1, 0 }, band={ 1e9, 2e9 } } }"

static const struct {
  const char *parameters;
  fixture_fault fault;
} FAULTS[] = {
    {NULL, {{"ports[1].on={ 'zmin', 'xmin' }"}, "ports[1].on: is not flat: its point ("}},
    {NULL,
     {{"ports={ { on={ 'zmin', 'zmax' }, type='lumped', direction={ 0, 1, 0 } } }"},
      "is not flat"}},
    {NULL,
     {{"frequencies={ 6e9, 12e9 }"},
      "ports[1].mode: is TE10 of a guide of 22.86 mm by 10.16 mm, cut-off 6.5571 GHz, and the "
      "sweep starts below cut-off, at 6 GHz"}},
    {NULL,
     {{"ports[2].mode=TE20"},
      "ports[2].mode: is TE20 of a guide of 22.86 mm by 10.16 mm, cut-off 13.114 GHz"}},
    {NULL, {{"ports[1]={ on='zmin', type='coax' }"}, "ports[1].on: is not an annulus"}},
    {"section = 1, a = 10", {{COAX}, "ports[1].on: is not an annulus"}},
    {"section = 2, a = 20", {{NULL}, "ports[1].on: is neither a rectangle nor a disc"}},
    {"section = 2, a = 20, b = 1",
     {{"ports[1].mode=TE11"}, "ports[1].on: is met by a conductor at"}},
    {"section = 1, a = 10",
     {{"ports[1]={ on='in', type='lumped', direction={ 1, 0, 0 } }"},
      "ports[1].on: is not a rectangle: it covers"}},
    {"section = 1, a = 10", {{NULL}, "ports[1].mode: is no mode of this circular guide"}},
    {"h = 9", {{"ports[1].on=sheet"}, "has cells on both sides, and only a \"lumped\" port can"}},
    {"h = 9",
     {{"ports[1]={ on='sheet', type='lumped', direction={ 0, 1, 0 }, shift=1 }"},
      "ports[1].shift: is 1, but the port has cells on both sides"}},
    {NULL, {{"boundaries[2]={ on='xmin', type='pmc' }"}, "with no conducting wall"}},
    {NULL,
     {{"boundaries[2]={ on='zmin', type='pec' }"},
      "ports[1].on: surface 5 \"zmin\" conflicts with boundaries[2].on"}},
    {NULL, {{"materials[1].eps_r={ 1, 2, 3 }"}, "materials[1], which is anisotropic"}},
    {NULL, {{"ports[1].mode=TM10"}, "is no mode of this rectangular guide"}},
    {NULL, {{"ports[1].mode=TE00"}, "is no mode of this rectangular guide"}},
    {NULL, {{"ports[1].mode=TE101"}, "is \"TE101\", but must be TE or TM and two indices"}},
    {NULL, {{"ports[1].mode=TEM"}, "for TEM use type = \"coax\""}},
    {NULL, {{"ports[1].mode=nil"}, "ports[1].mode: is missing"}},
    {NULL, {{"ports[1].polarization={ 1, 1, 0 }"}, "is along no side of the port's rectangle"}},
    {NULL, {{"ports[1].resistance=50"}, "ports[1].resistance: unknown key"}},
    {NULL, {{LUMPED("direction={ 0, 0, 1 }")}, "points 90 degrees out of the port"}},
    {NULL, {{LUMPED("direction={ 0, 1 }")}, "has 2 numbers, but the mesh is 3D"}},
    {NULL, {{LUMPED("direction='up'")}, "ports[1].direction: is \"up\"; give that of E"}},
    {NULL, {{LUMPED("resistance=0, direction={ 0, 1, 0 }")}, "ports[1].resistance: is 0"}},
    {NULL, {{"frequencies=nil"}, "is matched over the case's `frequencies`"}},
    {NULL, {{"frequencies=nil", LUMPED("direction={ 0, 1, 0 }")}, "has nothing to excite it with"}},
    {NULL, {{"ports=nil"}, "frequencies: is the sweep of the ports, and the case has none"}},
    {NULL, {{DIPOLE}, "sources: would add to the response to ports[1]"}},
    {NULL, {{"time.scheme=leapfrog"}, "ports cannot be stepped by leapfrog"}},
    {NULL,
     {{"monitors={ { type='power', name='p', on='zmin', direction={ 0, 0, 1 }, frequencies={ 9e9 } "
       "} }"},
      "is on ports[1], which drives it"}},
    {NULL,
     {{FLAT, "ports={ { on='xmin', type='coax' } }"}, "needs an annulus, but the mesh is 2D"}},
    {NULL,
     {{FLAT, "ports={ { on='xmin', type='waveguide', mode='TE10' } }"},
      "is no mode of a 2D guide with field = \"Hz\""}},
    {NULL,
     {{FLAT, "ports={ { on='xmin', type='lumped', direction={ 0, 0, 1 } } }"},
      "E lies in the plane"}},
};

static void assert_refused(const char *parameters, const char *const *settings,
                           const char *message) {
  kerf_error error;
  ck_assert_msg(build(parameters, settings, &error) == KERF_BAD_INPUT, "no refusal: %s", message);
  ASSERT_CONTAINS(error.message, message);
}

START_TEST(a_bad_port_is_refused) {
  assert_refused(FAULTS[_i].parameters, FAULTS[_i].fault.settings, FAULTS[_i].fault.message);
}

/* Its ports lie across air and the substrate. In one medium, the traces still end on them. */
START_TEST(the_coplanar_line_is_sent_to_lumped_ports) {
  assert_refused(
      NULL,
      SETTINGS(mesh_setting("../shared/data/meshes/palace_cpw_wave_0.msh", "unit = 'um'"),
               "boundaries={ { on={ 8, 9, 11 }, type='pec' }, { on='rest', type='absorbing' } }",
               "ports={ { on=4, type='waveguide', mode='TE10' } }",
               _i ? "materials[1].eps_r=2" : "materials[2]={ on='si', eps_r=9.3 }"),
      _i ? "is met by a conductor at"
         : "the port touches both materials[1] and materials[2], and kerf knows only the modes of");
}

START_TEST(the_sweep_gives_the_pulse_its_band) {
  kerf_error error;
  ASSERT_OK(build(NULL, SETTINGS("ports[1].excite=false", "wavelengths={ 25, 30 }"), &error));
  ck_assert_int_eq(maxwell_case_excited(&spec), 1);
  ck_assert_double_eq_tol(spec.sources[0].band[0], 299792458 / 0.030, 1e-3); /* rounding */
  ck_assert_double_eq_tol(spec.sources[0].band[1], 299792458 / 0.025, 1e-3);
  ck_assert_str_eq(kerf_text_string(&model.warnings), "");
}

/* Cubic faces hold a circle to 1e-4. */
START_TEST(a_turned_port_has_its_sizes_and_cut_off) {
  static const struct {
    const char *parameters, *mode;
    double cutoff;
  } guides[] = {{"tilt = 1, turn = 2, roll = 0.3", "TE10", 6.557140e9},
                {"tilt = 2, b = 22.86, roll = 0.3", "TM11", 9.273197e9},
                {"tilt = 1, section = 1, a = 10", "TE11", 8.784923e9},
                {"tilt = 1, section = 1, a = 10", "TM02", 26.338198e9},
                {"tilt = 1, section = 1, a = 10", "TE10,1", 56.162833e9}};
  kerf_error error;
  ASSERT_OK(build(guides[_i].parameters,
                  SETTINGS("frequencies={ 70e9 }", test_format("ports[1].mode=%s", guides[_i].mode),
                           test_format("ports[2].mode=%s", guides[_i].mode)),
                  &error));
  for (int i = 0; i < 2; i++)
    ck_assert_double_eq_tol(maxwell_port_cutoff(&model.ports[i]) / guides[_i].cutoff, 1, 1e-4);
  for (int i = 0; i < 6; i++)
    ck_assert_double_eq_tol(model.ports[0].axes[i / 3][i % 3], model.ports[1].axes[i / 3][i % 3],
                            1e-9);
}

START_TEST(the_polarization_gives_the_field_at_the_centre) {
  kerf_error error;
  double field[3];
  ASSERT_OK(build(_i ? "section = 1, a = 12" : "b = 22.86",
                  SETTINGS(_i ? "ports={ { on='in', type='waveguide', mode='TE11' } }" : "order=3",
                           "ports[1].polarization={ -1, 0, 0 }"),
                  &error));
  maxwell_port_field(model.ports, model.ports->centre, field);
  ck_assert_double_lt(field[0], 0);
  ck_assert_double_lt(hypot(field[1], field[2]), -1e-9 * field[0]);
}

START_TEST(a_faceted_line_and_a_sweep_near_cut_off_are_warned_of) {
  kerf_error error;
  ASSERT_OK(build("section = 2, a = 3, b = 1.5",
                  SETTINGS("mesh.degree=1", "ports={ { on='in', type='coax' } }"), &error));
  ASSERT_CONTAINS(kerf_text_string(&model.warnings), "is a polygon that misses its circle's area");
  ASSERT_OK(build(NULL, SETTINGS("frequencies={ 6.56e9, 12e9 }", "ports[2]=nil"), &error));
  ASSERT_CONTAINS(kerf_text_string(&model.warnings), "ports[1].mode: is matched only to");
}

/* Gmsh gives a small circle 7 edges. That polygon's corners lie 7% outside the circle of its area,
 * which has a radius of 0.840. */
START_TEST(a_pin_may_be_a_heptagon) {
  const char *path = test_write(
      "pin.geo", "SetFactory(\"OpenCASCADE\");\n"
                 "Cylinder(1) = {0, 0, 0, 0, 0, 3, 3};\n"
                 "Cylinder(2) = {0, 0, 0, 0, 0, 3, 0.9};\n"
                 "BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; Delete; };\n"
                 "Physical Volume(1) = {3};\n"
                 "Physical Surface(\"in\") = Surface In BoundingBox{-4, -4, -1, 4, 4, 1};\n");
  kerf_error error;
  ASSERT_OK(build(NULL,
                  SETTINGS(mesh_setting(path, "unit = 'mm', degree = 1, cell_size = 1.5"),
                           "ports={ { on='in', type='coax' } }"),
                  &error));
  ck_assert_double_eq_tol(model.ports->sizes[0], 0.840, 0.005);
}

START_TEST(the_match_is_passive_and_close) {
  static const double bands[][3] = {{1.25, 1.89, 1e-4}, {1.1, 1.32, 1e-4}, {1.5, 6, 1e-4},
                                    {4, 40, 1e-4},      {1.05, 2, 1e-3},   {1.01, 2, 1e-2}};
  const double *band = bands[_i];
  maxwell_match match;
  kerf_error error;
  ASSERT_OK(maxwell_match_fit(band[0], band[1], &match, &error));
  double largest = 0, reflection = 0;
  for (int i = 0; i < 50000; i++) {
    const double w = tan(i * M_PI / 100000);
    const double complex G = maxwell_match_value(&match, w), Z = (1 + G) / (1 - G);
    largest = fmax(largest, cabs(G));
    if (w >= band[0] && w <= band[1])
      reflection = fmax(reflection, cabs((Z - w / sqrt(w * w - 1)) / (Z + w / sqrt(w * w - 1))));
  }
  for (int k = 0; k < match.count; k++)
    ck_assert_double_lt(creal(match.poles[k]), 0);
  ck_assert_double_lt(largest, 1);
  ck_assert_double_le(reflection, band[2]);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("case ports");
  TCase *tests = test_case(suite, "ports");
  tcase_add_checked_fixture(tests, NULL, release);
  tcase_add_loop_test(tests, a_bad_port_is_refused, 0, KERF_COUNT(FAULTS));
  if (test_has_shared_data("the coplanar line's ports"))
    tcase_add_loop_test(tests, the_coplanar_line_is_sent_to_lumped_ports, 0, 2);
  tcase_add_test(tests, the_sweep_gives_the_pulse_its_band);
  tcase_add_loop_test(tests, a_turned_port_has_its_sizes_and_cut_off, 0, 5);
  tcase_add_loop_test(tests, the_polarization_gives_the_field_at_the_centre, 0, 2);
  tcase_add_test(tests, a_faceted_line_and_a_sweep_near_cut_off_are_warned_of);
  tcase_add_test(tests, a_pin_may_be_a_heptagon);
  tcase_add_loop_test(tests, the_match_is_passive_and_close, 0, 6);
  return suite;
}
