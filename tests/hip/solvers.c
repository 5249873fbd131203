/* Whole programs from the HIP text: linked for AMD's cards, and run on the emulator. */
#include "tests/apps/kerf/sample.h"
#include "tests/hip/amd.h"
#include "tests/support/outputs.h"

#include <math.h>
#include <stdlib.h>

static const char *output;

static const char *maxwell_case(void) {
  return test_format("'%s' --set order=2", sample_case(SAMPLE_BOX));
}

/* Multigrid has twice the kernels to compile. */
static const char *poisson_case(void) {
  const char *path = test_write(
      "square.lua", "return {\n"
                    "  problem = 'poisson', order = 3,\n"
                    "  mesh = { box = { cells = { 5, 4 }, element = 'quad' } },\n"
                    "  source = function(x, y) return math.sin(3 * x) + y end,\n"
                    "  boundaries = { { on = 'rest', type = 'dirichlet', value = 0 } },\n"
                    "  solver = { tolerance = 1e-13 },\n"
                    "}\n");
  return test_format("'%s' --set solver.type=%s", path, test_is_long() ? "multigrid" : "jacobi");
}

START_TEST(solver_links_with_a_code_object_and_needs_a_gpu) {
  const char *architecture = _i / 2 ? "gfx942" : "gfx90a", *solver = test_path("solver");
  ASSERT_STATUS(test_shell(&output, "build/bin/kerf build %s --target hip:%s -o '%s'",
                           _i % 2 ? poisson_case() : maxwell_case(), architecture, solver),
                0, output);
  ASSERT_STATUS(test_shell(&output, "grep -c amdgcn-amd-amdhsa--%s '%s'", architecture, solver), 0,
                output);
  setenv("ROCR_VISIBLE_DEVICES", "", 1);
  ASSERT_STATUS(test_shell(&output, "'%s' -o '%s'", solver, test_path("out")), 2, output);
  ASSERT_CONTAINS(output, test_format("hip:%s cannot run here", architecture));
}
END_TEST

/* Returns the summary. */
static const char *solve(const char *problem, const char *options, const char *folder) {
  ASSERT_STATUS(
      test_shell(&output, "build/bin/kerf run %s %s -o '%s'", problem, options, test_path(folder)),
      0, output);
  return test_read(test_path(test_format("%s/summary.json", folder)));
}

/* With a given step, the two differ by the rounding of 80 evaluations. */
START_TEST(maxwell_on_two_emulated_gpus_agrees_with_the_processor) {
  const char *problem = test_format("%s --set time.step=5e-11", maxwell_case());
  solve(problem, "--target cpu", "cpu");
  const char *summary =
      solve(problem, "--target emu:hip -n 2 --set parallel.executor=graph", "emulated");
  ck_assert_str_eq(test_json_text(summary, "target"), "emu:hip:gfx90a");
  ck_assert_double_eq(test_json_number(summary, "ranks"), 2);
  const double expected = test_csv_column(test_path("cpu/p.csv"), "Ex").values[20];
  ck_assert_double_ne(expected, 0);
  ck_assert_double_eq_tol(test_csv_column(test_path("emulated/p.csv"), "Ex").values[20], expected,
                          1e-11 * fabs(expected));
}
END_TEST

/* Each reduces the residual by 1e-13, and the condition number is under 1e3. */
START_TEST(poisson_on_an_emulated_gpu_agrees_with_the_processor) {
  const char *expected = solve(poisson_case(), "--target cpu", "cpu");
  const char *summary = solve(poisson_case(), "--target emu:hip", "emulated");
  ck_assert_str_eq(test_json_text(summary, "target"), "emu:hip:gfx90a");
  ck_assert_double_eq_tol(test_json_number(summary, "totals.energy") /
                              test_json_number(expected, "totals.energy"),
                          1, 1e-10);
}
END_TEST

static const char *const bench = "build/bin/kerf bench maxwell --order 3 --target emu:hip --knob "
                                 "schedule=thread --knob form=tiled --dofs 19440 --repeats 0";

/* The first barrier lets a tile be read, and the second lets it be overwritten. Number 0 is none.
 */
START_TEST(a_kernel_that_loses_a_barrier_fails_its_check) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  test_replace_tool("g++", test_format("for word; do case $word in kerf_maxwell_*.hip)\n"
                                       "  awk '!/__syncthreads/ || ++seen != %d' $word > less &&\n"
                                       "    mv less $word\n"
                                       "esac; done\n"
                                       "real \"$@\"",
                                       _i));
  ASSERT_STATUS(test_shell(&output, "%s", bench), _i ? 1 : 0, output);
  ASSERT_CONTAINS(output, _i ? "reference" : "error");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("HIP solvers");
  TCase *emulated = test_case(suite, "emulated"), *linked = test_case(suite, "linked");
  tcase_add_test(emulated, maxwell_on_two_emulated_gpus_agrees_with_the_processor);
  tcase_add_test(emulated, poisson_on_an_emulated_gpu_agrees_with_the_processor);
  tcase_add_loop_test(emulated, a_kernel_that_loses_a_barrier_fails_its_check, !test_is_long(),
                      test_is_long() ? 3 : 2);
  if (test_has_hipcc("gfx90a", "solvers for gfx90a"))
    tcase_add_loop_test(linked, solver_links_with_a_code_object_and_needs_a_gpu, 0,
                        test_is_long() ? 2 : 1);
  if (test_is_long() && test_has_hipcc("gfx942", "solvers for gfx942"))
    tcase_add_loop_test(linked, solver_links_with_a_code_object_and_needs_a_gpu, 2, 4);
  return suite;
}
