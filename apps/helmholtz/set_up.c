/* The operator, the terms of its matrix, and the graphs that every solve replays. */
#include "apps/helmholtz/solver.h"

#include "apps/problem/nodes.h"

#include <kerf/system.h>
#include <string.h>

static void position_of(const void *context, kerf_index cell, int node, double point[3]) {
  const helmholtz_solver *solver = context;
  const kerf_mesh *mesh = solver->model->mesh;
  if (mesh->degree > 1)
    kerf_mesh_position(mesh, cell, solver->map.nodes[node], point);
  else
    memcpy(point, mesh->vertices[kerf_mesh_corners(mesh, cell)[node]], sizeof *mesh->vertices);
}

static bool is_fixed(const helmholtz_model *model, kerf_index side) {
  return model->walls[side] != HELMHOLTZ_NONE &&
         helmholtz_wall_fixes(model->spec, helmholtz_wall_type(model->spec, model->walls[side]));
}

static bool absorbs(const helmholtz_model *model, kerf_index side) {
  return model->walls[side] != HELMHOLTZ_NONE &&
         helmholtz_wall_type(model->spec, model->walls[side]) == HELMHOLTZ_ABSORBING;
}

/* In the order of physics.lua. */
static void properties_of(const void *context, kerf_index cell, int face, double *values) {
  const helmholtz_solver *solver = context;
  const helmholtz_model *model = solver->model;
  const kerf_index side = kerf_mesh_face_stride(model->mesh) * cell + face;
  const helmholtz_medium medium =
      face < 0 ? solver->media[model->materials[cell]]
               : (helmholtz_medium){absorbs(model, side), helmholtz_is_lit(model, side)};
  values[0] = creal(medium.a);
  values[1] = cimag(medium.a);
  values[2] = creal(medium.b);
  values[3] = cimag(medium.b);
}

static kerf_status make_operator(helmholtz_solver *solver, kerf_error *error) {
  const helmholtz_model *model = solver->model;
  kerf_index *sides = NULL, count = 0;
  KERF_TAKE(&solver->context->pool, sides, kerf_mesh_side_count(model->mesh), error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++)
    if (absorbs(model, side) || (helmholtz_is_lit(model, side) && !is_fixed(model, side)))
      sides[count++] = side;
  solver->wanted =
      (kerf_operator_spec){.name = HELMHOLTZ_OPERATOR,
                           .numbering = &solver->numbering,
                           .position = position_of,
                           .context = solver,
                           .parameters = (const double *)&solver->parameters,
                           .parameter_count = sizeof solver->parameters / sizeof(double),
                           .properties = properties_of,
                           .sides = sides,
                           .side_count = count,
                           .exchange = model->spec->parallel.exchange,
                           .staging = model->spec->parallel.staging};
  KERF_TRY(kerf_operator_create(solver->context, &solver->wanted, &solver->op, error));
  KERF_TRY(kerf_operator_vector(&solver->op, &solver->x, error));
  KERF_TRY(kerf_operator_vector(&solver->op, &solver->r, error));
  return kerf_operator_apply(&solver->op, &solver->applying, solver->x, solver->r, error);
}

typedef struct {
  kerf_pool *pool;
  kerf_term *terms;
  int count;
} listing;

/* Adds the members that an item owns, unless no rank has any. */
static kerf_status add_term(listing *list, kerf_term term, const problem_shares *shares, int item,
                            kerf_error *error) {
  if (shares->totals[item] == 0)
    return KERF_OK;
  term.members = shares->members + shares->starts[item];
  term.count = problem_share_size(shares, item);
  KERF_FORMAT(list->pool, term.label, error, "%s", term.label);
  list->terms[list->count++] = term;
  return KERF_OK;
}

/* A wall that leaves u free adds nothing to the matrix. */
static kerf_status make_assembly(helmholtz_solver *solver, kerf_error *error) {
  const helmholtz_model *model = solver->model;
  const helmholtz_case *spec = model->spec;
  listing list = {.pool = &solver->context->pool};
  problem_shares cells, sides;
  KERF_TRY(problem_share_out(list.pool, model->materials, model->mesh->cell_count,
                             spec->material_count, &cells, error));
  KERF_TRY(problem_share_out(list.pool, model->walls, kerf_mesh_side_count(model->mesh),
                             spec->boundary_count + 1, &sides, error));
  KERF_TAKE(list.pool, list.terms, spec->material_count + spec->boundary_count + 1, error);
  for (int i = 0; i < spec->material_count; i++) {
    const case_phrase label = case_place(spec->materials[i].entry);
    KERF_TRY(add_term(&list, (kerf_term){.kind = KERF_TERM_CELLS, .label = label.text}, &cells, i,
                      error));
  }
  for (int i = 0; i <= spec->boundary_count; i++) {
    const helmholtz_wall type = helmholtz_wall_type(spec, i);
    const case_phrase label = i < spec->boundary_count
                                  ? case_place(spec->boundaries[i].on->value->parent)
                                  : (case_phrase){"conductors"};
    const kerf_term term = {.kind = type == HELMHOLTZ_ABSORBING ? KERF_TERM_SIDES : KERF_TERM_FIXED,
                            .label = label.text};
    if (type == HELMHOLTZ_ABSORBING || helmholtz_wall_fixes(spec, type))
      KERF_TRY(add_term(&list, term, &sides, i, error));
  }
  KERF_TRY(kerf_assembly_create(&solver->op, &solver->wanted, list.terms, list.count,
                                &solver->assembly, error));
  return kerf_assembly_record(&solver->assembly, &solver->assembling, solver->x, error);
}

