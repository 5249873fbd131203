/* Reading the state: at points, through a ring on the device that is emptied once a batch, and
 * whole. Under leapfrog, H at a step is the mean of its values in the two vectors. */
#include "apps/maxwell/ports/device.h"

#include <string.h>

static int vectors_read(const maxwell_solver *solver) {
  return solver->spec->leapfrog ? 2 : 1;
}

/* Of one vector's values in the ring: all those of each probe's cell, [probe][node][component]. */
static int64_t row_size(const maxwell_solver *solver) {
  return (int64_t)solver->probes.own_count * solver->probes.nodes * 6;
}

static kerf_status list_probes(maxwell_solver *solver, double **offsets, kerf_error *error) {
  const maxwell_case *spec = solver->spec;
  maxwell_probes *probes = &solver->probes;
  const int nodes = probes->nodes = maxwell_most_nodes(solver);
  kerf_pool *pool = &solver->context.pool;
  KERF_TAKE(pool, probes->monitors, spec->monitor_count, error);
  KERF_TAKE(pool, probes->slots, spec->monitor_count, error);
  KERF_TAKE(pool, probes->samples, MAXWELL_BATCH * spec->monitor_count * 6, error);
  KERF_TAKE(pool, probes->geometries, spec->monitor_count, error);
  KERF_TAKE(pool, probes->bases, spec->monitor_count * nodes, error);
  KERF_TAKE(pool, *offsets, spec->monitor_count * nodes * 6, error);
  for (int monitor = 0; monitor < spec->monitor_count; monitor++) {
    if (!maxwell_has_series(&spec->monitors[monitor]))
      continue;
    const kerf_location *point = &solver->model->points[monitor];
    const kerf_element *element = point->cell == KERF_ELSEWHERE
                                      ? NULL
                                      : maxwell_element_of(&solver->space.problem, point->cell);
    if (element) {
      kerf_element_basis(element, point->reference, probes->bases + probes->count * nodes);
      probes->geometries[probes->count] = maxwell_geometry_at(
          solver->model->mesh, point->cell, point->reference, solver->space.length);
    }
    for (int i = 0; element && i < 6 * element->node_count; i++)
      (*offsets)[row_size(solver) + i] =
          (double)maxwell_space_offset(&solver->space, point->cell, i / 6, i % 6);
    probes->slots[probes->count] = point->cell == KERF_ELSEWHERE ? -1 : probes->own_count++;
    probes->monitors[probes->count++] = monitor;
  }
  return KERF_OK;
}

kerf_status maxwell_probes_create(maxwell_solver *solver, kerf_error *error) {
  maxwell_probes *probes = &solver->probes;
  kerf_context *context = &solver->context;
  double *host_offsets = NULL;
  KERF_TRY(list_probes(solver, &host_offsets, error));
  const int64_t size = row_size(solver), rows = vectors_read(solver);
  KERF_TRY(kerf_array_of(context->device, KERF_I64, host_offsets, size, &probes->offsets, error));
  KERF_TRY(kerf_array_create(context->device, solver->space.real, MAXWELL_BATCH * rows * size,
                             &probes->ring, error));
  return kerf_array_mirror(&context->pool, probes->ring, &probes->mirror, error);
}

kerf_status maxwell_probes_record(maxwell_solver *solver, kerf_graph *graph, int place,
                                  kerf_error *error) {
  const maxwell_probes *probes = &solver->probes;
  const int64_t size = row_size(solver), rows = vectors_read(solver);
  for (int row = 0; row < rows; row++) {
    const int64_t first = (place % MAXWELL_BATCH * rows + row) * size;
    const kerf_binding bindings[] = {{"u", solver->vectors[(place + row) % 2]},
                                     {"offsets", probes->offsets},
                                     {"out", kerf_array_part(probes->ring, first, size)},
                                     {0}};
    KERF_TRY(kerf_graph_add(&solver->context, graph, "gather", bindings, size, error));
  }
  return maxwell_ports_record(solver, graph, place, error);
}

