/* A Poisson case, -div(coefficient grad u) + velocity . grad u + mass u = source: checked, with its
 * defaults filled in, but not yet tied to a mesh. Positions are in mesh units, and all else is SI.
 */
#ifndef POISSON_CASE_H
#define POISSON_CASE_H

#include "apps/case/arguments.h"
#include "apps/case/field.h"
#include "apps/case/points.h"
#include "apps/case/running.h"

#include <kerf/multilevel.h>
#include <kerf/stack.h>

typedef struct {
  case_selection on; /* NULL in a case with no `materials`, whose one material is on every cell */
  case_field coefficient, mass, source;
} poisson_material;

typedef enum { POISSON_DIRICHLET, POISSON_NEUMANN, POISSON_ROBIN } poisson_condition;

/* u = value, or else coefficient du/dn + alpha u = value, with the outward normal. */
typedef struct {
  case_selection on;
  poisson_condition type;
  case_field value, alpha; /* alpha is the number 0 but for Robin */
} poisson_boundary;

typedef enum {
  POISSON_MULTIGRID,
  POISSON_JACOBI,
  POISSON_DIRECT,
  POISSON_PREHANDLED
} poisson_solver_type;

/* The Schur complement by CG, or by its inverse; or the whole system. */
typedef enum { POISSON_SCHUR, POISSON_INVERSE, POISSON_WHOLE } poisson_variant;

typedef struct {
  poisson_solver_type type; /* of the preconditioner */
  bool gmres;               /* or else CG */
  double tolerance;         /* 0 leaves it to prehandling */
  int max_iterations;
  const char *precision;   /* of the multigrid cycle, or of prehandling; perhaps "auto" */
  int smoothing;           /* the degree of its smoother; 0 to go by the element and order */
  const char *geometry;    /* "auto", or a value of that knob */
  const char *scatter;     /* "auto", or a value of that knob */
  double memory_gb;        /* for the factors or inverses on a rank; 0 for all that is free */
  poisson_variant variant; /* of prehandling, as are the rest */
  kerf_remedy remedy;
  int functions; /* a kerf_functions, or -1 to go by the problem */
  kerf_splitting splitting;
} poisson_method;

extern const char *const poisson_precision_names[]; /* [kerf_precision] */

static inline bool poisson_is_condensed(const poisson_method *method) {
  return method->type == POISSON_PREHANDLED && method->variant != POISSON_WHOLE;
}

enum { POISSON_BATCH_LIMIT = 4096 };

typedef struct {
  int64_t count;      /* 0 in a case with one right side, and no such key */
  kerf_stack stack;   /* its path is NULL if there is no file */
  bool holds_sources; /* at the nodes; or else their loads */
  int batch;          /* 0 to go by the device */
  enum { POISSON_TO_NONE, POISSON_TO_NPY, POISSON_TO_HDF5 } output;
} poisson_sides;

typedef enum { POISSON_POINTS, POISSON_FIELDS } poisson_watch;

typedef struct {
  poisson_watch type;
  const char *name;
  int point_count;
  case_position *points;
} poisson_monitor;

typedef struct {
  case_file *file; /* borrowed; it owns all the memory here */
  case_mesh mesh;
  int refine; /* mesh.refine as the case has it, even where the mesh is a sketch */
  int order;
  const char *precision; /* "f64" or "f32" */
  bool has_exact, has_velocity;
  case_field exact, velocity[3];
  int velocity_count;
  poisson_sides sides;
  int material_count, boundary_count, monitor_count;
  poisson_material *materials;
  poisson_boundary *boundaries;
  poisson_monitor *monitors;
  poisson_method solver;
  case_parallel parallel;
} poisson_case;

kerf_status poisson_case_read(case_file *file, poisson_case *spec, kerf_error *error);

/* Whether each rank holds the whole mesh, and solves right sides of its own. */
static inline bool poisson_stands_alone(const poisson_case *spec) {
  return spec->sides.count > 0 || spec->solver.type == POISSON_PREHANDLED;
}

/* method.c. The first reads `solver` once the rest is known, and the second a choice that is kept
 * as its word. */
kerf_status poisson_method_read(poisson_case *spec, kerf_error *error);
kerf_status poisson_word_read(case_value *table, const char *key, const char *known,
                              const char *fallback, const char **word, kerf_error *error);

#endif
