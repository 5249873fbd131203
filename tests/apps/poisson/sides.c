/* Many right sides: from a function of their index or from a file, and shared among ranks. */
#include "tests/apps/poisson/runs.h"

#include <kerf/stack.h>
#include <unistd.h>

enum { COUNT = 5, ACROSS = 13, UP = 9, NODES = ACROSS * UP };

/* With one material, Q1 is exact at the nodes for u = a x (3 - x) + b y. */
static const char family[] =
    "local slopes, own = { 0, 2, -1, 1e-3, 7 }, param('own', 1)\n"
    "local function u(x, y, _, a, b) return a * x * (3 - x) + b * y end\n"
    "return { problem = 'poisson', order = 1, coefficient = 5e-6, exact = u,\n"
    "  mesh = { box = { cells = { 3, 2 }, size = { 3, 1 } }, refine = 2, unit = 'mm' },\n"
    "  source = function(_, _, _, a) return own * 10 * a end,\n"
    "  boundaries = { { on = 'rest', type = 'dirichlet', value = u } },\n"
    "  right_sides = { count = 5, arguments = function(k) return k - 1, slopes[k] end },\n"
    "  monitors = { { type = 'points', name = 'p', at = { { 1, 0.5 } } }, { type = 'fields', name "
    "= 'f' } },\n"
    "  solver = { type = 'prehandled', precision = 'f64', tolerance = 1e-13 } }\n";

static const double slopes[COUNT] = {0, 2, -1, 1e-3, 7};

static void run(int expected, const char *words) {
  assert_kerf(expected, "run", test_write("family.lua", family), words);
}

static void assert_solutions(bool hdf5) {
  kerf_pool pool = {0};
  kerf_error error;
  kerf_stack solutions, nodes;
  double values[NODES], point[2];
  ASSERT_OK(kerf_stack_open(&pool, test_path(hdf5 ? "out/solutions.h5" : "out/solutions.npy"),
                            hdf5 ? "solutions" : NULL, &solutions, &error));
  ASSERT_OK(kerf_stack_open(&pool, test_path(hdf5 ? "out/solutions.h5" : "out/nodes.npy"),
                            hdf5 ? "nodes" : NULL, &nodes, &error));
  ck_assert(solutions.count == COUNT && solutions.length == NODES);
  ck_assert(nodes.count == NODES && nodes.length == 2);
  for (int k = 0; k < COUNT; k++) {
    ASSERT_OK(kerf_stack_read(&solutions, k, values, &error));
    for (int node = 0; node < NODES; node++) {
      const int row = node / ACROSS;
      const double x = node % ACROSS / 4.0, y = row / 8.0;
      ASSERT_OK(kerf_stack_read(&nodes, node, point, &error));
      ck_assert(fabs(point[0] - x) < 1e-14 && fabs(point[1] - y) < 1e-14);
      ck_assert_double_eq_tol(values[node], k * x * (3 - x) + slopes[k] * y, 1e-10);
    }
  }
  kerf_pool_release(&pool);
  ck_assert_int_ne(access(test_path("out/solutions.partial"), F_OK), 0);
}

START_TEST(a_function_of_the_index_gives_each_its_own_answer) {
  static const char *const ways[] = {"",
                                     "right_sides.batch=2 right_sides.output=h5 -n 2",
                                     "-n 7",
                                     "solver.type=multigrid -n 2",
                                     "solver.type=direct -n 3",
                                     "solver.variant=whole",
                                     "--target emu:cuda right_sides.batch=4"};
  run(0, settings(ways[_i]));
  assert_solutions(strstr(ways[_i], "h5"));
  const test_series points = column_of("right_sides", "p_1");
  const test_series errors = column_of("right_sides", "l2_error");
  ck_assert_int_eq(points.count, COUNT);
  for (int k = 0; k < COUNT; k++) {
    ck_assert_double_eq_tol(points.values[k], 2 * k + slopes[k] / 2, 1e-10);
    /* That of interpolating a parabola, over 3 square millimetres. */
    ck_assert_double_eq_tol(errors.values[k], k / 16.0 * sqrt(3e-6 / 30), 1e-12);
  }
  ck_assert_double_eq(number("totals.l2_error"), errors.values[COUNT - 1]);
  ck_assert_double_eq_tol(number("totals.max_value"), 16, 1e-10);
  ck_assert_double_eq(number("results.p[0].value"), 0);
  ck_assert_int_eq(access(test_path("out/f.vtu"), F_OK), 0);
  ck_assert(!strstr(ways[_i], "-n 7") == !strstr(output, "only 5 of the 7 have work"));
}

