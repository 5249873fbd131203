/* The CEED benchmark problems, on a box of hexahedra that is as deformed as the kernel allows. */
#include "apps/bench/ceed_reference.h"
#include "apps/bench/trial.h"

#include <kerf/comm.h>
#include <kerf/operator.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The reference is computed for about so many nodes. In a mesh of fewer cells than TURNED_CELLS,
 * each is turned its own way. */
enum { CHECKED_NODES = 24000, TURNED_CELLS = 2000, MAP_NODE_LIMIT = 64 };

typedef struct {
  kerf_pool pool;
  int bricks[3], number;
  kerf_index count, (*cells)[8];
  double shear, wobble;
  bool turned;
  kerf_line basis, map;
  kerf_numbering numbering;
  kerf_operator op;
} box;

static kerf_index stride_of(const box *mesh, int axis) {
  return axis == 0 ? 1 : (mesh->bricks[axis - 1] + 1) * stride_of(mesh, axis - 1);
}

/* A turn permutes the axes and reverses some, so as to keep the cell's volume positive. */
static void add_cell(box *mesh, const int brick[3]) {
  const uint64_t turn = mesh->turned ? kerf_scramble(mesh->count) >> 8 : 0;
  const int *axes = kerf_twists[turn % 6], flips = (int)(turn / 6 % 4);
  const int mirrored = kerf_twist_mirrors(axes) ^ (flips == 1 || flips == 2);
  for (int corner = 0; corner < 8; corner++)
    for (int d = 0; d < 3; d++)
      mesh->cells[mesh->count][corner] +=
          (brick[axes[d]] + ((corner ^ (flips | mirrored << 2)) >> d & 1)) *
          stride_of(mesh, axes[d]);
  mesh->count++;
}

/* By halving the longest side, so that consecutive cells are close. */
static void add_cells(box *mesh, const int low[3], const int sizes[3]) {
  int axis = 2;
  for (int d = 1; d >= 0; d--)
    axis = sizes[d] > sizes[axis] ? d : axis;
  if (sizes[axis] == 1) {
    add_cell(mesh, low);
    return;
  }
  int start[3] = {low[0], low[1], low[2]}, part[3] = {sizes[0], sizes[1], sizes[2]};
  part[axis] = sizes[axis] / 2;
  add_cells(mesh, start, part);
  start[axis] += part[axis];
  part[axis] = sizes[axis] - part[axis];
  add_cells(mesh, start, part);
}

/* The places are multiples of 2^-12, which single precision holds exactly. */
static void position(const void *context, kerf_index cell, int node, double point[3]) {
  const box *mesh = context;
  const int n = mesh->map.node_count, along[3] = {node % n, node / n % n, node / (n * n)};
  double plain[3] = {0};
  for (int corner = 0; corner < 8; corner++) {
    double share = 1;
    for (int d = 0; d < 3; d++)
      share *= corner >> d & 1 ? mesh->map.nodes[along[d]] : 1 - mesh->map.nodes[along[d]];
    for (int d = 0; d < 3 && share != 0; d++) {
      const int layer = mesh->cells[cell][corner] / stride_of(mesh, d) % (mesh->bricks[d] + 1);
      plain[d] += share * layer;
    }
  }
  for (int d = 0; d < 3; d++) {
    const double next = plain[(d + 1) % 3], last = plain[(d + 2) % 3];
    const double place = (1 + 0.25 * d) * plain[d] + mesh->shear * next +
                         mesh->wobble * sin(1 + 0.7 * plain[d] + 1.1 * next + 0.9 * last);
    point[d] = round(place * 0x1p12) * 0x1p-12;
  }
}

static kerf_status make_box(box *mesh, const kerf_kernel *kernel, const kerf_kernel *factors,
                            const bench_options *options, kerf_error *error) {
  const int order = options->request.order, collocated = mesh->number > 4;
  const kerf_slot *coordinates = kerf_kernel_slot(factors, "coordinates");
  const int degree = (int)lround(cbrt(coordinates->layout->nodes)) - 1;
  KERF_TRY(kerf_line_create(order, order + 2 - collocated, collocated, &mesh->basis, error));
  KERF_TRY(kerf_line_create(degree, mesh->basis.point_count, collocated, &mesh->map, error));
  const double nodes = (options->dofs ? (double)options->dofs : 10e6) / kernel->components;
  if (nodes > 2e8)
    return KERF_REFUSE(error, "--dofs: %lld is too many for one operator; use %d00M at most",
                       (long long)options->dofs, 2 * kernel->components);
  const double side = fmax(1, round((cbrt(nodes) - 1) / order));
  mesh->bricks[0] = mesh->bricks[1] = (int)side;
  mesh->bricks[2] = (int)fmax(1, round((nodes / pow(side * order + 1, 2) - 1) / order));
  const kerf_index count = mesh->bricks[0] * mesh->bricks[1] * mesh->bricks[2];
  const bool cartesian = strstr(kernel->schedule, "geometry=cartesian");
  mesh->shear = cartesian ? 0 : 0.125;
  mesh->wobble = cartesian || strstr(kernel->schedule, "geometry=affine") ? 0 : 0.1;
  mesh->turned = count < TURNED_CELLS && !cartesian;
  KERF_TAKE(&mesh->pool, mesh->cells, count, error);
  add_cells(mesh, (const int[3]){0}, mesh->bricks);
  return kerf_number_hexahedra(&mesh->pool, mesh->cells, count, stride_of(mesh, 3), order,
                               &mesh->numbering, error);
}

