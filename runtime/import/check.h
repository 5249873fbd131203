/* What is wrong with a user's mesh, by id and position, and what to do about it. */
#ifndef RUNTIME_IMPORT_CHECK_H
#define RUNTIME_IMPORT_CHECK_H

#include "runtime/import/model.h"

#include <inttypes.h>

/* For messages */
#define CELL_AT "cell %" PRId64 " at (%g, %g, %g)"
#define FRAGMENT "fragment the geometry (BooleanFragments or Coherence in Gmsh) and mesh it again"

/* Refuses other dimensions and shapes, and cells that are flat or curved. */
kerf_status check_cells(const mesh_model *model, kerf_error *error);

/* Refuses neighbours that lie on the same side of their face. */
kerf_status check_folds(const kerf_mesh *mesh, kerf_error *error);

/* Refuses an outer face that has a cell just beyond it. */
kerf_status check_contact(const kerf_mesh *mesh, kerf_pool *pool, kerf_error *error);

/* Notes a mesh that is in several pieces. */
kerf_status note_pieces(import_job *job, const kerf_mesh *mesh);

void element_centre(const mesh_model *model, const model_element *element, double centre[3]);

#endif
