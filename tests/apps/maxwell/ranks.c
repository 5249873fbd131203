/* However a case is spread over ranks and run, its results are those of one rank. */
#include "tests/validation/harness.h"

#include <stdlib.h>

#define EMULATOR "emu:cuda"

static const char *const EXCHANGES[] = {"overlap", "nonblocking", "blocking"};
static const char *const EXECUTORS[] = {"graph", "streams", "in_order", "random"};
enum { MODES = KERF_COUNT(EXCHANGES) * KERF_COUNT(EXECUTORS) };

/* Energies and errors are sums over the cells, whose order follows the parts. A kernel adds a few
 * cells in its own precision. */
static const double ROUNDING = 1e-12, SINGLE_ROUNDING = 1e-5;

static void assert_same_text(const char *found, const char *wanted, const char *path) {
  ck_assert_str_eq(test_json_text(found, path), test_json_text(wanted, path));
}

static void assert_agree(outcome run, outcome expected) {
  const char *found = summary_of(run), *wanted = summary_of(expected);
  static const char *const same[] = {"time_step_s", "time_step_limit_s", "steps", "cells",
                                     "dofs",        "warnings"};
  for (int i = 0; i < KERF_COUNT(same); i++)
    assert_same_text(found, wanted, same[i]);
  assert_same_probe(run, expected, "p");
  assert_same_probe(run, expected, "q");

  const bool single = strcmp(test_json_text(wanted, "case.precision"), "f32") == 0;
  const test_series energy = series_of(expected, "energy", "energy_j");
  ck_assert_double_le(distance(series_of(run, "energy", "energy_j"), energy, 1) / peak_of(energy),
                      single ? SINGLE_ROUNDING : ROUNDING);
  ck_assert_double_eq_tol(test_json_number(found, "totals.l2_error") /
                              test_json_number(wanted, "totals.l2_error"),
                          1, ROUNDING);
}

static outcome solve_on(int ranks, scenario setup) {
  setup.ranks = ranks;
  const outcome run = solve(setup);
  ck_assert_double_eq(summary_number(run, "ranks"), ranks);
  return run;
}

static int count_of(const char *part, const char *text) {
  int count = 0;
  for (; (text = strstr(text, part)); text++)
    count++;
  return count;
}

static const char *file_of(outcome run, const char *name) {
  return test_read(test_format("%s/%s", run.folder, name));
}

static const char *kerf(const char *const *argv) {
  const char *output = NULL;
  const int status = test_run(argv, &output);
  ck_assert_msg(status == 0, "status %d: %.2000s", status, output);
  return output;
}
#define KERF(...) kerf((const char *const[]){"build/bin/kerf", __VA_ARGS__, NULL})

/* Noise puts a jump on every face. Probe q lies on an interface, where several cells could claim
 * it. The run passes the end of the first batch of steps. */
static scenario in_mesh(const char *mesh) {
  return (scenario){.mesh = mesh,
                    .monitors = "{ type = 'probe', name = 'p', at = { 0.41, 0.63, 0.72 } },"
                                "{ type = 'probe', name = 'q', at = { 1, 0.5, 0.5 } }",
                    .initial = "forms.noise",
                    .exact = "forms.cube_mode()",
                    .time = "steps = 40"};
}

/* Centred leapfrog has a kernel of its own only where nothing absorbs. */
static scenario everything(int method_index) {
  scenario setup = in_mesh(mesh_file("tests/apps/maxwell/ranks.geo", "m"));
  setup.method = method_index;
  setup.materials = "{ on = 'air' }, { on = 'metal', model = 'pec' },"
                    "{ on = 'glass', eps_r = 2, mu_r = 1.5, conductivity = 1e-3 }";
  setup.boundaries = test_format("{ on = 'end', type = '%s' }, { on = 'top', type = 'pmc' },"
                                 "{ on = 'sheet', type = 'pec' }, { on = 'rest', type = 'pec' }",
                                 method_index == CENTERED_LEAPFROG ? "pmc" : "absorbing");
  setup.sources =
      "{ type = 'dipole', at = { 0.3, 0.4, 0.2 }, direction = { 1, 2, 3 },"
      "  amplitude = 1e-4, waveform = function(t) return math.sin(2e9 * t) end },"
      "{ type = 'volume_current', on = { 'glass', 'metal' }, direction = { 1, 0, 1 },"
      "  profile = function(x, y, z) return x * y - z end,"
      "  amplitude = 1e-2, waveform = function(t) return math.cos(3e9 * t) end },"
      "{ type = 'surface_current', on = { 'interface', 'top' }, direction = { 0, 1, 1 },"
      "  amplitude = 1e-3, waveform = function(t) return math.cos(1e9 * t) end }";
  return setup;
}

