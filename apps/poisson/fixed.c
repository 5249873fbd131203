/* The nodes that Dirichlet conditions fix, and their values. */
#include "apps/poisson/solver.h"

#include <string.h>

/* Lists each node of each Dirichlet face, with its place and properties. With no room it only
 * counts. */
static int64_t list_fixed(const poisson_solver *solver, kerf_index *nodes, double *positions,
                          double *properties) {
  const poisson_mesh *part = solver->grid.part;
  const kerf_numbering *numbering = &solver->grid.numbering;
  const kerf_shape_facts *facts = &kerf_shapes[numbering->shape];
  const int face_nodes = kerf_lattice_size(facts->face, numbering->order);
  int64_t count = 0;
  for (kerf_index side = 0; side < numbering->cell_count * facts->face_count; side++) {
    const kerf_index cell = side / facts->face_count, face = side % facts->face_count;
    if (part->conditions[side] < 0 ||
        solver->model->spec->boundaries[part->conditions[side]].type != POISSON_DIRICHLET)
      continue;
    for (int k = 0; nodes && k < face_nodes; k++) {
      const int node = kerf_lattice_face_node(numbering->shape, numbering->order, face, k);
      double point[3];
      kerf_mesh_position(part->mesh, cell, solver->basis.nodes[node], point);
      nodes[count + k] = numbering->indices[(int64_t)cell * numbering->cell_nodes + node];
      memcpy(positions + (count + k) * facts->dimension, point, facts->dimension * sizeof *point);
      poisson_properties(solver->model->spec, part, cell, face,
                         properties + (count + k) * POISSON_PROPERTIES);
    }
    count += face_nodes;
  }
  return count;
}

static kerf_status record_evaluation(poisson_solver *solver, kerf_pool *scratch,
                                     kerf_error *error) {
  poisson_fixed *fixed = &solver->fixed;
  kerf_context *context = solver->context;
  const int dimension = kerf_shapes[solver->grid.numbering.shape].dimension;
  const kerf_scalar real = solver->x.scalar;
  const int64_t count = fixed->use_count = list_fixed(solver, NULL, NULL, NULL);
  double *positions = NULL, *properties = NULL;
  kerf_array places, items;
  KERF_TAKE(&context->pool, fixed->uses, count, error);
  KERF_TAKE(&context->pool, fixed->evaluated, count, error);
  KERF_TAKE(scratch, positions, dimension * count, error);
  KERF_TAKE(scratch, properties, POISSON_PROPERTIES * count, error);
  list_fixed(solver, fixed->uses, positions, properties);
  KERF_TRY(kerf_array_of(context->device, real, positions, count * dimension, &places, error));
  KERF_TRY(
      kerf_array_of(context->device, real, properties, count * POISSON_PROPERTIES, &items, error));
  KERF_TRY(kerf_array_create(context->device, real, POISSON_PARAMETERS, &fixed->parameters, error));
  KERF_TRY(kerf_array_create(context->device, real, count, &fixed->out, error));
  const kerf_binding bindings[] = {{"positions", places},
                                   {"properties", items},
                                   {"parameters", fixed->parameters},
                                   {"out", fixed->out},
                                   {0}};
  return count == 0 ? KERF_OK
                    : kerf_graph_add(context, &fixed->evaluation, POISSON_TERMS "_prescribed",
                                     bindings, count, error);
}

/* The positions are not scaled here, so that a function sees exactly the wall that it was written
 * for. */
static kerf_status evaluate(const poisson_solver *solver, kerf_error *error) {
  const poisson_fixed *fixed = &solver->fixed;
  const bool flat = kerf_shapes[solver->grid.numbering.shape].dimension == 2;
  double parameters[POISSON_PARAMETERS] = {[POISSON_ORIGIN + 2] =
                                               flat ? solver->parameters[POISSON_ORIGIN + 2] : 0,
                                           [POISSON_LENGTH] = 1};
  memcpy(parameters + POISSON_ARGUMENTS, solver->parameters + POISSON_ARGUMENTS,
         sizeof(double[CASE_ARGUMENT_LIMIT]));
  KERF_TRY(kerf_array_write(solver->context->device, fixed->parameters, parameters, error));
  KERF_TRY(kerf_graph_run(solver->context, &fixed->evaluation, error));
  return kerf_array_read(solver->context->device, fixed->evaluated, fixed->out, error);
}

/* A node takes the mean over its Dirichlet faces, which matters only where their values differ. */
kerf_status poisson_fixed_update(poisson_solver *solver, kerf_error *error) {
  const kerf_numbering *numbering = &solver->grid.numbering;
  const poisson_fixed *fixed = &solver->fixed;
  double *work = solver->work, total = 0;
  KERF_TRY(evaluate(solver, error));
  memset(work, 0, numbering->node_count * sizeof *work);
  for (int64_t i = 0; i < fixed->use_count; i++) {
    work[fixed->uses[i]] += fixed->evaluated[i];
    total += fixed->evaluated[i];
  }
  KERF_TRY(kerf_numbering_sum(numbering, work, error));
  if (kerf_comm_max(!isfinite(total)) > 0)
    return poisson_check_finite(solver, work, "a Dirichlet value", error);
  for (kerf_index node = 0, count = 0; node < numbering->surface_count; node++)
    if (fixed->flags[node])
      work[count++] = work[node] / fixed->faces[node];
  return kerf_array_write(solver->context->device, fixed->values, work, error);
}

kerf_status poisson_fixed_create(poisson_solver *solver, kerf_error *error) {
  const kerf_numbering *numbering = &solver->grid.numbering;
  kerf_context *context = solver->context;
  poisson_fixed *fixed = &solver->fixed;
  kerf_pool scratch = {0};
  kerf_index count = 0;
  const kerf_status status = record_evaluation(solver, &scratch, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  KERF_TAKE(&context->pool, fixed->flags, numbering->node_count, error);
  KERF_TAKE(&context->pool, fixed->faces, numbering->surface_count, error);
  for (int64_t i = 0; i < fixed->use_count; i++)
    fixed->faces[fixed->uses[i]]++;
  KERF_TRY(kerf_numbering_sum(numbering, fixed->faces, error));
  for (kerf_index node = 0; node < numbering->surface_count; node++) {
    fixed->flags[node] = fixed->faces[node] > 0;
    if (fixed->flags[node])
      solver->work[count++] = node;
  }
  KERF_TRY(kerf_array_of(context->device, KERF_I64, solver->work, count, &fixed->offsets, error));
  KERF_TRY(kerf_array_create(context->device, solver->x.scalar, count, &fixed->values, error));
  KERF_TRY(kerf_array_create(context->device, solver->x.scalar, count, &fixed->zeros, error));
  return poisson_fixed_update(solver, error);
}
