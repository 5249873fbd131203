/* The kerf command on Helmholtz cases: files, sweeps, ranks, targets, and solves that fail. */
#include "tests/apps/helmholtz/runs.h"
#include "tests/apps/kerf/sample.h"

#include <math.h>
#include <stdlib.h>

/* Two ways to one discrete solution differ by rounding, times the condition of a small matrix. */
static const double ROUNDING = 1e-10;

/* The example on a few hundred cells, with its kernels. */
#define SMALL "rod.lua --set mesh.cell_size=0.6 --set wavelength=3 "
#define SOLID                                                                                      \
  "--set field=Ez --set 'materials[1]={ on = \"rod\", model = \"pec\" }' "                         \
  "--set 'monitors[1].at={ { 1.5, 0 }, { 0, 1.1 }, { -1.9, 0.3 } }' "

/* `index` picks a solve of the first summary, or is "". */
static void expect_same(const char *summary, const char *index, const char *single) {
  static const char *const widths[] = {"scattering_m", "absorption_m", "width_m[0]", "width_m[77]"};
  for (int p = 0; p < 3; p++)
    ck_assert_double_lt(cabs(runs_complex(summary, "results.u%s[%d]", index, p) -
                             runs_complex(single, "results.u[%d]", p)),
                        ROUNDING);
  for (int i = 0; i < KERF_COUNT(widths); i++)
    ck_assert_double_eq_tol(
        test_json_number(summary, test_format("results.width%s.%s", index, widths[i])),
        test_json_number(single, test_format("results.width.%s", widths[i])), ROUNDING);
}

static int count_in(const char *text, const char *part) {
  int count = 0;
  for (text = strstr(text, part); text; text = strstr(text + 1, part))
    count++;
  return count;
}

START_TEST(a_run_writes_its_files_and_a_digest) {
  const char *output = runs_kerf(
      0, "run " SMALL "--target cpu -o out --set 'monitors[3]={ type = \"fields\", name = \"f\" }' "
         "--set 'parallel={ graphviz = true, timeline = 2 }' --set solver.replays=3");
  const char *summary = test_read("out/summary.json"), *page = test_read("out/report.html");
  static const char *const times[] = {"assembly", "analysis", "factor", "solve", "replay"};
  ASSERT_CONTAINS(output, "Results in out: report.html, summary.json, u.csv, width.csv, f.vtu");
  ASSERT_CONTAINS(output, "Hz(0.85, 0) = ");
  ck_assert_str_eq(test_json_text(summary, "problem"), "helmholtz");
  for (int i = 0; i < KERF_COUNT(times); i++)
    ck_assert_double_gt(test_json_number(summary, test_format("totals.%s_seconds", times[i])), 0);
  ck_assert_double_lt(test_json_number(summary, "totals.residual"), ROUNDING);
  ck_assert_double_eq(test_csv_column("out/u.csv", "Hz_im").values[1],
                      test_json_number(summary, "results.u[1].im"));
  ck_assert_double_eq(test_csv_column("out/width.csv", "width_m").values[180],
                      test_json_number(summary, "results.width.width_m[180]"));
  ck_assert_double_eq_tol(test_csv_column("out/u.csv", "frequency_hz").values[0], 299792458.0 / 3,
                          1e-6);
  ck_assert_int_eq(count_in(page, "data:image/png"), 2);
  ASSERT_CONTAINS(page, "The bistatic scattering width");
  ASSERT_CONTAINS(test_read("out/f.vtu"), "Name=\"Hz_im\"");
  ASSERT_CONTAINS(test_read("out/step.dot"), "materials[3]");
  ASSERT_CONTAINS(test_read("out/step.dot"), "boundaries[1]");
  ASSERT_CONTAINS(test_read("out/timeline.json"), "\"ph\": \"X\"");
}

START_TEST(the_starter_is_checked_and_then_solved) {
  runs_kerf(0, "new helmholtz > new.lua");
  const char *output = runs_kerf(0, "check new.lua --target cpu");
  ASSERT_CONTAINS(output, "96 triangles of degree 1 in 3 x 1 m");
  ASSERT_CONTAINS(output, "1281 DoFs of Hz at order 5");
  ck_assert(!strstr(output, "warning"));
  ck_assert_int_eq(test_count_files(".", "*.out"), 0);
  const char *summary = runs_solve("new.lua --set 'incident.amplitude={ im = 3 }'");
  const double k = 2 * M_PI * 3e8 / 299792458.0;
  /* Degree 5 at 20 points a wavelength gives a few millionths of the amplitude. */
  ck_assert_double_lt(cabs(runs_complex(summary, "results.probes[0]") - 6 * I * cexp(-3 * I * k)),
                      1e-4);
}

