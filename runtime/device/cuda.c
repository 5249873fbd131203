/* An NVIDIA GPU as a device, through the CUDA runtime (11 to 13) or its emulator. */
#include "adapter.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Uploads pass through a ring of pinned segments, since a copy from pageable memory may wait for
 * the stream. The host waits only when it is a whole ring ahead of the device. */
enum { SEGMENT_COUNT = 4, SEGMENT_BYTES = 1 << 20 };

struct kerf_adapter {
  cudaStream_t stream;
  char *ring;
  cudaEvent_t emptied[SEGMENT_COUNT];
  size_t segment, filled;
};

static kerf_status check(cudaError_t code, const char *action, kerf_error *error) {
  if (code == cudaSuccess)
    return KERF_OK;
  (void)cudaGetLastError(); /* clears it, so that a later launch is not blamed */
  return KERF_FAIL(error, "CUDA failed %s: %s (%s)", action, cudaGetErrorString(code),
                   cudaGetErrorName(code));
}

static kerf_status find_device(char name[KERF_DEVICE_NAME_SIZE], kerf_error *error) {
  int index = 0;
  struct cudaDeviceProp properties;
  cudaError_t code = cudaGetDevice(&index);
  if (code == cudaSuccess)
    code = cudaGetDeviceProperties(&properties, index);
  if (code != cudaSuccess)
    return KERF_FAIL(error, "no usable CUDA device: %s; see `kerf doctor`, or use --target cpu",
                     cudaGetErrorString(code));
  snprintf(name, KERF_DEVICE_NAME_SIZE, "%s", properties.name);
  return KERF_OK;
}

kerf_status kerf_adapter_open(kerf_adapter **adapter, char name[KERF_DEVICE_NAME_SIZE],
                              kerf_error *error) {
  *adapter = NULL;
  KERF_TRY(find_device(name, error));
  kerf_adapter *opened = *adapter = calloc(1, sizeof *opened);
  if (!opened)
    return KERF_FAIL(error, "out of memory");
  KERF_TRY(check(cudaStreamCreateWithFlags(&opened->stream, cudaStreamNonBlocking),
                 "to create a stream", error));
  for (int i = 0; i < SEGMENT_COUNT; i++)
    KERF_TRY(check(cudaEventCreateWithFlags(&opened->emptied[i], cudaEventDisableTiming),
                   "to create an event", error));
  return check(cudaMallocHost((void **)&opened->ring, (size_t)SEGMENT_COUNT * SEGMENT_BYTES),
               "to pin host memory", error);
}

/* Releasing fails only after a fault, which the wait for results has reported. */
void kerf_adapter_close(kerf_adapter *adapter) {
  if (adapter->stream) {
    (void)cudaStreamSynchronize(adapter->stream);
    (void)cudaStreamDestroy(adapter->stream);
  }
  for (int i = 0; i < SEGMENT_COUNT && adapter->emptied[i]; i++)
    (void)cudaEventDestroy(adapter->emptied[i]);
  if (adapter->ring)
    (void)cudaFreeHost(adapter->ring);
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
  KERF_TRY(check(cudaEventRecord(adapter->emptied[adapter->segment], adapter->stream),
                 "to record an event", error));
  adapter->segment = (adapter->segment + 1) % SEGMENT_COUNT;
  adapter->filled = 0;
  return check(cudaEventSynchronize(adapter->emptied[adapter->segment]), "in queued work", error);
}

kerf_status kerf_adapter_upload(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                                kerf_error *error) {
  for (size_t done = 0; done < bytes;) {
    const size_t piece = bytes - done < SEGMENT_BYTES ? bytes - done : SEGMENT_BYTES;
    if (adapter->filled + piece > SEGMENT_BYTES)
      KERF_TRY(enter_next_segment(adapter, error));
    char *staged = adapter->ring + adapter->segment * SEGMENT_BYTES + adapter->filled;
    memcpy(staged, (const char *)from + done, piece);
    KERF_TRY(check(
        cudaMemcpyAsync((char *)to + done, staged, piece, cudaMemcpyHostToDevice, adapter->stream),
        "to upload", error));
    adapter->filled += piece + -piece % KERF_DEVICE_ALIGNMENT;
    done += piece;
  }
  return KERF_OK;
}

kerf_status kerf_adapter_download(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                                  kerf_error *error) {
  return check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, adapter->stream),
               "to download", error);
}

kerf_status kerf_adapter_launch(kerf_adapter *adapter, const kerf_kernel *kernel,
                                void *const *slots, int64_t begin, int64_t end, kerf_error *error) {
  return check((cudaError_t)kernel->launch(slots, begin, end, adapter->stream), "to launch", error);
}

kerf_status kerf_adapter_wait(kerf_adapter *adapter, kerf_error *error) {
  return check(cudaStreamSynchronize(adapter->stream), "in queued work", error);
}
