/* Lagrange functions on the lattice of a reference cell, and lattices laid into one another. */
#ifndef RUNTIME_MESH_BASIS_H
#define RUNTIME_MESH_BASIS_H

#include <kerf/mesh.h>

/* Fills values[node] and, unless it is NULL, gradients[node] by the reference coordinates, and
 * returns the number of nodes. The order is at most KERF_DEGREE_LIMIT. `steps` is the reference
 * point times the order; where those are halves of whole numbers, the values are exact,
 * but for those inside a pyramid.
 *
 * A pyramid's functions span Bergot's rational space. At its apex the gradients are the limits from
 * the centre of the base, and outside it the functions go on linearly, so they have no pole. */
int kerf_basis(kerf_shape shape, int order, const double steps[3], double *values,
               double (*gradients)[3]);

/* The corner at which an axis of the reference cell ends. */
static inline int kerf_axis_corner(kerf_shape shape, int axis) {
  return kerf_shapes[shape].simplex || shape == KERF_PRISM ? axis + 1 : 1 << axis;
}

/* `order` times where a node lies, if the reference cell is mapped affinely onto these corners. */
void kerf_lattice_embed(kerf_shape shape, int order, int node, const int (*corners)[3],
                        int point[3]);

/* The node of a lattice that is a corner of the cell. */
int kerf_lattice_corner(kerf_shape shape, int order, int corner);

#endif
