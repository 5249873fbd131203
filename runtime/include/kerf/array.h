/* Typed arrays on the device, and their mirrors on the host. */
#ifndef KERF_ARRAY_H
#define KERF_ARRAY_H

#include <kerf/device.h>
#include <kerf/pool.h>

/* A view: it owns nothing. The device, or the pool of a mirror, frees the memory. */
typedef struct {
  void *memory;
  kerf_scalar scalar;
  int64_t count;
  const kerf_layout *layout; /* NULL for a plain array */
} kerf_array;

size_t kerf_scalar_size(kerf_scalar scalar);
size_t kerf_array_bytes(kerf_array array);

/* NULL if there is none of that name. */
const kerf_slot *kerf_kernel_slot(const kerf_kernel *kernel, const char *name);

/* Zeroed, on the device. */
kerf_status kerf_array_create(kerf_device *device, kerf_scalar scalar, int64_t count,
                              kerf_array *array, kerf_error *error);

/* The same, with the slot's type and layout, for so many cells. */
kerf_status kerf_array_for_slot(kerf_device *device, const kerf_slot *slot, int64_t cells,
                                kerf_array *array, kerf_error *error);

/* A plain array on the device that holds the values, as by kerf_array_write. */
kerf_status kerf_array_of(kerf_device *device, kerf_scalar scalar, const double *values,
                          int64_t count, kerf_array *array, kerf_error *error);

/* Entries [first, first + count), with the same layout. */
kerf_array kerf_array_part(kerf_array whole, int64_t first, int64_t count);

/* A zeroed array on the host, of the same type, size and layout. */
kerf_status kerf_array_mirror(kerf_pool *pool, kerf_array array, kerf_array *mirror,
                              kerf_error *error);

/* Entries of a mirror, which is not of fp16. Integers up to 2^53 pass exactly. */
double kerf_array_get(const kerf_array *mirror, int64_t index);
void kerf_array_set(const kerf_array *mirror, int64_t index, double value);

/* These copy all of the mirror. They wait as kerf_device_upload and kerf_device_download do. */
kerf_status kerf_array_upload(kerf_device *device, kerf_array array, kerf_array mirror,
                              kerf_error *error);
kerf_status kerf_array_download(kerf_device *device, kerf_array mirror, kerf_array array,
                                kerf_error *error);

/* The same from and to plain numbers, converted to and from the array's type. Fails for fp16. */
kerf_status kerf_array_write(kerf_device *device, kerf_array array, const double *values,
                             kerf_error *error);
kerf_status kerf_array_read(kerf_device *device, double *values, kerf_array array,
                            kerf_error *error);

#endif
