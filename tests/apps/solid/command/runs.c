/* The kerf command on solids: their files, loads and failures, and a user's own material. */
#include "tests/apps/solid/command/bodies.h"

#define LOAD(body) "function(x, y, z, t) " body " end"

static bool has_vtk;

/* Cauchy's stress along and across stretch.lua, and its energy, for lambda = 4 and mu = 1. */
static double along(double stretch) {
  return (4 * log(stretch) + stretch * stretch - 1) / stretch;
}

static double across(double stretch) {
  return 4 * log(stretch) / stretch;
}

static double energy(double stretch) {
  return 2 * pow(log(stretch), 2) - log(stretch) + (stretch * stretch - 1) / 2;
}

static void expect_stretch(double stretch, double metres) {
  ck_assert_double_eq_tol(body_number("totals.strain_energy") / pow(metres, 3), energy(stretch),
                          SOLVED);
  ck_assert_double_eq_tol(body_number("totals.reactions[1].force[0]") / pow(metres, 2),
                          along(stretch), SOLVED);
  ck_assert_double_eq_tol(body_number("results.p[0].displacement[0]") / metres, 0.8 * (stretch - 1),
                          SOLVED);
  ck_assert_double_eq_tol(body_number("results.p[0].stress[0]"), along(stretch), SOLVED);
  ck_assert_double_eq_tol(body_number("results.p[0].stress[1]"), across(stretch), SOLVED);
}

static double last_of(const char *table, const char *column) {
  const test_series series = test_csv_column(table, column);
  return series.values[series.count - 1];
}

static void expect_uniform(const char *fields, const char *component, double value) {
  for (int end = 0; end < 2; end++)
    ck_assert_double_eq_tol(
        test_json_number(fields, test_format("files[0].%s[%d]", component, end)), value, SOLVED);
}

START_TEST(a_run_writes_its_tables_report_and_graphs) {
  const double mises = along(1.25) - across(1.25), pressure = -across(1.25) - mises / 3;
  BODY_RUN(0, "stretch.lua", "%s", body_set("parallel", "{ graphviz = true, timeline = 2 }"));
  expect_stretch(1.25, 1);
  ck_assert_str_eq(summary_text("totals.reactions[0].name"), "slip1");
  ck_assert_double_eq_tol(body_number("totals.max_displacement"), 0.25, SOLVED);
  ck_assert_double_eq_tol(body_number("totals.max_von_mises"), mises, SOLVED);
  ck_assert_double_eq_tol(last_of("out/p.csv", "p1"), pressure, SOLVED);
  ck_assert_double_eq_tol(last_of("out/forces.csv", "slip1_fx"), -along(1.25), SOLVED);
  ck_assert_double_eq_tol(last_of("out/forces.csv", "grip_ux"), 0.25, SOLVED);
  ck_assert_int_eq(test_csv_column("out/energy.csv", "time_s").count, 2);
  ck_assert_int_eq(test_csv_column("out/convergence.csv", "residual_n").count,
                   summary_count("totals.newton_iterations") + 1);
  ASSERT_CONTAINS(test_read("out/report.html"), "Force against displacement");
  ASSERT_CONTAINS(test_read("out/step.dot"), "digraph");
  ASSERT_CONTAINS(test_read("out/timeline.json"), "\"ph\": \"X\"");

  const char *before = fingerprint("out");
  BODY_RUN(2, "stretch.lua", "--set 'boundaries[1].on=xmin'");
  job_expect_message("unconstrained");
  ck_assert_str_eq(fingerprint("out"), before);
}

START_TEST(vtk_reads_a_uniform_stretch_in_millimetres) {
  BODY_RUN(0, "stretch.lua", "--set mesh.unit=mm --set 'boundaries[2].value=0.25e-3'");
  expect_stretch(1.25, 1e-3);
  const char *fields = body_fields("out/f.vtu");
  for (int k = 0; k < 6; k++)
    expect_uniform(fields, test_format("stress[%d]", k),
                   k == 0  ? along(1.25)
                   : k < 3 ? across(1.25)
                           : 0);
  expect_uniform(fields, "von_mises[0]", along(1.25) - across(1.25));
  expect_uniform(fields, "energy_density[0]", energy(1.25));
  expect_uniform(fields, "material[0]", 1);
  for (int end = 0; end < 2; end++)
    ck_assert_double_eq_tol(
        1e3 * test_json_number(fields, test_format("files[0].gradient[0][%d]", end)), 0.25, SOLVED);
}

