/* The poles of a dispersive material: their keys, and the permittivity that they give. */
#ifndef MAXWELL_POLES_H
#define MAXWELL_POLES_H

#include "apps/maxwell/case.h"

#include <complex.h>

#define MAXWELL_ELECTRON_VOLT 1.519267447878626e15 /* e / hbar, in rad/s */

/* Appends those of the key `poles`. A pole of no strength is left out. */
kerf_status maxwell_poles_read(case_value *entry, maxwell_material *material, kerf_error *error);

/* Blames `key` of the material's entry if there is no room. */
kerf_status maxwell_poles_add(const case_value *entry, const char *key, maxwell_pole pole,
                              maxwell_material *material, kerf_error *error);

/* The relative permittivity at a positive frequency in Hz, with the poles and the conductivity.
 * Loss is a negative imaginary part. For a tensor it goes with the mean eps_r. */
double complex maxwell_permittivity(const maxwell_material *material, double frequency);

#endif
