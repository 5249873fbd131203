/* How the coarse cells' nodes and functions join into those of the mesh. */
#include "runtime/prehandle/macro.h"

kerf_status kerf_hierarchy_check(const kerf_hierarchy *hierarchy, kerf_error *error) {
  const kerf_mesh *mesh = hierarchy->coarse;
  const unsigned shapes = kerf_mesh_shape_set(mesh);
  if (shapes != 1U << KERF_QUAD && shapes != 1U << KERF_HEX)
    return KERF_REFUSE(error,
                       "%s is not all of quadrilaterals or all of hexahedra, as prehandling needs; "
                       "recombine it, or use multigrid",
                       mesh->name);
  const int limit = kerf_mesh_dimension(mesh) == 2 ? KERF_MACRO_DEPTH_LIMIT : 10;
  if (hierarchy->refinements < 1 || hierarchy->refinements > limit)
    return KERF_REFUSE(error, "prehandling needs 1 to %d refinements, not %d", limit,
                       hierarchy->refinements);
  return KERF_OK;
}

/* Child k lies at its parent's corner k, so the digits of a small cell's number are the bits of its
 * position. */
static int64_t entry_of(const kerf_macro *macro, kerf_site site) {
  int64_t small = 0, corner = 0;
  for (int d = 0; d < macro->dimension; d++) {
    const int is_last = site.at[d] >> macro->depth, at = site.at[d] - is_last;
    corner |= is_last << d;
    for (int bit = 0; bit < macro->depth; bit++)
      small |= (int64_t)(at >> bit & 1) << (macro->dimension * bit + d);
  }
  return small << macro->dimension | corner;
}

static bool is_fixed(const kerf_tiling *tiling, kerf_index cell, int64_t site) {
  const int64_t node = kerf_macro_node(&tiling->macro, kerf_macro_site(&tiling->macro, site));
  return tiling->hierarchy.fixed[kerf_tiling_node(tiling, cell, node)];
}

/* Each free function must vanish at a fixed node, so that its parents are fixed too. */
static bool fixes_whole_faces(const kerf_tiling *tiling) {
  const kerf_macro *macro = &tiling->macro;
  bool whole = true;
#pragma omp parallel for reduction(&& : whole)
  for (int64_t number = 0; number < macro->firsts[macro->depth + 1]; number++) {
    const kerf_site site = kerf_macro_site(macro, number);
    const int64_t node = kerf_macro_node(macro, site);
    int64_t parents[8];
    double value = 0;
    const int count = kerf_macro_parents(macro, site, parents, &value);
    for (kerf_index cell = 0; cell < tiling->hierarchy.coarse->cell_count; cell++)
      for (int k = 0; k < count && tiling->hierarchy.fixed[kerf_tiling_node(tiling, cell, node)];
           k++)
        whole = whole && !kerf_site_is_inside(macro, site) && is_fixed(tiling, cell, parents[k]);
  }
  return whole;
}

kerf_status kerf_tiling_create(kerf_pool *pool, const kerf_hierarchy *hierarchy,
                               const uint8_t *turns, kerf_tiling *tiling, kerf_error *error) {
  const kerf_mesh *mesh = hierarchy->coarse;
  const kerf_numbering *numbering = hierarchy->numbering;
  KERF_TRY(kerf_hierarchy_check(hierarchy, error));
  const kerf_macro macro = kerf_macro_of(kerf_mesh_dimension(mesh), hierarchy->refinements);
  *tiling = (kerf_tiling){*hierarchy, macro, .turns = turns};
  if (numbering->order != 1 || numbering->spread ||
      numbering->cell_count != (int64_t)mesh->cell_count << macro.dimension * macro.depth)
    return KERF_REFUSE(error,
                       "prehandling needs the numbering of order 1 on all of %s, refined %d times",
                       mesh->name, macro.depth);
  const int64_t count = (turns ? kerf_turn_count(macro.dimension) : 1) * macro.nodes;
  KERF_TAKE(pool, tiling->entries, count, error);
  KERF_TAKE(pool, tiling->owners, numbering->node_count, error);
  for (int64_t i = 0; i < count; i++) {
    const kerf_site site = kerf_macro_site(&macro, macro.firsts[macro.depth] + i % macro.nodes);
    tiling->entries[i] =
        entry_of(&macro, kerf_site_turned(site, macro.dimension, (int)(i / macro.nodes)));
  }
  for (kerf_index cell = mesh->cell_count - 1; cell >= 0; cell--)
    for (int64_t node = 0; node < macro.nodes; node++)
      tiling->owners[kerf_tiling_node(tiling, cell, node)] = cell;
  if (!fixes_whole_faces(tiling))
    return KERF_REFUSE(error, "prehandling needs the fixed nodes to make up whole faces of %s",
                       mesh->name);
  return KERF_OK;
}

