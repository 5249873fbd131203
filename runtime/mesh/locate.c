/* Which cell a point is in. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <float.h>
#include <string.h>

/* In heights of a cell: how far outside it a point is still on its surface, and how far outside
 * the mesh a point is still found, which forgives coordinates written with seven digits. */
static const double ON_SURFACE = 1e-11, NEAR_SURFACE = 1e-6;

/* A box around a cell or a run of them, wide enough for every point that one could hold. */
typedef struct {
  double low[3], high[3];
} surroundings;

static const surroundings NOWHERE = {{INFINITY, INFINITY, INFINITY},
                                     {-INFINITY, -INFINITY, -INFINITY}};

static surroundings surround(const kerf_mesh *mesh, kerf_index cell) {
  surroundings box = NOWHERE;
  kerf_mesh_enclose(mesh, cell, box.low, box.high);
  for (int d = 0; d < 3; d++) {
    const double margin = (box.high[d] - box.low[d]) / 8;
    box.low[d] -= margin;
    box.high[d] += margin;
  }
  return box;
}

static bool is_within(const surroundings *box, const double point[3]) {
  for (int d = 0; d < 3; d++)
    if (!(point[d] >= box->low[d] && point[d] <= box->high[d]))
      return false;
  return true;
}

/* Adds to `reference` the inverse of the Jacobian with these columns, times offset. Returns how
 * much of that the rounding of `point` could explain. */
static double advance(double columns[3][3], double determinant, const double offset[3],
                      const double point[3], double reference[3]) {
  double steepness = 0;
  for (int i = 0; i < 3; i++) {
    double normal[3];
    vector_cross(columns[(i + 1) % 3], columns[(i + 2) % 3], normal);
    reference[i] += vector_dot(normal, offset) / determinant;
    steepness += vector_length(normal) / fabs(determinant);
  }
  return ON_SURFACE + 8 * DBL_EPSILON * vector_length(point) * steepness;
}

static double distance_outside(kerf_shape shape, const double reference[3], double rounding) {
  double lowest = 0;
  for (int f = 0; f < kerf_shapes[shape].face_count; f++)
    lowest = fmin(lowest, kerf_face_depth(shape, f, reference));
  return fmax(-lowest - rounding, 0);
}

/* Newton's method from location->reference. Its steps are kept short, and near the cell. */
static double descend(const kerf_mesh *mesh, const double point[3], kerf_location *location) {
  const double longest_step = 0.5, farthest = 0.75;
  const int most = 30;
  double *reference = location->reference;
  for (int iteration = 0; iteration < most; iteration++) {
    double columns[3][3], miss[3], step[3] = {0};
    const double determinant = kerf_mesh_jacobian(mesh, location->cell, reference, columns);
    kerf_mesh_position(mesh, location->cell, reference, miss);
    vector_subtract(point, miss, miss);
    const double rounding = advance(columns, determinant, miss, point, step);
    const double length = vector_length(step);
    if (!(determinant > 0) || !isfinite(length))
      break;
    for (int i = 0; i < kerf_mesh_dimension(mesh); i++)
      reference[i] += length > longest_step ? step[i] * longest_step / length : step[i];
    const double distance =
        distance_outside(kerf_mesh_shape(mesh, location->cell), reference, rounding);
    if (length <= rounding)
      return distance;
    if (iteration == most - 1 && length < NEAR_SURFACE) /* it can circle a pyramid's apex */
      return distance + length;
    if (distance > farthest)
      break;
  }
  return INFINITY;
}

/* The point of a lattice, finer than the cell's own, whose image is nearest. */
static void start_nearby(const kerf_mesh *mesh, const double point[3], kerf_location *location) {
  const kerf_shape shape = kerf_mesh_shape(mesh, location->cell);
  const int order = mesh->degree + 1;
  double nearest = INFINITY, reference[3], image[3];
  for (int n = 0, size = kerf_lattice_size(shape, order), at[3]; n < size; n++) {
    kerf_lattice_point(shape, order, n, at);
    for (int d = 0; d < 3; d++)
      reference[d] = (double)at[d] / order;
    kerf_mesh_position(mesh, location->cell, reference, image);
    if (vector_distance_squared(image, point) < nearest) {
      nearest = vector_distance_squared(image, point);
      memcpy(location->reference, reference, sizeof reference);
    }
  }
}

