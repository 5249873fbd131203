/* The operators of the pyramid, of order p.
 *
 * The space. Fields are held as covariant components J' E, and the rational map of a pyramid whose
 * base is no parallelogram puts a = x / (1 - z), b = y / (1 - z) and a b into J. Bergot's usual
 * space lacks these, and would converge slowly. That of pyramid_modes.h holds the polynomials P_p,
 * and a, b and a b times Bergot's space of order p - 1. It has K modes.
 *
 * The nodes. Traces on the triangles are not in P_p, but a neighbour reads a trace as plain nodal
 * values. So each face has nodes of its own, which hold the L2 projection of the trace onto the
 * face's polynomials. The other nodes hold values at points inside, one for each mode that vanishes
 * on the boundary. That makes N = K + 4 p + 4 nodes, and F[N][K] takes modes to nodal values.
 *
 * The spare modes. Let B be the faces' masses, side by side. The columns of Z[N][N - K] live on the
 * faces, and are B-orthogonal to F and to each other. V = [F Z] is square, and its columns count as
 * orthonormal, so the mass is (V V')^-1 as on a simplex. The field is the part in F alone. The part
 * in Z is a disagreement among the faces: it shows in the traces, so the upwind flux damps it.
 *
 * The derivatives. Let G be B times one component of the normals, and S[K][K] the integrals of a
 * mode times a mode's derivative. Then
 *
 *   D = mass^-1 G / 2 + V A V^-1,   where 2 A = [ S - S'   F' G Z ]
 *                                               [ -Z' G F    0    ].
 *
 * A is skew, so D sums by parts. On P_p the projections lose nothing, so F' G F is S + S' there,
 * and D F = F S: the derivative is exact.
 *
 * The largest products are summed in double precision, or order 8 would take seconds to make. So
 * rounding error may stand in the derivatives and the maps of the points where a zero belongs. */
#include "generator/element/matrix.h"
#include "generator/element/operators.h"
#include "generator/element/polynomials.h"
#include "generator/element/pyramid_modes.h"

#include <math.h>
#include <string.h>

enum { BASE = 4, FACES = 5, SIDE = KERF_ORDER_LIMIT + 1 };

static const int normals[FACES][3] = {{-1, 0, 0}, {1, 0, 1}, {0, -1, 0}, {0, 1, 1}, {0, 0, -1}};

typedef struct {
  int order, n, field_count; /* p, N and K */
  int starts[FACES + 1];     /* each face's first node, and the first inside */
  const kerf_operators *faces[FACES];
  long double *modes; /* V */
  kerf_operators *made;
} pyramid;

/* The square of a spare mode's norm on the boundary, which sets the rate at which it is damped.
 * With this value the upwind Maxwell operator has about the spectral radius that it has on Bergot's
 * space, or on a tetrahedron that is half the pyramid. Twice as much adds up to a quarter to it. */
static long double spare_trace(int order) {
  return (order + 1) * (order + 3) / 2.0L;
}

static void set_node(pyramid *cell, int node, long double x, long double y, long double z) {
  memcpy(cell->made->nodes[node], (const long double[]){x, y, z}, sizeof *cell->made->nodes);
}

static void place_by_value(pyramid *cell, int node, long double a, long double b, long double z) {
  set_node(cell, node, a * (1 - z), b * (1 - z), z);
  kerf_pyramid_modes(cell->order, a, b, z, cell->modes + node * cell->n);
}

/* Those inside lie in squares of p - 1, p - 2, ... Gauss-Lobatto points a side. */
static void place_base_and_inside(pyramid *cell) {
  const kerf_operators *square = cell->faces[BASE];
  int node = cell->starts[BASE];
  for (int j = 0; j < square->node_count; j++)
    place_by_value(cell, node++, square->nodes[j][0], square->nodes[j][1], 0);
  long double heights[SIDE + 1], across[SIDE + 1];
  kerf_lobatto_points(cell->order, heights);
  for (int layer = 1; layer < cell->order; layer++) {
    const int side = cell->order - layer;
    kerf_lobatto_points(side + 1, across);
    for (int i = 0; i < side * side; i++)
      place_by_value(cell, node++, across[1 + i % side], across[1 + i / side], heights[layer]);
  }
}