/* The deviator of Hencky's strain has the size 2/3 ln s, of which the elastic part is the yield
 * stress over 3 mu. */
START_TEST(vtk_reads_the_plastic_strain_of_a_uniform_stretch) {
  BODY_RUN(0, "stretch.lua",
           "--set 'materials[1].model=plastic' --set 'materials[1].yield_stress=0.1'");
  expect_uniform(body_fields("out/f.vtu"), "plastic_strain[0]", 2 * log(1.25) / 3 - 0.1 / 3);
}

START_TEST(any_two_elastic_constants_give_one_material) {
  static const char *const constants[] = {"young = 2.8", "poisson = 0.4", "lambda = 4", "mu = 1",
                                          "bulk = 14 / 3"};
  for (int i = 0; i < KERF_COUNT(constants); i++)
    for (int j = 0; j < i; j++) {
      BODY_RUN(
          0, "stretch.lua", "%s",
          body_set("materials[1]", test_format("{ on = \"rest\", model = \"neo_hookean\", %s, %s }",
                                               constants[i], constants[j])));
      expect_stretch(1.25, 1);
    }
}

START_TEST(a_load_of_time_alone_may_branch_or_look_up_its_steps) {
  static const double forces[] = {0, 0.1, 0.1, -0.05, 0.02};
  BODY_RUN(
      0, "bar.lua", "%s",
      body_set("boundaries[2].value", LOAD("if t <= 0.5 then return 0, 0, select(t, 0.1, 0) end "
                                           "return { 0, 0, ({ -0.05, 0.02 })[4 * t - 2] }")));
  const test_series found = test_csv_column("out/forces.csv", "wall_fz");
  ck_assert_int_eq(found.count, KERF_COUNT(forces));
  for (int i = 0; i < found.count; i++)
    ck_assert_double_eq_tol(found.values[i], -forces[i], SOLVED);
}

START_TEST(a_clamp_may_compare_positions) {
  BODY_RUN(0, "bar.lua", "%s --set 'monitors[1].at={ { 0, 0, 0 }, { 0, 1, 0 } }'",
           body_set("boundaries[1].value", LOAD("return { y == 0 and 0.01 or 0, 0, 0 }")));
  ck_assert_double_eq_tol(body_number("results.p[0].displacement[0]"), 0.01, SOLVED);
  ck_assert_double_eq_tol(body_number("results.p[1].displacement[0]"), 0, SOLVED);
}

/* A quarter turn of the wall takes the far corner from z = 1 to z = 0, with no strain. */
START_TEST(a_rotation_has_its_centre_in_mesh_units) {
  BODY_RUN(0, "bar.lua", "--set mesh.unit=cm --set 'boundaries[2]=nil' %s",
           body_set("boundaries[1].rotation", "{ axis = { -2, 0, 0 }, centre = { 0, 0.5, 0.5 }, "
                                              "angle = " LOAD("return 90 * t") " }"));
  ck_assert_double_eq_tol(100 * body_number("results.p[0].displacement[1]"), 0, SOLVED);
  ck_assert_double_eq_tol(100 * body_number("results.p[0].displacement[2]"), -1, SOLVED);
}

/* On a cube of 1 cm the means of y and x are 1/2, in mesh units. */
START_TEST(traced_loads_take_mesh_units_and_the_time) {
  BODY_RUN(0, "bar.lua", "--set mesh.unit=cm --set analysis.stop=2 %s %s %s %s",
           body_set("boundaries[2].value", LOAD("return { 0, 0.01, 0.02 * math.max(y, 0) * t }")),
           body_set("body_force", LOAD("return { select(t - 1, x, 0), 0, 0 }")),
           body_set("gravity", "{ 0, -1, 0 }"), body_set("materials[1].density", "3"));
  static const double forces[] = {-0.005, 0.02, -0.02};
  for (int d = 0; d < 3; d++)
    ck_assert_double_eq_tol(1e4 * body_number(test_format("totals.reactions[0].force[%d]", d)),
                            forces[d], SOLVED);
}

