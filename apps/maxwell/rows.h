/* Sparse matrices that act on a space's vectors: those of the ports and of the Fourier monitors. */
#ifndef MAXWELL_ROWS_H
#define MAXWELL_ROWS_H

#include "apps/maxwell/space.h"

/* On the device. Row i is for the entry offsets[i] of another array, or there are no offsets. */
typedef struct {
  kerf_array offsets, starts, columns, values;
} maxwell_rows;

/* Rows in the making. An empty list is {0}. */
typedef struct {
  kerf_text offsets, starts, columns, values; /* of doubles */
} maxwell_row_list;

/* A list's rows are all begun by the first, which gives no offset, or all by the second. */
void maxwell_rows_next(maxwell_row_list *list);
void maxwell_rows_start(maxwell_row_list *list, int64_t offset);

/* To the latest row, unless the value is zero. */
void maxwell_rows_add(maxwell_row_list *list, int64_t column, double value);

/* Releases the list, whatever the status. */
kerf_status maxwell_rows_upload(const maxwell_space *space, maxwell_row_list *list,
                                maxwell_rows *rows, kerf_error *error);

/* Records out[offsets] = the rows times u. */
kerf_status maxwell_rows_record(const maxwell_space *space, kerf_graph *graph,
                                const maxwell_rows *rows, kerf_array u, kerf_array out,
                                kerf_error *error);

#endif
