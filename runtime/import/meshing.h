/* Meshes the geometry that a loader has left in Gmsh. */
#ifndef RUNTIME_IMPORT_MESHING_H
#define RUNTIME_IMPORT_MESHING_H

#include "runtime/import/job.h"

/* Comes before the geometry, so that a script can choose otherwise. */
void meshing_set_defaults(const import_job *job);

/* Makes a group of each entity of the dimension, with the entity's tag. */
void meshing_group_entities(int dimension);

/* Makes cells of the requested degree, unless a script has made its own. Sets job->dimension. */
kerf_status meshing_run(import_job *job);

/* Moves the nodes around cells that are tangled, or nearly so, in so many layers of cells. */
void meshing_untangle(int layers);

#endif
