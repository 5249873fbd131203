/* The tuning database: its file, and which winner a request gets. */
#include "generator/build/tuning.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAMPLE "tests/generator/build/tuning_1.txt"
#define ABSENT_GPU "cuda:sm_999"
#define KNOBS(...) ((const char *const[]){__VA_ARGS__, NULL})

static kerf_pool pool;
static kerf_error error;
static kerf_tuning_notes notes;
static const kerf_winner some = {"avx2", "CPU", "curl tet 1 f64", "", "rows=3", .speed_up = 1.5};
static const kerf_request curl = {"curl", "tet", "f64", .order = 1};

static int count_winners(const char *path) {
  kerf_winner *winner = NULL;
  int count = 0;
  ASSERT_OK(kerf_winners_read(&pool, path, &winner, &error));
  for (; winner; winner = winner->next)
    count++;
  return count;
}

static kerf_tuning open_database(const char *path, const char **warning) {
  kerf_tuning tuning;
  setenv("KERF_TUNING", path, 1);
  ASSERT_OK(kerf_tuning_open(&pool, &(kerf_prefix){.root = "build"}, &tuning, warning, &error));
  return tuning;
}

static kerf_tuning sample(void) {
  kerf_tuning tuning = {.pool = &pool, .path = SAMPLE};
  ASSERT_OK(kerf_winners_read(&pool, SAMPLE, &tuning.own, &error));
  return tuning;
}

static kerf_generated generate(kerf_tuning tuning, const char *name, const kerf_request *requests,
                               int count) {
  kerf_target target;
  kerf_generated made;
  ASSERT_OK(kerf_target_resolve(name, &target, &error));
  ASSERT_OK(kerf_tuning_generate(&tuning, NULL, &target, requests, count, &made, &notes, &error));
  return made;
}

static const char *text_of(kerf_tuning tuning, const char *target, kerf_request request) {
  return generate(tuning, target, &request, 1).sources[0].text;
}

/* For curl on this processor. */
static kerf_winner local_winner(const char *knobs) {
  kerf_target target;
  kerf_winner winner;
  ASSERT_OK(kerf_target_resolve("avx2", &target, &error));
  ASSERT_OK(kerf_tuning_key(&pool, &target, &curl, &winner, &error));
  winner.fixed = "";
  winner.knobs = knobs;
  return winner;
}

START_TEST(sample_of_format_1_is_read) {
  const kerf_winner *second = sample().own->next;
  ck_assert_int_eq(count_winners(SAMPLE), 4);
  ck_assert_str_eq(second->target, ABSENT_GPU);
  ck_assert_str_eq(second->device, "Sample GPU");
  ck_assert_str_eq(second->kernel, "bp3 hex 2 f64");
  ck_assert_str_eq(second->fixed, "geometry=stored degree=1 scatter=atomic inside=store");
  ck_assert_str_eq(second->knobs, "schedule=line_threads cells=3 registers=96 prefetch=yes");
  ck_assert_double_eq(second->speed_up, 1.062);
}
END_TEST

START_TEST(winner_replaces_only_that_of_its_key) {
  const char *path = test_write("real", test_read(SAMPLE)), *link = test_path("link"), *kept = NULL;
  kerf_winner winner = some;
  ck_assert_int_eq(symlink(path, link), 0);
  ASSERT_OK(kerf_winners_store(&pool, link, &winner, &kept, &error));
  winner.knobs = "rows=7";
  ASSERT_OK(kerf_winners_store(&pool, link, &winner, &kept, &error));
  ck_assert_ptr_null(kept);
  ck_assert_int_eq(count_winners(path), 5);
  ASSERT_CONTAINS(test_read(path), "avx2 | CPU | curl tet 1 f64 |  | rows=7 | 1.500\nend\n");
}
END_TEST

START_TEST(writers_at_once_lose_nothing) {
  enum { WRITERS = 4, EACH = 20 };
  const char *path = test_path("new/tuning.txt"), *kept = NULL;
  for (int writer = 0; writer < WRITERS; writer++) {
    if (fork() != 0)
      continue;
    kerf_winner winner = some;
    for (int i = 0; i < EACH; i++) {
      winner.device = test_format("CPU %d.%d", writer, i);
      kerf_winners_store(&pool, path, &winner, &kept, &error);
    }
    _exit(0);
  }
  while (wait(NULL) > 0)
    continue;
  ck_assert_int_eq(count_winners(path), WRITERS * EACH);
}
END_TEST

