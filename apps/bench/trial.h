/* A kernel that is set up with random data, and has been checked. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "apps/bench/bench.h"

#include <kerf/graph.h>

typedef struct {
  const kerf_kernel *kernel;
  kerf_graph graph; /* one evaluation */
  kerf_scalar real;
  int64_t cells, dofs;
  int64_t items;    /* of the kernel, in an evaluation */
  double deviation; /* from the plain-loop reference, over its largest value */
} bench_trial;

/* The context owns what these leave. */
typedef kerf_status bench_set_up(kerf_context *context, const bench_options *options,
                                 bench_trial *trial, kerf_error *error);
bench_set_up bench_maxwell, bench_ceed;

#endif
