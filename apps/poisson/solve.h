/* From a model to its solution. All calls are collective, but for poisson_solution_at. */
#ifndef POISSON_SOLVE_H
#define POISSON_SOLVE_H

#include "apps/poisson/model.h"
#include "generator/generate.h"

#include <kerf/direct.h>
#include <kerf/graph.h>

/* The kernels that a model needs, in memory of pool. They depend on its first mesh alone, and not
 * on the size of a box or on how a mesh is split among the ranks. */
kerf_status poisson_requests(const poisson_model *model, kerf_pool *pool, kerf_request **requests,
                             int *count, kerf_error *error);

typedef struct {
  int order, smoothing; /* the second is 0 on the level that BoomerAMG solves */
  int64_t cells, dofs;  /* on all ranks */
} poisson_level_facts;

/* It lies in the context's pool. Numbers that are not known yet, or do not apply, are NAN. */
typedef struct {
  struct poisson_solver *solver;
  /* From poisson_set_up. */
  int64_t dofs;                           /* on all ranks, with the fixed ones */
  const char *geometry, *cycle_precision; /* as chosen; the second is NULL but for multigrid */
  int level_count;                        /* 0 but for multigrid */
  poisson_level_facts *levels;            /* from the finest */
  const kerf_direct_facts *factors;       /* NULL but for the direct solver */
  double set_up_seconds;
  /* From poisson_solve, which fills the first four even if it does not converge. */
  int iterations;
  double *history;  /* [iterations + 1]: the residual, over its first value, in the solver's norm */
  double seconds;   /* of the iterations, and of any factorisation */
  double reduction; /* the last of the history */
  double residual;  /* |b - A u| / |b| over the unknowns, computed afresh from u */
  double l2_error;  /* over the domain in metres */
  double max_value, min_value; /* at the nodes */
  double energy;               /* half the integral of coefficient |grad u|^2 + mass u^2 */
} poisson_solution;

/* The context has its device, kernels and executor. It refuses a singular problem, and a
 * coefficient that is not positive. */
kerf_status poisson_set_up(kerf_context *context, const poisson_model *model,
                           poisson_solution *solution, kerf_error *error);

kerf_status poisson_solve(poisson_solution *solution, kerf_error *error);

/* The tasks of one iteration, once it has been set up. */
const kerf_graph *poisson_iteration(const poisson_solution *solution);

/* After poisson_solve: u at `count` points of one of this rank's finest cells. It may be called
 * from many threads. `weights` come from poisson_solution_weights, for the same reference points.
 */
void poisson_solution_at(const poisson_solution *solution, kerf_index cell, const double *weights,
                         int count, double *values);
kerf_status poisson_solution_weights(const poisson_solution *solution, kerf_pool *pool,
                                     const double (*references)[3], int count, double **weights,
                                     kerf_error *error);

#endif
