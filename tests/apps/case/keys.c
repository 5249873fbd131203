/* The keys of a Maxwell case: their values, defaults and faults. */
#include "tests/apps/case/fixture.h"
#include "tests/support/outputs.h"

static const char *json_of(const maxwell_case *spec) {
  kerf_text text = {0};
  case_to_json(spec->file, &text);
  const char *json = test_format("%s", kerf_text_string(&text));
  kerf_text_release(&text);
  return json;
}

START_TEST(defaults_are_filled_in) {
  const maxwell_case spec = fixture_case(NULL);
  ck_assert(!spec.centered && !spec.leapfrog && spec.time.check_step && !spec.knobs[0]);
  ck_assert(spec.time.step == 0 && spec.time.steps == 0 && !spec.initial && !spec.exact);
  ck_assert(!spec.mesh.import.file && spec.mesh.import.unit == 1 && spec.mesh.refine == 0);
  const maxwell_material vacuum = spec.materials[0];
  ck_assert(!vacuum.pec && vacuum.eps_r == 1 && vacuum.mu_r == 1 && vacuum.conductivity == 0);
  ck_assert_double_eq(spec.sources[0].amplitude, 1);
  ck_assert_double_eq_tol(spec.sources[0].direction[2], 0.8, 1e-15); /* one division */
}

START_TEST(json_holds_the_case_with_its_defaults) {
  const maxwell_case spec = fixture_case(SETTINGS("monitors=nil", "exact=function() end", "L=0.1"));
  const char *json = json_of(&spec);
  static const char *const expected[][2] = {{"problem", "maxwell"},
                                            {"precision", "f64"},
                                            {"flux", "upwind"},
                                            {"time.scheme", "rk4"},
                                            {"time.step", "auto"},
                                            {"time.check_step", "true"},
                                            {"mesh.unit", "m"},
                                            {"mesh.box.element", "tet"},
                                            {"mesh.box.size[0]", "0.1"},
                                            {"materials[0].mu_r", "1"},
                                            {"exact", "function"},
                                            {"monitors", "[]"},
                                            {"knobs", "{}"},
                                            {"order", "4"}};
  for (int i = 0; i < KERF_COUNT(expected); i++)
    ck_assert_str_eq(test_json_text(json, expected[i][0]), expected[i][1]);
}

START_TEST(mesh_files_are_relative_to_the_case) {
  case_mesh mesh = fixture_case(SETTINGS("mesh={file='../a.GEO', unit='nm', cell_size=2, refine=1}",
                                         "mesh.parameters={ w = 2, L = -1 }"))
                       .mesh;
  ck_assert_str_eq(mesh.import.file, "cases/../a.GEO");
  ck_assert(mesh.import.unit == 1e-9 && mesh.import.cell_size == 2 && mesh.refine == 1);
  ck_assert(!mesh.prepared && mesh.import.parameter_count == 2);
  ck_assert_str_eq(mesh.import.parameters[0].name, "L");
  ck_assert_double_eq(mesh.import.parameters[1].value, 2);

  mesh = fixture_case(SETTINGS("mesh={file='/data/a.h5'}")).mesh;
  ck_assert_str_eq(mesh.import.file, "/data/a.h5");
  ck_assert(mesh.prepared && mesh.import.unit == 0);
}

START_TEST(knobs_are_sorted_text) {
  const maxwell_case spec =
      fixture_case(SETTINGS("knobs={ unroll = true, batch = 8.0 }", "knobs.schedule=thread"));
  ck_assert_str_eq(spec.knobs[0], "batch=8");
  ck_assert_str_eq(spec.knobs[1], "schedule=thread");
  ck_assert_str_eq(spec.knobs[2], "unroll=true");
  ck_assert_ptr_null(spec.knobs[3]);
}

START_TEST(each_type_has_its_value) {
  const maxwell_case spec = fixture_case(SETTINGS(
      "boundaries={ {on=1, type='absorbing'}, {on=2, type='pmc'}, {on='rest', type='pec'} }",
      "monitors[2]={ type='fields', name='f', every=2e-9 }",
      "monitors[3]={ type='resonances', name='r_0.5', at={1,2,3}, band={0, 5} }",
      "time={ steps = 7, step = 1e-12, scheme = 'leapfrog' }"));
  ck_assert_int_eq(spec.boundaries[0].type, MAXWELL_ABSORBING);
  ck_assert_int_eq(spec.boundaries[1].type, MAXWELL_PMC);
  ck_assert_int_eq(spec.boundaries[2].type, MAXWELL_PEC);
  ck_assert(spec.monitors[1].type == MAXWELL_FIELDS && spec.monitors[1].every == 2e-9);
  ck_assert(spec.monitors[2].type == MAXWELL_RESONANCES && spec.monitors[2].band[1] == 5);
  ck_assert(spec.leapfrog && spec.time.steps == 7 && spec.time.step == 1e-12);
}

