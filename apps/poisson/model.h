/* A Poisson case on this rank's part of its mesh, and of the meshes that this was refined from. */
#ifndef POISSON_MODEL_H
#define POISSON_MODEL_H

#include "apps/poisson/case.h"

#include <kerf/whole.h>

enum { POISSON_MESH_LIMIT = 24 };

/* The faces along which it was cut into parts are seams. */
typedef struct {
  kerf_mesh *mesh;
  int32_t *materials;  /* [cell]: an index into the case's */
  int32_t *conditions; /* [side]: an index into the case's boundaries, or negative */
} poisson_mesh;

typedef struct {
  kerf_pool pool;
  const poisson_case *spec; /* borrowed */
  int mesh_count;
  poisson_mesh meshes[POISSON_MESH_LIMIT]; /* each is kerf_mesh_refine of the one before */
  int64_t cells;                           /* of the last, on all ranks */
  kerf_location **points; /* [monitor][point], in the last; KERF_ELSEWHERE on other ranks */
  kerf_text warnings;     /* a line each */
} poisson_model;

/* Collective. `prepared` is as for case_mesh_load. Release the model whatever the status. */
kerf_status poisson_model_create(const poisson_case *spec, const char *prepared,
                                 poisson_model *model, kerf_error *error);
void poisson_model_release(poisson_model *model);

static inline const poisson_mesh *poisson_model_finest(const poisson_model *model) {
  return &model->meshes[model->mesh_count - 1];
}

/* About how many unknowns so many cells have, and never more than they do. */
double poisson_least_dofs(kerf_shape shape, int order, double cells);

/* Refuses so many cells in all, if a rank could not number their nodes, or if this machine could
 * not hold even that numbering and the solution for `local_ranks` of the ranks. */
kerf_status poisson_check_size(const poisson_case *spec, kerf_shape shape, double cells, int ranks,
                               int local_ranks, kerf_error *error);

#endif
