/* The search for fast knobs, and the decision whether to keep them. Both know the machine only
 * through a lab. */
#ifndef TUNE_SEARCH_H
#define TUNE_SEARCH_H

#include "apps/tune/resources.h"

#include <stdint.h>

typedef enum {
  TUNE_OPEN,    /* not finished */
  TUNE_RATED,   /* verified and timed; or without a device, compiled */
  TUNE_REFUSED, /* by the generator */
  TUNE_PRUNED,  /* by the compiler's report */
  TUNE_SAME,    /* as the code of another */
  TUNE_SLOW,    /* to compile */
  TUNE_FAILED,  /* to compile, run, end or agree with the reference */
  TUNE_STATE_COUNT
} tune_state;

extern const char *const tune_state_names[TUNE_STATE_COUNT];

typedef struct tune_candidate {
  const char *knobs; /* every swept setting, as kerf_knob_set gives them */
  const char *move;  /* the one setting that made it from another candidate, or "" */
  double origin;     /* that candidate's rate */
  tune_state state;
  const char *reason; /* for a state after TUNE_RATED */
  double rate;        /* GDoF/s; or without a device, tune_resources_merit */
  double build_seconds, run_seconds;
  tune_resources resources;
  uint64_t fingerprint; /* of its code */
  const char *program;  /* once it is built */
  kerf_knob_set set;    /* once the search has needed it */
  struct tune_candidate *next;
} tune_candidate;

/* Deadlines are on the lab's clock, and limits in seconds. What a deadline cuts short is left as it
 * was. A candidate's fault sets its state and reason, and is no error. */
typedef struct {
  void *context;
  double (*clock)(void *context);
  /* As kerf_generate_knobs, with these settings. */
  kerf_status (*describe)(void *context, const char *settings, kerf_knob_set *set,
                          kerf_error *error);
  /* Sets program, fingerprint, resources and build_seconds. */
  kerf_status (*build)(void *context, tune_candidate **batch, int count, double limit,
                       double deadline, kerf_error *error);
  /* Verifies and times one, and sets run_seconds. *rate is 0 if there is none. NULL without a
   * device. */
  kerf_status (*time)(void *context, tune_candidate *candidate, double limit, double deadline,
                      double *rate, kerf_error *error);
  /* Is told of each candidate that is finished. */
  kerf_status (*record)(void *context, const tune_candidate *candidate, kerf_error *error);
} tune_lab;

enum { TUNE_BATCH_LIMIT = 12, TUNE_PAIR_LIMIT = 10 };

typedef struct {
  kerf_pool *pool;
  tune_lab lab;
  double budget, deadline;
  int batch;                  /* candidates that are built at once, to TUNE_BATCH_LIMIT */
  const char *pins;           /* swept settings that stay as they are */
  const char *incumbent;      /* the knobs of an earlier winner, or NULL */
  tune_candidate *candidates; /* at the start, those that an earlier run finished */

  /* Set by tune_explore. */
  tune_candidate *usual, *holder; /* the default, and the incumbent or NULL */
  bool exhausted;                 /* nothing that is worth trying was left */
} tune_search;

/* Rates candidates until none is left, or the comparison needs the rest of the budget. A default
 * that does not work is a failure. */
kerf_status tune_explore(tune_search *search, kerf_error *error);

/* The fastest rated candidate that keeps the pins and comes after `after`, which may be NULL. */
tune_candidate *tune_next_best(const tune_search *search, const tune_candidate *after);

/* In seconds, from what the default took. */
double tune_build_limit(const tune_search *search);
double tune_run_limit(const tune_search *search);

typedef struct {
  const tune_candidate *finalist; /* NULL if none seemed faster than the default */
  bool wins;
  bool holder_lost;    /* the incumbent has been measured, and does not beat the default */
  bool holder_unrated; /* there was no time for the incumbent, so nothing may replace it */
  int pairs;
  double rate, usual_rate; /* their geometric means over the pairs */
} tune_verdict;

/* Times the best few again, and then the best of those in turns with the default. */
kerf_status tune_compare(tune_search *search, tune_verdict *verdict, kerf_error *error);

/* The seconds that tune_compare should have. */
double tune_compare_seconds(const tune_search *search);

/* Whether rates, each paired with one of the default, are higher beyond noise. */
bool tune_is_faster(const double *rates, const double *usual_rates, int pairs);

#endif
