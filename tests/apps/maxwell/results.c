/* The results of a Maxwell run, with formulas standing in for the solver. */
#include "apps/maxwell/results.h"
#include "apps/maxwell/geometry.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <math.h>
#include <unistd.h>

static const double step = 1e-11, frequency = 2e9, decay = 1e7;

static kerf_error error;

typedef struct {
  case_file *file;
  maxwell_case spec;
  maxwell_model model;
  maxwell_elements elements;
  maxwell_run run;
  maxwell_results *results;
  kerf_text digest;
} fake_run;

static const char resonances[] =
    "monitors = { { type = 'resonances', name = 'm', at = { 1, 1, 1 }, band = { 1e9, 3e9 } } },";
static const char initial[] = "initial = function() return 0, 0, 1, 0, 0, 0 end,";
static const char dipole[] = "sources = { { type = 'dipole', at = { 1, 1, 1 }, "
                             "direction = { 0, 0, 1 }, %s } },";

/* The mesh is 2 x 3 x 4 cm. */
static void start(fake_run *fake, int64_t steps, const char *sources, const char *more) {
  const char *text = test_format(
      "return { problem = 'maxwell', order = 2, time = { steps = %d }, "
      "mesh = { box = { cells = { 1, 1, 2 }, size = { 2, 3, 4 } }, unit = 'cm' }, "
      "materials = { { on = 'rest' } }, boundaries = { { on = 'rest', type = 'pec' } }, %s %s }",
      (int)steps, sources, more);
  *fake = (fake_run){
      .run = {"avx2", "a <chip>", "lanes", 720, step, 1.1 * step, steps, 0, 4, 30, 2, 12345}};
  ASSERT_OK(case_open("case.lua", text, (const char *[]){NULL}, &fake->file, &error));
  ASSERT_OK(maxwell_case_read(fake->file, &fake->spec, &error));
  ASSERT_OK(maxwell_model_create(&fake->spec, NULL, &fake->model, &error));
  ASSERT_OK(maxwell_elements_create(1 << KERF_TET, 2, &fake->elements, &error));
  ASSERT_OK(maxwell_results_open(test_path("out"), &fake->model, &fake->elements, &fake->run,
                                 &fake->results, &error));
}

/* Ex = x^2 in mesh units, and Hz = 1 / Z0. */
static void read_cell(const void *context, kerf_index cell, double (*values)[6]) {
  const fake_run *fake = context;
  const kerf_element *element = fake->elements.of[KERF_TET];
  const maxwell_geometry geometry =
      maxwell_geometry_amid(fake->model.mesh, cell, KERF_WHOLE_CELL, 1);
  for (int n = 0; n < element->node_count; n++) {
    double point[3];
    kerf_mesh_position(fake->model.mesh, cell, element->nodes[n], point);
    const double field[6] = {point[0] * point[0], 0, 0, 0, 0, 1 / MAXWELL_IMPEDANCE};
    memcpy(values[n], field, sizeof field);
    maxwell_to_covariant(&geometry, values[n]);
  }
}

/* Points see one damped mode, with Ez = 3 and Z0 Hx = 4, under a chirp until `disturbed`. */
static void advance(fake_run *fake, int64_t last, double disturbed) {
  for (int64_t n = 0; n <= last; n++) {
    const double t = (double)n * step, angle = 2 * M_PI * frequency * t, size = exp(-decay * t);
    const double field[6] = {t < disturbed ? sin(angle * angle) : 0, 0, 3 * size * cos(angle),
                             4 / MAXWELL_IMPEDANCE * size * sin(angle)};
    for (int m = 0; m < fake->spec.monitor_count; m++)
      if (fake->spec.monitors[m].type != MAXWELL_FIELDS)
        ASSERT_OK(maxwell_results_sample(fake->results, m, field, &error));
    if (n == 0 || n == last)
      ASSERT_OK(maxwell_results_energy(fake->results, n, 1, (double)n, &error));
    if (maxwell_results_next_snapshot(fake->results, n) == n)
      ASSERT_OK(maxwell_results_snapshot(fake->results, n, &(maxwell_snapshot){t, fake, read_cell},
                                         &error));
  }
  fake->run.steps = last;
}

/* Returns the summary. */
static const char *finish(fake_run *fake, const char *status, const char *cause) {
  ASSERT_OK(maxwell_results_finish(fake->results, status, cause, &fake->digest, &error));
  maxwell_results_close(fake->results);
  maxwell_elements_destroy(&fake->elements);
  maxwell_model_release(&fake->model);
  case_close(fake->file);
  return test_read(test_path("out/summary.json"));
}

static const char *run_whole(int64_t steps, const char *sources, const char *more) {
  fake_run fake;
  start(&fake, steps, sources, more);
  advance(&fake, steps, 0);
  const char *summary = finish(&fake, "done", NULL);
  kerf_text_release(&fake.digest);
  return summary;
}

static bool exists(const char *name) {
  return access(test_path(test_format("out/%s", name)), F_OK) == 0;
}

