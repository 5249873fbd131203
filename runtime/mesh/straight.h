/* How far a cell is from the straight one between its corners. */
#ifndef RUNTIME_MESH_STRAIGHT_H
#define RUNTIME_MESH_STRAIGHT_H

#include <kerf/mesh.h>

/* The distance of a node from the straight faces that its reference point lies in, or 0 if it lies
 * in none. A node that has only slid along its edge or face leaves the cell straight. */
double kerf_bulge(kerf_shape shape, const double (*corners)[3], const double reference[3],
                  const double node[3]);

#endif
