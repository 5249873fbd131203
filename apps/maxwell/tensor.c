#include "apps/maxwell/tensor.h"

#include <math.h>
#include <string.h>

/* Jacobi's method converges quadratically, and needs about four. */
enum { SWEEPS = 8 };

/* Turns a about one axis so that a[p][q] vanishes, and the columns of axes with it. */
static void rotate(double a[3][3], double axes[3][3], int p, int q) {
  const int r = 3 - p - q;
  const double cotangent = (a[q][q] - a[p][p]) / (2 * a[p][q]);
  const double t = copysign(1, cotangent) / (fabs(cotangent) + hypot(cotangent, 1));
  const double c = 1 / hypot(t, 1), s = t * c, rp = a[r][p], rq = a[r][q];
  a[p][p] -= t * a[p][q];
  a[q][q] += t * a[p][q];
  a[p][q] = a[q][p] = 0;
  a[r][p] = a[p][r] = c * rp - s * rq;
  a[r][q] = a[q][r] = s * rp + c * rq;
  for (int i = 0; i < 3; i++) {
    const double ip = axes[i][p], iq = axes[i][q];
    axes[i][p] = c * ip - s * iq;
    axes[i][q] = s * ip + c * iq;
  }
}

/* tensor = axes diag(values) axes^T. */
static void diagonalise(const double tensor[3][3], double values[3], double axes[3][3]) {
  double a[3][3];
  memcpy(a, tensor, sizeof a);
  memcpy(axes, (double[3][3]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, sizeof a);
  for (int turn = 0; turn < 3 * SWEEPS; turn++)
    if (a[turn % 3][(turn + 1) % 3] != 0)
      rotate(a, axes, turn % 3, (turn + 1) % 3);
  for (int i = 0; i < 3; i++)
    values[i] = a[i][i];
}

void maxwell_tensor_eigenvalues(const double tensor[3][3], double values[3]) {
  double axes[3][3], v[3];
  diagonalise(tensor, v, axes);
  values[0] = fmin(fmin(v[0], v[1]), v[2]);
  values[1] = fmax(fmin(v[0], v[1]), fmin(fmax(v[0], v[1]), v[2]));
  values[2] = fmax(fmax(v[0], v[1]), v[2]);
}

void maxwell_tensor_add_between(const double outer[3][3], const double inner[3][3], double factor,
                                double sum[3][3]) {
  double axes[3][3], values[3], root[3][3] = {{0}};
  diagonalise(outer, values, axes);
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++)
        root[i][j] += axes[i][k] * sqrt(values[k]) * axes[j][k];
  for (int i = 0; i < 3; i++)
    for (int j = i; j < 3; j++) {
      for (int k = 0; k < 9; k++)
        sum[i][j] += factor * root[i][k / 3] * inner[k / 3][k % 3] * root[k % 3][j];
      sum[j][i] = sum[i][j];
    }
}

bool maxwell_tensor_is_scalar(const double tensor[3][3]) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      if (tensor[i][j] != (i == j ? tensor[0][0] : 0))
        return false;
  return true;
}
