/* The keys that say how a case is run, and do not change its results: `parallel` and `checkpoint`.
 */
#ifndef CASE_RUNNING_H
#define CASE_RUNNING_H

#include "apps/case/case.h"

#include <kerf/halo.h>

typedef struct {
  kerf_exchange exchange;
  kerf_staging staging;
  kerf_executor executor;
  int64_t seed;
  bool loopback;          /* periodic faces within a rank go through MPI too */
  bool graphviz;          /* write the graph of a step */
  int64_t timeline_steps; /* 0 for no timeline */
} case_parallel;

/* Either may be 0, for never. */
typedef struct {
  int64_t every_steps;
  double every_wall_seconds;
} case_checkpoint;

kerf_status case_parallel_read(case_file *file, case_parallel *parallel, kerf_error *error);
kerf_status case_checkpoint_read(case_file *file, case_checkpoint *checkpoint, kerf_error *error);

#endif
