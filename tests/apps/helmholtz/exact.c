/* Helmholtz solutions against Mie's series and a standing wave. */
#include "generator/element/element.h"
#include "tests/apps/helmholtz/mie.h"
#include "tests/apps/helmholtz/runs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* What degree 5 must reach, for a unit incident wave. */
static const double GOAL = 1e-5;

/* The points lie on a spiral out to a radius of 1.9. */
enum { POINTS = 200, FIRST_OUTSIDE = 55, DIRECTIONS = 37 };

static void point_of(int p, double *x, double *y) {
  const double r = 1.9 * sqrt((p + 0.5) / POINTS);
  *x = round(1e4 * r * cos(2.4 * p)) / 1e4;
  *y = round(1e4 * r * sin(2.4 * p)) / 1e4;
}

/* What the case is given beside the series' own constants. */
typedef struct {
  const char *name, *settings;
  mie_rod rod;
  double angle, unit; /* in degrees; in metres, or 0 for 1 */
} trial;

static const char *solve(const trial *own, const char *more) {
  const char *points = "";
  for (int p = own->rod.pec ? FIRST_OUTSIDE : 0; p < POINTS; p++) {
    double x = 0, y = 0;
    point_of(p, &x, &y);
    points = test_format("%s{ %g, %g }, ", points, x, y);
  }
  return runs_solve("rod.lua --set field=%s --set incident.angle=%g --set 'monitors[1].at={ %s }' "
                    "--set 'monitors[2].phi={ from = 0, to = 360, count = %d }' %s %s",
                    own->rod.is_hz ? "Hz" : "Ez", own->angle, points, DIRECTIONS, own->settings,
                    more);
}

typedef struct {
  double most, mean; /* the second is the root of the mean square */
} errors;

static errors field_errors(const trial *own, const char *summary) {
  const int first = own->rod.pec ? FIRST_OUTSIDE : 0;
  const double c = cos(own->angle * M_PI / 180), s = sin(own->angle * M_PI / 180);
  errors found = {0};
  for (int p = first; p < POINTS; p++) {
    double x = 0, y = 0;
    point_of(p, &x, &y);
    const double error = cabs(runs_complex(summary, "results.u[%d]", p - first) -
                              mie_field(&own->rod, c * x + s * y, c * y - s * x));
    ck_assert(isfinite(error));
    found.most = fmax(found.most, error);
    found.mean += error * error / (POINTS - first);
  }
  found.mean = sqrt(found.mean);
  return found;
}

/* Each is relative to its own value, even in a null of the pattern. */
static double width_error(const trial *own, const char *summary) {
  const double unit = own->unit > 0 ? own->unit : 1;
  const double scattering = test_json_number(summary, "results.width.scattering_m") / unit;
  const double extinction = test_json_number(summary, "results.width.extinction_m") / unit;
  double worst = fmax(fabs(scattering / mie_scattering(&own->rod) - 1),
                      fabs(extinction / mie_extinction(&own->rod) - 1));
  for (int i = 0; i < DIRECTIONS; i++) {
    const double width = test_json_number(summary, test_format("results.width.width_m[%d]", i));
    ck_assert(isfinite(width + scattering + extinction));
    worst = fmax(worst, fabs(width / unit / mie_width(&own->rod, 10 * i - own->angle) - 1));
  }
  return worst;
}

#define LONGER_WAVE "--set wavelength=2 --set mesh.cell_size=0.13 "
#define SOLID "--set 'materials[1]={ on = \"rod\", model = \"pec\" }' "

