#include <kerf/meter.h>

#include "runtime/meter/counter.h"

#include <kerf/system.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  double joules, time;
  int64_t batches;
} reading;

typedef struct {
  kerf_counter counter;
  double seconds;
  kerf_meter_batch *batch;
  void *work;
  int64_t batches;
  bool work_failed;
} metering;

static kerf_status run_batch(metering *self, kerf_error *error) {
  const kerf_status status = self->batch(self->work, error);
  self->batches++;
  self->work_failed = status != KERF_OK;
  return status;
}

/* Keeps the card busy until its counter moves. */
static kerf_status await_step(metering *self, reading *step, kerf_error *error) {
  enum { LEAST_TRIES = 16 };
  const double deadline = kerf_clock_seconds() + 2 * self->seconds;
  double before = 0;
  KERF_TRY(self->counter.read(&self->counter, &before, error));
  for (int tries = 0; tries < LEAST_TRIES || kerf_clock_seconds() < deadline; tries++) {
    KERF_TRY(run_batch(self, error));
    KERF_TRY(self->counter.read(&self->counter, &step->joules, error));
    step->time = kerf_clock_seconds();
    step->batches = self->batches;
    if (step->joules != before)
      return KERF_OK;
  }
  return KERF_FAIL(error, "the energy counter of %s stands still", self->counter.name);
}

static kerf_status measure(metering *self, kerf_energy *energy, kerf_error *error) {
  reading first, last;
  KERF_TRY(run_batch(self, error));
  KERF_TRY(await_step(self, &first, error));
  while (kerf_clock_seconds() < first.time + self->seconds)
    KERF_TRY(run_batch(self, error));
  KERF_TRY(await_step(self, &last, error));
  const double joules = last.joules - first.joules;
  if (!(joules > 0))
    return KERF_FAIL(error, "the energy counter of %s ran backwards", self->counter.name);
  *energy = (kerf_energy){.joules = joules / (double)(last.batches - first.batches),
                          .watts = joules / (last.time - first.time),
                          .meter = self->counter.name};
  return KERF_OK;
}

static kerf_status open_counter(const char *target, kerf_counter *counter, kerf_error *error) {
  if (strncmp(target, "cuda", 4) == 0)
    return kerf_counter_open_nvml(counter, error);
  if (strncmp(target, "hip", 3) == 0)
    return kerf_counter_open_rocm(counter, error);
  return KERF_FAIL(error, "only GPUs have a meter, and the target is %s", target);
}

kerf_status kerf_meter_measure(const char *target, double seconds, kerf_meter_batch *batch,
                               void *work, kerf_energy *energy, kerf_error *error) {
  metering self = {.seconds = seconds, .batch = batch, .work = work};
  *energy = (kerf_energy){.joules = NAN, .watts = NAN};
  kerf_status status = open_counter(target, &self.counter, error);
  if (status == KERF_OK)
    status = measure(&self, energy, error);
  if (self.counter.stop)
    self.counter.stop();
  if (status == KERF_OK || self.work_failed)
    return status;
  snprintf(energy->absence, sizeof energy->absence, "%.500s", error->message);
  return KERF_OK;
}
