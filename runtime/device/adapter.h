/* What differs between devices. device.c builds kerf/device.h on this, and has checked the
 * arguments of every call: no size is zero, and every copy lies inside one allocation. */
#ifndef KERF_DEVICE_ADAPTER_H
#define KERF_DEVICE_ADAPTER_H

#include <kerf/device.h>
#include <stdbool.h>

enum { KERF_DEVICE_ALIGNMENT = 256, KERF_DEVICE_NAME_SIZE = 320 };

typedef struct kerf_adapter kerf_adapter;

typedef struct {
  void *memory;
  size_t bytes;
  void *mapping; /* for the adapter's own use, as is mapped_bytes */
  size_t mapped_bytes;
} kerf_allocation;

/* From device.c, for the task graph. */
kerf_adapter *kerf_device_adapter(const kerf_device *device);

/* Whether the device is the processor: its memory is the host's, and its work is done at once. */
extern const bool kerf_adapter_is_host;

/* What its memory belongs to, such as "CUDA" or "HIP"; "" for the host. */
extern const char kerf_adapter_runtime[];

/* Opens device number `turn`, modulo how many there are. If this fails, *adapter is NULL or must
 * still be closed. */
kerf_status kerf_adapter_open(kerf_adapter **adapter, int turn, char name[KERF_DEVICE_NAME_SIZE],
                              kerf_error *error);
void kerf_adapter_close(kerf_adapter *adapter);

kerf_status kerf_adapter_available(size_t *bytes, kerf_error *error);

/* Given allocation->bytes, fills in the rest. If this fails and allocation->memory is set, it must
 * still be freed. */
kerf_status kerf_adapter_allocate(kerf_adapter *adapter, kerf_allocation *allocation,
                                  kerf_error *error);
void kerf_adapter_free(const kerf_allocation *allocation);

kerf_status kerf_adapter_upload(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                                kerf_error *error);

/* It is only queued, so the host's memory is in use until then. */
kerf_status kerf_adapter_copy(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                              bool to_host, kerf_error *error);

kerf_status kerf_adapter_launch(kerf_adapter *adapter, const kerf_kernel *kernel,
                                void *const *slots, int64_t begin, int64_t end, kerf_error *error);
kerf_status kerf_adapter_wait(kerf_adapter *adapter, kerf_error *error);

/* The rest serves the task graph. What it makes lasts until the adapter is closed. */

/* Work goes to the bulk stream, unless another is in use. Those from KERF_STREAM_SIDE on have its
 * priority, and must be asked for before they are used; asking again does nothing. */
typedef enum {
  KERF_STREAM_BULK,
  KERF_STREAM_URGENT,
  KERF_STREAM_SIDE,
  KERF_STREAM_COUNT = KERF_STREAM_SIDE + 15
} kerf_stream;
kerf_status kerf_adapter_stream(kerf_adapter *adapter, kerf_stream stream, kerf_error *error);
void kerf_adapter_use(kerf_adapter *adapter, kerf_stream stream);

/* The vendor's handle of the stream in use. */
void *kerf_adapter_queue(const kerf_adapter *adapter);

/* Whether a function of the host can work on the device's memory, as on a processor or the
 * emulator. If so, the second queues run(copy), for a copy of the task's bytes. */
extern const bool kerf_adapter_performs;
kerf_status kerf_adapter_perform(kerf_adapter *adapter, void (*run)(const void *task),
                                 const void *task, size_t size, kerf_error *error);

/* Host memory that copies need not wait for. */
kerf_status kerf_adapter_pin(kerf_adapter *adapter, size_t bytes, void **memory, kerf_error *error);

/* A point in a stream. Another stream can await it, and the host can ask whether it has passed. */
typedef struct kerf_event kerf_event;
kerf_status kerf_adapter_event(kerf_adapter *adapter, bool timed, kerf_event **event,
                               kerf_error *error);
kerf_status kerf_adapter_record(kerf_adapter *adapter, kerf_event *event, kerf_error *error);
kerf_status kerf_adapter_await(kerf_adapter *adapter, kerf_event *event, kerf_error *error);
kerf_status kerf_adapter_query(kerf_event *event, bool *passed, kerf_error *error);
kerf_status kerf_adapter_elapsed(kerf_event *from, kerf_event *to, double *seconds,
                                 kerf_error *error);

/* What is queued between capture and captured is not run, but kept for replay. Not on the host. */
typedef struct kerf_replay kerf_replay;
kerf_status kerf_adapter_capture(kerf_adapter *adapter, kerf_error *error);

/* The launch or copy that was captured last. */
typedef void *kerf_node;
kerf_status kerf_adapter_node(kerf_adapter *adapter, kerf_node *node, kerf_error *error);

/* An order for a replay: to[i] follows from[i], and nothing else waits. No edge is listed twice. */
typedef struct {
  size_t node_count, edge_count;
  kerf_node *nodes; /* all of them, as they were captured */
  kerf_node *from, *to;
} kerf_wiring;

/* With no wiring, the replay keeps the order of the capture. */
kerf_status kerf_adapter_captured(kerf_adapter *adapter, const kerf_wiring *wiring,
                                  kerf_replay **replay, kerf_error *error);
kerf_status kerf_adapter_replay(kerf_adapter *adapter, kerf_replay *replay, kerf_error *error);

#endif
