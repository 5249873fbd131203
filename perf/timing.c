#include "perf/timing.h"

#include <kerf/comm.h>
#include <kerf/shape.h>
#include <kerf/system.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 9 };

void lattice_position(const kerf_mesh *mesh, int order, kerf_index cell, int node,
                      double point[3]) {
  int at[3];
  kerf_lattice_point(KERF_HEX, order, node, at);
  kerf_mesh_position(
      mesh, cell, (double[]){1.0 * at[0] / order, 1.0 * at[1] / order, 1.0 * at[2] / order}, point);
}

void bend(double point[3]) {
  const double bulge = sin(M_PI * point[0]) * sin(M_PI * point[1]) * sin(M_PI * point[2]);
  for (int d = 0; d < 3; d++)
    point[d] += 0.03 * (d + 1) * bulge;
}

static int by_size(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int count) {
  qsort(values, count, sizeof *values, by_size);
  return values[count / 2];
}

kerf_status median_seconds(kerf_context *context, const kerf_graph *graph, double *seconds,
                           kerf_error *error) {
  double samples[2 + SAMPLES];
  for (int i = 0; i < 2 + SAMPLES; i++) {
    const int runs = i < 2 ? 1 : (int)ceil(0.05 / samples[1]);
    kerf_comm_barrier();
    const double start = kerf_clock_seconds();
    for (int run = 0; run < runs; run++)
      KERF_TRY(kerf_graph_run(context, graph, error));
    KERF_TRY(kerf_device_wait(context->device, error));
    samples[i] = kerf_comm_max(kerf_clock_seconds() - start) / runs;
  }
  *seconds = median(samples + 2, SAMPLES);
  return KERF_OK;
}

int conclude(kerf_status status, kerf_context *context, kerf_mesh *mesh, kerf_error *error) {
  status = kerf_comm_conclude(status, error);
  if (status != KERF_OK && kerf_rank() == 0)
    fprintf(stderr, "%s\n", error->message);
  kerf_device_close(context->device);
  kerf_mesh_destroy(mesh);
  kerf_pool_release(&context->pool);
  return kerf_comm_stop((int)status);
}
