/* The search and the verdict, in a lab whose rates and clock are made up. */
#include "apps/tune/search.h"
#include "generator/build/hash.h"
#include "generator/build/winners.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

static kerf_pool pool;
static kerf_error error;
static tune_search search;
static tune_verdict verdict;

/* A batch takes 8 s to build and a run 2 s, much as on a GPU node. */
static double now, (*rate_of)(const char *knobs);
static int runs;

static int value_of(const char *knobs, const char *name, int otherwise) {
  const char *at = strstr(knobs, test_format("%s=", name));
  return at ? (int)strtol(at + strlen(name) + 1, NULL, 10) : otherwise;
}

static double read_clock(void *context) {
  (void)context;
  return now;
}

/* Two schedules, each with the knobs x and y from 1 to 5, which start at 3. */
static kerf_status describe(void *context, const char *settings, kerf_knob_set *set,
                            kerf_error *fault) {
  static const char *const names[] = {"schedule", "x", "y"};
  (void)context;
  *set = (kerf_knob_set){.count = 3, .swept = "", .register_limit = 65536};
  KERF_TAKE(&pool, set->knobs, 3, fault);
  for (int i = 0; i < 3; i++) {
    const int value = value_of(settings, names[i], i == 0 ? 1 : 3);
    kerf_knob *knob = &set->knobs[i];
    *knob = (kerf_knob){names[i], test_format("%s=%d", names[i], value), .trials = ""};
    for (int trial = 1; trial <= (i == 0 ? 2 : 5); trial++)
      knob->trials = trial == value ? knob->trials : test_format("%s %d", knob->trials, trial);
    set->swept = test_format("%s%s%s", set->swept, i ? " " : "", knob->setting);
  }
  return KERF_OK;
}

static bool spend(double seconds, double deadline) {
  const bool fits = now + seconds <= deadline;
  now = fits ? now + seconds : fmax(now, deadline);
  return fits;
}

/* x=1 spills, and y=2 gives the code of y=3. */
static kerf_status build(void *context, tune_candidate **batch, int count, double limit,
                         double deadline, kerf_error *fault) {
  (void)context, (void)limit, (void)fault;
  if (count == 0 || !spend(8, deadline))
    return KERF_OK;
  for (int i = 0; i < count; i++) {
    const char *knobs = batch[i]->knobs;
    const int x = value_of(knobs, "x", 0), y = value_of(knobs, "y", 0);
    batch[i]->program = knobs;
    batch[i]->build_seconds = 8;
    batch[i]->fingerprint = 100 * value_of(knobs, "schedule", 0) + 10 * x + (y == 2 ? 3 : y);
    batch[i]->resources = (tune_resources){100 - x, x == 1 ? 4000 : 0, 0, 64};
  }
  return KERF_OK;
}

/* A rate of 0 is a failure. */
static kerf_status time_one(void *context, tune_candidate *candidate, double limit, double deadline,
                            double *rate, kerf_error *fault) {
  (void)context, (void)limit, (void)fault;
  *rate = 0;
  if (!spend(2, deadline))
    return KERF_OK;
  runs++;
  candidate->run_seconds = 2;
  *rate = rate_of(candidate->knobs);
  if (*rate == 0)
    candidate->state = TUNE_FAILED;
  return KERF_OK;
}

static kerf_status record(void *context, const tune_candidate *candidate, kerf_error *fault) {
  (void)context, (void)fault;
  ck_assert_int_ne(candidate->state, TUNE_OPEN);
  return KERF_OK;
}

static void prepare(double (*rates)(const char *knobs), double budget) {
  rate_of = rates;
  now = runs = 0;
  search = (tune_search){.pool = &pool,
                         .lab = {NULL, read_clock, describe, build, time_one, record},
                         .budget = budget,
                         .deadline = budget,
                         .batch = 6,
                         .pins = ""};
}

static void tune(void) {
  ASSERT_OK(tune_explore(&search, &error));
  ASSERT_OK(tune_compare(&search, &verdict, &error));
}

static tune_state state_of(const char *knobs) {
  for (const tune_candidate *each = search.candidates; each; each = each->next)
    if (strcmp(each->knobs, knobs) == 0)
      return each->state;
  return TUNE_OPEN;
}

/* The second schedule starts slower, and ends faster. */
static double hill(const char *knobs) {
  const int x = value_of(knobs, "x", 0), y = value_of(knobs, "y", 0);
  if (value_of(knobs, "schedule", 0) == 1)
    return 100 + 2 * (x == 4) + 3 * (y == 5);
  return 80 * (x == 5 ? 1.3 : 1) * (y == 1 ? 1.3 : 1);
}

/* From -1 to 1, the same on every machine. */
static double noise(void) {
  static uint64_t state = KERF_HASH_START;
  kerf_hash_string(&state, "the next number");
  return (double)(state >> 11) * 0x1p-52 - 1;
}

static double flat_and_noisy(const char *knobs) {
  (void)knobs;
  return 100 + 10 * noise();
}

static double speeding_up(const char *knobs) {
  (void)knobs;
  return 100 * pow(1.03, runs);
}

static double noisy_hill(const char *knobs) {
  return hill(knobs) * (1 + 0.02 * noise());
}

static double best_fails_later(const char *knobs) {
  return search.exhausted && hill(knobs) > 130 ? 0 : hill(knobs);
}

