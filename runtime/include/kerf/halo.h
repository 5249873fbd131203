/* The exchange of values along the seams of a mesh, as tasks of a graph. It uses the kernels `pack`
 * and `unpack`. */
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
} kerf_halo_shape;

typedef struct {
  kerf_exchange exchange;
  int piece_count, peer_count;
  struct kerf_piece *pieces;
  kerf_array plus, minus, ghosts;
  kerf_array packed[2], staged[2]; /* outgoing and incoming; staged is empty if direct */
} kerf_halo;

kerf_status kerf_halo_create(kerf_context *context, const kerf_halo_shape *shape, kerf_halo *halo,
                             kerf_error *error);

/* Records the packing and the messages. Every rank records its exchanges in the same order. */
kerf_status kerf_halo_begin(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                            kerf_array source, kerf_error *error);

/* Records the unpacking. It must come before the next begin. */
kerf_status kerf_halo_finish(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                             kerf_array ghosts, kerf_error *error);

#endif
