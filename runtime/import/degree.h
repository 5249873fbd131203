/* From Gmsh's elements of any order to maps of one degree. */
#ifndef RUNTIME_IMPORT_DEGREE_H
#define RUNTIME_IMPORT_DEGREE_H

#include "runtime/import/model.h"

/* In lengths of an edge: how far a node may be off a straight cell. It forgives rounding. */
static const double STRAIGHT = 1e-5;

/* What a cell's element was. */
typedef struct {
  uint8_t order;
  bool complete, straight;
} cell_source;

/* The lowest degree that represents every cell. Refuses a curved cell of an order above 3. */
kerf_status find_degree(import_job *job, const mesh_model *model, int *degree);

/* Gives cell c of the mesh the nodes of the model's cell c, and fills sources[c]. A straight cell
 * gets the nodes that its corners alone give, whatever its order. */
kerf_status sample_cells(import_job *job, const mesh_model *model, kerf_mesh *mesh,
                         cell_source *sources);

/* Makes cells agree, bit for bit, on the nodes that they share. The element of the higher order
 * decides, then a curved one, then a complete one; but within STRAIGHT a straight one does. Refuses
 * an edge with two shapes. */
kerf_status seal_cells(kerf_mesh *mesh, const cell_source *sources, kerf_error *error);

#endif
