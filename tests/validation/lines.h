/* Cases with ports on tube.geo, and S-parameters that are taken from ports.csv alone. */
#ifndef TESTS_VALIDATION_LINES_H
#define TESTS_VALIDATION_LINES_H

#include "tests/validation/harness.h"

#include <complex.h>

/* A `mesh` in millimetres. */
const char *mesh_tube(const char *parameters);

/* The transform of a column of ports.csv, such as "V1", with exp(-jwt). */
double complex port_phasor(outcome run, const char *column, double frequency);

/* The power wave that leaves by a port, from 1, over the one that enters by port 1. */
double complex scattering(outcome run, int port, double frequency, double impedance,
                          double first_impedance);

/* The largest gap between the voltages, and the currents, of two ports in two runs, over the first
 * port's peak. The second run has `stride` steps for each of the first. */
double port_distance(outcome run, outcome expected, int stride);

#endif
