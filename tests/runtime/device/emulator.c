/* The emulator gives right kernels the right answer, and shows up wrong ones. All values are small
 * integers, so every comparison is exact. */
#include "kernels.h"
#include "tests/support/support.h"

#include <kerf_emulator.h>
#include <math.h>
#include <omp.h>
#include <signal.h>
#include <sys/resource.h>

enum { COUNT = 1024 };

static double host[COUNT], *data;

#define ASSERT_CUDA(call)                                                                          \
  do {                                                                                             \
    const cudaError_t test_code = (call);                                                          \
    ck_assert_msg(test_code == cudaSuccess, "%s", cudaGetErrorString(test_code));                  \
  } while (0)

static double *allocate(size_t count) {
  void *memory = NULL;
  ASSERT_CUDA(cudaMalloc(&memory, count * sizeof(double)));
  return memory;
}

static void set_up(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* some tests end in a signal */
  data = allocate(COUNT);
}

static cudaError_t download(void) {
  return cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
}

/* Launches on data, and fetches it into host. */
static cudaError_t run_waves_of(int width, test_launch launch) {
  const cudaError_t code = (width == 64 ? test_launch_64 : test_launch_32)(&launch, data);
  return code == cudaSuccess ? download() : code;
}

#define LAUNCH(...) ((test_launch){.kernel = __VA_ARGS__})
#define RUN(...) run_waves_of(32, LAUNCH(__VA_ARGS__))

static void assert_error(cudaError_t code, cudaError_t expected, const char *part) {
  ck_assert_int_eq(code, expected);
  ASSERT_CONTAINS(cudaGetErrorString(code), part);
}

static int count_reversed(int blocks, int threads) {
  int right = 0;
  for (int i = 0; i < blocks * threads; i++) {
    const int expected = i / threads * threads + threads - 1 - i % threads;
    right += host[i] == expected;
  }
  return right;
}

START_TEST(a_barrier_orders_shared_memory_in_blocks_of_any_size) {
  static const int sizes[] = {1, 33, 96, 1024};
  const int threads = sizes[_i], blocks = COUNT / threads;
  test_use_all_cores();
  omp_set_num_threads(3);
  ASSERT_CUDA(RUN(KERNEL_REVERSE, BLOCK_BARRIER, blocks, threads, 8 * threads));
  ck_assert_int_eq(count_reversed(blocks, threads), blocks * threads);
}
END_TEST

START_TEST(a_removed_barrier_gives_a_wrong_result) {
  ASSERT_CUDA(RUN(KERNEL_REVERSE, NO_BARRIER, 1, 32, 256));
  ck_assert_int_eq(count_reversed(1, 32), 16);
}
END_TEST

START_TEST(a_wave_barrier_orders_one_wave_and_no_more) {
  const int width = _i ? 64 : 32;
  ASSERT_CUDA(run_waves_of(width, LAUNCH(KERNEL_REVERSE, WAVE_BARRIER, 1, width, 1024)));
  ck_assert_int_eq(count_reversed(1, width), width);
  ASSERT_CUDA(run_waves_of(width, LAUNCH(KERNEL_REVERSE, WAVE_BARRIER, 1, 2 * width, 1024)));
  ck_assert_int_eq(count_reversed(1, 2 * width), width);
}
END_TEST

START_TEST(thread_order_alternates_between_blocks_and_launches) {
  for (int launch = 0; launch < 2; launch++) {
    ASSERT_CUDA(RUN(KERNEL_BROADCAST, NO_BARRIER, 2, 64, 8));
    ck_assert_double_nan(host[64 * launch + 1]);
    ck_assert_double_eq(host[64 * (1 - launch) + 1], 7);
  }
}
END_TEST

START_TEST(divergence_is_reported_and_stays_reported) {
  static const char *const reports[] = {
      [SKIP_BARRIER] = "but thread 5 has returned",
      [SKIP_BARRIER_AS_WAVE] = "but thread 32 has returned",
      [TWO_BARRIERS] = "but thread 32 waits at the block barrier on line",
      [SKIP_MMA] = "block 0 diverges: thread 0 waits at the matrix instruction on line",
      [SKIP_SHUFFLE] = "thread 0 waits at the shuffle",
      [PARTIAL_MASK] = "partial mask"};
  assert_error(RUN(KERNEL_DIVERGE, _i, 1, 64), cudaErrorLaunchFailure, reports[_i]);
  assert_error(RUN(KERNEL_STORE, 0, 1, 1), cudaErrorLaunchFailure, reports[_i]);
}
END_TEST

START_TEST(shuffles_stay_in_their_group_of_lanes) {
  static const struct { int wave, group; } widths[] = {{32, 32}, {32, 4}, {64, 64}, {64, 16}};
  const int group = widths[_i].group;
  ASSERT_CUDA(run_waves_of(widths[_i].wave, LAUNCH(KERNEL_SHUFFLE, group, 1, 128)));
  for (int thread = 0; thread < 128; thread++) {
    const int first = thread / group * group;
    ck_assert_double_eq(host[2 * thread], group * (first + (group - 1) / 2.0));
    ck_assert_double_eq(host[2 * thread + 1], first + 3);
  }
}
END_TEST

