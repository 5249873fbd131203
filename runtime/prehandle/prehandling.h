/* The Schur-complement solver from the inside.
 *
 * A cell's functions are its interior ones, I, and its boundary ones, G. On them its stiffness
 * matrix is [C B^T; B A1], and W = B C^-1 and Z = A1 - W B^T. The skeleton is the G functions of
 * the whole mesh, T is their scaling, and H = T^T (the sum of the cells' Z) T. */
#ifndef RUNTIME_PREHANDLE_PREHANDLING_H
#define RUNTIME_PREHANDLE_PREHANDLING_H

#include "runtime/prehandle/macro.h"

#include <kerf/krylov.h>

/* Cells of one shape. A cell's matrix is its weight times the group's. */
typedef struct {
  kerf_index cell_count, *cells;
  kerf_index before; /* the cells of earlier groups */
  double corners[8][3];
  double *diagonal, coarse[4][4]; /* of A1; and in 2D, Z on level 0 */
  double *schur_entries;          /* Z without that, for the direct variant's set-up */
  kerf_dense inward;              /* [C^-1, -W^T] */
  kerf_dense outward, schur;      /* the loaded rows of W and that Z */
  kerf_sparse stiffness;          /* for refinement */
  int64_t start;                  /* its first row of the arena */
} kerf_similars;

typedef struct {
  int count;
  kerf_similars *groups;
  double *weights, largest; /* [cell], over the largest */
  uint8_t *turns;           /* [cell]: that in which it has its group's shape */
} kerf_grouping;

/* The largest entry of each column's load, last correction and solution. During a pass, the last is
 * the factor that the cells' values take. */
enum { KERF_SCALE_LOAD, KERF_SCALE_CHANGE, KERF_SCALE_SOLUTION, KERF_SCALE_ROWS };

typedef struct kerf_prehandling {
  kerf_context *context;
  kerf_prehandled_spec
      spec; /* with its defaults; its pointers and the tiling last for the set-up */
  kerf_tiling tiling;
  kerf_grouping grouping;
  int64_t interior, boundary, *sites; /* I and then G */
  int64_t loaded,
      *loaded_list; /* the functions of G that get loads from the cell: those of new nodes */
  int64_t *places;  /* [site]: its place in G, if it has one */
  kerf_unknowns skeleton;
  double *scaling; /* [unknown]: T's diagonal; in 2D it is 1 on level 0 */

  /* A group's part of the arena is a block with a column for each cell and right side. Its rows are
   * the sites, and then from these: the loads on I; the values on G, and on I; and loads on G. */
  int64_t loads_inside, values_around, values_inside, loads_around;
  kerf_array arena, room;
  kerf_sparse down, up;     /* within a cell: loads to coarser levels, values to finer */
  kerf_sparse enter, leave; /* between the nodes and the cells' last level */
  kerf_sparse spread, assemble, collect; /* between the skeleton and the cells */
  kerf_sparse complete;    /* the loads of each level's old nodes, of which 2D has none */
  kerf_sparse differences; /* in 3D: as spread, less each level's value at the first corner */

  kerf_dense root, root_transposed; /* in 2D, L^-1 and L^-T of level 0 */
  kerf_array x, g, coarse_work, coarse_wide;
  kerf_array ones[2]; /* in fp64 and fp32 */
  kerf_cg cg;
  kerf_dense inverse, coupling[2]; /* of the direct variant: Lambda^-1, -F^T and -F */
  kerf_graph direct;

  /* The first of each pair is for the loads, and the second for a residual. */
  kerf_graph condense[2], expand[2];
  kerf_array mask, reductions, residual;
  kerf_array scales; /* a block of the rows below */
  double *read_scales;
} kerf_prehandling;

static inline int64_t kerf_prehandling_width(const kerf_prehandling *self,
                                             const kerf_similars *group) {
  return (int64_t)group->cell_count * self->spec.width;
}

/* Some of a group's rows, in all its columns. */
static inline kerf_array kerf_prehandling_rows(const kerf_prehandling *self,
                                               const kerf_similars *group, int64_t first,
                                               int64_t count) {
  return kerf_block_rows(self->arena, self->spec.width, group->start + first * group->cell_count,
                         count * group->cell_count);
}

/* groups.c */
kerf_status kerf_grouping_create(kerf_pool *pool, const kerf_mesh *mesh, const double *coefficients,
                                 kerf_grouping *grouping, kerf_error *error);

/* remedy.c. Fills the remedy and the tolerance. */
void kerf_prehandling_choose(const kerf_prehandled_spec *spec, kerf_prehandled_size *size);

/* size.c. The shapes of the dense matrices, with no callbacks. */
typedef struct {
  kerf_dense_spec inward, outward, schur;
} kerf_dense_shapes;
kerf_dense_shapes kerf_prehandling_shapes(const kerf_prehandled_spec *spec);

/* The bytes that a product of any of them needs. */
int64_t kerf_prehandling_room(const kerf_dense_shapes *shapes, int64_t width);

/* Refuses what does not fit with so many right sides. */
kerf_status kerf_prehandling_check_room(const kerf_device *device, const kerf_prehandled_spec *spec,
                                        const kerf_prehandled_size *size, int width,
                                        kerf_error *error);

/* eliminate.c. Makes a group's matrices. What only the set-up needs goes into `scratch`. */
kerf_status kerf_prehandling_eliminate(kerf_prehandling *self, kerf_pool *scratch,
                                       kerf_similars *group, kerf_error *error);

/* transfers.c. Makes the sparse matrices. */
kerf_status kerf_prehandling_connect(kerf_prehandling *self, kerf_error *error);

/* skeleton.c. The first finds T's diagonal, and the second records the solve from g to x. */
kerf_status kerf_skeleton_scale(kerf_prehandling *self, kerf_pool *scratch, kerf_error *error);
kerf_status kerf_skeleton_prepare(kerf_prehandling *self, kerf_pool *scratch, kerf_error *error);

/* From the skeleton to the cells' values on G, and back from the arena by `sum`. T is included. */
kerf_status kerf_skeleton_spread(const kerf_prehandling *self, kerf_graph *graph,
                                 kerf_sparse spread, kerf_array x, kerf_error *error);
kerf_status kerf_skeleton_gather(const kerf_prehandling *self, kerf_graph *graph, kerf_sparse sum,
                                 kerf_array out, kerf_error *error);

/* Records out += u. */
kerf_status kerf_prehandling_add(const kerf_prehandling *self, kerf_graph *graph, kerf_array u,
                                 kerf_array out, kerf_error *error);

/* direct.c. Records that solve by the inverse. `root` is L^-1 on the host. */
kerf_status kerf_skeleton_invert(kerf_prehandling *self, kerf_pool *scratch, const double *root,
                                 kerf_error *error);

/* residual.c. Records self->residual = loads - A solutions, in fp64. */
kerf_status kerf_prehandling_residual(kerf_prehandling *self, kerf_graph *graph, kerf_array loads,
                                      kerf_array solutions, kerf_error *error);

#endif
