/* The `mesh` key. */
#include "apps/case/keys.h"

#include <kerf/comm.h>
#include <string.h>

enum { BRICK_LIMIT = 10000000, REFINE_LIMIT = 9 };

static kerf_status read_unit(case_value *table, const char *fallback, double *unit,
                             kerf_error *error) {
  static const double metres[] = {1, 1e-2, 1e-3, 1e-6, 1e-9};
  int index = 0;
  KERF_TRY(case_choice(table, "unit", "m cm mm um nm", "", fallback, &index, error));
  *unit = metres[index];
  return KERF_OK;
}

/* The number of counts gives the dimension. */
static kerf_status read_element(case_value *box, kerf_shape *shape, kerf_error *error) {
  const case_value *counts = case_find(box, "cells");
  const int given = counts ? counts->item_count : 0;
  const bool simplex = strcmp(case_problem(box->file), "maxwell") == 0;
  const kerf_shape usual =
      given == 2 ? (simplex ? KERF_TRI : KERF_QUAD) : (simplex ? KERF_TET : KERF_HEX);
  static const kerf_shape named[] = {KERF_TET,     KERF_HEX, KERF_PRISM,
                                     KERF_PYRAMID, KERF_TRI, KERF_QUAD};
  int index = 0;
  KERF_TRY(case_choice(box, "element", "tet hex prism pyramid tri quad", "",
                       kerf_shapes[usual].name, &index, error));
  *shape = named[index];
  if ((given == 2 || given == 3) && given != kerf_shapes[*shape].dimension)
    return CASE_REFUSE(
        box, "element", error,
        "\"%s\" is a %dD shape, but mesh.box.cells has %d numbers; give %d, or use %s",
        kerf_shapes[*shape].name, kerf_shapes[*shape].dimension, given,
        kerf_shapes[*shape].dimension, given == 2 ? "\"tri\" or \"quad\"" : "\"tet\" or \"hex\"");
  return KERF_OK;
}

static kerf_status read_box(case_value *table, case_mesh *spec, kerf_error *error) {
  case_value *box = NULL;
  double cells[3] = {1, 1, 1};
  KERF_TRY(case_table(table, "box", "{ cells = { 8, 8, 8 }, size = { 1, 1, 1 } }", &box, error));
  KERF_TRY(case_keys(box, "cells size element", "", error));
  KERF_TRY(read_element(box, &spec->shape, error));
  const int dimension = kerf_shapes[spec->shape].dimension;
  KERF_TRY(case_numbers(box, "cells", dimension, CASE_ANY, NULL, cells, error));
  for (const case_value *count = case_find(box, "cells")->first; count; count = count->next)
    KERF_TRY(case_check_integer(count, 1, BRICK_LIMIT, error));
  for (int axis = 0; axis < 3; axis++)
    spec->cells[axis] = (int)cells[axis];
  KERF_TRY(
      case_numbers(box, "size", dimension, CASE_POSITIVE, (double[]){1, 1, 1}, spec->size, error));
  return read_unit(table, "m", &spec->import.unit, error);
}

static bool has_extension(const char *path, const char *extension) {
  const char *dot = path ? strrchr(path, '.') : NULL;
  return dot && strcasecmp(dot, extension) == 0;
}

static kerf_status read_file(case_value *table, case_mesh *spec, kerf_error *error) {
  const char *name = NULL;
  KERF_TRY(case_text(table, "file", NULL, &name, error));
  if (!name[0])
    return CASE_REFUSE(table, "file", error, "is empty; name a .msh, .geo, .step or .h5 file");
  KERF_TRY(case_resolve(table->file, name, &spec->import.file, error));
  spec->geometry =
      has_extension(name, ".geo") || has_extension(name, ".step") || has_extension(name, ".stp");
  spec->prepared = has_extension(name, ".h5");
  if (spec->prepared && !case_find(table, "unit"))
    return KERF_OK;
  return read_unit(table, NULL, &spec->import.unit, error);
}

/* Without the key it stays 0, for the problem to choose. */
static kerf_status read_degree(case_value *table, case_mesh *spec, kerf_error *error) {
  int64_t degree = 0;
  if (!case_find(table, "degree"))
    return KERF_OK;
  if (!spec->geometry)
    return CASE_REFUSE(table, "degree", error,
                       "applies only to .geo and STEP files, as a mesh keeps its own; remove it");
  KERF_TRY(case_integer(table, "degree", 1, KERF_DEGREE_LIMIT, CASE_REQUIRED, &degree, error));
  spec->import.degree = (int)degree;
  return KERF_OK;
}

