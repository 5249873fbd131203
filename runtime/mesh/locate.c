/* Which cell a point is in. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <float.h>

/* In heights of a cell: how far outside it a point is still on its surface, and how far outside
 * the mesh a point is still found, which forgives coordinates written with seven digits. */
static const double ON_SURFACE = 1e-11, NEAR_SURFACE = 1e-6;

/* A box around some cells, wide enough for every point that one of them could hold. */
typedef struct {
  double low[3], high[3];
} surroundings;

static surroundings surround(const kerf_mesh *mesh, kerf_index first, kerf_index end) {
  surroundings box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  for (kerf_index c = first; c < end; c++)
    for (int i = 0; i < 4; i++)
      vector_enclose(mesh->vertices[mesh->cells[c][i]], box.low, box.high);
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

/* Fills location->reference. Returns how far outside the cell the point is, in heights of the
 * cell, and exactly 0 where rounding explains the distance. */
static double distance_outside(const kerf_mesh *mesh, const double point[3],
                               kerf_location *location) {
  double edges[3][3], offset[3], steepness = 0, rest = 1, lowest = 0;
  const double determinant = kerf_mesh_edges(mesh, location->cell, edges);
  vector_subtract(point, mesh->vertices[mesh->cells[location->cell][0]], offset);
  for (int i = 0; i < 3; i++) {
    double normal[3];
    vector_cross(edges[(i + 1) % 3], edges[(i + 2) % 3], normal);
    location->reference[i] = vector_dot(normal, offset) / determinant;
    steepness += vector_length(normal) / fabs(determinant);
    rest -= location->reference[i];
    lowest = fmin(lowest, location->reference[i]);
  }
  const double rounding = ON_SURFACE + 8 * DBL_EPSILON * vector_length(point) * steepness;
  return fmax(-fmin(lowest, rest) - rounding, 0);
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
  const surroundings box = surround(mesh, cell, cell + 1);
  if (!is_within(&box, point))
    return;
  kerf_location candidate = {.cell = cell, .preference = preference(mesh, cell, point)};
  candidate.distance = distance_outside(mesh, point, &candidate);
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
    const kerf_index end = first + RUN < mesh->cell_count ? first + RUN : mesh->cell_count;
    const surroundings box = surround(mesh, first, end);
    for (size_t p = 0; p < count; p++)
      if (is_within(&box, points[p]))
        for (kerf_index c = first; c < end; c++)
          try_cell(mesh, c, points[p], &locations[p]);
  }
}

bool kerf_mesh_locate(const kerf_mesh *mesh, const double point[3], kerf_location *location) {
  kerf_location found;
  kerf_mesh_locate_all(mesh, 1, (const double[][3]){{point[0], point[1], point[2]}}, &found);
  if (found.cell >= 0)
    *location = found;
  return found.cell >= 0;
}