/* The source is 10 a, and a node inside has an area of 1 / 32 square millimetres. */
static const char *write_stack(const char *name, const char *dataset, double factor, int length) {
  kerf_error error;
  int64_t offset = 0;
  double values[COUNT * NODES];
  for (int i = 0; i < COUNT * length; i++)
    values[i] = factor * 10 * floor((double)i / length);
  ASSERT_OK(kerf_stack_reserve(test_path(name), dataset, COUNT, length, &offset, &error));
  ASSERT_OK(kerf_stack_write(test_path(name), offset, values, COUNT * length, &error));
  return test_format("own=0 right_sides.file=%s", name);
}

START_TEST(a_file_comes_back_in_its_own_format) {
  const char *file =
      _i ? write_stack("b.h5", "f", 1, NODES) : write_stack("b.npy", NULL, 1e-6 / 32, NODES);
  run(0, settings(test_format("%s right_sides.holds=%s -n 2", file, _i ? "sources" : "loads")));
  assert_solutions(_i);
}

/* The load is at one node alone, and the operator is symmetric. */
START_TEST(a_file_lists_the_nodes_as_the_solutions_do) {
  enum { FIRST = 2 * ACROSS + 3, SECOND = 5 * ACROSS + 11 };
  kerf_pool pool = {0};
  kerf_error error;
  kerf_stack found;
  int64_t offset = 0;
  double values[2][NODES] = {{[FIRST] = 1}, {[SECOND] = 1}};
  ASSERT_OK(kerf_stack_reserve(test_path("b.npy"), NULL, 2, NODES, &offset, &error));
  ASSERT_OK(kerf_stack_write(test_path("b.npy"), offset, values[0], 2 * NODES, &error));
  run(0, "--set own=0 --set 'right_sides={ file = \"b.npy\", holds = \"loads\", "
         "arguments = function() return 0, 0 end }'");
  ASSERT_OK(kerf_stack_open(&pool, test_path("out/solutions.npy"), NULL, &found, &error));
  for (int k = 0; k < 2; k++)
    ASSERT_OK(kerf_stack_read(&found, k, values[k], &error));
  ck_assert_double_eq_tol(values[0][SECOND] / values[1][FIRST], 1, 1e-9);
  ck_assert_double_eq(values[0][FIRST], column_of("right_sides", "max_value").values[0]);
  kerf_pool_release(&pool);
}

START_TEST(a_faulty_file_is_refused) {
  run(2, settings(test_format("%s right_sides.holds=loads",
                              write_stack("short.npy", NULL, 1, NODES - 1))));
  ASSERT_CONTAINS(output, "has 5 right sides of 116 numbers, and the mesh has 117 nodes");
  run(2, settings("right_sides.file=short.npy"));
  ASSERT_CONTAINS(output, "right_sides.holds");
  run(2, settings("right_sides.file=none.npy right_sides.holds=loads"));
  ASSERT_CONTAINS(output, "right_sides.file: cannot read");
  run(2, settings(test_format("%s right_sides.holds=loads -n 2",
                              write_stack("huge.npy", NULL, 5e306, NODES))));
  ASSERT_CONTAINS(output, "is not finite");
  ASSERT_CONTAINS(output, "(right side ");
  ck_assert_int_ne(access(test_path("out/solutions.npy"), F_OK), 0);
}

static const char *const refusals[][2] = {
    {"right_sides.count=6", "right_sides.arguments: at k = 6: returned 5, nil, but must return"},
    {"right_sides.count=0", "right_sides.count"},
    {"right_sides.holds=loads", "no file"},
    {"'coefficient=function(x, y, z, a) return 1 + a end'", "all right sides share one matrix"},
    {"'source=function(x, y, z, a) return ({ 1, 2 })[a] end'",
     "work on the index in right_sides.arguments"},
    {"'source=function(x, y, z, a) return a == 3 and x or y end'",
     "work on the index in right_sides.arguments"}};

START_TEST(a_faulty_family_is_refused) {
  run(2, test_format("--set %s", refusals[_i][0]));
  ASSERT_CONTAINS(output, refusals[_i][1]);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Many right sides");
  TCase *answers = test_case(suite, "answers"), *faults = test_case(suite, "faults");
  tcase_add_loop_test(answers, a_function_of_the_index_gives_each_its_own_answer, 0,
                      test_is_long() ? 7 : 4);
  tcase_add_loop_test(answers, a_file_comes_back_in_its_own_format, 0, 2);
  tcase_add_test(answers, a_file_lists_the_nodes_as_the_solutions_do);
  tcase_add_test(faults, a_faulty_file_is_refused);
  tcase_add_loop_test(faults, a_faulty_family_is_refused, 0, KERF_COUNT(refusals));
  return suite;
}
