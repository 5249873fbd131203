#include "runtime/import/kind.h"
#include "runtime/import/lattice.h"
#include "runtime/import/library.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/vector.h"

#include <stdio.h>

const shape_facts shapes[SHAPE_COUNT] = {
    [SHAPE_POINT] = {"point", "points", 0, 1, KERF_SHAPE_COUNT},
    [SHAPE_LINE] = {"line", "lines", 1, 2, KERF_LINE},
    [SHAPE_TRI] = {"tri", "triangles", 2, 3, KERF_TRI},
    [SHAPE_QUAD] = {"quad", "quadrilaterals", 2, 4, KERF_QUAD},
    [SHAPE_TET] = {"tet", "tetrahedra", 3, 4, KERF_TET},
    [SHAPE_HEX] = {"hex", "hexahedra", 3, 8, KERF_HEX},
    [SHAPE_PRISM] = {"prism", "prisms", 3, 6, KERF_PRISM},
    [SHAPE_PYRAMID] = {"pyramid", "pyramids", 3, 5, KERF_PYRAMID}};

enum { GMSH_LINE = 1 };

/* Moves a point of [-1, 1]^3 onto Gmsh's reference element. Returns the map's determinant. Gmsh's
 * own rule for pyramids is wrong in version 4.8, and this serves every shape alike. */
static double collapse(element_shape shape, double x[3]) {
  double determinant = 1;
  if (shape == SHAPE_TRI || shape == SHAPE_PRISM || shape == SHAPE_TET) {
    x[1] = (1 + x[1]) / 2;
    x[0] = (1 + x[0]) / 2 * (1 - x[1]);
    determinant *= (1 - x[1]) / 4;
  }
  if (shape == SHAPE_TET || shape == SHAPE_PYRAMID) {
    x[2] = (1 + x[2]) / 2;
    x[0] *= 1 - x[2];
    x[1] *= 1 - x[2];
    determinant *= (1 - x[2]) * (1 - x[2]) / 2;
  }
  return determinant;
}

/* Gmsh's lines and squares reach from -1 to 1, and its pyramid has the apex over the middle.
 * Returns the map's determinant. */
static double from_gmsh(kerf_shape shape, const double *x, double reference[3]) {
  double determinant = 1;
  reference[1] = reference[2] = 0;
  for (int d = 0; d < kerf_shapes[shape].dimension; d++) {
    const bool kept = kerf_shapes[shape].simplex || (shape == KERF_PRISM && d < 2) ||
                      (shape == KERF_PYRAMID && d == 2);
    reference[d] = kept ? x[d] : (1 + x[d] - (shape == KERF_PYRAMID ? x[2] : 0)) / 2;
    determinant /= kept ? 1 : 2;
  }
  return determinant;
}

void kind_reference(const element_kind *kind, int node, double reference[3]) {
  from_gmsh(kind_shape(kind), kind->references + shapes[kind->shape].dimension * node, reference);
}

int kind_lattice_node(const element_kind *kind, int node) {
  double reference[3] = {0};
  int point[3];
  kind_reference(kind, node, reference);
  for (int d = 0; d < 3; d++)
    point[d] = (int)lround(kind->order * reference[d]);
  return kerf_lattice_node(kind_shape(kind), kind->order, point);
}

/* Adds the weights that put a node where the straight element has it. */
static void add_straight(const element_kind *kind, const lattice_node *node, double factor,
                         double *row) {
  for (int i = 0; i < node->corner_count; i++)
    row[kind_corner(kind, node->corners[i])] += factor * node->weights[i];
}

/* Gmsh's own serendipity bases of order 3 will not do: its triangles lack a quadratic term, and its
 * pyramid's does not interpolate. */
