/* A case that stands for many, which are numbered from 1. Its traced functions take further
 * arguments after x, y and z: that index, or the numbers that a plain function makes of it. */
#ifndef CASE_ARGUMENTS_H
#define CASE_ARGUMENTS_H

#include "apps/case/keys.h"

enum { CASE_ARGUMENT_LIMIT = 8 };

/* It comes before any field is read. The key is optional, and holds the plain function. */
kerf_status case_arguments_read(case_value *table, const char *key, int64_t index_count,
                                kerf_error *error);

/* In place of that: the one further argument is the time, from 0 to `stop`. */
kerf_status case_arguments_time(case_file *file, double stop, kerf_error *error);

/* The values past the case's own are zero. */
void case_arguments_at(const case_file *file, int64_t index, double values[CASE_ARGUMENT_LIMIT]);

#endif
