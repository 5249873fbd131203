/* The residual at the nodes, in fp64, by each group's sparse stiffness matrix. */
#include "runtime/prehandle/prehandling.h"

typedef struct {
  const kerf_prehandling *self;
  bool sums; /* the cells' results into the nodes, negated; or else copies the nodes to the cells */
} request;

static int64_t first_row(const kerf_prehandling *self, const kerf_similars *group) {
  return group->before * kerf_block_aligned(self->tiling.macro.nodes);
}

static void list_nodes(const void *context, kerf_entries *entries) {
  const request *wanted = context;
  const kerf_tiling *tiling = &wanted->self->tiling;
  const kerf_grouping *grouping = &wanted->self->grouping;
  for (const kerf_similars *group = grouping->groups; group < grouping->groups + grouping->count;
       group++)
    for (kerf_index member = 0; member < group->cell_count; member++)
      for (int64_t i = 0; i < tiling->macro.nodes; i++) {
        const kerf_index cell = group->cells[member], node = kerf_tiling_node(tiling, cell, i);
        const int64_t row = first_row(wanted->self, group) + i * group->cell_count + member;
        if (wanted->sums)
          kerf_entries_add(entries, node, row, -grouping->weights[cell] * grouping->largest);
        else
          kerf_entries_add(entries, row, node, 1);
      }
}

kerf_status kerf_prehandling_residual(kerf_prehandling *self, kerf_graph *graph, kerf_array loads,
                                      kerf_array solutions, kerf_error *error) {
  kerf_context *context = self->context;
  const int64_t width = self->spec.width, nodes = self->tiling.macro.nodes;
  const int64_t rows = kerf_block_aligned(nodes) * self->spec.hierarchy.coarse->cell_count;
  kerf_array values, products;
  kerf_sparse copy, sum;
  KERF_TRY(kerf_array_create(context->device, KERF_F64, loads.count, &self->residual, error));
  KERF_TRY(kerf_array_create(context->device, KERF_F64, rows * width, &values, error));
  KERF_TRY(kerf_array_create(context->device, KERF_F64, rows * width, &products, error));
  KERF_TRY(kerf_sparse_build(context, rows, list_nodes, &(request){self, false}, KERF_F64, &copy,
                             error));
  KERF_TRY(kerf_sparse_build(context, loads.count / width, list_nodes, &(request){self, true},
                             KERF_F64, &sum, error));
  KERF_TRY(kerf_sparse_record(copy, graph, solutions, values, width, error));
  for (int g = 0; g < self->grouping.count; g++) {
    const kerf_similars *group = &self->grouping.groups[g];
    const int64_t first = first_row(self, group), count = group->cell_count * nodes;
    KERF_TRY(kerf_sparse_record(group->stiffness, graph,
                                kerf_block_rows(values, width, first, count),
                                kerf_block_rows(products, width, first, count),
                                kerf_prehandling_width(self, group), error));
  }
  KERF_TRY(kerf_sparse_record(sum, graph, products, self->residual, width, error));
  return kerf_prehandling_add(self, graph, loads, self->residual, error);
}
