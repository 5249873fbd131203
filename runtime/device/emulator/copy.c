/* Queued copies and fills. */
#include "emulator.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  void *to;
  const void *from; /* NULL if the bytes follow */
  size_t bytes;
  unsigned char staged[];
} copy_task;

typedef struct {
  void *memory;
  int value;
  size_t bytes;
} fill_task;

static void run_copy(const void *task) {
  const copy_task *copy = task;
  memcpy(copy->to, copy->from ? copy->from : copy->staged, copy->bytes);
}

static void run_fill(const void *task) {
  const fill_task *fill = task;
  memset(fill->memory, fill->value, fill->bytes);
}

static cudaError_t check_side(const void *memory, size_t bytes, bool on_device) {
  if (memory && (kerf_memory_classify(memory, bytes) == KERF_MEMORY_DEVICE) == on_device)
    return cudaSuccess;
  return kerf_emulator_fail(cudaErrorInvalidValue, "the %zu bytes at %p are not %s", bytes, memory,
                            on_device ? "inside a device allocation" : "host memory");
}

/* As on hardware, pageable memory is read during the call, and pinned memory when its turn comes.
 */
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (bytes == 0)
    return kerf_emulator_fault();
  if (check_side(to, bytes, kind != cudaMemcpyDeviceToHost) != cudaSuccess ||
      check_side(from, bytes, kind != cudaMemcpyHostToDevice) != cudaSuccess)
    return cudaErrorInvalidValue;
  const size_t staged = kerf_memory_classify(from, bytes) == KERF_MEMORY_PAGEABLE ? bytes : 0;
  copy_task *copy = malloc(sizeof *copy + staged);
  if (!copy)
    return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for a copy");
  *copy = (copy_task){to, staged ? NULL : from, bytes};
  memcpy(copy->staged, from, staged);
  const cudaError_t code = kerf_stream_push(stream, run_copy, copy, sizeof *copy + staged);
  free(copy);
  return code;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
  const cudaError_t code = cudaMemcpyAsync(to, from, bytes, kind, NULL);
  return code == cudaSuccess ? cudaStreamSynchronize(NULL) : code;
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream) {
  const fill_task fill = {memory, value, bytes};
  const cudaError_t code = check_side(memory, bytes, true);
  return code == cudaSuccess ? kerf_stream_push(stream, run_fill, &fill, sizeof fill) : code;
}
