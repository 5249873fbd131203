/* The operators of a case on each mesh and order, and the preconditioner that is made of them. */
#include "apps/poisson/solver.h"

#include <kerf/multigrid.h>
#include <string.h>

enum { LEVEL_LIMIT = POISSON_MESH_LIMIT + KERF_ORDER_LIMIT };

static bool is_of_type(const poisson_case *spec, const poisson_mesh *part, kerf_index side,
                       poisson_condition type) {
  return part->conditions[side] >= 0 && spec->boundaries[part->conditions[side]].type == type;
}

kerf_status poisson_grid_create(const poisson_solver *solver, const poisson_mesh *part, int order,
                                poisson_grid *grid, kerf_error *error) {
  const kerf_shape_facts *facts = &kerf_shapes[part->mesh->shape];
  const kerf_numbering *numbering = &grid->numbering;
  const int face_nodes = kerf_lattice_size(facts->face, order);
  int nodes[KERF_FACE_LIMIT][(KERF_ORDER_LIMIT + 1) * (KERF_ORDER_LIMIT + 1)] = {{0}};
  grid->part = part;
  KERF_TRY(kerf_number_mesh(&solver->context->pool, part->mesh, order, &grid->numbering, error));
  KERF_TAKE(&solver->context->pool, grid->free, numbering->node_count, error);
  for (int i = 0; i < facts->face_count * face_nodes; i++)
    nodes[i / face_nodes][i % face_nodes] =
        kerf_lattice_face_node(numbering->shape, order, i / face_nodes, i % face_nodes);
  for (kerf_index side = 0; side < numbering->cell_count * facts->face_count; side++)
    for (int k = 0;
         k < face_nodes && is_of_type(solver->model->spec, part, side, POISSON_DIRICHLET); k++)
      grid->free[numbering->indices[(int64_t)(side / facts->face_count) * numbering->cell_nodes +
                                    nodes[side % facts->face_count][k]]] = 1;
  KERF_TRY(kerf_numbering_sum(numbering, grid->free, error));
#pragma omp parallel for
  for (kerf_index node = 0; node < numbering->node_count; node++)
    grid->free[node] = grid->free[node] == 0;
  return KERF_OK;
}

static double number_of(const case_field *field) {
  return field->text ? 0 : field->number;
}

void poisson_properties(const poisson_case *spec, const poisson_mesh *part, kerf_index cell,
                        int face, double values[POISSON_PROPERTIES]) {
  const int item = face < 0
                       ? part->materials[cell]
                       : part->conditions[cell * kerf_shapes[part->mesh->shape].face_count + face];
  values[0] = item;
  values[1] =
      number_of(face < 0 ? &spec->materials[item].coefficient : &spec->boundaries[item].alpha);
  values[2] = face < 0 ? number_of(&spec->materials[item].mass) : 0;
  values[3] = number_of(face < 0 ? &spec->materials[item].source : &spec->boundaries[item].value);
}

static void scaled_position(const void *context, kerf_index cell, int node, double point[3]) {
  const poisson_view *seen = context;
  const kerf_mesh *mesh = seen->grid->part->mesh;
  const double *parameters = seen->solver->parameters;
  if (mesh->degree > 1)
    kerf_mesh_position(mesh, cell, seen->solver->map.nodes[node], point);
  else
    memcpy(point, mesh->vertices[kerf_mesh_corners(mesh, cell)[node]], sizeof *mesh->vertices);
  for (int d = 0; d < 3; d++)
    point[d] = (point[d] - parameters[POISSON_ORIGIN + d]) / parameters[POISSON_LENGTH];
}

static void properties_of(const void *context, kerf_index cell, int face, double *values) {
  const poisson_view *seen = context;
  poisson_properties(seen->solver->model->spec, seen->grid->part, cell, face, values);
}

kerf_operator_spec poisson_operator_spec(const poisson_view *view, const char *name, bool single) {
  const case_parallel *parallel = &view->solver->model->spec->parallel;
  return (kerf_operator_spec){.name = name,
                              .numbering = &view->grid->numbering,
                              .position = scaled_position,
                              .context = view,
                              .parameters = view->solver->parameters,
                              .parameter_count = POISSON_PARAMETERS,
                              .properties = properties_of,
                              .single = single,
                              .exchange = parallel->exchange,
                              .staging = parallel->staging};
}