/* Adds one point's term to the projections of all modes onto a triangle. s runs along its foot. */
static void project_point(pyramid *cell, int face, long double s, long double z,
                          long double weight) {
  const kerf_operators *triangle = cell->faces[face];
  const int m = triangle->node_count;
  long double own[KERF_FACE_NODE_LIMIT], lagrange[KERF_FACE_NODE_LIMIT], traces[KERF_NODE_LIMIT];
  kerf_simplex_modes(2, cell->order, (const long double[]){(1 - s) * (1 - z), s * (1 - z), z}, own,
                     NULL);
  kerf_matrix_multiply(m, 1, m, triangle->inverse_vandermonde, own, lagrange);
  kerf_pyramid_modes(cell->order, face < 2 ? face : s, face < 2 ? s : face - 2, z, traces);
  for (int j = 0; j < m; j++) {
    const long double share = weight * kerf_matrix_dot(m, triangle->inverse_mass + j * m, lagrange);
    long double *row = cell->modes + (cell->starts[face] + j) * cell->n;
    for (int k = 0; k < cell->field_count; k++)
      row[k] += share * traces[k];
  }
}

/* Stroud's rule collapses to the apex, which makes it exact for these rational traces. */
static void place_triangle(pyramid *cell, int face) {
  const int count = cell->order + 1;
  for (int j = 0; j < cell->faces[face]->node_count; j++) {
    const long double *x = cell->faces[face]->nodes[j], wall = face % 2 ? 1 - x[1] : 0;
    set_node(cell, cell->starts[face] + j, face < 2 ? wall : x[0], face < 2 ? x[0] : wall, x[1]);
  }
  long double points[2][SIDE], weights[2][SIDE];
  for (int axis = 0; axis < 2; axis++)
    kerf_gauss_rule(axis, count, points[axis], weights[axis]);
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++)
      project_point(cell, face, points[0][i], points[1][j], weights[0][i] * weights[1][j]);
}

/* z = B^-1 y, on the nodes of the faces. */
static void divide_by_faces(const pyramid *cell, const long double *y, long double *z) {
  for (int face = 0; face < FACES; face++) {
    const int m = cell->faces[face]->node_count, start = cell->starts[face];
    kerf_matrix_multiply(m, 1, m, cell->faces[face]->inverse_mass, y + start, z + start);
  }
}

/* Elimination finds the combinations y of the faces' rows of F that vanish. Each gives a column
 * B^-1 y of Z, after Gram-Schmidt. */
static kerf_status add_spare_modes(kerf_pool *pool, pyramid *cell, kerf_error *error) {
  const int n = cell->n, fields = cell->field_count, rows = cell->starts[FACES];
  const int width = fields + rows;
  long double *table = NULL, z[KERF_NODE_LIMIT];
  KERF_TAKE(pool, table, rows * width, error);
  for (int i = 0; i < rows; i++) {
    memcpy(table + i * width, cell->modes + i * n, fields * sizeof *table);
    table[i * width + fields + i] = 1;
  }
  const int rank = kerf_matrix_reduce(rows, fields, width, table);
  if (rows - rank != n - fields)
    return KERF_FAIL(error, "the pyramid of order %d has %d spare modes, not %d", cell->order,
                     rows - rank, n - fields);
  for (int spare = 0; spare < n - fields; spare++) {
    long double *y = table + (rank + spare) * width + fields;
    divide_by_faces(cell, y, z);
    const long double square = kerf_matrix_dot(rows, y, z);
    for (int later = 1; spare + later < n - fields; later++) {
      const long double overlap = kerf_matrix_dot(rows, y + later * width, z) / square;
      for (int i = 0; i < rows; i++)
        y[later * width + i] -= overlap * y[i];
    }
    for (int i = 0; i < rows; i++)
      cell->modes[i * n + fields + spare] = z[i] * sqrtl(spare_trace(cell->order) / square);
  }
  return KERF_OK;
}

/* After the rule's points, each spare mode has one of the mean weight at the centroid. */
static void fill_points(const pyramid *cell, const kerf_quadrature *rule, long double *at_points) {
  static const double centroid[3] = {0.375, 0.375, 0.25};
  kerf_operators *made = cell->made;
  for (int q = 0; q < made->point_count; q++) {
    const int spare = q - rule->count;
    memcpy(made->points[q], spare < 0 ? rule->points[q] : centroid, sizeof centroid);
    made->weights[q] = spare < 0 ? rule->weights[q] : 1.0 / (3 * rule->count);
    if (spare < 0)
      kerf_pyramid_modes_at(cell->order, rule->points[q], at_points + q * cell->n);
    else
      at_points[q * cell->n + cell->field_count + spare] = 1 / sqrtl(made->weights[q]);
  }
}

