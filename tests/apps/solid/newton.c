/* Newton's rate in `kerf run`, with direct factors and with multigrid. */
#include "tests/apps/solid/samples.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

/* A block is sheared ever further, while it is stretched and then partly let go. */
static const char *const CASE =
    "return {\n"
    "  problem = 'solid', order = %d,\n"
    "  mesh = { box = { cells = { 2, 2, 2 }, size = { 1, 1, 1 }, element = 'hex' } },\n"
    "  analysis = { type = 'quasistatic', steps = 3 },\n"
    "  materials = { { on = 'rest', model = '%s', %s } },\n"
    "  boundaries = { { on = 'xmin', type = 'clamp' }, { on = 'xmax', type = 'clamp',\n"
    "    value = function(_, _, _, t) return { 0.6 * t * (1.2 - t), 0.3 * t, 0.2 * t * t } end } "
    "},\n"
    "  solver = { type = '%s', tolerance = 1e-13 },\n"
    "}\n";

enum { WITH_MULTIGRID = 2 }; /* the first samples, once more */

static const char *run(const sample *own, bool direct) {
  const char *output;
  const char *file =
      test_write("case.lua", test_format(CASE, direct ? 1 : 2, own->name, own->constants,
                                         direct ? "direct" : "multigrid"));
  ck_assert_msg(TEST_KERF(&output, "run", file, "--target", "cpu", "-o", test_path("out")) == 0,
                "%.2000s", output);
  ck_assert_double_eq(test_json_number(test_read(test_path("out/summary.json")), "totals.cuts"), 0);
  return test_path("out/convergence.csv");
}

/* The moduli are about 1, so the next residual is some ten times the square of the last, or else
 * rounding. A Jacobian that was off by 1e-3 would leave more. */
START_TEST(newton_converges_quadratically) {
  const sample *own = &SAMPLES[_i % KERF_COUNT(SAMPLES)];
  const char *table = run(own, _i < KERF_COUNT(SAMPLES));
  const test_series iterations = test_csv_column(table, "iteration");
  const double *residuals = test_csv_column(table, "residual_n").values;
  int steps = 0;
  for (int i = 1; i < iterations.count; i++) {
    if (iterations.values[i] > 0)
      ck_assert_msg(residuals[i] <= 100 * residuals[i - 1] * residuals[i - 1] + 1e-13,
                    "%s, at row %d of %.2000s", own->name, i, test_read(table));
    ck_assert_double_le(iterations.values[i], 7);
    steps += residuals[i] < 1e-12 && (i + 1 == iterations.count || iterations.values[i + 1] == 0);
  }
  ck_assert_int_eq(steps, 3);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("Newton");
  tcase_add_loop_test(test_case(suite, "rate"), newton_converges_quadratically, 0,
                      test_is_long() ? KERF_COUNT(SAMPLES) + WITH_MULTIGRID : 1);
  return suite;
}
