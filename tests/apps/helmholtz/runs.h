/* Runs Helmholtz cases through build/bin/kerf, in the test's own folder. */
#ifndef TESTS_HELMHOLTZ_RUNS_H
#define TESTS_HELMHOLTZ_RUNS_H

#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <complex.h>

/* A fixture. It copies the examples and the tests' geometry to the folder, and moves there. */
void runs_set_up(void);

/* The root of the checkout. */
const char *runs_root(void);

/* Fails the test unless kerf ends with this status. Returns all that it printed. */
const char *runs_kerf(int expected, const char *format, ...) KERF_PRINTF(2);

/* Runs a case into the folder `out`, and returns its summary. */
const char *runs_solve(const char *format, ...) KERF_PRINTF(1);

/* The { re, im } at a path of a summary. */
double complex runs_complex(const char *summary, const char *format, ...) KERF_PRINTF(2);

#endif