START_TEST(an_impedance_wall_has_its_resistance) {
  const maxwell_case spec = fixture_case(SETTINGS(
      "boundaries={ {on=1, type='periodic', to=2}, {on='rest', type='impedance', resistance=2} }"));
  ck_assert_int_eq(spec.boundaries[0].type, MAXWELL_NO_WALL);
  ck_assert(spec.boundaries[1].type == MAXWELL_IMPEDANCE_WALL &&
            spec.boundaries[1].resistance == 2);
}

START_TEST(geometry_is_meshed_at_a_degree_that_suits_the_order) {
  const char *geometry = "mesh={file='a.STEP', unit='m'}";
  ck_assert_int_eq(fixture_case(SETTINGS(geometry, "order=2")).mesh.import.degree, 2);
  ck_assert_int_eq(fixture_case(SETTINGS(geometry, "order=3")).mesh.import.degree, 3);
  ck_assert_int_eq(fixture_case(SETTINGS("mesh={file='a.msh', unit='m'}")).mesh.import.degree, 0);
}

static maxwell_material material_of(const char *keys) {
  return fixture_case(SETTINGS(test_format("materials[1]={ on=1, %s }", keys))).materials[0];
}

/* The tolerances of the tests of tensors are rounding. */
START_TEST(a_tensor_is_a_number_a_diagonal_or_three_rows) {
  maxwell_material m = material_of("eps_r={3,3,3}, conductivity=0.1");
  ck_assert(!m.anisotropic && m.decays_evenly && m.eps_r == 3 && m.conductivity == 0.1);
  ck_assert(m.mu[1][1] == 1 && m.sigma[2][2] == 0.1 && m.sigma[0][1] == 0);
  m = material_of("eps_r={1,2,4}, mu_r={{5,4,0},{4,5,0},{0,0,3}}, "
                  "conductivity={{1,1,1},{1,1,1},{1,1,1}}");
  ck_assert(m.anisotropic && !m.decays_evenly && m.eps[2][2] == 4 && m.mu[1][0] == 4);
  ck_assert_double_eq_tol(m.eps_r, 2, 1e-14);
  ck_assert_double_eq_tol(m.mu_r, 3, 1e-14);
  ck_assert_double_eq_tol(m.conductivity, 1, 1e-14);
  ck_assert(material_of("eps_r={1,2,4}").decays_evenly);
  ck_assert(!material_of("eps_r={1,2,4}, conductivity=1").decays_evenly);
}

START_TEST(a_loss_tangent_adds_a_conductivity) {
  const double unit = 2 * M_PI * 1e9 * 8.8541878188e-12; /* eps0 has 11 digits */
  maxwell_material m = material_of("eps_r=2, conductivity=1, loss_tangent=0.5, at_frequency=1e9");
  ck_assert(!m.anisotropic);
  ck_assert_double_eq_tol(m.conductivity, 1 + unit, 1e-11);
  m = material_of("eps_r={1,2,4}, loss_tangent=0.5, at_frequency=1e9");
  ck_assert(m.decays_evenly);
  ck_assert_double_eq_tol(m.sigma[2][2], 2 * unit, 1e-11);
  ck_assert_double_eq_tol(m.conductivity / m.eps_r, unit / 2, 1e-11);
  /* This eps is the square of the rows (2, 1, 1), (1, 3, 0) and (1, 0, 4). */
  m = material_of("eps_r={{6,5,6},{5,10,1},{6,1,17}}, loss_tangent={1,0,0}, at_frequency=1e9");
  const double row[3] = {2, 1, 1};
  for (int k = 0; k < 9; k++)
    ck_assert_double_eq_tol(m.sigma[k / 3][k % 3], unit * row[k / 3] * row[k % 3], 1e-10);
  ck_assert(!m.decays_evenly);
}

#define IN_PLANE "sources[1].direction={3, 4}"

