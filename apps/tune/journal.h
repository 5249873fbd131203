/* The folder of one search: its builds, and a line for each candidate that is finished. */
#ifndef TUNE_JOURNAL_H
#define TUNE_JOURNAL_H

#include "apps/tune/search.h"

#include <kerf/text.h>

typedef struct {
  kerf_pool *pool;
  const char *folder, *builds, *path;
  kerf_text lines; /* all that the file holds */
  int lock;
} tune_journal;

/* Waits for any other search in the folder. *candidates are those that were written under the same
 * seal, which stands for all that a measurement depends on. Close it if this succeeds. */
kerf_status tune_journal_open(kerf_pool *pool, const char *folder, uint64_t seal,
                              tune_journal *journal, tune_candidate **candidates,
                              kerf_error *error);

kerf_status tune_journal_add(tune_journal *journal, const tune_candidate *candidate,
                             kerf_error *error);

/* Removes the builds, and the rest too unless a later search is to resume this one. */
void tune_journal_close(tune_journal *journal, bool resumes);

#endif
