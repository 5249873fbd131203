/* What the exchanges within a level and between two levels share. */
#ifndef MAXWELL_GHOSTS_H
#define MAXWELL_GHOSTS_H

#include "apps/maxwell/space.h"

/* ghosts.c. The values in a side's trace. */
int maxwell_trace_width(const maxwell_space *space, kerf_index side);

/* Where a side sends from, in a part: the components that are 1, or -1, in each edge. */
void maxwell_trace_offsets(const maxwell_space *space, kerf_index side, int sign, double *offsets);

/* Where it receives, counted from `start`. */
void maxwell_ghost_offsets(const maxwell_space *space, kerf_index side, int64_t start,
                           double *offsets);

/* exchange.c */
typedef struct {
  kerf_seams bridges, seams;
} maxwell_sides;

/* Those with a ghost, from the cells of one level to the cells of another or the same. */
kerf_status maxwell_sides_between(const maxwell_space *space, int level, int beyond,
                                  kerf_pool *pool, maxwell_sides *sides, kerf_error *error);

/* These two make arrays on the device: of the offsets in the sides' ghosts; and of those of the
 * traces beyond some bridges, followed by the traces of some seams. */
kerf_status maxwell_list_ghosts(const maxwell_space *space, const kerf_seams *sides, int64_t start,
                                kerf_array *ghosts, kerf_error *error);
kerf_status maxwell_list_traces(const maxwell_space *space, const kerf_seams *bridges,
                                const kerf_seams *seams, kerf_array *plus, kerf_array *minus,
                                kerf_error *error);

/* junctions.c. As maxwell_space_connect, _send and _receive, for the sides between levels. */
kerf_status maxwell_junctions_create(maxwell_space *space, kerf_transport transport,
                                     kerf_pool *scratch, kerf_error *error);
kerf_status maxwell_junctions_send(const maxwell_space *space, kerf_graph *graph,
                                   const maxwell_round *round, kerf_error *error);
kerf_status maxwell_junctions_receive(const maxwell_space *space, kerf_graph *graph,
                                      const maxwell_round *round, kerf_error *error);

#endif
