/* A GPU as a device: the whole of an adapter but its spellings. The file that includes this gives:
 *
 *   GPU(name)        a function, type or constant of the vendor's runtime, from its common ending
 *   GPU_RUNTIME      that runtime's name, for messages
 *   gpu_properties   the type that GetDeviceProperties fills
 *   gpu_pin(memory, bytes) and gpu_unpin(memory), which allocate and free pinned memory */
#include "adapter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Uploads pass through a ring of pinned segments, since a copy from pageable memory may wait for
 * the stream. The host waits only when it is a whole ring ahead of the device. */
enum { SEGMENT_COUNT = 4, SEGMENT_BYTES = 1 << 20 };

const bool kerf_adapter_is_host = false;
const char kerf_adapter_runtime[] = GPU_RUNTIME;

/* Something to release at the end. One of the three is set. */
typedef struct owned {
  struct owned *next;
  GPU(Event_t) event;
  GPU(GraphExec_t) replay;
  void *pinned;
} owned;

struct kerf_adapter {
  GPU(Stream_t) streams[KERF_STREAM_COUNT], stream; /* the last is the one in use */
  owned *owned;
  char *ring;
  kerf_event *emptied[SEGMENT_COUNT];
  size_t segment, filled;
};

static kerf_status check(GPU(Error_t) code, const char *action, kerf_error *error) {
  if (code == GPU(Success))
    return KERF_OK;
  (void)GPU(GetLastError)(); /* clears it, so that a later launch is not blamed */
  return KERF_FAIL(error, GPU_RUNTIME " failed %s: %s (%s)", action, GPU(GetErrorString)(code),
                   GPU(GetErrorName)(code));
}

static kerf_status find_device(int turn, char name[KERF_DEVICE_NAME_SIZE], kerf_error *error) {
  int count = 0;
  gpu_properties properties;
  GPU(Error_t) code = GPU(GetDeviceCount)(&count);
  const int index = count > 0 ? turn % count : 0;
  if (code == GPU(Success))
    code = GPU(SetDevice)(index);
  if (code == GPU(Success))
    code = GPU(GetDeviceProperties)(&properties, index);
  if (code != GPU(Success))
    return KERF_FAIL(error,
                     "no usable " GPU_RUNTIME " device: %s; see `kerf doctor`, or use --target cpu",
                     GPU(GetErrorString)(code));
  snprintf(name, KERF_DEVICE_NAME_SIZE, "%s", properties.name);
  return KERF_OK;
}

kerf_status kerf_adapter_open(kerf_adapter **adapter, int turn, char name[KERF_DEVICE_NAME_SIZE],
                              kerf_error *error) {
  *adapter = NULL;
  KERF_TRY(find_device(turn, name, error));
  kerf_adapter *opened = *adapter = calloc(1, sizeof *opened);
  if (!opened)
    return KERF_FAIL(error, "out of memory");
  KERF_TRY(kerf_adapter_stream(opened, KERF_STREAM_BULK, error));
  KERF_TRY(kerf_adapter_stream(opened, KERF_STREAM_URGENT, error));
  kerf_adapter_use(opened, KERF_STREAM_BULK);
  for (int i = 0; i < SEGMENT_COUNT; i++)
    KERF_TRY(kerf_adapter_event(opened, false, &opened->emptied[i], error));
  return kerf_adapter_pin(opened, (size_t)SEGMENT_COUNT * SEGMENT_BYTES, (void **)&opened->ring,
                          error);
}

/* Releasing fails only after a fault, which the wait for results has reported. */
void kerf_adapter_close(kerf_adapter *adapter) {
  (void)GPU(DeviceSynchronize)();
  for (int i = 0; i < KERF_STREAM_COUNT; i++)
    if (adapter->streams[i])
      (void)GPU(StreamDestroy)(adapter->streams[i]);
  for (owned *item; (item = adapter->owned); free(item)) {
    adapter->owned = item->next;
    if (item->event)
      (void)GPU(EventDestroy)(item->event);
    if (item->replay)
      (void)GPU(GraphExecDestroy)(item->replay);
    if (item->pinned)
      (void)gpu_unpin(item->pinned);
  }
  free(adapter);
}

void kerf_adapter_free(const kerf_allocation *allocation) {
  (void)GPU(Free)(allocation->memory);
}

kerf_status kerf_adapter_available(size_t *bytes, kerf_error *error) {
  size_t total = 0;
  return check(GPU(MemGetInfo)(bytes, &total), "to measure free memory", error);
}

