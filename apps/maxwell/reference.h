/* The Maxwell operator as the textbook gives it, in plain loops over dense matrices and Cartesian
 * components. It shares nothing with the templates or their tables, and is what kernels are checked
 * against. */
#ifndef MAXWELL_REFERENCE_H
#define MAXWELL_REFERENCE_H

#include "apps/maxwell/problem.h"

/* Fills values[node] with a cell's Ex, Ey, Ez, Hx, Hy, Hz. */
typedef void maxwell_reader(const void *context, kerf_index cell, double (*values)[6]);

/* curls[node]: curl E, then curl H, of the cell's values. */
void maxwell_reference_curl(const maxwell_problem *problem, kerf_index cell, double (*values)[6],
                            double (*curls)[6]);

/* fluxes[face * face_node_count + j]: n x (H* - H), then -n x (E* - E), with n the outward unit
 * normal and the starred values those of the numerical flux. */
void maxwell_reference_flux(const maxwell_problem *problem, kerf_index cell, maxwell_reader *read,
                            const void *context, double (*fluxes)[6]);

/* lifted[node]: the polynomial whose integral over the cell, against any other, equals that of the
 * fluxes over the cell's faces. */
void maxwell_reference_lift(const maxwell_problem *problem, kerf_index cell, double (*fluxes)[6],
                            double (*lifted)[6]);

/* rates[node]: dE/dt, then dH/dt, with conduction. */
void maxwell_reference_rate(const maxwell_problem *problem, kerf_index cell, maxwell_reader *read,
                            const void *context, double (*rates)[6]);

#endif
