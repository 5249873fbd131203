/* The solver of a solid. All these calls are collective. */
#ifndef SOLID_SOLVER_H
#define SOLID_SOLVER_H

#include "apps/solid/model.h"

#include <kerf/multigrid.h>

/* One field on the mesh, at one order. An entry is a component of a node. */
typedef struct {
  int64_t size; /* its entries */
  kerf_basis basis;
  kerf_numbering numbering;
  double (*positions)[3]; /* in mesh units, and with the same bits on every rank */
  double *free;           /* [entry]: 0 if a condition fixes it, and otherwise 1 */
  int32_t *owners;        /* [entry]: that boundary or drain, or -1 */
  int8_t *signs;          /* [entry]: of the outward normal, where it slips */
} solid_grid;

/* Each is a vector on the device. Those from SOLID_VELOCITY on are only in a dynamic analysis. */
typedef enum {
  SOLID_U,     /* Newton's iterate */
  SOLID_LAST,  /* the displacement that last converged */
  SOLID_FORCE, /* what is out of balance, at the fixed entries too */
  SOLID_RIGHT, /* the right side and solution of a linear system */
  SOLID_CHANGE,
  SOLID_SHIFT, /* what the fixed entries must still move by */
  SOLID_FREE,
  SOLID_WORK,
  SOLID_VELOCITY,
  SOLID_ACCELERATION,
  SOLID_EARLIER, /* the force at SOLID_LAST, without the inertia */
  SOLID_MOTION,  /* what the mass multiplies */
  SOLID_VECTOR_COUNT
} solid_vector;

/* Where the steps have come to. It is in the checkpoint, so all are doubles. */
typedef struct {
  double done;     /* whole steps */
  double fraction; /* of the next */
  double stride;   /* the fraction to try next */
  double force;    /* the largest norm of the forces so far */
  double newton_iterations, linear_iterations, most_linear_iterations, cuts, seconds;
} solid_progress;

/* One attempt to move on. */
typedef struct {
  double time, length; /* at its end */
  double factor;       /* of all loads */
} solid_step;

/* Newton's residual after an iteration, in newtons, and what that took. */
typedef struct {
  double residual, linear_iterations, length;
} solid_iterate;

typedef struct {
  int field, order, smoothing;
  int64_t dofs;
} solid_level;

/* A field's preconditioner, and how it has fared. */
typedef struct {
  kerf_linear made;
  double fresh_pace, pace; /* iterations for a digit: with a new coarsest level, and the latest */
  bool stale;              /* that level is from an earlier step */
} solid_cycle;

/* One of these two is made. */
typedef struct {
  kerf_cg cg;
  kerf_gmres gmres;
} solid_krylov;

typedef struct {
  kerf_context *context;
  const solid_model *model;
  const solid_case *spec;
  solid_grid grid, second;
  int64_t second_start; /* its first entry in a vector */
  solid_step before;    /* the loads at which material points were last put on their background */
  int64_t dofs;
  double size; /* of the body, in metres */
  kerf_operator op, cycle, mass;
  double (*parameters)[SOLID_CONSTANTS + SOLID_CONSTANT_LIMIT]; /* [term] */
  kerf_array vectors[SOLID_VECTOR_COUNT];
  double *u, *work; /* [entry]: SOLID_LAST on the host, and room */
  struct solid_tasks *tasks;
  kerf_graph linearizing, advancing;
  double inertia, prepared_inertia; /* the mass's factor: now, and in the preconditioner */

  solid_cycle cycles[2];
  kerf_jacobi jacobi;
  kerf_graph inverting;        /* its diagonal */
  struct solid_direct *direct; /* or NULL */
  int level_count;
  solid_level levels[2 * KERF_ORDER_LIMIT];
  solid_krylov systems[2]; /* of all fields together; or with damage, of each */
  int turn;                /* the system that is solved next */

  solid_progress progress;
  int iterate_count; /* of the latest attempt */
  solid_iterate *iterates;
  double set_up_seconds;
} solid_solver;

/* set_up.c. What it makes lies in the context's pool and on its device. */
kerf_status solid_set_up(kerf_context *context, const solid_model *model, solid_solver *solver,
                         kerf_error *error);

