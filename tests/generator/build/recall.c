/* The generator's remembered text. */
#include "generator/build/recall.h"
#include "tests/generator/build/tools.h"

static kerf_error error;

static void assert_same_source(kerf_source a, kerf_source b) {
  ck_assert_str_eq(a.name, b.name);
  ck_assert(strcmp(a.text, b.text) == 0);
}

static void assert_recalls(const char *cache, const char *target_name, kerf_request request) {
  const kerf_request requests[] = {request, {"lift", "tet", "f64", 1, .knobs = NULL}};
  kerf_target target;
  kerf_generated fresh = {0}, recalled = {0};
  ASSERT_OK(kerf_target_resolve(target_name, &target, &error));
  ASSERT_OK(kerf_generate(&target, requests, 2, &fresh, &error));
  ASSERT_OK(kerf_recall_or_generate(cache, &target, requests, 2, &recalled, &error));
  ck_assert_str_eq(recalled.name, fresh.name);
  ck_assert_str_eq(recalled.flags, fresh.flags);
  ck_assert_int_eq(recalled.count, fresh.count);
  assert_same_source(recalled.table, fresh.table);
  for (int i = 0; i < fresh.count; i++)
    assert_same_source(recalled.sources[i], fresh.sources[i]);
  kerf_pool_release(&fresh.pool);
  kerf_pool_release(&recalled.pool);
}

static const kerf_request curl = {"curl", "tet", "f64", 1, .knobs = NULL};

/* A file that is written again gets a new inode. */
static const char *list_texts(const char *cache) {
  const char *listing = NULL;
  ck_assert_int_eq(test_shell(&listing, "ls -i '%s/.texts'", cache), 0);
  return listing;
}

START_TEST(recalled_text_is_what_the_generator_would_write) {
  const char *cache = test_path("cache"), *listings[2];
  for (int pass = 0; pass < 2; pass++) {
    assert_recalls(cache, "avx2", curl);
    assert_recalls(cache, "cuda:sm_80", curl);
    assert_recalls(cache, "avx2", (kerf_request){"flux", "tet", "f64", 1, .knobs = NULL});
    assert_recalls(cache, "avx2", (kerf_request){"curl", "tet", "f32", 1, .knobs = NULL});
    assert_recalls(cache, "avx2", (kerf_request){"curl", "tet", "f64", 2, .knobs = NULL});
    listings[pass] = list_texts(cache);
  }
  ck_assert_str_eq(listings[1], listings[0]);
}
END_TEST

START_TEST(knobs_are_part_of_the_request) {
  kerf_target target;
  kerf_generated generated = {0};
  kerf_request request = curl;
  ASSERT_OK(kerf_target_resolve("avx2", &target, &error));
  ASSERT_OK(kerf_recall_or_generate(test_path("cache"), &target, &request, 1, &generated, &error));
  kerf_pool_release(&generated.pool);
  request.knobs = (const char *const[]){"colour=red", NULL};
  ck_assert_int_eq(
      kerf_recall_or_generate(test_path("cache"), &target, &request, 1, &generated, &error),
      KERF_BAD_INPUT);
  kerf_pool_release(&generated.pool);
}
END_TEST

START_TEST(damaged_or_unwritable_memory_costs_only_time) {
  static const char *const damages[] = {"sed -i s/curl/lurc/", "truncate -s -9", "truncate -s 0"};
  const char *cache = test_path("cache"), *output = NULL;
  assert_recalls(cache, "avx2", curl);
  for (int i = 0; i < KERF_COUNT(damages); i++) {
    ck_assert_int_eq(test_shell(&output, "%s '%s'/.texts/*", damages[i], cache), 0);
    assert_recalls(cache, "avx2", curl);
  }
  assert_recalls(test_write("plain file", ""), "avx2", curl);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("remembered text");
  TCase *tests = test_case(suite, "recall");
  tcase_add_test(tests, recalled_text_is_what_the_generator_would_write);
  tcase_add_test(tests, knobs_are_part_of_the_request);
  tcase_add_test(tests, damaged_or_unwritable_memory_costs_only_time);
  return suite;
}
