#include "runtime/prehandle/macro.h"

#include <stdlib.h>

/* In 3D the basis inside starts from all nodes of this level. Coarser hierarchical functions would
 * raise its condition number. */
enum { SOLID_BASE = 3 };

static int64_t level_size(int dimension, int level) {
  const int64_t side = (1 << level) + 1;
  return side * side * (dimension == 3 ? side : 1);
}

kerf_macro kerf_macro_of(int dimension, int depth) {
  kerf_macro macro = {dimension, depth, .nodes = level_size(dimension, depth)};
  for (int level = 0; level <= depth; level++)
    macro.firsts[level + 1] = macro.firsts[level] + level_size(dimension, level);
  return macro;
}

kerf_site kerf_macro_site(const kerf_macro *macro, int64_t number) {
  int level = macro->depth;
  while (number < macro->firsts[level])
    level--;
  const int64_t side = (1 << level) + 1, node = number - macro->firsts[level];
  return (kerf_site){level,
                     {(int)(node % side), (int)(node / side % side), (int)(node / side / side)}};
}

static int64_t node_of(int level, const int at[3]) {
  const int64_t side = (1 << level) + 1;
  return at[0] + side * (at[1] + side * at[2]);
}

int64_t kerf_macro_number(const kerf_macro *macro, kerf_site site) {
  return macro->firsts[site.level] + node_of(site.level, site.at);
}

int64_t kerf_macro_node(const kerf_macro *macro, kerf_site site) {
  return node_of(macro->depth, site.at) << (macro->depth - site.level);
}

/* The low bits of a turn reverse axes, and the rest choose their order. */
kerf_site kerf_site_turned(kerf_site site, int dimension, int turn) {
  static const int orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1},
                                   {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  kerf_site turned = site;
  for (int d = 0; d < dimension; d++)
    turned.at[orders[turn >> dimension][d]] =
        turn >> d & 1 ? (1 << site.level) - site.at[d] : site.at[d];
  return turned;
}

bool kerf_site_is_inside(const kerf_macro *macro, kerf_site site) {
  for (int d = 0; d < macro->dimension; d++)
    if (site.at[d] == 0 || site.at[d] == 1 << site.level)
      return false;
  return true;
}

/* A bit for each axis along which it lies between two nodes of the level below. */
static int odd_axes(kerf_site site) {
  return (site.at[0] & 1) | (site.at[1] & 1) << 1 | (site.at[2] & 1) << 2;
}

int kerf_macro_parents(const kerf_macro *macro, kerf_site site, int64_t parents[8], double *value) {
  int count = 0;
  for (int corner = 0; corner < 8 && site.level > 0; corner++) {
    const int at[] = {site.at[0] / 2 + (corner & 1), site.at[1] / 2 + (corner >> 1 & 1),
                      site.at[2] / 2 + (corner >> 2)};
    if ((corner & ~odd_axes(site)) == 0)
      parents[count++] = macro->firsts[site.level - 1] + node_of(site.level - 1, at);
  }
  *value = count ? 1.0 / count : 0;
  return count;
}

static bool belongs(const kerf_macro *macro, kerf_site_set set, kerf_site site) {
  const bool is_new = kerf_site_is_new(site), solid = macro->dimension == 3;
  const int base = !solid ? 1 : macro->depth < SOLID_BASE ? macro->depth : SOLID_BASE;
  switch (set) {
  case KERF_SITES_INTERIOR:
    return kerf_site_is_inside(macro, site) &&
           (site.level == base || (site.level > base && is_new));
  case KERF_SITES_BOUNDARY:
    return !kerf_site_is_inside(macro, site) && (solid || is_new);
  case KERF_SITES_NEW:
    return is_new;
  default:
    return set == KERF_SITES_ALL || site.level == macro->depth;
  }
}

int64_t kerf_macro_select(const kerf_macro *macro, kerf_site_set set, int64_t *sites) {
  int64_t count = 0;
  for (int64_t number = 0; number < macro->firsts[macro->depth + 1]; number++) {
    if (!belongs(macro, set, kerf_macro_site(macro, number)))
      continue;
    if (sites)
      sites[count] = number;
    count++;
  }
  return count;
}

typedef struct {
  const kerf_macro *macro;
  const int64_t *sites;
  int64_t count;
} selection;

static void list_hat(const kerf_macro *macro, kerf_site site, int64_t column,
                     kerf_entries *entries) {
  const int reach = 1 << (macro->depth - site.level), last = 1 << macro->depth;
  const int across = 2 * reach - 1, layers = macro->dimension == 3 ? across : 1;
  for (int64_t i = 0; i < (int64_t)across * across * layers; i++) {
    const int steps[] = {(int)(i % across), (int)(i / across % across), (int)(i / across / across)};
    int at[3] = {0};
    double value = 1;
    for (int d = 0; d < (macro->dimension == 3 ? 3 : 2); d++) {
      at[d] = site.at[d] * reach + steps[d] - (reach - 1);
      value *= at[d] < 0 || at[d] > last ? 0 : 1 - (double)abs(steps[d] - (reach - 1)) / reach;
    }
    if (value > 0)
      kerf_entries_add(entries, node_of(macro->depth, at), column, value);
  }
}

static void list_hats(const void *self, kerf_entries *entries) {
  const selection *chosen = self;
  for (int64_t f = 0; f < chosen->count; f++)
    list_hat(chosen->macro, kerf_macro_site(chosen->macro, chosen->sites[f]), f, entries);
}

kerf_status kerf_macro_functions(kerf_pool *pool, const kerf_macro *macro, const int64_t *sites,
                                 int64_t count, kerf_matrix *functions, kerf_error *error) {
  return kerf_matrix_build(pool, macro->nodes, list_hats, &(selection){macro, sites, count},
                           functions, error);
}