/* Gives every term the loads of a step. With `commit`, advancing keeps the new history. */
kerf_status solid_load_terms(solid_solver *solver, solid_step step, bool commit, kerf_error *error);

/* grid.c */
kerf_status solid_grid_create(const solid_solver *solver, int field, int order, solid_grid *grid,
                              kerf_error *error);

/* fixed.c. Fills SOLID_SHIFT, from SOLID_LAST. *moves says whether any of it is not zero. If a
 * function has no value somewhere, every rank refuses it. */
kerf_status solid_shift_fixed(solid_solver *solver, solid_step step, bool *moves,
                              kerf_error *error);

/* rigid.c. Refuses a piece of the body that could move with no strain. */
kerf_status solid_check_held(const solid_solver *solver, kerf_error *error);

/* vectors.c. Each runs a small graph, which is recorded when it is first needed. */

kerf_status solid_vectors_create(solid_solver *solver, kerf_error *error);

/* out = a u + b out. With b = 0, out may have held anything. */
kerf_status solid_blend(solid_solver *solver, solid_vector out, double a, solid_vector u, double b,
                        kerf_error *error);

typedef enum { SOLID_MASKED, SOLID_RESIDUAL, SOLID_JACOBIAN, SOLID_INERTIAL } solid_map;
kerf_status solid_apply(solid_solver *solver, solid_vector out, solid_map map, solid_vector u,
                        kerf_error *error);
kerf_status solid_dot(solid_solver *solver, solid_vector u, solid_vector v, double *product,
                      kerf_error *error);
kerf_status solid_read(const solid_solver *solver, double *values, solid_vector u,
                       kerf_error *error);
kerf_status solid_write(const solid_solver *solver, solid_vector u, const double *values,
                        kerf_error *error);

/* linear.c */

kerf_status solid_linear_create(solid_solver *solver, kerf_error *error);

/* Linearises at SOLID_U, and renews the preconditioner. `first` is for a step's first iteration. */
kerf_status solid_linear_prepare(solid_solver *solver, bool first, kerf_error *error);

/* From SOLID_RIGHT, which it may overwrite, to SOLID_CHANGE. */
kerf_status solid_linear_solve(solid_solver *solver, double tolerance, int *iterations,
                               kerf_error *error);
const kerf_graph *solid_linear_iteration(const solid_solver *solver);
const char *solid_method_name(const solid_solver *solver);

static inline bool solid_is_staggered(const solid_solver *solver) {
  return solver->spec->coupling == SOLID_DAMAGED;
}

/* direct.c */
kerf_status solid_direct_create(solid_solver *solver, kerf_error *error);
kerf_status solid_direct_factor(solid_solver *solver, kerf_error *error);
int solid_direct_breakdowns(const solid_solver *solver); /* 0 if it has no factors */

/* newton.c. Seeks the balance at the end of a step, from SOLID_LAST and into SOLID_U. If it finds
 * none, `cause` says why and where; otherwise that is empty. */
kerf_status solid_newton(solid_solver *solver, solid_step step, kerf_error *cause,
                         kerf_error *error);

/* steps.c */

static inline double solid_time(const solid_solver *solver) {
  const solid_analysis *analysis = &solver->spec->analysis;
  return analysis->stop *
         ((solver->progress.done + solver->progress.fraction) / (double)analysis->steps);
}

/* Refuses a load that has no value in the first step or the last. */
kerf_status solid_try_loads(solid_solver *solver, kerf_error *error);

/* The state at t = 0. */
kerf_status solid_start(solid_solver *solver, kerf_error *error);

/* Gives the operator the outputs of a state that was read. */
kerf_status solid_resume(solid_solver *solver, kerf_error *error);

/* Adds the inertia of a dynamic step to SOLID_FORCE. */
kerf_status solid_add_inertia(solid_solver *solver, solid_step step, kerf_error *error);

/* Tries the next stride, and on success leaves the reactions in SOLID_FORCE. After a failure it
 * halves the stride, and only if that cannot be done is `cause` not empty. */
kerf_status solid_advance(solid_solver *solver, solid_step *step, bool *moved, kerf_error *cause,
                          kerf_error *error);

#endif
