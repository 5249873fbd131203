/* The operator H on the skeleton. Z takes a constant to zero, and rounding must not leave that to
 * cancellation. In 2D only level 0 holds constants; its block is the identity, and is left out of
 * Z. In 3D every level does, so Z is given each level's differences from its first corner.
 *
 * In 3D H is singular too, and CG diverges once its residual is as small as the part that rounding
 * has put outside the range. So the cells give only the loads of each level's new nodes, which are
 * a basis. The other loads follow from their sums, and lie in the range whatever the products'
 * errors. */
#include "runtime/prehandle/prehandling.h"

#include <math.h>

kerf_status kerf_prehandling_add(const kerf_prehandling *self, kerf_graph *graph, kerf_array u,
                                 kerf_array out, kerf_error *error) {
  const kerf_binding bindings[] = {
      {"u", u}, {"step", self->ones[out.scalar == KERF_F32]}, {"out", out}, {0}};
  return kerf_graph_add(self->context, graph, "add", bindings, out.count, error);
}

static bool has_root(const kerf_prehandling *self) {
  return self->tiling.macro.dimension == 2 && self->skeleton.firsts[1] > 0;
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
        has_root(self) && i < self->skeleton.firsts[1] ? 1 : 1 / sqrt(self->scaling[i]);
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

kerf_status kerf_skeleton_spread(const kerf_prehandling *self, kerf_graph *graph,
                                 kerf_sparse spread, kerf_array x, kerf_error *error) {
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
    KERF_TRY(kerf_sparse_record(kerf_sparse_rows(spread, first, split), graph, self->coarse_work,
                                values, width, error));
    KERF_TRY(kerf_sparse_record(kerf_sparse_rows(spread, first + split, rest), graph, x,
                                kerf_block_rows(values, width, split, rest), width, error));
  }
  return KERF_OK;
}

/* Some rows of a matrix times u, into the same rows of out. */
static kerf_status record_rows(const kerf_prehandling *self, kerf_graph *graph, kerf_sparse matrix,
                               int64_t first, int64_t end, kerf_array u, kerf_array out,
                               kerf_error *error) {
  return kerf_sparse_record(kerf_sparse_rows(matrix, first, end - first), graph, u,
                            kerf_block_rows(out, self->spec.width, first, end - first),
                            self->spec.width, error);
}

kerf_status kerf_skeleton_gather(const kerf_prehandling *self, kerf_graph *graph, kerf_sparse sum,
                                 kerf_array out, kerf_error *error) {
  const kerf_index *firsts = self->skeleton.firsts;
  KERF_TRY(record_rows(self, graph, sum, has_root(self) ? firsts[1] : 0, self->skeleton.count,
                       self->arena, out, error));
  for (int level = 1; level <= self->tiling.macro.depth; level++)
    KERF_TRY(record_rows(self, graph, self->complete, self->skeleton.olds[level], firsts[level + 1],
                         out, out, error));
  if (!has_root(self))
    return KERF_OK;
  KERF_TRY(record_rows(self, graph, sum, 0, firsts[1], self->arena, self->coarse_work, error));
  return record_root(self, graph, &self->root, self->coarse_work, out, error);
}

static kerf_status record_operator(const void *context, kerf_graph *graph, kerf_array x,
                                   kerf_array out, kerf_error *error) {
  const kerf_prehandling *self = context;
  const bool solid = self->tiling.macro.dimension == 3;
  KERF_TRY(kerf_skeleton_spread(self, graph, solid ? self->differences : self->spread, x, error));
  for (int g = 0; g < self->grouping.count; g++) {
    const kerf_similars *group = &self->grouping.groups[g];
    KERF_TRY(
        kerf_dense_record(&group->schur, graph,
                          kerf_prehandling_rows(self, group, self->values_around, self->boundary),
                          kerf_prehandling_rows(self, group, self->loads_around, self->loaded),
                          kerf_prehandling_width(self, group), self->room, error));
  }
  KERF_TRY(kerf_skeleton_gather(self, graph, self->assemble, out, error));
  return solid ? KERF_OK
               : kerf_prehandling_add(self, graph, x,
                                      kerf_array_part(out, 0, self->coarse_work.count), error);
}

static void list_coarse(const void *context, kerf_entries *entries) {
  const kerf_prehandling *self = context;
  const kerf_grouping *grouping = &self->grouping;
  const int corners = 4;
  for (const kerf_similars *group = grouping->groups; group < grouping->groups + grouping->count;
       group++)
    for (const kerf_index *cell = group->cells; cell < group->cells + group->cell_count; cell++)
      for (int k = 0; k < corners * corners; k++) {
        const kerf_index *numbers = self->skeleton.numbers + *cell * self->boundary;
        const kerf_index i = numbers[k / corners], j = numbers[k % corners];
        if (i >= 0 && j >= 0)
          kerf_entries_add(entries, i, j,
                           grouping->weights[*cell] * group->coarse[k / corners][k % corners]);
      }
}

static kerf_status make_root(kerf_prehandling *self, kerf_pool *scratch, double **root,
                             kerf_error *error) {
  const int64_t order = self->skeleton.firsts[1];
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
  const int64_t width = self->spec.width, coarse_count = self->skeleton.firsts[1];
  double *root = NULL;
  KERF_TRY(kerf_array_create(context->device, real, self->skeleton.count * width, &self->x, error));
  KERF_TRY(kerf_array_create(context->device, real, self->skeleton.count * width, &self->g, error));
  KERF_TRY(
      kerf_array_create(context->device, real, coarse_count * width, &self->coarse_work, error));
  if (has_root(self))
    KERF_TRY(make_root(self, scratch, &root, error));
  if (self->spec.direct)
    return kerf_skeleton_invert(self, scratch, root, error);
  const kerf_linear matrix = {record_operator, self, .costly = true};
  return kerf_cg_create_block(context, matrix, (kerf_linear){0}, self->x, self->g, self->spec.width,
                              &self->cg, error);
}
