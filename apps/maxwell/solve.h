/* The Maxwell solver, as the command and the solver binary see it. */
#ifndef MAXWELL_SOLVE_H
#define MAXWELL_SOLVE_H

#include "apps/maxwell/results.h"
#include "generator/generate.h"

extern const problem_kind maxwell_kind;

/* These are collective. */

/* The kernels that a model needs, in memory of pool. This alone needs no device. */
kerf_status maxwell_requests(const maxwell_model *model, kerf_pool *pool, kerf_request **requests,
                             int *count, kerf_error *error);

/* Sets up on the device, and appends size, memory, time step, worst cells and estimated time to
 * digest. Writes no file. */
kerf_status maxwell_check(maxwell_model *model, kerf_text *digest, kerf_error *error);

/* Solves, with progress on standard error, and concludes the ranks' job. The folder is touched only
 * once the case has passed every check. */
kerf_status maxwell_solve(maxwell_model *model, const problem_job *job, kerf_error *error);

#endif
