/* Times a linear operator through libkerf on a box, on any number of ranks: the first of its
 * kernels. perf/laplacian.py builds it with BP3, and perf/bases.py with others.
 *
 *   laplacian operator|cg|csr CELLS flat|bent
 *
 * It prints the seconds of one application, of one iteration of Jacobi's CG, or of one product with
 * the assembled matrix. `energy` is u . A u for a field that does not depend on the ranks. */
#include "perf/cusparse.h"
#include "perf/timing.h"

#include <kerf/packets.h>
#include <kerf/system.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CG_ITERATIONS = 64 };

typedef struct {
  kerf_context context;
  kerf_mesh *mesh;
  kerf_numbering numbering;
  kerf_operator op;
  kerf_array u, out;
  int degree;
  bool bent;
  double *values, seconds, energy, entries;
} trial;

/* Up to degree 2 a map's nodes are evenly spaced. */
static void position(const void *context, kerf_index cell, int node, double point[3]) {
  const trial *self = context;
  lattice_position(self->mesh, self->degree, cell, node, point);
  if (self->bent)
    bend(point);
}

/* Point i of Gauss's n on [0, 1], by Newton's method on Legendre's polynomial. */
static double gauss_point(int n, int i, double *weight) {
  double x = -cos(M_PI * (i + 0.75) / (n + 0.5)), slope = 0;
  for (int step = 0; step < 8; step++) {
    double value = 1, before = 0;
    for (int k = 1; k <= n; k++) {
      const double next = ((2 * k - 1) * x * value - (k - 1) * before) / k;
      before = value;
      value = next;
    }
    slope = n * (x * value - before) / (x * x - 1);
    x -= value / slope;
  }
  *weight = 1 / ((1 - x * x) * slope * slope);
  return (1 + x) / 2;
}

/* Gives every cell the Gauss points, order + 1 along an edge. */
static kerf_status create_at_points(trial *self, kerf_operator_spec spec, int packet,
                                    kerf_error *error) {
  kerf_pool *pool = &self->context.pool;
  const int n = self->numbering.order + 1, each = n * n * n;
  const int64_t count = (int64_t)self->numbering.cell_count * each;
  double(*places)[4] = NULL, points[n], weights[n];
  kerf_index *cells = NULL;
  kerf_packets packets;
  KERF_TAKE(pool, places, count, error);
  KERF_TAKE(pool, cells, count, error);
  for (int i = 0; i < n; i++)
    points[i] = gauss_point(n, i, &weights[i]);
  for (int64_t i = 0; i < count; i++) {
    cells[i] = (kerf_index)(i / each);
    places[i][3] = 1;
    for (int d = 0, rest = (int)(i % each); d < 3; d++, rest /= n) {
      places[i][d] = points[rest % n];
      places[i][3] *= weights[rest % n];
    }
  }
  KERF_TRY(
      kerf_packets_create(pool, cells, count, self->numbering.cell_count, packet, &packets, error));
  const kerf_part part = {spec.name, packets.cells, .count = packets.count};
  spec.parts = &part;
  spec.part_count = 1;
  KERF_TRY(kerf_operator_create(&self->context, &spec, &self->op, error));
  return kerf_packets_write(&packets, &self->op, 0,
                            (kerf_point_values){self->op.batches->places, *places, 4}, error);
}

