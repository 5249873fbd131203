/* Collective calls. All are the non-blocking kind, so that rank 0 can listen while it waits. */
#include "runtime/comm/world.h"

#include <limits.h>
#include <string.h>

static void reduce(void *values, int count, MPI_Datatype type, MPI_Op operation) {
  MPI_Request request;
  if (kerf_ranks() == 1)
    return;
  MPI_Iallreduce(MPI_IN_PLACE, values, count, type, operation, MPI_COMM_WORLD, &request);
  kerf_comm_wait(&request);
}

void kerf_comm_sums(double *values, int count) {
  reduce(values, count, MPI_DOUBLE, MPI_SUM);
}

void kerf_comm_maxima(double *values, int count) {
  reduce(values, count, MPI_DOUBLE, MPI_MAX);
}

double kerf_comm_sum(double value) {
  kerf_comm_sums(&value, 1);
  return value;
}

double kerf_comm_max(double value) {
  kerf_comm_maxima(&value, 1);
  return value;
}

uint64_t kerf_comm_checksum(uint64_t value) {
  reduce(&value, 1, MPI_UINT64_T, MPI_SUM);
  return value;
}

void kerf_comm_barrier(void) {
  kerf_comm_sum(0);
}

int64_t kerf_comm_before(int64_t value) {
  int64_t through = value;
  MPI_Request request;
  if (kerf_ranks() == 1)
    return 0;
  MPI_Iscan(&value, &through, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD, &request);
  kerf_comm_wait(&request);
  return through - value;
}

static void broadcast(int from, void *payload, size_t bytes) {
  MPI_Request request;
  if (kerf_ranks() == 1)
    return;
  MPI_Ibcast(payload, (int)bytes, MPI_BYTE, from, MPI_COMM_WORLD, &request);
  kerf_comm_wait(&request);
}

void kerf_comm_share(void *payload, size_t bytes) {
  broadcast(0, payload, bytes);
}

int kerf_comm_best(double score, void *payload, size_t bytes) {
  struct {
    double score;
    int rank;
  } best = {score, kerf_rank()};
  reduce(&best, 1, MPI_DOUBLE_INT, MPI_MAXLOC);
  broadcast(best.rank, payload, bytes);
  return best.rank;
}

/* How many items go to, or come from, each rank, and where they start. */
typedef struct {
  int *counts, *starts;
  int64_t total;
} shares;

static kerf_status add_up(shares *list, kerf_error *error) {
  for (int rank = 0; rank < kerf_ranks(); rank++) {
    list->starts[rank] = (int)list->total;
    list->total += list->counts[rank];
    if (list->total > INT_MAX)
      return KERF_FAIL(error, "a rank has over 2^31 items to exchange; use more ranks");
  }
  return KERF_OK;
}

static int32_t rank_of(kerf_parcel parcel, size_t size, int64_t item) {
  return *(const int32_t *)((const char *)parcel.items + item * size);
}

static kerf_status route(kerf_pool *pool, kerf_pool *scratch, kerf_parcel sent, size_t size,
                         kerf_parcel *received, kerf_error *error) {
  const int ranks = kerf_ranks();
  int *table = NULL;
  char *sorted = NULL, *arrived = NULL;
  KERF_TAKE(scratch, table, 5 * ranks, error);
  KERF_TAKE(scratch, sorted, sent.count * size, error);
  shares out = {table, table + ranks, 0}, in = {table + 2 * ranks, table + 3 * ranks, 0};
  int *filled = table + 4 * ranks;
  for (int64_t i = 0; i < sent.count; i++)
    out.counts[rank_of(sent, size, i)]++;
  KERF_TRY(add_up(&out, error));
  for (int64_t i = 0; i < sent.count; i++) {
    const int32_t rank = rank_of(sent, size, i);
    memcpy(sorted + (out.starts[rank] + filled[rank]++) * size, (char *)sent.items + i * size,
           size);
  }

  MPI_Request request;
  MPI_Datatype item;
  MPI_Ialltoall(out.counts, 1, MPI_INT, in.counts, 1, MPI_INT, MPI_COMM_WORLD, &request);
  kerf_comm_wait(&request);
  KERF_TRY(add_up(&in, error));
  KERF_TAKE(pool, arrived, in.total * size, error);
  MPI_Type_contiguous((int)size, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Ialltoallv(sorted, out.counts, out.starts, item, arrived, in.counts, in.starts, item,
                 MPI_COMM_WORLD, &request);
  kerf_comm_wait(&request);
  MPI_Type_free(&item);
  *received = (kerf_parcel){arrived, in.total};
  return KERF_OK;
}

kerf_status kerf_comm_route(kerf_pool *pool, kerf_parcel sent, size_t size, kerf_parcel *received,
                            kerf_error *error) {
  if (kerf_ranks() == 1) {
    char *copy = NULL;
    KERF_TAKE(pool, copy, sent.count * size, error);
    *received = (kerf_parcel){memcpy(copy, sent.items, sent.count * size), sent.count};
    return KERF_OK;
  }
  kerf_pool scratch = {0};
  const kerf_status status = route(pool, &scratch, sent, size, received, error);
  kerf_pool_release(&scratch);
  return status;
}