typedef struct {
  const kerf_tiling *tiling;
  const int64_t *sites;
  int64_t count;
  bool new_first;
  int64_t *nodes;     /* [site of the list] */
  bool *is_new;       /* likewise */
  kerf_index *latest; /* [node of the mesh]: the number that it was last given, plus one */
} listing;

/* The new or the old among some sites of one level. */
static void number_kind(const listing *list, int64_t first, int64_t end, bool is_new,
                        kerf_unknowns *unknowns) {
  const kerf_index start = unknowns->count;
  for (kerf_index cell = 0; cell < list->tiling->hierarchy.coarse->cell_count; cell++)
    for (int64_t f = first; f < end; f++) {
      if (list->is_new[f] != is_new)
        continue;
      const kerf_index node = kerf_tiling_node(list->tiling, cell, list->nodes[f]);
      if (list->latest[node] <= start && !list->tiling->hierarchy.fixed[node])
        list->latest[node] = ++unknowns->count;
      unknowns->numbers[cell * list->count + f] = list->latest[node] - 1;
    }
}

static kerf_status number(kerf_pool *scratch, listing list, kerf_unknowns *unknowns,
                          kerf_error *error) {
  const kerf_macro *macro = &list.tiling->macro;
  KERF_TAKE(scratch, list.latest, list.tiling->hierarchy.numbering->node_count, error);
  KERF_TAKE(scratch, list.nodes, list.count, error);
  KERF_TAKE(scratch, list.is_new, list.count, error);
  for (int64_t level = 0, first = 0, end = 0; level <= macro->depth; level++, first = end) {
    for (; end < list.count && list.sites[end] < macro->firsts[level + 1]; end++) {
      const kerf_site site = kerf_macro_site(macro, list.sites[end]);
      list.nodes[end] = kerf_macro_node(macro, site);
      list.is_new[end] = !list.new_first || kerf_site_is_new(site);
    }
    number_kind(&list, first, end, true, unknowns);
    unknowns->olds[level] = unknowns->count;
    number_kind(&list, first, end, false, unknowns);
    unknowns->firsts[level + 1] = unknowns->count;
  }
  return KERF_OK;
}

kerf_status kerf_tiling_unknowns(kerf_pool *pool, const kerf_tiling *tiling, const int64_t *sites,
                                 int64_t count, bool new_first, kerf_unknowns *unknowns,
                                 kerf_error *error) {
  kerf_pool scratch = {0};
  const int64_t total = tiling->hierarchy.coarse->cell_count * count;
  *unknowns = (kerf_unknowns){0};
  if (total > INT32_MAX)
    return KERF_REFUSE(error, "%lld functions are too many to number; refine less",
                       (long long)total);
  KERF_TAKE(pool, unknowns->numbers, total, error);
  const kerf_status status =
      number(&scratch, (listing){tiling, sites, count, .new_first = new_first}, unknowns, error);
  kerf_pool_release(&scratch);
  return status;
}
