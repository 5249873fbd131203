/* Completion in bash. */
#include "tests/generator/build/tools.h"

static const char *output;

/* The words are split as bash splits them, and the last is the one being typed. */
static const char *complete(const char *words) {
  const char *script = test_write(
      "complete", "source packaging/completions/kerf; COMP_WORDS=(build/bin/kerf \"$@\"); "
                  "COMP_CWORD=$#; _kerf; printf %s \"${COMPREPLY[*]}\"");
  ck_assert_int_eq(test_shell(&output, "bash %s %s", script, words), 0);
  return output;
}

static const char *const offers[][2] = {{"r", "run roofline"},
                                        {"--v", "--version"},
                                        {"help d", "doctor"},
                                        {"mesh ''", "info prepare"},
                                        {"mesh prepare --p", "--parts"},
                                        {"run case.lua --o", "--output --overwrite"},
                                        {"run case.lua --target av", "avx512 avx2"},
                                        {"run case.lua --target = c", "cpu cuda"},
                                        {"run case.lua --target emu :", "cuda hip avx512"},
                                        {"run case.lua --target = emu : h", "hip"},
                                        {"gen lif", "lift"},
                                        {"bench --precision ''", "f64 f32"},
                                        {"run ''", ""}, /* so bash offers files */
                                        {"run case.lua -o ''", ""},
                                        {"nonsense --", ""}};

START_TEST(offers_what_may_follow) {
  ck_assert_str_eq(complete(offers[_i][0]), offers[_i][1]);
}
END_TEST

/* The lists that the script holds itself: words to complete, and a command that takes each offer.
 */
static const char *const lists[][2] = {{"new ''", "new $offer"},
                                       {"bench ''", "gen $offer --order 1"},
                                       {"gen --target ''", "gen curl --order 1 --target $offer"},
                                       {"gen --element ''", "gen curl --order 1 --element $offer"}};

START_TEST(kerf_takes_every_offer) {
  const char *offered = complete(lists[_i][0]);
  ck_assert_ptr_nonnull(strchr(offered, ' '));
  const int code = test_shell(&output, "for offer in %s; do build/bin/kerf %s %s || exit; done",
                              offered, lists[_i][1], _i ? test_format("-o %s", test_path("")) : "");
  ck_assert_msg(code == 0, "%.2000s", output);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("completion");
  TCase *tests = test_case(suite, "completion");
  tcase_add_loop_test(tests, offers_what_may_follow, 0, KERF_COUNT(offers));
  tcase_add_loop_test(tests, kerf_takes_every_offer, 0, KERF_COUNT(lists));
  return suite;
}
