/* Generating with the knobs that `kerf tune` found: the user's winners, and then kerf's own. */
#ifndef KERF_TUNING_H
#define KERF_TUNING_H

#include "generator/build/prefix.h"
#include "generator/build/winners.h"
#include "generator/generate.h"

/* Every string here and below lies in memory of the pool. */
typedef struct {
  kerf_pool *pool;
  const char *path; /* of the user's database; NULL if there is to be none */
  kerf_winner *own, *shipped;
} kerf_tuning;

/* The user's database is $KERF_TUNING, or else tuning.txt in the build cache. KERF_TUNING=none
 * leaves out both databases. One that cannot be used sets *warning, and counts as empty. */
kerf_status kerf_tuning_open(kerf_pool *pool, const kerf_prefix *prefix, kerf_tuning *tuning,
                             const char **warning, kerf_error *error);

/* Fills the key of a winner, except its fixed knobs. The device is NULL if this machine cannot run
 * the target. */
kerf_status kerf_tuning_key(kerf_pool *pool, const kerf_target *target, const kerf_request *request,
                            kerf_winner *key, kerf_error *error);

/* The user's and the shipped winner for a request's kernel and fixed knobs; either may be NULL. The
 * user's is of this device, or the latest of the target if there is no device. A shipped one serves
 * any device of its target that has none of its own. */
kerf_status kerf_tuning_find(const kerf_tuning *tuning, const kerf_target *target,
                             const kerf_request *request, const kerf_winner *found[2],
                             kerf_error *error);

typedef struct {
  const char *choice;   /* one line on the winner that was used or overruled, or "" */
  const char *warnings; /* a line for each that the generator refused */
} kerf_tuning_notes;

/* As kerf_recall_or_generate, or as kerf_generate if cache is NULL. The first request, and those
 * that follow it, take its winner's knobs, unless it gives a knob another value. */
kerf_status kerf_tuning_generate(const kerf_tuning *tuning, const char *cache,
                                 const kerf_target *target, const kerf_request *requests, int count,
                                 kerf_generated *generated, kerf_tuning_notes *notes,
                                 kerf_error *error);

#endif
