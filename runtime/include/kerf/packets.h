/* Points at any places in hexahedra, for a physics whose `basis` is "points" or "boxes". Its
 * kernels take a packet at a time: a cell, and as many of its points as the physics' `packet`. A
 * cell with more is in several packets, and one with none is in none. */
#ifndef KERF_PACKETS_H
#define KERF_PACKETS_H

#include <kerf/operator.h>

typedef struct {
  int size;
  kerf_index count;
  kerf_index *cells; /* [packet]: the members of the physics' part */
  int64_t *points;   /* [packet][size]: the caller's number for each, or -1 for a spare one */
} kerf_packets;

/* cells[point] is below cell_count; or negative, for a point that is in none of these packets. They
 * lie in memory of pool. */
kerf_status kerf_packets_create(kerf_pool *pool, const kerf_index *cells, int64_t point_count,
                                kerf_index cell_count, int size, kerf_packets *made,
                                kerf_error *error);

/* A point's components in one of a batch's arrays: its places, history or outputs. Those of point i
 * start at values + i * stride. Writing gives the spare points zeros. */
typedef struct {
  kerf_array array;
  double *values;
  int64_t stride;
} kerf_point_values;

kerf_status kerf_packets_write(const kerf_packets *packets, const kerf_operator *op, int batch,
                               kerf_point_values own, kerf_error *error);
kerf_status kerf_packets_read(const kerf_packets *packets, const kerf_operator *op, int batch,
                              kerf_point_values own, kerf_error *error);

#endif
