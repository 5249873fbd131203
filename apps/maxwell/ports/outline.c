/* A port's plane, shape and size, from integrals over its faces. Nothing here depends on which way
 * the faces look, so the two ends of a straight guide get the same axes. */
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/ports/placing.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* Relative to a port's size. Mesh files may round coordinates. */
static const double TOLERANCE = 1e-3;

/* A direction may miss by a degree. */
static const double ANGLE_TOLERANCE = 0.0175;

/* Of a circle's area, the part that straight edges may cut off: with a warning, and at all. */
static const double FACET_WARNING = 0.005, FACET_LIMIT = 0.1;

/* An axis that the case leaves open has a positive product with this, which no likely axis is
 * normal to. */
static const double SENSE[3] = {2, M_PI, M_E};

enum { RULE = 6, SIDE_SAMPLES = RULE * RULE + 4 };

/* A point of a quadrature rule, or with no weight a corner. */
typedef struct {
  double point[3], weight;
} sample;

typedef struct {
  maxwell_model *model;
  maxwell_port *port;
  int64_t count;
  sample *samples;
  double normal[3], area; /* in 2D the area is a length */
} survey;

static void sample_side(survey *at, kerf_index side, const kerf_quadrature *rule) {
  const kerf_mesh *mesh = at->model->mesh;
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  const int face = kerf_mesh_side_face(mesh, side);
  const kerf_face_frame *frame = maxwell_frame(shape, face);
  int origin[3];
  kerf_lattice_point(shape, 1, kerf_shapes[shape].face_corners[face][0], origin);
  for (int q = 0; q < rule->count; q++) {
    double reference[3];
    for (int d = 0; d < 3; d++)
      reference[d] = origin[d] + rule->points[q][0] * frame->edges[0][d] +
                     (at->port->flat ? 0 : rule->points[q][1] * frame->edges[1][d]);
    const maxwell_geometry geometry = maxwell_geometry_at(mesh, cell, reference, 1);
    sample *made = &at->samples[at->count++];
    kerf_mesh_position(mesh, cell, reference, made->point);
    made->weight = rule->weights[q] * maxwell_facet_of(&geometry, frame).area /
                   (at->model->sheets[side] ? 2 : 1);
  }
  kerf_index corners[4];
  for (int i = kerf_mesh_side_corners(mesh, side, corners) - 1; i >= 0; i--)
    memcpy(at->samples[at->count++].point, mesh->vertices[corners[i]], sizeof(double[3]));
}

static kerf_status take_samples(survey *at, kerf_pool *scratch, kerf_error *error) {
  kerf_quadrature rules[KERF_SHAPE_COUNT + 1] = {{0}};
  KERF_TAKE(scratch, at->samples, (int64_t)at->port->count * SIDE_SAMPLES, error);
  for (kerf_index i = 0; i < at->port->count; i++) {
    const kerf_shape shape = kerf_mesh_side_shape(at->model->mesh, at->port->sides[i]);
    if (!rules[shape].count)
      KERF_TRY(kerf_quadrature_create(scratch, shape, RULE, false, &rules[shape], error));
    sample_side(at, at->port->sides[i], &rules[shape]);
  }
  return KERF_OK;
}

/* Scales it to length 1, and to a positive product with `sense`. */
static void orient(double vector[3], const double sense[3]) {
  const double scale = copysign(1 / vector_length(vector), vector_dot(vector, sense));
  for (int x = 0; x < 3; x++)
    vector[x] *= scale;
}

/* The normal is the mean of the faces', each turned to agree with one of them. */
static void find_plane(survey *at) {
  const kerf_mesh *mesh = at->model->mesh;
  double sums[7] = {0}, first[3] = {0}, normal[3];
  if (at->port->count > 0)
    maxwell_side_normal(mesh, at->port->sides[0], first);
  kerf_comm_best(at->port->count > 0, first, sizeof first);
  for (kerf_index i = 0; i < at->port->count; i++) {
    maxwell_side_normal(mesh, at->port->sides[i], normal);
    orient(normal, first);
    for (int x = 0; x < 3; x++)
      sums[4 + x] += normal[x] * maxwell_side_area(mesh, at->port->sides[i]);
  }
  for (const sample *each = at->samples; each < at->samples + at->count; each++)
    for (int x = 0; x < 4; x++)
      sums[x] += each->weight * (x < 3 ? each->point[x] : 1);
  kerf_comm_sums(sums, KERF_COUNT(sums));
  at->area = sums[3];
  for (int x = 0; x < 3; x++) {
    at->port->centre[x] = sums[x] / at->area;
    at->normal[x] = sums[4 + x];
  }
  orient(at->normal, SENSE);
}

/* The second axis is the part of a vector that lies in the plane. */
static void set_axes(survey *at, const double second[3]) {
  double(*axes)[3] = at->port->axes;
  vector_cross(second, at->normal, axes[0]);
  orient(axes[0], SENSE);
  vector_cross(at->normal, axes[0], axes[1]);
  orient(axes[1], second);
}

