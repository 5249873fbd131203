/* The keys of a Helmholtz case. */
#include "apps/helmholtz/case.h"

#include "apps/case/groups.h"
#include "apps/case/monitors.h"
#include "generator/element/element.h"

enum { SOLVE_LIMIT = 1000000, REPLAY_LIMIT = 1000, USUAL_DIRECTIONS = 361 };

/* Finds the one of several keys that the table has, or -1. One that --set gave displaces one that
 * the file gave. */
static kerf_status choose_key(case_value *table, const char *const *keys, int count, int *chosen,
                              kerf_error *error) {
  *chosen = -1;
  for (int i = 0; i < count; i++) {
    bool keeps = false;
    if (!case_find(table, keys[i]))
      continue;
    if (*chosen >= 0)
      KERF_TRY(case_either(table, keys[*chosen], keys[i], &keeps, error));
    *chosen = keeps ? *chosen : i;
  }
  return KERF_OK;
}

static kerf_status read_tones(case_value *root, helmholtz_case *spec, kerf_error *error) {
  static const char *const keys[] = {"frequency", "frequencies", "wavelength", "wavelengths"};
  int key = 0;
  KERF_TRY(choose_key(root, keys, KERF_COUNT(keys), &key, error));
  if (key < 0)
    return CASE_REFUSE(root, "frequency", error,
                       "is missing; give it in Hz, or a wavelength in mesh units, or for a sweep "
                       "frequencies or wavelengths");
  spec->in_hertz = key < 2;
  return case_sweep(root, keys[key], CASE_POSITIVE, &spec->tones, &spec->tone_count, error);
}

static kerf_status read_direction(case_value *table, helmholtz_case *spec, kerf_error *error) {
  const case_value *given = case_find(table, "direction");
  const int count = given && given->item_count == 3 ? 3 : 2;
  double direction[3] = {0};
  KERF_TRY(case_numbers(table, "direction", count, CASE_ANY, (double[]){1, 0}, direction, error));
  if (direction[2] != 0 || (direction[0] == 0 && direction[1] == 0))
    return CASE_REFUSE(table, "direction", error,
                       "is %s, but must be a direction in the plane of the mesh, such as { 1, 0 }",
                       case_point(direction).text);
  KERF_TAKE(case_pool(spec->file), spec->angles, 1, error);
  spec->angles[0] = atan2(direction[1], direction[0]) * 180 / M_PI;
  spec->angle_count = 1;
  return KERF_OK;
}

static kerf_status read_incident(case_value *root, helmholtz_case *spec, kerf_error *error) {
  static const char *const keys[] = {"direction", "angle", "angles"};
  case_value *table = NULL;
  int key = 0;
  KERF_TRY(case_table(root, "incident", NULL, &table, error));
  KERF_TRY(case_keys(table, "direction angle angles amplitude", "", error));
  KERF_TRY(choose_key(table, keys, KERF_COUNT(keys), &key, error));
  KERF_TRY(key > 0
               ? case_sweep(table, keys[key], CASE_ANY, &spec->angles, &spec->angle_count, error)
               : read_direction(table, spec, error));
  KERF_TRY(helmholtz_complex_read(table, "amplitude", 1, &spec->amplitude, error));
  if (spec->amplitude == 0)
    return CASE_REFUSE(table, "amplitude", error,
                       "is 0, which leaves no field; remove it for a unit wave");
  return KERF_OK;
}

