/* The device that kernels run on. A program links exactly one adapter, which implements this. */
#ifndef KERF_DEVICE_H
#define KERF_DEVICE_H

#include <kerf/error.h>
#include <kerf/kernel.h>
#include <stddef.h>

/* Work runs in the order of the calls, but possibly after they return. */
typedef struct kerf_device kerf_device;

/* Of several GPUs it takes number `turn`, modulo their count: give the rank on this machine. */
kerf_status kerf_device_open(int turn, kerf_device **device, kerf_error *error);

/* Accepts NULL. Waits for queued work, and frees all the memory that is still allocated. */
void kerf_device_close(kerf_device *device);

/* Such as "NVIDIA H100 80GB HBM3", or a processor's name and the number of threads. */
const char *kerf_device_name(const kerf_device *device);

/* Zeroed, and aligned to 256 bytes at least. The host must not dereference *memory. */
kerf_status kerf_device_allocate(kerf_device *device, size_t bytes, void **memory,
                                 kerf_error *error);

/* The sum of all allocations, and how much more the device could hold now. */
size_t kerf_device_allocated(const kerf_device *device);
size_t kerf_device_available(const kerf_device *device);

/* `from` may be reused as soon as this returns. */
kerf_status kerf_device_upload(kerf_device *device, void *to, const void *from, size_t bytes,
                               kerf_error *error);

/* Waits for all earlier work, and for the copy. */
kerf_status kerf_device_download(kerf_device *device, void *to, const void *from, size_t bytes,
                                 kerf_error *error);

/* An empty range does nothing. slots may be reused as soon as this returns. */
kerf_status kerf_device_launch(kerf_device *device, const kerf_kernel *kernel, void *const *slots,
                               int64_t begin, int64_t end, kerf_error *error);

kerf_status kerf_device_wait(kerf_device *device, kerf_error *error);

#endif
