/* The emulator's waits between streams, event queries and graphs. Entry i of the data gains i from
 * each launch, so entry 1 counts the launches that have run. */
#include "kernels.h"
#include "tests/support/support.h"

#define ASSERT_CUDA(call)                                                                          \
  do {                                                                                             \
    const cudaError_t test_code = (call);                                                          \
    ck_assert_msg(test_code == cudaSuccess, "%s", cudaGetErrorString(test_code));                  \
  } while (0)

static double *data;
static cudaStream_t streams[3];
static cudaEvent_t events[2];

static void set_up(void) {
  ASSERT_CUDA(cudaMalloc((void **)&data, sizeof(double[2])));
  ASSERT_CUDA(cudaMemcpy(data, (double[2]){0}, sizeof(double[2]), cudaMemcpyHostToDevice));
  for (int i = 0; i < KERF_COUNT(streams); i++)
    ASSERT_CUDA(cudaStreamCreateWithPriority(&streams[i], cudaStreamNonBlocking, -i));
  for (int i = 0; i < KERF_COUNT(events); i++)
    ASSERT_CUDA(cudaEventCreateWithFlags(&events[i], cudaEventDisableTiming));
}

static void launch_on(cudaStream_t stream) {
  ASSERT_CUDA(test_launch_32(&(test_launch){KERNEL_NUMBER, 2, 1, 2, .stream = stream}, data));
}

static int count_seen_by(cudaStream_t stream) {
  double count = -1;
  ASSERT_CUDA(cudaMemcpyAsync(&count, data + 1, sizeof count, cudaMemcpyDeviceToHost, stream));
  ASSERT_CUDA(cudaStreamSynchronize(stream));
  return (int)count;
}

START_TEST(a_stream_sees_anothers_work_only_up_to_the_event_that_it_waits_for) {
  launch_on(streams[0]);
  ASSERT_CUDA(cudaEventRecord(events[0], streams[0]));
  launch_on(streams[0]);
  ck_assert_int_eq(count_seen_by(streams[1]), 0); /* the missing wait */
  ASSERT_CUDA(cudaStreamWaitEvent(streams[1], events[0], 0));
  ck_assert_int_eq(count_seen_by(streams[1]), 1);
}
END_TEST

START_TEST(a_wait_is_for_the_record_before_it) {
  ASSERT_CUDA(cudaStreamWaitEvent(streams[2], events[0], 0));
  launch_on(streams[0]);
  ASSERT_CUDA(cudaEventRecord(events[0], streams[0]));
  ASSERT_CUDA(cudaStreamWaitEvent(streams[1], events[0], 0));
  launch_on(streams[0]);
  ASSERT_CUDA(cudaEventRecord(events[0], streams[0]));
  ck_assert_int_eq(count_seen_by(streams[2]), 0);
  ck_assert_int_eq(count_seen_by(streams[1]), 1);
}
END_TEST

START_TEST(waits_pass_back_and_forth_between_streams) {
  enum { TURNS = 3000 }; /* more than a queue holds */
  for (int turn = 0; turn < TURNS; turn++) {
    launch_on(streams[turn % 2]);
    ASSERT_CUDA(cudaEventRecord(events[turn % 2], streams[turn % 2]));
    ASSERT_CUDA(cudaStreamWaitEvent(streams[1 - turn % 2], events[turn % 2], 0));
  }
  ck_assert_int_eq(count_seen_by(streams[0]), TURNS);
}
END_TEST

START_TEST(an_event_is_not_ready_at_the_first_query_after_each_record) {
  ASSERT_CUDA(cudaEventQuery(events[0]));
  for (int done = 0; done < 2; done++) {
    launch_on(streams[0]);
    ASSERT_CUDA(cudaEventRecord(events[0], streams[0]));
    ck_assert_int_eq(cudaEventQuery(events[0]), cudaErrorNotReady);
    ck_assert_int_eq(count_seen_by(streams[1]), done);
    ASSERT_CUDA(cudaEventQuery(events[0]));
    ck_assert_int_eq(count_seen_by(streams[1]), done + 1);
  }
}
END_TEST

START_TEST(a_time_needs_two_timed_events_that_have_passed) {
  cudaEvent_t timed[2];
  float milliseconds = 0;
  for (int i = 0; i < 2; i++) {
    ASSERT_CUDA(cudaEventCreateWithFlags(&timed[i], cudaEventDefault));
    ASSERT_CUDA(cudaEventRecord(timed[i], streams[0]));
  }
  ck_assert_int_eq(cudaEventElapsedTime(&milliseconds, timed[0], timed[1]), cudaErrorNotReady);
  ASSERT_CUDA(cudaEventSynchronize(timed[1]));
  ASSERT_CUDA(cudaEventElapsedTime(&milliseconds, timed[0], timed[1]));
  ck_assert_float_ge(milliseconds, 0);
  ck_assert_int_eq(cudaEventElapsedTime(&milliseconds, timed[0], events[0]), cudaErrorInvalidValue);
}
END_TEST

