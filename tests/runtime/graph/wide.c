/* Wide graphs, on the emulator. A result is one fixed sequence of sums, and so is exact. */
#include "runtime/device/adapter.h"
#include "tests/runtime/device/add.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <kerf/comm.h>
#include <kerf/graph.h>

enum { ENTRIES = 96, POOL = 16, EXECUTORS = KERF_SHUFFLED + 1 };

static kerf_context context;
static kerf_graph graph;
static kerf_error error;
static kerf_array entries; /* each is a buffer of its own to the tasks */

/* The stream of each launch so far. */
static void *streams[ENTRIES];
static int launches;

static int add_and_note(void *const *slots, int64_t begin, int64_t end, void *stream) {
  streams[launches++ % ENTRIES] = stream;
  return test_add(slots, begin, end, stream);
}

static int add_twice(void *const *slots, int64_t begin, int64_t end, void *stream) {
  const int code = test_add(slots, begin, end, stream);
  return code ? code : test_add(slots, begin, end, stream);
}

/* All are y += x. `hidden` does not declare its write, so it gets no edge for that. */
static const kerf_slot honest[] = {{"y", KERF_F64, KERF_UPDATE, NULL},
                                   {"x", KERF_F64, KERF_READ, NULL}};
static const kerf_slot hiding[] = {{"y", KERF_F64, KERF_READ, NULL},
                                   {"x", KERF_F64, KERF_READ, NULL}};
static const kerf_kernel *const kernels[] = {
    &(const kerf_kernel){"add", .slot_count = 2, .slots = honest, .launch = add_and_note},
    &(const kerf_kernel){"hidden", .slot_count = 2, .slots = hiding, .launch = add_and_note},
    &(const kerf_kernel){"twice", .slot_count = 2, .slots = honest, .launch = add_twice}, NULL};

static void reset_entries(void) {
  double values[ENTRIES];
  for (int i = 0; i < ENTRIES; i++)
    values[i] = 1 + i;
  ASSERT_OK(kerf_array_write(context.device, entries, values, &error));
}

static void set_up(void) {
  context = (kerf_context){.kernels = kernels};
  graph = (kerf_graph){0};
  launches = 0;
  kerf_graph_widen(&graph);
  ASSERT_OK(kerf_comm_start(false, &error));
  ASSERT_OK(kerf_device_open(0, &context.device, &error));
  ASSERT_OK(kerf_array_create(context.device, KERF_F64, ENTRIES, &entries, &error));
  reset_entries();
}

static void tear_down(void) {
  kerf_device_close(context.device);
  kerf_pool_release(&context.pool);
  kerf_comm_stop(0);
}

static kerf_array entry(int i) {
  return kerf_array_part(entries, i, 1);
}

static double value_of(int i) {
  double value = 0;
  ASSERT_OK(kerf_array_read(context.device, &value, entry(i), &error));
  return value;
}

static void record(const char *kernel, int y, int x, bool urgent) {
  const kerf_binding bindings[] = {{"y", entry(y)}, {"x", entry(x)}, {0}};
  const kerf_launch launch = {kernel, bindings, .end = 1, .urgent = urgent};
  ASSERT_OK(kerf_graph_launch(&context, &graph, launch, &error));
}

static void add(int y, int x) {
  record("add", y, x, false);
}

static kerf_status negate(const void *self, kerf_array in, kerf_array out, kerf_error *fault) {
  (void)self, (void)fault;
  *(double *)out.memory = -*(const double *)in.memory;
  return KERF_OK;
}

static void call(int out, int in) {
  const kerf_call negation = {"negate", negate, NULL, entry(in), entry(out)};
  ASSERT_OK(kerf_graph_call(&context, &graph, negation, &error));
}

static void run(void) {
  ASSERT_OK(kerf_graph_run(&context, &graph, &error));
}

/* The more entries the tasks choose from, the wider the graph. */
static kerf_graph random_graph(uint64_t state, int span, bool with_calls) {
  graph = (kerf_graph){0};
  kerf_graph_widen(&graph);
  for (int task = 0; task < 100; task++) {
    const uint64_t bits = (state = kerf_scramble(state)) >> 8;
    const int y = (int)((bits & 0xffff) % span), kind = (int)(bits >> 32 & 31);
    const int x = (y + 1 + (int)((bits >> 16 & 0xffff) % (span - 1))) % span;
    if (with_calls && kind < 2)
      call(y, x);
    else
      record("add", y, x, with_calls && kind == 2);
  }
  return graph;
}

/* Two graphs take turns, with no wait between them. */
static void run_random_graphs(kerf_executor executor, int round, double values[ENTRIES]) {
  const int span = ENTRIES >> round % 4;
  context.executor = executor;
  const kerf_graph graphs[] = {random_graph(1 + round, span, round / 4 % 2),
                               random_graph(101 + round, span, false)};
  reset_entries();
  if (round % 3 == 0)
    ASSERT_OK(kerf_graph_prepare(&context, &graphs[0], &error));
  for (int turn = 0; turn < 6; turn++)
    ASSERT_OK(kerf_graph_run(&context, &graphs[turn % 2], &error));
  ASSERT_OK(kerf_array_read(context.device, values, entries, &error));
}

START_TEST(random_wide_graphs_give_the_result_of_the_recorded_order) {
  static const kerf_executor others[] = {KERF_REPLAY, KERF_STREAMS, KERF_SHUFFLED};
  double expected[ENTRIES], values[ENTRIES];
  run_random_graphs(KERF_IN_ORDER, _i, expected);
  ck_assert_double_ne(expected[0], 1);
  for (int k = 0; k < KERF_COUNT(others); k++) {
    run_random_graphs(others[k], _i, values);
    for (int i = 0; i < ENTRIES; i++)
      ck_assert_double_eq(values[i], expected[i]);
  }
}
END_TEST

