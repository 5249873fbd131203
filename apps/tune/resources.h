/* What a GPU compiler reports of a kernel. */
#ifndef TUNE_RESOURCES_H
#define TUNE_RESOURCES_H

#include "generator/generate.h"

typedef struct {
  int registers;    /* of a thread; 0 if there is no report */
  int spill_bytes;  /* of a thread: stored by spills, or on AMD its scratch memory */
  int shared_bytes; /* of a block */
  int threads;      /* of a block */
} tune_resources;

/* The compiler's options that ask for the report, or NULL if the target has none. */
const char *tune_resources_flags(const kerf_target *target);

/* Reads one kernel's part of a log of ptxas or clang, and adds its static shared memory to what is
 * there. False if the log has none. */
bool tune_resources_read(const char *log, const char *kernel, tune_resources *resources);

/* Why a kernel is not worth timing beside the default one, or NULL. */
const char *tune_resources_fault(const tune_resources *own, const tune_resources *usual,
                                 const kerf_knob_set *limits);

/* Higher for fewer spills, then fewer registers, then less shared memory. */
double tune_resources_merit(const tune_resources *resources);

#endif
