#include "tests/runtime/operator/reference.h"

#include <math.h>

enum { NODE_LIMIT = (KERF_ORDER_LIMIT + 1) * (KERF_ORDER_LIMIT + 1) * (KERF_ORDER_LIMIT + 1) };
static const double step = 1e-40;

const double reference_parameters[2] = {1.5, 0.75};

static void transport(const double x[3], double complex s[][4], double complex f[][4]) {
  const double k = reference_parameters[0] * (1 + x[0] * x[1]);
  f[0][0] = reference_parameters[1] * s[0][0] + s[0][1] - 2 * s[0][2] + s[0][3] / 2;
  f[0][1] = k * s[0][1] + s[0][0] / 3;
  f[0][2] = k * s[0][2] + s[0][3];
  f[0][3] = k * s[0][3];
}

/* Returns the determinant. */
static double complex cofactors(double complex m[3][3], double complex c[3][3]) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      c[i][j] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
  return m[0][0] * c[0][0] + m[0][1] * c[0][1] + m[0][2] * c[0][2];
}

/* The stress is mu F + (lambda log J - mu) F^-T. */
static void solid(const double x[3], double complex s[][4], double complex f[][4]) {
  const double lambda = reference_parameters[0], mu = reference_parameters[1];
  double complex F[3][3], C[3][3];
  for (int i = 0; i < 9; i++)
    F[i / 3][i % 3] = s[i / 3][1 + i % 3] + (i / 3 == i % 3);
  const double complex J = cofactors(F, C), pressure = (lambda * clog(J) - mu) / J;
  for (int c = 0; c < 3; c++) {
    f[c][0] = s[c][0] * s[(c + 1) % 3][0] - x[c];
    for (int d = 0; d < 3; d++)
      f[c][1 + d] = mu * F[c][d] + pressure * C[c][d];
  }
}

static void functions(const double x[3], double complex s[][4], double complex f[][4]) {
  const double complex u = 10 * s[0][0], *g = s[0] + 1;
  f[0][0] = (creal(u) > 0 ? 25 * u * csqrt(u) : 20 * u) + cexp(u) + clog(1 + u * u) +
            (creal(g[0]) > 0 ? g[0] : -g[0]) + (x[0] > 0.43 ? 2 : 1);
  f[0][1] = csin(u) * ccos(g[1]) + (creal(g[0]) > 0 ? g[0] : 0);
  f[0][2] = ctanh(g[2]) + (creal(u) < creal(g[1]) ? u : g[1]);
  f[0][3] = csqrt(1 + u * u) * log(2 + x[2]) + cpow(2 + g[0] * g[0], 0.3);
}

static void swap(const double x[3], double complex s[][4], double complex f[][4]) {
  (void)x;
  f[0][0] = s[1][0];
  f[1][0] = -s[2][2];
}

static void copies(const double x[3], double complex s[][4], double complex f[][4]) {
  (void)x;
  for (int c = 0; c < 2; c++) {
    f[c][0] = reference_parameters[1] * s[c][0];
    f[c][1] = reference_parameters[0] * s[c][1];
    f[c][2] = s[c][2];
  }
}

const reference_physics reference_transport = {"transport", transport, 1, 2, 2, false},
                        reference_solid = {"solid", solid, 3, 2, 1, false},
                        reference_functions = {"functions", functions, 1, 0, 3, true},
                        reference_swap = {"swap", swap, 3, 0, 2, false},
                        reference_copies = {"copies", copies, 2, 2, 4, false};

/* A point of a cell, with the value and the gradient of each basis function. */
typedef struct {
  const box *mesh;
  kerf_line basis, map;
  int count;
  const kerf_index *indices;
  double corners[64][3], x[3], volume, shapes[NODE_LIMIT][4];
} sample;

static int cube(int n) {
  return n * n * n;
}

static void begin(sample *at, const box *mesh, int extra_points, bool lobatto) {
  kerf_error error;
  const int order = mesh->numbering.order, points = order + extra_points;
  at->mesh = mesh;
  at->count = cube(points);
  ASSERT_OK(kerf_line_create(order, points, lobatto, &at->basis, &error));
  ASSERT_OK(kerf_line_create(mesh->map.node_count - 1, points, lobatto, &at->map, &error));
}

static void tabulate(const kerf_line *line, int point, double shapes[][4]) {
  const int n = line->node_count, q = line->point_count;
  for (int node = 0; node < cube(n); node++) {
    const int i = point % q * n + node % n, j = point / q % q * n + node / n % n,
              k = point / (q * q) * n + node / (n * n);
    shapes[node][0] = line->values[i] * line->values[j] * line->values[k];
    shapes[node][1] = line->slopes[i] * line->values[j] * line->values[k];
    shapes[node][2] = line->values[i] * line->slopes[j] * line->values[k];
    shapes[node][3] = line->values[i] * line->values[j] * line->slopes[k];
  }
}