START_TEST(the_summary_and_series_hold_the_facts_of_the_run) {
  const char *summary =
      run_whole(10, initial, "monitors = { { type = 'probe', name = 'p', at = { 1, 1, 1 } } }");
  const char *const facts[][2] = {{"format", "1"},
                                  {"status", "done"},
                                  {"problem", "maxwell"},
                                  {"target", "avx2"},
                                  {"ranks", "1"},
                                  {"dofs", "720"},
                                  {"steps", "10"},
                                  {"seconds", "2"},
                                  {"gdofs_per_s", "1.44e-05"},
                                  {"cells", "12"},
                                  {"time_step_s", "1e-11"},
                                  {"device_bytes", "12345"},
                                  {"totals.energy_j", "11"},
                                  {"results.p.samples", "11"},
                                  {"case.flux", "upwind"}};
  for (int i = 0; i < KERF_COUNT(facts); i++)
    ck_assert_str_eq(test_json_text(summary, facts[i][0]), facts[i][1]);
  ck_assert(!test_json_has(summary, "cause") && !test_json_has(summary, "totals.l2_error"));
  ASSERT_CONTAINS(test_read(test_path("out/p.csv")), "time_s,Ex,Ey,Ez,Hx,Hy,Hz\n0,0,0,3,0,0,0\n");
  ck_assert(test_csv_column(test_path("out/p.csv"), "time_s").values[10] == 10 * step);
  ASSERT_CONTAINS(test_read(test_path("out/energy.csv")),
                  "time_s,energy_j,electric_j,magnetic_j\n0,1,1,0\n");
  ASSERT_CONTAINS(test_read(test_path("out/report.html")), "a &lt;chip&gt;");
}
END_TEST

START_TEST(resonances_come_from_the_time_after_the_sources) {
  const char *const sources[] = {
      initial, test_format(dipole, "band = { 1e9, 3e9 }"),
      test_format(dipole, "waveform = function(t) return t > 1e-9 and t < 3e-9 and 1 or 0 end")};
  fake_run fake;
  start(&fake, 1500, sources[_i], resonances);
  const double quiet = _i == 0 ? 0 : _i == 1 ? maxwell_source_end(fake.spec.sources) : 2.995e-9;
  advance(&fake, 1500, quiet);
  const char *summary = finish(&fake, "done", NULL);
  ck_assert_int_eq(test_json_count(summary, "results.m"), 1);
  /* The signal is exact but for rounding, and the record starts within two steps of `quiet`. */
  ck_assert_double_eq_tol(test_json_number(summary, "results.m[0].frequency_hz"), frequency, 1e-2);
  ck_assert_double_eq_tol(test_json_number(summary, "results.m[0].q"), M_PI * frequency / decay,
                          1e-5);
  ck_assert_double_eq_tol(test_json_number(summary, "results.m[0].amplitude"),
                          5 * exp(-decay * quiet), 5 * decay * 2 * step);
  ck_assert_ptr_null(strstr(summary, "resonances \\\"m\\\""));
  ck_assert(test_csv_column(test_path("out/m.csv"), "error").values[0] ==
            test_json_number(summary, "results.m[0].error"));
  ASSERT_CONTAINS(kerf_text_string(&fake.digest), "2 GHz");
  ASSERT_CONTAINS(test_read(test_path("out/report.html")), "<td>2 GHz</td><td>628.32</td>");
  kerf_text_release(&fake.digest);
}
END_TEST

START_TEST(resonances_wait_until_a_plane_wave_has_crossed_the_mesh) {
  const double quiet = 3e-9 + 0.04 / MAXWELL_LIGHT_SPEED;
  fake_run fake;
  start(&fake, 1500,
        "sources = { { type = 'plane_wave', on = 'rest', direction = { 0, 0, 1 }, "
        "polarization = { 1, 0, 0 }, waveform = function(t) return t < 2.995e-9 and t or 0 end } },"
        "boundaries = { { on = 'rest', type = 'absorbing' } },",
        resonances);
  advance(&fake, 1500, quiet);
  const char *summary = finish(&fake, "done", NULL);
  ck_assert_int_eq(test_json_count(summary, "results.m"), 1);
  /* As above. The crossing takes 13 steps. */
  ck_assert_double_eq_tol(test_json_number(summary, "results.m[0].frequency_hz"), frequency, 1e-2);
  ck_assert_double_eq_tol(test_json_number(summary, "results.m[0].amplitude"),
                          5 * exp(-decay * quiet), 5 * decay * 2 * step);
  kerf_text_release(&fake.digest);
}
END_TEST

START_TEST(a_poor_list_of_resonances_comes_with_its_reason) {
  const char *summary = run_whole(50, test_format(dipole, "band = { 1e9, 3e9 }"), resonances);
  ck_assert_int_eq(test_json_count(summary, "results.m"), 0);
  ASSERT_CONTAINS(summary, "none found, because the run is too short");
  ASSERT_CONTAINS(run_whole(100, initial, resonances), "for only 2 periods");
  ASSERT_CONTAINS(run_whole(500, test_format(dipole, "waveform = math.cos"), resonances),
                  "sources[1].waveform is still on");
  ASSERT_CONTAINS(run_whole(1500, test_format(dipole, "band = { 1e9, 3e9 }"),
                            test_format("flux = 'centered', %s", resonances)),
                  "unphysical modes");
  ASSERT_CONTAINS(run_whole(500, initial,
                            "monitors = { { type = 'resonances', name = 'm', at = { 1, 1, 1 }, "
                            "band = { 3e9, 5e9 } } }"),
                  "nothing rings at its point from 3 GHz to 5 GHz");
}
END_TEST

