/* What a Helmholtz case is refused for, and warned of. `kerf mesh prepare` makes its model, and
 * compiles nothing. */
#include "tests/apps/helmholtz/runs.h"

typedef struct {
  const char *settings, *message;
} fault;

static void expect_all(int status, const char *start, const fault *faults, int count) {
  for (int i = 0; i < count; i++) {
    const char *output =
        runs_kerf(status, "mesh prepare %s --parts 1 -o parts.h5 %s", start, faults[i].settings);
    ASSERT_CONTAINS(output, faults[i].message);
  }
}

START_TEST(bad_keys_are_refused_with_their_place) {
  static const fault faults[] = {
      {"--set frequency=nil", "frequency: is missing; give it in Hz, or a wavelength"},
      {"--set frequency=-1", "frequency: is -1, but must be a finite positive"},
      {"--set wavelength=1 --set 'wavelengths={ 2 }'", "has both wavelength and wavelengths"},
      {"--set field=Hx", "field: is \"Hx\", but must be \"Hz\" or \"Ez\""},
      {"--set order=9", "order: is 9"},
      {"--set precision=f32", "precision: \"f32\" is not supported yet"},
      {"--set solver.type=multigrid", "solver.type: is \"multigrid\", but must be \"direct\""},
      {"--set 'incident.direction={ 0, 0 }'", "must be a direction in the plane"},
      {"--set 'incident.direction={ 1, 0, 1 }'", "must be a direction in the plane"},
      {"--set incident.amplitude=0", "leaves no field"},
      {"--set 'mesh.box={ cells = { 2, 2, 2 } }'", "mesh.box.cells: has 3 counts"},
      {"--set 'materials[1].eps_r={ re = 2, im = 0.1 }'", "is gain"},
      {"--set 'materials[1].mu_r={ re = 2, imag = -1 }'", "mu_r.imag: unknown key"},
      {"--set 'materials[1].eps_r=0'", "materials[1].eps_r: reaches a magnitude of 0"},
      {"--set 'materials[1].eps_r={ from = -1, to = 1, count = 3 }'", "reaches a magnitude of 0"},
      {"--set 'materials[1].eps_r={ to = 2, count = 3 }'", "eps_r.from: is missing"},
      {"--set 'materials[1].eps_r={ 1, 2, 3 }'", "tensors are not supported"},
      {"--set 'materials[1].eps_r={ values = { 2, \"x\" } }'", "eps_r.values[2]: is \"x\""},
      {"--set 'materials[1].conductivity=1'", "conductivity: is not supported yet"},
      {"--set 'materials[1].pml=true'", "eps_r: has no meaning with pml = true"},
      {"--set 'boundaries[2].type=periodic'", "\"periodic\" is not supported yet"},
      {"--set 'frequencies={ from = 1, to = 2, count = 9999 }' "
       "--set 'incident.angles={ from = 1, to = 2, count = 9999 }'",
       "more than 1000000 solves"}};
  expect_all(2, "mirror.lua", faults, KERF_COUNT(faults));
}

START_TEST(a_case_that_does_not_suit_its_box_is_refused) {
  static const fault faults[] = {
      {"--set materials=nil", "no material is assigned"},
      {"--set boundaries=nil", "no condition is assigned"},
      {"--set 'materials[1]={ on = \"rest\", model = \"pec\" }'", "leaves no field"},
      {"--set 'materials[1]={ on = \"rest\", pml = true }'", "is in the matched layer"},
      {"--set 'materials[1].eps_r={ re = 2, im = -1 }'", "must be real and positive"},
      {"--set 'monitors[1].at[2]={ 4, 0 }'", "at[2]: (4, 0, 0) is outside the mesh"},
      {"--set 'monitors[2]={ type = \"far_field\", name = \"w\" }'", "needs open space"},
      {"--set 'monitors[2]={ type = \"far_field\", name = \"w\" }' --set 'boundaries[1].type=pec'",
       "there is no far field"}};
  expect_all(2, "mirror.lua", faults, KERF_COUNT(faults));
  const char *output = runs_kerf(2, "check mirror.lua --set order=8 --set n=1500");
  ASSERT_CONTAINS(output, "GB of memory");
}