static const char *const unusable[][2] = {
    {"kerf-tuning 2\nanything\n", "has format 2, and this kerf reads format 1"},
    {"notes of mine\n", "its first line"},
    {"kerf-tuning 1\navx2 | CPU | curl tet 1 f64 |  | rows=3 | 1.5\n", "cut short"},
    {"kerf-tuning 1\navx2 | CPU | curl tet 1 f64 | rows=3 | 1.5\nend\n", "line 2 is not"},
    {"kerf-tuning 1\n\navx2 | CPU | curl tet 1 f64 |  | rows=3 | fast\nend\n", "line 3 is not"},
    {"kerf-tuning 1\nend\nkerf-tuning 1\nend\n", "line 3 follows its end"}};

START_TEST(unusable_file_is_reported_ignored_and_kept) {
  const char *path = test_write("tuning", unusable[_i][0]), *warning = NULL, *kept = NULL;
  const char *earlier = test_write("tuning.kept-1", "an earlier copy");
  ck_assert_ptr_null(open_database(path, &warning).own);
  ASSERT_CONTAINS(warning, path);
  ASSERT_CONTAINS(warning, unusable[_i][1]);
  ASSERT_OK(kerf_winners_store(&pool, path, &some, &kept, &error));
  ck_assert_str_eq(test_read(kept), unusable[_i][0]);
  ck_assert_str_eq(test_read(earlier), "an earlier copy");
  ck_assert_int_eq(count_winners(path), 1);
}
END_TEST

START_TEST(folder_is_never_replaced) {
  const char *kept = NULL;
  ASSERT_OK(kerf_folder_make(test_path("folder"), &error));
  ck_assert_int_eq(kerf_winners_store(&pool, test_path("folder"), &some, &kept, &error),
                   KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "not a plain file");
}
END_TEST

START_TEST(none_leaves_out_both_databases) {
  const char *warning = NULL;
  const kerf_tuning tuning = open_database("none", &warning);
  ck_assert(!tuning.path && !tuning.own && !tuning.shipped && !*warning);
}
END_TEST

START_TEST(kernels_that_share_buffers_share_the_winners_layout) {
  const kerf_request requests[] = {{"maxwell", "tet", "f64", .order = 1},
                                   {"energy", "tet", "f64", .order = 1, .follows = true}};
  const kerf_generated made = generate(sample(), ABSENT_GPU, requests, 2);
  ASSERT_CONTAINS(made.sources[0].text, "schedule=thread form=blocked rows=2 width=16");
  ASSERT_CONTAINS(made.sources[2].text, "schedule=thread form=unrolled rows=4 width=16");
  ASSERT_CONTAINS(notes.choice, "width=16, from " SAMPLE);
}
END_TEST

START_TEST(fixed_knobs_are_part_of_the_key) {
  kerf_request request = {"bp3", "hex",          "f64",
                          2,     .family = true, .knobs = KNOBS("geometry=stored")};
  ASSERT_CONTAINS(text_of(sample(), ABSENT_GPU, request), "cells=3 registers=96");
  request.knobs = KNOBS("scatter=colored");
  ck_assert_ptr_null(strstr(text_of(sample(), ABSENT_GPU, request), "cells=3 registers=96"));
  ck_assert_str_eq(notes.choice, "");
}
END_TEST

START_TEST(given_knobs_win) {
  kerf_request request = {"maxwell", "tet", "f64", 1, .knobs = KNOBS("rows=2")};
  ASSERT_CONTAINS(text_of(sample(), ABSENT_GPU, request), "rows=2 width=16");
  request.knobs = KNOBS("rows=3");
  const char *untuned = text_of((kerf_tuning){.pool = &pool}, ABSENT_GPU, request);
  ck_assert(strcmp(text_of(sample(), ABSENT_GPU, request), untuned) == 0);
  ASSERT_CONTAINS(notes.choice, "the given rows=3 overrules");
}
END_TEST

