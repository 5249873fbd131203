/* The ranks give their parts of the matrix, which MUMPS sums. Vectors pass through the first. */
#include "runtime/solve/mumps.h"

#include "runtime/base/blas.h"
#include "runtime/base/host.h"
#include "runtime/comm/world.h"

#include <dmumps_c.h>
#include <math.h>
#include <omp.h>
#include <zmumps_c.h>

/* As MUMPS's manual counts them, from 1. */
#define ICNTL(self, i) (self)->id.real.icntl[(i)-1]
#define INFO(self, i) (self)->id.real.info[(i)-1]
#define INFOG(self, i) (self)->id.real.infog[(i)-1]
#define RINFOG(self, i) (self)->id.real.rinfog[(i)-1]

enum { START = -1, END = -2, ANALYZE = 1, FACTOR = 2, SOLVE = 3 };                /* jobs */
enum { MATCHING = 6, ORDERING = 7, PAIRING = 12, SLACK = 14, DISTRIBUTION = 18 }; /* controls */
enum { AMF = 2, PORD = 4 };                    /* orderings: minimum fill, and nested dissection */
enum { FIRST_SLACK = 20, SLACK_LIMIT = 5000 }; /* percent, for pivots that must be delayed */

/* With fewer operations for each entry of the factors, the fronts are too small to share. */
static const double THREADED_INTENSITY = 1000;

/* PORD saves about half of AMF's operations, if there are so many for each entry of the matrix. It
 * never saves so much memory as the second factor. */
static const double DISSECTED_INTENSITY = 1e4, HOPELESS_SHORTAGE = 8;

/* The real operations for each unknown, in all factorisations, at which that repays PORD's time. */
static const double REPAYING_WORK = 5e5;

struct kerf_mumps {
  union { /* they differ only in what their pointers point to */
    DMUMPS_STRUC_C real;
    ZMUMPS_STRUC_C complex_valued;
  } id;
  const kerf_reduced *system;
  kerf_direct_facts *facts;
  MPI_Comm ranks;
  bool started;
  int *counts, *starts;            /* [rank]: of its scalars in `whole` */
  double *whole;                   /* a vector, on the first rank */
  double other_bytes, first_bytes; /* on this rank: not MUMPS's, and its own with the first slack */
  double allowed_bytes;
  const char *bound; /* what allows no more */
};

_Static_assert(sizeof(DMUMPS_STRUC_C) == sizeof(ZMUMPS_STRUC_C), "the two layouts must agree");

static void run(kerf_mumps *self, int job, int threads) {
  const int before = kerf_blas_use_threads(threads);
  self->id.real.job = job;
  if (self->system->width == 2)
    zmumps_c(&self->id.complex_valued);
  else
    dmumps_c(&self->id.real);
  kerf_blas_use_threads(before);
}

static void release(void *context) {
  kerf_mumps *self = context;
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended || kerf_comm_is_abandoned())
    return;
  if (self->started)
    run(self, END, 1);
  MPI_Comm_free(&self->ranks);
}

static kerf_status check(const kerf_mumps *self, const char *action, kerf_error *error) {
  const int code = INFOG(self, 1);
  if (code >= 0)
    return KERF_OK;
  if (code == -6 || code == -10) {
    self->facts->breakdowns++;
    return KERF_FAIL(error, "the system is singular: a pivot is zero. " KERF_SINGULAR_ADVICE);
  }
  if (code == -5 || code == -7 || code == -13)
    return KERF_FAIL(error,
                     "too little memory for MUMPS to %s %d unknowns; use more machines, a coarser "
                     "mesh or a lower order",
                     action, self->system->size);
  return KERF_FAIL(error, "MUMPS cannot %s %d unknowns: INFOG(1) = %d and INFOG(2) = %d", action,
                   self->system->size, code, INFOG(self, 2));
}

static double needed_bytes(const kerf_mumps *self) {
  return self->other_bytes +
         self->first_bytes * (100.0 + ICNTL(self, SLACK)) / (100.0 + FIRST_SLACK);
}

