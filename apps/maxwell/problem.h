/* What defines the Maxwell operator on a mesh. Lengths are in mesh units, times in mesh units over
 * the speed of light, and the vacuum has eps = mu = 1. */
#ifndef MAXWELL_PROBLEM_H
#define MAXWELL_PROBLEM_H

#include "apps/maxwell/layer.h"
#include "apps/maxwell/levels.h"
#include "generator/element/element.h"

#include <kerf/whole.h>

enum { MAXWELL_E, MAXWELL_H, MAXWELL_BOTH };

/* Each is a tensor over the medium's scalar. */
typedef struct {
  double eps[3][3], mu[3][3], sigma[3][3];
} maxwell_anisotropy;

typedef struct {
  double eps, mu, sigma;
  const maxwell_anisotropy *tensors; /* NULL if it is isotropic */
  int pole_count;
  const maxwell_pole *poles; /* with their rates in these units */
} maxwell_medium;

/* By shape; NULL for one that the mesh cannot hold. */
typedef struct {
  kerf_element *of[KERF_SHAPE_COUNT];
} maxwell_elements;

typedef struct maxwell_problem {
  const kerf_mesh *mesh;
  maxwell_elements elements;
  const maxwell_medium *media;
  const int32_t *materials;  /* [cell]: an index into media */
  const uint8_t *walls;      /* as in maxwell_model */
  bool centered;             /* walls that take energy are upwind even so */
  kerf_seams seams;          /* as in maxwell_model */
  const int32_t *conditions; /* [side]: of an impedance wall, an index into resistances */
  const double *resistances;
  int in_plane;         /* in 2D, the field that lies in the plane */
  const bool *in_layer; /* as in maxwell_model */
  maxwell_layer layer;
  int pairs[2];    /* that a cell with poles has room for: outside the layer, and in it */
  const bool *lit; /* [side], or NULL: a plane wave or a port acts on it through a ghost */
  bool implicit;   /* conduction is, and so sets no limit to the step */
  maxwell_levels levels;
  const bool *sheets; /* [side], or NULL: its face conducts, with the resistance of its condition */
} maxwell_problem;

struct maxwell_model;

/* Collective. Poses the model's problem, with the levels of a checkpoint's ladder, or if that is
 * NULL with those that suit the case on a GPU or a processor. It borrows the model and the
 * elements. */
kerf_status maxwell_problem_create(const struct maxwell_model *model,
                                   const maxwell_elements *elements, const maxwell_ladder *ladder,
                                   bool on_gpu, kerf_pool *pool, maxwell_problem *problem,
                                   kerf_error *error);

static inline const kerf_element *maxwell_element_of(const maxwell_problem *problem,
                                                     kerf_index cell) {
  return problem->elements.of[kerf_mesh_shape(problem->mesh, cell)];
}

static inline bool maxwell_is_in_layer(const maxwell_problem *problem, kerf_index cell) {
  return problem->in_layer && problem->in_layer[cell];
}

/* What a cell remembers besides its fields, as bits. Each set has its own kernels. An edge is a
 * part of the layer. */
enum { MAXWELL_LAYER = 1, MAXWELL_POLES = 2, MAXWELL_EDGE = 4, MAXWELL_MEMORIES = 8 };

int maxwell_memories_of(const maxwell_problem *problem, kerf_index cell);

/* A cell's poles over its permittivity, with their rates per `length` mesh units. Returns their
 * count. */
enum { MAXWELL_CELL_POLE_LIMIT = MAXWELL_POLE_LIMIT + 1 };
int maxwell_list_poles(const maxwell_problem *problem, double length, kerf_index cell,
                       maxwell_pole poles[MAXWELL_CELL_POLE_LIMIT]);

static inline bool maxwell_wall_takes_energy(int wall) {
  return wall == MAXWELL_ABSORBING || wall == MAXWELL_IMPEDANCE_WALL;
}

/* Whether the field jumps at a side by design, and the flux there takes energy. */
static inline bool maxwell_side_takes_energy(const maxwell_problem *problem, kerf_index side) {
  return maxwell_wall_takes_energy(problem->walls[side]) ||
         (problem->sheets && problem->sheets[side]);
}

/* out[rows] = matrix[rows][columns] times values[columns]. */
void maxwell_combine(int rows, int columns, const double *matrix, double (*values)[6],
                     double (*out)[6]);

/* Gives a function's six values at a reference point. */
typedef kerf_status maxwell_function(const void *context, const double reference[3],
                                     double values[6], kerf_error *error);

/* Fills values[node] with a function's. */
kerf_status maxwell_interpolate(const kerf_element *element, maxwell_function *function,
                                const void *context, double (*values)[6], kerf_error *error);

/* Makes those of a set of shapes. Destroy them afterwards, whatever the status. */
kerf_status maxwell_elements_create(unsigned shape_set, int order, maxwell_elements *elements,
                                    kerf_error *error);
void maxwell_elements_destroy(const maxwell_elements *elements);

#endif
