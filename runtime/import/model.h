/* A mesh as the user's file has it: any shapes and orders, with each element held once. */
#ifndef RUNTIME_IMPORT_MODEL_H
#define RUNTIME_IMPORT_MODEL_H

#include "runtime/import/job.h"
#include "runtime/import/kind.h"

typedef struct {
  const element_kind *kind;
  kerf_id tag;
  const kerf_index *nodes;
} model_element;

typedef struct {
  int dimension; /* the highest that has elements, which are the cells */
  kerf_index node_count;
  const double (*nodes)[3];   /* in mesh units */
  kerf_index counts[4];       /* by dimension */
  model_element *elements[4]; /* by dimension */
  int group_count;
  kerf_group *groups; /* by falling dimension, then tag; members are elements, in any order */
} mesh_model;

/* What a group of each dimension is called, and what makes one in a script. */
extern const char *const group_nouns[4], *const group_commands[4];

/* The job's pool owns a model. One made from a mesh also borrows the mesh. */
kerf_status model_from_gmsh(import_job *job, mesh_model *model);
kerf_status model_from_mesh(import_job *job, const kerf_mesh *mesh, mesh_model *model);

/* Elements of one entity, before the model's groups are known. */
typedef struct model_block {
  int dimension;
  size_t count, group_count;
  const int *group_tags;
  const element_kind *kind;
  size_t *tags;
  kerf_index *nodes;   /* [count][kind->node_count] */
  kerf_index *numbers; /* [count]: where each is among the model's elements */
  struct model_block *next;
} model_block;

/* Fills the model's elements and groups from a list of blocks. */
kerf_status model_assemble(import_job *job, model_block *blocks, mesh_model *model);

/* Appends what `kerf mesh info` prints. */
kerf_status model_describe(import_job *job, const mesh_model *model, bool json, kerf_text *out);

/* Fills the mesh's maps from the job's links, and notes those that it cannot use. */
kerf_status model_find_maps(import_job *job, const mesh_model *model, kerf_mesh *mesh);

/* Refuses a model that kerf cannot solve on. Otherwise the caller owns *mesh. It releases the job's
 * pool, unless the fault is a tangled cell. */
kerf_status model_to_mesh(import_job *job, const mesh_model *model, kerf_mesh **mesh);

#endif
