#include "apps/maxwell/pulse.h"

#include <math.h>

/* Enough halvings, or golden sections of a smooth peak, to reach rounding. */
enum { SEARCH_STEPS = 56 };

static const double edge_level = 0.1;  /* -20 dB */
static const double half_length = 8.8; /* in widths: s exp(-s^2 / 2) is 2e-16 of its peak there */
static const double tail_length = 6.5; /* and 8e-9 of it there */
static const double least_carrier = 1e-9; /* the derivative of a Gaussian, to rounding */
static const double greatest_carrier = 1e12;

typedef double curve(const maxwell_pulse *pulse, double x);

static double stretch(const maxwell_pulse *pulse, int term) {
  return term == 0 ? 1 : pow(pulse->spread, (double)term / (pulse->terms - 1));
}

static double shape(const maxwell_pulse *pulse, double s) {
  double sum = 0;
  for (int term = 0; term < pulse->terms; term++) {
    const double k = stretch(pulse, term);
    sum += sin(pulse->carrier * s / k) * exp(-s * s / (2 * k * k)) / k;
  }
  return sum;
}

/* The magnitude of shape's Fourier transform at u = omega * width, up to a factor. Each term is a
 * Gaussian about the carrier less its image about minus the carrier, which matters in wide bands.
 */
static double spectrum(const maxwell_pulse *pulse, double u) {
  double sum = 0;
  for (int term = 0; term < pulse->terms; term++) {
    const double v = u * stretch(pulse, term), offset = v - pulse->carrier;
    sum -= exp(-offset * offset / 2) * expm1(-2 * pulse->carrier * v);
  }
  return sum;
}

/* Where f has its one maximum in [low, high], by golden sections. */
static double find_peak(const maxwell_pulse *pulse, curve *f, double low, double high) {
  const double golden = (sqrt(5) - 1) / 2;
  for (int step = 0; step < SEARCH_STEPS; step++) {
    const double left = high - golden * (high - low), right = low + golden * (high - low);
    if (f(pulse, left) < f(pulse, right))
      low = left;
    else
      high = right;
  }
  return (low + high) / 2;
}

/* Where f passes `level` between a point where it is less and one where it is more. */
static double find_level(const maxwell_pulse *pulse, curve *f, double level, double less,
                         double more) {
  for (int step = 0; step < SEARCH_STEPS; step++) {
    const double middle = (less + more) / 2;
    *(f(pulse, middle) < level ? &less : &more) = middle;
  }
  return (less + more) / 2;
}

/* The u of the band's upper edge for side = 1, and of its lower edge for side = -1. */
static double find_edge(const maxwell_pulse *pulse, int side) {
  const double peak = find_peak(pulse, spectrum, fmax(0, pulse->carrier - 1), pulse->carrier + 1);
  const double level = edge_level * spectrum(pulse, peak);
  return find_level(pulse, spectrum, level, fmax(0, peak + 5 * side), peak);
}

static double edge_ratio(const maxwell_pulse *pulse) {
  return find_edge(pulse, 1) / find_edge(pulse, -1);
}

/* Falls with the carrier. */
static double ratio_for_carrier(const maxwell_pulse *pulse, double log_carrier) {
  maxwell_pulse trial = *pulse;
  trial.carrier = exp(log_carrier);
  return edge_ratio(&trial);
}

/* Rises with the spread. */
static double ratio_for_spread(const maxwell_pulse *pulse, double log_spread) {
  maxwell_pulse trial = *pulse;
  trial.spread = exp(log_spread);
  return edge_ratio(&trial);
}

maxwell_pulse maxwell_pulse_design(const double band[2]) {
  maxwell_pulse pulse = {.carrier = least_carrier, .spread = 1, .terms = 1};
  const double plain_ratio = edge_ratio(&pulse);
  const double ratio = band[0] > 0 ? band[1] / band[0] : plain_ratio;
  if (ratio < plain_ratio) {
    pulse.carrier = exp(
        find_level(&pulse, ratio_for_carrier, ratio, log(greatest_carrier), log(least_carrier)));
  } else if (ratio > plain_ratio) {
    /* With terms less than an octave apart, the spectrum has a single flat top. */
    pulse.terms = 3 + (int)log2(ratio / plain_ratio);
    pulse.spread = exp(find_level(&pulse, ratio_for_spread, ratio, 0, log(ratio)));
  }
  pulse.width = find_edge(&pulse, 1) / (2 * M_PI * band[1]);
  pulse.centre = half_length * pulse.spread * pulse.width;
  pulse.scale = 1 / shape(&pulse, find_peak(&pulse, shape, 0, fmin(2, M_PI / pulse.carrier)));
  return pulse;
}

double maxwell_pulse_top(const maxwell_pulse *pulse) {
  return (pulse->carrier + tail_length) / (2 * M_PI * pulse->width);
}

double maxwell_pulse_value(const maxwell_pulse *pulse, double time) {
  if (time <= 0 || time >= 2 * pulse->centre)
    return 0;
  return pulse->scale * shape(pulse, (time - pulse->centre) / pulse->width);
}
