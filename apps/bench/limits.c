/* The kernels that find a device's limits. The triad is also the update of an unfused stage. */
#include "apps/bench/trial.h"

#include <kerf/comm.h>
#include <math.h>

static const double STEP = 0.375;

int64_t bench_usual_dofs(const kerf_context *context, const bench_options *options) {
  return options->dofs ? options->dofs : context->kernels[0]->threads > 0 ? 60000000 : 20000000;
}

kerf_status bench_record_triad(kerf_context *context, int64_t length, kerf_array vectors[3],
                               bench_trial *trial, kerf_error *error) {
  kerf_array step;
  *trial = (bench_trial){.dofs = length, .items = length};
  KERF_TRY(kerf_context_kernel(context, "triad", &trial->kernel, error));
  trial->real = trial->kernel->slots[0].scalar;
  for (int i = 0; i < 3; i++)
    KERF_TRY(kerf_array_create(context->device, trial->real, length, &vectors[i], error));
  KERF_TRY(kerf_array_of(context->device, trial->real, &STEP, 1, &step, error));
  const kerf_binding bindings[] = {
      {"u", vectors[0]}, {"base", vectors[1]}, {"out", vectors[2]}, {"step", step}, {0}};
  return kerf_graph_add(context, &trial->graph, "triad", bindings, length, error);
}

static double noise(int vector, int64_t i) {
  return (double)(kerf_scramble(2 * i + vector) >> 11) * 0x1p-52 - 1;
}

/* The results are of size 1, so the deviation needs no scaling. */
static kerf_status check_triad(const kerf_context *context, const kerf_array vectors[3],
                               kerf_array mirror, bench_trial *trial, kerf_error *error) {
  for (int vector = 0; vector < 2; vector++) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < mirror.count; i++)
      kerf_array_set(&mirror, i, noise(vector, i));
    KERF_TRY(kerf_array_upload(context->device, vectors[vector], mirror, error));
  }
  KERF_TRY(kerf_graph_run(context, &trial->graph, error));
  KERF_TRY(kerf_array_download(context->device, mirror, vectors[2], error));
  double worst = 0;
#pragma omp parallel for schedule(static) reduction(max : worst)
  for (int64_t i = 0; i < mirror.count; i++) {
    const double miss = fabs(kerf_array_get(&mirror, i) - (noise(1, i) + STEP * noise(0, i)));
    worst = isnan(miss) ? INFINITY : fmax(worst, miss);
  }
  trial->deviation = worst;
  return KERF_OK;
}

kerf_status bench_triad(kerf_context *context, const bench_options *options, bench_shared *shared,
                        bench_trial *trial, kerf_error *error) {
  (void)shared;
  kerf_array vectors[3], mirror;
  KERF_TRY(bench_record_triad(context, bench_usual_dofs(context, options), vectors, trial, error));
  KERF_TRY(kerf_array_mirror(&context->pool, vectors[0], &mirror, error));
  return check_triad(context, vectors, mirror, trial, error);
}

kerf_status bench_record_peak(kerf_context *context, int64_t dofs, bench_trial *trial,
                              kerf_error *error) {
  kerf_array seeds;
  *trial = (bench_trial){.deviation = NAN, .unchecked = true};
  KERF_TRY(kerf_context_kernel(context, "peak", &trial->kernel, error));
  trial->real = trial->kernel->slots[0].scalar;
  /* Enough tiles to fill a device, but no more than the problem has, since it may be emulated. */
  trial->items = trial->kernel->width * (int64_t)fmin(4224, ceil((double)dofs / 2048));
  trial->dofs = trial->items;
  KERF_TRY(kerf_array_create(context->device, trial->real, trial->items, &seeds, error));
  const kerf_binding bindings[] = {{"u", seeds}, {0}};
  return kerf_graph_add(context, &trial->graph, "peak", bindings, trial->items, error);
}

kerf_status bench_peak(kerf_context *context, const bench_options *options, bench_shared *shared,
                       bench_trial *trial, kerf_error *error) {
  (void)shared;
  return bench_record_peak(context, bench_usual_dofs(context, options), trial, error);
}
