/* An NVIDIA GPU as a device, through the CUDA runtime (11.4 to 13) or its emulator. */
#include "adapter.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Uploads pass through a ring of pinned segments, since a copy from pageable memory may wait for
 * the stream. The host waits only when it is a whole ring ahead of the device. */
enum { SEGMENT_COUNT = 4, SEGMENT_BYTES = 1 << 20 };

const bool kerf_adapter_is_host = false;

/* Something to release at the end. One of the three is set. */
typedef struct owned {
  struct owned *next;
  cudaEvent_t event;
  cudaGraphExec_t replay;
  void *pinned;
} owned;

struct kerf_adapter {
  cudaStream_t streams[KERF_STREAM_COUNT], stream; /* the last is the one in use */
  owned *owned;
  char *ring;
  kerf_event *emptied[SEGMENT_COUNT];
  size_t segment, filled;
};

static kerf_status check(cudaError_t code, const char *action, kerf_error *error) {
  if (code == cudaSuccess)
    return KERF_OK;
  (void)cudaGetLastError(); /* clears it, so that a later launch is not blamed */
  return KERF_FAIL(error, "CUDA failed %s: %s (%s)", action, cudaGetErrorString(code),
                   cudaGetErrorName(code));
}

static kerf_status find_device(int turn, char name[KERF_DEVICE_NAME_SIZE], kerf_error *error) {
  int count = 0;
  struct cudaDeviceProp properties;
  cudaError_t code = cudaGetDeviceCount(&count);
  const int index = count > 0 ? turn % count : 0;
  if (code == cudaSuccess)
    code = cudaSetDevice(index);
  if (code == cudaSuccess)
    code = cudaGetDeviceProperties(&properties, index);
  if (code != cudaSuccess)
    return KERF_FAIL(error, "no usable CUDA device: %s; see `kerf doctor`, or use --target cpu",
                     cudaGetErrorString(code));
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
  int priorities[KERF_STREAM_COUNT];
  KERF_TRY(check(cudaDeviceGetStreamPriorityRange(&priorities[KERF_STREAM_BULK],
                                                  &priorities[KERF_STREAM_URGENT]),
                 "to find the priorities of streams", error));
  for (int i = 0; i < KERF_STREAM_COUNT; i++)
    KERF_TRY(check(
        cudaStreamCreateWithPriority(&opened->streams[i], cudaStreamNonBlocking, priorities[i]),
        "to create a stream", error));
  kerf_adapter_use(opened, KERF_STREAM_BULK);
  for (int i = 0; i < SEGMENT_COUNT; i++)
    KERF_TRY(kerf_adapter_event(opened, false, &opened->emptied[i], error));
  return kerf_adapter_pin(opened, (size_t)SEGMENT_COUNT * SEGMENT_BYTES, (void **)&opened->ring,
                          error);
}

/* Releasing fails only after a fault, which the wait for results has reported. */
void kerf_adapter_close(kerf_adapter *adapter) {
  (void)cudaDeviceSynchronize();
  for (int i = 0; i < KERF_STREAM_COUNT && adapter->streams[i]; i++)
    (void)cudaStreamDestroy(adapter->streams[i]);
  for (owned *item; (item = adapter->owned); free(item)) {
    adapter->owned = item->next;
    if (item->event)
      (void)cudaEventDestroy(item->event);
    if (item->replay)
      (void)cudaGraphExecDestroy(item->replay);
    if (item->pinned)
      (void)cudaFreeHost(item->pinned);
  }
  free(adapter);
}

void kerf_adapter_free(const kerf_allocation *allocation) {
  (void)cudaFree(allocation->memory);
}

kerf_status kerf_adapter_available(size_t *bytes, kerf_error *error) {
  size_t total = 0;
  return check(cudaMemGetInfo(bytes, &total), "to measure free memory", error);
}

kerf_status kerf_adapter_allocate(kerf_adapter *adapter, kerf_allocation *allocation,
                                  kerf_error *error) {
  void *memory = NULL;
  KERF_TRY(check(cudaMalloc(&memory, allocation->bytes), "to allocate", error));
  allocation->memory = memory;
  return check(cudaMemsetAsync(memory, 0, allocation->bytes, adapter->stream), "to clear memory",
               error);
}

