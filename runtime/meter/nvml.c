/* NVIDIA's counter, which cards have from Volta on. Every call returns 0 for success. */
#include "runtime/meter/counter.h"

#include <dlfcn.h>

static kerf_status find_address(char *address, int size, kerf_error *error) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return KERF_FAIL(error, "there is no NVIDIA driver (libcuda.so.1)");
  int (*current)(int *device) = dlsym(library, "cuCtxGetDevice");
  int (*locate)(char *address, int size, int device) = dlsym(library, "cuDeviceGetPCIBusId");
  int device = 0;
  if (!current || !locate || current(&device) != 0 || locate(address, size, device) != 0)
    return KERF_FAIL(error, "the NVIDIA driver does not say which card is in use");
  return KERF_OK;
}

static kerf_status read_counter(const kerf_counter *counter, double *joules, kerf_error *error) {
  int (*energy)(void *card, unsigned long long *millijoules) = counter->entry;
  unsigned long long millijoules = 0;
  const int code = energy(counter->handle, &millijoules);
  *joules = 1e-3 * (double)millijoules;
  return code ? KERF_FAIL(error, "NVML cannot read this card's energy (error %d)", code) : KERF_OK;
}

kerf_status kerf_counter_open_nvml(kerf_counter *counter, kerf_error *error) {
  char address[32] = "";
  KERF_TRY(find_address(address, sizeof address, error));
  void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return KERF_FAIL(error, "NVML (libnvidia-ml.so.1) is not installed");
  int (*start)(void) = dlsym(library, "nvmlInit_v2");
  int (*stop)(void) = dlsym(library, "nvmlShutdown");
  int (*find)(const char *address, void **card) =
      dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
  *counter = (kerf_counter){.name = "NVML",
                            .read = read_counter,
                            .entry = dlsym(library, "nvmlDeviceGetTotalEnergyConsumption")};
  if (!start || !stop || !find || !counter->entry)
    return KERF_FAIL(error, "this NVML is too old to have an energy counter");
  const int code = start();
  if (code != 0)
    return KERF_FAIL(error, "NVML does not start (error %d)", code);
  counter->stop = stop;
  if (find(address, &counter->handle) != 0)
    return KERF_FAIL(error, "NVML has no card at %s", address);
  return KERF_OK;
}
