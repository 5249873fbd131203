/* The keys of a solid's conditions. */
#include "apps/solid/case.h"

#include "apps/case/groups.h"

#include <string.h>

const char *const solid_condition_names[] = {"clamp", "slip", "traction", "pressure", "contact"};
const char *const solid_obstacle_names[] = {"platen", "cylinder", "sphere"};
const char *const solid_friction_names[] = {"none", "coulomb", "threlfall"};

/* Times the modulus and the order squared, over a cell's depth. */
static const double PENALTY = 10;

static kerf_status require(case_value *table, const char *key, const char *example,
                           kerf_error *error) {
  return case_find(table, key)
             ? KERF_OK
             : CASE_REFUSE(table, key, error, "is missing; add %s = %s", key, example);
}

static kerf_status read_clamp(const solid_case *spec, case_value *entry, solid_boundary *own,
                              kerf_error *error) {
  case_value *rotation = NULL;
  int axes = 0;
  KERF_TRY(case_choice(entry, "axes", "x y xy z xz yz xyz", "", "xyz", &axes, error));
  own->axes = (unsigned)axes + 1;
  KERF_TRY(solid_load_read(spec, entry, "value", 3, SOLID_CALLED, &own->value, error));
  if (!case_find(entry, "rotation"))
    return KERF_OK;
  KERF_TRY(case_table(entry, "rotation", "{ axis = { 1, 0, 0 }, angle = 30 }", &rotation, error));
  KERF_TRY(case_keys(rotation, "axis centre angle", "", error));
  KERF_TRY(solid_direction_read(rotation, "axis", own->axis, error));
  KERF_TRY(case_numbers(rotation, "centre", 3, CASE_ANY, (const double[3]){0}, own->centre, error));
  KERF_TRY(require(rotation, "angle", "30, in degrees", error));
  return solid_load_read(spec, rotation, "angle", 1, SOLID_CALLED, &own->angle, error);
}

static kerf_status read_friction(case_value *entry, solid_boundary *own, kerf_error *error) {
  static const case_kind kinds[] = {{"coulomb", "type coefficient", ""},
                                    {"threlfall", "type coefficient speed", ""}};
  case_value *table = case_find(entry, "friction");
  int kind = 0;
  if (!table || table->type == CASE_NUMBER) {
    KERF_TRY(case_number(entry, "friction", CASE_NOT_NEGATIVE, 0, &own->coefficient, error));
  } else {
    KERF_TRY(
        case_table(entry, "friction", "{ type = \"coulomb\", coefficient = 0.3 }", &table, error));
    KERF_TRY(case_kind_of(table, kinds, KERF_COUNT(kinds), &kind, error));
    KERF_TRY(case_number(table, "coefficient", CASE_NOT_NEGATIVE, CASE_REQUIRED, &own->coefficient,
                         error));
  }
  own->friction = own->coefficient > 0 ? (solid_friction)(SOLID_COULOMB + kind) : SOLID_SMOOTH;
  return kind == 0 ? KERF_OK
                   : case_number(table, "speed", CASE_POSITIVE, CASE_REQUIRED, &own->speed, error);
}

static kerf_status read_contact(const solid_case *spec, case_value *entry, solid_boundary *own,
                                kerf_error *error) {
  static const char *const allowed[] = {
      "type on name value shape centre method penalty friction normal",
      "type on name value shape centre method penalty friction radius axis",
      "type on name value shape centre method penalty friction radius"};
  int shape = 0, method = 0;
  KERF_TRY(case_choice(entry, "shape", "platen cylinder sphere", "", NULL, &shape, error));
  KERF_TRY(case_allow_only(entry, allowed[shape],
                           shape == SOLID_PLATEN   ? "a platen"
                           : shape == SOLID_SPHERE ? "a sphere"
                                                   : "a cylinder",
                           error));
  own->obstacle = (solid_obstacle)shape;
  KERF_TRY(case_numbers(entry, "centre", 3, CASE_ANY, NULL, own->centre, error));
  if (shape != SOLID_SPHERE)
    KERF_TRY(
        solid_direction_read(entry, shape == SOLID_PLATEN ? "normal" : "axis", own->axis, error));
  if (shape != SOLID_PLATEN)
    KERF_TRY(case_number(entry, "radius", CASE_POSITIVE, CASE_REQUIRED, &own->radius, error));
  KERF_TRY(case_choice(entry, "method", "nitsche penalty", "", "nitsche", &method, error));
  own->nitsche = method == 0;
  KERF_TRY(case_number(entry, "penalty", CASE_POSITIVE, PENALTY, &own->penalty, error));
  KERF_TRY(read_friction(entry, own, error));
  return solid_load_read(spec, entry, "value", 3, SOLID_REFUSED, &own->value, error);
}