static const trial trials[] = {
    {"Ez, at an angle", LONGER_WAVE, {false, false, M_PI, 3, 1}, .angle = 33},
    {"Hz, a conductor", LONGER_WAVE SOLID, {true, true, M_PI, 1, 1}, .angle = -100},
    {"Ez, a conductor on 3 ranks", LONGER_WAVE SOLID "-n 3", {false, true, M_PI, 1, 1}, .angle = 0},
    {"Hz, with loss in eps and mu",
     LONGER_WAVE "--set 'materials[1]={ on = \"rod\", eps_r = { re = 2, im = -0.5 }, "
                 "mu_r = { re = 1.2, im = -0.1 } }'",
     {true, false, M_PI, 2 - 0.5 * I, 1.2 - 0.1 * I},
     .angle = 0},
    {"Hz, a metal in glass, in nm",
     "--set mesh.unit=nm --set wavelength=4.5 --set mesh.cell_size=0.13 --set "
     "'materials[2].eps_r=2.25' --set 'materials[1].eps_r={ re = -9, im = -2.25 }'",
     {true, false, 2 * M_PI / 3, -4 - I, 1},
     .unit = 1e-9},
    {"Hz, on quadrilaterals",
     LONGER_WAVE "--set mesh.parameters.quads=1",
     {true, false, M_PI, 3, 1},
     .angle = 0},
    {"Hz, in a round layer",
     LONGER_WAVE "--set mesh.file=ring.geo",
     {true, false, M_PI, 3, 1},
     .angle = 70},
    {"Ez, the example", "", {false, false, 2 * M_PI, 3, 1}, .angle = 0},
    {"Hz, the example on quadrilaterals and 4 ranks",
     "--set mesh.parameters.quads=1 --set mesh.cell_size=0.09 -n 4" /* some are skewed */,
     {true, false, 2 * M_PI, 3, 1},
     .angle = 0},
    {"Hz, a conductor in a round layer on 4 ranks",
     LONGER_WAVE SOLID "--set mesh.file=ring.geo -n 4",
     {true, true, M_PI, 1, 1},
     .angle = 0},
    {"Ez, a conducting sheet on 2 ranks",
     LONGER_WAVE
     "--set mesh.file=ring.geo --set 'boundaries[2]={ on = \"skin\", type = \"pec\" }' -n 2",
     {false, true, M_PI, 1, 1},
     .angle = 0},
    {"Ez, a layer that ends in PEC",
     LONGER_WAVE "--set 'boundaries[1].type=pec'",
     {false, false, M_PI, 3, 1},
     .angle = 0}};

static const trial example = {"Hz, the example", "", {true, false, 2 * M_PI, 3, 1}, .angle = 0};

static void expect_series(const trial *own, const char *summary) {
  const errors field = field_errors(own, summary);
  const double width = width_error(own, summary);
  printf("  %s: field %.1e, widths %.1e\n", own->name, field.most, width);
  ck_assert_double_lt(field.most, GOAL);
  ck_assert_double_lt(width, GOAL);
  ck_assert_int_eq(test_json_count(summary, "warnings"), 0);
}

START_TEST(a_rod_matches_the_series) {
  expect_series(&trials[_i], solve(&trials[_i], ""));
}

/* Meshes of two sizes are not nested, so a measured order may fall half short of order + 1. */
static void expect_order(double coarse, double fine, double cells_ratio, int order) {
  const double measured = log(coarse / fine) / log(sqrt(cells_ratio));
  printf("  degree %d: %.1e to %.1e, an order of %.2f\n", order, coarse, fine, measured);
  ck_assert_double_gt(measured, order + 0.5);
}

START_TEST(the_example_matches_the_series) {
  expect_series(&example, solve(&example, ""));
}

/* On finer meshes the cubic outline of the rod takes over, whose error is of order 4. */
START_TEST(the_example_converges_at_order_six) {
  const char *coarse = solve(&example, "--set mesh.cell_size=0.36");
  const char *fine = solve(&example, "--set mesh.cell_size=0.18");
  expect_order(field_errors(&example, coarse).mean, field_errors(&example, fine).mean,
               test_json_number(fine, "cells") / test_json_number(coarse, "cells"), 5);
}

START_TEST(lower_degrees_converge_on_the_rod) {
  const int wavelength = _i < 3 ? 4 : 2; /* so that the outline's error stays the smaller */
  const trial own = {"",
                     test_format("--set wavelength=%d", wavelength),
                     {true, false, 2 * M_PI / wavelength, 3, 1},
                     .angle = 0};
  const char *coarse = solve(&own, test_format("--set order=%d --set mesh.cell_size=0.2", _i));
  const char *fine = solve(&own, test_format("--set order=%d --set mesh.cell_size=0.1", _i));
  expect_order(field_errors(&own, coarse).mean, field_errors(&own, fine).mean,
               test_json_number(fine, "cells") / test_json_number(coarse, "cells"), _i);
}

/* Reads the next row of a table that has comments and a heading. */
static bool next_row(const char **cursor, double *row, int count) {
  while (**cursor && !strchr("-0123456789", **cursor))
    *cursor = strchr(*cursor, '\n') + 1;
  if (!**cursor)
    return false;
  for (int i = 0; i < count; i++) {
    char *end = NULL;
    row[i] = strtod(*cursor, &end);
    *cursor = end + (*end != '\0');
  }
  return true;
}

static const char *reference(const char *name) {
  return test_read(
      test_format("%s/../shared/data/reference/cylinder2d_hz_%s.csv", runs_root(), name));
}

