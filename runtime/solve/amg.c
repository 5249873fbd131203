/* hypre's rows are the entries that this rank owns. That of a fixed value has only its diagonal. */
#include <kerf/multigrid.h>

#include "runtime/base/host.h"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <float.h>
#include <math.h>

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
  HYPRE_BigInt first;
  kerf_level level;
  bool singular; /* hypre's last level has been, so it is smoothed and not eliminated */
  HYPRE_IJVector rotations[3];
  HYPRE_ParVector modes[3];  /* likewise */
  kerf_matrix own;           /* this rank's cells' part, */
  kerf_assembler *assembler; /* which is kept if there are updates */
} boomer;

static void release_solver(boomer *self) {
  if (self->solver)
    HYPRE_BoomerAMGDestroy(self->solver);
  for (int i = 0; i < 3 && self->rotations[i]; i++)
    HYPRE_IJVectorDestroy(self->rotations[i]);
  self->solver = NULL;
  self->rotations[0] = NULL;
}

/* What depends on the matrix. */
static void release_cycles(boomer *self) {
  release_solver(self);
  if (self->matrix)
    HYPRE_IJMatrixDestroy(self->matrix);
  self->matrix = NULL;
}

static void release(void *context) {
  boomer *self = context;
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended)
    return;
  release_cycles(self);
  for (int i = 0; i < 2 && self->vectors[i]; i++)
    HYPRE_IJVectorDestroy(self->vectors[i]);
  MPI_Comm_free(&self->ranks);
}

static kerf_status check(const char *action, kerf_error *error) {
  char cause[256] = "";
  const HYPRE_Int code = HYPRE_GetError();
  HYPRE_DescribeError(code, cause);
  HYPRE_ClearAllErrors();
  return code ? KERF_FAIL(error, "hypre cannot %s: %s", action, cause) : KERF_OK;
}

/* hypre aborts without memory, or is killed. Assembly and set-up were measured to take at least so
 * many bytes a node at order 1, times the square of the components. */
