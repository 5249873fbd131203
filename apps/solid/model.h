/* A solid's case on this rank's part of its mesh. */
#ifndef SOLID_MODEL_H
#define SOLID_MODEL_H

#include "apps/problem/nodes.h"
#include "apps/solid/case.h"
#include "generator/generate.h"

#include <kerf/operator.h>
#include <kerf/whole.h>

/* In the order of templates/physics/solid.lua. A material's constants follow. */
typedef enum {
  SOLID_TIME,
  SOLID_STEP,
  SOLID_FACTOR, /* of the loads that are traced */
  SOLID_UNIT,
  SOLID_COMMIT,
  SOLID_CYCLE,
  SOLID_INERTIA,
  SOLID_DENSITY,
  SOLID_VALUE,
  SOLID_CENTRE = SOLID_VALUE + 3,
  SOLID_AXIS = SOLID_CENTRE + 3,
  SOLID_RADIUS = SOLID_AXIS + 3,
  SOLID_STIFFNESS,
  SOLID_FRICTION,
  SOLID_SPEED,
  SOLID_MODULUS,
  SOLID_SCALE,
  SOLID_BULK,
  SOLID_SHEAR,
  SOLID_COUPLING,
  SOLID_CONSTANTS = SOLID_COUPLING + 3
} solid_parameter;

/* The outputs of a point in a cell, and of one on a side. The last of each is its volume or area.
 */
enum { SOLID_STRESS, SOLID_ENERGY = 6, SOLID_SCALARS };
/* With damage or on material points, these follow the scalars. */
enum { SOLID_FRACTURE, SOLID_EXTRA_SHIFT, SOLID_EXTRA_FIELD = SOLID_EXTRA_SHIFT + 3, SOLID_EXTRAS };

enum { SOLID_PACKET = 16 };

enum { SOLID_SIDE_TRACTION, SOLID_SIDE_SHIFT = 3, SOLID_SIDE_PRESSURE = 6, SOLID_SIDE_AREA };

/* The cells of one material, or the sides of those that have one condition. With material points
 * the first is the filler, and then each material has one, whose members change. */
typedef struct {
  kerf_part part;
  const char *physics;
  int material, boundary; /* the second is -1 for cells */
  double parameters[SOLID_CONSTANTS + SOLID_CONSTANT_LIMIT];
} solid_term;

typedef struct {
  kerf_pool pool;
  const solid_case *spec; /* borrowed */
  kerf_mesh *mesh;
  int64_t cells;              /* on all ranks */
  int32_t *materials;         /* [cell]: an index into the case's */
  int32_t *conditions;        /* [side]: an index into the case's boundaries, or negative */
  int32_t *drains;            /* [side]: an index into the case's, or negative */
  double scale;               /* of the second field, over its unknown */
  bool *strong;               /* [boundary]: it fixes components of nodes */
  int points;                 /* of a cell's rule, along an edge */
  int term_count, body_count; /* those on cells come first */
  solid_term *terms;
  const char *mass;          /* that physics, in a dynamic analysis */
  bool symmetric, linear;    /* the derivative is; and it is constant */
  kerf_location **locations; /* [monitor][point]; KERF_ELSEWHERE on other ranks */
  kerf_text warnings;        /* a line each */
} solid_model;

#define SOLID_MASS "solid_mass"

/* Collective. `prepared` is as for case_mesh_load. Release the model whatever the status. */
kerf_status solid_model_create(const solid_case *spec, const char *prepared, solid_model *model,
                               kerf_error *error);
void solid_model_release(solid_model *model);

/* Refuses so many cells in all, if a rank could not number their unknowns, or if this machine could
 * not hold the host's part for `local_ranks` of the ranks. */
kerf_status solid_check_size(const solid_case *spec, kerf_shape shape, double cells, int ranks,
                             int local_ranks, kerf_error *error);

/* The axis that a side is normal to, from 1 and with the sign of its outward normal; or 0. */
int solid_side_axis(const kerf_mesh *mesh, kerf_index side);

/* terms.c. Collective. */
kerf_status solid_terms_create(solid_model *model, kerf_error *error);

/* requests.c */
kerf_status solid_requests(const solid_model *model, kerf_pool *pool, kerf_request **requests,
                           int *count, kerf_error *error);

#endif
