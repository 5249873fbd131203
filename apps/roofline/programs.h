/* The bench programs of a study. */
#ifndef ROOFLINE_PROGRAMS_H
#define ROOFLINE_PROGRAMS_H

#include "apps/kerf/command.h"
#include "apps/roofline/study.h"

/* Fill `generated`; the rest starts as zeros. */
typedef struct {
  kerf_generated generated;
  kerf_build build;
  kerf_status status;
  kerf_error error;
} roofline_program;

/* Compiles them side by side, from the last, and prints the log of one that fails. */
kerf_status roofline_compile(invocation *call, roofline_program *programs, int count,
                             kerf_error *error);

/* Checks, times and meters the kernels of request->kernel, which commas separate, for a row each.
 * dofs is 0 for the usual size. */
kerf_status roofline_measure(invocation *call, const roofline_program *program,
                             const kerf_request *request, long long dofs, roofline_row *rows,
                             kerf_error *error);

void roofline_release(roofline_program *program);

#endif
