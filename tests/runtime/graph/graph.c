/* The task graph, on each adapter. A result is one fixed sequence of sums, and so is exact. */
#include "runtime/device/adapter.h"
#include "tests/runtime/device/add.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <kerf/comm.h>
#include <kerf/graph.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 16, TILE = 4, ARRAYS = 6, PINNED = 3, EXECUTORS = KERF_SHUFFLED + 1 };

static kerf_context context;
static kerf_graph graph;
static kerf_error error;
static kerf_array arrays[ARRAYS], pinned[PINNED];

/* The ends of the ranges that were launched, as digits from 1 to 9. */
static char launched[64];

static int add_and_note(void *const *slots, int64_t begin, int64_t end, void *stream) {
  const size_t count = strlen(launched);
  if (count + 1 < sizeof launched)
    launched[count] = (char)('0' + end);
  return test_add(slots, begin, end, stream);
}

/* Both are y += x. `put` declares that it only writes its range of y. */
static const kerf_layout tiled = {1, 1, TILE, TILE, 1, (const int32_t[]){0}, (const int32_t[]){0}};
static const kerf_slot add_slots[] = {{"y", KERF_F64, KERF_UPDATE, NULL},
                                      {"x", KERF_F64, KERF_READ, NULL}};
static const kerf_slot put_slots[] = {{"y", KERF_F64, KERF_WRITE, &tiled},
                                      {"x", KERF_F64, KERF_READ, NULL}};
static const kerf_kernel add_kernel = {
    .name = "add", .slot_count = 2, .slots = add_slots, .width = 1, .launch = add_and_note};
static const kerf_kernel put_kernel = {
    .name = "put", .slot_count = 2, .slots = put_slots, .width = TILE, .launch = add_and_note};
static const kerf_kernel *const kernels[] = {&add_kernel, &put_kernel, NULL};

static double first_value(int array, int i) {
  return 1 + i + SIZE * array;
}

static void set_up(void) {
  context = (kerf_context){.kernels = kernels};
  graph = (kerf_graph){0};
  ASSERT_OK(kerf_device_open(0, &context.device, &error));
  for (int a = 0; a < ARRAYS; a++) {
    double values[SIZE];
    for (int i = 0; i < SIZE; i++)
      values[i] = first_value(a, i);
    ASSERT_OK(kerf_array_of(context.device, KERF_F64, values, SIZE, &arrays[a], &error));
    arrays[a].layout = &tiled;
  }
  for (int p = 0; p < PINNED; p++) {
    pinned[p] = (kerf_array){.scalar = KERF_F64, .count = SIZE};
    ASSERT_OK(kerf_adapter_pin(kerf_device_adapter(context.device), sizeof(double[SIZE]),
                               &pinned[p].memory, &error));
    memset(pinned[p].memory, 0, sizeof(double[SIZE]));
  }
}

static void tear_down(void) {
  kerf_device_close(context.device);
  kerf_pool_release(&context.pool);
  kerf_comm_stop(0);
}

static kerf_status launch(kerf_launch what, kerf_array y, kerf_array x) {
  what.bindings = (const kerf_binding[]){{"y", y}, {"x", x}, {0}};
  return kerf_graph_launch(&context, &graph, what, &error);
}

static void add_first(int count, kerf_array y, kerf_array x) {
  ASSERT_OK(launch((kerf_launch){"add", .end = count}, y, x));
}

static void add(int y, int x) {
  add_first(SIZE, arrays[y], arrays[x]);
}

static void put(int y, int x, int begin, int end) {
  ASSERT_OK(launch((kerf_launch){"put", .begin = begin, .end = end}, arrays[y], arrays[x]));
}

static void copy(kerf_array to, kerf_array from, bool to_host) {
  ASSERT_OK(kerf_graph_copy(&context, &graph, to, from, to_host, &error));
}

static void message(int tag, kerf_array sent, kerf_array received) {
  ASSERT_OK(kerf_graph_message(&context, &graph, (kerf_message){0, tag, sent, received}, &error));
}

static const char *description(void) {
  kerf_text text = {0};
  ASSERT_OK(kerf_graph_describe(&graph, &text, &error));
  const char *kept = test_format("%s", kerf_text_string(&text));
  kerf_text_release(&text);
  return kept;
}

/* As "0>1 1>2". */
static const char *edges(void) {
  const char *list = "";
  for (const char *line = description(); (line = strstr(line + 1, "\n  t"));) {
    char *end = NULL;
    const long from = strtol(line + 4, &end, 10);
    if (strncmp(end, " -> t", 5) == 0)
      list = test_format("%s%s%ld>%ld", list, *list ? " " : "", from, strtol(end + 5, NULL, 10));
  }
  return list;
}

