/* The operator H on the skeleton. Its block of level 0 is applied apart from the dense Z, since the
 * rows of that block sum to zero: in 2D it is the identity, and in 3D a sparse matrix. */
#include "runtime/prehandle/prehandling.h"

#include <math.h>

kerf_status kerf_prehandling_add(const kerf_prehandling *self, kerf_graph *graph, kerf_array u,
                                 kerf_array out, kerf_error *error) {
  const kerf_binding bindings[] = {
      {"u", u}, {"step", self->ones[out.scalar == KERF_F32]}, {"out", out}, {0}};
  return kerf_graph_add(self->context, graph, "add", bindings, out.count, error);
}

static bool has_root(const kerf_prehandling *self) {
  return self->tiling.macro.dimension == 2 && self->skeleton.coarse_count > 0;
}

kerf_status kerf_skeleton_scale(kerf_prehandling *self, kerf_pool *scratch, kerf_error *error) {
  const kerf_grouping *grouping = &self->grouping;
  KERF_TAKE(scratch, self->scaling, self->skeleton.count, error);
  for (const kerf_similars *group = grouping->groups; group < grouping->groups + grouping->count;
       group++)
    for (const kerf_index *cell = group->cells; cell < group->cells + group->cell_count; cell++)
      for (int64_t g = 0; g < self->boundary; g++) {
        const kerf_index unknown = self->skeleton.numbers[*cell * self->boundary + g];
        if (unknown >= 0)
          self->scaling[unknown] += grouping->weights[*cell] * group->diagonal[g];
      }
  for (kerf_index i = 0; i < self->skeleton.count; i++)
    self->scaling[i] =
        has_root(self) && i < self->skeleton.coarse_count ? 1 : 1 / sqrt(self->scaling[i]);
  return KERF_OK;
}

/* Level 0 carries nearly all of a solution, and long sums in fp32 would cost it a digit. */
static kerf_status record_root(const kerf_prehandling *self, kerf_graph *graph,
                               const kerf_dense *root, kerf_array u, kerf_array out,
                               kerf_error *error) {
  const int64_t count = self->coarse_work.count;
  const kerf_array wide_u = kerf_array_part(self->coarse_wide, 0, count);
  const kerf_array wide_out = kerf_array_part(self->coarse_wide, count, count);
  if (u.scalar == KERF_F64)
    return kerf_dense_record(root, graph, u, out, self->spec.width, self->room, error);
  KERF_TRY(kerf_graph_add(self->context, graph, "widen",
                          (const kerf_binding[]){{"u", u}, {"out", wide_u}, {0}}, count, error));
  KERF_TRY(kerf_dense_record(root, graph, wide_u, wide_out, self->spec.width, self->room, error));
  return kerf_graph_add(self->context, graph, "narrow",
                        (const kerf_binding[]){{"u", wide_out}, {"out", out}, {0}}, count, error);
}

kerf_status kerf_skeleton_spread(const kerf_prehandling *self, kerf_graph *graph, kerf_array x,
                                 kerf_error *error) {
  const int width = self->spec.width;
  const int64_t corners = has_root(self) ? 4 : 0;
  if (has_root(self))
    KERF_TRY(record_root(self, graph, &self->root_transposed, x, self->coarse_work, error));
  for (int g = 0; g < self->grouping.count; g++) {
    const kerf_similars *group = &self->grouping.groups[g];
    const int64_t first = group->before * self->boundary, split = corners * group->cell_count;
    const int64_t rest = self->boundary * group->cell_count - split;
    const kerf_array values =
        kerf_prehandling_rows(self, group, self->values_around, self->boundary);
    KERF_TRY(kerf_sparse_record(kerf_sparse_rows(self->spread, first, split), graph,
                                self->coarse_work, values, width, error));
    KERF_TRY(kerf_sparse_record(kerf_sparse_rows(self->spread, first + split, rest), graph, x,
                                kerf_block_rows(values, width, split, rest), width, error));
  }
  return KERF_OK;
}

kerf_status kerf_skeleton_gather(const kerf_prehandling *self, kerf_graph *graph, kerf_sparse sum,
                                 kerf_array out, kerf_error *error) {
  const int width = self->spec.width;
  const int64_t split = has_root(self) ? self->skeleton.coarse_count : 0;
  const int64_t rest = self->skeleton.count - split;
  KERF_TRY(kerf_sparse_record(kerf_sparse_rows(sum, split, rest), graph, self->arena,
                              kerf_block_rows(out, width, split, rest), width, error));
  if (!has_root(self))
    return KERF_OK;
  KERF_TRY(kerf_sparse_record(kerf_sparse_rows(sum, 0, split), graph, self->arena,
                              self->coarse_work, width, error));
  return record_root(self, graph, &self->root, self->coarse_work, out, error);
}

