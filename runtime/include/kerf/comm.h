/* The ranks of a job. Until kerf_comm_start finds more, the process is rank 0 of 1, and all of this
 * works without MPI.
 *
 * Every rank makes the collective calls, in the same order, from its main thread. They do not fail.
 * A rank that has failed skips to kerf_comm_conclude, and the job then ends with one message. */
#ifndef KERF_COMM_H
#define KERF_COMM_H

#include <kerf/pool.h>
#include <stdbool.h>
#include <stdint.h>

/* How many ranks mpirun or srun says that it started: 1 if neither did. */
int kerf_comm_launched(void);

/* Starts MPI if there are several ranks, or if `always`. Unless OMP_NUM_THREADS is set, ranks that
 * may use the same cores share them out. It may be called again. */
kerf_status kerf_comm_start(bool always, kerf_error *error);

int kerf_rank(void);
int kerf_ranks(void);

/* While it stands alone, a rank is 0 of 1 to all that follows, so that it can solve a problem of
 * its own. What it makes meanwhile must be used so too. The ranks on this machine are still
 * counted. */
void kerf_comm_stand_alone(bool alone);

/* Among the ranks on this machine. */
int kerf_local_rank(void);
int kerf_local_ranks(void);

/* Whether the MPI library says that it takes the addresses of a GPU's runtime, such as "CUDA". */
bool kerf_comm_is_gpu_aware(const char *runtime);

/* Collective, and the last that is: rank 0 gets the first failure of any rank. Later calls return
 * their status. After it only rank 0 has anything to say. */
kerf_status kerf_comm_conclude(kerf_status status, kerf_error *error);

/* Call it last, once rank 0 has printed. Gives the exit status, or ends a job whose other ranks are
 * still at work. */
int kerf_comm_stop(int status);

/* Collective, after a failure that leaves MPI unfit to be shut down. The job will end by an abort.
 */
void kerf_comm_abandon(void);

/* If rank 0 hears of a failure inside a collective call, it calls this, prints and ends the job. */
void kerf_comm_on_failure(void (*save)(void *context, const char *cause), void *context);

/* The rest are collective, and every rank gets the result. */

double kerf_comm_sum(double value);
double kerf_comm_max(double value);
void kerf_comm_sums(double *values, int count);
void kerf_comm_maxima(double *values, int count);

/* The sum modulo 2^64, which does not depend on the order. */
uint64_t kerf_comm_checksum(uint64_t value);

/* The sum over the lower ranks. */
int64_t kerf_comm_before(int64_t value);

void kerf_comm_barrier(void);

/* Copies the payload of the rank with the highest score to all, the lowest rank winning a tie.
 * Returns that rank. */
int kerf_comm_best(double score, void *payload, size_t bytes);

/* Copies rank 0's. */
void kerf_comm_share(void *payload, size_t bytes);

/* Items of one size, each of which begins with an int32_t: a rank. */
typedef struct {
  void *items;
  int64_t count;
} kerf_parcel;

/* Takes each item to its rank. They arrive in memory of pool, by sender and then in their order. */
kerf_status kerf_comm_route(kerf_pool *pool, kerf_parcel sent, size_t size, kerf_parcel *received,
                            kerf_error *error);

/* Spreads numbers evenly over 64 bits: for choosing a rank, and for checksums. */
static inline uint64_t kerf_scramble(uint64_t bits) {
  for (int round = 0; round < 2; round++) {
    bits = (bits + 1) * 0x9E3779B97F4A7C15u;
    bits ^= bits >> 29;
  }
  return bits;
}

#endif
