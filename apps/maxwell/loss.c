/* The loss tangent of a conductivity and n Debye poles is an odd rational function of w, of degree
 * m = 2 n + 1. The best such approximation to 1 over a band is Zolotarev's,
 *
 *   Z(w) = scale / w * prod (w^2 + g[1]^2) / (w^2 + g[2]^2) * ...,  g[j] = low sc(j K / m),
 *
 * where sc and K have the complementary modulus low / high. A loss tangent of t Z(w) means that
 * eps(s) / eps(-s) = (1 + t G(s)) / (1 - t G(s)), with s = j w and G = -j Z. So eps(-x) has its
 * zeros where t G(x) = 1 and its poles where t G(x) = -1. These interlace, which makes every term
 * passive. Frequencies here are in units of the band's geometric centre. */
#include "apps/maxwell/loss.h"

#include <math.h>

enum { SAMPLES = 512, LANDEN_STEPS = 12, BISECTIONS = 80 };

typedef struct {
  int n;
  double g[2 * MAXWELL_POLE_LIMIT + 2]; /* the first and last stand for 0 and infinity */
  double scale, misfit;
} zolotarev;

/* sc(part K), by the arithmetic-geometric mean (Abramowitz and Stegun, 16.4). */
static double elliptic_tangent(double part, double complement) {
  double a = 1, b = complement, ratios[LANDEN_STEPS];
  for (int i = 0; i < LANDEN_STEPS; i++) {
    const double mean = (a + b) / 2;
    ratios[i] = (a - b) / (a + b);
    b = sqrt(a * b);
    a = mean;
  }
  double angle = ldexp(part * M_PI / 2, LANDEN_STEPS);
  for (int i = LANDEN_STEPS - 1; i >= 0; i--)
    angle = (angle + asin(ratios[i] * sin(angle))) / 2;
  return tan(angle);
}

/* Z(x) for a sign of 1, and G(x) for -1. */
static double evaluate(const zolotarev *z, double x, double sign) {
  double value = z->scale / x;
  for (int j = 1; j < 2 * z->n; j += 2)
    value *= (z->g[j] * z->g[j] + sign * x * x) / (z->g[j + 1] * z->g[j + 1] + sign * x * x);
  return value;
}

static zolotarev design(int n, double ratio) {
  const int m = 2 * n + 1;
  zolotarev z = {.n = n, .g = {1e-30}, .scale = 1};
  z.g[m] = 1e30;
  for (int j = 1; j < m; j++)
    z.g[j] = elliptic_tangent((double)j / m, 1 / ratio) / sqrt(ratio);
  double least = INFINITY, most = 0;
  for (int i = 0; i <= SAMPLES; i++) {
    const double value = evaluate(&z, pow(ratio, (double)i / SAMPLES - 0.5), 1);
    least = fmin(least, value);
    most = fmax(most, value);
  }
  z.scale = 2 / (least + most);
  z.misfit = (most - least) / (most + least);
  return z;
}

/* Where G, which falls from g[j] to g[j + 1], has this value. */
static double crossing(const zolotarev *z, int j, double value) {
  double low = z->g[j], high = z->g[j + 1];
  for (int i = 0; i < BISECTIONS; i++) {
    const double middle = sqrt(low * high);
    if (middle <= low || middle >= high)
      break;
    *(evaluate(z, middle, -1) > value ? &low : &high) = middle;
  }
  return low;
}

/* Of prod (s + zeros[i]) / (s + rates[i]), at s = -rates[k]. */
static double residue(const double *zeros, const double *rates, int count, int k) {
  double value = 1;
  for (int i = 0; i < count; i++)
    value *= (zeros[i] - rates[k]) / (i == k ? 1 : rates[i] - rates[k]);
  return value;
}

maxwell_loss maxwell_loss_fit(double tangent, const double band[2], int room) {
  const double ratio = band[1] / band[0], centre = 2 * M_PI * band[0] * sqrt(ratio);
  zolotarev z = design(0, ratio);
  while (z.misfit > MAXWELL_LOSS_TOLERANCE && z.n < room)
    z = design(z.n + 2 <= room ? z.n + 2 : room, ratio);

  double zeros[MAXWELL_POLE_LIMIT + 1], rates[MAXWELL_POLE_LIMIT + 1] = {0};
  for (int k = 0; k <= z.n; k++) {
    zeros[k] = crossing(&z, 2 * k, 1 / tangent);
    if (k > 0)
      rates[k] = crossing(&z, 2 * k - 1, -1 / tangent);
  }
  double real = 1;
  for (int k = 1; k <= z.n; k++)
    real += residue(zeros, rates, z.n + 1, k) * rates[k] / (rates[k] * rates[k] + 1);
  maxwell_loss fit = {.instant = 1 / real,
                      .conduction = residue(zeros, rates, z.n + 1, 0) * centre / real,
                      .pole_count = z.n,
                      .misfit = z.misfit};
  for (int k = 1; k <= z.n; k++)
    fit.poles[k - 1] = (maxwell_pole){.first_order = true,
                                      .strength = residue(zeros, rates, z.n + 1, k) * centre / real,
                                      .damping = rates[k] * centre};
  return fit;
}
