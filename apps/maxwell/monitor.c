/* The keys of a monitor. */
#include "apps/case/groups.h"
#include "apps/case/monitors.h"
#include "apps/maxwell/case.h"

static const char surface_keys[] = "type name on frequencies wavelengths";
static const case_kind kinds[] = {
    [MAXWELL_PROBE] = {"probe", "type name at frequencies wavelengths", ""},
    [MAXWELL_RESONANCES] = {"resonances", "type name at band", ""},
    [MAXWELL_FIELDS] = {"fields", "type name every frequencies wavelengths", ""},
    [MAXWELL_FAR_FIELD] = {"far_field", "type name on frequencies wavelengths theta phi", ""},
    [MAXWELL_CROSS_SECTIONS] = {"cross_sections", surface_keys, ""},
    [MAXWELL_POWER] = {"power", "type name on frequencies wavelengths direction", ""},
    [MAXWELL_REFLECTANCE] = {"reflectance", surface_keys, ""},
    [MAXWELL_TRANSMITTANCE] = {"transmittance", surface_keys, ""}};

const char *maxwell_monitor_type(const maxwell_monitor *monitor) {
  return kinds[monitor->type == MAXWELL_PROBE_PHASORS   ? MAXWELL_PROBE
               : monitor->type == MAXWELL_FIELD_PHASORS ? MAXWELL_FIELDS
                                                        : monitor->type]
      .name;
}

static kerf_status read_frequencies(case_value *entry, maxwell_monitor *monitor,
                                    kerf_error *error) {
  int *count = &monitor->frequency_count;
  bool in_hertz = false;
  KERF_TRY(case_either(entry, "frequencies", "wavelengths", &in_hertz, error));
  if (in_hertz)
    return case_sweep(entry, "frequencies", CASE_POSITIVE, &monitor->frequencies, count, error);
  KERF_TRY(case_sweep(entry, "wavelengths", CASE_POSITIVE, &monitor->wavelengths, count, error));
  KERF_TAKE(case_pool(entry->file), monitor->frequencies, *count, error);
  return KERF_OK;
}

void maxwell_monitor_tune(const maxwell_monitor *monitor, double unit) {
  for (int i = 0; monitor->wavelengths && i < monitor->frequency_count; i++)
    monitor->frequencies[i] = MAXWELL_LIGHT_SPEED / (monitor->wavelengths[i] * unit);
}

/* Whether theta is needed depends on the mesh. */
static kerf_status read_angles(case_value *entry, maxwell_monitor *monitor, kerf_error *error) {
  if (case_find(entry, "theta"))
    KERF_TRY(case_sweep(entry, "theta", CASE_ANY, &monitor->theta, &monitor->theta_count, error));
  return case_sweep(entry, "phi", CASE_ANY, &monitor->phi, &monitor->phi_count, error);
}

static kerf_status read_fourier(case_value *entry, maxwell_monitor *monitor, kerf_error *error) {
  if (case_find(entry, "every"))
    return CASE_REFUSE(
        entry, "every", error,
        "asks for frames in time, but this monitor has frequencies; make two monitors");
  if (monitor->type == MAXWELL_PROBE || monitor->type == MAXWELL_FIELDS)
    monitor->type = monitor->type == MAXWELL_PROBE ? MAXWELL_PROBE_PHASORS : MAXWELL_FIELD_PHASORS;
  else
    KERF_TRY(case_groups_read(entry, "on", &monitor->on, error));
  if (case_find(entry, "direction"))
    KERF_TRY(maxwell_read_direction(entry, monitor->direction, error));
  if (monitor->type == MAXWELL_FAR_FIELD)
    KERF_TRY(read_angles(entry, monitor, error));
  return read_frequencies(entry, monitor, error);
}

kerf_status maxwell_monitor_read(case_value *entry, maxwell_monitor *monitor, kerf_error *error) {
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  monitor->type = (maxwell_watch)kind;
  monitor->entry = entry;
  KERF_TRY(case_monitor_name(entry, "energy ports", &monitor->name, error));
  if (kind == MAXWELL_PROBE || kind == MAXWELL_RESONANCES)
    KERF_TRY(maxwell_read_vector(entry, "at", monitor->at, &monitor->at_count, error));
  if (kind == MAXWELL_RESONANCES)
    KERF_TRY(maxwell_read_band(entry, monitor->band, error));
  if (kind >= MAXWELL_FAR_FIELD || case_find(entry, "frequencies") ||
      case_find(entry, "wavelengths"))
    return read_fourier(entry, monitor, error);
  if (case_find(entry, "every"))
    KERF_TRY(case_number(entry, "every", CASE_POSITIVE, CASE_REQUIRED, &monitor->every, error));
  return KERF_OK;
}