START_TEST(captured_work_runs_at_each_replay_and_not_before) {
  cudaGraph_t graph = NULL;
  cudaGraphExec_t replay = NULL;
  ASSERT_CUDA(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeRelaxed));
  launch_on(streams[0]);
  launch_on(streams[0]);
  ASSERT_CUDA(cudaStreamEndCapture(streams[0], &graph));
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  ck_assert_int_eq(count_seen_by(streams[0]), 0);
  ASSERT_CUDA(cudaGraphLaunch(replay, streams[1]));
  ASSERT_CUDA(cudaGraphLaunch(replay, streams[1]));
  ASSERT_CUDA(cudaGraphExecDestroy(replay));
  ck_assert_int_eq(count_seen_by(streams[0]), 0); /* the missing wait */
  ck_assert_int_eq(count_seen_by(streams[1]), 4);
}
END_TEST

START_TEST(captures_that_are_not_emulated_are_refused) {
  cudaGraph_t graph = NULL;
  const enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  ck_assert_int_eq(cudaStreamEndCapture(streams[0], &graph), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaStreamBeginCapture(NULL, mode), cudaErrorInvalidValue);
  ASSERT_CUDA(cudaStreamBeginCapture(streams[0], mode));
  ck_assert_int_eq(cudaStreamBeginCapture(streams[0], mode), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaEventRecord(events[0], streams[0]), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaStreamWaitEvent(streams[0], events[0], 0), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaStreamSynchronize(streams[0]), cudaErrorInvalidValue);
  ASSERT_CUDA(cudaStreamEndCapture(streams[0], &graph));
  ASSERT_CUDA(cudaGraphDestroy(graph));
}
END_TEST

/* A launch, and then a copy of its count. */
static cudaGraph_t capture_count(double *pinned, cudaGraphNode_t nodes[2]) {
  enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = NULL;
  const cudaGraphNode_t *ends = NULL;
  unsigned long long id = 0;
  size_t count = 0;
  ASSERT_CUDA(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeRelaxed));
  for (int i = 0; i < 2; i++) {
    if (i == 0)
      launch_on(streams[0]);
    else
      ASSERT_CUDA(cudaMemcpyAsync(pinned, data + 1, 8, cudaMemcpyDeviceToHost, streams[0]));
    ASSERT_CUDA(cudaStreamGetCaptureInfo_v2(streams[0], &status, &id, &graph, &ends, &count));
    ck_assert(status == cudaStreamCaptureStatusActive && count == 1);
    nodes[i] = *ends;
  }
  ASSERT_CUDA(cudaStreamEndCapture(streams[0], &graph));
  return graph;
}

START_TEST(nodes_with_no_edge_take_turns_to_go_first) {
  const bool is_joined = _i;
  double *pinned = NULL;
  cudaGraphNode_t nodes[2];
  cudaGraphExec_t replay = NULL;
  ASSERT_CUDA(cudaMallocHost((void **)&pinned, sizeof *pinned));
  cudaGraph_t graph = capture_count(pinned, nodes);
  ck_assert_int_eq(cudaGraphAddDependencies(graph, nodes, nodes + 1, 1), cudaErrorInvalidValue);
  ASSERT_CUDA(cudaGraphRemoveDependencies(graph, nodes, nodes + 1, 1));
  ck_assert_int_eq(cudaGraphRemoveDependencies(graph, nodes, nodes + 1, 1), cudaErrorInvalidValue);
  ck_assert_int_eq(cudaGraphAddDependencies(graph, nodes + 1, nodes, 1), cudaErrorInvalidValue);
  ASSERT_CUDA(cudaGraphAddDependencies(graph, nodes, nodes + 1, is_joined));
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  for (int launch = 1; launch <= 4; launch++) {
    ASSERT_CUDA(cudaGraphLaunch(replay, streams[0]));
    ck_assert_int_eq(count_seen_by(streams[0]), launch);
    ck_assert_double_eq(*pinned, is_joined ? launch : launch - launch % 2);
  }
  ASSERT_CUDA(cudaGraphExecDestroy(replay));
  ASSERT_CUDA(cudaGraphDestroy(graph));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("emulator_streams");
  TCase *tests = test_case(suite, "streams");
  tcase_add_checked_fixture(tests, set_up, NULL);
  tcase_add_test(tests, a_stream_sees_anothers_work_only_up_to_the_event_that_it_waits_for);
  tcase_add_test(tests, a_wait_is_for_the_record_before_it);
  tcase_add_test(tests, waits_pass_back_and_forth_between_streams);
  tcase_add_test(tests, an_event_is_not_ready_at_the_first_query_after_each_record);
  tcase_add_test(tests, a_time_needs_two_timed_events_that_have_passed);
  tcase_add_test(tests, captured_work_runs_at_each_replay_and_not_before);
  tcase_add_test(tests, captures_that_are_not_emulated_are_refused);
  tcase_add_loop_test(tests, nodes_with_no_edge_take_turns_to_go_first, 0, 2);
  return suite;
}