/* places[axis][node] sums a node's place over the lit walls that fix it, and places[2] counts them.
 * A rank may have such a node and none of its walls. */
static kerf_status sum_pins(const helmholtz_solver *solver, double *const places[3],
                            kerf_error *error) {
  const kerf_mesh *mesh = solver->model->mesh;
  const kerf_numbering *numbering = &solver->numbering;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    const kerf_index cell = kerf_mesh_side_cell(mesh, side);
    if (!is_fixed(solver->model, side) || !helmholtz_is_lit(solver->model, side))
      continue;
    for (int i = 0; i <= numbering->order; i++) {
      const int node =
          kerf_lattice_face_node(mesh->shape, numbering->order, kerf_mesh_side_face(mesh, side), i);
      double point[3];
      kerf_mesh_position(mesh, cell, solver->basis.nodes[node], point);
      point[2] = 1;
      for (int d = 0; d < 3; d++)
        places[d][numbering->indices[(int64_t)cell * numbering->cell_nodes + node]] += point[d];
    }
  }
  for (int d = 0; d < 3; d++)
    KERF_TRY(kerf_numbering_sum(numbering, places[d], error));
  return KERF_OK;
}

static kerf_status list_pins(helmholtz_solver *solver, kerf_pool *scratch, kerf_error *error) {
  const kerf_index nodes = solver->numbering.node_count;
  double *places[3] = {NULL};
  kerf_index count = 0;
  for (int d = 0; d < 3; d++)
    KERF_TAKE(scratch, places[d], nodes, error);
  KERF_TRY(sum_pins(solver, places, error));
  for (kerf_index node = 0; node < nodes; node++)
    count += places[2][node] > 0;
  KERF_TAKE(&solver->context->pool, solver->pins, count, error);
  for (kerf_index node = 0; node < nodes; node++)
    if (places[2][node] > 0)
      solver->pins[solver->pin_count++] = (helmholtz_pin){
          node, {places[0][node] / places[2][node], places[1][node] / places[2][node]}};
  return KERF_OK;
}

static kerf_status discretise(helmholtz_solver *solver, kerf_error *error) {
  const helmholtz_case *spec = solver->model->spec;
  const kerf_mesh *mesh = solver->model->mesh;
  kerf_pool *pool = &solver->context->pool, scratch = {0};
  KERF_TRY(kerf_basis_create(pool, mesh->shape, spec->order, &solver->basis, error));
  KERF_TRY(kerf_basis_create(pool, mesh->shape, mesh->degree, &solver->map, error));
  KERF_TRY(kerf_number_mesh(pool, mesh, spec->order, &solver->numbering, error));
  solver->dofs = kerf_numbering_total(&solver->numbering);
  KERF_TAKE(pool, solver->media, spec->material_count, error);
  KERF_TAKE(pool, solver->u, solver->numbering.node_count, error);
  KERF_TAKE(pool, solver->load, solver->numbering.node_count, error);
  KERF_TAKE(pool, solver->held, solver->numbering.node_count, error);
  const kerf_status status = list_pins(solver, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

static kerf_status analyse(helmholtz_solver *solver, kerf_error *error) {
  const helmholtz_case *spec = solver->model->spec;
  const kerf_direct_spec wanted = {.numbering = &solver->numbering,
                                   .matrix = &solver->matrix,
                                   .fixed = solver->assembly.fixed,
                                   .symmetric = true,
                                   .memory_limit = spec->solver.memory_limit,
                                   .factorizations = helmholtz_matrix_count(spec)};
  const double start = kerf_clock_seconds();
  const kerf_status status =
      kerf_direct_analyze(&solver->context->pool, &wanted, &solver->direct, error);
  if (status != KERF_OK) {
    kerf_error_prefix(error, "%s%s", case_path(spec->file),
                      spec->solver.memory_limit > 0 ? ": with solver.memory_gb" : "");
    return status;
  }
  solver->analysis_seconds = kerf_comm_max(kerf_clock_seconds() - start);
  return KERF_OK;
}

kerf_status helmholtz_set_up(kerf_context *context, const helmholtz_model *model,
                             helmholtz_solver *solver, kerf_error *error) {
  const double start = kerf_clock_seconds();
  *solver = (helmholtz_solver){.context = context, .model = model};
  KERF_TRY(discretise(solver, error));
  helmholtz_tune(solver, 0);
  KERF_TRY(make_operator(solver, error));
  KERF_TRY(make_assembly(solver, error));
  solver->set_up_seconds = kerf_comm_max(kerf_clock_seconds() - start);
  KERF_TRY(helmholtz_fill(solver, &solver->first, error));
  solver->entries = (int64_t)kerf_comm_sum((double)solver->matrix.starts[solver->matrix.row_count]);
  return analyse(solver, error);
}
