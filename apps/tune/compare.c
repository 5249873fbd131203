/* The search's best rate is the highest of many noisy ones, and so too high. The verdict therefore
 * rests on new measurements alone. */
#include "apps/tune/search.h"

#include <math.h>

enum { FINALISTS = 3, LEAST_PAIRS = 4, PLANNED_PAIRS = 5 };

/* A smaller gain may come from where a program happens to lie in memory. */
static const double LEAST_SPEED_UP = 1.01;

static double mean_log(const double *values, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += log(values[i]);
  return sum / count;
}

/* Student's test of the pairs' log ratios. It is repeated after each pair, so the level is 0.5%. */
bool tune_is_faster(const double *rates, const double *usual_rates, int pairs) {
  static const double quantiles[TUNE_PAIR_LIMIT + 1] = {
      [LEAST_PAIRS] = 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250};
  if (pairs < LEAST_PAIRS)
    return false;
  const double mean = mean_log(rates, pairs) - mean_log(usual_rates, pairs);
  double squares = 0;
  for (int i = 0; i < pairs; i++)
    squares += pow(log(rates[i] / usual_rates[i]) - mean, 2);
  return mean >= log(LEAST_SPEED_UP) &&
         mean > quantiles[pairs] * sqrt(squares / (pairs - 1) / pairs);
}

/* What an earlier run rated must be built again. */
double tune_compare_seconds(const tune_search *search) {
  const tune_candidate *usual = search->usual;
  const double runs = (FINALISTS + 1 + 2 * PLANNED_PAIRS) * usual->run_seconds;
  return fmin(search->budget / 2, runs + (usual->program ? 0 : 3 * usual->build_seconds));
}

/* A candidate that goes wrong now is out, however it did before. */
static kerf_status time_again(tune_search *search, tune_candidate *candidate, double *rate,
                              kerf_error *error) {
  const tune_lab *lab = &search->lab;
  *rate = 0;
  if (candidate->state != TUNE_RATED || !candidate->program)
    return KERF_OK;
  KERF_TRY(
      lab->time(lab->context, candidate, tune_run_limit(search), search->deadline, rate, error));
  if (candidate->state == TUNE_RATED)
    return KERF_OK;
  if (candidate == search->usual)
    return KERF_FAIL(error, "the default knobs no longer work: %s", candidate->reason);
  return lab->record(lab->context, candidate, error);
}

static int choose_finalists(const tune_search *search, tune_candidate **finalists) {
  tune_candidate *holder = search->holder;
  int count = 0;
  for (tune_candidate *each = tune_next_best(search, NULL);
       each && each->rate > search->usual->rate && count < FINALISTS;
       each = tune_next_best(search, each))
    if (each != holder)
      finalists[count++] = each;
  if (holder && holder != search->usual && holder->state == TUNE_RATED)
    finalists[count++] = holder;
  return count;
}

static kerf_status build_again(tune_search *search, tune_candidate **finalists, int count,
                               kerf_error *error) {
  tune_candidate *batch[FINALISTS + 2];
  int missing = 0;
  for (int i = 0; i <= count; i++) {
    batch[missing] = i < count ? finalists[i] : search->usual;
    missing += !batch[missing]->program;
  }
  return search->lab.build(search->lab.context, batch, missing, INFINITY, search->deadline, error);
}

/* By both measurements of each. With little time left, the pairs matter more than second ones. */
static kerf_status choose_one(tune_search *search, tune_candidate **finalists, int count,
                              tune_candidate **chosen, kerf_error *error) {
  const double left = search->deadline - search->lab.clock(search->lab.context);
  const bool again = count > 1 && left > (count + 2 * LEAST_PAIRS) * search->usual->run_seconds;
  double highest = 0;
  for (int i = 0; i < count; i++) {
    double rate = finalists[i]->rate;
    if (again)
      KERF_TRY(time_again(search, finalists[i], &rate, error));
    if (rate * finalists[i]->rate > highest) {
      highest = rate * finalists[i]->rate;
      *chosen = finalists[i];
    }
  }
  return KERF_OK;
}

/* Each goes first in turn, so that a drift of the machine favours neither. */
static kerf_status run_pairs(tune_search *search, tune_candidate *finalist, tune_verdict *verdict,
                             kerf_error *error) {
  tune_candidate *const sides[2] = {finalist, search->usual};
  double rates[2][TUNE_PAIR_LIMIT];
  for (int pair = 0; pair < TUNE_PAIR_LIMIT && !verdict->wins; pair++) {
    for (int turn = 0; turn < 2; turn++) {
      const int side = (pair + turn) % 2;
      KERF_TRY(time_again(search, sides[side], &rates[side][pair], error));
      if (rates[side][pair] == 0)
        return KERF_OK;
    }
    verdict->pairs = pair + 1;
    verdict->rate = exp(mean_log(rates[0], verdict->pairs));
    verdict->usual_rate = exp(mean_log(rates[1], verdict->pairs));
    verdict->wins = tune_is_faster(rates[0], rates[1], verdict->pairs);
    if (tune_is_faster(rates[1], rates[0], verdict->pairs))
      break;
  }
  return KERF_OK;
}

kerf_status tune_compare(tune_search *search, tune_verdict *verdict, kerf_error *error) {
  tune_candidate *finalists[FINALISTS + 1], *chosen = NULL;
  const tune_candidate *holder = search->holder;
  *verdict = (tune_verdict){.usual_rate = search->usual->rate};
  const int count = search->usual->state == TUNE_RATED ? choose_finalists(search, finalists) : 0;
  if (count > 0) {
    KERF_TRY(build_again(search, finalists, count, error));
    KERF_TRY(choose_one(search, finalists, count, &chosen, error));
  }
  verdict->finalist = chosen;
  if (chosen)
    KERF_TRY(run_pairs(search, chosen, verdict, error));
  /* A short budget takes nothing from an earlier winner. */
  verdict->holder_unrated = holder && (holder->state == TUNE_OPEN || holder->state == TUNE_SLOW);
  const bool no_gain = verdict->pairs >= LEAST_PAIRS && verdict->rate <= verdict->usual_rate;
  verdict->holder_lost = holder && holder != search->usual && !verdict->wins &&
                         (holder->state == TUNE_FAILED || (no_gain && holder->state == TUNE_RATED));
  return KERF_OK;
}
