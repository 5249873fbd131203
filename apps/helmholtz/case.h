/* A Helmholtz case, div(a grad u) + k^2 b u = 0 with exp(+jwt): checked, with its defaults filled
 * in, but not yet tied to a mesh. For Hz, a = 1 / eps_r and b = mu_r; for Ez, a = 1 / mu_r and
 * b = eps_r. Positions are in mesh units. */
#ifndef HELMHOLTZ_CASE_H
#define HELMHOLTZ_CASE_H

#include "apps/case/points.h"
#include "apps/case/running.h"

#include <complex.h>

typedef struct {
  case_value *entry;
  case_selection on;
  bool pml, pec;
  double reflection; /* a layer's target, as an amplitude at normal incidence; 0 for automatic */
  int eps_count;     /* above 1 in the material that is swept */
  double complex *eps_r, mu_r;
} helmholtz_material;

typedef enum { HELMHOLTZ_PEC, HELMHOLTZ_PMC, HELMHOLTZ_ABSORBING } helmholtz_wall;

typedef struct {
  case_selection on;
  helmholtz_wall type;
} helmholtz_boundary;

typedef enum { HELMHOLTZ_POINTS, HELMHOLTZ_FAR_FIELD, HELMHOLTZ_FIELDS } helmholtz_watch;

typedef struct {
  const case_value *entry;
  helmholtz_watch type;
  const char *name;
  int count; /* of points or directions */
  case_position *points;
  double *phi; /* in degrees */
} helmholtz_monitor;

typedef struct {
  double memory_limit; /* bytes a rank; 0 for all that is free */
  bool exports;
  int replays; /* of the assembly alone, to time it */
} helmholtz_method;

typedef struct {
  case_file *file; /* borrowed; it owns all the memory here */
  case_mesh mesh;
  int order;
  bool is_hz;
  /* The sweep runs over tones, then over the permittivities of one material, then over angles. */
  int tone_count, eps_count, angle_count;
  bool in_hertz;
  double *tones;  /* frequencies, or wavelengths in vacuum in mesh units */
  double *angles; /* of the incident wave's direction, in degrees from +x */
  int swept;      /* the material, or -1 */
  double complex amplitude;
  int material_count, boundary_count, monitor_count;
  helmholtz_material *materials;
  helmholtz_boundary *boundaries;
  helmholtz_monitor *monitors;
  helmholtz_method solver;
  case_parallel parallel;
} helmholtz_case;

/* case.c */

kerf_status helmholtz_case_read(case_file *file, helmholtz_case *spec, kerf_error *error);

static inline int helmholtz_matrix_count(const helmholtz_case *spec) {
  return spec->tone_count * spec->eps_count;
}

static inline int helmholtz_solve_count(const helmholtz_case *spec) {
  return helmholtz_matrix_count(spec) * spec->angle_count;
}

static inline const char *helmholtz_field_name(const helmholtz_case *spec) {
  return spec->is_hz ? "Hz" : "Ez";
}

/* Whether a wall holds u at 0. Otherwise its condition is on the normal derivative. */
static inline bool helmholtz_wall_fixes(const helmholtz_case *spec, helmholtz_wall type) {
  return type == (spec->is_hz ? HELMHOLTZ_PMC : HELMHOLTZ_PEC);
}

/* material.c */

/* Reads `materials`, and sets `swept` and eps_count. */
kerf_status helmholtz_materials_read(helmholtz_case *spec, kerf_error *error);

/* Reads a number, or { re, im }. */
kerf_status helmholtz_complex_read(case_value *table, const char *key, double fallback,
                                   double complex *number, kerf_error *error);

#endif
