#include <kerf/array.h>

#include <string.h>

enum { THREADED = 1 << 16 }; /* entries, from which converting them is worth threads */

size_t kerf_scalar_size(kerf_scalar scalar) {
  return scalar == KERF_F16 ? 2 : scalar == KERF_F32 || scalar == KERF_I32 ? 4 : 8;
}

size_t kerf_array_bytes(kerf_array array) {
  return (size_t)array.count * kerf_scalar_size(array.scalar);
}

const kerf_slot *kerf_kernel_slot(const kerf_kernel *kernel, const char *name) {
  for (int i = 0; i < kernel->slot_count; i++)
    if (strcmp(kernel->slots[i].name, name) == 0)
      return &kernel->slots[i];
  return NULL;
}

kerf_status kerf_array_create(kerf_device *device, kerf_scalar scalar, int64_t count,
                              kerf_array *array, kerf_error *error) {
  *array = (kerf_array){.scalar = scalar, .count = count};
  return kerf_device_allocate(device, kerf_array_bytes(*array), &array->memory, error);
}

kerf_status kerf_array_for_slot(kerf_device *device, const kerf_slot *slot, int64_t cells,
                                kerf_array *array, kerf_error *error) {
  const int64_t count = kerf_layout_size(slot->layout, cells);
  KERF_TRY(kerf_array_create(device, slot->scalar, count, array, error));
  array->layout = slot->layout;
  return KERF_OK;
}

kerf_status kerf_array_of(kerf_device *device, kerf_scalar scalar, const double *values,
                          int64_t count, kerf_array *array, kerf_error *error) {
  KERF_TRY(kerf_array_create(device, scalar, count, array, error));
  return kerf_array_write(device, *array, values, error);
}

kerf_array kerf_array_part(kerf_array whole, int64_t first, int64_t count) {
  whole.memory = (char *)whole.memory + (size_t)first * kerf_scalar_size(whole.scalar);
  whole.count = count;
  return whole;
}

kerf_status kerf_array_mirror(kerf_pool *pool, kerf_array array, kerf_array *mirror,
                              kerf_error *error) {
  *mirror = array;
  mirror->memory = kerf_pool_take(pool, (size_t)array.count, kerf_scalar_size(array.scalar), error);
  return mirror->memory ? KERF_OK : KERF_FAILURE;
}

double kerf_array_get(const kerf_array *mirror, int64_t index) {
  switch (mirror->scalar) {
  case KERF_F64:
    return ((const double *)mirror->memory)[index];
  case KERF_F32:
    return ((const float *)mirror->memory)[index];
  case KERF_I32:
    return ((const int32_t *)mirror->memory)[index];
  default:
    return (double)((const int64_t *)mirror->memory)[index];
  }
}

void kerf_array_set(const kerf_array *mirror, int64_t index, double value) {
  switch (mirror->scalar) {
  case KERF_F64:
    ((double *)mirror->memory)[index] = value;
    break;
  case KERF_F32:
    ((float *)mirror->memory)[index] = (float)value;
    break;
  case KERF_I32: /* through 64 bits, so that an unsigned pattern keeps its top bit */
    ((uint32_t *)mirror->memory)[index] = (uint32_t)(int64_t)value;
    break;
  default:
    ((int64_t *)mirror->memory)[index] = (int64_t)value;
  }
}

kerf_status kerf_array_upload(kerf_device *device, kerf_array array, kerf_array mirror,
                              kerf_error *error) {
  return kerf_device_upload(device, array.memory, mirror.memory, kerf_array_bytes(mirror), error);
}

kerf_status kerf_array_download(kerf_device *device, kerf_array mirror, kerf_array array,
                                kerf_error *error) {
  return kerf_device_download(device, mirror.memory, array.memory, kerf_array_bytes(mirror), error);
}

static kerf_status mirror_to_convert(kerf_pool *pool, kerf_array array, kerf_array *mirror,
                                     kerf_error *error) {
  if (array.scalar == KERF_F16)
    return KERF_FAIL(error, "the host cannot convert an array of fp16; copy its bits, or let a "
                            "kernel convert it");
  return kerf_array_mirror(pool, array, mirror, error);
}

kerf_status kerf_array_write(kerf_device *device, kerf_array array, const double *values,
                             kerf_error *error) {
  kerf_pool pool = {0};
  kerf_array mirror;
  if (array.scalar == KERF_F64)
    return kerf_device_upload(device, array.memory, values, kerf_array_bytes(array), error);
  KERF_TRY(mirror_to_convert(&pool, array, &mirror, error));
#pragma omp parallel for if (array.count > THREADED)
  for (int64_t i = 0; i < array.count; i++)
    kerf_array_set(&mirror, i, values[i]);
  const kerf_status status = kerf_array_upload(device, array, mirror, error);
  kerf_pool_release(&pool);
  return status;
}

kerf_status kerf_array_read(kerf_device *device, double *values, kerf_array array,
                            kerf_error *error) {
  kerf_pool pool = {0};
  kerf_array mirror;
  if (array.scalar == KERF_F64)
    return kerf_device_download(device, values, array.memory, kerf_array_bytes(array), error);
  KERF_TRY(mirror_to_convert(&pool, array, &mirror, error));
  const kerf_status status = kerf_array_download(device, mirror, array, error);
#pragma omp parallel for if (array.count > THREADED)
  for (int64_t i = 0; i < array.count; i++)
    values[i] = kerf_array_get(&mirror, i);
  kerf_pool_release(&pool);
  return status;
}
