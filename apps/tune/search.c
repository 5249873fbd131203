/* A coordinate search in rounds. Each round changes one knob of a leading candidate in several
 * ways, and takes those moves first that promise most: what a move gained before, or for an untried
 * one a little. So gains are soon combined, and a move that did harm waits until the end. */
#include "apps/tune/search.h"

#include "generator/build/winners.h"

#include <math.h>
#include <string.h>

const char *const tune_state_names[TUNE_STATE_COUNT] = {"open", "rated", "refused", "pruned",
                                                        "same", "slow",  "failed"};

/* Moves start from so many leaders, and from the best of each schedule. */
enum { LEADERS = 3 };

/* Nothing is tried that promises less than this part of the best rate. */
static const double REACH = 0.7;

typedef struct {
  const char *knobs, *move;
  double origin, promise;
} proposal;

typedef struct {
  tune_search *search;
  proposal best[TUNE_BATCH_LIMIT + 1]; /* the most promising first */
  int count;
  double floor;
} round_plan;

static tune_candidate *known(const tune_search *search, const char *knobs) {
  tune_candidate *candidate = search->candidates;
  while (candidate && strcmp(candidate->knobs, knobs) != 0)
    candidate = candidate->next;
  return candidate;
}

static kerf_status admit(tune_search *search, proposal idea, tune_candidate **candidate,
                         kerf_error *error) {
  *candidate = known(search, idea.knobs);
  if (*candidate)
    return KERF_OK;
  KERF_TAKE(search->pool, *candidate, 1, error);
  **candidate = (tune_candidate){idea.knobs, idea.move, idea.origin, .reason = ""};
  tune_candidate **last = &search->candidates;
  while (*last)
    last = &(*last)->next;
  *last = *candidate;
  return KERF_OK;
}

static bool keeps_pins(const tune_search *search, const tune_candidate *candidate) {
  for (const char *pin = search->pins; *(pin += strspn(pin, " ")); pin += strcspn(pin, " ")) {
    char setting[strcspn(pin, " ") + 1];
    *(char *)mempcpy(setting, pin, sizeof setting - 1) = '\0';
    if (!kerf_settings_have(candidate->knobs, setting))
      return false;
  }
  return true;
}

tune_candidate *tune_next_best(const tune_search *search, const tune_candidate *after) {
  tune_candidate *best = NULL;
  bool passed = false; /* equal rates come in the order of the list */
  for (tune_candidate *each = search->candidates; each; each = each->next) {
    const bool is_later =
        !after || each->rate < after->rate || (each->rate == after->rate && passed);
    if (each->state == TUNE_RATED && is_later && (!best || each->rate > best->rate) &&
        keeps_pins(search, each))
      best = each;
    passed = passed || each == after;
  }
  return best;
}

double tune_build_limit(const tune_search *search) {
  return search->usual->state == TUNE_OPEN
             ? INFINITY
             : fmax(4 * search->usual->build_seconds, search->budget / 8);
}

double tune_run_limit(const tune_search *search) {
  return search->usual->state == TUNE_OPEN ? INFINITY : 2 + 5 * search->usual->run_seconds;
}

/* The factor by which a move should change the rate, from its latest use. `rank` is its place among
 * its knob's trials. */
static double expected_gain(const tune_search *search, const char *move, int rank) {
  static const double gains[TUNE_STATE_COUNT] = {
      [TUNE_REFUSED] = 0.9, [TUNE_SAME] = 0.9, [TUNE_PRUNED] = 0.8, [TUNE_FAILED] = 0.75};
  double gain = fmax(1, 1.04 - 0.01 * rank);
  for (const tune_candidate *each = search->candidates; each; each = each->next)
    if (each->state != TUNE_OPEN && strcmp(each->move, move) == 0)
      gain = each->state == TUNE_RATED ? each->rate / each->origin : gains[each->state];
  return gain;
}

