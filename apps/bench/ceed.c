/* The CEED benchmark problems, on a given mesh or on a box that is as deformed as the kernel
 * allows. */
#include "apps/bench/ceed_reference.h"
#include "apps/bench/trial.h"

#include <kerf/operator.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The reference is computed for about so many nodes. */
enum { CHECKED_NODES = 24000, MAP_NODE_LIMIT = 64 };

typedef struct {
  kerf_pool pool;
  kerf_mesh *mesh;
  bool is_box, single;
  double shear, wobble;
  ceed_reference reference;
  kerf_numbering numbering;
  kerf_operator op;
} problem;

/* The box's places are multiples of 2^-12, which single precision holds exactly. */
static void position(const void *context, kerf_index cell, int node, double point[3]) {
  const problem *self = context;
  const int dimension = kerf_mesh_dimension(self->mesh);
  double plain[3];
  kerf_mesh_position(self->mesh, cell, self->reference.map.nodes[node], plain);
  for (int d = 0; d < 3; d++) {
    const double next = plain[(d + 1) % dimension], last = plain[(d + 2) % 3];
    point[d] = self->single ? (float)plain[d] : plain[d];
    if (self->is_box && d < dimension)
      point[d] =
          round(0x1p12 * ((1 + 0.25 * d) * plain[d] + self->shear * next +
                          self->wobble * sin(1 + 0.7 * plain[d] + 1.1 * next + 0.9 * last))) *
          0x1p-12;
  }
}

/* Its bricks have size 1, and all its sides but the last are equal. */
static kerf_status make_box(problem *self, kerf_shape shape, const kerf_kernel *kernel,
                            int64_t dofs, kerf_error *error) {
  const int order = kernel->order, last = kerf_shapes[shape].dimension - 1;
  const double nodes = (dofs ? (double)dofs : 10e6) / kernel->components;
  if (nodes > 2e8)
    return KERF_REFUSE(error, "--dofs: %lld is too many for one operator; use %d00M at most",
                       (long long)dofs, 2 * kernel->components);
  const double side = fmax(1, round((pow(nodes, 1.0 / (last + 1)) - 1) / order));
  double size[3] = {side, side, 1};
  size[last] = fmax(1, round((nodes / pow(side * order + 1, last) - 1) / order));
  self->is_box = true;
  return kerf_mesh_box_of(shape, (const int[]){(int)size[0], (int)size[1], (int)size[2]}, size, 1,
                          0, 1, &self->mesh, error);
}

static kerf_status make_mesh(problem *self, kerf_shape shape, const kerf_kernel *kernel,
                             const bench_options *options, kerf_error *error) {
  const kerf_geometry needed = strstr(kernel->schedule, "geometry=cartesian") ? KERF_CARTESIAN
                               : strstr(kernel->schedule, "geometry=affine")  ? KERF_AFFINE
                               : self->reference.map.order == 1               ? KERF_MULTILINEAR
                                                                              : KERF_CURVED;
  self->shear = needed < KERF_CARTESIAN ? 0.125 : 0;
  self->wobble = needed < KERF_AFFINE ? 0.1 : 0;
  if (!options->mesh)
    return make_box(self, shape, kernel, options->dofs, error);
  KERF_TRY(kerf_mesh_read(options->mesh, &self->mesh, error));
  const kerf_mesh *mesh = self->mesh;
  if (mesh->shape != shape)
    return KERF_REFUSE(error, "--mesh: %s has %s; use --element %s", mesh->name,
                       kerf_shapes[mesh->shape].plural, kerf_shapes[mesh->shape].name);
  if (mesh->degree > self->reference.map.order || kerf_mesh_geometry(mesh) < needed)
    return KERF_REFUSE(error,
                       "--mesh: the kernel's geometry does not suit %s; use --knob geometry=stored "
                       "--knob degree=%d",
                       mesh->name, mesh->degree);
  return KERF_OK;
}

static void add_reference(const problem *self, kerf_index cell, const kerf_array *u,
                          double *expected) {
  const int nodes = self->numbering.cell_nodes, each = self->op.components;
  const kerf_index *indices = self->numbering.indices + (int64_t)cell * nodes;
  const int map_nodes = self->reference.map.node_count;
  double coordinates[MAP_NODE_LIMIT][3], own[nodes * each], sums[nodes * each];
  for (int node = 0; node < map_nodes; node++)
    position(self, cell, node, coordinates[node]);
  for (int i = 0; i < nodes * each; i++) {
    own[i] = kerf_array_get(u, (int64_t)indices[i / each] * each + i % each);
    sums[i] = 0;
  }
  ceed_reference_add(&self->reference, coordinates, each, own, sums);
  for (int i = 0; i < nodes * each; i++)
    expected[(int64_t)indices[i / each] * each + i % each] += sums[i];
}

