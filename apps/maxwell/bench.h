/* Checks one generated kernel against the plain-loop reference, then times it. */
#ifndef MAXWELL_BENCH_H
#define MAXWELL_BENCH_H

#include "generator/generate.h"

#include <kerf/text.h>
#include <stdint.h>

typedef struct {
  kerf_request request; /* what the program's kernel was generated from; knobs are not read */
  const char *mesh;     /* a prepared mesh, or NULL for a deformed box */
  int64_t dofs;         /* the box's size; 0 for one far beyond the device's caches */
  int repeats;          /* of the timing; 0 only checks */
  bool json;
} maxwell_bench_options;

enum { MAXWELL_BENCH_REQUEST_LIMIT = 3 };

/* The kernels that a measurement needs: its own, and those that find the device's limits. */
kerf_status maxwell_bench_requests(const maxwell_bench_options *options,
                                   kerf_request requests[MAXWELL_BENCH_REQUEST_LIMIT], int *count,
                                   kerf_error *error);

/* Appends one measurement to out. A kernel that disagrees with the reference is a failure. */
kerf_status maxwell_bench(const maxwell_bench_options *options, kerf_text *out, kerf_error *error);

#endif
