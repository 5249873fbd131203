/* The matrix pencil method: fits y_c[m] = sum over k of weight_kc ratio_k^m to a short series. */
#ifndef SOLVE_PENCIL_H
#define SOLVE_PENCIL_H

#include <complex.h>
#include <kerf/pool.h>

typedef struct {
  const double complex *samples; /* [count][channels] */
  int count, channels;
} kerf_series;

typedef struct {
  int count;
  double complex *ratios;
  double complex *weights; /* [count][channels] */
} kerf_pencil;

/* Takes as many terms as show above `noise`, the size of the error in a sample, so some may only
 * describe larger errors. The result and all scratch space are in memory of pool. */
kerf_status kerf_pencil_fit(kerf_pool *pool, const kerf_series *series, double noise,
                            kerf_pencil *fit, kerf_error *error);

#endif