static void add_reference(const box *mesh, kerf_index cell, const kerf_array *u, double *expected) {
  const int nodes = mesh->numbering.cell_nodes, each = mesh->op.components;
  const kerf_index *indices = mesh->numbering.indices + (int64_t)cell * nodes;
  const int map_nodes = mesh->map.node_count * mesh->map.node_count * mesh->map.node_count;
  double coordinates[MAP_NODE_LIMIT][3], own[nodes * each], sums[nodes * each];
  for (int node = 0; node < map_nodes; node++)
    position(mesh, cell, node, coordinates[node]);
  for (int i = 0; i < nodes * each; i++) {
    own[i] = kerf_array_get(u, (int64_t)indices[i / each] * each + i % each);
    sums[i] = 0;
  }
  ceed_reference(&mesh->basis, &mesh->map, coordinates, mesh->number > 2, each, own, sums);
  for (int i = 0; i < nodes * each; i++)
    expected[(int64_t)indices[i / each] * each + i % each] += sums[i];
}

/* At the nodes whose cells all lie in the first, the middle or the last few. */
static kerf_status compare(box *mesh, const kerf_array *u, const kerf_array *out, double *deviation,
                           kerf_error *error) {
  const kerf_index few = CHECKED_NODES / 3 / mesh->numbering.cell_nodes;
  double *expected = NULL, worst = 0, largest = 0;
  bool *unknown = NULL;
  KERF_TAKE(&mesh->pool, expected, out->count, error);
  KERF_TAKE(&mesh->pool, unknown, mesh->numbering.node_count, error);
  for (int64_t cell = 0; cell < mesh->count; cell++) {
    if (cell < few || cell >= mesh->count - few || 2 * llabs(cell - mesh->count / 2) <= few)
      add_reference(mesh, (kerf_index)cell, u, expected);
    else
      for (int node = 0; node < mesh->numbering.cell_nodes; node++)
        unknown[mesh->numbering.indices[cell * mesh->numbering.cell_nodes + node]] = true;
  }
  for (int64_t i = 0; i < out->count; i++)
    if (!unknown[i / mesh->op.components]) {
      const double miss = fabs(kerf_array_get(out, i) - expected[i]);
      worst = isnan(miss) ? INFINITY : fmax(worst, miss);
      largest = fmax(largest, fabs(expected[i]));
    }
  *deviation = worst / largest;
  return KERF_OK;
}

/* The result starts as noise too, so that an entry which is not cleared shows. */
static kerf_status run_and_check(box *mesh, bench_trial *trial, kerf_error *error) {
  kerf_operator *op = &mesh->op;
  kerf_context *context = op->context;
  kerf_array u, out, noise, result;
  kerf_graph set_up = {0};
  KERF_TRY(kerf_operator_vector(op, &u, error));
  KERF_TRY(kerf_operator_vector(op, &out, error));
  KERF_TRY(kerf_array_mirror(&mesh->pool, u, &noise, error));
  KERF_TRY(kerf_array_mirror(&mesh->pool, out, &result, error));
  for (int64_t i = 0; i < u.count; i++)
    kerf_array_set(&noise, i, (double)(kerf_scramble(i) >> 11) * 0x1p-52 - 1);
  KERF_TRY(kerf_array_upload(context->device, u, noise, error));
  KERF_TRY(kerf_array_upload(context->device, out, noise, error));
  if (kerf_kernel_slot(op->kernel, "factors"))
    KERF_TRY(kerf_operator_linearize(op, &set_up, u, error));
  KERF_TRY(kerf_graph_run(context, &set_up, error));
  *trial = (bench_trial){.kernel = op->kernel,
                         .real = u.scalar,
                         .cells = mesh->count,
                         .dofs = op->size,
                         .items = mesh->count};
  KERF_TRY(kerf_operator_apply(op, &trial->graph, u, out, error));
  KERF_TRY(kerf_graph_run(context, &trial->graph, error));
  KERF_TRY(kerf_array_download(context->device, result, out, error));
  return compare(mesh, &noise, &result, &trial->deviation, error);
}

kerf_status bench_ceed(kerf_context *context, const bench_options *options, bench_trial *trial,
                       kerf_error *error) {
  const char *name = options->request.kernel;
  box mesh = {.number = bench_ceed_number(name)};
  const kerf_operator_spec spec = {
      .name = name, .numbering = &mesh.numbering, .position = position, .context = &mesh};
  const kerf_kernel *kernel = NULL, *factors = NULL;
  const char *factors_name = NULL;
  KERF_FORMAT(&context->pool, factors_name, error, "%s_factors", name);
  KERF_TRY(kerf_context_kernel(context, name, &kernel, error));
  KERF_TRY(kerf_context_kernel(context, factors_name, &factors, error));
  kerf_status status = make_box(&mesh, kernel, factors, options, error);
  if (status == KERF_OK)
    status = kerf_operator_create(context, &spec, &mesh.op, error);
  if (status == KERF_OK)
    status = run_and_check(&mesh, trial, error);
  kerf_pool_release(&mesh.pool);
  return status;
}