/* Three iterations are too few for the whole load. */
START_TEST(a_step_that_fails_is_cut_and_the_run_succeeds) {
  BODY_RUN(0, "stretch.lua", "--set 'boundaries[2].type=traction' --set solver.max_iterations=3 %s",
           body_set("boundaries[2].value", "{ 2, 0, 0 }"));
  ck_assert_int_gt(summary_count("totals.cuts"), 0);
  ck_assert_double_eq(body_number("totals.time"), 1);
  ck_assert_double_eq_tol(along(1 + body_number("totals.reactions[1].displacement[0]")), 2, SOLVED);
  ck_assert_int_eq(test_csv_column("out/energy.csv", "time_s").count, 2);
}

/* In one stride, the first iteration turns the free end's cell inside out. */
START_TEST(an_inverted_cell_cuts_the_step) {
  const char *twist =
      body_set("boundaries[2]", "{ on = \"xmax\", type = \"clamp\", name = \"tip\", rotation = { "
                                "axis = { 1, 0, 0.2 }, centre = { 1, 0.5, 0.5 }, angle = 170 } }");
  const char *words = test_format("%s --set analysis={}", twist);
  BODY_RUN(1, "bar.lua", "%s --set solver.max_cuts=0", words);
  ASSERT_CONTAINS(job_output(), "is inverted");
  BODY_RUN(0, "bar.lua", "%s --overwrite", words);
  ck_assert_int_gt(summary_count("totals.cuts"), 0);
}

/* The grip jumps through the far wall just after t = 0.6. Four cuts of a step of 0.25 reach
 * 0.59375. */
static const char crushed[] =
    "--set 'analysis={ type = \"quasistatic\", steps = 4 }' --set solver.max_cuts=4 "
    "--set 'boundaries[2].value=" LOAD("return t < 0.6 and t or -2") "'";

START_TEST(if_cuts_do_not_help_the_last_converged_state_is_kept) {
  const double reached = 0.59375;
  BODY_RUN(1, "stretch.lua", "%s -n %d", crushed, _i);
  ASSERT_CONTAINS(job_output(), "no balance was found beyond t = 0.59375 s");
  ASSERT_CONTAINS(job_output(), "the cell at (");
  ck_assert_str_eq(summary_text("status"), "failed");
  ck_assert_double_eq(body_number("totals.time"), reached);
  ck_assert_double_eq(last_of("out/energy.csv", "time_s"), reached);
  expect_stretch(1 + reached, 1);
  ck_assert_int_eq(step_of(CHECKPOINT), 2);
  ASSERT_CONTAINS(test_read("out/report.html"), "is inverted");
  if (has_vtk)
    expect_uniform(body_fields(_i > 1 ? "out/f.pvtu" : "out/f.vtu"), "stress[0]",
                   along(1 + reached));

  BODY_RUN(2, "stretch.lua", "%s", crushed);
  job_expect_message("--restart");
  BODY_RUN(1, "stretch.lua", "%s --restart", crushed);
  expect_stretch(1 + reached, 1);
  BODY_RUN(0, "stretch.lua", "%s --restart %s", crushed,
           body_set("boundaries[2].value", LOAD("return t")));
  expect_stretch(2, 1);
  ck_assert_int_eq(test_csv_column("out/energy.csv", "time_s").count, 5);
}

