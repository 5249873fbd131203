/* The split of each resonance's Q between the scheme and the physics, and false resonances. */
#include "tests/validation/harness.h"

static const char dipole[] =
    "{ type = 'dipole', at = { 0.37, 0.41, 0.23 }, direction = { 1, 2, 3 }, "
    "band = { 1e8, 3e8 } }";
static const char listener[] =
    "{ type = 'resonances', name = 'm', at = { 0.69, 0.33, 0.31 }, band = { 1e8, 3e8 } }";

static scenario box(const char *materials, int method_index) {
  return (scenario){.mesh = "box = { cells = { 2, 2, 1 }, size = { 1.3, 1, 0.7 } }",
                    .materials = materials,
                    .sources = dipole,
                    .monitors = listener,
                    .time = "stop = 2e-7",
                    .method = method_index};
}

/* The unit cube, with a lossy layer. */
static scenario layered(double conductivity, int method_index) {
  scenario setup =
      box(test_format("{ on = 'upper', eps_r = 1.5, conductivity = %g }, { on = 'lower' }",
                      conductivity),
          method_index);
  setup.mesh = test_format("%s, cell_size = 0.5", mesh_file("tests/validation/cell.geo", "m"));
  setup.time = "stop = 1.5e-7";
  return setup;
}

static int mode_count(const char *summary) {
  return (int)test_json_count(summary, "results.m");
}

static double of_mode(const char *summary, int mode, const char *key) {
  return test_json_number(summary, test_format("results.m[%d].%s", mode, key));
}

static double nearest_quality(const char *summary, double frequency) {
  int best = 0;
  for (int i = 1; i < mode_count(summary); i++)
    if (fabs(of_mode(summary, i, "frequency_hz") - frequency) <
        fabs(of_mode(summary, best, "frequency_hz") - frequency))
      best = i;
  return of_mode(summary, best, "q");
}

START_TEST(an_even_loss_splits_exactly) {
  const double conductivity = 5e-6;
  const char *twin = summary_of(solve(box(NULL, UPWIND_RK4)));
  ck_assert(of_mode(twin, 0, "q_scheme") == of_mode(twin, 0, "q"));
  ck_assert(isnan(of_mode(twin, 0, "q_physical")) && !strstr(twin, "own damping"));
  const outcome run =
      solve(box(test_format("{ on = 'rest', conductivity = %g }", conductivity), UPWIND_RK4));
  const char *summary = summary_of(run);
  const double frequency = of_mode(summary, 0, "frequency_hz");
  /* The constants have 11 digits. */
  ck_assert_double_eq_tol(
      of_mode(summary, 0, "q_physical") * conductivity / (2 * M_PI * frequency * EPS0), 1, 1e-9);
  /* The loss changes the mode by about 1 / Q. */
  expect_below(fabs(of_mode(summary, 0, "q_scheme") / of_mode(twin, 0, "q") - 1), 1e-2,
               "the scheme's Q under an even loss, against the lossless Q");
  ck_assert_str_eq(test_json_text(summary, "results.m[0].q_estimated"), "false");
  ck_assert(series_of(run, "m", "q_scheme").values[0] == of_mode(summary, 0, "q_scheme"));
  ASSERT_CONTAINS(summary, "the scheme's own damping is over a tenth");
  ASSERT_CONTAINS(run.output, "physical Q");
  ASSERT_CONTAINS(test_read(test_format("%s/report.html", run.folder)), "scheme Q");
}

START_TEST(the_estimate_is_near_the_q_of_a_lossless_twin) {
  const int method_index = _i == 0 ? UPWIND_RK4 : UPWIND_LEAPFROG;
  const char *twin = summary_of(solve(layered(0, method_index)));
  const char *summary = summary_of(solve(layered(3e-4, method_index)));
  double worst = 0;
  ck_assert_int_ge(mode_count(summary), 3);
  for (int i = 0; i < mode_count(summary); i++) {
    const double scheme = of_mode(summary, i, "q_scheme");
    const double ratio = scheme / nearest_quality(twin, of_mode(summary, i, "frequency_hz"));
    worst = worse(worst, fmax(ratio, 1 / ratio));
    ck_assert_double_eq_tol(/* rounding */
                            of_mode(summary, i, "q") *
                                (1 / scheme + 1 / of_mode(summary, i, "q_physical")),
                            1, 1e-12);
  }
  ck_assert_str_eq(test_json_text(summary, "results.m[0].q_estimated"), "true");
  expect_below(worst, 3, "the factor by which the scheme's Q is off"); /* as the tables say */
}

START_TEST(the_estimate_survives_a_restart_on_other_ranks) {
  scenario setup = layered(3e-4, _i == 0 ? UPWIND_RK4 : UPWIND_LEAPFROG);
  setup.time = "steps = 3000";
  const double expected = of_mode(summary_of(solve(setup)), 0, "q_scheme");
  setup.more = "checkpoint = { every_steps = 10000 }";
  setup.time = "steps = 2176"; /* which is a step that measures */
  const outcome first = solve(setup);
  setup.time = "steps = 3000";
  const char *output = NULL;
  ck_assert_int_eq(TEST_KERF(&output, "run", write_case(setup), "-o", first.folder, "--target",
                             target_of(setup), "-n", "2", "--restart"),
                   0);
  ASSERT_CONTAINS(output, "resuming from step 2176");
  /* The power is a small difference of two sums, whose order depends on the ranks. */
  ck_assert_double_eq_tol(of_mode(summary_of(first), 0, "q_scheme") / expected, 1, 1e-8);
}

START_TEST(the_centred_flux_lists_no_mode_that_the_cavity_lacks) {
  scenario setup = box(NULL, CENTERED_LEAPFROG);
  setup.mesh = "box = { cells = { 3, 3, 2 }, size = { 1.3, 1, 0.7 } }";
  setup.sources = NULL;
  setup.initial = "function(x, y) return 0, 0, math.sin(math.pi * x / 1.3) * "
                  "math.sin(math.pi * y), 0, 0, 0 end";
  setup.time = "stop = 8e-7";
  const char *summary = summary_of(solve(setup));
  ck_assert_int_eq(mode_count(summary), 1);
  /* Leapfrog's error at the automatic step. */
  ck_assert_double_eq_tol(
      of_mode(summary, 0, "frequency_hz") / (LIGHT_SPEED / 2 * hypot(1 / 1.3, 1)), 1, 1e-3);
  ck_assert(isnan(of_mode(summary, 0, "q_scheme")));
  ASSERT_CONTAINS(summary, "weak lines are left out");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("maxwell_damping");
  TCase *tests = test_case(suite, "damping");
  tcase_add_test(tests, an_even_loss_splits_exactly);
  add_sweep(tests, the_estimate_is_near_the_q_of_a_lossless_twin, 1, 2);
  add_sweep(tests, the_estimate_survives_a_restart_on_other_ranks, 1, 2);
  tcase_add_test(tests, the_centred_flux_lists_no_mode_that_the_cavity_lacks);
  return suite;
}
