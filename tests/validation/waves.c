/* Plane waves: through closed surfaces, outer faces and planes across a cell. */
#include "tests/validation/meshes.h"

/* A Gaussian pulse, of half-width 1 / RATE. The coarsest cells here represent it to 7e-4. */
static const double TOTAL_ERROR = 2e-3;
static const double RATE = 8e8, CENTRE = 4.5, AMPLITUDE = -3;
static const char STOP[] = "stop = 15e-9";

/* Sums are ordered differently, and the emulator's compiler fuses differently. */
static const double ROUNDING = 1e-12;

/* -60 dB. */
static const double LEAK = 1e-3;

typedef struct {
  double direction[3], polarization[3]; /* unit vectors */
  double start;                         /* the least of direction . x in the mesh */
  double eps, mu;
} wave;

static const wave SOLID = {{2. / 7, -3. / 7, 6. / 7}, {6. / 7, -2. / 7, -3. / 7}, -3. / 7, 1, 1},
                  CROSSED = {{2. / 7, -3. / 7, 6. / 7}, {3. / 7, 6. / 7, 2. / 7}, -3. / 7, 1, 1},
                  FLAT_HZ = {{0.6, -0.8}, {0.8, 0.6}, -0.8, 1.5, 1.2},
                  FLAT_EZ = {{0.6, -0.8}, {0, 0, 1}, -0.8, 1.2, 1.5};

static const char *vector_text(const double v[3]) {
  return test_format("{ %.17g, %.17g, %.17g }", v[0], v[1], v[2]);
}

/* A 2D wave leaves its polarisation to `field`. */
static const char *source_text(wave lit, const char *on, double rate) {
  return test_format(
      "{ type = 'plane_wave', on = %s, direction = %s, polarization = %s, amplitude = %g,"
      "  waveform = function(t) return math.exp(-(%g * t - %g)^2) end }",
      on, vector_text(lit.direction), lit.direction[2] ? vector_text(lit.polarization) : "nil",
      AMPLITUDE, rate, CENTRE);
}

static const double INSIDE[3] = {0.37, 0.41, 0.55}, OUTSIDE[3] = {0.83, 0.12, 0.9};

/* Probe `p` is in the total field, and `q` in the scattered one. */
static scenario lit_by(scenario setup, wave lit, const char *on, const double *p, const double *q) {
  setup.materials = test_format("{ on = 'rest', eps_r = %g, mu_r = %g }", lit.eps, lit.mu);
  setup.boundaries = "{ on = 'rest', type = 'absorbing' }";
  setup.sources = source_text(lit, on, RATE);
  setup.monitors = test_format(
      "{ type = 'probe', name = 'p', at = %s }, { type = 'probe', name = 'q', at = %s }",
      vector_text(p), vector_text(q));
  setup.time = STOP;
  return setup;
}

static const char *field_of(wave lit) {
  return lit.direction[2] ? "" : lit.polarization[2] ? "field = 'Ez'," : "field = 'Hz',";
}

static scenario boxed(wave lit, const char *parameters, const char *unit) {
  const scenario setup = {.mesh = test_format("%s, parameters = { %s }",
                                              mesh_file("tests/validation/boxed.geo", unit),
                                              parameters),
                          .more = field_of(lit)};
  return lit_by(setup, lit, "{ 'lid', 'tray' }", INSIDE, OUTSIDE);
}

/* The largest gap between a probe and the wave at a point, or zero if that is NULL, over the wave's
 * amplitude. */