kerf_status kerf_adapter_allocate(kerf_adapter *adapter, kerf_allocation *allocation,
                                  kerf_error *error) {
  void *memory = NULL;
  KERF_TRY(check(GPU(Malloc)(&memory, allocation->bytes), "to allocate", error));
  allocation->memory = memory;
  return check(GPU(MemsetAsync)(memory, 0, allocation->bytes, adapter->stream), "to clear memory",
               error);
}

static kerf_status enter_next_segment(kerf_adapter *adapter, kerf_error *error) {
  KERF_TRY(kerf_adapter_record(adapter, adapter->emptied[adapter->segment], error));
  adapter->segment = (adapter->segment + 1) % SEGMENT_COUNT;
  adapter->filled = 0;
  return check(GPU(EventSynchronize)((GPU(Event_t))adapter->emptied[adapter->segment]),
               "in queued work", error);
}

kerf_status kerf_adapter_upload(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                                kerf_error *error) {
  for (size_t done = 0; done < bytes;) {
    const size_t piece = bytes - done < SEGMENT_BYTES ? bytes - done : SEGMENT_BYTES;
    if (adapter->filled + piece > SEGMENT_BYTES)
      KERF_TRY(enter_next_segment(adapter, error));
    char *staged = adapter->ring + adapter->segment * SEGMENT_BYTES + adapter->filled;
    memcpy(staged, (const char *)from + done, piece);
    KERF_TRY(kerf_adapter_copy(adapter, (char *)to + done, staged, piece, false, error));
    adapter->filled += piece + -piece % KERF_DEVICE_ALIGNMENT;
    done += piece;
  }
  return KERF_OK;
}

kerf_status kerf_adapter_copy(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                              bool to_host, kerf_error *error) {
  const enum GPU(MemcpyKind) kind = to_host ? GPU(MemcpyDeviceToHost) : GPU(MemcpyHostToDevice);
  return check(GPU(MemcpyAsync)(to, from, bytes, kind, adapter->stream),
               to_host ? "to download" : "to upload", error);
}

kerf_status kerf_adapter_launch(kerf_adapter *adapter, const kerf_kernel *kernel,
                                void *const *slots, int64_t begin, int64_t end, kerf_error *error) {
  return check((GPU(Error_t))kernel->launch(slots, begin, end, adapter->stream), "to launch",
               error);
}

kerf_status kerf_adapter_wait(kerf_adapter *adapter, kerf_error *error) {
  return check(GPU(StreamSynchronize)(adapter->stream), "in queued work", error);
}

kerf_status kerf_adapter_stream(kerf_adapter *adapter, kerf_stream stream, kerf_error *error) {
  int low = 0, high = 0;
  if (adapter->streams[stream])
    return KERF_OK;
  KERF_TRY(check(GPU(DeviceGetStreamPriorityRange)(&low, &high),
                 "to find the priorities of streams", error));
  return check(GPU(StreamCreateWithPriority)(&adapter->streams[stream], GPU(StreamNonBlocking),
                                             stream == KERF_STREAM_URGENT ? high : low),
               "to create a stream", error);
}

void kerf_adapter_use(kerf_adapter *adapter, kerf_stream stream) {
  adapter->stream = adapter->streams[stream];
}

void *kerf_adapter_queue(const kerf_adapter *adapter) {
  return adapter->stream;
}

/* The emulator's header alone has this. */
#ifdef KERF_PERFORM
const bool kerf_adapter_performs = true;
#else
const bool kerf_adapter_performs = false;
#define KERF_PERFORM(...) ((void)adapter, (void)run, (void)task, (void)size, GPU(ErrorInvalidValue))
#endif

kerf_status kerf_adapter_perform(kerf_adapter *adapter, void (*run)(const void *task),
                                 const void *task, size_t size, kerf_error *error) {
  return check(KERF_PERFORM(adapter->stream, run, task, size), "to run a function", error);
}

/* Puts an empty item at the head of the list. */
static kerf_status own_another(kerf_adapter *adapter, kerf_error *error) {
  owned *item = calloc(1, sizeof *item);
  if (!item)
    return KERF_FAIL(error, "out of memory");
  item->next = adapter->owned;
  adapter->owned = item;
  return KERF_OK;
}

kerf_status kerf_adapter_pin(kerf_adapter *adapter, size_t bytes, void **memory,
                             kerf_error *error) {
  KERF_TRY(own_another(adapter, error));
  KERF_TRY(check(gpu_pin(memory, bytes), "to pin host memory", error));
  adapter->owned->pinned = *memory;
  return KERF_OK;
}

