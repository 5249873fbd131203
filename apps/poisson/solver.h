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
  POISSON_PARAMETERS
} poisson_parameter;

typedef enum {
  POISSON_LOAD,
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
  kerf_array x, r;
  kerf_graph integration, application; /* each from x to r */
  double *u, *load, *work;             /* [node] */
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

/* terms.c */

/* Leaves in solver->work the integral against each basis function, for the field in solver->x, and
 * gives their sum over the mesh. */
kerf_status poisson_integrate(poisson_solver *solver, poisson_integrand integrand, double *total,
                              kerf_error *error);

/* Refuses a case that has no solution, or many. Sets the scales, the load, and u where it is fixed.
 */
kerf_status poisson_examine(poisson_solver *solver, kerf_error *error);

#endif
