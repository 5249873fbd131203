/* Warnings about a case that can run, but will probably not give what its author wants. */
#ifndef MAXWELL_ADVICE_H
#define MAXWELL_ADVICE_H

#include "apps/maxwell/model.h"

/* Collective. Appends to model->warnings. */
kerf_status maxwell_advise(maxwell_model *model, kerf_pool *scratch, kerf_error *error);

/* The part of that which must wait for the automatic step, where the case counts steps. */
void maxwell_advise_duration(maxwell_model *model, double stop);

#endif