START_TEST(a_plane_case_takes_two_numbers_and_a_polarisation) {
  kerf_error error;
  maxwell_case spec =
      fixture_case(SETTINGS("mesh.box={cells={2,2}}", "sources[1].at={1, 2}", IN_PLANE,
                            "materials[1].eps_r={{2,1,0},{1,2,0},{0,0,1}}"));
  ck_assert(spec.mesh.shape == KERF_TRI && !spec.ez && !spec.has_field);
  ck_assert(spec.sources[0].at_count == 2 && spec.sources[0].at[2] == 0);
  ck_assert(spec.monitors[0].at_count == 3 && spec.sources[0].direction[1] == 0.8);
  ck_assert(!test_json_has(json_of(&spec), "field"));
  ASSERT_OK(maxwell_case_check_dimension(&spec, 2, &error));
  ck_assert_str_eq(test_json_text(json_of(&spec), "field"), "Hz");
  spec = fixture_case(SETTINGS("field=Ez", "sources[1].direction={0,0,1}"));
  ck_assert(spec.ez && spec.has_field);
  ASSERT_OK(maxwell_case_check_dimension(&spec, 2, &error));
}

#define COUPLED "{{2,0,1},{0,2,0},{1,0,2}}"

static const struct {
  int dimension;
  fixture_fault fault;
} misfits[] = {{3, {{"field=Hz"}, "field: chooses a polarisation in 2D, but the mesh is 3D"}},
               {3, {{"sources[1].at={1, 2}"}, "sources[1].at: has 2 numbers, but the mesh is 3D"}},
               {3, {{IN_PLANE}, "sources[1].direction: has 2 numbers"}},
               {3, {{"monitors[1].at={1, 2}"}, "monitors[1].at: has 2 numbers"}},
               {2, {{"sources[1].direction={0,0,1}"}, "or set field = \"Ez\""}},
               {2, {{"sources[1].direction={1,1,1}"}, "direction: has a part along z"}},
               {2, {{"field=Ez", IN_PLANE}, "give { 0, 0, 1 }, or set field = \"Hz\""}},
               {2, {{"materials[1].mu_r=" COUPLED}, "materials[1].mu_r: couples z to x"}},
               {2, {{"materials[1].conductivity=" COUPLED}, "materials[1].conductivity: couples"}},
               {2,
                {{"materials[1].loss_tangent=" COUPLED, "materials[1].at_frequency=1",
                  "materials[1].conductivity={1,2,3}"},
                 "materials[1].loss_tangent: couples"}}};

START_TEST(a_key_of_the_other_dimension_is_refused) {
  const maxwell_case spec = fixture_case(misfits[_i].fault.settings);
  kerf_error error;
  ck_assert_int_eq(maxwell_case_check_dimension(&spec, misfits[_i].dimension, &error),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, misfits[_i].fault.message);
}

