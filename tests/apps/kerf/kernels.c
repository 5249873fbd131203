/* kerf gen and kerf bench. */
#include "tests/apps/kerf/sample.h"
#include "tests/support/outputs.h"

#include <signal.h>
#include <stdlib.h>

static const char *output;
static const char *const kernels[] = {"curl", "flux", "lift", "maxwell"};

START_TEST(gen_lists_the_kernels) {
  ASSERT_STATUS(TEST_KERF(&output, "gen", "--list"), 0, output);
  for (int i = 0; i < KERF_COUNT(kernels); i++)
    ASSERT_CONTAINS(output, kernels[i]);
  ASSERT_CONTAINS(output, "\nleapfrog_anisotropic_curved "); /* the longest name stands apart */
}
END_TEST

/* With no tool on PATH. Checks that a second time gives the same bytes. */
static const char *generate(const char *kernel, const char *target, const char *precision) {
  for (int copy = 0; copy < 2; copy++) {
    const int code =
        test_shell(&output,
                   "PATH=/nowhere build/bin/kerf gen %s --element tet --order 1 --target %s "
                   "--precision=%s -o '%s/%d'",
                   kernel, target, precision, test_path("new folder"), copy);
    ASSERT_STATUS(code, 0, output);
  }
  ASSERT_STATUS(test_shell(&output, "cd '%s' && diff -r 0 1", test_path("new folder")), 0, output);
  ck_assert_int_eq(test_count_files(test_path("new folder/0"), "*"), 2);
  return test_format("kerf_%s_tet_p1_%s", kernel, precision);
}

START_TEST(generated_c_is_reproducible_and_compiles_alone) {
  const bool wide = _i % 2 == 0;
  const char *name = generate(kernels[_i], wide ? "avx512" : "avx2", _i == 1 ? "f32" : "f64");
  const int code = test_shell(&output,
                              "cd '%s' && gcc -Wall -Wextra -Werror -fopenmp %s -c %s.c && "
                              "gcc -Wall -Wextra -Werror -fsyntax-only -x c %s.h && nm -g *.o",
                              test_path("new folder/0"),
                              wide ? "-march=skylake-avx512" : "-mavx2 -mfma", name, name);
  ASSERT_STATUS(code, 0, output);
  ASSERT_CONTAINS(output, test_format(" T %s", name));
}
END_TEST

START_TEST(generated_cuda_is_reproducible_and_compiles_alone) {
  const char *name = generate("maxwell", "cuda:sm_90", "f64");
  const int code = test_shell(&output,
                              "cd '%s' && nvcc -arch=sm_90 -Werror all-warnings -c %s.cu && "
                              "gcc -Wall -Wextra -Werror -fsyntax-only -x c %s.h && nm -g *.o",
                              test_path("new folder/0"), name, name);
  ASSERT_STATUS(code, 0, output);
  ASSERT_CONTAINS(output, test_format(" T %s", name));
}
END_TEST

START_TEST(plain_cuda_without_a_device_says_what_it_assumes) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  const int code =
      TEST_KERF(&output, "gen", "curl", "--order=1,3", "--target=cuda", "-o", test_path("out"));
  ASSERT_STATUS(code, 0, output);
  ASSERT_CONTAINS(output, "target cuda:sm_90: the default architecture");
  ck_assert_int_eq(test_count_files(test_path("out"), "kerf_curl_tet_p[13]_f64.cu"), 2);
  ck_assert_int_eq(test_count_files(test_path("out"), "*"), 4);
}
END_TEST

START_TEST(bench_prints_a_line_for_each_order) {
  static const char *const rates[] = {"gdofs_per_s", "gflops_per_s", "gbytes_per_s"};
  const int code = test_shell(&output, "build/bin/kerf bench curl --order 1-2 --target avx2 "
                                       "--dofs 50k --repeats 2 --json 2>/dev/null");
  ASSERT_STATUS(code, 0, output);
  for (int order = 1; order <= 2; order++) {
    const char *line = test_format("%.*s", (int)strcspn(output, "\n"), output);
    ck_assert_str_eq(test_json_text(line, "kernel"), "curl");
    ck_assert_str_eq(test_json_text(line, "target"), "avx2");
    ck_assert_int_eq((int)test_json_number(line, "order"), order);
    /* A box has a whole number of bricks, so its size is only near the request. */
    ck_assert_double_eq_tol(test_json_number(line, "dofs"), 50e3, 25e3);
    ck_assert_double_lt(test_json_number(line, "error"), 1e-11); /* rounding in fp64 */
    for (int i = 0; i < KERF_COUNT(rates); i++)
      ck_assert_double_gt(test_json_number(line, rates[i]), 0);
    output += strlen(line) + 1;
  }
  ck_assert_str_eq(output, "");
}
END_TEST

START_TEST(bench_takes_a_mesh_and_leaves_no_copy) {
  const char *temporary = sample_temporary_folder();
  const char *mesh = test_write("two cells.msh", sample_mesh(SAMPLE_NODES, SAMPLE_ELEMENTS));
  const int code = test_shell(&output,
                              "build/bin/kerf bench maxwell --order 1 --target avx2 --mesh '%s' "
                              "--repeats 0 --json 2>/dev/null",
                              mesh);
  ASSERT_STATUS(code, 0, output);
  ck_assert_int_eq((int)test_json_number(output, "dofs"), 2 * 4 * 6); /* cells, nodes, fields */
  ck_assert_int_eq(test_count_files(temporary, "*"), 0);
}
END_TEST

START_TEST(failed_compile_shows_the_log) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  test_replace_tool("gcc", "[ \"$1\" = --version ] || { echo 'the compiler says no'; exit 1; }");
  ASSERT_STATUS(TEST_KERF(&output, "bench", "curl", "--order", "1", "--target", "cpu"), 1, output);
  ASSERT_CONTAINS(output, "the compiler says no");
  ASSERT_CONTAINS(output, "build.log");
}
END_TEST

/* A shell stops a loop only for a command that the signal has ended. */
START_TEST(signal_while_a_later_order_compiles_ends_bench) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  test_replace_tool(
      "ninja",
      "case \"$PWD $*\" in *curl_tet_p2_*) kill -TERM $PPID; exec sleep 60;; esac; real \"$@\"");
  const int code = TEST_KERF(&output, "bench", "curl", "--order=1-2", "--target=avx2", "--dofs=1k",
                             "--repeats=0");
  ASSERT_STATUS(code, 128 + SIGTERM, output);
  ASSERT_CONTAINS(output, "curl tet order 1");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("gen and bench");
  TCase *tests = test_case(suite, "kernels");
  tcase_add_test(tests, gen_lists_the_kernels);
  tcase_add_loop_test(tests, generated_c_is_reproducible_and_compiles_alone, 0,
                      KERF_COUNT(kernels));
  if (test_has_nvcc("generated_cuda_is_reproducible_and_compiles_alone"))
    tcase_add_test(tests, generated_cuda_is_reproducible_and_compiles_alone);
  tcase_add_test(tests, plain_cuda_without_a_device_says_what_it_assumes);
  tcase_add_test(tests, bench_prints_a_line_for_each_order);
  tcase_add_test(tests, bench_takes_a_mesh_and_leaves_no_copy);
  tcase_add_test(tests, failed_compile_shows_the_log);
  tcase_add_test(tests, signal_while_a_later_order_compiles_ends_bench);
  return suite;
}
