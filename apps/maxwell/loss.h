/* A permittivity whose loss tangent is nearly constant over a band. */
#ifndef MAXWELL_LOSS_H
#define MAXWELL_LOSS_H

#include "apps/maxwell/case.h"

/* The relative error of the loss tangent that a fit aims to stay within. */
#define MAXWELL_LOSS_TOLERANCE 0.01

/* instant + conduction / (j w) + the poles, whose real part is 1 at the band's geometric centre. */
typedef struct {
  double instant, conduction; /* the second in rad/s */
  int pole_count;
  maxwell_pole poles[MAXWELL_POLE_LIMIT];
  double misfit; /* the largest relative error of the loss tangent in the band */
} maxwell_loss;

/* Takes the fewest pairs of Debye poles that meet the tolerance, and at most `room` poles. The
 * tangent and the band's edges, in Hz, are positive. */
maxwell_loss maxwell_loss_fit(double tangent, const double band[2], int room);

#endif
