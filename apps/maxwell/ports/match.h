/* A passive, rational stand-in for the impedance of a waveguide's mode.
 *
 * With frequencies w in units of the cut-off and f = sqrt(1 - 1 / w^2), a TE mode has the impedance
 * 1 / f of its medium, and a TM mode f. A wall of that impedance returns G = (1 - f) / (1 + f) of a
 * plane wave, or -G. In its place this takes the real part of the sum of gain z, where
 * dz/dt = pole z - Re(pole) times the wave. */
#ifndef MAXWELL_MATCH_H
#define MAXWELL_MATCH_H

#include <complex.h>
#include <kerf/error.h>

enum { MAXWELL_MATCH_LIMIT = 12 };

typedef struct {
  int count;
  double complex poles[MAXWELL_MATCH_LIMIT], gains[MAXWELL_MATCH_LIMIT];
  double reflection; /* the largest in the band, of the mode's amplitude */
} maxwell_match;

/* For a band with 1 < low <= high. It takes the fewest poles that reflect 1e-4, or else 1e-3 and so
 * on. With none, the wall is a plain absorbing one. |G| < 1 at every frequency. */
kerf_status maxwell_match_fit(double low, double high, maxwell_match *match, kerf_error *error);

/* Its G. */
double complex maxwell_match_value(const maxwell_match *match, double frequency);

#endif