/* Those tables have exp(-iwt), so their fields are the conjugates. */
START_TEST(the_example_matches_the_reference_tables) {
  const char *points = "";
  double row[5], field = 0, width = 0;
  int count = 0;
  for (const char *cursor = reference("field"); next_row(&cursor, row, 5);)
    points = test_format("%s{ %.17g, %.17g }, ", points, row[0], row[1]);
  const char *summary = runs_solve("rod.lua --set 'monitors[1].at={ %s }'", points);
  for (const char *cursor = reference("field"); next_row(&cursor, row, 5); count++) {
    const double error = cabs(runs_complex(summary, "results.u[%d]", count) - row[3] + I * row[4]);
    ck_assert_double_lt(error, GOAL);
    field = fmax(field, error);
  }
  for (const char *cursor = reference("width"); next_row(&cursor, row, 3); count++) {
    const double found =
        test_json_number(summary, test_format("results.width.width_m[%.0f]", row[0]));
    ck_assert_double_eq_tol(found / row[1], 1, GOAL);
    ck_assert_double_eq_tol(test_json_number(summary, "results.width.scattering_m") / row[2], 1,
                            GOAL);
    width = fmax(width, fabs(found / row[1] - 1));
  }
  printf("  the reference tables: field %.1e, widths %.1e\n", field, width);
  ck_assert_int_gt(count, 50);
}

/* The absorbing edge is exact for this wave. For Ez, PMC plates stand for PEC ones. */
static double mirror_error(const char *element, int order, int n, bool is_hz) {
  const char *points = "";
  double squares = 0;
  for (int p = 0; p < POINTS; p++)
    points = test_format("%s{ %g, %g }, ", points, 3 * (p + 0.5) / POINTS, 37 * p % 100 / 100.0);
  const char *summary = runs_solve(
      "mirror.lua --set wavelength=2.5 --set mesh.box.element=%s --set order=%d --set n=%d --set "
      "'monitors[1].at={ %s }' %s",
      element, order, n, points,
      is_hz ? ""
            : "--set field=Ez --set 'boundaries={ { on = \"xmin\", type = \"absorbing\" }, "
              "{ on = \"xmax\", type = \"pec\" }, { on = \"rest\", type = \"pmc\" } }'");
  for (int p = 0; p < POINTS; p++) {
    const double x = 3 * (p + 0.5) / POINTS, k = 2 * M_PI / 2.5;
    const double complex exact = cexp(-I * k * x) + (is_hz ? 1 : -1) * cexp(I * k * (x - 6));
    squares += pow(cabs(runs_complex(summary, "results.probes[%d]", p) - exact), 2);
  }
  return sqrt(squares / POINTS);
}

START_TEST(a_standing_wave_converges_at_every_degree) {
  const char *element = _i % 2 ? "tri" : "quad";
  const int order = 1 + _i / 2, n = order < 3 ? 8 : order < 6 ? 3 : 1;
  const bool is_hz = (_i + _i / 2) % 2 == 0;
  expect_order(mirror_error(element, order, n, is_hz), mirror_error(element, order, 2 * n, is_hz),
               4, order);
}

/* Reciprocity holds for any body: source and observer may change places. */
START_TEST(the_grating_is_reciprocal) {
  const char *summary = runs_solve("grating.lua");
  const double there = test_json_number(summary, "results.width[0].width_m[150]");
  const double back = test_json_number(summary, "results.width[12].width_m[90]");
  ck_assert_double_eq_tol(there / back, 1, 1e-4); /* the corners limit the accuracy */
  ck_assert_double_gt(test_json_number(summary, "results.width[0].absorption_m"), 0);
  ck_assert_int_eq(test_json_count(summary, "warnings"), 0);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Helmholtz against exact solutions");
  TCase *tests = test_case(suite, "exact");
  const bool all = test_is_long();
  tcase_add_checked_fixture(tests, runs_set_up, NULL);
  if (test_is_long())
    tcase_add_test(tests, the_example_matches_the_series);
  tcase_add_test(tests, the_example_converges_at_order_six);
  if (test_has_shared_data("the_example_matches_the_reference_tables"))
    tcase_add_test(tests, the_example_matches_the_reference_tables);
  TEST_ADD_SAMPLE(tests, a_rod_matches_the_series, KERF_COUNT(trials), 2, 4, 5, 6);
  tcase_add_loop_test(tests, a_standing_wave_converges_at_every_degree, 0,
                      all ? 2 * KERF_ORDER_LIMIT : 1);
  if (all) {
    tcase_add_loop_test(tests, lower_degrees_converge_on_the_rod, 1, 5);
    tcase_add_test(tests, the_grating_is_reciprocal);
  }
  return suite;
}
