/* A mode is that of a port's outline only if conductors lie all along it, and nowhere within. */
#include "apps/maxwell/ports/placing.h"
#include "runtime/mesh/assemble.h"

#include <string.h>

/* How far a corner may lie from the outline, over the size there. That of a polygon's circle has
 * its area, and refining adds corners along the chords. An inner circle, with its fewer edges, has
 * twice as much. */
static const double STRAIGHT_TOLERANCE = 2e-3, ROUND_TOLERANCE = 0.06;

typedef enum { APART, ON_OUTLINE, ON_INNER_CIRCLE, WITHIN } relation;

static relation relation_of(const maxwell_port *port, const double point[3]) {
  const double *sizes = port->sizes;
  double at[3];
  maxwell_port_coordinates(port, point, at);
  const bool straight = port->outline == MAXWELL_RECTANGLE;
  const double r = hypot(at[0], at[1]), tolerance = straight ? STRAIGHT_TOLERANCE : ROUND_TOLERANCE;
  const double outer =
      straight ? 0.5 - fmax(fabs(at[0]) / sizes[0], fabs(at[1]) / sizes[1]) : 1 - r / sizes[1];
  const double inner = port->outline == MAXWELL_ANNULUS ? (r / sizes[0] - 1) / 2 : INFINITY;
  const double depth = fmin(outer, inner), size = straight ? fmin(sizes[0], sizes[1]) : sizes[1];
  if (fabs(at[2]) > STRAIGHT_TOLERANCE * size || depth < -2 * tolerance)
    return APART;
  return depth > tolerance ? WITHIN : inner < outer ? ON_INNER_CIRCLE : ON_OUTLINE;
}

typedef struct {
  const maxwell_model *model;
  const maxwell_port *port;
  uint8_t *roles;
  bool has_core, is_met;
  double meeting[3];
} inspection;

static bool conducts(const maxwell_model *model, kerf_index side) {
  return model->walls[side] == MAXWELL_PEC ||
         (model->walls[side] == MAXWELL_IMPEDANCE_WALL && maxwell_port_at(model, side) < 0);
}

static void inspect_wall(inspection *at, kerf_index side) {
  const kerf_mesh *mesh = at->model->mesh;
  kerf_index corners[4];
  int touching = 0;
  for (int i = kerf_mesh_side_corners(mesh, side, corners) - 1; i >= 0; i--) {
    const relation found = relation_of(at->port, mesh->vertices[corners[i]]);
    touching += found == ON_OUTLINE || found == ON_INNER_CIRCLE;
    at->has_core |= found == ON_INNER_CIRCLE;
    at->is_met |= found == WITHIN;
    if (found == WITHIN)
      memcpy(at->meeting, mesh->vertices[corners[i]], sizeof at->meeting);
  }
  if (touching >= kerf_mesh_dimension(mesh) - 1)
    at->roles[side] = KERF_RIM_ANCHOR;
}

/* Whether it stands for its face. */
static bool leads(const maxwell_model *model, kerf_index side) {
  const kerf_seam *seam = kerf_seams_find(&model->seams, side);
  return !model->sheets[side] ||
         (seam ? seam->id < seam->other_id : kerf_mesh_across(model->mesh, side) < side);
}

static kerf_status inspect(inspection *at, kerf_pool *scratch, kerf_error *error) {
  const kerf_mesh *mesh = at->model->mesh;
  const case_value *entry = at->port->spec->entry;
  KERF_TAKE(scratch, at->roles, kerf_mesh_side_count(mesh), error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (conducts(at->model, side))
      inspect_wall(at, side);
  for (kerf_index i = 0; i < at->port->count; i++)
    if (leads(at->model, at->port->sides[i]))
      at->roles[at->port->sides[i]] = KERF_RIM_FACE;
  kerf_comm_best(at->is_met, at->meeting, sizeof at->meeting);
  if (kerf_comm_max(at->is_met) > 0)
    return CASE_REFUSE(entry, "on", error,
                       "is met by a conductor at %s, within its outline, so its modes are not "
                       "those of that shape; feed such a line by a \"lumped\" port on a rectangle "
                       "between its conductors",
                       case_point(at->meeting).text);
  kerf_rim rim;
  KERF_TRY(kerf_whole_rim(mesh, at->roles, &rim, error));
  if (rim.exists)
    return CASE_REFUSE(entry, "on", error,
                       "has an edge at %s with no conducting wall; a guide or an annulus needs "
                       "\"pec\" or \"impedance\" faces all around it",
                       case_point(rim.point).text);
  if (at->port->outline == MAXWELL_ANNULUS && kerf_comm_max(at->has_core) == 0)
    return CASE_REFUSE(entry, "on", error,
                       "is not an annulus, as it has no inner conductor at %s; name the ring "
                       "between two conductors",
                       case_point(at->port->centre).text);
  return KERF_OK;
}

kerf_status maxwell_port_check_rim(const maxwell_model *model, const maxwell_port *port,
                                   kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = inspect(&(inspection){.model = model, .port = port}, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
