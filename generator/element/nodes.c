/* The recursive nodes of T. Isaac, "Recursive, parameter-free, explicitly defined interpolation
 * nodes for simplices" (2020), grown from the Gauss-Lobatto points. */
#include "generator/element/nodes.h"

#include "generator/element/polynomials.h"

#include <string.h>

/* Each numbering lists sets of vertices, with bit v for vertex v. */
static const int numberings[][16] = {
    [KERF_ALONG_LINE] = {1, 3, 2},
    [KERF_AROUND_TRIANGLE] = {1, 3, 2, 6, 4, 5, 7},
    [KERF_RISING_TRIANGLE] = {1, 2, 4, 3, 5, 6, 7},
    [KERF_RISING_TETRAHEDRON] = {1, 2, 4, 8, 3, 5, 6, 9, 10, 12, 7, 11, 13, 14, 15}};

typedef struct {
  long double points[KERF_ORDER_LIMIT + 1][KERF_ORDER_LIMIT + 1]; /* [order][i] */
} lobatto_family;

static int vertices_of(const int label[4]) {
  int vertices = 0;
  for (int v = 0; v < 4; v++)
    vertices |= (label[v] > 0) << v;
  return vertices;
}

/* A node is a weighted mean of the nodes, one on each facet, that have one entry of its label
 * struck out. A node on a facet is that facet's own node, so zero entries need not be visited. */
static void place(const lobatto_family *lobatto, const int label[4], long double weights[4]) {
  const int order = label[0] + label[1] + label[2] + label[3];
  long double total = 0;
  memset(weights, 0, 4 * sizeof *weights);
  for (int v = 0; v < 4; v++) {
    if (label[v] == order) {
      weights[v] = 1;
      return;
    }
    if (label[v] == 0)
      continue;
    int facet_label[4] = {label[0], label[1], label[2], label[3]};
    long double facet_weights[4];
    facet_label[v] = 0;
    place(lobatto, facet_label, facet_weights);
    const long double share = lobatto->points[order][order - label[v]];
    for (int w = 0; w < 4; w++)
      weights[w] += share * facet_weights[w];
    total += share;
  }
  for (int v = 0; v < 4; v++)
    weights[v] /= total;
}

/* Appends the labels of the nodes inside the simplex that these vertices span. */
static void label_inside(int order, int vertices, kerf_nodes *nodes) {
  for (int k = 0; k <= order; k++)
    for (int j = 0; j + k <= order; j++)
      for (int i = 0; i + j + k <= order; i++) {
        const int label[4] = {order - i - j - k, i, j, k};
        if (vertices_of(label) == vertices)
          memcpy(nodes->labels[nodes->count++], label, sizeof label);
      }
}

void kerf_nodes_place(kerf_numbering numbering, int order, kerf_nodes *nodes) {
  nodes->count = 0;
  for (const int *vertices = numberings[numbering]; *vertices; vertices++)
    label_inside(order, *vertices, nodes);

  lobatto_family lobatto = {0};
  for (int n = 1; n <= order; n++)
    kerf_lobatto_points(n, lobatto.points[n]);
  for (int node = 0; node < nodes->count; node++)
    place(&lobatto, nodes->labels[node], nodes->weights[node]);
}

int kerf_nodes_move(const kerf_nodes *nodes, int node, const int images[4]) {
  int label[4];
  for (int v = 0; v < 4; v++)
    label[images[v]] = nodes->labels[node][v];
  int image = 0;
  while (memcmp(nodes->labels[image], label, sizeof label) != 0)
    image++;
  return image;
}
