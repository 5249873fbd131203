/* A kernel that is set up with random data, and has been checked. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "apps/bench/bench.h"
#include "generator/element/element.h"

#include <kerf/graph.h>
#include <kerf/mesh.h>

typedef struct {
  const kerf_kernel *kernel;
  kerf_graph graph; /* one evaluation */
  kerf_scalar real;
  int64_t cells, dofs;
  int64_t items;    /* of the kernel, in an evaluation */
  double deviation; /* from the plain-loop reference, over its largest value */
  bool unchecked;   /* it has no result to check, as it only finds the peak */
} bench_trial;

/* What the first of a program's Maxwell kernels makes, and the others use again. */
typedef struct {
  kerf_element *element;
  kerf_mesh *mesh;
} bench_shared;

/* The context owns what these leave, but for what they put in `shared`. */
typedef kerf_status bench_set_up(kerf_context *context, const bench_options *options,
                                 bench_shared *shared, bench_trial *trial, kerf_error *error);
bench_set_up bench_maxwell, bench_ceed, bench_triad, bench_peak;

/* options->dofs, or else a size far beyond the device's caches. */
int64_t bench_usual_dofs(const kerf_context *context, const bench_options *options);

/* The triad on zeros, with no check. It gives the vectors u, base and out. */
kerf_status bench_record_triad(kerf_context *context, int64_t length, kerf_array vectors[3],
                               bench_trial *trial, kerf_error *error);

/* The peak, at a size that suits a problem of so many unknowns. */
kerf_status bench_record_peak(kerf_context *context, int64_t dofs, bench_trial *trial,
                              kerf_error *error);

#endif
