/* From Gmsh's elements of any order to maps of one degree. */
#ifndef RUNTIME_IMPORT_DEGREE_H
#define RUNTIME_IMPORT_DEGREE_H

#include "runtime/import/model.h"

/* The lowest degree that represents every cell. Refuses a curved cell of an order above 3. */
kerf_status find_degree(const mesh_model *model, int *degree, kerf_error *error);

/* Gives cell c of the mesh the nodes of the model's cell c. */
kerf_status sample_cells(const mesh_model *model, kerf_mesh *mesh, kerf_error *error);

/* Makes cells agree, bit for bit, on the nodes that they share. Of two kinds of element, that with
 * more nodes, as node_counts[cell] gives them, decides. Refuses an edge with two shapes. */
kerf_status seal_cells(kerf_mesh *mesh, const uint8_t *node_counts, kerf_error *error);

#endif