/* From the centre, Newton's method may miss a point of a cell that is strongly bent. */
double kerf_mesh_invert(const kerf_mesh *mesh, const double point[3], kerf_location *location) {
  const kerf_shape shape = kerf_mesh_shape(mesh, location->cell);
  if (kerf_shapes[shape].simplex && mesh->degree == 1) {
    double columns[3][3], offset[3], *reference = location->reference;
    reference[0] = reference[1] = reference[2] = 0;
    const double determinant = kerf_mesh_jacobian(mesh, location->cell, reference, columns);
    vector_subtract(point, mesh->vertices[kerf_mesh_corners(mesh, location->cell)[0]], offset);
    const double rounding = advance(columns, determinant, offset, point, reference);
    return distance_outside(shape, reference, rounding);
  }
  kerf_shape_centre(shape, KERF_WHOLE_CELL, location->reference);
  const double distance = descend(mesh, point, location);
  if (distance < INFINITY)
    return distance;
  start_nearby(mesh, point, location);
  return descend(mesh, point, location);
}

/* Ranks the cells around a point, along a direction that no regular mesh is aligned with. */
static double preference(const kerf_mesh *mesh, kerf_index cell, const double point[3]) {
  double centre[3];
  kerf_mesh_cell_centre(mesh, cell, centre);
  vector_subtract(centre, point, centre);
  return vector_dot(centre, (const double[]){1, M_SQRT1_2, M_1_PI});
}

static void try_cell(const kerf_mesh *mesh, kerf_index cell, const double point[3],
                     kerf_location *best) {
  kerf_location candidate = {.cell = cell, .preference = preference(mesh, cell, point)};
  candidate.distance = kerf_mesh_invert(mesh, point, &candidate);
  if (candidate.distance < best->distance ||
      (candidate.distance == best->distance && candidate.preference > best->preference))
    *best = candidate;
}

/* A run of cells is compact, as they lie along a curve, so most points miss it as a whole. */
void kerf_mesh_locate_all(const kerf_mesh *mesh, size_t count, const double (*points)[3],
                          kerf_location *locations) {
  enum { RUN = 256 };
  for (size_t p = 0; p < count; p++)
    locations[p] = (kerf_location){.cell = -1, .distance = NEAR_SURFACE, .preference = -INFINITY};
  for (kerf_index first = 0; first < mesh->cell_count; first += RUN) {
    const int length = mesh->cell_count - first < RUN ? mesh->cell_count - first : RUN;
    surroundings boxes[RUN], run = NOWHERE;
    for (int i = 0; i < length; i++) {
      boxes[i] = surround(mesh, first + i);
      vector_enclose(boxes[i].low, run.low, run.high);
      vector_enclose(boxes[i].high, run.low, run.high);
    }
    for (size_t p = 0; p < count; p++) {
      const double z = kerf_mesh_dimension(mesh) == 2 ? mesh->vertices[0][2] : points[p][2];
      const double point[3] = {points[p][0], points[p][1], z};
      if (is_within(&run, point))
        for (int i = 0; i < length; i++)
          if (is_within(&boxes[i], point))
            try_cell(mesh, first + i, point, &locations[p]);
    }
  }
}

bool kerf_mesh_locate(const kerf_mesh *mesh, const double point[3], kerf_location *location) {
  kerf_location found;
  kerf_mesh_locate_all(mesh, 1, (const double[][3]){{point[0], point[1], point[2]}}, &found);
  if (found.cell >= 0)
    *location = found;
  return found.cell >= 0;
}
