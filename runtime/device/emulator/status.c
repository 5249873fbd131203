/* The emulated device's errors and properties. */
#include "emulator.h"

#include <hip/hip_runtime_api.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Few and odd, so that a kernel which strides over the grid goes round, and unevenly. */
enum { MULTIPROCESSORS = 3 };

static _Atomic cudaError_t fault;
static cudaError_t unread, described;
static char description[512];

cudaError_t kerf_emulator_fail(cudaError_t code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
#pragma omp critical(kerf_emulator_status)
  if (fault == cudaSuccess) {
    vsnprintf(description, sizeof description, format, arguments);
    unread = described = code;
    if (code >= cudaErrorIllegalAddress)
      fault = code;
  }
  va_end(arguments);
  return code;
}

cudaError_t kerf_emulator_fault(void) {
  return fault;
}

cudaError_t cudaGetLastError(void) {
  const cudaError_t code = unread;
  unread = fault;
  return code;
}

const char *cudaGetErrorName(cudaError_t code) {
  switch (code) {
  case cudaSuccess:
    return "cudaSuccess";
  case cudaErrorInvalidValue:
    return "cudaErrorInvalidValue";
  case cudaErrorMemoryAllocation:
    return "cudaErrorMemoryAllocation";
  case cudaErrorInvalidConfiguration:
    return "cudaErrorInvalidConfiguration";
  case cudaErrorNotReady:
    return "cudaErrorNotReady";
  case cudaErrorIllegalAddress:
    return "cudaErrorIllegalAddress";
  case cudaErrorMisalignedAddress:
    return "cudaErrorMisalignedAddress";
  case cudaErrorLaunchFailure:
    return "cudaErrorLaunchFailure";
  }
  return "unknown error code";
}

const char *hipGetErrorName(hipError_t code) {
  static char name[48];
  const char *own = cudaGetErrorName(code);
  if (strncmp(own, "cuda", 4) != 0)
    return own;
  snprintf(name, sizeof name, "hip%s", own + 4);
  return name;
}

const char *cudaGetErrorString(cudaError_t code) {
  return code != cudaSuccess && code == described ? description : cudaGetErrorName(code);
}

cudaError_t cudaGetDevice(int *device) {
  *device = 0;
  return cudaSuccess;
}

static cudaError_t check_device(int device) {
  if (device == 0)
    return cudaSuccess;
  return kerf_emulator_fail(cudaErrorInvalidValue, "there is no device %d, only 0", device);
}

cudaError_t cudaGetDeviceCount(int *count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return check_device(device);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  *least = 0;
  *greatest = -1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
  *properties = (struct cudaDeviceProp){.name = "GPU emulator"};
  return check_device(device);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  if (attribute != cudaDevAttrMultiProcessorCount)
    return kerf_emulator_fail(cudaErrorInvalidValue, "attribute %d is not emulated", attribute);
  *value = MULTIPROCESSORS;
  return check_device(device);
}