START_TEST(the_error_is_an_integral_in_cubic_metres) {
  /* The difference is Ey = x^3, whose square has degree 2p + 2, and Z0 Hz = 1 at the last step. */
  const char *summary = run_whole(
      10, initial,
      "exact = function(x, y, z, t) return x^2, x^3, 0, 0, 0, t * 2e10 / 376.730313412 end");
  const double area = 3 * 4, difference = area * (128.0 / 7 + 2);
  const double exact = area * (32.0 / 5 + 128.0 / 7 + 2 * 4);
  /* Rounding alone. */
  ck_assert_double_eq_tol(test_json_number(summary, "totals.l2_error"), sqrt(1e-6 * difference),
                          1e-15);
  ck_assert_double_eq_tol(test_json_number(summary, "totals.relative_l2_error"),
                          sqrt(difference / exact), 1e-13);
}
END_TEST

START_TEST(frames_fall_on_the_multiples_and_the_last_step) {
  const char *const gaps[] = {"every = 2e-11", "every = 3.3e-11", "every = 1e-15", "every = 1", ""};
  const int frames[] = {6, 4, 11, 2, 1}, second_steps[] = {2, 4, 1, 10, -1};
  const char *summary = run_whole(
      10, initial, test_format("monitors = { { type = 'fields', name = 'f', %s } }", gaps[_i]));
  ck_assert_int_eq(test_json_number(summary, "results.f.frames"), frames[_i]);
  const char *collection = test_read(test_path("out/f.pvd"));
  const char *entry = "timestep=\"%.17g\" part=\"0\" file=\"f_%06d.vtu\"";
  ASSERT_CONTAINS(collection, test_format(entry, 10 * step, frames[_i] - 1));
  if (frames[_i] > 1)
    ASSERT_CONTAINS(collection, test_format(entry, second_steps[_i] * step, 1));
  ck_assert(exists(test_format("f_%06d.vtu", frames[_i] - 1)));
}
END_TEST

START_TEST(a_run_that_stops_early_leaves_its_results) {
  const char *status = _i == 0 ? "interrupted" : "failed";
  fake_run fake;
  start(&fake, 5000, initial, resonances);
  advance(&fake, 1000, 0);
  ASSERT_OK(maxwell_results_energy(fake.results, 1000, NAN, INFINITY, &error));
  const char *summary = finish(&fake, status, "the \"cause\"");
  ck_assert_str_eq(test_json_text(summary, "status"), status);
  ASSERT_CONTAINS(summary, "\"cause\": \"the \\\"cause\\\"\"");
  ck_assert(isnan(test_json_number(summary, "totals.energy_j")));
  ck_assert_int_eq(test_json_count(summary, "results.m"), _i == 0);
  ASSERT_CONTAINS(test_read(test_path("out/report.html")),
                  test_format("Run %s: the &quot;cause&quot;", status));
  kerf_text_release(&fake.digest);
}
END_TEST

START_TEST(a_new_run_starts_by_removing_the_last_one) {
  run_whole(10, initial, "monitors = { { type = 'fields', name = 'f' } }");
  test_write("out/f_1.vtu", "mine");
  fake_run fake;
  start(&fake, 10, initial, resonances);
  ck_assert(!exists("summary.json") && !exists("report.html"));
  ck_assert(!exists("f.pvd") && !exists("f_000000.vtu") && exists("f_1.vtu"));
  ck_assert_int_eq(
      maxwell_results_check(test_path("out"), &fake.spec, PROBLEM_FRESH, &(bool){false}, &error),
      KERF_BAD_INPUT);
  test_write("m.csv", "mine");
  ck_assert_int_eq(
      maxwell_results_check(test_path(""), &fake.spec, PROBLEM_FRESH, &(bool){false}, &error),
      KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "m.csv is in the way");
  finish(&fake, "interrupted", "before the first step");
  kerf_text_release(&fake.digest);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("maxwell_results");
  TCase *tests = test_case(suite, "results");
  tcase_add_test(tests, the_summary_and_series_hold_the_facts_of_the_run);
  tcase_add_loop_test(tests, resonances_come_from_the_time_after_the_sources, 0, 3);
  tcase_add_test(tests, resonances_wait_until_a_plane_wave_has_crossed_the_mesh);
  tcase_add_test(tests, a_poor_list_of_resonances_comes_with_its_reason);
  tcase_add_test(tests, the_error_is_an_integral_in_cubic_metres);
  tcase_add_loop_test(tests, frames_fall_on_the_multiples_and_the_last_step, 0, 5);
  tcase_add_loop_test(tests, a_run_that_stops_early_leaves_its_results, 0, 2);
  tcase_add_test(tests, a_new_run_starts_by_removing_the_last_one);
  return suite;
}
