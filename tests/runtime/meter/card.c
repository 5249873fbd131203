/* Three cards behind the calls that kerf makes of both vendors' libraries. The one in use is the
 * first to the runtime and the last to the meter. Its counter moves at every fourth batch. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CARD_COUNT = 3, OURS = 2, PERIOD = 4, REFUSED = 3 };
static const char address[] = "0001:CB:02.0";
static uint64_t batches;
static int started, card;

static int has_fault(const char *name) {
  const char *fault = getenv("MOCK_FAULT");
  return fault && strcmp(fault, name) == 0;
}

void mock_run_batch(void) {
  batches++;
}

int mock_is_started(void) {
  return started;
}

/* Our card takes 3 J a batch, and the others 1 and 2. A busy card has other work between readings.
 */
static uint64_t millijoules(uint32_t index) {
  batches += has_fault("busy");
  const uint64_t used = batches / PERIOD * PERIOD * 1000 * (index + 1), before = 1000000000000000;
  return has_fault("still") ? before : has_fault("backwards") ? before - used : before + used;
}

static int read_status(void) {
  return !started || has_fault("unsupported") || (has_fault("lost") && batches > PERIOD) ? REFUSED
                                                                                         : 0;
}

int cuCtxGetDevice(int *device) {
  *device = 0;
  return has_fault("no context");
}

int cuDeviceGetPCIBusId(char *text, int size, int device) {
  snprintf(text, size, "%s", has_fault("elsewhere") ? "0000:99:00.0" : address);
  return device;
}

int hipGetDevice(int *device) {
  return cuCtxGetDevice(device);
}

int hipDeviceGetPCIBusId(char *text, int size, int device) {
  return cuDeviceGetPCIBusId(text, size, device);
}

int nvmlInit_v2(void) {
  started = !has_fault("no start");
  return !started;
}

int nvmlShutdown(void) {
  started = 0;
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *text, void **handle) {
  *handle = &card;
  return strcmp(text, address) != 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void *handle, unsigned long long *energy) {
  *energy = millijoules(handle == &card ? OURS : 0);
  return read_status();
}

int rsmi_init(uint64_t flags) {
  return flags || nvmlInit_v2();
}

int rsmi_shut_down(void) {
  return nvmlShutdown();
}

int rsmi_num_monitor_devices(uint32_t *count) {
  *count = CARD_COUNT;
  return 0;
}

/* The others differ in the domain alone, and in the bus alone. Ours is partition 1. */
int rsmi_dev_pci_id_get(uint32_t index, uint64_t *packed) {
  static const uint64_t addresses[CARD_COUNT] = {0xcb10, 0x10000ca10, 0x11000cb10};
  *packed = addresses[index];
  return 0;
}

int rsmi_dev_energy_count_get(uint32_t index, uint64_t *ticks, float *microjoules, uint64_t *time) {
  *ticks = 4 * millijoules(index);
  *microjoules = 250;
  *time = batches;
  return read_status();
}
