/* kerf roofline, kerf bench --energy and perf/counters.py. Rates are only asked to be positive. */
#include "tests/apps/kerf/sample.h"
#include "tests/apps/roofline/table.h"
#include "tests/support/outputs.h"

#include <stdlib.h>

static const char *output;

static int roofline(const char *words) {
  return test_shell(&output, "build/bin/kerf roofline --target avx2 --dofs 20k -o '%s' %s",
                    test_path("out"), words);
}

START_TEST(maxwell_is_split_and_fused_at_each_order) {
  static const char *const kernels[] = {"curl", "flux", "lift", "update", "maxwell"};
  ASSERT_STATUS(roofline("maxwell --order 1-2"), 0, output);
  ASSERT_CONTAINS(output, "No energy figures: only GPUs have a meter");
  ASSERT_CONTAINS(test_read(test_path("out/roofline.html")), "No energy figures");
  ck_assert_int_eq(test_count_files(test_path("out"), "*.svg"), 2);
  const char *csv = test_read(test_path("out/roofline.csv"));
  ck_assert_int_eq(count_of(csv, "\n"), 11);
  for (int row = 0; row < 10; row++) {
    ck_assert_str_eq(table_text(csv, row, "kernel"), kernels[row % 5]);
    ck_assert_int_eq((int)table_number(csv, row, "order"), 1 + row / 5);
    ck_assert_double_eq(table_number(csv, row, "dofs"), table_number(csv, row - row % 5, "dofs"));
    ck_assert_double_lt(table_number(csv, row, "error"), 1e-11); /* rounding in fp64 */
    ck_assert_double_gt(table_number(csv, row, "plain_peak_gflops_per_s"), 0);
    ck_assert_str_eq(table_text(csv, row, "matrix_peak_gflops_per_s"), "");
    ck_assert_str_eq(table_text(csv, row, "joules"), "");
  }
  /* The triad has two flops for three numbers. */
  ck_assert_double_eq_tol(table_number(csv, 3, "useful_flops_per_byte"), 2.0 / 24, 1e-15);
}
END_TEST

START_TEST(operator_has_a_row_an_order_and_no_split) {
  ASSERT_STATUS(roofline("bp1 --order 2 --element quad"), 0, output);
  const char *csv = test_read(test_path("out/roofline.csv"));
  ck_assert_int_eq(count_of(csv, "\n"), 2);
  ASSERT_CONTAINS(csv, "\nbp1,quad,f64,avx2,2,");
  ck_assert_str_eq(table_text(csv, 0, "share_of_separate"), "");
  ck_assert_int_eq(test_count_files(test_path("out"), "*.svg"), 1);
}
END_TEST

START_TEST(card_with_matrix_cores_has_both_peaks) {
  ASSERT_STATUS(roofline("curl --order 1 --target emu:cuda --dofs 500"), 0, output);
  const char *csv = test_read(test_path("out/roofline.csv"));
  ck_assert_double_gt(table_number(csv, 0, "plain_peak_gflops_per_s"), 0);
  ck_assert_double_gt(table_number(csv, 0, "matrix_peak_gflops_per_s"), 0);
  ASSERT_CONTAINS(test_read(test_path("out/roofline.html")), "The target is emulated");
}
END_TEST

static const char *const mistakes[][2] = {{"crul", "no benchmark for a kernel \"crul\""},
                                          {"curl --order 9", "--order: \"9\""},
                                          {"curl --element line", "line"},
                                          {"curl --precision f16", "f16"},
                                          {"maxwell --knob colour=red", "colour"},
                                          {"curl --dofs 0", "--dofs: \"0\""}};

START_TEST(bad_input_compiles_and_writes_nothing) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  ASSERT_STATUS(roofline(mistakes[_i][0]), 2, output);
  ASSERT_CONTAINS(output, mistakes[_i][1]);
  ck_assert_int_eq(test_count_files(test_path(""), "out") + count_of(output, "compiling"), 0);
}
END_TEST

START_TEST(file_that_is_not_ours_is_kept) {
  kerf_error error;
  ASSERT_OK(kerf_folder_make(test_path("out"), &error));
  const char *path = test_write("out/roofline.csv", "mine");
  ASSERT_STATUS(roofline("curl"), 2, output);
  ASSERT_CONTAINS(output, "roofline.csv");
  ck_assert_str_eq(test_read(path), "mine");
}
END_TEST

START_TEST(failed_compile_shows_the_log) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  test_replace_tool("gcc", "[ \"$1\" = --version ] || { echo 'the compiler says no'; exit 1; }");
  ASSERT_STATUS(roofline("curl --order 1-3"), 1, output);
  ASSERT_CONTAINS(output, "the compiler says no");
}
END_TEST

