/* Mie's series for a rod of radius 1 at the origin, under a unit wave along x, with exp(+jwt). */
#ifndef TESTS_HELMHOLTZ_MIE_H
#define TESTS_HELMHOLTZ_MIE_H

#include <complex.h>
#include <stdbool.h>

typedef struct {
  bool is_hz, pec;
  double k;               /* outside */
  double complex eps, mu; /* over those outside */
} mie_rod;

/* The total field. */
double complex mie_field(const mie_rod *rod, double x, double y);

/* At phi degrees from the incident direction. */
double mie_width(const mie_rod *rod, double phi);

double mie_scattering(const mie_rod *rod);
double mie_extinction(const mie_rod *rod);

#endif
