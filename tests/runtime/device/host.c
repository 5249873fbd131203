/* What is particular to the CPU adapter, and how free memory is measured. */
#include "runtime/base/host.h"
#include "tests/support/support.h"

#include <float.h>
#include <kerf/device.h>
#include <omp.h>

static kerf_error error;

/* The number of threads, out of a team of that size, on which a denormal comes out as zero. */
static int threads_that_flush(int team) {
  int count = 0;
#pragma omp parallel num_threads(team) reduction(+ : count)
  {
    volatile float smallest_normal = FLT_MIN;
    count += smallest_normal / 4 == 0;
  }
  return count;
}

START_TEST(denormals_are_flushed_on_every_thread_while_the_device_is_open) {
  kerf_device *device = NULL;
  omp_set_num_threads(3);
  ck_assert_int_eq(threads_that_flush(3), 0);
  ASSERT_OK(kerf_device_open(0, &device, &error));
  ASSERT_CONTAINS(kerf_device_name(device), ", 3 threads");
  ck_assert_int_eq(threads_that_flush(3), 3);
  ck_assert_int_eq(threads_that_flush(4), 4);
  kerf_device_close(device);
  ck_assert_int_eq(threads_that_flush(3), 0);
}
END_TEST

START_TEST(large_buffers_start_in_different_cache_sets) {
  enum { COUNT = 8, L1_WAY = 4 << 10, L2_WAY = 128 << 10 };
  kerf_device *device = NULL;
  void *buffers[COUNT];
  ASSERT_OK(kerf_device_open(0, &device, &error));
  for (int i = 0; i < COUNT; i++) {
    ASSERT_OK(kerf_device_allocate(device, 2 << 20, &buffers[i], &error));
    for (int j = 0; j < i; j++) {
      const uintptr_t distance = (uintptr_t)buffers[i] - (uintptr_t)buffers[j];
      ck_assert_uint_ne(distance % L1_WAY, 0);
      ck_assert_uint_ge(distance % L2_WAY, L1_WAY);
    }
  }
  kerf_device_close(device);
}
END_TEST

static void write_file(const char *folder, const char *name, const char *text) {
  ASSERT_OK(kerf_folder_make(test_path(folder), &error));
  test_write(test_format("%s/%s", folder, name), text);
}

/* A machine with 1,024,000 bytes available. */
static const char *make_machine(const char *groups) {
  write_file("proc", "meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:   1000 kB\n");
  write_file("proc/self", "cgroup", groups);
  return test_path("");
}

START_TEST(a_group_without_a_limit_leaves_the_machines_memory) {
  write_file("sys/fs/cgroup", "memory.max", "max\n");
  ck_assert_uint_eq(kerf_host_available(make_machine("0::/\n")), 1024000);
}
END_TEST

START_TEST(the_tightest_enclosing_group_limits_memory_and_its_file_cache_is_free) {
  write_file("sys/fs/cgroup/job/step", "memory.max", "900000\n");
  write_file("sys/fs/cgroup/job", "memory.max", "500000\n");
  write_file("sys/fs/cgroup/job", "memory.current", "300000\n");
  write_file("sys/fs/cgroup/job", "memory.stat", "anon 1\ninactive_file 70000\nactive_file 4000\n");
  ck_assert_uint_eq(kerf_host_available(make_machine("0::/job/step\n")), 274000);
}
END_TEST

START_TEST(a_group_of_the_first_version_limits_memory) {
  write_file("sys/fs/cgroup/memory/job", "memory.limit_in_bytes", "500000\n");
  write_file("sys/fs/cgroup/memory/job", "memory.usage_in_bytes", "100000\n");
  ck_assert_uint_eq(kerf_host_available(make_machine("10:cpu:/other\n4:memory:/job\n")), 400000);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("host");
  TCase *tests = test_case(suite, "host");
  tcase_add_test(tests, denormals_are_flushed_on_every_thread_while_the_device_is_open);
  tcase_add_test(tests, large_buffers_start_in_different_cache_sets);
  tcase_add_test(tests, a_group_without_a_limit_leaves_the_machines_memory);
  tcase_add_test(tests, the_tightest_enclosing_group_limits_memory_and_its_file_cache_is_free);
  tcase_add_test(tests, a_group_of_the_first_version_limits_memory);
  return suite;
}
