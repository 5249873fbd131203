#include "apps/bench/trial.h"

#include <float.h>
#include <kerf/json.h>
#include <kerf/meter.h>
#include <kerf/system.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRIAD_LIMIT = 1 << 26 };

typedef struct {
  const bench_options *options;
  kerf_context context;
  bench_trial trial;
  double seconds, bandwidth, peak; /* of an evaluation; in bytes and flops a second; or NAN */
  kerf_energy energy;              /* of an evaluation */
  int batch_runs;                  /* evaluations between two readings of the meter */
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

static kerf_status measure_limits(bench *b, kerf_error *error) {
  const int64_t dofs = b->trial.dofs, length = dofs < TRIAD_LIMIT ? dofs : TRIAD_LIMIT;
  bench_trial limit;
  kerf_array vectors[3];
  double seconds = 0;
  KERF_TRY(bench_record_triad(&b->context, length, vectors, &limit, error));
  KERF_TRY(median_seconds(b, &limit.graph, &seconds, error));
  b->bandwidth = (double)limit.items * limit.kernel->compulsory_bytes / seconds;
  KERF_TRY(bench_record_peak(&b->context, dofs, &limit, error));
  KERF_TRY(median_seconds(b, &limit.graph, &seconds, error));
  b->peak = (double)limit.items * limit.kernel->useful_flops / seconds;
  return KERF_OK;
}

static kerf_status queue_batch(void *work, kerf_error *error) {
  const bench *b = work;
  KERF_TRY(kerf_device_wait(b->context.device, error));
  for (int run = 0; run < b->batch_runs; run++)
    KERF_TRY(kerf_graph_run(&b->context, &b->trial.graph, error));
  return KERF_OK;
}

/* Over a second, in batches of 10 ms. */
static kerf_status measure_energy(bench *b, kerf_error *error) {
  b->batch_runs = (int)fmin(10000, ceil(10e-3 / b->seconds));
  KERF_TRY(kerf_meter_measure(kerf_kernels_target, 1, queue_batch, b, &b->energy, error));
  b->energy.joules /= b->batch_runs;
  return kerf_device_wait(b->context.device, error);
}

static kerf_status measure(bench *b, kerf_error *error) {
  KERF_TRY(median_seconds(b, &b->trial.graph, &b->seconds, error));
  if (!b->options->no_limits)
    KERF_TRY(measure_limits(b, error));
  return b->options->energy && !b->trial.unchecked ? measure_energy(b, error) : KERF_OK;
}

static void print_energy(const kerf_energy *energy, kerf_text *out) {
  if (energy->meter)
    kerf_text_print(out, "%.3g J an evaluation at %.0f W, ", energy->joules, energy->watts);
  else if (*energy->absence)
    kerf_text_print(out, "no energy figure (%s), ", energy->absence);
}

/* Of one evaluation. */
static void add_costs(const bench *b, kerf_json *json) {
  const double items = (double)b->trial.items;
  kerf_json_number(json, "seconds", b->seconds);
  kerf_json_number(json, "useful_flops", items * b->trial.kernel->useful_flops);
  kerf_json_number(json, "executed_flops", items * b->trial.kernel->executed_flops);
  kerf_json_number(json, "compulsory_bytes", items * b->trial.kernel->compulsory_bytes);
  if (!b->options->energy)
    return;
  kerf_json_number(json, "joules", b->energy.joules);
  kerf_json_number(json, "watts", b->energy.watts);
  kerf_json_string(json, "meter", b->energy.meter);
  kerf_json_string(json, "no_energy_because", *b->energy.absence ? b->energy.absence : NULL);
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
      kerf_text_print(out, "%.4g GDoF/s, %.4g GFLOP/s, %.4g GB/s, ", 1e-9 * rate, 1e-9 * flops,
                      1e-9 * bytes);
    if (!isnan(fraction))
      kerf_text_print(out, "%.0f%% of the roofline, ", 100 * fraction);
    print_energy(&b->energy, out);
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
  add_costs(b, &json);
  kerf_json_end(&json);
  kerf_text_print(out, "\n");
}

static bench_set_up *set_up_of(const char *kernel) {
  if (strcmp(kernel, "triad") == 0)
    return bench_triad;
  if (strcmp(kernel, "peak") == 0)
    return bench_peak;
  return bench_ceed_number(kernel) ? bench_ceed : bench_maxwell;
}

static kerf_status run(bench *b, bench_shared *shared, kerf_text *out, kerf_error *error) {
  const kerf_request *request = &b->options->request;
  KERF_TRY(kerf_device_open(0, &b->context.device, error));
  KERF_TRY(set_up_of(request->kernel)(&b->context, b->options, shared, &b->trial, error));

  /* Sums of some hundred terms, in a basis that a poor cell skews by a factor of tens. */
  const double tolerance = 1000 * (b->trial.real == KERF_F32 ? FLT_EPSILON : DBL_EPSILON);
  if (!b->trial.unchecked && !(b->trial.deviation <= tolerance))
    return KERF_FAIL(error, "the kernel %s (%s) differs from the reference by %.1e, beyond %.1e",
                     request->kernel, b->trial.kernel->schedule, b->trial.deviation, tolerance);
  if (b->options->repeats > 0)
    KERF_TRY(measure(b, error));
  report(b, out);
  return kerf_text_check(out, error);
}

/* Closing the device frees its memory for the next kernel. */
static kerf_status run_kernel(const bench_options *options, bench_shared *shared, kerf_text *out,
                              kerf_error *error) {
  bench b = {.options = options,
             .context = {.kernels = kerf_kernels},
             .seconds = NAN,
             .bandwidth = NAN,
             .peak = NAN,
             .energy = {.joules = NAN, .watts = NAN}};
  const kerf_status status = run(&b, shared, out, error);
  kerf_device_close(b.context.device);
  kerf_pool_release(&b.context.pool);
  return status;
}

kerf_status bench_run(const bench_options *options, kerf_text *out, kerf_error *error) {
  if (options->energy && options->repeats == 0)
    return KERF_REFUSE(error, "--energy needs timed launches; leave out --repeats 0");
  kerf_pool pool = {0};
  bench_shared shared = {0};
  bench_options one = *options;
  char *names = kerf_pool_format(&pool, error, "%s", options->request.kernel);
  kerf_status status = names ? KERF_OK : KERF_FAILURE;
  while (status == KERF_OK && (one.request.kernel = strsep(&names, ",")))
    status = run_kernel(&one, &shared, out, error);
  kerf_mesh_destroy(shared.mesh);
  kerf_element_destroy(shared.element);
  kerf_pool_release(&pool);
  return status;
}
