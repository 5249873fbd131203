/* hypre's rows are the entries that this rank owns. That of a fixed value has only its diagonal. */
#include <kerf/multigrid.h>

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

enum { CYCLES = 2 };

typedef struct {
  const kerf_space *space;
  MPI_Comm ranks; /* its own, so that hypre's messages meet no other */
  HYPRE_Int count;
  HYPRE_BigInt *ids;     /* [entry] */
  double *free, *values; /* [owned entry] */
  HYPRE_IJMatrix matrix;
  HYPRE_IJVector vectors[2]; /* b and x */
  HYPRE_Solver solver;
  void *objects[3]; /* the same three, as the solver takes them */
} boomer;

static void release(void *context) {
  boomer *self = context;
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended)
    return;
  if (self->solver)
    HYPRE_BoomerAMGDestroy(self->solver);
  for (int i = 0; i < 2 && self->vectors[i]; i++)
    HYPRE_IJVectorDestroy(self->vectors[i]);
  if (self->matrix)
    HYPRE_IJMatrixDestroy(self->matrix);
  MPI_Comm_free(&self->ranks);
}

static kerf_status check(const char *action, kerf_error *error) {
  char cause[256] = "";
  const HYPRE_Int code = HYPRE_GetError();
  HYPRE_DescribeError(code, cause);
  HYPRE_ClearAllErrors();
  return code ? KERF_FAIL(error, "hypre cannot %s: %s", action, cause) : KERF_OK;
}

static kerf_status number_rows(boomer *self, kerf_pool *scratch, HYPRE_BigInt *first,
                               kerf_error *error) {
  const kerf_numbering *numbering = &self->space->numbering;
  const int each = self->space->components;
  const int64_t own = numbering->node_count - numbering->foreign_count;
  const int64_t before = numbering->spread ? kerf_comm_before(own) : 0;
  const int64_t total = kerf_numbering_total(numbering) * each;
  int64_t *ids = NULL;
  if (total != (HYPRE_BigInt)total)
    return KERF_REFUSE(
        error,
        "the coarsest level has %lld unknowns, too many for this hypre; start from a "
        "coarser mesh, and refine it",
        (long long)total);
  KERF_TAKE(scratch, ids, numbering->node_count, error);
  KERF_TAKE(&self->space->context->pool, self->ids, self->space->size, error);
  KERF_TRY(kerf_numbering_global(numbering, ids, error));
  for (int64_t i = 0; i < self->space->size; i++)
    self->ids[i] = (HYPRE_BigInt)(ids[i / each] * each + i % each);
  *first = (HYPRE_BigInt)(before * each);
  return KERF_OK;
}

