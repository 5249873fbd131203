/* One run of kerf-import. A loader leaves a mesh in Gmsh, which becomes a model (model.h); that is
 * either described, or checked and turned into a kerf_mesh. The process ends right after, so what
 * Gmsh hands out is freed only where it is large. Messages get the file's name in main. */
#ifndef RUNTIME_IMPORT_JOB_H
#define RUNTIME_IMPORT_JOB_H

#include <kerf/import.h>
#include <kerf/mesh.h>

typedef struct group_label {
  int dimension, tag;
  const char *name;
  struct group_label *next;
} group_label;

/* A surface or curve that is the image of another. */
typedef struct periodic_link {
  int dimension, tag;
  const double *affine; /* the 4 x 4 map by rows, in Gmsh's units; or NULL */
  size_t pair_count;
  size_t *images, *originals; /* the tags of nodes; in a model, their positions */
  struct periodic_link *next;
} periodic_link;

typedef struct {
  kerf_import request;
  bool describing;
  kerf_pool pool;
  kerf_text notes;
  kerf_error *error;

  /* What the loader says about the mesh that it left in Gmsh */
  const kerf_mesh *prepared; /* if the file is a prepared mesh */
  periodic_link *links;      /* the entities that it declares periodic */
  double scale;              /* mesh units in one of Gmsh's */
  double stated_unit;        /* metres in one mesh unit, if the file determines it; or 0 */
  group_label *labels;       /* names that come before Gmsh's own */
  bool entities_are_groups;  /* an entity's tag is that of its one group, or 0 */
  bool groups_are_ours;      /* the user chose none, so a stray surface is no mistake */
  bool drops_ungrouped;      /* regions outside the groups are not part of the mesh */
  int dimension;             /* of the regions of a geometry: 3 if it has a volume, or else 2 */
  bool curved_here;          /* kerf raised the order of the cells, and so may move their nodes */

  bool tangled; /* that is why the mesh was refused */
} import_job;

/* Adds a line to what the user is told of a mesh that is accepted. */
void job_note(import_job *job, const char *format, ...) KERF_PRINTF(2);

kerf_status job_label(import_job *job, int dimension, int tag, const char *name, size_t length);

/* Reads the user's file, and refuses one that is missing or empty. */
kerf_status job_read(import_job *job, kerf_text *contents);

/* The loaders */
kerf_status load_msh(import_job *job);
kerf_status load_geo(import_job *job);
kerf_status load_step(import_job *job);

#endif
