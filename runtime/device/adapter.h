/* What differs between devices. device.c builds kerf/device.h on this, and has checked the
 * arguments of every call: no size is zero, and every copy lies inside one allocation. */
#ifndef KERF_DEVICE_ADAPTER_H
#define KERF_DEVICE_ADAPTER_H

#include <kerf/device.h>

enum { KERF_DEVICE_ALIGNMENT = 256, KERF_DEVICE_NAME_SIZE = 320 };

typedef struct kerf_adapter kerf_adapter;

typedef struct {
  void *memory;
  size_t bytes;
  void *mapping; /* for the adapter's own use, as is mapped_bytes */
  size_t mapped_bytes;
} kerf_allocation;

/* If this fails, *adapter is NULL or must still be closed. */
kerf_status kerf_adapter_open(kerf_adapter **adapter, char name[KERF_DEVICE_NAME_SIZE],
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

/* The copy is complete after the next wait. */
kerf_status kerf_adapter_download(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                                  kerf_error *error);

kerf_status kerf_adapter_launch(kerf_adapter *adapter, const kerf_kernel *kernel,
                                void *const *slots, int64_t begin, int64_t end, kerf_error *error);
kerf_status kerf_adapter_wait(kerf_adapter *adapter, kerf_error *error);

#endif