kerf_status poisson_operator_create(const poisson_solver *solver, const poisson_grid *grid,
                                    const char *name, bool single, kerf_operator *op,
                                    kerf_error *error) {
  const poisson_case *spec = solver->model->spec;
  const kerf_index side_count =
      grid->numbering.cell_count * kerf_shapes[grid->numbering.shape].face_count;
  const bool terms = strcmp(name, POISSON_TERMS) == 0;
  kerf_pool scratch = {0};
  kerf_index *sides = NULL, count = 0;
  KERF_TAKE(&scratch, sides, side_count, error);
  for (kerf_index side = 0; side < side_count; side++)
    if (is_of_type(spec, grid->part, side, POISSON_ROBIN) ||
        (terms && is_of_type(spec, grid->part, side, POISSON_NEUMANN)))
      sides[count++] = side;
  const poisson_view view = {solver, grid};
  kerf_operator_spec wanted = poisson_operator_spec(&view, name, single);
  wanted.sides = sides;
  wanted.side_count = count;
  const kerf_status status = kerf_operator_create(solver->context, &wanted, op, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  kerf_graph storing = {0};
  if (kerf_kernel_slot(op->kernel, "factors"))
    KERF_TRY(kerf_operator_linearize(op, &storing, (kerf_array){0}, error));
  return kerf_graph_run(solver->context, &storing, error);
}

static kerf_status make_jacobi(poisson_solver *solver, kerf_linear *made, kerf_error *error) {
  kerf_graph graph = {0};
  solver->jacobi.context = solver->context;
  KERF_TRY(kerf_operator_vector(&solver->op, &solver->jacobi.diagonal, error));
  KERF_TRY(kerf_array_write(solver->context->device, solver->r, solver->grid.free, error));
  KERF_TRY(kerf_operator_diagonal(&solver->op, &graph, solver->jacobi.diagonal, error));
  KERF_TRY(kerf_jacobi_invert(&solver->jacobi, &graph, solver->r, error));
  *made = kerf_jacobi_linear(&solver->jacobi);
  return kerf_graph_run(solver->context, &graph, error);
}

/* The order falls to 1, and then the mesh coarsens. BoomerAMG's matrix is made in double precision,
 * since its rows must sum to zero more nearly than its smallest eigenvalue. */
kerf_status poisson_preconditioner(poisson_solver *solver, poisson_solution *solution,
                                   kerf_linear *made, kerf_error *error) {
  const poisson_model *model = solver->model;
  if (model->spec->solver.type == POISSON_JACOBI)
    return make_jacobi(solver, made, error);
  if (model->spec->solver.type == POISSON_DIRECT)
    return poisson_direct_create(solver, made, error);
  kerf_level levels[LEVEL_LIMIT];
  poisson_grid grid = solver->grid;
  KERF_TAKE(&solver->context->pool, solution->levels, LEVEL_LIMIT, error);
  solution->cycle_precision = solver->plan.single_cycle ? "f32" : "f64";
  for (bool is_last = false; !is_last;) {
    const int order = grid.numbering.order, count = solution->level_count++;
    kerf_operator *op = NULL;
    is_last = order == 1 && grid.part == model->meshes;
    KERF_TAKE(&solver->context->pool, op, 1, error);
    KERF_TRY(poisson_operator_create(solver, &grid, POISSON_CYCLE,
                                     solver->plan.single_cycle && !is_last, op, error));
    levels[count] = (kerf_level){op, grid.free, grid.part->mesh,
                                 .smoothing = is_last ? 0 : poisson_smoothing(model, order)};
    solution->levels[count] = (poisson_level_facts){
        order, levels[count].smoothing, (int64_t)kerf_comm_sum(grid.numbering.cell_count),
        kerf_numbering_total(&grid.numbering)};
    if (!is_last)
      KERF_TRY(poisson_grid_create(solver, grid.part - (order == 1),
                                   order > 1 ? problem_coarser_order(order) : 1, &grid, error));
  }
  return kerf_multigrid_create(levels, solution->level_count,
                               solver->plan.single_cycle ? KERF_F32 : KERF_F64, made, error);
}
