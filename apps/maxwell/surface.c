/* From a selection of faces to a surface with a front and a back. */
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/placing.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

/* A face whose normal has less than this along a direction is edge-on to it. */
static const double EDGE_ON = 1e-4;

bool maxwell_site_is_periodic(const maxwell_site *site, kerf_index side) {
  const int32_t owner = site->sides->owners[side];
  return owner != CASE_NO_OWNER && site->model->spec->boundaries[owner].type == MAXWELL_NO_WALL;
}

kerf_index maxwell_site_side(const maxwell_site *site, kerf_index side) {
  const int stride = kerf_mesh_face_stride(site->sides->mesh);
  return site->sides->keep[side / stride] ? stride * site->position[side / stride] + side % stride
                                          : -1;
}

static bool leads(const maxwell_site *site, kerf_index side) {
  const kerf_index across = kerf_mesh_across(site->sides->mesh, side);
  const kerf_seam *seam = across == KERF_SEAM ? kerf_seams_find(site->seams, side) : NULL;
  return seam ? seam->id < seam->other_id : across < side;
}

kerf_status maxwell_sheet_rim(const maxwell_site *site, const maxwell_sheet *sheet,
                              const bool *anchors, kerf_rim *rim, kerf_error *error) {
  const kerf_mesh *mesh = site->sides->mesh;
  uint8_t *roles = NULL;
  KERF_TAKE(site->scratch, roles, kerf_mesh_side_count(mesh), error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (sheet->chosen[side])
      roles[side] = leads(site, side) ? KERF_RIM_FACE : KERF_RIM_NONE;
    else if (anchors && anchors[side])
      roles[side] = KERF_RIM_ANCHOR;
  return kerf_whole_rim(mesh, roles, rim, error);
}

/* Rises with the least x of the side's corners, and is below 2^52. */
static int64_t leftness(const kerf_mesh *mesh, kerf_index side, double low, double high) {
  kerf_index corners[4];
  double least = high;
  for (int i = kerf_mesh_side_corners(mesh, side, corners) - 1; i >= 0; i--)
    least = fmin(least, mesh->vertices[corners[i]][0]);
  return (int64_t)(0x1p51 * (least - low) / (high - low));
}

/* A cell is inside if the way to it from afar crosses the surface an odd number of times. That way
 * enters each piece of the mesh by its leftmost outer face. */
static kerf_status face_outwards(const maxwell_site *site, maxwell_sheet *sheet,
                                 kerf_error *error) {
  const kerf_mesh *mesh = site->sides->mesh;
  uint8_t *crossings = NULL;
  int64_t *labels = NULL;
  double low[3], high[3];
  kerf_whole_bounds(mesh, low, high);
  KERF_TAKE(site->scratch, crossings, kerf_mesh_side_count(mesh), error);
  KERF_TAKE(site->scratch, labels, mesh->cell_count, error);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    labels[cell] = INT64_MAX;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    const bool outer =
        kerf_mesh_across(mesh, side) == KERF_NO_SIDE || maxwell_site_is_periodic(site, side);
    crossings[side] = outer ? KERF_BLOCKS : sheet->chosen[side] ? KERF_FLIPS : KERF_PASSES;
    const int64_t label =
        outer ? 2 * leftness(mesh, side, low[0], high[0]) + sheet->chosen[side] : INT64_MAX;
    int64_t *held = &labels[kerf_mesh_side_cell(mesh, side)];
    *held = label < *held ? label : *held;
  }
  KERF_TRY(kerf_whole_spread(mesh, site->seams, crossings, labels, error));
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (sheet->chosen[side])
      sheet->signs[side] = labels[kerf_mesh_side_cell(mesh, side)] & 1 ? 1 : -1;
  return KERF_OK;
}

static void face_along(const kerf_mesh *mesh, const double direction[3], maxwell_sheet *sheet) {
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    double normal[3];
    if (!sheet->chosen[side])
      continue;
    maxwell_side_normal(mesh, side, normal);
    const double cosine = vector_dot(normal, direction);
    sheet->signs[side] = (int8_t)((cosine > EDGE_ON) - (cosine < -EDGE_ON));
  }
}