static kerf_status make_completion(element_kind *kind, kerf_pool *pool, kerf_error *error) {
  const kerf_shape shape = kind_shape(kind);
  const int size = kerf_lattice_size(shape, kind->order), count = kind->node_count;
  const lattice_node *lattice = lattice_of(shape, kind->order);
  int places[KERF_MAP_NODE_LIMIT];
  bool given[KERF_MAP_NODE_LIMIT] = {false};
  double *rows = NULL;
  KERF_TAKE(pool, rows, (size_t)size * count, error);
  for (int m = 0; m < count; m++) {
    places[m] = kind_lattice_node(kind, m);
    given[places[m]] = true;
    rows[places[m] * count + m] = 1;
  }
  for (int n = 0; n < size; n++) {
    if (given[n])
      continue;
    add_straight(kind, &lattice[n], 1, &rows[n * count]);
    for (int m = shapes[kind->shape].corner_count; m < count; m++) {
      const double share = lattice_share(shape, kind->order, &lattice[places[m]], &lattice[n]);
      rows[n * count + m] += share;
      add_straight(kind, &lattice[places[m]], -share, &rows[n * count]);
    }
  }
  kind->completion = rows;
  return KERF_OK;
}

/* Of the basis that a kerf_mesh will have, by its reference coordinates. */
static kerf_status own_gradients(element_kind *kind, double (*points)[3], double *weights,
                                 kerf_pool *pool, kerf_error *error) {
  const int count = kind->node_count, order = kind->order;
  double(*gradients)[3], values[KERF_MAP_NODE_LIMIT], full[KERF_MAP_NODE_LIMIT][3], r[3];
  KERF_TRY(make_completion(kind, pool, error));
  KERF_TAKE(pool, gradients, (size_t)kind->point_count * count, error);
  for (int q = 0; q < kind->point_count; q++) {
    weights[q] *= from_gmsh(kind_shape(kind), points[q], r);
    const int size = kerf_basis(kind_shape(kind), order,
                                (double[]){order * r[0], order * r[1], order * r[2]}, values, full);
    for (int i = 0; i < size * count; i++)
      for (int d = 0; d < 3; d++)
        gradients[q * count + i % count][d] += kind->completion[i] * full[i / count][d];
  }
  kind->gradients = gradients[0];
  return KERF_OK;
}

static kerf_status gmsh_gradients(element_kind *kind, double (*points)[3], kerf_error *error) {
  double *gradients = NULL;
  size_t length = 0;
  int components = 0, orientations = 0;
  if (kind->shape != SHAPE_PYRAMID ||
      kind->node_count == kerf_lattice_size(KERF_PYRAMID, kind->order))
    gmshModelMeshGetBasisFunctions(kind->type, points[0], 3 * (size_t)kind->point_count,
                                   "GradLagrange", &components, &gradients, &length, &orientations,
                                   NULL, 0, library_status());
  kind->gradients = gradients;
  if (length != 3 * (size_t)kind->point_count * kind->node_count)
    return KERF_REFUSE(error, "Gmsh has no basis for elements of type %d; use another order",
                       kind->type);
  return KERF_OK;
}

static kerf_status make_quadrature(element_kind *kind, kerf_pool *pool, kerf_error *error) {
  const int dimension = shapes[kind->shape].dimension;
  double *line = NULL, *line_weights = NULL, *weights = NULL, (*points)[3];
  size_t length = 0, count = 0;
  char rule[32];
  snprintf(rule, sizeof rule, "Gauss%d", 3 * kind->order);
  gmshModelMeshGetIntegrationPoints(GMSH_LINE, rule, &line, &length, &line_weights, &count,
                                    library_status());
  kind->point_count = (int)lround(pow((double)count, dimension));
  KERF_TAKE(pool, points, kind->point_count, error);
  KERF_TAKE(pool, weights, kind->point_count, error);
  for (int q = 0; q < kind->point_count; q++) {
    weights[q] = 1;
    for (int d = 0, rest = q; d < dimension; d++, rest /= (int)count) {
      points[q][d] = line[3 * (rest % count)];
      weights[q] *= line_weights[rest % count];
    }
    weights[q] *= collapse(kind->shape, points[q]);
  }
  kind->weights = weights;
  return kind->order <= KERF_DEGREE_LIMIT ? own_gradients(kind, points, weights, pool, error)
                                          : gmsh_gradients(kind, points, error);
}