/* It heads columns of a table. */
static kerf_status read_name(const solid_case *spec, case_value *entry, solid_boundary *own,
                             kerf_error *error) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  const char *fallback = NULL;
  KERF_FORMAT(case_pool(spec->file), fallback, error, "%s%d", solid_condition_names[own->type],
              own->item);
  KERF_TRY(case_text(entry, "name", fallback, &own->name, error));
  if (!*own->name || strlen(own->name) > 64 || own->name[strspn(own->name, letters)])
    return CASE_REFUSE(entry, "name", error,
                       "is \"%s\", but must be 1 to 64 letters, digits, _ and -", own->name);
  return case_claim_name(entry, CASE_COLUMN_NAMES, own->name, error);
}

static kerf_status read_boundary(solid_case *spec, case_value *entry, kerf_error *error) {
  static const case_kind kinds[] = {
      [SOLID_CLAMP] = {"clamp", "type on name value rotation axes", ""},
      [SOLID_SLIP] = {"slip", "type on name value", ""},
      [SOLID_TRACTION] = {"traction", "type on name value", ""},
      [SOLID_PRESSURE] = {"pressure", "type on name value", ""},
      [SOLID_CONTACT] =
          {"contact", "type on name value shape centre normal axis radius method penalty friction",
           ""},
      {"drained", "type on value", ""}};
  int kind = 0;
  KERF_TRY(case_kind_of(entry, kinds, KERF_COUNT(kinds), &kind, error));
  if (kind > SOLID_CONTACT) {
    solid_drain *drain = &spec->drains[spec->drain_count++];
    KERF_TRY(case_groups_read(entry, "on", &drain->on, error));
    return solid_load_read(spec, entry, "value", 1, SOLID_CALLED, &drain->value, error);
  }
  solid_boundary *own = &spec->boundaries[spec->boundary_count++];
  own->item = spec->boundary_count + spec->drain_count;
  own->type = (solid_condition)kind;
  KERF_TRY(case_groups_read(entry, "on", &own->on, error));
  KERF_TRY(read_name(spec, entry, own, error));
  if (kind == SOLID_CLAMP || kind == SOLID_CONTACT)
    return (kind == SOLID_CLAMP ? read_clamp : read_contact)(spec, entry, own, error);
  own->nitsche = true;
  own->penalty = PENALTY;
  if (kind != SOLID_SLIP)
    KERF_TRY(require(entry, "value",
                     kind == SOLID_TRACTION ? "{ 0, 0, -1e6 }, in Pa" : "1e6, in Pa", error));
  return solid_load_read(spec, entry, "value", kind == SOLID_TRACTION ? 3 : 1,
                         kind == SOLID_SLIP ? SOLID_REFUSED : SOLID_TRACED, &own->value, error);
}

kerf_status solid_boundaries_read(solid_case *spec, kerf_error *error) {
  case_value *list = NULL;
  KERF_TRY(case_list(case_root(spec->file), "boundaries", &list, error));
  KERF_TAKE(case_pool(spec->file), spec->boundaries, list->item_count, error);
  KERF_TAKE(case_pool(spec->file), spec->drains, list->item_count, error);
  for (case_value *entry = list->first; entry; entry = entry->next)
    KERF_TRY(read_boundary(spec, entry, error));
  return KERF_OK;
}
