/* The factors of the assembled matrix, as a preconditioner. One iteration then solves the system,
 * and the matrix-free operator is the judge of that. */
#include "apps/poisson/solver.h"

#include <kerf/assembly.h>

typedef struct {
  const poisson_solver *solver;
  kerf_operator op; /* in double precision */
  kerf_assembly assembly;
  kerf_matrix matrix;
  double *b, *x; /* [node] */
} inverse;

/* The cells are one term, and each Dirichlet or Robin condition is another. */
static kerf_status list_terms(const poisson_solver *solver, kerf_pool *scratch, kerf_term **terms,
                              int *count, kerf_error *error) {
  const poisson_case *spec = solver->model->spec;
  const poisson_mesh *part = solver->grid.part;
  const kerf_index side_count = kerf_mesh_side_count(part->mesh);
  kerf_index *sides = NULL;
  KERF_TAKE(scratch, *terms, spec->boundary_count + 1, error);
  KERF_TAKE(scratch, sides, side_count, error);
  (*terms)[(*count)++] = (kerf_term){KERF_TERM_CELLS, part->mesh->cell_count, NULL, "cells"};
  for (int item = 0; item < spec->boundary_count; item++) {
    const poisson_condition type = spec->boundaries[item].type;
    if (type == POISSON_NEUMANN)
      continue;
    kerf_term *term = &(*terms)[(*count)++];
    *term = type == POISSON_ROBIN ? (kerf_term){KERF_TERM_SIDES, 0, sides, "Robin"}
                                  : (kerf_term){KERF_TERM_FIXED, 0, sides, "Dirichlet"};
    for (kerf_index side = 0; side < side_count; side++)
      if (part->conditions[side] == item)
        sides[term->count++] = side;
    sides += term->count;
  }
  return KERF_OK;
}

static kerf_status assemble(inverse *self, kerf_pool *scratch, kerf_error *error) {
  const poisson_solver *solver = self->solver;
  const poisson_view view = {solver, &solver->grid};
  const kerf_operator_spec spec = poisson_operator_spec(&view, POISSON_OPERATOR, false);
  const kerf_operator *op = solver->x.scalar == KERF_F64 ? &solver->op : &self->op;
  kerf_graph graph = {0};
  kerf_term *terms = NULL;
  int count = 0;
  if (op == &self->op)
    KERF_TRY(kerf_operator_create(solver->context, &spec, &self->op, error));
  KERF_TRY(list_terms(solver, scratch, &terms, &count, error));
  KERF_TRY(kerf_assembly_create(op, &spec, terms, count, &self->assembly, error));
  KERF_TRY(kerf_assembly_record(&self->assembly, &graph, (kerf_array){0}, error));
  KERF_TRY(kerf_graph_run(solver->context, &graph, error));
  return kerf_assembly_download(&self->assembly, &solver->context->pool, &self->matrix, error);
}

static kerf_status substitute(const void *context, kerf_array b, kerf_array x, kerf_error *error) {
  const inverse *self = context;
  for (int64_t i = 0; i < b.count; i++)
    self->b[i] = self->assembly.fixed[i] ? 0 : kerf_array_get(&b, i);
  KERF_TRY(kerf_direct_solve(self->solver->direct, self->b, self->x, error));
  for (int64_t i = 0; i < x.count; i++)
    kerf_array_set(&x, i, self->x[i]);
  return KERF_OK;
}

static kerf_status record(const void *context, kerf_graph *graph, kerf_array u, kerf_array out,
                          kerf_error *error) {
  const inverse *self = context;
  return kerf_graph_call(self->solver->context, graph,
                         (kerf_call){"substitution", substitute, self, u, out}, error);
}

kerf_status poisson_direct_create(poisson_solver *solver, kerf_linear *made, kerf_error *error) {
  const poisson_case *spec = solver->model->spec;
  kerf_pool *pool = &solver->context->pool, scratch = {0};
  inverse *self = NULL;
  KERF_TAKE(pool, self, 1, error);
  KERF_TAKE(pool, self->b, solver->op.size, error);
  KERF_TAKE(pool, self->x, solver->op.size, error);
  self->solver = solver;
  *made = (kerf_linear){record, self, solver->op.space.ownership, true};
  kerf_status status = assemble(self, &scratch, error);
  kerf_pool_release(&scratch);
  const kerf_direct_spec wanted = {.numbering = &solver->grid.numbering,
                                   .matrix = &self->matrix,
                                   .fixed = self->assembly.fixed,
                                   .symmetric = !spec->has_velocity,
                                   .memory_limit = 1e9 * spec->solver.memory_gb};
  if (status == KERF_OK)
    status = kerf_direct_analyze(pool, &wanted, &solver->direct, error);
  if (status != KERF_OK)
    kerf_error_prefix(error, "%s: the direct solver", case_path(spec->file));
  return status;
}
