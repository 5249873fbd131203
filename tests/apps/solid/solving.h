/* Solids through the kerf command, and their results. Each figure is printed beside its bound. */
#ifndef TESTS_SOLID_SOLVING_H
#define TESTS_SOLID_SOLVING_H

#include "tests/apps/poisson/runs.h"
#include "tests/validation/harness.h"

#define EXAMPLES "apps/solid/examples/"

/* The keys are Lua. By default the order is 2, and the mesh is the unit cube in one hexahedron. */
void solve_solid(const char *keys, ...) KERF_PRINTF(1);

/* `changes` are words for --set. */
void solve_example(const char *name, const char *changes);

/* Holds the relative error to the bound. */
void expect_near(double value, double exact, double bound, const char *name);

#endif