START_TEST(the_matrix_instruction_equals_a_plain_product) {
  const int rows = _i ? 16 : 8;
  double before[MATRIX_END];
  for (int i = 0; i < MATRIX_END; i++)
    before[i] = i * i % 1009 - 500;
  ASSERT_CUDA(cudaMemcpy(data, before, sizeof before, cudaMemcpyHostToDevice));
  ASSERT_CUDA(RUN(KERNEL_MULTIPLY, rows, 1, 32));
  for (int i = 0; i < 16; i++)
    for (int j = 0; j < 8; j++) {
      double sum = before[MATRIX_C + 8 * i + j];
      for (int k = 0; k < 8 && i < rows; k++)
        sum += before[MATRIX_A + 8 * i + k] * before[MATRIX_B + 8 * k + j];
      ck_assert_double_eq(host[MATRIX_C + 8 * i + j], sum);
    }
}
END_TEST

START_TEST(a_partial_wave_lacks_lanes_to_multiply_or_shuffle_with) {
  if (_i)
    assert_error(RUN(KERNEL_MULTIPLY, 8, 1, 24), cudaErrorLaunchFailure, "32 threads, not 24");
  else
    assert_error(RUN(KERNEL_SHUFFLE, 32, 1, 24), cudaErrorLaunchFailure, "lane 24 of a wave of 24");
}
END_TEST

START_TEST(launches_beyond_the_limits_of_hardware_are_refused) {
  enum { DEFAULT = 48 << 10, MOST = 227 << 10 };
  assert_error(RUN(KERNEL_STORE, 0, 1, 1025), cudaErrorInvalidConfiguration, "threads, not 1025");
  assert_error(RUN(KERNEL_STORE, 0, 0, 32), cudaErrorInvalidConfiguration, "blocks, not 0");
  ASSERT_CUDA(RUN(KERNEL_STORE, 0, 1, 1, DEFAULT));
  assert_error(RUN(KERNEL_STORE, 0, 1, 1, DEFAULT + 1), cudaErrorInvalidValue, "SetAttribute");
  assert_error(RUN(KERNEL_STORE, 0, 1, 1, 0, MOST + 1), cudaErrorInvalidValue, "not 232449");
  ASSERT_CUDA(RUN(KERNEL_SWAP_SHARED, MOST / 8 - 1, 1, 1, MOST, MOST));
  assert_error(RUN(KERNEL_STORE, 0, 1, 1, MOST), cudaErrorInvalidValue, "SetAttribute");
}
END_TEST

START_TEST(occupancy_follows_threads_and_shared_memory) {
  static const struct {
    int threads, shared_bytes, blocks;
  } cases[] = {{32, 0, 32}, {512, 0, 4}, {128, 48 << 10, 4}, {128, 49 << 10, 0}};
  int blocks = -1;
  ASSERT_CUDA(kerf_emulator_occupancy(&blocks, set_up, cases[_i].threads, cases[_i].shared_bytes));
  ck_assert_int_eq(blocks, cases[_i].blocks);
}
END_TEST

START_TEST(fresh_memory_and_each_blocks_shared_memory_hold_nan) {
  ASSERT_CUDA(download());
  ck_assert(isnan(host[0]) && isnan(host[COUNT - 1]));
  ASSERT_CUDA(cudaMemsetAsync(data, 0, sizeof host, NULL));
  ASSERT_CUDA(RUN(KERNEL_SWAP_SHARED, 2, 20, 1, 24));
  for (int block = 0; block < 20; block++)
    ck_assert_double_nan(host[block]);
}
END_TEST

START_TEST(a_write_just_outside_shared_memory_is_reported) {
  assert_error(RUN(KERNEL_SWAP_SHARED, _i ? 3 : -1, 1, 1, 24), cudaErrorIllegalAddress,
               "outside its 24 bytes of shared memory");
}
END_TEST

START_TEST(a_write_just_outside_an_allocation_is_reported) {
  ASSERT_CUDA(test_launch_32(&LAUNCH(KERNEL_STORE, _i ? 5 : -1, 1, 1), allocate(5)));
  assert_error(cudaDeviceSynchronize(), cudaErrorIllegalAddress,
               _i ? "past the end of an allocation of 40 bytes" : "before the start");
}
END_TEST

START_TEST(a_misaligned_vector_load_is_reported) {
  ASSERT_CUDA(RUN(KERNEL_COPY_PAIR, 2, 1, 1));
  assert_error(RUN(KERNEL_COPY_PAIR, 3, 1, 1), cudaErrorMisalignedAddress, "thread 0 of block 0");
}
END_TEST