START_TEST(wrong_kernel_ends_the_study) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  test_replace_tool("gcc",
                    "sed -i 's/base_i + /base_i - /' kerf_triad*.c 2>/dev/null; real \"$@\"");
  ASSERT_STATUS(roofline("curl --order 1"), 1, output);
  ASSERT_CONTAINS(output, "triad (schedule=stream) differs from the reference");
  ck_assert_int_eq(test_count_files(test_path(""), "out"), 0);
}
END_TEST

START_TEST(bench_says_why_it_has_no_energy) {
  static const char bench[] =
      "build/bin/kerf bench curl --order 1 --target avx2 --dofs 9k --energy";
  ASSERT_STATUS(test_shell(&output, "%s --repeats 1", bench), 0, output);
  ASSERT_CONTAINS(output, "no energy figure (only GPUs have a meter");
  ASSERT_STATUS(test_shell(&output, "%s --repeats 1 --json 2>/dev/null", bench), 0, output);
  ck_assert_str_eq(test_json_text(output, "joules"), "null");
  ASSERT_CONTAINS(test_json_text(output, "no_energy_because"), "avx2");
  ASSERT_STATUS(test_shell(&output, "%s --repeats 0", bench), 2, output);
  ASSERT_CONTAINS(output, "--energy needs timed launches");
}
END_TEST

/* The program is told that its target is a GPU, whose meter is a mock. */
START_TEST(metered_card_gives_joules) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  setenv("LD_LIBRARY_PATH", "build/obj/tests/runtime/meter", 1);
  setenv("MOCK_FAULT", "busy", 1);
  test_replace_tool("gcc", "sed -i 's/= \"avx2\"/= \"cuda\"/' *.c 2>/dev/null; real \"$@\"");
  ASSERT_STATUS(roofline("curl --order 1"), 0, output);
  ASSERT_CONTAINS(output, "joules");
  ASSERT_CONTAINS(test_read(test_path("out/roofline.html")), "NVML");
  ck_assert_double_gt(table_number(test_read(test_path("out/roofline.csv")), 0, "joules"), 0);
}
END_TEST

/* This ncu runs the program, and gives 2e9 for each metric that does not match $ABSENT. */
static int counters(const char *absent) {
  setenv("ABSENT", absent, 1);
  test_replace_tool(
      "ncu", "while [ \"$1\" != --log-file ]; do [ \"$1\" = --metrics ] && list=$2; shift; done\n"
             "{ echo '==PROF== Connected'; echo '\"ID\",\"Metric Name\",\"Metric Value\"'\n"
             "  echo $list | tr , '\\n' | sed 's/.*/\"0\",\"&\",\"2,000,000,000\"/' |\n"
             "    sed \"/$ABSENT/s|2,000,000,000|n/a|\"; } > \"$2\"\n"
             "shift 2; exec \"$@\"");
  return test_shell(&output,
                    "perf/counters.py --target avx2 --rows curl,form=blocked --orders 1 --dofs 9k "
                    "-o '%s'",
                    test_path("raw"));
}

START_TEST(counters_are_summed_and_kept_and_must_all_be_there) {
  ASSERT_STATUS(counters("none"), 0, output);
  ASSERT_CONTAINS(output, "| curl, form=blocked | 1 | ");
  ASSERT_CONTAINS(output, " | 10 | "); /* add, multiply, tensor, and twice the FMA */
  ASSERT_CONTAINS(output, " | 4 | ");  /* read and written */
  ASSERT_CONTAINS(test_read(test_path("raw/curl,form=blocked-p1.csv")), "==PROF==");
  ASSERT_STATUS(counters("dram__bytes_write"), 1, output);
  ASSERT_CONTAINS(output, "no value for dram__bytes_write.sum");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("kerf roofline");
  TCase *tests = test_case(suite, "command");
  tcase_add_test(tests, maxwell_is_split_and_fused_at_each_order);
  tcase_add_test(tests, operator_has_a_row_an_order_and_no_split);
  tcase_add_loop_test(tests, bad_input_compiles_and_writes_nothing, 0, KERF_COUNT(mistakes));
  tcase_add_test(tests, file_that_is_not_ours_is_kept);
  tcase_add_test(tests, failed_compile_shows_the_log);
  tcase_add_test(tests, wrong_kernel_ends_the_study);
  tcase_add_test(tests, bench_says_why_it_has_no_energy);
  if (test_has_python("perf/counters.py"))
    tcase_add_test(tests, counters_are_summed_and_kept_and_must_all_be_there);
  tcase_add_test(tests, metered_card_gives_joules);
  tcase_add_test(tests, card_with_matrix_cores_has_both_peaks);
  return suite;
}
