#include "apps/maxwell/bench.h"
#include "apps/maxwell/bench_trial.h"

#include <float.h>
#include <kerf/json.h>
#include <kerf/system.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  const maxwell_bench_options *options;
  kerf_context context;
  kerf_element *element;
  kerf_mesh *mesh;
  maxwell_trial trial;
  double deviation;
  double seconds, bandwidth, peak; /* of an evaluation; in bytes and flops a second; or NAN */
} bench;

/* A box whose vertices are moved, so that no two cells have the same shape. */
static kerf_status make_box(bench *b, kerf_error *error) {
  const bool on_gpu = b->context.kernels[0]->threads > 0;
  const double dofs = b->options->dofs ? (double)b->options->dofs : on_gpu ? 60e6 : 20e6;
  const double bricks = dofs / (36.0 * b->element->node_count);
  const double side = fmax(1, round(cbrt(bricks)));
  const int cells[3] = {(int)side, (int)side, (int)fmax(1, round(bricks / (side * side)))};
  const double size[3] = {cells[0], cells[1], cells[2]};
  KERF_TRY(kerf_mesh_box(cells, size, 1, &b->mesh, error));
  for (kerf_index v = 0; v < b->mesh->vertex_count; v++)
    for (int x = 0; x < 3; x++)
      b->mesh->vertices[v][x] += 0.1 * sin(1 + 2.4 * v * (x + 1));
  return KERF_OK;
}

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
  const maxwell_trial *trial = &b->trial;
  const kerf_kernel *triad = NULL, *peak = NULL;
  kerf_array seeds;
  KERF_TRY(median_seconds(b, &trial->graph, &b->seconds, error));
  KERF_TRY(kerf_context_kernel(&b->context, "triad", &triad, error));
  KERF_TRY(kerf_context_kernel(&b->context, "peak", &peak, error));

  const kerf_binding vectors[] = {
      {"u", trial->u}, {"base", trial->base}, {"out", trial->out}, {"step", trial->step}, {0}};
  KERF_TRY(measure_ceiling(b, "triad", vectors, trial->u.count, &b->bandwidth, error));
  b->bandwidth *= triad->compulsory_bytes;

  /* Enough tiles to fill a device, but no more than the trial has, since it may be emulated. */
  const int64_t count = peak->width * (int64_t)fmin(4224, ceil(b->mesh->cell_count / 32.0));
  KERF_TRY(kerf_array_create(b->context.device, trial->u.scalar, count, &seeds, error));
  const kerf_binding chains[] = {{"u", seeds}, {0}};
  KERF_TRY(measure_ceiling(b, "peak", chains, count, &b->peak, error));
  b->peak *= peak->useful_flops;
  return KERF_OK;
}

static void report(const bench *b, kerf_text *out) {
  const kerf_request *request = &b->options->request;
  const maxwell_space *space = &b->trial.space;
  const double items = (double)space->parts * b->mesh->cell_count / b->seconds;
  const double flops = items * space->kernel->useful_flops;
  const double bytes = items * space->kernel->compulsory_bytes;
  const double rate = (double)space->dofs / b->seconds;
  const double fraction = fmax(flops / b->peak, bytes / b->bandwidth);
  if (!b->options->json) {
    kerf_text_print(out, "%s %s order %d %s on %s, %.3g DoFs: ", request->kernel, request->element,
                    request->order, request->precision, kerf_kernels_target, (double)space->dofs);
    if (b->options->repeats > 0)
      kerf_text_print(out, "%.4g GDoF/s, %.4g GFLOP/s, %.4g GB/s, %.0f%% of the roofline, ",
                      1e-9 * rate, 1e-9 * flops, 1e-9 * bytes, 100 * fraction);
    kerf_text_print(out, "error %.1e\n", b->deviation);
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
  kerf_json_string(&json, "schedule", space->kernel->schedule);
  kerf_json_integer(&json, "cells", b->mesh->cell_count);
  kerf_json_integer(&json, "dofs", space->dofs);
  kerf_json_number(&json, "gdofs_per_s", 1e-9 * rate);
  kerf_json_number(&json, "gflops_per_s", 1e-9 * flops);
  kerf_json_number(&json, "gbytes_per_s", 1e-9 * bytes);
  kerf_json_number(&json, "peak_gflops_per_s", 1e-9 * b->peak);
  kerf_json_number(&json, "peak_gbytes_per_s", 1e-9 * b->bandwidth);
  kerf_json_number(&json, "roofline_fraction", fraction);
  kerf_json_number(&json, "error", b->deviation);
  kerf_json_end(&json);
  kerf_text_print(out, "\n");
}

static kerf_status run(bench *b, kerf_text *out, kerf_error *error) {
  const kerf_request *request = &b->options->request;
  KERF_TRY(kerf_element_create(request->element, request->order, &b->element, error));
  KERF_TRY(b->options->mesh ? kerf_mesh_read(b->options->mesh, &b->mesh, error)
                            : make_box(b, error));
  KERF_TRY(kerf_device_open(0, &b->context.device, error));
  KERF_TRY(
      maxwell_trial_create(&b->context, request->kernel, b->mesh, b->element, &b->trial, error));
  KERF_TRY(maxwell_trial_check(&b->trial, &b->deviation, error));

  /* Sums of some hundred terms, in a basis that a poor cell skews by a factor of tens. */
  const double tolerance = 1000 * (b->trial.space.real == KERF_F32 ? FLT_EPSILON : DBL_EPSILON);
  if (!(b->deviation <= tolerance))
    return KERF_FAIL(error, "the kernel %s (%s) differs from the reference by %.1e, beyond %.1e",
                     request->kernel, b->trial.space.kernel->schedule, b->deviation, tolerance);
  if (b->options->repeats > 0)
    KERF_TRY(measure(b, error));
  report(b, out);
  return kerf_text_check(out, error);
}

kerf_status maxwell_bench(const maxwell_bench_options *options, kerf_text *out, kerf_error *error) {
  bench b = {.options = options,
             .context = {.kernels = kerf_kernels},
             .seconds = NAN,
             .bandwidth = NAN,
             .peak = NAN};
  const kerf_status status = run(&b, out, error);
  kerf_device_close(b.context.device);
  kerf_pool_release(&b.context.pool);
  kerf_mesh_destroy(b.mesh);
  kerf_element_destroy(b.element);
  return status;
}
