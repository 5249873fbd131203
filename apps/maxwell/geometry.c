#include "apps/maxwell/geometry.h"

#include "runtime/mesh/vector.h"

#include <math.h>

maxwell_geometry maxwell_geometry_of(const kerf_mesh *mesh, kerf_index cell, double length) {
  maxwell_geometry g = {0};
  g.determinant = kerf_mesh_edges(mesh, cell, g.edges) / (length * length * length);
  for (int i = 0; i < 3; i++)
    for (int x = 0; x < 3; x++)
      g.edges[i][x] /= length;
  for (int i = 0; i < 3; i++) {
    vector_cross(g.edges[(i + 2) % 3], g.edges[(i + 1) % 3], g.normals[i + 1]);
    for (int x = 0; x < 3; x++)
      g.normals[0][x] -= g.normals[i + 1][x];
  }
  for (int face = 0; face < 4; face++)
    g.areas[face] = sqrt(vector_dot(g.normals[face], g.normals[face]));
  return g;
}

void maxwell_to_covariant(const maxwell_geometry *geometry, double field[6]) {
  for (double *vector = field; vector < field + 6; vector += 3) {
    const double cartesian[3] = {vector[0], vector[1], vector[2]};
    for (int i = 0; i < 3; i++)
      vector[i] = vector_dot(geometry->edges[i], cartesian);
  }
}

/* The basis dual to the edges is the inward normals of faces 1 to 3, over the determinant. */
void maxwell_to_cartesian(const maxwell_geometry *geometry, double field[6]) {
  const double(*n)[3] = geometry->normals, scale = -1 / geometry->determinant;
  for (double *vector = field; vector < field + 6; vector += 3) {
    const double a = scale * vector[0], b = scale * vector[1], c = scale * vector[2];
    for (int x = 0; x < 3; x++)
      vector[x] = a * n[1][x] + b * n[2][x] + c * n[3][x];
  }
}