static kerf_status enter_next_segment(kerf_adapter *adapter, kerf_error *error) {
  KERF_TRY(kerf_adapter_record(adapter, adapter->emptied[adapter->segment], error));
  adapter->segment = (adapter->segment + 1) % SEGMENT_COUNT;
  adapter->filled = 0;
  return check(cudaEventSynchronize((cudaEvent_t)adapter->emptied[adapter->segment]),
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
  const enum cudaMemcpyKind kind = to_host ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
  return check(cudaMemcpyAsync(to, from, bytes, kind, adapter->stream),
               to_host ? "to download" : "to upload", error);
}

kerf_status kerf_adapter_launch(kerf_adapter *adapter, const kerf_kernel *kernel,
                                void *const *slots, int64_t begin, int64_t end, kerf_error *error) {
  return check((cudaError_t)kernel->launch(slots, begin, end, adapter->stream), "to launch", error);
}

kerf_status kerf_adapter_wait(kerf_adapter *adapter, kerf_error *error) {
  return check(cudaStreamSynchronize(adapter->stream), "in queued work", error);
}

void kerf_adapter_use(kerf_adapter *adapter, kerf_stream stream) {
  adapter->stream = adapter->streams[stream];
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
  KERF_TRY(check(cudaMallocHost(memory, bytes), "to pin host memory", error));
  adapter->owned->pinned = *memory;
  return KERF_OK;
}

kerf_status kerf_adapter_event(kerf_adapter *adapter, bool timed, kerf_event **event,
                               kerf_error *error) {
  KERF_TRY(own_another(adapter, error));
  KERF_TRY(check(cudaEventCreateWithFlags(&adapter->owned->event,
                                          timed ? cudaEventDefault : cudaEventDisableTiming),
                 "to create an event", error));
  *event = (kerf_event *)adapter->owned->event;
  return KERF_OK;
}

kerf_status kerf_adapter_record(kerf_adapter *adapter, kerf_event *event, kerf_error *error) {
  return check(cudaEventRecord((cudaEvent_t)event, adapter->stream), "to record an event", error);
}

kerf_status kerf_adapter_await(kerf_adapter *adapter, kerf_event *event, kerf_error *error) {
  return check(cudaStreamWaitEvent(adapter->stream, (cudaEvent_t)event, 0), "to await an event",
               error);
}

kerf_status kerf_adapter_query(kerf_event *event, bool *passed, kerf_error *error) {
  const cudaError_t code = cudaEventQuery((cudaEvent_t)event);
  *passed = code == cudaSuccess;
  return code == cudaErrorNotReady ? KERF_OK : check(code, "in queued work", error);
}

kerf_status kerf_adapter_elapsed(kerf_event *from, kerf_event *to, double *seconds,
                                 kerf_error *error) {
  float milliseconds = 0;
  const cudaError_t code = cudaEventElapsedTime(&milliseconds, (cudaEvent_t)from, (cudaEvent_t)to);
  *seconds = 1e-3 * milliseconds;
  return check(code, "to time an event", error);
}

kerf_status kerf_adapter_capture(kerf_adapter *adapter, kerf_error *error) {
  KERF_TRY(own_another(adapter, error));
  return check(cudaStreamBeginCapture(adapter->stream, cudaStreamCaptureModeRelaxed),
               "to begin a graph", error);
}

kerf_status kerf_adapter_captured(kerf_adapter *adapter, kerf_replay **replay, kerf_error *error) {
  cudaGraph_t graph = NULL;
  KERF_TRY(check(cudaStreamEndCapture(adapter->stream, &graph), "to capture a graph", error));
  const cudaError_t code = cudaGraphInstantiateWithFlags(&adapter->owned->replay, graph, 0);
  (void)cudaGraphDestroy(graph);
  *replay = (kerf_replay *)adapter->owned->replay;
  return check(code, "to prepare a graph", error);
}

kerf_status kerf_adapter_replay(kerf_adapter *adapter, kerf_replay *replay, kerf_error *error) {
  return check(cudaGraphLaunch((cudaGraphExec_t)replay, adapter->stream), "to replay a graph",
               error);
}
