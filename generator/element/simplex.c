/* The operators of a simplex. With V[node][mode] the orthonormal basis at the nodes, a derivative
 * is V' V^-1. */
#include "generator/element/matrix.h"
#include "generator/element/operators.h"
#include "generator/element/polynomials.h"

typedef struct {
  int order;
  kerf_nodes nodes;
  long double *modes, *slopes; /* V and V' */
  long double *at_points;
} workspace;

static void fill_nodes(workspace *work, kerf_operators *made) {
  const int n = made->node_count;
  for (int node = 0; node < n; node++) {
    for (int axis = 0; axis < 3; axis++)
      made->nodes[node][axis] = work->nodes.weights[node][axis + 1];
    kerf_simplex_modes(made->dimension, work->order, work->nodes.weights[node],
                       work->modes + node * n, work->slopes + node * n);
  }
}

/* Exchanging vertex 1 with vertex 2 or 3 turns the first derivative into the others. */
static void fill_derivatives(const workspace *work, kerf_operators *made) {
  const int n = made->node_count;
  kerf_matrix_multiply(n, n, n, work->slopes, made->inverse_vandermonde, made->derivatives);
  for (int axis = 1; axis < made->dimension; axis++) {
    int images[4] = {0, axis + 1, 2, 3}, mirror[KERF_NODE_LIMIT];
    images[axis + 1] = 1;
    for (int node = 0; node < n; node++)
      mirror[node] = kerf_nodes_move(&work->nodes, node, images);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        made->derivatives[(axis * n + mirror[i]) * n + mirror[j]] = made->derivatives[i * n + j];
  }
}

static void fill_points(const kerf_quadrature *rule, workspace *work, kerf_operators *made) {
  const int n = made->node_count, count = rule->count;
  for (int q = 0; q < count; q++) {
    const double *x = rule->points[q];
    const long double weights[4] = {1.0L - x[0] - x[1] - x[2], x[0], x[1], x[2]};
    kerf_simplex_modes(made->dimension, work->order, weights, work->at_points + q * n, NULL);
    made->weights[q] = rule->weights[q];
  }
  made->points = rule->points;
}

kerf_status kerf_simplex_create(kerf_pool *pool, kerf_numbering numbering, int order,
                                kerf_operators *made, kerf_error *error) {
  const kerf_shape shape = numbering == KERF_ALONG_LINE           ? KERF_LINE
                           : numbering == KERF_RISING_TETRAHEDRON ? KERF_TET
                                                                  : KERF_TRI;
  const int n = kerf_lattice_size(shape, order);
  kerf_quadrature rule;
  KERF_TRY(kerf_quadrature_compact(pool, shape, order, &rule, error));
  *made = (kerf_operators){kerf_shapes[shape].dimension, n, .point_count = rule.count};
  KERF_TRY(kerf_operators_take(pool, made, error));
  workspace *work = NULL;
  KERF_TAKE(pool, work, 1, error);
  KERF_TAKE(pool, work->modes, n * n, error);
  KERF_TAKE(pool, work->slopes, n * n, error);
  KERF_TAKE(pool, work->at_points, rule.count * n, error);
  work->order = order;
  kerf_nodes_place(numbering, order, &work->nodes);
  fill_nodes(work, made);
  fill_points(&rule, work, made);
  KERF_TRY(kerf_operators_from_modes(pool, work->modes, work->at_points, false, made, error));
  fill_derivatives(work, made);
  return KERF_OK;
}
