/* Which remedy keeps the accuracy of a mesh, and at what tolerance. */
#include "runtime/prehandle/prehandling.h"

#include "runtime/mesh/vector.h"

#include <math.h>

/* Up to these, a solve in fp32 stays within 1.3 times the error of discretising a smooth solution:
 * the ratio of a cell's edges and of two coefficients, and the fine cells in 2D and 3D. */
static const double STRETCH_LIMIT = 2.5, CONTRAST_LIMIT = 10, FINE_LIMITS[] = {0x1p22, 0x1p24};

static double stretch_of(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double least = INFINITY, most = 0;
  for (int i = 0; i < kerf_shapes[mesh->shape].corner_count; i++)
    for (int d = 0; d < kerf_mesh_dimension(mesh); d++) {
      const double square =
          vector_distance_squared(mesh->vertices[corners[i]], mesh->vertices[corners[i ^ 1 << d]]);
      least = fmin(least, square);
      most = fmax(most, square);
    }
  return sqrt(most / least);
}

static bool needs_refinement(const kerf_prehandled_spec *spec, double fine_cells) {
  const kerf_mesh *mesh = spec->hierarchy.coarse;
  const bool solid = kerf_mesh_dimension(mesh) == 3;
  double stretch = 1, least = INFINITY, most = 0;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    stretch = fmax(stretch, stretch_of(mesh, cell));
    least = fmin(least, spec->coefficients ? spec->coefficients[cell] : 1);
    most = fmax(most, spec->coefficients ? spec->coefficients[cell] : 1);
  }
  return stretch > STRETCH_LIMIT || most > CONTRAST_LIMIT * least ||
         fine_cells > FINE_LIMITS[solid];
}

void kerf_prehandling_choose(const kerf_prehandled_spec *spec, kerf_prehandled_size *size) {
  const int dimension = kerf_mesh_dimension(spec->hierarchy.coarse);
  const double cells =
      ldexp(spec->hierarchy.coarse->cell_count, dimension * spec->hierarchy.refinements);
  const bool chooses = spec->remedy == KERF_REMEDY_AUTO;
  const bool refines = chooses ? spec->precision != KERF_IN_F64 && needs_refinement(spec, cells)
                               : spec->remedy == KERF_REMEDY_REFINE;
  const bool splits = spec->precision > KERF_IN_F32 && spec->remedy != KERF_REMEDY_NONE;
  size->remedy = refines ? KERF_REMEDY_REFINE : splits ? KERF_REMEDY_SPLIT : KERF_REMEDY_NONE;
  size->tolerance = dimension == 3 ? 1e-5 : refines ? 1e-6 : 3e-8;
  /* On the finest meshes it follows the error of discretisation, which goes as h^2. */
  if (cells > FINE_LIMITS[dimension == 3])
    size->tolerance *= pow(FINE_LIMITS[dimension == 3] / cells, 2.0 / dimension);
  if (spec->tolerance > 0)
    size->tolerance = spec->tolerance;
}