START_TEST(two_tasks_are_ordered_if_either_writes_what_they_share) {
  static const struct {
    int y, x;
    const char *edges;
  } seconds[] = {{2, 0, "0>1"}, {1, 2, "0>1"}, {0, 2, "0>1"}, {2, 1, ""}, {2, 3, ""}};
  add(0, 1);
  add(seconds[_i].y, seconds[_i].x);
  ck_assert_str_eq(edges(), seconds[_i].edges);
}
END_TEST

START_TEST(parts_of_an_array_are_ordered_only_where_they_overlap) {
  add_first(8, kerf_array_part(arrays[0], 0, 8), arrays[1]);
  add_first(8, kerf_array_part(arrays[0], 8, 8), arrays[1]);
  add_first(1, arrays[2], kerf_array_part(arrays[0], 7, 1));
  add_first(1, arrays[3], kerf_array_part(arrays[0], 8, 1));
  add_first(2, arrays[4], kerf_array_part(arrays[0], 7, 2));
  ck_assert_str_eq(edges(), "0>2 1>3 1>4 0>4");
}
END_TEST

START_TEST(a_kernel_writes_the_whole_tiles_of_its_range_and_no_more) {
  put(0, 1, 0, 5);
  put(0, 1, 8, 12);
  add_first(1, arrays[2], kerf_array_part(arrays[0], 7, 1));
  add_first(4, arrays[3], kerf_array_part(arrays[0], 12, 4));
  add(4, 0);
  ck_assert_str_eq(edges(), "0>2 1>4 0>4");
}
END_TEST

/* More tasks than one word has bits. Each touches what all the earlier ones do. */
START_TEST(edges_that_others_imply_are_left_out) {
  const char *chain = "0>1";
  for (int i = 0; i < 150; i++)
    add(i % 2, 1 - i % 2);
  for (int i = 2; i < 150; i++)
    chain = test_format("%s %d>%d", chain, i - 1, i);
  ck_assert_str_eq(edges(), chain);
}
END_TEST

START_TEST(an_urgent_kernel_precedes_later_bulk_work_and_swaps_keep_their_order) {
  add(0, 5);
  ASSERT_OK(launch((kerf_launch){"add", .end = SIZE, .urgent = true}, arrays[1], arrays[5]));
  add(2, 5);
  message(0, pinned[0], pinned[1]);
  message(1, pinned[0], pinned[2]);
  ck_assert_str_eq(edges(), "1>2 3>4");
}
END_TEST

START_TEST(graphviz_text_names_each_task_with_its_size_and_lane) {
  ck_assert_str_eq(description(), "digraph tasks {\n  node [shape=box, style=filled];\n}\n");
  ASSERT_OK(launch((kerf_launch){"put", NULL, 4, 12, "inner", false}, arrays[0], arrays[1]));
  put(0, 1, 8, 8);
  copy(pinned[0], arrays[0], true);
  message(0, pinned[0], (kerf_array){0});
  message(0, (kerf_array){0}, kerf_array_part(pinned[1], 0, 2));
  ck_assert_str_eq(description(),
                   "digraph tasks {\n  node [shape=box, style=filled];\n"
                   "  t0 [fillcolor=lightblue, label=\"inner\\n4 to 12\"];\n"
                   "  t1 [fillcolor=orange, label=\"download\\n128 bytes\"];\n  t0 -> t1;\n"
                   "  t2 [fillcolor=palegreen, label=\"send to rank 0\\n128 bytes\"];\n"
                   "  t1 -> t2;\n"
                   "  t3 [fillcolor=palegreen, label=\"receive from rank 0\\n16 bytes\"];\n}\n");
}
END_TEST

static void assert_fault(kerf_status status, const char *part) {
  ck_assert_int_eq(status, KERF_FAILURE);
  ASSERT_CONTAINS(error.message, part);
}

START_TEST(a_task_that_does_not_fit_is_refused) {
  const kerf_launch whole = {"put", .end = SIZE};
  kerf_array single = arrays[0], plain = arrays[0];
  single.scalar = KERF_F32;
  plain.layout = NULL;
  assert_fault(launch((kerf_launch){"mul", .end = 1}, arrays[0], arrays[1]), "the kernel mul");
  assert_fault(launch(whole, arrays[0], (kerf_array){0}), "slot x of the kernel put has no array");
  assert_fault(launch(whole, single, arrays[1]), "another type");
  assert_fault(launch(whole, plain, arrays[1]), "another layout");
  assert_fault(launch(whole, kerf_array_part(arrays[0], 0, 12), arrays[1]), "too small");
  assert_fault(
      kerf_graph_copy(&context, &graph, pinned[0], kerf_array_part(plain, 0, 1), true, &error),
      "differ in size");
  add(0, 1);
  ASSERT_OK(kerf_graph_run(&context, &graph, &error));
  assert_fault(launch(whole, arrays[0], arrays[1]), "a graph that is in use");
}
END_TEST

