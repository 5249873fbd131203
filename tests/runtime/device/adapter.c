/* The contract of kerf/device.h. Each adapter runs this same suite. All sums are of small integers,
 * and so exact. */
#include "add.h"
#include "tests/support/support.h"

#include <kerf/device.h>

static const kerf_kernel add = {.name = "add", .slot_count = 2, .width = 4, .launch = test_add};
static kerf_device *device;
static kerf_error error;

static void open_device(void) {
  ASSERT_OK(kerf_device_open(0, &device, &error));
}

static void close_device(void) {
  kerf_device_close(device);
}

static double *allocate(size_t count) {
  void *memory = NULL;
  ASSERT_OK(kerf_device_allocate(device, count * sizeof(double), &memory, &error));
  return memory;
}

static double download_one(const double *memory) {
  double value = -1;
  ASSERT_OK(kerf_device_download(device, &value, memory, sizeof value, &error));
  return value;
}

START_TEST(allocations_are_zeroed_aligned_and_counted) {
  static const size_t counts[] = {0, 1, 33, 512, 20001, 300001};
  static double copy[300001];
  size_t total = 0;
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
    const double *memory = allocate(counts[i]);
    const size_t bytes = counts[i] * sizeof *memory;
    ck_assert_ptr_nonnull(memory);
    ck_assert_uint_eq((uintptr_t)memory % 256, 0);
    memset(copy, 1, bytes);
    ASSERT_OK(kerf_device_download(device, copy, memory, bytes, &error));
    size_t zeros = 0;
    for (size_t j = 0; j < counts[i]; j++)
      zeros += copy[j] == 0;
    ck_assert_uint_eq(zeros, counts[i]);
    total += bytes;
    ck_assert_uint_eq(kerf_device_allocated(device), total);
  }
}
END_TEST

/* Larger than the CUDA adapter's ring, and no multiple of any piece that a copy is cut into. */
START_TEST(a_large_copy_comes_back_unchanged) {
  enum { COUNT = 1300003 };
  static double sent[COUNT], received[COUNT];
  double *memory = allocate(COUNT + 2);
  for (int i = 0; i < COUNT; i++)
    sent[i] = i + 1;
  ASSERT_OK(kerf_device_upload(device, memory + 1, sent, sizeof sent, &error));
  ASSERT_OK(kerf_device_download(device, received, memory + 1, sizeof received, &error));
  int equal = 0;
  for (int i = 0; i < COUNT; i++)
    equal += sent[i] == received[i];
  ck_assert_int_eq(equal, COUNT);
  ck_assert_double_eq(download_one(memory), 0);
  ck_assert_double_eq(download_one(memory + COUNT + 1), 0);
}
END_TEST

/* The uploads go round the CUDA adapter's ring twice, with no wait from here. */
START_TEST(work_keeps_its_order_and_arguments_may_be_reused_at_once) {
  enum { COUNT = 10001, STEPS = 120 };
  static double values[COUNT];
  double *y = allocate(COUNT), *x = allocate(COUNT);
  for (int step = 1; step <= STEPS; step++) {
    void *slots[] = {y, x};
    values[0] = values[COUNT - 1] = step;
    ASSERT_OK(kerf_device_upload(device, x, values, sizeof values, &error));
    values[0] = values[COUNT - 1] = -1000;
    ASSERT_OK(kerf_device_launch(device, &add, slots, 0, 1, &error));
    ASSERT_OK(kerf_device_launch(device, &add, slots, COUNT - 1, COUNT, &error));
    slots[0] = slots[1] = NULL;
  }
  ck_assert_double_eq(download_one(y), STEPS * (STEPS + 1) / 2.0);
  ck_assert_double_eq(download_one(y + COUNT - 1), STEPS * (STEPS + 1) / 2.0);
}
END_TEST

