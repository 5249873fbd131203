/* Turns a user's mesh or geometry into a prepared mesh. Gmsh runs in a child process. */
#ifndef KERF_IMPORT_H
#define KERF_IMPORT_H

#include <kerf/text.h>

typedef struct {
  const char *name;
  double value;
} kerf_parameter;

typedef struct {
  const char *file; /* .msh, .geo, .step or .stp */
  double unit;      /* metres in one mesh unit */
  double cell_size; /* in mesh units; 0 leaves it to the geometry */
  int parameter_count;
  const kerf_parameter *parameters;
} kerf_import;

/* importer is the path of the kerf-import program. Writes the HDF5 file `prepared`, whole or not
 * at all. What the user should know of a mesh that was accepted is appended to notes, in lines. */
kerf_status kerf_import_prepare(const char *importer, const kerf_import *import,
                                const char *prepared, kerf_text *notes, kerf_error *error);

/* Appends the cell counts, measure and groups of import->file to out, as a table or as JSON.
 * It takes cells of any shape, and a prepared mesh too. Only STEP needs the unit; 0 means metres.
 */
kerf_status kerf_import_describe(const char *importer, const kerf_import *import, bool json,
                                 kerf_text *out, kerf_error *error);

#endif
