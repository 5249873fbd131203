/* The keys of the materials, whose constants are complex. */
#include "apps/helmholtz/case.h"

#include "apps/case/groups.h"
#include "apps/case/layer.h"

enum { STEP_LIMIT = 100000 };

static kerf_status complex_of(case_value *value, double complex *number, kerf_error *error) {
  double re = 0, im = 0;
  if (value->type == CASE_NUMBER) {
    *number = value->number;
    return case_check_number(value, CASE_ANY, error);
  }
  if (value->type != CASE_TABLE || value->item_count > 0 || !value->first)
    return CASE_REFUSE(value, NULL, error, "is %s, but must be a number, or { re = ..., im = ... }",
                       case_describe(value).text);
  KERF_TRY(case_keys(value, "re im", "", error));
  KERF_TRY(case_number(value, "re", CASE_ANY, 0, &re, error));
  KERF_TRY(case_number(value, "im", CASE_ANY, 0, &im, error));
  *number = re + I * im;
  return KERF_OK;
}

kerf_status helmholtz_complex_read(case_value *table, const char *key, double fallback,
                                   double complex *number, kerf_error *error) {
  double unused = 0;
  if (!case_find(table, key))
    KERF_TRY(case_number(table, key, CASE_ANY, fallback, &unused, error));
  return complex_of(case_find(table, key), number, error);
}

/* The equation divides by one of the two constants, and the layer needs the other. */
static kerf_status check_constant(const case_value *value, double complex number,
                                  kerf_error *error) {
  if (cimag(number) > 0)
    return CASE_REFUSE(value, NULL, error,
                       "has im = %g, which with exp(+jwt) is gain, and only passive media are "
                       "supported; for loss write im = %g",
                       cimag(number), -cimag(number));
  if (!(cabs(number) > 1e-12 && cabs(number) < 1e15))
    return CASE_REFUSE(value, NULL, error,
                       "reaches a magnitude of %g, which must lie between 1e-12 and 1e15; near "
                       "zero add some loss, and for a conductor use model = \"pec\"",
                       cabs(number));
  return KERF_OK;
}

static kerf_status read_constant(case_value *table, const char *key, double fallback,
                                 double complex *number, kerf_error *error) {
  KERF_TRY(helmholtz_complex_read(table, key, fallback, number, error));
  return check_constant(case_find(table, key), *number, error);
}

static kerf_status read_steps(case_value *sweep, helmholtz_material *material, kerf_error *error) {
  double complex from = 0, to = 0;
  int64_t count = 0;
  KERF_TRY(case_keys(sweep, "from to count", "", error));
  KERF_TRY(read_constant(sweep, "from", CASE_REQUIRED, &from, error));
  KERF_TRY(read_constant(sweep, "to", CASE_REQUIRED, &to, error));
  KERF_TRY(
      case_integer(sweep, "count", from == to ? 1 : 2, STEP_LIMIT, CASE_REQUIRED, &count, error));
  KERF_TAKE(case_pool(sweep->file), material->eps_r, count, error);
  material->eps_count = (int)count;
  for (int i = 0; i < count; i++) {
    material->eps_r[i] = i == count - 1 ? to : from + (to - from) * i / (double)(count - 1);
    KERF_TRY(check_constant(sweep, material->eps_r[i], error));
  }
  return KERF_OK;
}

static kerf_status read_values(case_value *sweep, helmholtz_material *material, kerf_error *error) {
  const case_value *list = case_find(sweep, "values");
  KERF_TRY(case_keys(sweep, "values", "", error));
  if (list->item_count == 0)
    return CASE_REFUSE(list, NULL, error,
                       "is %s, but must be a list, such as { 2, { re = 3, im = -0.1 } }",
                       case_describe(list).text);
  KERF_TAKE(case_pool(sweep->file), material->eps_r, list->item_count, error);
  material->eps_count = list->item_count;
  double complex *next = material->eps_r;
  for (case_value *item = list->first; item; item = item->next, next++) {
    if (item->key)
      return CASE_REFUSE(item, NULL, error, "unknown key in a list of values");
    KERF_TRY(complex_of(item, next, error));
    KERF_TRY(check_constant(item, *next, error));
  }
  return KERF_OK;
}

static kerf_status read_permittivity(case_value *entry, helmholtz_material *material,
                                     kerf_error *error) {
  case_value *given = case_find(entry, "eps_r");
  if (given && given->item_count > 0)
    return CASE_REFUSE(given, NULL, error,
                       "is %s, and tensors are not supported; give a number, { re = ..., im = ... "
                       "}, or for a sweep { values = { ... } }",
                       case_describe(given).text);
  if (given && case_find(given, "values"))
    return read_values(given, material, error);
  if (given && (case_find(given, "from") || case_find(given, "to") || case_find(given, "count")))
    return read_steps(given, material, error);
  return read_constant(entry, "eps_r", 1, material->eps_r, error);
}

static kerf_status read_material(case_value *entry, helmholtz_material *material,
                                 kerf_error *error) {
  int only = 0;
  *material = (helmholtz_material){.entry = entry, .eps_count = 1, .mu_r = 1};
  KERF_TAKE(case_pool(entry->file), material->eps_r, 1, error);
  material->eps_r[0] = 1;
  KERF_TRY(case_keys(entry, "on eps_r mu_r model pml reflection", "conductivity loss_tangent poles",
                     error));
  KERF_TRY(case_groups_read(entry, "on", &material->on, error));
  KERF_TRY(case_layer_read(entry, &material->pml, &material->reflection, error));
  if (material->pml)
    return KERF_OK;
  material->pec = case_find(entry, "model") != NULL;
  if (material->pec) {
    KERF_TRY(case_choice(entry, "model", "pec", "", NULL, &only, error));
    return case_allow_only(entry, "on pml model", "model = \"pec\"", error);
  }
  KERF_TRY(read_permittivity(entry, material, error));
  return read_constant(entry, "mu_r", 1, &material->mu_r, error);
}

kerf_status helmholtz_materials_read(helmholtz_case *spec, kerf_error *error) {
  case_value *list = NULL;
  spec->swept = -1;
  spec->eps_count = 1;
  KERF_TRY(case_list(case_root(spec->file), "materials", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->materials, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next) {
    helmholtz_material *material = &spec->materials[spec->material_count++];
    KERF_TRY(read_material(entry, material, error));
    if (material->eps_count == 1)
      continue;
    if (spec->swept >= 0)
      return CASE_REFUSE(entry, "eps_r", error,
                         "is a sweep, as is that of %s; sweep one material in a run",
                         case_place(spec->materials[spec->swept].entry).text);
    spec->swept = spec->material_count - 1;
    spec->eps_count = material->eps_count;
  }
  return KERF_OK;
}