START_TEST(only_a_shipped_winner_serves_another_device) {
  kerf_tuning tuning = sample();
  text_of(tuning, "avx2", curl);
  ck_assert_str_eq(notes.choice, "");
  tuning.shipped = tuning.own;
  ASSERT_CONTAINS(text_of(tuning, "avx2", curl), "prefetch=no rows=3");
  ASSERT_CONTAINS(notes.choice, "from kerf's own database");
  text_of(tuning, "avx512", curl);
  ck_assert_str_eq(notes.choice, "");
}
END_TEST

START_TEST(own_entry_comes_before_the_shipped) {
  kerf_winner own = local_winner("rows=2");
  const kerf_tuning tuning = {&pool, "mine", &own, sample().own};
  ASSERT_CONTAINS(text_of(tuning, "avx2", curl), "rows=2");
  own.knobs = "";
  ck_assert_ptr_null(strstr(text_of(tuning, "avx2", curl), "prefetch=no rows=3"));
}
END_TEST

START_TEST(entry_that_is_no_longer_accepted_is_reported_and_ignored) {
  kerf_winner own = local_winner(_i ? "rows=99" : "tiles=2");
  const kerf_tuning tuning = {&pool, "mine", &own, sample().own};
  ASSERT_CONTAINS(text_of(tuning, "avx2", curl), "prefetch=no rows=3");
  ASSERT_CONTAINS(notes.warnings, "the entry for curl tet 1 f64 in mine is ignored");
  ASSERT_CONTAINS(notes.warnings, _i ? "\"99\" is not possible" : "no knob \"tiles\"");
}
END_TEST

/* So a change to a schedule's knobs cannot leave the shipped winners behind. */
START_TEST(shipped_winners_are_built_in_and_accepted) {
  const char *warning = NULL;
  int count = 0;
  for (const kerf_winner *winner = open_database(test_path("absent"), &warning).shipped; winner;
       winner = winner->next, count++) {
    const char *const *words = NULL;
    kerf_target target;
    kerf_knob_set set;
    ASSERT_OK(kerf_settings_split(
        &pool, test_format("%s %s %s", winner->kernel, winner->fixed, winner->knobs), &words,
        &error));
    const kerf_request request = {words[0], words[1], words[3], (int)strtol(words[2], NULL, 10),
                                  .knobs = words + 4};
    ASSERT_OK(kerf_target_resolve(winner->target, &target, &error));
    ASSERT_OK(kerf_generate_knobs(&pool, &target, &request, &set, &error));
    ck_assert_str_eq(set.fixed, winner->fixed);
    kerf_generated made;
    ASSERT_OK(kerf_generate(&target, &request, 1, &made, &error));
    kerf_pool_release(&made.pool);
  }
  ck_assert_str_eq(warning, "");
  ck_assert_int_eq(count, count_winners("generator/build/winners.txt"));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("tuning");
  TCase *tests = test_case(suite, "file");
  tcase_add_test(tests, sample_of_format_1_is_read);
  tcase_add_test(tests, winner_replaces_only_that_of_its_key);
  tcase_add_test(tests, writers_at_once_lose_nothing);
  tcase_add_loop_test(tests, unusable_file_is_reported_ignored_and_kept, 0, KERF_COUNT(unusable));
  tcase_add_test(tests, folder_is_never_replaced);
  tcase_add_test(tests, none_leaves_out_both_databases);
  tests = test_case(suite, "choice");
  tcase_add_test(tests, kernels_that_share_buffers_share_the_winners_layout);
  tcase_add_test(tests, fixed_knobs_are_part_of_the_key);
  tcase_add_test(tests, given_knobs_win);
  tcase_add_test(tests, only_a_shipped_winner_serves_another_device);
  tcase_add_test(tests, own_entry_comes_before_the_shipped);
  tcase_add_loop_test(tests, entry_that_is_no_longer_accepted_is_reported_and_ignored, 0, 2);
  tcase_add_test(tests, shipped_winners_are_built_in_and_accepted);
  return suite;
}
