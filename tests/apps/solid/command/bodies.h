/* Solids through the kerf command, in a folder that has a copy of the cases beside this file. */
#ifndef TESTS_SOLID_BODIES_H
#define TESTS_SOLID_BODIES_H

#include "tests/restart/results.h"

#include <math.h>

/* Newton's residual ends under 1e-9 of the forces, and these small bodies amplify that by 100 at
 * most. It is a share of a quantity's scale. */
#define SOLVED 1e-7

TCase *body_case(Suite *suite, const char *name);

/* Runs a case into `out`. Its words are split by a shell. */
#define BODY_RUN(status, file, ...)                                                                \
  JOB_RUN(status, "kerf run %s -o out --target \"$TARGET\" %s", file, test_format(__VA_ARGS__))

/* The words that give a key this value, which has no single quote. */
const char *body_set(const char *key, const char *value);

/* From the summary in `out`. */
double body_number(const char *key);

/* Expects status 2, one message with this part, and no folder. */
void body_expect_refusal(const char *file, const char *words, const char *part);

/* Makes `out` the folder `expected`. */
void body_keep(void);

/* Fails unless the tables in `out` are those in `expected`, to this share of each column's peak. */
void body_expect_same(double tolerance);

/* What read_fields.py prints for these files. */
const char *body_fields(const char *files);

#endif
