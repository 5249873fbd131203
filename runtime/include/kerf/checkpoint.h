/* The whole state of a run in one HDF5 file, which any number of ranks can read back.
 * docs/parallel.md describes the format. */
#ifndef KERF_CHECKPOINT_H
#define KERF_CHECKPOINT_H

#include <kerf/mesh.h>
#include <stdio.h>

typedef struct {
  const char *name;
  double *value;
} kerf_named_number;

/* Values for some of the cells or sides. Every rank lists the same tables, with the same widths. */
typedef struct {
  const char *name;   /* it has no slash */
  kerf_index count;   /* this rank's rows, perhaps none */
  const kerf_id *ids; /* [count]: no two rows of a table, on any ranks, have the same */
  int width;          /* values a row; at least 1 */
  void (*visit)(const void *context, kerf_index row, double *values); /* as for the cells */
  const void *context;
} kerf_checkpoint_table;

typedef struct {
  const char *identity;             /* lines that differ between one case and another */
  const kerf_named_number *numbers; /* the same on every rank; they end in a NULL name */
  FILE *journal;                    /* rank 0's doubles, open for reading and appending */
  const kerf_mesh *mesh;
  int width; /* values a cell */
  /* Gives a cell's values for writing, or takes them when reading. It is called from many threads,
   * and after the numbers are read. */
  void (*visit)(const void *context, kerf_index cell, double *values);
  const void *context;
  const kerf_checkpoint_table *tables; /* beside that of the cells */
  int table_count;
} kerf_checkpoint;

/* Collective. The file that was at path becomes `previous`. Whatever happens, and whenever the job
 * is killed, path holds a whole checkpoint if it held one before. */
kerf_status kerf_checkpoint_write(const kerf_checkpoint *state, const char *path,
                                  const char *previous, kerf_error *error);

/* Collective. Reads `previous` only if nothing is at path. A file that is damaged, or has another
 * identity, is bad input. */
kerf_status kerf_checkpoint_read(const kerf_checkpoint *state, const char *path,
                                 const char *previous, kerf_error *error);

/* Reads those of the numbers that the file has, for choices that must precede the reading of the
 * rest. It leaves any fault for kerf_checkpoint_read to report. */
void kerf_checkpoint_peek(const kerf_named_number *numbers, const char *path, const char *previous);

/* An empty file in the folder that has no name, and so is gone once it is closed. */
kerf_status kerf_journal_open(const char *folder, FILE **journal, kerf_error *error);

#endif
