/* The operator matrices. With V[node][mode] the orthonormal basis at the nodes, the mass is
 * (V V^T)^-1, and a derivative is V' V^-1. */
#include "generator/element/element.h"

#include "generator/element/matrix.h"
#include "generator/element/nodes.h"
#include "generator/element/polynomials.h"

#include <string.h>

enum { SQUARE = 165 * 165 };

/* What building an element needs, and does not keep. */
typedef struct {
  kerf_nodes nodes;
  long double modes[SQUARE], slopes[SQUARE]; /* V and V' */
  long double inverse_mass[SQUARE], face_mass[KERF_FACE_NODE_LIMIT * KERF_FACE_NODE_LIMIT];
  long double scratch[SQUARE], product[SQUARE];
} workspace;

static int *face_row(const kerf_element *element, int face, int twist) {
  return element->face_nodes + (6 * face + twist) * element->face_node_count;
}

static void fill_nodes(kerf_element *element, workspace *work) {
  kerf_nodes_place(element->order, &work->nodes);
  for (int node = 0; node < element->node_count; node++)
    for (int axis = 0; axis < 3; axis++)
      element->nodes[node][axis] = (double)work->nodes.weights[node][axis + 1];
  for (int face = 0; face < 4; face++)
    for (int twist = 0; twist < 6; twist++)
      kerf_nodes_of_face(&work->nodes, face, twist, face_row(element, face, twist));
}

static void fill_mass(kerf_element *element, workspace *work) {
  const int n = element->node_count;
  long double *lagrange = element->inverse_vandermonde;
  for (int node = 0; node < n; node++)
    kerf_simplex_modes(3, element->order, work->nodes.weights[node], work->modes + node * n,
                       work->slopes + node * n);
  kerf_matrix_invert(n, work->modes, work->scratch, lagrange);
  kerf_matrix_multiply(n, n, n, lagrange, lagrange, work->product);
  kerf_matrix_round(n * n, work->product, element->mass);
  kerf_matrix_multiply(n, n, n, work->modes, work->modes, work->inverse_mass);
  kerf_matrix_round(n * n, work->inverse_mass, element->inverse_mass);
}

/* Exchanging vertex 1 with vertex 2 or 3 turns the first derivative into the others. */
static void fill_derivatives(kerf_element *element, workspace *work) {
  const int n = element->node_count;
  kerf_matrix_multiply(n, n, n, work->slopes, element->inverse_vandermonde, work->product);
  kerf_matrix_round(n * n, work->product, element->derivatives);
  for (int axis = 1; axis < 3; axis++) {
    int images[4] = {0, axis + 1, 2, 3}, mirror[KERF_NODE_LIMIT];
    images[axis + 1] = 1;
    for (int node = 0; node < n; node++)
      mirror[node] = kerf_nodes_move(&work->nodes, node, images);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        element->derivatives[(axis * n + mirror[i]) * n + mirror[j]] =
            element->derivatives[i * n + j];
  }
}

/* Face 3 is the reference triangle, and all faces list their nodes alike. */
static void compute_face_mass(const kerf_element *element, workspace *work) {
  const int m = element->face_node_count;
  const int *row = face_row(element, 3, 0);
  for (int j = 0; j < m; j++)
    kerf_simplex_modes(2, element->order, work->nodes.weights[row[j]], work->modes + j * m, NULL);
  kerf_matrix_invert(m, work->modes, work->scratch, work->product);
  kerf_matrix_multiply(m, m, m, work->product, work->product, work->face_mass);
}

static void fill_lift(kerf_element *element, workspace *work) {
  const int n = element->node_count, m = element->face_node_count;
  compute_face_mass(element, work);
  for (int face = 0; face < 4; face++) {
    const int *row = face_row(element, face, 0);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        work->scratch[i * m + j] = work->inverse_mass[i * n + row[j]];
    kerf_matrix_multiply(n, m, m, work->scratch, work->face_mass, work->product);
    kerf_matrix_round(n * m, work->product, element->lift + face * n * m);
  }
}

static kerf_status build(kerf_element *element, kerf_pool *temporary, kerf_error *error) {
  const int p = element->order;
  const int m = element->face_node_count = (p + 1) * (p + 2) / 2;
  const int n = element->node_count = m * (p + 3) / 3;
  element->twist_count = 6;
  for (int face = 0; face < 4; face++)
    element->face_sizes[face] = m;
  KERF_TAKE(&element->pool, element->nodes, n, error);
  element->sample_count = n;
  element->samples = element->nodes;
  KERF_TAKE(&element->pool, element->face_nodes, 4 * 6 * m, error);
  KERF_TAKE(&element->pool, element->derivatives, 3 * n * n, error);
  KERF_TAKE(&element->pool, element->mass, n * n, error);
  KERF_TAKE(&element->pool, element->inverse_mass, n * n, error);
  KERF_TAKE(&element->pool, element->lift, 4 * n * m, error);
  KERF_TAKE(&element->pool, element->inverse_vandermonde, n * n, error);
  workspace *work = NULL;
  KERF_TAKE(temporary, work, 1, error);
  fill_nodes(element, work);
  fill_mass(element, work);
  fill_derivatives(element, work);
  fill_lift(element, work);
  return KERF_OK;
}

static kerf_status check_shape(const char *shape, kerf_error *error) {
  static const char *const others[] = {"tri", "quad", "hex", "prism", "pyramid"};
  if (strcmp(shape, "tet") == 0)
    return KERF_OK;
  for (int i = 0; i < KERF_COUNT(others); i++)
    if (strcmp(shape, others[i]) == 0)
      return KERF_REFUSE(error, "element \"%s\" is not supported yet; use \"tet\"", shape);
  return KERF_REFUSE(error, "there is no element \"%s\"; use \"tet\"", shape);
}

kerf_status kerf_element_create(const char *shape, int order, kerf_element **element,
                                kerf_error *error) {
  *element = NULL;
  KERF_TRY(check_shape(shape, error));
  if (order < 1 || order > KERF_ORDER_LIMIT)
    return KERF_REFUSE(error, "order %d is out of range; use 1 to %d", order, KERF_ORDER_LIMIT);
  kerf_pool pool = {0}, temporary = {0};
  kerf_element *made = NULL;
  KERF_TAKE(&pool, made, 1, error);
  *made = (kerf_element){.pool = pool, .order = order};
  const kerf_status status = build(made, &temporary, error);
  kerf_pool_release(&temporary);
  if (status == KERF_OK)
    *element = made;
  else
    kerf_element_destroy(made);
  return status;
}

void kerf_element_destroy(kerf_element *element) {
  if (element)
    kerf_pool_release(&element->pool);
}

void kerf_element_basis(const kerf_element *element, const double point[3], double *values) {
  const int n = element->node_count;
  const long double weights[4] = {1.0L - point[0] - point[1] - point[2], point[0], point[1],
                                  point[2]};
  long double modes[KERF_NODE_LIMIT];
  kerf_simplex_modes(3, element->order, weights, modes, NULL);
  for (int node = 0; node < n; node++)
    values[node] = (double)kerf_matrix_dot(n, element->inverse_vandermonde + node * n, modes);
}
