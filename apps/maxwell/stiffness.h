/* How short a step each cell needs. Rates are per mesh unit. */
#ifndef MAXWELL_STIFFNESS_H
#define MAXWELL_STIFFNESS_H

#include "apps/maxwell/problem.h"

/* About the spectral radius that a mesh of such cells would have. */
double maxwell_stiffness(const maxwell_problem *problem, kerf_index cell);

/* Collective. Appends a line for each of the cells that most limit the step. Gives how many times
 * longer a step a typical cell would allow. */
kerf_status maxwell_describe_worst_cells(const maxwell_problem *problem, int count, kerf_text *text,
                                         double *ratio, kerf_error *error);

/* The rate of the fastest oscillation or decay that a cell's poles have. */
double maxwell_pole_rate(const maxwell_problem *problem, kerf_index cell);

#endif
