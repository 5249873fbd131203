/* G has a branch point at cut-off, so the poles lie on a ray from there, in geometric steps. Their
 * gains are a least-squares fit in the band, with a penalty on |G| at points outside it. Those
 * penalties grow until the wall is passive. */
#include "apps/maxwell/ports/match.h"

#include <kerf/pool.h>
#include <math.h>
#include <stdbool.h>

/* LAPACK. The last argument is the length of Fortran's string. */
void dgels_(const char *transpose, const int *rows, const int *columns, const int *sides, double *a,
            const int *lda, double *b, const int *ldb, double *work, const int *lwork, int *info,
            size_t length);

enum { INSIDE = 40, OUTSIDE = 120, COLUMNS = 2 * MAXWELL_MATCH_LIMIT };
enum { ROWS = 2 * (INSIDE + OUTSIDE) + COLUMNS, ITERATIONS = 80, REFINEMENT = 8 };

/* Outside the band the penalties aim for |G| at the first, and stop under the second. */
static const double AIM = 0.97, BOUND = 0.995;

/* A penalty on the gains, so that they do not cancel to the last digits of single precision. */
static const double RIDGE = 1e-6;

/* The nearest pole's distance from cut-off over the band's, the farthest one's, and the ray's angle
 * below the negative real direction. */
typedef struct {
  double near, far, angle;
} ray;

static const ray RAYS[] = {
    {0.4, 1.5, 0}, {0.4, 3, 0}, {0.4, 1.5, 0.4}, {0.4, 3, -0.4}, {1, 3, -0.4}};

typedef struct {
  double low, high;
  double penalties[OUTSIDE];
  double matrix[COLUMNS][ROWS], target[ROWS], work[2 * COLUMNS];
} fitting;

static double exact(double w) {
  const double f = sqrt(1 - 1 / (w * w));
  return (1 - f) / (1 + f);
}

/* Both take a share from 0 to 1. The points crowd towards cut-off. */
static double point_inside(const fitting *fit, double share) {
  return 1 + (fit->low - 1) * pow((fit->high - 1) / (fit->low - 1), (1 - cos(M_PI * share)) / 2);
}

static double point_outside(const fitting *fit, double share) {
  const double gap = fit->low - 1, scale = fmin(gap, 1) / 8;
  const double from = asinh(-1 / scale), to = asinh(gap / scale);
  return share <= 0.75 ? 1 + scale * sinh(from + (to - from) * share / 0.75)
                       : fit->high * pow(30, 4 * (share - 0.75));
}

/* What the real and the imaginary part of a pole's gain are multiplied by. */
static void respond(double complex pole, double w, double complex parts[2]) {
  const double complex a = -creal(pole) / (I * w - pole), b = -creal(pole) / (I * w - conj(pole));
  parts[0] = (a + b) / 2;
  parts[1] = I * (a - b) / 2;
}

double complex maxwell_match_value(const maxwell_match *match, double frequency) {
  double complex sum = 0, parts[2];
  for (int k = 0; k < match->count; k++) {
    respond(match->poles[k], frequency, parts);
    sum += creal(match->gains[k]) * parts[0] + cimag(match->gains[k]) * parts[1];
  }
  return sum;
}

static void set_rows(fitting *fit, const maxwell_match *match, int row, double w, double weight,
                     double value) {
  for (int k = 0; k < match->count; k++) {
    double complex parts[2];
    respond(match->poles[k], w, parts);
    for (int i = 0; i < 2; i++) {
      fit->matrix[2 * k + i][row] = weight * creal(parts[i]);
      fit->matrix[2 * k + i][row + 1] = weight * cimag(parts[i]);
    }
  }
  fit->target[row] = weight * value;
  fit->target[row + 1] = 0;
}

