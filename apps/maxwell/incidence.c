/* Where a plane wave enters, and which cells hold the total field. */
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/placing.h"
#include "runtime/mesh/vector.h"

/* A component of a unit vector below this counts as none; mesh files may round coordinates. */
static const double TOLERANCE = 1e-4;

typedef struct {
  const maxwell_site *site;
  maxwell_model *model;
  const kerf_mesh *whole;
  maxwell_source *source;
  maxwell_sheet sheet;
  const maxwell_material *medium;
} placing;

static bool is_medium(const placing *at, kerf_index cell) {
  const maxwell_material *material = &at->model->spec->materials[at->model->materials[cell]];
  return maxwell_is_plain(material) && material->eps_r == at->medium->eps_r &&
         material->mu_r == at->medium->mu_r;
}

static bool is_in_layer(const maxwell_model *model, kerf_index cell) {
  return model->in_layer && model->in_layer[cell];
}

/* The wave has the same phase on periodic partners if they are translates along its front. */
static kerf_status check_periodic(const placing *at, kerf_error *error) {
  double sums[4] = {0}; /* of the normals, and their number */
  for (kerf_index side = 0; side < kerf_mesh_side_count(at->whole); side++) {
    double normal[3];
    if (!maxwell_site_is_periodic(at->site, side))
      continue;
    maxwell_side_normal(at->whole, side, normal);
    const double cosine = fabs(vector_dot(normal, at->source->direction));
    if (cosine > TOLERANCE)
      return CASE_REFUSE(at->source->entry, "direction", error,
                         "meets the periodic face at %s at %.3g degrees, and oblique incidence on "
                         "a periodic cell is not supported; give a direction along all such faces",
                         maxwell_face_place(at->whole, side).text,
                         asin(fmin(cosine, 1)) * 180 / M_PI);
    for (int i = 0; i < 4; i++)
      sums[i] += i < 3 ? normal[i] : 1;
  }
  kerf_comm_sums(sums, 4);
  if (vector_length(sums) > TOLERANCE * sums[3])
    return CASE_REFUSE(at->source->entry, NULL, error,
                       "periodic faces are joined by a rotation, which a plane wave does not "
                       "share; mesh the whole turn");
  return KERF_OK;
}

static kerf_status check_face(const placing *at, kerf_index side, kerf_error *error) {
  const maxwell_model *model = at->model;
  const kerf_index kept = maxwell_site_side(at->site, side);
  const case_value *entry = at->source->entry;
  if (kept < 0 || (model->walls[kept] && model->walls[kept] != MAXWELL_ABSORBING))
    return CASE_REFUSE(entry, "on", error,
                       "the face at %s is a wall that is not \"absorbing\", or lies on a solid "
                       "conductor, so no wave enters by it; make it absorbing, or use a surface "
                       "in open space",
                       maxwell_face_place(at->whole, side).text);
  if (is_in_layer(model, kerf_mesh_side_cell(model->mesh, kept)))
    return CASE_REFUSE(entry, "on", error,
                       "the face at %s is on or inside the matched layer, where a plane wave "
                       "cannot enter; use a surface at least one cell away from the layer",
                       maxwell_face_place(at->whole, side).text);
  return KERF_OK;
}

static kerf_status gather_sides(const placing *at, maxwell_support *support, kerf_error *error) {
  kerf_index count = 0;
  for (kerf_index side = 0; side < kerf_mesh_side_count(at->whole); side++)
    count += at->sheet.chosen[side];
  KERF_TAKE(&at->model->pool, support->members, count, error);
  KERF_TAKE(&at->model->pool, at->model->incidence.enters, kerf_mesh_side_count(at->model->mesh),
            error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(at->whole); side++)
    if (at->sheet.chosen[side]) {
      KERF_TRY(check_face(at, side, error));
      at->model->incidence.enters[maxwell_site_side(at->site, side)] = true;
      support->members[support->count++] = maxwell_site_side(at->site, side);
    }
  return KERF_OK;
}