static kerf_status record_operator(const void *context, kerf_graph *graph, kerf_array x,
                                   kerf_array out, kerf_error *error) {
  const kerf_prehandling *self = context;
  const bool solid = self->tiling.macro.dimension == 3;
  KERF_TRY(kerf_skeleton_spread(self, graph, x, error));
  for (int g = 0; g < self->grouping.count; g++) {
    const kerf_similars *group = &self->grouping.groups[g];
    KERF_TRY(
        kerf_dense_record(&group->schur, graph,
                          kerf_prehandling_rows(self, group, self->values_around, self->boundary),
                          kerf_prehandling_rows(self, group, self->loads_around, self->boundary),
                          kerf_prehandling_width(self, group), self->room, error));
  }
  KERF_TRY(kerf_skeleton_gather(self, graph, self->assemble, out, error));
  if (solid)
    KERF_TRY(
        kerf_sparse_record(self->coarse, graph, x, self->coarse_work, self->spec.width, error));
  return kerf_prehandling_add(self, graph, solid ? self->coarse_work : x,
                              kerf_array_part(out, 0, self->coarse_work.count), error);
}

static void list_coarse(const void *context, kerf_entries *entries) {
  const kerf_prehandling *self = context;
  const kerf_grouping *grouping = &self->grouping;
  const int corners = 1 << self->tiling.macro.dimension;
  for (const kerf_similars *group = grouping->groups; group < grouping->groups + grouping->count;
       group++)
    for (const kerf_index *cell = group->cells; cell < group->cells + group->cell_count; cell++)
      for (int k = 0; k < corners * corners; k++) {
        const kerf_index *numbers = self->skeleton.numbers + *cell * self->boundary;
        const kerf_index i = numbers[k / corners], j = numbers[k % corners];
        if (i >= 0 && j >= 0)
          kerf_entries_add(entries, i, j,
                           self->scaling[i] * self->scaling[j] * grouping->weights[*cell] *
                               group->coarse[k / corners][k % corners]);
      }
}

static kerf_status make_root(kerf_prehandling *self, kerf_pool *scratch, double **root,
                             kerf_error *error) {
  const int64_t order = self->skeleton.coarse_count;
  const kerf_dense_spec spec = {KERF_IN_F64, .rows = order, .depth = order};
  kerf_matrix coarse;
  KERF_TRY(kerf_array_create(self->context->device, KERF_F64, 2 * self->coarse_work.count,
                             &self->coarse_wide, error));
  KERF_TRY(kerf_matrix_build(scratch, order, list_coarse, self, &coarse, error));
  KERF_TRY(kerf_coarse_invert_root(scratch, &coarse, order, root, error));
  KERF_TRY(kerf_dense_of(self->context, spec, *root, false, &self->root, error));
  return kerf_dense_of(self->context, spec, *root, true, &self->root_transposed, error);
}

kerf_status kerf_skeleton_prepare(kerf_prehandling *self, kerf_pool *scratch, kerf_error *error) {
  kerf_context *context = self->context;
  const kerf_scalar real = self->arena.scalar;
  const int64_t width = self->spec.width, coarse_count = self->skeleton.coarse_count;
  double *root = NULL;
  KERF_TRY(kerf_array_create(context->device, real, self->skeleton.count * width, &self->x, error));
  KERF_TRY(kerf_array_create(context->device, real, self->skeleton.count * width, &self->g, error));
  KERF_TRY(
      kerf_array_create(context->device, real, coarse_count * width, &self->coarse_work, error));
  if (has_root(self))
    KERF_TRY(make_root(self, scratch, &root, error));
  if (self->tiling.macro.dimension == 3)
    KERF_TRY(
        kerf_sparse_build(context, coarse_count, list_coarse, self, real, &self->coarse, error));
  if (self->spec.direct)
    return kerf_skeleton_invert(self, scratch, root, error);
  const kerf_linear matrix = {record_operator, self, .costly = true};
  return kerf_cg_create_block(context, matrix, (kerf_linear){0}, self->x, self->g, self->spec.width,
                              &self->cg, error);
}
