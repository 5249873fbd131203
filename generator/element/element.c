/* What all shapes share: an element is its operators, rounded, and joined to those of its faces. */
#include "generator/element/element.h"

#include "generator/element/matrix.h"
#include "generator/element/operators.h"
#include "generator/element/polynomials.h"
#include "generator/element/pyramid_modes.h"

#include <kerf/mesh.h>
#include <math.h>
#include <string.h>

/* What building an element needs, and does not keep. A triangle here is numbered as a face. */
typedef struct {
  kerf_pool pool;
  kerf_operators end, line, triangle, square, cell;
} workspace;

static kerf_status make_faces(int order, workspace *work, kerf_error *error) {
  work->end.node_count = 1;
  KERF_TRY(kerf_operators_take(&work->pool, &work->end, error));
  work->end.mass[0] = 1;
  KERF_TRY(kerf_simplex_create(&work->pool, KERF_ALONG_LINE, order, &work->line, error));
  KERF_TRY(kerf_simplex_create(&work->pool, KERF_RISING_TRIANGLE, order, &work->triangle, error));
  return kerf_product_create(&work->pool, &work->line, &work->line, false, &work->square, error);
}

static kerf_status make_cell(kerf_shape shape, int order, workspace *work, kerf_error *error) {
  kerf_pool *pool = &work->pool;
  kerf_operators base;
  switch (shape) {
  case KERF_TET:
    return kerf_simplex_create(pool, KERF_RISING_TETRAHEDRON, order, &work->cell, error);
  case KERF_TRI:
    return kerf_simplex_create(pool, KERF_AROUND_TRIANGLE, order, &work->cell, error);
  case KERF_HEX:
    return kerf_product_create(pool, &work->square, &work->line, false, &work->cell, error);
  case KERF_PRISM:
    KERF_TRY(kerf_simplex_create(pool, KERF_AROUND_TRIANGLE, order, &base, error));
    return kerf_product_create(pool, &base, &work->line, true, &work->cell, error);
  case KERF_PYRAMID:
    return kerf_pyramid_create(pool, order, &work->triangle, &work->square, &work->cell, error);
  default:
    work->cell = shape == KERF_QUAD ? work->square : work->line;
    return KERF_OK;
  }
}

static kerf_status keep(kerf_element *element, int count, const long double *entries, double **kept,
                        kerf_error *error) {
  KERF_TAKE(&element->pool, *kept, count, error);
  kerf_matrix_round(count, entries, *kept);
  return KERF_OK;
}

static kerf_status keep_matrices(kerf_element *element, const kerf_operators *cell,
                                 kerf_error *error) {
  const int n = element->node_count = cell->node_count;
  KERF_TAKE(&element->pool, element->nodes, n, error);
  for (int i = 0; i < 3 * n; i++)
    element->nodes[i / 3][i % 3] = (double)cell->nodes[i / 3][i % 3];
  KERF_TRY(keep(element, cell->dimension * n * n, cell->derivatives, &element->derivatives, error));
  KERF_TRY(keep(element, n * n, cell->mass, &element->mass, error));
  KERF_TRY(keep(element, n * n, cell->inverse_mass, &element->inverse_mass, error));
  if (element->line)
    return KERF_OK;
  KERF_TAKE(&element->pool, element->inverse_vandermonde, n * n, error);
  memcpy(element->inverse_vandermonde, cell->inverse_vandermonde, sizeof(long double) * n * n);
  return KERF_OK;
}

static kerf_status keep_points(kerf_element *element, const kerf_operators *cell,
                               kerf_error *error) {
  const int n = cell->node_count, count = element->point_count = cell->point_count;
  KERF_TAKE(&element->pool, element->points, count, error);
  memcpy(element->points, cell->points, count * sizeof *cell->points);
  KERF_TRY(keep(element, count, cell->weights, &element->weights, error));
  KERF_TRY(keep(element, count * n, cell->to_points, &element->to_points, error));
  KERF_TRY(keep(element, n * count, cell->from_points, &element->from_points, error));
  const int samples = element->sample_count = cell->sample_count ? cell->sample_count : n;
  element->samples = cell->sample_count ? element->points : element->nodes;
  if (!cell->sample_count)
    return KERF_OK;
  KERF_TAKE(&element->pool, element->from_samples, n * samples, error);
  for (int i = 0; i < n * samples; i++)
    element->from_samples[i] = element->from_points[i / samples * count + i % samples];
  return KERF_OK;
}

