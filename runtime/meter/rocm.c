/* AMD's counter, which Instinct cards have. Every call returns 0 for success. */
#include "runtime/meter/counter.h"

#include <dlfcn.h>
#include <kerf/pool.h>
#include <stdlib.h>

/* A program for HIP is linked with its shared runtime. */
static kerf_status find_address(char *address, int size, kerf_error *error) {
  int (*current)(int *device) = dlsym(RTLD_DEFAULT, "hipGetDevice");
  int (*locate)(char *address, int size, int device) = dlsym(RTLD_DEFAULT, "hipDeviceGetPCIBusId");
  int device = 0;
  if (!current || !locate || current(&device) != 0 || locate(address, size, device) != 0)
    return KERF_FAIL(error, "the HIP runtime does not say which card is in use");
  return KERF_OK;
}

/* ROCm SMI's form of DOMAIN:BUS:DEVICE.FUNCTION, without the function. That, and bits 28 to 31,
 * number the partitions of a card, which share its counter. */
static const uint64_t card_bits = 0xffffffff0000fff8;

static uint64_t pack_address(const char *address) {
  static const int shifts[] = {32, 8, 3};
  uint64_t packed = 0;
  for (int i = 0; i < KERF_COUNT(shifts); i++) {
    char *end = NULL;
    packed |= (uint64_t)strtoull(address, &end, 16) << shifts[i];
    address = *end ? end + 1 : end;
  }
  return packed;
}

static kerf_status read_counter(const kerf_counter *counter, double *joules, kerf_error *error) {
  int (*energy)(uint32_t card, uint64_t * ticks, float *microjoules, uint64_t *time) =
      counter->entry;
  uint64_t ticks = 0, time = 0;
  float microjoules = 0;
  const int code = energy(counter->index, &ticks, &microjoules, &time);
  *joules = 1e-6 * microjoules * (double)ticks;
  return code ? KERF_FAIL(error, "ROCm SMI cannot read this card's energy (error %d)", code)
              : KERF_OK;
}

static void *load_library(void) {
  static const char *const names[] = {"librocm_smi64.so",   "librocm_smi64.so.1",
                                      "librocm_smi64.so.7", "librocm_smi64.so.6",
                                      "librocm_smi64.so.5", "/opt/rocm/lib/librocm_smi64.so"};
  void *library = NULL;
  for (int i = 0; i < KERF_COUNT(names) && !library; i++)
    library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
  return library;
}

kerf_status kerf_counter_open_rocm(kerf_counter *counter, kerf_error *error) {
  char address[32] = "";
  KERF_TRY(find_address(address, sizeof address, error));
  void *library = load_library();
  if (!library)
    return KERF_FAIL(error, "ROCm SMI (librocm_smi64.so) is not installed");
  int (*start)(uint64_t flags) = dlsym(library, "rsmi_init");
  int (*stop)(void) = dlsym(library, "rsmi_shut_down");
  int (*count_cards)(uint32_t * count) = dlsym(library, "rsmi_num_monitor_devices");
  int (*locate)(uint32_t card, uint64_t * packed) = dlsym(library, "rsmi_dev_pci_id_get");
  *counter = (kerf_counter){.name = "ROCm SMI",
                            .read = read_counter,
                            .entry = dlsym(library, "rsmi_dev_energy_count_get")};
  if (!start || !stop || !count_cards || !locate || !counter->entry)
    return KERF_FAIL(error, "this ROCm SMI is too old to have an energy counter");
  const int code = start(0);
  if (code != 0)
    return KERF_FAIL(error, "ROCm SMI does not start (error %d)", code);
  counter->stop = stop;
  uint32_t count = 0;
  if (count_cards(&count) != 0)
    return KERF_FAIL(error, "ROCm SMI cannot count its cards");
  for (uint64_t packed = 0; counter->index < count; counter->index++)
    if (locate(counter->index, &packed) == 0 && (packed & card_bits) == pack_address(address))
      return KERF_OK;
  return KERF_FAIL(error, "ROCm SMI has no card at %s", address);
}
