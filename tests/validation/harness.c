#include "tests/validation/harness.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const method METHODS[METHOD_COUNT] = {[UPWIND_RK4] = {"upwind", "rk4"},
                                      [CENTERED_LEAPFROG] = {"centered", "leapfrog"},
                                      [UPWIND_LEAPFROG] = {"upwind", "leapfrog"},
                                      [CENTERED_RK4] = {"centered", "rk4"}};

const char *method_name(int index) {
  return test_format("%s %s", METHODS[index].flux, METHODS[index].scheme);
}

bool is_centered(int method_index) {
  return strcmp(METHODS[method_index].flux, "centered") == 0;
}

const char *mesh_file(const char *path, const char *unit) {
  char whole[PATH_MAX];
  ck_assert_msg(realpath(path, whole) != NULL, "there is no %s", path);
  return test_format("file = [[%s]], unit = '%s'", whole, unit);
}

const char *mesh_cube(int bricks) {
  return test_format("box = { cells = { %d, %d, %d }, size = { 1, 1, 1 }, element = 'tet' }",
                     bricks, bricks, bricks);
}

static const char *or_else(const char *given, const char *usual) {
  return given ? given : usual;
}

static const char *case_text(const scenario *setup) {
  return test_format(
      "local forms = (function()\n%s\nend)()\n"
      "return {\n  problem = 'maxwell', order = %d, flux = '%s',\n  mesh = { %s },\n"
      "  materials = { %s },\n  boundaries = { %s },\n  sources = { %s },\n  monitors = { %s },\n"
      "  time = { scheme = '%s', %s },\n  initial = %s,\n  exact = %s,\n  %s\n}\n",
      test_read("tests/validation/forms.lua"), setup->order ? setup->order : USUAL_ORDER,
      METHODS[setup->method].flux, setup->mesh,
      or_else(setup->materials, "{ on = 'rest', eps_r = 1 }"),
      or_else(setup->boundaries, "{ on = 'rest', type = 'pec' }"), or_else(setup->sources, ""),
      or_else(setup->monitors, ""), METHODS[setup->method].scheme, setup->time,
      or_else(setup->initial, "nil"), or_else(setup->exact, "nil"), or_else(setup->more, ""));
}

const char *write_case(scenario setup) {
  return test_write("case.lua", case_text(&setup));
}

const char *target_of(scenario setup) {
  return or_else(setup.target, or_else(getenv("KERF_TEST_TARGET"), "cpu"));
}

static outcome next_outcome(void) {
  static int runs;
  return (outcome){.folder = test_path(test_format("case%d.out", ++runs))};
}

outcome attempt(scenario setup) {
  outcome run = next_outcome();
  run.status = TEST_KERF(&run.output, "run", write_case(setup), "-o", run.folder, "--target",
                         target_of(setup), "-n", test_format("%d", setup.ranks ? setup.ranks : 1));
  return run;
}

outcome attempt_alone(const char *solver, int ranks, const char *setting) {
  static const char launcher[] =
      "exec mpirun --allow-run-as-root --oversubscribe --bind-to none --quiet --mca plm isolated"
      " --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader"
      " --mca odls_base_sigkill_timeout 0"
      " --mca btl_vader_single_copy_mechanism none -n \"$0\" \"$@\"";
  outcome run = next_outcome();
  const char *const argv[] = {"sh",    "-c", launcher,   test_format("%d", ranks),
                              solver,  "-o", run.folder, setting ? "--set" : NULL,
                              setting, NULL};
  run.status = test_run(argv, &run.output);
  return run;
}

outcome succeeded(outcome run) {
  ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.output);
  ck_assert_str_eq(test_json_text(summary_of(run), "status"), "done");
  return run;
}

outcome solve(scenario setup) {
  return succeeded(attempt(setup));
}

void assert_same_probe(outcome run, outcome expected, const char *name) {
  const char *found = test_read(test_format("%s/%s.csv", run.folder, name));
  const char *wanted = test_read(test_format("%s/%s.csv", expected.folder, name));
  ck_assert_double_gt(
      peak_of(series_of(expected, name, "Ey")) + peak_of(series_of(expected, name, "Ez")), 0);
  size_t line = 0;
  for (size_t i = 0; found[i] && found[i] == wanted[i]; i++)
    line = found[i] == '\n' ? i + 1 : line;
  ck_assert_msg(strcmp(found, wanted) == 0, "%s.csv on %g ranks has\n%.*s\nin place of\n%.*s", name,
                summary_number(run, "ranks"), (int)strcspn(found + line, "\n"), found + line,
                (int)strcspn(wanted + line, "\n"), wanted + line);
}

const char *summary_of(outcome run) {
  return test_read(test_format("%s/summary.json", run.folder));
}

double summary_number(outcome run, const char *path) {
  return test_json_number(summary_of(run), path);
}

test_series series_of(outcome run, const char *name, const char *column) {
  const test_series series = test_csv_column(test_format("%s/%s.csv", run.folder, name), column);
  ck_assert_int_ge(series.count, 2);
  return series;
}