static const kerf_operators *face_of(const workspace *work, kerf_shape shape, int face) {
  const kerf_shape own = kerf_face_shape(shape, face);
  return shape == KERF_LINE ? &work->end
         : own == KERF_LINE ? &work->line
         : own == KERF_TRI  ? &work->triangle
                            : &work->square;
}

/* The first node from `start` on that lies at a place. Distinct nodes are over 1e-2 apart. */
static int node_at(const kerf_element *element, int start, const long double place[3]) {
  int node = start;
  for (; node < element->node_count - 1; node++) {
    const double *x = element->nodes[node];
    if (fabsl(x[0] - place[0]) + fabsl(x[1] - place[1]) + fabsl(x[2] - place[2]) < 1e-9)
      break;
  }
  return node;
}

/* Lays the face's own nodes on the cell, from the corners that the twist gives them. */
static void list_face(kerf_element *element, const kerf_operators *own, int face, int twist) {
  const kerf_shape shape = element->shape, face_shape = kerf_face_shape(shape, face);
  const int m = element->face_node_count, last = kerf_twist_count(face_shape) - 1;
  int *row = element->face_nodes + (face * element->twist_count + twist) * m;
  int corners[3][3] = {{face}};
  for (int c = 0; shape != KERF_LINE && c <= own->dimension; c++) {
    const int corner = kerf_twist_corner(face_shape, twist < last ? twist : last, c);
    kerf_lattice_point(shape, 1, kerf_shapes[shape].face_corners[face][corner], corners[c]);
  }
  for (int j = 0; j < m; j++) {
    const long double *x = own->nodes[j < own->node_count ? j : own->node_count - 1];
    long double place[3];
    for (int d = 0; d < 3; d++)
      place[d] = corners[0][d] + x[0] * (corners[1][d] - corners[0][d]) +
                 x[1] * (corners[2][d] - corners[0][d]);
    row[j] = node_at(element, shape == KERF_PYRAMID ? face * element->face_sizes[0] : 0, place);
  }
}

static kerf_status lift_face(kerf_element *element, workspace *work, int face, kerf_error *error) {
  const kerf_operators *own = face_of(work, element->shape, face);
  const int n = element->node_count, m = element->face_node_count, size = own->node_count;
  const int *row = kerf_element_face(element, face, 0);
  long double *mass = NULL, *columns = NULL, *lift = NULL;
  KERF_TAKE(&work->pool, mass, m * m, error);
  KERF_TAKE(&work->pool, columns, n * m, error);
  KERF_TAKE(&work->pool, lift, n * m, error);
  for (int j = 0; j < size; j++) {
    memcpy(mass + j * m, own->mass + j * size, size * sizeof *mass);
    for (int i = 0; i < n; i++)
      columns[i * m + j] = work->cell.inverse_mass[i * n + row[j]];
  }
  kerf_matrix_multiply(n, m, m, columns, mass, lift);
  kerf_matrix_round(m * m, mass, element->face_mass + face * m * m);
  kerf_matrix_round(n * m, lift, element->lift + face * n * m);
  return KERF_OK;
}

static kerf_status join_faces(kerf_element *element, workspace *work, kerf_error *error) {
  const kerf_shape shape = element->shape;
  const int faces = shape == KERF_LINE ? 2 : kerf_shapes[shape].face_count;
  for (int face = 0; face < faces; face++) {
    const int size = element->face_sizes[face] = face_of(work, shape, face)->node_count;
    if (size > element->face_node_count) {
      element->face_node_count = size;
      element->twist_count = size == 1 ? 1 : kerf_twist_count(kerf_face_shape(shape, face));
    }
  }
  const int m = element->face_node_count;
  KERF_TAKE(&element->pool, element->face_nodes, faces * element->twist_count * m, error);
  KERF_TAKE(&element->pool, element->face_mass, faces * m * m, error);
  KERF_TAKE(&element->pool, element->lift, faces * element->node_count * m, error);
  for (int face = 0; face < faces; face++) {
    for (int twist = 0; twist < element->twist_count; twist++)
      list_face(element, face_of(work, shape, face), face, twist);
    KERF_TRY(lift_face(element, work, face, error));
  }
  return KERF_OK;
}