static kerf_status choose(const maxwell_site *site, maxwell_surface_request request, bool *chosen,
                          kerf_error *error) {
  const kerf_mesh *mesh = site->sides->mesh;
  double count = 0;
  KERF_TRY(case_select(site->sides, request.on, chosen, error));
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    if (chosen[side] && maxwell_site_is_periodic(site, side))
      return CASE_REFUSE(request.entry, "on", error,
                         "the face at %s is periodic; use a surface inside the mesh, or its end",
                         maxwell_face_place(mesh, side).text);
    count += chosen[side] && maxwell_site_side(site, side) >= 0;
  }
  if (kerf_comm_sum(count) == 0)
    return CASE_REFUSE(request.entry, "on", error,
                       "has no face outside solid conductors; name a group that has");
  return KERF_OK;
}

kerf_status maxwell_sheet_create(const maxwell_site *site, maxwell_surface_request request,
                                 maxwell_sheet *sheet, kerf_error *error) {
  const maxwell_model *model = site->model;
  const kerf_mesh *mesh = site->sides->mesh;
  KERF_TAKE(site->scratch, sheet->chosen, kerf_mesh_side_count(mesh), error);
  KERF_TAKE(site->scratch, sheet->signs, kerf_mesh_side_count(mesh), error);
  KERF_TRY(choose(site, request, sheet->chosen, error));
  KERF_TRY(maxwell_sheet_rim(site, sheet, NULL, &sheet->rim, error));
  if (!sheet->rim.exists)
    return face_outwards(site, sheet, error);
  if (request.must_close)
    return CASE_REFUSE(request.entry, "on", error,
                       "is not closed, as it has a hole or a loose sheet with an edge at %s; name "
                       "all the faces around a region, and no others",
                       case_point(sheet->rim.point).text);
  const double *direction = request.direction;
  if ((!direction || vector_length(direction) == 0) && model->incidence.source < 0)
    return CASE_REFUSE(request.entry, "on", error,
                       "is open, with an edge at %s, so it has no outside; close it, or give the "
                       "`direction` that it faces",
                       case_point(sheet->rim.point).text);
  if (!direction || vector_length(direction) == 0)
    direction = model->spec->sources[model->incidence.source].direction;
  face_along(mesh, direction, sheet);
  return KERF_OK;
}

/* Whether no field lies across a side that is kept. */
static bool is_alone(const maxwell_site *site, kerf_index side) {
  const kerf_mesh *mesh = site->sides->mesh;
  const kerf_index across = kerf_mesh_across(mesh, side);
  if (across == KERF_SEAM)
    return site->model->spec->materials[kerf_seams_find(site->seams, side)->other_label].pec;
  return across < 0 || maxwell_site_side(site, across) < 0;
}

static bool stands_for_face(const maxwell_site *site, const maxwell_sheet *sheet, kerf_index side) {
  return sheet->chosen[side] && maxwell_site_side(site, side) >= 0 &&
         (sheet->signs[side] <= 0 || is_alone(site, side));
}

kerf_status maxwell_surface_create(const maxwell_site *site, maxwell_surface_request request,
                                   maxwell_surface *surface, kerf_error *error) {
  const kerf_mesh *mesh = site->sides->mesh;
  maxwell_sheet sheet = {0};
  KERF_TRY(maxwell_sheet_create(site, request, &sheet, error));
  kerf_index count = 0;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    count += stands_for_face(site, &sheet, side);
  *surface = (maxwell_surface){.closed = !sheet.rim.exists};
  KERF_TAKE(&site->model->pool, surface->sides, count, error);
  KERF_TAKE(&site->model->pool, surface->signs, count, error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    if (!stands_for_face(site, &sheet, side))
      continue;
    if (sheet.signs[side] == 0)
      return CASE_REFUSE(request.entry, "on", error,
                         "is open, with an edge at %s, and its face at %s lies along the direction "
                         "that it should face; close it, or use a surface across that direction",
                         case_point(sheet.rim.point).text, maxwell_face_place(mesh, side).text);
    surface->sides[surface->count] = maxwell_site_side(site, side);
    surface->signs[surface->count++] = sheet.signs[side];
  }
  return KERF_OK;
}