/* Only one rank has the node that fails. */
START_TEST(a_load_that_fails_within_a_run_keeps_the_last_converged_state) {
  BODY_RUN(1, "bar.lua", "-n %d --set solver.max_cuts=1 %s", _i,
           body_set("boundaries[1].value",
                    LOAD("assert(y < 1 or t < 0.7 or t == 1, \"no data\") return { 0, 0, 0 }")));
  ASSERT_CONTAINS(job_output(), "beyond t = 0.625 s");
  ASSERT_CONTAINS(job_output(), "no data");
  ck_assert_double_eq_tol(body_number("totals.reactions[0].force[2]"), 0.0625, SOLVED);
  ck_assert_int_eq(step_of(CHECKPOINT), 2);
  ck_assert_int_eq(test_count_files("out", "f.*vtu"), _i > 1 ? _i + 1 : 1);
}

START_TEST(a_newton_that_does_not_converge_names_the_place) {
  BODY_RUN(1, "bar.lua", "--set solver.max_iterations=1 --set solver.max_cuts=2");
  ASSERT_CONTAINS(job_output(), "Newton's residual is ");
  ASSERT_CONTAINS(job_output(), "the largest force out of balance is at (");
  ck_assert_int_eq(summary_count("totals.cuts"), 2);
  ck_assert_double_eq(body_number("totals.max_displacement"), 0);
}

START_TEST(a_linear_system_that_does_not_converge_cuts_the_step) {
  BODY_RUN(1, "bar.lua", "--set solver.max_linear_iterations=1 --set solver.max_cuts=2");
  ASSERT_CONTAINS(job_output(), "the linear system has no solution");
  ck_assert_int_eq(summary_count("totals.cuts"), 2);
}

/* Of two ranks, the second alone fails. */
START_TEST(a_linear_solver_that_lacks_memory_ends_the_run_with_no_cut) {
  JOB_RUN(1,
          "env FAILING_RANK=%d LD_PRELOAD=./starved.so kerf run bar.lua -o out --target "
          "\"$TARGET\" -n %d",
          _i - 1, _i);
  job_expect_message("kerf: hypre cannot run BoomerAMG: [Memory error]");
  ck_assert_str_eq(summary_text("status"), "failed");
  ck_assert_int_eq(summary_count("totals.cuts"), 0);
}

START_TEST(a_matrix_that_hypre_rejects_on_one_rank_cuts_the_step_on_both) {
  JOB_RUN(1, "env FAILING_RANK=1 REJECTING=1 LD_PRELOAD=./starved.so kerf run bar.lua -o out "
             "--target \"$TARGET\" -n 2 --set solver.max_cuts=2");
  ASSERT_CONTAINS(job_output(), "hypre cannot set up BoomerAMG on another rank");
  ck_assert_int_eq(summary_count("totals.cuts"), 2);
}

START_TEST(monitors_may_pass_the_soft_limit_on_open_files_but_not_the_hard) {
  SHELL("sed 's/^return/local case =/' stretch.lua > many.lua && echo 'for i = 1, 200 do "
        "case.monitors[i] = { type = \"points\", name = \"p\" .. i, at = { { 1, 0, 0 } } } end "
        "return case' >> many.lua");
  JOB_RUN(0, "sh -c 'ulimit -Sn 128 && kerf run many.lua -o out --target \"$TARGET\"'");
  ck_assert_double_eq_tol(last_of("out/p200.csv", "ux1"), 0.25, SOLVED);
  const char *before = fingerprint("out");
  JOB_RUN(2, "sh -c 'ulimit -n 128 && kerf run many.lua -o out --target \"$TARGET\"'");
  job_expect_message("monitors: 200 of them keep a table open");
  ck_assert_str_eq(fingerprint("out"), before);
}

START_TEST(the_starter_is_checked_and_then_solved) {
  const char *output = NULL;
  SHELL("kerf new solid > case.lua");
  ck_assert_int_eq(test_shell(&output, "kerf check case.lua --target \"$TARGET\""), 0);
  ASSERT_CONTAINS(output, "1275 DoFs at order 2");
  ck_assert_int_eq(test_count_files(".", "*.out"), 0);
  BODY_RUN(0, "case.lua", "--set turn=90");
  ck_assert_int_eq(test_count_files("out", "bar_*.vtu"), 6);
}

START_TEST(the_example_of_the_docs_runs) {
  SHELL("sed -n '/^```lua/,/^```/{/```/!p}' solid.md > case.lua");
  BODY_RUN(0, "case.lua", " ");
  ck_assert_double_eq_tol(body_number("totals.reactions[0].force[2]"), 0.5, SOLVED);
}

