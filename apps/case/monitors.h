/* What the monitors of every problem have in common. */
#ifndef CASE_MONITORS_H
#define CASE_MONITORS_H

#include "apps/case/keys.h"

/* Reads the `name` of an item of `monitors`. It must suit a file, and be neither that of another
 * item, a name that every run keeps, nor one of the words `reserved`. */
kerf_status case_monitor_name(case_value *entry, const char *reserved, const char **name,
                              kerf_error *error);

/* Reads a required key: a number, a list of them, or { from, to, count } for even steps. */
kerf_status case_sweep(case_value *table, const char *key, case_range range, double **values,
                       int *count, kerf_error *error);

#endif
