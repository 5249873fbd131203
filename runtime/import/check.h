/* What is wrong with a user's mesh, by id and position, and what to do about it. */
#ifndef RUNTIME_IMPORT_CHECK_H
#define RUNTIME_IMPORT_CHECK_H

#include "runtime/import/model.h"
#include "runtime/mesh/lookup.h"

#include <inttypes.h>

/* For messages */
#define CELL_AT "cell %" PRId64 " at (%g, %g, %g)"
#define FRAGMENT "fragment the geometry (BooleanFragments or Coherence in Gmsh) and mesh it again"

/* Refuses other dimensions, 2D cells off a plane, and flat cells. */
kerf_status check_cells(const mesh_model *model, kerf_error *error);

/* Refuses a cell whose Jacobian is not positive all over it, and sets job->tangled. */
kerf_status check_tangles(import_job *job, const kerf_mesh *mesh);

/* Refuses neighbours that lie on the same side of their face. */
kerf_status check_folds(const kerf_mesh *mesh, kerf_error *error);

/* Refuses an outer quadrilateral that has a triangle on three of its corners. If it is warped, they
 * need not touch. `faces` is from kerf_mesh_match. */
kerf_status check_quadrilaterals(const kerf_mesh *mesh, const kerf_lookup *faces,
                                 kerf_error *error);

/* Refuses an outer face that has a cell just beyond it. */
kerf_status check_contact(const kerf_mesh *mesh, kerf_pool *pool, kerf_error *error);

/* Notes a mesh that is in several pieces. */
kerf_status note_pieces(import_job *job, const kerf_mesh *mesh);

void element_centre(const mesh_model *model, const model_element *element, double centre[3]);

/* Fills a cell's corners in the order of kerf/shape.h. Returns the length of its longest edge. */
double element_corners(const mesh_model *model, const model_element *cell,
                       double corners[KERF_CORNER_LIMIT][3]);

/* "face", or in 2D "edge". */
static inline const char *side_noun(const kerf_mesh *mesh) {
  return kerf_mesh_dimension(mesh) == 3 ? "face" : "edge";
}

#endif
