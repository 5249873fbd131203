/* The nodes of a field, and the entries that clamps, slip and drains fix. */
#include "apps/solid/solver.h"

#include <stdlib.h>
#include <string.h>

/* Each rank gives a shared node's position, and all take the mean. */
static kerf_status place_nodes(const kerf_mesh *mesh, kerf_pool *scratch, solid_grid *grid,
                               kerf_error *error) {
  const kerf_numbering *numbering = &grid->numbering;
  double *ranks = NULL, *sums = NULL;
  KERF_TAKE(scratch, ranks, numbering->node_count, error);
  KERF_TAKE(scratch, sums, numbering->node_count, error);
  for (int64_t i = 0; i < (int64_t)numbering->cell_count * numbering->cell_nodes; i++) {
    const kerf_index node = numbering->indices[i];
    if (ranks[node] == 0)
      kerf_mesh_position(mesh, (kerf_index)(i / numbering->cell_nodes),
                         grid->basis.nodes[i % numbering->cell_nodes], grid->positions[node]);
    ranks[node] = 1;
  }
  KERF_TRY(kerf_numbering_sum(numbering, ranks, error));
  for (int d = 0; d < 3; d++) {
    for (kerf_index node = 0; node < numbering->shared_count; node++)
      sums[node] = grid->positions[node][d];
    KERF_TRY(kerf_numbering_sum(numbering, sums, error));
    for (kerf_index node = 0; node < numbering->shared_count; node++)
      grid->positions[node][d] = sums[node] / ranks[node];
  }
  return KERF_OK;
}

static void mark_term(const solid_model *model, const solid_term *term,
                      const kerf_numbering *numbering, int d, double *marks) {
  const kerf_mesh *mesh = model->mesh;
  const solid_boundary *own = &model->spec->boundaries[term->boundary];
  const int count = kerf_lattice_size(kerf_shapes[mesh->shape].face, numbering->order);
  for (const kerf_index *side = term->part.members; side < term->part.members + term->part.count;
       side++) {
    const int axis = own->type == SOLID_SLIP ? solid_side_axis(mesh, *side)
                                             : (int)(own->axes >> d & 1) * (d + 1);
    const kerf_index *nodes =
        numbering->indices + (int64_t)kerf_mesh_side_cell(mesh, *side) * numbering->cell_nodes;
    for (int k = 0; abs(axis) == d + 1 && k < count; k++)
      marks[nodes[kerf_lattice_face_node(mesh->shape, numbering->order,
                                         kerf_mesh_side_face(mesh, *side), k)]] =
          axis > 0 ? 1 : -1e-6; /* so that no sum over ranks is zero */
  }
}

static kerf_status claim(const solid_model *model, int boundary, double *marks, solid_grid *grid,
                         kerf_error *error) {
  const kerf_numbering *numbering = &grid->numbering;
  for (int d = 0; d < 3; d++) {
    memset(marks, 0, numbering->surface_count * sizeof *marks);
    for (const solid_term *term = model->terms; term < model->terms + model->term_count; term++)
      if (term->boundary == boundary)
        mark_term(model, term, numbering, d, marks);
    KERF_TRY(kerf_numbering_sum(numbering, marks, error));
    for (int64_t node = 0; node < numbering->surface_count; node++)
      if (marks[node] != 0 && grid->free[3 * node + d] != 0) {
        grid->free[3 * node + d] = 0;
        grid->owners[3 * node + d] = boundary;
        grid->signs[3 * node + d] = marks[node] > 0 ? 1 : -1;
      }
  }
  return KERF_OK;
}

/* Where conditions meet, a clamp goes before slip, and otherwise the earlier one. */
static kerf_status fill_grid(const solid_model *model, kerf_pool *scratch, solid_grid *grid,
                             kerf_error *error) {
  double *marks = NULL;
  KERF_TAKE(scratch, marks, grid->numbering.node_count, error);
  for (int64_t i = 0; i < 3L * grid->numbering.node_count; i++) {
    grid->free[i] = 1;
    grid->owners[i] = -1;
  }
  for (solid_condition type = SOLID_CLAMP; type <= SOLID_SLIP; type++)
    for (int i = 0; i < model->spec->boundary_count; i++)
      if (model->strong[i] && model->spec->boundaries[i].type == type)
        KERF_TRY(claim(model, i, marks, grid, error));
  return KERF_OK;
}

/* Marks the nodes of a drain's sides, or with -1 those of the cells that have the second field. */
static void mark_second(const solid_model *model, const kerf_numbering *numbering, int drain,
                        double *marks) {
  const kerf_mesh *mesh = model->mesh;
  const int count = drain < 0 ? numbering->cell_nodes
                              : kerf_lattice_size(kerf_shapes[mesh->shape].face, numbering->order);
  memset(marks, 0, numbering->node_count * sizeof *marks);
  for (kerf_index member = 0; member < (drain < 0 ? mesh->cell_count : kerf_mesh_side_count(mesh));
       member++) {
    const int64_t cell = drain < 0 ? member : kerf_mesh_side_cell(mesh, member);
    const bool has =
        drain >= 0 ? model->drains[member] == drain
                   : solid_has_points(model->spec) ||
                         model->spec->materials[model->materials[cell]].coupling != SOLID_ALONE;
    for (int k = 0; has && k < count; k++)
      marks[numbering->indices[cell * numbering->cell_nodes +
                               (drain < 0 ? k
                                          : kerf_lattice_face_node(
                                                mesh->shape, numbering->order,
                                                kerf_mesh_side_face(mesh, member), k))]] = 1;
  }
}

/* The second field is zero where no material has it. */
static kerf_status fill_second(const solid_model *model, kerf_pool *scratch, solid_grid *grid,
                               kerf_error *error) {
  double *marks = NULL;
  KERF_TAKE(scratch, marks, grid->size, error);
  for (int drain = -1; drain < model->spec->drain_count; drain++) {
    mark_second(model, &grid->numbering, drain, marks);
    KERF_TRY(kerf_numbering_sum(&grid->numbering, marks, error));
    for (int64_t node = 0; node < grid->size; node++)
      if (drain < 0 || (marks[node] != 0 && grid->free[node] != 0)) {
        grid->free[node] = drain < 0 && marks[node] != 0;
        grid->owners[node] = drain;
      }
  }
  return KERF_OK;
}

kerf_status solid_grid_create(const solid_solver *solver, int field, int order, solid_grid *grid,
                              kerf_error *error) {
  kerf_pool *pool = &solver->context->pool, scratch = {0};
  KERF_TRY(kerf_basis_create(pool, solver->model->mesh->shape, order, &grid->basis, error));
  KERF_TRY(kerf_number_mesh(pool, solver->model->mesh, order, &grid->numbering, error));
  const size_t nodes = grid->numbering.node_count;
  KERF_TAKE(pool, grid->positions, nodes, error);
  grid->size = (field == 0 ? 3 : 1) * (int64_t)nodes;
  KERF_TAKE(pool, grid->free, grid->size, error);
  KERF_TAKE(pool, grid->owners, grid->size, error);
  KERF_TAKE(pool, grid->signs, grid->size, error);
  kerf_status status = place_nodes(solver->model->mesh, &scratch, grid, error);
  if (status == KERF_OK)
    status = (field == 0 ? fill_grid : fill_second)(solver->model, &scratch, grid, error);
  kerf_pool_release(&scratch);
  return status;
}
