/* Calls on the host, as tasks of a graph, on each adapter. */
#include "tests/support/support.h"

#include <kerf/graph.h>

enum { EXECUTORS = KERF_SHUFFLED + 1, CALLS = 5 };

static kerf_context context;
static kerf_graph graph;
static kerf_error error;

/* The labels of the calls that have run. */
static char called[64];

/* The linker sends the library's calls of calloc here. So many succeed, and then one fails. */
static int allocations_left = -1;
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
  return allocations_left >= 0 && allocations_left-- == 0 ? NULL : __real_calloc(count, size);
}

static void set_up(void) {
  static const kerf_kernel *const none[] = {NULL};
  context = (kerf_context){.kernels = none};
  graph = (kerf_graph){0};
  memset(called, 0, sizeof called);
  ASSERT_OK(kerf_device_open(0, &context.device, &error));
}

static void tear_down(void) {
  kerf_device_close(context.device);
  kerf_pool_release(&context.pool);
}

/* Every entry of out gets the sum of in. */
static kerf_status spread_sum(const void *label, kerf_array in, kerf_array out, kerf_error *fault) {
  double sum = 0;
  called[strlen(called)] = *(const char *)label;
  for (int64_t i = 0; i < in.count; i++)
    sum += kerf_array_get(&in, i);
  for (int64_t i = 0; i < out.count; i++)
    kerf_array_set(&out, i, sum);
  return sum >= 0 ? KERF_OK : KERF_FAIL(fault, "the sum is %g", sum);
}

static kerf_array array_of(kerf_scalar scalar, int count, double first) {
  kerf_array array;
  ASSERT_OK(kerf_array_of(context.device, scalar, (const double[]){first, 2, 3, 4, 5}, count,
                          &array, &error));
  return array;
}

static void call(const char *label, kerf_array in, kerf_array out) {
  ASSERT_OK(
      kerf_graph_call(&context, &graph, (kerf_call){label, spread_sum, label, in, out}, &error));
}

static void assert_all(kerf_array array, double expected) {
  double values[5];
  ASSERT_OK(kerf_array_read(context.device, values, array, &error));
  for (int i = 0; i < array.count; i++)
    ck_assert_double_eq(values[i], expected);
}

/* Three floats end off a double's boundary. A rank with no cells has empty arrays. */
START_TEST(a_call_takes_any_types_and_sizes_and_may_work_in_place) {
  const kerf_array singles = array_of(KERF_F32, 3, 1), doubles = array_of(KERF_F64, 5, 1),
                   zeroed = array_of(KERF_F64, 2, 1), empty = kerf_array_part(doubles, 0, 0);
  context.executor = _i;
  call("a", singles, singles);
  call("b", singles, doubles);
  call("c", empty, zeroed);
  call("d", doubles, empty);
  for (int run = 0, sum = 6; run < 3; run++, sum *= 3) {
    ASSERT_OK(kerf_graph_run(&context, &graph, &error));
    assert_all(singles, sum);
    assert_all(doubles, 3 * sum);
    assert_all(zeroed, 0);
  }
}
END_TEST

/* They may be collective, so every rank must make them in one order. */
START_TEST(calls_that_share_nothing_keep_their_order) {
  context.executor = _i;
  for (int i = 0; i < CALLS; i++)
    call(&"abcde"[i], array_of(KERF_F64, 1, 1), array_of(KERF_F64, 1, 1));
  for (int run = 0; run < 20; run++) {
    memset(called, 0, sizeof called);
    ASSERT_OK(kerf_graph_run(&context, &graph, &error));
    ck_assert_str_eq(called, "abcde");
  }
}
END_TEST

START_TEST(a_call_that_fails_ends_the_run_and_the_graph_can_run_again) {
  const kerf_array in = array_of(KERF_F64, 2, -9), out = array_of(KERF_F64, 2, 1);
  context.executor = _i;
  call("a", in, out);
  call("b", out, out);
  ck_assert_int_eq(kerf_graph_run(&context, &graph, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "the sum is -7");
  ck_assert_str_eq(called, "a");
  ASSERT_OK(kerf_array_write(context.device, in, (const double[]){1, 2}, &error));
  ASSERT_OK(kerf_graph_run(&context, &graph, &error));
  assert_all(out, 6);
}
END_TEST

START_TEST(a_graph_is_whole_after_memory_ran_out_at_any_point_of_preparing_it) {
  context.executor = _i;
  int failures = 0;
  for (;; failures++) {
    const kerf_array first = array_of(KERF_F64, 2, 1), second = array_of(KERF_F64, 3, 1);
    graph = (kerf_graph){0};
    memset(called, 0, sizeof called);
    call("a", first, second);
    call("b", second, first);
    allocations_left = failures;
    const kerf_status status = kerf_graph_prepare(&context, &graph, &error);
    allocations_left = -1;
    if (status == KERF_OK)
      break;
    ASSERT_CONTAINS(error.message, "out of memory");
    ASSERT_OK(kerf_graph_run(&context, &graph, &error));
    ck_assert_str_eq(called, "ab");
    assert_all(first, 9);
  }
  ck_assert_int_gt(failures, 0);
}
END_TEST

START_TEST(an_array_of_halves_is_not_converted) {
  double values[5] = {0};
  kerf_array halves;
  ASSERT_OK(kerf_array_create(context.device, KERF_F16, KERF_COUNT(values), &halves, &error));
  ck_assert_int_eq(_i ? kerf_array_read(context.device, values, halves, &error)
                      : kerf_array_write(context.device, halves, values, &error),
                   KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "fp16");
}
END_TEST

static void note_release(void *label) {
  called[strlen(called)] = *(char *)label;
}

/* What a call works with, such as a foreign solver, is released in this way. Each label lies in the
 * pool, and would be spoilt if it were freed first. */
START_TEST(a_pool_runs_deferred_releases_once_and_the_latest_first) {
  kerf_pool pool = {0};
  for (int i = 0; i < 3; i++)
    ASSERT_OK(
        kerf_pool_defer(&pool, note_release, kerf_pool_format(&pool, &error, "%d", i), &error));
  ck_assert_str_eq(called, "");
  for (int round = 0; round < 2; round++) {
    kerf_pool_release(&pool);
    ck_assert_str_eq(called, "210");
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("calls");
  TCase *tests = test_case(suite, "calls");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_loop_test(tests, a_call_takes_any_types_and_sizes_and_may_work_in_place, 0, EXECUTORS);
  tcase_add_loop_test(tests, calls_that_share_nothing_keep_their_order, 0, EXECUTORS);
  tcase_add_loop_test(tests, a_call_that_fails_ends_the_run_and_the_graph_can_run_again, 0,
                      EXECUTORS);
  tcase_add_loop_test(tests, a_graph_is_whole_after_memory_ran_out_at_any_point_of_preparing_it, 0,
                      EXECUTORS);
  tcase_add_loop_test(tests, an_array_of_halves_is_not_converted, 0, 2);
  tcase_add_test(tests, a_pool_runs_deferred_releases_once_and_the_latest_first);
  return suite;
}