static const char *in_mode(int mode, int seed) {
  return test_format("parallel = { exchange = '%s', executor = '%s', seed = %d }",
                     EXCHANGES[mode % KERF_COUNT(EXCHANGES)],
                     EXECUTORS[mode % KERF_COUNT(EXECUTORS)], seed);
}

/* A short run takes four of the twelve modes, which have every exchange and every executor, with
 * one rank count for each. */
static void try_modes(scenario setup) {
  static const int counts[] = {2, 3, 7};
  const outcome expected = solve(setup);
  for (int mode = 0; mode < MODES; mode++)
    for (int i = 0; i < KERF_COUNT(counts); i++) {
      setup.more = in_mode(mode, i);
      if (test_is_long() || (mode / 4 == setup.method && i == (mode + setup.method) % 3))
        assert_agree(solve_on(counts[i], setup), expected);
    }
  for (int executor = test_is_long() ? 1 : 3; executor < KERF_COUNT(EXECUTORS); executor++) {
    setup.more = in_mode(executor, 0);
    assert_agree(solve(setup), expected);
  }
}

START_TEST(ranks_agree_in_every_mode_of_exchange_and_executor) {
  try_modes(everything(_i));
}
END_TEST

START_TEST(ranks_agree_on_the_emulator) {
  scenario setup = everything(_i);
  setup.target = EMULATOR;
  setup.time = "steps = 4";
  try_modes(setup);
}
END_TEST

START_TEST(ranks_agree_in_other_precisions_orders_and_schedules) {
  static const struct {
    const char *more, *target;
    int order, method;
  } variants[] = {{"precision = 'f32'", NULL, 0, UPWIND_RK4},
                  {"precision = 'f32'", EMULATOR, 2, UPWIND_LEAPFROG},
                  {"knobs = { schedule = 'thread' }", EMULATOR, 0, UPWIND_RK4},
                  {"knobs = { schedule = 'tensor' }", EMULATOR, 0, UPWIND_RK4},
                  {"knobs = { schedule = 'tensor' }", EMULATOR, 0, UPWIND_LEAPFROG},
                  {"precision = 'f32'", NULL, 0, CENTERED_LEAPFROG},
                  {NULL, NULL, 1, UPWIND_RK4},
                  {NULL, NULL, 5, UPWIND_LEAPFROG},
                  {NULL, NULL, 8, UPWIND_RK4}};
  scenario setup = everything(variants[_i].method);
  setup.more = variants[_i].more;
  setup.order = variants[_i].order;
  setup.target = variants[_i].target;
  setup.time = setup.target ? "steps = 4" : setup.time;
  assert_agree(solve_on(3, setup), solve(setup));
}
END_TEST

/* The probes see nothing at first, and a zero must not change its sign. */
START_TEST(ranks_that_refine_their_parts_agree_from_a_field_of_zero) {
  scenario setup = everything(UPWIND_RK4);
  setup.mesh = test_format("%s, refine = 1", setup.mesh);
  setup.initial = NULL;
  setup.monitors = "{ type = 'probe', name = 'p', at = { 0.1, 0.9, 0.1 } },"
                   "{ type = 'probe', name = 'q', at = { 1.2, 0.8, 0.8 } }";
  for (int i = 0; i < 20; i++)
    setup.monitors = test_format("%s, { type = 'probe', name = 'r%d', at = { %g, 0.7, 0.8 } }",
                                 setup.monitors, i, 0.08 * i);
  const outcome expected = solve(setup), run = solve_on(3, setup);
  assert_agree(run, expected);
  for (int i = 0; i < 20; i++)
    assert_same_probe(run, expected, test_format("r%d", i));
}
END_TEST

START_TEST(ranks_with_threads_agree) {
  const scenario setup = everything(_i);
  setenv("OMP_NUM_THREADS", "1", 1);
  const outcome expected = solve(setup);
  test_use_all_cores();
  setenv("OMP_NUM_THREADS", "3", 1);
  setenv("OMP_WAIT_POLICY", "passive", 1);
  const outcome run = solve_on(2, setup);
  if (strcmp(target_of(setup), "cpu") == 0)
    ASSERT_CONTAINS(test_json_text(summary_of(run), "device"), "3 threads");
  assert_agree(run, expected);
}
END_TEST

