#include "runtime/import/kind.h"
#include "runtime/import/library.h"
#include "runtime/mesh/vector.h"

#include <stdio.h>

const shape_facts shapes[SHAPE_COUNT] = {
    [SHAPE_POINT] = {"point", "points", 0, 1}, [SHAPE_LINE] = {"line", "lines", 1, 2},
    [SHAPE_TRI] = {"tri", "triangles", 2, 3},  [SHAPE_QUAD] = {"quad", "quadrilaterals", 2, 4},
    [SHAPE_TET] = {"tet", "tetrahedra", 3, 4}, [SHAPE_HEX] = {"hex", "hexahedra", 3, 8},
    [SHAPE_PRISM] = {"prism", "prisms", 3, 6}, [SHAPE_PYRAMID] = {"pyramid", "pyramids", 3, 5}};

enum { GMSH_LINE = 1, MOST_TYPES = 256 };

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
  kind->references = references;
  for (kind->shape = 0; kind->shape < SHAPE_COUNT; kind->shape++)
    if (shapes[kind->shape].dimension == dimension &&
        shapes[kind->shape].corner_count == corner_count && kind->node_count >= corner_count)
      return dimension > 0 ? make_quadrature(kind, type, pool, error) : KERF_OK;
  return KERF_REFUSE(error, "elements of type %d (%s) are not supported; mesh with tetrahedra",
                     type, name ? name : "unknown");
}

kerf_status kind_of_type(int type, kerf_pool *pool, const element_kind **kind, kerf_error *error) {
  static element_kind known[MOST_TYPES];
  if (type < 0 || type >= MOST_TYPES)
    return KERF_REFUSE(error, "there is no type of element %d; export the file again", type);
  *kind = &known[type];
  return known[type].node_count > 0 ? KERF_OK : describe_type(type, &known[type], pool, error);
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
