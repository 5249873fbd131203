/* A case tied to its mesh: every cell has a material, every outer face a wall, every point a cell.
 * Each rank has its own part, and making it is collective. */
#ifndef MAXWELL_MODEL_H
#define MAXWELL_MODEL_H

#include "apps/case/groups.h"
#include "apps/maxwell/layer.h"
#include "apps/maxwell/ports/port.h"
#include "apps/maxwell/surface.h"

#include <kerf/import.h>
#include <kerf/whole.h>

/* Where a source acts. */
typedef struct {
  kerf_location point; /* a dipole's */
  kerf_index count;
  kerf_index *members; /* a volume current's cells; else sides, both of each face */
} maxwell_support;

typedef struct maxwell_model {
  kerf_pool pool;
  const maxwell_case *spec; /* borrowed */
  kerf_mesh *mesh;          /* owned; without the cells of solid conductors */
  int64_t cells;            /* on all ranks */
  double low[3], high[3];   /* around those */
  kerf_seams seams;         /* those with no wall; their labels are materials */
  int32_t *materials;       /* [cell]: an index into spec->materials */
  /* [side]: a maxwell_wall. An interior sheet has it on both sides, and parts them. */
  uint8_t *walls;
  /* [side]: an index into spec->boundaries, or -1; NULL with no impedance wall or port. */
  int32_t *conditions;
  bool will_refine;          /* it is a sketch of a mesh that the solver refines */
  maxwell_support *supports; /* [source] */
  maxwell_port *ports;       /* [port] */
  bool *sheets; /* [side]: it is on a port inside the mesh, and has no wall; NULL with no ports */
  maxwell_incidence incidence;
  maxwell_surface *surfaces; /* [monitor]; for those that have `on` */
  /* [cell], or NULL if there is no matched layer. In it, `materials` has what it continues. */
  bool *in_layer;
  maxwell_layer layer;
  kerf_location *points; /* [monitor]; for those that have `at` */
  kerf_text warnings;    /* a line each, for standard error and the summary */
} maxwell_model;

/* The port that a side is on, or -1. */
static inline int maxwell_port_at(const maxwell_model *model, kerf_index side) {
  const int first = model->spec->boundary_count - model->spec->port_count;
  return model->sheets && model->conditions[side] >= first ? model->conditions[side] - first : -1;
}

/* The centre of a side, for a message. */
static inline case_phrase maxwell_face_place(const kerf_mesh *mesh, kerf_index side) {
  return case_member_place(mesh, kerf_mesh_dimension(mesh) - 1, side);
}

/* As kerf_seam has it. Checkpoints store these. */
static inline kerf_id maxwell_side_id(const kerf_mesh *mesh, kerf_index side) {
  return kerf_mesh_face_stride(mesh) * mesh->cell_ids[kerf_mesh_side_cell(mesh, side)] +
         kerf_mesh_side_face(mesh, side);
}

/* `prepared` is as for case_mesh_load. All faults of the case that show without stepping are
 * found here. Release the model afterwards, whatever the status. */
kerf_status maxwell_model_create(const maxwell_case *spec, const char *prepared,
                                 maxwell_model *model, kerf_error *error);

/* The same on a mesh that the caller has made, in place of the case's own. It takes over the mesh,
 * whatever the status. */
kerf_status maxwell_model_adopt(const maxwell_case *spec, kerf_mesh *mesh, maxwell_model *model,
                                kerf_error *error);

/* conduction.c. Refuses a tensor's loss where the scheme might not keep it passive. */
kerf_status maxwell_check_conduction(const maxwell_model *model, kerf_pool *scratch,
                                     kerf_error *error);

/* For kerf_import_partition_of, on one rank. `whole` is the mesh that the model was made from. */
kerf_status maxwell_model_weigh(const maxwell_model *model, const kerf_mesh *whole,
                                const kerf_cell_graph *graph, kerf_error *error);

/* Whether the plane wave is a solution in a material. */
bool maxwell_carries_wave(const maxwell_model *model, int material);

void maxwell_model_release(maxwell_model *model);

#endif
