/* Runs blocks, with a fibre for each thread.
 *
 * The order is the least forgiving one: a thread runs alone until it must meet others, and a wave
 * runs alone until the block's next barrier. Successive blocks and launches take their threads in
 * opposite orders, so that no thread can count on being ahead of another. */
#include "emulator.h"
#include "fibre.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

enum {
  WORKER_LIMIT = 8,      /* each stack is two mappings, of which a process may have 65530 */
  STACK_BYTES = 1 << 20, /* twice the local memory of a GPU thread */
  STACK_STAGGER = 5 * 64,
  SHARED_ALIGNMENT = 16,
  DESCRIPTION_SIZE = 80
};

typedef struct {
  kerf_meeting meeting;
  int line;
} stop;

/* One host thread's means to run a block. Its stacks and shared memory are kept for the next. */
typedef struct {
  const kerf_emulator_launch *launch;
  unsigned char *shared_end;
  unsigned step, last_lane; /* of the running wave; step is 1 or -1 */
  kerf_fibre scheduler;
  kerf_fibre fibres[KERF_BLOCK_THREAD_LIMIT];
  stop stops[KERF_BLOCK_THREAD_LIMIT];
  void *operands[KERF_BLOCK_THREAD_LIMIT];
  unsigned char *stack_ends[KERF_BLOCK_THREAD_LIMIT];
} worker;

__thread kerf_emulator_index threadIdx, blockIdx, blockDim, gridDim;
__thread unsigned char (*kerf_emulator_shared)[] __attribute__((aligned(16)));

static worker workers[WORKER_LIMIT];
static __thread worker *running;

/* Each lane hands over to the next, and the last one to the scheduler. */
void kerf_emulator_meet(kerf_meeting meeting, int line, void *operands) {
  worker *self = running;
  const unsigned thread = threadIdx.x, next = thread + self->step;
  self->stops[thread] = (stop){meeting, line};
  self->operands[thread] = operands;
  threadIdx.x = next;
  kerf_fibre_switch(&self->fibres[thread],
                    thread == self->last_lane ? self->scheduler : self->fibres[next]);
}

void kerf_emulator_trap(cudaError_t code, int line, const char *deed) {
  kerf_emulator_fail(code, "thread %u of block %u %s, on line %d", threadIdx.x, blockIdx.x, deed,
                     line);
  kerf_fibre_switch(&running->fibres[threadIdx.x], running->scheduler);
  __builtin_unreachable();
}

static void run_thread(void) {
  const kerf_emulator_launch *launch = running->launch;
  launch->call(launch->kernel, launch->arguments);
  kerf_emulator_meet(KERF_MEET_EXIT, 0, NULL);
}

static void describe(stop place, char text[DESCRIPTION_SIZE]) {
  static const char *const names[] = {[KERF_MEET_BLOCK_BARRIER] = "block barrier",
                                      [KERF_MEET_WAVE_BARRIER] = "wave barrier",
                                      [KERF_MEET_SHUFFLE] = "shuffle",
                                      [KERF_MEET_MMA_M8N8K4] = "matrix instruction",
                                      [KERF_MEET_MMA_M16N8K4] = "matrix instruction",
                                      [KERF_MEET_MFMA_16X16X4] = "matrix instruction"};
  if (place.meeting == KERF_MEET_EXIT)
    snprintf(text, DESCRIPTION_SIZE, "has returned");
  else
    snprintf(text, DESCRIPTION_SIZE, "waits at the %s on line %d", names[place.meeting],
             place.line);
}

/* Whether the threads [begin, end) have all stopped at one place. Faults if not. */
static bool have_met(const worker *self, unsigned begin, unsigned end) {
  const stop first = self->stops[begin];
  for (unsigned thread = begin + 1; thread < end; thread++) {
    const stop other = self->stops[thread];
    if (other.meeting == first.meeting && other.line == first.line)
      continue;
    char one[DESCRIPTION_SIZE], another[DESCRIPTION_SIZE];
    describe(first, one);
    describe(other, another);
    kerf_emulator_fail(cudaErrorLaunchFailure, "block %u diverges: thread %u %s, but thread %u %s",
                       blockIdx.x, begin, one, thread, another);
    return false;
  }
  return true;
}

