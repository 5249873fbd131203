/* A solid's case: checked, with its defaults filled in, but not yet tied to a mesh. Positions are
 * in mesh units, and all else is SI, displacements too. */
#ifndef SOLID_CASE_H
#define SOLID_CASE_H

#include "apps/case/field.h"
#include "apps/case/points.h"
#include "apps/case/running.h"

/* One value or three, which may vary. An absent one is {0}. */
typedef struct {
  const case_value *value; /* for messages */
  int count;
  double numbers[3];      /* unless there is a function */
  case_function function; /* of x, y, z and t */
  bool uniform;           /* it is the same everywhere, so one call serves a step */
  const char *texts[3];   /* of any other that was traced; `numbers` has its constant components */
} solid_load;

enum { SOLID_CONSTANT_LIMIT = 64, SOLID_SCALAR_LIMIT = 16 };

/* A material file, and the constants that a case gives it. */
typedef struct {
  const char *name;   /* as the case has it */
  uint64_t checksum;  /* of a user's file, or of a built-in's name */
  const char *source; /* Lua that gives it to a physics file */
  bool symmetric, small_strain, linear;
  int history; /* values at a point */
  int length;  /* of each of its lists */
  int constant_count, scalar_count;
  double constants[SOLID_CONSTANT_LIMIT];
  const char *scalars[SOLID_SCALAR_LIMIT]; /* the names of its history that is no tensor */
  double modulus, bulk, shear;             /* at rest; the first is its largest stiffness */
  int volumetric; /* the constant that a pressure can carry, from 1; or 0 */
} solid_law;

/* The models that a case's materials have named so far. With none it is {0}. */
typedef struct {
  struct solid_law_reader *firsts;
} solid_laws;

/* What the second field is. */
typedef enum { SOLID_ALONE, SOLID_MIXED, SOLID_POROUS, SOLID_DAMAGED } solid_coupling;

typedef struct {
  const case_value *entry;
  case_selection on; /* NULL for material points that have `inside` */
  case_function inside;
  solid_coupling coupling;
  const char *equation; /* of templates/physics/coupled.lua; or NULL */
  double couplings[3];  /* its constants */
  solid_law law;
  double density; /* 0 if it is not given */
  solid_load force;
} solid_material;

typedef enum {
  SOLID_CLAMP,
  SOLID_SLIP,
  SOLID_TRACTION,
  SOLID_PRESSURE,
  SOLID_CONTACT
} solid_condition;
typedef enum { SOLID_PLATEN, SOLID_CYLINDER, SOLID_SPHERE } solid_obstacle;
typedef enum { SOLID_SMOOTH, SOLID_COULOMB, SOLID_THRELFALL } solid_friction;

extern const char *const solid_condition_names[], *const solid_obstacle_names[],
                                                      *const solid_friction_names[];

typedef struct {
  case_selection on;
  const char *name;
  int item; /* of the case's list, from 1 */
  solid_condition type;
  solid_load value;
  unsigned axes;    /* that a clamp holds, as bits */
  solid_load angle; /* of a clamp's rotation, in degrees */
  /* Of that rotation, or of the obstacle. A platen's axis is its normal. */
  double centre[3], axis[3], radius;
  solid_obstacle obstacle;
  bool nitsche;
  double penalty;
  solid_friction friction;
  double coefficient, speed;
} solid_boundary;

/* Where the pore pressure is given. */
typedef struct {
  case_selection on;
  solid_load value;
} solid_drain;

/* How material points are seeded. */
typedef struct {
  int per_edge;  /* of a cell; 0 for finite elements */
  double filler; /* the background's stiffness, over the softest material's */
} solid_seeding;

typedef struct {
  const char *name;
  bool is_fields;
  double every; /* seconds between frames; 0 for the end alone */
  int point_count;
  case_position *points;
} solid_monitor;

typedef enum { SOLID_STATIC, SOLID_QUASISTATIC, SOLID_DYNAMIC } solid_analysis_type;
extern const char *const solid_analysis_names[];

typedef struct {
  solid_analysis_type type;
  double stop;
  int64_t steps;
  double spectral_radius;
} solid_analysis;

typedef struct {
  enum { SOLID_AUTO, SOLID_MULTIGRID, SOLID_DIRECT, SOLID_JACOBI } type;
  double tolerance, linear_tolerance; /* the second is 0 to follow Newton's progress */
  int max_iterations, max_linear_iterations, max_cuts;
  int smoothing;       /* 0 to go by the element and order */
  const char *storage; /* a physics' `keep` */
  const char *scatter;
} solid_method;

typedef struct {
  case_file *file; /* borrowed; it owns all the memory here */
  case_mesh mesh;
  int order;
  solid_analysis analysis;
  solid_load gravity, velocity;
  solid_coupling coupling;
  solid_seeding seeding;
  int material_count, boundary_count, drain_count, monitor_count;
  solid_drain *drains;
  solid_material *materials;
  solid_boundary *boundaries;
  solid_monitor *monitors;
  solid_method solver;
  case_parallel parallel;
  case_checkpoint checkpoint;
} solid_case;

kerf_status solid_case_read(case_file *file, solid_case *spec, kerf_error *error);

static inline bool solid_is_dynamic(const solid_case *spec) {
  return spec->analysis.type == SOLID_DYNAMIC;
}

static inline bool solid_has_points(const solid_case *spec) {
  return spec->seeding.per_edge > 0;
}

static inline int solid_second_order(const solid_case *spec) {
  return spec->order - (spec->coupling != SOLID_DAMAGED);
}

/* couplings.c. The first reads a material's law and second field, and the second checks the case.
 */
kerf_status solid_coupled_law_read(case_value *entry, solid_laws *laws, solid_material *own,
                                   kerf_error *error);
kerf_status solid_couplings_check(solid_case *spec, kerf_error *error);

/* law.c. Reads the model that `key` names and its constants, and refuses any key that is neither
 * one nor `known`. The moduli are there once the second has examined all laws. */
kerf_status solid_law_read(case_value *entry, const char *key, const char *known, solid_laws *laws,
                           solid_law *law, kerf_error *error);
kerf_status solid_laws_examine(const solid_laws *laws, kerf_error *error);

/* boundaries.c */
kerf_status solid_boundaries_read(solid_case *spec, kerf_error *error);

/* loads.c */

/* What may become of a function that uses the position. */
typedef enum { SOLID_AT_START, SOLID_CALLED, SOLID_TRACED, SOLID_REFUSED } solid_varying;

/* The key may be absent. */
kerf_status solid_load_read(const solid_case *spec, const case_value *table, const char *key,
                            int count, solid_varying varying, solid_load *load, kerf_error *error);

/* Leaves out what was traced. `position` is not read for a uniform load. */
kerf_status solid_load_at(const solid_load *load, const double *position, double time,
                          double values[3], kerf_error *error);

/* Refuses a load that passed for uniform, but has another value at this position. */
kerf_status solid_load_check(const solid_case *spec, const solid_load *load,
                             const double position[3], kerf_error *error);

/* Reads three numbers, and scales them to length 1. */
kerf_status solid_direction_read(case_value *table, const char *key, double direction[3],
                                 kerf_error *error);

#endif