static kerf_status set_up(trial *self, int side, kerf_error *error) {
  kerf_context *context = &self->context;
  const kerf_numbering *numbering = &self->numbering;
  const char *name = kerf_kernels[0]->name, *companion = NULL;
  const kerf_kernel *factors = NULL;
  kerf_graph storing = {0};
  KERF_TRY(kerf_comm_start(false, error));
  KERF_TRY(kerf_device_open(kerf_local_rank(), &context->device, error));
  KERF_FORMAT(&context->pool, companion, error, "%s_factors", name);
  KERF_TRY(kerf_context_kernel(context, companion, &factors, error));
  self->degree = kerf_kernel_slot(factors, "coordinates")->layout->nodes > 8 ? 2 : 1;
  KERF_TRY(kerf_mesh_box_of(KERF_HEX, (int[]){side, side, side}, (double[]){1, 1, 1}, 1,
                            kerf_rank(), kerf_ranks(), &self->mesh, error));
  KERF_TRY(kerf_number_mesh(&context->pool, self->mesh, factors->order, &self->numbering, error));
  const kerf_operator_spec spec = {name, numbering, position, .context = self};
  const kerf_slot *places = kerf_kernel_slot(factors, "places");
  KERF_TRY(places ? create_at_points(self, spec, places->layout->nodes, error)
                  : kerf_operator_create(context, &spec, &self->op, error));
  KERF_TAKE(&context->pool, self->values, self->op.size, error);
#pragma omp parallel for
  for (int64_t i = 0; i < (int64_t)numbering->cell_count * numbering->cell_nodes; i++) {
    double x[3];
    lattice_position(self->mesh, numbering->order, (kerf_index)(i / numbering->cell_nodes),
                     (int)(i % numbering->cell_nodes), x);
    for (int c = 0; c < self->op.components; c++) {
      const double value = sin(1000 * (x[0] + x[1] * x[1] + x[2] * x[0]) + c);
#pragma omp atomic write
      self->values[(int64_t)numbering->indices[i] * self->op.components + c] = value;
    }
  }
  KERF_TRY(kerf_space_vector(&self->op.space, self->values, &self->u, error));
  KERF_TRY(kerf_operator_vector(&self->op, &self->out, error));
  KERF_TRY(kerf_operator_linearize(&self->op, &storing, self->u, error));
  return kerf_graph_run(context, &storing, error);
}

/* The graph leaves A u in self->out. */
static kerf_status time_graph(trial *self, const kerf_graph *graph, double *seconds,
                              kerf_error *error) {
  double *result = NULL, energy = 0;
  KERF_TRY(median_seconds(&self->context, graph, seconds, error));
  KERF_TAKE(&self->context.pool, result, self->op.size, error);
  KERF_TRY(kerf_array_read(self->context.device, result, self->out, error));
  for (int64_t i = self->op.space.ownership.first; i < self->op.size; i++)
    energy += result[i] * self->values[i];
  self->energy = kerf_comm_sum(energy);
  return KERF_OK;
}

static kerf_status time_operator(trial *self, kerf_error *error) {
  kerf_graph graph = {0};
  KERF_TRY(kerf_operator_apply(&self->op, &graph, self->u, self->out, error));
  return time_graph(self, &graph, &self->seconds, error);
}

/* With the walls fixed. The first solve is the warm-up. */
static kerf_status time_cg(trial *self, kerf_error *error) {
  const kerf_numbering *numbering = &self->numbering;
  kerf_jacobi jacobi = {.context = &self->context};
  kerf_graph inverting = {0};
  kerf_cg cg;
  double *free = NULL;
  KERF_TAKE(&self->context.pool, free, numbering->node_count, error);
  for (const kerf_group *wall = self->mesh->groups + 1; wall < self->mesh->groups + 7; wall++)
    for (const kerf_index *side = wall->members; side < wall->members + wall->count; side++)
      for (int k = 0; k < kerf_lattice_size(KERF_QUAD, numbering->order); k++)
        free[numbering->indices[(int64_t)*side / 6 * numbering->cell_nodes +
                                kerf_lattice_face_node(KERF_HEX, numbering->order, *side % 6, k)]] =
            1;
  KERF_TRY(kerf_numbering_sum(numbering, free, error));
  for (kerf_index node = 0; node < numbering->node_count; node++)
    free[node] = free[node] == 0;
  KERF_TRY(kerf_array_write(self->context.device, self->out, free, error));
  KERF_TRY(kerf_operator_vector(&self->op, &jacobi.diagonal, error));
  KERF_TRY(kerf_operator_diagonal(&self->op, &inverting, jacobi.diagonal, error));
  KERF_TRY(kerf_jacobi_invert(&jacobi, &inverting, self->out, error));
  KERF_TRY(kerf_graph_run(&self->context, &inverting, error));
  KERF_TRY(kerf_cg_create(&self->context, kerf_operator_linear(&self->op),
                          kerf_jacobi_linear(&jacobi), self->out, self->u, &cg, error));
  for (int solve = 0; solve < 2; solve++) {
    const double start = kerf_clock_seconds();
    KERF_TRY(kerf_cg_iterate(&cg, 1e-30, CG_ITERATIONS, error));
    self->seconds = (kerf_clock_seconds() - start) / cg.iterations;
  }
  return KERF_OK;
}

