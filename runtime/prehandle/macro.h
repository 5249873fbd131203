/* A coarse cell with its refinements, and the hat functions of all its levels.
 *
 * Level l has 2^l + 1 nodes along each axis, numbered with x the fastest. A site is a node of a
 * level, and so names a hat function. The levels' sites follow one another from the coarsest. */
#ifndef RUNTIME_PREHANDLE_MACRO_H
#define RUNTIME_PREHANDLE_MACRO_H

#include <kerf/prehandled.h>

enum { KERF_MACRO_DEPTH_LIMIT = 15 };

typedef struct {
  int dimension, depth;                       /* the last level */
  int64_t firsts[KERF_MACRO_DEPTH_LIMIT + 2]; /* each level's first site, and then the count */
  int64_t nodes;                              /* of the last level */
} kerf_macro;

typedef struct {
  int level, at[3];
} kerf_site;

kerf_macro kerf_macro_of(int dimension, int depth);
kerf_site kerf_macro_site(const kerf_macro *macro, int64_t number);
int64_t kerf_macro_number(const kerf_macro *macro, kerf_site site);

/* Whether no coarser level has its node. */
static inline bool kerf_site_is_new(kerf_site site) {
  return site.level == 0 || (site.at[0] | site.at[1] | site.at[2]) & 1;
}

/* The node of the last level that lies at a site. */
int64_t kerf_macro_node(const kerf_macro *macro, kerf_site site);

/* A cell may be seen turned or mirrored, in so many ways. Turn 0 leaves it as it is. */
static inline int kerf_turn_count(int dimension) {
  return dimension == 2 ? 8 : 48;
}

/* Where a site of the cell as it is seen lies in the cell itself. */
kerf_site kerf_site_turned(kerf_site site, int dimension, int turn);

bool kerf_site_is_inside(const kerf_macro *macro, kerf_site site);

/* The sites of the level below whose functions are not zero at this one, and their values there. */
int kerf_macro_parents(const kerf_macro *macro, kerf_site site, int64_t parents[8], double *value);

typedef enum {
  KERF_SITES_INTERIOR, /* a basis for the nodes inside */
  KERF_SITES_BOUNDARY, /* in 2D a basis for the others, and in 3D a generating system */
  KERF_SITES_NEW,      /* the hierarchical basis */
  KERF_SITES_ALL,
  KERF_SITES_LAST /* the nodal basis */
} kerf_site_set;

/* Gives their count, and lists them rising unless `sites` is NULL. */
int64_t kerf_macro_select(const kerf_macro *macro, kerf_site_set set, int64_t *sites);

/* Column f holds the function of sites[f] at the nodes of the last level. */
kerf_status kerf_macro_functions(kerf_pool *pool, const kerf_macro *macro, const int64_t *sites,
                                 int64_t count, kerf_matrix *functions, kerf_error *error);

/* stiffness.c. Laplace's operator on the last level, for the multilinear cell of these corners. */
kerf_status kerf_macro_stiffness(kerf_pool *pool, const kerf_macro *macro, double (*corners)[3],
                                 kerf_matrix *stiffness, kerf_error *error);

/* tiling.c. The coarse cells of a hierarchy, with their nodes. */
typedef struct {
  kerf_hierarchy hierarchy;
  kerf_macro macro;
  const uint8_t *turns; /* [cell]: how its nodes are seen; or NULL */
  int64_t *entries;   /* [turn][node of a cell]: its place among the cell's part of the numbering */
  kerf_index *owners; /* [node of the mesh]: the first coarse cell that has it */
} kerf_tiling;

/* It checks the hierarchy, and refuses a numbering that is not its own, and fixed nodes that split
 * a face. */
kerf_status kerf_tiling_create(kerf_pool *pool, const kerf_hierarchy *hierarchy,
                               const uint8_t *turns, kerf_tiling *tiling, kerf_error *error);

static inline kerf_index kerf_tiling_node(const kerf_tiling *tiling, kerf_index cell,
                                          int64_t node) {
  const int bits = tiling->macro.dimension * (tiling->macro.depth + 1);
  const int64_t *entries =
      tiling->entries + (tiling->turns ? tiling->turns[cell] : 0) * tiling->macro.nodes;
  return tiling->hierarchy.numbering->indices[((int64_t)cell << bits) + entries[node]];
}

/* The functions that some sites give the whole mesh: one for each level and node that is not fixed.
 */
typedef struct {
  kerf_index count;
  /* They are numbered by level. With new_first, the new nodes of each come before its old ones. */
  kerf_index firsts[KERF_MACRO_DEPTH_LIMIT + 2], olds[KERF_MACRO_DEPTH_LIMIT + 1];
  kerf_index *numbers; /* [cell][site of the list], or -1 */
} kerf_unknowns;

kerf_status kerf_tiling_unknowns(kerf_pool *pool, const kerf_tiling *tiling, const int64_t *sites,
                                 int64_t count, bool new_first, kerf_unknowns *unknowns,
                                 kerf_error *error);

/* cholesky.c. Both refuse a matrix that is not positive definite. */

/* In place, given the lower triangle of a matrix that is stored whole. */
kerf_status kerf_symmetric_invert(double *matrix, int64_t order, const char *name,
                                  kerf_error *error);

/* L^-1, by rows, where L L^T is the leading block of that order. */
kerf_status kerf_coarse_invert_root(kerf_pool *pool, const kerf_matrix *matrix, int64_t order,
                                    double **root, kerf_error *error);

/* The lower triangle of that block, in memory of pool. */
kerf_status kerf_leading_block(kerf_pool *pool, const kerf_matrix *matrix, int64_t order,
                               double **block, kerf_error *error);

#endif