/* Without a scatterer the file holds the incident wave, whose phase shows each point's place. */
START_TEST(vtk_reads_the_total_field) {
  const char *output = NULL;
  runs_solve(SMALL "--set 'materials[1].eps_r=1' --set incident.angle=90 "
                   "--set 'monitors={ { type = \"fields\", name = \"f\" } }'");
  test_write("read.py", "import cmath, vtk\n"
                        "reader = vtk.vtkXMLUnstructuredGridReader()\n"
                        "reader.SetFileName('out/f.vtu')\n"
                        "reader.Update()\n"
                        "grid = reader.GetOutput()\n"
                        "re, im = (grid.GetPointData().GetArray(n) for n in ('Hz_re', 'Hz_im'))\n"
                        "print(max(abs(complex(re.GetValue(i), im.GetValue(i))\n"
                        "  - cmath.exp(-2j * cmath.pi / 3 * grid.GetPoint(i)[1]))\n"
                        "  for i in range(grid.GetNumberOfPoints())))\n");
  ASSERT_STATUS(test_shell(&output, TEST_PYTHON " read.py"), 0, output);
  ck_assert_double_lt(strtod(output, NULL), 1e-5); /* the file may hold single precision */
}

START_TEST(a_sweep_equals_single_solves_and_reuses_its_work) {
  const char *sweep = runs_solve(
      "rod.lua --set mesh.cell_size=0.6 --set 'wavelengths={ 4, 3 }' --set 'incident.angles={ 0, "
      "40, 75 }' --set 'materials[1].eps_r={ values = { 3, { re = 2, im = -1 } } }' --set "
      "'monitors[3]={ type = \"fields\", name = \"f\" }'");
  ck_assert_double_eq(test_json_number(sweep, "direct.analyses"), 1);
  ck_assert_double_eq(test_json_number(sweep, "direct.factorizations"), 4);
  ck_assert_int_eq(test_json_count(sweep, "solves"), 12);
  ck_assert_double_eq(test_json_number(sweep, "solves[10].factor_seconds"), 0);
  ck_assert_double_eq(test_json_number(sweep, "solves[10].eps_r.im"), -1);
  ck_assert_double_eq(test_csv_column("out/u.csv", "angle_deg").values[3 * 10], 40);
  ck_assert_int_eq(count_in(test_read("out/report.html"), "Total widths</"), 3);
  ck_assert_int_eq(test_count_files("out", "f_00??.vtu"), 12);
  ASSERT_CONTAINS(test_read("out/f.pvd"), "f_0012.vtu");
  expect_same(sweep, "[6]", runs_solve(SMALL));
  expect_same(
      sweep, "[10]",
      runs_solve(SMALL "--set incident.angle=40 --set 'materials[1].eps_r={ re = 2, im = -1 }'"));
  ck_assert_int_eq(test_count_files("out", "f*"), 0);
}

START_TEST(sweeps_move_the_background_and_the_values_on_a_conductor) {
  const char *sweep =
      runs_solve(SMALL SOLID "--set 'incident.angles={ 10, 200 }' --set "
                             "'materials[2].eps_r={ from = 1, to = 2, count = 3 }'");
  expect_same(sweep, "[3]",
              runs_solve(SMALL SOLID "--set incident.angle=200 --set 'materials[2].eps_r=1.5'"));
}

START_TEST(ranks_and_executors_give_the_same_results) {
  const char *one = runs_solve(SMALL SOLID);
  const char *three = runs_solve(SMALL SOLID "-n 3 --set parallel.executor=random --set "
                                             "'monitors[3]={ type = \"fields\", name = \"f\" }'");
  expect_same(three, "", one);
  ck_assert_double_eq(test_json_number(three, "dofs"), test_json_number(one, "dofs"));
  ASSERT_CONTAINS(test_read("out/f.pvtu"), "f.2.vtu");
}

START_TEST(a_rank_may_have_no_cells) {
  static const char strip[] =
      "mirror.lua --set order=1 --set frequency=1e6 --set 'mesh.box={ cells = { 2, 1 }, size = { "
      "3, 1 } }'";
  const double complex one = runs_complex(runs_solve("%s", strip), "results.probes[0]");
  const double complex three = runs_complex(runs_solve("%s -n 3", strip), "results.probes[0]");
  ck_assert_double_lt(cabs(three - one), ROUNDING);
}

START_TEST(emulated_gpus_agree_with_the_processor) {
  static const char *const settings[] = {"emu:cuda", "emu:hip", "emu:cuda -n 2", "emu:hip -n 2"};
  const char *own =
      test_format(SMALL SOLID "--set %s", _i < 2 ? "order=2" : "mesh.parameters.quads=1");
  const char *sweep = runs_solve("%s --set 'materials[2].eps_r={ values = { 1.5, 1 } }' --set "
                                 "'incident.angles={ 90, 0 }' --target %s",
                                 own, settings[_i]);
  expect_same(sweep, "[3]", runs_solve("%s", own));
}