START_TEST(host_and_device_addresses_cannot_stand_for_each_other) {
  assert_error(test_launch_32(&LAUNCH(KERNEL_STORE, 0, 1, 1), host), cudaErrorInvalidValue,
               "argument 1 of the kernel");
  assert_error(cudaMemcpy(host, data, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue,
               "not inside a device allocation");
  assert_error(cudaMemcpy(host, data + 1, sizeof host, cudaMemcpyDeviceToHost),
               cudaErrorInvalidValue, "not inside a device allocation");
  assert_error(cudaFree(host), cudaErrorInvalidValue, "no such allocation");
}
END_TEST

START_TEST(host_access_to_device_memory_faults) {
  if (_i)
    ASSERT_CUDA(RUN(KERNEL_STORE, 0, 1, 1));
  host[0] = *(volatile double *)data;
}
END_TEST

START_TEST(access_past_device_or_shared_memory_faults) {
  (void)(_i ? RUN(KERNEL_COPY_PAIR, COUNT, 1, 1) : RUN(KERNEL_SWAP_SHARED, 4, 1, 1, 32));
}
END_TEST

static cudaStream_t create_stream(void) {
  cudaStream_t stream = NULL;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

START_TEST(work_runs_only_when_its_stream_or_event_is_waited_for) {
  cudaStream_t stream = create_stream();
  cudaEvent_t event = NULL;
  const test_launch number = LAUNCH(KERNEL_NUMBER, COUNT, 3, 32, .stream = stream);
  ASSERT_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  ASSERT_CUDA(cudaMemsetAsync(data, 0, sizeof host, stream));
  ASSERT_CUDA(test_launch_32(&number, data));
  ASSERT_CUDA(cudaEventRecord(event, stream));
  ASSERT_CUDA(test_launch_32(&number, data));

  ASSERT_CUDA(download()); /* on another stream */
  ck_assert_double_nan(host[1000]);
  ASSERT_CUDA(cudaEventSynchronize(event));
  ASSERT_CUDA(download());
  ck_assert_double_eq(host[1000], 1000);
  ASSERT_CUDA(cudaStreamSynchronize(stream));
  ASSERT_CUDA(download());
  ck_assert_double_eq(host[1000], 2000);
}
END_TEST

START_TEST(an_upload_reads_pageable_memory_at_once_and_pinned_memory_late) {
  double *pinned = NULL;
  ASSERT_CUDA(cudaMallocHost((void **)&pinned, sizeof *pinned));
  host[0] = *pinned = 1;
  ASSERT_CUDA(cudaMemcpyAsync(data, host, 8, cudaMemcpyHostToDevice, NULL));
  ASSERT_CUDA(cudaMemcpyAsync(data + 1, pinned, 8, cudaMemcpyHostToDevice, NULL));
  host[0] = *pinned = 2;
  ASSERT_CUDA(download());
  ck_assert_double_eq(host[0], 1);
  ck_assert_double_eq(host[1], 2);
}
END_TEST

START_TEST(a_full_queue_loses_no_work) {
  ASSERT_CUDA(cudaMemsetAsync(data, 0, sizeof host, NULL));
  for (int i = 0; i < 3000; i++)
    ASSERT_CUDA(test_launch_32(&LAUNCH(KERNEL_NUMBER, 2, 1, 2), data));
  ASSERT_CUDA(download());
  ck_assert_double_eq(host[1], 3000);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("emulator");
  TCase *tests = test_case(suite, "emulator");
  tcase_add_checked_fixture(tests, set_up, NULL);
  tcase_add_loop_test(tests, a_barrier_orders_shared_memory_in_blocks_of_any_size, 0, 4);
  tcase_add_test(tests, a_removed_barrier_gives_a_wrong_result);
  tcase_add_loop_test(tests, a_wave_barrier_orders_one_wave_and_no_more, 0, 2);
  tcase_add_test(tests, thread_order_alternates_between_blocks_and_launches);
  tcase_add_loop_test(tests, divergence_is_reported_and_stays_reported, 0, PARTIAL_MASK + 1);
  tcase_add_loop_test(tests, shuffles_stay_in_their_group_of_lanes, 0, 4);
  tcase_add_loop_test(tests, the_matrix_instruction_equals_a_plain_product, 0, 2);
  tcase_add_loop_test(tests, a_partial_wave_lacks_lanes_to_multiply_or_shuffle_with, 0, 2);
  tcase_add_test(tests, launches_beyond_the_limits_of_hardware_are_refused);
  tcase_add_loop_test(tests, occupancy_follows_threads_and_shared_memory, 0, 4);
  tcase_add_test(tests, fresh_memory_and_each_blocks_shared_memory_hold_nan);
  tcase_add_loop_test(tests, a_write_just_outside_shared_memory_is_reported, 0, 2);
  tcase_add_loop_test(tests, a_write_just_outside_an_allocation_is_reported, 0, 2);
  tcase_add_test(tests, a_misaligned_vector_load_is_reported);
  tcase_add_test(tests, host_and_device_addresses_cannot_stand_for_each_other);
  tcase_add_loop_test_raise_signal(tests, host_access_to_device_memory_faults, SIGSEGV, 0, 2);
  tcase_add_loop_test_raise_signal(tests, access_past_device_or_shared_memory_faults, SIGSEGV, 0,
                                   2);
  tcase_add_test(tests, work_runs_only_when_its_stream_or_event_is_waited_for);
  tcase_add_test(tests, an_upload_reads_pageable_memory_at_once_and_pinned_memory_late);
  tcase_add_test(tests, a_full_queue_loses_no_work);
  return suite;
}
