/* Cuts a signal into narrow bands, each of which a short complex series describes. The filter has
 * a finite length and is used only where it lies wholly inside the record, so a damped oscillation
 * stays one, with the same pole.
 *
 * Time is in lengths of the record, and frequency in cycles a record. */
#ifndef SOLVE_SUBBAND_H
#define SOLVE_SUBBAND_H

#include "runtime/solve/pencil.h"

#include <kerf/signal.h>

typedef struct {
  int channels;
  int count;          /* samples in a series */
  double start, step; /* sample m lies at start + m * step */

  kerf_spectrum spectrum;
  int reach;                 /* the filter passes bins -reach to reach about its centre */
  double complex *synthesis; /* [count][2 * reach + 1]: from those bins to the samples */
  int tap_reach;
  double *taps; /* [tap_reach + 1]: the filter's even impulse response, a step apart */
} kerf_subbands;

/* Prepares for bands of the given width, centred anywhere from low to high. The filter takes up
 * filter_length of the record: the longer it is, the sharper. Series are divided by scale. */
kerf_status kerf_subbands_create(kerf_pool *pool, const kerf_signal *signal, double scale,
                                 double low, double high, double width, double filter_length,
                                 kerf_subbands *bands, kerf_error *error);

/* Fills samples[count][channels] with the band about centre, shifted down to zero. Returns the
 * shift, which is centre rounded to a bin. */
double kerf_subbands_extract(const kerf_subbands *bands, double centre, double complex *samples);

/* The frequency of the largest bin from low to high. */
double kerf_subbands_loudest(const kerf_subbands *bands, double low, double high);

/* The factor by which the filter multiplies exp(pole t), for a shifted pole in or near the band. */
double complex kerf_subbands_gain(const kerf_subbands *bands, double complex pole);

#endif