/* Bilinear elements on a unit square of 4 x 4 cells, with u = 0 around it. */
#define CAVITY                                                                                     \
  "mirror.lua --set order=1 --set field=Ez --set monitors=nil --set 'mesh.box={ cells = { 4, 4 } " \
  "}' --set 'boundaries={ { on = \"rest\", type = \"pec\" } }' "

START_TEST(the_exported_matrix_is_stiffness_less_mass) {
  runs_solve(CAVITY "--set solver.export_matrix=true --set 'wavelengths={ 9, 5 }' --set "
                    "'materials[1].eps_r={ re = 2, im = -1 }'");
  const char *text = test_read("out/matrix_0002.mtx");
  const double complex diagonal = 8.0 / 3 - pow(2 * M_PI / 5, 2) * (2 - I) / 36;
  int free_rows = 0, fixed_rows = 0;
  ASSERT_CONTAINS(text, "%%MatrixMarket matrix coordinate complex");
  char *cursor = strstr(text, "\n25 25 ");
  ck_assert_ptr_nonnull(cursor);
  while ((cursor = strchr(cursor + 1, '\n')) && cursor[1]) {
    const long row = strtol(cursor, &cursor, 10), column = strtol(cursor, &cursor, 10);
    const double re = strtod(cursor, &cursor), im = strtod(cursor, NULL);
    free_rows += row == column && cabs(re + I * im - diagonal) < 1e-14;
    fixed_rows += row == column && re == 1 && im == 0;
  }
  ck_assert_int_eq(free_rows, 9);
  ck_assert_int_eq(fixed_rows, 16);
}

/* The second wavelength is that of the elements' own lowest mode. */
START_TEST(a_singular_system_fails_and_keeps_the_solves_before_it) {
  const double cosine = cos(M_PI / 4), k = sqrt(2 * 6 * 16 * (1 - cosine) / (2 + cosine));
  const char *output =
      runs_kerf(1, "run " CAVITY "--target cpu -o out -n %d --set 'wavelengths={ 5, %.17g }'", _i,
                2 * M_PI / k);
  const char *summary = test_read("out/summary.json");
  ASSERT_CONTAINS(output, "walls close the box");
  ASSERT_CONTAINS(output, "Hz, a wavelength of 1.378");
  ASSERT_CONTAINS(output, "the system is singular");
  ck_assert_str_eq(test_json_text(summary, "status"), "failed");
  ck_assert_int_eq(test_json_count(summary, "solves"), 1);
  ASSERT_CONTAINS(test_read("out/report.html"), "Run failed: ");
}

START_TEST(factors_that_do_not_fit_fail_before_earlier_results_are_touched) {
  const char *before = runs_solve(SMALL);
  const char *output = runs_kerf(1, "run " SMALL "--target cpu -o out --set solver.memory_gb=1e-4");
  ASSERT_CONTAINS(output, "too little memory for the factors");
  ASSERT_CONTAINS(output, "solver.memory_gb");
  ck_assert(strcmp(test_read("out/summary.json"), before) == 0);
  test_write("out/matrix.mtx", "the user's own");
  output = runs_kerf(2, "run " SMALL "--target cpu -o out --set solver.export_matrix=true");
  ASSERT_CONTAINS(output, "matrix.mtx");
}

START_TEST(a_bound_solver_takes_new_numbers) {
  const char *output = NULL;
  runs_kerf(0, "build " SMALL "--target cpu -o solver");
  ASSERT_STATUS(test_shell(&output, "./solver -o bound " SOLID "--set wavelength=3.3"), 0, output);
  expect_same(test_read("bound/summary.json"), "",
              runs_solve("rod.lua --set mesh.cell_size=0.6 --set wavelength=3.3 " SOLID));
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Helmholtz runs");
  TCase *tests = test_case(suite, "runs");
  const bool all = test_is_long();
  tcase_add_checked_fixture(tests, runs_set_up, NULL);
  tcase_add_test(tests, a_run_writes_its_files_and_a_digest);
  tcase_add_test(tests, the_starter_is_checked_and_then_solved);
  tcase_add_test(tests, a_sweep_equals_single_solves_and_reuses_its_work);
  tcase_add_test(tests, sweeps_move_the_background_and_the_values_on_a_conductor);
  tcase_add_test(tests, ranks_and_executors_give_the_same_results);
  tcase_add_loop_test(tests, emulated_gpus_agree_with_the_processor, 0, all ? 4 : 1);
  tcase_add_test(tests, the_exported_matrix_is_stiffness_less_mass);
  tcase_add_loop_test(tests, a_singular_system_fails_and_keeps_the_solves_before_it, 1,
                      all ? 3 : 2);
  tcase_add_test(tests, factors_that_do_not_fit_fail_before_earlier_results_are_touched);
  if (all) {
    tcase_add_test(tests, a_rank_may_have_no_cells);
    tcase_add_test(tests, a_bound_solver_takes_new_numbers);
  }
  if (all && test_has_vtk("vtk_reads_the_total_field"))
    tcase_add_test(tests, vtk_reads_the_total_field);
  return suite;
}
