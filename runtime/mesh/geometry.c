/* Where cells are. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/vector.h"

#include <string.h>

static bool is_straight_tet(const kerf_mesh *mesh) {
  return mesh->shape == KERF_TET && !mesh->nodes;
}

double kerf_mesh_edges(const kerf_mesh *mesh, kerf_index cell, double edges[3][3]) {
  const kerf_index *corners = mesh->cells[cell];
  for (int i = 0; i < 3; i++)
    vector_subtract(mesh->vertices[corners[i + 1]], mesh->vertices[corners[0]], edges[i]);
  return vector_triple(edges[0], edges[1], edges[2]);
}

int kerf_mesh_map_nodes(const kerf_mesh *mesh, kerf_index cell,
                        double nodes[KERF_MAP_NODE_LIMIT][3]) {
  const int count = kerf_lattice_size(mesh->shape, mesh->degree);
  if (mesh->nodes)
    memcpy(nodes, kerf_mesh_nodes(mesh, cell), count * sizeof *nodes);
  else
    for (int i = 0; i < count; i++)
      memcpy(nodes[i], mesh->vertices[kerf_mesh_corners(mesh, cell)[i]], sizeof *nodes);
  return count;
}

/* columns may be NULL. Offsets from the first node keep the digits of a small, distant cell. */
static void evaluate_map(const kerf_mesh *mesh, kerf_index cell, const double reference[3],
                         double point[3], double (*columns)[3]) {
  double nodes[KERF_MAP_NODE_LIMIT][3] = {{0}}, values[KERF_MAP_NODE_LIMIT];
  double gradients[KERF_MAP_NODE_LIMIT][3], steps[3] = {0};
  const int count = kerf_mesh_map_nodes(mesh, cell, nodes);
  for (int d = 0; d < kerf_mesh_dimension(mesh); d++)
    steps[d] = mesh->degree * reference[d];
  kerf_basis(mesh->shape, mesh->degree, steps, values, columns ? gradients : NULL);
  for (int d = 0; d < 3; d++) {
    double sum = 0;
    for (int n = 1; n < count; n++)
      sum += values[n] * (nodes[n][d] - nodes[0][d]);
    point[d] = nodes[0][d] + sum;
    for (int i = 0; columns && i < 3; i++) {
      columns[i][d] = 0;
      for (int n = 1; n < count; n++)
        columns[i][d] += gradients[n][i] * (nodes[n][d] - nodes[0][d]);
    }
  }
}

void kerf_mesh_position(const kerf_mesh *mesh, kerf_index cell, const double reference[3],
                        double point[3]) {
  if (!is_straight_tet(mesh)) {
    evaluate_map(mesh, cell, reference, point, NULL);
    return;
  }
  double edges[3][3];
  kerf_mesh_edges(mesh, cell, edges);
  const double *origin = mesh->vertices[mesh->cells[cell][0]];
  for (int d = 0; d < 3; d++)
    point[d] = origin[d] + (reference[0] * edges[0][d] + reference[1] * edges[1][d] +
                            reference[2] * edges[2][d]);
}

double kerf_mesh_jacobian(const kerf_mesh *mesh, kerf_index cell, const double reference[3],
                          double columns[3][3]) {
  if (is_straight_tet(mesh))
    return kerf_mesh_edges(mesh, cell, columns);
  double point[3];
  evaluate_map(mesh, cell, reference, point, columns);
  if (kerf_mesh_dimension(mesh) == 2)
    columns[2][2] = 1;
  return vector_triple(columns[0], columns[1], columns[2]);
}

bool kerf_mesh_is_affine(const kerf_mesh *mesh, kerf_index cell) {
  const double tolerance = 1e-5;
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  if (kerf_shapes[shape].simplex && !mesh->nodes)
    return true;
  double nodes[KERF_MAP_NODE_LIMIT][3], centre[3], columns[3][3], duals[3][3], offset[3];
  const int count = kerf_mesh_map_nodes(mesh, cell, nodes);
  kerf_shape_centre(shape, KERF_WHOLE_CELL, centre);
  const double determinant = kerf_mesh_jacobian(mesh, cell, centre, columns);
  for (int d = 0; d < 3; d++)
    vector_cross(columns[(d + 1) % 3], columns[(d + 2) % 3], duals[d]);
  for (int n = 1, at[3]; n < count; n++) {
    kerf_lattice_point(shape, mesh->degree, n, at);
    vector_subtract(nodes[n], nodes[0], offset);
    for (int d = 0; d < kerf_mesh_dimension(mesh); d++)
      if (fabs(vector_dot(duals[d], offset) / determinant - (double)at[d] / mesh->degree) >
          tolerance)
        return false;
  }
  return true;
}

void kerf_mesh_cell_centre(const kerf_mesh *mesh, kerf_index cell, double centre[3]) {
  const kerf_shape_facts *facts = &kerf_shapes[mesh->shape];
  const double middle = facts->simplex ? 1.0 / facts->corner_count : 0.5;
  kerf_mesh_position(mesh, cell, (const double[]){middle, middle, middle}, centre);
}

void kerf_mesh_side_centre(const kerf_mesh *mesh, kerf_index side, double centre[3]) {
  double reference[3];
  kerf_shape_centre(mesh->shape, kerf_mesh_side_face(mesh, side), reference);
  kerf_mesh_position(mesh, kerf_mesh_side_cell(mesh, side), reference, centre);
}

/* A curved cell strays from the straight one by at most the Lebesgue constant of its lattice times
 * as far as its nodes do. That of a cubic hexahedron is the greatest. */
static void find_stray(const kerf_mesh *mesh, kerf_index cell, double stray[3]) {
  const double lebesgue = 4.4, degree = mesh->degree;
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double(*nodes)[3] = kerf_mesh_nodes(mesh, cell), weights[KERF_CORNER_LIMIT];
  for (int n = 0, size = kerf_lattice_size(mesh->shape, mesh->degree), at[3]; n < size; n++) {
    kerf_lattice_point(mesh->shape, mesh->degree, n, at);
    const int count = kerf_basis(
        mesh->shape, 1, (double[]){at[0] / degree, at[1] / degree, at[2] / degree}, weights, NULL);
    for (int d = 0; d < 3; d++) {
      double offset = 0;
      for (int i = 0; i < count; i++)
        offset += weights[i] * (nodes[n][d] - mesh->vertices[corners[i]][d]);
      stray[d] = fmax(stray[d], lebesgue * fabs(offset));
    }
  }
}

void kerf_mesh_enclose(const kerf_mesh *mesh, kerf_index cell, double low[3], double high[3]) {
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double stray[3] = {0};
  if (mesh->nodes)
    find_stray(mesh, cell, stray);
  for (int i = 0; i < kerf_shapes[mesh->shape].corner_count; i++)
    for (int d = 0; d < 3; d++) {
      const double x = mesh->vertices[corners[i]][d];
      low[d] = x - stray[d] < low[d] ? x - stray[d] : low[d];
      high[d] = x + stray[d] > high[d] ? x + stray[d] : high[d];
    }
}

void kerf_mesh_bounds(const kerf_mesh *mesh, double low[3], double high[3]) {
  for (int d = 0; d < 3; d++) {
    low[d] = INFINITY;
    high[d] = -INFINITY;
  }
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    vector_enclose(mesh->vertices[v], low, high);
  if (!mesh->nodes)
    return;
  const int64_t count = (int64_t)mesh->cell_count * kerf_lattice_size(mesh->shape, mesh->degree);
  for (int64_t n = 0; n < count; n++)
    vector_enclose(mesh->nodes[n], low, high);
}
