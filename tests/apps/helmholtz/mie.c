/* Outside, the field is the incident wave plus the sum of (-j)^n s_n H2_n(k r) exp(j n phi). Inside
 * it is the sum of (-j)^n t_n J_n(m k r) exp(j n phi). */
#include "tests/apps/helmholtz/mie.h"

#include <math.h>

enum { MODES = 36, SERIES_TERMS = 80 };

/* Its power series, which loses under five digits for |z| < 12. */
static double complex bessel(int n, double complex z) {
  long double complex term = 1, sum = 0;
  for (int i = 1; i <= n; i++)
    term *= z / (2.0L * i);
  for (int i = 1; i <= SERIES_TERMS; i++) {
    sum += term;
    term *= -(long double complex)z * z / (4.0L * i * (i + n));
  }
  return (double complex)sum;
}

static double complex hankel(int n, double x) {
  return jn(n, x) - I * yn(n, x);
}

typedef struct {
  double complex s, t;
} mode;

static mode mode_of(const mie_rod *rod, int n) {
  const double k = rod->k, j = jn(n, k), dj = n / k * j - jn(n + 1, k);
  const double complex h = hankel(n, k), dh = n / k * h - hankel(n + 1, k);
  if (rod->pec)
    return (mode){rod->is_hz ? -dj / dh : -j / h, 0};
  const double complex m = csqrt(rod->eps * rod->mu), q = bessel(n, m * k);
  const double complex dq =
      (n / (m * k) * q - bessel(n + 1, m * k)) * m / (rod->is_hz ? rod->eps : rod->mu);
  return (mode){(j * dq - dj * q) / (dh * q - h * dq), (j * dh - dj * h) / (dh * q - h * dq)};
}

double complex mie_field(const mie_rod *rod, double x, double y) {
  const double r = hypot(x, y), phi = atan2(y, x);
  double complex sum = r < 1 ? 0 : cexp(-I * rod->k * x), turn = 1;
  for (int n = 0; n < MODES; n++, turn *= -I) {
    const mode own = mode_of(rod, n);
    sum += (n ? 2 : 1) * turn * cos(n * phi) *
           (r < 1 ? own.t * bessel(n, csqrt(rod->eps * rod->mu) * rod->k * r)
                  : own.s * hankel(n, rod->k * r));
  }
  return sum;
}

static double complex amplitude(const mie_rod *rod, double phi) {
  double complex sum = 0;
  for (int n = 0; n < MODES; n++)
    sum += (n ? 2 : 1) * mode_of(rod, n).s * cos(n * phi * M_PI / 180);
  return sum;
}

double mie_width(const mie_rod *rod, double phi) {
  return 4 / rod->k * pow(cabs(amplitude(rod, phi)), 2);
}

double mie_scattering(const mie_rod *rod) {
  double sum = 0;
  for (int n = 0; n < MODES; n++)
    sum += (n ? 2 : 1) * pow(cabs(mode_of(rod, n).s), 2);
  return 4 / rod->k * sum;
}

double mie_extinction(const mie_rod *rod) {
  return -4 / rod->k * creal(amplitude(rod, 0));
}