#define COARSE_RING "rod.lua --set mesh.file=ring.geo --set mesh.cell_size=0.5 --set wavelength=3 "
#define ON_SKIN(type) "--set 'boundaries[2]={ on = \"skin\", type = \"" type "\" }' "
#define SOLID "--set 'materials[1]={ on = \"rod\", model = \"pec\" }' "

START_TEST(a_case_that_does_not_suit_its_geometry_is_refused) {
  static const fault faults[] = {
      {SOLID, "at[1]: (0, 0, 0) is inside a solid conductor"},
      {SOLID ON_SKIN("pmc"), "conflicts with materials[1]"},
      {ON_SKIN("pec"), "Hz would jump across such a sheet"},
      {ON_SKIN("absorbing"), "only outer edges can be \"absorbing\""},
      {"--set 'materials[2]={ on = \"air\", pml = true }' --set 'materials[3]={ on = \"layer\" }'",
       "does neither"},
      {"--set 'materials[1].eps_r={ values = { 1, 2 } }' "
       "--set 'materials[2].eps_r={ values = { 1, 2 } }'",
       "sweep one material in a run"}};
  runs_kerf(0, "mesh prepare " COARSE_RING "--parts 1 -o ring.h5");
  expect_all(2, "rod.lua --set 'mesh={ file = \"ring.h5\" }'", faults, KERF_COUNT(faults));
}

START_TEST(meshes_that_cannot_be_solved_on_are_refused) {
  static const fault faults[] = {
      {"--set mesh.parameters.stretch=1.5", "or all around a circle"},
      {"--set mesh.file=halves.geo", "is in 3D, but \"helmholtz\" is in 2D"},
      {"--set mesh.file=pair.geo --set mesh.parameters.mixed=1",
       "has triangles and quadrilaterals"},
      {"--set mesh.file=pair.geo --set monitors=nil "
       "--set 'materials={ { on = \"left\" }, { on = \"right\", eps_r = 2 } }'",
       "materials[2]: reaches the layer or an absorbing edge, as does materials[1]"}};
  test_write("halves.geo", test_read(test_format("%s/tests/apps/poisson/halves.geo", runs_root())));
  expect_all(2, COARSE_RING, faults, KERF_COUNT(faults));
}

START_TEST(doubtful_cases_draw_a_warning) {
  /* The diagonal of a cell is 0.354, so order 5 has 14.1 points a metre. */
  static const fault on_box[] = {
      {"--set wavelength=0.2", "has only 2.8 points a wavelength"},
      {"--set 'wavelengths={ 1, 0.2, 2 }'", "has only 2.8 points a wavelength"},
      {"--set wavelength=1 --set 'materials[1].eps_r={ values = { 1, 25 } }'",
       "has only 2.8 points"},
      {"--set incident.angle=20", "is lit only up to there"},
      {"--set 'boundaries[1].type=pmc'", "the system is singular at each resonance"}};
  static const fault on_ring[] = {
      {"--set 'monitors[1].at[1]={ 2.6, 0 }'", "is in the matched layer"},
      {"--set order=1", "node spacings across it"}};
  expect_all(0, "mirror.lua", on_box, KERF_COUNT(on_box));
  expect_all(0, COARSE_RING, on_ring, KERF_COUNT(on_ring));
}

START_TEST(the_grating_draws_no_warning) {
  ck_assert(!strstr(runs_kerf(0, "mesh prepare grating.lua --parts 1 -o parts.h5"), "warning"));
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Helmholtz cases");
  TCase *tests = test_case(suite, "cases");
  tcase_add_checked_fixture(tests, runs_set_up, NULL);
  tcase_add_test(tests, bad_keys_are_refused_with_their_place);
  tcase_add_test(tests, a_case_that_does_not_suit_its_box_is_refused);
  tcase_add_test(tests, a_case_that_does_not_suit_its_geometry_is_refused);
  tcase_add_test(tests, meshes_that_cannot_be_solved_on_are_refused);
  tcase_add_test(tests, doubtful_cases_draw_a_warning);
  tcase_add_test(tests, the_grating_draws_no_warning);
  return suite;
}
