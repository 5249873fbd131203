/* Streams and events. Work runs as late as is allowed, so that a missing wait shows. */
#include "emulator.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A full queue makes the host wait, as on hardware. */
enum { QUEUE_LIMIT = 1024 };

typedef struct {
  void (*run)(const void *task);
  void *task;
} queued;

struct CUstream_st {
  struct CUstream_st *next;
  uint64_t pushed, finished;
  cudaGraph_t capture;
  queued queue[QUEUE_LIMIT];
};

struct CUevent_st {
  struct CUevent_st *next;
  cudaStream_t stream; /* NULL if there is nothing to wait for */
  uint64_t position;
  bool timed, queried;
  double seconds;
};

/* A place in a stream. */
typedef struct {
  cudaStream_t stream;
  uint64_t position;
} mark;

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
  static int depth; /* a stream that waits for an event runs the event's stream */
  if (depth++ == 0)
    kerf_memory_expose(true);
  for (; stream->finished < position; stream->finished++) {
    const queued *work = &stream->queue[stream->finished % QUEUE_LIMIT];
    if (kerf_emulator_fault() == cudaSuccess)
      work->run(work->task);
    free(work->task);
  }
  if (--depth == 0)
    kerf_memory_expose(false);
  return kerf_emulator_fault();
}

cudaError_t kerf_stream_push(cudaStream_t stream, void (*run)(const void *task), const void *task,
                             size_t size) {
  stream = resolve(stream);
  if (stream->capture)
    return kerf_capture_push(stream->capture, run, task, size);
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

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  (void)priority;
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaGraph_t *kerf_stream_capture(cudaStream_t stream) {
  return &resolve(stream)->capture;
}

static void run_to_mark(const void *task) {
  const mark *awaited = task;
  run_until(awaited->stream, awaited->position);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  if (flags != 0 || resolve(stream)->capture)
    return kerf_emulator_fail(cudaErrorInvalidValue, "events in graphs are not emulated");
  const mark awaited = {event->stream, event->position};
  return event->stream ? kerf_stream_push(stream, run_to_mark, &awaited, sizeof awaited)
                       : kerf_emulator_fault();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  stream = resolve(stream);
  if (stream->capture)
    return kerf_emulator_fail(cudaErrorInvalidValue, "a stream cannot be waited for in a capture");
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
  const cudaError_t code = cudaDeviceSynchronize(); /* others may hold marks in it */
  for (cudaEvent_t event = events; event; event = event->next)
    if (event->stream == stream)
      event->stream = NULL;
  *link = stream->next;
  free(stream);
  return code;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  if (flags != cudaEventDefault && flags != cudaEventDisableTiming)
    return kerf_emulator_fail(cudaErrorInvalidValue, "event flags %u are not emulated", flags);
  *event = calloc(1, sizeof **event);
  if (!*event)
    return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for an event");
  (*event)->timed = flags == cudaEventDefault;
  (*event)->next = events;
  events = *event;
  return cudaSuccess;
}

static void run_stamp(const void *task) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  **(double *const *)task = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  double *const stamp = &event->seconds;
  if (resolve(stream)->capture)
    return kerf_emulator_fail(cudaErrorInvalidValue, "events in graphs are not emulated");
  if (event->timed)
    kerf_stream_push(stream, run_stamp, (const void *)&stamp, sizeof stamp);
  event->queried = false;
  event->stream = resolve(stream);
  event->position = event->stream->pushed;
  return kerf_emulator_fault();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return event->stream ? run_until(event->stream, event->position) : kerf_emulator_fault();
}

static bool has_passed(cudaEvent_t event) {
  return !event->stream || event->stream->finished >= event->position;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const bool is_first = !event->queried;
  event->queried = true;
  return is_first && !has_passed(event) ? cudaErrorNotReady : cudaEventSynchronize(event);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t from, cudaEvent_t to) {
  if (!from->timed || !to->timed)
    return kerf_emulator_fail(cudaErrorInvalidValue, "the event keeps no time");
  *milliseconds = (float)(1e3 * (to->seconds - from->seconds));
  return has_passed(from) && has_passed(to) ? kerf_emulator_fault() : cudaErrorNotReady;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  cudaEvent_t *link = &events;
  while (*link && *link != event)
    link = &(*link)->next;
  if (!*link)
    return kerf_emulator_fail(cudaErrorInvalidValue, "there is no such event");
  if (event->timed)
    cudaEventSynchronize(event);
  *link = event->next;
  free(event);
  return cudaSuccess;
}