void maxwell_port_coordinates(const maxwell_port *port, const double point[3], double at[3]) {
  double offset[3], normal[3];
  vector_subtract(point, port->centre, offset);
  vector_cross(port->axes[0], port->axes[1], normal);
  at[0] = vector_dot(offset, port->axes[0]);
  at[1] = vector_dot(offset, port->axes[1]);
  at[2] = vector_dot(offset, normal);
}

/* With w = x + j y along the axes. */
typedef struct {
  double complex second, fourth; /* the integrals of w^2 and w^4 */
  double polar, inverse;         /* of |w|^2, and of its inverse */
  double sizes[2], radii[2];     /* the extents, and the least and the greatest |w| of a corner */
} moments;

static moments find_moments(const survey *at) {
  double sums[6] = {0}, ends[6] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, 0}, x[3];
  for (const sample *each = at->samples; each < at->samples + at->count; each++) {
    maxwell_port_coordinates(at->port, each->point, x);
    const double complex w = CMPLX(x[0], x[1]), square = w * w, fourth = square * square;
    const double r = cabs(w), reach[6] = {x[0], -x[0], x[1], -x[1], -r, r};
    const double terms[6] = {creal(square), cimag(square), creal(fourth),
                             cimag(fourth), r * r,         r > 0 ? 1 / (r * r) : 0};
    for (int i = 0; i < 6; i++) {
      sums[i] += each->weight * terms[i];
      ends[i] = each->weight == 0 ? fmax(ends[i], reach[i]) : ends[i];
    }
  }
  kerf_comm_sums(sums, 6);
  kerf_comm_maxima(ends, 6);
  return (moments){CMPLX(sums[0], sums[1]),
                   CMPLX(sums[2], sums[3]),
                   sums[4],
                   sums[5],
                   {ends[0] + ends[1], ends[2] + ends[3]},
                   {-ends[4], ends[5]}};
}

static kerf_status check_flat(const survey *at, kerf_error *error) {
  double most = 0, worst[3] = {0}, x[3];
  for (const sample *each = at->samples; each < at->samples + at->count; each++) {
    maxwell_port_coordinates(at->port, each->point, x);
    if (fabs(x[2]) > most)
      memcpy(worst, each->point, sizeof worst);
    most = fmax(most, fabs(x[2]));
  }
  kerf_comm_best(most, worst, sizeof worst);
  most = kerf_comm_max(most);
  if (most <= TOLERANCE * (at->port->flat ? at->area : sqrt(at->area)))
    return KERF_OK;
  return CASE_REFUSE(at->port->spec->entry, "on", error,
                     "is not flat: its point %s lies %.3g mesh units off its mean plane; name "
                     "faces in one plane",
                     case_point(worst).text, most);
}

static const char *direction_key(const maxwell_port_spec *spec) {
  return spec->type == MAXWELL_WAVEGUIDE ? "polarization" : "direction";
}

static kerf_status check_direction(const survey *at, kerf_error *error) {
  const maxwell_port_spec *spec = at->port->spec;
  const double out = fabs(vector_dot(spec->direction, at->normal));
  if (out <= ANGLE_TOLERANCE)
    return KERF_OK;
  return CASE_REFUSE(spec->entry, direction_key(spec), error,
                     "%s points %.3g degrees out of the port, whose normal is %s; give a direction "
                     "along it",
                     case_point(spec->direction).text, asin(fmin(out, 1)) * 180 / M_PI,
                     case_point(at->normal).text);
}

/* Takes its size along the axes, and returns the part of that rectangle that it covers. */
static double fit_rectangle(survey *at) {
  maxwell_port *port = at->port;
  const moments found = find_moments(at);
  for (int i = 0; i < 2; i++)
    port->sizes[i] = port->flat && fabs(port->axes[i][2]) > 0.5 ? 1 / port->unit : found.sizes[i];
  return at->area / (port->flat ? port->unit : 1) / (port->sizes[0] * port->sizes[1]);
}

/* Turns the axes along a rectangle's sides. A square shows them only in its fourth moment. The
 * second is the one nearest to the case's direction, or else the shorter. */
static void align_with_sides(survey *at) {
  const moments found = find_moments(at);
  const double angle =
      cabs(found.second) > 0.2 * found.polar ? carg(found.second) / 2 : carg(-found.fourth) / 4;
  double(*axes)[3] = at->port->axes, turned[3];
  for (int x = 0; x < 3; x++)
    turned[x] = cos(angle) * axes[1][x] - sin(angle) * axes[0][x];
  set_axes(at, turned);
  const moments sides = find_moments(at);
  const bool given = vector_length(at->port->spec->direction) > 0;
  const double *sense = given ? at->port->spec->direction : SENSE;
  const bool by_sense = given || fabs(sides.sizes[0] / sides.sizes[1] - 1) < TOLERANCE;
  const bool swaps = by_sense ? fabs(vector_dot(axes[0], sense)) > fabs(vector_dot(axes[1], sense))
                              : sides.sizes[0] < sides.sizes[1];
  memcpy(turned, axes[!swaps], sizeof turned);
  orient(turned, sense);
  set_axes(at, turned);
}

