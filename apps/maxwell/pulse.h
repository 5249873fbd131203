/* The built-in waveform: a sine under a Gaussian, odd about its centre so that it has no DC.
 *
 * With s = (t - centre) / width, it is proportional to g(s) = sin(carrier s) exp(-s^2 / 2).
 * As the carrier goes to 0, g becomes the derivative of a Gaussian, whose band spans 45 to 1. A
 * wider band takes a sum of such terms, g(s / k) / k, with k rising geometrically to `spread`. */
#ifndef MAXWELL_PULSE_H
#define MAXWELL_PULSE_H

/* The greatest ratio of a band's edges. */
#define MAXWELL_PULSE_RATIO_LIMIT 1e6

/* That ratio for the shortest pulse, which a lower edge of 0 asks for. */
#define MAXWELL_PULSE_SHORTEST_RATIO 45

typedef struct {
  double centre, width; /* in seconds; the pulse lasts from 0 to twice the centre */
  double carrier, spread;
  int terms;
  double scale; /* makes the peak 1 */
} maxwell_pulse;

/* The pulse whose spectrum is a tenth of its peak at both edges of the band, in Hz. For a lower
 * edge of 0 it is the derivative of a Gaussian, the shortest pulse with that upper edge. */
maxwell_pulse maxwell_pulse_design(const double band[2]);

/* The frequency in Hz above which its spectrum is under 1e-8 of its peak. */
double maxwell_pulse_top(const maxwell_pulse *pulse);

/* Starts and ends at rounding level, and is zero outside. */
double maxwell_pulse_value(const maxwell_pulse *pulse, double time);

#endif
