/* Proves a cell's Jacobian positive, or finds where it is not. Its determinant is a polynomial on
 * the unit square or cube, which every other shape is a collapse of. The polynomial lies between
 * its Bernstein coefficients, equals them at the corners, and they close in on it as the cube is
 * halved (Johnen, Remacle and Geuzaine's test). */
#include "runtime/import/check.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/vector.h"

/* Of the greatest determinant in the cell: the least that counts as positive. */
static const double LEAST = 1e-9;

enum { WIDEST = 3 * KERF_DEGREE_LIMIT, MOST_POINTS = WIDEST * WIDEST * WIDEST, HALVINGS = 7 };

typedef struct {
  const kerf_mesh *mesh;
  kerf_shape shape;
  int dimension, width, count; /* width is the degree along an axis, plus 1 */
  int strides[3];
  double to_bernstein[WIDEST][WIDEST];         /* from the values at sample_point */
  double (*gradients)[KERF_MAP_NODE_LIMIT][3]; /* [point][node] */
} prover;

/* At its apex, a pyramid's Jacobian depends on the way there, so its points stop short of that. */
static double sample_point(const prover *test, int i) {
  return (double)i / (test->width - (test->shape != KERF_PYRAMID));
}

/* Gauss and Jordan's elimination. The matrix is totally positive, so it needs no pivoting. */
static void invert_collocation(prover *test) {
  const int n = test->width;
  double rows[WIDEST][WIDEST] = {{0}}, (*inverse)[WIDEST] = test->to_bernstein;
  for (int i = 0; i < n; i++) {
    const double t = sample_point(test, i);
    rows[i][0] = inverse[i][i] = 1;
    for (int degree = 1; degree < n; degree++)
      for (int j = degree; j >= 0; j--)
        rows[i][j] = (1 - t) * rows[i][j] + (j > 0 ? t * rows[i][j - 1] : 0);
  }
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      const double factor = (rows[i][k] - (i == k)) / rows[k][k];
      for (int j = 0; j < n; j++) {
        rows[i][j] -= factor * rows[k][j];
        inverse[i][j] -= factor * inverse[k][j];
      }
    }
}

/* Takes a point of the unit cube to the reference cell. */
static void collapse(kerf_shape shape, double x[3]) {
  if (kerf_shapes[shape].simplex || shape == KERF_PRISM)
    x[1] *= 1 - x[0];
  if (kerf_shapes[shape].simplex)
    x[2] *= 1 - x[0] - x[1];
  for (int d = 0; d < 2 && shape == KERF_PYRAMID; d++)
    x[d] *= 1 - x[2];
}

static kerf_status prepare(prover *test, kerf_pool *pool, kerf_error *error) {
  const kerf_mesh *mesh = test->mesh;
  const bool simplex = kerf_shapes[test->shape].simplex;
  test->dimension = kerf_mesh_dimension(mesh);
  test->width = simplex ? test->dimension * (mesh->degree - 1) + 1 : test->dimension * mesh->degree;
  test->count = 1;
  for (int d = 0; d < test->dimension; d++, test->count *= test->width)
    test->strides[d] = test->count;
  invert_collocation(test);
  KERF_TAKE(pool, test->gradients, test->count, error);
  for (int p = 0; p < test->count; p++) {
    double steps[3] = {0}, values[KERF_MAP_NODE_LIMIT];
    for (int d = 0; d < test->dimension; d++)
      steps[d] = sample_point(test, p / test->strides[d] % test->width);
    collapse(test->shape, steps);
    for (int d = 0; d < 3; d++)
      steps[d] *= mesh->degree;
    kerf_basis(test->shape, mesh->degree, steps, values, test->gradients[p]);
  }
  return KERF_OK;
}

/* Returns the greatest. */
static double sample_determinants(const prover *test, kerf_index cell, double *values) {
  double nodes[KERF_MAP_NODE_LIMIT][3], greatest = 0;
  const int count = kerf_mesh_map_nodes(test->mesh, cell, nodes);
  for (int n = 1; n < count; n++)
    vector_subtract(nodes[n], nodes[0], nodes[n]);
  for (int p = 0; p < test->count; p++) {
    double columns[3][3] = {{0}, {0}, {0, 0, test->dimension == 2}};
    for (int n = 1; n < count; n++)
      for (int i = 0; i < 3; i++)
        for (int d = 0; d < 3; d++)
          columns[i][d] += test->gradients[p][n][i] * nodes[n][d];
    values[p] = vector_triple(columns[0], columns[1], columns[2]);
    greatest = values[p] > greatest ? values[p] : greatest;
  }
  return greatest;
}