static void consider(round_plan *plan, proposal idea) {
  const tune_candidate *earlier = known(plan->search, idea.knobs);
  if (idea.promise < plan->floor || (earlier && earlier->state != TUNE_OPEN))
    return;
  /* A move is made once in a round: from the leader that comes first. */
  for (int i = 0; i < plan->count; i++)
    if (strcmp(plan->best[i].knobs, idea.knobs) == 0 || strcmp(plan->best[i].move, idea.move) == 0)
      return;
  int at = plan->count;
  for (; at > 0 && plan->best[at - 1].promise < idea.promise; at--)
    plan->best[at] = plan->best[at - 1];
  plan->best[at] = idea;
  plan->count += plan->count < plan->search->batch;
}

/* Another schedule starts from its own defaults. *knobs is NULL if it does not take the pins. */
static kerf_status make_move(tune_search *search, const kerf_knob_set *from, const kerf_knob *moved,
                             const char *move, const char **knobs, kerf_error *error) {
  if (moved == from->knobs) {
    kerf_knob_set set;
    KERF_FORMAT(search->pool, *knobs, error, "%s %s", search->pins, move);
    const kerf_status status = search->lab.describe(search->lab.context, *knobs, &set, error);
    *knobs = status == KERF_OK ? set.swept : NULL;
    return status == KERF_BAD_INPUT ? KERF_OK : status;
  }
  *knobs = "";
  for (const kerf_knob *knob = from->knobs; knob < from->knobs + from->count; knob++)
    if (!knob->fixed)
      KERF_FORMAT(search->pool, *knobs, error, "%s%s%s", *knobs, **knobs ? " " : "",
                  knob == moved ? move : knob->setting);
  return KERF_OK;
}

static kerf_status propose_moves(round_plan *plan, tune_candidate *from, double rate,
                                 kerf_error *error) {
  tune_search *search = plan->search;
  const kerf_knob_set *set = &from->set;
  if (!set->knobs)
    KERF_TRY(search->lab.describe(search->lab.context, from->knobs, &from->set, error));
  for (const kerf_knob *knob = set->knobs; knob < set->knobs + set->count; knob++) {
    const char *const *values = NULL;
    if (kerf_settings_have(search->pins, knob->setting))
      continue;
    KERF_TRY(kerf_settings_split(search->pool, knob->trials, &values, error));
    for (int rank = 0; values[rank]; rank++) {
      proposal idea = {.origin = rate};
      KERF_FORMAT(search->pool, idea.move, error, "%s=%s", knob->name, values[rank]);
      idea.promise = rate * expected_gain(search, idea.move, rank);
      if (idea.promise >= plan->floor)
        KERF_TRY(make_move(search, set, knob, idea.move, &idea.knobs, error));
      if (idea.knobs)
        consider(plan, idea);
    }
  }
  return KERF_OK;
}

/* The schedule is the first setting. */
static bool leads_its_schedule(const tune_search *search, const tune_candidate *candidate) {
  const size_t length = strcspn(candidate->knobs, " ") + 1;
  for (const tune_candidate *each = search->candidates; each; each = each->next)
    if (each->state == TUNE_RATED && each->rate > candidate->rate &&
        strncmp(each->knobs, candidate->knobs, length) == 0 && keeps_pins(search, each))
      return false;
  return true;
}

/* If the pins leave the start without a rate, one of its neighbours may still have one. */
static kerf_status plan_round(round_plan *plan, tune_candidate *start, kerf_error *error) {
  const tune_search *search = plan->search;
  tune_candidate *leader = tune_next_best(search, NULL);
  if (!leader)
    return propose_moves(plan, start, search->usual->rate, error);
  plan->floor = REACH * leader->rate;
  for (int place = 0; leader; leader = tune_next_best(search, leader), place++)
    if (place < LEADERS || leads_its_schedule(search, leader))
      KERF_TRY(propose_moves(plan, leader, leader->rate, error));
  return KERF_OK;
}

static void screen(const tune_search *search, tune_candidate *candidate) {
  const tune_candidate *usual = search->usual;
  const char *fault = tune_resources_fault(&candidate->resources, &usual->resources, &usual->set);
  if (fault && candidate != usual) {
    candidate->state = TUNE_PRUNED;
    candidate->reason = fault;
  }
  for (const tune_candidate *each = search->candidates; each; each = each->next)
    if (each->state == TUNE_RATED && each->fingerprint == candidate->fingerprint &&
        candidate != usual && keeps_pins(search, each)) {
      candidate->state = TUNE_SAME;
      candidate->reason = each->knobs;
    }
}

