/* VTK numbers a Lagrange simplex from the outside in: the vertices, the nodes inside the edges,
 * those inside the faces, and then the rest as a smaller simplex of the same kind. */
#include <kerf/vtk.h>

typedef struct {
  int order, count;
  double (*nodes)[3];
} numbering;

/* A node's weights on the four vertices, which sum to the order. */
typedef struct {
  int weights[4];
} node;

/* Adds the node at base, moved by these weights towards two vertices. */
static void add(numbering *list, node base, int from, int from_weight, int to, int to_weight) {
  base.weights[from] += from_weight;
  base.weights[to] += to_weight;
  for (int axis = 0; axis < 3; axis++)
    list->nodes[list->count][axis] = (double)base.weights[axis + 1] / list->order;
  list->count++;
}

static void add_edge(numbering *list, node base, int order, int from, int to) {
  for (int i = 1; i < order; i++)
    add(list, base, from, order - i, to, i);
}

static void add_vertices(numbering *list, node base, int order, const int *vertices, int count) {
  for (int v = 0; v < (order == 0 ? 1 : count); v++)
    add(list, base, vertices[v], order, vertices[v], 0);
}

static node move_inwards(node base, const int *vertices, int count) {
  for (int v = 0; v < count; v++)
    base.weights[vertices[v]]++;
  return base;
}

static void add_triangle(numbering *list, node base, int order, const int corners[3]) {
  for (; order >= 0; order -= 3, base = move_inwards(base, corners, 3)) {
    add_vertices(list, base, order, corners, 3);
    for (int edge = 0; edge < 3; edge++)
      add_edge(list, base, order, corners[edge], corners[(edge + 1) % 3]);
  }
}

int kerf_vtu_nodes(int order, double nodes[KERF_VTU_NODE_LIMIT][3]) {
  static const int vertices[4] = {0, 1, 2, 3};
  static const int edges[6][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};
  static const int faces[4][3] = {{0, 1, 3}, {2, 3, 1}, {0, 3, 2}, {0, 2, 1}};
  numbering list = {.order = order, .nodes = nodes};
  for (node base = {0}; order >= 0; order -= 4, base = move_inwards(base, vertices, 4)) {
    add_vertices(&list, base, order, vertices, 4);
    for (int edge = 0; edge < 6; edge++)
      add_edge(&list, base, order, edges[edge][0], edges[edge][1]);
    for (int face = 0; face < 4; face++)
      add_triangle(&list, move_inwards(base, faces[face], 3), order - 3, faces[face]);
  }
  return list.count;
}