/* Where line number `line` along an axis begins. */
static int line_start(const prover *test, int axis, int line) {
  const int stride = test->strides[axis];
  return line % stride + line / stride * stride * test->width;
}

static void to_bernstein(const prover *test, double *values) {
  for (int axis = 0; axis < test->dimension; axis++)
    for (int line = 0; line < test->count / test->width; line++) {
      double *own = values + line_start(test, axis, line), sums[WIDEST] = {0};
      for (int i = 0; i < test->width; i++)
        for (int j = 0; j < test->width; j++)
          sums[i] += test->to_bernstein[i][j] * own[j * test->strides[axis]];
      for (int i = 0; i < test->width; i++)
        own[i * test->strides[axis]] = sums[i];
    }
}

/* De Casteljau's steps leave the upper half in place of the whole. */
static void halve(const prover *test, int axis, double *whole, double *lower) {
  const int stride = test->strides[axis];
  for (int line = 0; line < test->count / test->width; line++) {
    const int start = line_start(test, axis, line);
    for (int i = 0; i < test->width; i++) {
      lower[start + i * stride] = whole[start];
      for (int j = 0, at = start; j < test->width - 1 - i; j++, at += stride)
        whole[at] = (whole[at] + whole[at + stride]) / 2;
    }
  }
}

/* A value of the polynomial that is at most `least`, or else infinity. Spoils the coefficients. */
static double find_low(const prover *test, double *coefficients, double least, int depth) {
  bool proven = true;
  for (int p = 0; p < test->count; p++)
    proven = proven && coefficients[p] > least;
  if (proven)
    return INFINITY;
  for (int corner = 0; corner < 1 << test->dimension; corner++) {
    int at = 0;
    for (int d = 0; d < test->dimension; d++)
      at += (corner >> d & 1) * (test->width - 1) * test->strides[d];
    if (!(coefficients[at] > least))
      return coefficients[at];
  }
  if (depth == HALVINGS * test->dimension)
    return INFINITY;
  double lower[MOST_POINTS] = {0};
  halve(test, depth % test->dimension, coefficients, lower);
  const double low = find_low(test, lower, least, depth + 1);
  return low != INFINITY ? low : find_low(test, coefficients, least, depth + 1);
}

static kerf_status refuse_tangle(const import_job *job, const kerf_mesh *mesh, kerf_index cell,
                                 double ratio) {
  const char *remedy = mesh->degree == 1  ? "so that every corner is convex"
                       : job->curved_here ? "as Gmsh cannot untangle it"
                                          : "or with Mesh.HighOrderOptimize = 1 in Gmsh";
  double at[3];
  kerf_mesh_cell_centre(mesh, cell, at);
  return KERF_REFUSE(job->error,
                     CELL_AT " is tangled: its Jacobian falls to %.2g of its greatest value, and "
                             "must stay positive; mesh again, more finely there, %s",
                     mesh->cell_tags[cell], at[0], at[1], at[2], fabs(ratio) > LEAST ? ratio : 0,
                     remedy);
}

kerf_status check_tangles(import_job *job, const kerf_mesh *mesh) {
  prover provers[KERF_SHAPE_COUNT] = {0};
  double values[MOST_POINTS] = {0};
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const kerf_shape shape = kerf_mesh_shape(mesh, c);
    prover *test = &provers[shape];
    if ((kerf_shapes[shape].simplex && mesh->degree == 1) || kerf_mesh_is_affine(mesh, c))
      continue;
    if (!test->mesh) {
      *test = (prover){.mesh = mesh, .shape = shape, .strides = {1, 1, 1}};
      KERF_TRY(prepare(test, &job->pool, job->error));
    }
    const double greatest = sample_determinants(test, c, values);
    to_bernstein(test, values);
    const double low = find_low(test, values, LEAST * greatest, 0);
    job->tangled = low != INFINITY;
    if (job->tangled)
      return refuse_tangle(job, mesh, c, low / greatest);
  }
  return KERF_OK;
}
