/* The keys of a Poisson case. */
#include "apps/poisson/case.h"

#include "apps/case/groups.h"
#include "apps/case/monitors.h"
#include "generator/element/element.h"

#include <string.h>

enum { ITERATION_LIMIT = 10000000, SMOOTHING_LIMIT = 16 };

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
  KERF_TRY(case_monitor_name(entry, "convergence", &monitor->name, error));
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

/* A choice that is kept as its word. */
static kerf_status read_word(case_value *table, const char *key, const char *known,
                             const char *later, const char *fallback, const char **word,
                             kerf_error *error) {
  int index = 0;
  KERF_TRY(case_choice(table, key, known, later, fallback, &index, error));
  return case_text(table, key, NULL, word, error);
}

static kerf_status read_limits(case_value *table, bool single, poisson_method *method,
                               kerf_error *error) {
  int64_t iterations = 0, smoothing = 0;
  const case_value *given = case_find(table, "tolerance");
  if (given && (given->type != CASE_NUMBER || !(given->number > 0 && given->number < 1)))
    return CASE_REFUSE(given, NULL, error,
                       "is %s, but must lie between 0 and 1: the factor by which the residual is "
                       "to fall, such as 1e-8",
                       case_describe(given).text);
  KERF_TRY(case_number(table, "tolerance", CASE_POSITIVE, single ? 1e-5 : 1e-8, &method->tolerance,
                       error));
  KERF_TRY(case_integer(table, "max_iterations", 1, ITERATION_LIMIT,
                        method->type == POISSON_JACOBI ? 20000 : 200, &iterations, error));
  if (case_find(table, "smoothing"))
    KERF_TRY(
        case_integer(table, "smoothing", 1, SMOOTHING_LIMIT, CASE_REQUIRED, &smoothing, error));
  if (case_find(table, "memory_gb"))
    KERF_TRY(
        case_number(table, "memory_gb", CASE_POSITIVE, CASE_REQUIRED, &method->memory_gb, error));
  method->max_iterations = (int)iterations;
  method->smoothing = (int)smoothing;
  return KERF_OK;
}

static kerf_status read_method(case_value *root, poisson_case *spec, kerf_error *error) {
  poisson_method *method = &spec->solver;
  case_value *table = NULL;
  int type = 0, krylov = 0;
  KERF_TRY(case_table(root, "solver", NULL, &table, error));
  KERF_TRY(case_keys(
      table, "type tolerance max_iterations krylov precision smoothing geometry scatter memory_gb",
      "", error));
  KERF_TRY(case_choice(table, "type", "multigrid jacobi direct", "prehandled", "multigrid", &type,
                       error));
  KERF_TRY(case_choice(table, "krylov", "cg gmres", "", "cg", &krylov, error));
  method->type = (poisson_solver_type)type;
  method->gmres = krylov == 1;
  KERF_TRY(read_limits(table, strcmp(spec->precision, "f32") == 0, method, error));
  KERF_TRY(
      read_word(table, "precision", "auto f32 f64", "tf32 f16", "auto", &method->precision, error));
  KERF_TRY(read_word(table, "geometry", "auto cartesian affine nodes stored", "", "auto",
                     &method->geometry, error));
  return read_word(table, "scatter", "auto atomic colored", "", "auto", &method->scatter, error);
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
                     "monitors precision parallel",
                     "", error));
  KERF_TRY(read_mesh(file, &spec->mesh, error));
  KERF_TRY(case_integer(root, "order", 1, KERF_ORDER_LIMIT, CASE_REQUIRED, &order, error));
  spec->order = (int)order;
  if (spec->mesh.import.degree == 0)
    spec->mesh.import.degree = order < KERF_DEGREE_LIMIT ? 2 : KERF_DEGREE_LIMIT;
  KERF_TRY(read_word(root, "precision", "f64 f32", "", "f64", &spec->precision, error));
  KERF_TRY(read_materials(root, spec, error));
  KERF_TRY(read_boundaries_and_monitors(root, spec, error));
  KERF_TRY(read_method(root, spec, error));
  spec->has_exact = case_find(root, "exact") != NULL;
  if (spec->has_exact)
    KERF_TRY(case_field_read(root, "exact", CASE_ANY, CASE_REQUIRED, &spec->exact, error));
  return case_parallel_read(file, &spec->parallel, error);
}
