/* Finding the ranks that have the same vertex, edge or face. */
#ifndef RUNTIME_OPERATOR_SHARING_H
#define RUNTIME_OPERATOR_SHARING_H

#include <kerf/comm.h>
#include <kerf/numbering.h>

typedef struct {
  int32_t rank, peer;
  int64_t piece;   /* the caller's own number for it */
  uint64_t key[2]; /* the same on every rank that has it */
} kerf_claim;

/* Collective. Takes claims with their piece and key. Gives one for each other rank that has made
 * the same, in memory of pool, by rising peer and then key. */
kerf_status kerf_match_claims(kerf_pool *pool, kerf_parcel claims, kerf_parcel *matches,
                              kerf_error *error);

#endif
