/* From a model to the scattered field of each solve. The calls are collective, but for those that
 * read the field. */
#ifndef HELMHOLTZ_SOLVER_H
#define HELMHOLTZ_SOLVER_H

#include "apps/helmholtz/model.h"
#include "generator/element/basis.h"

#include <kerf/assembly.h>
#include <kerf/direct.h>

/* In the order of physics.lua. */
typedef struct {
  double k, direction[2], a0, b0, box[2][2], strength[2][2];
} helmholtz_parameters;

/* Wall times in seconds, on the slowest rank. The first three are 0 where factors are reused. */
typedef struct {
  double assembly; /* its graph alone, waited for */
  double transfer; /* of the coefficients to the device, and of the matrix to the host */
  double factor;
  double solve; /* with the right-hand side */
  double residual;
} helmholtz_cost;

/* A node of a wall that holds the total field at 0. */
typedef struct {
  kerf_index node;
  double at[3];
} helmholtz_pin;

/* It lies in the context's pool. */
typedef struct {
  kerf_context *context;
  const helmholtz_model *model;
  kerf_numbering numbering;
  kerf_basis basis, map;
  int64_t dofs, entries; /* on all ranks; an entry that ranks share counts on each */

  helmholtz_setting setting; /* of the latest solve */
  helmholtz_parameters parameters;
  helmholtz_medium *media; /* [material] */
  kerf_operator_spec wanted;
  kerf_operator op;
  kerf_assembly assembly;
  kerf_graph assembling, applying; /* the second is from x to r */
  kerf_array x, r;
  kerf_matrix matrix;
  kerf_direct *direct;
  kerf_index pin_count;
  helmholtz_pin *pins;
  double complex *load, *held; /* [node]: the right-hand side, and the values at the pins */
  double complex *u;           /* [node]: the scattered field, for a unit incident wave */

  double set_up_seconds, analysis_seconds; /* the first is without the second */
  helmholtz_cost first;                    /* of the matrix that the set-up assembled */
} helmholtz_solver;

/* set_up.c */

/* The context has its device, kernels and executor. This records the graphs, and assembles and
 * analyses the first matrix. The solver must not move afterwards. */
kerf_status helmholtz_set_up(kerf_context *context, const helmholtz_model *model,
                             helmholtz_solver *solver, kerf_error *error);

/* solve.c */

/* Makes the setting, the parameters and the media those of a solve, on the host. */
void helmholtz_tune(helmholtz_solver *solver, int solve);

/* Runs the assembly's graph, and gives its time. */
kerf_status helmholtz_assemble(const helmholtz_solver *solver, double *seconds, kerf_error *error);

/* Assembles the matrix of the present setting, and brings it to the host. */
kerf_status helmholtz_fill(helmholtz_solver *solver, helmholtz_cost *cost, kerf_error *error);

/* Solves are taken in order, from 0. For each, the first readies the matrix, and the second
 * factorises it if it is new, and fills u. */
kerf_status helmholtz_prepare(helmholtz_solver *solver, int solve, helmholtz_cost *cost,
                              kerf_error *error);
kerf_status helmholtz_solve(helmholtz_solver *solver, int solve, helmholtz_cost *cost,
                            kerf_error *error);

/* field.c */

/* A basis, or one of its derivatives, at the same reference points of any cell. */
typedef struct {
  int point_count, node_count;
  double *values; /* [point][node] */
} helmholtz_table;

/* `axis` is as for kerf_basis_evaluate. */
kerf_status helmholtz_tabulate(kerf_pool *pool, const kerf_basis *basis, int axis,
                               const double (*references)[3], int count, helmholtz_table *table,
                               kerf_error *error);

/* These fill [point]: from a table of the solver's basis, and from one of its map. They may be
 * called from many threads. */
void helmholtz_scattered_at(const helmholtz_solver *solver, const helmholtz_table *table,
                            kerf_index cell, double complex *values);
void helmholtz_places_at(const helmholtz_solver *solver, const helmholtz_table *table,
                         kerf_index cell, double (*places)[2]);

#endif
