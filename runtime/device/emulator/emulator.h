/* What the emulator's own files share. */
#ifndef KERF_DEVICE_EMULATOR_H
#define KERF_DEVICE_EMULATOR_H

#include <kerf/error.h>
#include <kerf_emulator.h>
#include <stdbool.h>

/* The limits of compute capability 9.0. */
enum {
  KERF_BLOCK_THREAD_LIMIT = 1024,
  KERF_SHARED_DEFAULT_LIMIT = 48 << 10,
  KERF_SHARED_LIMIT = 227 << 10
};

/* That of CDNA 2 and 3. */
enum { KERF_LDS_LIMIT = 64 << 10 };

/* Fills what was never written: NaN as a float or a double, and -1 as an integer. */
enum { KERF_POISON = 0xff };

/* Records an error for cudaGetErrorString, and returns its code. Any thread may call it. */
cudaError_t kerf_emulator_fail(cudaError_t code, const char *format, ...) KERF_PRINTF(2);

/* The first fault in a kernel, or cudaSuccess. */
cudaError_t kerf_emulator_fault(void);

/* Maps at least `bytes` between two inaccessible stretches, and returns the END; or NULL. */
unsigned char *kerf_guarded_map(size_t bytes);

bool kerf_is_poison(const unsigned char *memory, size_t bytes);

typedef enum { KERF_MEMORY_PAGEABLE, KERF_MEMORY_PINNED, KERF_MEMORY_DEVICE } kerf_memory_kind;

/* A range that is not wholly inside one allocation counts as pageable. */
kerf_memory_kind kerf_memory_classify(const void *memory, size_t bytes);

/* Device memory is accessible only while queued work runs. */
void kerf_memory_expose(bool exposed);

/* Faults if something has written just outside an allocation. Memory must be exposed. */
void kerf_memory_check_margins(void);

/* The stream's graph while it is being captured, or else NULL. */
cudaGraph_t *kerf_stream_capture(cudaStream_t stream);

/* As kerf_stream_push, onto a graph. */
cudaError_t kerf_capture_push(cudaGraph_t graph, void (*run)(const void *task), const void *task,
                              size_t size);

void kerf_grid_run(const kerf_emulator_launch *launch);

/* Does what a wave has met for. operands holds those of each lane. */
cudaError_t kerf_wave_execute(kerf_meeting meeting, int line, void *const *operands,
                              unsigned lanes);

#endif
