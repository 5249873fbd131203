/* The keys `ports`, `frequencies` and `wavelengths`. */
#include "apps/case/groups.h"
#include "apps/case/monitors.h"
#include "apps/maxwell/case.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* A narrower sweep would make a needlessly long pulse. Its band grows upwards, away from any
 * cut-off. */
static const double LEAST_BAND_RATIO = 1.2;

static kerf_status read_sweep(case_value *root, maxwell_case *spec, kerf_error *error) {
  bool in_hertz = false;
  KERF_TRY(case_either(root, "frequencies", "wavelengths", &in_hertz, error));
  const char *key = in_hertz ? "frequencies" : "wavelengths";
  if (spec->port_count == 0)
    return CASE_REFUSE(root, key, error,
                       "is the sweep of the ports, and the case has none; add `ports`, or move it "
                       "into a monitor");
  if (!in_hertz && spec->mesh.import.unit == 0)
    return CASE_REFUSE(root, key, error,
                       "is in mesh units, which the case leaves out; give mesh.unit");
  KERF_TRY(case_sweep(root, key, CASE_POSITIVE, &spec->frequencies, &spec->frequency_count, error));
  double low = INFINITY, high = 0;
  for (double *each = spec->frequencies; each < spec->frequencies + spec->frequency_count; each++) {
    *each = in_hertz ? *each : MAXWELL_LIGHT_SPEED / (*each * spec->mesh.import.unit);
    low = fmin(low, *each);
    high = fmax(high, *each);
  }
  if (high > MAXWELL_PULSE_RATIO_LIMIT * low)
    return CASE_REFUSE(root, key, error,
                       "spans %g to %g Hz, and a pulse that reaches so low would be very long; "
                       "start at %g Hz or above",
                       low, high, high / MAXWELL_PULSE_RATIO_LIMIT);
  spec->sweep[0] = low;
  spec->sweep[1] = fmax(high, LEAST_BAND_RATIO * low);
  return KERF_OK;
}

/* Reads up to `most` digits, and returns what follows them; NULL if there are none. */
static const char *read_index(const char *text, size_t most, int *index) {
  size_t count = strspn(text, "0123456789");
  count = count < most ? count : most;
  *index = 0;
  for (size_t i = 0; i < count; i++)
    *index = 10 * *index + text[i] - '0';
  return count > 0 ? text + count : NULL;
}

static kerf_status read_mode(case_value *entry, maxwell_port_spec *port, kerf_error *error) {
  const char *name = NULL;
  if (!case_find(entry, "mode"))
    return CASE_REFUSE(entry, "mode", error,
                       "is missing; give one such as \"TE10\" for a rectangular guide, or \"TE11\" "
                       "for a circular one");
  KERF_TRY(case_text(entry, "mode", NULL, &name, error));
  const bool comma = strchr(name, ',') != NULL;
  port->tm = strncmp(name, "TM", 2) == 0;
  const char *rest = port->tm || strncmp(name, "TE", 2) == 0 ? name + 2 : NULL;
  rest = rest ? read_index(rest, comma ? 2 : 1, &port->indices[0]) : NULL;
  rest = rest && (!comma || *rest++ == ',') ? read_index(rest, comma ? 2 : 1, &port->indices[1])
                                            : NULL;
  if (rest && !*rest)
    return KERF_OK;
  return CASE_REFUSE(entry, "mode", error,
                     "is \"%s\", but must be TE or TM and two indices, such as \"TE10\", \"TM01\" "
                     "or \"TE12,1\"%s",
                     name,
                     strcmp(name, "TEM") == 0 ? "; for TEM use type = \"coax\" or \"lumped\"" : "");
}

static kerf_status read_guide(case_value *entry, maxwell_port_spec *port, kerf_error *error) {
  int count = 0;
  KERF_TRY(read_mode(entry, port, error));
  if (!case_find(entry, "polarization"))
    return KERF_OK;
  KERF_TRY(maxwell_read_vector(entry, "polarization", port->direction, &count, error));
  const double length = vector_length(port->direction);
  if (length == 0)
    return CASE_REFUSE(entry, "polarization", error, "is zero; give the direction of E");
  for (int x = 0; x < 3; x++)
    port->direction[x] /= length;
  return KERF_OK;
}

static kerf_status read_lumped(case_value *entry, maxwell_port_spec *port, kerf_error *error) {
  const case_value *direction = case_find(entry, "direction");
  KERF_TRY(case_number(entry, "resistance", CASE_POSITIVE, 50, &port->resistance, error));
  if (direction && direction->type == CASE_TABLE)
    return maxwell_read_direction(entry, port->direction, error);
  port->radial =
      direction && direction->type == CASE_TEXT && strcmp(direction->text, "radial") == 0;
  if (port->radial)
    return KERF_OK;
  return CASE_REFUSE(entry, "direction", error,
                     "is %s; give that of E across the port, such as { 0, 0, 1 }, or \"radial\" "
                     "for an annulus",
                     direction ? case_describe(direction).text : "missing");
}

