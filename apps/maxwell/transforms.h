/* The running Fourier transforms of the monitors that have frequencies. docs/scattering.md gives
 * the method. */
#ifndef MAXWELL_TRANSFORMS_H
#define MAXWELL_TRANSFORMS_H

#include "apps/maxwell/rows.h"
#include "apps/maxwell/solver.h"

#include <kerf/checkpoint.h>

/* A monitor's members are the sides of its surface, or cells. Each has `nodes` times
 * `component_count` entries, and an entry is a row of a sparse matrix times the state: a component
 * as maxwell_sums gives it, but of E or Z0 H, and over the field's scale. */
typedef struct maxwell_transform {
  const maxwell_solver *solver;
  int monitor;
  kerf_index count; /* of members */
  kerf_id *ids;
  int nodes, component_count, components[6];
  maxwell_rows rows;

  int stride;                      /* steps from one sample to the next */
  int parts;                       /* the real and the imaginary one of each frequency */
  kerf_array size;                 /* that number, on the device */
  kerf_array sums, sum_mirror;     /* [entry / 32][part][entry % 32] */
  kerf_array phases, phase_mirror; /* [place / stride][part] */
  bool loads;                      /* from a checkpoint, or else saves */
} maxwell_transform;

static inline int64_t maxwell_transform_entries(const maxwell_transform *transform) {
  return (int64_t)transform->count * transform->nodes * transform->component_count;
}

/* samples.c. Fills the first group of fields, given the first two. */
kerf_status maxwell_samples_list(maxwell_solver *solver, maxwell_transform *transform,
                                 kerf_error *error);

/* transforms.c. Makes them, with sums of zero. */
kerf_status maxwell_transforms_create(maxwell_solver *solver, kerf_error *error);

/* Once the step is chosen, and a checkpoint is loaded. */
kerf_status maxwell_transforms_start(maxwell_solver *solver, kerf_error *error);

/* Records the sampling of the state that this place's step starts from. Its ghosts must be filled.
 */
kerf_status maxwell_transforms_record(maxwell_solver *solver, int place, kerf_error *error);

/* Uploads the phases of the steps [first, last), which lie in one batch. */
kerf_status maxwell_transforms_advance(const maxwell_solver *solver, int64_t first, int64_t last,
                                       kerf_error *error);

/* Fills tables[solver->transform_count], with names in memory of pool. */
kerf_status maxwell_transforms_tables(maxwell_solver *solver, bool loads, kerf_pool *pool,
                                      kerf_checkpoint_table *tables, kerf_error *error);

/* Collective. Passes the sums to the results. */
kerf_status maxwell_transforms_finish(maxwell_solver *solver, maxwell_results *results,
                                      kerf_error *error);

#endif
