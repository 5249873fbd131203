/* The keys of a Maxwell case. */
#include "apps/maxwell/case.h"

#include "apps/case/groups.h"
#include "generator/element/element.h"
#include "runtime/mesh/vector.h"

#include <string.h>

static const int64_t step_count_limit = 1000000000000;

static kerf_status read_boundary(case_value *entry, maxwell_boundary *boundary, kerf_error *error) {
  static const case_kind kinds[] = {{"pec", "type on", ""}, /* in the order of maxwell_wall */
                                    {"pmc", "type on", ""},
                                    {"absorbing", "type on", ""},
                                    {"impedance", "type on resistance", ""},
                                    {"periodic", "type on to", ""}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  boundary->type =
      kind < MAXWELL_IMPEDANCE_WALL ? (maxwell_wall)(MAXWELL_PEC + kind) : MAXWELL_NO_WALL;
  if (boundary->type == MAXWELL_IMPEDANCE_WALL)
    KERF_TRY(case_number(entry, "resistance", CASE_NOT_NEGATIVE, CASE_REQUIRED,
                         &boundary->resistance, error));
  if (case_find(entry, "to"))
    KERF_TRY(case_groups_read(entry, "to", &boundary->to, error));
  return case_groups_read(entry, "on", &boundary->on, error);
}

kerf_status maxwell_read_band(case_value *entry, double band[2], kerf_error *error) {
  KERF_TRY(case_numbers(entry, "band", 2, CASE_NOT_NEGATIVE, NULL, band, error));
  if (band[0] >= band[1])
    return CASE_REFUSE(entry, "band", error,
                       "is { %g, %g }, but must rise: { lowest, highest } in Hz", band[0], band[1]);
  return KERF_OK;
}

/* Two numbers leave z at 0. maxwell_case_check_dimension refuses them in 3D. */
kerf_status maxwell_read_vector(case_value *entry, const char *key, double vector[3], int *count,
                                kerf_error *error) {
  const case_value *list = case_find(entry, key);
  *count = list && list->item_count == 2 ? 2 : 3;
  if (list && list->item_count != *count)
    return CASE_REFUSE(list, NULL, error, "is %s, but must be a list of 3 numbers, or in 2D of 2",
                       case_describe(list).text);
  vector[2] = 0;
  return case_numbers(entry, key, *count, CASE_ANY, NULL, vector, error);
}

kerf_status maxwell_read_direction(case_value *entry, double direction[3], kerf_error *error) {
  int count = 0;
  KERF_TRY(maxwell_read_vector(entry, "direction", direction, &count, error));
  const double length = hypot(hypot(direction[0], direction[1]), direction[2]);
  if (length == 0)
    return CASE_REFUSE(entry, "direction", error, "is zero; give a vector such as { 0, 0, 1 }");
  for (int axis = 0; axis < 3; axis++)
    direction[axis] /= length;
  return KERF_OK;
}

kerf_status maxwell_read_waveform(case_value *entry, const maxwell_source *previous,
                                  maxwell_source *source, kerf_error *error) {
  bool pulsed = false;
  KERF_TRY(case_either(entry, "band", "waveform", &pulsed, error));
  if (!pulsed)
    return case_callable(entry, "waveform", &source->waveform, error);
  const double *band = source->band;
  KERF_TRY(maxwell_read_band(entry, source->band, error));
  if (band[0] > 0 && band[1] > MAXWELL_PULSE_RATIO_LIMIT * band[0])
    return CASE_REFUSE(entry, "band", error,
                       "is { %g, %g }, and a pulse that reaches so low would be very long; raise "
                       "the lower edge to %g, or make it 0 for the shortest pulse",
                       band[0], band[1], band[1] / MAXWELL_PULSE_RATIO_LIMIT);
  const bool same = previous && previous->band[0] == band[0] && previous->band[1] == band[1];
  source->pulse = same ? previous->pulse : maxwell_pulse_design(band);
  return KERF_OK;
}

/* Rounded numbers may miss a right angle by a little, which is taken out. */
static kerf_status read_polarization(case_value *entry, maxwell_source *source, kerf_error *error) {
  double *vector = source->polarization;
  int count = 0;
  KERF_TRY(maxwell_read_vector(entry, "polarization", vector, &count, error));
  const double length = vector_length(vector), along = vector_dot(vector, source->direction);
  if (length == 0)
    return CASE_REFUSE(entry, "polarization", error, "is zero; give the direction of E");
  if (fabs(along) > 1e-3 * length)
    return CASE_REFUSE(
        entry, "polarization", error,
        "%s is at %.4g degrees to the direction; make it normal to %s", case_point(vector).text,
        acos(fmax(-1, fmin(along / length, 1))) * 180 / M_PI, case_point(source->direction).text);
  for (int axis = 0; axis < 3; axis++)
    vector[axis] =
        (vector[axis] - along * source->direction[axis]) / sqrt(length * length - along * along);
  return KERF_OK;
}

static kerf_status read_source(case_value *entry, const maxwell_source *previous,
                               maxwell_source *source, kerf_error *error) {
  static const char current_keys[] = "type on direction amplitude profile band waveform";
  static const case_kind kinds[] = {
      [MAXWELL_DIPOLE] = {"dipole", "type at direction amplitude band waveform", ""},
      [MAXWELL_VOLUME_CURRENT] = {"volume_current", current_keys, ""},
      [MAXWELL_SURFACE_CURRENT] = {"surface_current", current_keys, ""},
      [MAXWELL_PLANE_WAVE] = {"plane_wave",
                              "type on direction polarization amplitude band waveform", ""}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  source->type = (maxwell_current)kind;
  source->entry = entry;
  KERF_TRY(kind == MAXWELL_DIPOLE
               ? maxwell_read_vector(entry, "at", source->at, &source->at_count, error)
               : case_groups_read(entry, "on", &source->on, error));
  KERF_TRY(maxwell_read_direction(entry, source->direction, error));
  if (case_find(entry, "polarization"))
    KERF_TRY(read_polarization(entry, source, error));
  KERF_TRY(case_number(entry, "amplitude", CASE_ANY, 1, &source->amplitude, error));
  KERF_TRY(case_callable(entry, "profile", &source->profile, error));
  return maxwell_read_waveform(entry, previous, source, error);
}

static kerf_status read_regions(case_value *root, maxwell_case *spec, kerf_error *error) {
  case_value *list = NULL;
  KERF_TRY(case_list(root, "materials", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->materials, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(maxwell_material_read(entry, &spec->materials[spec->material_count++], error));

  KERF_TRY(case_list(root, "boundaries", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->boundaries, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(read_boundary(entry, &spec->boundaries[spec->boundary_count++], error));
  return KERF_OK;
}

static kerf_status read_sources_and_monitors(case_value *root, maxwell_case *spec,
                                             kerf_error *error) {
  case_value *list = NULL;
  KERF_TRY(case_list(root, "sources", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->sources, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next) {
    maxwell_source *source = &spec->sources[spec->source_count++];
    KERF_TRY(read_source(entry, entry == list->first ? NULL : source - 1, source, error));
  }

  KERF_TRY(case_list(root, "monitors", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->monitors, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(maxwell_monitor_read(entry, &spec->monitors[spec->monitor_count++], error));
  return KERF_OK;
}

static kerf_status read_step(case_value *time, double *step, kerf_error *error) {
  const case_value *value = case_find(time, "step");
  const char *automatic = NULL;
  if (!value || (value->type == CASE_TEXT && strcmp(value->text, "auto") == 0))
    return case_text(time, "step", "auto", &automatic, error);
  if (case_number(time, "step", CASE_POSITIVE, CASE_REQUIRED, step, error) != KERF_OK)
    return CASE_REFUSE(value, NULL, error,
                       "is %s, but must be \"auto\" or a positive number of seconds",
                       case_describe(value).text);
  return KERF_OK;
}

static kerf_status read_decay(case_value *time, double *decay, kerf_error *error) {
  if (!case_find(time, "decay"))
    return KERF_OK;
  KERF_TRY(case_number(time, "decay", CASE_ANY, CASE_REQUIRED, decay, error));
  if (*decay <= 0 || *decay >= 1)
    return CASE_REFUSE(time, "decay", error,
                       "is %g, but must be between 0 and 1: the part of the peak energy at which "
                       "the run ends, such as 1e-6",
                       *decay);
  if (!case_find(time, "stop") && !case_find(time, "steps"))
    return CASE_REFUSE(time, NULL, error,
                       "needs stop or steps beside decay, to end a run whose energy stays");
  return KERF_OK;
}

static kerf_status read_time(case_value *root, maxwell_case *spec, kerf_error *error) {
  case_value *time = NULL;
  bool stops = false;
  int scheme = 0, stepping = 0;
  KERF_TRY(case_table(root, "time", "{ stop = 20e-9 } or { steps = 1000 }", &time, error));
  KERF_TRY(case_keys(time, "stop steps decay step check_step scheme stepping", "", error));
  KERF_TRY(read_decay(time, &spec->time.decay, error));
  KERF_TRY(case_either(time, "stop", "steps", &stops, error));
  KERF_TRY(stops ? case_number(time, "stop", CASE_POSITIVE, CASE_REQUIRED, &spec->time.stop, error)
                 : case_integer(time, "steps", 1, step_count_limit, CASE_REQUIRED,
                                &spec->time.steps, error));
  KERF_TRY(read_step(time, &spec->time.step, error));
  KERF_TRY(case_flag(time, "check_step", true, &spec->time.check_step, error));
  KERF_TRY(case_choice(time, "scheme", "rk4 leapfrog", "", "rk4", &scheme, error));
  spec->leapfrog = scheme == 1;
  KERF_TRY(case_choice(time, "stepping", "auto global local", "", "auto", &stepping, error));
  spec->time.stepping = (maxwell_stepping)stepping;
  if (stepping == MAXWELL_LOCAL && !maxwell_can_step_locally(spec))
    return CASE_REFUSE(
        time, "stepping", error,
        "\"local\" needs scheme = \"rk4\" and flux = \"upwind\"; use those, or \"global\"");
  return KERF_OK;
}

static kerf_status read_knobs(case_value *root, maxwell_case *spec, kerf_error *error) {
  case_value *table = NULL;
  KERF_TRY(case_table(root, "knobs", NULL, &table, error));
  int count = 0;
  for (const case_value *knob = table->first; knob; knob = knob->next)
    count++;
  const char **knobs = NULL;
  KERF_TAKE(case_pool(spec->file), knobs, count + 1, error);
  spec->knobs = knobs;
  for (const case_value *knob = table->first; knob; knob = knob->next, knobs++) {
    const case_phrase value = case_describe(knob);
    if (knob->type == CASE_TABLE || knob->type == CASE_FUNCTION)
      return CASE_REFUSE(knob, NULL, error, "is %s, but must be text, a number, true or false",
                         value.text);
    KERF_FORMAT(case_pool(spec->file), *knobs, error, "%s=%s", knob->key,
                knob->type == CASE_TEXT ? knob->text : value.text);
  }
  return KERF_OK;
}

static kerf_status read_method(case_value *root, maxwell_case *spec, kerf_error *error) {
  int64_t order = 0;
  int precision = 0, flux = 0;
  KERF_TRY(case_integer(root, "order", 1, KERF_ORDER_LIMIT, CASE_REQUIRED, &order, error));
  KERF_TRY(case_choice(root, "precision", "f64 f32", "", "f64", &precision, error));
  KERF_TRY(case_choice(root, "flux", "upwind centered", "", "upwind", &flux, error));
  spec->order = (int)order;
  spec->precision = precision == 0 ? "f64" : "f32";
  spec->centered = flux == 1;
  return read_knobs(root, spec, error);
}

static kerf_status read_field(case_value *root, maxwell_case *spec, kerf_error *error) {
  int field = 0;
  spec->has_field = case_find(root, "field") != NULL;
  if (spec->has_field)
    KERF_TRY(case_choice(root, "field", "Hz Ez", "", NULL, &field, error));
  spec->ez = field == 1;
  return KERF_OK;
}

/* Geometry is meshed with curved cells, so that its walls do not limit the accuracy. */
static void choose_degree(case_mesh *mesh, int order) {
  if (mesh->geometry && mesh->import.degree == 0)
    mesh->import.degree = order >= 3 ? 3 : 2;
}

kerf_status maxwell_case_read(case_file *file, maxwell_case *spec, kerf_error *error) {
  case_value *root = case_root(file);
  *spec = (maxwell_case){.file = file};
  KERF_TRY(case_keys(root,
                     "problem mesh order materials boundaries sources time monitors initial exact "
                     "field precision flux knobs parallel checkpoint ports frequencies wavelengths",
                     "", error));
  KERF_TRY(case_mesh_read(file, &spec->mesh, error));
  KERF_TRY(read_method(root, spec, error));
  choose_degree(&spec->mesh, spec->order);
  KERF_TRY(read_field(root, spec, error));
  KERF_TRY(read_regions(root, spec, error));
  KERF_TRY(read_sources_and_monitors(root, spec, error));
  KERF_TRY(read_time(root, spec, error));
  KERF_TRY(maxwell_ports_read(root, spec, error));
  KERF_TRY(maxwell_materials_finish(spec, error));
  KERF_TRY(case_parallel_read(file, &spec->parallel, error));
  KERF_TRY(case_checkpoint_read(file, &spec->checkpoint, error));
  KERF_TRY(case_callable(root, "initial", &spec->initial, error));
  return case_callable(root, "exact", &spec->exact, error);
}