/* product[N] = G vector[N] / 2, for a vector whose entries lie `stride` apart. */
static void weigh_by_normals(const pyramid *cell, int axis, const long double *vector, int stride,
                             long double *product) {
  memset(product, 0, cell->n * sizeof *product);
  for (int face = 0; face < FACES; face++) {
    const int m = cell->faces[face]->node_count, start = cell->starts[face];
    long double own[KERF_FACE_NODE_LIMIT];
    for (int j = 0; j < m; j++)
      own[j] = vector[(start + j) * stride] * normals[face][axis] / 2;
    if (normals[face][axis])
      kerf_matrix_multiply(m, 1, m, cell->faces[face]->mass, own, product + start);
  }
}

/* A[N][N]. */
static void fill_skew(const pyramid *cell, int axis, long double *skew) {
  const int n = cell->n, fields = cell->field_count;
  memset(skew, 0, sizeof *skew * n * n);
  kerf_pyramid_slopes(cell->order, axis, n, skew);
  for (int j = 0; j < n; j++) {
    long double weighed[KERF_NODE_LIMIT];
    if (j >= fields)
      weigh_by_normals(cell, axis, cell->modes + j, n, weighed);
    for (int i = 0; i <= j && i < fields; i++) {
      long double entry = (skew[i * n + j] - skew[j * n + i]) / 2;
      for (int node = 0; j >= fields && node < cell->starts[FACES]; node++)
        entry += cell->modes[node * n + i] * weighed[node];
      skew[i * n + j] = entry;
      skew[j * n + i] = -entry;
    }
  }
}

static kerf_status fill_derivatives(kerf_pool *pool, const pyramid *cell, kerf_error *error) {
  const int n = cell->n;
  const kerf_operators *made = cell->made;
  long double *skew = NULL, *moved = NULL, lifted[KERF_NODE_LIMIT];
  KERF_TAKE(pool, skew, n * n, error);
  KERF_TAKE(pool, moved, n * n, error);
  for (int axis = 0; axis < 3; axis++) {
    long double *derivative = made->derivatives + axis * n * n;
    fill_skew(cell, axis, skew);
    kerf_matrix_multiply_fast(n, n, n, made->inverse_vandermonde, skew, moved);
    kerf_matrix_multiply_fast(n, n, n, cell->modes, moved, derivative);
    for (int i = 0; i < n; i++) {
      weigh_by_normals(cell, axis, made->inverse_mass + i * n, 1, lifted);
      for (int j = 0; j < n; j++)
        derivative[i * n + j] += lifted[j];
    }
  }
  return KERF_OK;
}

kerf_status kerf_pyramid_create(kerf_pool *pool, int order, const kerf_operators *triangle,
                                const kerf_operators *square, kerf_operators *made,
                                kerf_error *error) {
  const int fields = kerf_pyramid_mode_count(order), n = fields + 4 * order + 4;
  pyramid cell = {order, n, fields, .faces = {triangle, triangle, triangle, triangle, square},
                  .made = made};
  for (int face = 0; face < FACES; face++)
    cell.starts[face + 1] = cell.starts[face] + cell.faces[face]->node_count;
  kerf_quadrature rule;
  KERF_TRY(kerf_quadrature_create(pool, KERF_PYRAMID, order + 1, false, &rule, error));
  *made =
      (kerf_operators){3, n, .point_count = rule.count + n - fields, .sample_count = rule.count};
  KERF_TRY(kerf_operators_take(pool, made, error));
  long double *at_points = NULL;
  KERF_TAKE(pool, at_points, made->point_count * n, error);
  KERF_TAKE(pool, cell.modes, n * n, error);
  for (int face = 0; face < BASE; face++)
    place_triangle(&cell, face);
  place_base_and_inside(&cell);
  KERF_TRY(add_spare_modes(pool, &cell, error));
  fill_points(&cell, &rule, at_points);
  KERF_TRY(kerf_operators_from_modes(pool, cell.modes, at_points, true, made, error));
  return fill_derivatives(pool, &cell, error);
}
