#include "apps/maxwell/geometry.h"

#include "runtime/mesh/vector.h"

static kerf_face_frame frames[KERF_SHAPE_COUNT][KERF_FACE_LIMIT];
static double centres[KERF_SHAPE_COUNT][1 + KERF_FACE_LIMIT][3];

/* Set-up asks for these several times a cell, from many threads. */
__attribute__((constructor)) static void tabulate(void) {
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    for (int face = KERF_WHOLE_CELL; face < kerf_shapes[shape].face_count; face++) {
      kerf_shape_centre(shape, face, centres[shape][1 + face]);
      if (face != KERF_WHOLE_CELL)
        frames[shape][face] = kerf_face_frame_of(shape, face, 0);
    }
}

const kerf_face_frame *maxwell_frame(kerf_shape shape, int face) {
  return &frames[shape][face];
}

maxwell_geometry maxwell_geometry_at(const kerf_mesh *mesh, kerf_index cell,
                                     const double reference[3], double length) {
  maxwell_geometry g;
  g.determinant = kerf_mesh_jacobian(mesh, cell, reference, g.columns);
  for (int i = 0; i < kerf_mesh_dimension(mesh); i++) {
    g.determinant /= length;
    for (int x = 0; x < 3; x++)
      g.columns[i][x] /= length;
  }
  const double inverse = 1 / g.determinant;
  for (int i = 0; i < 3; i++) {
    vector_cross(g.columns[(i + 1) % 3], g.columns[(i + 2) % 3], g.duals[i]);
    for (int x = 0; x < 3; x++)
      g.duals[i][x] *= inverse;
  }
  return g;
}

maxwell_geometry maxwell_geometry_amid(const kerf_mesh *mesh, kerf_index cell, int face,
                                       double length) {
  return maxwell_geometry_at(mesh, cell, centres[kerf_mesh_shape(mesh, cell)][1 + face], length);
}

maxwell_geometry maxwell_geometry_on_face(const kerf_mesh *mesh, const kerf_element *element,
                                          kerf_index side, int j, double length) {
  const int face = kerf_mesh_side_face(mesh, side);
  const double *node = element->nodes[kerf_element_face(element, face, 0)[j]],
               *centre = centres[element->shape][1 + face];
  const double inwards = element->shape == KERF_PYRAMID && node[2] == 1 ? 0x1p-24 : 0;
  double reference[3];
  for (int d = 0; d < 3; d++)
    reference[d] = node[d] + inwards * (centre[d] - node[d]);
  return maxwell_geometry_at(mesh, kerf_mesh_side_cell(mesh, side), reference, length);
}

void maxwell_cell_centre(const kerf_mesh *mesh, kerf_index cell, double centre[3]) {
  kerf_mesh_position(mesh, cell, centres[kerf_mesh_shape(mesh, cell)][0], centre);
}

maxwell_facet maxwell_facet_of(const maxwell_geometry *geometry, const kerf_face_frame *frame) {
  maxwell_facet facet = {0};
  for (int edge = 0; edge < 2; edge++)
    for (int i = 0; i < 3; i++)
      for (int x = 0; x < 3; x++)
        facet.edges[edge][x] += frame->edges[edge][i] * geometry->columns[i][x];
  vector_cross(facet.edges[0], facet.edges[1], facet.normal);
  facet.area = vector_length(facet.normal);
  const double scale = frame->turn / facet.area;
  for (int x = 0; x < 3; x++)
    facet.normal[x] *= scale;
  return facet;
}

static maxwell_facet facet_at(const kerf_mesh *mesh, kerf_index side, const double reference[3]) {
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  const maxwell_geometry geometry = maxwell_geometry_at(mesh, cell, reference, 1);
  return maxwell_facet_of(
      &geometry, maxwell_frame(kerf_mesh_shape(mesh, cell), kerf_mesh_side_face(mesh, side)));
}

static void side_centre(const kerf_mesh *mesh, kerf_index side, double reference[3]) {
  kerf_shape_centre(kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, side)),
                    kerf_mesh_side_face(mesh, side), reference);
}

void maxwell_side_normal(const kerf_mesh *mesh, kerf_index side, double normal[3]) {
  double centre[3];
  side_centre(mesh, side, centre);
  const maxwell_facet facet = facet_at(mesh, side, centre);
  for (int d = 0; d < 3; d++)
    normal[d] = facet.normal[d];
}

/* By a rule of second degree at least, whose points lie along the face's edges from its centre. */
double maxwell_side_area(const kerf_mesh *mesh, kerf_index side) {
  static const double G = 0.28867513459481288, S = 1.0 / 6;
  const double points[3][4][2] = {
      {{-G}, {G}}, {{-S, -S}, {2 * S, -S}, {-S, 2 * S}}, {{-G, -G}, {G, -G}, {-G, G}, {G, G}}};
  const kerf_face_frame *frame = maxwell_frame(
      kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, side)), kerf_mesh_side_face(mesh, side));
  const int count = kerf_shapes[kerf_mesh_side_shape(mesh, side)].corner_count;
  double sum = 0, reference[3];
  for (int q = 0; q < count; q++) {
    side_centre(mesh, side, reference);
    for (int edge = 0; edge < 2; edge++)
      for (int d = 0; d < 3; d++)
        reference[d] += points[count - 2][q][edge] * frame->edges[edge][d];
    sum += facet_at(mesh, side, reference).area;
  }
  return sum / (count == 3 ? 6 : count);
}

void maxwell_to_covariant(const maxwell_geometry *geometry, double field[6]) {
  for (double *vector = field; vector < field + 6; vector += 3) {
    const double cartesian[3] = {vector[0], vector[1], vector[2]};
    for (int i = 0; i < 3; i++)
      vector[i] = vector_dot(geometry->columns[i], cartesian);
  }
}

void maxwell_to_cartesian(const maxwell_geometry *geometry, double field[6]) {
  const double(*duals)[3] = geometry->duals;
  for (double *vector = field; vector < field + 6; vector += 3) {
    const double a = vector[0], b = vector[1], c = vector[2];
    for (int x = 0; x < 3; x++)
      vector[x] = a * duals[0][x] + b * duals[1][x] + c * duals[2][x];
  }
}