static kerf_status check_memory(const kerf_space *space, kerf_error *error) {
  const bool spread = space->ownership.spread;
  const int each = space->components, sharing = spread ? kerf_local_ranks() : 1;
  const double unknowns = (double)kerf_numbering_total(&space->numbering) * each;
  const double needed = (kerf_shapes[space->numbering.shape].dimension == 2 ? 400 : 1000) * each *
                        unknowns * sharing / (spread ? kerf_ranks() : 1);
  double shortest[2] = {kerf_host_room(sharing), needed};
  if (spread)
    kerf_comm_best(needed - shortest[0], shortest, sizeof shortest);
  if (shortest[1] <= shortest[0])
    return KERF_OK;
  return KERF_REFUSE(error,
                     "the coarsest level of multigrid has %.0f unknowns, for which BoomerAMG needs "
                     "over %.3g GB of memory on the host, and %.3g GB are free; use fewer cells "
                     "of a higher order, or more machines",
                     unknowns, 1e-9 * shortest[1], 1e-9 * shortest[0]);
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
static kerf_status fill_matrix(boomer *self, kerf_pool *scratch, kerf_error *error) {
  if (!self->assembler)
    KERF_TRY(kerf_operator_assemble(self->level.op, scratch, &self->own, error));
  const kerf_matrix own = self->own;
  const double *free = self->level.free;
  HYPRE_Int *counts = NULL;
  HYPRE_BigInt *columns = NULL;
  KERF_TAKE(scratch, counts, own.row_count, error);
  KERF_TAKE(scratch, columns, own.starts[own.row_count], error);
  for (int64_t row = 0, next = 0; row < own.row_count; row++)
    for (int64_t k = own.starts[row]; k < own.starts[row + 1]; k++)
      if (own.columns[k] == row || (free[row] && free[own.columns[k]])) {
        columns[next] = self->ids[own.columns[k]];
        own.values[next++] = free[row] || own.values[k] != 0 ? own.values[k] : 1;
        counts[row]++;
      }
  HYPRE_IJMatrixSetObjectType(self->matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixSetRowSizes(self->matrix, counts + self->space->ownership.first);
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

static void *create_vector(const boomer *self, const double *values, HYPRE_IJVector *vector) {
  void *object = NULL;
  HYPRE_IJVectorCreate(self->ranks, self->first, self->first + self->count - 1, vector);
  HYPRE_IJVectorSetObjectType(*vector, HYPRE_PARCSR);
  HYPRE_IJVectorInitialize(*vector);
  if (values)
    HYPRE_IJVectorSetValues(*vector, self->count, self->ids + self->space->ownership.first, values);
  HYPRE_IJVectorAssemble(*vector);
  HYPRE_IJVectorGetObject(*vector, &object);
  return object;
}

/* The coarse levels keep whole nodes, and gain unknowns that interpolate the rotations. */
static void add_rotations(boomer *self) {
  enum { ROW_SUM_NORM = 4, GLOBAL_MATRIX_2 = 2, ELIMINATION = 9, COARSEST = 300 };
  enum { L1_SYMMETRIC = 8, SWEEPS = 20 };
  double(*positions)[3] = self->level.positions + self->space->ownership.first / 3;
  for (int axis = 0; axis < 3; axis++) {
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    for (HYPRE_Int i = 0; i < self->count; i++)
      self->values[i] = self->free[i] * (i % 3 == next   ? -positions[i / 3][last]
                                         : i % 3 == last ? positions[i / 3][next]
                                                         : 0);
    self->modes[axis] = create_vector(self, self->values, &self->rotations[axis]);
  }
  HYPRE_BoomerAMGSetNodal(self->solver, ROW_SUM_NORM);
  HYPRE_BoomerAMGSetNodalDiag(self->solver, 1);
  HYPRE_BoomerAMGSetInterpVecVariant(self->solver, GLOBAL_MATRIX_2);
  HYPRE_BoomerAMGSetInterpVecQMax(self->solver, 4);
  HYPRE_BoomerAMGSetStrongThreshold(self->solver, 0.25);
  HYPRE_BoomerAMGSetMaxCoarseSize(self->solver, COARSEST); /* smaller levels bend too stiffly */
  if (self->singular)
    HYPRE_BoomerAMGSetCycleNumSweeps(self->solver, SWEEPS, 3);
  HYPRE_BoomerAMGSetCycleRelaxType(self->solver, self->singular ? L1_SYMMETRIC : ELIMINATION, 3);
  HYPRE_BoomerAMGSetInterpVectors(self->solver, 3, self->modes);
}

/* Where few entries are free, the rotations' unknowns may depend on each other. Elimination then
 * divides by rounding errors, which shows when the right side is scaled. */
static kerf_status find_singular(boomer *self, kerf_pool *scratch, kerf_error *error) {
  const HYPRE_BigInt *ids = self->ids + self->space->ownership.first;
  double *found[2] = {self->values, NULL}, size = 0, gap = 0;
  KERF_TAKE(scratch, found[1], self->count, error);
  for (int k = 0; k < 2; k++) {
    for (HYPRE_Int i = 0; i < self->count; i++)
      found[k][i] = self->free[i] * (k ? 3 : 1) * (1 + sin((double)ids[i]));
    HYPRE_IJVectorSetValues(self->vectors[0], self->count, ids, found[k]);
    HYPRE_ParVectorSetConstantValues(self->objects[2], 0);
    HYPRE_BoomerAMGSolve(self->solver, self->objects[0], self->objects[1], self->objects[2]);
    HYPRE_IJVectorGetValues(self->vectors[1], self->count, ids, found[k]);
  }
  HYPRE_ClearAllErrors();
  for (HYPRE_Int i = 0; i < self->count; i++) {
    const double own = fabs(found[1][i] / 3 - found[0][i]);
    size = fmax(size, isfinite(own) ? fabs(found[0][i]) : 0);
    gap = fmax(gap, isfinite(own) ? own : DBL_MAX);
  }
  const bool spread = self->space->ownership.spread;
  self->singular =
      (spread ? kerf_comm_max(gap) : gap) > 1e-3 * (spread ? kerf_comm_max(size) : size);
  return KERF_OK;
}

static kerf_status set_up_solver(boomer *self, kerf_error *error) {
  HYPRE_BoomerAMGCreate(&self->solver);
  choose_method(self->solver, self->space);
  if (self->level.positions)
    add_rotations(self);
  HYPRE_BoomerAMGSetup(self->solver, self->objects[0], self->objects[1], self->objects[2]);
  /* A coarse node that nothing interpolates from has empty rows for its rotations. hypre reports
   * them, and its smoothers and its elimination then pass over them. */
  if (self->level.positions && HYPRE_GetError() == (HYPRE_ERROR_ARG | 1 << 3))
    HYPRE_ClearAllErrors();
  enum { SOUND, REJECTED /* for its numbers */, STARVED };
  const int own = HYPRE_GetError() & HYPRE_ERROR_MEMORY ? STARVED
                  : HYPRE_GetError()                    ? REJECTED
                                                        : SOUND;
  const int worst = self->space->ownership.spread ? (int)kerf_comm_max(own) : own;
  self->space->context->breakdowns += worst == REJECTED;
  KERF_TRY(check("set up BoomerAMG", error));
  return worst == SOUND ? KERF_OK
                        : KERF_FAIL(error, "hypre cannot set up BoomerAMG on another rank");
}

static kerf_status set_up_cycles(boomer *self, kerf_pool *scratch, kerf_error *error) {
  const HYPRE_BigInt last = self->first + self->count - 1;
  HYPRE_IJMatrixCreate(self->ranks, self->first, last, self->first, last, &self->matrix);
  KERF_TRY(fill_matrix(self, scratch, error));
  kerf_pool_release(scratch); /* before the levels take their memory */
  HYPRE_IJMatrixGetObject(self->matrix, &self->objects[0]);
  KERF_TRY(set_up_solver(self, error));
  if (!self->level.positions || self->singular)
    return KERF_OK;
  KERF_TRY(find_singular(self, scratch, error));
  if (!self->singular)
    return KERF_OK;
  release_solver(self);
  return set_up_solver(self, error);
}

static kerf_status set_up(boomer *self, kerf_pool *scratch, kerf_error *error) {
  kerf_pool *pool = &self->space->context->pool;
  KERF_TRY(number_rows(self, scratch, &self->first, error));
  KERF_TAKE(pool, self->free, self->count, error);
  KERF_TAKE(pool, self->values, self->count, error);
  for (HYPRE_Int i = 0; i < self->count; i++)
    self->free[i] = self->level.free[self->space->ownership.first + i];
  for (int i = 0; i < 2; i++)
    self->objects[i + 1] = create_vector(self, NULL, &self->vectors[i]);
  if (self->level.deferred)
    return kerf_assembler_create(self->level.op, pool, &self->own, &self->assembler, error);
  return set_up_cycles(self, scratch, error);
}

/* Other ranks' entries get zero, so the sum over the ranks brings the owner's. */
static kerf_status solve(const void *context, kerf_array b, kerf_array x, kerf_error *error) {
  const boomer *self = context;
  const int64_t first = self->space->ownership.first;
  if (!self->solver)
    return KERF_FAIL(error, "BoomerAMG has not been set up; update it first");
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

kerf_status kerf_amg_create_on(const kerf_level *level, const kerf_space *space, kerf_linear *made,
                               kerf_error *error) {
  kerf_pool *pool = &space->context->pool, scratch = {0};
  boomer *self = NULL;
  if (level->positions && space->components != 3)
    return KERF_REFUSE(error, "rotations need 3 components, and the operator has %d",
                       space->components);
  KERF_TRY(kerf_comm_start(true, error));
  KERF_TRY(check_memory(space, error));
  HYPRE_Init();
  KERF_TAKE(pool, self, 1, error);
  *self = (boomer){
      .space = space, .level = *level, .count = (HYPRE_Int)(space->size - space->ownership.first)};
  MPI_Comm_dup(space->ownership.spread ? MPI_COMM_WORLD : MPI_COMM_SELF, &self->ranks);
  KERF_TRY(kerf_pool_defer(pool, release, self, error));
  *made = (kerf_linear){record, self, space->ownership, true};
  const kerf_status status = set_up(self, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status kerf_amg_create(const kerf_operator *op, const double *free, const kerf_space *space,
                            kerf_linear *made, kerf_error *error) {
  return kerf_amg_create_on(&(const kerf_level){op, .free = free}, space, made, error);
}

kerf_status kerf_amg_update(kerf_linear amg, kerf_error *error) {
  boomer *self = (boomer *)amg.self;
  kerf_pool scratch = {0};
  if (!self->assembler)
    KERF_TRY(kerf_assembler_create(self->level.op, &self->space->context->pool, &self->own,
                                   &self->assembler, error));
  KERF_TRY(kerf_assembler_fill(self->assembler, error));
  release_cycles(self);
  const kerf_status status = set_up_cycles(self, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