static kerf_status read_wave(case_value *entry, const maxwell_case *spec,
                             const maxwell_source *usual, maxwell_port_spec *port,
                             kerf_error *error) {
  const bool own = case_find(entry, "band") || case_find(entry, "waveform");
  KERF_TRY(case_flag(entry, "excite", true, &port->excite, error));
  port->wave = own ? (maxwell_source){.type = MAXWELL_PORT_WAVE, .amplitude = 1} : *usual;
  port->wave.port = (int)(port - spec->ports);
  port->wave.entry = entry;
  if (own)
    return maxwell_read_waveform(entry, NULL, &port->wave, error);
  if (port->excite && spec->frequency_count == 0)
    return CASE_REFUSE(entry, NULL, error,
                       "has nothing to excite it with; give the case `frequencies`, or the port a "
                       "`waveform`, a `band` or excite = false");
  return KERF_OK;
}

static kerf_status read_port(case_value *entry, const maxwell_case *spec, maxwell_port_spec *port,
                             kerf_error *error) {
  static const case_kind kinds[] = {
      [MAXWELL_LUMPED] = {"lumped", "type on resistance direction excite shift band waveform", ""},
      [MAXWELL_COAX] = {"coax", "type on resistance excite shift band waveform", ""},
      [MAXWELL_WAVEGUIDE] = {"waveguide", "type on mode polarization excite shift band waveform",
                             ""}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  *port = (maxwell_port_spec){.type = kind, .radial = kind == MAXWELL_COAX, .entry = entry};
  KERF_TRY(case_groups_read(entry, "on", &port->on, error));
  KERF_TRY(case_number(entry, "shift", CASE_ANY, 0, &port->shift, error));
  if (kind == MAXWELL_LUMPED)
    return read_lumped(entry, port, error);
  if (kind == MAXWELL_COAX)
    return case_find(entry, "resistance") ? case_number(entry, "resistance", CASE_POSITIVE,
                                                        CASE_REQUIRED, &port->resistance, error)
                                          : KERF_OK;
  if (spec->frequency_count == 0)
    return CASE_REFUSE(entry, NULL, error,
                       "a waveguide port is matched over the case's `frequencies`, and there are "
                       "none; add them, such as { from = 8.2e9, to = 12.4e9, count = 43 }");
  return read_guide(entry, port, error);
}

/* So that "rest" leaves their faces out, and a face in both lists is a conflict. */
static kerf_status add_boundaries(maxwell_case *spec, kerf_error *error) {
  const maxwell_boundary *given = spec->boundaries;
  KERF_TAKE(case_pool(spec->file), spec->boundaries, spec->boundary_count + spec->port_count,
            error);
  for (int i = 0; i < spec->boundary_count; i++)
    spec->boundaries[i] = given[i];
  for (int i = 0; i < spec->port_count; i++)
    spec->boundaries[spec->boundary_count++] =
        (maxwell_boundary){spec->ports[i].on, MAXWELL_IMPEDANCE_WALL, .is_port = true};
  return KERF_OK;
}

static kerf_status add_source(case_value *root, maxwell_case *spec, kerf_error *error) {
  int first = 0;
  while (first < spec->port_count && !spec->ports[first].excite)
    first++;
  if (first == spec->port_count)
    return KERF_OK;
  if (spec->source_count > 0 || case_find(root, "initial"))
    return CASE_REFUSE(root, spec->source_count > 0 ? "sources" : "initial", error,
                       "would add to the response to %s; remove it, or give every port excite = "
                       "false",
                       case_place(spec->ports[first].entry).text);
  KERF_TAKE(case_pool(spec->file), spec->sources, 1, error);
  spec->source_count = 1;
  maxwell_case_excite(spec, first);
  return KERF_OK;
}

kerf_status maxwell_ports_read(case_value *root, maxwell_case *spec, kerf_error *error) {
  case_value *list = NULL;
  if (case_find(root, "ports"))
    KERF_TRY(case_list(root, "ports", &list, error));
  spec->port_count = list ? list->item_count : 0;
  if (case_find(root, "frequencies") || case_find(root, "wavelengths"))
    KERF_TRY(read_sweep(root, spec, error));
  if (!list || spec->port_count == 0)
    return KERF_OK;
  if (spec->leapfrog)
    return CASE_REFUSE(list, NULL, error,
                       "ports cannot be stepped by leapfrog; use time.scheme = \"rk4\"");
  maxwell_source usual = {MAXWELL_PORT_WAVE, .amplitude = 1,
                          .band = {spec->sweep[0], spec->sweep[1]}};
  if (spec->frequency_count > 0)
    usual.pulse = maxwell_pulse_design(usual.band);
  KERF_TAKE(case_pool(spec->file), spec->ports, spec->port_count, error);
  maxwell_port_spec *port = spec->ports;
  for (case_value *entry = list->first; entry; entry = entry->next, port++) {
    KERF_TRY(read_port(entry, spec, port, error));
    KERF_TRY(read_wave(entry, spec, &usual, port, error));
  }
  KERF_TRY(add_boundaries(spec, error));
  return add_source(root, spec, error);
}