/* What a program of random tasks should leave: the device's arrays, and then the pinned ones. */
typedef double model[ARRAYS + PINNED][SIZE];

typedef struct {
  enum { ADD, URGENT_ADD, PUT, CALL, DOWNLOAD, UPLOAD, TRANSFER, SWAP, KINDS } kind;
  int to, from, begin, end;
} step;

static step random_step(uint64_t *state, bool with_messages) {
  const uint64_t bits = (*state = kerf_scramble(*state)) >> 8;
  step made = {(bits & 0xff) % (with_messages ? KINDS : TRANSFER), .end = SIZE};
  const bool to_host = made.kind == DOWNLOAD || made.kind >= TRANSFER;
  const bool from_host = made.kind >= UPLOAD;
  const int to = (int)(bits >> 8 & 0xff), from = (int)(bits >> 16 & 0xff);
  made.to = to_host ? ARRAYS + to % PINNED : to % ARRAYS;
  made.from = from_host ? ARRAYS + from % PINNED : from % ARRAYS;
  if (made.to == made.from)
    made.from = from_host ? ARRAYS + (from + 1) % PINNED : (from + 1) % ARRAYS;
  if (made.kind == PUT) {
    made.begin = TILE * (int)((bits >> 24) % (SIZE / TILE));
    made.end = made.begin + TILE;
  }
  return made;
}

static kerf_array array_of(int index) {
  return index < ARRAYS ? arrays[index] : pinned[index - ARRAYS];
}

static kerf_status copy_on_host(const void *self, kerf_array in, kerf_array out,
                                kerf_error *fault) {
  (void)self, (void)fault;
  memcpy(out.memory, in.memory, kerf_array_bytes(in));
  return KERF_OK;
}

static void record_step(step work, int tag) {
  const kerf_array to = array_of(work.to), from = array_of(work.from);
  if (work.kind <= PUT) {
    const kerf_launch range = {work.kind == PUT ? "put" : "add", .begin = work.begin,
                               .end = work.end, .urgent = work.kind == URGENT_ADD};
    ASSERT_OK(launch(range, to, from));
  } else if (work.kind == CALL) {
    const kerf_call call = {"copy", copy_on_host, NULL, from, to};
    ASSERT_OK(kerf_graph_call(&context, &graph, call, &error));
  } else if (work.kind <= UPLOAD) {
    copy(to, from, work.kind == DOWNLOAD);
  } else if (work.kind == SWAP) {
    message(tag, from, to);
  } else {
    message(tag, (kerf_array){0}, to);
    message(tag, from, (kerf_array){0});
  }
}

static void assert_arrays_hold(model expected) {
  for (int a = 0; a < ARRAYS + PINNED; a++) {
    double values[SIZE];
    if (a < ARRAYS)
      ASSERT_OK(
          kerf_device_download(context.device, values, arrays[a].memory, sizeof values, &error));
    else
      memcpy(values, array_of(a).memory, sizeof values);
    for (int i = 0; i < SIZE; i++)
      ck_assert_double_eq(values[i], expected[a][i]);
  }
}

/* Graphs take turns with no wait between them, and each runs again, as a replay must. */
START_TEST(every_executor_gives_the_result_of_the_recorded_order) {
  enum { ROUNDS = 40, GRAPHS = 2, STEPS = 24, RUNS = 3 };
  const bool with_messages = _i / EXECUTORS % 2, wide = _i >= 2 * EXECUTORS;
  uint64_t state = 1;
  model expected = {0};
  context.executor = _i % EXECUTORS;
  ASSERT_OK(kerf_comm_start(with_messages, &error));
  for (int round = 0; round < (wide ? ROUNDS / 4 : ROUNDS); round++) {
    kerf_graph graphs[GRAPHS];
    step steps[GRAPHS][STEPS];
    for (int a = 0; a < ARRAYS; a++) {
      for (int i = 0; i < SIZE; i++)
        expected[a][i] = first_value(a, i);
      ASSERT_OK(kerf_device_upload(context.device, arrays[a].memory, expected[a],
                                   sizeof expected[a], &error));
    }
    for (int g = 0; g < GRAPHS; g++) {
      graph = (kerf_graph){.wide = wide && (g == 0 || round % 2)};
      for (int s = 0; s < STEPS; s++)
        record_step(steps[g][s] = random_step(&state, with_messages), s);
      graphs[g] = graph;
    }
    for (int run = 0; run < RUNS * GRAPHS; run++) {
      ASSERT_OK(kerf_graph_run(&context, &graphs[run % GRAPHS], &error));
      for (const step *work = steps[run % GRAPHS]; work < steps[run % GRAPHS] + STEPS; work++)
        for (int i = work->begin; i < work->end; i++)
          expected[work->to][i] =
              expected[work->from][i] + (work->kind <= PUT ? expected[work->to][i] : 0);
    }
    assert_arrays_hold(expected);
  }
}
END_TEST