/* The first rank is one of the five that get no brick. */
static scenario two_bricks(void) {
  scenario setup = in_mesh("box = { cells = { 2, 1, 1 }, size = { 2, 1, 1 } }");
  setup.monitors = test_format("%s, { type = 'fields', name = 'f', every = 2e-9 }", setup.monitors);
  setup.sources = "{ type = 'volume_current', on = 'box', direction = { 1, 0, 1 },"
                  "  amplitude = 1e-2, waveform = function(t) return math.cos(3e9 * t) end }";
  return setup;
}

static int count_empty_pieces(outcome run, int ranks) {
  int count = 0;
  for (int rank = 0; rank < ranks; rank++)
    count += count_of("NumberOfCells=\"0\"", file_of(run, test_format("f_000000.%d.vtu", rank)));
  return count;
}

START_TEST(a_rank_may_own_no_cell) {
  scenario setup = two_bricks();
  setup.method = _i / 2;
  setup.target = _i % 2 ? EMULATOR : NULL;
  const outcome expected = solve(setup);
  setup.more = "parallel = { timeline = 12, graphviz = true }";
  const outcome run = solve_on(7, setup);
  ck_assert_int_eq(count_empty_pieces(run, 7), 5);
  assert_agree(run, expected);
}
END_TEST

static const char *prepared(scenario setup, int parts) {
  const char *path = test_path(test_format("parts%d.h5", parts));
  KERF("mesh", "prepare", write_case(setup), "--parts", test_format("%d", parts), "-o", path);
  return mesh_file(path, "m");
}

/* A mesh of one part is shared out by position, whatever its cells weigh. */
START_TEST(a_rank_may_own_only_conductor) {
  scenario setup = in_mesh(mesh_file("tests/apps/maxwell/ranks.geo", "m"));
  setup.materials = "{ on = 'rest', model = 'pec' }, { on = 'metal' }";
  setup.monitors = "{ type = 'probe', name = 'p', at = { 0.8, 0.1, 0.1 } },"
                   "{ type = 'probe', name = 'q', at = { 1.3, 0.2, 0.3 } },"
                   "{ type = 'fields', name = 'f' }";
  setup.mesh = prepared(setup, 1);
  const outcome run = solve_on(7, setup);
  ck_assert_int_ge(count_empty_pieces(run, 7), 1);
  assert_agree(run, solve(setup));
}
END_TEST

/* Two tall layers, one for each rank, meet in the middle and at their periodic ends: 7056 faces of
 * 320 bytes, where a piece holds 2 MiB. */
START_TEST(a_large_message_goes_in_pieces) {
  scenario setup = in_mesh("box = { cells = { 42, 42, 2 }, size = { 1, 1, 100 } }");
  setup.boundaries = "{ on = 'zmin', type = 'periodic' }, { on = 'rest', type = 'pec' }";
  setup.initial = "function(x, y, z) return x * z, y - z, 1, 0, 0.01 * x, 0 end";
  setup.exact = NULL;
  setup.time = "steps = 2";
  setup.mesh = prepared(setup, 1);
  const outcome expected = solve(setup);
  setup.more = "parallel = { staging = 'pinned', executor = 'random', graphviz = true }";
  const outcome run = solve_on(2, setup);
  ck_assert_int_eq(count_of("send to rank 1", file_of(run, "step.dot")), 4 * 2);
  assert_same_text(summary_of(run), summary_of(expected), "time_step_s");
  assert_same_probe(run, expected, "p");
  ck_assert_double_eq_tol(summary_number(run, "totals.energy_j") /
                              summary_number(expected, "totals.energy_j"),
                          1, ROUNDING);
}
END_TEST

START_TEST(direct_staging_needs_an_mpi_that_reads_the_devices_memory) {
  scenario setup = two_bricks();
  setup.target = "cpu";
  const outcome expected = solve(setup);
  setup.more = "parallel = { staging = 'direct' }";
  assert_agree(solve_on(2, setup), expected);
  setup.target = EMULATOR;
  setup.ranks = 2;
  const outcome run = attempt(setup);
  ck_assert_int_eq(run.status, 2);
  ck_assert_int_eq(count_of("parallel.staging: this MPI library does not take", run.output), 1);
}
END_TEST

/* Many cells of a box tie for the largest. */
START_TEST(warnings_name_the_same_cells_and_are_printed_once) {
  scenario setup = in_mesh(_i ? mesh_file("tests/validation/graded.geo", "m") : mesh_cube(4));
  setup.sources = "{ type = 'dipole', at = { 0.3, 0.4, 0.2 }, direction = { 1, 2, 3 },"
                  "  band = { 1e9, 9e9 } }";
  setup.materials = _i ? "{ on = 'bulk' }, { on = 'film', eps_r = 0.01 }" : NULL;
  setup.time = "steps = 2";
  const outcome expected = solve(setup);
  const int count = test_json_count(summary_of(expected), "warnings");
  ASSERT_CONTAINS(expected.output, _i ? "the run is slow" : "resolves only");
  for (int ranks = 3; ranks <= 4; ranks++) {
    const outcome run = solve_on(ranks, setup);
    assert_agree(run, expected);
    ck_assert_int_eq(count_of("warning:", run.output), count);
  }
}
END_TEST

