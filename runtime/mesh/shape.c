#include <kerf/shape.h>

#include <string.h>

const kerf_shape_facts kerf_shapes[KERF_SHAPE_COUNT] = {
    [KERF_TET] = {"tet",
                  "tetrahedra",
                  3,
                  4,
                  4,
                  true,
                  KERF_TRI,
                  {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}},
                  {0.25, 0.25, 0.25}},
    [KERF_HEX] =
        {"hex",
         "hexahedra",
         3,
         8,
         6,
         false,
         KERF_QUAD,
         {{0, 2, 4, 6}, {1, 3, 5, 7}, {0, 1, 4, 5}, {2, 3, 6, 7}, {0, 1, 2, 3}, {4, 5, 6, 7}},
         {0.5, 0.5, 0.5}},
    [KERF_TRI] = {"tri",
                  "triangles",
                  2,
                  3,
                  3,
                  true,
                  KERF_LINE,
                  {{1, 2}, {0, 2}, {0, 1}},
                  {1.0 / 3, 1.0 / 3}},
    [KERF_QUAD] = {"quad",
                   "quadrilaterals",
                   2,
                   4,
                   4,
                   false,
                   KERF_LINE,
                   {{0, 2}, {1, 3}, {0, 1}, {2, 3}},
                   {0.5, 0.5}},
    [KERF_LINE] = {"line", "lines", 1, 2, 0, false, KERF_LINE, {{0}}, {0.5}},
    [KERF_PRISM] = {"prism",
                    "prisms",
                    3,
                    6,
                    5,
                    false,
                    KERF_QUAD,
                    {{1, 2, 4, 5}, {0, 2, 3, 5}, {0, 1, 3, 4}, {0, 1, 2}, {3, 4, 5}},
                    {1.0 / 3, 1.0 / 3, 0.5}},
    [KERF_PYRAMID] = {"pyramid",
                      "pyramids",
                      3,
                      5,
                      5,
                      false,
                      KERF_TRI,
                      {{0, 2, 4}, {1, 3, 4}, {0, 1, 4}, {2, 3, 4}, {0, 1, 2, 3}},
                      {0.4, 0.4, 0.2}}};

kerf_shape kerf_roomiest_shape(unsigned shape_set) {
  kerf_shape roomiest = KERF_LINE;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    if (shape_set >> shape & 1 &&
        kerf_shapes[shape].corner_count > kerf_shapes[roomiest].corner_count)
      roomiest = shape;
  return roomiest;
}

bool kerf_shape_named(const char *name, kerf_shape *shape) {
  for (*shape = 0; *shape < KERF_SHAPE_COUNT; ++*shape)
    if (strcmp(kerf_shapes[*shape].name, name) == 0)
      return true;
  return false;
}

void kerf_shape_centre(kerf_shape shape, int face, double centre[3]) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  if (face == KERF_WHOLE_CELL) {
    memcpy(centre, facts->centre, sizeof facts->centre);
    return;
  }
  const int count = kerf_shapes[kerf_face_shape(shape, face)].corner_count;
  int sum[3] = {0}, point[3];
  for (int i = 0; i < count; i++) {
    kerf_lattice_point(shape, 1, facts->face_corners[face][i], point);
    for (int d = 0; d < 3; d++)
      sum[d] += point[d];
  }
  for (int d = 0; d < 3; d++)
    centre[d] = (double)sum[d] / count;
}

double kerf_face_depth(kerf_shape shape, int face, const double reference[3]) {
  const double *r = reference;
  if (shape == KERF_PRISM && face > 2)
    return face == 3 ? r[2] : 1 - r[2];
  if (shape == KERF_PRISM || kerf_shapes[shape].simplex)
    return face > 0 ? r[face - 1] : 1 - r[0] - r[1] - (shape == KERF_TET ? r[2] : 0);
  return face % 2 == 0 ? r[face / 2] : 1 - r[face / 2] - (shape == KERF_PYRAMID ? r[2] : 0);
}

/* A lattice is a stack of layers along its last axis, each the lattice of a flatter shape. */
static kerf_shape layer_shape(kerf_shape shape) {
  return kerf_shapes[shape].dimension < 3           ? KERF_LINE
         : shape == KERF_TET || shape == KERF_PRISM ? KERF_TRI
                                                    : KERF_QUAD;
}

static bool tapers(kerf_shape shape) {
  return kerf_shapes[shape].simplex || shape == KERF_PYRAMID;
}

int kerf_lattice_size(kerf_shape shape, int order) {
  const int n = order + 1, triangle = n * (n + 1) / 2;
  const int sizes[KERF_SHAPE_COUNT] = {[KERF_TET] = triangle * (n + 2) / 3,
                                       [KERF_HEX] = n * n * n,
                                       [KERF_TRI] = triangle,
                                       [KERF_QUAD] = n * n,
                                       [KERF_LINE] = n,
                                       [KERF_PRISM] = triangle * n,
                                       [KERF_PYRAMID] = triangle * (2 * n + 1) / 3};
  return sizes[shape];
}

void kerf_lattice_point(kerf_shape shape, int order, int node, int point[3]) {
  point[1] = point[2] = 0;
  for (; shape != KERF_LINE; shape = layer_shape(shape))
    for (; node >= kerf_lattice_size(layer_shape(shape), order); order -= tapers(shape)) {
      node -= kerf_lattice_size(layer_shape(shape), order);
      point[kerf_shapes[shape].dimension - 1]++;
    }
  point[0] = node;
}

int kerf_lattice_node(kerf_shape shape, int order, const int point[3]) {
  int node = point[0];
  for (; shape != KERF_LINE; shape = layer_shape(shape))
    for (int layer = 0; layer < point[kerf_shapes[shape].dimension - 1];
         layer++, order -= tapers(shape))
      node += kerf_lattice_size(layer_shape(shape), order);
  return node;
}

/* A face's axes run from its first corner to the next two. */
int kerf_lattice_face_node(kerf_shape shape, int order, int face, int node) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  int own[3], corners[3][3] = {{0}}, point[3];
  kerf_lattice_point(kerf_face_shape(shape, face), order, node, own);
  for (int i = 0; i < facts->dimension; i++)
    kerf_lattice_point(shape, 1, facts->face_corners[face][i], corners[i]);
  for (int d = 0; d < 3; d++)
    point[d] = order * corners[0][d] + own[0] * (corners[1][d] - corners[0][d]) +
               own[1] * (corners[2][d] - corners[0][d]);
  return kerf_lattice_node(shape, order, point);
}
