/* The factors of the assembled matrix, as a preconditioner. One iteration then solves the system,
 * and the matrix-free operator is the judge of that. */
#include "apps/poisson/solver.h"

#include "apps/problem/substitution.h"

#include <kerf/assembly.h>

typedef struct {
  const poisson_solver *solver;
  kerf_operator op; /* in double precision */
  kerf_assembly assembly;
  kerf_matrix matrix;
} assembled;

/* The cells are one term, and each Dirichlet or Robin condition is another. */
static kerf_status list_terms(const poisson_solver *solver, kerf_pool *scratch, kerf_term **terms,
                              int *count, kerf_error *error) {
  const poisson_case *spec = solver->model->spec;
  const poisson_mesh *part = solver->grid.part;
  problem_shares sides;
  KERF_TRY(problem_share_out(scratch, part->conditions, kerf_mesh_side_count(part->mesh),
                             spec->boundary_count, &sides, error));
  KERF_TAKE(scratch, *terms, spec->boundary_count + 1, error);
  (*terms)[(*count)++] = (kerf_term){KERF_TERM_CELLS, part->mesh->cell_count, NULL, "cells"};
  for (int item = 0; item < spec->boundary_count; item++) {
    const poisson_condition type = spec->boundaries[item].type;
    const bool robin = type == POISSON_ROBIN;
    if (type != POISSON_NEUMANN)
      (*terms)[(*count)++] =
          (kerf_term){robin ? KERF_TERM_SIDES : KERF_TERM_FIXED, problem_share_size(&sides, item),
                      sides.members + sides.starts[item], robin ? "Robin" : "Dirichlet"};
  }
  return KERF_OK;
}

static kerf_status assemble(assembled *self, kerf_pool *scratch, kerf_error *error) {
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

kerf_status poisson_direct_create(poisson_solver *solver, kerf_linear *made, kerf_error *error) {
  const poisson_case *spec = solver->model->spec;
  kerf_pool scratch = {0};
  assembled *self = NULL;
  KERF_TAKE(&solver->context->pool, self, 1, error);
  self->solver = solver;
  const kerf_status status = assemble(self, &scratch, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  const kerf_direct_spec wanted = {.numbering = &solver->grid.numbering,
                                   .matrix = &self->matrix,
                                   .fixed = self->assembly.fixed,
                                   .symmetric = !spec->has_velocity,
                                   .memory_limit = 1e9 * spec->solver.memory_gb};
  return problem_substitution_create(spec->file, &solver->op, &wanted, solver->grid.free,
                                     &solver->direct, made, error);
}
