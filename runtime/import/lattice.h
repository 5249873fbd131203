/* The nodes of a cell's lattice, by the edge or face that each lies within, and Gordon and Hall's
 * blending between them. The degree is KERF_DEGREE_LIMIT at most. */
#ifndef RUNTIME_IMPORT_LATTICE_H
#define RUNTIME_IMPORT_LATTICE_H

#include <kerf/mesh.h>

typedef struct {
  int point[3];
  int dimension; /* of what it lies within */
  int corner_count, corners[KERF_CORNER_LIMIT];
  double weights[KERF_CORNER_LIMIT]; /* of those corners, in the straight cell */
  int nearest;                       /* a position in corners; -1 for a node in the middle */
} lattice_node;

/* [kerf_lattice_size(shape, degree)], for as long as the process lasts. */
const lattice_node *lattice_of(kerf_shape shape, int degree);

/* How much of the move of a node on an edge or face a node of a higher dimension follows. Where
 * the moves are those of a quadratic map, so are the results. */
double lattice_share(kerf_shape shape, int degree, const lattice_node *moved,
                     const lattice_node *other);

/* Whether two corners are the ends of an edge. */
bool lattice_has_edge(kerf_shape shape, int from, int to);

#endif
