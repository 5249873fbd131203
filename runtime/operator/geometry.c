/* Which way of finding a cell's map suits a mesh. */
#include <kerf/operator.h>

#include "runtime/mesh/vector.h"

#include <float.h>

/* In shortest edges. Gmsh places the nodes of a regular grid to about 1e-12. */
static const double TOLERANCE = 1e-10;

static kerf_geometry geometry_of(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_shape_facts *facts = &kerf_shapes[mesh->shape];
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  const double *origin = mesh->vertices[corners[0]];
  double edges[3][3] = {{0}}, shortest = INFINITY, skew = 0, warp = 0;
  for (int axis = 0; axis < facts->dimension; axis++) {
    vector_subtract(mesh->vertices[corners[1 << axis]], origin, edges[axis]);
    shortest = fmin(shortest, vector_length(edges[axis]));
    for (int d = 0; d < 3; d++)
      skew = fmax(skew, d == axis ? 0 : fabs(edges[axis][d]));
  }
  for (int i = 0; i < facts->corner_count; i++)
    for (int d = 0; d < 3; d++)
      warp = fmax(warp, fabs(mesh->vertices[corners[i]][d] - origin[d] - (i & 1) * edges[0][d] -
                             (i >> 1 & 1) * edges[1][d] - (i >> 2) * edges[2][d]));
  const double slack = TOLERANCE * shortest + 8 * DBL_EPSILON * vector_length(origin);
  return warp > slack ? KERF_MULTILINEAR : skew > slack ? KERF_AFFINE : KERF_CARTESIAN;
}

kerf_geometry kerf_mesh_geometry(const kerf_mesh *mesh) {
  const bool simplex = kerf_shapes[mesh->shape].simplex;
  kerf_geometry found = mesh->degree > 1 ? KERF_CURVED : simplex ? KERF_AFFINE : KERF_CARTESIAN;
  for (kerf_index cell = 0; !simplex && found > KERF_MULTILINEAR && cell < mesh->cell_count;
       cell++) {
    const kerf_geometry own = geometry_of(mesh, cell);
    found = own < found ? own : found;
  }
  return (kerf_geometry)-kerf_comm_max(-(double)found);
}
