/* Links the suites of this folder with the real CUDA adapter, and runs them on a GPU, side by side.
 * They then compile their kernels with nvcc, for that GPU or for the cuda target that
 * KERF_TEST_TARGET names. */
#include "tests/generator/build/tools.h"

#include <stdio.h>
#include <unistd.h>

static const char *output;

static void build(const char *suites) {
  const int code = test_shell(
      &output,
      "t=build/obj/tests/runtime/operator folder=%s && "
      "nvcc -Ibuild/include -c build/lib/kerf/device/cuda.c -o $folder/cuda.o && "
      "for suite in %s; do nvcc --forward-unknown-to-host-compiler -o $folder/$suite $t/$suite.o "
      "$folder/cuda.o $t/fixtures.a build/obj/tests/support/support.o "
      "build/lib/kerf/libgenerator.a build/lib/libkerf.a $LDFLAGS -lgomp -llapack "
      "$(pkg-config --libs check hdf5-openmpi lua5.4) || exit; done",
      test_path(""), suites);
  ck_assert_msg(code == 0, "%.2000s", output);
}

START_TEST(a_suite_links_and_asks_for_a_gpu) {
  build("chebyshev");
  ck_assert_int_ne(test_shell(&output, "CUDA_VISIBLE_DEVICES= %s", test_path("chebyshev")), 0);
  ASSERT_CONTAINS(output, "no usable CUDA device");
}
END_TEST

START_TEST(a_gpu_passes_the_suites) {
  static const char *const cases[] = {"operator hex",  "operator quad",       "operator tet",
                                      "operator tri",  "transfers transfers", "halo ranks",
                                      "gmres gmres",   "chebyshev chebyshev", "assembly assembly",
                                      "points points", "fields fields"};
  const char *script = "";
  build("operator transfers halo gmres chebyshev assembly points fields");
  for (int i = 0; i < KERF_COUNT(cases); i++)
    script = test_format("%s set -- %s; CK_RUN_CASE=$2 %s$1 >%s 2>&1 &", script, cases[i],
                         test_path(""), test_path(test_format("%d.log", i)));
  ck_assert_int_eq(test_shell(&output, "%s wait", script), 0);
  int failed = 0;
  for (int i = 0; i < KERF_COUNT(cases); i++) {
    const char *log = test_read(test_path(test_format("%d.log", i)));
    failed += !strstr(log, " passed, 0 failed") || strstr(log, "\n0 passed");
    printf("%s:\n%s", cases[i], log);
  }
  fflush(stdout);
  ck_assert_int_eq(failed, 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("operators under nvcc");
  TCase *tests = test_case(suite, "toolkit");
  if (!test_has_nvcc("operators under nvcc"))
    return suite;
  tcase_add_test(tests, a_suite_links_and_asks_for_a_gpu);
  if (test_available(access("/dev/nvidiactl", F_OK) == 0, "operators on a GPU",
                     "there is no NVIDIA GPU"))
    tcase_add_test(tests, a_gpu_passes_the_suites);
  return suite;
}
