/* The keys of a Maxwell case that depend on the dimension of its mesh. */
#include "apps/case/keys.h"
#include "apps/maxwell/case.h"
#include "runtime/mesh/vector.h"

static kerf_status check_length(const case_value *entry, const char *key, kerf_error *error) {
  const case_value *list = case_find(entry, key);
  if (list && list->item_count == 2)
    return CASE_REFUSE(list, NULL, error, "has 2 numbers, but the mesh is 3D; give x, y and z");
  return KERF_OK;
}

static kerf_status check_solid(const maxwell_case *spec, kerf_error *error) {
  if (spec->has_field)
    return CASE_REFUSE(case_root(spec->file), "field", error,
                       "chooses a polarisation in 2D, but the mesh is 3D; remove it");
  for (int i = 0; i < spec->source_count; i++) {
    KERF_TRY(check_length(spec->sources[i].entry, "at", error));
    KERF_TRY(check_length(spec->sources[i].entry, "direction", error));
    KERF_TRY(check_length(spec->sources[i].entry, "polarization", error));
    if (spec->sources[i].type == MAXWELL_PLANE_WAVE &&
        !case_find(spec->sources[i].entry, "polarization"))
      return CASE_REFUSE(spec->sources[i].entry, "polarization", error,
                         "is missing, and the mesh is 3D; give the direction of E, as { x, y, z }");
  }
  for (int i = 0; i < spec->port_count; i++) {
    KERF_TRY(check_length(spec->ports[i].entry, "direction", error));
    KERF_TRY(check_length(spec->ports[i].entry, "polarization", error));
  }
  for (int i = 0; i < spec->monitor_count; i++) {
    KERF_TRY(check_length(spec->monitors[i].entry, "at", error));
    KERF_TRY(check_length(spec->monitors[i].entry, "direction", error));
  }
  return KERF_OK;
}

static kerf_status check_uncoupled(const case_value *entry, const char *key,
                                   const double tensor[3][3], kerf_error *error) {
  if (tensor[0][2] == 0 && tensor[1][2] == 0)
    return KERF_OK;
  return CASE_REFUSE(entry, key, error,
                     "couples z to %s, which would mix the two polarisations of a 2D mesh; make "
                     "[1][3], [2][3], [3][1] and [3][2] zero, or use a 3D mesh",
                     tensor[0][2] != 0 ? "x" : "y");
}

/* Whether a key is given as rows, with an entry between z and x or y. */
static bool states_coupling(const case_value *entry, const char *key) {
  const case_value *value = case_find(entry, key), *row = value ? value->first : NULL;
  const case_value *item = row ? row->next->next->first : NULL;
  return item && (item->number != 0 || item->next->number != 0);
}

static kerf_status check_plane_material(const case_value *entry, const maxwell_material *material,
                                        kerf_error *error) {
  if (material->pec || material->pml || material->name)
    return KERF_OK;
  KERF_TRY(check_uncoupled(entry, "eps_r", material->eps, error));
  KERF_TRY(check_uncoupled(entry, "mu_r", material->mu, error));
  return check_uncoupled(entry,
                         states_coupling(entry, "conductivity") ? "conductivity" : "loss_tangent",
                         material->sigma, error);
}

static kerf_status check_plane_current(const maxwell_case *spec, const maxwell_source *source,
                                       kerf_error *error) {
  const bool in_plane = source->direction[0] != 0 || source->direction[1] != 0;
  const bool along_z = source->direction[2] != 0;
  if (spec->ez && in_plane)
    return CASE_REFUSE(source->entry, "direction", error,
                       "has a part along x or y, but with field = \"Ez\" a current flows along z; "
                       "give { 0, 0, 1 }%s",
                       along_z ? "" : ", or set field = \"Hz\"");
  if (!spec->ez && along_z)
    return CASE_REFUSE(source->entry, "direction", error,
                       "has a part along z, but with field = \"Hz\"%s a current flows in the "
                       "plane; give { x, y }%s",
                       spec->has_field ? "" : ", the default in 2D,",
                       in_plane ? "" : ", or set field = \"Ez\"");
  return KERF_OK;
}

/* E is along z, or along z x direction, unless the case reverses it. */
static kerf_status polarize(const maxwell_case *spec, maxwell_source *source, kerf_error *error) {
  const double *direction = source->direction;
  const double wanted[3] = {spec->ez ? 0 : 0 - direction[1], spec->ez ? 0 : direction[0], spec->ez};
  if (direction[2] != 0)
    return CASE_REFUSE(source->entry, "direction", error,
                       "has a part along z, but the mesh is 2D; give { x, y }");
  const double along =
      case_find(source->entry, "polarization") ? vector_dot(wanted, source->polarization) : 1;
  if (fabs(along) < 1 - 1e-6)
    return CASE_REFUSE(
        source->entry, "polarization", error,
        "is %s, but with field = \"%s\" E lies along %s; leave it out, or change field",
        case_point(source->polarization).text, spec->ez ? "Ez" : "Hz", case_point(wanted).text);
  for (int axis = 0; axis < 3; axis++)
    source->polarization[axis] = copysign(1, along) * wanted[axis];
  return KERF_OK;
}

static kerf_status check_plane(const maxwell_case *spec, kerf_error *error) {
  case_value *root = case_root(spec->file);
  const maxwell_material *material = spec->materials;
  for (const case_value *entry = case_find(root, "materials")->first; entry; entry = entry->next)
    KERF_TRY(check_plane_material(entry, material++, error));
  for (int i = 0; i < spec->source_count; i++)
    KERF_TRY(spec->sources[i].type == MAXWELL_PLANE_WAVE
                 ? polarize(spec, &spec->sources[i], error)
                 : check_plane_current(spec, &spec->sources[i], error));
  const char *field = NULL; /* the default is written back only now that it applies */
  return case_text(root, "field", "Hz", &field, error);
}

kerf_status maxwell_case_check_dimension(const maxwell_case *spec, int dimension,
                                         kerf_error *error) {
  return dimension == 2 ? check_plane(spec, error) : check_solid(spec, error);
}
