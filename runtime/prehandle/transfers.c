/* The sparse matrices that carry loads from the nodes to the skeleton, and values back. */
#include "runtime/prehandle/prehandling.h"

static void list_interpolation(const kerf_macro *macro, bool transposed, kerf_entries *entries) {
  for (int64_t site = 0; site < macro->firsts[macro->depth + 1]; site++) {
    int64_t parents[8];
    double value = 0;
    const int count = kerf_macro_parents(macro, kerf_macro_site(macro, site), parents, &value);
    for (int k = 0; k < count; k++)
      kerf_entries_add(entries, transposed ? parents[k] : site, transposed ? site : parents[k],
                       value);
  }
}

/* Restriction, and then the choice of the interior functions. */
static void list_down(const void *context, kerf_entries *entries) {
  const kerf_prehandling *self = context;
  list_interpolation(&self->tiling.macro, true, entries);
  for (int64_t f = 0; f < self->interior; f++)
    kerf_entries_add(entries, self->loads_inside + f, self->sites[f], 1);
}

/* Interpolation, plus each level's own coefficients. */
static void list_up(const void *context, kerf_entries *entries) {
  const kerf_prehandling *self = context;
  list_interpolation(&self->tiling.macro, false, entries);
  for (int64_t f = 0; f < self->interior + self->boundary; f++)
    kerf_entries_add(
        entries, self->sites[f],
        f < self->interior ? self->values_inside + f : self->values_around + f - self->interior, 1);
}

typedef struct {
  const kerf_prehandling *self;
  enum { ENTER, LEAVE, SPREAD, ASSEMBLE, COLLECT, DIFFERENCES } matrix;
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
  for (int64_t i = 0; i < (wanted->matrix == SPREAD ? self->boundary : self->loaded); i++) {
    const int64_t g = wanted->matrix == SPREAD ? i : self->loaded_list[i];
    const kerf_index unknown = self->skeleton.numbers[cell * self->boundary + g];
    if (unknown < 0)
      continue;
    const double scaling = self->scaling[unknown], value = scaling * self->grouping.weights[cell];
    if (wanted->matrix == SPREAD)
      kerf_entries_add(entries, group->before * self->boundary + g * group->cell_count + member,
                       unknown, scaling);
    else
      kerf_entries_add(entries, unknown, arena_row(group, member, self->loads_around + i),
                       wanted->matrix == ASSEMBLE ? value : -value);
    if (wanted->matrix == COLLECT)
      kerf_entries_add(entries, unknown, arena_row(group, member, self->sites[self->interior + g]),
                       value);
  }
}

static void list_differences(const request *wanted, const kerf_similars *group, kerf_index member,
                             kerf_entries *entries) {
  const kerf_prehandling *self = wanted->self;
  const kerf_index *numbers = self->skeleton.numbers + group->cells[member] * self->boundary;
  for (int64_t g = 0, level = 0, corner = 0; g < self->boundary; g++) {
    const int64_t row = group->before * self->boundary + g * group->cell_count + member;
    if (self->sites[self->interior + g] == self->tiling.macro.firsts[level]) {
      corner = numbers[g];
      level++;
      continue;
    }
    if (numbers[g] >= 0)
      kerf_entries_add(entries, row, numbers[g], self->scaling[numbers[g]]);
    if (corner >= 0)
      kerf_entries_add(entries, row, corner, -self->scaling[corner]);
  }
}

static void list_cells(const void *context, kerf_entries *entries) {
  const request *wanted = context;
  const kerf_grouping *grouping = &wanted->self->grouping;
  for (const kerf_similars *group = grouping->groups; group < grouping->groups + grouping->count;
       group++)
    for (kerf_index member = 0; member < group->cell_count; member++)
      (wanted->matrix <= LEAVE         ? list_nodes
       : wanted->matrix == DIFFERENCES ? list_differences
                                       : list_skeleton)(wanted, group, member, entries);
}

/* Adds a multiple of one function's load to another's, from each cell that owns the node. */
static void list_share(const kerf_prehandling *self, int64_t node, int64_t to, int64_t from,
                       double value, kerf_entries *entries) {
  for (kerf_index cell = 0; cell < self->spec.hierarchy.coarse->cell_count; cell++) {
    const kerf_index *numbers = self->skeleton.numbers + cell * self->boundary;
    const kerf_index row = numbers[self->places[to]], column = numbers[self->places[from]];
    if (row >= 0 && self->tiling.owners[kerf_tiling_node(&self->tiling, cell, node)] == cell)
      kerf_entries_add(entries, row, column, value * self->scaling[row] / self->scaling[column]);
  }
}

/* The hat of an old node is that of the level below, less the shares of its new neighbours. */
static void list_completion(const void *context, kerf_entries *entries) {
  const kerf_prehandling *self = context;
  const kerf_macro *macro = &self->tiling.macro;
  for (int64_t g = 0; g < self->boundary && self->loaded < self->boundary; g++) {
    const int64_t number = self->sites[self->interior + g];
    const kerf_site site = kerf_macro_site(macro, number);
    int64_t parents[8];
    double value = 0;
    for (int k = kerf_macro_parents(macro, site, parents, &value) - 1; k >= 0; k--) {
      const kerf_site parent = kerf_macro_site(macro, parents[k]);
      const int *at = parent.at;
      const int64_t old =
          kerf_macro_number(macro, (kerf_site){site.level, {2 * at[0], 2 * at[1], 2 * at[2]}});
      list_share(self, kerf_macro_node(macro, site), old, old == number ? parents[k] : number,
                 old == number ? 1 : -value, entries);
    }
  }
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
               [COLLECT] = {&self->collect, self->skeleton.count},
               [DIFFERENCES] = {&self->differences, cells * self->boundary}};
  KERF_TRY(
      kerf_sparse_build(context, self->values_around, list_down, self, real, &self->down, error));
  KERF_TRY(kerf_sparse_build(context, self->loads_inside, list_up, self, real, &self->up, error));
  for (request wanted = {self, ENTER};
       wanted.matrix <= (self->tiling.macro.dimension == 3 ? DIFFERENCES : COLLECT);
       wanted.matrix++)
    KERF_TRY(kerf_sparse_build(context, joins[wanted.matrix].rows, list_cells, &wanted, real,
                               joins[wanted.matrix].made, error));
  return kerf_sparse_build(context, self->skeleton.count, list_completion, self, real,
                           &self->complete, error);
}