static kerf_status describe_type(int type, element_kind *kind, kerf_pool *pool, kerf_error *error) {
  char *name = NULL;
  double *references = NULL;
  size_t length = 0;
  int dimension = -1, corner_count = 0;
  gmshModelMeshGetElementProperties(type, &name, &dimension, &kind->order, &kind->node_count,
                                    &references, &length, &corner_count, library_status());
  kind->type = type;
  kind->references = references;
  for (kind->shape = 0; kind->shape < SHAPE_COUNT; kind->shape++)
    if (shapes[kind->shape].dimension == dimension &&
        shapes[kind->shape].corner_count == corner_count && kind->node_count >= corner_count)
      return dimension > 0 ? make_quadrature(kind, pool, error) : KERF_OK;
  return KERF_REFUSE(error, "elements of type %d (%s) are not supported; mesh with tetrahedra",
                     type, name ? name : "unknown");
}

kerf_status kind_of_type(int type, kerf_pool *pool, const element_kind **kind, kerf_error *error) {
  static element_kind known[KIND_TYPE_LIMIT];
  if (type < 0 || type >= KIND_TYPE_LIMIT)
    return KERF_REFUSE(error, "there is no type of element %d; export the file again", type);
  *kind = &known[type];
  return known[type].node_count > 0 ? KERF_OK : describe_type(type, &known[type], pool, error);
}

kerf_status kind_of_cell(kerf_shape shape, int order, kerf_pool *pool, const element_kind **kind,
                         kerf_error *error) {
  static const int types[KERF_SHAPE_COUNT][KERF_DEGREE_LIMIT] = {
      [KERF_TET] = {4, 11, 29},     [KERF_HEX] = {5, 12, 92}, [KERF_TRI] = {2, 9, 21},
      [KERF_QUAD] = {3, 10, 36},    [KERF_LINE] = {1, 8, 26}, [KERF_PRISM] = {6, 13, 90},
      [KERF_PYRAMID] = {7, 14, 118}};
  return kind_of_type(types[shape][order - 1], pool, kind, error);
}

kerf_status kind_lattice_weights(const element_kind *kind, int degree, kerf_pool *pool,
                                 const double **weights, kerf_error *error) {
  static const double *known[KIND_TYPE_LIMIT][KERF_DEGREE_LIMIT + 1];
  if ((*weights = known[kind->type][degree]))
    return KERF_OK;
  const kerf_shape shape = kind_shape(kind);
  const int size = kerf_lattice_size(shape, degree), count = kind->node_count;
  double *rows = NULL, values[KERF_MAP_NODE_LIMIT], steps[3];
  KERF_TAKE(pool, rows, (size_t)size * count, error);
  for (int n = 0; n < size; n++) {
    for (int d = 0; d < 3; d++)
      steps[d] = (double)(kind->order * lattice_of(shape, degree)[n].point[d]) / degree;
    const int own = kerf_basis(shape, kind->order, steps, values, NULL);
    for (int i = 0; i < own * count; i++)
      rows[n * count + i % count] += values[i / count] * kind->completion[i];
  }
  for (int i = 0; i < size * count; i++)
    rows[i] = fabs(rows[i]) > 1e-9 ? rows[i] : 0;
  *weights = known[kind->type][degree] = rows;
  return KERF_OK;
}

static double spanned_measure(int dimension, double tangents[3][3]) {
  double normal[3];
  vector_cross(tangents[0], tangents[1], normal);
  if (dimension == 3)
    return vector_dot(normal, tangents[2]);
  return vector_length(dimension == 2 ? normal : tangents[0]);
}

double kind_measure(const element_kind *kind, const double (*positions)[3],
                    const kerf_index *nodes) {
  const double *gradient = kind->gradients;
  double measure = 0;
  for (int q = 0; q < kind->point_count; q++) {
    double tangents[3][3] = {{0}}, offset[3];
    for (int n = 0; n < kind->node_count; n++, gradient += 3) {
      vector_subtract(positions[nodes[n]], positions[nodes[0]], offset);
      for (int r = 0; r < 3; r++)
        for (int d = 0; d < 3; d++)
          tangents[r][d] += gradient[r] * offset[d];
    }
    measure += kind->weights[q] * spanned_measure(shapes[kind->shape].dimension, tangents);
  }
  return fabs(measure);
}
