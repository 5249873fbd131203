/* The keys of a Poisson case. */
#include "apps/poisson/case.h"

#include "apps/case/groups.h"
#include "apps/case/monitors.h"
#include "generator/element/element.h"

enum { SIDE_LIMIT = 1000000 };

const char *const poisson_precision_names[] = {"f64", "f32", "tf32", "f16"};

static kerf_status read_material(case_value *entry, const poisson_material *outer,
                                 poisson_material *material, kerf_error *error) {
  KERF_TRY(case_keys(entry, "on coefficient mass source", "", error));
  KERF_TRY(case_groups_read(entry, "on", &material->on, error));
  KERF_TRY(case_field_inherit(entry, "coefficient", CASE_POSITIVE, &outer->coefficient,
                              &material->coefficient, error));
  KERF_TRY(
      case_field_inherit(entry, "mass", CASE_NOT_NEGATIVE, &outer->mass, &material->mass, error));
  return case_field_inherit(entry, "source", CASE_ANY, &outer->source, &material->source, error);
}

static kerf_status read_materials(case_value *root, poisson_case *spec, kerf_error *error) {
  poisson_material outer = {0};
  case_value *list = NULL;
  KERF_TRY(case_field_read(root, "coefficient", CASE_POSITIVE, 1, &outer.coefficient, error));
  KERF_TRY(case_field_read(root, "mass", CASE_NOT_NEGATIVE, 0, &outer.mass, error));
  KERF_TRY(case_field_read(root, "source", CASE_ANY, 0, &outer.source, error));
  if (!case_find(root, "materials")) {
    KERF_TAKE(case_pool(spec->file), spec->materials, 1, error);
    spec->materials[spec->material_count++] = outer;
    return KERF_OK;
  }
  KERF_TRY(case_list(root, "materials", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->materials, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(read_material(entry, &outer, &spec->materials[spec->material_count++], error));
  return KERF_OK;
}

static kerf_status read_boundary(case_value *entry, poisson_boundary *boundary, kerf_error *error) {
  static const case_kind kinds[] = {[POISSON_DIRICHLET] = {"dirichlet", "type on value", ""},
                                    [POISSON_NEUMANN] = {"neumann", "type on value", ""},
                                    [POISSON_ROBIN] = {"robin", "type on value alpha", ""},
                                    {.name = "periodic"}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  boundary->type = (poisson_condition)kind;
  KERF_TRY(case_groups_read(entry, "on", &boundary->on, error));
  KERF_TRY(case_field_read(entry, "value", CASE_ANY, 0, &boundary->value, error));
  boundary->alpha = (case_field){.value = entry};
  if (kind != POISSON_ROBIN)
    return KERF_OK;
  return case_field_read(entry, "alpha", CASE_NOT_NEGATIVE, CASE_REQUIRED, &boundary->alpha, error);
}

static kerf_status read_monitor(case_value *entry, poisson_monitor *monitor, kerf_error *error) {
  static const case_kind kinds[] = {[POISSON_POINTS] = {"points", "type name at", ""},
                                    [POISSON_FIELDS] = {"fields", "type name", ""}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  monitor->type = (poisson_watch)kind;
  KERF_TRY(case_monitor_name(
      entry,
      case_find(case_root(entry->file), "right_sides") ? "convergence right_sides" : "convergence",
      &monitor->name, error));
  return kind == POISSON_POINTS
             ? case_points_read(entry, &monitor->points, &monitor->point_count, error)
             : KERF_OK;
}

static kerf_status read_boundaries_and_monitors(case_value *root, poisson_case *spec,
                                                kerf_error *error) {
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

static kerf_status read_velocity(case_value *root, poisson_case *spec, kerf_error *error) {
  case_value *list = case_find(root, "velocity");
  spec->has_velocity = list != NULL;
  if (!list)
    return KERF_OK;
  for (case_value *item = list->first; item; item = item->next)
    spec->velocity_count += item->key ? 4 : 1;
  if (list->type != CASE_TABLE || spec->velocity_count < 2 || spec->velocity_count > 3)
    return CASE_REFUSE(list, NULL, error,
                       "is %s, but must be a list of a number or function(x, y, z) for each axis",
                       case_describe(list).text);
  list->list = true;
  case_field *field = spec->velocity;
  for (case_value *item = list->first; item; item = item->next)
    KERF_TRY(case_field_of(item, CASE_ANY, field++, error));
  return KERF_OK;
}

static kerf_status open_sides(case_value *table, poisson_sides *sides, kerf_error *error) {
  const char *name = NULL, *path = NULL, *dataset = NULL;
  int holds = 0;
  KERF_TRY(case_text(table, "file", NULL, &name, error));
  KERF_TRY(case_resolve(table->file, name, &path, error));
  if (case_find(table, "dataset"))
    KERF_TRY(case_text(table, "dataset", NULL, &dataset, error));
  KERF_TRY(case_choice(table, "holds", "loads sources", "", NULL, &holds, error));
  sides->holds_sources = holds == 1;
  const kerf_status status =
      kerf_stack_open(case_pool(table->file), path, dataset, &sides->stack, error);
  if (status != KERF_OK)
    case_blame(table, dataset ? NULL : "file", error, "%s", error->message);
  KERF_TRY(status);
  if (dataset && !sides->stack.is_hdf5)
    return CASE_REFUSE(table, "dataset", error, "is for HDF5, and %s is a .npy file; leave it out",
                       path);
  return KERF_OK;
}

static kerf_status read_sides(case_value *root, poisson_sides *sides, kerf_error *error) {
  case_value *table = NULL;
  int64_t batch = 0;
  int output = 0;
  if (!case_find(root, "right_sides"))
    return KERF_OK;
  KERF_TRY(case_table(root, "right_sides", "{ count = 64 }", &table, error));
  KERF_TRY(case_keys(table, "count arguments file dataset holds batch output", "", error));
  KERF_TRY(case_find(table, "file")
               ? open_sides(table, sides, error)
               : case_allow_only(table, "count arguments batch output", "no file", error));
  const int64_t held = sides->stack.count, most = held && held < SIDE_LIMIT ? held : SIDE_LIMIT;
  KERF_TRY(case_integer(table, "count", 1, most, held == most ? (double)held : CASE_REQUIRED,
                        &sides->count, error));
  if (case_find(table, "batch"))
    KERF_TRY(case_integer(table, "batch", 1, POISSON_BATCH_LIMIT, CASE_REQUIRED, &batch, error));
  KERF_TRY(case_choice(table, "output", "none npy h5", "", sides->stack.is_hdf5 ? "h5" : "npy",
                       &output, error));
  sides->batch = (int)batch;
  sides->output = output;
  return case_arguments_read(table, "arguments", sides->count, error);
}

static kerf_status check_shared(const case_field *field, kerf_error *error) {
  if (!field->varies)
    return KERF_OK;
  return CASE_REFUSE(
      field->value, NULL, error,
      "uses an argument after z, but all right sides share one matrix; only a source, "
      "a boundary's value and `exact` may");
}

static kerf_status check_matrix(const poisson_case *spec, kerf_error *error) {
  for (int i = 0; i < spec->material_count; i++) {
    KERF_TRY(check_shared(&spec->materials[i].coefficient, error));
    KERF_TRY(check_shared(&spec->materials[i].mass, error));
  }
  for (int i = 0; i < spec->boundary_count; i++)
    KERF_TRY(check_shared(&spec->boundaries[i].alpha, error));
  for (int d = 0; d < spec->velocity_count; d++)
    KERF_TRY(check_shared(&spec->velocity[d], error));
  return KERF_OK;
}

static kerf_status read_mesh(case_file *file, case_mesh *mesh, kerf_error *error) {
  KERF_TRY(case_mesh_read(file, mesh, error));
  if (mesh->import.file || (mesh->shape != KERF_PRISM && mesh->shape != KERF_PYRAMID))
    return KERF_OK;
  return CASE_REFUSE(case_find(case_find(case_root(file), "mesh"), "box"), "element", error,
                     "\"poisson\" has no %s; use \"hex\" or \"tet\"",
                     kerf_shapes[mesh->shape].plural);
}

kerf_status poisson_case_read(case_file *file, poisson_case *spec, kerf_error *error) {
  case_value *root = case_root(file);
  int64_t order = 0;
  *spec = (poisson_case){.file = file};
  KERF_TRY(case_keys(root,
                     "problem mesh order coefficient mass source exact materials boundaries solver "
                     "monitors precision parallel velocity right_sides",
                     "", error));
  KERF_TRY(read_mesh(file, &spec->mesh, error));
  spec->refine = spec->mesh.refine;
  KERF_TRY(case_integer(root, "order", 1, KERF_ORDER_LIMIT, CASE_REQUIRED, &order, error));
  spec->order = (int)order;
  KERF_TRY(poisson_word_read(root, "precision", "f64 f32", "f64", &spec->precision, error));
  KERF_TRY(read_sides(root, &spec->sides, error));
  KERF_TRY(read_velocity(root, spec, error));
  KERF_TRY(read_materials(root, spec, error));
  KERF_TRY(read_boundaries_and_monitors(root, spec, error));
  KERF_TRY(check_matrix(spec, error));
  KERF_TRY(poisson_method_read(spec, error));
  if (spec->mesh.import.degree == 0)
    spec->mesh.import.degree = poisson_is_condensed(&spec->solver) ? 1
                               : order < KERF_DEGREE_LIMIT         ? 2
                                                                   : KERF_DEGREE_LIMIT;
  spec->has_exact = case_find(root, "exact") != NULL;
  if (spec->has_exact)
    KERF_TRY(case_field_read(root, "exact", CASE_ANY, CASE_REQUIRED, &spec->exact, error));
  return case_parallel_read(file, &spec->parallel, error);
}