static kerf_status read_cell_size(case_value *table, case_mesh *spec, kerf_error *error) {
  if (!case_find(table, "cell_size"))
    return KERF_OK;
  if (!spec->geometry)
    return CASE_REFUSE(table, "cell_size", error,
                       "applies only to .geo and STEP files; for smaller cells use mesh.refine");
  return case_number(table, "cell_size", CASE_POSITIVE, CASE_REQUIRED, &spec->import.cell_size,
                     error);
}

static kerf_status read_parameters(case_value *table, kerf_import *import, kerf_error *error) {
  if (!case_find(table, "parameters"))
    return KERF_OK;
  case_value *values = NULL;
  KERF_TRY(case_table(table, "parameters", "{ L = 16 }", &values, error));
  if (values->first && !has_extension(import->file, ".geo"))
    return CASE_REFUSE(values, NULL, error, "applies only to a .geo file; remove it");
  for (const case_value *value = values->first; value; value = value->next)
    import->parameter_count++;
  kerf_parameter *parameters = NULL;
  KERF_TAKE(case_pool(table->file), parameters, import->parameter_count, error);
  import->parameters = parameters;
  for (const case_value *value = values->first; value; value = value->next) {
    KERF_TRY(case_check_number(value, CASE_ANY, error));
    *parameters++ = (kerf_parameter){value->key, value->number};
  }
  return KERF_OK;
}

kerf_status case_mesh_read(case_file *file, case_mesh *spec, kerf_error *error) {
  case_value *table = NULL;
  bool from_file = false;
  int64_t refine = 0;
  *spec = (case_mesh){0};
  KERF_TRY(
      case_table(case_root(file), "mesh", "{ file = \"part.msh\", unit = \"mm\" }", &table, error));
  KERF_TRY(case_keys(table, "file box unit cell_size degree parameters refine", "", error));
  KERF_TRY(case_either(table, "file", "box", &from_file, error));
  KERF_TRY(from_file ? read_file(table, spec, error) : read_box(table, spec, error));
  KERF_TRY(read_cell_size(table, spec, error));
  KERF_TRY(read_degree(table, spec, error));
  KERF_TRY(read_parameters(table, &spec->import, error));
  KERF_TRY(case_integer(table, "refine", 0, REFINE_LIMIT, 0, &refine, error));
  spec->refine = (int)refine;
  return KERF_OK;
}

static kerf_status load_coarse(const case_value *table, const case_mesh *spec, const char *prepared,
                               kerf_mesh **mesh, kerf_error *error) {
  const char *path = spec->prepared ? spec->import.file : prepared;
  if (spec->import.file && !path)
    return CASE_REFUSE(table, "file", error,
                       "%s has not been prepared; use `kerf run` or `kerf build`",
                       spec->import.file);
  const kerf_status status =
      spec->import.file ? kerf_mesh_read_part(path, kerf_rank(), kerf_ranks(), mesh, error)
                        : kerf_mesh_box_of(spec->shape, spec->cells, spec->size, spec->import.unit,
                                           kerf_rank(), kerf_ranks(), mesh, error);
  if (status != KERF_OK) {
    case_blame(table, spec->import.file ? "file" : "box", error, "%s", error->message);
    return status;
  }
  if (spec->import.unit != 0 && spec->import.unit != (*mesh)->unit)
    return CASE_REFUSE(table, "unit", error,
                       "is %g m, but %s was prepared with %g m; use that, or prepare it again",
                       spec->import.unit, path, (*mesh)->unit);
  const kerf_mesh *made = *mesh;
  const double refined_count = kerf_mesh_refined_count(made, spec->refine);
  if (spec->refine > 0 && kerf_mesh_check_size_of(made->shape, made->degree, made->name,
                                                  refined_count, error) != KERF_OK)
    return CASE_REFUSE(table, "refine", error, "%s", error->message);
  return KERF_OK;
}

kerf_status case_mesh_load(const case_file *file, const case_mesh *spec, const char *prepared,
                           kerf_mesh **mesh, kerf_error *error) {
  *mesh = NULL;
  kerf_status status = load_coarse(case_find(case_root(file), "mesh"), spec, prepared, mesh, error);
  for (int level = 0; level < spec->refine && status == KERF_OK; level++) {
    kerf_mesh *fine = NULL;
    status = kerf_mesh_refine(*mesh, &fine, error);
    kerf_mesh_destroy(*mesh);
    *mesh = fine;
  }
  if (status != KERF_OK) {
    kerf_mesh_destroy(*mesh);
    *mesh = NULL;
  }
  return status;
}
