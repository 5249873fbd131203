/* The solver from the inside. All these calls are collective. */
#ifndef POISSON_SOLVER_H
#define POISSON_SOLVER_H

#include "apps/poisson/plan.h"
#include "generator/element/basis.h"

/* In the order of physics.lua. */
typedef enum {
  POISSON_ORIGIN,
  POISSON_LENGTH = POISSON_ORIGIN + 3,
  POISSON_STIFFNESS,
  POISSON_VOLUME,
  POISSON_SURFACE,
  POISSON_INTEGRAND,
  POISSON_EXACT,
  POISSON_AMPLITUDE,
  POISSON_VELOCITY,
  POISSON_ARGUMENTS = POISSON_VELOCITY + 3,
  POISSON_PARAMETERS = POISSON_ARGUMENTS + CASE_ARGUMENT_LIMIT
} poisson_parameter;

typedef enum {
  POISSON_LOAD,
  POISSON_LOAD_AND_FIELD, /* which is a further source */
  POISSON_ABSORBING, /* 1 where the mass or alpha is positive; and the next three where they say */
  POISSON_BAD_COEFFICIENT,
  POISSON_BAD_MASS,
  POISSON_BAD_ALPHA,
  POISSON_ONE,
  POISSON_COEFFICIENT,
  POISSON_ERROR, /* squared */
  POISSON_ENERGY /* doubled */
} poisson_integrand;

/* One mesh at one order. */
typedef struct {
  const poisson_mesh *part;
  kerf_numbering numbering;
  double *free; /* [node]: 0 on a Dirichlet face, and otherwise 1 */
} poisson_grid;

/* The nodes on Dirichlet faces. */
typedef struct {
  bool *flags; /* [node] */
  kerf_array offsets, values, zeros;
  /* Each node of each such face of this rank, and the evaluation of the case there. */
  int64_t use_count;
  kerf_index *uses;
  double *evaluated, *faces; /* [use]; and [node on a surface]: how many uses all ranks have */
  kerf_array parameters, out;
  kerf_graph evaluation;
} poisson_fixed;

typedef struct {
  kerf_array load, numbers, room;
  kerf_graph loading, adding, clearing, scaling, residual, norm, measuring;
} poisson_state;

typedef struct poisson_solver {
  kerf_context *context;
  const poisson_model *model;
  poisson_plan plan;
  double parameters[POISSON_PARAMETERS];
  poisson_grid grid;
  kerf_basis basis, map;
  kerf_operator op, terms;
  kerf_jacobi jacobi;
  kerf_direct *direct; /* or NULL */
  kerf_cg cg;
  kerf_gmres gmres;
  kerf_prehandled condensed;
  /* From r into a column of its loads, and from one of its solutions to x. */
  struct {
    kerf_graph put, take;
  } * columns;
  kerf_multilevel whole;
  poisson_fixed fixed;
  poisson_state state;
  kerf_array x, r;
  kerf_graph integration; /* from x to r */
  double *u, *work;       /* [node] */
} poisson_solver;

/* levels.c */

kerf_status poisson_grid_create(const poisson_solver *solver, const poisson_mesh *part, int order,
                                poisson_grid *grid, kerf_error *error);

/* The properties of a cell's face, or for face -1 of the cell. */
enum { POISSON_PROPERTIES = 4 };
void poisson_properties(const poisson_case *spec, const poisson_mesh *part, kerf_index cell,
                        int face, double values[POISSON_PROPERTIES]);

typedef struct {
  const poisson_solver *solver;
  const poisson_grid *grid;
} poisson_view;

/* It borrows the view, and has no sides. */
kerf_operator_spec poisson_operator_spec(const poisson_view *view, const char *name, bool single);

/* It stores the factors if its kernel needs them. */
kerf_status poisson_operator_create(const poisson_solver *solver, const poisson_grid *grid,
                                    const char *name, bool single, kerf_operator *op,
                                    kerf_error *error);

/* It also describes the levels. */
kerf_status poisson_preconditioner(poisson_solver *solver, poisson_solution *solution,
                                   kerf_linear *made, kerf_error *error);

/* direct.c. Assembles and analyses the matrix. solver->direct must be factorised before `made`
 * runs. */
kerf_status poisson_direct_create(poisson_solver *solver, kerf_linear *made, kerf_error *error);

/* prehandled.c. The first comes before all else, and finds the batch for so many right sides. */
kerf_status poisson_prehandled_plan(poisson_solution *solution, int64_t sides, kerf_error *error);
kerf_status poisson_prehandled_create(poisson_solution *solution, kerf_error *error);

/* fixed.c. The second finds the values again, for the arguments among the solver's parameters. */
kerf_status poisson_fixed_create(poisson_solver *solver, kerf_error *error);
kerf_status poisson_fixed_update(poisson_solver *solver, kerf_error *error);

/* state.c */

kerf_status poisson_state_create(poisson_solver *solver, kerf_error *error);

typedef struct {
  double scale, norm;
} poisson_residual;

/* Leaves in solver->r the residual of the fixed values alone, over its scale. */
kerf_status poisson_pose(poisson_solver *solver, const poisson_side *side, poisson_residual *first,
                         kerf_error *error);

/* Given the solution for that in solver->x, fills solver->u and the numbers that describe it. */
kerf_status poisson_conclude(poisson_solution *solution, const poisson_side *side,
                             poisson_residual first, kerf_error *error);

/* terms.c */

kerf_status poisson_choose_integrand(poisson_solver *solver, poisson_integrand integrand,
                                     kerf_error *error);

/* Refuses values at the nodes that are not all finite. It overwrites solver->work. */
kerf_status poisson_check_finite(const poisson_solver *solver, const double *values,
                                 const char *what, kerf_error *error);

/* Leaves in solver->work the integral against each basis function, for the field in solver->x, and
 * gives their sum over the mesh. */
kerf_status poisson_integrate(poisson_solver *solver, poisson_integrand integrand, double *total,
                              kerf_error *error);

/* Refuses a case that has no solution, or many. Sets the scales. */
kerf_status poisson_examine(poisson_solver *solver, kerf_error *error);

#endif