static kerf_status find_medium(placing *at, const maxwell_support *support, kerf_error *error) {
  const maxwell_model *model = at->model;
  const maxwell_material *materials = model->spec->materials;
  int first = model->spec->material_count;
  for (kerf_index i = 0; i < support->count; i++)
    first =
        (int)fmin(first, model->materials[kerf_mesh_side_cell(model->mesh, support->members[i])]);
  at->medium = &materials[(int)-kerf_comm_max(-first)];
  for (kerf_index i = 0; i < support->count; i++) {
    const kerf_index cell = kerf_mesh_side_cell(model->mesh, support->members[i]);
    const maxwell_material *own = &materials[model->materials[cell]];
    if (is_medium(at, cell) || (maxwell_is_plain(own) && !maxwell_is_plain(at->medium)))
      continue;
    return CASE_REFUSE(
        at->source->entry, "on", error,
        "the face at %s touches %s, which %s%s; the surface must lie in one "
        "lossless, isotropic medium with no poles, and a substrate through it is "
        "not supported",
        maxwell_face_place(model->mesh, support->members[i]).text, case_place(own->on->value).text,
        maxwell_is_plain(own) ? "differs from " : "is lossy, dispersive or anisotropic",
        maxwell_is_plain(own) ? case_place(at->medium->on->value).text : "");
  }
  at->model->incidence.speed = MAXWELL_LIGHT_SPEED / sqrt(at->medium->eps_r * at->medium->mu_r);
  at->model->incidence.impedance = MAXWELL_IMPEDANCE * sqrt(at->medium->mu_r / at->medium->eps_r);
  return KERF_OK;
}

/* Whether the side, in the model's mesh, is a wall whose condition the wave meets by itself. */
static bool guides(const placing *at, kerf_index side) {
  const int wall = at->model->walls[side];
  if (wall != MAXWELL_PEC && wall != MAXWELL_PMC)
    return false;
  double normal[3], magnetic[3], tangential[3];
  maxwell_side_normal(at->model->mesh, side, normal);
  vector_cross(at->source->direction, at->source->polarization, magnetic);
  vector_cross(normal, wall == MAXWELL_PEC ? at->source->polarization : magnetic, tangential);
  return vector_length(tangential) < TOLERANCE;
}

/* An open surface must end on periodic faces, or on walls that guide the wave. */
static kerf_status check_rim(const placing *at, kerf_error *error) {
  static const char *const faults[] = {
      "has a hole or a loose sheet there; name all the faces around a region, or of a plane across "
      "the cell, and no others",
      "ends on a wall that would disturb the wave; close it, or end it on periodic faces, on "
      "\"pec\" walls normal to the polarization, and on \"pmc\" walls normal to H"};
  bool *anchors = NULL;
  KERF_TAKE(at->site->scratch, anchors, kerf_mesh_side_count(at->whole), error);
  for (int strict = 0; strict < 2; strict++) {
    for (kerf_index side = 0; side < kerf_mesh_side_count(at->whole); side++) {
      const kerf_index kept = maxwell_site_side(at->site, side);
      anchors[side] = maxwell_site_is_periodic(at->site, side) ||
                      (kept >= 0 && (strict ? guides(at, kept) : at->model->walls[kept] != 0));
    }
    kerf_rim rim;
    KERF_TRY(maxwell_sheet_rim(at->site, &at->sheet, anchors, &rim, error));
    if (rim.exists)
      return CASE_REFUSE(at->source->entry, "on", error,
                         "is not closed: it has an edge at %s, and %s", case_point(rim.point).text,
                         faults[strict]);
  }
  return KERF_OK;
}

/* The least wins where they meet. */
enum { SCATTERED = 0, TOTAL = 2, UNREACHED = 4 };

static int64_t seed_of(const placing *at, kerf_index side) {
  if (kerf_mesh_across(at->whole, side) == KERF_NO_SIDE)
    return TOTAL;
  const int sign = at->sheet.rim.exists ? -at->sheet.signs[side] : at->sheet.signs[side];
  return sign > 0 ? TOTAL : sign < 0 ? SCATTERED : UNREACHED;
}

/* The total field lies inside a closed surface, downstream of an open one, and within an outer one.
 */
static kerf_status find_total(const placing *at, kerf_error *error) {
  const kerf_mesh *whole = at->whole;
  uint8_t *crossings = NULL;
  int64_t *labels = NULL;
  KERF_TAKE(at->site->scratch, crossings, kerf_mesh_side_count(whole), error);
  KERF_TAKE(at->site->scratch, labels, whole->cell_count, error);
  for (kerf_index cell = 0; cell < whole->cell_count; cell++)
    labels[cell] = UNREACHED;
  for (kerf_index side = 0; side < kerf_mesh_side_count(whole); side++) {
    int64_t *label = &labels[kerf_mesh_side_cell(whole, side)];
    crossings[side] = at->sheet.chosen[side] ? KERF_BLOCKS : KERF_PASSES;
    if (at->sheet.chosen[side] && seed_of(at, side) < *label)
      *label = seed_of(at, side);
  }
  KERF_TRY(kerf_whole_spread(whole, at->site->seams, crossings, labels, error));
  for (kerf_index side = 0; side < kerf_mesh_side_count(whole); side++)
    if (at->sheet.chosen[side] && labels[kerf_mesh_side_cell(whole, side)] != seed_of(at, side))
      return CASE_REFUSE(at->source->entry, "on", error,
                         "does not part a total field from a scattered one at the face at %s; use "
                         "one closed surface, or one plane across the direction",
                         maxwell_face_place(whole, side).text);
  KERF_TAKE(&at->model->pool, at->model->incidence.total, at->model->mesh->cell_count, error);
  for (kerf_index cell = 0; cell < whole->cell_count; cell++)
    if (at->site->sides->keep[cell])
      at->model->incidence.total[at->site->position[cell]] = labels[cell] == TOTAL;
  return KERF_OK;
}

