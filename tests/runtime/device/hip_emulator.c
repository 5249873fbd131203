/* What the emulator does otherwise for HIP. All values are small integers, so every comparison is
 * exact. */
#include "hip_kernels.h"
#include "tests/support/support.h"

static double host[MATRIX_END], *data;

static void assert_success(hipError_t code) {
  ck_assert_msg(code == hipSuccess, "%s", hipGetErrorString(code));
}

static void assert_error(hipError_t code, const char *name, const char *part) {
  ck_assert_str_eq(hipGetErrorName(code), name);
  ASSERT_CONTAINS(hipGetErrorString(code), part);
}

static void set_up(void) {
  assert_success(hipMalloc((void **)&data, sizeof host));
  for (int i = 0; i < MATRIX_END; i++)
    host[i] = i * i % 1009 - 500;
  assert_success(hipMemcpy(data, host, sizeof host, hipMemcpyHostToDevice));
}

/* Launches one block on data, and fetches that into host. */
static hipError_t run(test_hip_kernel kernel, unsigned threads, size_t shared_bytes) {
  const hipError_t code = test_launch_hip(kernel, 1, threads, shared_bytes, data);
  return code == hipSuccess ? hipMemcpy(host, data, sizeof host, hipMemcpyDeviceToHost) : code;
}

START_TEST(the_matrix_instruction_equals_a_plain_product) {
  double before[MATRIX_END];
  memcpy(before, host, sizeof host);
  assert_success(run(KERNEL_MULTIPLY, 64, 0));
  for (int i = 0; i < 16; i++)
    for (int j = 0; j < 16; j++) {
      double sum = before[MATRIX_C + 16 * i + j];
      for (int k = 0; k < 8; k++)
        sum += before[MATRIX_A + 8 * i + k] * before[MATRIX_B + 16 * k + j];
      ck_assert_double_eq(host[MATRIX_C + 16 * i + j], sum);
    }
}
END_TEST

START_TEST(the_matrix_instruction_needs_all_of_64_lanes) {
  if (_i)
    assert_error(run(KERNEL_MULTIPLY, 32, 0), "hipErrorLaunchFailure", "64 threads, not 32");
  else
    assert_error(run(KERNEL_MULTIPLY_IN_PART, 64, 0), "hipErrorLaunchFailure",
                 "thread 32 has returned");
}
END_TEST

START_TEST(shuffles_span_64_lanes) {
  assert_success(run(KERNEL_SHUFFLE, 128, 0));
  for (int thread = 0; thread < 128; thread++) {
    const int first = thread / 64 * 64;
    ck_assert_double_eq(host[2 * thread], 64 * (first + 31.5));
    ck_assert_double_eq(host[2 * thread + 1], first + 40);
  }
}
END_TEST

START_TEST(launches_beyond_the_limits_of_hardware_are_refused) {
  assert_success(run(KERNEL_SHUFFLE, 64, 65536));
  assert_error(run(KERNEL_SHUFFLE, 64, 65537), "hipErrorInvalidValue", "65536 bytes of LDS");
  assert_error(test_launch_hip(KERNEL_SHUFFLE, 1 << 26, 64, 0, data),
               "hipErrorInvalidConfiguration", "4294967295 threads");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("HIP emulator");
  TCase *tests = test_case(suite, "HIP emulator");
  tcase_add_checked_fixture(tests, set_up, NULL);
  tcase_add_test(tests, the_matrix_instruction_equals_a_plain_product);
  tcase_add_loop_test(tests, the_matrix_instruction_needs_all_of_64_lanes, 0, 2);
  tcase_add_test(tests, shuffles_span_64_lanes);
  tcase_add_test(tests, launches_beyond_the_limits_of_hardware_are_refused);
  return suite;
}
