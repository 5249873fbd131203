#include "apps/bench/trial.h"

#include <float.h>
#include <kerf/json.h>
#include <kerf/system.h>
#include <math.h>
#include <stdlib.h>

enum { TRIAD_LIMIT = 1 << 26 };

typedef struct {
  const bench_options *options;
  kerf_context context;
  bench_trial trial;
  double seconds, bandwidth, peak; /* of an evaluation; in bytes and flops a second; or NAN */
} bench;

static int compare_numbers(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static kerf_status time_runs(bench *b, const kerf_graph *graph, int runs, double *seconds,
                             kerf_error *error) {
  const double start = kerf_clock_seconds();
  for (int run = 0; run < runs; run++)
    KERF_TRY(kerf_graph_run(&b->context, graph, error));
  KERF_TRY(kerf_device_wait(b->context.device, error));
  *seconds = (kerf_clock_seconds() - start) / runs;
  return KERF_OK;
}

/* After a warm-up. Each sample lasts 5 ms at least, to hide the wait at its end. */
static kerf_status median_seconds(bench *b, const kerf_graph *graph, double *median,
                                  kerf_error *error) {
  const int repeats = b->options->repeats;
  double *samples = NULL, once = 0;
  KERF_TAKE(&b->context.pool, samples, repeats, error);
  for (int warming = 0; warming < 2; warming++)
    KERF_TRY(time_runs(b, graph, 1, &once, error));
  for (int i = 0; i < repeats; i++)
    KERF_TRY(time_runs(b, graph, (int)fmin(1000, ceil(5e-3 / once)), &samples[i], error));
  qsort(samples, repeats, sizeof *samples, compare_numbers);
  *median = samples[repeats / 2];
  return KERF_OK;
}

/* The kernel's work, in the given measure of an item, over its time. */
static kerf_status measure_ceiling(bench *b, const char *name, const kerf_binding *bindings,
                                   int64_t count, double *items_a_second, kerf_error *error) {
  kerf_graph graph = {0};
  double seconds = 0;
  KERF_TRY(kerf_graph_add(&b->context, &graph, name, bindings, count, error));
  KERF_TRY(median_seconds(b, &graph, &seconds, error));
  *items_a_second = (double)count / seconds;
  return KERF_OK;
}

static kerf_status measure(bench *b, kerf_error *error) {
  const bench_trial *trial = &b->trial;
  const kerf_kernel *triad = NULL, *peak = NULL;
  kerf_array seeds, arrays[4];
  KERF_TRY(median_seconds(b, &trial->graph, &b->seconds, error));
  KERF_TRY(kerf_context_kernel(&b->context, "triad", &triad, error));
  KERF_TRY(kerf_context_kernel(&b->context, "peak", &peak, error));

  const int64_t length = trial->dofs < TRIAD_LIMIT ? trial->dofs : TRIAD_LIMIT;
  for (int i = 0; i < KERF_COUNT(arrays); i++)
    KERF_TRY(
        kerf_array_create(b->context.device, trial->real, i < 3 ? length : 1, &arrays[i], error));
  const kerf_binding vectors[] = {
      {"u", arrays[0]}, {"base", arrays[1]}, {"out", arrays[2]}, {"step", arrays[3]}, {0}};
  KERF_TRY(measure_ceiling(b, "triad", vectors, length, &b->bandwidth, error));
  b->bandwidth *= triad->compulsory_bytes;

  /* Enough tiles to fill a device, but no more than the trial has, since it may be emulated. */
  const int64_t count = peak->width * (int64_t)fmin(4224, ceil((double)trial->dofs / 2048));
  KERF_TRY(kerf_array_create(b->context.device, trial->real, count, &seeds, error));
  const kerf_binding chains[] = {{"u", seeds}, {0}};
  KERF_TRY(measure_ceiling(b, "peak", chains, count, &b->peak, error));
  b->peak *= peak->useful_flops;
  return KERF_OK;
}

static void report(const bench *b, kerf_text *out) {
  const kerf_request *request = &b->options->request;
  const bench_trial *trial = &b->trial;
  const double items = (double)trial->items / b->seconds;
  const double flops = items * trial->kernel->useful_flops;
  const double bytes = items * trial->kernel->compulsory_bytes;
  const double rate = (double)trial->dofs / b->seconds;
  const double fraction = fmax(flops / b->peak, bytes / b->bandwidth);
  if (!b->options->json) {
    kerf_text_print(out, "%s %s order %d %s on %s, %.3g DoFs: ", request->kernel, request->element,
                    request->order, request->precision, kerf_kernels_target, (double)trial->dofs);
    if (b->options->repeats > 0)
      kerf_text_print(out, "%.4g GDoF/s, %.4g GFLOP/s, %.4g GB/s, %.0f%% of the roofline, ",
                      1e-9 * rate, 1e-9 * flops, 1e-9 * bytes, 100 * fraction);
    kerf_text_print(out, "error %.1e\n", b->trial.deviation);
    return;
  }
  kerf_json json = {.text = out};
  kerf_json_object(&json, NULL);
  kerf_json_string(&json, "kernel", request->kernel);
  kerf_json_string(&json, "element", request->element);
  kerf_json_integer(&json, "order", request->order);
  kerf_json_string(&json, "precision", request->precision);
  kerf_json_string(&json, "target", kerf_kernels_target);
  kerf_json_string(&json, "device", kerf_device_name(b->context.device));
  kerf_json_string(&json, "schedule", trial->kernel->schedule);
  kerf_json_integer(&json, "cells", trial->cells);
  kerf_json_integer(&json, "dofs", trial->dofs);
  kerf_json_number(&json, "gdofs_per_s", 1e-9 * rate);
  kerf_json_number(&json, "gflops_per_s", 1e-9 * flops);
  kerf_json_number(&json, "gbytes_per_s", 1e-9 * bytes);
  kerf_json_number(&json, "peak_gflops_per_s", 1e-9 * b->peak);
  kerf_json_number(&json, "peak_gbytes_per_s", 1e-9 * b->bandwidth);
  kerf_json_number(&json, "roofline_fraction", fraction);
  kerf_json_number(&json, "error", b->trial.deviation);
  kerf_json_end(&json);
  kerf_text_print(out, "\n");
}

static kerf_status run(bench *b, kerf_text *out, kerf_error *error) {
  const kerf_request *request = &b->options->request;
  bench_set_up *set_up = bench_ceed_number(request->kernel) ? bench_ceed : bench_maxwell;
  KERF_TRY(kerf_device_open(0, &b->context.device, error));
  KERF_TRY(set_up(&b->context, b->options, &b->trial, error));

  /* Sums of some hundred terms, in a basis that a poor cell skews by a factor of tens. */
  const double tolerance = 1000 * (b->trial.real == KERF_F32 ? FLT_EPSILON : DBL_EPSILON);
  if (!(b->trial.deviation <= tolerance))
    return KERF_FAIL(error, "the kernel %s (%s) differs from the reference by %.1e, beyond %.1e",
                     request->kernel, b->trial.kernel->schedule, b->trial.deviation, tolerance);
  if (b->options->repeats > 0)
    KERF_TRY(measure(b, error));
  report(b, out);
  return kerf_text_check(out, error);
}

kerf_status bench_run(const bench_options *options, kerf_text *out, kerf_error *error) {
  bench b = {.options = options,
             .context = {.kernels = kerf_kernels},
             .seconds = NAN,
             .bandwidth = NAN,
             .peak = NAN};
  const kerf_status status = run(&b, out, error);
  kerf_device_close(b.context.device);
  kerf_pool_release(&b.context.pool);
  return status;
}