kerf_status kerf_adapter_event(kerf_adapter *adapter, bool timed, kerf_event **event,
                               kerf_error *error) {
  KERF_TRY(own_another(adapter, error));
  KERF_TRY(check(GPU(EventCreateWithFlags)(&adapter->owned->event,
                                           timed ? GPU(EventDefault) : GPU(EventDisableTiming)),
                 "to create an event", error));
  *event = (kerf_event *)adapter->owned->event;
  return KERF_OK;
}

kerf_status kerf_adapter_record(kerf_adapter *adapter, kerf_event *event, kerf_error *error) {
  return check(GPU(EventRecord)((GPU(Event_t))event, adapter->stream), "to record an event", error);
}

kerf_status kerf_adapter_await(kerf_adapter *adapter, kerf_event *event, kerf_error *error) {
  return check(GPU(StreamWaitEvent)(adapter->stream, (GPU(Event_t))event, 0), "to await an event",
               error);
}

kerf_status kerf_adapter_query(kerf_event *event, bool *passed, kerf_error *error) {
  const GPU(Error_t) code = GPU(EventQuery)((GPU(Event_t))event);
  *passed = code == GPU(Success);
  return code == GPU(ErrorNotReady) ? KERF_OK : check(code, "in queued work", error);
}

kerf_status kerf_adapter_elapsed(kerf_event *from, kerf_event *to, double *seconds,
                                 kerf_error *error) {
  float milliseconds = 0;
  const GPU(Error_t) code =
      GPU(EventElapsedTime)(&milliseconds, (GPU(Event_t))from, (GPU(Event_t))to);
  *seconds = 1e-3 * milliseconds;
  return check(code, "to time an event", error);
}

kerf_status kerf_adapter_capture(kerf_adapter *adapter, kerf_error *error) {
  KERF_TRY(own_another(adapter, error));
  return check(GPU(StreamBeginCapture)(adapter->stream, GPU(StreamCaptureModeRelaxed)),
               "to begin a graph", error);
}

kerf_status kerf_adapter_node(kerf_adapter *adapter, kerf_node *node, kerf_error *error) {
  enum GPU(StreamCaptureStatus) status = GPU(StreamCaptureStatusNone);
  unsigned long long id = 0;
  GPU(Graph_t) graph = NULL;
  const GPU(GraphNode_t) *ends = NULL;
  size_t count = 0;
  KERF_TRY(check(GPU(StreamGetCaptureInfo_v2)(adapter->stream, &status, &id, &graph, &ends, &count),
                 "to find a node of a graph", error));
  if (status != GPU(StreamCaptureStatusActive) || count != 1)
    return KERF_FAIL(error, "a task of a wide graph must be one launch or copy on its own stream");
  *node = *ends;
  return KERF_OK;
}

/* Trades the capture's chain for other edges. Forking the capture with events would add those of
 * each stream's order, and early releases of HIP 5 cannot set a capture's dependencies. */
static GPU(Error_t) rewire(GPU(Graph_t) graph, const kerf_wiring *wiring) {
  const GPU(GraphNode_t) *chain = (const GPU(GraphNode_t) *)wiring->nodes;
  const GPU(GraphNode_t) *from = (const GPU(GraphNode_t) *)wiring->from;
  const GPU(GraphNode_t) *to = (const GPU(GraphNode_t) *)wiring->to;
  GPU(Error_t) code = GPU(Success);
  if (wiring->node_count > 1)
    code = GPU(GraphRemoveDependencies)(graph, chain, chain + 1, wiring->node_count - 1);
  if (code == GPU(Success) && wiring->edge_count > 0)
    code = GPU(GraphAddDependencies)(graph, from, to, wiring->edge_count);
  return code;
}

kerf_status kerf_adapter_captured(kerf_adapter *adapter, const kerf_wiring *wiring,
                                  kerf_replay **replay, kerf_error *error) {
  GPU(Graph_t) graph = NULL;
  KERF_TRY(check(GPU(StreamEndCapture)(adapter->stream, &graph), "to capture a graph", error));
  GPU(Error_t) code = wiring ? rewire(graph, wiring) : GPU(Success);
  if (code == GPU(Success))
    code = GPU(GraphInstantiateWithFlags)(&adapter->owned->replay, graph, 0);
  (void)GPU(GraphDestroy)(graph);
  *replay = (kerf_replay *)adapter->owned->replay;
  return check(code, "to prepare a graph", error);
}

kerf_status kerf_adapter_replay(kerf_adapter *adapter, kerf_replay *replay, kerf_error *error) {
  return check(GPU(GraphLaunch)((GPU(GraphExec_t))replay, adapter->stream), "to replay a graph",
               error);
}