test_series energy_of(outcome run, const char *part) {
  const bool flat = summary_number(run, "dimension") == 2;
  return series_of(run, "energy", test_format("%s_j%s", part, flat ? "_per_m" : ""));
}

double last_of(test_series series) {
  return series.values[series.count - 1];
}

double worse(double a, double b) {
  return a > b || isnan(a) ? a : b;
}

double peak_of(test_series series) {
  double peak = 0;
  for (int i = 0; i < series.count; i++)
    peak = worse(peak, fabs(series.values[i]));
  return peak;
}

double distance(test_series coarse, test_series fine, int stride) {
  ck_assert_int_eq(fine.count - 1, (coarse.count - 1) * stride);
  double largest = 0;
  for (int i = 0; i < coarse.count; i++)
    largest = worse(largest, fabs(coarse.values[i] - fine.values[i * stride]));
  return largest;
}

static const char *const COMPONENTS[] = {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"};

double trace_distance(outcome coarse, outcome fine, int stride) {
  double gap = 0, peak = 0;
  for (int c = 0; c < 6; c++) {
    const test_series a = series_of(coarse, "p", COMPONENTS[c]);
    const test_series b = series_of(fine, "p", COMPONENTS[c]);
    gap = worse(gap, (c < 3 ? 1 : Z0) * distance(a, b, stride));
    peak = worse(peak, (c < 3 ? 1 : Z0) * peak_of(b));
  }
  return gap / peak;
}

static void report(bool holds, double figure, const char *relation, double bound,
                   const char *format, va_list arguments) {
  char name[256];
  vsnprintf(name, sizeof name, format, arguments);
  printf("  %-76s %10.3g  %s %.3g\n", name, figure, relation, bound);
  fflush(stdout);
  ck_assert_msg(holds, "%s is %.6g, not %s %g", name, figure, relation, bound);
}

void expect_below(double figure, double bound, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(figure <= bound, figure, "<=", bound, format, arguments);
  va_end(arguments);
}

void expect_above(double figure, double bound, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(figure >= bound, figure, ">=", bound, format, arguments);
  va_end(arguments);
}

/* Leapfrog's discrete energy is constant even while its field explodes, so watch each part. */
double growth(outcome run) {
  const double first = energy_of(run, "energy").values[0];
  return worse(peak_of(energy_of(run, "electric")), peak_of(energy_of(run, "magnetic"))) / first;
}

void expect_stopped(outcome run, const char *cause) {
  ck_assert_msg(run.status == 1, "status %d: %.2000s", run.status, run.output);
  ASSERT_CONTAINS(run.output, cause);
  ck_assert_str_eq(test_json_text(summary_of(run), "status"), "failed");
}

/* A step 0.5% too long grows by a factor of 1.02 or more a step, or 10^8 in a thousand. */
void expect_tight_step(scenario setup, int steps, const char *name) {
  setup.time = test_format("steps = %d", steps);
  const outcome stable = solve(setup);
  const double step = summary_number(stable, "time_step_s");
  expect_below(growth(stable), 1.5, "growth at the automatic step %.4g: %s, %s", step, name,
               method_name(setup.method));
  ck_assert_double_le(summary_number(stable, "step_estimate_evaluations"), 40);

  setup.time = test_format("%s, step = %.17g, check_step = false", setup.time, 1.25 * step);
  expect_stopped(attempt(setup), "is growing");
}

double energy_drift(scenario setup, int steps) {
  setup.time = test_format("steps = %d", steps);
  const outcome run = solve(setup);
  const test_series energy = energy_of(run, "energy");
  double drift = 0;
  for (int i = 0; i < energy.count; i++)
    drift = worse(drift, fabs(energy.values[i] / energy.values[0] - 1));
  ck_assert_double_eq(summary_number(run, "steps"), steps);
  return drift;
}

void match_modes(outcome run, int count, const double *exact, double spurious, double *errors) {
  const char *lines = test_json_text(summary_of(run), "results.modes");
  for (int mode = 0; mode < count; mode++)
    errors[mode] = -1;
  for (int line = 0; line < test_json_count(lines, ""); line++) {
    const double found = test_json_number(lines, test_format("[%d].frequency_hz", line));
    int mode = 0;
    for (int other = 1; other < count; other++)
      mode = fabs(found - exact[other]) < fabs(found - exact[mode]) ? other : mode;
    errors[mode] = worse(errors[mode], fabs(found / exact[mode] - 1));
    ck_assert_msg(errors[mode] < spurious, "%.9g Hz is spurious: %.2000s", found, run.output);
  }
  for (int mode = 0; mode < count; mode++)
    ck_assert_msg(errors[mode] >= 0, "%.9g Hz is missing: %.2000s", exact[mode], run.output);
}

void add_sweep(TCase *tests, const TTest *test, int sampled, int all) {
  tcase_add_loop_test(tests, test, 0, test_is_long() ? all : sampled);
}
