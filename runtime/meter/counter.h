/* A vendor's energy counter. Its library stays loaded, as it may have threads of its own. */
#ifndef METER_COUNTER_H
#define METER_COUNTER_H

#include <kerf/error.h>
#include <stdint.h>

typedef struct kerf_counter kerf_counter;
struct kerf_counter {
  const char *name;
  kerf_status (*read)(const kerf_counter *counter, double *joules, kerf_error *error);
  int (*stop)(void); /* set once the library has started, even if opening then fails */
  void *entry;       /* the library's function that reads */
  void *handle;      /* the card, to NVML */
  uint32_t index;    /* and to ROCm SMI */
};

/* These find the current card by its PCI address: the libraries number cards in their own order,
 * and ignore CUDA_VISIBLE_DEVICES and its like. */
kerf_status kerf_counter_open_nvml(kerf_counter *counter, kerf_error *error);
kerf_status kerf_counter_open_rocm(kerf_counter *counter, kerf_error *error);

#endif
