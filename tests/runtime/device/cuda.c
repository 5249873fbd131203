/* Builds the adapter and graph suites with the real CUDA toolkit, and runs them on a GPU. */
#include "generator/build/machine.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

static const char *build_suite(int which) {
  static const char *const suites[] = {"device/adapter", "graph/graph"};
  const char *program = test_path("device_cuda"), *output = NULL;
  const char *command =
      test_format("nvcc --forward-unknown-to-host-compiler -Werror all-warnings -Xcompiler "
                  "-Wall,-Wextra,-Werror"
                  " -Ibuild/include -o %s build/lib/kerf/device/cuda.c tests/runtime/device/add.cu"
                  " build/obj/tests/runtime/%s.o build/obj/tests/support/support.o"
                  " build/obj/tests/support/outputs.o build/lib/libkerf.a $LDFLAGS -lgomp"
                  " $(pkg-config --libs check hdf5-openmpi)",
                  program, suites[which]);
  const int status = test_run((const char *const[]){"sh", "-c", command, NULL}, &output);
  ck_assert_msg(status == 0, "%.2000s", output);
  return program;
}

START_TEST(without_a_gpu_the_adapter_says_what_to_do) {
  const char *output = NULL;
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  ck_assert_int_ne(test_run((const char *const[]){build_suite(_i), NULL}, &output), 0);
  ASSERT_CONTAINS(output, "no usable CUDA device");
  ASSERT_CONTAINS(output, "--target cpu");
}
END_TEST

START_TEST(a_gpu_passes_the_suite) {
  const char *output = NULL;
  const int status = test_run((const char *const[]){build_suite(_i), NULL}, &output);
  ck_assert_msg(status == 0, "%.2000s", output);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("cuda");
  TCase *tests = test_case(suite, "toolkit");
  kerf_error error;
  const bool has_nvcc = kerf_machine_check_nvcc("sm_80", &error) == KERF_OK;
  if (!test_available(has_nvcc, "the CUDA adapter under nvcc", error.message))
    return suite;
  tcase_add_loop_test(tests, without_a_gpu_the_adapter_says_what_to_do, 0, test_is_long() ? 2 : 1);
  if (test_available(access("/dev/nvidiactl", F_OK) == 0, "the CUDA adapter on hardware",
                     "there is no NVIDIA GPU"))
    tcase_add_loop_test(tests, a_gpu_passes_the_suite, 0, 2);
  return suite;
}
