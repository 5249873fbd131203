/* Poisson cases through the kerf command. KERF_TEST_TARGET names the target, in place of the
 * processor. */
#ifndef TESTS_POISSON_RUNS_H
#define TESTS_POISSON_RUNS_H

#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <math.h>

/* All that the last command printed. */
extern const char *output;

/* The words are split by a shell. They may name a target. A run writes to test_path("out"). */
void assert_kerf(int expected, const char *command, const char *file, const char *words);

/* From that run's summary. */
double number(const char *key);

/* A column of that run's NAME.csv. */
test_series column_of(const char *name, const char *heading);

/* Puts --set before each word that has an equals sign. */
const char *settings(const char *words);

#endif
