/* Solids with a second field, through the kerf command. Each figure is printed beside its bound. */
#ifndef TESTS_SOLID_COUPLED_H
#define TESTS_SOLID_COUPLED_H

#include "tests/apps/poisson/runs.h"
#include "tests/validation/harness.h"

#define TERZAGHI "apps/solid/examples/terzaghi.lua"
#define RUBBER "apps/solid/examples/rubber.lua"
#define NOTCH "apps/solid/examples/notch.lua"

/* The words are as for `settings`. The run must end well. */
void run_case(const char *file, const char *words, ...) KERF_PRINTF(2);

/* Holds the relative error to the bound. */
void expect_close(double value, double exact, double bound, const char *name);

#endif
