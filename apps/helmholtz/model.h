/* A Helmholtz case on this rank's part of its mesh. */
#ifndef HELMHOLTZ_MODEL_H
#define HELMHOLTZ_MODEL_H

#include "apps/case/groups.h"
#include "apps/case/layer.h"
#include "apps/helmholtz/case.h"
#include "generator/generate.h"

#include <kerf/whole.h>

#define HELMHOLTZ_LIGHT_SPEED 299792458.0 /* m/s */

/* The name of its physics, and so of its kernels. */
#define HELMHOLTZ_OPERATOR "helmholtz"

/* Beyond a box along the axes, or beyond a circle, a coordinate is stretched by the factor
 * 1 - j strength depth^2 / k, for the wave number k of the background. In mesh units. */
typedef struct {
  bool exists, round;
  case_layer shape; /* a round one has its thickness and cells on the high side of x */
  double centre[2], radius;
  double strength[2][2]; /* [low or high][axis] */
  double reflection;     /* of its weakest side, at normal incidence on a perfect mesh */
} helmholtz_layer;

enum { HELMHOLTZ_NONE = -1 };

typedef struct {
  kerf_pool pool;
  const helmholtz_case *spec; /* borrowed */
  kerf_mesh *mesh;            /* without the cells of solid conductors */
  int64_t cells;              /* on all ranks */
  int32_t *materials;         /* [cell]: an index into the case's */
  bool *in_layer;             /* [cell] */
  int32_t *beyond;            /* [side]: the material across it, or none on an outer face */
  /* [side]: an index into the case's boundaries, their count on a solid conductor, or none. */
  int32_t *walls;
  /* The material that the incident wave travels in. With none the domain is closed, and the wave is
   * that of vacuum. */
  int background;
  helmholtz_layer layer;
  /* [cell][corner]: 1 on all that scatters, and otherwise 0. NULL without a far field. */
  double *cutoff;
  double points_a_wavelength; /* the fewest, over the cells and the sweep */
  kerf_location **points;     /* [monitor][point]; KERF_ELSEWHERE on other ranks */
  kerf_text warnings;         /* a line each */
} helmholtz_model;

/* model.c */

/* Collective. `prepared` is as for case_mesh_load. Release the model whatever the status. */
kerf_status helmholtz_model_create(const helmholtz_case *spec, const char *prepared,
                                   helmholtz_model *model, kerf_error *error);
void helmholtz_model_release(helmholtz_model *model);

/* Refuses so many cells in all, if this machine could not hold even the matrix for `local_ranks` of
 * the ranks. */
kerf_status helmholtz_check_size(const helmholtz_case *spec, kerf_shape shape, double cells,
                                 int ranks, int local_ranks, kerf_error *error);

/* Of an entry of `walls` that is not none. */
static inline helmholtz_wall helmholtz_wall_type(const helmholtz_case *spec, int32_t wall) {
  return wall < spec->boundary_count ? spec->boundaries[wall].type : HELMHOLTZ_PEC;
}

/* Whether the incident wave meets a side as a wall. In the layer there is only the scattered one.
 */
bool helmholtz_is_lit(const helmholtz_model *model, kerf_index side);

/* The vertex at one end of a side. */
const double *helmholtz_side_end(const kerf_mesh *mesh, kerf_index side, int end);

/* layer.c */

/* Collective. Fills the layer, if a cell is in one. */
kerf_status helmholtz_layer_find(helmholtz_model *model, kerf_error *error);

/* Whether a point is where the layer stretches space. */
bool helmholtz_layer_has(const helmholtz_layer *layer, const double point[2]);

/* surroundings.c. Collective. Finds the background, and the cutoff if a monitor needs it. */
kerf_status helmholtz_surroundings_find(helmholtz_model *model, kerf_error *error);

/* sweep.c */

/* One solve of the sweep. */
typedef struct {
  double frequency, wavelength; /* in Hz, and in vacuum in mesh units */
  int step;                     /* among the permittivities */
  double angle, direction[2];   /* in degrees, and as a unit vector */
  double vacuum_k, k;           /* wave numbers in mesh units; the second is the background's */
} helmholtz_setting;

helmholtz_setting helmholtz_setting_of(const helmholtz_model *model, int solve);

/* The incident wave of unit amplitude. */
double complex helmholtz_incident(const helmholtz_setting *setting, const double point[2]);

typedef struct {
  double complex a, b;
} helmholtz_medium;

/* A layer has the background's, and none is vacuum. */
helmholtz_medium helmholtz_medium_of(const helmholtz_model *model, int material, int step);

/* Collective. Sets points_a_wavelength, and warns if they are too few. */
kerf_status helmholtz_check_resolution(helmholtz_model *model, kerf_error *error);

/* requests.c. The kernels that a model needs, in memory of pool. No number of the case is in them.
 */
kerf_status helmholtz_requests(const helmholtz_model *model, kerf_pool *pool,
                               kerf_request **requests, int *count, kerf_error *error);

#endif
