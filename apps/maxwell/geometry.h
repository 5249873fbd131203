/* The geometry of a straight tetrahedron, and the covariant components that kernels work in. */
#ifndef MAXWELL_GEOMETRY_H
#define MAXWELL_GEOMETRY_H

#include <kerf/mesh.h>

typedef struct {
  double edges[3][3];   /* from vertex 0: the columns of the Jacobian */
  double determinant;   /* of the Jacobian */
  double normals[4][3]; /* outwards, and as long as twice the face's area */
  double areas[4];      /* twice each face's */
} maxwell_geometry;

/* With lengths in multiples of `length` mesh units. */
maxwell_geometry maxwell_geometry_of(const kerf_mesh *mesh, kerf_index cell, double length);

/* Both convert E and H, in place. */
void maxwell_to_covariant(const maxwell_geometry *geometry, double field[6]);
void maxwell_to_cartesian(const maxwell_geometry *geometry, double field[6]);

#endif
