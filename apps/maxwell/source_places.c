/* Tying the sources to the mesh, and refusing those that would drive nothing there. */
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/placing.h"
#include "runtime/mesh/vector.h"

/* A component of a unit vector below this counts as none; mesh files may round coordinates. */
static const double direction_tolerance = 1e-4;

static kerf_status check_surface_current(maxwell_model *model, const maxwell_source *source,
                                         const maxwell_support *support, kerf_error *error) {
  double least = 1, most = 0;
  for (kerf_index i = 0; i < support->count; i++) {
    const kerf_index side = support->members[i];
    if (model->walls[side] == MAXWELL_PEC)
      return CASE_REFUSE(source->entry, "on", error,
                         "the face at %s is a perfect conductor, which shorts a current on it; "
                         "choose another surface, or make this one \"pmc\" or \"absorbing\"",
                         maxwell_face_place(model->mesh, side).text);
    double outward[3];
    maxwell_side_normal(model->mesh, side, outward);
    const double normal = fabs(vector_dot(outward, source->direction));
    least = fmin(least, normal);
    most = fmax(most, normal);
  }
  least = -kerf_comm_max(-least);
  most = kerf_comm_max(most);
  if (1 - least * least < direction_tolerance * direction_tolerance)
    return CASE_REFUSE(
        source->entry, "direction", error,
        "%s is normal to the surface, so no current flows; give a direction along it",
        case_point(source->direction).text);
  if (most > direction_tolerance)
    case_warn(source->entry, "direction", &model->warnings,
              "points up to %.3g degrees out of the surface; only the part along it flows",
              asin(fmin(most, 1)) * 180 / M_PI);
  return KERF_OK;
}

/* `among` is the site's cells, or its sides. */
static kerf_status gather_support(const maxwell_site *site, const maxwell_source *source,
                                  const case_assignment *among, maxwell_support *support,
                                  kerf_error *error) {
  const kerf_mesh *whole = among->mesh;
  const kerf_index total = case_member_count(whole, among->dimension);
  const bool on_faces = among == site->sides;
  bool *chosen = NULL;
  kerf_index named = 0;
  KERF_TAKE(site->scratch, chosen, total, error);
  KERF_TRY(case_select(among, source->on, chosen, error));
  for (kerf_index member = 0; member < total; member++)
    named += chosen[member];
  const double all_named = kerf_comm_sum(named);
  if (all_named == 0)
    return CASE_REFUSE(source->entry, "on", error, "%s; name a group that has %s",
                       source->on->rest
                           ? "\"rest\" is empty, as the materials or boundaries name all"
                           : "is empty, so no current flows",
                       on_faces ? "faces" : "cells");
  KERF_TAKE(&site->model->pool, support->members, named, error);
  for (kerf_index member = 0; member < total; member++) {
    if (!chosen[member] || !site->sides->keep[case_member_cell(whole, among->dimension, member)])
      continue;
    if (on_faces && maxwell_site_is_periodic(site, member))
      return CASE_REFUSE(source->entry, "on", error,
                         "the face at %s is periodic, and cannot carry a current; use a surface "
                         "inside the mesh",
                         maxwell_face_place(whole, member).text);
    support->members[support->count++] =
        on_faces ? maxwell_site_side(site, member) : site->position[member];
  }
  const double all_kept = kerf_comm_sum(support->count);
  if (all_kept == 0)
    return CASE_REFUSE(source->entry, "on", error,
                       "lies within a solid conductor, where there is no field; move it");
  if (all_kept < all_named)
    case_warn(source->entry, "on", &site->model->warnings,
              "lies partly within a solid conductor, and that part has no effect");
  return KERF_OK;
}

static kerf_status check_outside_layer(const maxwell_model *model, const maxwell_source *source,
                                       const char *key, kerf_index cell, kerf_error *error) {
  if (cell == KERF_ELSEWHERE || !model->in_layer || !model->in_layer[cell])
    return KERF_OK;
  return CASE_REFUSE(source->entry, key, error,
                     "drives the cell at %s, which is inside the matched layer, where fields are "
                     "not physical; keep the source between %s and %s, and off their planes",
                     case_member_place(model->mesh, kerf_mesh_dimension(model->mesh), cell).text,
                     case_point(model->layer.box[0]).text, case_point(model->layer.box[1]).text);
}

static kerf_status place_current(const maxwell_site *site, const maxwell_source *source,
                                 maxwell_support *support, kerf_error *error) {
  maxwell_model *model = site->model;
  const bool on_faces = source->type == MAXWELL_SURFACE_CURRENT;
  const case_assignment *among = on_faces ? site->sides : site->cells;
  KERF_TRY(gather_support(site, source, among, support, error));
  for (kerf_index i = 0; i < support->count; i++) {
    const kerf_index cell = case_member_cell(model->mesh, among->dimension, support->members[i]);
    KERF_TRY(check_outside_layer(model, source, "on", cell, error));
  }
  if (on_faces)
    KERF_TRY(check_surface_current(model, source, support, error));
  if (support->count == 0)
    return KERF_OK;
  double point[3], current[3];
  case_member_centre(model->mesh, among->dimension, support->members[0], point);
  return maxwell_source_current(model->spec, source, point, current, error);
}

kerf_status maxwell_source_place(const maxwell_site *site, int index, kerf_error *error) {
  const maxwell_model *model = site->model;
  const maxwell_source *source = &model->spec->sources[index];
  maxwell_support *support = &model->supports[index];
  double value = 0;
  KERF_TRY(maxwell_source_waveform(model->spec, source, 0, &value, error));
  switch (source->type) {
  case MAXWELL_PORT_WAVE:
    return KERF_OK;
  case MAXWELL_PLANE_WAVE:
    return maxwell_incidence_place(site, index, error);
  case MAXWELL_DIPOLE:
    KERF_TRY(maxwell_point_check(site, source->entry, source->at, &support->point, error));
    return check_outside_layer(model, source, "at", support->point.cell, error);
  default:
    return place_current(site, source, support, error);
  }
}
