/* The dense matrices of one group, computed in fp64 and rounded once. */
#include "runtime/prehandle/prehandling.h"

#include <string.h>

typedef struct {
  int64_t interior, boundary, corners;
  kerf_matrix blocks;                /* [C B^T; B A1] */
  double *inverse, *outward, *schur; /* C^-1, W and Z */
} elimination;

static void fill_inward(const void *self, int64_t row, double *values) {
  const elimination *e = self;
  memcpy(values, e->inverse + row * e->interior, e->interior * sizeof *values);
  for (int64_t g = 0; g < e->boundary; g++)
    values[e->interior + g] = -e->outward[g * e->interior + row];
}

static void form_outward(const elimination *e) {
  const kerf_matrix *blocks = &e->blocks;
#pragma omp parallel for schedule(dynamic)
  for (int64_t g = 0; g < e->boundary; g++) {
    double *sums = e->outward + g * e->interior;
    for (int64_t k = blocks->starts[e->interior + g];
         k < blocks->starts[e->interior + g + 1] && blocks->columns[k] < e->interior; k++) {
      const double *row = e->inverse + blocks->columns[k] * e->interior, value = blocks->values[k];
#pragma omp simd
      for (int64_t i = 0; i < e->interior; i++)
        sums[i] += value * row[i];
    }
  }
}

static void form_schur(const elimination *e) {
  const kerf_matrix *blocks = &e->blocks;
#pragma omp parallel for schedule(dynamic)
  for (int64_t g = 0; g < e->boundary; g++)
    for (int64_t h = 0; h <= g; h++) {
      double sum = 0;
      for (int64_t k = blocks->starts[e->interior + h]; k < blocks->starts[e->interior + h + 1];
           k++)
        if (blocks->columns[k] < e->interior)
          sum -= blocks->values[k] * e->outward[g * e->interior + blocks->columns[k]];
        else if (blocks->columns[k] == e->interior + g)
          sum += blocks->values[k];
      e->schur[g * e->boundary + h] = e->schur[h * e->boundary + g] = sum;
    }
}

static kerf_status factor(kerf_pool *work, elimination *e, kerf_error *error) {
  KERF_TRY(kerf_leading_block(work, &e->blocks, e->interior, &e->inverse, error));
  KERF_TAKE(work, e->outward, e->boundary * e->interior, error);
  KERF_TRY(kerf_symmetric_invert(e->inverse, e->interior, "a coarse cell's matrix", error));
  form_outward(e);
  form_schur(e);
  return KERF_OK;
}

static void keep_loaded_rows(const kerf_prehandling *self, double *matrix, int64_t length) {
  for (int64_t i = 0; i < self->loaded; i++)
    memmove(matrix + i * length, matrix + self->loaded_list[i] * length, length * sizeof *matrix);
}

static kerf_status eliminate(kerf_prehandling *self, kerf_pool *scratch, kerf_pool *work,
                             kerf_similars *group, kerf_error *error) {
  const kerf_macro *macro = &self->tiling.macro;
  const int64_t count = self->interior + self->boundary;
  elimination e = {self->interior, self->boundary, .corners = macro->dimension == 2 ? 4 : 0};
  kerf_matrix stiffness, functions;
  KERF_TRY(kerf_macro_stiffness(work, macro, group->corners, &stiffness, error));
  KERF_TRY(kerf_macro_functions(work, macro, self->sites, count, &functions, error));
  KERF_TRY(kerf_matrix_project(work, &stiffness, &functions, count, &e.blocks, error));
  KERF_TAKE(self->spec.direct ? scratch : work, e.schur, e.boundary * e.boundary, error);
  KERF_TAKE(scratch, group->diagonal, e.boundary, error);
  KERF_TRY(factor(work, &e, error));
  for (int64_t g = 0; g < e.boundary; g++)
    group->diagonal[g] = kerf_matrix_at(&e.blocks, e.interior + g, (kerf_index)(e.interior + g));
  for (int64_t i = 0; i < e.corners; i++) {
    memcpy(group->coarse[i], e.schur + i * e.boundary, e.corners * sizeof *e.schur);
    memset(e.schur + i * e.boundary, 0, e.corners * sizeof *e.schur);
  }

  kerf_dense_shapes shapes = kerf_prehandling_shapes(&self->spec);
  shapes.inward.fill = fill_inward;
  shapes.inward.self = &e;
  KERF_TRY(kerf_dense_create(self->context, shapes.inward, &group->inward, error));
  keep_loaded_rows(self, e.outward, e.interior);
  keep_loaded_rows(self, e.schur, e.boundary);
  KERF_TRY(kerf_dense_of(self->context, shapes.outward, e.outward, false, &group->outward, error));
  if (self->spec.direct)
    group->schur_entries = e.schur;
  else
    KERF_TRY(kerf_dense_of(self->context, shapes.schur, e.schur, false, &group->schur, error));
  return self->spec.remedy == KERF_REMEDY_REFINE
             ? kerf_sparse_create(self->context, &stiffness, KERF_F64, &group->stiffness, error)
             : KERF_OK;
}

kerf_status kerf_prehandling_eliminate(kerf_prehandling *self, kerf_pool *scratch,
                                       kerf_similars *group, kerf_error *error) {
  kerf_pool work = {0};
  const kerf_status status = eliminate(self, scratch, &work, group, error);
  kerf_pool_release(&work);
  return status;
}
