/* Sampled signals and their Fourier transforms. */
#ifndef KERF_SIGNAL_H
#define KERF_SIGNAL_H

#include <kerf/pool.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const double *samples; /* [count][channels] */
  int64_t count;
  int channels;
  double step; /* the time between samples; frequencies are cycles in the same unit */
} kerf_signal;

/* Consecutive bins of a signal's transform. */
typedef struct {
  double spacing; /* bin k lies at the frequency k * spacing */
  int64_t first, count;
  double _Complex *bins; /* [count][channels], from bin `first` */
} kerf_spectrum;

typedef enum {
  /* The mean over the record of x(t) exp(-2 pi i f t). */
  KERF_SPECTRUM_PLAIN,
  /* For plots: under a Hann window, on a finer grid where the band has few bins, and scaled so
   * that a steady cosine peaks at its amplitude. A signal that dies away keeps its start: the
   * window is then only the falling half of one. */
  KERF_SPECTRUM_SMOOTH
} kerf_spectrum_kind;

/* The bins that cover the frequencies low to high, in memory of pool. These may be negative or
 * past the sampling rate. The signal needs two samples or more. */
kerf_status kerf_signal_spectrum(kerf_pool *pool, const kerf_signal *signal,
                                 kerf_spectrum_kind kind, double low, double high,
                                 kerf_spectrum *spectrum, kerf_error *error);

/* The largest magnitude of a sample; NAN if one is not finite. */
double kerf_signal_peak(const kerf_signal *signal);

#endif
