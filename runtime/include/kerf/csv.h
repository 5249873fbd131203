/* A table of numbers that is written a row at a time. */
#ifndef KERF_CSV_H
#define KERF_CSV_H

#include <kerf/error.h>
#include <stdio.h>

/* A closed table is {0}. */
typedef struct {
  FILE *file;
  const char *path;
  int columns;
} kerf_csv;

/* heading is the first line: the columns' names, parted by commas. Borrows path. */
kerf_status kerf_csv_open(kerf_csv *csv, const char *path, const char *heading, kerf_error *error);

/* Writes values[columns] with 17 significant digits. Rows are buffered,
 * so a full disk may show only in a later call. */
kerf_status kerf_csv_row(kerf_csv *csv, const double *values, kerf_error *error);

/* These two accept a closed table. */
kerf_status kerf_csv_flush(kerf_csv *csv, kerf_error *error);
kerf_status kerf_csv_close(kerf_csv *csv, kerf_error *error);

#endif
