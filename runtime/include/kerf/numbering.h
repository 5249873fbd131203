/* The nodes of continuous elements. */
#ifndef KERF_NUMBERING_H
#define KERF_NUMBERING_H

#include <kerf/mesh.h>

/* A node that another rank has too. */
typedef struct {
  int32_t rank;
  kerf_index node;
} kerf_link;

/* Every rank has all the nodes of its cells, and the lowest rank that has a node owns it. First
 * come the shared nodes, with those of other owners before the rest; then the others on the surface
 * of any cell, as the cells first reach them; and then those inside each cell. */
typedef struct {
  int order, cell_nodes;
  kerf_index cell_count, node_count, surface_count;
  kerf_index *indices; /* [cell][node of its lattice] */
  kerf_shape shape;
  bool spread; /* over several ranks, so that all work with it is collective */
  kerf_index foreign_count, shared_count, link_count;
  kerf_link *links; /* by rising rank, and in the same order on both */
} kerf_numbering;

/* Refuses prisms, pyramids and mixed shapes, on which there are no continuous spaces. shape_set is
 * as kerf_mesh_shape_set gives it, and `name` is the mesh's. */
kerf_status kerf_check_continuous(const char *name, unsigned shape_set, kerf_error *error);

/* These two need a conforming mesh, whose cells may be turned in any way. The result lies in memory
 * of pool. */

/* Collective. No faces of the mesh may be joined periodically. */
kerf_status kerf_number_mesh(kerf_pool *pool, const kerf_mesh *mesh, int order,
                             kerf_numbering *numbering, kerf_error *error);

/* For this rank alone. Corner i of a cell lies at the reference point (i & 1, i >> 1 & 1, i >> 2).
 */
kerf_status kerf_number_hexahedra(kerf_pool *pool, kerf_index (*cells)[8], kerf_index cell_count,
                                  kerf_index vertex_count, int order, kerf_numbering *numbering,
                                  kerf_error *error);

/* The vertices of a mesh from kerf_mesh_refine are the nodes of order 2 of its parents. Given their
 * numbering at order 1, this lists them in that way. It borrows the links. */
kerf_status kerf_number_parents(kerf_pool *pool, const kerf_mesh *fine,
                                const kerf_numbering *vertices, kerf_numbering *parents,
                                kerf_error *error);

/* Replaces values[node] by its sum over the ranks that have the node, to the same bits on each. */
kerf_status kerf_numbering_sum(const kerf_numbering *numbering, double *values, kerf_error *error);

/* The count of all ranks' nodes, each taken once. */
int64_t kerf_numbering_total(const kerf_numbering *numbering);

/* Fills ids[node] with its number among all ranks' nodes, from 0: each rank's own in turn. */
kerf_status kerf_numbering_global(const kerf_numbering *numbering, int64_t *ids, kerf_error *error);

/* Not collective. Fills roots[node] with the lowest node that this rank's cells join it to. */
void kerf_numbering_roots(const kerf_numbering *numbering, kerf_index *roots);

/* Spreads marks[node] = 1 to every node that cells join to a marked one. The others are 0. */
kerf_status kerf_numbering_flood(const kerf_numbering *numbering, double *marks, kerf_error *error);

/* Cells sorted into ranges. The first `early` ranges have every cell with a shared node. */
typedef struct {
  int count, early;
  kerf_index *starts; /* [count + 1] */
  kerf_index *cells;  /* [place] */
} kerf_coloring;

/* A chunk is `chunk` consecutive places, and each range starts with a whole one. */
kerf_status kerf_order_cells(kerf_pool *pool, const kerf_numbering *numbering, int chunk,
                             kerf_coloring *coloring, kerf_error *error);

/* The same, so that no two chunks of one range share a node. */
kerf_status kerf_color_cells(kerf_pool *pool, const kerf_numbering *numbering, int chunk,
                             kerf_coloring *coloring, kerf_error *error);

#endif