/* A shared row gets a part from each rank. Its entries are moved up in place. */
static kerf_status fill_matrix(const boomer *self, kerf_pool *scratch, const kerf_operator *op,
                               const double *free, kerf_error *error) {
  kerf_matrix own;
  HYPRE_Int *counts = NULL;
  HYPRE_BigInt *columns = NULL;
  KERF_TRY(kerf_operator_assemble(op, scratch, &own, error));
  KERF_TAKE(scratch, counts, own.row_count, error);
  KERF_TAKE(scratch, columns, own.starts[own.row_count], error);
  for (int64_t row = 0, next = 0; row < own.row_count; row++)
    for (int64_t k = own.starts[row]; k < own.starts[row + 1]; k++)
      if (own.columns[k] == row || (free[row] && free[own.columns[k]])) {
        columns[next] = self->ids[own.columns[k]];
        own.values[next++] = own.values[k];
        counts[row]++;
      }
  HYPRE_IJMatrixSetObjectType(self->matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(self->matrix);
  HYPRE_IJMatrixAddToValues(self->matrix, (HYPRE_Int)own.row_count, counts, self->ids, columns,
                            own.values);
  HYPRE_IJMatrixAssemble(self->matrix);
  return check("take the coarsest matrix", error);
}

/* A fixed count of cycles whose sweeps up mirror those down is linear and symmetric, as CG needs.
 */
static void choose_method(HYPRE_Solver solver, const kerf_space *space) {
  enum { HMIS = 10, EXTENDED_I = 6, L1_FORWARD = 13, L1_BACKWARD = 14, L1_SYMMETRIC = 8 };
  HYPRE_BoomerAMGSetMaxIter(solver, CYCLES);
  HYPRE_BoomerAMGSetTol(solver, 0);
  HYPRE_BoomerAMGSetCoarsenType(solver, HMIS);
  HYPRE_BoomerAMGSetInterpType(solver, EXTENDED_I);
  HYPRE_BoomerAMGSetPMaxElmts(solver, 4);
  HYPRE_BoomerAMGSetStrongThreshold(
      solver, kerf_shapes[space->numbering.shape].dimension == 2 ? 0.25 : 0.5);
  HYPRE_BoomerAMGSetNumFunctions(solver, space->components);
  HYPRE_BoomerAMGSetRelaxType(solver, L1_SYMMETRIC);
  HYPRE_BoomerAMGSetCycleRelaxType(solver, L1_FORWARD, 1);
  HYPRE_BoomerAMGSetCycleRelaxType(solver, L1_BACKWARD, 2);
}

static kerf_status set_up(boomer *self, kerf_pool *scratch, const kerf_operator *op,
                          const double *free, kerf_error *error) {
  kerf_pool *pool = &self->space->context->pool;
  HYPRE_BigInt first = 0;
  KERF_TRY(number_rows(self, scratch, &first, error));
  KERF_TAKE(pool, self->free, self->count, error);
  KERF_TAKE(pool, self->values, self->count, error);
  for (HYPRE_Int i = 0; i < self->count; i++)
    self->free[i] = free[self->space->ownership.first + i];
  const HYPRE_BigInt last = first + self->count - 1;
  HYPRE_IJMatrixCreate(self->ranks, first, last, first, last, &self->matrix);
  KERF_TRY(fill_matrix(self, scratch, op, free, error));
  HYPRE_IJMatrixGetObject(self->matrix, &self->objects[0]);
  for (int i = 0; i < 2; i++) {
    HYPRE_IJVectorCreate(self->ranks, first, last, &self->vectors[i]);
    HYPRE_IJVectorSetObjectType(self->vectors[i], HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(self->vectors[i]);
    HYPRE_IJVectorAssemble(self->vectors[i]);
    HYPRE_IJVectorGetObject(self->vectors[i], &self->objects[i + 1]);
  }
  HYPRE_BoomerAMGCreate(&self->solver);
  choose_method(self->solver, self->space);
  HYPRE_BoomerAMGSetup(self->solver, self->objects[0], self->objects[1], self->objects[2]);
  return check("set up BoomerAMG", error);
}

/* Other ranks' entries get zero, so the sum over the ranks brings the owner's. */
static kerf_status solve(const void *context, kerf_array b, kerf_array x, kerf_error *error) {
  const boomer *self = context;
  const int64_t first = self->space->ownership.first;
  for (HYPRE_Int i = 0; i < self->count; i++)
    self->values[i] = self->free[i] ? kerf_array_get(&b, first + i) : 0;
  HYPRE_IJVectorSetValues(self->vectors[0], self->count, self->ids + first, self->values);
  HYPRE_ParVectorSetConstantValues(self->objects[2], 0);
  HYPRE_BoomerAMGSolve(self->solver, self->objects[0], self->objects[1], self->objects[2]);
  HYPRE_IJVectorGetValues(self->vectors[1], self->count, self->ids + first, self->values);
  for (int64_t i = 0; i < x.count; i++)
    kerf_array_set(&x, i, i < first ? 0 : self->free[i - first] * self->values[i - first]);
  return check("run BoomerAMG", error);
}

static kerf_status record(const void *context, kerf_graph *graph, kerf_array u, kerf_array out,
                          kerf_error *error) {
  const kerf_space *space = ((const boomer *)context)->space;
  KERF_TRY(kerf_graph_call(space->context, graph, (kerf_call){"BoomerAMG", solve, context, u, out},
                           error));
  KERF_TRY(kerf_space_send(space, graph, out, error));
  return kerf_space_collect(space, graph, out, error);
}

kerf_status kerf_amg_create(const kerf_operator *op, const double *free, const kerf_space *space,
                            kerf_linear *made, kerf_error *error) {
  kerf_pool *pool = &space->context->pool, scratch = {0};
  boomer *self = NULL;
  KERF_TRY(kerf_comm_start(true, error));
  HYPRE_Init();
  KERF_TAKE(pool, self, 1, error);
  *self = (boomer){.space = space, .count = (HYPRE_Int)(space->size - space->ownership.first)};
  MPI_Comm_dup(space->ownership.spread ? MPI_COMM_WORLD : MPI_COMM_SELF, &self->ranks);
  KERF_TRY(kerf_pool_defer(pool, release, self, error));
  *made = (kerf_linear){record, self, space->ownership, true};
  const kerf_status status = set_up(self, &scratch, op, free, error);
  kerf_pool_release(&scratch);
  return status;
}
