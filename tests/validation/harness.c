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
  setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0); /* other tests share the cores */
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
  ck_assert_double_gt(peak_of(series_of(expected, name, "Ey")), 0);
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

void add_sweep(TCase *tests, const TTest *test, int sampled, int all) {
  tcase_add_loop_test(tests, test, 0, test_is_long() ? all : sampled);
}