START_TEST(a_launch_covers_its_range_and_an_empty_one_nothing) {
  enum { COUNT = 200 };
  double values[COUNT];
  void *slots[] = {allocate(COUNT), allocate(COUNT)};
  for (int i = 0; i < COUNT; i++)
    values[i] = i + 1;
  ASSERT_OK(kerf_device_upload(device, slots[1], values, sizeof values, &error));
  ASSERT_OK(kerf_device_launch(device, &add, slots, 8, 140, &error));
  ASSERT_OK(kerf_device_launch(device, &add, slots, 5, 5, &error));
  ASSERT_OK(kerf_device_wait(device, &error));
  ASSERT_OK(kerf_device_download(device, values, slots[0], sizeof values, &error));
  for (int i = 0; i < COUNT; i++)
    ck_assert_double_eq(values[i], i >= 8 && i < 140 ? i + 1 : 0);
}
END_TEST

START_TEST(a_range_that_splits_a_tile_is_refused) {
  void *slots[] = {allocate(8), allocate(8)};
  ck_assert_int_eq(kerf_device_launch(device, &add, slots, 3, 8, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "kernel add: a range begins at 3");
}
END_TEST

static int fail_to_launch(void *const *slots, int64_t begin, int64_t end, void *stream) {
  (void)slots, (void)begin, (void)end, (void)stream;
  return 9;
}

START_TEST(a_failed_launch_names_its_kernel) {
  const kerf_kernel broken = {.name = "broken", .width = 1, .launch = fail_to_launch};
  ck_assert_int_eq(kerf_device_launch(device, &broken, NULL, 0, 1, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "cannot launch kernel broken");
}
END_TEST

START_TEST(a_copy_outside_a_buffer_is_refused) {
  double host[4] = {0}, *memory = allocate(4);
  ck_assert_int_eq(kerf_device_upload(device, memory + 1, host, sizeof host, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "32 bytes at offset 8 overruns a device buffer of 32");
  ck_assert_int_eq(kerf_device_download(device, memory, host, sizeof host, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "in no device buffer");
}
END_TEST

START_TEST(more_memory_than_there_is_is_refused_and_the_device_still_works) {
  const size_t available = kerf_device_available(device);
  const size_t requests[] = {4 * available, SIZE_MAX};
  void *memory = &error;
  ck_assert_uint_gt(available, 0);
  ck_assert_int_eq(kerf_device_allocate(device, requests[_i], &memory, &error), KERF_FAILURE);
  ck_assert_ptr_null(memory);
  ASSERT_CONTAINS(error.message, test_format("out of memory on %s", kerf_device_name(device)));
  ck_assert_uint_eq(kerf_device_allocated(device), 0);
  ck_assert_double_eq(download_one(allocate(1)), 0);
}
END_TEST

START_TEST(a_device_closed_with_work_queued_opens_again) {
  void *slots[] = {allocate(64), allocate(64)};
  ASSERT_OK(kerf_device_launch(device, &add, slots, 0, 64, &error));
  close_device();
  kerf_device_close(NULL);
  open_device();
  ck_assert_uint_eq(kerf_device_allocated(device), 0);
  ck_assert_double_eq(download_one(allocate(1)), 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("adapter");
  TCase *tests = test_case(suite, "contract");
  tcase_add_checked_fixture(tests, open_device, close_device);
  tcase_add_test(tests, allocations_are_zeroed_aligned_and_counted);
  tcase_add_test(tests, a_large_copy_comes_back_unchanged);
  tcase_add_test(tests, work_keeps_its_order_and_arguments_may_be_reused_at_once);
  tcase_add_test(tests, a_launch_covers_its_range_and_an_empty_one_nothing);
  tcase_add_test(tests, a_range_that_splits_a_tile_is_refused);
  tcase_add_test(tests, a_failed_launch_names_its_kernel);
  tcase_add_test(tests, a_copy_outside_a_buffer_is_refused);
  tcase_add_loop_test(tests, more_memory_than_there_is_is_refused_and_the_device_still_works, 0, 2);
  tcase_add_test(tests, a_device_closed_with_work_queued_opens_again);
  return suite;
}
