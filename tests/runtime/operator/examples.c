/* The examples, built by the very commands of the manual. */
#include "tests/generator/build/tools.h"

#include <math.h>
#include <stdlib.h>

static const char *output;

/* Runs the first block of shell under a heading, in a folder that links to the checkout's. It
 * links with the flags that kerf was built with. */
static void build(const char *page, const char *heading) {
  const char *section = strstr(test_read(page), heading);
  ck_assert_ptr_nonnull(section);
  const char *start = strstr(section, "```sh\n");
  ck_assert_ptr_nonnull(start);
  start += strlen("```sh\n");
  const char *script =
      test_write("build.sh", test_format("gcc() { command gcc \"$@\" $LDFLAGS; }\n%.*s",
                                         (int)strcspn(start, "`"), start));
  const int code = test_shell(
      &output, "ln -s $PWD/build $PWD/runtime %s && PATH=$PWD/build/bin:$PATH && cd %s && sh -e %s",
      test_path(""), test_path(""), script);
  ck_assert_msg(code == 0 && !strstr(output, "warning"), "%.2000s", output);
}

START_TEST(kernel_alone_gives_the_volume) {
  build("docs/operators.md", "## A kernel alone");
  ck_assert_int_eq(test_shell(&output, "%s", test_path("volume")), 0);
  ck_assert_str_eq(output, "volume: 10\n");
}
END_TEST

static double reaction_error(int side) {
  const char *label = "largest error at a node:";
  ck_assert_msg(test_shell(&output, "%s %d", test_path("reaction"), side) == 0, "%.2000s", output);
  ASSERT_CONTAINS(output, label);
  ck_assert_ptr_null(strstr(output, "step 12:")); /* Newton's method, and no slower one */
  return strtod(strstr(output, label) + strlen(label), NULL);
}

/* Order 4 converges at the rate 5, or faster at its nodes. */
START_TEST(reaction_converges_to_its_exact_solution) {
  build("docs/operators.md", "## Through libkerf");
  const double coarse = reaction_error(3), fine = reaction_error(6);
  ck_assert_double_lt(coarse, 1e-4); /* the interpolation error is about that */
  ck_assert_double_gt(log2(coarse / fine), 5);
  ck_assert_int_eq(test_shell(&output, "%s 0", test_path("reaction")), 2);
}
END_TEST

/* A mode of the square is an eigenvector of the matrix, so only fp32's rounding remains. */
START_TEST(many_loads_are_solved_at_once) {
  const char *label = "largest relative error:";
  build("docs/prehandled.md", "## From C");
  ck_assert_msg(test_shell(&output, "%s", test_path("many_loads")) == 0, "%.2000s", output);
  ASSERT_CONTAINS(output, label);
  ck_assert_double_lt(strtod(strstr(output, label) + strlen(label), NULL), 1e-5);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("examples");
  TCase *tests = test_case(suite, "examples");
  tcase_add_test(tests, kernel_alone_gives_the_volume);
  tcase_add_test(tests, reaction_converges_to_its_exact_solution);
  tcase_add_test(tests, many_loads_are_solved_at_once);
  return suite;
}
