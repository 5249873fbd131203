/* The exchange of values between neighbouring ranks, as tasks of a graph. Every rank makes its
 * halos, and records its exchanges, in the same order. */
#ifndef KERF_HALO_H
#define KERF_HALO_H

#include <kerf/graph.h>
#include <kerf/whole.h>

typedef enum {
  KERF_OVERLAP,     /* messages do not block, and the caller works between begin and finish */
  KERF_NONBLOCKING, /* the same messages, with no work between */
  KERF_BLOCKING     /* a swap with one neighbour after another */
} kerf_exchange;

typedef enum {
  KERF_STAGING_AUTO, /* direct if MPI can read the device's memory, and else pinned */
  KERF_STAGING_PINNED,
  KERF_STAGING_DIRECT
} kerf_staging;

typedef struct {
  kerf_scalar scalar;
  kerf_exchange exchange;
  kerf_staging staging;
} kerf_transport;

/* What crosses each seam: `width` differences of two entries of an array. */
typedef struct {
  const kerf_seams *seams;
  int width;
  kerf_scalar scalar;
  kerf_exchange exchange;
  kerf_staging staging;
  /* Fills `width` offsets each: of the entries that a seam sends, of those that are taken from
   * them, and of the entries among the ghosts that it receives. */
  void (*offsets)(const void *context, kerf_index seam, double *plus, double *minus, double *ghost);
  const void *context;
  /* Only if seams differ; `width` is then a bound. */
  int (*width_of)(const void *context, kerf_index seam);
} kerf_halo_shape;

typedef struct {
  kerf_exchange exchange;
  int piece_count, peer_count;
  struct kerf_piece *pieces;
  kerf_array plus, minus, ghosts;
  kerf_array packed[2], staged[2]; /* outgoing and incoming; staged is empty if direct */
  kerf_array buffer;               /* both of packed */
} kerf_halo;

/* Item i, of `width` values, goes to ranks[i], and one comes back in its place. The ranks rise. */
kerf_status kerf_halo_connect(kerf_context *context, const int32_t *ranks, int64_t count, int width,
                              kerf_transport transport, kerf_halo *halo, kerf_error *error);

/* Records a launch that fills packed[0], and the messages. */
kerf_status kerf_halo_send(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                           kerf_launch packing, kerf_error *error);

/* Records their arrival in packed[1], and a launch that reads it. It must come before the next
 * send. */
kerf_status kerf_halo_receive(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                              kerf_launch unpacking, kerf_error *error);

/* The same three along the seams of a mesh, with the kernels `pack` and `unpack`. */
kerf_status kerf_halo_create(kerf_context *context, const kerf_halo_shape *shape, kerf_halo *halo,
                             kerf_error *error);

kerf_status kerf_halo_begin(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                            kerf_array source, kerf_error *error);

kerf_status kerf_halo_finish(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                             kerf_array ghosts, kerf_error *error);

#endif