static kerf_status read_boundary(case_value *entry, helmholtz_boundary *boundary,
                                 kerf_error *error) {
  static const case_kind kinds[] = {[HELMHOLTZ_PEC] = {"pec", "type on", ""},
                                    [HELMHOLTZ_PMC] = {"pmc", "type on", ""},
                                    [HELMHOLTZ_ABSORBING] = {"absorbing", "type on", ""},
                                    {.name = "periodic"},
                                    {.name = "impedance"}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  boundary->type = (helmholtz_wall)kind;
  return case_groups_read(entry, "on", &boundary->on, error);
}

static kerf_status read_directions(case_value *entry, helmholtz_monitor *monitor,
                                   kerf_error *error) {
  case_value *steps = NULL;
  double unused = 0;
  if (!case_find(entry, "phi")) { /* the default is written back, as the case would give it */
    KERF_TRY(case_table(entry, "phi", NULL, &steps, error));
    KERF_TRY(case_number(steps, "from", CASE_ANY, 0, &unused, error));
    KERF_TRY(case_number(steps, "to", CASE_ANY, 360, &unused, error));
    KERF_TRY(case_number(steps, "count", CASE_ANY, USUAL_DIRECTIONS, &unused, error));
  }
  return case_sweep(entry, "phi", CASE_ANY, &monitor->phi, &monitor->count, error);
}

static kerf_status read_monitor(case_value *entry, helmholtz_monitor *monitor, kerf_error *error) {
  static const case_kind kinds[] = {[HELMHOLTZ_POINTS] = {"points", "type name at", ""},
                                    [HELMHOLTZ_FAR_FIELD] = {"far_field", "type name phi", ""},
                                    [HELMHOLTZ_FIELDS] = {"fields", "type name", ""}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  *monitor = (helmholtz_monitor){.entry = entry, .type = (helmholtz_watch)kind};
  KERF_TRY(case_monitor_name(entry, "", &monitor->name, error));
  if (kind == HELMHOLTZ_POINTS)
    return case_points_read(entry, &monitor->points, &monitor->count, error);
  return kind == HELMHOLTZ_FAR_FIELD ? read_directions(entry, monitor, error) : KERF_OK;
}

static kerf_status read_lists(case_value *root, helmholtz_case *spec, kerf_error *error) {
  case_value *list = NULL;
  KERF_TRY(case_list(root, "boundaries", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->boundaries, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(read_boundary(entry, &spec->boundaries[spec->boundary_count++], error));

  KERF_TRY(case_list(root, "monitors", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->monitors, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(read_monitor(entry, &spec->monitors[spec->monitor_count++], error));
  return KERF_OK;
}

static kerf_status read_method(case_value *root, helmholtz_method *method, kerf_error *error) {
  case_value *table = NULL;
  int only = 0;
  int64_t replays = 0;
  KERF_TRY(case_choice(root, "precision", "f64", "f32", "f64", &only, error));
  KERF_TRY(case_table(root, "solver", NULL, &table, error));
  KERF_TRY(case_keys(table, "type memory_gb export_matrix replays", "", error));
  KERF_TRY(case_choice(table, "type", "direct", "", "direct", &only, error));
  if (case_find(table, "memory_gb"))
    KERF_TRY(case_number(table, "memory_gb", CASE_POSITIVE, CASE_REQUIRED, &method->memory_limit,
                         error));
  method->memory_limit *= 1e9;
  KERF_TRY(case_flag(table, "export_matrix", false, &method->exports, error));
  KERF_TRY(case_integer(table, "replays", 0, REPLAY_LIMIT, 0, &replays, error));
  method->replays = (int)replays;
  return KERF_OK;
}

static kerf_status read_mesh(case_value *root, helmholtz_case *spec, kerf_error *error) {
  int64_t order = 0;
  KERF_TRY(case_mesh_read(spec->file, &spec->mesh, error));
  if (!spec->mesh.import.file && kerf_shapes[spec->mesh.shape].dimension != 2)
    return CASE_REFUSE(case_find(case_find(root, "mesh"), "box"), "cells", error,
                       "has 3 counts, but \"helmholtz\" is in 2D; give 2, or use \"maxwell\"");
  KERF_TRY(case_integer(root, "order", 1, KERF_ORDER_LIMIT, CASE_REQUIRED, &order, error));
  spec->order = (int)order;
  if (spec->mesh.import.degree == 0)
    spec->mesh.import.degree = order < KERF_DEGREE_LIMIT ? 2 : KERF_DEGREE_LIMIT;
  return KERF_OK;
}

kerf_status helmholtz_case_read(case_file *file, helmholtz_case *spec, kerf_error *error) {
  case_value *root = case_root(file);
  int field = 0;
  *spec = (helmholtz_case){.file = file};
  KERF_TRY(case_keys(root,
                     "problem mesh order field frequency frequencies wavelength wavelengths "
                     "incident materials boundaries monitors solver precision parallel",
                     "", error));
  KERF_TRY(read_mesh(root, spec, error));
  KERF_TRY(case_choice(root, "field", "Hz Ez", "", "Hz", &field, error));
  spec->is_hz = field == 0;
  KERF_TRY(read_tones(root, spec, error));
  KERF_TRY(read_incident(root, spec, error));
  KERF_TRY(helmholtz_materials_read(spec, error));
  if ((double)spec->tone_count * spec->eps_count * spec->angle_count > SOLVE_LIMIT)
    return CASE_REFUSE(root, NULL, error,
                       "sweeps over %d frequencies, %d permittivities and %d angles, which is "
                       "more than %d solves; split it into several runs",
                       spec->tone_count, spec->eps_count, spec->angle_count, SOLVE_LIMIT);
  KERF_TRY(read_lists(root, spec, error));
  KERF_TRY(read_method(root, &spec->solver, error));
  return case_parallel_read(file, &spec->parallel, error);
}
