/* Turns a user's mesh or geometry into a prepared mesh, and partitions a mesh. Gmsh and METIS run
 * in child processes. */
#ifndef KERF_IMPORT_H
#define KERF_IMPORT_H

#include <kerf/mesh.h>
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
  /* The order, 1 to 3, at which a .geo or STEP file is meshed. 0 is first order too, with a note
   * if the geometry is curved. An MSH file keeps its own. */
  int degree;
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

/* Cuts a graph of cells into parts of even weight, with few faces between them, and always the same
 * way. No weight is negative. neighbours[c] are cells or -1; they are symmetric, and may repeat or
 * be c itself. Parts are numbered by recursive bisection, so consecutive ones are close. None is
 * empty, unless there are fewer cells than parts. The file scratch_path is written and removed.
 * partitioner is the path of the kerf-partition program, or of the kerf-import beside it. */
kerf_status kerf_import_partition(const char *partitioner, const char *scratch_path,
                                  kerf_index cell_count, const int32_t *weights,
                                  kerf_index (*neighbours)[4], int parts, int32_t *part_of_cell,
                                  kerf_error *error);

enum { KERF_PHASE_LIMIT = 8 };

typedef struct {
  kerf_index cell_count;
  int face_count;         /* up to KERF_FACE_LIMIT */
  int32_t *weights;       /* [cell] */
  kerf_index *neighbours; /* [cell][face_count] */
  /* [cell], from 0 and under the limit; or NULL for zeros. Ranks wait for each other between
   * phases, so each is shared out evenly by itself. One that has few cells goes with a phase beside
   * it. */
  int32_t *phases;
} kerf_cell_graph;

/* The same for cells of any shape. */
kerf_status kerf_import_partition_of(const char *partitioner, const char *scratch_path,
                                     const kerf_cell_graph *graph, int parts, int32_t *part_of_cell,
                                     kerf_error *error);

#endif