static int streams_used(void) {
  int count = 0;
  for (int i = 0; i < launches; i++) {
    int first = 0;
    while (streams[first] != streams[i])
      first++;
    count += first == i;
  }
  return count;
}

START_TEST(only_a_wide_graph_on_streams_takes_the_pool) {
  context.executor = _i % EXECUTORS;
  graph.wide = _i < EXECUTORS;
  for (int i = 1; i <= 40; i++)
    add(i, 0);
  run();
  ck_assert_int_eq(streams_used(), _i == KERF_STREAMS ? POOL : 1);
}
END_TEST

START_TEST(each_chain_keeps_to_a_stream_of_its_own) {
  context.executor = KERF_STREAMS;
  for (int task = 0; task < 15; task++)
    add(1 + task % 5, 0);
  run();
  ck_assert_int_eq(streams_used(), 5);
  for (int task = 5; task < 15; task++)
    ck_assert_ptr_eq(streams[task], streams[task - 5]);
}
END_TEST

/* The third task reads entry 1, which is 2 before the second and 3 after it. */
START_TEST(a_missing_edge_shows_only_where_tasks_run_side_by_side) {
  context.executor = _i % KERF_SHUFFLED;
  graph.wide = _i < KERF_SHUFFLED;
  add(3, 0);
  record("hidden", 1, 0, false);
  add(2, 1);
  run();
  ck_assert_double_eq(value_of(2), graph.wide && context.executor != KERF_IN_ORDER ? 3 + 2 : 3 + 3);
}
END_TEST

START_TEST(preparing_instantiates_a_graph_and_runs_nothing) {
  graph.wide = _i;
  ASSERT_OK(kerf_graph_link(&graph, &error)); /* while it is empty */
  ASSERT_OK(kerf_graph_prepare(&context, &graph, &error));
  add(1, 0);
  add(2, 0);
  add(1, 2);
  for (int again = 0; again < 2; again++)
    ASSERT_OK(kerf_graph_prepare(&context, &graph, &error));
  ck_assert_int_eq(launches, 3);
  ck_assert_double_eq(value_of(1), 2);
  run();
  ck_assert_int_eq(launches, 3);
  ck_assert_double_eq(value_of(1), 2 + 1 + 4);
}
END_TEST

/* Each event's name and thread, as "add@0 add@3". */
static const char *timeline(void) {
  kerf_text events = {0};
  context.timeline = &events;
  run();
  context.timeline = NULL;
  const char *json = test_format("[%s]", kerf_text_string(&events) + 1), *list = "";
  kerf_text_release(&events);
  for (int i = 0; i < test_json_count(json, ""); i++)
    list = test_format("%s%s%s@%s", list, i ? " " : "",
                       test_json_text(json, test_format("[%d].name", i)),
                       test_json_text(json, test_format("[%d].tid", i)));
  return list;
}

START_TEST(the_timeline_has_a_row_for_each_stream_or_one_device_graph) {
  kerf_array pinned = entry(0);
  ASSERT_OK(kerf_adapter_pin(kerf_device_adapter(context.device), 8, &pinned.memory, &error));
  context.executor = _i ? KERF_STREAMS : KERF_REPLAY;
  add(1, 0);
  add(2, 0);
  add(3, 0);
  ASSERT_OK(kerf_graph_copy(&context, &graph, pinned, entry(2), true, &error));
  ck_assert_str_eq(timeline(), _i ? "add@0 add@3 add@4 download@1" : "replay from add@0");
  ck_assert_double_eq(*(const double *)pinned.memory, 3 + 1);
}
END_TEST

START_TEST(a_call_splits_a_replay_in_two) {
  add(1, 0);
  add(2, 0);
  call(3, 2);
  add(4, 3);
  add(5, 0);
  ck_assert_str_eq(timeline(), "replay from add@0 negate@2 negate@2 replay from upload@3");
  ck_assert_double_eq(value_of(4), 5 - (3 + 1));
}
END_TEST

START_TEST(a_graph_in_use_cannot_be_widened) {
  graph = (kerf_graph){0};
  add(1, 0);
  run();
  kerf_graph_widen(&graph);
  ck_assert_int_eq(kerf_graph_run(&context, &graph, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "widened while it was in use");
}
END_TEST

START_TEST(a_task_of_two_launches_fails_to_replay_and_leaves_the_stream_usable) {
  add(1, 0);
  record("twice", 2, 0, false);
  ck_assert_int_eq(kerf_graph_prepare(&context, &graph, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "failed to prepare a graph");
  ck_assert_double_eq(value_of(1), 2);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("wide");
  TCase *tests = test_case(suite, "wide");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_loop_test(tests, random_wide_graphs_give_the_result_of_the_recorded_order, 0, 8);
  tcase_add_loop_test(tests, only_a_wide_graph_on_streams_takes_the_pool, 0, 2 * EXECUTORS);
  tcase_add_test(tests, each_chain_keeps_to_a_stream_of_its_own);
  tcase_add_loop_test(tests, a_missing_edge_shows_only_where_tasks_run_side_by_side, 0,
                      2 * KERF_SHUFFLED);
  tcase_add_loop_test(tests, preparing_instantiates_a_graph_and_runs_nothing, 0, 2);
  tcase_add_loop_test(tests, the_timeline_has_a_row_for_each_stream_or_one_device_graph, 0, 2);
  tcase_add_test(tests, a_call_splits_a_replay_in_two);
  tcase_add_test(tests, a_graph_in_use_cannot_be_widened);
  tcase_add_test(tests, a_task_of_two_launches_fails_to_replay_and_leaves_the_stream_usable);
  return suite;
}