START_TEST(gains_are_combined_across_schedules_in_two_minutes) {
  prepare(noisy_hill, 120);
  tune();
  ck_assert(verdict.wins);
  ck_assert_str_eq(verdict.finalist->knobs, "schedule=2 x=5 y=1");
}
END_TEST

START_TEST(search_leaves_time_for_the_comparison) {
  prepare(hill, 70);
  tune();
  ck_assert(!search.exhausted && verdict.wins);
  ck_assert_double_le(now, 70);
}
END_TEST

START_TEST(budget_too_short_for_the_default_gives_no_winner) {
  prepare(hill, 9);
  tune();
  ck_assert(search.usual->state == TUNE_OPEN && !verdict.wins && runs == 0);
}
END_TEST

START_TEST(spills_and_repeated_code_are_not_timed) {
  prepare(hill, 1e4);
  ASSERT_OK(tune_explore(&search, &error));
  ck_assert(search.exhausted);
  ck_assert_int_eq(state_of("schedule=1 x=1 y=3"), TUNE_PRUNED);
  ck_assert_int_eq(state_of("schedule=1 x=3 y=2"), TUNE_SAME);
  for (const tune_candidate *each = search.candidates; each; each = each->next)
    runs -= each->state == TUNE_RATED;
  ck_assert_int_eq(runs, 0);
}
END_TEST

START_TEST(pinned_knob_stays) {
  prepare(hill, 1e4);
  search.pins = "x=4";
  tune();
  for (const tune_candidate *each = search.candidates; each; each = each->next)
    ck_assert(each == search.usual || kerf_settings_have(each->knobs, "x=4"));
  ck_assert_str_eq(verdict.finalist->knobs, "schedule=1 x=4 y=5");
}
END_TEST

/* Nearly every search has a candidate that seems faster. With seven looks at the 0.5% level, under
 * 3.5% of them may win. */
START_TEST(noise_seldom_wins) {
  int finalists = 0, winners = 0;
  for (int i = 0; i < 200; i++) {
    prepare(flat_and_noisy, 200);
    tune();
    finalists += verdict.finalist != NULL;
    winners += verdict.wins;
  }
  ck_assert_int_ge(finalists, 150);
  ck_assert_int_le(winners, 7);
}
END_TEST

START_TEST(drift_does_not_win) {
  prepare(speeding_up, 300);
  tune();
  ck_assert(verdict.pairs >= 4 && !verdict.wins);
}
END_TEST

START_TEST(gain_must_be_repeated_clear_and_worth_having) {
  const double usual[] = {100, 90, 110, 100};
  ck_assert(tune_is_faster((const double[]){105, 95, 115, 106}, usual, 4));
  ck_assert(!tune_is_faster((const double[]){105, 95, 115}, usual, 3));
  ck_assert(!tune_is_faster((const double[]){140, 88, 115, 106}, usual, 4));
  ck_assert(!tune_is_faster((const double[]){100.5, 90.45, 110.55, 100.5}, usual, 4));
}
END_TEST

START_TEST(finalist_that_fails_later_is_out) {
  prepare(best_fails_later, 1e4);
  tune();
  ck_assert_int_eq(state_of("schedule=2 x=5 y=1"), TUNE_FAILED);
  ck_assert(verdict.wins && hill(verdict.finalist->knobs) < 130);
}
END_TEST

START_TEST(short_search_keeps_a_better_incumbent) {
  prepare(hill, 50);
  search.incumbent = "schedule=2 x=5 y=1";
  tune();
  ck_assert(verdict.wins && verdict.finalist == search.holder);
  prepare(hill, 20);
  search.incumbent = "schedule=2 x=5 y=1";
  tune();
  ck_assert(verdict.holder_unrated && !verdict.holder_lost);
}
END_TEST

START_TEST(incumbent_that_is_slower_here_loses) {
  prepare(hill, 44);
  search.incumbent = "schedule=2 x=3 y=3";
  tune();
  ck_assert(verdict.holder_lost && !verdict.wins);
}
END_TEST

START_TEST(without_a_device_resources_rank) {
  prepare(hill, 1e4);
  search.lab.time = NULL;
  ASSERT_OK(tune_explore(&search, &error));
  ck_assert_int_eq(tune_next_best(&search, NULL)->resources.registers, 95);
  ck_assert_int_eq(runs, 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("tune_search");
  TCase *tests = test_case(suite, "search");
  tcase_add_test(tests, gains_are_combined_across_schedules_in_two_minutes);
  tcase_add_test(tests, search_leaves_time_for_the_comparison);
  tcase_add_test(tests, budget_too_short_for_the_default_gives_no_winner);
  tcase_add_test(tests, spills_and_repeated_code_are_not_timed);
  tcase_add_test(tests, pinned_knob_stays);
  tcase_add_test(tests, without_a_device_resources_rank);
  tests = test_case(suite, "verdict");
  tcase_add_test(tests, noise_seldom_wins);
  tcase_add_test(tests, drift_does_not_win);
  tcase_add_test(tests, gain_must_be_repeated_clear_and_worth_having);
  tcase_add_test(tests, finalist_that_fails_later_is_out);
  tcase_add_test(tests, short_search_keeps_a_better_incumbent);
  tcase_add_test(tests, incumbent_that_is_slower_here_loses);
  return suite;
}