/* To point `index` of the whole mesh, from the one before. */
static void move(sample *at, int index) {
  const int cell = index / at->count, point = index % at->count, q = at->basis.point_count;
  double complex jacobian[3][3] = {{0}}, C[3][3];
  at->indices = at->mesh->numbering.indices + (int64_t)cell * cube(at->basis.node_count);
  at->x[0] = at->x[1] = at->x[2] = 0;
  tabulate(&at->map, point, at->shapes);
  for (int node = 0; node < cube(at->map.node_count); node++) {
    if (point == 0)
      box_position(at->mesh, cell, node, at->corners[node]);
    for (int d = 0; d < 3; d++) {
      at->x[d] += at->shapes[node][0] * at->corners[node][d];
      for (int r = 0; r < 3; r++)
        jacobian[d][r] += at->shapes[node][1 + r] * at->corners[node][d];
    }
  }
  const double determinant = creal(cofactors(jacobian, C)), *w = at->basis.weights;
  if (!(determinant > 0))
    ck_abort_msg("cell %d is inverted", cell);
  at->volume = determinant * w[point % q] * w[point / q % q] * w[point / (q * q)];
  tabulate(&at->basis, point, at->shapes);
  for (int node = 0; node < cube(at->basis.node_count); node++) {
    double *slopes = at->shapes[node] + 1;
    const double a = slopes[0], b = slopes[1], c = slopes[2];
    for (int d = 0; d < 3; d++)
      slopes[d] = creal(C[d][0] * a + C[d][1] * b + C[d][2] * c) / determinant;
  }
}

static void add_diagonal(const reference_physics *physics, const sample *at,
                         double complex state[][4], double *diagonal) {
  const int each = physics->components;
  for (int column = 0; column < 4 * each; column++) {
    double complex moved[REFERENCE_COMPONENT_LIMIT][4], f[REFERENCE_COMPONENT_LIMIT][4] = {{0}};
    for (int k = 0; k < 4 * each; k++)
      moved[k / 4][k % 4] = creal(state[k / 4][k % 4]) + (k == column ? step : 0) * I;
    physics->at(at->x, moved, f);
    for (int node = 0; node < cube(at->basis.node_count); node++)
      for (int k = 0; k < 4; k++)
        diagonal[at->indices[node] * each + column / 4] += at->volume * at->shapes[node][k] *
                                                           cimag(f[column / 4][k]) / step *
                                                           at->shapes[node][column % 4];
  }
}

void reference_apply(const reference_physics *physics, const box *mesh, const double *u,
                     const double *v, double *form, double *derivative, double *diagonal) {
  const int each = physics->components, entries = mesh->numbering.cell_nodes * each;
  static sample at;
  begin(&at, mesh, physics->extra_points, physics->lobatto);
  for (int index = 0; index < mesh->cell_count * at.count; index++) {
    double complex state[REFERENCE_COMPONENT_LIMIT][4] = {{0}};
    double complex f[REFERENCE_COMPONENT_LIMIT][4] = {{0}};
    move(&at, index);
    for (int i = 0; i < entries; i++) {
      const int entry = at.indices[i / each] * each + i % each;
      for (int k = 0; k < 4; k++)
        state[i % each][k] += at.shapes[i / each][k] * (u[entry] + step * v[entry] * I);
    }
    physics->at(at.x, state, f);
    for (int i = 0; i < entries; i++) {
      const int entry = at.indices[i / each] * each + i % each;
      double complex tested = 0;
      for (int k = 0; k < 4; k++)
        tested += at.volume * at.shapes[i / each][k] * f[i % each][k];
      form[entry] += creal(tested);
      derivative[entry] += cimag(tested) / step;
    }
    add_diagonal(physics, &at, state, diagonal);
  }
}

double reference_distance(const box *mesh, const double *u, double (*exact)(const double x[3])) {
  static sample at;
  double squares = 0;
  begin(&at, mesh, 3, false);
  for (int index = 0; index < mesh->cell_count * at.count; index++) {
    move(&at, index);
    double miss = -exact(at.x);
    for (int node = 0; node < mesh->numbering.cell_nodes; node++)
      miss += at.shapes[node][0] * u[at.indices[node]];
    squares += at.volume * miss * miss;
  }
  return sqrt(squares);
}
