/* The physics files of this folder, written again in C. */
#include "tests/runtime/operator/reference.h"

#include "runtime/mesh/vector.h"

const double reference_parameters[2] = {1.5, 0.75};

static void transport(const reference_point *at, double complex s[][4], double complex f[][4]) {
  const double k = reference_parameters[0] * (1 + at->x[0] * at->x[1]);
  f[0][0] = reference_parameters[1] * s[0][0] + s[0][1] - 2 * s[0][2] + s[0][3] / 2;
  f[0][1] = k * s[0][1] + s[0][0] / 3;
  f[0][2] = k * s[0][2] + s[0][3];
  f[0][3] = k * s[0][3];
}

double complex reference_cofactors(double complex m[3][3], double complex c[3][3]) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      c[i][j] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
  return m[0][0] * c[0][0] + m[0][1] * c[0][1] + m[0][2] * c[0][2];
}

/* The stress is mu F + (lambda log J - mu) F^-T. */
static void solid(const reference_point *at, double complex s[][4], double complex f[][4]) {
  const double lambda = reference_parameters[0], mu = reference_parameters[1];
  double complex F[3][3], C[3][3];
  for (int i = 0; i < 9; i++)
    F[i / 3][i % 3] = s[i / 3][1 + i % 3] + (i / 3 == i % 3);
  const double complex J = reference_cofactors(F, C), pressure = (lambda * clog(J) - mu) / J;
  for (int c = 0; c < 3; c++) {
    f[c][0] = s[c][0] * s[(c + 1) % 3][0] - at->x[c];
    for (int d = 0; d < 3; d++)
      f[c][1 + d] = mu * F[c][d] + pressure * C[c][d];
  }
}

static void functions(const reference_point *at, double complex s[][4], double complex f[][4]) {
  const double complex u = 10 * s[0][0], *g = s[0] + 1;
  f[0][0] = (creal(u) > 0 ? 25 * u * csqrt(u) : 20 * u) + cexp(u) + clog(1 + u * u) +
            (creal(g[0]) > 0 ? g[0] : -g[0]) + (at->x[0] > 0.43 ? 2 : 1);
  f[0][1] = csin(u) * ccos(g[1]) + (creal(g[0]) > 0 ? g[0] : 0);
  f[0][2] = ctanh(g[2]) + (creal(u) < creal(g[1]) ? u : g[1]);
  f[0][3] = csqrt(1 + u * u) * log(2 + at->x[2]) + cpow(2 + g[0] * g[0], 0.3);
}

static void swap(const reference_point *at, double complex s[][4], double complex f[][4]) {
  (void)at;
  f[0][0] = s[1][0];
  f[1][0] = -s[2][2];
}

static void copies(const reference_point *at, double complex s[][4], double complex f[][4]) {
  for (int c = 0; c < 2; c++) {
    f[c][0] = reference_parameters[1] * at->properties[1] * s[c][0];
    f[c][1] = reference_parameters[0] * s[c][1];
    f[c][2] = at->properties[0] * s[c][2];
  }
}

static void radiation(const reference_point *at, double complex s[][4], double complex f[][4]) {
  const double complex u = s[0][0];
  f[0][0] = at->properties[1] * (1 + u) * (1 + u) * (1 + u) - reference_parameters[1] * at->x[1];
  for (int d = 0; d < 3; d++)
    f[0][1 + d] =
        (reference_parameters[0] * at->properties[0] + u * u) * s[0][1 + d] + u * at->x[d];
}

static void solid_wall(const reference_point *at, double complex s[][4], double complex f[][4]) {
  f[0][0] = reference_parameters[1] * at->normal[0] + s[1][0] * s[2][0];
  f[1][0] = s[0][0] * at->normal[1] * at->x[0];
  f[2][0] = at->normal[2] * (1 + s[2][0]) * (1 + s[2][0]) + s[1][0];
}

static void functions_wall(const reference_point *at, double complex s[][4],
                           double complex f[][4]) {
  f[0][0] = cexp(s[0][0]) * at->normal[0];
}

static void swap_wall(const reference_point *at, double complex s[][4], double complex f[][4]) {
  (void)s;
  f[1][0] = at->normal[0] / 64;
}

static void copies_wall(const reference_point *at, double complex s[][4], double complex f[][4]) {
  for (int c = 0; c < 2; c++)
    f[c][0] = (at->properties[0] + reference_parameters[0] * at->normal[1]) * s[c][0];
}

static void radiation_wall(const reference_point *at, double complex s[][4],
                           double complex f[][4]) {
  const double complex square = (1 + s[0][0]) * (1 + s[0][0]);
  f[0][0] = reference_parameters[1] * at->properties[1] * square * square +
            at->properties[0] * vector_dot(at->x, at->normal) * (s[0][0] - reference_parameters[0]);
}

static void solid_fixed(const reference_point *at, double *values) {
  values[0] = at->x[1];
  values[1] = reference_parameters[0];
  values[2] = reference_parameters[1] * at->x[0];
}

static void radiation_fixed(const reference_point *at, double *values) {
  values[0] = reference_parameters[0] * at->properties[0] +
              reference_parameters[1] * at->properties[1] * vector_dot(at->x, at->x);
}

const reference_physics
    reference_transport = {"transport", transport, NULL, NULL, 1, 2, 2, false, 0},
    reference_solid = {"solid", solid, solid_wall, solid_fixed, 3, 2, 1, false, 0},
    reference_functions = {"functions", functions, functions_wall, NULL, 1, 0, 3, true, 0},
    reference_swap = {"swap", swap, swap_wall, NULL, 3, 0, 2, false, 0},
    reference_copies = {"copies", copies, copies_wall, NULL, 2, 2, 4, false, 0},
    reference_radiation = {"radiation", radiation, radiation_wall, radiation_fixed, 1, 2, 2,
                           false,       0};
