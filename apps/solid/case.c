/* The keys of a solid's case. */
#include "apps/solid/case.h"

#include "apps/case/arguments.h"
#include "apps/case/groups.h"
#include "apps/case/monitors.h"
#include "generator/element/element.h"

#include <kerf/multigrid.h>

const char *const solid_analysis_names[] = {"static", "quasistatic", "dynamic"};

static kerf_status read_mesh(case_file *file, case_mesh *mesh, kerf_error *error) {
  KERF_TRY(case_mesh_read(file, mesh, error));
  if (mesh->import.file || mesh->shape == KERF_HEX || mesh->shape == KERF_TET)
    return KERF_OK;
  return CASE_REFUSE(case_find(case_find(case_root(file), "mesh"), "box"), "element", error,
                     "\"solid\" has no %s; use \"hex\" or \"tet\"",
                     kerf_shapes[mesh->shape].plural);
}

static kerf_status read_analysis(case_value *root, solid_analysis *analysis, kerf_error *error) {
  case_value *table = NULL;
  int type = 0;
  KERF_TRY(case_table(root, "analysis", NULL, &table, error));
  KERF_TRY(case_keys(table, "type stop steps spectral_radius", "", error));
  KERF_TRY(case_choice(table, "type", "static quasistatic dynamic", "", "static", &type, error));
  *analysis = (solid_analysis){(solid_analysis_type)type, 1, .steps = 1};
  if (type == SOLID_STATIC)
    return case_allow_only(table, "type", "type = \"static\"", error);
  KERF_TRY(case_number(table, "stop", CASE_POSITIVE, type == SOLID_DYNAMIC ? CASE_REQUIRED : 1,
                       &analysis->stop, error));
  KERF_TRY(case_integer(table, "steps", 1, 100000000, CASE_REQUIRED, &analysis->steps, error));
  if (type == SOLID_QUASISTATIC)
    return case_allow_only(table, "type stop steps", "type = \"quasistatic\"", error);
  KERF_TRY(case_number(table, "spectral_radius", CASE_NOT_NEGATIVE, 0.8, &analysis->spectral_radius,
                       error));
  if (analysis->spectral_radius > 1)
    return CASE_REFUSE(table, "spectral_radius", error, "is %g; use 0 to 1, where 1 damps nothing",
                       analysis->spectral_radius);
  return KERF_OK;
}

static kerf_status read_region(const solid_case *spec, case_value *entry, solid_material *own,
                               kerf_error *error) {
  KERF_TRY(case_callable(entry, "inside", &own->inside, error));
  if (own->inside && !solid_has_points(spec))
    return CASE_REFUSE(
        entry, "inside", error,
        "is for material points; add material_points = {}, or name groups with `on`");
  if (own->inside)
    return case_find(entry, "on")
               ? CASE_REFUSE(entry, "on", error, "has no meaning with `inside`; give one of them")
               : KERF_OK;
  KERF_TRY(case_groups_read(entry, "on", &own->on, error));
  if (solid_has_points(spec) && !own->on->rest)
    return CASE_REFUSE(
        entry, "on", error,
        "can only be \"rest\" for material points; or give inside = function(x, y, z)");
  return KERF_OK;
}

static kerf_status read_seeding(case_value *root, solid_case *spec, kerf_error *error) {
  case_value *table = NULL;
  int64_t count = 0;
  if (!case_find(root, "material_points"))
    return KERF_OK;
  KERF_TRY(case_table(root, "material_points", "{ per_edge = 3 }", &table, error));
  KERF_TRY(case_keys(table, "per_edge filler", "", error));
  KERF_TRY(case_integer(table, "per_edge", 1, 32, spec->order + 1, &count, error));
  spec->seeding.per_edge = (int)count;
  if (spec->mesh.import.file || spec->mesh.shape != KERF_HEX)
    return CASE_REFUSE(
        root, "mesh", error,
        "is the background of material points, and must be a box with element = \"hex\"");
  return case_number(table, "filler", CASE_POSITIVE, 1e-4, &spec->seeding.filler, error);
}

static kerf_status read_material(const solid_case *spec, case_value *entry, const solid_load *force,
                                 solid_laws *laws, solid_material *own, kerf_error *error) {
  KERF_TRY(solid_coupled_law_read(entry, laws, own, error));
  KERF_TRY(read_region(spec, entry, own, error));
  if (case_find(entry, "density"))
    KERF_TRY(case_number(entry, "density", CASE_POSITIVE, CASE_REQUIRED, &own->density, error));
  else if (solid_is_dynamic(spec) || spec->gravity.value)
    return CASE_REFUSE(entry, "density", error, "is missing, and %s needs it; give it in kg/m^3",
                       spec->gravity.value ? "gravity" : "a dynamic analysis");
  own->force = *force;
  return case_find(entry, "body_force")
             ? solid_load_read(spec, entry, "body_force", 3, SOLID_TRACED, &own->force, error)
             : KERF_OK;
}