static const fixture_fault faults[] = {
    {{"order=nil"}, "cases/test.lua: order: is missing; give a whole number from 1 to 8"},
    {{"order=nil", "oder=2"}, "oder: unknown key; did you mean order?"},
    {{"order=9"}, "order: is 9, but must be a whole number from 1 to 8"},
    {{"order=2.5"}, "order: is 2.5, but"},
    {{"order='4'"}, "order: is \"4\", but"},
    {{"boundary={}"}, "did you mean boundaries?"},
    {{"colour=1"}, "colour: unknown key; the keys here are problem, mesh, order,"},
    {{"chekpoint={}"}, "did you mean checkpoint?"},
    {{"flux=centred"}, "flux: is \"centred\", but must be \"upwind\" or \"centered\""},
    {{"field=TM"}, "field: is \"TM\", but must be \"Hz\" or \"Ez\""},
    {{"precision=32"}, "precision: is 32, but must be \"f64\" or \"f32\""},
    {{"initial=0"}, "initial: is 0, but must be a function"},
    {{"knobs.tile={}"}, "knobs.tile: is an empty table, but must be text, a number"},

    {{"mesh=nil"}, "mesh: is missing; give a table such as { file ="},
    {{"mesh=a.msh"}, "mesh: is \"a.msh\", but must be a table such as"},
    {{"mesh={}"}, "mesh: needs file or box"},
    {{"mesh={ file='a.msh', box={} }"}, "mesh: has both file and box"},
    {{"mesh.file=a.msh"}, "mesh.unit: is missing; give \"m\", \"cm\", \"mm\", \"um\" or \"nm\""},
    {{"mesh.file=a.msh", "mesh.units=m"}, "mesh.units: unknown key; did you mean unit?"},
    {{"mesh.file="}, "mesh.file: is empty"},
    {{"mesh.unit=inch"}, "mesh.unit: is \"inch\", but must be"},
    {{"mesh.refine=-1"}, "mesh.refine: is -1, but"},
    {{"mesh.cell_size=1"}, "mesh.cell_size: applies only to .geo and STEP"},
    {{"mesh={ file='a.step', unit='m', cell_size=0 }"}, "mesh.cell_size: is 0, but"},
    {{"mesh={ file='a.msh', unit='m', parameters={L=1} }"}, "applies only to a .geo"},
    {{"mesh={ file='a.geo', unit='m', parameters={L='x'} }"}, "mesh.parameters.L: is \"x\", but"},
    {{"mesh.box.cells[2]=0"}, "mesh.box.cells[2]: is 0, but must be a whole number"},
    {{"mesh.box.cells=4"}, "mesh.box.cells: is 4, but must be a list of 3 numbers"},
    {{"L=-3"}, "mesh.box.size[1]: is -3, but must be a finite positive number"},

    {{"materials={ on='rest' }"}, "materials: is a table of keys, but must be a list of tables"},
    {{"materials={ {on=1}, eps_r=2 }"}, "materials.eps_r: lies between the items of materials"},
    {{"materials={ 2 }"}, "materials[1]: is 2, but must be a table of keys"},
    {{"materials={ {'rest'} }"}, "materials[1][1]: \"rest\" has no key"},
    {{"materials[1].epsilon=2"}, "materials[1].epsilon: unknown key; did you mean eps_r?"},
    {{"materials[1].eps_r=0"}, "materials[1].eps_r: is 0, but must be a finite positive number"},
    {{"materials[1].eps_r=-4"},
     "is -4, but must be positive; a negative permittivity cannot be constant, so use Drude"},
    {{"materials[1].eps_r=1e999"}, "eps_r: is inf, but"},
    {{"materials[1]={ on=1, eps_r=0/0 }"}, "eps_r: is nan, but"},
    {{"materials[1].eps_r={ re=2, im=-1 }"}, "is complex, but must be real"},
    {{"materials[1].mu_r=-1"}, "materials[1].mu_r: is -1, but"},
    {{"materials[1].conductivity=-1"}, "conductivity: is -1, but must be a finite number, 0 or"},
    {{"materials[1]={ on=1, model='pec', mu_r=2 }"}, "mu_r: has no meaning with model = \"pec\""},
    {{"materials[1].eps_r={1, 2}"}, "is a list of 2, but must be a number, 3 numbers for a diag"},
    {{"materials[1].mu_r={1, 0, 2}"}, "mu_r[2]: is 0, but must be a finite positive number"},
    {{"materials[1].mu_r={1, 1, 1, z=1}"}, "mu_r.z: unknown key in a number, 3 numbers"},
    {{"materials[1].eps_r={{1,0,0}, 1, 1}"}, "eps_r[2]: is 1, but must be a row of 3 numbers"},
    {{"materials[1].eps_r={{1,0,0}, {0,1,'x'}, {0,0,1}}"}, "eps_r[2][3]: is \"x\", but"},
    {{"materials[1].eps_r={{2,1,0}, {0,2,0}, {0,0,2}}"}, "has 1 at [1][2] and 0 at [2][1], but"},
    {{"materials[1].eps_r={{1,2,0}, {2,1,0}, {0,0,1}}"},
     "eigenvalues -1, 1 and 3, but all must be positive"},
    {{"materials[1].mu_r={{1,1,0}, {1,1,0}, {0,0,1}}"}, "mu_r: has the eigenvalues 0, 1 and 2"},
    {{"materials[1].conductivity={{0,1,0}, {1,0,0}, {0,0,0}}"}, "all must be 0 or more"},
    {{"materials[1].loss_tangent={1, 2, 3}"}, "add at_frequency, in Hz"},
    {{"materials[1].at_frequency=1e9"}, "at_frequency: has no meaning without loss_tangent"},
    {{"materials[1].loss_tangent=1", "materials[1].at_frequency=0"}, "at_frequency: is 0, but"},
    {{"materials[1].on=nil"}, "materials[1].on: is missing; give a group's name or number"},
    {{"materials[1].on={}"}, "on: is an empty table, but must be a group's name"},
    {{"materials[1].on=1.5"}, "on: is 1.5, but must be a whole number"},
    {{"materials[1].on={ 1, 'rest' }"}, "on[2]: \"rest\" must stand alone"},
    {{"materials[1].on={ 1, eps_r=2 }"}, "on.eps_r: unknown key in a list of groups"},

    {{"boundaries[1].type=nil"}, "type: is missing; give \"pec\", \"pmc\", \"absorbing\", \"imp"},
    {{"boundaries[1]={ on=1, tpye='pec' }"}, "tpye: unknown key; did you mean type?"},
    {{"boundaries[1].type=impedance"}, "boundaries[1].resistance: is missing; give a finite"},
    {{"boundaries[1].type=impedance", "boundaries[1].resistance=-1"}, "resistance: is -1, but"},
    {{"boundaries[1].resistance=1"}, "boundaries[1].resistance: unknown key"},
    {{"boundaries[1].type=PEC"}, "boundaries[1].type: is \"PEC\", but must be \"pec\""},

    {{"sources[1].at={1}"}, "at: is a list of 1, but must be a list of 3 numbers, or in 2D of 2"},
    {{"sources[1].at={ x=1, y=2, z=3 }"}, "at: is a table of keys, but must be a list of 3"},
    {{"sources[1].on=1"}, "sources[1].on: unknown key; the keys here are type, at,"},
    {{"sources[1].direction={0, 0, 0}"}, "sources[1].direction: is zero"},
    {{"sources[1].band=nil"}, "sources[1]: needs band or waveform"},
    {{"sources[1].band={1, 2}", "sources[1].waveform=function() end"}, "has both band and wave"},
    {{"sources[1].band={2e9, 1e9}"}, "band: is { 2e+09, 1e+09 }, but must rise"},
    {{"sources[1].band[1]=-1"}, "sources[1].band[1]: is -1, but"},
    {{"sources[1].band[1]=1"}, "raise the lower edge to 100, or make it 0"},

    {{"time=nil"}, "time: is missing; give a table such as { stop ="},
    {{"time={ step=1e-12 }"}, "time: needs stop or steps"},
    {{"time={ stop=1, steps=1 }"}, "time: has both stop and steps"},
    {{"time={ stpo=1 }"}, "time.stpo: unknown key; did you mean stop?"},
    {{"time.stop=0"}, "time.stop: is 0, but"},
    {{"time.steps=0"}, "time.steps: is 0, but"},
    {{"time.step=-1"}, "time.step: is -1, but must be \"auto\" or a positive number of seconds"},
    {{"time.check_step=0"}, "time.check_step: is 0, but must be true or false"},

    {{"monitors[1].name=nil"}, "monitors[1].name: is missing"},
    {{"monitors[1].name=../p"}, "monitors[1].name: \"../p\" cannot name a file"},
    {{"monitors[1].name=a/b"}, "cannot name a file"},
    {{"monitors[1].name="}, "cannot name a file"},
    {{"monitors[1].name=Energy"}, "\"Energy\" is kept for one of kerf's own files"},
    {{"monitors[1].name=summary.json"}, "is kept for"},
    {{"monitors[2]={ type='fields', name='P' }"}, "[2].name: \"P\" is taken by monitors[1]"},
    {{"monitors[2]={ type='fields', name='f', every=0 }"}, "monitors[2].every: is 0, but"},
    {{"monitors[1].type=resonances"}, "monitors[1].band: is missing"},
};

