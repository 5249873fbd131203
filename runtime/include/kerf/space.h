/* Vectors over the nodes of a numbering, on the device. A vector is a plain array with each node's
 * components side by side. Every rank that has a node holds the same bits for it. It uses the
 * kernels `gather` and `sparse`, if the numbering is spread. */
#ifndef KERF_SPACE_H
#define KERF_SPACE_H

#include <kerf/halo.h>
#include <kerf/numbering.h>
#include <kerf/sum.h>

/* It lies in the context's pool and on its device, and borrows the numbering's arrays. */
typedef struct kerf_space {
  kerf_context *context;
  kerf_numbering numbering;
  kerf_transport transport;
  int components;
  int64_t size; /* of a vector */
  kerf_ownership ownership;
  kerf_halo halo;
  kerf_array offsets, starts, columns, ones;
  /* 0 unless it is made of several. Its numbering is then the first's. */
  int field_count;
  const struct kerf_space *fields;
  int64_t field_starts[KERF_FIELD_LIMIT];
} kerf_space;

kerf_status kerf_space_create(kerf_context *context, const kerf_numbering *numbering,
                              int components, kerf_transport transport, kerf_space *space,
                              kerf_error *error);

/* Their vectors end to end, with some spare entries between them, which must stay zero. It borrows
 * the fields. */
void kerf_space_join(const kerf_space *fields, int count, kerf_space *joined);

/* One field of such a vector. */
kerf_array kerf_space_field(const kerf_space *joined, kerf_array vector, int field);

/* As kerf_vector_create. It holds the values, or zeros if they are NULL. */
kerf_status kerf_space_vector(const kerf_space *space, const double *values, kerf_array *vector,
                              kerf_error *error);

/* Together these record the sum of each shared entry over its ranks. Tasks that are recorded
 * between them run while the messages travel, and must leave those entries alone. */
kerf_status kerf_space_send(const kerf_space *space, kerf_graph *graph, kerf_array vector,
                            kerf_error *error);
kerf_status kerf_space_collect(const kerf_space *space, kerf_graph *graph, kerf_array vector,
                               kerf_error *error);

#endif
