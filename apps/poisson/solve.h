/* From a model to its solution. The calls are collective, but for those that only read a solution.
 */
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
  const kerf_prehandled *condensed;       /* one of these two is set, for prehandling */
  const kerf_multilevel *whole;
  kerf_precision precision; /* of that */
  kerf_functions functions; /* of the whole system */
  int batch;                /* right sides that are solved at once */
  double tolerance, set_up_seconds;
  /* From poisson_solve, of its last right side. It fills the first six even if it does not
   * converge. */
  int iterations, history_length;
  int64_t total_iterations; /* of all */
  double *history; /* the residual over its first value, in the solver's norm; a batch's slowest */
  double seconds;  /* of all iterations, and of any factorisation; for prehandling, of its solves */
  double reduction;            /* the last of the history */
  double residual;             /* |b - A u| / |b| over the unknowns, computed afresh from u */
  double l2_error;             /* over the domain in metres */
  double max_value, min_value; /* at the nodes */
  double energy;               /* half the integral of coefficient |grad u|^2 + mass u^2 */
  const double *values;        /* [node] */
} poisson_solution;

/* The context has its device, kernels and executor. It refuses a singular problem, and a
 * coefficient that is not positive. `sides` is how many this rank will solve for. */
kerf_status poisson_set_up(kerf_context *context, const poisson_model *model, int64_t sides,
                           poisson_solution *solution, kerf_error *error);

typedef struct {
  double arguments[CASE_ARGUMENT_LIMIT];
  const double *values; /* [node]: loads or sources to add, as the case says; or NULL */
} poisson_side;

/* Right sides, counted from 0. Each is asked for twice, and `done` is called while the solution
 * describes it. */
typedef struct {
  void *self;
  kerf_status (*get)(void *self, int64_t i, poisson_side *side, kerf_error *error);
  kerf_status (*done)(void *self, int64_t i, kerf_error *error);
  int64_t first_index, count; /* the first is for messages */
} poisson_feed;

/* With no feed, it solves for the case's one right side. */
kerf_status poisson_solve(poisson_solution *solution, const poisson_feed *feed, kerf_error *error);

/* order.c. For a rank that has the whole mesh: lists the nodes in the order of users' files, with
 * positions[place][dimension] in mesh units. */
kerf_status poisson_solution_order(const poisson_solution *solution, kerf_index *order,
                                   double *positions, kerf_error *error);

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
