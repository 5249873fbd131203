/* The direct variant. With level 0 first, H = [Id F; F^T E], and the rest of x is found by the
 * inverse of Lambda = E - F^T F. */
#include "runtime/prehandle/prehandling.h"

#include "runtime/base/blas.h"

typedef struct {
  int coarse, fine;
  double *coupling, *lambda; /* -F, or that before L^-1; and E or Lambda or its inverse */
} partition;

static void add_cell(const kerf_prehandling *self, const kerf_similars *group, kerf_index cell,
                     const partition *parts) {
  const kerf_index *numbers = self->skeleton.numbers + cell * self->boundary;
  for (int64_t g = 0; g < self->boundary; g++)
    for (int64_t h = 0; h < self->boundary; h++) {
      const int64_t i = numbers[g], j = numbers[h];
      if (i < 0 || j < parts->coarse)
        continue;
      const double value = self->scaling[i] * self->scaling[j] * self->grouping.weights[cell] *
                           group->schur_entries[g * self->boundary + h];
      if (i < parts->coarse)
        parts->coupling[i * parts->fine + j - parts->coarse] -= value;
      else
        parts->lambda[(i - parts->coarse) * parts->fine + j - parts->coarse] += value;
    }
}

static kerf_status form_lambda(const kerf_prehandling *self, kerf_pool *pool, const double *root,
                               double **coupling, double **lambda, kerf_error *error) {
  static const double one = 1, minus_one = -1, zero = 0;
  const kerf_grouping *grouping = &self->grouping;
  partition parts = {self->skeleton.firsts[1],
                     .fine = self->skeleton.count - self->skeleton.firsts[1]};
  KERF_TAKE(pool, parts.coupling, (size_t)parts.coarse * parts.fine, error);
  KERF_TAKE(pool, *coupling, (size_t)parts.coarse * parts.fine, error);
  KERF_TAKE(pool, parts.lambda, (size_t)parts.fine * parts.fine, error);
  for (int g = 0; g < grouping->count; g++)
    for (kerf_index member = 0; member < grouping->groups[g].cell_count; member++)
      add_cell(self, &grouping->groups[g], grouping->groups[g].cells[member], &parts);
  *lambda = parts.lambda;
  if (parts.coarse == 0 || parts.fine == 0)
    return KERF_OK;
  dgemm_("N", "N", &parts.fine, &parts.coarse, &parts.coarse, &one, parts.coupling, &parts.fine,
         root, &parts.coarse, &zero, *coupling, &parts.fine, 1, 1);
  dgemm_("N", "T", &parts.fine, &parts.fine, &parts.coarse, &minus_one, *coupling, &parts.fine,
         *coupling, &parts.fine, &one, parts.lambda, &parts.fine, 1, 1);
  return KERF_OK;
}

/* Records out = the matrix times u, which is zero if that has no entries. */
static kerf_status record_product(kerf_prehandling *self, kerf_dense_spec spec,
                                  const double *entries, bool transposes, kerf_array u,
                                  kerf_array out, kerf_dense *dense, kerf_error *error) {
  if (spec.rows == 0 || spec.depth == 0)
    return kerf_graph_add(self->context, &self->direct, "clear",
                          (const kerf_binding[]){{"out", out}, {0}}, out.count, error);
  KERF_TRY(kerf_dense_of(self->context, spec, entries, transposes, dense, error));
  return kerf_dense_record(dense, &self->direct, u, out, self->spec.width, self->room, error);
}

kerf_status kerf_skeleton_invert(kerf_prehandling *self, kerf_pool *scratch, const double *root,
                                 kerf_error *error) {
  const int64_t width = self->spec.width, coarse = self->skeleton.firsts[1];
  const int64_t fine = self->skeleton.count - coarse;
  const kerf_array g0 = kerf_block_rows(self->g, width, 0, coarse);
  const kerf_array x0 = kerf_block_rows(self->x, width, 0, coarse);
  const kerf_array g1 = kerf_block_rows(self->g, width, coarse, fine);
  const kerf_array x1 = kerf_block_rows(self->x, width, coarse, fine);
  const kerf_dense_shapes shapes = kerf_prehandling_shapes(&self->spec);
  const kerf_precision plain = shapes.schur.precision;
  double *coupling = NULL, *lambda = NULL;
  KERF_TRY(form_lambda(self, scratch, root, &coupling, &lambda, error));
  KERF_TRY(kerf_symmetric_invert(lambda, fine, "the matrix of the edges", error));
  KERF_TRY(record_product(self, (kerf_dense_spec){plain, .rows = fine, .depth = coarse}, coupling,
                          true, g0, x1, &self->coupling[0], error));
  KERF_TRY(kerf_prehandling_add(self, &self->direct, x1, g1, error));
  KERF_TRY(record_product(
      self, (kerf_dense_spec){shapes.inward.precision, shapes.inward.split, fine, .depth = fine},
      lambda, false, g1, x1, &self->inverse, error));
  KERF_TRY(record_product(self, (kerf_dense_spec){plain, .rows = coarse, .depth = fine}, coupling,
                          false, x1, x0, &self->coupling[1], error));
  return kerf_prehandling_add(self, &self->direct, g0, x0, error);
}