static const char *order_of_a_run(void) {
  memset(launched, 0, sizeof launched);
  ASSERT_OK(kerf_graph_run(&context, &graph, &error));
  return test_format("%s", launched);
}

/* 1 comes before 2 and 3, and those before 4. 5 is free. */
static void record_diamond(kerf_executor executor, uint64_t seed) {
  context.executor = executor;
  context.seed = seed;
  graph = (kerf_graph){0};
  add_first(1, arrays[0], arrays[5]);
  add_first(2, arrays[1], arrays[0]);
  add_first(3, arrays[2], arrays[0]);
  add_first(4, arrays[1], arrays[2]);
  add_first(5, arrays[3], arrays[5]);
}

START_TEST(random_orders_are_all_the_legal_ones_and_no_other) {
  static const char *const legal[] = {"51234", "15234", "12534", "12354", "12345",
                                      "51324", "15324", "13524", "13254", "13245"};
  bool seen[KERF_COUNT(legal)] = {0};
  record_diamond(KERF_SHUFFLED, 0);
  for (int run = 0; run < 500; run++) {
    const char *order = order_of_a_run();
    int which = 0;
    while (which < KERF_COUNT(legal) && strcmp(legal[which], order) != 0)
      which++;
    ck_assert_msg(which < KERF_COUNT(legal), "the order %s is not legal", order);
    seen[which] = true;
  }
  for (int which = 0; which < KERF_COUNT(legal); which++)
    ck_assert_msg(seen[which], "the order %s never came", legal[which]);
}
END_TEST

START_TEST(the_seed_fixes_the_random_orders) {
  const char *orders[] = {"", "", ""};
  for (int i = 0; i < KERF_COUNT(orders); i++) {
    record_diamond(KERF_SHUFFLED, i / 2);
    for (int run = 0; run < 20; run++)
      orders[i] = test_format("%s %s", orders[i], order_of_a_run());
  }
  ck_assert_str_eq(orders[0], orders[1]);
  ck_assert_str_ne(orders[0], orders[2]);
}
END_TEST

START_TEST(only_a_replayed_graph_launches_nothing_the_second_time) {
  record_diamond(_i, 0);
  ck_assert_str_eq(order_of_a_run(), "12345");
  ck_assert_str_eq(order_of_a_run(), _i == KERF_REPLAY && !kerf_adapter_is_host ? "" : "12345");
}
END_TEST

START_TEST(a_timeline_has_an_event_for_each_task) {
  static const char *const names[] = {"add", "download", "swap with rank 0", "swap with rank 0"};
  kerf_text events = {0};
  ASSERT_OK(kerf_comm_start(true, &error));
  add(0, 1);
  copy(pinned[0], arrays[0], true);
  message(0, pinned[0], pinned[1]);
  context.executor = _i;
  context.timeline = &events;
  ASSERT_OK(kerf_graph_run(&context, &graph, &error));
  const char *json = test_format("{\"events\": [%s]}", kerf_text_string(&events) + 1);
  kerf_text_release(&events);
  ck_assert_int_eq(test_json_count(json, "events"), KERF_COUNT(names));
  for (int i = 0; i < KERF_COUNT(names); i++) {
    ck_assert_str_eq(test_json_text(json, test_format("events[%d].name", i)), names[i]);
    ck_assert_int_eq(test_json_text(json, test_format("events[%d].ph", i))[0], "XXbe"[i]);
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("graph");
  TCase *tests = test_case(suite, "edges");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_loop_test(tests, two_tasks_are_ordered_if_either_writes_what_they_share, 0, 5);
  tcase_add_test(tests, parts_of_an_array_are_ordered_only_where_they_overlap);
  tcase_add_test(tests, a_kernel_writes_the_whole_tiles_of_its_range_and_no_more);
  tcase_add_test(tests, edges_that_others_imply_are_left_out);
  tcase_add_test(tests, an_urgent_kernel_precedes_later_bulk_work_and_swaps_keep_their_order);
  tcase_add_test(tests, graphviz_text_names_each_task_with_its_size_and_lane);
  tcase_add_test(tests, a_task_that_does_not_fit_is_refused);
  tests = test_case(suite, "executors");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_loop_test(tests, every_executor_gives_the_result_of_the_recorded_order, 0,
                      4 * EXECUTORS);
  tcase_add_test(tests, random_orders_are_all_the_legal_ones_and_no_other);
  tcase_add_test(tests, the_seed_fixes_the_random_orders);
  tcase_add_loop_test(tests, only_a_replayed_graph_launches_nothing_the_second_time, 0,
                      KERF_SHUFFLED);
  tcase_add_loop_test(tests, a_timeline_has_an_event_for_each_task, 0, EXECUTORS);
  return suite;
}
