/* A stand-in for the NVIDIA driver, libcuda.so.1. MOCK_CUDA_ERROR is what cuInit returns, and
 * MOCK_CUDA_CAPABILITY describes the one device. */
#include <stdio.h>
#include <stdlib.h>

enum { INVALID_DEVICE = 101, CAPABILITY_MAJOR = 75 };

static int setting(const char *name) {
  const char *value = getenv(name);
  return value ? (int)strtol(value, NULL, 10) : 0;
}

int cuInit(unsigned flags) {
  (void)flags;
  return setting("MOCK_CUDA_ERROR");
}

int cuDeviceGet(int *device, int index) {
  *device = index;
  return index == 0 ? 0 : INVALID_DEVICE;
}

int cuDeviceGetName(char *name, int size, int device) {
  snprintf(name, (size_t)size, "Mock GPU %d", device);
  return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  (void)device;
  const int capability = setting("MOCK_CUDA_CAPABILITY");
  *value = attribute == CAPABILITY_MAJOR ? capability / 10 : capability % 10;
  return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
  (void)device;
  *bytes = 80000000000;
  return 0;
}
