/* The sparse matrices that carry loads from the nodes to the skeleton, and values back. */
#include "runtime/prehandle/prehandling.h"

/* The transpose of interpolation, and then the choice of the interior functions. */
static void list_down(const void *context, kerf_entries *entries) {
  const kerf_prehandling *self = context;
  const kerf_macro *macro = &self->tiling.macro;
  for (int64_t site = 0; site < self->loads_inside; site++) {
    int64_t parents[8];
    double value = 0;
    for (int k = kerf_macro_parents(macro, kerf_macro_site(macro, site), parents, &value); k > 0;
         k--)
      kerf_entries_add(entries, parents[k - 1], site, value);
  }
  for (int64_t f = 0; f < self->interior; f++)
    kerf_entries_add(entries, self->loads_inside + f, self->sites[f], 1);
}

/* Interpolation, plus each level's own coefficients. */
static void list_up(const void *context, kerf_entries *entries) {
  const kerf_prehandling *self = context;
  const kerf_macro *macro = &self->tiling.macro;
  for (int64_t site = 0; site < self->loads_inside; site++) {
    int64_t parents[8];
    double value = 0;
    for (int k = kerf_macro_parents(macro, kerf_macro_site(macro, site), parents, &value); k > 0;
         k--)
      kerf_entries_add(entries, site, parents[k - 1], value);
  }
  for (int64_t f = 0; f < self->interior + self->boundary; f++)
    kerf_entries_add(
        entries, self->sites[f],
        f < self->interior ? self->values_inside + f : self->values_around + f - self->interior, 1);
}

typedef struct {
  const kerf_prehandling *self;
  enum { ENTER, LEAVE, SPREAD, ASSEMBLE, COLLECT } matrix;
} request;

static int64_t arena_row(const kerf_similars *group, kerf_index member, int64_t row) {
  return group->start + row * group->cell_count + member;
}

/* A node's load goes wholly to its owner. Over the cell's weight, it suits the group's matrices. */
static void list_nodes(const request *wanted, const kerf_similars *group, kerf_index member,
                       kerf_entries *entries) {
  const kerf_prehandling *self = wanted->self;
  const kerf_tiling *tiling = &self->tiling;
  const kerf_index cell = group->cells[member];
  const int64_t nodes = tiling->macro.nodes, last = self->loads_inside - nodes;
  for (int64_t i = 0; i < nodes; i++) {
    const kerf_index node = kerf_tiling_node(tiling, cell, i);
    if (tiling->owners[node] != cell || tiling->hierarchy.fixed[node])
      continue;
    if (wanted->matrix == ENTER)
      kerf_entries_add(entries, group->before * nodes + i * group->cell_count + member, node,
                       1 / self->grouping.weights[cell]);
    else
      kerf_entries_add(entries, node, arena_row(group, member, last + i), 1);
  }
}

static void list_skeleton(const request *wanted, const kerf_similars *group, kerf_index member,
                          kerf_entries *entries) {
  const kerf_prehandling *self = wanted->self;
  const kerf_index cell = group->cells[member];
  for (int64_t g = 0; g < self->boundary; g++) {
    const kerf_index unknown = self->skeleton.numbers[cell * self->boundary + g];
    if (unknown < 0)
      continue;
    const double scaling = self->scaling[unknown], value = scaling * self->grouping.weights[cell];
    if (wanted->matrix == SPREAD)
      kerf_entries_add(entries, group->before * self->boundary + g * group->cell_count + member,
                       unknown, scaling);
    else
      kerf_entries_add(entries, unknown, arena_row(group, member, self->loads_around + g),
                       wanted->matrix == ASSEMBLE ? value : -value);
    if (wanted->matrix == COLLECT)
      kerf_entries_add(entries, unknown, arena_row(group, member, self->sites[self->interior + g]),
                       value);
  }
}

static void list_cells(const void *context, kerf_entries *entries) {
  const request *wanted = context;
  const kerf_grouping *grouping = &wanted->self->grouping;
  for (const kerf_similars *group = grouping->groups; group < grouping->groups + grouping->count;
       group++)
    for (kerf_index member = 0; member < group->cell_count; member++)
      (wanted->matrix <= LEAVE ? list_nodes : list_skeleton)(wanted, group, member, entries);
}

kerf_status kerf_prehandling_connect(kerf_prehandling *self, kerf_error *error) {
  kerf_context *context = self->context;
  const kerf_scalar real = self->arena.scalar;
  const int64_t cells = self->spec.hierarchy.coarse->cell_count;
  const struct {
    kerf_sparse *made;
    int64_t rows;
  } joins[] = {[ENTER] = {&self->enter, cells * self->tiling.macro.nodes},
               [LEAVE] = {&self->leave, self->spec.hierarchy.numbering->node_count},
               [SPREAD] = {&self->spread, cells * self->boundary},
               [ASSEMBLE] = {&self->assemble, self->skeleton.count},
               [COLLECT] = {&self->collect, self->skeleton.count}};
  KERF_TRY(
      kerf_sparse_build(context, self->values_around, list_down, self, real, &self->down, error));
  KERF_TRY(kerf_sparse_build(context, self->loads_inside, list_up, self, real, &self->up, error));
  for (request wanted = {self, ENTER}; wanted.matrix <= COLLECT; wanted.matrix++)
    KERF_TRY(kerf_sparse_build(context, joins[wanted.matrix].rows, list_cells, &wanted, real,
                               joins[wanted.matrix].made, error));
  return KERF_OK;
}
