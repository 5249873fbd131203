/* Tying the monitors to the mesh, and refusing those that would mean nothing there. */
#include "apps/maxwell/placing.h"

#include <math.h>
#include <stdlib.h>

/* A far field has at most so many rows, all of which go into the summary. */
enum { ROW_LIMIT = 1000000 };

/* Of the mesh's size: a face this near to the layer's inner wall is on it. */
static const double LAYER_TOLERANCE = 1e-6;

bool maxwell_carries_wave(const maxwell_model *model, int material) {
  const maxwell_material *own = &model->spec->materials[material];
  const double speed = MAXWELL_LIGHT_SPEED / sqrt(own->eps_r * own->mu_r);
  const double impedance = MAXWELL_IMPEDANCE * sqrt(own->mu_r / own->eps_r);
  return maxwell_is_plain(own) && fabs(speed / model->incidence.speed - 1) < 1e-12 &&
         fabs(impedance / model->incidence.impedance - 1) < 1e-12;
}

static kerf_status check_case(const maxwell_model *model, const maxwell_monitor *monitor,
                              kerf_error *error) {
  const bool needs_wave = monitor->type == MAXWELL_CROSS_SECTIONS ||
                          monitor->type == MAXWELL_REFLECTANCE ||
                          monitor->type == MAXWELL_TRANSMITTANCE;
  if (model->spec->leapfrog)
    return CASE_REFUSE(
        monitor->entry, NULL, error,
        "a monitor with frequencies cannot be stepped by leapfrog; use time.scheme = \"rk4\"");
  if (model->spec->source_count == 0)
    return CASE_REFUSE(
        monitor->entry, NULL, error,
        "its results are relative to a source's spectrum, and the case has no source; add one");
  if (needs_wave && model->incidence.source < 0)
    return CASE_REFUSE(monitor->entry, "type", error,
                       "\"%s\" is relative to a plane wave, and the case has none; add a "
                       "\"plane_wave\" source, or use \"power\"",
                       maxwell_monitor_type(monitor));
  return KERF_OK;
}

static kerf_status check_angles(const maxwell_model *model, const maxwell_monitor *monitor,
                                kerf_error *error) {
  const bool flat = kerf_mesh_dimension(model->mesh) == 2;
  const double rows = (double)maxwell_direction_count(monitor) * monitor->frequency_count;
  if (flat && monitor->theta)
    return CASE_REFUSE(monitor->entry, "theta", error,
                       "is an angle from z, but the mesh is 2D; remove it, and give phi alone");
  if (!flat && !monitor->theta)
    return CASE_REFUSE(
        monitor->entry, "theta", error,
        "is missing; in 3D give the angles from +z in degrees, such as { 0, 90, 180 }");
  if (rows > ROW_LIMIT)
    return CASE_REFUSE(
        monitor->entry, NULL, error,
        "its frequencies and angles make %.0f rows, and the limit is %d; ask for fewer", rows,
        ROW_LIMIT);
  return KERF_OK;
}

static bool is_in_layer(const maxwell_model *model, kerf_index side) {
  const int dimension = kerf_mesh_dimension(model->mesh);
  if (!model->in_layer || !model->in_layer[kerf_mesh_side_cell(model->mesh, side)])
    return false;
  double centre[3];
  case_member_centre(model->mesh, dimension - 1, side, centre);
  for (int x = 0; x < dimension; x++)
    if (fmax(model->layer.box[0][x] - centre[x], centre[x] - model->layer.box[1][x]) >
        LAYER_TOLERANCE * (model->high[x] - model->low[x]))
      return true;
  return false;
}

static int rising(const void *left, const void *right) {
  return *(const kerf_index *)left - *(const kerf_index *)right;
}

static kerf_status check_face(const maxwell_model *model, const maxwell_monitor *monitor,
                              kerf_index side, kerf_error *error) {
  if (is_in_layer(model, side))
    return CASE_REFUSE(monitor->entry, "on", error,
                       "the face at %s is inside the matched layer, where fields are not physical; "
                       "keep the surface between %s and %s",
                       maxwell_face_place(model->mesh, side).text,
                       case_point(model->layer.box[0]).text, case_point(model->layer.box[1]).text);
  const int port = maxwell_port_at(model, side);
  if (port >= 0 && model->spec->ports[port].excite)
    return CASE_REFUSE(monitor->entry, "on", error,
                       "the face at %s is on %s, which drives it; use a surface beside it, or the "
                       "port's own voltage and current",
                       maxwell_face_place(model->mesh, side).text,
                       case_place(model->spec->ports[port].entry).text);
  for (int i = 0; i < model->spec->source_count; i++)
    if (model->spec->sources[i].type == MAXWELL_SURFACE_CURRENT &&
        bsearch(&side, model->supports[i].members, model->supports[i].count, sizeof side, rising))
      return CASE_REFUSE(monitor->entry, "on", error,
                         "the face at %s carries the current of %s, across which the field jumps; "
                         "use a surface beside it",
                         maxwell_face_place(model->mesh, side).text,
                         case_place(model->spec->sources[i].entry).text);
  return KERF_OK;
}

