#include "runtime/import/kind.h"
#include "runtime/import/library.h"
#include "runtime/mesh/vector.h"

#include <stdio.h>

const shape_facts shapes[SHAPE_COUNT] = {
    [SHAPE_POINT] = {"point", "points", 0, 1, KERF_SHAPE_COUNT},
    [SHAPE_LINE] = {"line", "lines", 1, 2, KERF_LINE},
    [SHAPE_TRI] = {"tri", "triangles", 2, 3, KERF_TRI},
    [SHAPE_QUAD] = {"quad", "quadrilaterals", 2, 4, KERF_QUAD},
    [SHAPE_TET] = {"tet", "tetrahedra", 3, 4, KERF_TET},
    [SHAPE_HEX] = {"hex", "hexahedra", 3, 8, KERF_HEX},
    [SHAPE_PRISM] = {"prism", "prisms", 3, 6, KERF_SHAPE_COUNT},
    [SHAPE_PYRAMID] = {"pyramid", "pyramids", 3, 5, KERF_SHAPE_COUNT}};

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

static kerf_status make_quadrature(element_kind *kind, int type, kerf_pool *pool,
                                   kerf_error *error) {
  const int dimension = shapes[kind->shape].dimension;
  double *line = NULL, *line_weights = NULL, *weights = NULL, *gradients = NULL, (*points)[3];
  size_t length = 0, count = 0;
  int components = 0, orientations = 0;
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
  gmshModelMeshGetBasisFunctions(type, points[0], 3 * (size_t)kind->point_count, "GradLagrange",
                                 &components, &gradients, &length, &orientations, NULL, 0,
                                 library_status());
  kind->weights = weights;
  kind->gradients = gradients;
  if (length != 3 * (size_t)kind->point_count * kind->node_count)
    return KERF_REFUSE(error, "Gmsh has no basis for elements of type %d; use another order", type);
  return KERF_OK;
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
      return dimension > 0 ? make_quadrature(kind, type, pool, error) : KERF_OK;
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
  static const int types[KERF_SHAPE_COUNT][KERF_DEGREE_LIMIT] = {[KERF_TET] = {4, 11, 29},
                                                                 [KERF_HEX] = {5, 12, 92},
                                                                 [KERF_TRI] = {2, 9, 21},
                                                                 [KERF_QUAD] = {3, 10, 36},
                                                                 [KERF_LINE] = {1, 8, 26}};
  return kind_of_type(types[shape][order - 1], pool, kind, error);
}

/* Gmsh's lines, quadrilaterals and hexahedra reach from -1 to 1. */
void kind_reference(const element_kind *kind, int node, double reference[3]) {
  const kerf_shape_facts *facts = &kerf_shapes[shapes[kind->shape].cell];
  reference[1] = reference[2] = 0;
  for (int d = 0; d < facts->dimension; d++) {
    const double x = kind->references[facts->dimension * node + d];
    reference[d] = facts->simplex ? x : (1 + x) / 2;
  }
}

kerf_status kind_lattice_weights(const element_kind *kind, int degree, const double **weights,
                                 kerf_error *error) {
  static const double *known[KIND_TYPE_LIMIT][KERF_DEGREE_LIMIT + 1];
  if ((*weights = known[kind->type][degree]))
    return KERF_OK;
  const kerf_shape shape = shapes[kind->shape].cell;
  const size_t size = kerf_lattice_size(shape, degree);
  double points[KERF_MAP_NODE_LIMIT][3] = {{0}}, *values = NULL;
  size_t length = 0;
  int components = 0, orientations = 0, at[3];
  for (size_t n = 0; n < size; n++) {
    kerf_lattice_point(shape, degree, (int)n, at);
    for (int d = 0; d < kerf_shapes[shape].dimension; d++)
      points[n][d] = (kerf_shapes[shape].simplex ? at[d] : 2.0 * at[d] - degree) / degree;
  }
  gmshModelMeshGetBasisFunctions(kind->type, points[0], 3 * size, "Lagrange", &components, &values,
                                 &length, &orientations, NULL, 0, library_status());
  if (length != size * kind->node_count)
    return KERF_REFUSE(error, "Gmsh has no basis for elements of type %d; use another order",
                       kind->type);
  for (size_t i = 0; i < length; i++)
    values[i] = fabs(values[i]) > 1e-9 ? values[i] : 0;
  *weights = known[kind->type][degree] = values;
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
