/* The progress of long work, on standard error: a bar with the rate and the time left on a
 * terminal, and occasional lines elsewhere. Work that ends within a moment prints nothing. */
#ifndef KERF_PROGRESS_H
#define KERF_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *item;      /* what is counted, such as "step" */
  int64_t total;         /* items */
  double work;           /* in one item; the rate shown is work a second */
  const char *rate_unit; /* such as "GDoF/s" */

  int64_t first; /* items that were done before the start; 0 unless it is set */

  /* Set by kerf_progress_start. */
  bool terminal, drawn;
  double started, due;
} kerf_progress;

/* Starts the clock. Borrows the strings. */
kerf_progress kerf_progress_start(const char *item, int64_t total, double work,
                                  const char *rate_unit);

/* Costs one reading of the clock, unless it is time to print. */
void kerf_progress_update(kerf_progress *progress, int64_t done);

/* Erases the bar. Call it at the end, and before printing anything else; an update redraws it. */
void kerf_progress_clear(kerf_progress *progress);

#endif