static void lower_allowance(kerf_mumps *self, double bytes, const char *bound) {
  if (bytes >= self->allowed_bytes)
    return;
  self->allowed_bytes = fmax(0, bytes);
  self->bound = bound;
}

/* The ranks on a machine share its free memory in proportion to their needs. */
static void find_allowance(kerf_mumps *self) {
  const double needed = needed_bytes(self), free = (double)kerf_host_available("");
  double together = 0;
  MPI_Comm machine;
  MPI_Comm_split_type(self->ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Allreduce(&needed, &together, 1, MPI_DOUBLE, MPI_SUM, machine);
  MPI_Comm_free(&machine);
  self->allowed_bytes = INFINITY;
  lower_allowance(self, together > 0 ? free * (needed / together) : free, "free memory");
  lower_allowance(
      self, (double)kerf_host_mappable() - (double)KERF_BLAS_BUFFER_BYTES * omp_get_max_threads(),
      "ulimit");
  if (self->system->spec.memory_limit > 0)
    lower_allowance(self, self->system->spec.memory_limit, "the memory limit");
}

static kerf_status check_memory(const kerf_mumps *self, kerf_error *error) {
  kerf_status status = KERF_OK;
  if (needed_bytes(self) > self->allowed_bytes)
    status = KERF_FAIL(error,
                       "too little memory for the factors: %d unknowns after condensation need "
                       "%.3g GB on rank %d, and %s allows %.3g GB; use more machines, a coarser "
                       "mesh or a lower order",
                       self->system->size, 1e-9 * needed_bytes(self), kerf_rank(), self->bound,
                       1e-9 * self->allowed_bytes);
  return kerf_reduced_agree(self->system, status, error);
}

static kerf_status take_vector(kerf_pool *pool, kerf_mumps *self, kerf_error *error) {
  const kerf_reduced *system = self->system;
  int rank = 0, ranks = 0;
  MPI_Comm_rank(self->ranks, &rank);
  MPI_Comm_size(self->ranks, &ranks);
  KERF_TAKE(pool, self->counts, ranks, error);
  KERF_TAKE(pool, self->starts, ranks, error);
  KERF_TAKE(pool, self->whole, rank == 0 ? (size_t)system->size * system->width : 0, error);
  return kerf_pool_defer(pool, release, self, error);
}

static kerf_status start(kerf_mumps *self, kerf_error *error) {
  const kerf_reduced *system = self->system;
  const int count = system->own * system->width, first = system->first * system->width;
  DMUMPS_STRUC_C *id = &self->id.real;
  MPI_Gather(&count, 1, MPI_INT, self->counts, 1, MPI_INT, 0, self->ranks);
  MPI_Gather(&first, 1, MPI_INT, self->starts, 1, MPI_INT, 0, self->ranks);
  id->comm_fortran = (MUMPS_INT)MPI_Comm_c2f(self->ranks);
  id->par = 1; /* the first rank works too */
  id->sym = system->spec.symmetric ? 2 : 0;
  run(self, START, 1);
  KERF_TRY(check(self, "start on", error));
  self->started = true;
  for (int stream = 1; stream <= 4; stream++)
    ICNTL(self, stream) = 0; /* it prints nothing */
  ICNTL(self, MATCHING) = 0; /* these two would read values */
  ICNTL(self, PAIRING) = 1;
  ICNTL(self, SLACK) = FIRST_SLACK;
  ICNTL(self, DISTRIBUTION) = 3;
  id->n = id->lrhs = system->size;
  id->nnz_loc = system->count;
  id->irn_loc = system->rows;
  id->jcn_loc = system->columns;
  id->rhs = self->whole;
  id->nrhs = 1;
  return KERF_OK;
}

/* MUMPS gives a large count as minus its millions. */
static int64_t count_of(int reported) {
  return reported < 0 ? -1000000 * (int64_t)reported : reported;
}

static kerf_status order(kerf_mumps *self, int ordering, kerf_error *error) {
  kerf_direct_facts *facts = self->facts;
  ICNTL(self, ORDERING) = ordering;
  if (self->started)
    run(self, ANALYZE, 1);
  KERF_TRY(check(self, "order", error));
  self->first_bytes = 1e6 * INFO(self, 15);
  facts->ordering = ordering == PORD ? "PORD" : "AMF";
  facts->factor_entries = count_of(INFOG(self, 20));
  facts->flops = RINFOG(self, 1);
  facts->predicted_bytes = kerf_reduced_total(self->system, needed_bytes(self));
  find_allowance(self);
  return KERF_OK;
}

/* PORD ends the process if its graph is tiny or it runs out of memory, so AMF goes first. */
static bool is_worth_dissecting(const kerf_mumps *self) {
  const kerf_reduced *system = self->system;
  const double shortage = kerf_reduced_largest(system, needed_bytes(self) / self->allowed_bytes);
  const double work =
      self->facts->flops * system->width * system->width * fmax(1, system->spec.factorizations);
  return self->facts->flops > DISSECTED_INTENSITY * (double)self->facts->condensed_entries &&
         shortage < HOPELESS_SHORTAGE && (shortage > 1 || work > REPAYING_WORK * system->size);
}

kerf_status kerf_mumps_analyze(kerf_pool *pool, const kerf_reduced *system, double other_bytes,
                               kerf_direct_facts *facts, kerf_mumps **made, kerf_error *error) {
  KERF_TRY(kerf_comm_start(true, error));
  KERF_TAKE(pool, *made, 1, error);
  kerf_mumps *self = *made;
  *self = (kerf_mumps){.system = system, .facts = facts, .other_bytes = other_bytes};
  MPI_Comm_dup(system->spec.numbering->spread ? MPI_COMM_WORLD : MPI_COMM_SELF, &self->ranks);
  KERF_TRY(kerf_reduced_agree(system, take_vector(pool, self, error), error));
  if (system->size > 0) /* MUMPS refuses an empty matrix */
    KERF_TRY(start(self, error));
  KERF_TRY(order(self, AMF, error));
  if (is_worth_dissecting(self))
    KERF_TRY(order(self, PORD, error));
  return check_memory(self, error);
}

static bool lacks_workspace(const kerf_mumps *self) {
  const int code = INFOG(self, 1);
  return code == -8 || code == -9 || code == -17 || code == -20;
}

kerf_status kerf_mumps_factor(kerf_mumps *self, kerf_error *error) {
  kerf_direct_facts *facts = self->facts;
  const bool threaded = facts->flops > THREADED_INTENSITY * (double)facts->factor_entries;
  self->id.real.a_loc = self->system->values;
  while (self->started) {
    KERF_TRY(check_memory(self, error));
    run(self, FACTOR, threaded ? omp_get_max_threads() : 1);
    if (!lacks_workspace(self) || ICNTL(self, SLACK) > SLACK_LIMIT)
      break;
    ICNTL(self, SLACK) = 2 * ICNTL(self, SLACK) + FIRST_SLACK;
    facts->retries++;
  }
  KERF_TRY(check(self, "factorise", error));
  facts->factor_entries = count_of(INFOG(self, 29));
  facts->flops = RINFOG(self, 3);
  facts->factor_bytes = kerf_reduced_total(self->system, self->other_bytes + 1e6 * INFO(self, 16));
  return KERF_OK;
}

kerf_status kerf_mumps_solve(kerf_mumps *self, double *own, kerf_error *error) {
  const int count = self->system->own * self->system->width;
  if (!self->started)
    return KERF_OK;
  MPI_Gatherv(own, count, MPI_DOUBLE, self->whole, self->counts, self->starts, MPI_DOUBLE, 0,
              self->ranks);
  run(self, SOLVE, 1);
  KERF_TRY(check(self, "solve for", error));
  MPI_Scatterv(self->whole, self->counts, self->starts, MPI_DOUBLE, own, count, MPI_DOUBLE, 0,
               self->ranks);
  return KERF_OK;
}