START_TEST(vtk_reads_the_pieces_as_the_frames_of_one_rank) {
  scenario setup = _i ? two_bricks() : everything(UPWIND_RK4);
  if (!_i)
    setup.monitors = "{ type = 'fields', name = 'f', every = 4e-10 }";
  const outcome whole = solve(setup), pieces = solve_on(3, setup);
  const char *output = kerf((const char *const[]){TEST_PYTHON, "tests/apps/maxwell/read_pieces.py",
                                                  test_format("%s/f.pvd", whole.folder),
                                                  test_format("%s/f.pvd", pieces.folder), NULL});
  const int frames = (int)summary_number(whole, "results.f.frames");
  ck_assert_int_ge(frames, 2);
  ck_assert_int_eq(count_of(test_format(".pvtu: %g cells", summary_number(whole, "cells")), output),
                   frames);
  ck_assert_int_eq(count_of("\n", output), frames); /* VTK had no complaint */
}
END_TEST

/* Each of two ranks sends once in each of the four stages of the three steps. */
START_TEST(the_timeline_holds_every_ranks_tasks) {
  scenario setup = in_mesh(mesh_cube(4));
  setup.target = _i ? EMULATOR : NULL;
  setup.time = "steps = 5";
  setup.more = "parallel = { timeline = 3, executor = 'streams' }";
  const char *json = file_of(solve_on(2, setup), "timeline.json");
  int sends[2][2] = {0}, packs[2] = {0};
  for (int i = 0, count = test_json_count(json, "traceEvents"); i < count; i++) {
    const char *event = test_json_text(json, test_format("traceEvents[%d]", i));
    const char *name = test_json_text(event, "name"), phase = test_json_text(event, "ph")[0];
    const int rank = (int)test_json_number(event, "pid");
    ck_assert(rank == 0 || rank == 1);
    ck_assert_ptr_nonnull(strchr("MXbe", phase));
    ck_assert(phase == 'M' || test_json_number(event, "ts") >= 0);
    ck_assert(phase != 'X' || test_json_number(event, "dur") >= 0);
    sends[rank][phase == 'e'] += strcmp(name, rank ? "send to rank 0" : "send to rank 1") == 0;
    packs[rank] += strcmp(name, "pack") == 0;
  }
  for (int rank = 0; rank < 2; rank++) {
    ck_assert_int_eq(sends[rank][0], 4 * 3);
    ck_assert_int_eq(sends[rank][1], 4 * 3);
    ck_assert_int_eq(packs[rank], 4 * 3);
  }
}
END_TEST

START_TEST(a_prepared_mesh_serves_any_rank_count) {
  scenario setup = everything(UPWIND_RK4);
  const outcome imported = solve(setup);
  setup.mesh = prepared(setup, 4);
  const outcome expected = solve(setup);
  assert_same_probe(expected, imported, "p");
  for (int ranks = 2; ranks <= 7; ranks++)
    assert_agree(solve_on(ranks, setup), expected);
}
END_TEST

START_TEST(a_built_solver_runs_alone_under_mpirun) {
  const scenario setup = _i < 2 ? everything(UPWIND_RK4) : in_mesh(mesh_cube(3));
  const char *solver = test_path("solver");
  const outcome expected = solve(setup);
  KERF("build", write_case(setup), "-o", solver, "--target", target_of(setup), _i ? "-n" : NULL,
       "3");
  for (int ranks = 2; ranks <= 3; ranks++) {
    const outcome run = succeeded(attempt_alone(solver, ranks, NULL));
    ck_assert_double_eq(summary_number(run, "ranks"), ranks);
    assert_agree(run, expected);
  }
}
END_TEST

static const char *line_of(const char *start, const char *text) {
  ASSERT_CONTAINS(text, start);
  const char *line = strstr(text, start);
  return test_format("%.*s", (int)strcspn(line + 1, "\n") + 1, line);
}

