/* The nodes of continuous elements on hexahedra. */
#ifndef KERF_NUMBERING_H
#define KERF_NUMBERING_H

#include <kerf/mesh.h>

/* Nodes on the surface of any cell come first, as the cells first reach them, and then those inside
 * each cell. */
typedef struct {
  int order, cell_nodes; /* (order + 1)^3 */
  kerf_index cell_count, node_count, surface_count;
  kerf_index *indices; /* [cell][z][y][x] */
} kerf_numbering;

/* Corner i of a cell lies at the reference point (i & 1, i >> 1 & 1, i >> 2). The mesh must be
 * conforming, and its cells may be turned in any way. The result lies in memory of pool. */
kerf_status kerf_number_hexahedra(kerf_pool *pool, kerf_index (*cells)[8], kerf_index cell_count,
                                  kerf_index vertex_count, int order, kerf_numbering *numbering,
                                  kerf_error *error);

enum { KERF_COLOR_LIMIT = 64 };

/* Cells sorted into ranges, in each of which no two chunks share a node. */
typedef struct {
  int count;
  kerf_index starts[KERF_COLOR_LIMIT + 2];
  kerf_index *cells; /* [place] */
} kerf_coloring;

/* A chunk is `chunk` consecutive cells, which stay together. One that is short comes last. */
kerf_status kerf_color_cells(kerf_pool *pool, const kerf_numbering *numbering, int chunk,
                             kerf_coloring *coloring, kerf_error *error);

#endif
