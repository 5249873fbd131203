/* The nodes of the reference simplices: their numbering, places and symmetries. */
#ifndef KERF_ELEMENT_NODES_H
#define KERF_ELEMENT_NODES_H

#include "generator/element/element.h"

typedef struct {
  int count;
  /* A node is named by four whole numbers that sum to the order, one for each vertex. Permuting
   * them permutes its barycentric weights in the same way. */
  int labels[KERF_NODE_LIMIT][4];
  long double weights[KERF_NODE_LIMIT][4];
} kerf_nodes;

/* A rising numbering has the vertices, then the nodes inside each edge, and so on. That around a
 * triangle follows its boundary, and then has the rest. */
typedef enum {
  KERF_ALONG_LINE,
  KERF_AROUND_TRIANGLE,
  KERF_RISING_TRIANGLE,
  KERF_RISING_TETRAHEDRON
} kerf_numbering;

void kerf_nodes_place(kerf_numbering numbering, int order, kerf_nodes *nodes);

/* The node that `node` becomes when each vertex v moves to vertex images[v]. */
int kerf_nodes_move(const kerf_nodes *nodes, int node, const int images[4]);

#endif
