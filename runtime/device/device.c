/* What all devices share: the list of allocations, and the checks on arguments. */
#include "adapter.h"

#include <inttypes.h>
#include <kerf/pool.h>

typedef struct record {
  struct record *next;
  kerf_allocation allocation;
} record;

struct kerf_device {
  kerf_pool pool; /* holds the device itself, and its records */
  kerf_adapter *adapter;
  record *records;
  size_t allocated;
  char name[KERF_DEVICE_NAME_SIZE];
};

kerf_status kerf_device_open(int turn, kerf_device **device, kerf_error *error) {
  kerf_pool pool = {0};
  kerf_device *opened = kerf_pool_take(&pool, 1, sizeof *opened, error);
  *device = NULL;
  if (!opened)
    return KERF_FAILURE;
  opened->pool = pool;
  const kerf_status status = kerf_adapter_open(&opened->adapter, turn, opened->name, error);
  if (status == KERF_OK)
    *device = opened;
  else
    kerf_device_close(opened);
  return status;
}

void kerf_device_close(kerf_device *device) {
  if (!device)
    return;
  if (device->adapter)
    kerf_adapter_close(device->adapter);
  for (const record *entry = device->records; entry; entry = entry->next)
    kerf_adapter_free(&entry->allocation);
  kerf_pool_release(&device->pool);
}

kerf_adapter *kerf_device_adapter(const kerf_device *device) {
  return device->adapter;
}

const char *kerf_device_name(const kerf_device *device) {
  return device->name;
}

static kerf_status check_room(const kerf_device *device, size_t bytes, kerf_error *error) {
  size_t available = 0;
  KERF_TRY(kerf_adapter_available(&available, error));
  if (bytes <= available)
    return KERF_OK;
  return KERF_FAIL(error,
                   "out of memory on %s: %.3g GB more is needed beside the %.3g GB in use, and "
                   "%.3g GB is available; use fewer cells, a lower order or single precision",
                   device->name, 1e-9 * (double)bytes, 1e-9 * (double)device->allocated,
                   1e-9 * (double)available);
}

kerf_status kerf_device_allocate(kerf_device *device, size_t bytes, void **memory,
                                 kerf_error *error) {
  *memory = NULL;
  KERF_TRY(check_room(device, bytes, error));
  record *entry = kerf_pool_take(&device->pool, 1, sizeof *entry, error);
  if (!entry)
    return KERF_FAILURE;
  entry->allocation.bytes = bytes ? bytes : 1; /* an empty array has an address too */
  const kerf_status status = kerf_adapter_allocate(device->adapter, &entry->allocation, error);
  if (entry->allocation.memory) {
    entry->next = device->records;
    device->records = entry;
  }
  if (status != KERF_OK) {
    kerf_error_prefix(error, "cannot allocate %.3g GB on %s", 1e-9 * (double)bytes, device->name);
    return status;
  }
  device->allocated += bytes;
  *memory = entry->allocation.memory;
  return KERF_OK;
}

size_t kerf_device_allocated(const kerf_device *device) {
  return device->allocated;
}

size_t kerf_device_available(const kerf_device *device) {
  (void)device;
  kerf_error error;
  size_t bytes = 0;
  return kerf_adapter_available(&bytes, &error) == KERF_OK ? bytes : 0;
}

static kerf_status check_copy(const kerf_device *device, const void *memory, size_t bytes,
                              kerf_error *error) {
  for (const record *entry = device->records; entry; entry = entry->next) {
    const size_t size = entry->allocation.bytes;
    const size_t offset = (uintptr_t)memory - (uintptr_t)entry->allocation.memory;
    if (offset >= size)
      continue;
    if (bytes <= size - offset)
      return KERF_OK;
    return KERF_FAIL(error, "a copy of %zu bytes at offset %zu overruns a device buffer of %zu",
                     bytes, offset, size);
  }
  return KERF_FAIL(error, "a copy of %zu bytes names %p, which is in no device buffer", bytes,
                   memory);
}

kerf_status kerf_device_upload(kerf_device *device, void *to, const void *from, size_t bytes,
                               kerf_error *error) {
  if (bytes == 0)
    return KERF_OK;
  KERF_TRY(check_copy(device, to, bytes, error));
  return kerf_adapter_upload(device->adapter, to, from, bytes, error);
}

kerf_status kerf_device_download(kerf_device *device, void *to, const void *from, size_t bytes,
                                 kerf_error *error) {
  if (bytes > 0) {
    KERF_TRY(check_copy(device, from, bytes, error));
    KERF_TRY(kerf_adapter_copy(device->adapter, to, from, bytes, true, error));
  }
  return kerf_adapter_wait(device->adapter, error);
}

kerf_status kerf_device_launch(kerf_device *device, const kerf_kernel *kernel, void *const *slots,
                               int64_t begin, int64_t end, kerf_error *error) {
  if (end <= begin)
    return KERF_OK;
  if (begin < 0 || (kernel->width > 1 && begin % kernel->width != 0))
    return KERF_FAIL(error, "kernel %s: a range begins at %" PRId64 ", not at 0, %d, %d and so on",
                     kernel->name, begin, kernel->width, 2 * kernel->width);
  const kerf_status status = kerf_adapter_launch(device->adapter, kernel, slots, begin, end, error);
  if (status != KERF_OK)
    kerf_error_prefix(error, "cannot launch kernel %s on %s", kernel->name, device->name);
  return status;
}

kerf_status kerf_device_wait(kerf_device *device, kerf_error *error) {
  return kerf_adapter_wait(device->adapter, error);
}
