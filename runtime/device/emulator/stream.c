/* Streams and events. Work runs as late as is allowed, so that a missing wait shows. */
#include "emulator.h"

#include <stdlib.h>
#include <string.h>

/* A full queue makes the host wait, as on hardware. */
enum { QUEUE_LIMIT = 1024 };

typedef struct {
  void (*run)(const void *task);
  void *task;
} queued;

struct CUstream_st {
  struct CUstream_st *next;
  uint64_t pushed, finished;
  queued queue[QUEUE_LIMIT];
};

struct CUevent_st {
  struct CUevent_st *next;
  cudaStream_t stream; /* NULL if there is nothing to wait for */
  uint64_t position;
};

/* It also heads the list of streams. */
static struct CUstream_st default_stream;
static cudaEvent_t events;

static cudaStream_t resolve(cudaStream_t stream) {
  return stream ? stream : &default_stream;
}

/* After a fault, work is dropped. */
static cudaError_t run_until(cudaStream_t stream, uint64_t position) {
  if (stream->finished >= position)
    return kerf_emulator_fault();
  kerf_memory_expose(true);
  for (; stream->finished < position; stream->finished++) {
    const queued *work = &stream->queue[stream->finished % QUEUE_LIMIT];
    if (kerf_emulator_fault() == cudaSuccess)
      work->run(work->task);
    free(work->task);
  }
  kerf_memory_expose(false);
  return kerf_emulator_fault();
}

cudaError_t kerf_stream_push(cudaStream_t stream, void (*run)(const void *task), const void *task,
                             size_t size) {
  stream = resolve(stream);
  if (stream->pushed - stream->finished == QUEUE_LIMIT)
    run_until(stream, stream->pushed - QUEUE_LIMIT / 2);
  void *copy = malloc(size);
  if (!copy)
    return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for queued work");
  stream->queue[stream->pushed++ % QUEUE_LIMIT] = (queued){run, memcpy(copy, task, size)};
  return kerf_emulator_fault();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  if (flags != cudaStreamNonBlocking)
    return kerf_emulator_fail(cudaErrorInvalidValue, "only non-blocking streams are emulated");
  *stream = calloc(1, sizeof **stream);
  if (!*stream)
    return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for a stream");
  (*stream)->next = default_stream.next;
  default_stream.next = *stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  stream = resolve(stream);
  return run_until(stream, stream->pushed);
}

cudaError_t cudaDeviceSynchronize(void) {
  for (cudaStream_t stream = &default_stream; stream; stream = stream->next)
    run_until(stream, stream->pushed);
  return kerf_emulator_fault();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  cudaStream_t *link = &default_stream.next;
  while (*link && *link != stream)
    link = &(*link)->next;
  if (!*link)
    return kerf_emulator_fail(cudaErrorInvalidValue, "there is no such stream");
  const cudaError_t code = run_until(stream, stream->pushed);
  for (cudaEvent_t event = events; event; event = event->next)
    if (event->stream == stream)
      event->stream = NULL;
  *link = stream->next;
  free(stream);
  return code;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  if (flags != cudaEventDisableTiming)
    return kerf_emulator_fail(cudaErrorInvalidValue, "events that keep time are not emulated");
  *event = calloc(1, sizeof **event);
  if (!*event)
    return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for an event");
  (*event)->next = events;
  events = *event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->stream = resolve(stream);
  event->position = event->stream->pushed;
  return kerf_emulator_fault();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return event->stream ? run_until(event->stream, event->position) : kerf_emulator_fault();
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  cudaEvent_t *link = &events;
  while (*link && *link != event)
    link = &(*link)->next;
  if (!*link)
    return kerf_emulator_fail(cudaErrorInvalidValue, "there is no such event");
  *link = event->next;
  free(event);
  return cudaSuccess;
}