/* Runs the threads [begin, end) up to a block barrier or their end. False after a fault. */
static bool run_wave(worker *self, unsigned begin, unsigned end) {
  const bool ascending = self->step == 1;
  self->last_lane = ascending ? end - 1 : begin;
  for (;;) {
    threadIdx.x = ascending ? begin : end - 1;
    kerf_fibre_switch(&self->scheduler, self->fibres[threadIdx.x]);
    if (kerf_emulator_fault() != cudaSuccess || !have_met(self, begin, end))
      return false;
    const stop place = self->stops[begin];
    if (place.meeting == KERF_MEET_EXIT || place.meeting == KERF_MEET_BLOCK_BARRIER)
      return true;
    if (kerf_wave_execute(place.meeting, place.line, &self->operands[begin], end - begin))
      return false;
  }
}

static void run_waves(worker *self) {
  const unsigned threads = blockDim.x, width = self->launch->wave_width;
  const unsigned waves = (threads + width - 1) / width;
  do {
    for (unsigned i = 0; i < waves; i++) {
      const unsigned begin = (self->step == 1 ? i : waves - 1 - i) * width;
      if (!run_wave(self, begin, begin + width < threads ? begin + width : threads))
        return;
    }
  } while (have_met(self, 0, threads) && self->stops[0].meeting != KERF_MEET_EXIT);
}

static bool create_fibres(worker *self) {
  for (unsigned thread = 0; thread < blockDim.x; thread++) {
    if (!self->stack_ends[thread])
      self->stack_ends[thread] = kerf_guarded_map(STACK_BYTES);
    if (!self->stack_ends[thread])
      return false;
    /* Without the stagger, the tops of all stacks would compete for the same cache sets. */
    self->fibres[thread] =
        kerf_fibre_create(self->stack_ends[thread] - thread % 64 * STACK_STAGGER, run_thread);
  }
  return true;
}

/* Shared memory ends at a guard page, but for alignment. Poisoned margins cover the rest. */
static void run_block(worker *self) {
  enum { MARGIN = 256 };
  if (!self->shared_end)
    self->shared_end = kerf_guarded_map(MARGIN + KERF_SHARED_LIMIT);
  if (!self->shared_end || !create_fibres(self)) {
    kerf_emulator_fail(cudaErrorLaunchFailure, "out of memory for %u fibres", blockDim.x);
    return;
  }
  const size_t bytes = self->launch->shared_bytes, padding = -bytes % SHARED_ALIGNMENT;
  unsigned char *shared = self->shared_end - padding - bytes;
  memset(shared - MARGIN, KERF_POISON, MARGIN + bytes + padding);
  kerf_emulator_shared = (unsigned char(*)[])shared;
  run_waves(self);
  if (!kerf_is_poison(shared - MARGIN, MARGIN) || !kerf_is_poison(shared + bytes, padding))
    kerf_emulator_fail(cudaErrorIllegalAddress,
                       "block %u wrote outside its %zu bytes of shared memory", blockIdx.x, bytes);
}

static int worker_count(void) {
  return omp_get_max_threads() < WORKER_LIMIT ? omp_get_max_threads() : WORKER_LIMIT;
}

void kerf_grid_run(const kerf_emulator_launch *launch) {
  static unsigned launches;
  const unsigned blocks = launch->grid[0], parity = launches++;
#pragma omp parallel for schedule(dynamic) num_threads(worker_count()) if (blocks > 1)
  for (unsigned block = 0; block < blocks; block++) {
    if (kerf_emulator_fault() != cudaSuccess)
      continue;
    running = &workers[omp_get_thread_num()];
    running->launch = launch;
    running->step = (block + parity) % 2 ? 1U : -1U;
    gridDim.x = blocks;
    blockDim.x = launch->block[0];
    blockIdx.x = block;
    run_block(running);
  }
}