static kerf_status read_materials(case_value *root, solid_case *spec, kerf_error *error) {
  case_value *list = NULL;
  solid_load force;
  solid_laws laws = {0};
  KERF_TRY(solid_load_read(spec, root, "gravity", 3, SOLID_REFUSED, &spec->gravity, error));
  KERF_TRY(solid_load_read(spec, root, "body_force", 3, SOLID_TRACED, &force, error));
  KERF_TRY(case_list(root, "materials", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->materials, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(
        read_material(spec, entry, &force, &laws, &spec->materials[spec->material_count++], error));
  KERF_TRY(solid_laws_examine(&laws, error));
  for (int i = 0; i < spec->material_count && spec->coupling == SOLID_ALONE; i++)
    spec->coupling = spec->materials[i].coupling;
  return KERF_OK;
}

static kerf_status read_monitor(case_value *entry, solid_monitor *monitor, kerf_error *error) {
  static const case_kind kinds[] = {{"points", "type name at", ""},
                                    {"fields", "type name every", ""}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  KERF_TRY(case_monitor_name(entry, "energy forces convergence", &monitor->name, error));
  monitor->is_fields = kind == 1;
  if (!monitor->is_fields)
    return case_points_read(entry, &monitor->points, &monitor->point_count, error);
  return case_find(entry, "every")
             ? case_number(entry, "every", CASE_POSITIVE, CASE_REQUIRED, &monitor->every, error)
             : KERF_OK;
}

static kerf_status read_count(case_value *table, const char *key, const int range[3], int *count,
                              kerf_error *error) {
  int64_t value = 0;
  KERF_TRY(case_integer(table, key, range[0], range[2], range[1], &value, error));
  *count = (int)value;
  return KERF_OK;
}

static kerf_status read_tolerance(case_value *table, const char *key, double fallback,
                                  double *tolerance, kerf_error *error) {
  KERF_TRY(case_number(table, key, CASE_POSITIVE, fallback, tolerance, error));
  return *tolerance < 1 ? KERF_OK
                        : CASE_REFUSE(table, key, error, "is %g, but must be under 1", *tolerance);
}

static kerf_status read_method(case_value *root, bool staggered, solid_method *method,
                               kerf_error *error) {
  static const char *const keeps[] = {"fewest", "tangent", "state"};
  static const char *const scatters[] = {"auto", "atomic", "colored"};
  case_value *table = NULL;
  int type = 0, storage = 0, scatter = 0;
  KERF_TRY(case_table(root, "solver", NULL, &table, error));
  KERF_TRY(case_keys(table,
                     "type tolerance linear_tolerance max_iterations max_linear_iterations "
                     "max_cuts smoothing storage scatter",
                     "", error));
  KERF_TRY(case_choice(table, "type", "auto multigrid direct jacobi", "", "auto", &type, error));
  KERF_TRY(case_choice(table, "storage", "auto tangent state", "", "auto", &storage, error));
  KERF_TRY(case_choice(table, "scatter", "auto atomic colored", "", "auto", &scatter, error));
  *method = (solid_method){type, .storage = keeps[storage], .scatter = scatters[scatter]};
  KERF_TRY(read_tolerance(table, "tolerance", staggered ? 1e-5 : 1e-9, &method->tolerance, error));
  if (case_find(table, "linear_tolerance"))
    KERF_TRY(
        read_tolerance(table, "linear_tolerance", CASE_REQUIRED, &method->linear_tolerance, error));
  if (case_find(table, "smoothing"))
    KERF_TRY(read_count(table, "smoothing", (const int[]){1, 1, KERF_CHEBYSHEV_LIMIT},
                        &method->smoothing, error));
  KERF_TRY(read_count(table, "max_iterations", (const int[]){1, staggered ? 1000 : 30, 100000},
                      &method->max_iterations, error));
  KERF_TRY(read_count(table, "max_cuts", (const int[]){0, 10, 30}, &method->max_cuts, error));
  return read_count(table, "max_linear_iterations", (const int[]){1, 1000, 1000000},
                    &method->max_linear_iterations, error);
}

kerf_status solid_case_read(case_file *file, solid_case *spec, kerf_error *error) {
  case_value *root = case_root(file), *list = NULL;
  int64_t order = 0;
  int precision = 0;
  *spec = (solid_case){.file = file};
  KERF_TRY(
      case_keys(root,
                "problem mesh order analysis materials boundaries body_force gravity "
                "initial_velocity monitors solver precision parallel checkpoint material_points",
                "", error));
  KERF_TRY(read_mesh(file, &spec->mesh, error));
  KERF_TRY(case_integer(root, "order", 1, KERF_ORDER_LIMIT, CASE_REQUIRED, &order, error));
  spec->order = (int)order;
  if (spec->mesh.import.degree == 0)
    spec->mesh.import.degree = order < KERF_DEGREE_LIMIT ? (int)order : KERF_DEGREE_LIMIT;
  KERF_TRY(case_choice(root, "precision", "f64", "f32", "f64", &precision, error));
  KERF_TRY(read_analysis(root, &spec->analysis, error));
  KERF_TRY(case_arguments_time(file, spec->analysis.stop, error));
  KERF_TRY(read_seeding(root, spec, error));
  KERF_TRY(read_materials(root, spec, error));
  KERF_TRY(solid_boundaries_read(spec, error));
  KERF_TRY(
      solid_load_read(spec, root, "initial_velocity", 3, SOLID_AT_START, &spec->velocity, error));
  if (spec->velocity.value && !solid_is_dynamic(spec))
    return CASE_REFUSE(root, "initial_velocity", error, "needs analysis.type = \"dynamic\"");
  KERF_TRY(case_list(root, "monitors", &list, error));
  KERF_TAKE(case_pool(file), spec->monitors, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(read_monitor(entry, &spec->monitors[spec->monitor_count++], error));
  KERF_TRY(read_method(root, spec->coupling == SOLID_DAMAGED, &spec->solver, error));
  KERF_TRY(solid_couplings_check(spec, error));
  KERF_TRY(case_checkpoint_read(file, &spec->checkpoint, error));
  return case_parallel_read(file, &spec->parallel, error);
}
