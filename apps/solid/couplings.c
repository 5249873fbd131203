/* The keys of a second field: a mixed formulation's pressure, a pore pressure, or damage. */
#include "apps/solid/case.h"

#include "apps/case/groups.h"

#include <string.h>

#define COMMON_KEYS "on inside model density body_force"

static const char *const nouns[] = {"", "mixed = true", "\"poroelastic\"", "damage"};

static kerf_status read_pores(case_value *entry, solid_laws *laws, solid_material *own,
                              kerf_error *error) {
  const char *skeleton = NULL;
  own->coupling = SOLID_POROUS;
  own->equation = "porous";
  KERF_TRY(case_text(entry, "skeleton", "linear", &skeleton, error));
  KERF_TRY(solid_law_read(entry, "skeleton", COMMON_KEYS " skeleton biot storativity mobility",
                          laws, &own->law, error));
  KERF_TRY(case_number(entry, "biot", CASE_POSITIVE, 1, &own->couplings[0], error));
  if (own->couplings[0] > 1)
    return CASE_REFUSE(entry, "biot", error, "is %g, but cannot be over 1", own->couplings[0]);
  KERF_TRY(case_number(entry, "storativity", CASE_NOT_NEGATIVE, 0, &own->couplings[1], error));
  return case_number(entry, "mobility", CASE_NOT_NEGATIVE, CASE_REQUIRED, &own->couplings[2],
                     error);
}

static kerf_status read_damage(case_value *entry, solid_material *own, kerf_error *error) {
  case_value *table = NULL;
  int model = 0;
  KERF_TRY(case_table(entry, "damage", "{ toughness = 2700, length = 1e-4 }", &table, error));
  KERF_TRY(case_keys(table, "model toughness length residual", "", error));
  KERF_TRY(case_choice(table, "model", "AT1 AT2", "", "AT2", &model, error));
  own->coupling = SOLID_DAMAGED;
  own->equation = model == 0 ? "AT1" : "AT2";
  KERF_TRY(
      case_number(table, "toughness", CASE_POSITIVE, CASE_REQUIRED, &own->couplings[0], error));
  KERF_TRY(case_number(table, "length", CASE_POSITIVE, CASE_REQUIRED, &own->couplings[1], error));
  KERF_TRY(case_number(table, "residual", CASE_POSITIVE, 1e-5, &own->couplings[2], error));
  return own->couplings[2] < 1 ? KERF_OK
                               : CASE_REFUSE(table, "residual", error, "is %g, but must be under 1",
                                             own->couplings[2]);
}

static kerf_status read_mixed(case_value *entry, solid_material *own, kerf_error *error) {
  const solid_law *law = &own->law;
  if (own->coupling != SOLID_ALONE)
    return CASE_REFUSE(entry, "mixed", error,
                       "cannot go with damage, as a case has one second field");
  if (law->volumetric == 0)
    return CASE_REFUSE(entry, "mixed", error,
                       "needs a material whose file has `volumetric`, and \"%s\" has none",
                       law->name);
  if (!(law->constants[law->volumetric - 1] > 0))
    return CASE_REFUSE(entry, "mixed", error,
                       "is for a material that resists a change of volume, and here that modulus "
                       "is %g; leave it out",
                       law->constants[law->volumetric - 1]);
  own->coupling = SOLID_MIXED;
  own->equation = "mixed";
  return KERF_OK;
}

kerf_status solid_coupled_law_read(case_value *entry, solid_laws *laws, solid_material *own,
                                   kerf_error *error) {
  const case_value *model = case_find(entry, "model");
  bool mixed = false;
  own->entry = entry;
  if (model && model->type == CASE_TEXT && strcmp(model->text, "poroelastic") == 0)
    return read_pores(entry, laws, own, error);
  KERF_TRY(solid_law_read(entry, "model", COMMON_KEYS " mixed damage", laws, &own->law, error));
  if (case_find(entry, "damage"))
    KERF_TRY(read_damage(entry, own, error));
  if (case_find(entry, "mixed"))
    KERF_TRY(case_flag(entry, "mixed", false, &mixed, error));
  return mixed ? read_mixed(entry, own, error) : KERF_OK;
}

static kerf_status check_points(const solid_case *spec, kerf_error *error) {
  const case_value *root = case_root(spec->file);
  if (spec->material_count == 0)
    return CASE_REFUSE(root, "materials", error, "is empty, so there are no points");
  if (solid_is_dynamic(spec) || (spec->coupling != SOLID_ALONE && spec->coupling != SOLID_DAMAGED))
    return CASE_REFUSE(root, "material_points", error, "cannot go with %s",
                       solid_is_dynamic(spec) ? "a dynamic analysis" : nouns[spec->coupling]);
  for (const solid_boundary *own = spec->boundaries; own < spec->boundaries + spec->boundary_count;
       own++)
    if (own->type > SOLID_SLIP || own->angle.value)
      return CASE_REFUSE(
          own->on->value->parent, NULL, error,
          "material points take only \"slip\", and \"clamp\" with no rotation, since the faces are "
          "the background's and not the body's");
  return KERF_OK;
}

kerf_status solid_couplings_check(solid_case *spec, kerf_error *error) {
  const case_value *root = case_root(spec->file);
  const char *noun = nouns[spec->coupling];
  for (const solid_material *own = spec->materials; own < spec->materials + spec->material_count;
       own++)
    if (own->coupling != SOLID_ALONE && own->coupling != spec->coupling)
      return CASE_REFUSE(own->entry, NULL, error,
                         "has %s, and an earlier one has %s; a case has one second field",
                         nouns[own->coupling], noun);
  if (spec->drain_count > 0 && spec->coupling != SOLID_POROUS)
    return CASE_REFUSE(spec->drains->on->value->parent, "type", error,
                       "\"drained\" needs a material with model = \"poroelastic\"");
  if (solid_has_points(spec))
    KERF_TRY(check_points(spec, error));
  if (spec->coupling == SOLID_ALONE)
    return KERF_OK;
  if (solid_second_order(spec) < 1)
    return CASE_REFUSE(root, "order", error,
                       "is 1, and %s has a pressure of one order less; use 2 or more", noun);
  if (solid_is_dynamic(spec))
    return CASE_REFUSE(case_find(root, "analysis"), "type", error,
                       "\"dynamic\" cannot go with %s; use \"quasistatic\"", noun);
  if (spec->solver.type > SOLID_MULTIGRID)
    return CASE_REFUSE(case_find(root, "solver"), "type", error, "must be \"multigrid\" with %s",
                       noun);
  return KERF_OK;
}
