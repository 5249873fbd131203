/* What the parts of tune_kernel share. */
#ifndef TUNE_SESSION_H
#define TUNE_SESSION_H

#include "apps/tune/journal.h"
#include "apps/tune/tune.h"

typedef struct {
  kerf_pool pool;
  tune_options options;
  kerf_winner key; /* its device is NULL if nothing can be timed */
  int jobs;        /* compilers at a time */
  int resumed;     /* candidates that an earlier run finished */
  tune_journal journal;
  tune_search search;
  tune_verdict verdict;
  bool stored;
} tune_session;

/* The lab that builds the program of kerf bench for each candidate, and runs it. */
tune_lab tune_bench_lab(tune_session *session);

/* A line on standard error, after the seconds of the budget that are spent. */
void tune_report_progress(const tune_session *session, const char *format, ...) KERF_PRINTF(2);
void tune_report_candidate(const tune_session *session, const tune_candidate *candidate);

void tune_report_outcome(const tune_session *session, kerf_text *out);

#endif