/* The ridge gives the matrix full rank. */
static void solve(fitting *fit, maxwell_match *match) {
  const int rows = ROWS, columns = 2 * match->count, one = 1, room = KERF_COUNT(fit->work);
  for (int i = 0; i < INSIDE; i++) {
    const double w = point_inside(fit, i / (INSIDE - 1.0));
    set_rows(fit, match, 2 * i, w, 1 / (1 - exact(w) * exact(w)), exact(w));
  }
  for (int i = 0; i < OUTSIDE; i++)
    set_rows(fit, match, 2 * (INSIDE + i), point_outside(fit, i / (OUTSIDE - 1.0)),
             sqrt(fit->penalties[i]), 0);
  for (int i = 0; i < COLUMNS; i++) {
    fit->target[ROWS - COLUMNS + i] = 0;
    for (int column = 0; column < columns; column++)
      fit->matrix[column][ROWS - COLUMNS + i] = column == i ? RIDGE : 0;
  }
  int info = 0;
  dgels_("N", &rows, &columns, &one, *fit->matrix, &rows, fit->target, &rows, fit->work, &room,
         &info, 1);
  for (int k = 0; k < match->count; k++)
    match->gains[k] = CMPLX(fit->target[2 * k], fit->target[2 * k + 1]);
}

static double worst_reflection(const fitting *fit, const maxwell_match *match, int points) {
  double worst = 0;
  for (int i = 0; i < points; i++) {
    const double w = point_inside(fit, i / (points - 1.0));
    const double complex value = maxwell_match_value(match, w);
    worst = fmax(worst, cabs((value - exact(w)) / (1 - value * exact(w))));
  }
  return worst;
}

static bool is_passive(const fitting *fit, const maxwell_match *match) {
  for (int i = 0, points = REFINEMENT * OUTSIDE; i < points; i++)
    if (!(cabs(maxwell_match_value(match, point_outside(fit, i / (points - 1.0)))) < 1))
      return false;
  return true;
}

/* Returns the largest |G| that it met. */
static double adjust_penalties(fitting *fit, const maxwell_match *match) {
  double largest = 0;
  for (int i = 0; i < OUTSIDE; i++) {
    const double size = cabs(maxwell_match_value(match, point_outside(fit, i / (OUTSIDE - 1.0))));
    fit->penalties[i] *= fmax(0.5, fmin(pow(size / AIM, 6), 4));
    largest = fmax(largest, size);
  }
  return largest;
}

static bool try_poles(fitting *fit, int count, ray along, double tolerance, maxwell_match *match) {
  const double near = along.near * fmin(fit->low - 1, 1);
  const double far = along.far * sqrt(fmin(fit->high - 1, 2));
  match->count = count;
  for (int k = 0; k < count; k++)
    match->poles[k] = I - near * pow(far / near, k / (count - 1.0)) * cexp(I * along.angle);
  for (int i = 0; i < OUTSIDE; i++)
    fit->penalties[i] = 1e-9;
  for (int i = 0; i < ITERATIONS; i++) {
    solve(fit, match);
    if (worst_reflection(fit, match, INSIDE) > 2 * tolerance)
      return false;
    if (adjust_penalties(fit, match) < BOUND) {
      match->reflection = worst_reflection(fit, match, REFINEMENT * INSIDE);
      return match->reflection <= tolerance && is_passive(fit, match);
    }
  }
  return false;
}

static void search(fitting *fit, maxwell_match *match) {
  for (int digits = 4; digits > 0 && exact(fit->low) > pow(10, -digits); digits--)
    for (int count = 2; count <= MAXWELL_MATCH_LIMIT; count++)
      for (int i = 0; i < KERF_COUNT(RAYS); i++)
        if (try_poles(fit, count, RAYS[i], pow(10, -digits), match))
          return;
  *match = (maxwell_match){.reflection = exact(fit->low)};
}

kerf_status maxwell_match_fit(double low, double high, maxwell_match *match, kerf_error *error) {
  kerf_pool scratch = {0};
  fitting *fit = NULL;
  KERF_TAKE(&scratch, fit, 1, error);
  /* On a coarse scale, so that the rounding of a cut-off does not show in the poles. */
  fit->low = 1 + exp2(floor(8 * log2(low - 1) - 0.3) / 8);
  fit->high = 1 + exp2(ceil(8 * log2(high - 1) + 0.3) / 8);
  search(fit, match);
  kerf_pool_release(&scratch);
  return KERF_OK;
}
