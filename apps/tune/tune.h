/* kerf tune, for one kernel at one order. Progress goes to standard error. */
#ifndef TUNE_TUNE_H
#define TUNE_TUNE_H

#include "generator/build/tuning.h"

#include <kerf/text.h>

typedef struct {
  const kerf_prefix *prefix;
  const kerf_target *target;
  const kerf_tuning *tuning;
  kerf_request request; /* its knobs are pinned */
  const char *mesh;     /* a prepared mesh, or NULL for the box */
  long long dofs;       /* of the box; 0 for just enough to leave the caches */
  double budget;        /* seconds */
  bool json;
} tune_options;

/* Stores any winner, and appends the outcome to out. */
kerf_status tune_kernel(const tune_options *options, kerf_text *out, kerf_error *error);

#endif