static double error_at(outcome run, const char *probe, wave lit, const double *point) {
  static const char *const components[] = {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"};
  const double *d = lit.direction, *e = lit.polarization;
  const double way = point ? d[0] * point[0] + d[1] * point[1] + d[2] * point[2] - lit.start : 0;
  const test_series times = series_of(run, probe, "time_s");
  double worst = 0;
  for (int c = 0; c < 6; c++) {
    const int a = (c + 1) % 3, b = (c + 2) % 3;
    const double part = !point ? 0 : c < 3 ? e[c] : d[a] * e[b] - d[b] * e[a];
    const test_series found = series_of(run, probe, components[c]);
    for (int i = 0; i < times.count; i++) {
      const double x =
          RATE * (times.values[i] - way * sqrt(lit.eps * lit.mu) / LIGHT_SPEED) - CENTRE;
      const double value = found.values[i] * (c < 3 ? 1 : Z0 * sqrt(lit.mu / lit.eps));
      worst = worse(worst, fabs(value / AMPLITUDE - part * exp(-x * x)));
    }
  }
  return worst;
}

static void expect_wave(outcome run, wave lit, const double *inside, bool leaks, const char *name) {
  ck_assert_int_eq(test_json_count(summary_of(run), "warnings"), 0);
  expect_below(error_at(run, "p", lit, inside), TOTAL_ERROR, "error of the total field: %s", name);
  if (leaks)
    expect_below(error_at(run, "q", lit, NULL), LEAK, "leak: %s", name);
}

static const struct {
  const wave *lit;
  const char *parameters;
} BOXES[] = {{&FLAT_HZ, "flat = 1"},
             {&FLAT_EZ, "flat = 1"},
             {&CROSSED, "flat = 0, h = 0.3"},
             /* The rest are long. */
             {&SOLID, "flat = 0, h = 0.3, mixed = 1"},
             {&CROSSED, "flat = 0, h = 0.3, mixed = 2"},
             {&SOLID, "flat = 0, h = 0.25, round = 1"}};

START_TEST(empty_box_holds_the_wave_and_leaks_none) {
  const wave lit = *BOXES[_i].lit;
  expect_wave(solve(boxed(lit, BOXES[_i].parameters, "m")), lit, INSIDE, true,
              test_format("%s %s", BOXES[_i].parameters, field_of(lit)));
}
END_TEST

/* The wave travels along an axis, so that it starts at a vertex of the disc. */
START_TEST(curved_ring_between_unlike_shapes_leaks_none) {
  const wave lit = {{0, -1}, {_i == 0, 0, _i == 1}, -1, 1, 1};
  const double inside[3] = {0.1, 0.3};
  scenario setup = lit_by(on_round((specimen){MIXED_2D, CURVED, _i ? "Ez" : "Hz"}, "n = 6"), lit,
                          "'ring'", inside, (const double[3]){0.3, -0.6});
  setup.method = _i ? CENTERED_RK4 : UPWIND_RK4;
  expect_wave(solve(setup), lit, inside, true, test_format("ring, %s", method_name(setup.method)));
}
END_TEST

START_TEST(wave_enters_through_absorbing_faces) {
  static const specimen cubes[] = {{MIXED_2D, CURVED, "Hz"}, {MIXED, CURVED, NULL},
                                   {HEXES, SKEWED, NULL},    {PRISMS, AFFINE, NULL},
                                   {PYRAMIDS, AFFINE, NULL}, {QUADS, SKEWED, "Ez"}};
  const specimen which = cubes[_i];
  const wave lit = !which.field ? CROSSED : which.field[0] == 'E' ? FLAT_EZ : FLAT_HZ;
  expect_wave(solve(lit_by(on_cube(which, which.field ? 3 : 2), lit, "'rest'", INSIDE, OUTSIDE)),
              lit, INSIDE, false, test_format("boundary, %s", specimen_name(which)));
}
END_TEST

static const wave ALONG = {{1}, {0, 1}, 0, 1, 1};
static const double DOWNSTREAM[3] = {0.6, 0.1}, UPSTREAM[3] = {0.1, 0.2};
#define PERIODIC "{ on = 'low', type = 'periodic', to = 'high' }"
#define WALLS(type) "{ on = { 'low', 'high' }, type = '" type "' }"

static scenario strip(wave lit, const char *on, const char *sides) {
  scenario setup = {.mesh = mesh_file("tests/validation/strip.geo", "m"), .more = field_of(lit)};
  const bool back = lit.direction[0] < 0;
  setup = lit_by(setup, lit, on, back ? UPSTREAM : DOWNSTREAM, back ? DOWNSTREAM : UPSTREAM);
  setup.boundaries = test_format("%s, %s", sides, setup.boundaries);
  return setup;
}

START_TEST(wave_crosses_a_cell) {
  const struct {
    wave lit;
    const char *on, *sides;
  } cells[] = {{ALONG, "'plane'", PERIODIC},
               {{{-1}, {0, 0, 1}, -1, 2, 1}, "'plane'", WALLS("pmc")},
               {ALONG, "'start'", WALLS("pec")},
               {ALONG, "'rest'", PERIODIC}};
  const wave lit = cells[_i].lit;
  scenario setup = strip(lit, cells[_i].on, cells[_i].sides);
  setup.ranks = _i == 0 ? 3 : 1;
  expect_wave(solve(setup), lit, lit.direction[0] < 0 ? UPSTREAM : DOWNSTREAM, _i < 2,
              test_format("cell, on %s", cells[_i].on));
}
END_TEST

/* Upstream there is only the mirror's echo, as from a source 1.5 m away. */
START_TEST(scattered_field_is_the_echo_of_a_solid_conductor) {
  scenario setup = strip(ALONG, "'plane'", PERIODIC);
  setup.materials = "{ on = 'last', model = 'pec' }, { on = 'rest' }";
  setup.ranks = 2;
  const wave echo = {{-1}, {0, -1}, -1.5, 1, 1};
  expect_below(error_at(solve(setup), "q", echo, UPSTREAM), LEAK, "error of an echo");
}
END_TEST

/* The total field runs into the layer, whose wall would send it back through the plane. */
START_TEST(wave_ends_in_a_matched_layer) {
  scenario setup = strip(ALONG, "'plane'", PERIODIC ", { on = 'end', type = 'pec' }");
  setup.mesh = test_format("%s, refine = 1", setup.mesh);
  setup.materials = "{ on = 'last', pml = true }, { on = 'rest' }";
  setup.ranks = 2;
  expect_wave(solve(setup), ALONG, DOWNSTREAM, true, "refined cell with a layer");
}
END_TEST

/* Halving the step divides the error by 16, but for higher terms. */
START_TEST(error_in_time_is_of_fourth_order) {
  scenario setup = strip(ALONG, "'plane'", PERIODIC);
  outcome runs[3];
  for (int i = 0; i < 3; i++) {
    setup.time = test_format("steps = %d, step = %.17g", 800 << i, 1.2e-11 / (1 << i));
    runs[i] = solve(setup);
  }
  expect_above(log2(trace_distance(runs[0], runs[1], 2) / trace_distance(runs[1], runs[2], 2)), 3.7,
               "order in time");
}
END_TEST

/* A sudden wave reaches all of the surface within these steps. */
static scenario brief(int index) {
  scenario setup = boxed(*BOXES[index].lit, BOXES[index].parameters, "m");
  setup.sources = source_text(*BOXES[index].lit, "{ 'lid', 'tray' }", 5 * RATE);
  setup.time = "stop = 5e-9";
  return setup;
}

/* With 7 ranks, cuts run both across the surface and along it. */
START_TEST(ranks_agree) {
  scenario setup = brief(3 * _i);
  const outcome expected = solve(setup);
  const char *more = setup.more;
  for (int ranks = 2; ranks <= 7; ranks += 5) {
    setup.ranks = ranks;
    setup.more = test_format("%s parallel = { executor = 'random' }", more);
    expect_below(trace_distance(solve(setup), expected, 1), ROUNDING, "gap on %d ranks", ranks);
  }
}
END_TEST

START_TEST(emulated_gpu_agrees_with_the_cpu) {
  scenario setup = brief(0);
  const outcome expected = solve(setup);
  setup.target = "emu:cuda";
  setup.ranks = 2;
  expect_below(trace_distance(solve(setup), expected, 1), ROUNDING, "gap to emu:cuda");
}
END_TEST

START_TEST(checkpoint_resumes_amid_the_wave) {
  scenario setup = brief(0);
  setup.time = "steps = 300";
  const outcome expected = solve(setup);
  setup.more = test_format("%s checkpoint = { every_steps = 100 }", setup.more);
  setup.time = "steps = 177";
  outcome run = solve(setup);
  setup.time = "steps = 300";
  run.status = TEST_KERF(&run.output, "run", write_case(setup), "-o", run.folder, "--target",
                         target_of(setup), "--restart", "--set", "sources[1].polarization={-4,-3}");
  ck_assert_int_eq(run.status, 2);
  ASSERT_CONTAINS(run.output, "sources[1].polarization");
  run.status = TEST_KERF(&run.output, "run", write_case(setup), "-o", run.folder, "--target",
                         target_of(setup), "-n", "3", "--restart");
  ck_assert_double_eq(summary_number(succeeded(run), "resumed_from_step"), 177);
  expect_below(trace_distance(run, expected, 1), ROUNDING, "gap after a restart");
}
END_TEST

/* The same case, 10^9 times smaller and faster. Some hundreds of steps each round by 6e-8. */
START_TEST(single_precision_serves_at_nanometres) {
  scenario setup = brief(0);
  setup.time = "steps = 400, step = 1e-11";
  const outcome expected = solve(setup);
  setup = boxed(FLAT_HZ, "flat = 1", "nm");
  setup.sources = source_text(FLAT_HZ, "{ 'lid', 'tray' }", 5e9 * RATE);
  setup.time = "steps = 400, step = 1e-20";
  setup.more = "precision = 'f32'";
  expect_below(trace_distance(solve(setup), expected, 1), 2e-5, "gap to f32 at nanometres");
}
END_TEST

typedef enum { SQUARE, CUBE, STRIP } ground;

static const struct {
  ground on;
  int status;
  const char *settings[2], *message;
} FAULTS[] = {
    {SQUARE, 2, {"sources[1].on=tray"}, "on: is not closed: it has an edge at (0."},
    {SQUARE, 2, {"sources[1].on={ 'lid', 'tray', 'fin' }"}, "has a hole or a loose sheet"},
    {CUBE, 2, {"sources[1].on=tray"}, "on: is not closed: it has an edge at (0."},
    {CUBE, 2, {"sources[1].polarization={ 0, 0, 1 }"}, "is at 31 degrees to the direction"},
    {CUBE, 2, {"sources[1].polarization={ 0, 0, 0 }"}, "polarization: is zero"},
    {CUBE, 2, {"sources[1].polarization=nil"}, "polarization: is missing"},
    {SQUARE, 2, {"sources[1].polarization={ 0, 0, 1 }"}, "with field = \"Hz\" E lies along"},
    {SQUARE, 2, {"sources[1].direction={ 1, 0, 1 }"}, "has a part along z"},
    {SQUARE, 2, {"time.scheme=leapfrog"}, "use time.scheme = \"rk4\""},
    {SQUARE,
     2,
     {"sources[2]={ type = 'plane_wave', on = 'rest', direction = { 1, 0 }, band = { 0, 1e8 } }"},
     "is a second plane wave"},
    {SQUARE,
     2,
     {"materials[2]={ on = 'inner', eps_r = 2 }"},
     "a substrate through it is not supported"},
    {SQUARE, 2, {"materials[1].conductivity=1"}, "is lossy, dispersive or anisotropic"},
    {SQUARE, 2, {"materials[1].eps_r={ 1, 2, 3 }"}, "is lossy, dispersive or anisotropic"},
    {SQUARE,
     2,
     {"materials[1].poles={ { type = 'drude', plasma_hz = 1e8, damping_hz = 1e7 } }"},
     "is lossy, dispersive or anisotropic"},
    {SQUARE, 2, {"materials[2]={ on = 'inner', model = 'pec' }"}, "lies on a solid conductor"},
    {SQUARE,
     2,
     {"sources[1].on=rest", "boundaries[1].type=pec"},
     "is a wall that is not \"absorbing\""},
    {STRIP, 2, {"materials[2]={ on = 'first', pml = true }"}, "on or inside the matched layer"},
    {STRIP, 2, {"sources[1].direction={ 1, 1 }"}, "at 45 degrees, and oblique incidence"},
    {STRIP, 2, {"sources[1].on=low"}, "is periodic"},
    {STRIP, 2, {"sources[1].on=end"}, "leads into the mesh through no face"},
    {STRIP, 2, {"sources[1].on={ 'plane', 'further' }"}, "does not part a total field"},
    {STRIP, 2, {"boundaries[1]=" WALLS("pmc")}, "ends on a wall that would disturb the wave"},
    {STRIP,
     0,
     {"sources[1].on=further", "materials[2]={ on = 'first', eps_r = 2 }"},
     "does not light it"},
    {SQUARE, 0, {"boundaries[1].type=pec"}, "does not light it"},
    /* The pulse itself lasts 7.7 ns, and takes 3.3 ns to cross. */
    {STRIP,
     0,
     {"sources[1]={ type = 'plane_wave', on = 'plane', direction = { 1, 0 }, band = { 0, 1e9 } }",
      "time.stop=9e-9"},
     "before the pulse of sources[1] does at 1.1"}};

START_TEST(fault_is_named) {
  const char *const *settings = FAULTS[_i].settings, *output = NULL;
  const scenario setup = FAULTS[_i].on == STRIP  ? strip(ALONG, "'plane'", PERIODIC)
                         : FAULTS[_i].on == CUBE ? boxed(SOLID, "flat = 0, h = 0.5", "m")
                                                 : boxed(FLAT_HZ, "h = 0.3", "m");
  const int status =
      TEST_KERF(&output, "check", write_case(setup), "--target", "cpu", "-n", _i == 0 ? "3" : "1",
                "--set", settings[0], "--set", settings[1] ? settings[1] : "order=3");
  ASSERT_CONTAINS(output, FAULTS[_i].message);
  ck_assert_msg(status == FAULTS[_i].status, "status %d: %.2000s", status, output);
}
END_TEST

START_TEST(wedge_is_refused) {
  const wave axial = {{0, 0, 1}, {1}, 0, 1, 1};
  scenario setup = {.mesh = mesh_file("tests/validation/wedge.geo", "m")};
  setup = lit_by(setup, axial, "'rest'", INSIDE, INSIDE);
  setup.boundaries = test_format("{ on = 'first', type = 'periodic' }, %s", setup.boundaries);
  const outcome run = attempt(setup);
  ck_assert_int_eq(run.status, 2);
  ASSERT_CONTAINS(run.output, "joined by a rotation");
}
END_TEST

START_TEST(check_describes_the_wave) {
  const char *output = NULL;
  const scenario setup =
      lit_by((scenario){.mesh = "box = { cells = { 2, 2 }, size = { 3, 1 }, element = 'tri' }"},
             ALONG, "'rest'", INSIDE, OUTSIDE);
  ck_assert_int_eq(TEST_KERF(&output, "check", write_case(setup), "--target", "cpu"), 0);
  ASSERT_CONTAINS(
      output, "wave       8 of 8 cells hold the total field; it crosses the mesh in 1.001e-08 s");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("waves");
  TCase *fields = test_case(suite, "fields"), *spread = test_case(suite, "spread");
  add_sweep(fields, empty_box_holds_the_wave_and_leaks_none, 3, KERF_COUNT(BOXES));
  add_sweep(fields, curved_ring_between_unlike_shapes_leaks_none, 1, 2);
  add_sweep(fields, wave_enters_through_absorbing_faces, 1, 6);
  add_sweep(fields, wave_crosses_a_cell, 4, 4);
  tcase_add_test(fields, scattered_field_is_the_echo_of_a_solid_conductor);
  tcase_add_test(fields, wave_ends_in_a_matched_layer);
  tcase_add_test(fields, error_in_time_is_of_fourth_order);
  add_sweep(spread, ranks_agree, 1, 2);
  tcase_add_test(spread, emulated_gpu_agrees_with_the_cpu);
  tcase_add_test(spread, checkpoint_resumes_amid_the_wave);
  tcase_add_test(spread, single_precision_serves_at_nanometres);
  tcase_add_loop_test(test_case(suite, "faults"), fault_is_named, 0, KERF_COUNT(FAULTS));
  tcase_add_test(spread, check_describes_the_wave);
  tcase_add_test(spread, wedge_is_refused);
  return suite;
}
