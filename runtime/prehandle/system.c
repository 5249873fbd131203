#include "runtime/prehandle/system.h"

#include "runtime/base/host.h"
#include "runtime/prehandle/macro.h"

#include <math.h>

typedef struct {
  kerf_tiling tiling;
  int64_t count; /* of a cell's functions */
  kerf_matrix local;
  kerf_unknowns unknowns;
  const kerf_matrix *unscaled; /* NULL if T is the identity */
  int64_t order;               /* of `root`, which is L^-1 on level 0 */
  double *root;
} transformation;

static void list_functions(const void *self, kerf_entries *entries) {
  const transformation *t = self;
  for (kerf_index cell = 0; cell < t->tiling.hierarchy.coarse->cell_count; cell++)
    for (int64_t i = 0; i < t->local.row_count; i++) {
      const kerf_index node = kerf_tiling_node(&t->tiling, cell, i);
      for (int64_t k = t->local.starts[i];
           t->tiling.owners[node] == cell && k < t->local.starts[i + 1]; k++) {
        const kerf_index unknown = t->unknowns.numbers[cell * t->count + t->local.columns[k]];
        if (unknown >= 0)
          kerf_entries_add(entries, node, unknown, t->local.values[k]);
      }
    }
}

static void list_scaling(const void *self, kerf_entries *entries) {
  const transformation *t = self;
  for (int64_t i = 0; i < t->order; i++)
    for (int64_t j = i; j < t->order; j++)
      kerf_entries_add(entries, i, j, t->root[j * t->order + i]);
  for (int64_t i = t->order; i < t->unknowns.count; i++)
    kerf_entries_add(entries, i, i,
                     t->unscaled ? 1 / sqrt(kerf_matrix_at(t->unscaled, i, (kerf_index)i)) : 1);
}

/* A row of the system meets a few functions of each level, twice over. Level 0 may fill in. */
static kerf_status check_room(const transformation *t, const kerf_multilevel_spec *spec,
                              kerf_error *error) {
  const double levels = spec->functions == KERF_NODAL ? 1 : t->tiling.macro.depth + 1;
  const double entries =
      t->unknowns.count * (2 * levels * (1 << t->tiling.macro.dimension) +
                           (double)t->order * (double)t->order / t->unknowns.count);
  const double needed = 3 * entries * (sizeof(double) + sizeof(kerf_index));
  const double available = kerf_host_room(1);
  if (needed > available)
    return KERF_REFUSE(error,
                       "the prehandled system of %d unknowns needs about %.3g GB on the host, and "
                       "%.3g GB are free; use fewer cells, or multigrid",
                       t->unknowns.count, 1e-9 * needed, 1e-9 * available);
  return KERF_OK;
}

static kerf_status choose_functions(kerf_pool *scratch, const kerf_multilevel_spec *spec,
                                    transformation *t, kerf_error *error) {
  static const kerf_site_set sets[] = {KERF_SITES_NEW, KERF_SITES_ALL, KERF_SITES_LAST};
  int64_t *sites = NULL;
  KERF_TRY(kerf_tiling_create(scratch, &spec->hierarchy, NULL, &t->tiling, error));
  const kerf_macro *macro = &t->tiling.macro;
  KERF_TAKE(scratch, sites, macro->firsts[macro->depth + 1], error);
  t->count = kerf_macro_select(macro, sets[spec->functions], sites);
  KERF_TRY(kerf_tiling_unknowns(scratch, &t->tiling, sites, t->count, false, &t->unknowns, error));
  t->order = spec->functions == KERF_HIERARCHICAL && !spec->gmres ? t->unknowns.firsts[1] : 0;
  KERF_TRY(check_room(t, spec, error));
  return kerf_macro_functions(scratch, macro, sites, t->count, &t->local, error);
}

kerf_status kerf_multilevel_transform(kerf_pool *kept, kerf_pool *scratch,
                                      const kerf_multilevel_spec *spec, kerf_transformed *made,
                                      kerf_error *error) {
  const bool scales = !spec->gmres && spec->functions != KERF_NODAL;
  transformation t = {0};
  kerf_matrix first;
  KERF_TRY(choose_functions(scratch, spec, &t, error));
  const int64_t count = t.unknowns.count, nodes = spec->hierarchy.numbering->node_count;
  if (spec->matrix->row_count != nodes || spec->matrix->is_complex)
    return KERF_REFUSE(error, "prehandling needs a real matrix with a row for each node");
  KERF_TRY(kerf_matrix_build(scratch, nodes, list_functions, &t, &made->functions, error));
  KERF_TRY(kerf_matrix_project(scales ? scratch : kept, spec->matrix, &made->functions, count,
                               &first, error));
  for (kerf_index i = 0; i < count; i++)
    if (!(kerf_matrix_at(&first, i, i) > 0))
      return KERF_FAIL(error,
                       "the prehandled system has a diagonal entry that is not positive; the "
                       "coarse mesh is too coarse for the convection, or a cell is flat");
  t.unscaled = scales ? &first : NULL;
  KERF_TRY(kerf_coarse_invert_root(scratch, &first, t.order, &t.root, error));
  KERF_TRY(kerf_matrix_build(scratch, count, list_scaling, &t, &made->scaling, error));
  made->matrix = first;
  if (scales)
    KERF_TRY(kerf_matrix_project(kept, &first, &made->scaling, count, &made->matrix, error));
  double *values = made->matrix.values;
  for (int64_t k = 0; spec->precision != KERF_IN_F64 && k < made->matrix.starts[count]; k++)
    values[k] =
        spec->precision == KERF_IN_F32 ? (float)values[k] : kerf_round_tf32((float)values[k]);
  return KERF_OK;
}
