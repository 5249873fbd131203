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
  const int count = kerf_lattice_size(kerf_mesh_shape(mesh, cell), mesh->degree);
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
  kerf_basis(kerf_mesh_shape(mesh, cell), mesh->degree, steps, values, columns ? gradients : NULL);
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

static double diameter(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double most = 0;
  for (int i = 1; i < kerf_mesh_facts(mesh, cell)->corner_count; i++)
    for (int j = 0; j < i; j++) {
      const double square =
          vector_distance_squared(mesh->vertices[corners[i]], mesh->vertices[corners[j]]);
      most = square > most ? square : most;
    }
  return sqrt(most);
}

/* The gradients of the reference coordinates, in the affine cell that has this one's first corner
 * and the ends of its axes. */
static void find_duals(const kerf_mesh *mesh, kerf_index cell, double duals[3][3]) {
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double axes[3][3] = {[2] = {0, 0, 1}};
  for (int d = 0; d < kerf_mesh_dimension(mesh); d++)
    vector_subtract(mesh->vertices[corners[kerf_axis_corner(kerf_mesh_shape(mesh, cell), d)]],
                    mesh->vertices[corners[0]], axes[d]);
  const double inverse = 1 / vector_triple(axes[0], axes[1], axes[2]);
  for (int d = 0; d < 3; d++) {
    vector_cross(axes[(d + 1) % 3], axes[(d + 2) % 3], duals[d]);
    for (int i = 0; i < 3; i++)
      duals[d][i] *= inverse;
  }
}

/* Whether the points are that affine cell's lattice, within `allowed` along each reference axis. */
static bool is_lattice(kerf_shape shape, int order, double (*points)[3], double duals[3][3],
                       const double allowed[3]) {
  const bool simplex = kerf_shapes[shape].simplex;
  const bool tapers = simplex || shape == KERF_PYRAMID, triangular = simplex || shape == KERF_PRISM;
  const double step = 1.0 / order;
  for (int k = 0, n = 0; k <= (kerf_shapes[shape].dimension > 2 ? order : 0); k++)
    for (int j = 0; j <= order - tapers * k; j++)
      for (int i = 0; i <= order - tapers * k - triangular * j; i++, n++) {
        double offset[3];
        vector_subtract(points[n], points[0], offset);
        for (int d = 0; d < 3; d++)
          if (!(fabs(vector_dot(duals[d], offset) - step * (int[]){i, j, k}[d]) <= allowed[d]))
            return false;
      }
  return true;
}

bool kerf_mesh_is_affine(const kerf_mesh *mesh, kerf_index cell) {
  const double tolerance = 1e-5, in_thin_cells = 1e-3;
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  if (mesh->affine)
    return mesh->affine[cell];
  if (kerf_shapes[shape].simplex && !mesh->nodes)
    return true;
  double corners[KERF_CORNER_LIMIT][3] = {{0}}, duals[3][3],
         allowed[3] = {tolerance, tolerance, tolerance};
  for (int i = 0; i < kerf_shapes[shape].corner_count; i++)
    memcpy(corners[i], mesh->vertices[kerf_mesh_corners(mesh, cell)[i]], sizeof *corners);
  find_duals(mesh, cell, duals);
  if (!is_lattice(shape, 1, corners, duals, allowed))
    return false;
  if (!mesh->nodes)
    return true;
  const double slack = tolerance * diameter(mesh, cell);
  for (int d = 0; d < 3; d++)
    allowed[d] = fmin(slack * vector_length(duals[d]), in_thin_cells);
  return is_lattice(shape, mesh->degree, kerf_mesh_nodes(mesh, cell), duals, allowed);
}

void kerf_mesh_cell_centre(const kerf_mesh *mesh, kerf_index cell, double centre[3]) {
  kerf_mesh_position(mesh, cell, kerf_mesh_facts(mesh, cell)->centre, centre);
}

void kerf_mesh_side_centre(const kerf_mesh *mesh, kerf_index side, double centre[3]) {
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  double reference[3];
  kerf_shape_centre(kerf_mesh_shape(mesh, cell), kerf_mesh_side_face(mesh, side), reference);
  kerf_mesh_position(mesh, cell, reference, centre);
}

/* A curved cell strays from the straight one by at most the Lebesgue constant of its lattice times
 * as far as its nodes do. That of a cubic hexahedron is the greatest. */
static void find_stray(const kerf_mesh *mesh, kerf_index cell, double stray[3]) {
  const double lebesgue = 4.4, degree = mesh->degree;
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  double(*nodes)[3] = kerf_mesh_nodes(mesh, cell), weights[KERF_CORNER_LIMIT];
  for (int n = 0, size = kerf_lattice_size(shape, mesh->degree), at[3]; n < size; n++) {
    kerf_lattice_point(shape, mesh->degree, n, at);
    const int count = kerf_basis(
        shape, 1, (double[]){at[0] / degree, at[1] / degree, at[2] / degree}, weights, NULL);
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
  for (int i = 0; i < kerf_mesh_facts(mesh, cell)->corner_count; i++)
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
  for (kerf_index c = 0; mesh->nodes && c < mesh->cell_count; c++) {
    double(*nodes)[3] = kerf_mesh_nodes(mesh, c);
    for (int n = 0, size = kerf_lattice_size(kerf_mesh_shape(mesh, c), mesh->degree); n < size; n++)
      vector_enclose(nodes[n], low, high);
  }
}
