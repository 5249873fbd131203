/* The maps of a curved cell's children. */
#ifndef RUNTIME_MESH_CURVE_H
#define RUNTIME_MESH_CURVE_H

#include <kerf/mesh.h>

/* Fills the nodes of a fine mesh that has its corners and origins, and moves its vertices onto the
 * parents' maps. Where the parents' nodes agree bit for bit, so do the children's. */
kerf_status kerf_curve_children(const kerf_mesh *coarse, kerf_pool *scratch, kerf_mesh *fine,
                                kerf_error *error);

#endif
