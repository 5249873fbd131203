/* The Poisson solver against exact solutions, its iteration counts, and what it must refuse.
 * KERF_TEST_TARGET names the target, in place of the processor. */
#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *output;

/* The words are split by a shell. They may name a target. */
static int run(const char *name, const char *words) {
  const char *target = getenv("KERF_TEST_TARGET") ? getenv("KERF_TEST_TARGET") : "cpu";
  const char *line = test_format("build/bin/kerf run tests/validation/%s.lua -o '%s' %s%s %s", name,
                                 test_path("out"), strstr(words, "--target") ? "" : "--target ",
                                 strstr(words, "--target") ? "" : target, words);
  return test_run((const char *const[]){"sh", "-c", line, NULL}, &output);
}

/* Gives the summary. */
static const char *solve(const char *name, const char *words) {
  const int status = run(name, words);
  ck_assert_msg(status == 0, "%s: %.2000s", words, output);
  return test_read(test_path("out/summary.json"));
}

static double total(const char *summary, const char *key) {
  return test_json_number(summary, test_format("totals.%s", key));
}

typedef struct {
  const char *element;
  int order, size;
} configuration;

/* The size is the coarser of two refinements. */
static const configuration curved[] = {
    {"hex", 2, 1},  {"tet", 3, 0}, {"quad", 4, 2}, {"tri", 1, 3},  {"hex", 1, 2},  {"hex", 3, 1},
    {"hex", 4, 1},  {"hex", 6, 1}, {"hex", 8, 0},  {"tet", 1, 2},  {"tet", 2, 1},  {"tet", 4, 1},
    {"tet", 6, 0},  {"tet", 8, 0}, {"quad", 1, 3}, {"quad", 2, 2}, {"quad", 3, 2}, {"quad", 6, 1},
    {"quad", 8, 0}, {"tri", 2, 2}, {"tri", 3, 2},  {"tri", 4, 2},  {"tri", 6, 1},  {"tri", 8, 0}};

/* Meshes this coarse miss the rate by a few percent of it. */
START_TEST(error_falls_at_order_plus_one_on_curved_cells) {
  const configuration *own = &curved[_i];
  double errors[2];
  for (int i = 0; i < 2; i++) {
    const char *summary =
        solve("bend", test_format("--set element=%s --set order=%d --set mesh.refine=%d",
                                  own->element, own->order, own->size + i));
    ck_assert_str_eq(test_json_text(summary, "geometry"), "stored");
    errors[i] = total(summary, "l2_error");
  }
  const double rate = log2(errors[0] / errors[1]);
  printf("%s, order %d: error %.2e, rate %.2f\n", own->element, own->order, errors[1], rate);
  ck_assert_double_gt(rate, 0.93 * (own->order + 1));
}
END_TEST

/* The manifest has 3.844459 pF for true circles. */
START_TEST(coaxial_line_has_its_capacitance) {
  const double capacitance = 2 * total(solve("coax", ""), "energy");
  printf("capacitance %.6g pF\n", 1e12 * capacitance);
  ck_assert_double_eq_tol(capacitance / 3.844459e-12, 1, 2e-3);
}
END_TEST

/* The size is the smaller box's side. The larger has over a hundred times the cells. */
static const configuration boxes[] = {{"hex", 2, 4}, {"quad", 7, 4}, {"hex", 3, 4}, {"hex", 4, 4},
                                      {"hex", 5, 2}, {"hex", 6, 2},  {"hex", 7, 2}, {"hex", 8, 2},
                                      {"tet", 2, 4}, {"tet", 3, 4},  {"tet", 5, 2}, {"tri", 2, 4},
                                      {"tri", 8, 4}};

/* The plain residual is another norm than the solver's, and may be some tens of times larger. */
START_TEST(multigrid_needs_twelve_iterations_at_most) {
  const configuration *own = &boxes[_i];
  const int larger = own->size * (own->element[0] == 'h' || own->element[1] == 'e' ? 5 : 12);
  const int runs[][2] = {{own->size, 1}, {larger, 1}, {larger, 4}};
  for (int i = 0; i < KERF_COUNT(runs); i++) {
    const char *summary =
        solve("box", test_format("--set element=%s --set order=%d --set n=%d -n %d", own->element,
                                 own->order, runs[i][0], runs[i][1]));
    ck_assert_str_eq(test_json_text(summary, "cycle_precision"), "f32");
    ck_assert_double_le(total(summary, "iterations"), 12);
    ck_assert_double_le(total(summary, "reduction"), 1e-8);
    ck_assert_double_le(total(summary, "residual"), 1e-6);
  }
}
END_TEST

static const char *const methods[] = {
    "-n 3 --set parallel.executor=random",
    "-n 2 --set parallel.exchange=blocking --set parallel.executor=random",
    "-n 2 --target emu:cuda",
    "--set solver.krylov=gmres -n 2",
    "--set solver.type=jacobi --set solver.geometry=nodes",
    "-n 7",
    "-n 3 --set parallel.exchange=nonblocking --set parallel.staging=pinned",
    "-n 3 --target emu:cuda --set parallel.executor=random",
    "-n 3 --target emu:cuda --set solver.scatter=colored",
    "--set solver.scatter=atomic",
    "--set solver.precision=f64",
    "--set solver.type=jacobi --set solver.krylov=gmres"};
static const char *const elements[] = {"quad", "tri", "hex", "tet"};

