/* Local time stepping: a cell of level l takes 2^l steps in each step of the run. */
#ifndef MAXWELL_LEVELS_H
#define MAXWELL_LEVELS_H

#include <kerf/whole.h>

/* A level spans an octave of stiffness, whose ends move in so many notches. */
enum { MAXWELL_LEVEL_LIMIT = 8, MAXWELL_NOTCHES = 8 };

/* The stable step with several levels, over that from the spectral radius: the least that was found
 * on a range of meshes and orders. */
static const double MAXWELL_LOCAL_REACH = 0.87;

/* With the mesh and the case, this fixes the level of every cell. Zeros mean one step for all. */
typedef struct {
  int finest;
  int slack; /* the notches by which the finest level reaches beyond the stiffest cell */
} maxwell_ladder;

typedef struct {
  maxwell_ladder ladder;
  uint8_t *of_cell, *beyond_seam; /* NULL with one level. Neighbours differ by 1 at most. */
  /* These are over all ranks. */
  int64_t cells[MAXWELL_LEVEL_LIMIT];
  double steps; /* that a DoF takes in a step of the run, on average */
  double gain;  /* the predicted time of global stepping over that of this */
  /* The cells by the octaves that their own step is longer than the shortest; the last has the
   * rest. */
  int64_t octaves[MAXWELL_LEVEL_LIMIT];
} maxwell_levels;

typedef struct {
  bool forced;    /* take the best ladder of several levels, even if it gains nothing */
  bool barred;    /* take one level */
  double launch;  /* the time that a kernel takes however few its cells, in that of a DoF's stage */
  double highest; /* the angular frequency that the longest step must resolve, or 0 */
  const maxwell_ladder *ladder; /* a checkpoint's, which overrides the others; or NULL */
} maxwell_stepping_terms;

struct maxwell_problem;

/* Collective. Sets problem->levels, which do not depend on the number of ranks. */
kerf_status maxwell_levels_assign(struct maxwell_problem *problem, maxwell_stepping_terms terms,
                                  kerf_pool *pool, kerf_error *error);

static inline int maxwell_level_of(const maxwell_levels *levels, kerf_index cell) {
  return levels->of_cell ? levels->of_cell[cell] : 0;
}

#endif
