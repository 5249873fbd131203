/* Checks one generated kernel against the plain-loop reference, then times it. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "generator/generate.h"

#include <kerf/text.h>
#include <stdint.h>

typedef struct {
  kerf_request request; /* what the program's kernel was generated from; knobs are not read */
  const char *mesh;     /* a prepared mesh, or NULL for a deformed box */
  int64_t dofs;         /* the box's size; 0 for one far beyond the device's caches */
  int repeats;          /* of the timing; 0 only checks */
  bool json;
  bool energy;    /* meters the kernel too, once it is timed */
  bool curved;    /* the mesh has curved cells, so their kernel comes too */
  bool no_limits; /* leaves out the device's bandwidth and peak, and their kernels */
} bench_options;

enum { BENCH_REQUEST_LIMIT = 5, BENCH_USUAL_REPEATS = 15 };

/* 1 to 6 for the kernels bp1 to bp6, and 0 for any other. */
int bench_ceed_number(const char *kernel);

/* The kernels that a measurement needs: its own, and those that find the device's limits. */
kerf_status bench_requests(const bench_options *options, kerf_request requests[BENCH_REQUEST_LIMIT],
                           int *count, kerf_error *error);

/* The command line, in memory of pool, that makes a bench program call bench_run with these
 * options. */
kerf_status bench_command(kerf_pool *pool, const char *program, const bench_options *options,
                          const char *const **argv, kerf_error *error);

/* Appends a measurement to out for each kernel of request.kernel, which commas separate. They share
 * a mesh. A kernel that disagrees with the reference is a failure. */
kerf_status bench_run(const bench_options *options, kerf_text *out, kerf_error *error);

#endif