/* Each reduces the residual by 1e-13, and the condition number is under 1e3. */
START_TEST(every_method_gives_the_same_solution) {
  const char *mesh = test_format("--set element=%s --set order=%d --set mesh.refine=1",
                                 elements[_i / KERF_COUNT(methods)], test_is_long() ? 4 : 2);
  const char *plain = solve("bend", mesh),
             *other = solve("bend", test_format("%s %s", mesh, methods[_i % KERF_COUNT(methods)]));
  ck_assert_double_eq(test_json_number(other, "dofs"), test_json_number(plain, "dofs"));
  ck_assert_double_eq_tol(total(other, "l2_error"), total(plain, "l2_error"), 1e-10);
  ck_assert_double_eq_tol(total(other, "energy") / total(plain, "energy"), 1, 1e-10);
}
END_TEST

/* With u = 0 on a square of side L, the centre has 0.0736713533 f L^2 / k. */
START_TEST(any_units_fit_single_precision) {
  static const struct {
    const char *words;
    double scale, tolerance;
  } cases[] = {{"--set mesh.unit=nm --set coefficient=1e-11 --set source=1e-20", 1e-27, 1e-7},
               {"--set 'mesh.box.size={1e-9,1e-9}' --set coefficient=1e30", 1e-48, 1e-7},
               {"--set 'mesh.box.size={1e6,1e6}' --set source=1e40", 1e52, 1e-7},
               {"--set mesh.unit=nm --set precision=f32", 1e-18, 1e-5}};
  const char *summary =
      solve("box", test_format("--set element=quad --set order=7 --set n=8 %s", cases[_i].words));
  ck_assert_double_eq_tol(total(summary, "max_value") / cases[_i].scale / 0.0736713533, 1,
                          cases[_i].tolerance);
}
END_TEST

#define ISLANDS "--set 'mesh={file=\"islands.geo\",unit=\"m\",cell_size=0.4}' "
#define GROUNDED                                                                                   \
  "--set 'boundaries={{on=\"ground\",type=\"dirichlet\"},{on=\"rest\",type=\"neumann\"}}' "

static const struct {
  const char *words;
  int status;
  const char *cause;
} faults[] = {
    {"--set 'boundaries[1].type=neumann'", 2, "the problem is singular"},
    {"--set 'boundaries[1]={on=\"rest\",type=\"robin\",alpha=0}'", 2, "the problem is singular"},
    {ISLANDS GROUNDED "-n 3", 2, "has the point (2"},
    {ISLANDS GROUNDED "--set 'materials={{on=\"near\",mass=1},{on=\"far\"}}'", 2, "singular"},
    {"--set coefficient=0", 2, "coefficient"},
    {"--set 'coefficient=function(x) return x - 0.1 end' -n 2", 2,
     "coefficient: is not positive near (0"},
    {"--set 'mass=function(x) return 0.9 - x end'", 2, "mass: is negative near"},
    {"--set 'boundaries[1]={on=\"rest\",type=\"robin\",alpha=function(x) return x - 0.5 end}'", 2,
     "alpha is negative"},
    {"--set 'source=function(x) return math.log(x - 0.5) end'", 2, "is not finite near"},
    {"--set 'boundaries[1].value=function(x) return 1 / x end'", 2,
     "Dirichlet value is not finite near (0,"},
    {"--set 'exact=function(x) return math.sqrt(x - 0.5) end'", 2, "exact: is not finite"},
    {"--set solver.max_iterations=2", 1, "after 2 iterations"},
    {"--set solver.max_iterations=2 --set solver.krylov=gmres -n 2", 1, "after 2 iterations"},
    {"--set element=tri --set solver.geometry=cartesian", 2, "not all boxes"}};

START_TEST(fault_is_named_and_never_succeeds) {
  const int status =
      run("box", test_format("--set element=quad --set order=1 --set n=16 %s", faults[_i].words));
  ck_assert_msg(status == faults[_i].status, "status %d: %.2000s", status, output);
  ASSERT_CONTAINS(output, faults[_i].cause);
}
END_TEST

/* With no flux, u = source / mass. */
START_TEST(mass_alone_makes_a_problem_regular) {
  const char *summary = solve("box", "--set element=quad --set order=1 --set n=16 --set mass=1e-6 "
                                     "--set 'boundaries[1].type=neumann'");
  ck_assert_double_eq_tol(total(summary, "min_value") * 1e-6, 1,
                          1e-6); /* the condition number is 1e9 */
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("Poisson");
  TCase *rates = test_case(suite, "rates"), *counts = test_case(suite, "iterations");
  TCase *same = test_case(suite, "methods"), *refusals = test_case(suite, "faults");
  TEST_ADD_SAMPLE(rates, error_falls_at_order_plus_one_on_curved_cells, KERF_COUNT(curved), 15);
  if (test_has_shared_data("coaxial_line_has_its_capacitance"))
    tcase_add_test(rates, coaxial_line_has_its_capacitance);
  TEST_ADD_SAMPLE(counts, multigrid_needs_twelve_iterations_at_most, KERF_COUNT(boxes), 1);
  TEST_ADD_SAMPLE(counts, any_units_fit_single_precision, 4, 0, 2, 3);
  TEST_ADD_SAMPLE(same, every_method_gives_the_same_solution,
                  KERF_COUNT(methods) * KERF_COUNT(elements), 0, 2, 3);
  tcase_add_loop_test(refusals, fault_is_named_and_never_succeeds, 0, KERF_COUNT(faults));
  tcase_add_test(refusals, mass_alone_makes_a_problem_regular);
  return suite;
}