START_TEST(a_check_on_several_ranks_says_what_one_rank_does) {
  static const char *const starts[] = {"mesh       ", "\nsize ", "\ntime step ", "\nsteps "};
  const scenario setup = _i ? everything(UPWIND_RK4) : in_mesh(mesh_cube(4));
  const char *one = KERF("check", write_case(setup), "--target", target_of(setup));
  const char *many = KERF("check", write_case(setup), "--target", target_of(setup), "-n", "3");
  ASSERT_CONTAINS(many, "\nranks      3, with ");
  for (int i = 0; i < KERF_COUNT(starts); i++)
    ck_assert_str_eq(line_of(starts[i], many), line_of(starts[i], one));
  ck_assert_int_eq(count_of("The worst cells", many), 1);
  ck_assert_str_eq(strstr(many, "The worst cells"), strstr(one, "The worst cells"));
}
END_TEST

START_TEST(a_box_beyond_any_memory_is_checked_and_built_but_not_run) {
  const scenario setup = in_mesh(mesh_cube(5000));
  const char *solver = test_path("solver"), *path = write_case(setup), *output = NULL;
  const char *target = target_of(setup);
  KERF("build", path, "-o", solver, "--target", target, "-n", "100000");
  succeeded(attempt_alone(solver, 2, "mesh.box.cells={ 2, 2, 2 }"));
  ck_assert_int_eq(TEST_KERF(&output, "build", path, "-o", solver, "--target", target, "--set",
                             "monitors[1].at={ 2, 0, 0 }"),
                   2);
  ASSERT_CONTAINS(output, "is outside the mesh");
  /* Each part would fit, but all are on this machine. */
  ck_assert_int_eq(TEST_KERF(&output, "check", path, "--target", target, "-n", "1000000"), 2);
  ASSERT_CONTAINS(output, "mesh.box: the box would have 750000000000 cells");
}
END_TEST

/* The command looks at a coarser box, which would resolve neither band. */
START_TEST(a_large_box_gets_the_warnings_of_its_own_cells) {
  scenario setup = in_mesh(mesh_cube(33));
  setup.order = 1;
  setup.sources = "{ type = 'dipole', at = { 0.3, 0.4, 0.2 }, direction = { 1, 2, 3 },"
                  "  band = { 1e8, param('top') } }";
  setup.initial = setup.exact = NULL;
  for (int unresolved = 0; unresolved < 2; unresolved++) {
    const char *output = KERF("check", write_case(setup), "--target", target_of(setup), "-n", "2",
                              "--set", unresolved ? "top=3e9" : "top=2e9");
    ASSERT_CONTAINS(output, "215622 tetrahedra");
    ck_assert_int_eq(count_of("resolves only", output), unresolved);
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("ranks");
  TCase *tests = test_case(suite, "modes");
  add_sweep(tests, ranks_agree_in_every_mode_of_exchange_and_executor, 1, METHOD_COUNT);
  add_sweep(test_case(suite, "emulator"), ranks_agree_on_the_emulator, 1, METHOD_COUNT);
  tests = test_case(suite, "parts");
  add_sweep(tests, ranks_agree_in_other_precisions_orders_and_schedules, 1, 9);
  tcase_add_test(tests, ranks_that_refine_their_parts_agree_from_a_field_of_zero);
  TEST_ADD_SAMPLE(tests, ranks_with_threads_agree, METHOD_COUNT, CENTERED_LEAPFROG);
  TEST_ADD_SAMPLE(tests, a_rank_may_own_no_cell, 2 * METHOD_COUNT, 1);
  tcase_add_test(tests, a_rank_may_own_only_conductor);
  tcase_add_test(tests, a_large_message_goes_in_pieces);
  tcase_add_test(tests, direct_staging_needs_an_mpi_that_reads_the_devices_memory);
  tests = test_case(suite, "files");
  tcase_add_loop_test(tests, warnings_name_the_same_cells_and_are_printed_once, 0, 2);
  if (test_has_vtk("vtk_reads_the_pieces_as_the_frames_of_one_rank"))
    add_sweep(tests, vtk_reads_the_pieces_as_the_frames_of_one_rank, 1, 2);
  TEST_ADD_SAMPLE(tests, the_timeline_holds_every_ranks_tasks, 2, 1);
  tests = test_case(suite, "commands");
  add_sweep(tests, a_prepared_mesh_serves_any_rank_count, 0, 1);
  TEST_ADD_SAMPLE(tests, a_built_solver_runs_alone_under_mpirun, 3, 1);
  TEST_ADD_SAMPLE(tests, a_check_on_several_ranks_says_what_one_rank_does, 2, 1);
  tcase_add_test(tests, a_box_beyond_any_memory_is_checked_and_built_but_not_run);
  tcase_add_test(tests, a_large_box_gets_the_warnings_of_its_own_cells);
  return suite;
}
