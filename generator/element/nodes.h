/* The nodes of the reference tetrahedron: their numbering, places and symmetries. */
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

/* In the order of kerf_element's nodes. */
void kerf_nodes_place(int order, kerf_nodes *nodes);

/* The node that `node` becomes when each vertex v moves to vertex images[v]. */
int kerf_nodes_move(const kerf_nodes *nodes, int node, const int images[4]);

/* Fills one row of kerf_element's face_nodes. */
void kerf_nodes_of_face(const kerf_nodes *nodes, int face, int twist, int *row);

#endif
