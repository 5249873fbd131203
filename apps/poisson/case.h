/* A Poisson case, -div(coefficient grad u) + mass u = source: checked, with its defaults filled in,
 * but not yet tied to a mesh. Positions are in mesh units, and all else is SI. */
#ifndef POISSON_CASE_H
#define POISSON_CASE_H

#include "apps/case/field.h"
#include "apps/case/points.h"
#include "apps/case/running.h"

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

typedef enum { POISSON_MULTIGRID, POISSON_JACOBI, POISSON_DIRECT } poisson_solver_type;

typedef struct {
  poisson_solver_type type; /* of the preconditioner */
  bool gmres;               /* or else CG */
  double tolerance;
  int max_iterations;
  const char *precision; /* of the multigrid cycle: "auto", "f32" or "f64" */
  int smoothing;         /* the degree of its smoother; 0 to go by the element and order */
  const char *geometry;  /* "auto", or a value of that knob */
  const char *scatter;   /* "auto", or a value of that knob */
  double memory_gb;      /* for the factors on a rank; 0 for all that is free */
} poisson_method;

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
  int order;
  const char *precision; /* "f64" or "f32" */
  bool has_exact;
  case_field exact;
  int material_count, boundary_count, monitor_count;
  poisson_material *materials;
  poisson_boundary *boundaries;
  poisson_monitor *monitors;
  poisson_method solver;
  case_parallel parallel;
} poisson_case;

kerf_status poisson_case_read(case_file *file, poisson_case *spec, kerf_error *error);

#endif