static void interpolate(const maxwell_solver *solver, int place, int probe, double field[6]) {
  const maxwell_probes *probes = &solver->probes;
  const int nodes = probes->nodes, rows = vectors_read(solver);
  const int64_t now = place * rows * row_size(solver) + (int64_t)probes->slots[probe] * nodes * 6;
  const int64_t before = now + (rows - 1) * row_size(solver);
  for (int c = 0; c < 6; c++) {
    field[c] = 0;
    for (int node = 0; maxwell_space_holds(&solver->space, c) && node < nodes; node++) {
      const double a = kerf_array_get(&probes->mirror, now + 6 * node + c);
      const double b = c < 3 ? a : kerf_array_get(&probes->mirror, before + 6 * node + c);
      field[c] += probes->bases[probe * nodes + node] * (a + b) / 2;
    }
  }
  maxwell_to_cartesian(&probes->geometries[probe], field);
  maxwell_to_si(solver, field);
  for (int c = 0; c < 6; c++)
    field[c] += 0.0; /* which makes -0 into 0, as the sum over several ranks does */
}

kerf_status maxwell_probes_drain(maxwell_solver *solver, int64_t first, int64_t last,
                                 maxwell_results *results, kerf_error *error) {
  const maxwell_probes *probes = &solver->probes;
  KERF_TRY(kerf_array_download(solver->context.device, probes->mirror, probes->ring, error));
  const int count = (int)(last + 1 - first) * probes->count;
  memset(probes->samples, 0, count * sizeof(double[6]));
  for (int i = 0; i < count; i++)
    if (probes->slots[i % probes->count] >= 0)
      interpolate(solver, (int)((first + i / probes->count) % MAXWELL_BATCH), i % probes->count,
                  probes->samples + 6 * i);
  kerf_comm_sums(probes->samples, 6 * count); /* which is exact, as all terms but one are zero */
  for (int i = 0; i < count; i++)
    KERF_TRY(maxwell_results_sample(results, probes->monitors[i % probes->count],
                                    probes->samples + 6 * i, error));
  return maxwell_ports_drain(solver, first, last, results, error);
}

kerf_status maxwell_probes_start(maxwell_solver *solver, maxwell_results *results,
                                 kerf_error *error) {
  kerf_graph graph = {0};
  KERF_TRY(maxwell_probes_record(solver, &graph, 0, error));
  KERF_TRY(kerf_graph_run(&solver->context, &graph, error));
  return maxwell_probes_drain(solver, 0, 0, results, error);
}

static void read_cell(const void *context, kerf_index cell, double (*values)[6]) {
  const maxwell_solver *solver = context;
  double before[KERF_NODE_LIMIT][6];
  maxwell_space_read(&solver->space, &solver->mirrors[0], cell, values);
  if (solver->spec->leapfrog)
    maxwell_space_read(&solver->space, &solver->mirrors[1], cell, before);
  for (int node = 0; node < maxwell_element_of(&solver->space.problem, cell)->node_count; node++) {
    for (int c = 3; solver->spec->leapfrog && c < 6; c++)
      values[node][c] = (values[node][c] + before[node][c]) / 2;
    for (int c = 0; c < 6; c++)
      values[node][c] *= maxwell_space_unit(&solver->space, c);
    maxwell_to_si(solver, values[node]);
  }
}

kerf_status maxwell_take_snapshot(maxwell_solver *solver, int64_t step, maxwell_snapshot *snapshot,
                                  kerf_error *error) {
  for (int row = 0; row < vectors_read(solver); row++) {
    const kerf_array vector = solver->vectors[(step + row) % 2];
    if (!solver->mirrors[row].memory)
      KERF_TRY(kerf_array_mirror(&solver->context.pool, vector, &solver->mirrors[row], error));
    KERF_TRY(kerf_array_download(solver->context.device, solver->mirrors[row], vector, error));
  }
  *snapshot = (maxwell_snapshot){(double)step * solver->run.step, solver, read_cell};
  return KERF_OK;
}
