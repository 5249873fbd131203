/* The Maxwell kernels, on a deformed box or a user's mesh. */
#include "apps/bench/trial.h"
#include "apps/maxwell/bench_trial.h"

#include <math.h>
#include <string.h>

/* Cells that stay affine, and yet differ: simplices with their vertices moved, and otherwise a
 * graded and sheared box. */
static void deform(kerf_mesh *mesh) {
  const int dimension = kerf_mesh_dimension(mesh);
  for (kerf_index v = 0; v < mesh->vertex_count; v++) {
    double *point = mesh->vertices[v];
    for (int x = 0; x < dimension; x++)
      point[x] += 0.1 * sin(1 + 2.4 * (kerf_shapes[mesh->shape].simplex ? v : point[x]) * (x + 1));
    for (int x = 0; !kerf_shapes[mesh->shape].simplex && x < dimension; x++)
      point[x] += 0.2 * point[(x + 1) % dimension];
  }
}

/* Gives every cell a quadratic map, through a wave that is a few cells long. */
static kerf_status bend(kerf_mesh *mesh, kerf_error *error) {
  const int size = kerf_lattice_size(mesh->shape, 2), dimension = kerf_mesh_dimension(mesh);
  double(*nodes)[3] = NULL;
  KERF_TAKE(&mesh->pool, nodes, (int64_t)size * mesh->cell_count, error);
#pragma omp parallel for schedule(static)
  for (int64_t i = 0; i < (int64_t)size * mesh->cell_count; i++) {
    int at[3];
    double point[3];
    kerf_lattice_point(mesh->shape, 2, (int)(i % size), at);
    kerf_mesh_position(mesh, (kerf_index)(i / size),
                       (const double[]){at[0] / 2.0, at[1] / 2.0, at[2] / 2.0}, point);
    for (int x = 0; x < dimension; x++)
      nodes[i][x] = point[x] + 0.08 * sin(x + 0.9 * point[x] + 1.3 * point[(x + 1) % dimension]);
  }
  mesh->nodes = nodes;
  mesh->degree = 2;
  return KERF_OK;
}

static kerf_status make_box(double dofs, const kerf_element *element, bool curved, kerf_mesh **mesh,
                            kerf_error *error) {
  const int dimension = kerf_shapes[element->shape].dimension;
  const double bricks =
      dofs / (3.0 * (dimension - 1) * kerf_cells_in_brick(element->shape) * element->node_count);
  const double side = fmax(1, round(dimension == 2 ? sqrt(bricks) : cbrt(bricks)));
  int cells[3] = {(int)side, (int)side, 1};
  cells[dimension - 1] = (int)fmax(1, round(bricks / pow(side, dimension - 1)));
  const double size[3] = {cells[0], cells[1], cells[2]};
  KERF_TRY(kerf_mesh_box_of(element->shape, cells, size, 1, 0, 1, mesh, error));
  deform(*mesh);
  return curved ? bend(*mesh, error) : KERF_OK;
}

/* One descriptor for all the kernels of an evaluation, with the mean costs of a cell. */
static kerf_status sum_costs(kerf_context *context, const maxwell_space *space,
                             const kerf_kernel **summed, kerf_error *error) {
  const maxwell_batch *batches = space->blocks[space->problem.mesh->shape].batches;
  kerf_kernel *sum = NULL;
  KERF_TAKE(&context->pool, sum, 1, error);
  *sum = *batches[batches[MAXWELL_CURVED].end ? MAXWELL_CURVED : MAXWELL_STRAIGHT].kernel;
  sum->useful_flops = sum->executed_flops = sum->compulsory_bytes = 0;
  for (int i = 0; i < 2 * MAXWELL_GEOMETRIES; i++) {
    const maxwell_batch *batch = &batches[i / 2];
    const kerf_kernel *kernel = i % 2 ? batch->second : batch->kernel;
    const double share = (double)(batch->end - batch->begin) / space->problem.mesh->cell_count;
    if (!kernel)
      continue;
    sum->useful_flops += share * kernel->useful_flops;
    sum->executed_flops += share * kernel->executed_flops;
    sum->compulsory_bytes += share * kernel->compulsory_bytes;
  }
  *summed = sum;
  return KERF_OK;
}

static kerf_status set_up(kerf_context *context, const char *kernel, const kerf_mesh *mesh,
                          kerf_element *element, bench_trial *trial, kerf_error *error) {
  maxwell_trial own;
  maxwell_elements elements = {0};
  if (kerf_mesh_shape_set(mesh) != 1U << element->shape)
    return KERF_REFUSE(error, "--mesh: %s has %s%s, and the kernel is for %s alone; %s", mesh->name,
                       kerf_shapes[mesh->shape].plural, mesh->shapes ? " among other shapes" : "",
                       kerf_shapes[element->shape].plural,
                       mesh->shapes ? "time it with `kerf check`" : "change --element");
  elements.of[element->shape] = element;
  KERF_TRY(maxwell_trial_create(context, kernel, mesh, &elements, &own, error));
  *trial = (bench_trial){.graph = own.graph,
                         .real = own.space.real,
                         .cells = mesh->cell_count,
                         .dofs = own.space.dofs,
                         .items = (int64_t)own.space.parts * mesh->cell_count};
  KERF_TRY(sum_costs(context, &own.space, &trial->kernel, error));
  return maxwell_trial_check(&own, &trial->deviation, error);
}

kerf_status bench_maxwell(kerf_context *context, const bench_options *options, bench_shared *shared,
                          bench_trial *trial, kerf_error *error) {
  const kerf_request *request = &options->request;
  if (!shared->mesh) {
    const double dofs = (double)bench_usual_dofs(context, options);
    KERF_TRY(kerf_element_create(request->element, request->order, &shared->element, error));
    KERF_TRY(options->mesh ? kerf_mesh_read(options->mesh, &shared->mesh, error)
                           : make_box(dofs, shared->element, strstr(request->kernel, "_curved"),
                                      &shared->mesh, error));
  }
  return set_up(context, request->kernel, shared->mesh, shared->element, trial, error);
}