static kerf_status check_alignment(const survey *at, kerf_error *error) {
  const maxwell_port_spec *spec = at->port->spec;
  if (fabs(vector_dot(spec->direction, at->port->axes[0])) <= ANGLE_TOLERANCE)
    return KERF_OK;
  return CASE_REFUSE(spec->entry, direction_key(spec), error,
                     "%s is along no side of the port's rectangle; give %s or %s",
                     case_point(spec->direction).text, case_point(at->port->axes[1]).text,
                     case_point(at->port->axes[0]).text);
}

static void warn_of_facets(const survey *at, double part) {
  if (part > FACET_WARNING)
    case_warn(at->port->spec->entry, "on", &at->model->warnings,
              "is a polygon that misses its circle's area by %.2g%%, so the mode is approximate; "
              "use curved cells, or more of them around it",
              100 * part);
}

/* The radii give the true area, and the true integral of 1 / r^2. That makes the impedance of a
 * polygonal line right to first order. */
static kerf_status fit_annulus(survey *at, kerf_error *error) {
  const moments found = find_moments(at);
  const double ratio = exp(found.inverse / (2 * M_PI));
  double *radii = at->port->sizes;
  radii[0] = sqrt(at->area / M_PI / (ratio * ratio - 1));
  radii[1] = ratio * radii[0];
  const double part = fmax(fabs(1 - pow(radii[0] / found.radii[0], 2)),
                           fabs(1 - pow(radii[1] / found.radii[1], 2)));
  at->port->outline = MAXWELL_ANNULUS;
  if (!(part <= 2 * FACET_LIMIT && cabs(found.second) <= 0.01 * found.polar))
    return CASE_REFUSE(at->port->spec->entry, "on", error,
                       "is not an annulus: its corners lie from %.4g to %.4g mesh units from its "
                       "centre %s, and its area is %.4g; name the ring between two concentric "
                       "circles, with at least 8 edges on each",
                       found.radii[0], found.radii[1], case_point(at->port->centre).text, at->area);
  warn_of_facets(at, part);
  return KERF_OK;
}

/* A polygon has nearly the cut-offs of the circle with its area. */
static bool fit_disc(survey *at) {
  const moments found = find_moments(at);
  const double part = 1 - at->area / (M_PI * found.radii[1] * found.radii[1]);
  if (fabs(part) > FACET_LIMIT || cabs(found.second) > 0.01 * found.polar)
    return false;
  at->port->outline = MAXWELL_DISC;
  at->port->sizes[0] = 0;
  at->port->sizes[1] = sqrt(at->area / M_PI);
  warn_of_facets(at, part);
  return true;
}

static kerf_status fit_outline(survey *at, kerf_error *error) {
  maxwell_port *port = at->port;
  const bool guide = port->spec->type == MAXWELL_WAVEGUIDE;
  if (port->spec->radial)
    return fit_annulus(at, error);
  if (guide && !port->flat && fit_disc(at))
    return KERF_OK;
  if (!port->flat)
    align_with_sides(at);
  port->outline = guide ? MAXWELL_RECTANGLE : MAXWELL_STRIP;
  const double cover = fit_rectangle(at);
  if (fabs(cover - 1) <= TOLERANCE)
    return check_alignment(at, error);
  if (port->flat)
    return CASE_REFUSE(port->spec->entry, "on", error,
                       "is not one segment: it covers %.4g%% of the line between its ends; name "
                       "edges that join",
                       100 * cover);
  return CASE_REFUSE(port->spec->entry, "on", error,
                     "is %s: it covers %.4g%% of the %.4g by %.4g mesh units around %s; %s",
                     guide ? "neither a rectangle nor a disc" : "not a rectangle", 100 * cover,
                     port->sizes[0], port->sizes[1], case_point(port->centre).text,
                     guide ? "name the whole end of such a guide, or for an annulus use type = "
                             "\"coax\""
                           : "name one rectangle, or for an annulus use direction = \"radial\"");
}

static kerf_status measure(survey *at, kerf_pool *scratch, kerf_error *error) {
  const double *direction = at->port->spec->direction;
  KERF_TRY(take_samples(at, scratch, error));
  find_plane(at);
  int axis = at->port->flat ? 2 : 1;
  while (fabs(at->normal[axis]) > 0.7)
    axis = (axis + 1) % 3;
  set_axes(at, (const double[]){axis == 0, axis == 1, axis == 2});
  KERF_TRY(check_flat(at, error));
  KERF_TRY(check_direction(at, error));
  if (vector_length(direction) > 0)
    set_axes(at, direction);
  return fit_outline(at, error);
}

kerf_status maxwell_port_measure(maxwell_model *model, maxwell_port *port, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = measure(&(survey){.model = model, .port = port}, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
