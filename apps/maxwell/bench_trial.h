/* A kernel set up with random fields on a problem with every kind of face, and its check. */
#ifndef MAXWELL_BENCH_TRIAL_H
#define MAXWELL_BENCH_TRIAL_H

#include "apps/maxwell/space.h"

typedef struct {
  maxwell_space space;
  const struct maxwell_trial_rule *rule;
  kerf_array u, base, out, fluxes, step;
  kerf_graph graph; /* one evaluation for all six components */
} maxwell_trial;

/* Borrows the mesh, which has one shape, and its element. The context owns all that this makes. */
kerf_status maxwell_trial_create(kerf_context *context, const char *kernel, const kerf_mesh *mesh,
                                 const maxwell_elements *elements, maxwell_trial *trial,
                                 kerf_error *error);

/* Runs the kernel. The deviation is the largest difference from the reference, over the largest
 * reference value: in every cell of a small mesh, and in a few hundred of a large one. */
kerf_status maxwell_trial_check(const maxwell_trial *trial, double *deviation, kerf_error *error);

#endif