static kerf_status rate_one(tune_search *search, tune_candidate *candidate, double deadline,
                            kerf_error *error) {
  const tune_lab *lab = &search->lab;
  screen(search, candidate);
  if (candidate->state != TUNE_OPEN)
    return KERF_OK;
  if (lab->time)
    KERF_TRY(lab->time(lab->context, candidate, tune_run_limit(search), deadline, &candidate->rate,
                       error));
  else
    candidate->rate = tune_resources_merit(&candidate->resources);
  if (candidate->rate > 0)
    candidate->state = TUNE_RATED;
  return KERF_OK;
}

/* Nothing compiles while a candidate is timed. */
static kerf_status try_batch(tune_search *search, tune_candidate **batch, int count,
                             double deadline, kerf_error *error) {
  const tune_lab *lab = &search->lab;
  KERF_TRY(lab->build(lab->context, batch, count, tune_build_limit(search), deadline, error));
  for (int i = 0; i < count; i++) {
    if (batch[i]->state == TUNE_OPEN && batch[i]->program)
      KERF_TRY(rate_one(search, batch[i], deadline, error));
    if (batch[i]->state != TUNE_OPEN)
      KERF_TRY(lab->record(lab->context, batch[i], error));
  }
  return KERF_OK;
}

static kerf_status admit_settings(tune_search *search, const char *settings,
                                  tune_candidate **candidate, kerf_error *error) {
  kerf_knob_set set;
  KERF_TRY(search->lab.describe(search->lab.context, settings, &set, error));
  KERF_TRY(admit(search, (proposal){.knobs = set.swept, .move = ""}, candidate, error));
  (*candidate)->set = set;
  return KERF_OK;
}

static kerf_status try_default(tune_search *search, kerf_error *error) {
  KERF_TRY(admit_settings(search, "", &search->usual, error));
  const tune_candidate *usual = search->usual;
  if (usual->state == TUNE_OPEN)
    KERF_TRY(try_batch(search, &search->usual, 1, search->deadline, error));
  if (usual->state == TUNE_REFUSED)
    return KERF_REFUSE(error, "%s", usual->reason);
  if (usual->state > TUNE_RATED)
    return KERF_FAIL(error, "the default knobs, %s, do not work: %s; `kerf bench` shows more",
                     usual->knobs, usual->reason);
  return KERF_OK;
}

/* The pinned start and the incumbent. */
static kerf_status try_seeds(tune_search *search, tune_candidate **start, double deadline,
                             kerf_error *error) {
  tune_candidate *batch[2];
  int count = 0;
  KERF_TRY(admit_settings(search, search->pins, start, error));
  if ((*start)->state == TUNE_OPEN)
    batch[count++] = *start;
  if (search->incumbent)
    KERF_TRY(admit_settings(search, search->incumbent, &search->holder, error));
  if (search->holder && search->holder != *start && search->holder->state == TUNE_OPEN)
    batch[count++] = search->holder;
  return try_batch(search, batch, count, deadline, error);
}

kerf_status tune_explore(tune_search *search, kerf_error *error) {
  const tune_lab *lab = &search->lab;
  tune_candidate *start = NULL, *batch[TUNE_BATCH_LIMIT];
  KERF_TRY(try_default(search, error));
  if (search->usual->state == TUNE_OPEN)
    return KERF_OK;
  const double deadline = search->deadline - (lab->time ? tune_compare_seconds(search) : 0);
  KERF_TRY(try_seeds(search, &start, deadline, error));
  while (lab->clock(lab->context) < deadline) {
    round_plan plan = {.search = search};
    KERF_TRY(plan_round(&plan, start, error));
    search->exhausted = plan.count == 0;
    if (search->exhausted)
      break;
    for (int i = 0; i < plan.count; i++)
      KERF_TRY(admit(search, plan.best[i], &batch[i], error));
    KERF_TRY(try_batch(search, batch, plan.count, deadline, error));
  }
  return KERF_OK;
}