START_TEST(a_bad_key_is_refused_with_place_value_and_remedy) {
  fixture_refuses(fixture_text(""), faults[_i].settings, faults[_i].message);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("case keys");
  TCase *tests = test_case(suite, "keys");
  tcase_add_test(tests, defaults_are_filled_in);
  tcase_add_test(tests, json_holds_the_case_with_its_defaults);
  tcase_add_test(tests, mesh_files_are_relative_to_the_case);
  tcase_add_test(tests, knobs_are_sorted_text);
  tcase_add_test(tests, each_type_has_its_value);
  tcase_add_test(tests, an_impedance_wall_has_its_resistance);
  tcase_add_test(tests, geometry_is_meshed_at_a_degree_that_suits_the_order);
  tcase_add_test(tests, a_tensor_is_a_number_a_diagonal_or_three_rows);
  tcase_add_test(tests, a_loss_tangent_adds_a_conductivity);
  tcase_add_test(tests, a_plane_case_takes_two_numbers_and_a_polarisation);
  tcase_add_loop_test(tests, a_key_of_the_other_dimension_is_refused, 0, KERF_COUNT(misfits));
  tcase_add_loop_test(tests, a_bad_key_is_refused_with_place_value_and_remedy, 0,
                      KERF_COUNT(faults));
  return suite;
}