/* At the nodes whose cells all lie in the first, the middle or the last few. */
static kerf_status compare(problem *self, const kerf_array *u, const kerf_array *out,
                           double *deviation, kerf_error *error) {
  const kerf_index few = CHECKED_NODES / 3 / self->numbering.cell_nodes;
  double *expected = NULL, worst = 0, largest = 0;
  bool *unknown = NULL;
  KERF_TAKE(&self->pool, expected, out->count, error);
  KERF_TAKE(&self->pool, unknown, self->numbering.node_count, error);
  for (int64_t cell = 0; cell < self->numbering.cell_count; cell++) {
    if (cell < few || cell >= self->numbering.cell_count - few ||
        2 * llabs(cell - self->numbering.cell_count / 2) <= few)
      add_reference(self, (kerf_index)cell, u, expected);
    else
      for (int node = 0; node < self->numbering.cell_nodes; node++)
        unknown[self->numbering.indices[cell * self->numbering.cell_nodes + node]] = true;
  }
  for (int64_t i = 0; i < out->count; i++)
    if (!unknown[i / self->op.components]) {
      const double miss = fabs(kerf_array_get(out, i) - expected[i]);
      worst = isnan(miss) ? INFINITY : fmax(worst, miss);
      largest = fmax(largest, fabs(expected[i]));
    }
  *deviation = worst / largest;
  return KERF_OK;
}

/* The result starts as noise too, so that an entry which is not cleared shows. */
static kerf_status run_and_check(problem *self, bench_trial *trial, kerf_error *error) {
  kerf_operator *op = &self->op;
  kerf_context *context = op->context;
  kerf_array u, out, noise, result;
  kerf_graph set_up = {0};
  KERF_TRY(kerf_operator_vector(op, &u, error));
  KERF_TRY(kerf_operator_vector(op, &out, error));
  KERF_TRY(kerf_array_mirror(&self->pool, u, &noise, error));
  KERF_TRY(kerf_array_mirror(&self->pool, out, &result, error));
  for (int64_t i = 0; i < u.count; i++)
    kerf_array_set(&noise, i, (double)(kerf_scramble(i) >> 11) * 0x1p-52 - 1);
  KERF_TRY(kerf_array_upload(context->device, u, noise, error));
  KERF_TRY(kerf_array_upload(context->device, out, noise, error));
  if (kerf_kernel_slot(op->kernel, "factors"))
    KERF_TRY(kerf_operator_linearize(op, &set_up, u, error));
  KERF_TRY(kerf_graph_run(context, &set_up, error));
  *trial = (bench_trial){.kernel = op->kernel,
                         .real = u.scalar,
                         .cells = self->numbering.cell_count,
                         .dofs = op->size,
                         .items = self->numbering.cell_count};
  KERF_TRY(kerf_operator_apply(op, &trial->graph, u, out, error));
  KERF_TRY(kerf_graph_run(context, &trial->graph, error));
  KERF_TRY(kerf_array_download(context->device, result, out, error));
  return compare(self, &noise, &result, &trial->deviation, error);
}

static kerf_status set_up(problem *self, kerf_context *context, const bench_options *options,
                          kerf_error *error) {
  const char *name = options->request.kernel, *factors_name = NULL;
  const kerf_kernel *kernel = NULL, *factors = NULL;
  kerf_shape shape = KERF_HEX;
  int degree = 1;
  if (!kerf_shape_named(options->request.element, &shape))
    return KERF_REFUSE(error, "there is no element \"%s\"", options->request.element);
  KERF_FORMAT(&self->pool, factors_name, error, "%s_factors", name);
  KERF_TRY(kerf_context_kernel(context, name, &kernel, error));
  KERF_TRY(kerf_context_kernel(context, factors_name, &factors, error));
  const kerf_slot *coordinates = kerf_kernel_slot(factors, "coordinates");
  while (kerf_lattice_size(shape, degree) < coordinates->layout->nodes)
    degree++;
  self->single = coordinates->scalar == KERF_F32;
  KERF_TRY(ceed_reference_create(&self->pool, bench_ceed_number(name), shape, kernel->order, degree,
                                 &self->reference, error));
  KERF_TRY(make_mesh(self, shape, kernel, options, error));
  KERF_TRY(kerf_number_mesh(&self->pool, self->mesh, kernel->order, &self->numbering, error));
  const kerf_operator_spec spec = {name, &self->numbering, position, .context = self};
  return kerf_operator_create(context, &spec, &self->op, error);
}

kerf_status bench_ceed(kerf_context *context, const bench_options *options, bench_shared *shared,
                       bench_trial *trial, kerf_error *error) {
  (void)shared;
  problem self = {0};
  kerf_status status = set_up(&self, context, options, error);
  if (status == KERF_OK)
    status = run_and_check(&self, trial, error);
  kerf_mesh_destroy(self.mesh);
  kerf_pool_release(&self.pool);
  return status;
}
