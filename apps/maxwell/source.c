/* The values of a Maxwell case's fields, currents and waveforms. */
#include "apps/case/function.h"
#include "apps/maxwell/case.h"

#include <math.h>

kerf_status maxwell_case_field(const maxwell_case *spec, case_function function,
                               const double point[3], double time, double field[6],
                               kerf_error *error) {
  static const case_signature signature = {
      .arguments = "xyzt",
      .count = 6,
      .parts = "EH",
      .wanted = "six numbers, Ex, Ey, Ez, Hx, Hy, Hz, or { E = { x, y, z }, H = { x, y, z } }"};
  const double arguments[] = {point[0], point[1], point[2], time};
  return case_call(spec->file, function, &signature, arguments, field, error);
}

kerf_status maxwell_source_current(const maxwell_case *spec, const maxwell_source *source,
                                   const double point[3], double current[3], kerf_error *error) {
  static const case_signature signature = {.arguments = "xyz", .count = 1, .wanted = "one number"};
  double profile = 1;
  if (source->profile)
    KERF_TRY(case_call(spec->file, source->profile, &signature, point, &profile, error));
  for (int axis = 0; axis < 3; axis++)
    current[axis] = source->amplitude * source->direction[axis] * profile;
  return KERF_OK;
}

kerf_status maxwell_source_waveform(const maxwell_case *spec, const maxwell_source *source,
                                    double time, double *value, kerf_error *error) {
  static const case_signature signature = {.arguments = "t", .count = 1, .wanted = "one number"};
  if (source->waveform)
    return case_call(spec->file, source->waveform, &signature, &time, value, error);
  *value = maxwell_pulse_value(&source->pulse, time);
  return KERF_OK;
}

double maxwell_source_end(const maxwell_source *source) {
  return source->waveform ? NAN : 2 * source->pulse.centre + source->crossing;
}

static void widen(double band[2], const double other[2]) {
  if (other[1] == 0)
    return;
  band[0] = fmin(band[0], other[0] > 0 ? other[0] : other[1] / MAXWELL_PULSE_SHORTEST_RATIO);
  band[1] = fmax(band[1], other[1]);
}

bool maxwell_case_band(const maxwell_case *spec, double band[2]) {
  band[0] = INFINITY;
  band[1] = 0;
  for (int i = 0; i < spec->source_count; i++)
    widen(band, spec->sources[i].band);
  for (int i = 0; i < spec->port_count; i++)
    widen(band, spec->ports[i].wave.band);
  widen(band, spec->sweep);
  if (band[1] > 0)
    return true;
  for (int i = 0; i < spec->monitor_count; i++)
    widen(band, spec->monitors[i].band);
  return band[1] > 0;
}
