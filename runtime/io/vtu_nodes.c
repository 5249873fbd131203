/* VTK numbers a Lagrange cell from the outside in: the vertices, the nodes inside the edges, those
 * inside the faces, and then the rest. In a simplex, those are a smaller simplex of the same kind.
 */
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

static void add_point(numbering *list, int i, int j, int k) {
  add(list, (node){{0, i, j, k}}, 0, 0, 0, 0);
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

static void add_tetrahedron(numbering *list, int order) {
  static const int vertices[4] = {0, 1, 2, 3};
  static const int edges[6][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};
  static const int faces[4][3] = {{0, 1, 3}, {2, 3, 1}, {0, 3, 2}, {0, 2, 1}};
  for (node base = {0}; order >= 0; order -= 4, base = move_inwards(base, vertices, 4)) {
    add_vertices(list, base, order, vertices, 4);
    for (int edge = 0; edge < 6; edge++)
      add_edge(list, base, order, edges[edge][0], edges[edge][1]);
    for (int face = 0; face < 4; face++)
      add_triangle(list, move_inwards(base, faces[face], 3), order - 3, faces[face]);
  }
}

/* The vertices, edges, faces and inside of a quadrilateral or hexahedron. Along each axis a piece
 * is at 0, at 1, or free. The last two edges of a hexahedron are in the order of files before
 * version 2.1, as vtu.c writes them: VTK 9 swaps those two as it reads. */
static const char *const quad_pieces[] = {"000", "100", "110", "010", "*00",
                                          "1*0", "*10", "0*0", "**0", NULL};
static const char *const hex_pieces[] = {"000", "100", "110", "010", "001", "101", "111",
                                         "011", "*00", "1*0", "*10", "0*0", "*01", "1*1",
                                         "*11", "0*1", "00*", "10*", "01*", "11*", "0**",
                                         "1**", "*0*", "*1*", "**0", "**1", "***", NULL};

static void add_piece(numbering *list, const char *piece) {
  int low[3], high[3];
  for (int d = 0; d < 3; d++) {
    low[d] = piece[d] == '*' ? 1 : piece[d] == '1' ? list->order : 0;
    high[d] = piece[d] == '*' ? list->order - 1 : low[d];
  }
  for (int k = low[2]; k <= high[2]; k++)
    for (int j = low[1]; j <= high[1]; j++)
      for (int i = low[0]; i <= high[0]; i++)
        add_point(list, i, j, k);
}

/* Unlike a tetrahedron's, a wedge's triangles are numbered by rows. */
static void add_inner_layer(numbering *list, int k) {
  for (int j = 1; j < list->order; j++)
    for (int i = 1; i + j < list->order; i++)
      add_point(list, i, j, k);
}

static void add_wedge(numbering *list, int order) {
  static const int corners[3] = {0, 1, 2};
  const node ends[2] = {{{0}}, {{0, 0, 0, order}}};
  for (int end = 0; end < 2; end++)
    add_vertices(list, ends[end], order, corners, 3);
  for (int edge = 0; edge < 6; edge++)
    add_edge(list, ends[edge / 3], order, edge % 3, (edge + 1) % 3);
  for (int corner = 0; corner < 3; corner++)
    for (int k = 1; k < order; k++)
      add_vertices(list, (node){{0, 0, 0, k}}, order, &corners[corner], 1);
  add_inner_layer(list, 0);
  add_inner_layer(list, order);
  for (int side = 0; side < 3; side++)
    for (int k = 1; k < order; k++)
      add_edge(list, (node){{0, 0, 0, k}}, order, side, (side + 1) % 3);
  for (int k = 1; k < order; k++)
    add_inner_layer(list, k);
}

/* VTK has no order for a pyramid, which is written as two tetrahedra on these nodes. */
static void add_pyramid(numbering *list, int order) {
  for (int n = 0, at[3]; n < kerf_lattice_size(KERF_PYRAMID, order); n++) {
    kerf_lattice_point(KERF_PYRAMID, order, n, at);
    add_point(list, at[0], at[1], at[2]);
  }
}

int kerf_vtu_nodes_of(kerf_shape shape, int order, double (*nodes)[3]) {
  numbering list = {.order = order, .nodes = nodes};
  if (shape == KERF_TET)
    add_tetrahedron(&list, order);
  else if (shape == KERF_TRI)
    add_triangle(&list, (node){0}, order, (const int[]){0, 1, 2});
  else if (shape == KERF_PRISM)
    add_wedge(&list, order);
  else if (shape == KERF_PYRAMID)
    add_pyramid(&list, order);
  else
    for (const char *const *piece = shape == KERF_HEX ? hex_pieces : quad_pieces; *piece; piece++)
      add_piece(&list, *piece);
  return list.count;
}

int kerf_vtu_nodes(int order, double nodes[KERF_VTU_NODE_LIMIT][3]) {
  return kerf_vtu_nodes_of(KERF_TET, order, nodes);
}