static int material_of(const maxwell_model *model, kerf_index side, bool beyond) {
  const kerf_index across = kerf_mesh_across(model->mesh, side);
  if (beyond && !model->walls[side] && across == KERF_SEAM)
    return kerf_seams_find(&model->seams, side)->other_label;
  return model
      ->materials[kerf_mesh_side_cell(model->mesh, beyond && !model->walls[side] ? across : side)];
}

/* Under a plane wave that medium must be the wave's. */
static kerf_status check_medium(const maxwell_model *model, const maxwell_monitor *monitor,
                                const maxwell_surface *surface, kerf_error *error) {
  const maxwell_material *materials = model->spec->materials;
  const bool lit = model->incidence.source >= 0;
  double least = model->spec->material_count;
  for (kerf_index i = 0; i < surface->count; i++)
    if (maxwell_is_plain(&materials[material_of(model, surface->sides[i], false)]))
      least = fmin(least, material_of(model, surface->sides[i], false));
  least = -kerf_comm_max(-least);
  const maxwell_material *first =
      least < model->spec->material_count ? &materials[(int)least] : NULL;
  for (kerf_index i = 0; i < 2 * surface->count; i++) {
    const int material = material_of(model, surface->sides[i / 2], i % 2);
    const maxwell_material *own = &materials[material];
    if (lit ? maxwell_carries_wave(model, material)
            : first && maxwell_is_plain(own) && own->eps_r == first->eps_r &&
                  own->mu_r == first->mu_r)
      continue;
    const bool differs = maxwell_is_plain(own) && (lit || first);
    return CASE_REFUSE(monitor->entry, "on", error,
                       "the face at %s touches %s, which %s%s; the surface must lie in one "
                       "lossless, isotropic medium with no poles, so move it away from the body",
                       maxwell_face_place(model->mesh, surface->sides[i / 2]).text,
                       case_place(own->on->value).text,
                       differs ? "differs from " : "is lossy, dispersive or anisotropic",
                       !differs ? ""
                       : lit    ? "the plane wave's medium"
                                : case_place(first->on->value).text);
  }
  return KERF_OK;
}

static kerf_status check_span(const maxwell_site *site, maxwell_surface_request request,
                              kerf_error *error) {
  static const char remedy[] = "use a plane that spans the periodic cell or the guide";
  const kerf_mesh *whole = site->sides->mesh;
  maxwell_sheet sheet;
  kerf_rim rim;
  bool *anchors = NULL;
  KERF_TRY(maxwell_sheet_create(site, request, &sheet, error));
  if (!sheet.rim.exists)
    return CASE_REFUSE(request.entry, "on", error, "is closed; %s, or ask for \"cross_sections\"",
                       remedy);
  KERF_TAKE(site->scratch, anchors, kerf_mesh_side_count(whole), error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(whole); side++) {
    const kerf_index kept = maxwell_site_side(site, side);
    anchors[side] = maxwell_site_is_periodic(site, side) || (kept >= 0 && site->model->walls[kept]);
  }
  KERF_TRY(maxwell_sheet_rim(site, &sheet, anchors, &rim, error));
  if (rim.exists)
    return CASE_REFUSE(request.entry, "on", error, "ends in open space at %s; %s",
                       case_point(rim.point).text, remedy);
  return KERF_OK;
}

static kerf_status place_fourier(const maxwell_site *site, int index, kerf_error *error) {
  const maxwell_model *model = site->model;
  const maxwell_monitor *monitor = &model->spec->monitors[index];
  maxwell_surface *surface = &model->surfaces[index];
  const bool encloses =
      monitor->type == MAXWELL_FAR_FIELD || monitor->type == MAXWELL_CROSS_SECTIONS;
  const maxwell_surface_request request = {monitor->entry, monitor->on, monitor->direction,
                                           encloses};
  KERF_TRY(check_case(model, monitor, error));
  if (monitor->type == MAXWELL_FAR_FIELD)
    KERF_TRY(check_angles(model, monitor, error));
  if (!monitor->on)
    return KERF_OK;
  if (monitor->type == MAXWELL_REFLECTANCE || monitor->type == MAXWELL_TRANSMITTANCE)
    KERF_TRY(check_span(site, request, error));
  KERF_TRY(maxwell_surface_create(site, request, surface, error));
  if (surface->closed && case_find(monitor->entry, "direction"))
    return CASE_REFUSE(
        monitor->entry, "direction", error,
        "is for an open surface, but this one is closed and faces outwards; remove it");
  for (kerf_index i = 0; i < surface->count; i++)
    KERF_TRY(check_face(model, monitor, surface->sides[i], error));
  return encloses ? check_medium(model, monitor, surface, error) : KERF_OK;
}

kerf_status maxwell_monitor_place(const maxwell_site *site, int index, kerf_error *error) {
  const maxwell_model *model = site->model;
  const maxwell_monitor *monitor = &model->spec->monitors[index];
  maxwell_monitor_tune(monitor, model->mesh->unit);
  if (monitor->at_count)
    KERF_TRY(maxwell_point_check(site, monitor->entry, monitor->at, &model->points[index], error));
  return monitor->frequency_count ? place_fourier(site, index, error) : KERF_OK;
}
