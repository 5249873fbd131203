/* Materials that a case can name: published fits of the permittivity. */
#ifndef MAXWELL_NAMED_H
#define MAXWELL_NAMED_H

#include "apps/maxwell/case.h"

/* Reads the key `model`, and sets `pec`, or else the name, the poles and the valid band. */
kerf_status maxwell_named_read(case_value *entry, maxwell_material *material, kerf_error *error);

/* Moves into eps_r the poles that are all but constant over the band, in Hz. Each costs memory, and
 * those of the far ultraviolet shorten the time step. It leaves the tensor eps alone. */
void maxwell_named_simplify(maxwell_material *material, const double band[2]);

#endif
