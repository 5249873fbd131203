/* What the host does with the nodes that ranks share. */
#include "runtime/operator/sharing.h"

#include <stdlib.h>

static int by_key(const void *left, const void *right) {
  const kerf_claim *a = left, *b = right;
  const int i = a->key[0] == b->key[0];
  return (a->key[i] > b->key[i]) - (a->key[i] < b->key[i]);
}

static int by_peer_and_key(const void *left, const void *right) {
  const kerf_claim *a = left, *b = right;
  return a->peer != b->peer ? a->peer - b->peer : by_key(a, b);
}

/* Counts them if answers is NULL. */
static int64_t answer(const kerf_claim *claims, int64_t count, kerf_claim *answers) {
  int64_t made = 0;
  for (int64_t i = 0, first = 0; i < count; i++) {
    const kerf_claim *own = &claims[i];
    first = by_key(own, &claims[first]) == 0 ? first : i;
    for (int64_t k = first; k < count && by_key(own, &claims[k]) == 0; k++) {
      if (answers && k != i)
        answers[made] =
            (kerf_claim){own->peer, claims[k].peer, own->piece, {own->key[0], own->key[1]}};
      made += k != i;
    }
  }
  return made;
}

/* Equal claims meet on the rank that their key picks. */
kerf_status kerf_match_claims(kerf_pool *pool, kerf_parcel claims, kerf_parcel *matches,
                              kerf_error *error) {
  kerf_claim *own = claims.items, *answers = NULL;
  for (int64_t i = 0; i < claims.count; i++) {
    own[i].rank = (int32_t)((own[i].key[0] >> 8) % (uint64_t)kerf_ranks());
    own[i].peer = kerf_rank();
  }
  KERF_TRY(kerf_comm_route(pool, claims, sizeof *own, &claims, error));
  qsort(claims.items, claims.count, sizeof *own, by_key);
  KERF_TAKE(pool, answers, answer(claims.items, claims.count, NULL), error);
  const kerf_parcel sent = {answers, answer(claims.items, claims.count, answers)};
  KERF_TRY(kerf_comm_route(pool, sent, sizeof *own, matches, error));
  qsort(matches->items, matches->count, sizeof *own, by_peer_and_key);
  return KERF_OK;
}

/* The terms are added by rising rank. */
static kerf_status sum_shared(kerf_pool *scratch, const kerf_numbering *numbering, double *values,
                              kerf_error *error) {
  const kerf_link *links = numbering->links;
  struct {
    int32_t rank;
    double value;
  } *terms = NULL;
  double *lower = NULL;
  kerf_parcel received;
  KERF_TAKE(scratch, terms, numbering->link_count, error);
  KERF_TAKE(scratch, lower, numbering->foreign_count, error);
  for (kerf_index i = 0; i < numbering->link_count; i++) {
    terms[i].rank = links[i].rank;
    terms[i].value = values[links[i].node];
  }
  KERF_TRY(kerf_comm_route(scratch, (kerf_parcel){terms, numbering->link_count}, sizeof *terms,
                           &received, error));
  terms = received.items;
  kerf_index i = 0;
  for (; i < numbering->link_count && links[i].rank < kerf_rank(); i++)
    lower[links[i].node] += terms[i].value;
  for (kerf_index node = 0; node < numbering->foreign_count; node++)
    values[node] += lower[node];
  for (; i < numbering->link_count; i++)
    values[links[i].node] += terms[i].value;
  return KERF_OK;
}

kerf_status kerf_numbering_sum(const kerf_numbering *numbering, double *values, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status =
      numbering->spread ? sum_shared(&scratch, numbering, values, error) : KERF_OK;
  kerf_pool_release(&scratch);
  return status;
}

int64_t kerf_numbering_total(const kerf_numbering *numbering) {
  const double own = numbering->node_count - numbering->foreign_count;
  return (int64_t)(numbering->spread ? kerf_comm_sum(own) : own);
}

static kerf_index root_of(kerf_index *parents, kerf_index node) {
  while (parents[node] != node)
    node = parents[node] = parents[parents[node]];
  return node;
}

void kerf_numbering_roots(const kerf_numbering *numbering, kerf_index *roots) {
  for (kerf_index node = 0; node < numbering->node_count; node++)
    roots[node] = node;
  for (int64_t cell = 0; cell < numbering->cell_count; cell++) {
    const kerf_index *nodes = numbering->indices + cell * numbering->cell_nodes;
    kerf_index own = root_of(roots, nodes[0]);
    for (int k = 1; k < numbering->cell_nodes; k++) {
      const kerf_index other = root_of(roots, nodes[k]);
      own = roots[own] = roots[other] = own < other ? own : other;
    }
  }
  for (kerf_index node = 0; node < numbering->node_count; node++)
    roots[node] = root_of(roots, node);
}

/* Marks pass between ranks until none is new. */
static kerf_status flood(kerf_index *roots, const kerf_numbering *numbering, double *marks,
                         kerf_error *error) {
  kerf_numbering_roots(numbering, roots);
  for (kerf_index node = 0; node < numbering->node_count; node++)
    marks[roots[node]] += marks[node];
  for (bool news = numbering->spread; news;) { /* a shared node's root is shared too, being lower */
    for (kerf_index node = 0; node < numbering->shared_count; node++)
      marks[node] = marks[roots[node]] > 0;
    double before = 0, after = 0;
    for (kerf_index node = 0; node < numbering->shared_count; node++)
      before += marks[node];
    KERF_TRY(kerf_numbering_sum(numbering, marks, error));
    for (kerf_index node = 0; node < numbering->shared_count; node++) {
      after += marks[node] > 0;
      marks[roots[node]] += marks[node];
    }
    news = kerf_comm_max(after - before) > 0;
  }
  for (kerf_index node = 0; node < numbering->node_count; node++)
    marks[node] = marks[roots[node]] > 0;
  return KERF_OK;
}

kerf_status kerf_numbering_flood(const kerf_numbering *numbering, double *marks,
                                 kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_index *roots = NULL;
  KERF_TAKE(&scratch, roots, numbering->node_count, error);
  const kerf_status status = flood(roots, numbering, marks, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status kerf_numbering_global(const kerf_numbering *numbering, int64_t *ids,
                                  kerf_error *error) {
  const int64_t own = numbering->node_count - numbering->foreign_count;
  const int64_t before = numbering->spread ? kerf_comm_before(own) : 0;
  kerf_pool scratch = {0};
  double *sums = NULL;
  KERF_TAKE(&scratch, sums, numbering->node_count, error);
  for (int64_t i = 0; i < own; i++)
    sums[numbering->foreign_count + i] = (double)(before + i);
  const kerf_status status = kerf_numbering_sum(numbering, sums, error);
  for (kerf_index node = 0; node < numbering->node_count; node++)
    ids[node] = (int64_t)sums[node];
  kerf_pool_release(&scratch);
  return status;
}