static kerf_status upload(const trial *self, kerf_scalar scalar, void *values, int64_t count,
                          kerf_array *array, kerf_error *error) {
  KERF_TRY(kerf_array_create(self->context.device, scalar, count, array, error));
  return kerf_array_upload(self->context.device, *array, (kerf_array){values, scalar, count, NULL},
                           error);
}

/* By kerf's own loop over rows on a processor, and by the faster of cuSPARSE's two ways on a GPU.
 */
static kerf_status time_csr(trial *self, kerf_error *error) {
  const bool on_gpu = self->op.kernel->threads > 0;
  kerf_matrix matrix;
  int32_t *starts = NULL;
  kerf_binding bindings[] = {{.slot = "starts"}, {.slot = "columns"}, {.slot = "values"},
                             {"u", self->u},     {"out", self->out},  {0}};
  KERF_TRY(kerf_operator_assemble(&self->op, &self->context.pool, &matrix, error));
  const int64_t rows = matrix.row_count, entries = matrix.starts[rows];
  if (kerf_ranks() > 1 || entries > INT32_MAX)
    return KERF_REFUSE(error, "csr takes one rank, and under 2^31 entries");
  KERF_TAKE(&self->context.pool, starts, rows + 1, error);
  for (int64_t row = 0; row <= rows; row++)
    starts[row] = (int32_t)matrix.starts[row];
  KERF_TRY(on_gpu ? upload(self, KERF_I32, starts, rows + 1, &bindings[0].array, error)
                  : upload(self, KERF_I64, matrix.starts, rows + 1, &bindings[0].array, error));
  KERF_TRY(upload(self, KERF_I32, matrix.columns, entries, &bindings[1].array, error));
  KERF_TRY(upload(self, KERF_F64, matrix.values, entries, &bindings[2].array, error));
  self->entries = (double)entries;
  self->seconds = INFINITY;
  for (int way = 0; way <= on_gpu; way++) {
    const kerf_kernel *peer[2] = {NULL};
    kerf_graph graph = {0};
    double seconds = 0;
    if (on_gpu)
      KERF_TRY(cusparse_product(self->context.device, bindings, way, peer, error));
    self->context.kernels = on_gpu ? peer : kerf_kernels;
    KERF_TRY(kerf_graph_add(&self->context, &graph, "sparse", bindings, rows, error));
    self->context.kernels = kerf_kernels;
    KERF_TRY(time_graph(self, &graph, &seconds, error));
    self->seconds = fmin(self->seconds, seconds);
  }
  return KERF_OK;
}

static kerf_status run(trial *self, int count, char **words, kerf_error *error) {
  if (count != 4 || atoi(words[2]) < 1)
    return KERF_REFUSE(error, "usage: laplacian operator|cg|csr CELLS flat|bent");
  self->bent = strcmp(words[3], "bent") == 0;
  KERF_TRY(set_up(self, atoi(words[2]), error));
  KERF_TRY((strcmp(words[1], "cg") == 0    ? time_cg
            : strcmp(words[1], "csr") == 0 ? time_csr
                                           : time_operator)(self, error));
  const long long dofs = kerf_numbering_total(&self->numbering) * self->op.components;
  if (kerf_rank() == 0)
    printf("{\"dofs\": %lld, \"seconds\": %.6g, \"energy\": %.17g, \"entries\": %.0f, \"device\": "
           "\"%s\"}\n",
           dofs, self->seconds, self->energy, self->entries,
           kerf_device_name(self->context.device));
  return KERF_OK;
}

int main(int count, char **words) {
  trial self = {.context.kernels = kerf_kernels};
  kerf_error error;
  const kerf_status status = run(&self, count, words, &error);
  return conclude(status, &self.context, self.mesh, &error);
}