static kerf_status fill(kerf_element *element, workspace *work, kerf_error *error) {
  KERF_TRY(make_cell(element->shape, element->order, work, error));
  KERF_TRY(keep_matrices(element, &work->cell, error));
  KERF_TRY(keep_points(element, &work->cell, error));
  return join_faces(element, work, error);
}

static void release(void *element) {
  kerf_element_destroy(element);
}

static kerf_status build(kerf_element *element, workspace *work, kerf_error *error) {
  KERF_TRY(make_faces(element->order, work, error));
  if (element->shape == KERF_QUAD || element->shape == KERF_HEX) {
    kerf_element *line = NULL;
    KERF_TAKE(&element->pool, line, 1, error);
    KERF_TRY(kerf_pool_defer(&element->pool, release, line, error));
    *line = (kerf_element){.shape = KERF_LINE, .order = element->order};
    element->line = line;
    KERF_TRY(fill(line, work, error));
  }
  return fill(element, work, error);
}

kerf_status kerf_element_create(const char *shape, int order, kerf_element **element,
                                kerf_error *error) {
  *element = NULL;
  kerf_shape named;
  if (!kerf_shape_named(shape, &named))
    return KERF_REFUSE(error,
                       "there is no element \"%s\"; use \"tet\", \"hex\", \"prism\", \"pyramid\", "
                       "\"tri\" or \"quad\"",
                       shape);
  if (order < 1 || order > KERF_ORDER_LIMIT)
    return KERF_REFUSE(error, "order %d is out of range; use 1 to %d", order, KERF_ORDER_LIMIT);
  kerf_pool pool = {0};
  kerf_element *made = NULL;
  KERF_TAKE(&pool, made, 1, error);
  *made = (kerf_element){.pool = pool, .shape = named, .order = order};
  workspace work = {0};
  const kerf_status status = build(made, &work, error);
  kerf_pool_release(&work.pool);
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

static void simplex_modes(int dimension, int order, const double *x, long double *modes) {
  long double weights[4] = {1};
  for (int d = 0; d < dimension; d++) {
    weights[d + 1] = x[d];
    weights[0] -= x[d];
  }
  kerf_simplex_modes(dimension, order, weights, modes, NULL);
}

static void prism_modes(int order, const double point[3], long double *modes) {
  const int count = kerf_lattice_size(KERF_TRI, order);
  long double across[KERF_FACE_NODE_LIMIT], along[KERF_ORDER_LIMIT + 1];
  simplex_modes(2, order, point, across);
  simplex_modes(1, order, point + 2, along);
  for (int i = 0; i < count * (order + 1); i++)
    modes[i] = across[i % count] * along[i / count];
}

static void modal_basis(const kerf_element *element, const double *point, double *values) {
  const int count = element->node_count;
  long double modes[KERF_NODE_LIMIT];
  memset(modes, 0, count * sizeof *modes); /* a pyramid's last ones are no part of the field */
  if (element->shape == KERF_PYRAMID)
    kerf_pyramid_modes_at(element->order, point, modes);
  else if (element->shape == KERF_PRISM)
    prism_modes(element->order, point, modes);
  else
    simplex_modes(kerf_shapes[element->shape].dimension, element->order, point, modes);
  for (int node = 0; node < element->node_count; node++)
    values[node] =
        (double)kerf_matrix_dot(count, element->inverse_vandermonde + node * count, modes);
}

void kerf_element_basis(const kerf_element *element, const double point[3], double *values) {
  if (!element->line) {
    modal_basis(element, point, values);
    return;
  }
  const int n = element->order + 1;
  double factors[3][KERF_ORDER_LIMIT + 1] = {{1}, {1}, {1}};
  for (int d = 0; d < kerf_shapes[element->shape].dimension; d++)
    modal_basis(element->line, point + d, factors[d]);
  for (int node = 0; node < element->node_count; node++)
    values[node] = factors[0][node % n] * factors[1][node / n % n] * factors[2][node / n / n];
}
