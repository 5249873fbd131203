/* S-parameters and their files, with a known network standing in for the solver. It is not
 * reciprocal, so a transposed matrix shows, and its ports reflect. */
#include "apps/maxwell/results.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

enum { STEPS = 600, PORT_LIMIT = 6 };

static const double step = 1e-11, delay = 0.13e-9, rounding = 1e-12;
static const double frequencies[] = {1e9, 2e9, 3e9};

static kerf_error error;

typedef struct {
  int ports;
  const char *keys[PORT_LIMIT]; /* further ones of each port; its resistance is 50 if NULL */
  double gain;                  /* times the matrix; 0 stands for 1 */
  bool reciprocal;
  int stopped; /* the port, from 1, in whose excitation the run stops */
  const char *more;
} network;

static double entry(const network *which, int to, int from) {
  const double uneven = which->reciprocal ? 0.03 : 0.011;
  return (which->gain ? which->gain : 1) * (0.02 + 0.03 * to + uneven * from);
}

static const char *case_of(const network *which) {
  static const char *const faces[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  const char *ports = "";
  for (int p = 0; p < which->ports; p++)
    ports =
        test_format("%s { on = '%s', type = 'lumped', direction = { %d, 0, %d }, %s },", ports,
                    faces[p], p >= 4, p < 4, which->keys[p] ? which->keys[p] : "resistance = 50");
  return test_format(
      "return { problem = 'maxwell', order = 2, time = { steps = %d }, "
      "mesh = { box = { cells = { 2, 2, 2 } }, unit = 'cm' }, materials = { { on = 'rest' } }, "
      "boundaries = { { on = 'rest', type = 'pec' } }, ports = { %s }, "
      "frequencies = { 3e9, 1e9, 2e9, 1e9 }, %s }",
      STEPS, ports, which->more ? which->more : "");
}

static double pulse(double time) {
  const double s = (time - 2e-9) / 0.1e-9;
  return s * exp(-s * s / 2);
}

/* The other ports that have `excite` send in a fifth as much, a little later. */
static double incident(const maxwell_case *spec, int port, double time) {
  return port == maxwell_case_excited(spec) ? pulse(time)
         : spec->ports[port].excite         ? 0.2 * pulse(time - 0.07e-9 * port)
                                            : 0;
}

static void excite(const network *which, const maxwell_model *model, maxwell_results *results) {
  for (int n = 0; n <= STEPS; n++) {
    double values[PORT_LIMIT][2];
    for (int to = 0; to < which->ports; to++) {
      const double root = sqrt(model->spec->ports[to].resistance);
      double in = incident(model->spec, to, n * step), out = 0;
      for (int from = 0; from < which->ports; from++)
        out += entry(which, to, from) * incident(model->spec, from, n * step - delay);
      values[to][0] = (in + out) * root;
      values[to][1] = (in - out) / root;
    }
    ASSERT_OK(maxwell_results_ports(results, (const double(*)[2])values, &error));
  }
}

/* Gives the summary. */
static const char *run(const network *which, const char *name) {
  maxwell_run facts = {.target = "",
                       .device = "",
                       .schedule = "",
                       .step = step,
                       .planned_steps = STEPS,
                       .steps = STEPS};
  case_file *file = NULL;
  maxwell_case spec;
  maxwell_model model;
  maxwell_results *results = NULL;
  kerf_text digest = {0};
  ASSERT_OK(case_open("case.lua", case_of(which), (const char *[]){NULL}, &file, &error));
  ASSERT_OK(maxwell_case_read(file, &spec, &error));
  ASSERT_OK(maxwell_model_create(&spec, NULL, &model, &error));
  ASSERT_OK(maxwell_results_open(test_path(name), &model, NULL, &facts, &results, &error));
  excite(which, &model, results);
  while (maxwell_case_excited(&spec) + 1 != which->stopped &&
         maxwell_next_excited(&spec, maxwell_case_excited(&spec)) >= 0) {
    ASSERT_OK(maxwell_results_retire(results, &error));
    ASSERT_OK(maxwell_results_advance(&results, &facts, &error));
    excite(which, &model, results);
  }
  ASSERT_OK(maxwell_results_finish(results, which->stopped ? "interrupted" : "done", "a signal",
                                   &digest, &error));
  maxwell_results_close(results);
  fclose(facts.journal);
  kerf_text_release(&digest);
  maxwell_model_release(&model);
  case_close(file);
  return test_read(test_format("%s/summary.json", test_path(name)));
}

static double complex complex_at(const char *summary, const char *path) {
  return CMPLX(test_json_number(summary, test_format("results.ports.%s.re", path)),
               test_json_number(summary, test_format("results.ports.%s.im", path)));
}

static double complex expected(const network *which, int f, int to, int from) {
  return entry(which, to, from) * cexp(-2 * M_PI * I * frequencies[f] * delay);
}

/* Fills the numbers of the next line of data, and returns how many it has. */
static int read_line(const char **cursor, double numbers[16]) {
  int count = 0;
  while (**cursor && strchr("!#[", **cursor))
    *cursor = strchr(*cursor, '\n') + 1;
  for (char *end = NULL; **cursor && **cursor != '\n' && count < 16; *cursor = end)
    numbers[count++] = strtod(*cursor, &end);
  *cursor += **cursor == '\n';
  return count;
}

static void expect_pair(const double *pair, double complex value) {
  ck_assert_double_lt(cabs(CMPLX(pair[0], pair[1]) - value), rounding);
}

START_TEST(the_matrix_is_found_whatever_the_ports_reflect) {
  const network which = {.ports = 3,
                         .keys = {"resistance = 50", "resistance = 75", "resistance = 12"}};
  const char *summary = run(&which, "out");
  ck_assert_int_eq(test_json_count(summary, "results.ports.sweep"), 3);
  for (int i = 0; i < 27; i++) {
    const char *path = test_format("sweep[%d].s[%d][%d]", i / 9, i / 3 % 3, i % 3);
    ck_assert_double_lt(cabs(complex_at(summary, path) - expected(&which, i / 9, i / 3 % 3, i % 3)),
                        rounding);
  }
  const double complex s = expected(&which, 2, 1, 1);
  ck_assert_double_lt(
      cabs(complex_at(summary, "sweep[2].input_impedance_ohm[1]") / 75 - (1 + s) / (1 - s)),
      rounding);
  ck_assert_int_eq(test_json_count(summary, "excitations"), 3);
  ck_assert_double_eq(test_json_number(summary, "steps"), 3 * STEPS);
  ck_assert_int_eq(test_csv_column(test_path("out/ports.port3.csv"), "I3").count, STEPS + 1);
}

START_TEST(two_ports_are_written_by_columns) {
  const network which = {.ports = 2};
  double numbers[16] = {0};
  run(&which, "out");
  const char *text = test_read(test_path("out/ports.s2p"));
  ASSERT_CONTAINS(text, "\n# Hz S RI R 50\n1000000000 ");
  ck_assert_ptr_null(strchr(text, '['));
  for (int f = 0; f < 3; f++) {
    ck_assert_int_eq(read_line(&text, numbers), 9);
    ck_assert_double_eq(numbers[0], frequencies[f]);
    for (int i = 0; i < 4; i++)
      expect_pair(numbers + 1 + 2 * i, expected(&which, f, i % 2, i / 2));
  }
  ck_assert_str_eq(text, "");
}

START_TEST(more_ports_are_written_by_rows_with_four_pairs_a_line) {
  const network which = {.ports = _i};
  double numbers[16] = {0};
  run(&which, "out");
  const char *text = test_read(test_path(test_format("out/ports.s%dp", _i)));
  for (int row = 0; row < 3 * _i; row++)
    for (int first = 0; first < _i; first += 4) {
      const int pairs = _i - first < 4 ? _i - first : 4, leads = row % _i == 0 && first == 0;
      ck_assert_int_eq(read_line(&text, numbers), leads + 2 * pairs);
      for (int i = 0; i < pairs; i++)
        expect_pair(numbers + leads + 2 * i, expected(&which, row / _i, row % _i, first + i));
    }
  ck_assert_str_eq(text, "");
}

START_TEST(a_port_that_is_not_excited_has_no_column) {
  const network which = {.ports = 3, .keys = {"resistance = 50, excite = false"}};
  const char *summary = run(&which, "out");
  ck_assert_str_eq(test_json_text(summary, "results.ports.sweep[0].s[1][0]"), "null");
  ck_assert_double_lt(cabs(complex_at(summary, "sweep[1].s[0][2]") - expected(&which, 1, 0, 2)),
                      rounding);
  ASSERT_CONTAINS(test_read(test_path("out/ports.s3p")), "not excited, so column 1 is unknown");
  ASSERT_CONTAINS(test_read(test_path("out/ports.s3p")), "\n1000000000 0 0 0.0");
  ck_assert_str_eq(test_json_text(summary, "excitations[0].port"), "2");
  ck_assert_int_eq(access(test_path("out/energy.csv"), F_OK), 0);
  ck_assert_int_ne(access(test_path("out/energy.port2.csv"), F_OK), 0);
}

START_TEST(nor_has_one_whose_excitation_was_stopped) {
  const char *summary = run(&(network){.ports = 2, .stopped = 2}, "out");
  ck_assert_str_eq(test_json_text(summary, "results.ports.sweep[0].s[0][1]"), "null");
  ck_assert_str_eq(test_json_text(summary, "ended_by"), "null");
  ASSERT_CONTAINS(test_read(test_path("out/ports.s2p")), "did not finish, so column 2 is unknown");
  summary = run(&(network){.ports = 2, .stopped = 1}, "out");
  ck_assert_str_eq(test_json_text(summary, "results.ports.file"), "null");
  ck_assert_int_ne(access(test_path("out/ports.s2p"), F_OK), 0);
}

/* The reciprocal matrix is symmetric and real but for a phase, so its eigenvalues give its norm. */
START_TEST(gain_and_a_lack_of_symmetry_are_measured_and_warned_of) {
  const double norm = 0.05 + hypot(0.03, 0.05);
  const char *summary =
      run(&(network){.ports = 2, .gain = 0.999 / norm, .reciprocal = true}, "out");
  ck_assert_double_eq_tol(test_json_number(summary, "results.ports.passivity"), 0.999, rounding);
  ck_assert_double_lt(test_json_number(summary, "results.ports.reciprocity"), rounding);
  ck_assert_ptr_null(strstr(test_json_text(summary, "warnings"), "S-parameters"));
  summary = run(&(network){.ports = 2, .gain = 1.02 / norm, .reciprocal = true}, "out");
  ASSERT_CONTAINS(test_json_text(summary, "warnings"), "not passive");
  summary = run(&(network){.ports = 2}, "out");
  ck_assert_double_eq_tol(test_json_number(summary, "results.ports.reciprocity"), 0.019, rounding);
  ASSERT_CONTAINS(test_json_text(summary, "warnings"), "not reciprocal");
  const char *const parts[] = {"Smith chart", "|S| (dB)", "Passivity", "differ by up to 0.019"};
  for (int i = 0; i < KERF_COUNT(parts); i++)
    ASSERT_CONTAINS(test_read(test_path("out/report.html")), parts[i]);
}

START_TEST(a_frequency_that_the_wave_lacks_is_warned_of) {
  const char *summary = run(&(network){.ports = 1, .more = "frequencies = { 2e9, 8e9 }"}, "out");
  ASSERT_CONTAINS(test_json_text(summary, "warnings"), "dB down at 8 GHz");
}

START_TEST(a_monitor_may_not_take_the_name_of_a_later_excitations_file) {
  const network which = {.ports = 2,
                         .more = "monitors = { { type = 'fields', name = 'f' }, "
                                 "{ type = 'fields', name = 'f.port2' } }"};
  case_file *file = NULL;
  maxwell_case spec;
  bool resumes = false;
  ASSERT_OK(case_open("case.lua", case_of(&which), (const char *[]){NULL}, &file, &error));
  ASSERT_OK(maxwell_case_read(file, &spec, &error));
  ck_assert_int_eq(maxwell_results_check(test_path("out"), &spec, PROBLEM_FRESH, &resumes, &error),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "monitors[2].name: \"f.port2\" is what \"f\" is called");
  case_close(file);
}

START_TEST(scikit_rf_reads_what_the_summary_says) {
  static const network networks[] = {
      {.ports = 1},
      {.ports = 2},
      {.ports = 2, .keys = {"resistance = 100"}},
      {.ports = 3, .keys = {NULL, "resistance = 50, excite = false"}},
      {.ports = 5, .keys = {NULL, NULL, "resistance = 37.5"}},
      {.ports = 6}};
  const char *argv[KERF_COUNT(networks) + 3] = {TEST_RF_PYTHON,
                                                "tests/apps/maxwell/read_touchstone.py"};
  const char *output = NULL;
  for (int i = 0; i < KERF_COUNT(networks); i++) {
    run(&networks[i], test_format("out%d", i));
    argv[2 + i] = test_path(test_format("out%d", i));
  }
  ck_assert_msg(test_run(argv, &output) == 0, "%.2000s", output);
  ASSERT_CONTAINS(output, "read 6");
}

Suite *test_suite(void) {
  Suite *suite = suite_create("network");
  TCase *tests = test_case(suite, "network");
  tcase_add_test(tests, the_matrix_is_found_whatever_the_ports_reflect);
  tcase_add_test(tests, two_ports_are_written_by_columns);
  tcase_add_loop_test(tests, more_ports_are_written_by_rows_with_four_pairs_a_line, 3,
                      PORT_LIMIT + 1);
  tcase_add_test(tests, a_port_that_is_not_excited_has_no_column);
  tcase_add_test(tests, nor_has_one_whose_excitation_was_stopped);
  tcase_add_test(tests, gain_and_a_lack_of_symmetry_are_measured_and_warned_of);
  tcase_add_test(tests, a_frequency_that_the_wave_lacks_is_warned_of);
  tcase_add_test(tests, a_monitor_may_not_take_the_name_of_a_later_excitations_file);
  if (test_has_scikit_rf("scikit_rf_reads_what_the_summary_says"))
    tcase_add_test(tests, scikit_rf_reads_what_the_summary_says);
  return suite;
}
