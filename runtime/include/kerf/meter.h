/* The energy that a GPU draws, from its own counter. NVML or ROCm SMI is loaded at run time. */
#ifndef KERF_METER_H
#define KERF_METER_H

#include <kerf/error.h>

typedef struct {
  double joules; /* of a batch; NAN where there is no figure */
  double watts;
  const char *meter; /* "NVML" or "ROCm SMI"; NULL where there is no figure */
  char absence[512]; /* why there is none */
} kerf_energy;

/* Waits for the batch of work before, and queues another. The counter is read while that runs, so a
 * batch should last some milliseconds. */
typedef kerf_status kerf_meter_batch(void *work, kerf_error *error);

/* Meters the card that this thread has opened, for a target named as kerf_kernels_target. A counter
 * moves in steps, so the batches run from one step to the first that is `seconds` or more later.
 * Only a batch can fail: a meter that is missing or faulty leaves energy->absence. */
kerf_status kerf_meter_measure(const char *target, double seconds, kerf_meter_batch *batch,
                               void *work, kerf_energy *energy, kerf_error *error);

#endif
