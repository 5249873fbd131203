/* Harmonic inversion: the damped oscillations that a signal's channels share,
 *   x_c(t) = sum over the modes of a_c exp(-decay t) cos(2 pi frequency t + phase_c). */
#ifndef KERF_HARMONIC_H
#define KERF_HARMONIC_H

#include <kerf/signal.h>

typedef struct {
  double frequency, decay;
  double amplitude; /* the 2-norm of a_c over the channels, at the first sample */
  /* The estimated error of 2 pi frequency + i decay, relative to 2 pi frequency. Oscillations too
   * close to tell apart make one mode, and their spread counts here. */
  double error;
} kerf_mode;

typedef struct {
  int count;
  kerf_mode *modes; /* by rising frequency */
  /* Oscillations of some strength that were left out because the record does not pin them down. */
  int doubtful_count;
} kerf_modes;

/* A shorter signal has no modes. */
enum { KERF_HARMONIC_LEAST_SAMPLES = 16 };

/* Finds the modes with frequencies in the band, in memory of pool. It leaves out those with a
 * quality factor below 1, those a million times weaker than the strongest, and those 1e10 times
 * weaker than the signal. A sample that is not finite is a failure. */
kerf_status kerf_harmonic_invert(kerf_pool *pool, const kerf_signal *signal, const double band[2],
                                 kerf_modes *found, kerf_error *error);

/* pi frequency / decay, or NAN where no decay shows above the error. */
double kerf_mode_quality(const kerf_mode *mode);

#endif