START_TEST(a_bound_solver_takes_new_numbers_but_no_new_model) {
  SHELL("cp stretch.lua case.lua");
  job_build("");
  JOB_RUN(0, SOLVER " --set 'boundaries[2].value=0.5' --set 'mesh.box.cells={ 3, 2, 1 }'");
  expect_stretch(1.5, 1);
  JOB_RUN(2, SOLVER " --set 'materials[1].model=hencky'");
  job_expect_message("the case now needs other kernels");
}

/* It is saved as on Windows, beside a case in another folder. */
START_TEST(gents_rubber_from_the_docs_gives_its_closed_form) {
  const double stretch = 1.25, first = stretch * stretch - 1, limit = 2;
  const double stress = limit / (limit - first) * stretch + (4 * log(stretch) - 1) / stretch;
  SHELL("mkdir cases && cp stretch.lua cases");
  SHELL("(printf '\\357\\273\\277' && sed -n '/^```lua/,/^```/{/```/!s/$/\\r/p}' "
        "solid_materials.md) > 'cases/my \"gel\".lua'");
  const char *words = body_set(
      "materials[1]", "{ on = \"rest\", model = [[my \"gel\".lua]], bulk = 4, mu = 1, limit = 2 }");
  BODY_RUN(0, "cases/stretch.lua", "%s --set order=1 --set solver.type=direct", words);
  ck_assert_double_eq_tol(body_number("totals.reactions[1].force[0]"), stress, SOLVED);
  body_expect_refusal("cases/stretch.lua", test_format("%s --set 'materials[1].limit=0'", words),
                      "limit: is 0");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Solid runs");
  TCase *tests = body_case(suite, "runs");
  const int ranks = test_is_long() ? 3 : 1;
  has_vtk = test_has_vtk("a solid's fields");
  tcase_add_test(tests, a_run_writes_its_tables_report_and_graphs);
  if (has_vtk)
    tcase_add_test(tests, vtk_reads_a_uniform_stretch_in_millimetres);
  tcase_add_test(tests, any_two_elastic_constants_give_one_material);
  tcase_add_test(tests, a_load_of_time_alone_may_branch_or_look_up_its_steps);
  tcase_add_test(tests, a_clamp_may_compare_positions);
  tcase_add_test(tests, a_step_that_fails_is_cut_and_the_run_succeeds);
  tcase_add_test(tests, an_inverted_cell_cuts_the_step);
  tcase_add_loop_test(tests, if_cuts_do_not_help_the_last_converged_state_is_kept, 1, ranks + 1);
  tcase_add_loop_test(tests, a_load_that_fails_within_a_run_keeps_the_last_converged_state,
                      test_is_long() ? 1 : 2, 3);
  tcase_add_test(tests, a_newton_that_does_not_converge_names_the_place);
  tcase_add_test(tests, a_linear_system_that_does_not_converge_cuts_the_step);
  tcase_add_loop_test(tests, a_linear_solver_that_lacks_memory_ends_the_run_with_no_cut, 1, 3);
  tcase_add_test(tests, a_matrix_that_hypre_rejects_on_one_rank_cuts_the_step_on_both);
  tcase_add_test(tests, monitors_may_pass_the_soft_limit_on_open_files_but_not_the_hard);
  tcase_add_test(tests, the_starter_is_checked_and_then_solved);
  tcase_add_test(tests, a_bound_solver_takes_new_numbers_but_no_new_model);
  tcase_add_test(tests, gents_rubber_from_the_docs_gives_its_closed_form);
  if (!test_is_long())
    return suite;
  tcase_add_test(tests, a_rotation_has_its_centre_in_mesh_units);
  tcase_add_test(tests, the_example_of_the_docs_runs);
  tcase_add_test(tests, traced_loads_take_mesh_units_and_the_time);
  if (has_vtk)
    tcase_add_test(tests, vtk_reads_the_plastic_strain_of_a_uniform_stretch);
  return suite;
}