static kerf_status check_entry(const placing *at, const maxwell_support *support,
                               kerf_error *error) {
  const kerf_mesh *mesh = at->model->mesh;
  bool enters = false;
  for (kerf_index i = 0; i < support->count && !enters; i++) {
    double normal[3];
    maxwell_side_normal(mesh, support->members[i], normal);
    enters = vector_dot(normal, at->source->direction) < -TOLERANCE;
  }
  if (kerf_comm_max(enters) == 0)
    return CASE_REFUSE(at->source->entry, "direction", error,
                       "%s leads into the mesh through no face of `on`; reverse it, or name the "
                       "other end",
                       case_point(at->source->direction).text);
  return KERF_OK;
}

static void time_crossing(const placing *at) {
  const kerf_mesh *mesh = at->model->mesh;
  double ends[2] = {-INFINITY, -INFINITY};
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    for (int i = 0; i < kerf_lattice_size(kerf_mesh_shape(mesh, cell), mesh->degree); i++) {
      const double *point = mesh->degree > 1 ? kerf_mesh_nodes(mesh, cell)[i]
                                             : mesh->vertices[kerf_mesh_corners(mesh, cell)[i]];
      ends[0] = fmax(ends[0], -vector_dot(point, at->source->direction));
      ends[1] = fmax(ends[1], vector_dot(point, at->source->direction));
    }
  kerf_comm_maxima(ends, 2);
  at->model->incidence.start = -ends[0];
  at->source->crossing = (ends[0] + ends[1]) * mesh->unit / at->model->incidence.speed;
}

static bool scatters(const placing *at, kerf_index cell) {
  const int stride = kerf_mesh_face_stride(at->model->mesh);
  bool found = !is_medium(at, cell);
  for (kerf_index side = stride * cell; side < stride * (cell + 1); side++) {
    const int wall = at->model->walls[side];
    found = found || (wall && wall != MAXWELL_ABSORBING && !guides(at, side));
  }
  return found;
}

static void warn_of_shadows(const placing *at) {
  maxwell_model *model = at->model;
  kerf_contender first = {0};
  case_phrase place = {""};
  for (kerf_index cell = 0; cell < model->mesh->cell_count; cell++) {
    const kerf_contender own = {1, model->mesh->cell_ids[cell]};
    if (!model->incidence.total[cell] && !is_in_layer(model, cell) &&
        kerf_contender_beats(own, first) && scatters(at, cell)) {
      first = own;
      place = case_member_place(model->mesh, kerf_mesh_dimension(model->mesh), cell);
    }
  }
  kerf_whole_contest(&first, &place, sizeof place);
  if (first.score > 0)
    case_warn(at->source->entry, "on", &model->warnings,
              "the material or wall of the cell at %s lies in the scattered field, so the plane "
              "wave does not light it; move the surface so that the total field covers it",
              place.text);
}

kerf_status maxwell_incidence_place(const maxwell_site *site, int source, kerf_error *error) {
  maxwell_model *model = site->model;
  maxwell_support *support = &model->supports[source];
  placing at = {site, model, site->sides->mesh, .source = &model->spec->sources[source]};
  const maxwell_surface_request request = {at.source->entry, at.source->on, at.source->direction,
                                           false};
  if (model->incidence.source >= 0)
    return CASE_REFUSE(
        at.source->entry, NULL, error,
        "is a second plane wave, after %s, and a case takes only one; run a case for each",
        case_place(model->spec->sources[model->incidence.source].entry).text);
  if (model->spec->leapfrog)
    return CASE_REFUSE(at.source->entry, NULL, error,
                       "a plane wave cannot be stepped by leapfrog; use time.scheme = \"rk4\"");
  model->incidence.source = source;
  KERF_TRY(check_periodic(&at, error));
  KERF_TRY(maxwell_sheet_create(site, request, &at.sheet, error));
  KERF_TRY(gather_sides(&at, support, error));
  if (at.sheet.rim.exists)
    KERF_TRY(check_rim(&at, error));
  KERF_TRY(find_medium(&at, support, error));
  KERF_TRY(check_entry(&at, support, error));
  KERF_TRY(find_total(&at, error));
  time_crossing(&at);
  warn_of_shadows(&at);
  return KERF_OK;
}
